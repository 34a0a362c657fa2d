#include "check/effects.h"

#include "check/names.h"
#include "check/narration.h"
#include "check/obligations.h"
#include "check/tasks.h"

static unsigned effects_of_request(Request request) {
    switch (request) {
    case REQUEST_EVENT: return EFFECT_NARRATES;
    case REQUEST_REPORT: return EFFECT_REPORTS;
    case REQUEST_ASK: return EFFECT_ASKS;
    default: return EFFECT_CHANGES;
    }
}

unsigned own_effects(const Term *term) {
    switch (term->kind) {
    case TERM_VARIABLE:
        return EFFECT_READS | (term->variable->holds_battle ? EFFECT_READS_BATTLE : 0);
    case TERM_SET_VARIABLE:
    case TERM_SET_FIELD:
    case TERM_SWITCH_TASK:
    case TERM_HALT: return EFFECT_CHANGES;
    case TERM_ROLL: return EFFECT_ROLLS;
    case TERM_FAIL: return EFFECT_FAILS;
    case TERM_CALL: return term->function->effects;
    case TERM_REQUEST: return effects_of_request(term->request);
    default: return 0;
    }
}

unsigned term_effects(const Term *term) {
    unsigned effects = own_effects(term);
    for (int i = 0; i < term->count; i++)
        effects |= term->parts[i] ? term_effects(term->parts[i]) : 0;
    return effects;
}

// Short of this, a number can be added up or multiplied by any figure in the books without
// overflowing.
static const int64_t VAST = INT64_C(1) << 40;

static bool is_vast(int64_t value) { return value > VAST || value < -VAST; }

static bool is_vast_constant(const Term *term) {
    if (term->kind == TERM_NUMBER)
        return is_vast(term->number->numerator) || is_vast(term->number->denominator);
    return term->kind == TERM_CONSTANT && is_vast(term->value);
}

// The others come to no instruction of their own, or seldom do.
static bool takes_work(const Term *term) {
    bool is_a_name = term->kind == TERM_LOCAL || term->kind == TERM_LET;
    return !is_constant_term(term) && !is_a_name && term->kind != TERM_LIST &&
           term->kind != TERM_BLOCK;
}

// False if it had them all already.
static bool add_effects(Function *function, unsigned effects) {
    if (function->is_task) {
        function->waits |= (effects & EFFECT_WAITS) != 0;
        effects &= ~(unsigned)EFFECT_WAITS;
    }
    bool has_more = effects & ~function->effects;
    function->effects |= effects;
    function->acts = function->effects & (EFFECT_ACTS | EFFECT_NARRATES);
    return has_more;
}

static void survey(Checker *checker, Function *function, const Term *term) {
    checker->model.has_vast_numbers |= is_vast_constant(term) && !span_in_library(term->span);
    if (takes_work(term)) function->weight++;
    add_effects(function, own_effects(term));
    if (term->kind == TERM_CALL) PUSH(checker->arena, term->function->callers, function);
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i]) survey(checker, function, term->parts[i]);
    }
}

static void spread_effects(Checker *checker) {
    Model *model = &checker->model;
    VEC(Function *) changed = {0};
    EACH (function, model->functions) {
        (*function)->callers.count = 0;
        (*function)->weight = 0;
    }
    EACH (function, model->functions) {
        if ((*function)->body) survey(checker, *function, (*function)->body);
        if ((*function)->effects) PUSH(checker->arena, changed, *function);
    }
    while (changed.count > 0) {
        const Function *callee = changed.items[--changed.count];
        EACH (caller, callee->callers) {
            if (add_effects(*caller, callee->effects)) PUSH(checker->arena, changed, *caller);
        }
    }
}

void settle_effects(Checker *checker) {
    core_symbol(checker, "_battle")->holds_battle = true;
    Symbol *clash = core_symbol(checker, "clash");
    if (clash->entry) clash->entry->effects |= EFFECT_CLASHES;
    Symbol *wait = core_symbol(checker, "_wait");
    if (wait->entry) wait->entry->effects |= EFFECT_WAITS;
    spread_effects(checker);
    settle_tasks(checker);
    if (!checker->problems->list.count && mark_failures_in_log(checker)) spread_effects(checker);
    check_obligations(checker);
}
