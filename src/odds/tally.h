// The different things that reports have said, numbered so that both kinds of odds can count them.
#pragma once

#include "base/map.h"
#include "odds/margins.h"
#include "vm/vm.h"

// Reports are listed by where the top level had got to, and then by which was seen first.
typedef struct {
    int stage;
    int64_t run, turn;
    int site; // For exact odds: see optimize/reports.c.
} Sighting;

int sighting_order(Sighting a, Sighting b);

typedef struct {
    const char *label;
    Sighting first;
    bool repeats; // One run can make it more than once.
    // For sampling.
    int64_t runs_making;
    GroupCounts made;
    int64_t in_this_run;
} Report;

typedef struct {
    int report;
    FrayValue value;
    // For exact odds.
    double weight; // How often a run says it, on average.
    bool possible;
    // For sampling.
    int64_t count; // In the trials, and not by scouts.
    GroupCounts groups;
    int64_t in_this_run;
} Outcome;

// A report's operands, and the outcome that they came to when last seen.
typedef struct {
    Slot operands[REPORT_OPERANDS];
    int stage;
    int outcome; // From 1.
} RecentReport;

typedef struct {
    Arena *arena;
    Map labels, values;
    VEC(Report) reports;
    VEC(Outcome) outcomes;
    Buffer key;
    RecentReport *recent;
    int64_t run, turn;
    Ints said; // The outcomes of this run so far.
    Trials trials;
} Tally;

Tally tally_new(Arena *arena);
// The outcome of the report at which the VM is paused. -1, having failed the run, if there are too
// many.
int tally_observe(Tally *tally, Vm *vm);
// The same outcome in this tally.
int tally_adopt(Tally *tally, const Tally *other, int outcome);

// For exact odds.
void tally_weigh(Tally *tally, int outcome, double weight);

void tally_begin_run(Tally *tally, int64_t number);
void tally_count(Tally *tally, int outcome);
// Adds what a sampled run has said to a group. With NO_GROUP, the run is forgotten.
void tally_end_run(Tally *tally, int group);
void tally_add(Tally *tally, const Tally *other);

// ---- results.c ----

// The figures, in the tally's arena. With no trials, the weights are used.
FrayResult tally_result(Tally *tally);
// Where several of the values would be shown alike, adds to each what tells it from the rest:
// "Watch (north)".
void tell_apart(Arena *arena, FrayValue *const *values, int count);
