#include "check/obligations.h"

#include "check/effects.h"
#include "check/terms.h"

static const Term *culprit(const Term *term, unsigned effects) {
    if (own_effects(term) & effects) return term;
    for (int i = 0; i < term->count; i++) {
        const Term *found = term->parts[i] ? culprit(term->parts[i], effects) : NULL;
        if (found) return found;
    }
    return NULL;
}

static const char *deed_of(unsigned effects) {
    if (effects & EFFECT_ROLLS) return "rolls dice";
    if (effects & EFFECT_ASKS) return "asks a question";
    if (effects & EFFECT_CHANGES) return "changes something";
    if (effects & EFFECT_REPORTS) return "makes a report";
    return "can change as the script runs";
}

static const char *fix_for(Demand demand) {
    if (demand == MUST_BE_CONSTANT) return "For a value that is rolled or that varies, use `let`.";
    if (demand == MUST_ONLY_NARRATE)
        return "It is left out when nobody reads the log. Do that in an ordinary rule.";
    return "Do that beforehand and keep the result in a field or a variable. A one-off such as "
           "`legion has \"Luck\" +d6` is rolled once, when given.";
}

static void check_stillness(Checker *checker, const Obligation *obligation) {
    bool must_be_constant = obligation->demand == MUST_BE_CONSTANT;
    const Term *term =
        culprit(obligation->term, must_be_constant ? EFFECT_ACTS | EFFECT_READS : EFFECT_ACTS);
    if (!term) return;
    Span span = term->span.source ? term->span : obligation->span;
    refuse(checker, span, "`%s` %s, and %s %s\n%s", span_excerpt(checker->arena, span),
           deed_of(own_effects(term)), obligation->what,
           must_be_constant ? "must be a constant" : "may not", fix_for(obligation->demand));
}

// A modifier that is given where nobody fights can never count, so that is no use of it.
static void discount_modifiers(Checker *checker, const Term *term) {
    const Type *modifier = checker->model.modifier;
    if (term->kind == TERM_CONSTANT && term->type == modifier && term->value > 0)
        modifier->members.items[term->value - 1]->uses--;
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i]) discount_modifiers(checker, term->parts[i]);
    }
}

static void check_clashes(Checker *checker, const Obligation *obligation) {
    if (term_effects(obligation->term) & EFFECT_CLASHES) return;
    refuse(checker, obligation->span, "%s", obligation->what);
    discount_modifiers(checker, obligation->term);
}

void oblige(Checker *checker, Demand demand, Term *term, const char *what) {
    if (!checker->scope->broken)
        PUSH(checker->arena, checker->obligations, {demand, term, what, checker->here});
}

void check_obligations(Checker *checker) {
    EACH (obligation, checker->obligations) {
        if (obligation->demand == MUST_CLASH)
            check_clashes(checker, obligation);
        else
            check_stillness(checker, obligation);
    }
    checker->obligations.count = 0;
}
