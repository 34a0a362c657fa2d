// Visits to the states of seeded random chains, held up to the equations that define them.
#include "odds/chain/visits.h"
#include "unit.h"

#include <math.h>

static Memory memory;
static Arena arena = {.memory = &memory};

static Chain chain_of(int states) {
    Chain chain = chain_new(&arena);
    while (chain.states.count < states)
        chain_add_state(&chain);
    return chain;
}

// A state is visited as often as it is arrived at.
static void check_visits(const Chain *chain) {
    int64_t budget = INT64_MAX;
    Solution solution = find_visits(&arena, chain, &budget);
    assert_int_equal(solution.outcome, CHAIN_SOLVED);
    double *arrivals = NEW_ARRAY(&arena, double, chain->states.count);
    arrivals[CHAIN_START] = 1;
    EdgeList edges = {0};
    for (int state = 0; state < chain->states.count; state++) {
        list_edges(&arena, chain, state, &edges);
        EACH (edge, edges)
            arrivals[edge->target] += solution.visits[state] * edge->chance;
    }
    for (int state = 0; state < chain->states.count; state++)
        assert_true(fabs(arrivals[state] - solution.visits[state]) <= 1e-12 * arrivals[state]);
    assert_true(fabs(solution.visits[CHAIN_END] - 1) < 1e-12);
}

// Half of its chance goes along a line of random targets, at places that may or may not be in
// order.
static void add_random_crossing(Chain *chain) {
    Ints line = {0};
    for (int place = 0; place < 3; place++)
        PUSH(&arena, line, random_below(chain->states.count));
    PUSH(&arena, chain->lines, line);
    Places places = chain_add_places(chain, (int[]){random_below(2), 2}, (double[]){0.25, 0.75}, 2);
    chain_add_crossing(chain, (Crossing){0.5, chain->lines.count - 1, places});
}

static void random_chains_balance(void **state) {
    (void)state;
    for (int round = 0; round < 500; round++) {
        Chain chain = chain_of(2 + random_below(40));
        for (int from = CHAIN_START; from < chain.states.count; from++) {
            // The edge to an earlier state gives every loop a way out.
            chain_add_edge(&chain, random_below(from), 0.5);
            if (random_below(2))
                add_random_crossing(&chain);
            else
                chain_add_edge(&chain, random_below(chain.states.count), 0.5);
            chain_expand(&chain, from, 0);
        }
        check_visits(&chain);
    }
}

// It is large enough to be dissected, and every state leads back to the start, which is a hub.
static void a_great_grid_balances(void **state) {
    (void)state;
    enum { SIDE = 70 };
    Chain chain = chain_of(CHAIN_START + SIDE * SIDE);
    for (int at = 0; at < SIDE * SIDE; at++) {
        int from = CHAIN_START + at;
        chain_add_edge(&chain, at % SIDE > 0 ? from - 1 : CHAIN_END, 0.2);
        chain_add_edge(&chain, at % SIDE < SIDE - 1 ? from + 1 : CHAIN_END, 0.3);
        chain_add_edge(&chain, at >= SIDE ? from - SIDE : CHAIN_END, 0.2);
        chain_add_edge(&chain, at + SIDE < SIDE * SIDE ? from + SIDE : CHAIN_END, 0.299);
        chain_add_edge(&chain, CHAIN_START, 0.001);
        chain_expand(&chain, from, 0);
    }
    check_visits(&chain);
}

static void a_loop_with_no_way_out_is_found(void **state) {
    (void)state;
    Chain chain = chain_of(4);
    chain_add_edge(&chain, CHAIN_END, 0.5);
    chain_add_edge(&chain, 2, 0.5);
    chain_expand(&chain, CHAIN_START, 0);
    for (int from = 2; from <= 3; from++) {
        chain_add_edge(&chain, 5 - from, 1);
        chain_expand(&chain, from, 0);
    }
    int64_t budget = INT64_MAX;
    Solution solution = find_visits(&arena, &chain, &budget);
    assert_int_equal(solution.outcome, CHAIN_TRAPPED);
    assert_in_range(solution.culprit, 2, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_chains_balance),
                                       cmocka_unit_test(a_great_grid_balances),
                                       cmocka_unit_test(a_loop_with_no_way_out_is_found)};
    memory = memory_from(&(FrayHost){0}, SIZE_MAX);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    memory_release(&memory);
    return failures;
}
