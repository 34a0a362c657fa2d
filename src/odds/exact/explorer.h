// Builds the chain of a script's states for exact odds. A state is a run paused at a roll, in canonical form, and is
// kept as its own image: equal images are the same state, so nothing that differs can ever be merged.
#pragma once

#include "odds/exact/chain.h"
#include "odds/odds.h"
#include "rules/distribution.h"

// The results of the one or two rolls in a stretch (see optimize/traces.c), as positions in their distributions.
typedef struct {
    const Distribution *distributions[2];
    int outcomes[2];
} Throw;

typedef struct {
    int parent; // With `by`, how it was first reached.
    Throw by;
    double estimate; // Of the chance of getting here.
    bool queued;
} Origin;

typedef enum { EXPLORING, EXPLORER_FAILED, EXPLORER_INTERRUPTED, EXPLORER_SPENT } Exploring;

typedef struct {
    Memory memory;
    Arena arena;
    FrayOdds *odds;
    Vm vm;
    Tally tally;
    Map images; // Numbered like the chain's states.
    Chain chain;
    VEC(Origin) origins;
    Ints said;
    int64_t budget;
    Exploring status;
    int current; // The state being expanded, and the throw being tried.
    Throw throw;
    bool roll_too_large;
    const char *obstacle;

    Map distributions, summaries;
    bool *summarized; // By roll site.
    int64_t summary_size;
    Slots image, halfway;
    Arena scratch;
} Explorer;

// Gives the state's number. The VM is paused at a roll.
int explorer_add_state(Explorer *explorer);
// Gives the state its edges. False if exploring cannot go on.
bool explorer_expand(Explorer *explorer, int state);
void explorer_restore(Explorer *explorer, int state);
// The rolls that lead to the current state, and on through the current throw.
Longs explorer_rolls(Explorer *explorer);
// What is reported along an edge, as the numbers of outcomes.
Ints explorer_said(const Explorer *explorer, int edge);
// Marks the reports that one run can make twice. The tally has the explorer's outcomes under the same numbers.
void find_repeated_reports(const Explorer *explorer, Tally *tally);
// Says where the states multiplied, and which values did it.
void explain_obstacle(Explorer *explorer, Buffer *text);
