#include "check/functions.h"

#include "check/expressions.h"
#include "check/hooks.h"
#include "check/layers.h"
#include "check/names.h"
#include "check/terms.h"
#include "check/types.h"

Function *function_new(Checker *checker, const char *name, Node *node, BodyBuilder *build) {
    Function *function = NEW(checker->arena, Function);
    *function = (Function){
        .name = name, .number = checker->model.functions.count, .node = node, .build = build};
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
    Scope scope = {.function = function, .order = -1};
    Scope *outer = checker->scope;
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

void check_again(Checker *checker, Function *function) {
    function->parameters.count = 0;
    function->local_count = 0;
    function->progress = UNCHECKED;
    check_function(checker, function);
}

static bool returns_value(const Node *node) {
    if (node->kind == NODE_RETURN) return node->value != NULL;
    if (is_expression(node) || node->kind == NODE_MEANWHILE) return false;
    EACH_NODE (statement, node->items) {
        if (returns_value(statement)) return true;
    }
    return (node->value && returns_value(node->value)) ||
           (node->other && returns_value(node->other));
}

bool is_only_steps(const Node *rule) {
    return !rule->value || (rule->value->kind == NODE_BLOCK && !returns_value(rule->value));
}

static Type *infer(Checker *checker, Function *function) {
    if (function->progress == CHECKING && !function->result) {
        const char *fix =
            function->node->kind == NODE_RULE || function->node->kind == NODE_TABLE
                ? "Say what it gives, after its parameters: `-> Int`."
                : "Work it out from something else, or give it a type, as in `name: Int`.";
        function->result =
            refuse(checker, function->node->name ? name_span(function->node) : function->span,
                   "`%s` depends on itself, so its type cannot be worked out\n%s", function->name,
                   fix)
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
    if (!first->result && symbol->kind == SYMBOL_RULE && is_only_steps(node))
        first->result = BASIC(checker, NOTHING);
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

// Checks the function's value against its result type if that is known, and otherwise takes the
// type from it.
Term *check_or_infer(Checker *checker, Function *function, Node *value, const char *example) {
    if (function->result) return check_as(checker, value, function->result);
    Term *term = check_value(checker, value, NULL);
    if (!function->result) function->result = storable_type(checker, term, example);
    return term;
}
