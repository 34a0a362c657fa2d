// A run's values. Each is one untagged 8-byte slot, and a reference is an offset into the heap, so
// a run can be copied with memcpy. A cleared slot is 0, false, none, "" and [] alike.
//
//   record      the offset of a header, which its fields follow
//   list, text  a length in the high half and a buffer's offset in the low. Lists that differ in
//               length may share a buffer, so appending to the longest takes constant time and
//               disturbs none of the others.
//   map         a list of its keys and values in turn, in the order of the keys
//   Number      the numerator in the high half, and the denominator less 1 above the low bit. If
//               that bit is set, it is "boxed", and the high half is the offset of two whole slots.
#pragma once

#include "base/fraction.h"

typedef int64_t Slot;

typedef enum {
    SLOT_PLAIN,
    SLOT_NUMBER,
    SLOT_REFERENCE,
    SLOT_HELD, // As a buffer's kind only: groups of HELD_SLOTS, of which the first is a text.
    SLOT_BYTE, // As a buffer's kind only: text.
    SLOT_MAP,  // As a buffer's kind only: the first of those that `map_kind` gives.
    SLOT_LAST_MAP = SLOT_MAP + SLOT_HELD * SLOT_HELD - 1,
} SlotKind;

enum { VALUE_KINDS = SLOT_HELD };

// The kind of a buffer that holds keys of one kind and values of another.
static inline SlotKind map_kind(SlotKind key, SlotKind value) {
    return (SlotKind)(SLOT_MAP + (int)key * VALUE_KINDS + (int)value);
}

// The size of one of the modifiers that an army holds: see builtins/held.h.
enum { HELD_SLOTS = 4 };

// A header's low half has these flags, and a buffer's SlotKind or a record's layout. The high half
// is a buffer's capacity, a record's serial number or, once moved, the new offset. A buffer's
// second slot is how much of it is in use.
enum {
    HEADER_KIND = 15,
    HEADER_RECORD = 16,
    HEADER_SHARED = 32,
    HEADER_MOVED = 64,
    HEADER_LAYOUT_SHIFT = 8,
};

// The slots that come before a buffer's items.
enum { BUFFER_HEADER = 2 };

// The kind of the value at this position in a buffer of this kind, which is not text.
static inline SlotKind kind_of_item(SlotKind buffer, int position) {
    if (buffer < SLOT_HELD) return buffer;
    if (buffer == SLOT_HELD) return position % HELD_SLOTS == 0 ? SLOT_REFERENCE : SLOT_PLAIN;
    int kinds = (int)buffer - SLOT_MAP;
    bool is_key = position % 2 == 0;
    return (SlotKind)(is_key ? kinds / VALUE_KINDS : kinds % VALUE_KINDS);
}

// Why a run has failed. It is kept with the heap, which is all that a builtin is given. Drivers go
// by this, and never by the words of the message.
typedef enum {
    FAULT_NONE,
    FAULT_MISTAKE,      // The script did something wrong, or stopped itself with `error`.
    FAULT_OVERFLOW,     // A number is too large, or too fine, to hold.
    FAULT_LIMIT,        // A list, a text or a chain of calls would pass its fixed limit.
    FAULT_OUT_OF_STEPS, // It might have finished, given longer.
} FaultKind;

typedef struct {
    FaultKind kind;
    Buffer message; // With its fix on a second line.
} Fault;

typedef struct {
    Arena *arena;
    Slot *items;
    int count, capacity;
    int64_t work;      // Steps taken by builtins and allocation, for the VM to collect.
    int64_t allowance; // The work at which a builtin should give up.
    Fault fault;
    Buffer scratch;
} Heap;

typedef struct {
    const char *bytes;
    int length;
} Text;

Heap heap_new(Arena *arena);
// Notes a fault, unless there is one already. It always gives 0, for a builtin to return.
PRINTF(3) Slot heap_fail(Heap *heap, FaultKind kind, const char *format, ...);
static inline bool heap_has_fault(const Heap *heap) { return heap->fault.kind != FAULT_NONE; }
static inline void heap_clear_fault(Heap *heap) {
    heap->fault.kind = FAULT_NONE;
    heap->fault.message.count = 0;
}
static inline bool heap_exhausted(const Heap *heap) { return heap->work > heap->allowance; }

