// Expanding a state means trying every result of its roll, and of the one after if the two are used together. Results
// that leave the same trace are a class, and only one of each class is run on to the next state. A roll's classes are
// kept as a summary, so that at a later state one throw for each class can show that they still hold.
#include "odds/exact/explorer.h"

// Work is counted in VM steps, and these put the rest on about the same scale.
enum { THROW_WORK = 40, STATE_WORK = 150, WALK_WORK = 3, MOST_SUMMARY_SLOTS = 1 << 22, MOST_RIVALS = 4 };

typedef struct {
    Throw throw;
    double probability;
    const int64_t *trace;
    int trace_length;
} Class;

typedef struct Summary {
    VEC(Class) classes;
    double lost;
    struct Summary *rival; // An older one whose first class leaves the same trace.
} Summary;

static bool stop(Explorer *explorer, Exploring status) {
    explorer->status = status;
    return false;
}

static bool spend(Explorer *explorer, int64_t work) {
    const FrayHost *host = &explorer->odds->script->host;
    bool polls = (explorer->budget - work) >> 20 != explorer->budget >> 20;
    explorer->budget -= work;
    if (polls && host->interrupted && host->interrupted(host->context)) return stop(explorer, EXPLORER_INTERRUPTED);
    return explorer->budget >= 0 || stop(explorer, EXPLORER_SPENT);
}

static void restore(Explorer *explorer, const Slot *image) {
    Vm *vm = &explorer->vm;
    vm->max_steps = MAX(MIN(explorer->odds->script->plan.source.max_steps, explorer->budget), 1);
    vm_restore(vm, image);
}

void explorer_restore(Explorer *explorer, int state) { restore(explorer, explorer->images.items[state].key); }

// Accounts for what the VM has just done.
static bool went_well(Explorer *explorer, VmStatus status) {
    Vm *vm = &explorer->vm;
    if (status == VM_INTERRUPTED) return stop(explorer, EXPLORER_INTERRUPTED);
    if (status == VM_FAILED)
        return stop(explorer,
                    vm_fault(vm) == FAULT_OUT_OF_STEPS && vm->max_steps < explorer->odds->script->plan.source.max_steps
                        ? EXPLORER_SPENT
                        : EXPLORER_FAILED);
    int64_t work = THROW_WORK + vm_steps_used(vm) + vm->trace.count;
    vm_refill_steps(vm);
    return spend(explorer, work);
}

int explorer_add_state(Explorer *explorer) {
    Vm *vm = &explorer->vm;
    state_canonicalize(vm->program, &vm->state, &vm->spare);
    state_save(vm->program, &vm->state, &explorer->image);
    explorer->budget -= STATE_WORK + WALK_WORK * explorer->image.count;
    RESERVE(&explorer->arena, explorer->chain.states, explorer->images.count + 1);
    RESERVE(&explorer->arena, explorer->origins, explorer->images.count + 1);
    int state = map_intern(&explorer->arena, &explorer->images, explorer->image.items,
                           explorer->image.count * (int)sizeof(Slot));
    if (state < explorer->origins.count) return state;
    PUSH(&explorer->arena, explorer->chain.states, {0});
    PUSH(&explorer->arena, explorer->origins, {.parent = explorer->current, .by = explorer->throw});
    return state;
}

// For the roll at which the VM is paused. NULL if it would cost too much.
static const Distribution *distribution_here(Explorer *explorer) {
    Dice dice = vm_dice(&explorer->vm);
    int known = map_find(&explorer->distributions, &dice, sizeof dice);
    if (known >= 0) return explorer->distributions.items[known].value;
    double cost = distribution_cost(dice) / 2;
    explorer->roll_too_large = cost > (double)explorer->budget || cost > 2e9;
    if (explorer->roll_too_large) stop(explorer, EXPLORER_SPENT);
    if (explorer->roll_too_large || !spend(explorer, (int64_t)cost)) return NULL;
    Distribution distribution = dice_distribution(&explorer->arena, dice);
    known = map_intern(&explorer->arena, &explorer->distributions, &dice, sizeof dice);
    return explorer->distributions.items[known].value =
               arena_copy(&explorer->arena, &distribution, sizeof distribution);
}

