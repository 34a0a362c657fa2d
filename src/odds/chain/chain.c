#include "odds/chain/chain.h"

#include <limits.h>

Chain chain_new(Arena *arena) {
    Chain chain = {.arena = arena};
    RESERVE(arena, chain.targets, 1);
    chain_expand(&chain, chain_add_state(&chain), 0);
    return chain;
}

int chain_add_state(Chain *chain) {
    PUSH(chain->arena, chain->states, {.fan = UNEXPANDED});
    return chain->states.count - 1;
}

// ---- Adding edges ----

void chain_add_edge(Chain *chain, int target, double chance) {
    PUSH(chain->arena, chain->new_targets, target);
    PUSH(chain->arena, chain->new_chances, chance);
}

// The same chances come up again and again, and are kept once.
static int add_place_chances(Chain *chain, const double *chances, int count) {
    KeySet *known = &chain->place_chances;
    int number = key_set_intern(chain->arena, known, chances, count * (int)sizeof *chances);
    return (int)((const double *)key_set_key(known, number).bytes -
                 (const double *)known->bytes.items);
}

Places chain_add_places(Chain *chain, const int *places, const double *chances, int count) {
    Places added = {add_place_chances(chain, chances, count), places[0], count,
                    .is_unbroken = true};
    for (int i = 0; i < count; i++)
        added.is_unbroken &= places[i] == places[0] + i;
    if (added.is_unbroken) return added;
    added.first_place = chain->places.count;
    APPEND(chain->arena, chain->places, places, count);
    return added;
}

void chain_drop_edges(Chain *chain) {
    chain->new_targets.count = 0;
    chain->new_chances.count = 0;
    chain->crossings.count = chain->first_new_crossing;
}

// ---- Expanding ----

static ChainState listed_state(Chain *chain, Edges edges, double lost) {
    Doubles *fan = &chain->fan;
    fan->count = 0;
    PUSH(chain->arena, *fan, lost);
    APPEND(chain->arena, *fan, edges.chances, edges.count);
    int number =
        key_set_intern(chain->arena, &chain->fans, fan->items, fan->count * (int)sizeof(double));

    ChainState state = {number, .first = chain->targets.count};
    APPEND(chain->arena, chain->targets, edges.targets, edges.count);
    chain->edge_count += edges.count;
    return state;
}

// In a state that has crossings, the other edges make one more, along a line of their own.
static void cross_single_edges(Chain *chain) {
    Ints line = {0};
    APPEND(chain->arena, line, chain->new_targets.items, chain->new_targets.count);
    PUSH(chain->arena, chain->lines, line);
    int first_chance = add_place_chances(chain, chain->new_chances.items, line.count);
    Places whole_line = {first_chance, .count = line.count, .is_unbroken = true};
    chain_add_crossing(chain, (Crossing){1, chain->lines.count - 1, whole_line});
}

static ChainState crossed_state(Chain *chain, double lost) {
    if (chain->new_targets.count > 0) cross_single_edges(chain);
    int first = chain->first_new_crossing;
    PUSH(chain->arena, chain->crossed, {first, chain->crossings.count - first, lost});
    chain->first_new_crossing = chain->crossings.count;
    return (ChainState){CROSSED, .first = chain->crossed.count - 1};
}

void chain_expand(Chain *chain, int state, double lost) {
    bool is_crossed = chain->crossings.count > chain->first_new_crossing;
    Edges single = {1, chain->new_chances.items, chain->new_targets.items,
                    .count = chain->new_targets.count};
    chain->states.items[state] =
        is_crossed ? crossed_state(chain, lost) : listed_state(chain, single, lost);
    chain_drop_edges(chain);
}

int chain_add_step(Chain *chain, int target) {
    static const double CERTAIN = 1;
    Edges only = {1, &CERTAIN, &target, .count = 1};
    PUSH(chain->arena, chain->states, listed_state(chain, only, 0));
    return chain->states.count - 1;
}

// ---- Reading ----

double lost_at(const Chain *chain, int state) {
    ChainState from = chain->states.items[state];
    if (from.fan == UNEXPANDED) return 0;
    if (from.fan == CROSSED) return chain->crossed.items[from.first].lost;
    return *(const double *)key_set_key(&chain->fans, from.fan).bytes;
}

void list_edges(Arena *arena, const Chain *chain, int state, EdgeList *list) {
    list->count = 0;
    for (int group = 0; group < edge_groups(chain, state); group++) {
        Edges edges = edges_of(chain, state, group);
        for (int i = 0; i < edges.count; i++)
            PUSH(arena, *list, {edge_chance(&edges, i), edge_target(&edges, i)});
    }
}

// A battle can have tens of millions of edges. So in these two, each loop is compiled apart for
// edges that are simply in order, and is unrolled.

static inline int find_lowest(Edges edges, const int *by_state) {
    // With two, neither comparison has to wait for the other.
    int lowest = INT_MAX;
    int other_lowest = INT_MAX;
#pragma GCC unroll 2
    for (int front = 0, back = edges.count - 1; front <= back; front++, back--) {
        lowest = MIN(lowest, by_state[edge_target(&edges, front)]);
        other_lowest = MIN(other_lowest, by_state[edge_target(&edges, back)]);
    }
    return MIN(lowest, other_lowest);
}

static inline void add_shares(Edges edges, double *by_state) {
#pragma GCC unroll 4
    for (int i = 0; i < edges.count; i++)
        by_state[edge_target(&edges, i)] += edge_chance(&edges, i);
}

static inline Edges in_order(Edges edges) {
    edges.places = NULL;
    return edges;
}

int lowest_of_targets(const Edges *edges, const int *by_state) {
    return edges->places ? find_lowest(*edges, by_state) : find_lowest(in_order(*edges), by_state);
}

void share_out(const Chain *chain, int state, double amount, double *by_state) {
    int groups = edge_groups(chain, state);
    for (int group = 0; group < groups; group++) {
        Edges edges = edges_of(chain, state, group);
        edges.scale *= amount;
        if (edges.places)
            add_shares(edges, by_state);
        else
            add_shares(in_order(edges), by_state);
    }
}
