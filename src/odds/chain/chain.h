// A Markov chain, kept in little memory. It knows nothing of scripts.
//
// A state's edges are kept in one of two ways.
//
//   Listed. It has a list of targets, and a "fan": their chances, in the same order. Most fans are
//   shared by many states.
//
//   Crossed. When two independent things happen at once, there is an edge for each pair of their
//   results, and listing those would take more memory than all the rest. Instead the chain has
//   "lines" of targets, which many states share: a line for each result of the one thing, and a
//   place along it for each result of the other. The state keeps only the chances of the lines and
//   of the places.
//
// Either way they are read as groups of `Edges`.
#pragma once

#include "base/key_set.h"

// Every walk begins at the second of these states. The first has no edges.
enum { CHAIN_END, CHAIN_START };

// Some places along a line, and their chances.
typedef struct {
    int first_chance; // In the chain's `place_chances`.
    int first_place;  // In its `places`; or if they are unbroken, the place itself.
    int count;
    bool is_unbroken; // Each comes straight after the one before, as is usual.
} Places;

static inline Places some_of_places(Places all, int first, int end) {
    return (Places){all.first_chance + first, all.first_place + first, end - first,
                    all.is_unbroken};
}

// Edges to some of the targets on one line.
typedef struct {
    double chance; // Of the line.
    int line;
    Places places;
} Crossing;

typedef struct {
    int first, count; // In the chain's `crossings`.
    double lost;
} CrossedState;

// In place of a fan's number.
enum { UNEXPANDED = -1, CROSSED = -2 };

typedef struct {
    int fan;
    int first; // In the chain's `targets`, or else in its `crossed`.
} ChainState;

typedef struct {
    Arena *arena;
    VEC(ChainState) states;
    int64_t edge_count, crossed_edge_count;

    KeySet fans; // Each is the chance that is lost, and then the edges' own.
    Ints targets;

    VEC(CrossedState) crossed;
    VEC(Crossing) crossings;
    VEC(Ints) lines; // The owner fills these in.
    Ints places;
    KeySet place_chances;

    // The edges that have been added since a state was last expanded.
    Ints new_targets;
    Doubles new_chances;
    int first_new_crossing;
    Doubles fan; // Room to make a key in.
} Chain;

// ---- Building ----

// It has only CHAIN_END.
Chain chain_new(Arena *arena);
// Until it is expanded it has no edges, and a walk stops there.
int chain_add_state(Chain *chain);

void chain_add_edge(Chain *chain, int target, double chance);
Places chain_add_places(Chain *chain, const int *places, const double *chances, int count);
static inline void chain_add_crossing(Chain *chain, Crossing crossing) {
    RESERVE(chain->arena, chain->crossings, chain->crossings.count + 1);
    chain->crossings.items[chain->crossings.count++] = crossing;
    chain->crossed_edge_count += crossing.places.count;
}
// Gives the state all the edges that have been added. `lost` is the chance that they leave out.
void chain_expand(Chain *chain, int state, double lost);
// Forgets them instead.
void chain_drop_edges(Chain *chain);
// Adds a state that is expanded already, with one edge. It leaves any new edges as they are.
int chain_add_step(Chain *chain, int target);

// ---- Reading ----

typedef struct {
    double scale;
    const double *chances;
    const int *targets;
    const int *places; // In `targets`; or NULL if they are simply in order.
    int count;
} Edges;

static inline double edge_chance(const Edges *edges, int index) {
    return edges->scale * edges->chances[index];
}

static inline int edge_target(const Edges *edges, int index) {
    return edges->targets[edges->places ? edges->places[index] : index];
}

static inline bool is_expanded(const Chain *chain, int state) {
    return chain->states.items[state].fan != UNEXPANDED;
}

static inline int edge_groups(const Chain *chain, int state) {
    ChainState from = chain->states.items[state];
    if (from.fan == CROSSED) return chain->crossed.items[from.first].count;
    return from.fan == UNEXPANDED ? 0 : 1;
}

static inline Edges edges_of(const Chain *chain, int state, int group) {
    ChainState from = chain->states.items[state];
    if (from.fan != CROSSED) {
        Key fan = key_set_key(&chain->fans, from.fan);
        return (Edges){.scale = 1,
                       .chances = (const double *)fan.bytes + 1,
                       .targets = chain->targets.items + from.first,
                       .count = fan.length / (int)sizeof(double) - 1};
    }
    Crossing crossing = chain->crossings.items[chain->crossed.items[from.first].first + group];
    Places places = crossing.places;
    const double *chances = (const double *)chain->place_chances.bytes.items + places.first_chance;
    Edges edges = {crossing.chance, chances, chain->lines.items[crossing.line].items,
                   .count = places.count};
    if (places.is_unbroken)
        edges.targets += places.first_place;
    else
        edges.places = chain->places.items + places.first_place;
    return edges;
}

double lost_at(const Chain *chain, int state);

typedef struct {
    double chance;
    int target;
} Edge;

typedef VEC(Edge) EdgeList;

// All of a state's edges, in place of what the list had.
void list_edges(Arena *arena, const Chain *chain, int state, EdgeList *list);
// The lowest of the numbers that the targets have, or INT_MAX if there are none.
int lowest_of_targets(const Edges *edges, const int *by_state);
// Adds to each target's figure its share of an amount that leaves the state.
void share_out(const Chain *chain, int state, double amount, double *by_state);
