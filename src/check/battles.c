// The statements about battles, armies and time. Each becomes a call to a rule in core.fray, where its meaning is.
#include "check/checker.h"

static Term *check_army(Checker *checker, Node *node) { return check_as(checker, node, checker->model.army); }

// -1 for a statement that does not start its line.
static int indentation_of(const Node *node) {
    const char *text = node->span.source->text;
    int start = node->span.start;
    while (start > 0 && (text[start - 1] == ' ' || text[start - 1] == '\t')) start--;
    return start == 0 || text[start - 1] == '\n' ? node->span.start - start : -1;
}

Term *check_battle(Checker *checker, Node *node) {
    Scope *scope = checker->scope;
    if (scope->in_battle)
        return refuse(checker, node->label->span,
                      "a battle cannot start inside another\nClose the first one with `}` before this line.");
    if (!checker->first_battle && !span_in_library(node->span)) checker->first_battle = node;
    checker->here.end = node->other->span.end;
    Term *name = check_as(checker, node->label, BASIC(checker, TEXT)), *attacker = check_army(checker, node->subject),
         *defender = check_army(checker, node->other);
    if (attacker->kind == TERM_VARIABLE && defender->kind == TERM_VARIABLE &&
        attacker->variable == defender->variable) {
        refuse(checker, node->other->span,
               "an army cannot attack itself\nName another army here, or split this one first.");
    }
    if (!node->value && node->next && indentation_of(node->next) > indentation_of(node) && indentation_of(node) >= 0) {
        refuse(checker, node->next->span,
               "this is indented as if it were part of the battle, which has no `{ }` and is already over\nEnd the "
               "`battle` line with `{`, and put `}` after its last statement.");
    }
    bool broken_before = scope->broken;
    scope->broken = false;
    scope->in_battle = true;
    Term *body = node->value ? check_block(checker, node->value) : call_core(checker, "fight", PARTS());
    scope->in_battle = false;
    oblige(checker, MUST_CLASH, body,
           "nobody ever fights in this battle\nEnd its body with `fight`, or use `clash` for one combat roll.");
    scope->broken |= broken_before;
    Term *fought = term_new(checker, TERM_BLOCK, BASIC(checker, NOTHING),
                            PARTS(body, call_core(checker, "_finish_battle", PARTS())));
    return when(checker, call_core(checker, "_begin_battle", PARTS(name, attacker, defender)), fought);
}

static bool is_call_of_fight(Checker *checker, const Node *statement) {
    if (statement->kind != NODE_EXPRESSION) return false;
    const Node *call = statement->value;
    if ((call->kind != NODE_NAME && call->kind != NODE_CALL) || !text_equal(call->name, "fight")) return false;
    const Symbol *fight = core_symbol(checker, "fight");
    return fight->layers.count == 1 && find_symbol(checker, "fight", call->span.source, ANY_KIND) == fight;
}

static bool can_break(const Node *statement) {
    if (!statement) return false;
    if (statement->kind == NODE_BREAK) return true;
    if (statement->kind == NODE_IF) return can_break(statement->value) || can_break(statement->other);
    if (statement->kind != NODE_BLOCK) return false;
    EACH_NODE (inner, statement->items) {
        if (can_break(inner)) return true;
    }
    return false;
}

Term *note_fought_out(Checker *checker, const Node *statement) {
    if (!checker->scope->in_battle || !statement->next) return NULL;
    bool is_endless_phases = statement->kind == NODE_PHASES && !statement->condition && !can_break(statement->value);
    if (!is_endless_phases && !is_call_of_fight(checker, statement)) return NULL;
    checker->scope->fought_out = true;
    return call_core(checker, "_note_fought_out", PARTS());
}

Term *stop_if_battle_over(Checker *checker) {
    Loop *loop = checker->scope->loop;
    while (loop && !loop->phases) loop = loop->outer;
    return loop ? when(checker, call_core(checker, "_battle_is_over", PARTS()), leave_loop(checker, TERM_BREAK, loop))
                : NULL;
}

Term *check_phases(Checker *checker, Node *node) {
    Type *whole = BASIC(checker, INT);
    Terms steps = {0};
    checker->here.end = node->value->span.start;
    Term *most = node->condition ? keep(checker, &steps, check_as(checker, node->condition, whole)) : NULL;
    Local *done = local_new(checker, "", whole);
    add_step(checker, &steps, local_term(checker, TERM_LET, done, PARTS(integer(checker, 0))));
    Term *going = negation(checker, call_core(checker, "_battle_is_over", PARTS()));
    if (most) going = both(checker, compare(checker, OP_JUMP_LESS, read_local(checker, done), most), going);
    // The count is Fray's own, so that it costs nothing unless the script reads `phase`.
    Span here = checker->here;
    checker->here = (Span){0};
    Term *count = local_term(checker, TERM_SET_LOCAL, done,
                             PARTS(operation(checker, OP_ADD, whole, read_local(checker, done), integer(checker, 1))));
    checker->here = here;
    Term *loop = local_term(checker, TERM_WHILE, supply_local(checker, "phase", whole), PARTS(going, NULL));
    Term *body = check_loop_body(checker, loop, node->value, true);
    if (!span_in_library(node->span))
        oblige(checker, MUST_CLASH, body,
               "nobody ever fights in these phases\nPut `clash` among them. To just fight to the end, write `fight`.");
    Term *phase = local_term(checker, TERM_LET, loop->local, PARTS(read_local(checker, done)));
    return sequence(checker, &steps,
                    finish_loop(checker, loop, term_new(checker, TERM_BLOCK, loop->type, PARTS(count, phase, body))));
}

