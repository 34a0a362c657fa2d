// Builds the chain of a script's states, for exact odds. docs/exact_odds.md has a worked example.
//
// A state is a run that is paused at a roll, in canonical form. It is kept as its own "image", a
// flat copy of the run. Equal images are the same state, so nothing that differs can be merged.
//
// To expand a state is to give it its edges. A "throw" is one way for the dice to fall from it: a
// result of its roll, and of the next roll too if the script uses the two together.
#pragma once

#include "odds/exact/chain.h"
#include "odds/odds.h"
#include "rules/distribution.h"

enum { FIRST_ROLL, SECOND_ROLL, MOST_ROLLS_IN_THROW };

typedef struct {
    const Distribution *distributions[MOST_ROLLS_IN_THROW]; // The second may be NULL.
    int outcomes[MOST_ROLLS_IN_THROW];                      // Positions in those.
} Throw;

// What is kept for each state beside its image and its edges.
typedef struct {
    int parent; // With `throw`, how it was first reached.
    Throw throw;
    double estimate; // Of the chance of getting here.
    bool queued;
} Origin;

typedef enum {
    EXPLORING,
    EXPLORER_FAILED, // The script has, and the VM holds the fault.
    EXPLORER_INTERRUPTED,
    EXPLORER_SPENT, // It would take too much work.
} ExplorerStatus;

typedef struct {
    Memory memory;
    Arena arena;
    Arena scratch;
    FrayOdds *odds;
    Vm vm;
    ExplorerStatus status;
    int64_t budget; // The work that is left, in units of about one VM step.
    bool roll_too_large;

    // The first three are numbered alike, by state.
    Map images;
    VEC(Origin) origins;
    Chain chain;
    Tally tally;   // It numbers the outcomes that are reported.
    Ints reported; // The outcomes along each edge in turn.

    int current; // The state being expanded,
    Throw throw; // and the throw being tried.
    Slots image; // Room to save a state in.
    Map distributions;

    // For classes.c.
    Map partitions;      // By the trace of their first throw.
    bool *has_partition; // By roll site.
    int64_t partition_slots;
    Slots before_second_roll;
} Explorer;

// ---- explorer.c. Those that give a truth are false if exploring cannot go on. ----

// Makes the odds' opening the first state.
void explorer_start(Explorer *explorer);
// Puts the VM into a saved state.
void explorer_restore_image(Explorer *explorer, const Slot *image);
void explorer_restore(Explorer *explorer, int state);
// Does that, and makes it the current state, with no throw tried yet.
void explorer_go_to(Explorer *explorer, int state);

// For the roll at which the VM is paused. NULL if it would cost too much.
const Distribution *explorer_distribution(Explorer *explorer);
// Gives the VM one result of that roll, as the throw's first or second, and runs it on, keeping a
// trace. It stops at the throw's second roll, or when the throw is complete.
bool explorer_roll(Explorer *explorer, int which, const Distribution *distribution, int outcome,
                   bool *rolls_again);
// Runs on from a complete throw to the next state, and adds the edge that leads there.
bool explorer_add_edge(Explorer *explorer, double probability);

// What is reported along an edge, as the numbers of outcomes.
Ints explorer_reported(const Explorer *explorer, int edge);
// The results that lead from the start to the current state, and on through the current throw.
Longs explorer_rolls(Explorer *explorer);

// ---- classes.c ----

bool explorer_expand(Explorer *explorer, int state);

// ---- repeats.c ----

// Marks the reports that one run can make twice. The tally has the explorer's outcomes under the
// same numbers.
void find_repeated_reports(const Explorer *explorer, Tally *tally);

// ---- obstacle.c ----

// Says where the states multiplied, and which values did it.
void explain_obstacle(Explorer *explorer, Buffer *text);
