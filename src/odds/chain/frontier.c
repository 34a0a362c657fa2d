#include "odds/chain/frontier.h"

static void cover_new_states(Frontier *frontier) {
    Arena *arena = frontier->chain->arena;
    while (frontier->estimates.count < frontier->chain->states.count) {
        PUSH(arena, frontier->estimates, 0);
        PUSH(arena, frontier->is_queued, false);
    }
}

Frontier frontier_new(const Chain *chain, int64_t *budget) {
    Frontier frontier = {chain, budget};
    // The end is never handed out, and every walk begins at the start.
    PUSH(chain->arena, frontier.estimates, 0);
    PUSH(chain->arena, frontier.is_queued, true);
    PUSH(chain->arena, frontier.estimates, 1);
    PUSH(chain->arena, frontier.is_queued, false);
    return frontier;
}

// ---- Queueing ----

static void queue_if_likely(Frontier *frontier, int state) {
    if (frontier->is_queued.items[state] || frontier->estimates.items[state] < frontier->threshold)
        return;
    frontier->is_queued.items[state] = true;
    frontier->queued++;
    PUSH(frontier->chain->arena, frontier->next_level, state);
}

void frontier_lower_to(Frontier *frontier, double threshold) {
    frontier->threshold = threshold;
    frontier->has_skipped_targets = false;
    for (int state = 0; state < frontier->estimates.count; state++)
        queue_if_likely(frontier, state);
    *frontier->budget -= frontier->estimates.count;
}

int frontier_take(Frontier *frontier) {
    if (frontier->position == frontier->level.count) {
        if (frontier->has_skipped_targets) frontier_lower_to(frontier, frontier->threshold);
        SWAP(frontier->level, frontier->next_level);
        frontier->next_level.count = 0;
        frontier->position = 0;
    }
    if (frontier->level.count == 0) return CHAIN_END;
    frontier->taken++;
    return frontier->level.items[frontier->position++];
}

static bool has_many_edges(const Chain *chain, int state) {
    enum { MANY_EDGES = 256 };
    int count = 0;
    for (int group = 0; group < edge_groups(chain, state) && count < MANY_EDGES; group++)
        count += edges_of(chain, state, group).count;
    return count >= MANY_EDGES;
}

void frontier_pass_on(Frontier *frontier, int state) {
    const Chain *chain = frontier->chain;
    cover_new_states(frontier);
    share_out(chain, state, frontier->estimates.items[state], frontier->estimates.items);
    // With many edges from each, it is quicker to look at every state once the level is done.
    frontier->has_skipped_targets |= has_many_edges(chain, state);
    if (frontier->has_skipped_targets) return;
    for (int group = 0; group < edge_groups(chain, state); group++) {
        Edges edges = edges_of(chain, state, group);
        for (int i = 0; i < edges.count; i++)
            queue_if_likely(frontier, edge_target(&edges, i));
    }
}

// ---- The estimates ----

void frontier_correct(Frontier *frontier, const double *visits) {
    // What came to a state with edges has been passed on, whether or not it was ever queued.
    for (int state = 0; state < frontier->estimates.count; state++)
        frontier->estimates.items[state] = is_expanded(frontier->chain, state) ? 0 : visits[state];
}

Unqueued find_unqueued(const Frontier *frontier) {
    Unqueued unqueued = {0};
    for (int state = 0; state < frontier->estimates.count; state++) {
        if (frontier->is_queued.items[state]) continue;
        unqueued.has_unexpanded |= !is_expanded(frontier->chain, state);
        unqueued.total += frontier->estimates.items[state];
        unqueued.likeliest = MAX(unqueued.likeliest, frontier->estimates.items[state]);
    }
    return unqueued;
}
