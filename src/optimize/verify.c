#include "optimize/verify.h"

#include "ir/locations.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const Compiler *compiler;
    const Procedure *procedure;
    Arena *arena;
    int *label_positions; // From 1, so that 0 is a label that was never placed.
    bool *is_ever_set;    // By register.
    int *loop_ends;
    int *innermost_loop; // By step: the position of its loop's head, or -1.
} Verifier;

static bool is_below(int number, int count) { return number >= 0 && number < count; }

// ---- Each step by itself ----

// Gives -1 where any number will do.
static int arguments_wanted(const Verifier *verifier, const Step *step) {
    const Compiler *compiler = verifier->compiler;
    if (is_branch(step) || opcode_has(step->op, OP_IS_ON_INTS) ||
        opcode_has(step->op, OP_IS_ON_NUMBERS))
        return 2;
    switch (step->op) {
    case OP_LABEL:
    case OP_JUMP:
    case OP_LOOP:
    case OP_MERGE:
    case OP_SUSPEND:
    case OP_GET_GLOBAL: return 0;
    case OP_MOVE:
    case OP_NEED:
    case OP_RESUME:
    case OP_GET_FIELD:
    case OP_SET_GLOBAL: return 1;
    case OP_SET_FIELD:
    case OP_APPEND:
    case OP_INSERT:
    case OP_LOOKUP:
    case OP_NEXT: return 2;
    case OP_ROLL: return ROLL_OPERANDS;
    case OP_NEW: return compiler->model->records.items[step->record_type]->fields.count;
    case OP_CALL: return callee_of(compiler, step)->parameter_count;
    default: return -1;
    }
}

static const char *check_detail(const Verifier *verifier, const Step *step) {
    const Compiler *compiler = verifier->compiler;
    bool has_label = step->op == OP_LABEL || has_target(step);
    if (has_label && !is_below(step->label, verifier->procedure->label_count))
        return "its label does not exist";
    if (step->op == OP_CALL && !is_below(step->callee, compiler->procedures.count))
        return "its callee does not exist";
    if (step->op == OP_NEW && !is_below(step->record_type, compiler->model->records.count))
        return "its kind of record does not exist";
    if (step->op == OP_BUILTIN && step->builtin >= BUILTIN_COUNT)
        return "its builtin does not exist";
    if (!is_load(step) && !is_store(step)) return NULL;
    if (!is_below(step->location, compiler->location_count)) return "its location does not exist";
    if (is_field_location(compiler, step->location) != touches_field(step))
        return "it mixes up a field and a global";
    return NULL;
}

static const char *check_shape(const Verifier *verifier, const Step *step) {
    int registers = verifier->procedure->registers.count;
    if (opcode_has(step->op, OP_IS_FINAL)) return "only the emitter may use its opcode";
    const char *fault = check_detail(verifier, step);
    if (fault) return fault;

    int wanted = arguments_wanted(verifier, step);
    if (wanted >= 0 && step->arg_count != wanted) return "it has the wrong number of arguments";
    for (int i = 0; i < step->arg_count; i++) {
        if (step->args[i].reg >= registers) return "it reads a register that does not exist";
    }
    if (step->result != NO_RESULT && !is_below(step->result, registers))
        return "it sets a register that does not exist";
    bool gives_result = opcode_has(step->op, OP_IS_PURE) || is_load(step) || step->op == OP_MOVE ||
                        step->op == OP_NEW || step->op == OP_ROLL;
    if (gives_result && step->result == NO_RESULT) return "its result has nowhere to go";
    return NULL;
}

// ---- Each step among the others ----

static void survey_procedure(Verifier *verifier) {
    const Procedure *procedure = verifier->procedure;
    Arena *arena = verifier->arena;
    verifier->label_positions = NEW_ARRAY(arena, int, procedure->label_count + 1);
    verifier->is_ever_set = NEW_ARRAY(arena, bool, procedure->registers.count + 1);
    verifier->innermost_loop = NEW_ARRAY(arena, int, procedure->steps.count + 1);
    verifier->loop_ends = find_loop_ends(arena, procedure);
    for (int parameter = 0; parameter < procedure->parameter_count; parameter++)
        verifier->is_ever_set[parameter] = true;

    Ints open_loops = {0};
    for (int at = 0; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        if (step->result != NO_RESULT) verifier->is_ever_set[step->result] = true;
        // A loop's head counts as outside it, since it is the one way in.
        verifier->innermost_loop[at] = open_loops.count ? LAST(open_loops) : -1;
        if (closes_loop(step) && open_loops.count) open_loops.count--;
        if (step->op != OP_LABEL) continue;
        verifier->label_positions[step->label] = at + 1;
        if (verifier->loop_ends[step->label]) PUSH(arena, open_loops, at);
    }
}

static const char *check_jump(const Verifier *verifier, const Step *jump, int at) {
    int target = verifier->label_positions[jump->label] - 1;
    if (target < 0) return "its label is never placed";
    if (closes_loop(jump))
        return verifier->innermost_loop[at] == target ? NULL
                                                      : "it does not close the innermost loop";
    if (target <= at) return "it goes backward";
    bool enters_loop = verifier->innermost_loop[target] > at;
    return enters_loop ? "it jumps into a loop" : NULL;
}

static const char *check_in_context(const Verifier *verifier, const Step *step, int at) {
    if (step->op == OP_LABEL && verifier->label_positions[step->label] != at + 1)
        return "its label is placed twice";
    for (int i = 0; i < step->arg_count && !step->weak; i++) {
        Value arg = step->args[i];
        if (is_register(arg) && !verifier->is_ever_set[arg.reg])
            return "it reads a register that nothing sets";
    }
    bool is_last = at == verifier->procedure->steps.count - 1;
    if (is_last && falls_through(step)) return "it runs off the end of the procedure";
    return has_target(step) ? check_jump(verifier, step, at) : NULL;
}

static const char *check_steps(Verifier *verifier, int *position) {
    const Steps *steps = &verifier->procedure->steps;
    for (*position = 0; *position < steps->count; ++*position) {
        const char *fault = check_shape(verifier, &steps->items[*position]);
        if (fault) return fault;
    }
    survey_procedure(verifier);
    for (*position = 0; *position < steps->count; ++*position) {
        const char *fault = check_in_context(verifier, &steps->items[*position], *position);
        if (fault) return fault;
    }
    return NULL;
}

const char *find_broken_rule(const Compiler *compiler, const Procedure *procedure, int *position) {
    Arena arena = {.memory = compiler->arena->memory};
    const char *fault = check_steps(&(Verifier){compiler, procedure, &arena}, position);
    arena_release(&arena);
    return fault;
}

void verify(const Compiler *compiler, const char *pass) {
    if (!HAS_ASSERTIONS) return;
    EACH (each, compiler->procedures) {
        const Procedure *procedure = *each;
        int at;
        const char *fault = procedure->reached ? find_broken_rule(compiler, procedure, &at) : NULL;
        if (!fault) continue;
        (void)fprintf(stderr, "After %s, step %d (%s) of `%s` is unsound: %s.\n", pass, at,
                      opcodes[procedure->steps.items[at].op].name, procedure->function->name,
                      fault);
        abort();
    }
}
