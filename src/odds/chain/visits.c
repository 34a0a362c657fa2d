// A state's visits are what flows into it: the visits of each state that leads there, times the
// chance of that edge. Without loops, that can be added up in one pass. So the chain is taken one
// component at a time, in order of flow, and only a component with a loop needs equations solved.
#include "odds/chain/visits.h"

#include "odds/chain/elimination.h"

static bool has_way_out(Flow *flow, Ints states) {
    EACH (state, states) {
        list_edges(flow->arena, flow->chain, *state, &flow->edges);
        EACH (edge, flow->edges) {
            if (!are_together(&flow->components, *state, edge->target)) return true;
        }
    }
    return false;
}

// A state that leaves itself with chance p is visited 1/p times for each arrival.
static void solve_single_state(Flow *flow, int state) {
    double leaving = lost_at(flow->chain, state);
    list_edges(flow->arena, flow->chain, state, &flow->edges);
    EACH (edge, flow->edges) {
        if (edge->target != state) leaving += edge->chance;
    }
    flow->visits[state] /= leaving;
}

// What flows round inside the component has been counted already, so its figures are put back.
static void flow_onward(Flow *flow, Ints states, Doubles *own_visits) {
    own_visits->count = 0;
    EACH (state, states)
        PUSH(flow->arena, *own_visits, flow->visits[*state]);
    for (int i = 0; i < states.count; i++)
        share_out(flow->chain, states.items[i], own_visits->items[i], flow->visits);
    for (int i = 0; i < states.count; i++)
        flow->visits[states.items[i]] = own_visits->items[i];
}

static int64_t cost_of_a_pass(const Chain *chain) {
    enum { STEPS_PER_STATE = 30, STEPS_PER_EDGE = 6, STEPS_PER_CROSSED_EDGE = 1 };
    return STEPS_PER_STATE * (int64_t)chain->states.count + STEPS_PER_EDGE * chain->edge_count +
           STEPS_PER_CROSSED_EDGE * chain->crossed_edge_count;
}

Solution find_visits(Arena *arena, const Chain *chain, int64_t *budget) {
    *budget -= cost_of_a_pass(chain);
    Flow flow = {.arena = arena,
                 .chain = chain,
                 .components = find_components(arena, chain),
                 .visits = NEW_ARRAY(arena, double, chain->states.count),
                 .budget = budget};
    flow.visits[CHAIN_START] = 1;
    Doubles own_visits = {0};
    for (int end = flow.components.states.count; end > 0;) {
        Ints states = component_before(&flow.components, end);
        end -= states.count;
        int first = states.items[0];
        if (flow.components.loops[first]) {
            if (!has_way_out(&flow, states)) return (Solution){CHAIN_TRAPPED, .culprit = first};
            if (states.count == 1)
                solve_single_state(&flow, first);
            else if (!solve_by_elimination(&flow, states))
                return (Solution){CHAIN_TOO_COSTLY, .culprit = first};
        }
        flow_onward(&flow, states, &own_visits);
    }
    return (Solution){CHAIN_SOLVED, .visits = flow.visits};
}
