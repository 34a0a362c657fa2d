// Builtins on lists of any type. A list's header says what kind of slot it holds.
#include "builtins/builtins.h"
#include "builtins/maps.h"
#include "program/operate.h"

#include <inttypes.h>

Slot builtin_compare(Heap *heap, const Slot *args) {
    return value_compare(heap, SLOT_REFERENCE, args[0], args[1]);
}

// From 1, or 0 if it is not there.
static int position(Heap *heap, Slot list, Slot item) {
    SlotKind kind = list_kind(heap, list);
    const Slot *items = list_items(heap, list);
    bool by_identity = kind == SLOT_PLAIN || (kind == SLOT_REFERENCE && list_count(item) == 0);
    for (int i = 0; i < list_count(list) && !heap_exhausted(heap); i++, heap->work++) {
        if (by_identity ? items[i] == item : value_compare(heap, kind, items[i], item) == 0)
            return i + 1;
    }
    return 0;
}

Slot builtin_position(Heap *heap, const Slot *args) { return position(heap, args[0], args[1]); }

Slot builtin_contains(Heap *heap, const Slot *args) {
    return position(heap, args[0], args[1]) != 0;
}

// It joins texts too.
Slot builtin_join(Heap *heap, const Slot *args) {
    int count = list_count(args[0]);
    int extra = list_count(args[1]);
    if (extra == 0) return args[0];
    SlotKind kind = list_kind(heap, args[1]);
    if (!list_fits(heap, kind, count + extra)) return 0;
    Slot joined = list_extend(heap, args[0], kind, extra);
    list_copy_items(heap, joined, count, args[1], 0, extra);
    return joined;
}

Slot builtin_range(Heap *heap, const Slot *args) {
    Wide count = (Wide)args[1] - args[0] + 1;
    if (count <= 0 || !list_fits(heap, SLOT_PLAIN, count)) return 0;
    Slot range = list_new(heap, SLOT_PLAIN, (int)count, (int)count);
    for (int i = 0; i < count; i++)
        list_items(heap, range)[i] = args[0] + i;
    return range;
}

// What lies past the end is left out.
Slot builtin_slice(Heap *heap, const Slot *args) {
    Slot list = args[0];
    Slot first = args[1];
    Slot last = MIN(args[2], list_count(list));
    if (first < 1)
        return heap_fail(
            heap, FAULT_MISTAKE,
            "a slice cannot start at item %" PRId64 "\nA list's items are numbered from 1.", first);
    if (last < first) return 0;
    int count = (int)(last - first + 1);
    Slot slice = list_new(heap, list_kind(heap, list), count, count);
    list_copy_items(heap, slice, 0, list, (int)first - 1, count);
    return slice;
}

Slot builtin_reverse(Heap *heap, const Slot *args) {
    Slot list = args[0];
    int count = list_count(list);
    Slot reversed = list_new(heap, list_kind(heap, list), count, count);
    for (int i = 0; i < count; i++)
        list_copy_items(heap, reversed, i, list, count - 1 - i, 1);
    return reversed;
}

// Sorts positions by their keys. It is a merge sort because it must be stable, and qsort need not
// be.
static void sort_positions(Heap *heap, Slot keys, Slot *positions, Slot *spare, int count) {
    if (count < 2 || heap_exhausted(heap)) return;
    int half = count / 2;
    sort_positions(heap, keys, positions, spare, half);
    sort_positions(heap, keys, positions + half, spare, count - half);
    COPY_ITEMS(spare, positions, half);
    const Slot *key = list_items(heap, keys);
    for (int left = 0, right = half, out = 0; left < half; out++) {
        bool take_right =
            right < count && !heap_exhausted(heap) &&
            value_compare(heap, list_kind(heap, keys), key[positions[right]], key[spare[left]]) < 0;
        positions[out] = take_right ? positions[right++] : spare[left++];
    }
}

Slot builtin_sort(Heap *heap, const Slot *args) {
    int count = list_count(args[0]);
    Slot sorted = list_new(heap, list_kind(heap, args[0]), count, count);
    Slot spare = list_new(heap, SLOT_PLAIN, count, count);
    Slot *positions = list_items(heap, sorted);
    for (int i = 0; i < count; i++)
        positions[i] = i;
    sort_positions(heap, args[1], positions, list_items(heap, spare), count);
    for (int i = 0; i < count; i++)
        list_copy_items(heap, sorted, i, args[0], (int)positions[i], 1);
    return sorted;
}

static Slot sum_numbers(Heap *heap, Slot list, int stride) {
    Slot total = 0;
    for (int i = stride - 1; i < list_count(list); i += stride) {
        if (operate(heap, OP_NUMBER_ADD, total, list_items(heap, list)[i], &total)) continue;
        operation_fail(heap, OP_NUMBER_ADD, 0, 0);
        return 0;
    }
    return total;
}

// Only the total has to fit, so the order of the items cannot matter: see optimize/list_needs.c.
static Slot sum_ints(Heap *heap, Slot list, int stride) {
    Wide total = 0;
    for (int i = stride - 1; i < list_count(list); i += stride)
        total += list_items(heap, list)[i];
    if (total == (Slot)total) return (Slot)total;
    operation_fail(heap, OP_ADD, 0, 0);
    return 0;
}

// It adds up a map's values too.
Slot builtin_sum(Heap *heap, const Slot *args) {
    SlotKind kind = list_kind(heap, args[0]);
    int stride = kind >= SLOT_MAP ? ENTRY_SLOTS : 1;
    heap->work += list_count(args[0]);
    bool has_numbers = kind_of_item(kind, stride - 1) == SLOT_NUMBER;
    return has_numbers ? sum_numbers(heap, args[0], stride) : sum_ints(heap, args[0], stride);
}

// The least item if the second argument is -1, and the greatest if it is 1.
Slot builtin_extreme(Heap *heap, const Slot *args) {
    if (list_count(args[0]) == 0)
        return heap_fail(heap, FAULT_MISTAKE,
                         "an empty list has no %s item\nCheck its `.count` first.",
                         args[1] < 0 ? "least" : "greatest");
    const Slot *items = list_items(heap, args[0]);
    Slot best = items[0];
    for (int i = 1; i < list_count(args[0]) && !heap_exhausted(heap); i++) {
        if (value_compare(heap, list_kind(heap, args[0]), items[i], best) == args[1])
            best = items[i];
    }
    return best;
}

Slot builtin_share(Heap *heap, const Slot *args) {
    list_share(heap, args[0]);
    return args[0];
}

// The same items in a buffer that nothing else can see.
Slot builtin_own(Heap *heap, const Slot *args) {
    if (!(heap->items[slot_offset(args[0])] & HEADER_SHARED)) return args[0];
    int count = list_count(args[0]);
    Slot copy = list_new(heap, list_kind(heap, args[0]), count, count + count / 2);
    list_copy_items(heap, copy, 0, args[0], 0, count);
    return copy;
}

Slot builtin_set_item(Heap *heap, const Slot *args) {
    Slot old;
    if (!operate(heap, OP_ITEM, args[0], args[1], &old)) {
        operation_fail(heap, OP_ITEM, args[0], args[1]);
        return 0;
    }
    Slot list = builtin_own(heap, args);
    list_items(heap, list)[args[1] - 1] = args[2];
    return list;
}
