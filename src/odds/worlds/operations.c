// Arithmetic, builtins and rolls on columns: the operands are brought into one table, and the
// result is a new column of it.
//
// If that table is used by nothing else, the result is a distribution in its own right, and owes
// nothing to the state. So it is kept. That is how rolls that are only added together become one
// roll, which is worked out once for each size of army and not once for each position.
#include "odds/worlds/operations.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/pool_lists.h"
#include "odds/worlds/pool_parts.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/tables.h"
#include "program/insert.h"
#include "program/operate.h"

bool is_all_certain(const Stretch *stretch) {
    for (int i = 0; i < stretch->held_count; i++) {
        if (stretch->held[i].form != CERTAIN) return false;
    }
    return true;
}

bool settle_cell(Stretch *stretch, World *world, Cell *cell) {
    switch (cell->form) {
    case POOL_LIST: return give_up_on_pool(stretch, cell->list->pool);
    case POOL_MEASURE: return find_measure(stretch, world, cell);
    case HIDDEN: return want_value(stretch, *cell);
    default: return true;
    }
}

bool settle_operands(Stretch *stretch, World *world) {
    for (int i = 0; i < stretch->held_count; i++) {
        if (!settle_cell(stretch, world, &stretch->held[i])) return false;
    }
    return true;
}

// ---- Results that are kept ----

// It has no padding, so it can be a key.
typedef struct {
    int64_t op;
    double floor;
    struct {
        intptr_t origin; // 0 for a certain one,
        intptr_t twin;   // or else the first operand that is in the same table.
        Slot slot;
    } operands[ROLL_LABEL];
} Recipe;

// False unless each operand is certain, or is a whole distribution that nothing else depends on.
static bool write_recipe(Stretch *stretch, World *world, Opcode op, Recipe *recipe) {
    *recipe = (Recipe){op, stretch->floor};
    bool has_column = false;
    for (int i = 0; i < stretch->held_count; i++) {
        const Cell *cell = &stretch->held[i];
        if (cell->form == CERTAIN) {
            recipe->operands[i].slot = cell->slot;
            continue;
        }
        const Distribution *origin = cell->table->origin;
        if (!origin || cell->values != origin->values) return false;
        recipe->operands[i].origin = (intptr_t)origin;
        while (stretch->held[recipe->operands[i].twin].table != cell->table)
            recipe->operands[i].twin++;
        has_column = true;
    }
    if (has_column) forget_dead(stretch, world);
    for (int i = 0; i < stretch->held_count; i++) {
        const Table *table = stretch->held[i].table;
        if (table && world_uses_table(world, table)) return false;
    }
    return true;
}

static bool recall(Stretch *stretch, const Recipe *recipe, Cell *result) {
    enum { STEPS_TO_LOOK_UP = 50 };
    charge(stretch, STEPS_TO_LOOK_UP);
    int entry = map_find(&stretch->results, recipe, sizeof *recipe);
    if (entry >= 0) *result = column_of_distribution(stretch, stretch->results.items[entry].value);
    return entry >= 0;
}

// `dropped_before` is what the step had left out before it began on this result.
static void remember(Stretch *stretch, const Recipe *recipe, double dropped_before, Cell *result) {
    enum { MOST_ROWS_KEPT = 1 << 21, ROWS_PER_ENTRY = 16 };
    if (stretch->rows_kept > MOST_ROWS_KEPT) return;
    int rows = result->table ? result->table->rows : 1;
    Distribution *kept = NEW(stretch->arena, Distribution);
    *kept = distribution_new(stretch->arena, rows, 1);
    for (; kept->count < rows; kept->count++) {
        kept->values[kept->count] = value_in_row(result, kept->count);
        kept->probabilities[kept->count] = result->table ? result->table->chances[kept->count] : 1;
    }
    kept->cut_off = stretch->dropped - dropped_before;
    stretch->dropped = dropped_before;
    stretch->rows_kept += ROWS_PER_ENTRY + rows;
    int entry = map_intern(stretch->arena, &stretch->results, recipe, sizeof *recipe);
    stretch->results.items[entry].value = kept;
    *result = column_of_distribution(stretch, kept);
}

// With the operands let go, some of the rows of the result's table may be equal.
static void compact_result(Stretch *stretch, World *world, Cell *result) {
    if (result->form != COLUMN) return;
    stretch->held[0] = *result;
    stretch->held_count = 1;
    forget_dead(stretch, world);
    compact_table(stretch, world, result->table);
    *result = stretch->held[0];
}

// ---- Row by row ----

ALWAYS_INLINE bool operate_on_rows(Stretch *stretch, Opcode op, int rows, Slot *results) {
    Heap *heap = &stretch->vm.state.heap;
    // A certain operand is read as a column that never moves on.
    const Cell *left = &stretch->held[0];
    const Cell *right = &stretch->held[stretch->held_count - 1];
    const Slot *a = left->form == COLUMN ? left->values : &left->slot;
    const Slot *b = right->form == COLUMN ? right->values : &right->slot;
    int a_stride = left->form == COLUMN;
    int b_stride = right->form == COLUMN;
    for (int row = 0; row < rows; row++, a += a_stride, b += b_stride) {
        if (!operate(heap, op, *a, *b, &results[row])) return false;
    }
    return true;
}

