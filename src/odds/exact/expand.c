// Chooses how to expand each state. A stretch wins where many rolls or many dice come to few
// results, and throws win where a small roll recurs, since they sort its results into classes just
// once. Only trying will tell, so each roll in the program is given a stretch on approval.
#include "odds/exact/explorer.h"

// At the first floor a round of battle leaves out about 1e-14, which does for most scripts. One
// that loses too much by it is started again at the next.
static const double FLOORS[] = {
    [TRIM_BY_ESTIMATE] = 1e-16, [TRIM_FINELY] = 1e-21, [TRIM_NOTHING] = 0};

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
    stretch->later_floor = FLOORS[explorer->trimming];
    stretch->floor_at = explorer->budget.left - WORK_BEFORE_TRIMMING;
    vm_start(&stretch->vm, &explorer->arena, program, explorer->budget.host,
             explorer->vm.max_steps);
    stretch_prepare(stretch);
}

// ---- Which way ----

// Counts one more expansion, and gives whether it is time to judge the roll again.
static bool is_review_due(RollHistory *history, Dice dice) {
    enum { WAIT_GROWTH = 4, SIZE_GROWTH = 4 };
    history->expansions++;
    if (history->expansions >= history->next_review) {
        history->next_review = (int)MIN(WAIT_GROWTH * (int64_t)history->expansions, INT32_MAX);
        return true;
    }
    return !history->prefers_stretches &&
           distribution_cost(dice) > SIZE_GROWTH * history->size_at_review;
}

// What throws would cost is a rough figure, and errs high. A stretch that is any use wins by far
// more than this.
static void review(RollHistory *history, Dice dice) {
    static const double CLEAR_WIN = 3;
    history->prefers_stretches = CLEAR_WIN * history->stretch_cost < history->throw_cost;
    history->size_at_review = distribution_cost(dice);
    history->stretch_cost = history->throw_cost = 0;
}

// False if the state is to be expanded by throws after all.
static bool try_stretch(Explorer *explorer, RollHistory *history) {
    // The figures take time to gather. A few throws are over before a stretch has got going.
    enum { MEASURED_ONE_IN = 16, STEPS_TO_GET_GOING = 1000 };
    Stretch *stretch = &explorer->stretch;
    const Slot *image = explorer->current_image.items;
    if (explorer->ways != QUICKER_WAY)
        return explorer->ways == STRETCHES_FIRST && stretch_follow(stretch, image);
    Dice dice = vm_dice(&explorer->vm);
    bool is_review = is_review_due(history, dice);
    if (!is_review && !history->prefers_stretches) return false;

    bool is_measured = is_review || history->expansions % MEASURED_ONE_IN == 0;
    stretch->sharers = is_measured ? history->expansions : 0;
    stretch->is_on_approval = !history->prefers_stretches;
    bool is_followed = stretch_follow(stretch, image);
    if (is_measured) {
        history->stretch_cost += STEPS_TO_GET_GOING + (double)stretch->work;
        history->throw_cost += cost_by_throws(stretch);
    }
    if (!is_followed) history->throw_cost = 0;
    if (is_review || !is_followed) review(history, dice);
    return is_followed;
}

bool explorer_expand(Explorer *explorer, int state, double estimate) {
    explorer_go_to(explorer, state);
    explorer->estimate = estimate;
    bool is_stretched = try_stretch(explorer, &explorer->rolls[vm_roll_site(&explorer->vm)]);
    if (!explorer_spend(explorer, 0)) return false;
    explorer->has_stretched |= is_stretched;
    double lost = 0;
    bool went_well =
        is_stretched ? add_edges_of_stretch(explorer, &lost) : add_edges_by_throws(explorer, &lost);
    if (went_well) chain_expand(&explorer->states.chain, state, lost);
    return went_well;
}
