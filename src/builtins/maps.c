#include "builtins/maps.h"

#include "builtins/builtins.h"
#include "program/operate.h"

#include <inttypes.h>

static SlotKind key_kind(SlotKind map) { return kind_of_item(map, ENTRY_KEY); }
static SlotKind value_kind(SlotKind map) { return kind_of_item(map, ENTRY_VALUE); }

static bool is_zero(const Heap *heap, SlotKind kind, Slot number) {
    return kind == SLOT_NUMBER ? number_of(heap, number).numerator == 0 : number == 0;
}

// ---- Making one ----

// It has room for so many entries, and is filled in with `add_entry` and then `finish_map`.
typedef struct {
    Slot buffer;
    int count;
} NewMap;

static NewMap begin_map(Heap *heap, SlotKind kind, int most) {
    return (NewMap){list_new(heap, kind, most * ENTRY_SLOTS, most * ENTRY_SLOTS)};
}

static void add_entry(Heap *heap, NewMap *map, Slot key, Slot value) {
    map_entries(heap, map->buffer)[map->count++] = (KeyedValue){key, value};
}

// The buffer's first entries, as a map. Whatever it had after them is forgotten.
static Slot first_entries(Heap *heap, Slot buffer, int count) {
    if (count == 0) return 0;
    heap->items[slot_offset(buffer) + 1] = (Slot)count * ENTRY_SLOTS;
    return slot_pair(count * ENTRY_SLOTS, slot_offset(buffer));
}

static Slot finish_map(Heap *heap, NewMap map) {
    return first_entries(heap, map.buffer, map.count);
}

static bool entries_fit(Heap *heap, int count) {
    if (count <= MAX_MAP_KEYS) return true;
    return heap_fail(heap, FAULT_LIMIT, "this map would have more than the limit of %s keys",
                     text_grouped(heap->arena, MAX_MAP_KEYS));
}

// From a list of keys, a list of their values, and whether it is a tally. Of equal keys, the last
// counts.
Slot builtin_map_of(Heap *heap, const Slot *args) {
    Slot keys = builtin_sort(heap, (Slot[]){args[0], args[0]});
    Slot values = builtin_sort(heap, (Slot[]){args[1], args[0]});
    bool is_tally = args[2];
    int count = list_count(keys);
    SlotKind kind = map_kind(list_kind(heap, keys), list_kind(heap, values));
    NewMap map = begin_map(heap, kind, count);
    for (int i = 0; i < count; i++) {
        const Slot *key = &list_items(heap, keys)[i];
        Slot value = list_items(heap, values)[i];
        bool is_replaced = i + 1 < count && value_compare(heap, key_kind(kind), *key, key[1]) == 0;
        bool is_dropped = is_tally && is_zero(heap, value_kind(kind), value);
        if (!is_replaced && !is_dropped) add_entry(heap, &map, *key, value);
    }
    return entries_fit(heap, map.count) ? finish_map(heap, map) : 0;
}

// Gives a record its serial number, by which it is ordered as a key.
Slot builtin_stamp(Heap *heap, const Slot *args) {
    heap->items[args[0]] |= slot_pair((int)args[1], 0);
    return args[0];
}

// ---- Reading ----

// A list of its keys or its values, as the second argument is ENTRY_KEY or ENTRY_VALUE.
Slot builtin_map_column(Heap *heap, const Slot *args) {
    Slot map = args[0];
    int column = (int)args[1];
    int count = entry_count(map);
    Slot list = list_new(heap, kind_of_item(list_kind(heap, map), column), count, count);
    for (int i = 0; i < count; i++)
        list_copy_items(heap, list, i, map, i * ENTRY_SLOTS + column, 1);
    return list;
}

// Where a key's entry is or, if it has none, where that would go.
typedef struct {
    int entry;
    bool is_there;
} KeyPlace;

