#include "check/for_loops.h"

#include "base/limits.h"
#include "check/expressions.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/statements.h"
#include "check/terms.h"
#include "check/types.h"

// A loop whose body is still to be checked. Its variables are in scope until it is finished.
typedef struct {
    Term *term;
    Local *number; // The `i` of `for i, x`, or NULL.
    int outer_locals;
} OpenLoop;

static Term *refuse_loop_over(Checker *checker, const Node *source, const Type *type) {
    const char *fix = "`for` takes a list, a range such as `1..6`, or an enum.";
    if (source->kind == NODE_BINARY && source->op == OPERATOR_MINUS)
        fix = text_format(checker->arena, "For a range, write `%s..%s`.",
                          excerpt(checker, source->subject), excerpt(checker, source->value));
    else if (type->kind == TYPE_INT)
        fix = text_format(checker->arena, "To count up to it, write `1..%s`.",
                          excerpt(checker, source));
    return refuse(checker, source->span, "`%s` is %s, so it has no items to go through\n%s",
                  excerpt(checker, source), describe_type(checker, type), fix);
}

// The term has a place at its end for the body.
static Term *loop_over(Checker *checker, Node *node) {
    Node *source = node->subject;
    if (is_range(source)) {
        Type *whole = BASIC(checker, INT);
        Term *first = check_as(checker, source->subject, whole);
        Term *last = check_as(checker, source->value, whole);
        return local_term(checker, TERM_FOR_RANGE, supply_local(checker, node->name, whole),
                          PARTS(first, last, NULL));
    }
    Term *list = check_value(checker, source, NULL);
    if (list->type->kind != TYPE_LIST && !is_error(list))
        list = refuse_loop_over(checker, source, list->type);
    Type *item = is_error(list) ? list->type : list->type->item;
    return local_term(checker, TERM_FOR_EACH, supply_local(checker, node->name, item),
                      PARTS(list, NULL));
}

static OpenLoop begin_loop(Checker *checker, Node *node) {
    OpenLoop loop = {.outer_locals = checker->scope->locals.count};
    loop.term = loop_over(checker, node);
    const Node *number = node->label;
    if (!number) return loop;
    if (text_equal(number->name, node->name))
        refuse(checker, name_span(node),
               "`%s` names both the item and its number\nGive each its own name, as in `for i, "
               "unit in units`.",
               node->name);
    loop.number = supply_local(checker, number->name, BASIC(checker, INT));
    return loop;
}

static Term *finish_loop(Checker *checker, OpenLoop loop, Term *body) {
    checker->scope->locals.count = loop.outer_locals;
    Term **place_of_body = &loop.term->parts[loop.term->count - 1];
    *place_of_body = body;
    if (!loop.number) return loop.term;

    // The count is kept apart from the number, which the body is free to change.
    Local *count = local_new(checker, "", BASIC(checker, INT));
    Terms each_time = {0};
    add_step(checker, &each_time, count_up(checker, count));
    add_step(checker, &each_time,
             local_term(checker, TERM_LET, loop.number, PARTS(read_local(checker, count))));
    *place_of_body = sequence(checker, &each_time, body);

    Terms before = {0};
    add_step(checker, &before, local_term(checker, TERM_LET, count, PARTS(integer(checker, 0))));
    return sequence(checker, &before, loop.term);
}

Term *check_for(Checker *checker, Node *node) {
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

// It becomes loops, the last innermost, that add to a list. With `by`, a second list gathers the
// keys to sort it by.
Term *check_comprehension(Checker *checker, Node *node, Type *hint) {
    if (has_too_many_clauses(checker, node)) return error_term(checker);
    if (!span_in_library(node->span)) checker->model.repeats = true;
    Clauses clauses = begin_clauses(checker, node->items);
    Type *wanted = item_hint(hint);
    Term *item = check_value(checker, node->value, wanted);
    Term *key = node->other ? check_sort_key(checker, node->other) : NULL;
    if (wanted && fits_type(item->type, wanted)) item = coerce(checker, item, wanted);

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
    if (key)
        result = builtin(checker, BUILTIN_sort, items->type,
                         PARTS(result, borrowed(checker, read_local(checker, keys))));
    return sequence(checker, &steps, result);
}