// Answers the first or second roll of the throw, and runs to the next roll or the end of the stretch.
static bool play(Explorer *explorer, int which, const Distribution *distribution, int outcome, VmStatus *status) {
    Vm *vm = &explorer->vm;
    const int64_t *values = distribution->values + (int64_t)outcome * distribution->width;
    if (which == 0) explorer->throw = (Throw){0};
    explorer->throw.distributions[which] = distribution;
    explorer->throw.outcomes[which] = outcome;
    vm->rolls_traced = which + 1;
    if (which == 0) {
        RESERVE(&explorer->arena, vm->trace, 2);
        vm->trace.items[0] = vm->state.pc;
        vm->trace.items[1] = (intptr_t)distribution;
        vm->trace.count = 2;
    }
    if ((vm_operand(vm, ROLL_STYLE) & DICE_KIND_MASK) == DICE_FACES)
        vm_answer_faces(vm, values, distribution->width);
    else
        vm_answer(vm, values[0]);
    *status = vm_run(vm);
    return went_well(explorer, *status);
}

// Runs on from the end of a stretch to the next state, and adds the edge that leads there.
static bool add_edge(Explorer *explorer, double probability) {
    Edge edge = {probability, CHAIN_END, explorer->said.count};
    explorer->vm.rolls_traced = 0;
    VmStatus status = run_unattended(&explorer->vm, &explorer->tally, &explorer->said);
    if (!went_well(explorer, status)) return false;
    if (status == VM_ROLL) edge.target = explorer_add_state(explorer);
    PUSH(&explorer->arena, explorer->chain.edges, edge);
    return true;
}

static int trace_bytes(const Explorer *explorer) { return explorer->vm.trace.count * (int)sizeof(int64_t); }

// ---- Finding the classes ----

typedef struct {
    Map traces;
    Summary summary;
    int64_t throws;
} Census;

static bool classify(Explorer *explorer, Census *census, double probability) {
    int class = map_intern(&explorer->scratch, &census->traces, explorer->vm.trace.items, trace_bytes(explorer));
    bool is_new = class == census->summary.classes.count;
    if (is_new)
        PUSH(&explorer->scratch, census->summary.classes,
             {explorer->throw, 0, census->traces.items[class].key, explorer->vm.trace.count});
    census->summary.classes.items[class].probability += probability;
    census->throws++;
    return !is_new || add_edge(explorer, 0);
}

static bool try_second_roll(Explorer *explorer, Census *census, double first_probability) {
    Vm *vm = &explorer->vm;
    const Distribution *second = distribution_here(explorer);
    if (!second) return false;
    int trace_length = vm->trace.count;
    state_save(vm->program, &vm->state, &explorer->halfway);
    census->summary.lost += first_probability * second->cut_off;
    for (int i = 0; i < second->count; i++) {
        VmStatus status;
        restore(explorer, explorer->halfway.items);
        vm->trace.count = trace_length;
        explorer->budget -= explorer->halfway.count / 8;
        if (!play(explorer, 1, second, i, &status) ||
            !classify(explorer, census, first_probability * second->probabilities[i]))
            return false;
    }
    return true;
}

static void keep_summary(Explorer *explorer, const Summary *found, int site) {
    Summary *summary = NEW(&explorer->arena, Summary);
    summary->lost = found->lost;
    RESERVE(&explorer->arena, summary->classes, found->classes.count);
    EACH (class, found->classes) {
        PUSH(&explorer->arena, summary->classes, *class);
        LAST(summary->classes).trace =
            arena_copy(&explorer->arena, class->trace, sizeof(int64_t) * (size_t) class->trace_length);
        explorer->summary_size += class->trace_length + 6;
    }
    const Class *first = summary->classes.items;
    int entry =
        map_intern(&explorer->arena, &explorer->summaries, first->trace, first->trace_length * (int)sizeof(int64_t));
    summary->rival = explorer->summaries.items[entry].value;
    explorer->summaries.items[entry].value = summary;
    explorer->summarized[site] = true;
}

