// Folding calls the very functions that the VM would, on the compiler's own heap, so a folded
// result cannot differ from a computed one.
#include "ir/fold.h"

#include "program/operate.h"

// Only small jobs are done ahead, so that compiling stays quick whatever a run would be asked to
// do.
enum { MOST_ITEMS_FOLDED = 256, MOST_WORK_FOLDED = 20000 };

static bool is_small_job(const Step *step) {
    if (step->builtin == BUILTIN_share) return true;
    if (step->builtin == BUILTIN_range)
        return (Wide)step->args[1].constant - step->args[0].constant <= MOST_ITEMS_FOLDED;
    for (int i = 0; i < step->arg_count; i++) {
        Value arg = step->args[i];
        if (arg.kind == SLOT_REFERENCE && list_count(arg.constant) > MOST_ITEMS_FOLDED)
            return false;
    }
    return true;
}

static bool fold_builtin(Heap *heap, const Step *step, Slot *result) {
    const Builtin *builtin = &builtins[step->builtin];
    if (builtin->flags & BUILTIN_IN_PLACE || !is_small_job(step)) return false;
    Slot args[MAX_BUILTIN_ARGUMENTS] = {0};
    for (int i = 0; i < step->arg_count; i++)
        args[i] = step->args[i].constant;
    heap->work = 0;
    heap->allowance = MOST_WORK_FOLDED;
    *result = builtin->call(heap, args);
    return !heap_exhausted(heap);
}

// Equal short lists become one constant, so that work on them can be seen to be the same work.
static Slot intern_list(Compiler *compiler, Slot list) {
    enum { LONGEST_INTERNED = 32 };
    Heap *heap = &compiler->constants;
    int count = list_count(list);
    if (count == 0 || count > LONGEST_INTERNED || list_kind(heap, list) != SLOT_PLAIN) return list;
    int bytes = count * (int)sizeof(Slot);
    int entry = map_intern(compiler->arena, &compiler->short_lists, list_items(heap, list), bytes);
    int *first_offset = &compiler->short_lists.items[entry].number;
    if (!*first_offset) *first_offset = slot_offset(list);
    return slot_pair(count, *first_offset);
}

static bool fold_constants(Compiler *compiler, const Step *step, Slot *result) {
    Heap *heap = &compiler->constants;
    bool folded = true;
    if (step->op == OP_BUILTIN) {
        folded = fold_builtin(heap, step, result);
    } else if (step->op == OP_APPEND) {
        Slot longer = list_append(heap, step->args[0].constant, step->item, step->args[1].constant);
        *result = intern_list(compiler, longer);
    } else {
        assert(opcode_has(step->op, OP_IS_OPERATOR));
        Slot first = step->args[0].constant;
        Slot last = step->args[step->arg_count - 1].constant;
        folded = operate(heap, step->op, first, last, result);
    }
    // A fault is left for the run to meet, if it ever gets there.
    folded &= !heap_has_fault(heap);
    heap_clear_fault(heap);
    return folded;
}

// Whether `x op constant` is just x.
static bool is_identity(const Compiler *compiler, Opcode op, Slot constant) {
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT: return constant == 0;
    case OP_MULTIPLY:
    case OP_DIVIDE: return constant == 1;
    case OP_NUMBER_ADD:
    case OP_NUMBER_SUBTRACT: return number_of(&compiler->constants, constant).numerator == 0;
    case OP_NUMBER_MULTIPLY:
    case OP_NUMBER_DIVIDE:
        return fraction_compare(number_of(&compiler->constants, constant), fraction_whole(1)) == 0;
    default: return false;
    }
}

static bool all_constant(const Step *step) {
    for (int i = 0; i < step->arg_count; i++) {
        if (!is_constant(step->args[i])) return false;
    }
    return true;
}

bool fold(Compiler *compiler, Step *step, SlotKind result_kind, Value *result) {
    if (!opcode_has(step->op, OP_IS_PURE)) return false;
    if (all_constant(step)) {
        *result = constant_value(result_kind, 0);
        return fold_constants(compiler, step, &result->constant);
    }
    if (step->arg_count != 2) return false;

    Value *args = step->args;
    if (opcode_has(step->op, OP_COMMUTES) && is_constant(args[0])) SWAP(args[0], args[1]);
    *result = args[0];
    return is_constant(args[1]) && is_identity(compiler, step->op, args[1].constant);
}
