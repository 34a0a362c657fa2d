// A Markov chain, and how often a walk from its first state visits each of the others. It knows
// nothing of scripts.
#pragma once

#include "base/memory.h"

// The target of an edge that ends the walk.
enum { CHAIN_END = -1 };

typedef struct {
    double probability;
    int target;
    int first_report; // The owner's own: what is reported on the way, up to the next edge's first.
} Edge;

typedef struct {
    int first_edge, edge_count;
    bool expanded; // Until then it has no edges, and a walk stops there.
    double lost;   // The probability that its edges leave out.
} ChainState;

typedef struct {
    VEC(ChainState) states;
    VEC(Edge) edges;
} Chain;

// A view of one state's edges, for EACH.
typedef struct {
    const Edge *items;
    int count;
} Edges;

static inline Edges edges_of(const Chain *chain, int state) {
    const ChainState *from = &chain->states.items[state];
    if (from->edge_count == 0) return (Edges){0};
    return (Edges){chain->edges.items + from->first_edge, from->edge_count};
}

typedef struct {
    enum {
        CHAIN_SOLVED,
        CHAIN_TRAPPED,    // It has a loop with no way out.
        CHAIN_TOO_COSTLY, // The budget ran out.
    } outcome;
    double *visits; // If it is solved: by state, the average number in a walk.
    int culprit;    // If it is not: a state in the loop that was the trouble.
} Solution;

// The arithmetic done is taken from `budget`.
Solution chain_solve(Arena *arena, const Chain *chain, int64_t *budget);
