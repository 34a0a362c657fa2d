// A map is a list of its keys and values in turn, in the order of the keys. So equal maps are equal
// lists, and a key is found by halving. A "tally" is a map of numbers, which never holds a 0.
#pragma once

#include "program/heap.h"

// An entry's slots.
enum { ENTRY_KEY, ENTRY_VALUE, ENTRY_SLOTS };

typedef struct {
    Slot key, value;
} KeyedValue;

static inline int entry_count(Slot map) { return list_count(map) / ENTRY_SLOTS; }
static inline KeyedValue *map_entries(const Heap *heap, Slot map) {
    return (KeyedValue *)list_items(heap, map);
}

// A tally of whole numbers with the keys of `offered`, and an amount for each in turn.
Slot tally_with_amounts(Heap *heap, Slot offered, const int64_t *amounts);
