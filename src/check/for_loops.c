#include "check/for_loops.h"

#include "base/limits.h"
#include "check/expressions.h"
#include "check/maps.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/statements.h"
#include "check/stock.h"
#include "check/terms.h"
#include "check/types.h"

// A loop whose body is still to be checked. Its variables are in scope until it is finished.
typedef struct {
    Term *term;
    Terms before;    // The steps that come before it,
    Terms each_time; // and those that open each pass.
    int outer_locals;
} OpenLoop;

static Term *refuse_loop_over(Checker *checker, const Node *source, const Type *type) {
    const char *fix = "`for` takes a list, a map, a range such as `1..6`, or an enum.";
    if (source->kind == NODE_BINARY && source->op == OPERATOR_MINUS)
        fix = text_format(checker->arena, "For a range, write `%s..%s`.",
                          excerpt(checker, source->subject), excerpt(checker, source->value));
    else if (type->kind == TYPE_INT)
        fix = text_format(checker->arena, "To count up to it, write `1..%s`.",
                          excerpt(checker, source));
    return refuse(checker, source->span, "`%s` is %s, so it has no items to go through\n%s",
                  excerpt(checker, source), describe_type(checker, type), fix);
}

// In `for i, x`, the count is kept apart from the number, which the body is free to change.
static void number_passes(Checker *checker, OpenLoop *loop, const char *name) {
    Local *number = supply_local(checker, name, BASIC(checker, INT));
    Local *count = local_new(checker, "", number->type);
    add_step(checker, &loop->before,
             local_term(checker, TERM_LET, count, PARTS(integer(checker, 0))));
    add_step(checker, &loop->each_time, count_up(checker, count));
    add_step(checker, &loop->each_time,
             local_term(checker, TERM_LET, number, PARTS(read_local(checker, count))));
}

// Each of these terms has a place at its end for the body.

static Term *loop_over_range(Checker *checker, Node *node) {
    Type *whole = BASIC(checker, INT);
    Term *first = check_as(checker, node->subject->subject, whole);
    Term *last = check_as(checker, node->subject->value, whole);
    return local_term(checker, TERM_FOR_RANGE, supply_local(checker, node->name, whole),
                      PARTS(first, last, NULL));
}

static Term *loop_over_list(Checker *checker, const Node *node, Term *list) {
    if (list->type->kind != TYPE_LIST && !is_error(list))
        list = refuse_loop_over(checker, node->subject, list->type);
    Type *item = is_error(list) ? list->type : list->type->item;
    return local_term(checker, TERM_FOR_EACH, supply_local(checker, node->name, item),
                      PARTS(list, NULL));
}

// One name is for the keys, and two are for the keys and their values.
static Term *loop_over_map(Checker *checker, const Node *node, Term *map, OpenLoop *loop) {
    map = keep(checker, &loop->before, map);
    Local *position = local_new(checker, "", BASIC(checker, INT));
    const Node *names[] = {node->label ? node->label : node, node->label ? node : NULL};
    for (int column = ENTRY_KEY; column < ENTRY_SLOTS && names[column]; column++) {
        Term *value = column_at(checker, map, column, read_local(checker, position));
        Local *local = supply_local(checker, names[column]->name, value->type);
        add_step(checker, &loop->each_time, local_term(checker, TERM_LET, local, PARTS(value)));
    }
    return local_term(checker, TERM_FOR_RANGE, position,
                      PARTS(integer(checker, 1), count_of_keys(checker, map), NULL));
}

static OpenLoop begin_loop(Checker *checker, Node *node) {
    OpenLoop loop = {.outer_locals = checker->scope->locals.count};
    if (node->label && text_equal(node->label->name, node->name))
        refuse(checker, name_span(node),
               "`%s` names both the item and its number\n"
               "Give each its own name, as in `for i, unit in units`.",
               node->name);
    Term *source = is_range(node->subject) ? NULL : check_value(checker, node->subject, NULL);
    if (source && source->type->kind == TYPE_MAP) {
        loop.term = loop_over_map(checker, node, source, &loop);
        return loop;
    }
    loop.term = source ? loop_over_list(checker, node, source) : loop_over_range(checker, node);
    if (node->label) number_passes(checker, &loop, node->label->name);
    return loop;
}

