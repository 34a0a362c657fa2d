// Tarjan's method, in Pearce's form, which needs only one number for each state.
//
// A depth-first search numbers the states as it meets them. As it leaves each, it lowers that
// number to the lowest that the state can get back to. A state that can get back to nothing before
// itself is the first of its component, and the rest are those that have been left since without
// one. They are then given the component's own number, which is higher than any state's, so that
// edges into a finished component lower nothing.
//
// The search keeps a stack of its own, since a chain can be millions of states deep.
#include "odds/chain/components.h"

#include <limits.h>

enum { NOT_MET = 0, NO_STATE = -1 };

typedef struct {
    int state;
    int group, edge; // The next to follow.
    int lowest;      // Among the numbers of the states that its edges have led to.
} Visit;

typedef struct {
    Arena *arena;
    const Chain *chain;
    Components found;
    int *numbers; // By state. It ends up as the components' `of_state`.
    int met, components;
    VEC(Visit) path;
    Ints unplaced;
} Search;

static void enter(Search *search, int state) {
    search->numbers[state] = ++search->met;
    PUSH(search->arena, search->path, {.state = state, .lowest = INT_MAX});
}

// Follows the visit's edges as far as one that leads to a state not yet met, and gives that state.
// The same edge is looked at again afterwards, for what was found beyond it.
static int next_to_enter(const Search *search, Visit *visit) {
    const int *numbers = search->numbers;
    int groups = edge_groups(search->chain, visit->state);
    int lowest = visit->lowest;
    for (; visit->group < groups; visit->group++, visit->edge = 0) {
        Edges edges = edges_of(search->chain, visit->state, visit->group);
        // Most often every target has been met already, which is quicker to see than which has not.
        int lowest_here = visit->edge == 0 ? lowest_of_targets(&edges, numbers) : NOT_MET;
        if (lowest_here != NOT_MET) {
            lowest = MIN(lowest, lowest_here);
            continue;
        }
        for (int edge = visit->edge; edge < edges.count; edge++) {
            int target = edge_target(&edges, edge);
            if (numbers[target] == NOT_MET) {
                visit->edge = edge;
                visit->lowest = lowest;
                return target;
            }
            lowest = MIN(lowest, numbers[target]);
        }
    }
    visit->lowest = lowest;
    return NO_STATE;
}

static void close_component(Search *search, int first) {
    int own_number = search->numbers[first];
    int component = INT_MAX - search->components++;
    PUSH(search->arena, search->unplaced, first);
    while (search->unplaced.count > 0 && search->numbers[LAST(search->unplaced)] >= own_number) {
        int state = POP(search->unplaced);
        search->numbers[state] = component;
        PUSH(search->arena, search->found.states, state);
    }
}

static void leave(Search *search) {
    Visit visit = POP(search->path);
    int own_number = search->numbers[visit.state];
    search->found.loops[visit.state] = visit.lowest <= own_number;
    if (visit.lowest >= own_number) {
        close_component(search, visit.state);
        return;
    }
    search->numbers[visit.state] = visit.lowest;
    PUSH(search->arena, search->unplaced, visit.state);
}

Components find_components(Arena *arena, const Chain *chain) {
    int count = chain->states.count;
    Search search = {.arena = arena, .chain = chain, .numbers = NEW_ARRAY(arena, int, count)};
    search.found = (Components){.of_state = search.numbers, .loops = NEW_ARRAY(arena, bool, count)};
    RESERVE(arena, search.found.states, count);
    enter(&search, CHAIN_START);
    while (search.path.count > 0) {
        int state = next_to_enter(&search, &LAST(search.path));
        if (state == NO_STATE)
            leave(&search);
        else
            enter(&search, state);
    }
    return search.found;
}

Ints component_before(const Components *components, int end) {
    int *states = components->states.items;
    int first = end - 1;
    while (first > 0 && are_together(components, states[first - 1], states[first]))
        first--;
    return (Ints){.items = states + first, .count = end - first};
}
