// Everything that can be called becomes a Function: each layer of a rule, a hook, a default, a modifier's value.
// This file makes them, and checks each one when it is first needed.
#include "base/limits.h"
#include "check/checker.h"
#include "syntax/parse.h"

Function *function_new(Checker *checker, const char *name, Node *node, Builder *build) {
    Function *function = NEW(checker->arena, Function);
    *function = (Function){.name = name, .number = checker->model.functions.count, .node = node, .build = build};
    if (node) function->span = node->span;
    PUSH(checker->arena, checker->model.functions, function);
    return function;
}

void require(Checker *checker, Function *function) {
    if (!function || function->progress != UNCHECKED) return;
    function->progress = QUEUED;
    PUSH(checker->arena, checker->queue, function);
}

void check_function(Checker *checker, Function *function) {
    if (has_been_started(function)) return;
    function->progress = CHECKING;
    Scope scope = {.function = function, .order = -1}, *outer = checker->scope;
    Span here = checker->here;
    checker->scope = &scope;
    checker->here = function->span;
    checker->depth++;
    function->body = function->build(checker, function);
    checker->depth--;
    checker->scope = outer;
    checker->here = here;
    function->progress = CHECKED;
}

static bool returns_value(const Node *node) {
    if (node->kind == NODE_RETURN) return node->value != NULL;
    if (is_expression(node)) return false;
    EACH_NODE (statement, node->items) {
        if (returns_value(statement)) return true;
    }
    return (node->value && returns_value(node->value)) || (node->other && returns_value(node->other));
}

bool is_only_steps(const Node *rule) {
    return !rule->value || (rule->value->kind == NODE_BLOCK && !returns_value(rule->value));
}

static Type *infer(Checker *checker, Function *function) {
    if (function->progress == CHECKING && !function->result) {
        const char *fix = function->node->kind == NODE_RULE || function->node->kind == NODE_TABLE
                              ? "Say what it gives, after its parameters: `-> Int`."
                              : "Work it out from something else, or give it a type, as in `name: Int`.";
        function->result = refuse(checker, function->node->name ? name_span(function->node) : function->span,
                                  "`%s` depends on itself, so its type cannot be worked out\n%s", function->name, fix)
                               ->type;
    }
    if (!function->result) check_function(checker, function);
    return function->result;
}

// Every layer of a symbol gives what the first does.
Type *result_type(Checker *checker, Function *function) {
    if (function->result) return function->result;
    Symbol *symbol = function->symbol;
    if (!symbol) return infer(checker, function);
    Function *first = layer_body(checker, symbol, 0);
    Node *node = first->node;
    if (!first->result && node->type) first->result = resolve_type(checker, node->type);
    if (!first->result && symbol->kind == SYMBOL_RULE && is_only_steps(node)) first->result = BASIC(checker, NOTHING);
    symbol->type = infer(checker, first);
    function->result = symbol->type;
    return function->result;
}

Term *call_function(Checker *checker, Function *function, int count, Term *const *arguments) {
    require(checker, function);
    Term *call = term_new(checker, TERM_CALL, result_type(checker, function), count, arguments);
    call->function = function;
    return call;
}

Term *call_core(Checker *checker, const char *name, int count, Term *const *arguments) {
    return call_function(checker, entry_of(checker, core_symbol(checker, name)), count, arguments);
}

// Calls it with the present function's own arguments.
Term *pass_on(Checker *checker, Function *function) {
    Terms arguments = {0};
    EACH (parameter, checker->scope->function->parameters)
        add_step(checker, &arguments, read_local(checker, *parameter));
    return call_function(checker, function, arguments.count, arguments.items);
}

Local *add_parameter(Checker *checker, const char *name, Type *type) {
    Local *local = supply_local(checker, name, type);
    PUSH(checker->arena, checker->scope->function->parameters, local);
    return local;
}

// The parameters go by the names that this layer, or the nearest beneath it, gave them.
static void add_first_parameters(Checker *checker, Symbol *symbol, int layer, int count) {
    while (layer > 0 && !symbol->layers.items[layer].node->items) layer--;
    const Node *slot = symbol->layers.items[layer].node->items;
    for (int i = 0; i < count; i++) {
        bool named_here = slot && i >= hidden_parameters(symbol);
        add_parameter(checker, named_here ? slot->name : symbol->parameters.items[i].name,
                      symbol->parameters.items[i].type);
        if (named_here) slot = slot->next;
    }
}

