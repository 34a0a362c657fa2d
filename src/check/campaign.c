#include "check/campaign.h"

#include "check/expressions.h"
#include "check/functions.h"
#include "check/hooks.h"
#include "check/names.h"
#include "check/terms.h"
#include "check/types.h"

void find_campaign(Checker *checker) {
    const Symbol *side = core_symbol(checker, "Side");
    if (!side) return;
    checker->campaign = symbol_node(side)->span.source;
    checker->model.side = side->type;
    checker->model.place = core_symbol(checker, "Place")->type;
}

Term *call_campaign(Checker *checker, const char *name, int count, Term *const *arguments) {
    Symbol *rule = find_symbol(checker, name, checker->campaign, KIND(RULE));
    return call_function(checker, entry_of(checker, rule), count, arguments);
}

// ---- Audiences ----

static Term *nobody(Checker *checker) {
    return constant(checker, list_of(checker, BASIC(checker, TEXT)), 0);
}

// It is not worked out unless there is a log.
static Term *audience_from(Checker *checker, const char *rule, int count, Term *const *arguments) {
    if (!checker->campaign) return nobody(checker);
    Term *audience = call_campaign(checker, rule, count, arguments);
    return choice(checker, for_purpose(checker, PURPOSE_NARRATES), audience, nobody(checker));
}

static bool is_word(Checker *checker, const Node *node, const char *word) {
    if (node->kind != NODE_NAME || !text_equal(node->name, word)) return false;
    return !find_local(checker, word) && !resolve_name(checker, node, NULL);
}

// The campaign's rule that finds the audience for a list of these, or NULL.
static const char *rule_for_list_of(const Checker *checker, const Type *type) {
    if (type == checker->model.army) return "_audience_of_armies";
    if (type == checker->model.battle) return "_audience_of_battles";
    return type == checker->model.side ? "_audience_of_sides" : NULL;
}

Term *check_audience(Checker *checker, Node *node) {
    bool in_library = span_in_library(node->span);
    if (in_library && !checker->campaign) return nobody(checker);
    if (is_word(checker, node, "everyone")) return audience_from(checker, "_everyone", PARTS());
    if (in_library && is_word(checker, node, "onlookers"))
        return audience_from(checker, "_onlookers", PARTS());

    Term *whom = check_value(checker, node, NULL);
    if (is_error(whom) || (in_library && whom->type == nobody(checker)->type)) return whom;
    if (whom->type->kind == TYPE_RECORD)
        whom = term_new(checker, TERM_LIST, list_of(checker, whom->type), PARTS(whom));
    bool is_list = whom->type->kind == TYPE_LIST;
    const char *rule = is_list ? rule_for_list_of(checker, whom->type->item) : NULL;
    if (!rule)
        return refuse(checker, node->span,
                      "`%s` is nobody who can be told\n"
                      "After `to` comes a side, an army, a list of either, `battle` or `everyone`.",
                      excerpt(checker, node));
    Terms steps = {0};
    whom = keep(checker, &steps, whom);
    return sequence(checker, &steps, audience_from(checker, rule, PARTS(whom)));
}

Term *audience_of_roll(Checker *checker, Term *army) {
    return audience_from(checker, "_audience_of_dice", PARTS(army));
}

Term *audience_of_question(Checker *checker, Term *army) {
    return audience_from(checker, "_audience_of_army", PARTS(army));
}

Term *check_audience_call(Call *call) {
    Checker *checker = call->checker;
    if (call->built_in->detail == OF_ANYONE)
        return check_audience(checker, call->arguments.items[0]);
    return audience_of_roll(checker, argument_as(call, 0, checker->model.army));
}

Term *check_is_hidden(Call *call) {
    Checker *checker = call->checker;
    if (!checker->campaign) return truth(checker, false);
    Term *is_foreign = call_campaign(checker, "_is_foreign", PARTS(argument(call, 0, NULL)));
    return both(checker, for_purpose(checker, PURPOSE_VIEWS), is_foreign);
}

bool rules_out_view(Checker *checker, const Node *condition) {
    bool is_call = condition->kind == NODE_NAME || condition->kind == NODE_CALL;
    if (checker->campaign || !is_call || !span_in_library(condition->span)) return false;
    return text_among(condition->name, "_for_a_view _is_hidden");
}

// ---- Sides and places ----

Term *note_change_to_map(Checker *checker, const Field *field) {
    if (!checker->campaign) return NULL;
    const Type *owner = field->owner;
    bool is_on_map = owner == checker->model.side || owner == checker->model.place ||
                     owner == core_symbol(checker, "Road")->type;
    bool is_carried =
        span_in_library(field->node->span) && text_among(field->name, "allies holder siege_days");
    if (!is_on_map || is_carried) return NULL;
    const char *what = text_format(checker->arena, "a %s's `%s`", owner->name, field->name);
    Term *note = call_campaign(checker, "_note_change_to_map", PARTS(text_term(checker, what)));
    return when(checker, for_purpose(checker, PURPOSE_SAVES_ROSTER), note);
}

Symbols declared_sides(Checker *checker, Arena *arena) {
    Symbols sides = {0};
    EACH (variable, checker->model.variables) {
        const Node *start = symbol_node(*variable)->value;
        if (start->kind != NODE_NEW || span_in_library(start->span)) continue;
        const Symbol *type = find_symbol(checker, start->name, start->span.source, KIND(TYPE));
        if (type && type->type == checker->model.side) PUSH(arena, sides, *variable);
    }
    return sides;
}

Term *check_declared_sides(Call *call) {
    Checker *checker = call->checker;
    Terms names = {0};
    Symbols sides = declared_sides(checker, checker->arena);
    EACH (side, sides)
        add_step(checker, &names, text_term(checker, (*side)->name));
    return term_new(checker, TERM_LIST, nobody(checker)->type, names.count, names.items);
}
