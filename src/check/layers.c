#include "check/layers.h"

#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/parameters.h"
#include "check/statements.h"
#include "check/tables.h"
#include "check/terms.h"
#include "check/types.h"
#include "syntax/parse.h"

// The type that the rule states or, failing that, the widest that its `return`s give.
static Type *unify_returns(Checker *checker, Function *function) {
    Type *type = BASIC(checker, NEVER);
    Term *sample = NULL;
    EACH (statement, checker->scope->returns) {
        Term *value = (*statement)->parts[0];
        Type *common = common_type(checker, type, value->type);
        if (common && common != type) sample = value;
        if (common) type = common;
    }
    if (function->result) return function->result;
    return sample ? storable_type(checker, sample, "rule name -> ") : BASIC(checker, ERROR);
}

Term *check_steps(Checker *checker, Function *function, Node *block) {
    Scope *scope = checker->scope;
    scope->may_return = true;
    Term *body = check_block(checker, block);
    if (scope->returns.count) function->result = unify_returns(checker, function);
    EACH (statement, scope->returns)
        (*statement)->parts[0] = coerce(checker, (*statement)->parts[0], function->result);
    if (!function->result) function->result = BASIC(checker, ERROR);
    if (has_value(function->result) && body->type->kind != TYPE_NEVER && !scope->broken) {
        refuse(checker, name_span(function->node),
               "`%s` can reach its end without giving %s\n"
               "End it with `return ...`, or write it as `rule %s = ...`.",
               function->name, describe_type(checker, function->result), function->name);
    }
    return body;
}

static Term *check_rule_body(Checker *checker, Function *function, Node *body) {
    if (body->kind == NODE_BLOCK) return check_steps(checker, function, body);
    if (function->result && function->result->kind != TYPE_NOTHING)
        return check_as(checker, body, function->result);
    Term *term = check_expression(checker, body, NULL);
    if (!function->result)
        function->result = term->type->kind == TYPE_NEVER
                               ? term->type
                               : storable_type(checker, term, "rule name -> ");
    return term;
}

void supply_sides(Checker *checker, Terms *steps) {
    Type *army = checker->model.army;
    Term *hero = read_local(checker, checker->scope->function->parameters.items[0]);
    Local *us = supply_local(checker, "us", army);
    Local *them = supply_local(checker, "them", army);
    add_step(checker, steps,
             local_term(checker, TERM_LET, us,
                        PARTS(read_field(checker, hero, core_field(checker, hero->type, "army")))));
    add_step(checker, steps,
             local_term(checker, TERM_LET, them,
                        PARTS(call_core(checker, "foe_of", PARTS(read_local(checker, us))))));
}

static void begin_layer(Checker *checker, Function *function) {
    Symbol *symbol = function->symbol;
    checker->scope->house_rule = function->layer > 0;
    if (symbol->kind == SYMBOL_MODIFIER || symbol->kind == SYMBOL_TACTIC) {
        add_parameter(checker, "us", checker->model.army);
        add_parameter(checker, "them", checker->model.army);
    } else {
        add_parameters(checker, symbol, function->layer);
    }
}

static void check_result_is_kept(Checker *checker, Function *function) {
    Node *node = function->node;
    if (function->layer == 0 && !node->type) return;
    Type *kept = result_type(checker, function);
    Type *restated = node->type ? resolve_type(checker, node->type) : kept;
    if (restated != kept && restated->kind != TYPE_ERROR && kept->kind != TYPE_ERROR) {
        refuse(checker, node->type->span,
               "an override cannot change what `%s` gives\n"
               "It gives %s; leave the type out to keep that.",
               node->name, describe_type(checker, kept));
    }
}

// Only a tactic may have nothing after its name.
static Term *check_empty_layer(Checker *checker, const Symbol *symbol, const Node *node) {
    if (symbol->kind == SYMBOL_MODIFIER)
        return refuse(checker, name_span(node),
                      "`%s` needs a value\nWrite it as `modifier %s: +10`.", node->name,
                      node->name);
    if (symbol->kind != SYMBOL_TACTIC)
        refuse(checker, name_span(node),
               "`%s` does not say what it does\nGive its steps in `{ }`%s.", node->name,
               symbol->kind == SYMBOL_RULE ? ", or its value after `=`" : "");
    return nothing(checker);
}

