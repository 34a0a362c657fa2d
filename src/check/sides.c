#include "check/sides.h"

#include "check/functions.h"
#include "check/hooks.h"
#include "check/names.h"
#include "check/terms.h"

// ---- Leaving sides out until they are wanted ----

static void await_sides(Checker *checker) {
    Function *function = checker->scope->function;
    bool is_noted = checker->awaiting_sides.count > 0 && LAST(checker->awaiting_sides) == function;
    if (!is_noted) PUSH(checker->arena, checker->awaiting_sides, function);
}

Term *check_has_sides(Call *call) {
    Checker *checker = call->checker;
    if (!checker->has_sides) await_sides(checker);
    if (!checker->has_sides || call->built_in->detail == SIDES_EVER)
        return truth(checker, checker->has_sides);
    return read_variable(checker, core_symbol(checker, "_sides_are_formed"), call->node);
}

bool rules_out_sides(Checker *checker, const Node *condition) {
    if (checker->has_sides || condition->kind != NODE_NAME || !span_in_library(condition->span))
        return false;
    if (!text_among(condition->name, "_has_sides _may_have_sides")) return false;
    await_sides(checker);
    return true;
}

bool recheck_for_sides(Checker *checker) {
    if (!checker->has_sides) return false;
    bool is_first_time = !checker->model.recheck_readiness;
    if (is_first_time) {
        checker->model.recheck_readiness =
            entry_of(checker, core_symbol(checker, "_recheck_readiness"));
        require(checker, checker->model.recheck_readiness);
    }
    while (checker->awaiting_sides.count > 0)
        check_again(checker, POP(checker->awaiting_sides));
    return is_first_time;
}

// ---- Watching readiness ----
//
// `foe_of` counts along a side's ready armies, and asking each of them every time would make a
// large battle quadratic. So a side keeps note of which are ready. `ready` can be overridden to
// depend on anything, but nearly always it reads just a few of the army's own fields. Then each
// change to one of those brings the note up to date. Otherwise the side does ask them all.

typedef struct {
    Checker *checker;
    VEC(Field *) fields;
    Map visited; // Functions.
} Survey;

static bool holds_records(const Type *type) {
    if (!type) return false;
    return type->kind == TYPE_RECORD || holds_records(type->key) || holds_records(type->item);
}

// With no variable read and no field that leads to a record, the only army in reach is the one that
// was asked about.
static bool reads_only_own_fields(Survey *survey, const Term *term) {
    Arena *arena = survey->checker->arena;
    if (term->kind == TERM_NEW || (term->kind == TERM_FIELD && holds_records(term->type)))
        return false;
    if (term->kind == TERM_FIELD) PUSH(arena, survey->fields, term->field);
    if (term->kind == TERM_CALL && !map_get_pointer(&survey->visited, term->function)) {
        map_set_pointer(arena, &survey->visited, term->function, survey);
        if (!reads_only_own_fields(survey, term->function->body)) return false;
    }
    for (int i = 0; i < term->count; i++) {
        if (term->parts[i] && !reads_only_own_fields(survey, term->parts[i])) return false;
    }
    return true;
}

static void watch_readiness(Checker *checker) {
    const Function *ready = entry_of(checker, core_symbol(checker, "ready"));
    Survey survey = {checker};
    checker->watches_readiness = !ready->effects && reads_only_own_fields(&survey, ready->body);
    EACH (field, survey.fields)
        (*field)->decides_readiness = checker->watches_readiness;
}

// ---- Whether a system of the script's own would leave armies out ----

static bool uses_the_lists(Checker *checker) {
    static const char *const names[] = {"attackers", "defenders", "allies_of", "foes_of"};
    for (int i = 0; i < LENGTH(names); i++) {
        const Field *field = core_field(checker, checker->model.battle, names[i]);
        if (core_symbol(checker, names[i])->uses > 0 || (field && field->is_read_by_script))
            return true;
    }
    return false;
}

void settle_sides(Checker *checker) {
    if (!checker->has_sides || checker->problems->list.count > 0) return;
    checker->system_knows_sides |= uses_the_lists(checker);
    watch_readiness(checker);
}
