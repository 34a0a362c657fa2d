// Which states to expand, and when to stop.
//
// The likely states go first, until what is left unexplored is negligible. That is the only end
// that a script with no last state can have. Then a little more work is spent on the rest, in the
// hope of leaving nothing out at all.
#include "odds/exact/search.h"

#include "odds/chain/frontier.h"
#include "odds/chain/visits.h"
#include "odds/exact/outlook.h"

// The chance that an answer may leave out.
static const double NEGLIGIBLE = 1e-12;

// About a second's work.
static const int64_t SECOND = 1000000000;

typedef struct {
    Explorer explorer;
    Attempt *attempt;
    AttemptResult result;
    int64_t granted;     // All the work that the budget has been given.
    int64_t next_review; // When so much has been done, it is asked whether to go on.

    int states_at_review;
    Frontier frontier;
} Search;

static int64_t work_done(const Search *search) {
    return search->granted - search->explorer.budget.left;
}

static void allow_in_all(Search *search, int64_t work) {
    int64_t more = work - search->granted;
    search->granted += more;
    search->explorer.budget.left += more;
    search->explorer.stretch.floor_at += more;
}

// ---- How long to go on ----

// An exact answer is worth a short wait even if sampling would be quicker.
static const int64_t LEAST_USUAL_WORK = 3 * SECOND;

static int64_t first_allowance(const Search *search) {
    static const int64_t PATIENCE = 15; // Times the limit on one run's steps.
    const Attempt *attempt = search->attempt;
    if (attempt->effort == EFFORT_GLANCE) return attempt->glance_work;
    if (attempt->effort == EFFORT_USUAL) return LEAST_USUAL_WORK;
    int64_t step_limit = attempt->odds->script->plan.source.max_steps;
    return MAX(MIN(step_limit, INT64_MAX / 2 / PATIENCE) * PATIENCE, LEAST_USUAL_WORK);
}

// The states that are queued already must be expanded, at about the cost of those before them. And
// if new ones are still turning up quickly, so must those for the rest of an average run.
static double least_work_in_all(Search *search) {
    static const double QUICK_GROWTH = 1.3;
    double work = (double)work_done(search) * search->frontier.queued / search->frontier.taken;
    bool is_growing = search->frontier.estimates.count > QUICK_GROWTH * search->states_at_review;
    return is_growing ? work / share_explored(&search->explorer, search->frontier.estimates.items)
                      : work;
}

// The first review only takes stock.
static bool is_worth_going_on(Search *search) {
    static const int64_t MOST_USUAL_WORK = 30 * SECOND;
    Explorer *explorer = &search->explorer;
    if (search->states_at_review == 0) {
        double sampling = MIN(cost_of_sampling(explorer), (double)MOST_USUAL_WORK);
        allow_in_all(search, MAX(LEAST_USUAL_WORK, (int64_t)sampling));
    } else if (least_work_in_all(search) > (double)search->granted) {
        return false;
    }
    search->states_at_review = search->frontier.estimates.count;
    search->next_review = 2 * work_done(search);
    return true;
}

// ---- Expanding ----

// Expands every state that seems at least so likely.
static bool expand_down_to(Search *search, double threshold) {
    Explorer *explorer = &search->explorer;
    Frontier *frontier = &search->frontier;
    frontier_lower_to(frontier, threshold);
    for (int state = frontier_take(frontier); state != CHAIN_END; state = frontier_take(frontier)) {
        bool is_saying = is_expanded(frontier->chain, state);
        if (!is_saying && !explorer_expand(explorer, state, frontier->estimates.items[state]))
            return false;
        frontier_pass_on(frontier, state);
        if (work_done(search) >= search->next_review && !is_worth_going_on(search)) return false;
    }
    return true;
}

// ---- Solving ----

typedef struct {
    Search *search;
    const double *visits;
} Answer;

static void record_answer(void *context) {
    const Answer *answer = context;
    Search *search = answer->search;
    search->attempt->answer =
        explorer_answer(&search->explorer, &search->attempt->odds->arena, answer->visits);
}

