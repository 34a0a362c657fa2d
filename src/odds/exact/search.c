// Exact odds from start to finish: which states to expand, when to stop, and what the answer is.
//
// The likely states go first, until what is left unexplored is negligible. That is the only end
// that a script with no last state can have. Then a little more work is spent on the rest, in the
// hope of leaving nothing out at all.
#include "odds/exact/explorer.h"

// The chance that an answer may leave out.
static const double NEGLIGIBLE = 1e-12;

typedef struct {
    Explorer explorer;
    Ints queue;
    bool patient;
    FrayStatus status;
    const char *obstacle;

    // From the latest solving of the chain.
    bool has_unexpanded;
    double likeliest_unexpanded;
} Search;

// ---- Expanding ----

static void queue_if_likely(Search *search, int state, double threshold) {
    Origin *origin = &search->explorer.origins.items[state];
    if (origin->queued || origin->estimate < threshold) return;
    origin->queued = true;
    PUSH(&search->explorer.arena, search->queue, state);
}

// Expands every state that seems at least so likely. Going breadth first, the ways into a state
// have mostly been added up by the time that it is judged.
static bool expand_down_to(Search *search, double threshold) {
    Explorer *explorer = &search->explorer;
    search->queue.count = 0;
    for (int state = 0; state < explorer->origins.count; state++)
        queue_if_likely(search, state, threshold);
    for (int next = 0; next < search->queue.count; next++) {
        int state = search->queue.items[next];
        if (!explorer_expand(explorer, state)) return false;
        Origin *origins = explorer->origins.items;
        Edges edges = edges_of(&explorer->chain, state);
        EACH (edge, edges) {
            if (edge->target == CHAIN_END) continue;
            origins[edge->target].estimate += origins[state].estimate * edge->probability;
            queue_if_likely(search, edge->target, threshold);
        }
    }
    return true;
}

// ---- The answer ----

typedef struct {
    const Explorer *explorer;
    const double *visits;
    double unresolved;
} Answer;

static void add_weight(Tally *tally, int outcome, double weight) {
    tally->outcomes.items[outcome].weight += weight;
    tally->outcomes.items[outcome].possible = true;
}

// An outcome's weight is how often it is reported in an average run. So each edge adds how often it
// is taken, which is its state's visits times its own probability.
static void weigh_edges(Tally *tally, const Explorer *explorer, const double *visits) {
    const Chain *chain = &explorer->chain;
    for (int state = 0; state < chain->states.count; state++) {
        const ChainState *from = &chain->states.items[state];
        for (int edge = from->first_edge; edge < from->first_edge + from->edge_count; edge++) {
            double times_taken = visits[state] * chain->edges.items[edge].probability;
            Ints reported = explorer_reported(explorer, edge);
            EACH (outcome, reported)
                add_weight(tally, *outcome, times_taken);
        }
    }
}

static void record_answer(void *context) {
    const Answer *answer = context;
    const Explorer *explorer = answer->explorer;
    FrayOdds *odds = explorer->odds;
    const Opening *opening = &odds->exact_opening;
    Tally tally = tally_new(&odds->arena);
    // Taken first and in order, the explorer's outcomes keep their numbers.
    for (int i = 0; i < explorer->tally.outcomes.count; i++)
        tally_adopt(&tally, &explorer->tally, i);
    EACH (outcome, opening->reported)
        add_weight(&tally, tally_adopt(&tally, &opening->tally, *outcome), 1);
    weigh_edges(&tally, explorer, answer->visits);
    find_repeated_reports(explorer, &tally);
    odds->solution = tally;
    odds->unresolved = answer->unresolved;
    odds->solved = true;
}

// It is built in the odds' own memory, so that it survives whatever becomes of the explorer.
static bool keep_answer(Explorer *explorer, const double *visits, double unresolved) {
    Answer answer = {explorer, visits, unresolved};
    if (memory_guard(&explorer->odds->memory, record_answer, &answer)) return true;
    explorer->status = EXPLORER_SPENT;
    return false;
}

// ---- Solving ----

static void fail_as_endless(Explorer *explorer, int state) {
    Vm *vm = &explorer->vm;
    explorer_go_to(explorer, state);
    vm_fail(vm, FAULT_MISTAKE,
            "this never ends: however the dice fall from here, it comes round again\n"
            "Give the loop a way out.");
    vm->fault_span = vm_loop_span(vm, vm->state.pc);
    explorer->status = EXPLORER_FAILED;
}

// Gives the chance of a run's being lost from view. It also puts right the estimates of the
// unexpanded states, which until now have missed whatever reached them late or by a loop.
static double survey_unresolved(Search *search, const double *visits) {
    Explorer *explorer = &search->explorer;
    double unresolved = 0;
    search->has_unexpanded = false;
    search->likeliest_unexpanded = 0;
    for (int state = 0; state < explorer->chain.states.count; state++) {
        const ChainState *at = &explorer->chain.states.items[state];
        if (at->expanded) {
            unresolved += visits[state] * at->lost;
            continue;
        }
        unresolved += visits[state];
        explorer->origins.items[state].estimate = visits[state];
        search->has_unexpanded = true;
        search->likeliest_unexpanded = MAX(search->likeliest_unexpanded, visits[state]);
    }
    return unresolved;
}

