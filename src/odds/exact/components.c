// Tarjan's method. A depth-first search numbers the states as it meets them, and finds for each the
// lowest number that it can get back to. A state that can get back to nothing before itself is the
// first of its component, and the rest are the states met since that have no component yet.
//
// The search keeps a stack of its own, since a chain can be millions of states deep.
#include "odds/exact/components.h"

typedef struct {
    int state;
    int next_edge;
} Visit;

typedef struct {
    Arena *arena;
    const Chain *chain;
    Components found;
    int *number; // By state, from 1.
    int *lowest;
    int met;
    VEC(Visit) path;
    Ints unplaced;
} Search;

static void enter(Search *search, int state) {
    search->met++;
    search->number[state] = search->met;
    search->lowest[state] = search->met;
    PUSH(search->arena, search->unplaced, state);
    PUSH(search->arena, search->path, {.state = state});
}

static void follow_edge(Search *search, int state, int target) {
    if (target == CHAIN_END) return;
    if (!search->number[target])
        enter(search, target);
    else if (!search->found.of_state[target])
        search->lowest[state] = MIN(search->lowest[state], search->number[target]);
}

static void close_component(Search *search, int first) {
    Components *found = &search->found;
    int state;
    do {
        state = POP(search->unplaced);
        found->of_state[state] = found->ends.count + 1;
        PUSH(search->arena, found->states, state);
    } while (state != first);
    PUSH(search->arena, found->ends, found->states.count);
}

static void leave(Search *search) {
    int state = POP(search->path).state;
    if (search->path.count > 0) {
        int parent = LAST(search->path).state;
        search->lowest[parent] = MIN(search->lowest[parent], search->lowest[state]);
    }
    if (search->lowest[state] == search->number[state]) close_component(search, state);
}

Components find_components(Arena *arena, const Chain *chain) {
    int count = chain->states.count;
    Search search = {.arena = arena,
                     .chain = chain,
                     .found.of_state = NEW_ARRAY(arena, int, count),
                     .number = NEW_ARRAY(arena, int, count),
                     .lowest = NEW_ARRAY(arena, int, count)};
    enter(&search, 0);
    while (search.path.count > 0) {
        Visit *visit = &LAST(search.path);
        Edges edges = edges_of(chain, visit->state);
        if (visit->next_edge < edges.count)
            follow_edge(&search, visit->state, edges.items[visit->next_edge++].target);
        else
            leave(&search);
    }
    return search.found;
}