// It is built in the odds' own memory, so that it survives whatever becomes of the explorer.
static bool keep_answer(Search *search, const double *visits, double unresolved) {
    if (!memory_guard(&search->attempt->odds->memory, record_answer, &(Answer){search, visits}))
        return false;
    search->attempt->unresolved = unresolved;
    search->result = ATTEMPT_SOLVED;
    return true;
}

static void fail_as_endless(Explorer *explorer, int state) {
    Vm *vm = &explorer->vm;
    explorer_go_to(explorer, state_with_image(&explorer->states, state));
    vm_fail(vm, FAULT_MISTAKE,
            "this never ends: however the dice fall from here, it comes round again\n"
            "Give the loop a way out.");
    vm->fault_span = vm_loop_span(vm, vm->state.pc);
    explorer->status = EXPLORER_FAILED;
}

// Keeps the answer if it is good enough. False if it is not, and there is no hope of a better one.
static bool judge_visits(Search *search, const double *visits) {
    const Chain *chain = &search->explorer.states.chain;
    double lost = 0;
    double unexplored = 0;
    for (int state = 0; state < chain->states.count; state++) {
        lost += visits[state] * lost_at(chain, state);
        if (!is_expanded(chain, state)) unexplored += visits[state];
    }
    frontier_correct(&search->frontier, visits);
    if (lost + unexplored < NEGLIGIBLE) return keep_answer(search, visits, lost + unexplored);
    if (lost < NEGLIGIBLE && unexplored > 0) return true;
    if (search->explorer.stretch.floor > 0) search->result = ATTEMPT_LOST_MUCH;
    return false;
}

static bool solve(Search *search) {
    Explorer *explorer = &search->explorer;
    arena_reset(&explorer->scratch);
    Solution solution =
        find_visits(&explorer->scratch, &explorer->states.chain, &explorer->budget.left);
    if (solution.outcome == CHAIN_TRAPPED) {
        fail_as_endless(explorer, solution.culprit);
        return false;
    }
    explorer->loop_too_large = solution.outcome == CHAIN_TOO_COSTLY ? solution.culprit : 0;
    bool goes_on = solution.outcome == CHAIN_SOLVED && judge_visits(search, solution.visits);
    arena_reset(&explorer->scratch);
    return goes_on;
}

// ---- The search ----

static bool explore_until_negligible(Search *search) {
    static const double FIRST_THRESHOLD = 1e-16;
    static const double STEP_DOWN = 100;
    double threshold = FIRST_THRESHOLD;
    int64_t next_solving = 0;
    while (search->result != ATTEMPT_SOLVED) {
        if (!expand_down_to(search, threshold)) return false;
        Unqueued unqueued = find_unqueued(&search->frontier);
        bool can_go_lower = unqueued.has_unexpanded && unqueued.likeliest > 0;
        bool is_due = unqueued.total < NEGLIGIBLE && work_done(search) >= next_solving;
        if (is_due || !can_go_lower) {
            int64_t before = work_done(search);
            if (!solve(search)) return false;
            // Solving again and again must not cost more than exploring does.
            next_solving = 2 * work_done(search) - before;
            unqueued = find_unqueued(&search->frontier);
            threshold = FIRST_THRESHOLD;
        }
        threshold = MIN(threshold, unqueued.likeliest / STEP_DOWN);
    }
    return true;
}

// There is already an answer, which stands unless this finds a better one or an error.
static void explore_the_rest(Search *search) {
    static const int64_t LEAST_EXTRA_WORK = SECOND / 500;
    static const int64_t MOST_EXTRA_WORK = SECOND / 10;
    Explorer *explorer = &search->explorer;
    search->next_review = INT64_MAX;
    int64_t done = work_done(search);
    allow_in_all(search, done + MIN(LEAST_EXTRA_WORK + 2 * done, MOST_EXTRA_WORK));
    if (expand_down_to(search, 0)) {
        allow_in_all(search, 2 * work_done(search) + MOST_EXTRA_WORK);
        solve(search);
    }
    // A value that grows without bound is sure to overflow somewhere out here, through no fault.
    if (explorer->status == EXPLORER_FAILED && vm_fault(&explorer->vm) == FAULT_OVERFLOW)
        explorer->status = EXPLORER_SPENT;
}