static bool apply_operator(Stretch *stretch, Opcode op, int rows, Slot *results) {
    charge(stretch, rows);
    // Naming the commonest lets the compiler make a loop for each.
    switch (op) {
    case OP_ADD: return operate_on_rows(stretch, OP_ADD, rows, results);
    case OP_SUBTRACT: return operate_on_rows(stretch, OP_SUBTRACT, rows, results);
    case OP_MINIMUM: return operate_on_rows(stretch, OP_MINIMUM, rows, results);
    case OP_MAXIMUM: return operate_on_rows(stretch, OP_MAXIMUM, rows, results);
    default: return operate_on_rows(stretch, op, rows, results);
    }
}

static Slot call_for_row(Stretch *stretch, Opcode op, int detail, int row) {
    Heap *heap = &stretch->vm.state.heap;
    Slot args[MAX_BUILTIN_ARGUMENTS] = {0};
    for (int i = 0; i < stretch->held_count; i++)
        args[i] = value_in_row(&stretch->held[i], row);
    if (op == OP_APPEND) return list_append(heap, args[0], (SlotKind)detail, args[1]);
    if (op == OP_INSERT) return list_insert(heap, args[0], (Keeping)detail, args[1]);
    // Other rows and other worlds may have the same list.
    if (builtins[detail].flags & BUILTIN_IN_PLACE) list_share(heap, args[0]);
    return builtins[detail].call(heap, args);
}

static bool apply(Stretch *stretch, Opcode op, int detail, int rows, Slot *results) {
    enum { STEPS_PER_CALL = 10, MOST_STEPS = 50000000 };
    Heap *heap = &stretch->vm.state.heap;
    heap->work = 0;
    heap->allowance = MOST_STEPS;
    bool went_well = true;
    if (opcode_has(op, OP_IS_OPERATOR)) {
        went_well = apply_operator(stretch, op, rows, results);
    } else {
        for (int row = 0; row < rows && went_well; row++) {
            results[row] = call_for_row(stretch, op, detail, row);
            went_well = !heap_has_fault(heap) && !heap_exhausted(heap);
        }
        charge(stretch, STEPS_PER_CALL * (int64_t)rows);
    }
    charge(stretch, heap->work);
    heap->allowance = INT64_MAX;
    heap_clear_fault(heap);
    if (went_well) return true;
    // A value that grows without bound is sure to overflow in some negligible row, through no
    // fault.
    bool may_be_overflow =
        opcode_has(op, OP_CAN_FAIL) && op != OP_ITEM && !opcode_has(op, OP_DIVIDES);
    if (!may_be_overflow || stretch->trial || stretch->floor > 0 || stretch->later_floor == 0)
        return leave_to_vm(stretch);
    stretch->floor = stretch->later_floor;
    return start_again(stretch);
}

bool work_out(Stretch *stretch, World *world, Opcode op, int detail, Cell *result) {
    if (is_all_certain(stretch)) {
        *result = certain(0);
        return apply(stretch, op, detail, 1, &result->slot);
    }
    if (extend_measure(stretch, world, op, result)) return true;
    if (adds_number_to_list(op, detail) && append_die(stretch, world, result)) return true;
    if (stretch->status != FOLLOWING || !settle_operands(stretch, world)) return false;

    bool is_on_ints = opcode_has(op, OP_IS_ON_INTS);
    Recipe recipe;
    bool stands_alone = is_on_ints && write_recipe(stretch, world, op, &recipe);
    if (stands_alone && recall(stretch, &recipe, result)) return true;

    double dropped_before = stretch->dropped;
    bool joins = is_in_several_tables(stretch->held, stretch->held_count);
    if (joins) forget_dead(stretch, world);
    const Table *table;
    if (!gather(stretch, world, stretch->held, stretch->held_count, &table)) return false;
    int rows = table ? table->rows : 1;
    Slot *results = ROOM_FOR(stretch, Slot, rows);
    if (!apply(stretch, op, detail, rows, results)) return false;
    *result = table ? column(table, results) : certain(results[0]);

    // Only of an Int is the kind known before it has been put in its register.
    if (is_on_ints && (joins || stands_alone)) compact_result(stretch, world, result);
    if (stands_alone) remember(stretch, &recipe, dropped_before, result);
    return true;
}

// ---- Rolls ----

