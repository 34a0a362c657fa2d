// Finds the reports that one run can make more than once. For the others, how often a run makes one
// on average is also the chance that it does, and can be shown as such.
#include "odds/exact/explorer.h"

// Past this many edges, the reports that are left are taken to repeat. That changes only how their
// figure is worded.
enum { MOST_EDGES_SEARCHED = 20000000 };

typedef struct {
    const Explorer *explorer;
    const Tally *tally;
    Arena *arena;
    int *last_search; // By state: the report, from 1, for which it was last reached.
    Ints queue;
    int64_t edges_searched;
} Search;

static int times_made(const Search *search, int edge, int report) {
    Ints reported = explorer_reported(search->explorer, edge);
    int times = 0;
    EACH (outcome, reported)
        times += search->tally->outcomes.items[*outcome].report == report;
    return times;
}

static void reach(Search *search, int state, int report) {
    if (state == CHAIN_END || search->last_search[state] == report + 1) return;
    search->last_search[state] = report + 1;
    PUSH(search->arena, search->queue, state);
}

// Spreads out from the edges that make the report, looking for another.
static bool can_repeat(Search *search, int report, const Ints *edges) {
    const Chain *chain = &search->explorer->chain;
    search->queue.count = 0;
    for (int i = 0; i < edges->count; i++) {
        bool is_twice_on_one_edge = i > 0 && edges->items[i] == edges->items[i - 1];
        if (is_twice_on_one_edge) return true;
        reach(search, chain->edges.items[edges->items[i]].target, report);
    }
    for (int next = 0; next < search->queue.count; next++) {
        const ChainState *state = &chain->states.items[search->queue.items[next]];
        for (int edge = state->first_edge; edge < state->first_edge + state->edge_count; edge++) {
            if (++search->edges_searched > MOST_EDGES_SEARCHED ||
                times_made(search, edge, report) > 0)
                return true;
            reach(search, chain->edges.items[edge].target, report);
        }
    }
    return false;
}

void find_repeated_reports(const Explorer *explorer, Tally *tally) {
    const double ROUNDING = 1e-9;
    Arena arena = {.memory = tally->arena->memory};
    double *per_run = NEW_ARRAY(&arena, double, tally->reports.count);
    EACH (outcome, tally->outcomes)
        per_run[outcome->report] += outcome->weight;

    // One that averages more than once a run must repeat, so only the others are in doubt.
    Ints *edges_making = NEW_ARRAY(&arena, Ints, tally->reports.count);
    for (int edge = 0; edge < explorer->chain.edges.count; edge++) {
        Ints reported = explorer_reported(explorer, edge);
        EACH (outcome, reported) {
            int report = tally->outcomes.items[*outcome].report;
            if (per_run[report] < 1 + ROUNDING) PUSH(&arena, edges_making[report], edge);
        }
    }
    Search search = {explorer, tally, &arena,
                     .last_search = NEW_ARRAY(&arena, int, explorer->chain.states.count)};
    for (int report = 0; report < tally->reports.count; report++)
        tally->reports.items[report].repeats =
            per_run[report] >= 1 + ROUNDING || can_repeat(&search, report, &edges_making[report]);
    arena_release(&arena);
}
