// Exact odds: which states to expand, and when to stop.
//
// The likely states go first, until what is left unexplored is negligible; that is the only end that a script with no
// last state can have. Then a little more work is spent on the rest, in the hope of leaving nothing out at all.
#include "odds/exact/explorer.h"

static const double NEGLIGIBLE = 1e-12, FIRST_THRESHOLD = 1e-14;
// About half a second, in units of about one VM step.
static const int64_t USUAL_BUDGET = 600000000, LEAST_EXTRA_WORK = 2000000, PATIENCE = 15;

typedef struct {
    Explorer explorer;
    Ints queue;
    bool patient;
    FrayStatus status;
} Search;

static void consider(Search *search, int state, double threshold) {
    Origin *origin = &search->explorer.origins.items[state];
    if (origin->queued || origin->estimate < threshold) return;
    origin->queued = true;
    PUSH(&search->explorer.arena, search->queue, state);
}

// Breadth first, so that the ways into a state have mostly been added up by the time that it is judged.
static bool expand_down_to(Search *search, double threshold) {
    Explorer *explorer = &search->explorer;
    search->queue.count = 0;
    for (int state = 0; state < explorer->origins.count; state++) consider(search, state, threshold);
    for (int next = 0; next < search->queue.count; next++) {
        int state = search->queue.items[next], first_edge = explorer->chain.edges.count;
        if (!explorer_expand(explorer, state)) return false;
        for (int i = first_edge; i < explorer->chain.edges.count; i++) {
            Edge edge = explorer->chain.edges.items[i];
            if (edge.target == CHAIN_END) continue;
            explorer->origins.items[edge.target].estimate += explorer->origins.items[state].estimate * edge.probability;
            consider(search, edge.target, threshold);
        }
    }
    return true;
}

static void add_weight(Tally *tally, int outcome, double weight) {
    tally->outcomes.items[outcome].weight += weight;
    tally->outcomes.items[outcome].possible = true;
}

// The answer is built in the odds' own memory, so that it survives whatever becomes of the explorer.
typedef struct {
    Explorer *explorer;
    const double *visits;
    double unresolved;
} Answer;

static void record_answer(void *context) {
    const Answer *answer = context;
    const Explorer *explorer = answer->explorer;
    FrayOdds *odds = explorer->odds;
    const Opening *opening = &odds->openings[true];
    Tally tally = tally_new(&odds->arena);
    for (int i = 0; i < explorer->tally.outcomes.count; i++) tally_adopt(&tally, &explorer->tally, i);
    EACH (outcome, opening->said) add_weight(&tally, tally_adopt(&tally, &opening->tally, *outcome), 1);
    for (int state = 0; state < explorer->chain.states.count; state++) {
        const ChainState *from = &explorer->chain.states.items[state];
        for (int i = from->first_edge; i < from->first_edge + from->edge_count; i++) {
            double weight = answer->visits[state] * explorer->chain.edges.items[i].probability;
            Ints said = explorer_said(explorer, i);
            EACH (outcome, said) add_weight(&tally, *outcome, weight);
        }
    }
    find_repeated_reports(explorer, &tally);
    odds->solution = tally;
    odds->unresolved = answer->unresolved;
    odds->solved = true;
}

static bool keep_answer(Search *search, const double *visits, double unresolved) {
    FrayOdds *odds = search->explorer.odds;
    if (memory_guard(&odds->memory, record_answer, &(Answer){&search->explorer, visits, unresolved})) return true;
    search->explorer.status = EXPLORER_SPENT;
    return false;
}

static bool fail_as_endless(Explorer *explorer, int state) {
    explorer->current = state;
    explorer->throw = (Throw){0};
    explorer_restore(explorer, state);
    vm_fail(&explorer->vm, FAULT_MISTAKE,
            "this never ends: however the dice fall from here, it comes round again\nGive the loop a way out.");
    explorer->vm.fault_span = vm_loop_span(&explorer->vm, explorer->vm.state.pc);
    explorer->status = EXPLORER_FAILED;
    return false;
}

// Solves the chain as it stands, and keeps the answer if it is good enough. `*likeliest` is of the unexpanded states,
// and is negative if there are none.
static bool solve(Search *search, double *likeliest) {
    Explorer *explorer = &search->explorer;
    arena_reset(&explorer->scratch);
    Solution solution = chain_solve(&explorer->scratch, &explorer->chain, &explorer->budget);
    if (solution.outcome == CHAIN_TRAPPED) return fail_as_endless(explorer, solution.culprit);
    double unresolved = 0;
    *likeliest = -1;
    for (int state = 0; solution.visits && state < explorer->chain.states.count; state++) {
        const ChainState *at = &explorer->chain.states.items[state];
        unresolved += solution.visits[state] * (at->expanded ? at->lost : 1);
        if (!at->expanded)
            *likeliest = MAX(*likeliest, explorer->origins.items[state].estimate = solution.visits[state]);
    }
    if (solution.visits && unresolved < NEGLIGIBLE) return keep_answer(search, solution.visits, unresolved);
    if (*likeliest <= 0) explorer->status = EXPLORER_SPENT;
    return *likeliest > 0;
}

