#include "check/expressions.h"

#include "base/limits.h"
#include "check/calls.h"
#include "check/dice.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/operators.h"
#include "check/records.h"
#include "check/terms.h"
#include "check/types.h"

static Term *check_interpolation(Checker *checker, Node *node) {
    Terms pieces = {0};
    EACH_NODE (piece, node->items) {
        if (piece->kind != NODE_TEXT || piece->name[0])
            add_step(checker, &pieces, as_text(checker, check_value(checker, piece, NULL)));
    }
    return term_new(checker, TERM_BLOCK, BASIC(checker, TEXT),
                    PARTS(joined(checker, pieces.count, pieces.items)));
}

static Type *item_hint(const Type *hint) {
    return hint && hint->kind == TYPE_LIST ? hint->item : NULL;
}

// Its items take the type that is wanted if they all fit it, and otherwise the widest among them.
static Term *check_list(Checker *checker, Node *node, Type *hint) {
    Terms items = {0};
    Type *wanted = item_hint(hint);
    Type *type = BASIC(checker, NEVER);
    bool as_wanted = wanted && node->items;
    EACH_NODE (each, node->items) {
        Term *item = check_value(checker, each, wanted ? wanted : type);
        Type *common = common_type(checker, type, item->type);
        if (!common) {
            refuse(checker, item->span,
                   "`%s` is %s, but the item before it is %s\nA list's items are all of one type.",
                   excerpt(checker, each), describe_type(checker, item->type),
                   describe_type(checker, type));
            common = BASIC(checker, ERROR);
        }
        type = common;
        as_wanted = as_wanted && fits_type(item->type, wanted);
        add_step(checker, &items, item);
    }
    if (as_wanted && type->kind != TYPE_ERROR) type = wanted;
    EACH (item, items)
        *item = coerce(checker, *item, type);
    return term_new(checker, TERM_LIST, list_of(checker, type), items.count, items.items);
}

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

