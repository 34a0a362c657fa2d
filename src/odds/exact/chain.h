// A Markov chain, and how often a walk from its first state visits each of the others. It knows nothing of scripts.
#pragma once

#include "base/memory.h"

enum { CHAIN_END = -1 };

typedef struct {
    double probability;
    int target;
    int first_said; // The owner's own: what is reported on the way, up to the next edge's first.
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

typedef struct {
    enum { CHAIN_SOLVED, CHAIN_TRAPPED, CHAIN_TOO_COSTLY } outcome;
    double *visits; // By state.
    int culprit;    // A state in the loop that has no way out, or that was too costly.
} Solution;

// The arithmetic done is taken from `budget`.
Solution chain_solve(Arena *arena, const Chain *chain, int64_t *budget);
