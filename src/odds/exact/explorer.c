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

static bool spend(Explorer *explorer, int64_t work) {
    enum { POLL_BITS = 20 }; // The host is asked about once in a million steps.
    const FrayHost *host = &explorer->odds->script->host;
    int64_t before = explorer->budget;
    explorer->budget -= work;
    bool polls = host->interrupted && before >> POLL_BITS != explorer->budget >> POLL_BITS;
    if (polls && host->interrupted(host->context)) return stop(explorer, EXPLORER_INTERRUPTED);
    if (explorer->budget < 0) return stop(explorer, EXPLORER_SPENT);
    return true;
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
    return spend(explorer, work);
}

// ---- States ----

// Gives the number of the state that the VM is in, adding it if it is new.
static int find_state(Explorer *explorer) {
    Arena *arena = &explorer->arena;
    Vm *vm = &explorer->vm;
    Slots *image = &explorer->image;
    state_canonicalize(vm->program, &vm->state, &vm->spare);
    state_save(vm->program, &vm->state, image);
    explorer->budget -= STEPS_PER_STATE + STEPS_PER_SLOT * image->count;

    // Room is made first, so that running out of memory cannot leave the three out of step.
    int count = explorer->images.count;
    RESERVE(arena, explorer->chain.states, count + 1);
    RESERVE(arena, explorer->origins, count + 1);
    int state =
        map_intern(arena, &explorer->images, image->items, image->count * (int)sizeof(Slot));
    if (state == count) {
        PUSH(arena, explorer->chain.states, {0});
        PUSH(arena, explorer->origins, {.parent = explorer->current, .throw = explorer->throw});
    }
    return state;
}

void explorer_start(Explorer *explorer) {
    const FrayOdds *odds = explorer->odds;
    const Opening *opening = &odds->exact_opening;
    explorer->has_partition = NEW_ARRAY(&explorer->arena, bool, opening->program->rolls.count);
    vm_start(&explorer->vm, &explorer->arena, opening->program, &odds->script->host,
             step_limit(explorer));
    vm_restore(&explorer->vm, opening->image.items);
    int first = find_state(explorer);
    explorer->origins.items[first].estimate = 1;
}

void explorer_restore_image(Explorer *explorer, const Slot *image) {
    explorer->vm.max_steps = MAX(MIN(step_limit(explorer), explorer->budget), 1);
    vm_restore(&explorer->vm, image);
}

void explorer_restore(Explorer *explorer, int state) {
    explorer_restore_image(explorer, explorer->images.items[state].key);
}

void explorer_go_to(Explorer *explorer, int state) {
    explorer->current = state;
    explorer->throw = (Throw){0};
    explorer_restore(explorer, state);
}

// ---- Throws ----

const Distribution *explorer_distribution(Explorer *explorer) {
    // However patient the user is, a distribution that costs more would not fit in memory.
    static const double MOST_STEPS = 2e9;
    static const double OPERATIONS_PER_STEP = 2;
    Arena *arena = &explorer->arena;
    Dice dice = vm_dice(&explorer->vm);
    int known = map_find(&explorer->distributions, &dice, sizeof dice);
    if (known >= 0) return explorer->distributions.items[known].value;

    double steps = distribution_cost(dice) / OPERATIONS_PER_STEP;
    explorer->roll_too_large = steps > MIN((double)explorer->budget, MOST_STEPS);
    if (explorer->roll_too_large) {
        stop(explorer, EXPLORER_SPENT);
        return NULL;
    }
    if (!spend(explorer, (int64_t)steps)) return NULL;
    Distribution *distribution = NEW(arena, Distribution);
    *distribution = dice_distribution(arena, dice);
    known = map_intern(arena, &explorer->distributions, &dice, sizeof dice);
    explorer->distributions.items[known].value = distribution;
    return distribution;
}

static const int64_t *values_of(const Distribution *distribution, int outcome) {
    return distribution->values + (int64_t)outcome * distribution->width;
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

    const int64_t *values = values_of(distribution, outcome);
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

bool explorer_add_edge(Explorer *explorer, double probability) {
    Edge edge = {probability, .target = CHAIN_END, .first_report = explorer->reported.count};
    explorer->vm.rolls_traced = 0;
    VmStatus status = run_unattended(&explorer->vm, &explorer->tally, &explorer->reported);
    if (!went_well(explorer, status)) return false;
    if (status == VM_ROLL) edge.target = find_state(explorer);
    PUSH(&explorer->arena, explorer->chain.edges, edge);
    return true;
}

Ints explorer_reported(const Explorer *explorer, int edge) {
    const Edge *edges = explorer->chain.edges.items;
    bool is_last = edge + 1 == explorer->chain.edges.count;
    int first = edges[edge].first_report;
    int end = is_last ? explorer->reported.count : edges[edge + 1].first_report;
    if (first == end) return (Ints){0};
    return (Ints){.items = explorer->reported.items + first, .count = end - first};
}

static void add_results(Arena *arena, Longs *results, const Throw *throw) {
    for (int which = FIRST_ROLL; which < MOST_ROLLS_IN_THROW && throw->distributions[which];
         which++) {
        const Distribution *distribution = throw->distributions[which];
        const int64_t *values = values_of(distribution, throw->outcomes[which]);
        for (int i = 0; i < distribution->width; i++)
            PUSH(arena, *results, values[i]);
    }
}

Longs explorer_rolls(Explorer *explorer) {
    Arena *arena = &explorer->arena;
    VEC(Throw) latest_first = {0};
    PUSH(arena, latest_first, explorer->throw);
    for (int state = explorer->current; state > 0; state = explorer->origins.items[state].parent)
        PUSH(arena, latest_first, explorer->origins.items[state].throw);
    Longs results = {0};
    while (latest_first.count > 0)
        add_results(arena, &results, &POP(latest_first));
    return results;
}
