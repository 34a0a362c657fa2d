// Builtins that find the equal items of lists, in time that grows only with their length.
#include "builtins/equal_items.h"

#include "base/map.h"
#include "builtins/builtins.h"

static void add_key(Heap *heap, Buffer *key, SlotKind kind, Slot value) {
    int count = kind == SLOT_REFERENCE ? list_count(value) : 0;
    Fraction plain = kind == SLOT_NUMBER ? fraction_reduce(number_of(heap, value))
                                         : (Fraction){count ? 0 : value, count};
    buffer_bytes(key, (const char *)&plain, sizeof plain);
    heap->work += 20 + count;
    SlotKind item = count ? list_kind(heap, value) : SLOT_PLAIN;
    if (item == SLOT_BYTE) buffer_bytes(key, text_of(heap, value).bytes, count);
    for (int i = 0; item != SLOT_BYTE && i < count && !heap_exhausted(heap); i++)
        add_key(heap, key, kind_of_item(item, i), list_items(heap, value)[i]);
}

const Buffer *value_key(Heap *heap, SlotKind kind, Slot value) {
    Buffer *key = text_begin(heap);
    add_key(heap, key, kind, value);
    return key;
}

static const Buffer *key_of(Heap *heap, Slot list, int index) {
    return value_key(heap, list_kind(heap, list), list_items(heap, list)[index]);
}

// The copies that have still to be taken from a list. A few are searched one by one, and more are
// counted in a map.
enum { FEW_UNWANTED = 8 };

typedef struct {
    Slot list;
    bool taken[FEW_UNWANTED];
    Map copies_left; // By key.
} Unwanted;

static void count_copies(Heap *heap, Arena *arena, Unwanted *unwanted) {
    for (int i = 0; i < list_count(unwanted->list) && !heap_exhausted(heap); i++) {
        const Buffer *key = key_of(heap, unwanted->list, i);
        int entry = map_intern(arena, &unwanted->copies_left, key->items, key->count);
        unwanted->copies_left.items[entry].number++;
    }
}

// Whether this item of the list is to go. If so, there is one copy fewer to take.
static bool take_copy(Heap *heap, Unwanted *unwanted, Slot list, int index) {
    if (list_count(unwanted->list) > FEW_UNWANTED) {
        const Buffer *key = key_of(heap, list, index);
        int entry = map_find(&unwanted->copies_left, key->items, key->count);
        return entry >= 0 && unwanted->copies_left.items[entry].number-- > 0;
    }
    Slot item = list_items(heap, list)[index];
    for (int i = 0; i < list_count(unwanted->list); i++) {
        if (unwanted->taken[i]) continue;
        if (value_compare(heap, list_kind(heap, list), item, list_items(heap, unwanted->list)[i]) !=
            0)
            continue;
        unwanted->taken[i] = true;
        return true;
    }
    return false;
}

// The first list without one copy of each item of the second, earliest first.
Slot builtin_remove(Heap *heap, const Slot *args) {
    Slot list = args[0];
    Unwanted unwanted = {.list = args[1]};
    Arena scratch = {.memory = heap->arena->memory};
    if (list_count(unwanted.list) > FEW_UNWANTED) count_copies(heap, &scratch, &unwanted);
    Slot rest = list_new(heap, list_kind(heap, list), list_count(list), list_count(list));
    int count = 0;
    for (int i = 0; i < list_count(list) && !heap_exhausted(heap); i++) {
        if (!take_copy(heap, &unwanted, list, i)) list_copy_items(heap, rest, count++, list, i, 1);
    }
    arena_release(&scratch);
    if (count == 0) return 0;
    heap->items[slot_offset(rest) + 1] = count;
    return slot_pair(count, slot_offset(rest));
}

Slot builtin_copies_of(Heap *heap, const Slot *args) {
    Slot list = args[0];
    Slot item = args[1];
    Slot copies = 0;
    for (int i = 0; i < list_count(list) && !heap_exhausted(heap); i++) {
        if (value_compare(heap, list_kind(heap, list), list_items(heap, list)[i], item) == 0)
            copies++;
    }
    return copies;
}

// The items of a list that are equal to one another.
typedef struct {
    int first; // The position of the earliest, from 0.
    int copies;
} Group;

typedef VEC(Group) Groups;

// They come in the order of their earliest items.
static Groups group_equal_items(Heap *heap, Arena *arena, Slot list) {
    Map numbers = {0};
    Groups groups = {0};
    for (int i = 0; i < list_count(list) && !heap_exhausted(heap); i++) {
        const Buffer *key = key_of(heap, list, i);
        int number = map_intern(arena, &numbers, key->items, key->count);
        if (number == groups.count) PUSH(arena, groups, {.first = i});
        groups.items[number].copies++;
    }
    return groups;
}

Slot builtin_unique(Heap *heap, const Slot *args) {
    Slot list = args[0];
    Arena scratch = {.memory = heap->arena->memory};
    Groups groups = group_equal_items(heap, &scratch, list);
    Slot unique = list_new(heap, list_kind(heap, list), groups.count, groups.count);
    for (int i = 0; i < groups.count; i++)
        list_copy_items(heap, unique, i, list, groups.items[i].first, 1);
    arena_release(&scratch);
    return unique;
}

// How many times the list has each of the items that `unique` gives.
Slot builtin_copies_of_each(Heap *heap, const Slot *args) {
    Arena scratch = {.memory = heap->arena->memory};
    Groups groups = group_equal_items(heap, &scratch, args[0]);
    Slot copies = list_new(heap, SLOT_PLAIN, groups.count, groups.count);
    for (int i = 0; i < groups.count; i++)
        list_items(heap, copies)[i] = groups.items[i].copies;
    arena_release(&scratch);
    return copies;
}
