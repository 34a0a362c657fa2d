// Removes every step, field, global and argument that can reach no roll, report or error.
//
// Everything starts out dead. The steps that matter in themselves are marked as needed, then the
// registers and locations that they read become live, then the steps that set those are needed,
// and so on. Working outward like this, a value that only feeds itself is never marked, such as a
// count that nothing reads.
//
// A branch is needed only if some step that it chooses whether to run is.
//
// The top level runs once, from start to end, so there it can be more exact: a store is needed
// only if a needed read can still come after it.
#include "optimize/passes.h"

// Locations and every procedure's registers are numbered together as "holders", locations first.

typedef struct {
    Step *step;
    int procedure;
} StepRef;

// An entry in one of the lists of what waits to be needed.
typedef struct {
    StepRef ref;
    int arg;  // Just this argument waits, or WHOLE_STEP.
    int next; // From 1; 0 ends the list.
} Waiter;

enum { WHOLE_STEP = -1, NO_HOLDER = -1, NO_GUARD = -1, ANY_TIME = INT32_MAX };

typedef struct {
    Compiler *compiler;
    Arena *arena;
    int *first_registers; // By procedure: the holder's number of its register 0.
    int **guards;         // By procedure: see `find_guards`.
    bool *live;           // By holder.
    VEC(Waiter) waiters;
    int *waiting_on;     // By holder: the list of what is needed as soon as it is live.
    int *pending_stores; // By location: the top level's stores that are not yet needed, in order.
    int *earliest_reach; // By step of the top level: the first that can still be reached from it.

    // The work that is left.
    Ints newly_live;
    VEC(StepRef) newly_needed;
} Marker;

static int holder_of(const Marker *marker, StepRef ref, int reg) {
    return marker->first_registers[ref.procedure] + reg;
}

static bool is_in_top_level(StepRef ref) { return ref.procedure == 0; }

static int position_in_top_level(const Marker *marker, const Step *step) {
    return (int)(step - top_level(marker->compiler)->steps.items);
}

static void add_waiter(Marker *marker, int *list, StepRef ref, int arg) {
    PUSH(marker->arena, marker->waiters, {ref, arg, .next = *list});
    *list = marker->waiters.count;
}

// ---- Marking ----

static void make_live(Marker *marker, int holder) {
    if (marker->live[holder]) return;
    marker->live[holder] = true;
    PUSH(marker->arena, marker->newly_live, holder);
}

static void make_argument_live(Marker *marker, StepRef ref, int arg) {
    Value value = ref.step->args[arg];
    if (is_register(value)) make_live(marker, holder_of(marker, ref, value.reg));
}

// `when` is the read's position in the top level, or ANY_TIME.
static void note_read(Marker *marker, int location, int when) {
    make_live(marker, location);
    int *stores = &marker->pending_stores[location];
    while (*stores) {
        const Waiter *store = &marker->waiters.items[*stores - 1];
        int position = position_in_top_level(marker, store->ref.step);
        if (marker->earliest_reach[position] > when) return;
        PUSH(marker->arena, marker->newly_needed, store->ref);
        *stores = store->next;
    }
}

// The field or parameter that an argument goes into, or NO_HOLDER if the step itself uses it.
static int receiver_of(const Marker *marker, const Step *step, int arg) {
    if (step->op == OP_NEW) return argument_location(marker->compiler, step, arg);
    if (step->op == OP_CALL) return marker->first_registers[step->callee] + arg;
    return NO_HOLDER;
}

static void need_guard(Marker *marker, StepRef ref) {
    Step *steps = marker->compiler->procedures.items[ref.procedure]->steps.items;
    int guard = marker->guards[ref.procedure][ref.step - steps];
    if (guard != NO_GUARD)
        PUSH(marker->arena, marker->newly_needed, {&steps[guard], ref.procedure});
}

