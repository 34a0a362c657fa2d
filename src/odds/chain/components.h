// Splits a chain into its strongly connected components: the largest sets of states in which each
// can lead to every other. A state that is in no loop is a component by itself.
#pragma once

#include "odds/chain/chain.h"

// They are in reverse order of flow, so an edge that leaves one goes to an earlier one.
typedef struct {
    Ints states;   // Those of each component in turn. A state that no walk reaches is in none.
    int *of_state; // A number that only the states of one component share.
    bool *loops;   // By state: whether a walk can come back to it.
} Components;

Components find_components(Arena *arena, const Chain *chain);
// The states of the component that ends just before this position. They can be reordered.
Ints component_before(const Components *components, int end);

static inline bool are_together(const Components *components, int state, int other) {
    return components->of_state[state] == components->of_state[other];
}
