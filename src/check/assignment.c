#include "check/assignment.h"

#include "check/campaign.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/maps.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/types.h"

// A variable or field, and the way from there to an item.
typedef struct {
    Term *root; // A TERM_LOCAL, TERM_VARIABLE or TERM_FIELD that can be read more than once.
    Terms indexes;
    Type *type;
} Target;

static Term *check_variable_target(Checker *checker, Node *node) {
    Local *local = find_local(checker, node->name);
    if (local) return read_local(checker, local);
    Symbol *symbol = find_symbol(checker, node->name, node->span.source, ANY_KIND);
    if (symbol && symbol->kind == SYMBOL_VARIABLE) return read_variable(checker, symbol, node);
    if (symbol && symbol->kind == SYMBOL_PARAM) {
        return refuse(checker, node->span,
                      "`%s` is a param, so it is the same for the whole run\n"
                      "To change it for all of it, write `override param %s = ...`. For something "
                      "that varies, use `let`.",
                      node->name, node->name);
    }
    if (symbol && (symbol->kind == SYMBOL_RULE || symbol->kind == SYMBOL_TABLE))
        return refuse_setting_rule(checker, node, symbol);
    if (symbol)
        return refuse(
            checker, node->span,
            "`%s` is a %s, so it cannot be set\nFor a variable of that name, write `let %s = ...`.",
            node->name, symbol_kind_name(symbol->kind), node->name);
    return unknown_name(checker, node, "variable", KIND(VARIABLE), NULL);
}

static bool is_kept_by_fray(Checker *checker, const Field *field) {
    return field->owner == checker->model.battle && span_in_core(field->node->span) &&
           !text_equal(field->name, "name");
}

static Term *check_field_target(Checker *checker, Node *node, Terms *steps) {
    Term *record = keep(checker, steps, check_value(checker, node->subject, NULL));
    Field *field = find_field(checker, record->type, node->name, node->span.source);
    if (!field) return unknown_field(checker, node, record->type, true);
    if (record->type->kind != TYPE_RECORD) {
        return refuse(checker, name_span(node),
                      "%s never changes, so its `%s` cannot be set\n"
                      "Use `override` to declare it differently.",
                      describe_type(checker, record->type), node->name);
    }
    if (span_in_library(node->span)) return stored_field(checker, record, field);
    if (is_kept_by_fray(checker, field))
        return refuse(checker, name_span(node),
                      "a battle keeps its own `%s`, so it cannot be set\n"
                      "To decide a battle, write `battle.end(legion)` or `battle.end(none)`.",
                      node->name);
    if (record->type == checker->model.battle)
        add_step(checker, steps, call_core(checker, "_require_open", PARTS(record)));
    Term *note = note_change_to_map(checker, field);
    if (note) add_step(checker, steps, note);
    return stored_field(checker, record, field);
}

// Goes one step further, to an item of a list or an entry of a map.
static void check_item_target(Checker *checker, Node *node, Terms *steps, Target *target) {
    Type *type = target->type;
    if (!is_collection(type)) {
        if (type->kind != TYPE_ERROR) refuse_brackets(checker, node->subject, type);
        target->type = BASIC(checker, ERROR);
        return;
    }
    Term *index = type->kind == TYPE_MAP ? check_key(checker, node->value, type)
                                         : check_as(checker, node->value, BASIC(checker, INT));
    add_step(checker, &target->indexes, keep(checker, steps, index));
    type->items_set = true;
    target->type = is_error(index) ? index->type : type->item;
}

static void check_target(Checker *checker, Node *node, Terms *steps, Target *target) {
    if (node->kind == NODE_INDEX && !is_range(node->value)) {
        check_target(checker, node->subject, steps, target);
        check_item_target(checker, node, steps, target);
        return;
    }
    if (node->kind == NODE_NAME)
        target->root = check_variable_target(checker, node);
    else if (node->kind == NODE_CALL && node->subject && !node->bracketed)
        target->root = check_field_target(checker, node, steps);
    else if (node->kind == NODE_INDEX)
        target->root = refuse(
            checker, node->span,
            "a slice is a copy, so it cannot be set\n"
            "Set its items one by one, or join lists, as in `units = units[..2] + [relief]`.");
    else
        target->root = refuse(
            checker, node->span,
            "`%s` cannot be set\n"
            "Only a variable, a field or an item of a list or a map can. To compare, write `==`.",
            excerpt(checker, node));
    target->root->span = node->span;
    target->type = target->root->type;
}