static Term *finish_loop(Checker *checker, OpenLoop loop, Term *body) {
    checker->scope->locals.count = loop.outer_locals;
    loop.term->parts[loop.term->count - 1] = sequence(checker, &loop.each_time, body);
    return sequence(checker, &loop.before, loop.term);
}

Term *check_for(Checker *checker, Node *node) {
    Term *unrolled = check_loop_over_fields(checker, node);
    if (unrolled) return unrolled;
    OpenLoop loop = begin_loop(checker, node);
    Term *body = check_loop_body(checker, loop.term, node->value, false);
    return finish_loop(checker, loop, body);
}

// ---- In a list ----

static Term *check_sort_key(Checker *checker, Node *node) {
    Term *key = check_value(checker, node, NULL);
    if (!is_ordered(key->type) && key->type->kind != TYPE_BOOL) {
        return refuse(checker, node->span,
                      "`%s` is %s, which has no order to sort by\n"
                      "Sort by a number or a text, such as `by a.troops`.",
                      excerpt(checker, node), describe_type(checker, key->type));
    }
    oblige(checker, MUST_BE_STILL, key, "a `by` key");
    return key;
}

// One `for`, and the `if` after it.
typedef struct {
    OpenLoop loop;
    Term *filter;
} Clause;

typedef VEC(Clause) Clauses;

static Clauses begin_clauses(Checker *checker, Node *first) {
    Clauses clauses = {0};
    EACH_NODE (node, first) {
        OpenLoop loop = begin_loop(checker, node);
        loop.term->builds_list = true;
        Term *filter = truth(checker, true);
        if (node->condition) filter = check_as(checker, node->condition, BASIC(checker, BOOL));
        PUSH(checker->arena, clauses, {loop, filter});
    }
    return clauses;
}

// Each `for` is a level of nesting, though the text does not show it.
static bool has_too_many_clauses(Checker *checker, const Node *node) {
    if (node_count(node->items) <= MAX_FOR_CLAUSES) return false;
    refuse(checker, node->span,
           "a list can have no more than the limit of %d `for`s\nBuild it in steps, with `let`.",
           MAX_FOR_CLAUSES);
    return true;
}

static Term *check_item(Checker *checker, Node *node, Type *wanted) {
    Term *item = check_value(checker, node, wanted);
    return wanted && fits_type(item->type, wanted) ? coerce(checker, item, wanted) : item;
}

// It becomes loops, the last innermost, that add to a list. For a map, or with `by`, a second list
// gathers the keys.
Term *check_comprehension(Checker *checker, Node *node, Type *hint) {
    if (has_too_many_clauses(checker, node)) return error_term(checker);
    if (!span_in_library(node->span)) checker->model.repeats = true;
    Clauses clauses = begin_clauses(checker, node->items);
    const Node *pair = node->value->kind == NODE_PAIR ? node->value : NULL;
    Term *key = NULL;
    Term *item;
    if (pair) {
        key = check_item(checker, pair->subject, hint ? hint->key : NULL);
        item = check_item(checker, pair->value, hint ? hint->item : NULL);
    } else {
        item = check_item(checker, node->value, item_hint(hint));
        if (node->other) key = check_sort_key(checker, node->other);
    }

    Terms steps = {0};
    Terms innermost = {0};
    Local *items = list_local(checker, &steps, item->type);
    Local *keys = key ? list_local(checker, &steps, key->type) : NULL;
    if (key) add_step(checker, &innermost, append_to(checker, keys, key));
    Term *body = sequence(checker, &innermost, append_to(checker, items, item));
    while (clauses.count > 0) {
        Clause clause = POP(clauses);
        body = finish_loop(checker, clause.loop, when(checker, clause.filter, body));
    }
    add_step(checker, &steps, body);

    Term *result = borrowed(checker, read_local(checker, items));
    if (!key) return sequence(checker, &steps, result);
    Term *all_keys = borrowed(checker, read_local(checker, keys));
    if (pair)
        result = map_from_lists(checker, all_keys, result, pair->subject->span);
    else
        result = builtin(checker, BUILTIN_sort, items->type, PARTS(result, all_keys));
    return sequence(checker, &steps, result);
}
