// Builtins that make and search text.
#define _GNU_SOURCE
#include "builtins/builtins.h"

Slot builtin_int_text(Heap *heap, const Slot *args) {
    buffer_integer(text_begin(heap), args[0]);
    return text_finish(heap);
}

Slot builtin_grouped(Heap *heap, const Slot *args) {
    buffer_grouped(text_begin(heap), args[0]);
    return text_finish(heap);
}

Slot builtin_number_text(Heap *heap, const Slot *args) {
    heap->work += 100;
    fraction_show(text_begin(heap), number_of(heap, args[0]));
    return text_finish(heap);
}

Slot builtin_denominator(Heap *heap, const Slot *args) {
    heap->work += 20;
    return fraction_reduce(number_of(heap, args[0])).denominator;
}

Slot builtin_characters(Heap *heap, const Slot *args) {
    Text text = text_of(heap, args[0]);
    heap->work += text.length;
    return text_characters(text.bytes, text.length);
}

Slot builtin_text_contains(Heap *heap, const Slot *args) {
    Text whole = text_of(heap, args[0]);
    Text part = text_of(heap, args[1]);
    heap->work += whole.length + part.length;
    return memmem(whole.bytes, (size_t)whole.length, part.bytes, (size_t)part.length) != NULL;
}

Slot builtin_join_texts(Heap *heap, const Slot *args) {
    Buffer *joined = text_begin(heap);
    Text between = text_of(heap, args[1]);
    for (int i = 0; i < list_count(args[0]) && list_fits(heap, SLOT_BYTE, joined->count); i++) {
        Text item = text_of(heap, list_items(heap, args[0])[i]);
        if (i > 0) buffer_bytes(joined, between.bytes, between.length);
        buffer_bytes(joined, item.bytes, item.length);
        heap->work += 8;
    }
    return text_finish(heap);
}
