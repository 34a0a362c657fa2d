// Reports that depend on different things are best worked out apart. Three running totals that each
// take 100 values make a million states together, and 300 one at a time.
//
// So a script is compiled with each of its reports alone, and whatever that one does not need is
// dead code. A report that needs no more than another does joins its "group", and each group has a
// program and a chain of its own.
#pragma once

#include "odds/odds.h"

typedef struct {
    ReportSet reports[MOST_REPORT_SITES];
    int count;
} ReportGroups;

// About how many steps it would take to find the groups: 0 if there is no sense in looking.
int64_t cost_of_grouping(const Program *whole);
// False if memory ran out.
bool find_groups(FrayOdds *odds, const Program *whole, ReportGroups *groups);
// Puts the groups' answers into one, with the reports in the order that the whole program has them.
Tally join_answers(Arena *arena, const Program *whole, const Tally *answers, int count);
