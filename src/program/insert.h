// What INSERT does. It is APPEND for a list of whole numbers of which only something is wanted, and
// it leaves lists that are alike in that way equal. See optimize/list_needs.c.
#pragma once

#include "program/heap.h"

// The list's length is always right.
typedef enum { KEEP_LENGTH, KEEP_HIGHEST, KEEP_LOWEST, KEEP_TOTAL, KEEP_ITEMS } Keeping;

// Gives 0, with a fault, if the list would be too long.
Slot list_insert(Heap *heap, Slot list, Keeping keeping, Slot item);
