// Solves one component of a chain that has several states.
#pragma once

#include "odds/chain/components.h"

typedef struct {
    Arena *arena;
    const Chain *chain;
    Components components;
    // By state: what flows into it from earlier components. Solving replaces that with its visits.
    double *visits;
    int64_t *budget;
    // Room to work in: a state's edges, and by state, its position within its component.
    EdgeList edges;
    int *row_of;
} Flow;

// False if the budget runs out.
bool solve_by_elimination(Flow *flow, Ints states);
