#include "odds/budget.h"

// Stopping short of the limit matters in a browser, where meeting it would end everything.
bool budget_has_room(const Budget *budget) {
    const Memory *memory = budget->memory;
    return !memory || (!memory->at_limit && memory->used < memory->limit - memory->limit / 8);
}

bool budget_spend(Budget *budget, int64_t work) {
    enum { POLL_BITS = 20 }; // The host is asked about once in a million steps.
    const FrayHost *host = budget->host;
    budget->left -= work;
    // What is left can go up as well as down, and can be spent without coming here.
    int64_t period = budget->left >> POLL_BITS;
    bool polls = host->interrupted && period != budget->last_poll;
    budget->last_poll = period;
    if (polls && host->interrupted(host->context)) budget->is_interrupted = true;
    return budget->left >= 0 && budget_has_room(budget) && !budget->is_interrupted;
}

int64_t budget_for_one_piece(const Budget *budget) {
    // However patient the user is, a distribution that costs more would not fit in memory.
    static const int64_t MOST_STEPS = 2000000000;
    return MIN(budget->left, MOST_STEPS);
}

const Distribution *known_distribution(KnownDice *known, Dice dice) {
    static const double OPERATIONS_PER_STEP = 2;
    int entry = map_find(&known->by_dice, &dice, sizeof dice);
    if (entry >= 0) return known->by_dice.items[entry].value;

    double steps = distribution_cost(dice) / OPERATIONS_PER_STEP;
    if (steps > (double)budget_for_one_piece(known->budget)) return NULL;
    if (!budget_spend(known->budget, (int64_t)steps)) return NULL;
    Distribution *distribution = NEW(known->arena, Distribution);
    *distribution = dice_distribution(known->arena, dice);
    entry = map_intern(known->arena, &known->by_dice, &dice, sizeof dice);
    known->by_dice.items[entry].value = distribution;
    return distribution;
}