static void need(Marker *marker, StepRef ref) {
    Step *step = ref.step;
    if (step->needed) return;
    step->needed = true;
    need_guard(marker, ref);
    if (is_load(step)) {
        int when = is_in_top_level(ref) ? position_in_top_level(marker, step) : ANY_TIME;
        note_read(marker, step->location, when);
    }
    for (int i = 0; i < step->arg_count; i++) {
        if (!is_register(step->args[i])) continue;
        int receiver = receiver_of(marker, step, i);
        if (receiver == NO_HOLDER || marker->live[receiver])
            make_argument_live(marker, ref, i);
        else
            add_waiter(marker, &marker->waiting_on[receiver], ref, i);
    }
}

static bool may_fail_on_none(const Step *step) { return touches_field(step) && !step->has_record; }

// Marks a step that matters in itself, and leaves any other to wait on what it sets.
static void classify(Marker *marker, StepRef ref) {
    Step *step = ref.step;
    // These stay, but are no reason for a branch to.
    step->needed = step->op == OP_LABEL || step->op == OP_JUMP;
    if (step->needed || is_branch(step)) return;
    if (may_fail_on_none(step)) {
        make_argument_live(marker, ref, 0);
        need_guard(marker, ref);
    }
    if (is_store(step)) {
        int *lists = is_in_top_level(ref) ? marker->pending_stores : marker->waiting_on;
        add_waiter(marker, &lists[step->location], ref, WHOLE_STEP);
    } else if (is_load(step) || is_removable(step)) {
        add_waiter(marker, &marker->waiting_on[holder_of(marker, ref, step->result)], ref,
                   WHOLE_STEP);
    } else {
        need(marker, ref);
    }
}

static void wake_waiters(Marker *marker, int holder) {
    for (int next = marker->waiting_on[holder]; next;) {
        // This is a copy, since the list of waiters may grow.
        Waiter waiter = marker->waiters.items[next - 1];
        if (waiter.arg == WHOLE_STEP)
            need(marker, waiter.ref);
        else
            make_argument_live(marker, waiter.ref, waiter.arg);
        next = waiter.next;
    }
}

// From inside a loop, the run can get back to the head of the outermost loop around it.
static int *find_earliest_reach(Arena *arena, const Procedure *procedure) {
    const int *loop_ends = find_loop_ends(arena, procedure);
    int *earliest = NEW_ARRAY(arena, int, procedure->steps.count + 1);
    int outermost_end = -1;
    for (int at = 0; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        earliest[at] = at <= outermost_end ? earliest[at - 1] : at;
        if (step->op == OP_LABEL) outermost_end = MAX(outermost_end, loop_ends[step->label]);
    }
    return earliest;
}

// By step: where all the ways that a forward jump opens up have come together again.
static int *find_reunions(Arena *arena, const Procedure *procedure) {
    const int *labels = find_labels(arena, procedure);
    int *reunions = NEW_ARRAY(arena, int, procedure->steps.count);
    Ints later_jumps = {0}; // The nearest is last.
    for (int at = procedure->steps.count - 1; at >= 0; at--) {
        const Step *step = &procedure->steps.items[at];
        if (!has_target(step) || closes_loop(step)) continue;
        reunions[at] = labels[step->label];
        while (later_jumps.count > 0 && LAST(later_jumps) < reunions[at]) {
            int inner = POP(later_jumps);
            reunions[at] = MAX(reunions[at], reunions[inner]);
        }
        PUSH(arena, later_jumps, at);
    }
    return reunions;
}

// By step: the nearest branch before it whose ways have not yet come together. Any other such
// branch is that one's guard in turn.
static int *find_guards(Arena *arena, const Procedure *procedure) {
    const int *reunions = find_reunions(arena, procedure);
    int *guards = NEW_ARRAY(arena, int, procedure->steps.count);
    int guard = NO_GUARD;
    for (int at = 0; at < procedure->steps.count; at++) {
        while (guard != NO_GUARD && reunions[guard] <= at)
            guard = guards[guard];
        guards[at] = guard;
        if (is_branch(&procedure->steps.items[at])) guard = at;
    }
    return guards;
}