void add_parameters(Checker *checker, Symbol *symbol, int layer) {
    check_parameters(checker, symbol);
    add_first_parameters(checker, symbol, layer, symbol->parameters.count);
}

void oblige(Checker *checker, Demand demand, Term *term, const char *what) {
    if (!checker->scope->broken) PUSH(checker->arena, checker->obligations, {demand, term, what, checker->here});
}

// Checks the function's value against its result type if that is known, and otherwise takes the type from it.
Term *check_or_infer(Checker *checker, Function *function, Node *value, const char *example) {
    if (function->result) return check_as(checker, value, function->result);
    Term *term = check_value(checker, value, NULL);
    if (!function->result) function->result = storable_type(checker, term, example);
    return term;
}

static Term *build_fallback(Checker *checker, Function *function) {
    add_first_parameters(checker, function->owner, function->layer, function->index);
    return check_or_infer(checker, function, function->node->value,
                          text_format(checker->arena, "%s: ", function->name));
}

static Function *fallback_new(Checker *checker, Symbol *symbol, Node *slot, int layer, int index, Type *type) {
    Function *fallback = function_new(checker, slot->name, slot, build_fallback);
    fallback->owner = symbol;
    fallback->layer = layer;
    fallback->index = index;
    fallback->result = type;
    if (!span_in_library(slot->span)) require(checker, fallback);
    return fallback;
}

static void declare_parameter(Checker *checker, Symbol *symbol, Node *slot) {
    Parameter parameter = {.name = slot->name, .type = slot->type ? resolve_type(checker, slot->type) : NULL};
    EACH (earlier, symbol->parameters) {
        if (text_equal(earlier->name, slot->name))
            refuse(checker, name_span(slot), "there is already a parameter called `%s`\nGive this one another name.",
                   slot->name);
    }
    if (slot->value) {
        parameter.fallback = fallback_new(checker, symbol, slot, 0, symbol->parameters.count, parameter.type);
        parameter.type = result_type(checker, parameter.fallback);
    } else if (!parameter.type) {
        parameter.type =
            refuse(checker, name_span(slot), "`%s` needs a type\nSay what it takes, as in `%s: Int` or `%s: Army`.",
                   slot->name, slot->name, slot->name)
                ->type;
    }
    PUSH(checker->arena, symbol->parameters, parameter);
}

static void restate_parameters(Checker *checker, Symbol *symbol, int layer) {
    Node *node = symbol->layers.items[layer].node;
    int index = hidden_parameters(symbol);
    if (node_count(node->items) > symbol->parameters.count - index) {
        refuse(checker, name_span(node),
               "an override cannot give `%s` more parameters\nLeave out the brackets, and they are all kept.%s",
               node->name, show_declaration(checker, symbol_node(symbol)));
        EACH_NODE (slot, node->items) map_set(checker->arena, &checker->loader->doubtful, slot->name, slot);
        node->items = NULL;
    }
    EACH_NODE (slot, node->items) {
        Parameter *parameter = &symbol->parameters.items[index];
        Type *type = slot->type ? resolve_type(checker, slot->type) : parameter->type;
        if (type != parameter->type && type->kind != TYPE_ERROR && parameter->type->kind != TYPE_ERROR) {
            refuse(checker, slot->type->span,
                   "an override cannot change the type of `%s`\nIt is `%s`; leave the type out to keep that.",
                   slot->name, parameter->type->name);
        }
        if (slot->value) parameter->fallback = fallback_new(checker, symbol, slot, layer, index, parameter->type);
        index++;
    }
}

void check_parameters(Checker *checker, Symbol *symbol) {
    Node *node = symbol_node(symbol);
    parse_deferred(checker->arena, node, checker->problems);
    if (symbol->progress == CHECKING)
        refuse(checker, name_span(node),
               "a default here calls `%s` itself\nGive the parameter a type, as in `n: Int = ...`.", symbol->name);
    if (symbol->progress != UNCHECKED || symbol->kind == SYMBOL_MODIFIER || symbol->kind == SYMBOL_TACTIC) return;
    symbol->progress = CHECKING;
    if (symbol->kind == SYMBOL_ACTION)
        PUSH(checker->arena, symbol->parameters, {.name = "hero", .type = checker->model.hero});
    if (node_count(node->items) > MAX_PARAMETERS) {
        refuse(checker, name_span(node), "`%s` has more than the limit of %d parameters\nGather them into a record.",
               node->name, MAX_PARAMETERS);
        checker->hopeless = true;
        node->items = NULL;
    }
    EACH_NODE (slot, node->items) declare_parameter(checker, symbol, slot);
    symbol->progress = CHECKED;
    for (int layer = 1; layer < symbol->layers.count; layer++) restate_parameters(checker, symbol, layer);
}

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

