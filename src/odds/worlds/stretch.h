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
//   folds.c        loops over them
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

// This cell is the number of what has been reported since then, or 0.
enum { SAID_CELL };

enum { MOST_WORLDS = 1024, MOST_ROWS = 4000000, MOST_FACES = 4096 };

// What is known or has been learnt of an instruction.
typedef struct {
    bool is_meeting;     // Worlds can come to it by different ways.
    bool rolls;          // It closes a loop that may roll.
    bool ends;           // No stretch goes through it.
    bool is_position;    // None does, but one may start there.
    bool is_eager;       // The list that it makes cannot be left unrolled,
    int faces_needed_at; // because of this instruction.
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
    double floor; // It is 0 until then.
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

// ---- stretch.c. Here and below, false or NULL means that the stretch has stopped. ----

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

// Each of these stops the stretch, and gives false.
// The body that is being tried needs the value of a hidden cell, or of a measure.
bool want_value(Stretch *stretch, Cell cell);
// The world is so unlikely that all of it is left out. It goes no further, but the stretch does.
bool lose_world(Stretch *stretch, const World *world);
// Something has been learnt.
bool start_again(Stretch *stretch);
// The instruction in hand must be left to the VM, perhaps because it fails.
bool leave_to_vm(Stretch *stretch);
// The world is growing too large.
bool cut_short(Stretch *stretch, const World *world);
// The pool is used in some way that needs every face.
bool give_up_on_pool(Stretch *stretch, const Pool *pool);

// Notes that the world is taking the jump in hand, back to the head of a loop.
void go_round(const Stretch *stretch, World *world);
// Whether it is in a loop with rolls in it, and has been round that already.
bool is_going_round(const Stretch *stretch, const World *world);
// How large a table may be.
int most_rows(const Stretch *stretch, const World *world);

// ---- scratch.c ----

// Room for what lasts no longer than the stretch. It is cleared.
void *take_room(Stretch *stretch, size_t size);
#define ROOM_FOR(stretch, Type, count) ((Type *)take_room(stretch, sizeof(Type) * (size_t)(count)))
// Moves the worlds to fresh room, and lets go of the rest.
void sweep_scratch(Stretch *stretch, Worlds *waiting, Worlds *ended);
// The one lasting copy of these bytes.
const void *share_bytes(Stretch *stretch, const void *bytes, size_t size);

// ---- cells.c ----

void forget_homes(Stretch *stretch);
World *copy_world(Stretch *stretch, const World *world);
int new_register_cell(Stretch *stretch, int address);
int heap_cell(Stretch *stretch, int address, const SlotInfo *info);
int fact_cell(Stretch *stretch, int fact);
// Gives the world every cell that is in use.
void fill_in_cells(Stretch *stretch, World *world);
// The first instruction of the top level that the world can still come to.
int earliest_reach_of(const Stretch *stretch, const World *world);
// Clears whatever can no longer be read, and brings the kinds of the rest up to date.
void forget_dead(Stretch *stretch, World *world);
// The same for a world that is about to make the call at which it stands.
void forget_dead_in_caller(Stretch *stretch, World *world);
// Whether the table has something that the state itself had another value for, such as an army's
// troops once it has taken losses. NULL stands for any table.
bool has_changed_state(const Stretch *stretch, const World *world, const Table *table);
// A number that only equal values of one type share, in every stretch. Most that are equal do.
Slot value_number(Stretch *stretch, SlotKind kind, Slot value);

static inline int register_cell(Stretch *stretch, const World *world, int reg) {
    int address = world->base + reg;
    int number = address < stretch->stack_cells.count ? stretch->stack_cells.items[address] : 0;
    return number ? number : new_register_cell(stretch, address);
}

// The address lasts until another cell is first used.
static inline Cell *cell_at(Stretch *stretch, World *world, int number) {
    if (number >= world->cells.count) fill_in_cells(stretch, world);
    return &world->cells.items[number];
}

static inline Cell read_register(Stretch *stretch, World *world, int reg) {
    bool holds_constant = world->depth == 0 && reg < 0;
    if (holds_constant) return certain(stretch->vm.state.stack.items[world->base + reg]);
    return *cell_at(stretch, world, register_cell(stretch, world, reg));
}

static inline void write_register(Stretch *stretch, World *world, int reg, Cell cell) {
    *cell_at(stretch, world, register_cell(stretch, world, reg)) = cell;
}

// Gives the value numbers of one row.
static inline void read_row(Stretch *stretch, Columns columns, int row, Slot *numbers) {
    for (int i = 0; i < columns.count; i++) {
        const Cell *cell = &columns.items[i];
        Slot value = cell->values[row];
        numbers[i] = cell->kind == SLOT_PLAIN ? value : value_number(stretch, cell->kind, value);
    }
}

// Counts through the world's cells and then the held ones.
static inline int cells_in_play(const Stretch *stretch, const World *world) {
    return world->cells.count + stretch->held_count;
}
static inline Cell *cell_in_play(Stretch *stretch, const World *world, int number) {
    int own = world->cells.count;
    return number < own ? &world->cells.items[number] : &stretch->held[number - own];
}

// ---- tables.c. Each changes the world's cells, and the held ones, to suit. ----

const Table *table_new(Stretch *stretch, int rows, const double *chances);
// A column in a table of its own.
Cell column_of_distribution(Stretch *stretch, const Distribution *distribution);
void add_table(Stretch *stretch, Tables *tables, const Table *table);
Tables tables_of(Stretch *stretch, const World *world);
// How many different runs it stands for, at most.
double count_runs(Stretch *stretch, const World *world);
bool world_uses_table(const World *world, const Table *table);
// Puts `fresh` in place of `old`. Each of its rows has the values of the old row that is named.
void replace_table(Stretch *stretch, World *world, const Table *old, const Table *fresh,
                   const int *old_rows);
// Merges the equal rows, and leaves out the negligible. If one row is left,
// its cells become certain and this gives NULL.
const Table *compact_table(Stretch *stretch, World *world, const Table *table);
// Gives a table with a row for each pair of theirs. `first` may be NULL.
const Table *join_tables(Stretch *stretch, World *world, const Table *first, const Table *second);
// Joins one more to `*table`, unless the result would be too large. Either may be NULL.
bool take_in_table(Stretch *stretch, World *world, const Table *more, const Table **table);
bool is_in_several_tables(const Cell *cells, int count);
// Makes one table of all those that these cells are in, or gives NULL in `*table` if there is none.
bool gather(Stretch *stretch, World *world, const Cell *cells, int count, const Table **table);
// Keeps only the rows that have this value in `values`.
void narrow_world(Stretch *stretch, World *world, const Table *table, const Slot *values,
                  Slot wanted);
// Replaces the world with one for each value of the column, which waits to take the same step.
bool split_by_value(Stretch *stretch, World *world, Cell cell);

// ---- merging.c ----

// The worlds are all at one instruction.
bool merge_worlds(Stretch *stretch, Worlds *worlds);

// ---- steps.c ----

typedef enum {
    STEP_TAKEN,
    STEP_ENDS,     // The world goes no further.
    STEP_REPLACED, // Others are waiting in its place, or the stretch has stopped.
} StepResult;

StepResult take_step(Stretch *stretch, World *world);
// Makes a held cell certain, by splitting the world if need be. False if it has been replaced.
bool make_certain(Stretch *stretch, World *world, Cell *cell);

// ---- operations.c. Each works on the held cells, and may forget what is dead. ----

bool is_all_certain(const Stretch *stretch);
// These make a cell, or each held one, certain or a column.
bool settle_cell(Stretch *stretch, World *world, Cell *cell);
bool settle_operands(Stretch *stretch, World *world);
// For an operator, APPEND or BUILTIN. `detail` is the instruction's own.
bool work_out(Stretch *stretch, World *world, Opcode op, int detail, Cell *result);
bool roll_dice(Stretch *stretch, World *world, Cell *result);
Dice held_dice(const Stretch *stretch, int row);
const Distribution *distribution_for(Stretch *stretch, Dice dice);
// Settles the operands of the roll in hand, unless the stretch had better end there.
bool prepare_to_roll(Stretch *stretch, World *world);
// Counts a roll, and what it would have cost a throw at a time.
void note_roll(Stretch *stretch, const World *world, double outcomes);
// Gives each row of the table, which may be NULL, a roll of its own.
bool roll_by_row(Stretch *stretch, World *world, const Table *table,
                 const Distribution *const *by_row, Cell *result);

// ---- pool_lists.c ----

// What becomes of an instruction that may have to do with pools.
typedef enum { NOT_FOR_POOLS, POOL_STEP_DONE, POOL_STEP_REPLACED } PoolStep;

// If the item to be appended is a die by itself, adds it to a pool.
bool append_die(Stretch *stretch, World *world, Cell *result);
// For an operation on the held cells, some of which may be lists of pools.
PoolStep step_on_pools(Stretch *stretch, World *world, Opcode op, int detail, Cell *result);

// ---- pool_parts.c ----

const Pool *share_pool(Stretch *stretch, Pool pool);
Cell pool_list_cell(Stretch *stretch, PoolList list);
// A die that falls as the values do. NULL if they are too large, or too far apart.
const Distribution *share_die(Stretch *stretch, const Slot *values, const double *chances,
                              int rows);
bool has_few_faces(const Pool *pool);
// A table over the pool's faces, for the caller to fill in and then share. NULL unless they are
// few.
FaceTable *face_table_new(Stretch *stretch, const Pool *pool);
const FaceTable *share_face_table(Stretch *stretch, const FaceTable *table);
// False if a figure in it is so large that a sum might overflow.
bool measure_cell(Stretch *stretch, PoolMeasure measure, Cell *result);
// How many dice the pool has.
Cell size_of_pool(Stretch *stretch, const Pool *pool);
// If the arithmetic on the two held cells is best left as another measure, makes that.
bool extend_measure(Stretch *stretch, World *world, Opcode op, Cell *result);

// ---- facts.c ----

// Whether they are read from any of the same dice.
bool are_measures_linked(const PoolMeasure *a, const PoolMeasure *b);
// The facts that bear on it, directly or through other facts.
FactSet facts_about(const World *world, const PoolMeasure *measure);
// Makes one table of all those that the facts are in.
bool gather_facts(Stretch *stretch, World *world, FactSet facts, const Table **table);
// Finds each measure whose pool has no list left, and so will not be read again.
bool find_last_measures(Stretch *stretch, World *world);
// Replaces a measure with its value.
bool find_measure(Stretch *stretch, World *world, Cell *cell);
// The measure's value if it has been found already, or else itself.
Cell known_value(Stretch *stretch, World *world, Cell cell);
// Drops the facts that bear on no pool that is still in use.
void forget_dead_facts(Stretch *stretch, World *world);
// Whether any of the world's own cells or facts has to do with some of the pool's dice.
bool world_uses_pool(const World *world, const Pool *pool);
// A number that none of the dice in play has.
int next_serial(Stretch *stretch, const World *world);

// ---- single_pass.c ----

// For an ITEM of a pool's list. If it is the next in turn, this rolls it.
PoolStep deal_item(Stretch *stretch, World *world, const PoolList *list, Slot position,
                   Cell *result);
// To be called before a measure is found. It puts a bookmark in place of the facts, if that will
// do.
bool shorten_facts(Stretch *stretch, World *world, const PoolMeasure *wanted);

// ---- folds.c ----

// For an ITEM of the held list of a pool. If it begins a loop that only adds up or picks out the
// dice, this does the whole loop.
PoolStep fold_loop(Stretch *stretch, World *world);
