// States are taken in dependency order, one strongly connected component at a time. Most components are one state.
// The others are solved by elimination that never subtracts (Grassmann, Taksar and Heyman), so a loop that is very
// hard to leave loses no precision.
#include "odds/exact/chain.h"

#include <stdlib.h>

typedef struct {
    int column;
    double value;
} Element;

typedef struct {
    Arena *arena;
    const Chain *chain;
    int64_t *budget;
    double *visits;   // What flows in, until a state's component is solved.
    int *component;   // By state, from 1.
    int *row;         // By state, within its component.
    Ints order, ends; // The components' states, last component first, and where each one ends.
} Solver;

static const Edge *edges_of(const Chain *chain, int state, const Edge **end) {
    const ChainState *from = &chain->states.items[state];
    const Edge *first = from->edge_count ? chain->edges.items + from->first_edge : NULL;
    *end = first ? first + from->edge_count : NULL;
    return first;
}

// Tarjan's method, with a stack of its own, since a chain can be millions of states deep.
static void find_components(Solver *solver) {
    typedef struct {
        int state, next_edge;
    } Visit;
    const Chain *chain = solver->chain;
    int *number = NEW_ARRAY(solver->arena, int, chain->states.count),
        *lowest = NEW_ARRAY(solver->arena, int, chain->states.count), visited = 0;
    VEC(Visit) path = {0};
    Ints open = {0};
    PUSH(solver->arena, path, {0, 0});
    while (path.count > 0) {
        int state = LAST(path).state;
        const ChainState *from = &chain->states.items[state];
        if (!number[state]) {
            number[state] = lowest[state] = ++visited;
            PUSH(solver->arena, open, state);
        }
        if (LAST(path).next_edge < from->edge_count) {
            int target = chain->edges.items[from->first_edge + LAST(path).next_edge++].target;
            if (target != CHAIN_END && !number[target])
                PUSH(solver->arena, path, {target, 0});
            else if (target != CHAIN_END && !solver->component[target])
                lowest[state] = MIN(lowest[state], number[target]);
            continue;
        }
        if (--path.count > 0) lowest[LAST(path).state] = MIN(lowest[LAST(path).state], lowest[state]);
        if (lowest[state] < number[state]) continue;
        while (!solver->component[state]) {
            solver->component[LAST(open)] = solver->ends.count + 1;
            PUSH(solver->arena, solver->order, open.items[--open.count]);
        }
        PUSH(solver->arena, solver->ends, solver->order.count);
    }
}

static bool stays_inside(const Solver *solver, int state, const Edge *edge) {
    return edge->target != CHAIN_END && solver->component[edge->target] == solver->component[state];
}

static bool has_way_out(const Solver *solver, const int *states, int count) {
    for (int i = 0; i < count; i++) {
        if (!solver->chain->states.items[states[i]].expanded) return true;
        for (const Edge *end, *edge = edges_of(solver->chain, states[i], &end); edge != end; edge++) {
            if (!stays_inside(solver, states[i], edge)) return true;
        }
    }
    return false;
}

static void solve_one(Solver *solver, int state) {
    double leaving = solver->chain->states.items[state].lost;
    bool loops = false;
    for (const Edge *end, *edge = edges_of(solver->chain, state, &end); edge != end; edge++) {
        loops |= edge->target == state;
        leaving += edge->target == state ? 0 : edge->probability;
    }
    if (loops) solver->visits[state] /= leaving;
}

// One state's row once every state before it has been eliminated. `earlier` keeps what led to those.
typedef struct {
    int earlier, later, end;
    double out, leaving;
} Row;

typedef struct {
    Row *rows;
    VEC(Element) elements;
    double *dense;
    uint64_t *filled; // A bit for each element of `dense` in use.
} Elimination;

static void add_to_row(Elimination *elimination, int column, double value) {
    elimination->dense[column] += value;
    elimination->filled[column / 64] |= UINT64_C(1) << column % 64;
}

