#include "check/orders.h"

#include "check/battles.h"
#include "check/calls.h"
#include "check/expressions.h"
#include "check/functions.h"
#include "check/modifiers.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/types.h"

typedef struct {
    Lasting lasting;
    Term *amount;
} Duration;

typedef struct {
    const char *one, *many;
    Lasting lasting;
    int times;      // It is this many
    bool of_months; // months, or else days, clashes or battles.
} TimeUnit;

static const TimeUnit time_units[] = {
    {"clash", "clashes", LASTS_CLASHES, 1},
    {"battle", "battles", LASTS_BATTLES, 1},
    {"day", "days", LASTS_DAYS, 1},
    {"week", "weeks", LASTS_DAYS, 7},
    {"month", "months", LASTS_DAYS, 1, .of_months = true},
    {"year", "years", LASTS_DAYS, 12, .of_months = true},
};

static Term *refuse_unit(Checker *checker, const Node *node, bool calendar_only) {
    Speller speller = {.word = node->name};
    for (int i = 0; i < LENGTH(time_units); i++)
        speller_offer(&speller, time_units[i].many);
    const char *fix = text_format(checker->arena, "It can be %sdays, weeks, months or years.",
                                  calendar_only ? "" : "clashes, battles, ");
    if (speller.best) fix = text_format(checker->arena, "Did you mean `%s`?", speller.best);
    return refuse(checker, name_span(node), "`%s` is not a length of time\n%s", node->name, fix);
}

// The node is NULL where no length is written.
static Duration check_duration(Checker *checker, Node *node, bool calendar_only) {
    if (!node) return (Duration){LASTS_UNSTATED, integer(checker, 0)};
    if (!node->value) return (Duration){LASTS_FOREVER, integer(checker, 0)};
    Term *amount = check_as(checker, node->value, BASIC(checker, INT));
    for (const TimeUnit *unit = time_units; unit < time_units + LENGTH(time_units); unit++) {
        if (!text_equal(node->name, unit->one) && !text_equal(node->name, unit->many)) continue;
        if (unit->times > 1)
            amount = arithmetic(checker, OPERATOR_TIMES, amount, integer(checker, unit->times));
        if (unit->of_months)
            amount = arithmetic(checker, OPERATOR_TIMES, amount,
                                call_core(checker, "month_days", PARTS()));
        return (Duration){unit->lasting, amount};
    }
    return (Duration){LASTS_DAYS, refuse_unit(checker, node, calendar_only)};
}

Term *check_wait(Checker *checker, Node *node) {
    Duration duration = check_duration(checker, node->value, true);
    if (duration.lasting != LASTS_DAYS)
        return refuse(checker, name_span(node->value),
                      "`wait` takes days, weeks, months or years\nTo fight on, write `clash`.");
    return call_core(checker, "_wait", PARTS(duration.amount));
}

// Naming a modifier only to ask about it does not put it in any army's hands.
static Term *check_modifier(Checker *checker, Node *node, bool gives) {
    bool is_bare_name = node->kind == NODE_NAME && !find_local(checker, node->name);
    Symbol *symbol = is_bare_name ? find_member(checker, checker->model.modifier, node) : NULL;
    if (symbol) {
        symbol->in_use |= gives;
        return mention(checker, symbol, false);
    }
    checker->gives_any_modifier |= gives;
    Term *term = check_value(checker, node, checker->model.modifier);
    if (term->type == checker->model.tactic)
        return refuse(checker, node->span,
                      "`%s` is a tactic, not a modifier\nAn army `uses` a tactic.",
                      excerpt(checker, node));
    return term;
}

