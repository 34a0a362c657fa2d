// Chooses the instructions for each step. program/opcodes.h says what each one's operands are.
#include "compile/emitter.h"

// The step that is `count` after this one, or NULL.
static const Step *step_after(const Emitter *emitter, const Step *step, int count) {
    const Steps *steps = &emitter->procedure->steps;
    return (step - steps->items) + count < steps->count ? step + count : NULL;
}

static const Ints *live_at(const Emitter *emitter, const Step *step) {
    return &emitter->allocation.live[step - emitter->procedure->steps.items];
}

// A field's place in its record, or a global's among the globals, from 1. It is 0 for one that
// nothing reads, which is given no place.
static int offset_of(const Emitter *emitter, int location) {
    return emitter->storage.offsets[location];
}

// ---- Jumps ----

static void put_jump(Emitter *emitter, Opcode op, int a, int b, int label, int field) {
    PUSH(emitter->compiler->arena, emitter->jumps, next_pc(emitter));
    put(emitter, op, a, b, label, field);
}

// A branch in the form `reg op constant`.
typedef struct {
    Opcode op;
    int reg;
    int constant;
} ConstantTest;

static bool as_constant_test(const Step *branch, ConstantTest *test) {
    Value left = branch->args[0];
    Value right = branch->args[1];
    if (is_register(left) && is_small(right)) {
        *test = (ConstantTest){branch->op, left.reg, (int)right.constant};
        return true;
    }
    if (!is_small(left) || !is_register(right)) return false;

    // Only the right side can be a constant, so `k < x` is emitted as `not (x < k + 1)`.
    if (opcode_has(branch->op, OP_COMMUTES))
        *test = (ConstantTest){branch->op, right.reg, (int)left.constant};
    else
        *test = (ConstantTest){opcodes[branch->op].opposite, right.reg, (int)left.constant + 1};
    return true;
}

static void put_branch(Emitter *emitter, const Step *branch) {
    ConstantTest test;
    if (as_constant_test(branch, &test)) {
        int reg = machine_register(emitter, test.reg);
        put_jump(emitter, opcodes[test.op].with_constant, reg, test.constant, branch->label, 0);
        return;
    }
    int left = in_register(emitter, branch, 0);
    int right = in_register(emitter, branch, 1);
    put_jump(emitter, branch->op, left, right, branch->label, 0);
}

static void put_next(Emitter *emitter, const Step *next, int counter) {
    Value last = next->args[1];
    put_move(emitter, counter, next->args[0]);
    if (is_small(last))
        put_jump(emitter, OP_NEXT_K, counter, (int)last.constant, next->label, 0);
    else
        put_jump(emitter, OP_NEXT, counter, in_register(emitter, next, 1), next->label, 0);
}

static void put_label(Emitter *emitter, const Step *label) {
    emitter->label_pcs[label->label] = next_pc(emitter);
    // The allocator lists the live registers only at a loop's head, where the run may collect
    // garbage.
    bool is_loop_head = live_at(emitter, label)->items != NULL;
    if (is_loop_head) note_live(emitter, live_at(emitter, label));
}

// ---- One instruction for several steps ----

// `t = r.field; if t < k goto label`
static bool put_field_test(Emitter *emitter, const Step *load, const Step *branch) {
    ConstantTest test;
    if (!is_branch(branch) || !as_constant_test(branch, &test)) return false;
    // With a constant on one side, only the register can be what is dying.
    if (test.reg != load->result || !branch->dying) return false;
    int record = machine_register(emitter, load->args[0].reg);
    int field = offset_of(emitter, load->location);
    put_jump(emitter, opcodes[test.op].with_field, record, test.constant, branch->label, field);
    return true;
}

// Whether this argument of a step with two is the last and only use of the register.
static bool uses_up(const Step *step, int arg, int reg) {
    return step->args[arg].reg == reg && is_dying(step, arg) && step->args[1 - arg].reg != reg;
}

// `t = r.field; u = t + x; r.field = u`
static bool put_field_bump(Emitter *emitter, const Step *load, const Step *sum, const Step *store) {
    bool subtracts_constant = sum->op == OP_SUBTRACT && is_small(sum->args[1]);
    if (!(sum->op == OP_ADD || subtracts_constant) || !uses_up(sum, 0, load->result)) return false;
    if (!store || store->op != OP_SET_FIELD || !uses_up(store, 1, sum->result)) return false;
    int reg = load->args[0].reg;
    // In `r = r.field`, the load replaces the record, and so the store goes to another.
    bool is_same_field =
        store->location == load->location && store->args[0].reg == reg && load->result != reg;
    if (!is_same_field) return false;

    int record = machine_register(emitter, reg);
    int field = offset_of(emitter, load->location);
    Value amount = sum->args[1];
    if (is_small(amount)) {
        int change = subtracts_constant ? -(int)amount.constant : (int)amount.constant;
        put(emitter, OP_BUMP_FIELD_K, record, change, 0, field);
    } else {
        put(emitter, OP_BUMP_FIELD, record, in_register(emitter, sum, 1), 0, field);
    }
    return true;
}

