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
//
// The order decides how long the rows become, and so nearly all of the cost.
#include "odds/chain/elimination.h"

#include "odds/chain/dissection.h"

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
    // The row being worked on, by column. It has a bit for each column that is in use, and so that
    // a long row with few is quick to search, a bit for each word of those that has any.
    double *work;
    uint64_t *in_use, *words_in_use;
    int64_t steps; // The work that has been done.
} Elimination;

enum { WORD_BITS = 64, BLOCK_BITS = WORD_BITS * WORD_BITS, NO_COLUMN = -1 };

// ---- The rows ----

static void set_bit(uint64_t *bits, unsigned number) {
    bits[number / WORD_BITS] |= UINT64_C(1) << (number % WORD_BITS);
}

static void clear_lowest_bit(uint64_t *word) { *word &= *word - 1; }

static inline void add_to_work(Elimination *elimination, int column, double value) {
    if (elimination->work[column] == 0) {
        set_bit(elimination->in_use, (unsigned)column);
        set_bit(elimination->words_in_use, (unsigned)column / WORD_BITS);
    }
    elimination->work[column] += value;
}

// Takes out the lowest element of the row being worked on. `*block` is where to look from.
static Element take_lowest(Elimination *elimination, int *block) {
    int last_block = elimination->states.count / BLOCK_BITS;
    while (*block <= last_block && !elimination->words_in_use[*block])
        ++*block;
    if (*block > last_block) return (Element){.column = NO_COLUMN};
    int word = WORD_BITS * *block + __builtin_ctzll(elimination->words_in_use[*block]);
    int column = WORD_BITS * word + __builtin_ctzll(elimination->in_use[word]);
    clear_lowest_bit(&elimination->in_use[word]);
    if (!elimination->in_use[word]) clear_lowest_bit(&elimination->words_in_use[*block]);
    Element element = {column, elimination->work[column]};
    elimination->work[column] = 0;
    return element;
}

// Starts the work from the state's own edges, and gives its chance of leaving the component.
static double load_edges(Elimination *elimination, int state) {
    Flow *flow = elimination->flow;
    double exit = lost_at(flow->chain, state);
    list_edges(flow->arena, flow->chain, state, &flow->edges);
    EACH (edge, flow->edges) {
        if (are_together(&flow->components, state, edge->target))
            add_to_work(elimination, flow->row_of[edge->target], edge->chance);
        else
            exit += edge->chance;
    }
    return exit;
}

// What this adds is all in later columns than the one bypassed, so one pass in order deals with it.
static void bypass(Elimination *elimination, Row *row, Element edge) {
    enum { STEPS_PER_ELEMENT = 1, STEPS_PER_ROW = 10 };
    const Row *through = &elimination->rows[edge.column];
    double share = edge.value / through->leaving;
    for (int i = through->first_later; i < through->end; i++) {
        Element onward = elimination->elements.items[i];
        add_to_work(elimination, onward.column, share * onward.value);
    }
    row->exit += share * through->exit;
    elimination->steps += STEPS_PER_ELEMENT * (through->end - through->first_later) + STEPS_PER_ROW;
}

static void make_row(Elimination *elimination, int own) {
    Row row = {.first = elimination->elements.count, .first_later = elimination->elements.count};
    row.exit = load_edges(elimination, elimination->states.items[own]);
    int block = 0;
    for (Element element = take_lowest(elimination, &block); element.column != NO_COLUMN;
         element = take_lowest(elimination, &block)) {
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
    elimination->steps += elimination->states.count / BLOCK_BITS;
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

// ---- The order ----

static void number_rows(Flow *flow, Ints states) {
    if (!flow->row_of) flow->row_of = NEW_ARRAY(flow->arena, int, flow->chain->states.count);
    for (int i = 0; i < states.count; i++)
        flow->row_of[states.items[i]] = i;
}

// Solves the component with its states in this order. False, with the visits as they were, if that
// takes more than so many steps.
static bool eliminate(Flow *flow, Ints states, int64_t most_steps) {
    number_rows(flow, states);
    Elimination elimination = {.arena.memory = flow->arena->memory, .flow = flow, .states = states};
    Arena *arena = &elimination.arena;
    elimination.rows = NEW_ARRAY(arena, Row, states.count);
    elimination.work = NEW_ARRAY(arena, double, states.count);
    elimination.in_use = NEW_ARRAY(arena, uint64_t, states.count / WORD_BITS + 1);
    elimination.words_in_use = NEW_ARRAY(arena, uint64_t, states.count / BLOCK_BITS + 1);
    for (int own = 0; own < states.count && elimination.steps <= most_steps; own++)
        make_row(&elimination, own);

    bool is_finished = elimination.steps <= most_steps;
    if (is_finished) {
        sweep_forward(&elimination);
        sweep_backward(&elimination);
    }
    *flow->budget -= elimination.steps;
    arena_release(arena);
    return is_finished;
}

static void order_by_dissection(Flow *flow, Ints states) {
    Arena arena = {.memory = flow->arena->memory};
    Links links = {0};
    EACH (state, states) {
        list_edges(flow->arena, flow->chain, *state, &flow->edges);
        EACH (edge, flow->edges) {
            if (are_together(&flow->components, *state, edge->target))
                PUSH(&arena, links, {flow->row_of[*state], flow->row_of[edge->target]});
        }
    }
    int *order = dissect(&arena, states.count, links);
    for (int i = 0; i < states.count; i++)
        order[i] = states.items[order[i]];
    COPY_ITEMS(states.items, order, states.count);
    arena_release(&arena);
}

static int newest_first(const void *a, const void *b) {
    return ORDER(*(const int *)b, *(const int *)a);
}

// Two orders are worth trying, and it is hard to tell ahead which will be the better.
//
//   Newest first suits a loop that mostly runs one way, and leaves its entrance, where most edges
//   meet, to the end.
//
//   Dissection suits one that can be wandered in every direction.
//
// So they take turns, with ever more work allowed, and together cost a few times the better one.
bool solve_by_elimination(Flow *flow, Ints states) {
    enum { FIRST_STEPS_PER_STATE = 1000, GROWTH = 8 };
    SORT(states, newest_first);
    int64_t allowed = FIRST_STEPS_PER_STATE * (int64_t)states.count;
    if (eliminate(flow, states, MIN(allowed, *flow->budget))) return true;

    Ints other_order = {0};
    APPEND(flow->arena, other_order, states.items, states.count);
    order_by_dissection(flow, other_order);
    while (*flow->budget > 0) {
        allowed = MIN(allowed, *flow->budget / GROWTH + 1) * GROWTH;
        if (eliminate(flow, other_order, allowed)) return true;
        SWAP(states, other_order);
    }
    return false;
}