static Term *check_steps(Checker *checker, Function *function, Node *block) {
    Scope *scope = checker->scope;
    scope->may_return = true;
    Term *body = check_block(checker, block);
    if (scope->returns.count) function->result = unify_returns(checker, function);
    EACH (statement, scope->returns) (*statement)->parts[0] = coerce(checker, (*statement)->parts[0], function->result);
    if (!function->result) function->result = BASIC(checker, ERROR);
    if (has_value(function->result) && body->type->kind != TYPE_NEVER && !scope->broken) {
        refuse(checker, name_span(function->node),
               "`%s` can reach its end without giving %s\nEnd it with `return ...`, or write it as `rule %s = ...`.",
               function->name, describe_type(checker, function->result), function->name);
    }
    return body;
}

static Term *check_rule_body(Checker *checker, Function *function, Node *body) {
    if (body->kind == NODE_BLOCK) return check_steps(checker, function, body);
    if (function->result && function->result->kind != TYPE_NOTHING) return check_as(checker, body, function->result);
    Term *term = check_expression(checker, body, NULL);
    if (!function->result)
        function->result = term->type->kind == TYPE_NEVER ? term->type : storable_type(checker, term, "rule name -> ");
    return term;
}

static void supply_sides(Checker *checker, Terms *steps) {
    Type *army = checker->model.army;
    Term *hero = read_local(checker, checker->scope->function->parameters.items[0]);
    Local *us = supply_local(checker, "us", army), *them = supply_local(checker, "them", army);
    add_step(
        checker, steps,
        local_term(checker, TERM_LET, us, PARTS(read_field(checker, hero, core_field(checker, hero->type, "army")))));
    add_step(checker, steps,
             local_term(checker, TERM_LET, them, PARTS(call_core(checker, "foe_of", PARTS(read_local(checker, us))))));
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
    Type *kept = result_type(checker, function), *restated = node->type ? resolve_type(checker, node->type) : kept;
    if (restated != kept && restated->kind != TYPE_ERROR && kept->kind != TYPE_ERROR) {
        refuse(checker, node->type->span,
               "an override cannot change what `%s` gives\nIt gives %s; leave the type out to keep that.", node->name,
               describe_type(checker, kept));
    }
}

// Only a tactic may have nothing after its name.
static Term *check_empty_layer(Checker *checker, const Symbol *symbol, const Node *node) {
    if (symbol->kind == SYMBOL_MODIFIER)
        return refuse(checker, name_span(node), "`%s` needs a value\nWrite it as `modifier %s: +10`.", node->name,
                      node->name);
    if (symbol->kind != SYMBOL_TACTIC)
        refuse(checker, name_span(node), "`%s` does not say what it does\nGive its steps in `{ }`%s.", node->name,
               symbol->kind == SYMBOL_RULE ? ", or its value after `=`" : "");
    return nothing(checker);
}

static Term *check_figure(Checker *checker, Function *function) {
    Node *node = function->node;
    Term *value = check_or_infer(checker, function, node->value, text_format(checker->arena, "param %s: ", node->name));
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
    if (function->layer > 0) checker->scope->previous = layer_body(checker, symbol, function->layer - 1);
    if (symbol->kind == SYMBOL_TABLE) return build_table(checker, function);
    if (!node->value) return check_empty_layer(checker, symbol, node);
    if (symbol->kind == SYMBOL_PARAM || symbol->kind == SYMBOL_MODIFIER) return check_figure(checker, function);

    Terms steps = {0};
    if (symbol->kind == SYMBOL_ACTION) supply_sides(checker, &steps);
    // A rule that gives nothing is known to before its body is checked, and so may call itself.
    if (symbol->kind == SYMBOL_RULE && is_only_steps(node)) result_type(checker, function);
    Term *body = sequence(checker, &steps, check_rule_body(checker, function, node->value));
    if (node->is_narration) check_is_narration(checker, function, body);
    return body;
}