static KeyPlace find_key(Heap *heap, Slot map, Slot key) {
    const KeyedValue *entries = map_entries(heap, map);
    SlotKind kind = key_kind(list_kind(heap, map));
    int low = 0;
    int high = entry_count(map);
    while (low < high) {
        int middle = low + (high - low) / 2;
        Slot other = entries[middle].key;
        int order = kind == SLOT_PLAIN ? ORDER(key, other) : value_compare(heap, kind, key, other);
        if (order == 0) return (KeyPlace){middle, true};
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return (KeyPlace){low, false};
}

Slot builtin_has_key(Heap *heap, const Slot *args) {
    return find_key(heap, args[0], args[1]).is_there;
}

// For a tally.
Slot builtin_amount_of(Heap *heap, const Slot *args) {
    KeyPlace place = find_key(heap, args[0], args[1]);
    return place.is_there ? map_entries(heap, args[0])[place.entry].value : 0;
}

// For any other map. For its error it also takes the map's name, and the key in words. A number is
// not put into words until then, so the last argument says what kind of slot those are in.
Slot builtin_entry_of(Heap *heap, const Slot *args) {
    KeyPlace place = find_key(heap, args[0], args[1]);
    if (place.is_there) return map_entries(heap, args[0])[place.entry].value;
    Slot words = args[3];
    if (args[4] == SLOT_PLAIN) words = builtin_int_text(heap, &args[3]);
    if (args[4] == SLOT_NUMBER) words = builtin_number_text(heap, &args[3]);
    const char *map = text_export(heap->arena, heap, args[2]);
    return heap_fail(heap, FAULT_MISTAKE,
                     "`%s` has nothing for the key \"%s\"\n"
                     "Give that key a value first, or check for it, as in `if key in %s`.",
                     map, text_export(heap->arena, heap, words), map);
}

// ---- Changing. Like `set_item`, these work in place on a map that is not shared. ----

static void move_entries(Heap *heap, Slot map, int to, int from, int count) {
    enum { MOVED_IN_A_STEP = 8 };
    KeyedValue *entries = map_entries(heap, map);
    memmove(entries + to, entries + from, sizeof(KeyedValue) * (size_t)count);
    heap->work += count / MOVED_IN_A_STEP;
}

static Slot insert_entry(Heap *heap, Slot map, SlotKind kind, int at, KeyedValue entry) {
    int count = entry_count(map);
    if (!entries_fit(heap, count + 1)) return 0;
    map = list_extend(heap, map, kind, ENTRY_SLOTS);
    move_entries(heap, map, at + 1, at, count - at);
    map_entries(heap, map)[at] = entry;
    return map;
}

// It takes the map, a key, its value, the map's kind, and whether it is a tally.
Slot builtin_set_entry(Heap *heap, const Slot *args) {
    KeyedValue entry = {args[1], args[2]};
    SlotKind kind = (SlotKind)args[3];
    bool is_dropped = args[4] && is_zero(heap, value_kind(kind), entry.value);
    KeyPlace place = find_key(heap, args[0], entry.key);
    if (is_dropped && !place.is_there) return args[0];

    Slot map = builtin_own(heap, args);
    if (!place.is_there) return insert_entry(heap, map, kind, place.entry, entry);
    if (!is_dropped) {
        map_entries(heap, map)[place.entry].value = entry.value;
        return map;
    }
    int count = entry_count(map) - 1;
    move_entries(heap, map, place.entry, place.entry + 1, count - place.entry);
    return first_entries(heap, map, count);
}

// The map without the keys in a list.
Slot builtin_drop_keys(Heap *heap, const Slot *args) {
    Slot keys = builtin_sort(heap, (Slot[]){args[1], args[1]});
    // All the entries are found before any is moved. Equal keys find the same one.
    Slot unwanted = list_new(heap, SLOT_PLAIN, list_count(keys), list_count(keys));
    Slot *places = list_items(heap, unwanted);
    int found = 0;
    for (int i = 0; i < list_count(keys); i++) {
        KeyPlace place = find_key(heap, args[0], list_items(heap, keys)[i]);
        bool is_repeat = found > 0 && places[found - 1] == place.entry;
        if (place.is_there && !is_repeat) places[found++] = place.entry;
    }
    if (found == 0) return args[0];

    Slot map = builtin_own(heap, args);
    places = list_items(heap, unwanted);
    for (int i = 0; i < found; i++) {
        int first_kept = (int)places[i] + 1;
        int end = i + 1 < found ? (int)places[i + 1] : entry_count(map);
        move_entries(heap, map, first_kept - (i + 1), first_kept, end - first_kept);
    }
    return first_entries(heap, map, entry_count(map) - found);
}

// ---- Tallies ----

// Which of two maps has the earlier key next: below 0 for the first, and 0 if both have the same.
static int next_in_order(Heap *heap, SlotKind kind, const Slot *maps, const int *next) {
    if (next[0] == entry_count(maps[0])) return 1;
    if (next[1] == entry_count(maps[1])) return -1;
    return value_compare(heap, key_kind(kind), map_entries(heap, maps[0])[next[0]].key,
                         map_entries(heap, maps[1])[next[1]].key);
}

// It takes two tallies, and the opcode that adds or subtracts their values.
Slot builtin_add_maps(Heap *heap, const Slot *args) {
    Opcode op = (Opcode)args[2];
    SlotKind kind = list_kind(heap, args[0] ? args[0] : args[1]);
    NewMap map = begin_map(heap, kind, entry_count(args[0]) + entry_count(args[1]));
    int next[2] = {0, 0};
    while (next[0] < entry_count(args[0]) || next[1] < entry_count(args[1])) {
        int order = next_in_order(heap, kind, args, next);
        KeyedValue left = order <= 0 ? map_entries(heap, args[0])[next[0]++] : (KeyedValue){0};
        KeyedValue right = order >= 0 ? map_entries(heap, args[1])[next[1]++] : (KeyedValue){0};
        Slot value;
        if (!operate(heap, op, left.value, right.value, &value)) {
            operation_fail(heap, op, left.value, right.value);
            return 0;
        }
        Slot key = order <= 0 ? left.key : right.key;
        if (!is_zero(heap, value_kind(kind), value)) add_entry(heap, &map, key, value);
    }
    return entries_fit(heap, map.count) ? finish_map(heap, map) : 0;
}

// The same for `+=` and `-=`. A few entries go into a large tally where it stands.
Slot builtin_add_to_map(Heap *heap, const Slot *args) {
    enum { FEW = 8 };
    Slot map = args[0];
    int count = entry_count(args[1]);
    if (count > FEW || entry_count(map) <= FEW * FEW) return builtin_add_maps(heap, args);
    Opcode op = (Opcode)args[2];
    for (int i = 0; i < count; i++) {
        KeyedValue change = map_entries(heap, args[1])[i];
        Slot before = builtin_amount_of(heap, (Slot[]){map, change.key});
        Slot after;
        if (!operate(heap, op, before, change.value, &after)) {
            operation_fail(heap, op, before, change.value);
            return 0;
        }
        map = builtin_set_entry(heap, (Slot[]){map, change.key, after, list_kind(heap, map), true});
        if (!map) return 0; // It has passed the limit.
    }
    return map;
}

// What `allot` gives by default: so many of a tally, from its first key onward.
Slot builtin_take_in_order(Heap *heap, const Slot *args) {
    Slot offered = args[0];
    Slot wanted = args[1];
    if (wanted < 0)
        return heap_fail(heap, FAULT_MISTAKE,
                         "`allot` cannot share out %" PRId64 "\n"
                         "Give it 0 or more, as in `max(hits, 0)`.",
                         wanted);
    NewMap taken = begin_map(heap, list_kind(heap, offered), entry_count(offered));
    for (int i = 0; i < entry_count(offered); i++) {
        KeyedValue entry = map_entries(heap, offered)[i];
        if (entry.value < 0)
            return heap_fail(heap, FAULT_MISTAKE,
                             "`allot` cannot choose from a map that has %" PRId64 " of something\n"
                             "Take no more from a map than it has.",
                             entry.value);
        Slot amount = MIN(entry.value, wanted);
        if (amount > 0) add_entry(heap, &taken, entry.key, amount);
        wanted -= amount;
    }
    return finish_map(heap, taken);
}

Slot tally_with_amounts(Heap *heap, Slot offered, const int64_t *amounts) {
    NewMap map = begin_map(heap, list_kind(heap, offered), entry_count(offered));
    for (int i = 0; i < entry_count(offered); i++) {
        if (amounts[i] != 0) add_entry(heap, &map, map_entries(heap, offered)[i].key, amounts[i]);
    }
    return finish_map(heap, map);
}
