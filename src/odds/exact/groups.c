#include "odds/exact/groups.h"

#include <stdlib.h>

int64_t cost_of_grouping(const Program *whole) {
    enum { STEPS_TO_COMPILE = 500000, STEPS_PER_INSTRUCTION = 2000, MOST_STEPS = 100000000 };
    int64_t each = STEPS_TO_COMPILE + STEPS_PER_INSTRUCTION * (int64_t)whole->code.count;
    int64_t cost = whole->report_sites * each;
    return whole->report_sites > 1 && cost <= MOST_STEPS ? cost : 0;
}

// ---- What each report needs ----

typedef struct {
    int site;
    Map names; // Of the variables and fields that its program keeps from one roll to the next.
} Needs;

static void add_names(Arena *arena, Map *names, Layout layout) {
    for (int i = 0; i < layout.count; i++)
        map_set(arena, names, layout.items[i].name, names);
}

static bool is_named_pool(const Program *program, int pc, const char **name) {
    const Instruction *roll = &program->code.items[pc];
    if (roll->op != OP_ROLL) return false;
    const Operand *operands = &program->operands.items[program->rolls.items[roll->c].operands];
    *name = name_in_register(program, pc + 1, roll->a);
    return *name && dice_kind((Dice){.style = operands[ROLL_STYLE].constant}) == DICE_FACES;
}

// All that is read from a pool must be known together, so each line that may read one is a need
// too.
static void add_readings_of_pools(Arena *arena, Map *needs, const Program *program) {
    Map pools = {0};
    for (int pc = 0; pc < program->code.count; pc++) {
        const char *name;
        if (is_named_pool(program, pc, &name)) map_set(arena, &pools, name, needs);
        Opcode op = program->code.items[pc].op;
        const Place *place = &program->places.items[pc];
        for (int i = 0;
             (op == OP_BUILTIN || op == OP_ITEM || op == OP_ITEM_K) && i < place->live_count; i++) {
            const char *live = program->live.items[place->first_live + i].name;
            int start = program->sites.items[place->site].span.start;
            if (live && map_get(&pools, live)) map_intern(arena, needs, &start, sizeof start);
        }
    }
}

static Map names_kept(Arena *arena, const Program *program) {
    Map names = {0};
    add_names(arena, &names, program->globals);
    EACH (layout, program->layouts)
        add_names(arena, &names, *layout);
    for (int pc = 0; pc < program->code.count; pc++) {
        Opcode op = program->code.items[pc].op;
        const Place *place = &program->places.items[pc];
        for (int i = 0; (op == OP_ROLL || op == OP_CALL) && i < place->live_count; i++) {
            const char *name = program->live.items[place->first_live + i].name;
            if (name) map_set(arena, &names, name, &names);
        }
    }
    add_readings_of_pools(arena, &names, program);
    return names;
}

static bool needs_no_more(const Needs *needs, const Needs *other) {
    EACH (name, needs->names) {
        if (map_find(&other->names, name->key, name->length) < 0) return false;
    }
    return true;
}

static int neediest_first(const void *left, const void *right) {
    const Needs *a = left;
    const Needs *b = right;
    int order = ORDER(b->names.count, a->names.count);
    return order ? order : ORDER(a->site, b->site);
}

bool find_groups(FrayOdds *odds, const Program *whole, ReportGroups *groups) {
    Arena arena = {.memory = &odds->memory};
    VEC(Needs) all = {0};
    for (int site = 0; site < whole->report_sites; site++) {
        const Program *alone =
            script_program_without(odds->script, exact_purpose(odds), ~report_set(site));
        if (!alone) return false;
        PUSH(&arena, all, {site, names_kept(&arena, alone)});
    }
    SORT(all, neediest_first);
    Needs *leaders = NEW_ARRAY(&arena, Needs, all.count);
    *groups = (ReportGroups){0};
    EACH (needs, all) {
        int group = 0;
        while (group < groups->count && !needs_no_more(needs, &leaders[group]))
            group++;
        if (group == groups->count) leaders[groups->count++] = *needs;
        groups->reports[group] |= report_set(needs->site);
    }
    arena_release(&arena);
    return true;
}

// ---- Joining the answers ----

// By site: how far the top level has got when it reports. One in a rule goes with the site before
// it.
static void find_stages(const Program *whole, int *stages) {
    for (int pc = end_of_top_level(whole) - 1; pc >= 0; pc--) {
        if (is_report(&whole->code.items[pc]))
            stages[report_site_at(whole, pc)] = whole->places.items[pc].earliest_reach;
    }
    for (int site = 1; site < whole->report_sites; site++)
        stages[site] = MAX(stages[site], stages[site - 1]);
}

static int by_first_sighting(const void *left, const void *right) {
    return sighting_order((*(Report *const *)left)->first, (*(Report *const *)right)->first);
}

// Sightings in different programs cannot be compared. Within one loop, each site's first label is
// put before any site's second, as a single run would have them.
static void restate_sightings(Arena *arena, Tally answer, const int *stages) {
    VEC(Report *) reports = {0};
    EACH (report, answer.reports)
        PUSH(arena, reports, report);
    SORT(reports, by_first_sighting);
    int labels_seen[MOST_REPORT_SITES] = {0};
    EACH (report, reports) {
        int site = (*report)->first.site;
        (*report)->first = (Sighting){stages[site], .run = labels_seen[site]++, .turn = site, site};
    }
}

static void add_answer(Tally *total, const Tally *answer) {
    int earlier_reports = total->reports.count;
    for (int i = 0; i < answer->outcomes.count; i++) {
        const Outcome *outcome = &answer->outcomes.items[i];
        if (!outcome->possible) continue;
        int own = tally_adopt(total, answer, i);
        tally_weigh(total, own, outcome->weight);
        // Whether one run can make both of two groups' reports of a label is not known.
        int report = total->outcomes.items[own].report;
        total->reports.items[report].repeats |=
            report < earlier_reports || answer->reports.items[outcome->report].repeats;
    }
}

Tally join_answers(Arena *arena, const Program *whole, const Tally *answers, int count) {
    int stages[MOST_REPORT_SITES] = {0};
    find_stages(whole, stages);
    Tally total = tally_new(arena);
    for (int group = 0; group < count; group++) {
        restate_sightings(arena, answers[group], stages);
        add_answer(&total, &answers[group]);
    }
    return total;
}
