// Reading and writing a world's cells, and forgetting the dead ones.
#pragma once

#include "odds/worlds/stretch.h"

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