// Gives how many steps were fused, or 0.
static int put_fused(Emitter *emitter, const Step *step) {
    if (step->op != OP_GET_FIELD || is_constant(step->args[0])) return 0;
    const Step *second = step_after(emitter, step, 1);
    if (!second || !second->needed) return 0;
    if (put_field_test(emitter, step, second)) return 2;
    return put_field_bump(emitter, step, second, step_after(emitter, step, 2)) ? 3 : 0;
}

// ---- Calls ----

// Which argument of the next step this one's result is, if that is a call and its only use; or -1.
static int argument_to_forward(const Emitter *emitter, const Step *step) {
    const Step *call = step_after(emitter, step, 1);
    // Such a result is in no register that could be listed as alive.
    if (emitter->program->lists_every_step) return -1;
    // A loop's counter must stay in its own register.
    if (!call || call->op != OP_CALL || step->op == OP_NEXT) return -1;
    int found = -1;
    for (int i = 0; i < call->arg_count; i++) {
        if (call->args[i].reg != step->result) continue;
        if (found >= 0 || !is_dying(call, i)) return -1;
        found = i;
    }
    return found;
}

// A result that only the next call wants is made straight in that call's argument, and `forwarded`
// says so.
static int result_register(Emitter *emitter, const Step *step) {
    emitter->forwarded = NO_RESULT;
    if (step->result == NO_RESULT) return scratch_register(emitter, 0);
    int argument = argument_to_forward(emitter, step);
    if (argument < 0) return machine_register(emitter, step->result);
    emitter->forwarded = step->result;
    return first_argument(emitter) + argument;
}

static void put_call(Emitter *emitter, const Step *call, int result, int forwarded) {
    for (int i = 0; i < call->arg_count; i++) {
        Value arg = call->args[i];
        bool is_in_place = is_register(arg) && arg.reg == forwarded;
        if (arg.reg != ABSENT && !is_in_place) put_move(emitter, first_argument(emitter) + i, arg);
    }
    emitter->most_arguments = MAX(emitter->most_arguments, call->arg_count);
    note_live(emitter, live_at(emitter, call));
    PUSH(emitter->compiler->arena, emitter->calls, next_pc(emitter));
    bool starts_task = is_waiting_task(callee_of(emitter->compiler, call)->function);
    put(emitter, OP_CALL, result, first_argument(emitter), call->callee, starts_task);
}

// ---- Memory ----

// The globals lie after the constants, whose number is not known until the end.
static void put_global_access(Emitter *emitter, Opcode op, int reg, int location) {
    PUSH(emitter->compiler->arena, emitter->global_uses, next_pc(emitter));
    int from_first_global = offset_of(emitter, location) - 1;
    put(emitter, op, reg, from_first_global, 0, 0);
}

static void put_set_global(Emitter *emitter, const Step *store) {
    if (!offset_of(emitter, store->location)) return;
    put_global_access(emitter, OP_SET_GLOBAL, in_register(emitter, store, 0), store->location);
}

static void put_set_field(Emitter *emitter, const Step *store) {
    int record = in_register(emitter, store, 0);
    int field = offset_of(emitter, store->location);
    Value value = stored_value(store);
    if (!field)
        put(emitter, OP_NEED, record, 0, 0, 0);
    else if (is_small(value))
        put(emitter, OP_SET_FIELD_K, record, (int)value.constant, 0, field);
    else
        put(emitter, OP_SET_FIELD, record, in_register(emitter, store, 1), 0, field);
}

static void put_new(Emitter *emitter, const Step *new, int result) {
    int first = emitter->program->operands.count;
    for (int i = 0; i < new->arg_count; i++) {
        bool is_stored = offset_of(emitter, argument_location(emitter->compiler, new, i)) != 0;
        if (is_stored) add_operand(emitter, new->args[i]);
    }
    put(emitter, OP_NEW, result, first, emitter->program->operands.count - first, new->record_type);
}

// ---- The rest ----

