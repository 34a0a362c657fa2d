#include "check/parameters.h"

#include "base/limits.h"
#include "check/functions.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/types.h"
#include "syntax/parse.h"

// The parameters go by the names that this layer, or the nearest beneath it, gave them.
static void add_first_parameters(Checker *checker, Symbol *symbol, int layer, int count) {
    while (layer > 0 && !symbol->layers.items[layer].node->items)
        layer--;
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

// A default is a function of the parameters before its own.
static Term *build_fallback(Checker *checker, Function *function) {
    add_first_parameters(checker, function->owner, function->layer, function->index);
    return check_or_infer(checker, function, function->node->value,
                          text_format(checker->arena, "%s: ", function->name));
}

static Function *fallback_new(Checker *checker, Symbol *symbol, Node *slot, int layer, int index,
                              Type *type) {
    Function *fallback = function_new(checker, slot->name, slot, build_fallback);
    fallback->owner = symbol;
    fallback->layer = layer;
    fallback->index = index;
    fallback->result = type;
    if (!span_in_library(slot->span)) require(checker, fallback);
    return fallback;
}

static void declare_parameter(Checker *checker, Symbol *symbol, Node *slot) {
    Parameter parameter = {.name = slot->name,
                           .type = slot->type ? resolve_type(checker, slot->type) : NULL};
    EACH (earlier, symbol->parameters) {
        if (text_equal(earlier->name, slot->name))
            refuse(checker, name_span(slot),
                   "there is already a parameter called `%s`\nGive this one another name.",
                   slot->name);
    }
    if (slot->value) {
        parameter.fallback =
            fallback_new(checker, symbol, slot, 0, symbol->parameters.count, parameter.type);
        parameter.type = result_type(checker, parameter.fallback);
    } else if (!parameter.type) {
        parameter.type =
            refuse(checker, name_span(slot),
                   "`%s` needs a type\nSay what it takes, as in `%s: Int` or `%s: Army`.",
                   slot->name, slot->name, slot->name)
                ->type;
    }
    PUSH(checker->arena, symbol->parameters, parameter);
}

// An override may rename parameters and give them new defaults, but not add any or change their
// types.
static void restate_parameters(Checker *checker, Symbol *symbol, int layer) {
    Node *node = symbol->layers.items[layer].node;
    int index = hidden_parameters(symbol);
    if (node_count(node->items) > symbol->parameters.count - index) {
        refuse(checker, name_span(node),
               "an override cannot give `%s` more parameters\n"
               "Leave out the brackets, and they are all kept.%s",
               node->name, show_declaration(checker, symbol_node(symbol)));
        EACH_NODE (slot, node->items)
            map_set(checker->arena, &checker->loader->doubtful, slot->name, slot);
        node->items = NULL;
    }
    EACH_NODE (slot, node->items) {
        Parameter *parameter = &symbol->parameters.items[index];
        Type *type = slot->type ? resolve_type(checker, slot->type) : parameter->type;
        if (type != parameter->type && type->kind != TYPE_ERROR &&
            parameter->type->kind != TYPE_ERROR) {
            refuse(checker, slot->type->span,
                   "an override cannot change the type of `%s`\n"
                   "It is `%s`; leave the type out to keep that.",
                   slot->name, parameter->type->name);
        }
        if (slot->value)
            parameter->fallback =
                fallback_new(checker, symbol, slot, layer, index, parameter->type);
        index++;
    }
}

void check_parameters(Checker *checker, Symbol *symbol) {
    Node *node = symbol_node(symbol);
    parse_deferred(checker->arena, node, checker->problems);
    if (symbol->progress == CHECKING)
        refuse(checker, name_span(node),
               "a default here calls `%s` itself\nGive the parameter a type, as in `n: Int = ...`.",
               symbol->name);
    if (symbol->progress != UNCHECKED || symbol->kind == SYMBOL_MODIFIER ||
        symbol->kind == SYMBOL_TACTIC)
        return;
    symbol->progress = CHECKING;
    if (symbol->kind == SYMBOL_ACTION)
        PUSH(checker->arena, symbol->parameters, {.name = "hero", .type = checker->model.hero});
    if (node_count(node->items) > MAX_PARAMETERS) {
        refuse(checker, name_span(node),
               "`%s` has more than the limit of %d parameters\nGather them into a record.",
               node->name, MAX_PARAMETERS);
        checker->hopeless = true;
        node->items = NULL;
    }
    EACH_NODE (slot, node->items)
        declare_parameter(checker, symbol, slot);
    symbol->progress = CHECKED;
    for (int layer = 1; layer < symbol->layers.count; layer++)
        restate_parameters(checker, symbol, layer);
}
