// Hands out the states of a growing chain that seem likely enough to be worth expanding. It goes
// breadth first, so the ways into a state have mostly been added up by the time that it is judged.
#pragma once

#include "odds/chain/chain.h"

typedef struct {
    const Chain *chain;
    int64_t *budget;
    double threshold;
    // By state.
    Doubles estimates; // Of the chance of getting there.
    VEC(bool) is_queued;

    Ints level, next_level; // The states that are being handed out, and those that they lead to.
    int position;           // In the first of those.
    bool has_skipped_targets;
    int queued, taken; // In all.
} Frontier;

// The chain has its start, and no more. The work of searching it is taken from `budget`.
Frontier frontier_new(const Chain *chain, int64_t *budget);
// Queues every state whose estimate is at least this, and from now on any that becomes so.
void frontier_lower_to(Frontier *frontier, double threshold);
// Gives CHAIN_END if there are no more.
int frontier_take(Frontier *frontier);
// To be called once the state that was taken has its edges.
void frontier_pass_on(Frontier *frontier, int state);
// An estimate misses whatever came late or by a loop. This puts them right, from a solution.
void frontier_correct(Frontier *frontier, const double *visits);

typedef struct {
    bool has_unexpanded;
    double total, likeliest; // Of their estimates.
} Unqueued;

Unqueued find_unqueued(const Frontier *frontier);
