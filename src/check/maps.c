#include "check/maps.h"

#include "check/expressions.h"
#include "check/operators.h"
#include "check/terms.h"
#include "check/types.h"

// ---- Making one ----

Term *map_from_lists(Checker *checker, Term *keys, Term *values, Span place) {
    if (is_error(keys) || is_error(values)) return error_term(checker);
    Type *type = map_of(checker, keys->type->item, values->type->item, place);
    if (type->kind == TYPE_ERROR) return error_term(checker);
    return builtin(checker, BUILTIN_map_of, type,
                   PARTS(keys, values, truth(checker, is_tally(type))));
}

// A key that is written the same twice is surely a slip, unless it is rolled or worked out.
static void check_for_repeats(Checker *checker, const Node *map) {
    Map written = {0};
    EACH_NODE (pair, map->items) {
        const Node *key = pair->subject;
        if (!is_literal(key) && key->kind != NODE_NAME) continue;
        const char *text = span_text(checker->arena, key->span);
        if (map_get(&written, text))
            refuse(checker, key->span, "`%s` is given twice\nTake one of them out.",
                   excerpt(checker, key));
        map_set(checker->arena, &written, text, pair);
    }
}

Term *check_map(Checker *checker, Node *node, Type *hint) {
    bool is_hinted = hint && hint->kind == TYPE_MAP;
    Items keys = {"map", "key", .wanted = is_hinted ? hint->key : NULL};
    Items values = {"map", "value", .wanted = is_hinted ? hint->item : NULL};
    if (!node->items) {
        Type *never = BASIC(checker, NEVER);
        return constant(checker, map_of(checker, never, never, node->span), 0);
    }
    check_for_repeats(checker, node);
    EACH_NODE (pair, node->items) {
        add_item(checker, &keys, pair->subject);
        add_item(checker, &values, pair->value);
    }
    Term *key_list = list_of_items(checker, &keys);
    Term *value_list = list_of_items(checker, &values);

    // They are worked out in the order written, and not all the keys first.
    Terms steps = {0};
    for (int i = 0; i < key_list->count; i++) {
        key_list->parts[i] = keep(checker, &steps, key_list->parts[i]);
        value_list->parts[i] = keep(checker, &steps, value_list->parts[i]);
    }
    Term *map = map_from_lists(checker, key_list, value_list, node->items->subject->span);
    return sequence(checker, &steps, map);
}

Term *convert_map(Checker *checker, Term *map, Type *type) {
    Terms steps = {0};
    map = keep(checker, &steps, map);
    Term *keys = map_list(checker, map_column(checker, map, ENTRY_KEY), coerce, type->key);
    Term *values = map_list(checker, map_column(checker, map, ENTRY_VALUE), coerce, type->item);
    return sequence(checker, &steps, map_from_lists(checker, keys, values, map->span));
}

// ---- Going through one ----

static Type *column_type(const Term *map, int column) {
    return column == ENTRY_KEY ? map->type->key : map->type->item;
}

Term *map_column(Checker *checker, Term *map, int column) {
    return builtin(checker, BUILTIN_map_column, list_of(checker, column_type(map, column)),
                   PARTS(borrowed(checker, map), integer(checker, column)));
}

Term *column_at(Checker *checker, Term *map, int column, Term *position) {
    // With no place in the script these are Fray's own sums, which are trusted not to fail.
    Span here = checker->here;
    checker->here = (Span){0};
    Term *last_slot = arithmetic(checker, OPERATOR_TIMES, position, integer(checker, ENTRY_SLOTS));
    Term *slot =
        arithmetic(checker, OPERATOR_MINUS, last_slot, integer(checker, ENTRY_VALUE - column));
    Term *item =
        operation(checker, OP_ITEM, column_type(map, column), borrowed(checker, map), slot);
    checker->here = here;
    return item;
}

Term *count_of_keys(Checker *checker, Term *map) {
    return arithmetic(checker, OPERATOR_FLOOR_OVER, count_of(checker, map),
                      integer(checker, ENTRY_SLOTS));
}

