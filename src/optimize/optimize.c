// The order of the passes.
//
// Each round is sound by itself, and each feeds the next: once a field is seen never to change, the
// branches on it go, and with them the stores that made another field seem to.
#include "optimize/optimize.h"

#include "optimize/passes.h"
#include "optimize/verify.h"

static int rounds_wanted(const Compiler *compiler) {
    enum { MOST_ROUNDS = 8, ROUNDS_WITH_A_LOG = 2, VAST_PROGRAM = 200000 };
    int steps = 0;
    EACH (procedure, compiler->procedures)
        steps += (*procedure)->steps.count;
    // A vast script is mostly run once through, and a run that is read spends its time on the log.
    if (steps > VAST_PROGRAM) return 1;
    return compiler->purpose & PURPOSE_NARRATES ? ROUNDS_WITH_A_LOG : MOST_ROUNDS;
}

static bool is_hot(const Procedure *procedure) { return procedure->reached && !procedure->cold; }

static bool run_round(Compiler *compiler) {
    bool changed = false;
    survey_locations(compiler);
    promote_globals(compiler);
    verify(compiler, "promote_globals");

    EACH (procedure, compiler->procedures) {
        if (is_hot(*procedure)) changed |= simplify(compiler, *procedure);
    }
    verify(compiler, "simplify");

    changed |= eliminate_dead_code(compiler);
    verify(compiler, "eliminate_dead_code");

    EACH (procedure, compiler->procedures) {
        if ((*procedure)->reached) changed |= tidy_jumps(compiler, *procedure);
    }
    verify(compiler, "tidy_jumps");
    return changed;
}

static void run_rounds(Compiler *compiler) {
    int rounds = rounds_wanted(compiler);
    while (rounds > 0 && run_round(compiler))
        rounds--;
}

static void keep_wanted_reports(Compiler *compiler) {
    enum { MOST_TURNS = 3 };
    leave_out_reports(compiler);
    if (!(compiler->purpose & PURPOSE_OPTIMIZES)) return;
    // Each turn can leave a branch with nothing to choose, and so free what that branch read.
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        if (!leave_checks_to_others(compiler) && turn > 0) return;
        run_rounds(compiler);
    }
}

static void prepare_for_exact_odds(Compiler *compiler) {
    number_reports(compiler);
    if (compiler->reports_left_out) keep_wanted_reports(compiler);
    bool may_forget =
        compiler->purpose & PURPOSE_OPTIMIZES && compiler->purpose & PURPOSE_FORGETS_SUMS;
    if (may_forget && forget_unread_sums(compiler)) {
        verify(compiler, "forget_unread_sums");
        compiler->program->forgets_sums = true;
        run_rounds(compiler);
    }
    survey_locations(compiler);
    EACH (procedure, compiler->procedures) {
        if (!(*procedure)->reached) continue;
        keep_less_in_lists(compiler, *procedure);
        add_traces(compiler, *procedure);
    }
    verify(compiler, "add_traces");
}

static void replace_branches_with_lookups(Compiler *compiler) {
    EACH (procedure, compiler->procedures) {
        if (!is_hot(*procedure)) continue;
        make_lookups(compiler, *procedure);
        tidy_jumps(compiler, *procedure);
    }
    verify(compiler, "make_lookups");
}

void optimize(Compiler *compiler) {
    bool optimizes = compiler->purpose & PURPOSE_OPTIMIZES;
    verify(compiler, "lower");
    if (optimizes) run_rounds(compiler);

    // Exact odds tell a roll's results apart by the branches that they take, so those must stay.
    if (compiler->purpose & PURPOSE_EXACT_ODDS) {
        prepare_for_exact_odds(compiler);
        return;
    }
    if (optimizes) replace_branches_with_lookups(compiler);
    survey_locations(compiler);
}
