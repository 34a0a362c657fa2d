// Removes every step, field, global and argument that can reach no branch, roll, report or error. It marks outward
// from those, so a value that only feeds itself, like a count that nothing reads, is never marked. In the top level, a
// store is needed only if a needed read can still come after it.
#include "ir/ir.h"

// A step that is needed if something else turns out to be, or with `arg` from 0, just that argument of it.
typedef struct {
    Step *step;
    int first_register; // Of the step's procedure.
    int arg;
    int next;
} Dependent;

// Cells and every procedure's registers are numbered together, cells first.
typedef struct {
    Compiler *compiler;
    Arena *arena;
    int *first_registers; // By procedure.
    bool *live;
    int *dependents; // The head of each one's list, from 1.
    VEC(Dependent) links;
    Ints newly_live;
    const Steps *top;
    int *stages; // By step of the top level: the first that can still be reached from it.
    int *stores; // By cell: the head of the list of the top level's stores that are not yet needed, earliest first.
    Ints newly_stored;
} Marker;

static void mark(Marker *marker, int thing) {
    if (marker->live[thing]) return;
    marker->live[thing] = true;
    PUSH(marker->arena, marker->newly_live, thing);
}

static void add_link(Marker *marker, int *head, Step *step, int first_register, int arg) {
    PUSH(marker->arena, marker->links, {step, first_register, arg, *head});
    *head = marker->links.count;
}

static void depend(Marker *marker, int thing, Step *step, int first_register, int arg) {
    add_link(marker, &marker->dependents[thing], step, first_register, arg);
}
static bool is_in_top(const Marker *marker, int first_register) {
    return first_register == marker->compiler->cell_count;
}

static void mark_read(Marker *marker, int cell, int place) {
    mark(marker, cell);
    for (int *head = &marker->stores[cell];
         *head && marker->stages[marker->links.items[*head - 1].step - marker->top->items] <= place;) {
        PUSH(marker->arena, marker->newly_stored, *head);
        *head = marker->links.items[*head - 1].next;
    }
}

static void mark_argument(Marker *marker, const Step *step, int first_register, int arg) {
    if (step->args[arg].reg >= 0) mark(marker, first_register + step->args[arg].reg);
}

// The field or parameter that an argument goes into, or -1.
static int receiver_of(const Marker *marker, const Step *step, int arg) {
    if (step->op == OP_NEW) return field_cell(marker->compiler, step, arg);
    return step->op == OP_CALL ? marker->first_registers[step->detail] + arg : -1;
}

static void need(Marker *marker, Step *step, int first_register) {
    if (step->needed) return;
    step->needed = true;
    if (step->op == OP_GET_FIELD || step->op == OP_GET_GLOBAL) {
        mark_read(marker, step->detail,
                  is_in_top(marker, first_register) ? (int)(step - marker->top->items) : INT32_MAX);
    }
    for (int i = 0; i < step->count; i++) {
        if (step->args[i].reg < 0) continue;
        int receiver = receiver_of(marker, step, i);
        if (receiver < 0 || marker->live[receiver])
            mark_argument(marker, step, first_register, i);
        else
            depend(marker, receiver, step, first_register, i);
    }
}

static bool touches_field(const Step *step) { return step->op == OP_GET_FIELD || step->op == OP_SET_FIELD; }

static void seed(Marker *marker, Step *step, int first_register) {
    step->needed = false;
    if (touches_field(step) && !step->sure) mark_argument(marker, step, first_register, 0);
    bool stores = step->op == OP_SET_FIELD || step->op == OP_SET_GLOBAL;
    if (stores && is_in_top(marker, first_register))
        add_link(marker, &marker->stores[step->detail], step, first_register, -1);
    else if (stores)
        depend(marker, step->detail, step, first_register, -1);
    else if (step->op == OP_GET_FIELD || is_removable(step))
        depend(marker, first_register + step->result, step, first_register, -1);
    else
        need(marker, step, first_register);
}

static bool sweep(const Marker *marker, Procedure *procedure) {
    int before = procedure->steps.count, count = 0;
    EACH (step, procedure->steps) {
        for (int i = 0; step->needed && i < step->count; i++) {
            int receiver = receiver_of(marker, step, i);
            if (receiver >= 0 && !marker->live[receiver]) step->args[i] = (Value){ABSENT, SLOT_PLAIN, 0};
        }
        // The value is not wanted, but its record being none is still an error.
        if (!step->needed && touches_field(step) && !step->sure)
            *step = (Step){
                .op = OP_NEED, .needed = true, .count = 1, .result = NO_RESULT, .site = step->site, .args = step->args};
        if (step->needed) procedure->steps.items[count++] = *step;
    }
    procedure->steps.count = count;
    return count != before;
}

static int *find_stages(Arena *arena, const Procedure *procedure) {
    const int *loop_ends = find_loop_ends(arena, procedure);
    int *stages = NEW_ARRAY(arena, int, procedure->steps.count + 1);
    for (int at = 0, loop_end = -1; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        stages[at] = at <= loop_end ? stages[at - 1] : at;
        if (step->op == OP_LABEL) loop_end = MAX(loop_end, loop_ends[step->detail]);
    }
    return stages;
}

static Marker mark_everything(Compiler *compiler, Arena *arena) {
    Marker marker = {compiler, arena, .first_registers = NEW_ARRAY(arena, int, compiler->procedures.count)};
    int things = compiler->cell_count;
    for (int i = 0; i < compiler->procedures.count; i++) {
        marker.first_registers[i] = things;
        things += compiler->procedures.items[i]->registers.count + 1;
    }
    marker.live = NEW_ARRAY(arena, bool, things);
    marker.dependents = NEW_ARRAY(arena, int, things);
    marker.top = &compiler->procedures.items[0]->steps;
    marker.stages = find_stages(arena, compiler->procedures.items[0]);
    marker.stores = NEW_ARRAY(arena, int, compiler->cell_count);
    for (int i = 0; i < compiler->procedures.count; i++) {
        Procedure *procedure = compiler->procedures.items[i];
        for (int at = procedure->steps.count - 1; at >= 0 && procedure->reached; at--)
            seed(&marker, &procedure->steps.items[at], marker.first_registers[i]);
    }
    for (int i = 0; i < compiler->cell_count; i++) {
        if (is_read_from_outside(compiler, i)) mark_read(&marker, i, INT32_MAX);
    }
    while (marker.newly_live.count + marker.newly_stored.count > 0) {
        if (marker.newly_stored.count > 0) {
            need(&marker, marker.links.items[marker.newly_stored.items[--marker.newly_stored.count] - 1].step,
                 compiler->cell_count);
            continue;
        }
        for (int next = marker.dependents[marker.newly_live.items[--marker.newly_live.count]]; next;) {
            Dependent dependent = marker.links.items[next - 1];
            if (dependent.arg < 0)
                need(&marker, dependent.step, dependent.first_register);
            else
                mark_argument(&marker, dependent.step, dependent.first_register, dependent.arg);
            next = dependent.next;
        }
    }
    return marker;
}

void mark_needed_steps(Compiler *compiler) {
    Arena arena = {.memory = compiler->arena->memory};
    mark_everything(compiler, &arena);
    arena_release(&arena);
}

bool eliminate_dead_code(Compiler *compiler) {
    Arena arena = {.memory = compiler->arena->memory};
    Marker marker = mark_everything(compiler, &arena);
    bool changed = false;
    EACH (procedure, compiler->procedures) {
        if ((*procedure)->reached) changed |= sweep(&marker, *procedure);
    }
    arena_release(&arena);
    return changed;
}