// "infantry: 6, tank: 3"
Term *map_text(Checker *checker, Term *map) {
    Type *text = BASIC(checker, TEXT);
    Terms steps = {0};
    map = keep(checker, &steps, borrowed(checker, map));
    Local *entries = list_local(checker, &steps, text);
    Local *position = local_new(checker, "", BASIC(checker, INT));
    Term *key = column_at(checker, map, ENTRY_KEY, read_local(checker, position));
    Term *value = column_at(checker, map, ENTRY_VALUE, read_local(checker, position));
    Term *entry = joined(checker, PARTS(as_text(checker, key), text_term(checker, ": "),
                                        item_text(checker, value, text)));
    add_step(checker, &steps,
             local_term(checker, TERM_FOR_RANGE, position,
                        PARTS(integer(checker, 1), count_of_keys(checker, map),
                              append_to(checker, entries, entry))));
    Term *all = builtin(checker, BUILTIN_join_texts, text,
                        PARTS(read_local(checker, entries), text_term(checker, ", ")));
    Term *is_empty = compare(checker, OP_JUMP_EQUAL, count_of(checker, map), integer(checker, 0));
    return sequence(checker, &steps, choice(checker, is_empty, text_term(checker, "nothing"), all));
}

// ---- Entries ----

Term *check_key(Checker *checker, Node *node, Type *map) {
    if (is_range(node))
        return refuse(checker, node->span,
                      "a map has no slices\n"
                      "Keep some of its keys, as in `[k: v for k, v in losses if k > 2]`.");
    return check_as(checker, node, map->key);
}

Term *has_key(Checker *checker, Term *map, Term *key) {
    return builtin(checker, BUILTIN_has_key, BASIC(checker, BOOL), PARTS(map, key));
}

Term *read_entry(Checker *checker, Term *map, Term *key) {
    if (is_error(key)) return key;
    Type *item = map->type->item;
    if (is_tally(map->type)) return builtin(checker, BUILTIN_amount_of, item, PARTS(map, key));

    // The key is worked out once, in its turn, and then put into words in case it is missing.
    Terms steps = {0};
    Term *kept = keep(checker, &steps, key);
    Term *words = is_numeric(kept->type) ? kept : as_text(checker, kept);
    Term *name = text_term(checker, span_excerpt(checker->arena, map->span));
    return builtin(checker, BUILTIN_entry_of, item,
                   PARTS(map, sequence(checker, &steps, kept), name, words,
                         integer(checker, slot_kind(words->type))));
}

Term *with_entry(Checker *checker, Term *map, Term *key, Term *value) {
    map->type->items_set = true;
    return builtin(checker, BUILTIN_set_entry, map->type,
                   PARTS(map, key, value, integer(checker, kind_of_map(map->type)),
                         truth(checker, is_tally(map->type))));
}

// ---- Arithmetic ----

static Term *without_keys(Checker *checker, Term *map, Term *keys) {
    map->type->items_set = true;
    keys = coerce(checker, keys, list_of(checker, map->type->key));
    return builtin(checker, BUILTIN_drop_keys, map->type, PARTS(map, borrowed(checker, keys)));
}

static const char *advice_on_arithmetic(Operator op, const Term *left, const Term *right) {
    if (op == OPERATOR_MINUS && right->type->kind != TYPE_MAP)
        return "To take a key out, put it in a list, as in `units - [tank]`.";
    if (right->type->kind == TYPE_MAP && is_tally(left->type))
        return "Both must have the same kind of key, and numbers for values.";
    return "Only two maps of numbers can be added or subtracted. To set one key, write "
           "`units[tank] = 3`.";
}

Term *map_arithmetic(Checker *checker, Operator op, Term *left, Term *right) {
    if (op == OPERATOR_MINUS && right->type->kind == TYPE_LIST)
        return without_keys(checker, left, right);
    Type *type = common_type(checker, left->type, right->type);
    if (!type || !is_tally(type))
        return refuse_operands(checker, op, left, right, advice_on_arithmetic(op, left, right));
    // Only an assignment hands over a borrowed map, and it stores the result in its place.
    BuiltinId adder = left->borrowed ? BUILTIN_add_to_map : BUILTIN_add_maps;
    type->items_set |= left->borrowed;
    left = borrowed(checker, coerce(checker, left, type));
    right = borrowed(checker, coerce(checker, right, type));
    return builtin(checker, adder, type,
                   PARTS(left, right, integer(checker, arithmetic_opcode(op, type->item))));
}

const char *advice_on_map(Checker *checker, const Term *map) {
    const char *name = span_excerpt(checker->arena, map->span);
    const char *total = is_tally(map->type) ? text_format(checker->arena, ", `sum(%s)`", name) : "";
    return text_format(checker->arena,
                       "Say what of it is meant: `%s.keys`, `%s.values`%s or `%s[key]`.", name,
                       name, total, name);
}