static Marker marker_new(Compiler *compiler, Arena *arena) {
    Marker marker = {.compiler = compiler, .arena = arena};
    marker.first_registers = NEW_ARRAY(arena, int, compiler->procedures.count);
    marker.guards = NEW_ARRAY(arena, int *, compiler->procedures.count);
    int holders = compiler->location_count;
    for (int i = 0; i < compiler->procedures.count; i++) {
        marker.first_registers[i] = holders;
        const Procedure *procedure = compiler->procedures.items[i];
        holders += procedure->registers.count;
        if (procedure->reached) marker.guards[i] = find_guards(arena, procedure);
    }
    marker.live = NEW_ARRAY(arena, bool, holders);
    marker.waiting_on = NEW_ARRAY(arena, int, holders);
    marker.pending_stores = NEW_ARRAY(arena, int, compiler->location_count);
    marker.earliest_reach = find_earliest_reach(arena, top_level(compiler));
    return marker;
}

static void mark_everything(Marker *marker) {
    const Compiler *compiler = marker->compiler;
    for (int i = 0; i < compiler->procedures.count; i++) {
        Procedure *procedure = compiler->procedures.items[i];
        if (!procedure->reached) continue;
        // A list grows at its front, so going backward leaves the pending stores in order.
        for (int at = procedure->steps.count - 1; at >= 0; at--)
            classify(marker, (StepRef){&procedure->steps.items[at], i});
    }
    for (int location = 0; location < compiler->location_count; location++) {
        if (is_read_from_outside(compiler, location)) note_read(marker, location, ANY_TIME);
    }
    while (marker->newly_needed.count > 0 || marker->newly_live.count > 0) {
        if (marker->newly_needed.count > 0)
            need(marker, POP(marker->newly_needed));
        else
            wake_waiters(marker, POP(marker->newly_live));
    }
}

// ---- Sweeping ----

static void drop_unread_arguments(const Marker *marker, Step *step) {
    for (int i = 0; i < step->arg_count; i++) {
        int receiver = receiver_of(marker, step, i);
        if (receiver != NO_HOLDER && !marker->live[receiver]) step->args[i] = absent_value();
    }
}

static bool sweep(const Marker *marker, Procedure *procedure) {
    int count = 0;
    EACH (step, procedure->steps) {
        if (step->needed) {
            drop_unread_arguments(marker, step);
            procedure->steps.items[count++] = *step;
        } else if (may_fail_on_none(step)) {
            // The field is not wanted, but its record being none is still an error.
            Step check = need_step(step);
            procedure->steps.items[count++] = check;
        }
    }
    bool changed = count != procedure->steps.count;
    procedure->steps.count = count;
    return changed;
}

StepList mark_steps_needed_for_results(Compiler *compiler, StepChooser *is_chosen) {
    StepList chosen = {0};
    EACH (procedure, compiler->procedures) {
        EACH (step, (*procedure)->steps) {
            if ((*procedure)->reached && step->must_run && is_chosen(compiler, step))
                PUSH(compiler->arena, chosen, step);
        }
    }
    if (chosen.count == 0) return chosen;
    EACH (step, chosen)
        (*step)->must_run = false;
    Arena arena = {.memory = compiler->arena->memory};
    Marker marker = marker_new(compiler, &arena);
    mark_everything(&marker);
    arena_release(&arena);
    EACH (step, chosen)
        (*step)->must_run = true;
    return chosen;
}

bool eliminate_dead_code(Compiler *compiler) {
    Arena arena = {.memory = compiler->arena->memory};
    Marker marker = marker_new(compiler, &arena);
    mark_everything(&marker);
    bool changed = false;
    EACH (procedure, compiler->procedures) {
        if ((*procedure)->reached) changed |= sweep(&marker, *procedure);
    }
    arena_release(&arena);
    return changed;
}
