// A global that only the top level uses is better off as one of its registers: it needs no load or
// store, and a paused run forgets it as soon as it is dead.
#include "optimize/passes.h"

// These keep the cost of tracking registers in proportion to the script's length.
enum { MOST_PROMOTED = 200, LONGEST_TOP_LEVEL = 40000 };

static bool can_promote(const Compiler *compiler, int number) {
    const Location *location = &compiler->locations[number];
    // One that is never read, or never changes, is about to disappear altogether.
    bool is_worth_it = location->read && location->content == VARIES;
    return is_worth_it && !location->used_in_calls && !is_read_from_outside(compiler, number);
}

// A global starts as zero, so its register must too.
static int register_for(Compiler *compiler, int location, Steps *starts) {
    Procedure *top = top_level(compiler);
    SlotKind kind = location_kind(compiler, location);
    int reg = register_new(compiler, top, kind);
    top->registers.items[reg].name = location_name(compiler, location);
    PUSH(compiler->arena, *starts, move_step(compiler, reg, constant_value(kind, 0)));
    compiler->globals_promoted++;
    return reg;
}

void promote_globals(Compiler *compiler) {
    Procedure *top = top_level(compiler);
    if (top->steps.count > LONGEST_TOP_LEVEL) return;
    Arena arena = {.memory = compiler->arena->memory};
    int *registers = NEW_ARRAY(&arena, int, compiler->location_count); // By location, from 1.
    Steps starts = {0};
    EACH (step, top->steps) {
        bool touches_global = step->op == OP_GET_GLOBAL || step->op == OP_SET_GLOBAL;
        if (!touches_global || !can_promote(compiler, step->location)) continue;
        int *known = &registers[step->location];
        if (!*known && compiler->globals_promoted == MOST_PROMOTED) continue;
        if (!*known) *known = 1 + register_for(compiler, step->location, &starts);

        int reg = *known - 1;
        if (is_load(step))
            *step = move_step(compiler, step->result, register_value(top, reg));
        else
            *step = move_step(compiler, reg, stored_value(step));
    }
    prepend_steps(compiler, top, starts);
    arena_release(&arena);
}
