#include "check/fields.h"

#include "check/functions.h"
#include "check/modifiers.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/terms.h"
#include "check/types.h"

static Term *build_initial(Checker *checker, Function *function) {
    Node *node = function->node;
    if (node->is_worked_out) add_parameter(checker, "self", function->field->owner);
    Term *value = check_or_infer(checker, function, node->value,
                                 text_format(checker->arena, "%s: ", node->name));
    if (node->is_worked_out)
        oblige(checker, MUST_BE_STILL, value, "a `=>` field");
    else if (function->field->owner->kind != TYPE_RECORD)
        oblige(checker, MUST_BE_CONSTANT, value, "a modifier's field");
    return value;
}

Function *field_initial(Checker *checker, Field *field) {
    if (!field->initial && field->name && field->node->value) {
        field->initial = function_new(checker, field->name, field->node, build_initial);
        field->initial->field = field;
        if (field->node->type) field->initial->result = field_type(checker, field);
    }
    return field->initial;
}

bool is_share_field(const Field *field) {
    const Node *start = field->node->value;
    return start && start->span.end > start->span.start &&
           start->span.source->text[start->span.end - 1] == '%' &&
           start->span.source->kind != SOURCE_ROSTER;
}

Type *field_type(Checker *checker, Field *field) {
    if (field->whole) {
        Type *map = field_type(checker, field->whole);
        field->type = map->kind == TYPE_MAP ? map->item : BASIC(checker, ERROR);
    }
    if (!field->type && field->node->type) field->type = resolve_type(checker, field->node->type);
    if (!field->type)
        field->type = field->node->value ? result_type(checker, field_initial(checker, field))
                                         : BASIC(checker, ERROR);
    return field->type;
}

static Term *field_term(Checker *checker, TermKind kind, Type *type, Field *field, int count,
                        Term *const *parts) {
    Term *term = term_new(checker, kind, type, count, parts);
    term->field = field;
    return term;
}

Term *stored_field(Checker *checker, Term *record, Field *field) {
    return field_term(checker, TERM_FIELD, field_type(checker, field), field, PARTS(record));
}

Term *read_field(Checker *checker, Term *record, Field *field) {
    if (!span_in_library(checker->here)) field->is_read_by_script = true;
    if (field->owner->kind != TYPE_RECORD)
        return call_function(checker, field_reader(checker, field), PARTS(record));
    if (!field->given) return stored_field(checker, record, field);
    Terms steps = {0};
    record = keep(checker, &steps, record);
    Term *worked_out = call_function(checker, field_initial(checker, field), PARTS(record));
    return sequence(checker, &steps,
                    choice(checker, stored_field(checker, record, field->given),
                           stored_field(checker, record, field), worked_out));
}

// The record is read more than once, so it must be a term that can be.
Term *write_field(Checker *checker, Term *record, Field *field, Term *value) {
    Type *none = BASIC(checker, NOTHING);
    Terms steps = {0};
    if (field == core_field(checker, checker->model.army, "troops"))
        value = operation(checker, OP_MAXIMUM, value->type, value, integer(checker, 0));
    add_step(checker, &steps,
             field_term(checker, TERM_SET_FIELD, none, field, PARTS(record, value)));
    if (field->given)
        add_step(checker, &steps,
                 field_term(checker, TERM_SET_FIELD, none, field->given,
                            PARTS(record, truth(checker, true))));
    if (field->noted_in)
        add_step(checker, &steps,
                 field_term(checker, TERM_SET_FIELD, none, field->noted_in,
                            PARTS(record, truth(checker, true))));
    // A roster puts back an army as it was, so there nothing is changing.
    EACH (hook, field->hooks) {
        if (*hook != checker->scope->function && checker->here.source->kind != SOURCE_ROSTER)
            add_step(checker, &steps, call_function(checker, *hook, PARTS(record)));
    }
    return sequence(checker, &steps, nothing(checker));
}
