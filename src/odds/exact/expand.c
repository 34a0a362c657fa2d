// Chooses how to expand each state. A stretch wins where many rolls or many dice come to few
// results, and throws win where a small roll recurs, since they sort its results into classes just
// once. Only trying will tell, so each roll in the program is given a stretch on approval.
#include "odds/exact/explorer.h"

// A stretch leaves out a few times this, and a run may go through a thousand of them.
static const double NEGLIGIBLE_SHARE = 1e-16;

static int say(void *context, Vm *vm, int said) {
    Explorer *explorer = context;
    int outcome = tally_observe(&explorer->tally, vm);
    return outcome < 0 ? outcome : said_with(&explorer->states, said, outcome);
}

void prepare_to_expand(Explorer *explorer) {
    // A script that is over as quickly as this has nothing left out.
    static const int64_t WORK_BEFORE_TRIMMING = 10000000;
    const Program *program = explorer->vm.program;
    explorer->rolls = NEW_ARRAY(&explorer->arena, RollHistory, program->rolls.count);
    if (!program->lists_every_step) explorer->ways = ONLY_THROWS;
    if (explorer->ways == ONLY_THROWS) return;

    Stretch *stretch = &explorer->stretch;
    *stretch = (Stretch){&explorer->arena, &explorer->budget, &explorer->dice, .context = explorer,
                         .say = say};
    stretch->later_floor = explorer->may_trim ? NEGLIGIBLE_SHARE : 0;
    stretch->floor_at = explorer->budget.left - WORK_BEFORE_TRIMMING;
    vm_start(&stretch->vm, &explorer->arena, program, explorer->budget.host,
             explorer->vm.max_steps);
    stretch_prepare(stretch);
}

// False if the state is to be expanded by throws after all.
static bool try_stretch(Explorer *explorer, RollHistory *history) {
    enum { WAIT_GROWTH = 4 };
    static const double CLEAR_LOSS = 1.5;
    if (explorer->ways == ONLY_THROWS) return false;
    bool is_review = ++history->expansions >= history->next_review && explorer->ways == QUICKER_WAY;
    if (!is_review && !history->prefers_stretches && explorer->ways == QUICKER_WAY) return false;

    Stretch *stretch = &explorer->stretch;
    stretch->doubts = is_review ? history->expansions : 0;
    bool is_followed = stretch_follow(stretch, explorer->current_image.items);
    if (is_review)
        history->next_review = (int)MIN(WAIT_GROWTH * (int64_t)history->expansions, INT32_MAX);
    // One state may be much smaller than the rest, so it takes a clear loss to turn back to throws.
    double margin = history->prefers_stretches ? CLEAR_LOSS : 1;
    history->prefers_stretches =
        is_followed && (!is_review || stretch_was_quicker(stretch, margin));
    return history->prefers_stretches;
}

bool explorer_expand(Explorer *explorer, int state) {
    explorer_go_to(explorer, state);
    bool is_stretched = try_stretch(explorer, &explorer->rolls[vm_roll_site(&explorer->vm)]);
    if (!explorer_spend(explorer, 0)) return false;
    explorer->has_stretched |= is_stretched;
    double lost = 0;
    bool went_well =
        is_stretched ? add_edges_of_stretch(explorer, &lost) : add_edges_by_throws(explorer, &lost);
    if (went_well) chain_expand(&explorer->states.chain, state, lost);
    return went_well;
}
