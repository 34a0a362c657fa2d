// Cells are numbered as they are first used, so a world costs only as much as the stretch touches.
#include "odds/worlds/cells.h"

#include "builtins/equal_items.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/scratch.h"

// ---- Homes ----

static int add_home(Stretch *stretch, Home home) {
    PUSH(stretch->arena, stretch->homes, home);
    return stretch->homes.count - 1;
}

void forget_homes(Stretch *stretch) {
    EACH (home, stretch->homes) {
        if (home->space == IN_STACK) stretch->stack_cells.items[home->address] = 0;
        if (home->space == IN_HEAP) stretch->heap_cells.items[home->address] = 0;
    }
    stretch->homes.count = 0;
    CLEAR_ITEMS(stretch->fact_cells, MOST_FACTS);
    add_home(stretch, (Home){NOWHERE}); // This is SAID_CELL.
}

static int *entry_for(Stretch *stretch, Ints *cells, int address) {
    while (cells->count <= address)
        PUSH(stretch->arena, *cells, 0);
    return &cells->items[address];
}

int new_register_cell(Stretch *stretch, int address) {
    int *number = entry_for(stretch, &stretch->stack_cells, address);
    // What lies beyond the state's own frames is left over from another run.
    const State *state = &stretch->vm.state;
    bool has_value = address < frame_end(stretch->vm.program, state);
    Slot first = has_value ? state->stack.items[address] : 0;
    *number = add_home(stretch, (Home){IN_STACK, address, .first = first});
    return *number;
}

int heap_cell(Stretch *stretch, int address, const SlotInfo *info) {
    int *number = entry_for(stretch, &stretch->heap_cells, address);
    if (*number) return *number;
    Slot first = stretch->vm.state.heap.items[address];
    *number = add_home(stretch, (Home){IN_HEAP, address, info, first});
    return *number;
}

int fact_cell(Stretch *stretch, int fact) {
    if (!stretch->fact_cells[fact]) stretch->fact_cells[fact] = add_home(stretch, (Home){NOWHERE});
    return stretch->fact_cells[fact];
}

// ---- Reading and writing ----

World *copy_world(Stretch *stretch, const World *world) {
    enum { SPARE_CELLS = 16 };
    World *copy = ROOM_FOR(stretch, World, 1);
    *copy = *world;
    copy->cells.capacity = world->cells.count + SPARE_CELLS;
    copy->cells.items = ROOM_FOR(stretch, Cell, copy->cells.capacity);
    COPY_ITEMS(copy->cells.items, world->cells.items, world->cells.count);
    charge(stretch, 2 * (int64_t)copy->cells.capacity);
    return copy;
}

void fill_in_cells(Stretch *stretch, World *world) {
    RESERVE(&stretch->scratch, world->cells, stretch->homes.count);
    for (int number = world->cells.count; number < stretch->homes.count; number++)
        world->cells.items[number] = certain(stretch->homes.items[number].first);
    world->cells.count = stretch->homes.count;
}

// ---- What is dead ----

// Deals with the registers of the innermost frame that lie below `end`.
static void forget_dead_registers(Stretch *stretch, World *world, int end) {
    const Program *program = stretch->vm.program;
    const Place *place = &program->places.items[world->pc];
    // The live registers are listed in order.
    int next_live = place->first_live;
    int live_end = place->first_live + place->live_count;
    for (int address = world->base; address < MIN(end, stretch->stack_cells.count); address++) {
        const LiveRegister *live = next_live < live_end ? &program->live.items[next_live] : NULL;
        bool is_live = live && live->reg == address - world->base;
        if (is_live) next_live++;
        int number = stretch->stack_cells.items[address];
        if (!number) continue;
        if (is_live)
            world->cells.items[number].kind = live->kind;
        else
            world->cells.items[number] = certain(0);
    }
}

int earliest_reach_of(const Stretch *stretch, const World *world) {
    int top_pc = world->depth > 0 ? world->top_pc : world->pc;
    return stretch->vm.program->places.items[top_pc].earliest_reach;
}

