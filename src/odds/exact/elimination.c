// Gaussian elimination, in the form that never subtracts (Grassmann, Taksar and Heyman).
//
// To eliminate a state is to bypass it: each edge into it is shared out among the places that it
// leads to. A walk may go round and come back to it first, so each share is divided by the chance
// of leaving for good. The usual way finds that as 1 less the chance of coming back, which loses
// every digit if a loop is very hard to leave. Here it is the sum of the ways out, and loses none.
//
// The states are put in an order, and each has a row: its edges once all the states before it have
// been bypassed. Then two sweeps give the visits. Going forward, what flows into each state is
// passed on to the later ones. Going backward, each state's visits are known, since it only has
// itself to come back to, and they add to those of the earlier states that it was bypassing.
#include "odds/exact/elimination.h"

#include <stdlib.h>

typedef struct {
    int column;
    double value;
} Element;

// Its elements are in order of column. Its own column, the chance of coming back, is left out.
typedef struct {
    int first;       // From here: how much went through each earlier state, as it was bypassed.
    int first_later; // From here: the chances of going on to each later state.
    int end;
    double exit;    // The chance of leaving the component.
    double leaving; // That, and of going to any later state.
} Row;

typedef struct {
    Arena arena;
    Flow *flow;
    Ints states;
    Row *rows;
    VEC(Element) elements;
    // The row being worked on, by column, with a bit for each column that is in use.
    double *work;
    uint64_t *in_use;
    int words;
} Elimination;

enum { WORD_BITS = 64, NO_COLUMN = -1 };

static bool has_budget(const Elimination *elimination) { return *elimination->flow->budget >= 0; }

// ---- The rows ----

static void add_to_work(Elimination *elimination, int column, double value) {
    elimination->work[column] += value;
    elimination->in_use[column / WORD_BITS] |= UINT64_C(1) << (column % WORD_BITS);
}

// Takes out the lowest element of the row being worked on. `*word` is where to look from.
static Element take_lowest(Elimination *elimination, int *word) {
    while (*word < elimination->words && !elimination->in_use[*word])
        ++*word;
    if (*word == elimination->words) return (Element){.column = NO_COLUMN};
    uint64_t *bits = &elimination->in_use[*word];
    int column = WORD_BITS * *word + __builtin_ctzll(*bits);
    *bits &= *bits - 1; // This clears the lowest bit.
    Element element = {column, elimination->work[column]};
    elimination->work[column] = 0;
    return element;
}

// Starts the work from the state's own edges, and gives its chance of leaving the component.
static double load_edges(Elimination *elimination, int state) {
    const Flow *flow = elimination->flow;
    double exit = flow->chain->states.items[state].lost;
    Edges edges = edges_of(flow->chain, state);
    EACH (edge, edges) {
        if (stays_inside(&flow->components, state, edge))
            add_to_work(elimination, flow->row_of[edge->target], edge->probability);
        else
            exit += edge->probability;
    }
    return exit;
}

// What this adds is all in later columns than the one bypassed, so one pass in order deals with it.
static void bypass(Elimination *elimination, Row *row, Element edge) {
    enum { STEPS_PER_ELEMENT = 2, STEPS_PER_ROW = 10 };
    const Row *through = &elimination->rows[edge.column];
    double share = edge.value / through->leaving;
    for (int i = through->first_later; i < through->end; i++) {
        Element onward = elimination->elements.items[i];
        add_to_work(elimination, onward.column, share * onward.value);
    }
    row->exit += share * through->exit;
    *elimination->flow->budget -=
        STEPS_PER_ELEMENT * (through->end - through->first_later) + STEPS_PER_ROW;
}

static void make_row(Elimination *elimination, int own) {
    Row row = {.first = elimination->elements.count, .first_later = elimination->elements.count};
    row.exit = load_edges(elimination, elimination->states.items[own]);
    int word = 0;
    for (Element element = take_lowest(elimination, &word); element.column != NO_COLUMN;
         element = take_lowest(elimination, &word)) {
        if (element.column == own) continue;
        PUSH(&elimination->arena, elimination->elements, element);
        if (element.column < own) {
            bypass(elimination, &row, element);
            row.first_later = elimination->elements.count;
        } else {
            row.leaving += element.value;
        }
    }
    row.leaving += row.exit;
    row.end = elimination->elements.count;
    elimination->rows[own] = row;
    *elimination->flow->budget -= elimination->states.count / (2 * WORD_BITS);
}

// ---- The two sweeps ----

static double *visits_of(const Elimination *elimination, int row) {
    return &elimination->flow->visits[elimination->states.items[row]];
}

static void sweep_forward(Elimination *elimination) {
    for (int own = 0; own < elimination->states.count; own++) {
        const Row *row = &elimination->rows[own];
        double inflow = *visits_of(elimination, own);
        for (int i = row->first_later; i < row->end; i++) {
            Element later = elimination->elements.items[i];
            *visits_of(elimination, later.column) += inflow * later.value / row->leaving;
        }
    }
}

static void sweep_backward(Elimination *elimination) {
    for (int own = elimination->states.count - 1; own >= 0; own--) {
        const Row *row = &elimination->rows[own];
        *visits_of(elimination, own) /= row->leaving;
        double visits = *visits_of(elimination, own);
        for (int i = row->first; i < row->first_later; i++) {
            Element earlier = elimination->elements.items[i];
            *visits_of(elimination, earlier.column) += visits * earlier.value;
        }
    }
}

static int newest_first(const void *a, const void *b) {
    return ORDER(*(const int *)b, *(const int *)a);
}

bool solve_by_elimination(Memory *memory, Flow *flow, Ints states) {
    // This order leaves the loop's entrance, where most edges meet, to the end.
    SORT(states, newest_first);
    for (int i = 0; i < states.count; i++)
        flow->row_of[states.items[i]] = i;

    Elimination elimination = {.arena.memory = memory, .flow = flow, .states = states};
    elimination.words = (states.count + WORD_BITS - 1) / WORD_BITS;
    elimination.rows = NEW_ARRAY(&elimination.arena, Row, states.count);
    elimination.work = NEW_ARRAY(&elimination.arena, double, states.count);
    elimination.in_use = NEW_ARRAY(&elimination.arena, uint64_t, elimination.words);
    for (int own = 0; own < states.count && has_budget(&elimination); own++)
        make_row(&elimination, own);
    if (has_budget(&elimination)) {
        sweep_forward(&elimination);
        sweep_backward(&elimination);
    }
    arena_release(&elimination.arena);
    return has_budget(&elimination);
}
