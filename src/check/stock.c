#include "check/stock.h"

#include "check/fields.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/overrides.h"
#include "check/records.h"
#include "check/statements.h"
#include "check/terms.h"
#include "check/types.h"

void check_stock_field(Checker *checker, Field *field) {
    if (!field->node->is_stock) return;
    const Type *type = field_type(checker, field);
    if (field->owner != checker->model.army)
        refuse(checker, name_span(field->node),
               "only an army carries stock\nTake `stock` out, or move this into `extend army`.");
    else if (!is_numeric(type) && !is_tally(type) && type->kind != TYPE_ERROR)
        refuse(checker, name_span(field->node),
               "`%s` is %s, so it cannot be divided and added up\n"
               "Stock is a number, or a map of numbers. Take `stock` out.",
               field->name, describe_type(checker, type));
}

// ---- Loops over fields ----

enum { NUMBERS = 1, MAPS = 2 };

typedef struct {
    const char *name;
    bool is_stock;
    int shapes;
} FieldSet;

static const FieldSet field_sets[] = {
    {"_stock", true, NUMBERS | MAPS}, {"_stock_numbers", true, NUMBERS},
    {"_stock_maps", true, MAPS},      {"_unmarked_amounts", false, NUMBERS | MAPS},
    {"_unmarked_maps", false, MAPS},
};

static bool is_in_set(Checker *checker, Field *field, const FieldSet *set) {
    if (!field->name || span_in_library(field->node->span)) return false;
    if (field->node->is_stock != set->is_stock || field->given || field->is_day) return false;
    const Type *type = field_type(checker, field);
    return (set->shapes & NUMBERS && is_numeric(type)) || (set->shapes & MAPS && is_tally(type));
}

static void add_pass(Checker *checker, Node *loop, Field *field, Terms *steps) {
    Scope *scope = checker->scope;
    int outer_locals = scope->locals.count;
    Local *name = supply_local(checker, loop->name, BASIC(checker, TEXT));
    add_step(checker, steps,
             local_term(checker, TERM_LET, name, PARTS(text_term(checker, field->name))));
    scope->field_alias = loop->name;
    scope->aliased_field = field;
    add_step(checker, steps, check_block(checker, loop->value));
    scope->field_alias = NULL;
    scope->locals.count = outer_locals;
}

Term *check_loop_over_fields(Checker *checker, Node *node) {
    if (!span_in_library(node->span) || node->subject->kind != NODE_NAME) return NULL;
    for (const FieldSet *set = field_sets; set < field_sets + LENGTH(field_sets); set++) {
        if (!text_equal(node->subject->name, set->name)) continue;
        Terms steps = {0};
        EACH (field, checker->model.army->fields) {
            if (is_in_set(checker, *field, set)) add_pass(checker, node, *field, &steps);
        }
        return sequence(checker, &steps, nothing(checker));
    }
    return NULL;
}

// ---- Built-in rules ----

Term *check_share(Call *call) {
    Term *amount = argument(call, 0, NULL);
    const char *rule = amount->type->kind == TYPE_INT ? "_whole_share" : "_fine_share";
    Term *troops = argument(call, 1, NULL);
    return call_core(call->checker, rule, PARTS(amount, troops, argument(call, 2, NULL)));
}

Term *check_clone(Call *call) { return clone_record(call->checker, argument(call, 0, NULL)); }

Term *check_is_changed(Call *call) {
    const Node *name = call->arguments.items[0];
    const Symbol *rule = find_symbol(call->checker, name->name, name->span.source, KIND(RULE));
    return truth(call->checker, is_changed_by_script(rule));
}
