// Arithmetic, builtins and rolls. Each works on the held cells, and may forget what is dead.
#pragma once

#include "odds/worlds/stretch.h"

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
