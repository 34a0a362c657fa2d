// The modifiers that an army holds: a list of Holds, kept in one order whatever order they came in.
// One-off modifiers come first, by label. Of a declared modifier's holds the last decides, and the
// others wait beneath it in case they outlast it.
#pragma once

#include "program/heap.h"

// The core module knows these as `_unstated`, `_forever`, `_in_clashes` and so on.
typedef enum { LASTS_UNSTATED, LASTS_FOREVER, LASTS_CLASHES, LASTS_BATTLES, LASTS_DAYS } Lasting;

typedef struct {
    Slot label, value; // Of a one-off modifier.
    int64_t amount;    // The clashes or battles left, or the day that it runs out.
    int32_t modifier;  // 0 for a one-off.
    uint16_t lasting;
    bool off, ends_with_battle;
} __attribute__((may_alias)) Hold;

_Static_assert(sizeof(Hold) == HELD_SLOTS * sizeof(Slot),
               "a Hold fills its slots, with no padding");

static inline int held_count(Slot held) { return list_count(held) / HELD_SLOTS; }
static inline Hold *held_items(const Heap *heap, Slot held) {
    return (Hold *)list_items(heap, held);
}
