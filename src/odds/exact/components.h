// Splits a chain into its strongly connected components: the largest sets of states in which each
// can lead to every other. A state that is in no loop is a component by itself.
#pragma once

#include "odds/exact/chain.h"

// They are in reverse order of flow, so an edge that leaves one goes to an earlier one.
typedef struct {
    Ints states;   // Those of each component in turn.
    Ints ends;     // Where each component ends, in that list.
    int *of_state; // Each state's component, from 1.
} Components;

Components find_components(Arena *arena, const Chain *chain);

// It can be reordered.
static inline Ints component_states(const Components *components, int index) {
    int first = index > 0 ? components->ends.items[index - 1] : 0;
    return (Ints){.items = components->states.items + first,
                  .count = components->ends.items[index] - first};
}

static inline bool stays_inside(const Components *components, int state, const Edge *edge) {
    return edge->target != CHAIN_END &&
           components->of_state[edge->target] == components->of_state[state];
}
