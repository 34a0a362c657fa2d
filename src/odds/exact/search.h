// One attempt at the exact odds of one program.
#pragma once

#include "odds/exact/explorer.h"

typedef enum {
    EFFORT_GLANCE,  // A set amount of work, and no word of why it was not enough.
    EFFORT_USUAL,   // As much as sampling would take, while there is hope.
    EFFORT_PATIENT, // Until the memory or the limit on steps runs out.
} Effort;

typedef enum {
    ATTEMPT_SOLVED,
    ATTEMPT_TOO_LARGE,
    ATTEMPT_INTERRUPTED,
    ATTEMPT_FAILED,     // The script has an error, which has been sent.
    ATTEMPT_MET_ERROR,  // It has one, but the rolls that lead to it are not known.
    ATTEMPT_NEEDS_SUMS, // The program should have kept its sums: see optimize/sums.c.
    ATTEMPT_LOST_MUCH,  // Too many negligible chances were left out.
} AttemptResult;

typedef struct {
    FrayOdds *odds;
    const Opening *opening;
    Effort effort;
    int64_t glance_work;
    Ways ways;
    Trimming trimming;

    // If it is solved. This is in the odds' own memory.
    Tally answer;
    double unresolved;
} Attempt;

// If it is too large, the odds are given the obstacle. If it meets an error, they are given that.
AttemptResult make_attempt(Attempt *attempt);