static Term *check_figure(Checker *checker, Function *function) {
    Node *node = function->node;
    Term *value = check_or_infer(checker, function, node->value,
                                 text_format(checker->arena, "param %s: ", node->name));
    if (function->symbol->kind == SYMBOL_PARAM)
        oblige(checker, MUST_BE_CONSTANT, value, "a param");
    else
        oblige(checker, MUST_BE_STILL, value, "a modifier's value");
    return value;
}

// The library's own may be made to do more by a script's overrides, which is no fault.
static void check_is_narration(Checker *checker, const Function *function, Term *body) {
    if (has_value(function->result))
        refuse(checker, name_span(function->node),
               "a narration rule cannot give a value\nTake out `narration`, or the value.");
    else if (!span_in_library(function->span))
        oblige(checker, MUST_ONLY_NARRATE, body, "a narration rule");
}

static Term *build_layer(Checker *checker, Function *function) {
    Symbol *symbol = function->symbol;
    Node *node = function->node;
    begin_layer(checker, function);
    check_result_is_kept(checker, function);
    if (function->layer > 0)
        checker->scope->previous = layer_body(checker, symbol, function->layer - 1);
    if (symbol->kind == SYMBOL_TABLE) return build_table(checker, function);
    if (!node->value) return check_empty_layer(checker, symbol, node);
    if (symbol->kind == SYMBOL_PARAM || symbol->kind == SYMBOL_MODIFIER)
        return check_figure(checker, function);

    Terms steps = {0};
    if (symbol->kind == SYMBOL_ACTION) supply_sides(checker, &steps);
    // A rule that gives nothing is known to before its body is checked, and so may call itself.
    if (symbol->kind == SYMBOL_RULE && is_only_steps(node)) result_type(checker, function);
    Term *body = sequence(checker, &steps, check_rule_body(checker, function, node->value));
    if (node->is_narration) check_is_narration(checker, function, body);
    return body;
}

Function *part_new(Checker *checker, Symbol *symbol, int layer, BodyBuilder *build) {
    Function *function =
        function_new(checker, symbol->name, symbol->layers.items[layer].node, build);
    function->symbol = symbol;
    function->layer = layer;
    return function;
}

Function *layer_body(Checker *checker, Symbol *symbol, int layer) {
    parse_deferred(checker->arena, symbol_node(symbol), checker->problems);
    while (layer > 0 && symbol->kind != SYMBOL_TABLE && !symbol->layers.items[layer].node->value)
        layer--;
    if (symbol->layers.items[layer].body) return symbol->layers.items[layer].body;
    Function *body = part_new(checker, symbol, layer, build_layer);
    if (symbol->kind == SYMBOL_MODIFIER) body->result = BASIC(checker, INT);
    if (symbol->kind == SYMBOL_TACTIC || symbol->kind == SYMBOL_ACTION)
        body->result = BASIC(checker, NOTHING);
    symbol->layers.items[layer].body = body;
    return body;
}

static Term *build_condition(Checker *checker, Function *function) {
    begin_layer(checker, function);
    if (!function->node->condition) return truth(checker, true);
    if (function->layer > 0)
        checker->scope->previous = layer_condition(checker, function->symbol, function->layer - 1);
    Term *condition = check_as(checker, function->node->condition, function->result);
    oblige(checker, MUST_BE_STILL, condition, "a `when` condition");
    return condition;
}

Function *layer_condition(Checker *checker, Symbol *symbol, int layer) {
    while (layer > 0 && !symbol->layers.items[layer].node->condition)
        layer--;
    if (!symbol->layers.items[layer].condition) {
        symbol->layers.items[layer].condition = part_new(checker, symbol, layer, build_condition);
        symbol->layers.items[layer].condition->result = BASIC(checker, BOOL);
    }
    return symbol->layers.items[layer].condition;
}