Term *begin_loop(Checker *checker, Node *node) {
    Node *source = node->subject;
    if (source->kind == NODE_BINARY && source->op == OPERATOR_RANGE) {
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

Term *finish_loop(Checker *checker, Term *loop, Term *body) {
    if (LAST(checker->scope->locals) == loop->local) checker->scope->locals.count--;
    loop->parts[loop->count - 1] = body;
    return loop;
}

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

// It becomes a loop that adds to a list. With `by`, a second list gathers the keys to sort it by.
static Term *check_comprehension(Checker *checker, Node *node, Type *hint) {
    checker->model.repeats |= !span_in_library(node->span);
    Term *loop = begin_loop(checker, node);
    loop->builds_list = true;
    Term *filter = node->condition ? check_as(checker, node->condition, BASIC(checker, BOOL))
                                   : truth(checker, true);
    Term *item = check_value(checker, node->value, item_hint(hint));
    Term *key = node->other ? check_sort_key(checker, node->other) : NULL;
    if (item_hint(hint) && fits_type(item->type, hint->item))
        item = coerce(checker, item, hint->item);

    Terms steps = {0};
    Terms body = {0};
    Local *items = list_local(checker, &steps, item->type);
    Local *keys = key ? list_local(checker, &steps, key->type) : NULL;
    if (key) add_step(checker, &body, append_to(checker, keys, key));
    Term *add_item = sequence(checker, &body, append_to(checker, items, item));
    add_step(checker, &steps, finish_loop(checker, loop, when(checker, filter, add_item)));
    Term *result = borrowed(checker, read_local(checker, items));
    if (key)
        result = builtin(checker, BUILTIN_sort, items->type,
                         PARTS(result, borrowed(checker, read_local(checker, keys))));
    return sequence(checker, &steps, result);
}

static Term *check_conditional(Checker *checker, Node *node, Type *hint) {
    Term *condition = check_as(checker, node->condition, BASIC(checker, BOOL));
    Term *then = check_expression(checker, node->value, hint);
    Term *otherwise = check_expression(checker, node->other, hint ? hint : then->type);
    Type *type = common_type(checker, then->type, otherwise->type);
    if (!type) {
        return refuse(checker, node->other->span,
                      "`%s` is %s, but the value after `then` is %s\nBoth must be of one type.",
                      excerpt(checker, node->other), describe_type(checker, otherwise->type),
                      describe_type(checker, then->type));
    }
    return term_new(
        checker, TERM_IF, type,
        PARTS(condition, coerce(checker, then, type), coerce(checker, otherwise, type)));
}

static Term *check_index(Checker *checker, Node *node) {
    Term *list = check_value(checker, node->subject, NULL);
    Term *index = check_as(checker, node->value, BASIC(checker, INT));
    if (is_error(list)) return list;
    if (list->type->kind != TYPE_LIST)
        return refuse(checker, node->subject->span,
                      "`%s` is %s, so it has no items\nOnly a list takes `[ ]`.",
                      excerpt(checker, node->subject), describe_type(checker, list->type));
    if (index->kind == TERM_CONSTANT && !is_error(index) && index->value < 1) {
        return refuse(checker, node->value->span, "a list has no item %s\nThe first is `%s[1]`.",
                      excerpt(checker, node->value), excerpt(checker, node->subject));
    }
    return item_at(checker, list, index);
}

static Term *check_kind(Checker *checker, Node *node, Type *hint) {
    switch (node->kind) {
    case NODE_INT: return integer(checker, node->number.numerator);
    case NODE_NUMBER: return fraction_term(checker, node->number);
    case NODE_BOOL: return truth(checker, node->number.numerator);
    case NODE_NONE: return constant(checker, BASIC(checker, NONE), 0);
    case NODE_TEXT: return text_term(checker, node->name);
    case NODE_INTERPOLATION: return check_interpolation(checker, node);
    case NODE_NAME: return check_name(checker, node, hint);
    case NODE_LIST: return check_list(checker, node, hint);
    case NODE_COMPREHENSION: return check_comprehension(checker, node, hint);
    case NODE_UNARY: return check_unary(checker, node, hint);
    case NODE_BINARY: return check_binary(checker, node, hint);
    case NODE_CONDITIONAL: return check_conditional(checker, node, hint);
    case NODE_CALL: return check_call(checker, node, hint);
    case NODE_INDEX: return check_index(checker, node);
    case NODE_DICE: return check_dice(checker, node);
    case NODE_NEW: return check_new(checker, node, NULL);
    case NODE_CELL: return checker->importer->check_cell(checker, node);
    default:
        return refuse(checker, node->span, "`%s` does not belong here\nA value is needed.",
                      excerpt(checker, node));
    }
}

bool too_deep(Checker *checker, Span span) {
    if (checker->depth <= MAX_INFERENCE_DEPTH) return false;
    if (!checker->hopeless) {
        refuse(checker, span,
               "too many rules and variables wait on one another here: the limit is %d levels\n"
               "Say what some of them give, as in `rule name -> Int`.",
               MAX_INFERENCE_DEPTH);
    }
    checker->hopeless = true;
    return true;
}

Term *check_expression(Checker *checker, Node *node, Type *hint) {
    if (too_deep(checker, node->span)) return error_term(checker);
    Span outer = checker->here;
    checker->here = node->span;
    checker->depth++;
    Term *term = check_kind(checker, node, hint);
    checker->depth--;
    checker->here = outer;
    if (term->span.source == node->span.source) term->span = node->span;
    return term;
}

Term *check_value(Checker *checker, Node *node, Type *hint) {
    Term *term = check_expression(checker, node, hint);
    if (term->type->kind != TYPE_NOTHING) return term;
    return refuse(checker, node->span,
                  "`%s` does something, but gives no value\n"
                  "Put it on a line of its own, or end that rule with `return ...`.",
                  excerpt(checker, node));
}

Term *check_as(Checker *checker, Node *node, Type *type) {
    return coerce(checker, check_value(checker, node, type), type);
}