static void forget_dead_fields(const Stretch *stretch, World *world) {
    int earliest_reach = earliest_reach_of(stretch, world);
    for (int number = 0; number < world->cells.count; number++) {
        const SlotInfo *info = stretch->homes.items[number].info;
        if (!info) continue;
        if (info->last_read >= earliest_reach)
            world->cells.items[number].kind = info->kind;
        else
            world->cells.items[number] = certain(0);
    }
}

void forget_dead(Stretch *stretch, World *world) {
    if (!stretch->vm.program->places.items[world->pc].starts_step) return;
    fill_in_cells(stretch, world);
    forget_dead_registers(stretch, world, INT32_MAX);
    forget_dead_fields(stretch, world);
    forget_dead_facts(stretch, world);
    charge(stretch, 3 * (int64_t)world->cells.count);
}

void forget_dead_in_caller(Stretch *stretch, World *world) {
    const Instruction *call = &stretch->vm.program->code.items[world->pc];
    fill_in_cells(stretch, world);
    forget_dead_registers(stretch, world, world->base + call->b);
}

// ---- What has become of the state ----

// One that began at 0 is taken for a total that is being worked out, and not for part of a
// position.
static bool is_part_of_state(const Stretch *stretch, const World *world, const Home *home) {
    if (home->first == 0) return false;
    if (home->space == IN_HEAP) return true;
    const State *start = &stretch->vm.state;
    if (world->base != start->base) return home->address < MIN(world->base, start->base);
    const char *name =
        name_in_register(stretch->vm.program, start->pc, home->address - start->base);
    return name &&
           name == name_in_register(stretch->vm.program, world->pc, home->address - start->base);
}

bool has_changed_state(const Stretch *stretch, const World *world, const Table *table) {
    for (int number = 0; number < world->cells.count; number++) {
        const Table *own = world->cells.items[number].table;
        bool is_wanted = own && (!table || own == table);
        if (is_wanted && is_part_of_state(stretch, world, &stretch->homes.items[number]))
            return true;
    }
    return false;
}

// ---- Telling values apart ----

// Records and constants have the same slots in every stretch, none of which is negative.
static bool is_known_by_slot(const Stretch *stretch, SlotKind kind, Slot value) {
    if (kind != SLOT_REFERENCE) return kind == SLOT_PLAIN;
    return list_count(value) == 0 || slot_offset(value) < stretch->vm.program->constants.count;
}

static bool is_flat_list(const Stretch *stretch, Slot list) {
    const Heap *heap = &stretch->vm.state.heap;
    SlotKind kind = list_kind(heap, list);
    if (kind == SLOT_PLAIN || kind == SLOT_BYTE) return kind == SLOT_PLAIN;
    for (int i = 0; i < list_count(list); i++) {
        if (!is_known_by_slot(stretch, kind_of_item(kind, i), list_items(heap, list)[i]))
            return false;
    }
    return true;
}

// The two sets give the odd and the even numbers below 0.
Slot value_number(Stretch *stretch, SlotKind kind, Slot value) {
    enum { STEPS_PER_KEY = 30 };
    Heap *heap = &stretch->vm.state.heap;
    if (is_known_by_slot(stretch, kind, value)) return value;
    if (kind == SLOT_REFERENCE && is_flat_list(stretch, value)) {
        int bytes = list_count(value) * (int)sizeof(Slot);
        charge(stretch, STEPS_PER_KEY + list_count(value));
        return -1 - 2 * (Slot)key_set_intern(stretch->arena, &stretch->flat_lists,
                                             list_items(heap, value), bytes);
    }
    const Buffer *key = value_key(heap, kind, value);
    charge(stretch, STEPS_PER_KEY + key->count);
    return -2 -
           2 * (Slot)key_set_intern(stretch->arena, &stretch->other_values, key->items, key->count);
}