static inline int slot_offset(Slot slot) { return (int)(uint32_t)slot; }
static inline int slot_high(Slot slot) { return (int)(slot >> 32); }
static inline Slot slot_pair(int high, int low) {
    return (Slot)((uint64_t)high << 32 | (uint32_t)low);
}

// The slots are not cleared, and the heap may move.
static inline int heap_take(Heap *heap, int slots) {
    if (__builtin_expect(slots > heap->capacity - heap->count, 0)) {
        heap->items = arena_grow(heap->arena, heap->items, sizeof(Slot), &heap->capacity,
                                 heap->count + slots);
    }
    heap->work += slots;
    heap->count += slots;
    return heap->count - slots;
}

static inline int buffer_slots(SlotKind kind, int capacity) {
    return BUFFER_HEADER + (kind == SLOT_BYTE ? (capacity + 7) / 8 : capacity);
}
static inline int list_count(Slot list) { return slot_high(list); }
static inline Slot *list_items(const Heap *heap, Slot list) {
    return heap->items + slot_offset(list) + BUFFER_HEADER;
}
static inline SlotKind list_kind(const Heap *heap, Slot list) {
    return (SlotKind)(heap->items[slot_offset(list)] & HEADER_KIND);
}

// A list or text of `count` items, which the caller fills in.
static inline Slot list_new(Heap *heap, SlotKind kind, int count, int capacity) {
    if (count == 0) return 0;
    int offset = heap_take(heap, buffer_slots(kind, capacity));
    heap->items[offset] = slot_pair(capacity, (int)kind);
    heap->items[offset + 1] = count;
    return slot_pair(count, offset);
}

// False, with a fault, if a list or text of that length would pass its limit.
bool list_fits(Heap *heap, SlotKind kind, Wide count);
// The same items with room for `extra` more after them, which the caller fills in.
Slot list_extend(Heap *heap, Slot list, SlotKind kind, int extra);
// Marks a list as having two owners, so that the next change to an item copies it first.
void list_share(Heap *heap, Slot list);
// Copies items into a new list, sharing any lists among them.
void list_copy_items(Heap *heap, Slot to, int at, Slot from, int first, int count);

static inline Text text_of(const Heap *heap, Slot text) {
    return (Text){(const char *)list_items(heap, text), list_count(text)};
}
// The bytes must not be in the heap.
Slot text_new(Heap *heap, const char *bytes, int length);
// The emptied scratch buffer, and the text that was built in it.
Buffer *text_begin(Heap *heap);
Slot text_finish(Heap *heap);
const char *text_export(Arena *arena, const Heap *heap, Slot text);

static inline bool number_is_boxed(Slot number) { return number & 1; }
static inline bool number_fits_slot(Fraction value) {
    return value.numerator == (int32_t)value.numerator && value.denominator <= INT32_MAX;
}
static inline Slot number_pack(Fraction value) {
    return slot_pair((int)value.numerator, (int)((uint32_t)(value.denominator - 1) << 1));
}
Slot number_box(Heap *heap, Fraction value);
static inline Slot number_new(Heap *heap, Fraction value) {
    return __builtin_expect(number_fits_slot(value), 1) ? number_pack(value)
                                                        : number_box(heap, value);
}

static inline Fraction number_of(const Heap *heap, Slot number) {
    if (__builtin_expect(!number_is_boxed(number), 1))
        return (Fraction){slot_high(number), ((uint32_t)number >> 1) + 1};
    const Slot *box = list_items(heap, slot_high(number));
    return (Fraction){box[0], box[1]};
}

// Orders numbers by size, texts by their bytes and lists item by item. Records are equal only to
// themselves, and those that can be a map's keys are in order of creation.
int value_compare(Heap *heap, SlotKind kind, Slot a, Slot b);