typedef struct {
    Lasting lasting;
    Term *amount;
} Duration;

static Duration check_duration(Checker *checker, Node *node, bool calendar) {
    static const struct {
        const char *one, *many;
        Lasting lasting;
        int days, months;
    } units[] = {{"clash", "clashes", LASTS_CLASHES, 0, 0}, {"battle", "battles", LASTS_BATTLES, 0, 0},
                 {"day", "days", LASTS_DAYS, 1, 0},         {"week", "weeks", LASTS_DAYS, 7, 0},
                 {"month", "months", LASTS_DAYS, 1, 1},     {"year", "years", LASTS_DAYS, 12, 1}};
    if (!node || !node->value) return (Duration){node ? LASTS_FOREVER : LASTS_UNSTATED, integer(checker, 0)};
    Term *amount = check_as(checker, node->value, BASIC(checker, INT));
    Speller speller = {.word = node->name};
    for (int i = 0; i < LENGTH(units); i++) {
        speller_offer(&speller, units[i].many);
        if (!text_equal(node->name, units[i].one) && !text_equal(node->name, units[i].many)) continue;
        if (units[i].days > 1) amount = arithmetic(checker, OPERATOR_TIMES, amount, integer(checker, units[i].days));
        if (units[i].months)
            amount = arithmetic(checker, OPERATOR_TIMES, amount, call_core(checker, "month_days", PARTS()));
        return (Duration){units[i].lasting, amount};
    }
    const char *fix = speller.best ? text_format(checker->arena, "Did you mean `%s`?", speller.best)
                                   : text_format(checker->arena, "It can be %sdays, weeks, months or years.",
                                                 calendar ? "" : "clashes, battles, ");
    return (Duration){LASTS_DAYS,
                      refuse(checker, name_span(node), "`%s` is not a length of time\n%s", node->name, fix)};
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
    Symbol *symbol = node->kind == NODE_NAME && !find_local(checker, node->name)
                         ? find_member(checker, checker->model.modifier, node)
                         : NULL;
    if (symbol) symbol->in_use |= gives;
    if (symbol) return mention(checker, symbol, false);
    checker->gives_any_modifier |= gives;
    Term *term = check_value(checker, node, checker->model.modifier);
    if (term->type == checker->model.tactic)
        return refuse(checker, node->span, "`%s` is a tactic, not a modifier\nAn army `uses` a tactic.",
                      excerpt(checker, node));
    return term;
}

static Term *check_holding(Checker *checker, Node *holding, bool gives, Term *army, Duration duration) {
    Type *text = BASIC(checker, TEXT);
    Term *lasting = integer(checker, duration.lasting);
    checker->lastings[duration.lasting] = checker->lastings[LASTS_UNSTATED] = true;
    Term *named =
        holding->subject ? check_modifier(checker, holding->subject, true) : check_as(checker, holding->label, text);
    bool ends_with_battle = duration.lasting == LASTS_UNSTATED || duration.lasting == LASTS_CLASHES;
    bool drops_for_good = !gives && named->type == text;
    if (checker->scope->fought_out && ends_with_battle && !drops_for_good)
        return refuse(
            checker, holding->span,
            "this would end with the battle, which has already been fought, so it can do nothing\nMove it above "
            "the fighting. For later battles, put it after the closing `}`, or add a length such as `for 1 week`.");
    if (named->type != text)
        return call_core(checker, gives ? "_give" : "_drop",
                         PARTS(army, coerce(checker, named, checker->model.modifier), lasting, duration.amount));
    if (gives && !holding->value)
        return refuse(checker, holding->span,
                      "a one-off modifier needs a value\nWrite it as `\"Stolen plans\" +50`. A declared modifier takes "
                      "no quotes.");
    if (!gives && (holding->value || duration.lasting > LASTS_FOREVER))
        return refuse(
            checker, holding->span,
            "`drops` takes a one-off modifier away for good\nGive its label alone, as in `drops \"Dysentery\"`.");
    if (!gives) return call_core(checker, "_drop_one_off", PARTS(army, named));
    checker->gives_one_offs = true;
    return call_core(
        checker, "_give_one_off",
        PARTS(army, named, check_as(checker, holding->value, BASIC(checker, INT)), lasting, duration.amount));
}

// A duration covers everything before it that has none of its own.
Term *give_all(Checker *checker, Term *army, Node *holdings, bool gives) {
    Terms steps = {0};
    army = keep(checker, &steps, army);
    for (Node *first = holdings; first;) {
        Node *last = first;
        while (!last->other && last->next) last = last->next;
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
    return give_all(checker, check_army(checker, node->subject), node->items, node->kind == NODE_HAS);
}

Term *check_has(Checker *checker, Node *node) {
    Term *army = check_army(checker, node->subject), *named = check_modifier(checker, node->value, false);
    if (named->type->kind == TYPE_TEXT) return call_core(checker, "_has_one_off", PARTS(army, named));
    return call_core(checker, "_has", PARTS(army, coerce(checker, named, checker->model.modifier)));
}

Term *check_uses(Checker *checker, Node *node) {
    Term *army = check_army(checker, node->subject), *tactic = check_value(checker, node->value, checker->model.tactic);
    if (tactic->type == checker->model.modifier)
        return refuse(checker, node->value->span, "`%s` is a modifier, not a tactic\nAn army `has` a modifier.",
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
                  "`%s` is a rule, not an action\nCall it with a dot, as in `legion.%s(...)`.", node->name, node->name);
}
