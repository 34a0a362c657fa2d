#include "ir/ir.h"

int register_new(Compiler *compiler, Procedure *procedure, SlotKind kind) {
    PUSH(compiler->arena, procedure->registers, {.kind = kind});
    return procedure->registers.count - 1;
}

static bool has_safe_divisor(const Step *step) {
    // A Number's slot is packed, so its sign cannot be read from it here.
    bool divides_by_int =
        opcode_has(step->op, OP_DIVIDES) && !opcode_has(step->op, OP_IS_ON_NUMBERS);
    return divides_by_int && is_constant(step->args[1]) && step->args[1].constant > 0;
}

bool is_removable(const Step *step) {
    if (step->op == OP_GET_FIELD) return step->has_record;
    if (step->op == OP_MOVE || step->op == OP_GET_GLOBAL || step->op == OP_NEW) return true;
    if (step->op != OP_ROLL && !opcode_has(step->op, OP_IS_PURE)) return false;
    return !step->must_run || has_safe_divisor(step);
}

Step step_new(Compiler *compiler, Opcode op, int arg_count, const Value *args) {
    Step step = {.op = op, .arg_count = arg_count, .result = NO_RESULT};
    if (arg_count > 0)
        step.args = arena_copy(compiler->arena, args, sizeof *args * (size_t)arg_count);
    return step;
}

Step move_step(Compiler *compiler, int to, Value value) {
    Step move = step_new(compiler, OP_MOVE, 1, &value);
    move.result = to;
    return move;
}

Step need_step(const Step *access) {
    assert(touches_field(access));
    return (Step){.op = OP_NEED,
                  .arg_count = 1,
                  .result = NO_RESULT,
                  .site = access->site,
                  .args = access->args};
}

void prepend_steps(Compiler *compiler, Procedure *procedure, Steps first) {
    if (first.count == 0) return;
    EACH (step, procedure->steps)
        PUSH(compiler->arena, first, *step);
    procedure->steps = first;
}

int *find_labels(Arena *arena, const Procedure *procedure) {
    int *positions = NEW_ARRAY(arena, int, procedure->label_count + 1);
    for (int at = 0; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        if (step->op == OP_LABEL) positions[step->label] = at;
    }
    return positions;
}

int *find_loop_ends(Arena *arena, const Procedure *procedure) {
    int *ends = NEW_ARRAY(arena, int, procedure->label_count + 1);
    for (int at = 0; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        if (closes_loop(step)) ends[step->label] = at;
    }
    return ends;
}
