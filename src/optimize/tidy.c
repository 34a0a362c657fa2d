// Tidies jumps and labels, which needs no knowledge of values.
//
// It works from the last step to the first, building the result at the end of the same array. So
// whatever follows a step is already in its final form, and so is every label that it can jump to.
#include "optimize/passes.h"

typedef struct {
    Step *rest, *end; // The steps that have been kept.
    const int *loop_ends;
    int *final_label; // By label: where a jump to it really ends up.
} Tidier;

static bool starts_with(const Tidier *tidier, Opcode op) {
    return tidier->rest < tidier->end && tidier->rest->op == op;
}

// Whether the label is among those that stand at `step`.
static bool is_label_at(const Tidier *tidier, const Step *step, int label) {
    for (; step < tidier->end && step->op == OP_LABEL; step++) {
        if (step->label == label) return true;
    }
    return false;
}

// Each of these gives whether the step is still wanted.

// A label that only leads to a jump, or to another label, can pass its own jumps on.
static bool tidy_label(Tidier *tidier, int label) {
    bool leads_to_label = starts_with(tidier, OP_LABEL) && !tidier->loop_ends[tidier->rest->label];
    bool passes_on = !tidier->loop_ends[label] && (starts_with(tidier, OP_JUMP) || leads_to_label);
    tidier->final_label[label] = passes_on ? tidier->rest->label : label;
    return !passes_on;
}

static bool tidy_jump(Tidier *tidier, Step *jump) {
    jump->label = tidier->final_label[jump->label];
    if (is_label_at(tidier, tidier->rest, jump->label)) return false;
    if (!starts_with(tidier, OP_JUMP)) return true;
    if (tidier->rest->label == jump->label) return false;

    // `if a goto next; goto far; next:` becomes `if not a goto far`.
    if (is_branch(jump) && is_label_at(tidier, tidier->rest + 1, jump->label)) {
        jump->op = opcodes[jump->op].opposite;
        jump->label = tidier->rest->label;
        tidier->rest++;
    }
    return true;
}

static bool tidy_step(Tidier *tidier, Step *step) {
    if (step->op == OP_LABEL) return tidy_label(tidier, step->label);
    bool is_forward_jump = has_target(step) && !closes_loop(step);
    if (is_forward_jump && !tidy_jump(tidier, step)) return false;
    if (falls_through(step)) return true;

    // The jumps just after it have lost their labels, so nothing can reach them.
    while (starts_with(tidier, OP_JUMP))
        tidier->rest++;
    return step->op != OP_JUMP || !is_label_at(tidier, tidier->rest, step->label);
}

static void move_back_without_unused_labels(Arena *arena, const Tidier *tidier,
                                            Procedure *procedure) {
    bool *is_used = NEW_ARRAY(arena, bool, procedure->label_count + 1);
    for (const Step *step = tidier->rest; step < tidier->end; step++) {
        if (has_target(step)) is_used[step->label] = true;
    }
    int count = 0;
    for (const Step *step = tidier->rest; step < tidier->end; step++) {
        if (step->op != OP_LABEL || is_used[step->label]) procedure->steps.items[count++] = *step;
    }
    procedure->steps.count = count;
}

bool tidy_jumps(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    int count_before = procedure->steps.count;
    Step *end = procedure->steps.items + count_before;
    Tidier tidier = {.rest = end,
                     .end = end,
                     .loop_ends = find_loop_ends(&arena, procedure),
                     .final_label = NEW_ARRAY(&arena, int, procedure->label_count + 1)};
    for (int at = count_before - 1; at >= 0; at--) {
        Step step = procedure->steps.items[at];
        if (tidy_step(&tidier, &step)) *--tidier.rest = step;
    }
    move_back_without_unused_labels(&arena, &tidier, procedure);
    arena_release(&arena);
    return procedure->steps.count != count_before;
}
