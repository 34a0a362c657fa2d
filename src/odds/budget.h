// The work that exact odds may do. It is counted, in units of about one VM step, and never timed,
// so that the method which a script gets is the same on every machine.
#pragma once

#include "base/map.h"
#include "rules/distribution.h"

typedef struct {
    const FrayHost *host;
    const Memory *memory; // It may be NULL.
    int64_t left;
    int64_t last_poll;
    bool is_interrupted;
} Budget;

// False if the memory has nearly run out.
bool budget_has_room(const Budget *budget);
// False if it has run out, or has no room, or the host wants to stop.
bool budget_spend(Budget *budget, int64_t work);
// The most that may go on one piece of work which cannot be interrupted.
int64_t budget_for_one_piece(const Budget *budget);

// The distributions that have been paid for.
typedef struct {
    Arena *arena;
    Budget *budget;
    Map by_dice;
} KnownDice;

// NULL if it would cost too much.
const Distribution *known_distribution(KnownDice *known, Dice dice);