// Changing part of a worked-out value would freeze the rest of it unnoticed.
static void require_given(Checker *checker, const Target *target, const Node *node, Terms *steps) {
    const Term *root = target->root;
    if (root->kind != TERM_FIELD || !root->field->given) return;
    const Node *field = node->subject;
    while (field->kind == NODE_INDEX)
        field = field->subject;
    const char *text = excerpt(checker, field);
    const char *message = text_format(
        checker->arena,
        "`%s` is worked out at each read and has never been set, so changing it would freeze it\n"
        "Change what it is worked out from. To freeze it on purpose, write `%s = %s` first.",
        text, text, text);
    Term *is_given = stored_field(checker, root->parts[0], root->field->given);
    Term *stop = failure(checker, text_term(checker, message));
    add_step(checker, steps, when(checker, negation(checker, is_given), stop));
}

static Term *write_root(Checker *checker, const Term *root, Term *value) {
    if (root->kind == TERM_LOCAL)
        return local_term(checker, TERM_SET_LOCAL, root->local, PARTS(value));
    if (root->kind == TERM_FIELD) return write_field(checker, root->parts[0], root->field, value);
    Term *write = term_new(checker, TERM_SET_VARIABLE, BASIC(checker, NOTHING), PARTS(value));
    write->variable = root->variable;
    return write;
}

static Term *read_item(Checker *checker, Term *whole, Term *index) {
    if (whole->type->kind == TYPE_MAP) return read_entry(checker, whole, index);
    return item_at(checker, whole, index);
}

static Term *with_item(Checker *checker, Term *whole, Term *index, Term *item) {
    if (whole->type->kind == TYPE_MAP) return with_entry(checker, whole, index, item);
    return builtin(checker, BUILTIN_set_item, whole->type, PARTS(whole, index, item));
}

// Takes each list on the way down for its own, then puts each back on the way up.
static Term *write_target(Checker *checker, const Target *target, Term *value, Terms *steps) {
    int depth = target->indexes.count;
    Term **lists = NEW_ARRAY(checker->arena, Term *, depth + 1);
    Term *list = target->root;
    if (depth > 0) value = keep(checker, steps, value);
    for (int i = 0; i < depth; i++) {
        list = borrowed(checker, list);
        bool is_innermost = i == depth - 1;
        if (!is_innermost) {
            Term *owned = builtin(checker, BUILTIN_own, list->type, PARTS(list));
            owned->span = list->span;
            list = borrowed(checker, keep(checker, steps, owned));
        }
        lists[i] = list;
        list = read_item(checker, lists[i], target->indexes.items[i]);
    }
    for (int i = depth - 1; i >= 0; i--)
        value = with_item(checker, lists[i], target->indexes.items[i], value);
    return write_root(checker, target->root, value);
}

static Term *refuse_fraction(Checker *checker, const Node *node, Term *value) {
    // What is added or taken away can be rounded where it stands, as the usual message advises.
    if (node->op != OPERATOR_TIMES) return coerce(checker, value, BASIC(checker, INT));
    const char *text = excerpt(checker, node->subject);
    return refuse(checker, node->value->span,
                  "this can leave a fraction, but `%s` is a whole number\n"
                  "Say how to round it: `%s = ceil(%s * %s)`, or `floor` or `round`.",
                  text, text, text, excerpt(checker, node->value));
}

static Term *read_target(Checker *checker, const Target *target) {
    Term *value = target->root;
    EACH (index, target->indexes)
        value = read_item(checker, value, *index);
    // `-=` changes a borrowed map where it stands. One that is inside something else may be seen
    // through a copy of that.
    bool is_inner_map = value->type->kind == TYPE_MAP && target->indexes.count > 0;
    return is_inner_map ? value : borrowed(checker, value);
}

Term *check_assignment(Checker *checker, Node *node) {
    if (node->value->kind == NODE_CELL) return checker->importer->check_assignment(checker, node);
    Terms steps = {0};
    Target target = {0};
    check_target(checker, node->subject, &steps, &target);

    bool is_update = node->op != OPERATOR_NONE;
    Type *hint = is_update ? right_hint(checker, node->op, node->value, target.type) : target.type;
    Term *value = check_value(checker, node->value, hint);
    if (target.type->kind == TYPE_ERROR || is_error(value)) return error_term(checker);
    if (is_update || target.indexes.count > 0) require_given(checker, &target, node, &steps);
    if (is_update) {
        if (target.type->kind == TYPE_INT && value->type->kind == TYPE_NUMBER)
            return refuse_fraction(checker, node, value);
        value = arithmetic(checker, node->op, read_target(checker, &target), value);
    }
    Term *write = write_target(checker, &target, coerce(checker, value, target.type), &steps);
    return sequence(checker, &steps, write);
}
