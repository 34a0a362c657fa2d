// Numbers the "sites" at which a script reports, and leaves out those that are not wanted, so that
// whatever only they needed is dead. See odds/exact/groups.h.
//
// Reports with the same fixed label are one site. So are all the copies of a report that has been
// inlined.
#include "optimize/passes.h"

static int number_of_site(Compiler *compiler, Map *known, const Step *report) {
    Value label = report->args[REPORT_LABEL];
    Span span = compiler->program->sites.items[report->site].span;
    Slot by_label[] = {label.constant, 0};
    Slot by_place[] = {span.start, (intptr_t)span.source + 1};
    const Slot *key = is_constant(label) ? by_label : by_place;
    int number = map_intern(compiler->arena, known, key, sizeof by_label);
    return MIN(number, MOST_REPORT_SITES - 1);
}

// Gives whether the step stays.
static bool mark_report(Compiler *compiler, Map *known, Step *report) {
    Program *program = compiler->program;
    Site site = program->sites.items[report->site];
    site.report = number_of_site(compiler, known, report);
    program->report_sites = MAX(program->report_sites, site.report + 1);
    report->site = program->sites.count;
    PUSH(compiler->program_arena, program->sites, site);
    return !(compiler->reports_left_out & report_set(site.report));
}

void choose_reports(Compiler *compiler) {
    Map known = {0};
    EACH (procedure, compiler->procedures) {
        Steps *steps = &(*procedure)->steps;
        int kept = 0;
        EACH (step, *steps) {
            bool reports = step->op == OP_YIELD && step->request == REQUEST_REPORT;
            if (!reports || mark_report(compiler, &known, step)) steps->items[kept++] = *step;
        }
        steps->count = kept;
    }
}
