#include "check/calls.h"

#include "check/built_ins.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/hooks.h"
#include "check/modifiers.h"
#include "check/names.h"
#include "check/parameters.h"
#include "check/suggestions.h"
#include "check/tables.h"
#include "check/terms.h"
#include "check/types.h"

const char *default_text(Arena *arena, const Parameter *parameter) {
    const Node *value = parameter->fallback->node->value;
    bool is_private =
        value->kind == NODE_NAME && value->name[0] == '_' && span_in_library(value->span);
    return is_private ? "..." : span_text(arena, value->span);
}

static const char *signature_text(Checker *checker, const Symbol *symbol) {
    Buffer text = {.arena = checker->arena};
    int first = hidden_parameters(symbol);
    buffer_add(&text, symbol->name);
    for (int i = first; i < symbol->parameters.count; i++) {
        const Parameter *parameter = &symbol->parameters.items[i];
        buffer_format(&text, "%s%s", i == first ? "(" : ", ", parameter->name);
        if (parameter->fallback)
            buffer_format(&text, " = %s", default_text(checker->arena, parameter));
        else
            buffer_format(&text, ": %s", parameter->type->name);
    }
    if (symbol->parameters.count > first) buffer_add(&text, ")");
    return text.items;
}

// An override may have given it another name, and either will do.
static int parameter_named(const Symbol *symbol, const char *name) {
    EACH (layer, symbol->layers) {
        int index = hidden_parameters(symbol);
        EACH_NODE (slot, layer->node->items) {
            if (text_equal(slot->name, name) && index < symbol->parameters.count) return index;
            index++;
        }
    }
    return -1;
}

static int place_argument(Checker *checker, const Symbol *symbol, Node *argument, int next,
                          Term **values) {
    bool named = argument->kind == NODE_ENTRY;
    int index = named ? parameter_named(symbol, argument->name) : next;
    while (!named && index < symbol->parameters.count && values[index])
        index++;
    if (index >= 0 && index < symbol->parameters.count && !values[index]) return index;
    const char *signature = signature_text(checker, symbol);
    if (!named)
        refuse(checker, argument->span, "`%s` is one value too many for `%s`\nIt is written `%s`.",
               excerpt(checker, argument), symbol->name, signature);
    else if (index < 0)
        refuse(checker, name_span(argument), "`%s` takes nothing called `%s`\nIt is written `%s`.",
               symbol->name, argument->name, signature);
    else
        refuse(checker, name_span(argument), "`%s` is given twice\nIt is written `%s`.",
               argument->name, signature);
    return -1;
}

// A call's arguments as they are gathered. They are worked out in the order written, and defaults
// after them. Unless that is the order of the parameters, each is kept in a local until the call.
typedef struct {
    Symbol *symbol;
    Term **values; // By parameter.
    Terms steps;
    bool in_order;
} Arguments;

static bool is_in_order(const Symbol *symbol, const Node *call, bool has_receiver) {
    EACH_NODE (argument, call->items) {
        if (argument->kind == NODE_ENTRY) return false;
    }
    return node_count(call->items) + (has_receiver ? 1 : 0) == symbol->parameters.count;
}

static void set_argument(Checker *checker, Arguments *arguments, int index, Term *value) {
    arguments->values[index] =
        arguments->in_order ? value : keep(checker, &arguments->steps, value);
}

static bool check_written_arguments(Checker *checker, Arguments *arguments, Node *call,
                                    Term *receiver) {
    const Parameter *parameters = arguments->symbol->parameters.items;
    int next = 0;
    if (receiver)
        set_argument(checker, arguments, next++, coerce(checker, receiver, parameters[0].type));
    EACH_NODE (argument, call->items) {
        bool is_named = argument->kind == NODE_ENTRY;
        int index = place_argument(checker, arguments->symbol, argument, next, arguments->values);
        if (index < 0) return false;
        if (!is_named) next = index + 1;
        Node *value = is_named ? argument->value : argument;
        set_argument(checker, arguments, index, check_as(checker, value, parameters[index].type));
    }
    return true;
}

// What stands in for an argument that is left out. In a call to `previous`, it is the override's
// own.
typedef enum { USE_DEFAULTS, PASS_OWN_ON } Missing;

static bool add_missing_arguments(Checker *checker, Arguments *arguments, const Node *call,
                                  Missing missing) {
    const Symbol *symbol = arguments->symbol;
    for (int i = 0; i < symbol->parameters.count; i++) {
        const Parameter *parameter = &symbol->parameters.items[i];
        if (arguments->values[i]) continue;
        if (missing == PASS_OWN_ON) {
            arguments->values[i] =
                read_local(checker, checker->scope->function->parameters.items[i]);
        } else if (parameter->fallback) {
            // A default can use the arguments before it.
            set_argument(checker, arguments, i,
                         call_function(checker, parameter->fallback, i, arguments->values));
        } else {
            refuse(checker, call->span, "`%s` needs its `%s`\nIt is written `%s`.", symbol->name,
                   parameter->name, signature_text(checker, symbol));
            return false;
        }
    }
    return true;
}

