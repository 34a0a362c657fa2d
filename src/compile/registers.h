// Packs a procedure's unlimited registers into the slots of its frame, which are called machine
// registers here.
#pragma once

#include "ir/ir.h"

typedef struct {
    int *machine_register; // By register.
    int count;             // Of machine registers.
    // By step: the registers that are alive at a loop's head, at a ROLL, or across a CALL. Those
    // are where a run can be collected or compared. Other steps have an empty list with no items.
    Ints *live;
    Ints live_on_entry;
    Ints *live_before; // By step. It is NULL if there was not room for it.
} Allocation;

// It also marks each step's dying arguments, and clears `needed` on those that can be left out.
// What `live_before` lists is taken from `*room`.
Allocation allocate_registers(Arena *arena, Procedure *procedure, int *room);
