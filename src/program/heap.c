#include "program/heap.h"

#include "base/limits.h"

Heap heap_new(Arena *arena) {
    Heap heap = {.arena = arena,
                 .allowance = INT64_MAX,
                 .fault.message.arena = arena,
                 .scratch.arena = arena};
    // Offset 0 is an empty buffer, which stands for every empty list and text.
    heap_take(&heap, BUFFER_HEADER);
    CLEAR_ITEMS(heap.items, BUFFER_HEADER);
    return heap;
}

Slot heap_fail(Heap *heap, FaultKind kind, const char *format, ...) {
    if (heap_has_fault(heap)) return 0;
    heap->fault.kind = kind;
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&heap->fault.message, format, arguments);
    va_end(arguments);
    return 0;
}

bool list_fits(Heap *heap, SlotKind kind, Wide count) {
    if (kind == SLOT_BYTE && count > MAX_TEXT_BYTES)
        return heap_fail(heap, FAULT_LIMIT, "this text would be longer than the limit of %s bytes",
                         text_grouped(heap->arena, MAX_TEXT_BYTES));
    if (kind != SLOT_BYTE && count > MAX_LIST_ITEMS)
        return heap_fail(heap, FAULT_LIMIT, "this list would be longer than the limit of %s items",
                         text_grouped(heap->arena, MAX_LIST_ITEMS));
    return true;
}

Slot list_extend(Heap *heap, Slot list, SlotKind kind, int extra) {
    Slot *header = heap->items + slot_offset(list);
    int count = list_count(list);
    int total = count + extra;
    if (header[1] == count && total <= slot_high(header[0])) {
        header[1] = total;
        return slot_pair(total, slot_offset(list));
    }
    Slot longer = list_new(heap, kind, total, total + MAX(total / 2, kind == SLOT_BYTE ? 16 : 3));
    list_copy_items(heap, longer, 0, list, 0, count);
    return longer;
}

void list_share(Heap *heap, Slot list) {
    if (list_count(list) > 0) heap->items[slot_offset(list)] |= HEADER_SHARED;
}

void list_copy_items(Heap *heap, Slot to, int at, Slot from, int first, int count) {
    SlotKind kind = list_kind(heap, from);
    if (kind == SLOT_BYTE) {
        COPY_ITEMS((char *)list_items(heap, to) + at, (char *)list_items(heap, from) + first,
                   count);
        return;
    }
    const Slot *items = list_items(heap, from) + first;
    COPY_ITEMS(list_items(heap, to) + at, items, count);
    if (kind != SLOT_REFERENCE && kind < SLOT_MAP) return;
    for (int i = 0; i < count; i++) {
        if (kind_of_item(kind, first + i) == SLOT_REFERENCE) list_share(heap, items[i]);
    }
}

Slot text_new(Heap *heap, const char *bytes, int length) {
    if (!list_fits(heap, SLOT_BYTE, length)) return 0;
    Slot text = list_new(heap, SLOT_BYTE, length, length);
    COPY_ITEMS((char *)list_items(heap, text), bytes, length);
    return text;
}

Buffer *text_begin(Heap *heap) {
    buffer_truncate(&heap->scratch, 0);
    return &heap->scratch;
}

Slot text_finish(Heap *heap) {
    heap->work += heap->scratch.count;
    return text_new(heap, heap->scratch.items, heap->scratch.count);
}

const char *text_export(Arena *arena, const Heap *heap, Slot text) {
    return text_copy(arena, text_of(heap, text).bytes, list_count(text));
}

Slot number_box(Heap *heap, Fraction value) {
    value = fraction_reduce(value);
    heap->work += 50;
    if (number_fits_slot(value)) return number_pack(value);
    Slot box = list_new(heap, SLOT_PLAIN, 2, 2);
    list_items(heap, box)[0] = value.numerator;
    list_items(heap, box)[1] = value.denominator;
    return slot_pair(slot_offset(box), 1);
}

// Only a record that can be a map's key has a serial number. The header of `none` reads as 0.
static int record_compare(const Heap *heap, Slot a, Slot b) {
    int order = ORDER(slot_high(heap->items[a]), slot_high(heap->items[b]));
    return order ? order : ORDER(a, b);
}

int value_compare(Heap *heap, SlotKind kind, Slot a, Slot b) {
    heap->work += 4;
    if (kind == SLOT_NUMBER) return fraction_compare(number_of(heap, a), number_of(heap, b));
    if (kind != SLOT_REFERENCE || a == b) return ORDER(a, b);
    if (list_count(a) == 0 && list_count(b) == 0) return record_compare(heap, a, b);
    int shared = MIN(list_count(a), list_count(b));
    int order = 0;
    SlotKind items = list_kind(heap, a);
    if (items == SLOT_BYTE) {
        heap->work += shared / 8;
        order = memcmp(list_items(heap, a), list_items(heap, b), (size_t)shared);
    }
    for (int i = 0; items != SLOT_BYTE && i < shared && order == 0 && !heap_exhausted(heap); i++) {
        order = value_compare(heap, kind_of_item(items, i), list_items(heap, a)[i],
                              list_items(heap, b)[i]);
    }
    return order ? ORDER(order, 0) : ORDER(list_count(a), list_count(b));
}
