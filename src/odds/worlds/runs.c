#include "odds/worlds/runs.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/tables.h"
#include "vm/faults.h"

// ---- Two sides ----

bool runs_of_world(Stretch *stretch, World *world, Runs *runs) {
    *runs = (Runs){world, {{.rows = 1}, {.rows = 1}}};
    stretch->held_count = 0;
    world->round_pc = 0;
    Tables tables = tables_of(stretch, world);
    EACH (each, tables) {
        // With only two there is no joining, and their equal rows will be found later.
        const Table *table = tables.count > SIDES ? compact_table(stretch, world, *each) : *each;
        bool down_is_smaller = runs->sides[DOWN].rows < runs->sides[ACROSS].rows;
        Side *side = &runs->sides[down_is_smaller ? DOWN : ACROSS];
        if (!take_in_table(stretch, world, table, &side->table)) return false;
        if (side->table) side->rows = side->table->rows;
    }
    count_dropped(stretch, world->weight);
    return true;
}

// ---- The context ----

static void add_to_context(Stretch *stretch, Runs *runs, Slot item) {
    PUSH(&stretch->scratch, runs->context, item);
}

// Each takes two items, so that no value can be mistaken for a column.
static void describe_cell(Stretch *stretch, Runs *runs, Cell cell) {
    if (cell.form == CERTAIN) {
        add_to_context(stretch, runs, SIDES);
        add_to_context(stretch, runs, value_number(stretch, cell.kind, cell.slot));
        return;
    }
    int side = cell.table == runs->sides[DOWN].table ? DOWN : ACROSS;
    add_to_context(stretch, runs, side);
    add_to_context(stretch, runs, cell.kind);
    PUSH(&stretch->scratch, runs->sides[side].columns, cell);
}

static Cell cell_in(const Runs *runs, const Ints *numbers, const Slot *first_values, int address) {
    int number = address < numbers->count ? numbers->items[address] : 0;
    bool is_in_use = number > 0 && number < runs->world->cells.count;
    return is_in_use ? runs->world->cells.items[number] : certain(first_values[address]);
}

static void describe_frames(Stretch *stretch, Runs *runs) {
    const Program *program = stretch->vm.program;
    const Slot *stack = stretch->vm.state.stack.items;
    CallFrame frame = {runs->world->pc, runs->world->base, runs->world->depth};
    add_to_context(stretch, runs, frame.depth);
    for (;; frame.depth--) {
        const Place *place = &program->places.items[frame.pc];
        add_to_context(stretch, runs, frame.pc);
        for (int i = 0; i < place->live_count; i++) {
            LiveRegister live = program->live.items[place->first_live + i];
            Cell cell = cell_in(runs, &stretch->stack_cells, stack, frame.base + live.reg);
            cell.kind = live.kind;
            describe_cell(stretch, runs, cell);
        }
        if (frame.depth == 0) return;
        frame.pc = (int)cell_in(runs, &stretch->stack_cells, stack, frame.base - 1).slot;
        frame.base -= program->code.items[frame.pc].b;
    }
}

static void describe_slots(Stretch *stretch, Runs *runs, Layout layout, int first) {
    int earliest_reach = earliest_reach_of(stretch, runs->world);
    for (int i = 0; i < layout.count; i++) {
        if (layout.items[i].last_read < earliest_reach) continue;
        Cell cell = cell_in(runs, &stretch->heap_cells, stretch->vm.state.heap.items, first + i);
        cell.kind = layout.items[i].kind;
        describe_cell(stretch, runs, cell);
    }
}

void describe_runs(Stretch *stretch, Runs *runs) {
    const Program *program = stretch->vm.program;
    describe_frames(stretch, runs);
    describe_cell(stretch, runs, *cell_at(stretch, runs->world, SAID_CELL));
    describe_slots(stretch, runs, program->globals, program->constants.count);
    // A stretch makes no records, and a record is known by where it lies.
    for (int at = program_heap_start(program); at < stretch->first_heap_size;) {
        Slot header = stretch->vm.state.heap.items[at];
        if (header & HEADER_RECORD) {
            add_to_context(stretch, runs, at);
            add_to_context(stretch, runs, header);
            describe_slots(stretch, runs, layout_of(program, header), at + 1);
        }
        at += object_size(program, header);
    }
    charge(stretch, 3 * (int64_t)runs->context.count);
}

// ---- One run ----

// What was in the heap when the stretch began is in the same place in the other.
static Slot copy_value(const Stretch *stretch, Heap *to, SlotKind kind, Slot value) {
    const Heap *from = &stretch->vm.state.heap;
    if (kind == SLOT_NUMBER) return number_new(to, number_of(from, value));
    if (kind == SLOT_PLAIN || slot_offset(value) < stretch->first_heap_size) return value;
    SlotKind items = list_kind(from, value);
    int count = list_count(value);
    if (items == SLOT_BYTE) return text_new(to, text_of(from, value).bytes, count);
    Slot copy = list_new(to, items, count, count);
    for (int i = 0; i < count; i++) {
        // This may move the heap, so the item's address is found afterwards.
        Slot item = copy_value(stretch, to, kind_of_item(items, i), list_items(from, value)[i]);
        list_items(to, copy)[i] = item;
    }
    return copy;
}

static void move_to_world(const World *world, Vm *vm) {
    State *state = &vm->state;
    while (vm->depth_room < world->depth) {
        state->depth = vm->depth_room;
        vm_grow_stack(vm);
    }
    state->pc = world->pc;
    state->base = world->base;
    state->depth = world->depth;
}

static Slot value_in_run(const Runs *runs, const Cell *cell, const int *rows) {
    return value_in_row(cell, rows[cell->table == runs->sides[DOWN].table ? DOWN : ACROSS]);
}

int enter_run(Stretch *stretch, const Runs *runs, const int *rows, Vm *vm) {
    const World *world = runs->world;
    State *state = &vm->state;
    move_to_world(world, vm);
    for (int number = 0; number < world->cells.count; number++) {
        const Cell *cell = &world->cells.items[number];
        const Home *home = &stretch->homes.items[number];
        Slot value = copy_value(stretch, &state->heap, cell->kind, value_in_run(runs, cell, rows));
        if (home->space == IN_HEAP) state->heap.items[home->address] = value;
        if (home->space == IN_STACK && home->address < frame_end(vm->program, state))
            state->stack.items[home->address] = value;
    }
    return (int)value_in_run(runs, &world->cells.items[SAID_CELL], rows);
}
