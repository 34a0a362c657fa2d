// Follows every way that the dice can fall from one state, through many rolls at once. The code
// that is covered is a "stretch". It goes on until it meets something that only the VM can do, or a
// loop whose turns are better kept apart as states.
//
// Nothing here can be undone. When a stretch runs into trouble it marks the instruction that is to
// blame, which is a "lesson", and starts again. Lessons last, so each is paid for only once.
//
//   stretch.c      takes the worlds in order, and learns the lessons
//   scratch.c      the room that it works in
//   cells.c        where each cell lives, and which are dead
//   tables.c       joining, cutting and compacting tables
//   merging.c      making one world of two that have met
//   steps.c        what each instruction does to a world
//   operations.c   arithmetic, builtins and rolls, row by row
//   pool_lists.c   lists of dice that are left unrolled
//   pool_parts.c   what those and their measures are made of
//   facts.c        finding the value of what is read from them
//   single_pass.c  keeping fewer facts, if they are read just once through
//   folds.c        loops over them, of the kind that fold_shape.c finds
//   runs.c         reading the runs that a finished world stands for
//
// Throughout those, false or NULL means that the world in hand goes no further: the stretch has
// stopped, or other worlds are waiting in its place.
#pragma once

#include "builtins/builtins.h"
#include "odds/budget.h"
#include "odds/worlds/fold_shape.h"
#include "odds/worlds/world.h"
#include "rules/tabulator.h"
#include "vm/vm.h"

// Where a cell's value is kept in a run.
typedef struct {
    enum { IN_STACK, IN_HEAP, NOWHERE } space;
    int address;
    const SlotInfo *info; // In the heap.
    Slot first;           // Its value when the stretch began.
} Home;

// This cell has the number of what has been reported since the stretch began, or 0.
enum { SAID_CELL };

enum { MOST_WORLDS = 1024, MOST_ROWS = 4000000, MOST_FACES = 4096 };

// What is known or has been learnt of an instruction.
typedef struct {
    bool is_meeting;     // Worlds can come to it by different ways.
    bool rolls;          // It closes a loop that may roll.
    bool ends;           // No stretch goes through it.
    bool is_position;    // None does, but one may start there.
    bool is_eager;       // The list that it makes cannot be left unrolled,
    int faces_needed_at; // because of this instruction,
    bool is_overread;    // which may only have been the last of too many to read it.
    bool keeps_facts;    // The pool that it makes is looked back on: see single_pass.c.
    bool is_studied;     // For an ITEM: `fold` has been looked for.
    const FoldShape *fold;
} Mark;

typedef enum {
    FOLLOWING,
    LEARNT_LESSON,
    ABANDONED,  // The state had better be expanded a throw at a time.
    FOLD_FAILED // See folds.c.
} StretchStatus;

// What becomes of an instruction that may have to do with pools.
typedef enum { NOT_FOR_POOLS, POOL_STEP_DONE, POOL_STEP_REPLACED } PoolStep;

// A loop's body that is being tried on one face.
typedef struct {
    int head, end, depth;
    bool has_failed;
    Cell wanted; // What the body turned out to need the value of: a hidden cell, or a measure.
} Trial;

typedef struct {
    // The owner fills in these, and calls `stretch_prepare`.
    Arena *arena;
    Budget *budget;
    KnownDice *dice;
    Vm vm; // Its heap is shared by all the worlds, and is only added to.
    void *context;
    // Adds the report at which the VM is paused to those before it. Negative if it cannot.
    int (*say)(void *context, Vm *vm, int said);

    // Once the budget is down to `floor_at`, whatever is less likely than this is left out.
    double later_floor;
    int64_t floor_at;

    // For each stretch, the owner sets these. If `sharers` is not 0, the cost by throws is
    // estimated. It is how many states there have been at this roll, counting this one.
    int sharers;
    bool is_on_approval; // It gives up if it falls far behind that estimate.
    // It reads these.
    Worlds ended;
    double lost;
    int first_heap_size;
    int64_t work;
    double plain_states, plain_throws; // About what going a throw at a time would have taken.
    double runs_in_sight;              // The most states that it might have.

    // What lasts from one stretch to the next.
    double floor; // 0 until the budget is down to `floor_at`.
    Mark *marks;
    Opcode general_ops[OPCODE_COUNT];
    Map shared;                      // Pools and their parts.
    Map results, answers, places;    // Distributions, from operations.c, facts.c and single_pass.c.
    int64_t rows_kept;               // In the first of those.
    KeySet flat_lists, other_values; // See `value_number`.
    Ints stack_cells, heap_cells;    // By address: the cell's number, or 0.
    Tabulator tabulator;
    Ints differences; // Room for merging.c to work in.

    Arena scratch;
    size_t scratch_size, swept_size; // Now, and just after the latest sweep.
    StretchStatus status;
    int64_t work_paid;
    int rolls, steps_since_roll;
    VEC(Home) homes;            // By cell.
    int fact_cells[MOST_FACTS]; // Each is 0 until it is wanted.
    Worlds waiting;
    Trial *trial;

    // The instruction in hand. Its operands are "held" here, where they are kept up with the tables
    // just as the world's own cells are.
    int pc;
    Cell held[MAX_BUILTIN_ARGUMENTS];
    int held_count;
    Cell kept_alive; // One more, for a pool that is not finished with.
    double dropped;  // The share of the world that it has left out.
} Stretch;

// ---- Following ----

void stretch_prepare(Stretch *stretch);
// Follows the state that has this image, and fills in `ended`.
bool stretch_follow(Stretch *stretch, const Slot *image);
// About how many steps it would have taken to cover the same ground by throws.
double cost_by_throws(const Stretch *stretch);
// Follows a world and those that it splits into, until all have ended or finished the trial.
bool follow_worlds(Stretch *stretch, World *first, Worlds *ended);
// Has a world that has split off wait its turn.
void add_waiting(Stretch *stretch, World *world);

// Brings `floor` up to date, allowing for work that is sure to come, and gives it.
double stretch_floor(Stretch *stretch, int64_t work_ahead);
// Counts work, in VM steps.
static inline void charge(Stretch *stretch, int64_t work) { stretch->work += work; }
// Adds what has been `dropped` from a world of this weight to what is `lost`.
void count_dropped(Stretch *stretch, double weight);

// The world is so unlikely that all of it is left out. It goes no further, but the stretch does.
// This gives false too.
bool lose_world(Stretch *stretch, const World *world);

// ---- Each of these stops the stretch, and gives false. ----

// The body that is being tried needs the value of a hidden cell, or of a measure.
bool want_value(Stretch *stretch, Cell cell);
// Something has been learnt.
bool start_again(Stretch *stretch);
// The instruction in hand must be left to the VM, perhaps because it fails.
bool leave_to_vm(Stretch *stretch);
// The world is growing too large.
bool cut_short(Stretch *stretch, const World *world);
// The pool is used in some way that needs every face.
bool give_up_on_pool(Stretch *stretch, const Pool *pool);

// ---- Loops ----

// Notes that the world is taking the jump in hand, back to the head of a loop.
void go_round(const Stretch *stretch, World *world);
// Whether it is in a loop with rolls in it, and has been round that already.
bool is_going_round(const Stretch *stretch, const World *world);
// How large a table may be.
int most_rows(const Stretch *stretch, const World *world);
