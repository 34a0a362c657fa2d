// Finds the rolls that lead to an error. To save memory no state keeps how it was reached. So the
// chain is searched for a shortest way, and each state on that is expanded again, to see which
// throw leads to the next.
#include "odds/exact/explorer.h"

static void add_results(Arena *arena, Longs *results, Throw throw) {
    for (int which = FIRST_ROLL; which < MOST_ROLLS_IN_THROW && throw.distributions[which];
         which++) {
        const Distribution *distribution = throw.distributions[which];
        APPEND(arena, *results, values_of_outcome(distribution, throw.outcomes[which]),
               distribution->width);
    }
}

// Gives the states with images from the current one back to the start.
static Ints find_way_back(Explorer *explorer) {
    Arena *arena = &explorer->arena;
    int *parents = NEW_ARRAY(arena, int, count_states(&explorer->states));
    Ints queue = {0};
    EdgeList edges = {0};
    PUSH(arena, queue, CHAIN_START);
    for (int next = 0; next < queue.count; next++) {
        list_edges(arena, &explorer->states.chain, queue.items[next], &edges);
        EACH (edge, edges) {
            if (edge->target <= CHAIN_START || parents[edge->target]) continue;
            parents[edge->target] = queue.items[next];
            PUSH(arena, queue, edge->target);
        }
    }
    Ints way = {0};
    for (int state = explorer->current; state; state = parents[state]) {
        if (has_image(&explorer->states, state)) PUSH(arena, way, state);
    }
    return way;
}

static Throw throw_between(Explorer *explorer, int from, int to) {
    double lost;
    explorer->sought = to;
    explorer_go_to(explorer, from);
    explorer->status = EXPLORING;
    add_edges_by_throws(explorer, &lost);
    chain_drop_edges(&explorer->states.chain);
    return explorer->throw_found;
}

Longs explorer_rolls(Explorer *explorer) {
    static const FrayHost NO_INTERRUPTIONS = {0};
    Arena *arena = &explorer->arena;
    Throw last_throw = explorer->throw;
    Ints way = find_way_back(explorer);
    chain_drop_edges(&explorer->states.chain);

    Vm failed = explorer->vm;
    explorer->budget = (Budget){&NO_INTERRUPTIONS, .left = INT64_MAX};
    vm_start(&explorer->vm, arena, failed.program, &NO_INTERRUPTIONS, failed.max_steps);
    Longs results = {0};
    for (int at = way.count - 1; at > 0 && results.count <= MOST_ROLLS_SHOWN; at--)
        add_results(arena, &results, throw_between(explorer, way.items[at], way.items[at - 1]));
    add_results(arena, &results, last_throw);
    explorer->vm = failed;
    explorer->status = EXPLORER_FAILED;
    return results;
}