bool roll_by_row(Stretch *stretch, World *world, const Table *table,
                 const Distribution *const *by_row, Cell *result) {
    if (!table) {
        if (by_row[0]->count == 0) return lose_world(stretch, world);
        *result = column_of_distribution(stretch, by_row[0]);
        return true;
    }
    int64_t total = 0;
    for (int row = 0; row < table->rows; row++)
        total += by_row[row]->count;
    if (total == 0) return lose_world(stretch, world);
    if (total > most_rows(stretch, world)) return cut_short(stretch, world);
    int *old_rows = ROOM_FOR(stretch, int, total);
    double *chances = ROOM_FOR(stretch, double, total);
    Slot *values = ROOM_FOR(stretch, Slot, total);
    int rows = 0;
    for (int row = 0; row < table->rows; row++) {
        const Distribution *roll = by_row[row];
        stretch->dropped += table->chances[row] * roll->cut_off;
        for (int outcome = 0; outcome < roll->count; outcome++, rows++) {
            old_rows[rows] = row;
            chances[rows] = table->chances[row] * roll->probabilities[outcome];
            values[rows] = roll->values[outcome];
        }
    }
    const Table *larger = table_new(stretch, rows, chances);
    replace_table(stretch, world, table, larger, old_rows);
    *result = rows > 1 ? column(larger, values) : certain(values[0]);
    return true;
}

static const Distribution NO_DICE = {1, 1, (int64_t[]){0}, (double[]){1}};

Dice held_dice(const Stretch *stretch, int row) {
    const Cell *held = stretch->held;
    return (Dice){value_in_row(&held[ROLL_STYLE], row), value_in_row(&held[ROLL_COUNT], row),
                  value_in_row(&held[ROLL_SIDES], row), value_in_row(&held[ROLL_AMOUNT], row)};
}

const Distribution *distribution_for(Stretch *stretch, Dice dice) {
    enum { STEPS_TO_LOOK_UP = 40 };
    charge(stretch, STEPS_TO_LOOK_UP);
    const Distribution *distribution = NULL;
    if (!dice_fault(dice, text_begin(&stretch->vm.state.heap)))
        distribution = dice.count > 0 ? known_distribution(stretch->dice, dice) : &NO_DICE;
    if (!distribution) leave_to_vm(stretch);
    return distribution;
}

static bool roll_afresh(Stretch *stretch, World *world, Cell *result) {
    const Table *table;
    if (!gather(stretch, world, stretch->held, stretch->held_count, &table)) return false;
    if (table) table = compact_table(stretch, world, table);
    int rows = table ? table->rows : 1;
    const Distribution **by_row = ROOM_FOR(stretch, const Distribution *, rows);
    for (int row = 0; row < rows; row++) {
        by_row[row] = distribution_for(stretch, held_dice(stretch, row));
        if (!by_row[row]) return false;
    }
    if (!roll_by_row(stretch, world, table, by_row, result)) return false;
    compact_result(stretch, world, result);
    return true;
}

void note_roll(Stretch *stretch, const World *world, double outcomes) {
    stretch->steps_since_roll = 0;
    stretch->rolls++;
    if (stretch->sharers == 0) return;
    double runs = count_runs(stretch, world);
    // Once runs have moved on from their state, they meet those from other states, and share the
    // work.
    if (has_changed_state(stretch, world, NULL)) runs /= stretch->sharers;
    stretch->runs_in_sight += runs * outcomes;
    // A second roll is usually part of the same throw as the first. Any other begins a state, and
    // has its results sorted into classes just once.
    bool is_in_first_throw = stretch->rolls == 2;
    stretch->plain_throws += is_in_first_throw ? runs * outcomes : outcomes;
    if (!is_in_first_throw) stretch->plain_states += runs;
}

// When an army's losses decide how many dice it has left, the roll had better begin a new state.
// Many positions lead to that one, and it is expanded only once.
static bool is_at_new_position(Stretch *stretch, World *world) {
    if (is_all_certain(stretch) || stretch->trial) return false;
    forget_dead(stretch, world);
    if (has_pool_list(world)) return false;
    Tables tables = tables_of(stretch, world);
    for (int i = 0; i < stretch->held_count; i++)
        add_table(stretch, &tables, stretch->held[i].table);
    EACH (table, tables) {
        if (!has_changed_state(stretch, world, *table)) return false;
    }
    return true;
}

bool prepare_to_roll(Stretch *stretch, World *world) {
    if (!settle_operands(stretch, world)) return false;
    if (!is_at_new_position(stretch, world)) return true;
    stretch->marks[stretch->pc].is_position = true;
    return start_again(stretch);
}

bool roll_dice(Stretch *stretch, World *world, Cell *result) {
    if (!prepare_to_roll(stretch, world)) return false;
    Recipe recipe;
    bool stands_alone = write_recipe(stretch, world, OP_ROLL, &recipe);
    if (!stands_alone || !recall(stretch, &recipe, result)) {
        double dropped_before = stretch->dropped;
        if (!roll_afresh(stretch, world, result)) return false;
        if (stands_alone) remember(stretch, &recipe, dropped_before, result);
    }
    note_roll(stretch, world, result->table ? result->table->rows : 1);
    return true;
}
