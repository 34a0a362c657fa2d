// Maps: writing them out, their entries, and their arithmetic. builtins/maps.h says how they are
// kept.
#pragma once

#include "builtins/maps.h"
#include "check/checker.h"

static inline SlotKind kind_of_map(const Type *type) {
    return map_kind(slot_kind(type->key), slot_kind(type->item));
}

Term *check_map(Checker *checker, Node *node, Type *hint);
// `place` is that of a key, in case its type cannot be one.
Term *map_from_lists(Checker *checker, Term *keys, Term *values, Span place);
Term *convert_map(Checker *checker, Term *map, Type *type);

// A list of its keys or its values, as `column` is ENTRY_KEY or ENTRY_VALUE.
Term *map_column(Checker *checker, Term *map, int column);
// One key or value, by its entry's position.
Term *column_at(Checker *checker, Term *map, int column, Term *position);
Term *count_of_keys(Checker *checker, Term *map);
Term *map_text(Checker *checker, Term *map);

// What stands in the `[ ]` after a map of this type.
Term *check_key(Checker *checker, Node *node, Type *map);
Term *has_key(Checker *checker, Term *map, Term *key);
Term *read_entry(Checker *checker, Term *map, Term *key);
// The map with that entry. If it is borrowed, it may be changed where it stands.
Term *with_entry(Checker *checker, Term *map, Term *key, Term *value);

// `+` or `-`, with a map on the left.
Term *map_arithmetic(Checker *checker, Operator op, Term *left, Term *right);
// For a map that stands where it cannot.
const char *advice_on_map(Checker *checker, const Term *map);
