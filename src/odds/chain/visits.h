// How often a walk from a chain's start visits each of its states.
#pragma once

#include "odds/chain/chain.h"

typedef struct {
    enum {
        CHAIN_SOLVED,
        CHAIN_TRAPPED,    // It has a loop with no way out.
        CHAIN_TOO_COSTLY, // The budget ran out.
    } outcome;
    double *visits; // If it is solved: by state, the average number in a walk.
    int culprit;    // If it is not: a state in the loop that was the trouble.
} Solution;

// The arithmetic done is taken from `budget`.
Solution find_visits(Arena *arena, const Chain *chain, int64_t *budget);