static Function *part_new(Checker *checker, Symbol *symbol, int layer, Builder *build) {
    Function *function = function_new(checker, symbol->name, symbol->layers.items[layer].node, build);
    function->symbol = symbol;
    function->layer = layer;
    return function;
}

Function *layer_body(Checker *checker, Symbol *symbol, int layer) {
    parse_deferred(checker->arena, symbol_node(symbol), checker->problems);
    while (layer > 0 && symbol->kind != SYMBOL_TABLE && !symbol->layers.items[layer].node->value) layer--;
    if (!symbol->layers.items[layer].body) {
        Function *body = symbol->layers.items[layer].body = part_new(checker, symbol, layer, build_layer);
        if (symbol->kind == SYMBOL_MODIFIER) body->result = BASIC(checker, INT);
        if (symbol->kind == SYMBOL_TACTIC || symbol->kind == SYMBOL_ACTION) body->result = BASIC(checker, NOTHING);
    }
    return symbol->layers.items[layer].body;
}

static Term *build_condition(Checker *checker, Function *function) {
    begin_layer(checker, function);
    if (!function->node->condition) return truth(checker, true);
    if (function->layer > 0) checker->scope->previous = layer_condition(checker, function->symbol, function->layer - 1);
    Term *condition = check_as(checker, function->node->condition, function->result);
    oblige(checker, MUST_BE_STILL, condition, "a `when` condition");
    return condition;
}

Function *layer_condition(Checker *checker, Symbol *symbol, int layer) {
    while (layer > 0 && !symbol->layers.items[layer].node->condition) layer--;
    if (!symbol->layers.items[layer].condition) {
        symbol->layers.items[layer].condition = part_new(checker, symbol, layer, build_condition);
        symbol->layers.items[layer].condition->result = BASIC(checker, BOOL);
    }
    return symbol->layers.items[layer].condition;
}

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
        function_new(checker, text_format(checker->arena, "%s %s", hook_word(node), node->name), node, build_hook);
    hook->owner = symbol;
    hook->field = field;
    hook->result = BASIC(checker, NOTHING);
    if (!span_in_library(node->span)) require(checker, hook);
    return hook;
}

static void add_hook_calls(Checker *checker, Symbol *symbol, Terms *steps, bool after) {
    EACH (hook, symbol->hooks) {
        if ((*hook)->node->is_after == after) add_step(checker, steps, pass_on(checker, *hook));
    }
}

// An action's label may quote its parameters.
static Term *build_announcement(Checker *checker, Function *function) {
    add_parameters(checker, function->symbol, function->layer);
    Term *hero = read_local(checker, function->parameters.items[0]),
         *label = check_as(checker, function->node->label, BASIC(checker, TEXT));
    return call_core(
        checker, "_say_action",
        PARTS(hero, label, text_term(checker, provenance(checker, LAST(function->symbol->layers).node->span.source))));
}

static Term *announce(Checker *checker, Symbol *action, Term *hero) {
    int layer = action->layers.count - 1;
    while (layer >= 0 && !action->layers.items[layer].node->label) layer--;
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
    Term *result = keep(checker, steps, pass_on(checker, last_layer));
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
    bool needs_wrapping = symbol->hooks.count > 0 || symbol->kind == SYMBOL_ACTION;
    symbol->entry = needs_wrapping ? part_new(checker, symbol, top, build_entry) : layer_body(checker, symbol, top);
    return symbol->entry;
}

// It belongs to the top level, even when a rule that needs the variable's type is what asks for it.
Term *variable_start(Checker *checker, Symbol *variable) {
    Node *node = symbol_node(variable);
    if (variable->progress == CHECKING) {
        variable->type = BASIC(checker, ERROR);
        return refuse(
            checker, name_span(node),
            "`%s` depends on itself, so its type cannot be worked out\nGive it a type, as in `let %s: Int = ...`.",
            node->name, node->name);
    }
    if (variable->progress == CHECKED) return variable->start;
    Scope scope = {.function = checker->model.top, .order = variable->order}, *outer = checker->scope;
    Span here = checker->here;
    checker->scope = &scope;
    checker->here = node->span;
    variable->progress = CHECKING;
    variable->start = check_starting_value(checker, node);
    variable->progress = CHECKED;
    if (!variable->type) variable->type = variable->start->type;
    checker->scope = outer;
    checker->here = here;
    return variable->start;
}
