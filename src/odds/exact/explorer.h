// Builds the chain of a script's states, for exact odds. docs/exact_odds.md has a worked example.
//
// A state is a run that is paused at a roll, in canonical form. It is known by its "image", a flat
// copy of the run. Equal images are the same state, so nothing that differs can be merged.
//
// To expand a state is to give it its edges, and there are two ways of doing that.
//
//   By throws. A "throw" is one way for the dice to fall from the state: a result of its roll, and
//   of the next roll too if the script uses the two together. The VM runs each. See classes.c.
//
//   By a stretch, which follows every way at once through any number of rolls. See odds/worlds.
#pragma once

#include "odds/exact/states.h"
#include "odds/odds.h"
#include "odds/worlds/stretch.h"

enum { FIRST_ROLL, SECOND_ROLL, MOST_ROLLS_IN_THROW };

typedef struct {
    const Distribution *distributions[MOST_ROLLS_IN_THROW]; // The second may be NULL.
    int outcomes[MOST_ROLLS_IN_THROW];                      // Positions in those.
} Throw;

typedef enum {
    EXPLORING,
    EXPLORER_FAILED, // The script has, and the VM holds the fault.
    EXPLORER_INTERRUPTED,
    EXPLORER_SPENT, // It would take too much work.
} ExplorerStatus;

typedef enum {
    ONLY_THROWS,
    QUICKER_WAY,     // At each roll, whichever it turns out to be.
    STRETCHES_FIRST, // Wherever one can be made. This is for tests.
} Ways;

// What a stretch may leave out, once the script has proved not to be small. Each is more careful
// than the one before.
typedef enum { TRIM_BY_ESTIMATE, TRIM_FINELY, TRIM_NOTHING } Trimming;

// What has been learnt of one of the program's rolls.
typedef struct {
    bool has_partition;
    bool prefers_stretches;
    // That is reviewed ever less often, and whenever the roll has many more dice than it had.
    int expansions, next_review;
    double size_at_review;
    // Since then: what some stretches have cost, and what throws would have.
    double stretch_cost, throw_cost;
} RollHistory;

typedef struct {
    Memory memory;
    Arena arena;
    Arena scratch;
    FrayOdds *odds;
    const Opening *opening;
    Vm vm;
    ExplorerStatus status;
    Budget budget;
    KnownDice dice;
    // If the budget ran out in one of these ways.
    bool roll_too_large;
    int loop_too_large; // A state in it, or 0.

    States states;
    Tally tally;   // It numbers the outcomes that are reported.
    Ints reported; // Since the throw was made.

    int current;         // The state being expanded,
    Slots current_image; // its image,
    double estimate;     // the chance of getting there,
    Throw throw;         // and the throw being tried.
    Slots image;         // Room to save a state in.

    // For expand.c.
    Ways ways;
    RollHistory *rolls;
    Stretch stretch;
    bool has_stretched;
    Trimming trimming;

    // For exits.c.
    KeySet contexts;
    VEC(struct Grid *) grids; // By context.

    // For classes.c.
    Map partitions; // By the trace of their first throw.
    int64_t partition_slots;
    Slots before_second_roll;

    // For route.c: the state that is being looked for, and a throw that leads there.
    int sought;
    Throw throw_found;
} Explorer;

// ---- explorer.c. Those that give a truth are false if exploring cannot go on. ----

// Makes the opening the first state.
void explorer_start(Explorer *explorer);
bool explorer_spend(Explorer *explorer, int64_t work);
// Puts the VM into a saved state.
void explorer_restore(Explorer *explorer, const Slots *image);
// Makes it the current state, with no throw tried yet, and puts the VM there.
void explorer_go_to(Explorer *explorer, int state);

// For the roll at which the VM is paused. NULL if it would cost too much.
const Distribution *explorer_distribution(Explorer *explorer);
// Gives the VM one result of that roll, as the throw's first or second, and runs it on, keeping a
// trace. It stops at the throw's second roll, or when the throw is complete.
bool explorer_roll(Explorer *explorer, int which, const Distribution *distribution, int outcome,
                   bool *rolls_again);
// Runs the VM on to the next state. `said` is what has been reported since the current one.
bool explorer_run_on(Explorer *explorer, int said, int *target);
// Does that from a complete throw, and adds the edge that leads there.
bool explorer_add_edge(Explorer *explorer, double chance);

// ---- expand.c ----

void prepare_to_expand(Explorer *explorer);
bool explorer_expand(Explorer *explorer, int state, double estimate);

// ---- classes.c and exits.c. Each adds the current state's edges, and gives what they leave out.
// ----

bool add_edges_by_throws(Explorer *explorer, double *lost);
// It is called just after the stretch has been followed.
bool add_edges_of_stretch(Explorer *explorer, double *lost);

// ---- route.c ----

// The results that lead from the start to the current state, and on through the current throw.
// Every state must have been expanded by throws. It leaves the VM as it is, but the chain of no
// more use.
Longs explorer_rolls(Explorer *explorer);

// ---- answer.c ----

// How often a run reports each outcome, given the visits to each state.
Tally explorer_answer(const Explorer *explorer, Arena *arena, const double *visits);

// ---- obstacle.c ----

// What there was too little of.
typedef enum { SHORT_OF_PATIENCE, SHORT_OF_STEPS, SHORT_OF_MEMORY } Shortage;

// Says where the states multiplied, which values did it, and what might help.
Obstacle explain_obstacle(Explorer *explorer, Arena *arena, Shortage shortage);
