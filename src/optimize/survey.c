// Finds what the whole program does with each field and global. A rule system has dozens that a
// given script never changes or never reads, and knowing so is most of what makes it as quick as
// one written for the purpose.
#include "optimize/passes.h"

static void note_content(Location *location, Value value) {
    if (value.reg == ABSENT || location->content == VARIES) return;
    bool agrees = location->content == NEVER_SET || location->value.constant == value.constant;
    location->content = is_constant(value) && agrees ? ALWAYS_THE_SAME : VARIES;
    location->value = value;
}

static void survey_step(Compiler *compiler, const Step *step, bool in_call) {
    if (step->op == OP_NEW) {
        for (int i = 0; i < step->arg_count; i++)
            note_content(&compiler->locations[argument_location(compiler, step, i)], step->args[i]);
    } else if (is_load(step)) {
        Location *location = &compiler->locations[step->location];
        location->read = true;
        location->used_in_calls |= in_call;
    } else if (is_store(step)) {
        Location *location = &compiler->locations[step->location];
        note_content(location, stored_value(step));
        location->set_in_calls |= in_call;
        location->used_in_calls |= in_call;
    }
}

void survey_locations(Compiler *compiler) {
    for (int i = 0; i < compiler->location_count; i++)
        compiler->locations[i] = (Location){.read = is_read_from_outside(compiler, i)};

    VEC(Procedure *) reached = {0};
    EACH (procedure, compiler->procedures) {
        (*procedure)->reached = (*procedure)->root;
        if ((*procedure)->root) PUSH(compiler->arena, reached, *procedure);
    }
    bool suspends = false;
    for (int next = 0; next < reached.count; next++) {
        const Procedure *procedure = reached.items[next];
        bool in_call = procedure != top_level(compiler);
        EACH (step, procedure->steps) {
            survey_step(compiler, step, in_call);
            suspends |= step->op == OP_SUSPEND;
            if (step->op != OP_CALL || callee_of(compiler, step)->reached) continue;
            callee_of(compiler, step)->reached = true;
            PUSH(compiler->arena, reached, callee_of(compiler, step));
        }
    }
    // While a task is set aside the top level runs on, so a call can come back to find anything
    // changed.
    for (int i = 0; suspends && i < compiler->location_count; i++)
        compiler->locations[i].set_in_calls = true;
}