// `successes` needs just one of its two targets, which its parameters cannot say.
static bool has_one_target(Checker *checker, const Arguments *arguments, const Node *call) {
    const Symbol *symbol = arguments->symbol;
    if (!text_equal(symbol->name, "successes") || !span_in_core(symbol_node(symbol)->span))
        return true;
    bool has_target = arguments->values[parameter_named(symbol, "target")] != NULL;
    bool has_at_most = arguments->values[parameter_named(symbol, "at_most")] != NULL;
    if (has_target != has_at_most) return true;
    refuse(
        checker, call->span,
        "`successes` needs either a target or `at_most`%s\n"
        "Write `successes(5, 6, 4)` for 4 or more, or `successes(5, 6, at_most: 3)` for 3 or less.",
        has_target ? ", and not both" : "");
    return false;
}

static Term *call_with(Checker *checker, Symbol *symbol, Function *function, Node *node,
                       Term *receiver, Missing missing) {
    int count = symbol->parameters.count;
    if (receiver && count == 0)
        return refuse(checker, name_span(node),
                      "`%s` takes no values, so it cannot follow a dot\nWrite just `%s`.",
                      node->name, node->name);
    Arguments arguments = {symbol, NEW_ARRAY(checker->arena, Term *, count + 1),
                           .in_order = is_in_order(symbol, node, receiver != NULL)};
    if (!check_written_arguments(checker, &arguments, node, receiver)) return error_term(checker);
    if (missing == USE_DEFAULTS && !has_one_target(checker, &arguments, node))
        return error_term(checker);
    if (!add_missing_arguments(checker, &arguments, node, missing)) return error_term(checker);
    Term *call = sequence(checker, &arguments.steps,
                          call_function(checker, function, count, arguments.values));
    // If the call is narration that can be left out, so can the steps that prepare its arguments.
    call->ends_in_call = call->kind == TERM_BLOCK;
    return call;
}

// The slip is common enough to be worth catching before the run does.
static void check_literal_chance(Checker *checker, const Symbol *symbol, const Node *node) {
    const Node *p = node->items;
    if (!p || p->kind != NODE_INT || p->number.numerator <= 1 ||
        symbol != core_symbol(checker, "chance"))
        return;
    refuse(checker, p->span,
           "a chance runs from 0%% to 100%%, and this is %s times certain\nWrite `%s%%`.",
           excerpt(checker, p), excerpt(checker, p));
}

Term *call_symbol(Checker *checker, Symbol *symbol, Node *node, Term *receiver, Type *hint) {
    if (symbol->kind == SYMBOL_BUILT_IN)
        return call_built_in(checker, symbol, node, receiver, hint);
    note_use(checker, symbol, node->span);
    check_parameters(checker, symbol);
    if (symbol->progress != CHECKED) return error_term(checker);
    check_literal_chance(checker, symbol, node);
    return call_with(checker, symbol, entry_of(checker, symbol), node, receiver, USE_DEFAULTS);
}

Term *call_on_row(Checker *checker, Node *lookup, bool source) {
    if (lookup->kind != NODE_CALL || lookup->subject) return NULL;
    Symbol *table = find_symbol(checker, lookup->name, lookup->span.source, KIND(TABLE));
    if (!table) return NULL;
    note_use(checker, table, lookup->span);
    check_parameters(checker, table);
    return call_with(checker, table, table_row_function(checker, table, source), lookup, NULL,
                     USE_DEFAULTS);
}

bool is_previous(Checker *checker, const Node *node) {
    bool bare = node->kind == NODE_NAME || (node->kind == NODE_CALL && !node->subject);
    return bare && checker->scope->previous && text_equal(node->name, "previous") &&
           !find_local(checker, node->name);
}

// In a table's cell, `previous` alone is that cell's old value. Before a dot, as in
// `previous.retreat`, it is the old row, and the caller asks for the `whole` of that.
Term *call_previous(Checker *checker, Node *node, bool whole) {
    Scope *scope = checker->scope;
    Symbol *symbol = scope->previous->symbol;
    // An action's first argument is the hero, who is passed on as if written before a dot.
    Term *hero = symbol->kind == SYMBOL_ACTION
                     ? read_local(checker, scope->function->parameters.items[0])
                     : NULL;
    bool has_sides = symbol->kind == SYMBOL_MODIFIER || symbol->kind == SYMBOL_TACTIC;
    if (has_sides && node->items)
        return refuse(checker, node->span,
                      "`previous` takes no values here\nWrite just `previous`.");
    Term *call = has_sides ? pass_on(checker, scope->previous)
                           : call_with(checker, symbol, scope->previous, node, hero, PASS_OWN_ON);
    return scope->previous_cell && !whole && !is_error(call)
               ? read_field(checker, call, scope->previous_cell)
               : call;
}

