// Finds the rolls that lead to an error. To save memory a state keeps only its parent, so each
// state on the way is expanded again, to see which throw leads to the next.
#include "odds/exact/explorer.h"

static void add_results(Arena *arena, Longs *results, Throw throw) {
    for (int which = FIRST_ROLL; which < MOST_ROLLS_IN_THROW && throw.distributions[which];
         which++) {
        const Distribution *distribution = throw.distributions[which];
        APPEND(arena, *results, values_of_outcome(distribution, throw.outcomes[which]),
               distribution->width);
    }
}

static Throw throw_leading_to(Explorer *explorer, int state) {
    double lost;
    explorer->sought = state;
    explorer_go_to(explorer, explorer->parents.items[state]);
    explorer->status = EXPLORING;
    // If the parent is the very state that fails, this stops there, with the throw found already.
    add_edges_by_throws(explorer, &lost);
    chain_drop_edges(&explorer->states.chain);
    return explorer->throw_found;
}

Longs explorer_rolls(Explorer *explorer) {
    static const FrayHost NO_INTERRUPTIONS = {0};
    Arena *arena = &explorer->arena;
    Throw last_throw = explorer->throw;
    Ints latest_first = {0};
    for (int state = explorer->current; state != CHAIN_START;
         state = explorer->parents.items[state])
        PUSH(arena, latest_first, state);

    Vm failed = explorer->vm;
    explorer->budget = (Budget){&NO_INTERRUPTIONS, .left = INT64_MAX};
    vm_start(&explorer->vm, arena, failed.program, &NO_INTERRUPTIONS, failed.max_steps);
    Longs results = {0};
    while (latest_first.count > 0 && results.count <= MOST_ROLLS_SHOWN)
        add_results(arena, &results, throw_leading_to(explorer, POP(latest_first)));
    add_results(arena, &results, last_throw);
    explorer->vm = failed;
    explorer->status = EXPLORER_FAILED;
    return results;
}
