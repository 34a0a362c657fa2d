#include "check/players.h"

#include "check/campaign.h"
#include "check/expressions.h"
#include "check/names.h"
#include "check/terms.h"

typedef struct {
    Checker *checker;
    const char *side;
    Terms *steps;
} Order;

// Each player's names are kept apart from everyone else's: the crown's `van` is `crown_van`.
static const char *name_for_side(const Order *order, const char *name) {
    return text_format(order->checker->arena, "%s_%s", order->side, name);
}

static const Symbol *symbol_named(const Order *order, const Node *node, SymbolKinds kinds) {
    return node->name[0] == '_' ? NULL
                                : find_symbol(order->checker, node->name, node->span.source, kinds);
}

// ---- Values ----

// A variable that has been set to a place could be anyone's secret. One that makes it is just its
// name.
static bool is_place_or_side(const Model *model, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_VARIABLE || symbol->name[0] == '_') return false;
    bool is_on_map = symbol->type == model->place || symbol->type == model->side;
    return is_on_map && symbol_node(symbol)->value->kind == NODE_NEW;
}

// The same words serve for an enemy's army and for one that does not exist.
static const char *complaint_about_army(const Order *order, const Node *node) {
    Checker *checker = order->checker;
    const char *name = excerpt(checker, node);
    // Only places are suggested, since everyone knows the map.
    Speller speller = {.word = name};
    EACH (variable, checker->model.variables) {
        if (is_place_or_side(&checker->model, *variable))
            speller_offer(&speller, (*variable)->name);
    }
    const char *fix = speller.best ? text_format(checker->arena, "Did you mean `%s`?", speller.best)
                                   : "A player's file can name only those. Check the spelling.";
    return text_format(checker->arena,
                       "`%s` is not one of this side's armies, or a place to go to\n%s", name, fix);
}

// `army_named("Clan Host fugitives")`
static bool is_army_by_label(const Order *order, const Node *node) {
    if (node->kind != NODE_CALL || node->subject || node_count(node->items) != 1) return false;
    bool is_librarys =
        symbol_named(order, node, ANY_KIND) == core_symbol(order->checker, "army_named");
    return is_librarys && node->items->kind == NODE_TEXT;
}

static bool names_an_army(const Order *order, Node *node) {
    if (node->kind != NODE_NAME) return is_army_by_label(order, node);
    const Symbol *own = map_get(&order->checker->script_names, name_for_side(order, node->name));
    if (own && own->is_late) node->name = own->name;
    const Symbol *variable = symbol_named(order, node, KIND(VARIABLE));
    return variable && variable->type == order->checker->model.army;
}

static void require_own(const Order *order, Node *army) {
    Checker *checker = order->checker;
    Term *complaint = text_term(checker, complaint_about_army(order, army));
    Term *value = check_as(checker, army, checker->model.army);
    add_step(checker, order->steps,
             call_campaign(checker, "_require_own", PARTS(value, complaint)));
}

static bool admit_army(const Order *order, Node *node) {
    if (!names_an_army(order, node)) {
        refuse(order->checker, node->span, "%s", complaint_about_army(order, node));
        return false;
    }
    require_own(order, node);
    return true;
}

static bool names_something_public(const Order *order, const Node *node) {
    const Symbol *symbol = node->name[0] == '_' ? NULL : resolve_name(order->checker, node, NULL);
    if (!symbol) return false;
    if (symbol->kind == SYMBOL_MEMBER || symbol->kind == SYMBOL_TACTIC) return true;
    return is_place_or_side(&order->checker->model, symbol);
}

static bool admit_value(const Order *order, Node *node);

static bool admit_values(const Order *order, Node *first) {
    EACH_NODE (node, first) {
        if (!admit_value(order, node)) return false;
    }
    return true;
}

// It may come up in the other players' reports, as a name, and must not pass for more than that.
static bool admit_text(const Order *order, const Node *text) {
    enum { LONGEST = 60 };
    Checker *checker = order->checker;
    int length = text_characters(text->name, text_length(text->name));
    bool is_blank = !*text_trim(checker->arena, text->name);
    if (!is_blank && length <= LONGEST && !strpbrk(text->name, "\n\r")) return true;
    refuse(checker, text->span, "a player's text must be one line, of 1 to %d characters", LONGEST);
    return false;
}

static bool admit_value(const Order *order, Node *node) {
    if (node->kind == NODE_TEXT) return admit_text(order, node);
    if (is_literal(node)) return true;
    if (node->kind == NODE_UNARY && is_literal(node->value)) return true;
    if (node->kind == NODE_ENTRY) return admit_value(order, node->value);
    if (node->kind == NODE_LIST) return admit_values(order, node->items);
    if (node->kind == NODE_NAME && !names_an_army(order, node) &&
        names_something_public(order, node))
        return true;
    if (node->kind == NODE_NAME || is_army_by_label(order, node)) return admit_army(order, node);
    refuse(order->checker, node->span,
           "a player's order takes only plain values\n"
           "Write out a number, a text, a place or one of the side's own armies.");
    return false;
}

// ---- Statements ----

static bool refuse_statement(const Order *order, const Node *node) {
    Checker *checker = order->checker;
    Strings orders = {0};
    EACH (symbol, checker->model.symbols) {
        bool is_order = (*symbol)->kind == SYMBOL_RULE && symbol_node(*symbol)->is_order;
        if (is_order) PUSH(checker->arena, orders, (*symbol)->unique_name);
    }
    refuse(checker, node->span,
           "this is not an order that a player can give\n"
           "Write the army and then its order, as in `guard.march_to(ford)` or `guard uses hold`. "
           "The orders are %s.",
           text_list(checker->arena, &orders, " and "));
    return false;
}

// The army comes before the dot, or first in the brackets.
static bool admit_call(const Order *order, Node *call) {
    const Symbol *rule = call->kind == NODE_CALL ? symbol_named(order, call, CALLABLE) : NULL;
    bool is_order = rule && rule->kind == SYMBOL_RULE && symbol_node(rule)->is_order;
    Node *army = call->subject ? call->subject : call->items;
    if (!is_order || !army) return refuse_statement(order, call);
    // After a dot, a field would come before a rule of the same name.
    if (call->subject &&
        find_field(order->checker, order->checker->model.army, call->name, call->span.source))
        return refuse_statement(order, call);
    return admit_army(order, army) && admit_values(order, call->subject ? call->items : army->next);
}

bool admit_players_order(Checker *checker, Node *statement, const char *side, Terms *steps) {
    Order order = {checker, side, steps};
    checker->here = statement->span;
    add_step(checker, steps,
             call_campaign(checker, "_take_command", PARTS(text_term(checker, side))));
    switch (statement->kind) {
    case NODE_EXPRESSION: return admit_call(&order, statement->value);
    case NODE_USES:
        return admit_army(&order, statement->subject) && admit_value(&order, statement->value);
    case NODE_LET:
        statement->name = name_for_side(&order, statement->name);
        return admit_call(&order, statement->value);
    default: return refuse_statement(&order, statement);
    }
}
