// Functions written in C. None of them rolls, asks or calls back into the script, so a run never
// pauses inside one.
#pragma once

#include "program/heap.h"

enum {
    // Each call must give a list of its own, so two alike cannot be merged.
    BUILTIN_FRESH = 1,
    // It refuses some ordinary input, so it must be called even if its result is not used.
    BUILTIN_FAILS = 2,
    // It fails only on an overflow or a position outside a list. See check/failures.h.
    BUILTIN_FAILS_OUT_OF_RANGE = 4,
    // It is part of changing a list where it stands, so it is never done ahead.
    BUILTIN_IN_PLACE = 8,
    // Its result is an item of a list, which may itself be a list.
    BUILTIN_GIVES_ITEM = 16,
};

enum { MAX_BUILTIN_ARGUMENTS = 8 };

// A signature gives the parameters, then the result: i Int, n Number, b Bool, t Text, m Modifier, l
// [Int], h the modifiers that an army holds, and a capital for a list. Scripts call those that have
// one by name, though only the standard modules see names that start with `_`. The checker alone
// calls the rest, which are generic.
// clang-format off
#define BUILTINS(X) \
    X(compare, NULL, NULL, 0) \
    X(position, NULL, NULL, 0) \
    X(contains, NULL, NULL, 0) \
    X(join, NULL, NULL, BUILTIN_FRESH) \
    X(remove, NULL, NULL, BUILTIN_FRESH) \
    X(range, NULL, NULL, BUILTIN_FRESH | BUILTIN_FAILS) \
    X(sort, NULL, NULL, BUILTIN_FRESH) \
    X(sum, NULL, NULL, BUILTIN_FAILS_OUT_OF_RANGE) \
    X(extreme, NULL, NULL, BUILTIN_FAILS | BUILTIN_GIVES_ITEM) \
    X(slice, NULL, NULL, BUILTIN_FRESH | BUILTIN_FAILS) \
    X(reverse, NULL, NULL, BUILTIN_FRESH) \
    X(unique, NULL, NULL, BUILTIN_FRESH) \
    X(copies_of_each, NULL, NULL, BUILTIN_FRESH) \
    X(copies_of, NULL, NULL, 0) \
    X(share, NULL, NULL, BUILTIN_FRESH) \
    X(own, NULL, NULL, BUILTIN_FRESH | BUILTIN_IN_PLACE) \
    X(set_item, NULL, NULL, BUILTIN_FRESH | BUILTIN_FAILS_OUT_OF_RANGE | BUILTIN_IN_PLACE) \
    \
    X(map_of, NULL, NULL, BUILTIN_FRESH) \
    X(map_column, NULL, NULL, BUILTIN_FRESH) \
    X(has_key, NULL, NULL, 0) \
    X(amount_of, NULL, NULL, 0) \
    X(entry_of, NULL, NULL, BUILTIN_FAILS | BUILTIN_GIVES_ITEM) \
    X(set_entry, NULL, NULL, BUILTIN_FRESH | BUILTIN_IN_PLACE) \
    X(drop_keys, NULL, NULL, BUILTIN_FRESH | BUILTIN_IN_PLACE) \
    X(add_to_map, NULL, NULL, BUILTIN_FRESH | BUILTIN_FAILS_OUT_OF_RANGE | BUILTIN_IN_PLACE) \
    X(add_maps, NULL, NULL, BUILTIN_FRESH | BUILTIN_FAILS_OUT_OF_RANGE) \
    X(take_in_order, NULL, NULL, BUILTIN_FRESH | BUILTIN_FAILS) \
    X(stamp, NULL, NULL, BUILTIN_FRESH | BUILTIN_IN_PLACE) \
    \
    X(power, NULL, NULL, BUILTIN_FAILS) \
    X(number_power, NULL, NULL, BUILTIN_FAILS) \
    \
    X(int_text, NULL, NULL, 0) \
    X(number_text, NULL, NULL, 0) \
    X(characters, NULL, NULL, 0) \
    X(text_contains, NULL, NULL, 0) \
    X(grouped, "_grouped", "i:t", 0) \
    X(join_texts, "_join_texts", "Tt:t", 0) \
    X(denominator, "_denominator", "n:i", 0) \
    \
    X(hold, "_hold", "hmbiib:h", 0) \
    X(hold_one_off, "_hold_one_off", "htiiib:h", 0) \
    X(release, "_release", "hmt:h", 0) \
    X(stance, "_stance", "hmt:i", 0) \
    X(one_off_total, "_one_off_total", "h:i", BUILTIN_FAILS_OUT_OF_RANGE) \
    X(one_off_names, "_one_off_names", "h:T", BUILTIN_FRESH) \
    X(one_off_values, "_one_off_values", "h:I", BUILTIN_FRESH) \
    X(count_down, "_count_down", "hi:h", 0) \
    X(expire, "_expire", "hib:h", 0) \
    X(next_expiry, "_next_expiry", "hi:i", 0) \
    \
    X(way_between, "_way_between", "LNNii:I", BUILTIN_FRESH) \
    X(ways_within, "_ways_within", "LNNin:I", BUILTIN_FRESH) \
    X(casualties, "core_casualties", "in:i", 0) \
    X(weighted_mean, "core_weighted_mean", "ninii:n", BUILTIN_FAILS_OUT_OF_RANGE) \
    X(nearest_strength, "core_nearest_strength", "iI:i", 0)

typedef enum {
#define X(id, name, signature, flags) BUILTIN_##id,
    BUILTINS(X)
#undef X
    BUILTIN_COUNT
} BuiltinId;
// clang-format on

// A builtin that fails leaves a fault in the heap, with `heap_fail`. One that does more than a few
// steps' work adds it to `heap->work`, so that the limit on steps is also a limit on time. Making a
// list or a text can move the heap, so take pointers into it afresh afterwards.
typedef Slot BuiltinFunction(Heap *heap, const Slot *args);

#define X(id, name, signature, flags) BuiltinFunction builtin_##id;
BUILTINS(X)
#undef X

typedef struct {
    const char *id, *name, *signature;
    int flags;
    BuiltinFunction *call;
} Builtin;

extern const Builtin builtins[BUILTIN_COUNT];