static AttemptResult explain_failure(Explorer *explorer) {
    if (may_come_of_forgetting_sums(&explorer->vm)) return ATTEMPT_NEEDS_SUMS;
    // The program of a group of reports may lack some of the script's rolls.
    if (explorer->has_stretched || explorer->opening->left_out) {
        keep_error(explorer->odds, &explorer->vm);
        return ATTEMPT_MET_ERROR;
    }
    Longs rolls = explorer_rolls(explorer);
    explain_with_rolls(explorer->odds, &explorer->vm, &rolls);
    return ATTEMPT_FAILED;
}

static void run_search(void *context) {
    Search *search = context;
    Explorer *explorer = &search->explorer;
    explorer->tally = tally_new(&explorer->arena);
    explorer->states = states_new(&explorer->arena);
    if (!opening_rolls(explorer->opening)) {
        keep_answer(search, NULL, 0);
        return;
    }
    allow_in_all(search, first_allowance(search));
    search->next_review = search->attempt->effort == EFFORT_USUAL ? SECOND / 8 : INT64_MAX;
    explorer_start(explorer);
    search->frontier = frontier_new(&explorer->states.chain, &explorer->budget.left);

    // Once anything has been trimmed, there is no hope of leaving nothing out.
    bool is_solved = explore_until_negligible(search);
    if (is_solved && explorer->stretch.floor == 0 &&
        find_unqueued(&search->frontier).has_unexpanded)
        explore_the_rest(search);
    if (explorer->status != EXPLORER_FAILED) return;
    search->result = ATTEMPT_TOO_LARGE; // In case there is no room to explain.
    search->result = explain_failure(explorer);
}

// ---- Giving up ----

typedef struct {
    Explorer *explorer;
    Shortage shortage;
    Obstacle obstacle;
} Excuse;

static void describe_obstacle(void *context) {
    Excuse *excuse = context;
    excuse->obstacle =
        explain_obstacle(excuse->explorer, &excuse->explorer->scratch, excuse->shortage);
}

static void keep_obstacle(void *context) {
    const Excuse *excuse = context;
    FrayOdds *odds = excuse->explorer->odds;
    odds->obstacle = (Obstacle){text_clone(&odds->arena, excuse->obstacle.what),
                                text_clone(&odds->arena, excuse->obstacle.remedy)};
}

static Shortage find_shortage(const Search *search) {
    if (!budget_has_room(&search->explorer.budget)) return SHORT_OF_MEMORY;
    return search->attempt->effort == EFFORT_PATIENT ? SHORT_OF_STEPS : SHORT_OF_PATIENCE;
}

static void note_obstacle(Search *search) {
    Explorer *explorer = &search->explorer;
    Excuse excuse = {explorer,
                     find_shortage(search),
                     {"the start: there is not enough memory", "Raise --max-memory."}};
    // The limit is for the states, and there must still be room to say why they did not fit.
    explorer->memory.limit = SIZE_MAX;
    if (explorer->current_image.count > 0)
        memory_guard(&explorer->memory, describe_obstacle, &excuse);
    memory_guard(&explorer->odds->memory, keep_obstacle, &excuse);
}

AttemptResult make_attempt(Attempt *attempt) {
    const FrayScript *script = attempt->odds->script;
    Search search = {.attempt = attempt, .result = ATTEMPT_TOO_LARGE};
    Explorer *explorer = &search.explorer;
    *explorer = (Explorer){.memory = memory_from(&script->host, script->plan.source.max_memory),
                           .arena.memory = &explorer->memory,
                           .scratch.memory = &explorer->memory,
                           .odds = attempt->odds,
                           .opening = attempt->opening,
                           .budget = {&script->host, &explorer->memory},
                           .ways = attempt->ways,
                           .trimming = attempt->trimming};
    // Running out of memory is just one more way of leaving the odds unsolved.
    memory_guard(&explorer->memory, run_search, &search);
    if (search.result == ATTEMPT_TOO_LARGE && explorer->status == EXPLORER_INTERRUPTED)
        search.result = ATTEMPT_INTERRUPTED;
    if (search.result == ATTEMPT_TOO_LARGE && attempt->effort != EFFORT_GLANCE)
        note_obstacle(&search);
    memory_release(&explorer->memory);
    return search.result;
}
