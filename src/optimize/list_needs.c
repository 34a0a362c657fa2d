// For exact odds, keeps in a list of whole numbers no more than anything will ask of it. If nothing
// can tell what order it is in, it is kept in order of size, and a list of ten d6 is one of 3,003
// states and not of 60 million. If only its highest item is wanted, it is one of 6.
//
// It looks only at lists in registers. A register has the needs of each step that it goes to, and
// of each register that it is passed on to.
#include "optimize/passes.h"

// Its length is always kept.
enum {
    NEEDS_HIGHEST = 1 << 0,
    NEEDS_LOWEST = 1 << 1,
    NEEDS_TOTAL = 1 << 2,
    NEEDS_ITEMS = 1 << 3,
    NEEDS_ORDER = 1 << 4,
};

static unsigned needs_of_builtin(const Step *step, int arg) {
    // Sorted by itself, a list comes out the same from any order.
    if (step->builtin == BUILTIN_sort && same_value(step->args[0], step->args[1]))
        return NEEDS_ITEMS;
    if (arg > 0) return NEEDS_ORDER;
    switch (step->builtin) {
    case BUILTIN_sum: return NEEDS_TOTAL;
    case BUILTIN_extreme: return step->args[1].constant > 0 ? NEEDS_HIGHEST : NEEDS_LOWEST;
    case BUILTIN_contains:
    case BUILTIN_copies_of: return NEEDS_ITEMS;
    default: return NEEDS_ORDER;
    }
}

static unsigned needs_of_step(const Step *step, int arg, const unsigned *needs) {
    if (step->op == OP_COUNT) return 0;
    if (step->op == OP_BUILTIN) return needs_of_builtin(step, arg);
    bool passes_it_on = arg == 0 && (step->op == OP_MOVE || step->op == OP_APPEND);
    return passes_it_on ? needs[step->result] : NEEDS_ORDER;
}

// Gives whether it found any more.
static bool find_needs(const Procedure *procedure, unsigned *needs) {
    bool found = false;
    for (int at = procedure->steps.count - 1; at >= 0; at--) {
        const Step *step = &procedure->steps.items[at];
        for (int arg = 0; arg < step->arg_count; arg++) {
            if (!is_register(step->args[arg])) continue;
            unsigned *own = &needs[step->args[arg].reg];
            unsigned more = needs_of_step(step, arg, needs) & ~*own;
            *own |= more;
            found |= more != 0;
        }
    }
    return found;
}

static Keeping keeping_for(unsigned needs) {
    switch (needs) {
    case 0: return KEEP_LENGTH;
    case NEEDS_HIGHEST: return KEEP_HIGHEST;
    case NEEDS_LOWEST: return KEEP_LOWEST;
    case NEEDS_TOTAL: return KEEP_TOTAL;
    default: return KEEP_ITEMS;
    }
}

void keep_less_in_lists(Compiler *compiler, Procedure *procedure) {
    // Going backward, another pass is needed only for what a loop carries round.
    enum { MOST_PASSES = 8 };
    Arena arena = {.memory = compiler->arena->memory};
    unsigned *needs = NEW_ARRAY(&arena, unsigned, procedure->registers.count + 1);
    int passes = 0;
    while (passes < MOST_PASSES && find_needs(procedure, needs))
        passes++;
    EACH (step, procedure->steps) {
        bool adds_number = step->op == OP_APPEND && step->item == SLOT_PLAIN;
        if (!adds_number || passes == MOST_PASSES || needs[step->result] & NEEDS_ORDER) continue;
        step->op = OP_INSERT;
        step->keeping = keeping_for(needs[step->result]);
    }
    arena_release(&arena);
}
