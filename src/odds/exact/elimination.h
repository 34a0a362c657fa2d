// Solves one component of a chain that has several states.
#pragma once

#include "odds/exact/components.h"

typedef struct {
    const Chain *chain;
    Components components;
    // By state: what flows into it from earlier components. Solving replaces that with its visits.
    double *visits;
    int *row_of; // By state: room for its position within its component.
    int64_t *budget;
} Flow;

// False if the budget runs out.
bool solve_by_elimination(Memory *memory, Flow *flow, Ints states);