// A sampler keeps tables for a roll whose dice are fixed, or depend on just one register.
static void put_roll(Emitter *emitter, const Step *step, int result) {
    Program *program = emitter->program;
    RollSite roll = {.operands = add_operands(emitter, step)};
    int varying_register = NO_RESULT;
    // The label and the army, which follow these, make no difference to the dice.
    for (int i = ROLL_STYLE; i <= ROLL_AMOUNT; i++) {
        if (!is_register(step->args[i]) || step->args[i].reg == varying_register) continue;
        varying_register = step->args[i].reg;
        roll.varying++;
    }
    PUSH(emitter->arena, program->rolls, roll);
    note_live(emitter, live_at(emitter, step));
    int varying = roll.varying > 0 ? machine_register(emitter, varying_register) : 0;
    // The VM needs to know only whether none, one or several vary.
    put(emitter, OP_ROLL, result, varying, program->rolls.count - 1, MIN(roll.varying, 2));
}

static void put_lookup(Emitter *emitter, const Step *step, int result) {
    Slot table = export_constant(emitter, SLOT_REFERENCE, step->args[1].constant);
    // The table's first item is the lowest key. Each of the others is the result for one key in
    // turn.
    int lowest_key_at = slot_offset(table) + BUFFER_HEADER;
    int result_count = list_count(table) - 1;
    int keys_after_lowest = result_count - 1;
    put(emitter, OP_LOOKUP, result, in_register(emitter, step, 0), lowest_key_at,
        keys_after_lowest);
}

// For BUILTIN and YIELD.
static void put_with_operands(Emitter *emitter, const Step *step, int result) {
    put(emitter, step->op, result, add_operands(emitter, step), step->arg_count, step->detail);
    for (int i = step->arg_count; i < FEWEST_OPERANDS; i++)
        add_operand(emitter, plain_constant(0));
}

// For one that has no result, and one argument at most.
static void put_plain(Emitter *emitter, const Step *step) {
    int reg = step->arg_count > 0 ? in_register(emitter, step, 0) : 0;
    put(emitter, step->op, reg, step->detail, 0, 0);
}

// For an operator, or APPEND.
static void put_operation(Emitter *emitter, const Step *step, int result) {
    assert(opcode_has(step->op, OP_IS_PURE));
    Opcode with_constant = opcodes[step->op].with_constant;
    int left = in_register(emitter, step, 0);
    if (step->arg_count == 1)
        put(emitter, step->op, result, left, 0, 0);
    else if (with_constant != OP_NONE && is_small(step->args[1]))
        put(emitter, with_constant, result, left, (int)step->args[1].constant, 0);
    else
        put(emitter, step->op, result, left, in_register(emitter, step, 1), step->detail);
}

static void put_single(Emitter *emitter, const Step *step) {
    // This is the last step's, and finding this step's result register replaces it.
    int forwarded = emitter->forwarded;
    int result = result_register(emitter, step);
    if (is_branch(step)) {
        put_branch(emitter, step);
        return;
    }
    switch (step->op) {
    case OP_LABEL: put_label(emitter, step); break;
    case OP_JUMP:
    case OP_LOOP: put_jump(emitter, step->op, 0, 0, step->label, 0); break;
    case OP_NEXT: put_next(emitter, step, result); break;
    case OP_CALL: put_call(emitter, step, result, forwarded); break;

    case OP_MOVE: put_move(emitter, result, step->args[0]); break;
    case OP_GET_GLOBAL: put_global_access(emitter, OP_GET_GLOBAL, result, step->location); break;
    case OP_SET_GLOBAL: put_set_global(emitter, step); break;
    case OP_GET_FIELD:
        put(emitter, OP_GET_FIELD, result, in_register(emitter, step, 0), 0,
            offset_of(emitter, step->location));
        break;
    case OP_SET_FIELD: put_set_field(emitter, step); break;
    case OP_NEW: put_new(emitter, step, result); break;

    case OP_ROLL: put_roll(emitter, step, result); break;
    case OP_LOOKUP: put_lookup(emitter, step, result); break;
    case OP_BUILTIN:
    case OP_YIELD: put_with_operands(emitter, step, result); break;
    case OP_NEED:
    case OP_RETURN:
    case OP_SUSPEND:
    case OP_RESUME:
    case OP_HALT:
    case OP_FAIL:
    case OP_TRACE:
    case OP_MERGE: put_plain(emitter, step); break;
    default: put_operation(emitter, step, result);
    }
}

int put_step(Emitter *emitter, const Step *step) {
    if (!step->needed) return 1;
    emitter->site = step->site;
    int fused = put_fused(emitter, step);
    if (fused) return fused;
    put_single(emitter, step);
    return 1;
}
