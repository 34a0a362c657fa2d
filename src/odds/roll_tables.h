// A sampler's tables, from which a roll of any number of dice is drawn with one random word.
#pragma once

#include "base/map.h"
#include "vm/vm.h"

typedef struct {
    Arena arena; // For the tables, which are all thrown away if they grow too many.
    Map by_dice;
    int64_t size;
    const AliasTable **lent; // Those that the VM may draw from by itself: see QuickRolls.
    int lent_count;
} RollTables;

RollTables roll_tables_new(Arena *arena, const Program *program);
// The table for the roll at which the VM is paused, which is lent to it for next time if it can be.
// NULL if the dice are better thrown one by one. That depends on the roll alone, and never on what
// has been met before, or a trial's dice would depend on which thread ran it.
const AliasTable *table_for_roll(RollTables *tables, const Vm *vm);
