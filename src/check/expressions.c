#include "check/expressions.h"

#include "base/limits.h"
#include "check/calls.h"
#include "check/campaign.h"
#include "check/dice.h"
#include "check/for_loops.h"
#include "check/maps.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/records.h"
#include "check/sides.h"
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

// In `units - [tank]`, the list is one of the map's keys.
Type *item_hint(const Type *hint) {
    if (!hint) return NULL;
    return hint->kind == TYPE_MAP ? hint->key : hint->item;
}

void add_item(Checker *checker, Items *items, Node *node) {
    Term *item = check_value(checker, node, items->wanted ? items->wanted : items->widest);
    Type *common = items->widest ? common_type(checker, items->widest, item->type) : item->type;
    if (!common) {
        refuse(checker, item->span,
               "`%s` is %s, but the %s before it is %s\nA %s's %ss are all of one type.",
               excerpt(checker, node), describe_type(checker, item->type), items->each,
               describe_type(checker, items->widest), items->whole, items->each);
        common = BASIC(checker, ERROR);
    }
    items->widest = common;
    add_step(checker, &items->terms, item);
}

Term *list_of_items(Checker *checker, Items *items) {
    Type *type = items->widest ? items->widest : BASIC(checker, NEVER);
    if (items->wanted && !fits_anything(type) && fits_type(type, items->wanted))
        type = items->wanted;
    EACH (item, items->terms)
        *item = coerce(checker, *item, type);
    return term_new(checker, TERM_LIST, list_of(checker, type), items->terms.count,
                    items->terms.items);
}

static Term *check_list(Checker *checker, Node *node, Type *hint) {
    Items items = {"list", "item", .wanted = item_hint(hint)};
    EACH_NODE (each, node->items)
        add_item(checker, &items, each);
    return list_of_items(checker, &items);
}

static Term *check_conditional(Checker *checker, Node *node, Type *hint) {
    if (rules_out_sides(checker, node->condition) || rules_out_view(checker, node->condition))
        return check_expression(checker, node->other, hint);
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

static Term *check_position(Checker *checker, Node *position, const Node *list) {
    Term *term = check_as(checker, position, BASIC(checker, INT));
    if (term->kind != TERM_CONSTANT || is_error(term) || term->value >= 1) return term;
    const char *name = excerpt(checker, list);
    if (term->value == 0)
        return refuse(checker, position->span, "a list has no item 0\nThe first is `%s[1]`.", name);
    return refuse(checker, position->span,
                  "a list has no item %s\nThe first is `%s[1]`, and the last is `%s.last`.",
                  excerpt(checker, position), name, name);
}

static Term *check_slice(Checker *checker, const Node *node, Term *list) {
    const Node *range = node->value;
    Term *first = range->subject ? check_position(checker, range->subject, node->subject)
                                 : integer(checker, 1);
    Term *last = range->value ? check_as(checker, range->value, BASIC(checker, INT))
                              : integer(checker, MAX_LIST_ITEMS);
    // In some languages it would count back from the end, and here it could only give an empty
    // list.
    if (last->kind == TERM_CONSTANT && last->value < 0)
        return refuse(checker, range->value->span,
                      "a list has no item %s\nFor a slice that runs to the end, leave this out.",
                      excerpt(checker, range->value));
    return builtin(checker, BUILTIN_slice, list->type, PARTS(borrowed(checker, list), first, last));
}

Term *refuse_brackets(Checker *checker, const Node *node, const Type *type) {
    return refuse(checker, node->span,
                  "`%s` is %s, so it has no items\nOnly a list or a map takes `[ ]`.",
                  excerpt(checker, node), describe_type(checker, type));
}

static Term *check_index(Checker *checker, Node *node) {
    Term *list = check_value(checker, node->subject, NULL);
    if (is_error(list)) return list;
    if (list->type->kind == TYPE_MAP)
        return read_entry(checker, list, check_key(checker, node->value, list->type));
    if (list->type->kind != TYPE_LIST) return refuse_brackets(checker, node->subject, list->type);
    if (is_range(node->value)) return check_slice(checker, node, list);
    Term *position = check_position(checker, node->value, node->subject);
    return is_error(position) ? position : item_at(checker, list, position);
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
    case NODE_MAP: return check_map(checker, node, hint);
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
