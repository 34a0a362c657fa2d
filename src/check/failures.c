#include "check/failures.h"

#include "builtins/builtins.h"

static bool is_nonzero_constant(const Term *term) {
    if (term->kind == TERM_NUMBER) return term->number->numerator != 0;
    return term->kind == TERM_CONSTANT && term->value != 0;
}

static Failure builtin_failure(BuiltinId id) {
    int flags = builtins[id].flags;
    if (flags & BUILTIN_FAILS) return FAILS_BY_MISTAKE;
    if (!(flags & BUILTIN_FAILS_OUT_OF_RANGE)) return NEVER_FAILS;
    return flags & BUILTIN_IN_PLACE ? FAILS_BY_POSITION : FAILS_BY_OVERFLOW;
}

Failure failure_of(const Term *term) {
    if (term->kind == TERM_BUILTIN) return builtin_failure(term->builtin);
    assert(term->kind == TERM_OPERATION);
    if (!opcode_has(term->opcode, OP_CAN_FAIL)) return NEVER_FAILS;
    if (term->opcode == OP_ITEM) {
        const Term *list = term->parts[0];
        bool is_enum_label = list->kind == TERM_CALL && !list->function->node;
        return is_enum_label ? NEVER_FAILS : FAILS_BY_POSITION;
    }
    bool may_divide_by_zero =
        opcode_has(term->opcode, OP_DIVIDES) && !is_nonzero_constant(term->parts[1]);
    return may_divide_by_zero ? FAILS_BY_MISTAKE : FAILS_BY_OVERFLOW;
}

bool must_run(const Model *model, const Term *term) {
    Failure failure = failure_of(term);
    if (failure == NEVER_FAILS) return false;
    bool is_trusted = span_in_library(term->span) && !model->has_vast_numbers;
    return failure == FAILS_BY_MISTAKE || !is_trusted;
}