static Term *check_plain_call(Checker *checker, Node *node, Type *hint) {
    if (is_previous(checker, node)) return call_previous(checker, node, false);
    Symbol *symbol = find_symbol(checker, node->name, node->span.source, CALLABLE);
    if (symbol) return call_symbol(checker, symbol, node, NULL, hint);
    Symbol *other = find_symbol(checker, node->name, node->span.source, ANY_KIND);
    if (!other && !find_local(checker, node->name))
        return unknown_name(checker, node, "rule", CALLABLE, NULL);
    if (other && other->kind == SYMBOL_ACTION) return check_name(checker, node, NULL);
    return refuse(checker, name_span(node),
                  "`%s` is a %s, not a rule, so it takes no `( )`\n"
                  "An item of a list is written `%s[1]`, and a product needs its `*`.",
                  node->name, other ? symbol_kind_name(other->kind) : "variable", node->name);
}

// As in `Weather.rain`. NULL if it is an ordinary dot call after all: either what is before the dot
// is not a type, or what is after it is a rule, as in `Weather.count`.
static Term *check_qualified_member(Checker *checker, Node *node) {
    Node *subject = node->subject;
    Symbol *type = subject->kind == NODE_NAME && !find_local(checker, subject->name)
                       ? resolve_name(checker, subject, NULL)
                       : NULL;
    if (!type || type->kind != SYMBOL_TYPE || type->type->members.count == 0) return NULL;
    Symbol *member = find_member(checker, type->type, node);
    if (member) return mention(checker, member, true);
    return find_symbol(checker, node->name, node->span.source, CALLABLE)
               ? NULL
               : unknown_name(checker, node, type->name, 0, type->type);
}

static bool takes_receiver(Checker *checker, Symbol *rule, const Term *receiver) {
    if (rule->kind == SYMBOL_BUILT_IN) return true;
    check_parameters(checker, rule);
    return rule->parameters.count > 0 && fits_type(receiver->type, rule->parameters.items[0].type);
}

// After a dot a field beats a rule. But a field that the library has gained since its first release
// gives way to a script's own rule, which may have been written before there was one.
static bool gives_way(Checker *checker, const Field *field, Symbol *rule, const Term *receiver) {
    static const char FIRST_FIELDS[] =
        "advance allies armor_class army athletics attack attacker back basic_rating battle bonus "
        "came_from clashes class closing command convalescents damage day days_without_food dead "
        "defender defensive destination divination divine entries equipment escaped fatigue fight "
        "flying foes_beaten food forced_miles from garrison group hardiness in_contact kin leader "
        "leader_bonus leader_level level long_range loser loser_fatigue loser_losses losses lost "
        "magical margin men mercies_owed merciful miles miles_along missiles modifier monsters "
        "months_on_duty morale mounted move name name_level native newly_placed next_place note "
        "officer_level officers opening other over pace parry past_weeks paved persuade place "
        "pre_combat_rolls qi rating recovered reinforced reinforcements rest_ends retreat "
        "retreating roads rout rout_ends routed routs second_weapon side siege siege_laid "
        "siege_weeks speed spellcasters tactic terrain this_week title to total training "
        "troop_level troops until value victor victories weapons weeks weeks_trained "
        "weeks_with_leader winner winner_fatigue winner_holds winner_losses wounded wounds";
    const Node *declaration = rule ? symbol_node(rule) : NULL;
    if (!declaration || span_in_library(declaration->span) || !span_in_library(field->node->span))
        return false;
    return !text_among(field->name, FIRST_FIELDS) && takes_receiver(checker, rule, receiver);
}

Term *check_call(Checker *checker, Node *node, Type *hint) {
    if (!node->subject) return check_plain_call(checker, node, hint);
    Term *member = check_qualified_member(checker, node);
    if (member) return member;
    Term *receiver = is_previous(checker, node->subject)
                         ? call_previous(checker, node->subject, true)
                         : check_value(checker, node->subject, NULL);
    if (is_error(receiver)) return receiver;
    Field *field = find_field(checker, receiver->type, node->name, node->span.source);
    Symbol *rule = find_symbol(checker, node->name, node->span.source, CALLABLE);
    if (field && gives_way(checker, field, rule, receiver)) field = NULL;
    if (field && !node->items) return read_field(checker, receiver, field);
    if (field && !rule)
        return refuse(checker, name_span(node),
                      "`%s` is a field, so it takes no `( )`\nTo set it, write `%s.%s = ...`.",
                      node->name, excerpt(checker, node->subject), node->name);
    // A script's own `count(town)` should not get in the way of `list.count`.
    bool hides_a_rule = rule && rule->hides && CALLABLE & kind_set(rule->hides->kind);
    if (hides_a_rule && !takes_receiver(checker, rule, receiver)) rule = rule->hides;
    return rule ? call_symbol(checker, rule, node, receiver, hint)
                : unknown_field(checker, node, receiver->type, false);
}
