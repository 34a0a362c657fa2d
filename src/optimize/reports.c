// Numbers the "sites" at which a script reports, and leaves out those that are not wanted, with
// whatever only they needed. See odds/exact/groups.h.
//
// Reports with the same fixed label are one site. So are all the copies of a report that has been
// inlined.
//
// A roll, or a step that can fail, usually stays even if its result is unused. But if another
// report needs it, then that report's own program will find any error in it, and this one can do
// without.
#include "optimize/passes.h"

static bool is_report_step(const Step *step) {
    return step->op == OP_YIELD && step->request == REQUEST_REPORT;
}

// ---- Numbering ----

static void number_report(Compiler *compiler, Map *known, Step *report) {
    Program *program = compiler->program;
    Site site = program->sites.items[report->site];
    Value label = report->args[REPORT_LABEL];
    Slot by_label[] = {label.constant, 0};
    Slot by_place[] = {site.span.start, (intptr_t)site.span.source + 1};
    int number = map_intern(compiler->arena, known, is_constant(label) ? by_label : by_place,
                            sizeof by_label);
    site.report = MIN(number, MOST_REPORT_SITES - 1);
    program->report_sites = MAX(program->report_sites, site.report + 1);
    report->site = program->sites.count;
    PUSH(compiler->program_arena, program->sites, site);
}

void number_reports(Compiler *compiler) {
    Map known = {0};
    EACH (procedure, compiler->procedures) {
        EACH (step, (*procedure)->steps) {
            if ((*procedure)->reached && is_report_step(step))
                number_report(compiler, &known, step);
        }
    }
}

// ---- Leaving out ----

// A journal has a result for every roll, so a program that replays one must make them all.
static bool can_be_left_to_others(const Compiler *compiler, const Step *step) {
    return step->op != OP_ROLL || !(compiler->purpose & PURPOSE_TAKES_RULINGS);
}

void leave_out_reports(Compiler *compiler) {
    StepList insistent = mark_steps_needed_for_results(compiler, can_be_left_to_others);
    EACH (step, insistent)
        (*step)->serves_a_report = (*step)->needed;
    EACH (procedure, compiler->procedures) {
        Steps *steps = &(*procedure)->steps;
        int kept = 0;
        EACH (step, *steps) {
            int site = compiler->program->sites.items[step->site].report;
            bool is_left_out =
                is_report_step(step) && compiler->reports_left_out & report_set(site);
            if (!is_left_out) steps->items[kept++] = *step;
        }
        steps->count = kept;
    }
}

bool leave_checks_to_others(Compiler *compiler) {
    StepList insistent = mark_steps_needed_for_results(compiler, can_be_left_to_others);
    bool changed = false;
    EACH (each, insistent) {
        Step *step = *each;
        if (step->needed || !step->serves_a_report) continue;
        step->must_run = false;
        changed = true;
    }
    return changed;
}
