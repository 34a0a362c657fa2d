#include "ir/ir.h"

#include "program/operate.h"

int register_new(Compiler *compiler, Procedure *procedure, SlotKind kind) {
    PUSH(compiler->arena, procedure->registers, {kind, NULL});
    return procedure->registers.count - 1;
}

Step step_new(Compiler *compiler, Opcode op, int result, int detail, int count, const Value *args) {
    return (Step){.op = op,
                  .count = count,
                  .result = result,
                  .detail = detail,
                  .args = count ? arena_copy(compiler->arena, args, sizeof(Value) * (size_t)count) : NULL};
}

bool is_removable(const Step *step) {
    if (step->op == OP_GET_FIELD) return step->sure;
    if ((step->op == OP_DIVIDE || step->op == OP_MODULO || step->op == OP_RATIO) && is_constant(step->args[1]) &&
        step->args[1].constant > 0)
        return true;
    bool computes = step->op == OP_MOVE || step->op == OP_GET_GLOBAL || step->op == OP_NEW ||
                    (step->op >= OP_ADD && step->op <= OP_BUILTIN);
    return computes && !step->must_run;
}

// Only small jobs are done ahead, so that compiling stays quick whatever the script would ask of the run.
static bool fold_builtin(Heap *heap, const Step *step, Slot *result) {
    enum { SMALL = 256, LITTLE_WORK = 20000 };
    Slot args[MAX_BUILTIN_ARGUMENTS] = {0};
    if (step->detail == BUILTIN_set_item || step->detail == BUILTIN_own) return false;
    for (int i = 0; i < step->count; i++) {
        args[i] = step->args[i].constant;
        if (step->args[i].kind == SLOT_REFERENCE && list_count(args[i]) > SMALL && step->detail != BUILTIN_share)
            return false;
    }
    if (step->detail == BUILTIN_range && (Wide)args[1] - args[0] > SMALL) return false;
    heap->work = 0;
    heap->allowance = LITTLE_WORK;
    *result = builtins[step->detail].call(heap, args);
    return !heap_exhausted(heap);
}

// Equal short lists become one constant, so that work on them can be seen to be the same work.
static Slot intern_list(Compiler *compiler, Slot list) {
    enum { SHORT = 32 };
    Heap *heap = &compiler->constants;
    if (list_count(list) == 0 || list_count(list) > SHORT || list_kind(heap, list) != SLOT_PLAIN) return list;
    int entry =
        map_intern(compiler->arena, &compiler->lists, list_items(heap, list), list_count(list) * (int)sizeof(Slot));
    int *offset = &compiler->lists.items[entry].number;
    if (!*offset) *offset = slot_offset(list);
    return slot_pair(list_count(list), *offset);
}

static bool fold_constants(Compiler *compiler, const Step *step, Slot *result) {
    Heap *heap = &compiler->constants;
    bool folded = true;
    if (step->op == OP_BUILTIN)
        folded = fold_builtin(heap, step, result);
    else if (step->op == OP_APPEND)
        *result = intern_list(
            compiler, list_append(heap, step->args[0].constant, (SlotKind)step->detail, step->args[1].constant));
    else
        folded = operate(heap, step->op, step->args[0].constant, step->args[step->count - 1].constant, result);
    // A fault is left for the run to meet, if it ever gets there.
    folded &= heap->fault.count == 0;
    heap->fault.count = 0;
    return folded;
}

static bool is_identity(const Compiler *compiler, Opcode op, Slot constant) {
    if (op == OP_NUMBER_MULTIPLY || op == OP_NUMBER_DIVIDE)
        return fraction_compare(number_of(&compiler->constants, constant), fraction_whole(1)) == 0;
    if (op == OP_NUMBER_ADD || op == OP_NUMBER_SUBTRACT)
        return number_of(&compiler->constants, constant).numerator == 0;
    return ((op == OP_ADD || op == OP_SUBTRACT) && constant == 0) ||
           ((op == OP_MULTIPLY || op == OP_DIVIDE) && constant == 1);
}

bool fold(Compiler *compiler, Step *step, SlotKind kind, Value *result) {
    Opcode op = step->op;
    if (op < OP_ADD || op > OP_BUILTIN) return false;
    bool all_constant = true;
    for (int i = 0; i < step->count; i++) all_constant &= is_constant(step->args[i]);
    *result = constant_value(kind, 0);
    if (all_constant) return fold_constants(compiler, step, &result->constant);
    if (step->count != 2) return false;
    Value *args = step->args, first = args[0];
    bool commutes = op == OP_ADD || op == OP_MULTIPLY || op == OP_MINIMUM || op == OP_MAXIMUM || op == OP_NUMBER_ADD ||
                    op == OP_NUMBER_MULTIPLY;
    if (commutes && is_constant(first)) {
        args[0] = args[1];
        args[1] = first;
    }
    *result = args[0];
    return is_constant(args[1]) && is_identity(compiler, op, args[1].constant);
}

int *find_loop_ends(Arena *arena, const Procedure *procedure) {
    int *ends = NEW_ARRAY(arena, int, procedure->label_count + 1);
    for (int i = 0; i < procedure->steps.count; i++) {
        if (closes_loop(procedure->steps.items[i].op)) ends[procedure->steps.items[i].detail] = i;
    }
    return ends;
}

void prepend_steps(Compiler *compiler, Procedure *procedure, Steps *steps) {
    if (steps->count == 0) return;
    EACH (step, procedure->steps) PUSH(compiler->arena, *steps, *step);
    procedure->steps = *steps;
}
