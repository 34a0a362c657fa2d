#include "check/hooks.h"

#include "check/expressions.h"
#include "check/functions.h"
#include "check/layers.h"
#include "check/names.h"
#include "check/parameters.h"
#include "check/tasks.h"
#include "check/terms.h"

static Term *build_hook(Checker *checker, Function *function) {
    Terms steps = {0};
    checker->scope->house_rule = true;
    if (function->field)
        add_parameter(checker, "self", function->field->owner);
    else
        add_parameters(checker, function->owner, 0);
    if (function->owner && function->owner->kind == SYMBOL_ACTION) supply_sides(checker, &steps);
    return sequence(checker, &steps, check_steps(checker, function, function->node->value));
}

Function *hook_new(Checker *checker, Node *node, Symbol *symbol, Field *field) {
    Function *hook =
        function_new(checker, text_format(checker->arena, "%s %s", hook_word(node), node->name),
                     node, build_hook);
    hook->owner = symbol;
    hook->field = field;
    hook->result = BASIC(checker, NOTHING);
    if (!span_in_library(node->span)) require(checker, hook);
    return hook;
}

static bool is_part_of_day(Checker *checker, const Symbol *symbol) {
    return text_among(symbol->name, "day _dawn _dusk") &&
           symbol == core_symbol(checker, symbol->name);
}

// Calls one of a symbol's hooks or layers. Each of the day's is a task of its own.
static Term *call_part(Checker *checker, const Symbol *symbol, Function *part) {
    if (!is_part_of_day(checker, symbol)) return pass_on(checker, part);
    const char *title = text_format(checker->arena, "`%s`", part->name);
    return call_as_task(checker, part, (Terms){0}, text_term(checker, title));
}

static void add_hook_calls(Checker *checker, Symbol *symbol, Terms *steps, bool after) {
    EACH (hook, symbol->hooks) {
        if ((*hook)->node->is_after == after)
            add_step(checker, steps, call_part(checker, symbol, *hook));
    }
}

// An action's label may quote its parameters.
static Term *build_announcement(Checker *checker, Function *function) {
    add_parameters(checker, function->symbol, function->layer);
    Term *hero = read_local(checker, function->parameters.items[0]);
    Term *label = check_as(checker, function->node->label, BASIC(checker, TEXT));
    return call_core(
        checker, "_say_action",
        PARTS(hero, label,
              text_term(checker,
                        provenance(checker, LAST(function->symbol->layers).node->span.source))));
}

static Term *announce(Checker *checker, Symbol *action, Term *hero) {
    int layer = action->layers.count - 1;
    while (layer >= 0 && !action->layers.items[layer].node->label)
        layer--;
    if (layer < 0) {
        Term *label = text_term(checker, text_format(checker->arena, "does %s", action->name));
        return call_core(checker, "_say_action", PARTS(hero, label, text_term(checker, "")));
    }
    Function *announcement = part_new(checker, action, layer, build_announcement);
    announcement->result = BASIC(checker, NOTHING);
    return pass_on(checker, announcement);
}

// The last override, between the hooks. Its steps are added to `steps`, and it gives its value.
static Term *call_inside_hooks(Checker *checker, Symbol *symbol, Terms *steps) {
    add_hook_calls(checker, symbol, steps, false);
    Function *last_layer = layer_body(checker, symbol, symbol->layers.count - 1);
    Term *result = keep(checker, steps, call_part(checker, symbol, last_layer));
    add_hook_calls(checker, symbol, steps, true);
    return result;
}

// While an action is under way its hero is the one acting, and afterwards whoever was before.
static Term *build_action_entry(Checker *checker, Function *function) {
    Terms steps = {0};
    Term *hero = read_local(checker, function->parameters.items[0]);
    Term *outer_hero = keep(checker, &steps, call_core(checker, "_take_turn", PARTS(hero)));
    add_step(checker, &steps, announce(checker, function->symbol, hero));
    Term *result = call_inside_hooks(checker, function->symbol, &steps);
    add_step(checker, &steps, call_core(checker, "_take_turn", PARTS(outer_hero)));
    function->result = result->type;
    Term *body = sequence(checker, &steps, result);
    return when(checker, call_core(checker, "_may_act", PARTS(hero)), body);
}

static Term *build_entry(Checker *checker, Function *function) {
    // An error in here belongs to the caller's line, wherever the rule was declared.
    checker->here = (Span){0};
    add_parameters(checker, function->symbol, 0);
    if (function->symbol->kind == SYMBOL_ACTION) return build_action_entry(checker, function);
    Terms steps = {0};
    Term *result = call_inside_hooks(checker, function->symbol, &steps);
    function->result = result->type;
    return sequence(checker, &steps, result);
}

Function *entry_of(Checker *checker, Symbol *symbol) {
    if (symbol->entry) return symbol->entry;
    int top = symbol->layers.count - 1;
    bool needs_wrapping = symbol->hooks.count > 0 || symbol->kind == SYMBOL_ACTION ||
                          (top > 0 && is_part_of_day(checker, symbol));
    symbol->entry = needs_wrapping ? part_new(checker, symbol, top, build_entry)
                                   : layer_body(checker, symbol, top);
    return symbol->entry;
}