static void explore(Search *search) {
    Explorer *explorer = &search->explorer;
    int64_t budget = explorer->budget;
    double likeliest = 1;
    for (double threshold = FIRST_THRESHOLD; !explorer->odds->solved; threshold = MIN(threshold, likeliest) / 16) {
        if (!expand_down_to(search, threshold) || !solve(search, &likeliest)) return;
    }
    if (likeliest < 0) return;
    explorer->budget = MIN(explorer->budget, 2 * (budget - explorer->budget) + LEAST_EXTRA_WORK);
    if (expand_down_to(search, 0)) {
        explorer->budget = budget;
        solve(search, &likeliest);
    }
    // A value that grows without bound is sure to overflow somewhere out here, and that is no fault in the script.
    if (explorer->status == EXPLORER_FAILED && vm_fault(&explorer->vm) == FAULT_OVERFLOW)
        explorer->status = EXPLORER_SPENT;
}

static void run_search(void *context) {
    Search *search = context;
    Explorer *explorer = &search->explorer;
    FrayOdds *odds = explorer->odds;
    const Opening *opening = &odds->openings[true];
    int64_t max_steps = odds->script->plan.source.max_steps;
    explorer->arena.memory = explorer->scratch.memory = &explorer->memory;
    explorer->budget =
        search->patient ? MAX(MIN(max_steps, INT64_MAX / PATIENCE) * PATIENCE, USUAL_BUDGET) : USUAL_BUDGET;
    explorer->tally = tally_new(&explorer->arena);
    if (opening->image.count == 0) {
        keep_answer(search, NULL, 0);
        return;
    }
    explorer->summarized = NEW_ARRAY(&explorer->arena, bool, opening->program->rolls.count);
    vm_start(&explorer->vm, &explorer->arena, opening->program, &odds->script->host, max_steps);
    vm_restore(&explorer->vm, opening->image.items);
    explorer_add_state(explorer);
    explorer->origins.items[0].estimate = 1;
    explore(search);
    if (explorer->status != EXPLORER_FAILED) return;
    odds->solved = false;
    if (odds_must_keep_sums(odds, &explorer->vm)) return;
    Longs rolls = explorer_rolls(explorer);
    search->status = explain_with_rolls(odds, &explorer->vm, &rolls);
}

static void describe_obstacle(void *context) {
    Explorer *explorer = context;
    Buffer text = {.arena = &explorer->scratch};
    explain_obstacle(explorer, &text);
    explorer->obstacle = buffer_text(&text);
}

static void keep_obstacle(void *context) {
    Explorer *explorer = context;
    explorer->odds->obstacle = text_clone(&explorer->odds->arena, explorer->obstacle);
}

static FrayStatus attempt(FrayOdds *odds, bool patient) {
    FrayStatus status = odds->solved ? FRAY_OK : odds_open(odds, true);
    if (status != FRAY_OK || odds->solved) return status;
    Search search = {.explorer = {.memory = memory_from(&odds->script->host, odds->script->plan.source.max_memory),
                                  .odds = odds,
                                  .obstacle = "there is not enough memory"},
                     .patient = patient};
    Explorer *explorer = &search.explorer;
    memory_guard(&explorer->memory, run_search, &search);
    if (search.status == FRAY_OK && !odds->solved)
        search.status = explorer->status == EXPLORER_INTERRUPTED ? FRAY_INTERRUPTED : FRAY_TOO_LARGE;
    if (search.status == FRAY_TOO_LARGE) {
        // The limit is for the states, and there must still be room to say why they did not fit.
        explorer->memory.limit = SIZE_MAX;
        if (explorer->origins.count) memory_guard(&explorer->memory, describe_obstacle, explorer);
        memory_guard(&odds->memory, keep_obstacle, explorer);
    }
    memory_release(&explorer->memory);
    return search.status;
}

FrayStatus solve_exactly(FrayOdds *odds, bool patient) {
    FrayStatus status = attempt(odds, patient);
    // The attempt discards its opening if it finds that it needs another program.
    bool starts_again = status == FRAY_TOO_LARGE && !odds->openings[true].program;
    return starts_again ? attempt(odds, patient) : status;
}
