// The explorer's basic moves: saving and restoring states, trying one throw, and adding one edge.
#include "odds/exact/explorer.h"

// Work is counted in VM steps, and these put the rest on about the same scale.
enum { STEPS_PER_RUN = 40, STEPS_PER_STATE = 150, STEPS_PER_SLOT = 3 };

static int64_t step_limit(const Explorer *explorer) {
    return explorer->odds->script->plan.source.max_steps;
}

// ---- The budget ----

static bool stop(Explorer *explorer, ExplorerStatus status) {
    explorer->status = status;
    return false;
}

bool explorer_spend(Explorer *explorer, int64_t work) {
    if (budget_spend(&explorer->budget, work)) return true;
    return stop(explorer, explorer->budget.is_interrupted ? EXPLORER_INTERRUPTED : EXPLORER_SPENT);
}

// Accounts for the run that the VM has just made.
static bool went_well(Explorer *explorer, VmStatus status) {
    Vm *vm = &explorer->vm;
    if (status == VM_INTERRUPTED) return stop(explorer, EXPLORER_INTERRUPTED);
    if (status == VM_FAILED) {
        // If it had fewer steps than the script is allowed, running out was not the script's fault.
        bool ran_out_of_budget =
            vm_fault(vm) == FAULT_OUT_OF_STEPS && vm->max_steps < step_limit(explorer);
        return stop(explorer, ran_out_of_budget ? EXPLORER_SPENT : EXPLORER_FAILED);
    }
    int64_t work = STEPS_PER_RUN + vm_steps_used(vm) + vm->trace.count;
    vm_refill_steps(vm);
    return explorer_spend(explorer, work);
}

// ---- States ----

// Gives the number of the state that the VM is in, adding it if it is new.
static int find_state(Explorer *explorer) {
    Vm *vm = &explorer->vm;
    state_canonicalize(vm->program, &vm->state, &vm->spare);
    state_save(vm->program, &vm->state, &explorer->image);
    explorer->budget.left -= STEPS_PER_STATE + STEPS_PER_SLOT * explorer->image.count;
    return state_of_image(&explorer->states, &explorer->image);
}

void explorer_start(Explorer *explorer) {
    const Opening *opening = explorer->opening;
    explorer->dice = (KnownDice){&explorer->arena, &explorer->budget};
    vm_start(&explorer->vm, &explorer->arena, opening->program, explorer->budget.host,
             step_limit(explorer));
    vm_restore(&explorer->vm, opening->image.items);
    explorer->current = find_state(explorer);
    assert(explorer->current == CHAIN_START);
    prepare_to_expand(explorer);
}

void explorer_restore(Explorer *explorer, const Slots *image) {
    enum { SLOTS_PER_STEP = 8 }; // Copying a run back is cheap beside running it.
    explorer->budget.left -= image->count / SLOTS_PER_STEP;
    explorer->vm.max_steps = MAX(MIN(step_limit(explorer), explorer->budget.left), 1);
    vm_restore(&explorer->vm, image->items);
}

void explorer_go_to(Explorer *explorer, int state) {
    explorer->current = state;
    explorer->throw = (Throw){0};
    unpack_image(&explorer->states, state, &explorer->current_image);
    explorer_restore(explorer, &explorer->current_image);
}

// ---- Throws ----

const Distribution *explorer_distribution(Explorer *explorer) {
    const Distribution *distribution = known_distribution(&explorer->dice, vm_dice(&explorer->vm));
    if (distribution || !explorer_spend(explorer, 0)) return distribution;
    explorer->roll_too_large = true;
    stop(explorer, EXPLORER_SPENT);
    return NULL;
}

// A trace starts with which roll it is, and of what dice, so that no two rolls' can be confused.
static void begin_throw(Explorer *explorer, const Distribution *distribution) {
    Vm *vm = &explorer->vm;
    explorer->throw = (Throw){0};
    vm->trace.count = 0;
    PUSH(&explorer->arena, vm->trace, vm->state.pc);
    PUSH(&explorer->arena, vm->trace, (intptr_t)distribution);
}

bool explorer_roll(Explorer *explorer, int which, const Distribution *distribution, int outcome,
                   bool *rolls_again) {
    Vm *vm = &explorer->vm;
    if (which == FIRST_ROLL) begin_throw(explorer, distribution);
    explorer->throw.distributions[which] = distribution;
    explorer->throw.outcomes[which] = outcome;
    vm->rolls_traced = which + 1;

    const int64_t *values = values_of_outcome(distribution, outcome);
    if (dice_kind((Dice){.style = vm_operand(vm, ROLL_STYLE)}) == DICE_FACES)
        vm_answer_faces(vm, values, distribution->width);
    else
        vm_answer(vm, values[0]);
    VmStatus status = vm_run(vm);
    // The compiler ends every region with a MERGE, before a third roll or any request.
    assert(status != VM_REQUEST && status != VM_DONE && (status != VM_ROLL || which == FIRST_ROLL));
    *rolls_again = status == VM_ROLL;
    return went_well(explorer, status);
}

// ---- Edges ----

bool explorer_run_on(Explorer *explorer, int said, int *target) {
    explorer->vm.rolls_traced = 0;
    explorer->reported.count = 0;
    VmStatus status = run_unattended(&explorer->vm, &explorer->tally, &explorer->reported);
    if (!went_well(explorer, status)) return false;
    EACH (outcome, explorer->reported)
        said = said_with(&explorer->states, said, *outcome);
    int next = status == VM_ROLL ? find_state(explorer) : CHAIN_END;
    if (next == explorer->sought) explorer->throw_found = explorer->throw;
    *target = state_after_saying(&explorer->states, said, next);
    return true;
}

bool explorer_add_edge(Explorer *explorer, double chance) {
    int target;
    if (!explorer_run_on(explorer, NOTHING_SAID, &target)) return false;
    chain_add_edge(&explorer->states.chain, target, chance);
    return true;
}
