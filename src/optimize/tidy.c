// Small rearrangements that need to know nothing about values.
#include "ir/ir.h"

// `t = a + b; x = t` becomes `x = a + b` when t is used nowhere else.
const int *coalesce_moves(Arena *arena, Procedure *procedure) {
    int *mentions = NEW_ARRAY(arena, int, procedure->registers.count + 1), count = 0;
    EACH (step, procedure->steps) {
        if (step->result != NO_RESULT) mentions[step->result]++;
        for (int i = 0; i < step->count; i++) {
            if (step->args[i].reg >= 0) mentions[step->args[i].reg]++;
        }
    }
    Step *steps = procedure->steps.items;
    EACH (step, procedure->steps) {
        int source = step->op == OP_MOVE ? step->args[0].reg : CONSTANT;
        if (source >= procedure->parameter_count && mentions[source] == 2 && count > 0 &&
            steps[count - 1].result == source)
            steps[count - 1].result = step->result;
        else
            steps[count++] = *step;
    }
    procedure->steps.count = count;
    return mentions;
}

static bool leads_to(const Step *step, const Step *end, int label) {
    for (; step < end && step->op == OP_LABEL; step++) {
        if (step->detail == label) return true;
    }
    return false;
}

// It works backward, so that what follows a step is already in its final form.
bool tidy(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    int *onward = NEW_ARRAY(&arena, int, procedure->label_count + 1),
        *uses = NEW_ARRAY(&arena, int, procedure->label_count + 1);
    int *loop_ends = find_loop_ends(&arena, procedure), before = procedure->steps.count;
    Step *steps = procedure->steps.items, *end = steps + before, *rest = end;
    for (int i = before - 1; i >= 0; i--) {
        Step step = steps[i];
        if (step.op == OP_LABEL) {
            bool passes_on = rest < end && !loop_ends[step.detail] &&
                             (rest->op == OP_JUMP || (rest->op == OP_LABEL && !loop_ends[rest->detail]));
            onward[step.detail] = passes_on ? rest->detail : step.detail;
            if (passes_on) continue;
        } else if (step.op == OP_JUMP || is_branch(step.op)) {
            step.detail = onward[step.detail];
            if (leads_to(rest, end, step.detail) || (rest < end && rest->op == OP_JUMP && rest->detail == step.detail))
                continue;
            if (is_branch(step.op) && rest < end && rest->op == OP_JUMP && leads_to(rest + 1, end, step.detail)) {
                step.op = opposite_branch(step.op);
                step.detail = rest++->detail;
            }
        }
        if (!falls_through(step.op)) {
            while (rest < end && rest->op == OP_JUMP) rest++;
            if (step.op == OP_JUMP && leads_to(rest, end, step.detail)) continue;
        }
        *--rest = step;
    }
    for (const Step *step = rest; step < end; step++)
        uses[has_target(step->op) ? step->detail : procedure->label_count]++;
    procedure->steps.count = 0;
    for (const Step *step = rest; step < end; step++) {
        if (step->op != OP_LABEL || uses[step->detail]) steps[procedure->steps.count++] = *step;
    }
    arena_release(&arena);
    return procedure->steps.count != before;
}
