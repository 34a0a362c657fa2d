// For exact odds, keeps a list in order of size if nothing can tell what order it is in. Then a
// list of ten rolls is one of 3,003 states, and not of 60 million.
//
// The lists in question are of whole numbers, and live only in registers. A register's order is
// "seen" if it goes to any step that is not blind to order, or to a register whose order is seen.
#include "optimize/passes.h"

static bool is_blind_builtin(const Step *step, int arg) {
    switch (step->builtin) {
    case BUILTIN_sum:
    case BUILTIN_extreme:
    case BUILTIN_contains:
    case BUILTIN_copies_of: return arg == 0;
    // Sorted by itself, a list comes out the same from any order.
    case BUILTIN_sort: return same_value(step->args[0], step->args[1]);
    default: return false;
    }
}

static bool passes_list_on(const Step *step, int arg) {
    return arg == 0 && (step->op == OP_MOVE || step->op == OP_APPEND);
}

// Gives whether it found any more.
static bool find_seen(const Procedure *procedure, bool *is_seen) {
    bool found = false;
    for (int at = procedure->steps.count - 1; at >= 0; at--) {
        const Step *step = &procedure->steps.items[at];
        for (int arg = 0; arg < step->arg_count; arg++) {
            int reg = step->args[arg].reg;
            if (!is_register(step->args[arg]) || is_seen[reg]) continue;
            bool is_blind =
                step->op == OP_COUNT || (step->op == OP_BUILTIN && is_blind_builtin(step, arg));
            is_seen[reg] = passes_list_on(step, arg) ? is_seen[step->result] : !is_blind;
            found |= is_seen[reg];
        }
    }
    return found;
}

void order_unseen_lists(Compiler *compiler, Procedure *procedure) {
    // Going backward, another pass is needed only for what a loop carries round.
    enum { MOST_PASSES = 8 };
    Arena arena = {.memory = compiler->arena->memory};
    bool *is_seen = NEW_ARRAY(&arena, bool, procedure->registers.count + 1);
    int passes = 0;
    while (passes < MOST_PASSES && find_seen(procedure, is_seen))
        passes++;
    EACH (step, procedure->steps) {
        bool adds_number = step->op == OP_APPEND && step->item == SLOT_PLAIN;
        if (adds_number && passes < MOST_PASSES && !is_seen[step->result]) step->op = OP_INSERT;
    }
    arena_release(&arena);
}
