// A state's visits are what flows into it: the visits of each state that leads there, times the
// chance of that edge. Without loops, that can be added up in one pass. So the chain is taken one
// component at a time, in order of flow, and only a component with a loop needs equations solved.
#include "odds/exact/chain.h"

#include "odds/exact/elimination.h"

static bool has_way_out(const Flow *flow, Ints states) {
    EACH (state, states) {
        if (!flow->chain->states.items[*state].expanded) return true;
        Edges edges = edges_of(flow->chain, *state);
        EACH (edge, edges) {
            if (!stays_inside(&flow->components, *state, edge)) return true;
        }
    }
    return false;
}

// A state that leaves itself with chance p is visited 1/p times for each arrival.
static void solve_single_state(Flow *flow, int state) {
    double leaving = flow->chain->states.items[state].lost;
    bool loops = false;
    Edges edges = edges_of(flow->chain, state);
    EACH (edge, edges) {
        if (edge->target == state)
            loops = true;
        else
            leaving += edge->probability;
    }
    if (loops) flow->visits[state] /= leaving;
}

static void flow_onward(Flow *flow, Ints states) {
    EACH (state, states) {
        Edges edges = edges_of(flow->chain, *state);
        EACH (edge, edges) {
            if (edge->target == CHAIN_END || stays_inside(&flow->components, *state, edge))
                continue;
            flow->visits[edge->target] += flow->visits[*state] * edge->probability;
        }
    }
}

Solution chain_solve(Arena *arena, const Chain *chain, int64_t *budget) {
    enum { STEPS_PER_STATE_OR_EDGE = 10 };
    *budget -= STEPS_PER_STATE_OR_EDGE * ((int64_t)chain->edges.count + chain->states.count);
    Flow flow = {.chain = chain,
                 .components = find_components(arena, chain),
                 .visits = NEW_ARRAY(arena, double, chain->states.count),
                 .row_of = NEW_ARRAY(arena, int, chain->states.count),
                 .budget = budget};
    flow.visits[0] = 1;
    for (int index = flow.components.ends.count - 1; index >= 0; index--) {
        Ints states = component_states(&flow.components, index);
        if (!has_way_out(&flow, states)) return (Solution){CHAIN_TRAPPED, .culprit = LAST(states)};
        if (states.count == 1)
            solve_single_state(&flow, states.items[0]);
        else if (!solve_by_elimination(arena->memory, &flow, states))
            return (Solution){CHAIN_TOO_COSTLY, .culprit = states.items[0]};
        flow_onward(&flow, states);
    }
    return (Solution){CHAIN_SOLVED, .visits = flow.visits};
}
