// Works out what each function can do, through any chain of calls, and enforces what depends on that.
#include "check/checker.h"

static unsigned effects_of_request(Request request) {
    switch (request) {
    case REQUEST_EVENT: return EFFECT_NARRATES;
    case REQUEST_REPORT: return EFFECT_REPORTS;
    case REQUEST_ASK: return EFFECT_ASKS;
    default: return EFFECT_CHANGES;
    }
}

static unsigned own_effects(const Term *term) {
    switch (term->kind) {
    case TERM_VARIABLE: return EFFECT_READS | (term->variable->holds_battle ? EFFECT_READS_BATTLE : 0);
    case TERM_SET_VARIABLE:
    case TERM_SET_FIELD:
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
    for (int i = 0; i < term->count; i++) effects |= term->parts[i] ? term_effects(term->parts[i]) : 0;
    return effects;
}

// Short of this, a number can be added up or multiplied by any figure in the books without overflowing.
static const int64_t VAST = INT64_C(1) << 40;

static bool is_vast(int64_t value) { return value > VAST || value < -VAST; }

static bool is_vast_constant(const Term *term) {
    if (term->kind == TERM_NUMBER) return is_vast(term->number->numerator) || is_vast(term->number->denominator);
    return term->kind == TERM_CONSTANT && is_vast(term->value);
}

// The others come to no instruction of their own, or seldom do.
static bool takes_work(const Term *term) {
    bool is_a_name = term->kind == TERM_LOCAL || term->kind == TERM_LET;
    return !is_constant_term(term) && !is_a_name && term->kind != TERM_LIST && term->kind != TERM_BLOCK;
}

static void survey(Checker *checker, Function *function, const Term *term) {
    checker->model.has_vast_numbers |= is_vast_constant(term) && !span_in_library(term->span);
    if (takes_work(term)) function->weight++;
    function->effects |= own_effects(term);
    if (term->kind == TERM_CALL) PUSH(checker->arena, term->function->callers, function);
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i]) survey(checker, function, term->parts[i]);
    }
}

static void spread_effects(Checker *checker) {
    Model *model = &checker->model;
    VEC(Function *) changed = {0};
    EACH (function, model->functions) (*function)->callers.count = (*function)->weight = 0;
    EACH (function, model->functions) {
        if ((*function)->body) survey(checker, *function, (*function)->body);
        if ((*function)->effects) PUSH(checker->arena, changed, *function);
    }
    while (changed.count > 0) {
        const Function *callee = changed.items[--changed.count];
        EACH (caller, callee->callers) {
            if (!(callee->effects & ~(*caller)->effects)) continue;
            (*caller)->effects |= callee->effects;
            PUSH(checker->arena, changed, *caller);
        }
    }
}

// ---- Narration, which is left out when nobody reads the log ----

// An override or a hook may have made a rule do more than it was declared to, and then it must run.
static const unsigned MUST_RUN = EFFECT_ACTS | EFFECT_FAILS_IN_LOG;

bool only_narrates(const Function *function) {
    bool is_declared_so = function->symbol && symbol_node(function->symbol)->is_narration;
    return is_declared_so && !(function->effects & MUST_RUN);
}

// Here the statement's arguments are left out too. They could fail, so that is done only in the
// library, whose own cannot.
bool is_skippable_narration(const Term *statement) {
    if (statement->type->kind != TYPE_NOTHING || !statement->span.source || !span_in_library(statement->span))
        return false;
    const Term *last = statement->ends_in_call ? statement->parts[statement->count - 1] : statement;
    bool sends_event = last->kind == TERM_REQUEST && last->request == REQUEST_EVENT;
    bool calls_narrator = last->kind == TERM_CALL && only_narrates(last->function);
    return (sends_event || calls_narrator) && !(term_effects(statement) & MUST_RUN);
}

typedef VEC(Function *) Functions;