// Solves the chain as it stands, and keeps the answer if it is good enough. False if it is not, and
// there is no hope of a better one.
static bool solve(Search *search) {
    Explorer *explorer = &search->explorer;
    arena_reset(&explorer->scratch);
    Solution solution = chain_solve(&explorer->scratch, &explorer->chain, &explorer->budget);
    if (solution.outcome == CHAIN_TRAPPED) {
        fail_as_endless(explorer, solution.culprit);
        return false;
    }
    if (solution.outcome == CHAIN_SOLVED) {
        double unresolved = survey_unresolved(search, solution.visits);
        if (unresolved < NEGLIGIBLE) return keep_answer(explorer, solution.visits, unresolved);
        if (search->likeliest_unexpanded > 0) return true;
    }
    explorer->status = EXPLORER_SPENT;
    return false;
}

// ---- The search ----

static bool explore_until_negligible(Search *search) {
    static const double FIRST_THRESHOLD = 1e-14;
    static const double STEP_DOWN = 16;
    double threshold = FIRST_THRESHOLD;
    while (!search->explorer.odds->solved) {
        if (!expand_down_to(search, threshold) || !solve(search)) return false;
        threshold = MIN(threshold, search->likeliest_unexpanded) / STEP_DOWN;
    }
    return true;
}

// There is already an answer, which stands unless this finds a better one or an error.
static void explore_the_rest(Search *search, int64_t whole_budget) {
    static const int64_t LEAST_EXTRA_WORK = 2000000;
    Explorer *explorer = &search->explorer;
    int64_t spent = whole_budget - explorer->budget;
    explorer->budget = MIN(explorer->budget, 2 * spent + LEAST_EXTRA_WORK);
    if (expand_down_to(search, 0)) {
        explorer->budget = whole_budget;
        solve(search);
    }
    // A value that grows without bound is sure to overflow somewhere out here, through no fault.
    if (explorer->status == EXPLORER_FAILED && vm_fault(&explorer->vm) == FAULT_OVERFLOW)
        explorer->status = EXPLORER_SPENT;
}

static int64_t budget_for(const Search *search) {
    static const int64_t USUAL_BUDGET = 600000000; // About half a second.
    static const int64_t PATIENCE = 15;            // Times the limit on one run's steps.
    if (!search->patient) return USUAL_BUDGET;
    int64_t step_limit = search->explorer.odds->script->plan.source.max_steps;
    return MAX(MIN(step_limit, INT64_MAX / PATIENCE) * PATIENCE, USUAL_BUDGET);
}

static void run_search(void *context) {
    Search *search = context;
    Explorer *explorer = &search->explorer;
    FrayOdds *odds = explorer->odds;
    explorer->tally = tally_new(&explorer->arena);
    if (!opening_rolls(&odds->exact_opening)) {
        keep_answer(explorer, NULL, 0);
        return;
    }
    explorer->budget = budget_for(search);
    explorer_start(explorer);
    int64_t whole_budget = explorer->budget;
    if (explore_until_negligible(search) && search->has_unexpanded)
        explore_the_rest(search, whole_budget);
    if (explorer->status != EXPLORER_FAILED) return;

    odds->solved = false;
    if (odds_must_keep_sums(odds, &explorer->vm)) return;
    Longs rolls = explorer_rolls(explorer);
    search->status = explain_with_rolls(odds, &explorer->vm, &rolls);
}

// ---- Giving up ----

static void describe_obstacle(void *context) {
    Search *search = context;
    Buffer text = {.arena = &search->explorer.scratch};
    explain_obstacle(&search->explorer, &text);
    search->obstacle = buffer_text(&text);
}

static void keep_obstacle(void *context) {
    Search *search = context;
    FrayOdds *odds = search->explorer.odds;
    odds->obstacle = text_clone(&odds->arena, search->obstacle);
}

static void note_obstacle(Search *search) {
    Explorer *explorer = &search->explorer;
    search->obstacle = "there is not enough memory";
    // The limit is for the states, and there must still be room to say why they did not fit.
    explorer->memory.limit = SIZE_MAX;
    if (explorer->origins.count > 0) memory_guard(&explorer->memory, describe_obstacle, search);
    memory_guard(&explorer->odds->memory, keep_obstacle, search);
}

static FrayStatus attempt(FrayOdds *odds, bool patient) {
    if (odds->solved) return FRAY_OK;
    FrayStatus status = odds_open(odds, &odds->exact_opening);
    if (status != FRAY_OK) return status;

    const FrayScript *script = odds->script;
    Search search = {.explorer.odds = odds, .patient = patient};
    Explorer *explorer = &search.explorer;
    explorer->memory = memory_from(&script->host, script->plan.source.max_memory);
    explorer->arena.memory = &explorer->memory;
    explorer->scratch.memory = &explorer->memory;
    // Running out of memory is just one more way of leaving the odds unsolved.
    memory_guard(&explorer->memory, run_search, &search);
    if (search.status == FRAY_OK && !odds->solved)
        search.status =
            explorer->status == EXPLORER_INTERRUPTED ? FRAY_INTERRUPTED : FRAY_TOO_LARGE;
    if (search.status == FRAY_TOO_LARGE) note_obstacle(&search);
    memory_release(&explorer->memory);
    return search.status;
}

FrayStatus solve_exactly(FrayOdds *odds, bool patient) {
    FrayStatus status = attempt(odds, patient);
    // An attempt discards its opening if it finds that the program must keep its sums.
    bool needs_another_program = status == FRAY_TOO_LARGE && !odds->exact_opening.program;
    return needs_another_program ? attempt(odds, patient) : status;
}
