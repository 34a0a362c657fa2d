#include "check/narration.h"

#include "check/failures.h"

// An override or a hook may have made a rule do more than it was declared to, and then it must run.
static const unsigned MUST_RUN = EFFECT_ACTS | EFFECT_FAILS_IN_LOG;

bool only_narrates(const Function *function) {
    bool is_declared_so = function->symbol && symbol_node(function->symbol)->is_narration;
    return is_declared_so && !(function->effects & MUST_RUN);
}

// Here the statement's arguments are left out too. They could fail, so that is done only in the
// library, whose own cannot.
bool is_skippable_narration(const Term *statement) {
    if (statement->type->kind != TYPE_NOTHING || !statement->span.source ||
        !span_in_library(statement->span))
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

// Nearly all narration adds something up, so here an overflow counts only if one is in sight.
static bool operation_can_fail(const Model *model, const Term *term) {
    if (term->kind != TERM_OPERATION && term->kind != TERM_BUILTIN) return false;
    Failure failure = failure_of(term);
    return failure == FAILS_BY_OVERFLOW ? model->has_vast_numbers : failure != NEVER_FAILS;
}

static bool can_fail_by_itself(const Model *model, const Term *term) {
    if (term->kind == TERM_FAIL || operation_can_fail(model, term)) return true;
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i] && can_fail_by_itself(model, term->parts[i])) return true;
    }
    return false;
}

bool mark_failures_in_log(Checker *checker) {
    Functions suspects = {0};
    EACH (each, checker->model.functions) {
        Function *function = *each;
        bool is_own =
            function->body && !span_in_library(function->span) && function != checker->model.top;
        bool is_settled = function->runs_unread || function->effects & EFFECT_FAILS_IN_LOG;
        if (is_own && !is_settled && can_fail_by_itself(&checker->model, function->body))
            PUSH(checker->arena, suspects, function);
    }
    if (suspects.count == 0) return false;

    Functions reached = {0};
    EACH (function, checker->model.functions)
        (*function)->runs_unread = false;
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