static void find_unread_calls(Checker *checker, const Term *term, Functions *found) {
    if (is_skippable_narration(term)) return;
    if (term->kind == TERM_CALL && !term->function->runs_unread && !only_narrates(term->function)) {
        term->function->runs_unread = true;
        PUSH(checker->arena, *found, term->function);
    }
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i]) find_unread_calls(checker, term->parts[i], found);
    }
}

static bool operation_can_be_refused(const Term *term) {
    const Term *first = term->parts[0];
    const Term *last = term->parts[term->count - 1];
    if (term->opcode == OP_ITEM) {
        bool is_enum_label = first->kind == TERM_CALL && !first->function->node;
        return !is_enum_label;
    }
    bool divides = opcode_has(term->opcode, OP_DIVIDES);
    bool divisor_is_safe = (last->kind == TERM_CONSTANT && last->value != 0) ||
                           (last->kind == TERM_NUMBER && last->number->numerator != 0);
    return divides && !divisor_is_safe;
}

static bool can_fail_by_itself(const Term *term) {
    if (term->kind == TERM_FAIL || (term->kind == TERM_OPERATION && operation_can_be_refused(term))) return true;
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i] && can_fail_by_itself(term->parts[i])) return true;
    }
    return false;
}

// A script's override of a rule such as `army_notes` is reached only through narration. If it can fail, that narration
// must run under every command, or `run` would stop where `odds` did not. True if it found any new ones.
static bool mark_failures_in_log(Checker *checker) {
    Functions suspects = {0};
    EACH (each, checker->model.functions) {
        Function *function = *each;
        bool is_own = function->body && !span_in_library(function->span) && function != checker->model.top;
        bool is_settled = function->runs_unread || function->effects & EFFECT_FAILS_IN_LOG;
        if (is_own && !is_settled && can_fail_by_itself(function->body)) PUSH(checker->arena, suspects, function);
    }
    if (suspects.count == 0) return false;

    Functions reached = {0};
    EACH (function, checker->model.functions) (*function)->runs_unread = false;
    PUSH(checker->arena, reached, checker->model.top);
    for (int i = 0; i < reached.count; i++) {
        if (reached.items[i]->body) find_unread_calls(checker, reached.items[i]->body, &reached);
    }
    bool found = false;
    EACH (suspect, suspects) {
        if ((*suspect)->runs_unread) continue;
        (*suspect)->effects |= EFFECT_FAILS_IN_LOG;
        found = true;
    }
    return found;
}

// ---- Obligations ----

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
    if (demand == MUST_ONLY_NARRATE) return "It is left out when nobody reads the log. Do that in an ordinary rule.";
    return "Do that beforehand and keep the result in a field or a variable. A one-off such as "
           "`legion has \"Luck\" +d6` is rolled once, when given.";
}

static void check_stillness(Checker *checker, const Obligation *obligation) {
    bool must_be_constant = obligation->demand == MUST_BE_CONSTANT;
    const Term *term = culprit(obligation->term, must_be_constant ? EFFECT_ACTS | EFFECT_READS : EFFECT_ACTS);
    if (!term) return;
    Span span = term->span.source ? term->span : obligation->span;
    refuse(checker, span, "`%s` %s, and %s %s\n%s", span_excerpt(checker->arena, span), deed_of(own_effects(term)),
           obligation->what, must_be_constant ? "must be a constant" : "may not", fix_for(obligation->demand));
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

void settle_effects(Checker *checker) {
    core_symbol(checker, "_battle")->holds_battle = true;
    Symbol *clash = core_symbol(checker, "clash");
    if (clash->entry) clash->entry->effects |= EFFECT_CLASHES;
    spread_effects(checker);
    if (!checker->problems->list.count && mark_failures_in_log(checker)) spread_effects(checker);
    EACH (obligation, checker->obligations) {
        if (obligation->demand == MUST_CLASH)
            check_clashes(checker, obligation);
        else
            check_stillness(checker, obligation);
    }
    checker->obligations.count = 0;
}