static void eliminate_row(Solver *solver, Arena *arena, Elimination *elimination, int state, int count) {
    int own = solver->row[state];
    Row row = {.earlier = elimination->elements.count,
               .later = elimination->elements.count,
               .out = solver->chain->states.items[state].lost};
    for (const Edge *end, *edge = edges_of(solver->chain, state, &end); edge != end; edge++) {
        if (stays_inside(solver, state, edge))
            add_to_row(elimination, solver->row[edge->target], edge->probability);
        else
            row.out += edge->probability;
    }
    for (int word = 0; word <= (count - 1) / 64; word++) {
        while (elimination->filled[word]) {
            int column = 64 * word + __builtin_ctzll(elimination->filled[word]);
            double value = elimination->dense[column];
            elimination->filled[word] &= elimination->filled[word] - 1;
            elimination->dense[column] = 0;
            if (column != own) PUSH(arena, elimination->elements, {column, value});
            if (column > own) row.leaving += value;
            if (column >= own) continue;
            const Row *pivot = &elimination->rows[column];
            double share = value / pivot->leaving;
            for (int i = pivot->later; i < pivot->end; i++)
                add_to_row(elimination, elimination->elements.items[i].column,
                           share * elimination->elements.items[i].value);
            row.out += share * pivot->out;
            row.later = elimination->elements.count;
            *solver->budget -= 2 * (pivot->end - pivot->later) + 10;
        }
    }
    *solver->budget -= count / 128;
    row.leaving += row.out;
    row.end = elimination->elements.count;
    elimination->rows[own] = row;
}

static int newest_first(const void *a, const void *b) { return ORDER(*(const int *)b, *(const int *)a); }

// The states found last are eliminated first, which leaves the loop's entrance, where most edges meet, to the end.
static bool solve_many(Solver *solver, int *states, int count) {
    Arena arena = {.memory = solver->arena->memory};
    Elimination elimination = {NEW_ARRAY(&arena, Row, count), .dense = NEW_ARRAY(&arena, double, count),
                               .filled = NEW_ARRAY(&arena, uint64_t, count / 64 + 1)};
    double *visits = solver->visits;
    qsort(states, (size_t)count, sizeof *states, newest_first);
    for (int i = 0; i < count; i++) solver->row[states[i]] = i;
    for (int i = 0; i < count && *solver->budget >= 0; i++)
        eliminate_row(solver, &arena, &elimination, states[i], count);
    for (int i = 0; i < count && *solver->budget >= 0; i++) {
        const Row *row = &elimination.rows[i];
        for (int k = row->later; k < row->end; k++)
            visits[states[elimination.elements.items[k].column]] +=
                visits[states[i]] * elimination.elements.items[k].value / row->leaving;
    }
    for (int i = count - 1; i >= 0 && *solver->budget >= 0; i--) {
        const Row *row = &elimination.rows[i];
        visits[states[i]] /= row->leaving;
        for (int k = row->earlier; k < row->later; k++)
            visits[states[elimination.elements.items[k].column]] +=
                visits[states[i]] * elimination.elements.items[k].value;
    }
    arena_release(&arena);
    return *solver->budget >= 0;
}

Solution chain_solve(Arena *arena, const Chain *chain, int64_t *budget) {
    int count = chain->states.count;
    Solver solver = {arena,
                     chain,
                     budget,
                     NEW_ARRAY(arena, double, count),
                     NEW_ARRAY(arena, int, count),
                     .row = NEW_ARRAY(arena, int, count)};
    *budget -= 10 * ((int64_t)chain->edges.count + count);
    find_components(&solver);
    solver.visits[0] = 1;
    for (int component = solver.ends.count - 1; component >= 0; component--) {
        int first = component ? solver.ends.items[component - 1] : 0, size = solver.ends.items[component] - first,
            *states = solver.order.items + first;
        if (!has_way_out(&solver, states, size)) return (Solution){CHAIN_TRAPPED, NULL, states[size - 1]};
        if (size == 1)
            solve_one(&solver, states[0]);
        else if (!solve_many(&solver, states, size))
            return (Solution){CHAIN_TOO_COSTLY, NULL, states[0]};
        for (int i = 0; i < size; i++) {
            for (const Edge *end, *edge = edges_of(chain, states[i], &end); edge != end; edge++) {
                if (edge->target != CHAIN_END && !stays_inside(&solver, states[i], edge))
                    solver.visits[edge->target] += solver.visits[states[i]] * edge->probability;
            }
        }
    }
    return (Solution){CHAIN_SOLVED, solver.visits, 0};
}