static Term *check_holding(Checker *checker, Node *holding, bool gives, Term *army,
                           Duration duration) {
    Type *text = BASIC(checker, TEXT);
    Term *lasting = integer(checker, duration.lasting);
    checker->holds_anything = true;
    checker->lastings[duration.lasting] = true;
    Term *named = holding->subject ? check_modifier(checker, holding->subject, true)
                                   : check_as(checker, holding->label, text);
    bool ends_with_battle = duration.lasting == LASTS_UNSTATED || duration.lasting == LASTS_CLASHES;
    bool is_timed = duration.lasting != LASTS_UNSTATED && duration.lasting != LASTS_FOREVER;
    bool drops_for_good = !gives && named->type == text;
    if (checker->scope->fought_out && ends_with_battle && !drops_for_good)
        return refuse(
            checker, holding->span,
            "this would end with the battle, which has already been fought, so it can do nothing\n"
            "Move it above the fighting. For later battles, put it after the closing `}`, or add a "
            "length such as `for 1 week`.");
    if (named->type != text)
        return call_core(
            checker, gives ? "_give" : "_drop",
            PARTS(army, coerce(checker, named, checker->model.modifier), lasting, duration.amount));
    if (gives && !holding->value)
        return refuse(checker, holding->span,
                      "a one-off modifier needs a value\n"
                      "Write it as `\"Stolen plans\" +50`. A declared modifier takes no quotes.");
    if (!gives && (holding->value || is_timed))
        return refuse(checker, holding->span,
                      "`drops` takes a one-off modifier away for good\n"
                      "Give its label alone, as in `drops \"Dysentery\"`.");
    if (!gives) return call_core(checker, "_drop_one_off", PARTS(army, named));
    checker->gives_one_offs = true;
    return call_core(checker, "_give_one_off",
                     PARTS(army, named, check_as(checker, holding->value, BASIC(checker, INT)),
                           lasting, duration.amount));
}

// A duration covers everything before it that has none of its own.
Term *give_all(Checker *checker, Term *army, Node *holdings, bool gives) {
    Terms steps = {0};
    army = keep(checker, &steps, army);
    for (Node *first = holdings; first;) {
        Node *last = first;
        while (!last->other && last->next)
            last = last->next;
        Duration duration = check_duration(checker, last->other, false);
        duration.amount = keep(checker, &steps, duration.amount);
        // A rule that is called after the fighting can be caught only as it runs.
        if (gives && first->span.source->kind == SOURCE_SCRIPT)
            add_step(checker, &steps,
                     call_core(checker, "_require_time_to_count",
                               PARTS(army, integer(checker, duration.lasting), duration.amount)));
        for (; first != last->next; first = first->next)
            add_step(checker, &steps, check_holding(checker, first, gives, army, duration));
    }
    return sequence(checker, &steps, nothing(checker));
}

Term *check_has_or_drops(Checker *checker, Node *node) {
    return give_all(checker, check_army(checker, node->subject), node->items,
                    node->kind == NODE_HAS);
}

Term *check_has(Checker *checker, Node *node) {
    Term *army = check_army(checker, node->subject);
    Term *named = check_modifier(checker, node->value, false);
    if (named->type->kind == TYPE_TEXT)
        return call_core(checker, "_has_one_off", PARTS(army, named));
    return call_core(checker, "_has", PARTS(army, coerce(checker, named, checker->model.modifier)));
}

Term *check_uses(Checker *checker, Node *node) {
    Term *army = check_army(checker, node->subject);
    Term *tactic = check_value(checker, node->value, checker->model.tactic);
    if (tactic->type == checker->model.modifier)
        return refuse(checker, node->value->span,
                      "`%s` is a modifier, not a tactic\nAn army `has` a modifier.",
                      excerpt(checker, node->value));
    return call_core(checker, "_use", PARTS(army, coerce(checker, tactic, checker->model.tactic)));
}

Term *check_does(Checker *checker, Node *node) {
    Term *hero = check_as(checker, node->subject, checker->model.hero);
    Symbol *action = find_symbol(checker, node->name, node->span.source, KIND(ACTION));
    if (action) return call_symbol(checker, action, node, hero, NULL);
    if (!find_symbol(checker, node->name, node->span.source, KIND(RULE)))
        return unknown_name(checker, node, "action", KIND(ACTION), NULL);
    return refuse(checker, name_span(node),
                  "`%s` is a rule, not an action\nCall it with a dot, as in `legion.%s(...)`.",
                  node->name, node->name);
}