static bool take_census(Explorer *explorer, const Distribution *first, int site, double *lost) {
    Census census = {.summary.lost = first->cut_off};
    int first_edge = explorer->chain.edges.count;
    arena_reset(&explorer->scratch);
    for (int i = 0; i < first->count; i++) {
        VmStatus status;
        explorer_restore(explorer, explorer->current);
        explorer->budget -= explorer->images.items[explorer->current].length / 64;
        if (!play(explorer, 0, first, i, &status)) return false;
        if (!(status == VM_ROLL ? try_second_roll : classify)(explorer, &census, first->probabilities[i])) return false;
    }
    for (int i = 0; i < census.summary.classes.count; i++)
        explorer->chain.edges.items[first_edge + i].probability = census.summary.classes.items[i].probability;
    *lost = census.summary.lost;
    if (3 * (int64_t)census.summary.classes.count <= 2 * census.throws && explorer->summary_size < MOST_SUMMARY_SLOTS)
        keep_summary(explorer, &census.summary, site);
    return true;
}

// ---- Using them again ----

// With no second distribution to insist on, it takes whichever comes. False if the throw does not fit this state.
static bool replay(Explorer *explorer, Throw throw, bool insist) {
    VmStatus status;
    explorer_restore(explorer, explorer->current);
    if (!play(explorer, 0, throw.distributions[0], throw.outcomes[0], &status)) return false;
    if (status != VM_ROLL) return true;
    const Distribution *second = distribution_here(explorer);
    return second && (second == throw.distributions[1] || !insist) &&
           play(explorer, 1, second, throw.outcomes[1], &status);
}

static bool apply_summary(Explorer *explorer, const Summary *summary, bool first_is_played) {
    const Longs *trace = &explorer->vm.trace;
    EACH (class, summary->classes) {
        if (!(first_is_played && class == summary->classes.items) && !replay(explorer, class->throw, true))
            return false;
        if (trace->count != class->trace_length ||
            memcmp(trace->items, class->trace, (size_t)trace_bytes(explorer)) != 0)
            return false;
        if (explorer->throw.distributions[1] != class->throw.distributions[1] ||
            !add_edge(explorer, class->probability))
            return false;
    }
    return true;
}

static bool use_summary(Explorer *explorer, const Distribution *first, double *lost) {
    if (!replay(explorer, (Throw){{first, NULL}, {0, 0}}, false)) return false;
    int entry = map_find(&explorer->summaries, explorer->vm.trace.items, trace_bytes(explorer)),
        edges = explorer->chain.edges.count, said = explorer->said.count;
    const Summary *summary = entry < 0 ? NULL : explorer->summaries.items[entry].value;
    for (int tries = 0; summary && tries < MOST_RIVALS && explorer->status == EXPLORING;
         summary = summary->rival, tries++) {
        *lost = summary->lost;
        if (apply_summary(explorer, summary, tries == 0)) return true;
        explorer->chain.edges.count = edges;
        explorer->said.count = said;
    }
    return false;
}

bool explorer_expand(Explorer *explorer, int state) {
    explorer->current = state;
    explorer->throw = (Throw){0};
    explorer_restore(explorer, state);
    int site = vm_instruction(&explorer->vm)->c, first_edge = explorer->chain.edges.count;
    const Distribution *first = distribution_here(explorer);
    double lost = 0;
    bool summarized = first && explorer->summarized[site] && use_summary(explorer, first, &lost);
    if (explorer->status != EXPLORING || (!summarized && !take_census(explorer, first, site, &lost))) return false;
    explorer->chain.states.items[state] =
        (ChainState){first_edge, explorer->chain.edges.count - first_edge, true, lost};
    return true;
}

Ints explorer_said(const Explorer *explorer, int edge) {
    const Edge *edges = explorer->chain.edges.items;
    int first = edges[edge].first_said;
    int end = edge + 1 < explorer->chain.edges.count ? edges[edge + 1].first_said : explorer->said.count;
    if (first == end) return (Ints){0};
    return (Ints){.items = explorer->said.items + first, .count = end - first};
}

Longs explorer_rolls(Explorer *explorer) {
    VEC(Throw) throws = {0};
    Longs rolls = {0};
    PUSH(&explorer->arena, throws, explorer->throw);
    for (int state = explorer->current; state > 0; state = explorer->origins.items[state].parent)
        PUSH(&explorer->arena, throws, explorer->origins.items[state].by);
    while (throws.count-- > 0) {
        const Throw *throw = &throws.items[throws.count];
        for (int which = 0; which < 2 && throw->distributions[which]; which++) {
            const Distribution *distribution = throw->distributions[which];
            for (int i = 0; i < distribution->width; i++)
                PUSH(&explorer->arena, rolls,
                     distribution->values[(int64_t) throw->outcomes[which] * distribution->width + i]);
        }
    }
    return rolls;
}
