#include "program/insert.h"

#include "program/operate.h"

// The others are in order already, if they came the same way.
static void put_last_in_order(Slot *items, int count) {
    for (int at = count - 1; at > 0 && items[at - 1] > items[at]; at--)
        SWAP(items[at - 1], items[at]);
}

static void fill_with_extreme(Slot *items, int count, bool highest) {
    Slot extreme = items[0];
    for (int i = 1; i < count; i++)
        extreme = highest ? MAX(extreme, items[i]) : MIN(extreme, items[i]);
    for (int i = 0; i < count; i++)
        items[i] = extreme;
}

// A total that does not fit may yet come back within range, so it is left in parts.
static void put_total_first(Slot *items, int count) {
    Wide total = 0;
    for (int i = 0; i < count; i++)
        total += items[i];
    if (total != (Slot)total) return;
    CLEAR_ITEMS(items, count);
    items[0] = (Slot)total;
}

Slot list_insert(Heap *heap, Slot list, Keeping keeping, Slot item) {
    // The list is copied each time, which a long one would not repay.
    enum { LONGEST_COPIED = 200 };
    int count = list_count(list) + 1;
    if (keeping == KEEP_LENGTH) return list_append(heap, list, SLOT_PLAIN, 0);
    if (count > LONGEST_COPIED) return list_append(heap, list, SLOT_PLAIN, item);

    Slot longer = list_new(heap, SLOT_PLAIN, count, count);
    list_copy_items(heap, longer, 0, list, 0, count - 1);
    Slot *items = list_items(heap, longer);
    items[count - 1] = item;
    if (keeping == KEEP_ITEMS)
        put_last_in_order(items, count);
    else if (keeping == KEEP_TOTAL)
        put_total_first(items, count);
    else
        fill_with_extreme(items, count, keeping == KEEP_HIGHEST);
    return longer;
}
