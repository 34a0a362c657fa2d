// Reads the odds from a solved chain. An outcome's weight is how often an average run reports it,
// which is the visits to each saying that has it.
//
// It also finds the reports that one run can make more than once. For the others, how often a run
// makes one on average is also the chance that it does, and can be shown as such.
#include "odds/exact/explorer.h"

// Past this many edges, the reports that are left are taken to repeat. That changes only how their
// figure is worded.
enum { MOST_EDGES_SEARCHED = 20000000 };

typedef struct {
    const Chain *chain;
    Arena *arena;
    // By state: the report, from 1, that it makes or for which it was last reached.
    int *makes, *last_search;
    Ints queue;
    EdgeList edges;
    int64_t edges_searched;
} Search;

// False if the search has come to a saying that makes the report, or has gone on too long.
static bool go_on_from(Search *search, int state, int mark) {
    list_edges(search->arena, search->chain, state, &search->edges);
    search->edges_searched += search->edges.count;
    EACH (edge, search->edges) {
        if (search->makes[edge->target] == mark) return false;
        if (search->last_search[edge->target] != mark)
            PUSH(search->arena, search->queue, edge->target);
        search->last_search[edge->target] = mark;
    }
    return search->edges_searched <= MOST_EDGES_SEARCHED;
}

// Spreads out from the sayings that make the report, looking for another.
static bool can_repeat(Search *search, int report, Ints sayings) {
    int mark = report + 1;
    search->queue.count = 0;
    EACH (state, sayings) {
        bool is_twice_in_one = search->makes[*state] == mark;
        if (is_twice_in_one) return true;
        search->makes[*state] = mark;
        PUSH(search->arena, search->queue, *state);
    }
    for (int next = 0; next < search->queue.count; next++) {
        if (!go_on_from(search, search->queue.items[next], mark)) return true;
    }
    return false;
}

// `sayings` has, for each report, the states that make it, once for each time that they do.
static void find_repeated_reports(const Explorer *explorer, Arena *scratch, const Ints *sayings,
                                  Tally *tally) {
    const double ROUNDING = 1e-9;
    double *per_run = NEW_ARRAY(scratch, double, tally->reports.count);
    EACH (outcome, tally->outcomes)
        per_run[outcome->report] += outcome->weight;
    int states = count_states(&explorer->states);
    Search search = {&explorer->states.chain, scratch, NEW_ARRAY(scratch, int, states),
                     NEW_ARRAY(scratch, int, states)};
    // One that averages more than once a run must repeat, so only the others are in doubt.
    for (int report = 0; report < tally->reports.count; report++)
        tally->reports.items[report].repeats =
            per_run[report] >= 1 + ROUNDING || can_repeat(&search, report, sayings[report]);
}

Tally explorer_answer(const Explorer *explorer, Arena *arena, const double *visits) {
    const Opening *opening = explorer->opening;
    Tally tally = tally_new(arena);
    // Taken first and in order, the explorer's outcomes keep their numbers.
    for (int i = 0; i < explorer->tally.outcomes.count; i++)
        tally_adopt(&tally, &explorer->tally, i);
    EACH (outcome, opening->reported)
        tally_weigh(&tally, tally_adopt(&tally, &opening->tally, *outcome), 1);

    Arena scratch = {.memory = arena->memory};
    Ints *sayings = NEW_ARRAY(&scratch, Ints, tally.reports.count);
    EACH (saying, explorer->states.sayings) {
        for (int said = saying->said; said != NOTHING_SAID;) {
            int outcome = take_last_said(&explorer->states, &said);
            tally_weigh(&tally, outcome, visits[saying->state]);
            PUSH(&scratch, sayings[tally.outcomes.items[outcome].report], saying->state);
        }
    }
    find_repeated_reports(explorer, &scratch, sayings, &tally);
    arena_release(&scratch);
    return tally;
}
