// Lists of dice that are left unrolled.
#pragma once

#include "odds/worlds/stretch.h"

// If the item to be appended is a die by itself, adds it to a pool.
bool append_die(Stretch *stretch, World *world, Cell *result);
// For an operation on the held cells, some of which may be lists of pools.
PoolStep step_on_pools(Stretch *stretch, World *world, Opcode op, int detail, Cell *result);
