#include "odds/exact/outlook.h"

#include "run/random.h"

enum { PILOTS = 16, MOST_PILOT_STEPS = 1000000 };

// The steps in one run from the state. A run that fails counts as far as it got.
static double steps_from(Explorer *explorer, int state, int pilot) {
    enum { STEPS_PER_DIE = 8 };
    Vm *vm = &explorer->vm;
    Random random;
    random_start(&random, 0, (uint64_t)pilot);
    unpack_image(&explorer->states, state, &explorer->image);
    vm->max_steps = MOST_PILOT_STEPS;
    vm->rolls_traced = 0;
    vm_restore(vm, explorer->image.items);
    Longs faces = {0};
    for (VmStatus status = VM_ROLL; status == VM_ROLL || status == VM_REQUEST;
         status = vm_run(vm)) {
        if (status == VM_REQUEST) {
            take_default(vm);
            continue;
        }
        Dice dice = vm_dice(vm);
        RESERVE(&explorer->scratch, faces, (int)dice.count);
        random_faces(&random, dice, faces.items);
        vm_charge(vm, STEPS_PER_DIE * dice.count);
        vm_answer_dice(vm, dice, faces.items);
    }
    return (double)MIN(vm_steps_used(vm), MOST_PILOT_STEPS);
}

static double steps_in_a_run(Explorer *explorer) {
    double total = 0;
    for (int pilot = 0; pilot < PILOTS; pilot++)
        total += steps_from(explorer, CHAIN_START, pilot);
    return total / PILOTS;
}

double cost_of_sampling(Explorer *explorer) { return FRAY_USUAL_TRIALS * steps_in_a_run(explorer); }

double share_explored(Explorer *explorer, const double *chances) {
    // The pilots cannot measure less than this.
    static const double LEAST_SHARE = 0.02;
    const Chain *chain = &explorer->states.chain;
    // The chances miss whatever came late, so they are scaled to make up the whole.
    double total = chances[CHAIN_END];
    for (int state = CHAIN_START; state < chain->states.count; state++)
        total += is_expanded(chain, state) ? 0 : chances[state];
    // The pilots start at evenly spaced points along that, of which some has finished.
    double steps_left = 0;
    double passed = 0;
    int pilot = 0;
    for (int state = CHAIN_START; state < chain->states.count; state++) {
        if (is_expanded(chain, state)) continue;
        passed += chances[state] / total;
        for (; pilot < PILOTS && passed * PILOTS > pilot + 0.5; pilot++)
            steps_left += steps_from(explorer, state, pilot) / PILOTS;
    }
    return MAX(1 - steps_left / steps_in_a_run(explorer), LEAST_SHARE);
}
