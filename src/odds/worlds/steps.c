// What each instruction does to a world. This decodes it and moves values about; what it computes
// is left to the same functions that the VM calls.
#include "odds/worlds/steps.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/folds.h"
#include "odds/worlds/operations.h"
#include "odds/worlds/pool_lists.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/tables.h"
#include "program/operate.h"

static StepResult taken_if(bool went_well) { return went_well ? STEP_TAKEN : STEP_REPLACED; }

// ---- Operands ----

static void hold(Stretch *stretch, Cell cell) { stretch->held[stretch->held_count++] = cell; }

static inline void hold_register(Stretch *stretch, World *world, int reg) {
    hold(stretch, read_register(stretch, world, reg));
}

// `format` is the operand's letter in the list of opcodes.
static void hold_by_format(Stretch *stretch, World *world, char format, int operand) {
    if (format == 'r') hold_register(stretch, world, operand);
    if (format == 'k') hold(stretch, certain(operand));
}

static void hold_operands(Stretch *stretch, World *world, int first, int count) {
    for (int i = first; i < first + count; i++) {
        const Operand *operand = &stretch->vm.program->operands.items[i];
        if (operand->mask)
            hold_register(stretch, world, operand->reg);
        else
            hold(stretch, certain(operand->constant));
    }
}

static void hold_for(Stretch *stretch, World *world, const Instruction *instruction) {
    const char *format = opcodes[instruction->op].operands;
    stretch->held_count = 0;
    if (instruction->op == OP_ROLL) {
        int first = stretch->vm.program->rolls.items[instruction->c].operands;
        hold_operands(stretch, world, first, ROLL_LABEL);
    } else if (format[1] == 'o') {
        hold_operands(stretch, world, instruction->b, instruction->c);
    } else {
        hold_by_format(stretch, world, format[1], instruction->b);
        hold_by_format(stretch, world, format[2], instruction->c);
    }
}

bool make_certain(Stretch *stretch, World *world, Cell *cell) {
    if (!settle_cell(stretch, world, cell)) return false;
    if (cell->form == CERTAIN) return true;
    split_by_value(stretch, world, *cell);
    return false;
}

// ---- Fields and globals ----

// Gives the cell's number, or 0 if the world has been replaced.
static int find_field(Stretch *stretch, World *world, int record_register, int field) {
    Cell record = read_register(stretch, world, record_register);
    if (!make_certain(stretch, world, &record)) return 0;
    if (!record.slot) return leave_to_vm(stretch);
    Layout layout = layout_of(stretch->vm.program, stretch->vm.state.heap.items[record.slot]);
    return heap_cell(stretch, (int)record.slot + field, &layout.items[field - 1]);
}

static int find_global(Stretch *stretch, int address) {
    const Program *program = stretch->vm.program;
    return heap_cell(stretch, address, &program->globals.items[address - program->constants.count]);
}

static StepResult load(Stretch *stretch, World *world, int reg, int cell) {
    if (!cell) return STEP_REPLACED;
    write_register(stretch, world, reg, *cell_at(stretch, world, cell));
    world->pc++;
    return STEP_TAKEN;
}

// A loop's body that changes a field is no mere fold.
static bool store(Stretch *stretch, World *world, int cell, Cell value) {
    if (stretch->trial) return leave_to_vm(stretch);
    *cell_at(stretch, world, cell) = value;
    return true;
}

// For the forms of SET_FIELD and BUMP_FIELD.
static StepResult change_field(Stretch *stretch, World *world, const Instruction *instruction) {
    int cell = find_field(stretch, world, instruction->a, instruction->d);
    if (!cell) return STEP_REPLACED;
    bool adds = instruction->op == OP_BUMP_FIELD || instruction->op == OP_BUMP_FIELD_K;
    hold_for(stretch, world, instruction);
    Cell value = stretch->held[0];
    world->pc++;
    if (adds) {
        hold(stretch, *cell_at(stretch, world, cell));
        *cell_at(stretch, world, cell) = certain(0);
        if (!work_out(stretch, world, OP_ADD, 0, &value)) return STEP_REPLACED;
    }
    return taken_if(store(stretch, world, cell, value));
}

static StepResult need_record(Stretch *stretch, World *world, int reg) {
    Cell record = read_register(stretch, world, reg);
    if (!make_certain(stretch, world, &record)) return STEP_REPLACED;
    world->pc++;
    return taken_if(record.slot || leave_to_vm(stretch));
}

// ---- Computing ----

static StepResult compute(Stretch *stretch, World *world, const Instruction *instruction) {
    Opcode op = stretch->general_ops[instruction->op];
    hold_for(stretch, world, instruction);
    Cell result;
    PoolStep outcome = op == OP_ITEM ? fold_loop(stretch, world) : NOT_FOR_POOLS;
    if (outcome != NOT_FOR_POOLS) return taken_if(outcome == POOL_STEP_DONE);
    outcome = step_on_pools(stretch, world, op, instruction->d, &result);
    if (outcome == POOL_STEP_REPLACED) return STEP_REPLACED;

    // From here on, an operand that is not read again is only held.
    world->pc++;
    write_register(stretch, world, instruction->a, certain(0));
    bool went_well = outcome == POOL_STEP_DONE ||
                     (op == OP_ROLL ? roll_dice(stretch, world, &result)
                                    : work_out(stretch, world, op, instruction->d, &result));
    if (!went_well) return STEP_REPLACED;
    write_register(stretch, world, instruction->a, result);
    // Equal lists in a column are seen to be equal only once it has its kind.
    if (result.form == COLUMN && !opcode_has(op, OP_IS_ON_INTS) && op != OP_ROLL)
        forget_dead(stretch, world);
    return STEP_TAKEN;
}

// ---- Jumping ----

static bool take_jump(Stretch *stretch, World *world, const Instruction *jump) {
    bool goes_back = opcode_has(jump->op, OP_CLOSES_LOOP);
    if (goes_back) go_round(stretch, world);
    world->pc = jump_target(jump, stretch->pc);
    if (!goes_back || jump->op == OP_LOOP) return true;
    stretch->held_count = 0;
    hold_register(stretch, world, jump->a);
    hold(stretch, certain(1));
    Cell counter;
    if (!work_out(stretch, world, OP_ADD, 0, &counter)) return false;
    write_register(stretch, world, jump->a, counter);
    return true;
}

// Gives how many rows take the branch, and marks each of them.
static int test_rows(Stretch *stretch, Opcode test, int rows, Slot *is_taken) {
    int taken = 0;
    for (int row = 0; row < rows; row++) {
        Slot left = value_in_row(&stretch->held[0], row);
        Slot right = value_in_row(&stretch->held[1], row);
        is_taken[row] = jump_taken(test, left, right);
        taken += (int)is_taken[row];
    }
    charge(stretch, 2 * (int64_t)rows);
    return taken;
}

static bool hold_comparison(Stretch *stretch, World *world, const Instruction *branch) {
    const char *format = opcodes[branch->op].operands;
    stretch->held_count = 0;
    if (format[3] == 'f') {
        int cell = find_field(stretch, world, branch->a, branch->d);
        if (!cell) return false;
        hold(stretch, *cell_at(stretch, world, cell));
    } else {
        hold_register(stretch, world, branch->a);
    }
    hold_by_format(stretch, world, format[1], branch->b);
    return settle_operands(stretch, world);
}

static StepResult branch(Stretch *stretch, World *world, const Instruction *instruction) {
    Opcode op = stretch->general_ops[instruction->op];
    Opcode test = op == OP_NEXT ? OP_JUMP_LESS : op;
    if (!hold_comparison(stretch, world, instruction)) return STEP_REPLACED;
    if (!is_all_certain(stretch)) forget_dead(stretch, world);
    const Table *table;
    if (!gather(stretch, world, stretch->held, stretch->held_count, &table)) return STEP_REPLACED;

    int rows = table ? table->rows : 1;
    Slot only_row;
    Slot *is_taken = table ? ROOM_FOR(stretch, Slot, rows) : &only_row;
    int taken = test_rows(stretch, test, rows, is_taken);
    stretch->held_count = 0;
    if (taken == rows) return taken_if(take_jump(stretch, world, instruction));
    if (taken > 0) {
        World *jumping = copy_world(stretch, world);
        narrow_world(stretch, jumping, table, is_taken, true);
        narrow_world(stretch, world, table, is_taken, false);
        if (!take_jump(stretch, jumping, instruction)) return STEP_REPLACED;
        jumping->has_met_others = false;
        add_waiting(stretch, jumping);
    }
    world->pc++;
    return STEP_TAKEN;
}

// A `while` with dice in it may never end, and is likely to come to the same states again. So each
// turn is a stretch, unless all that it does with the dice is to gather them into a pool.
static StepResult close_while(Stretch *stretch, World *world, const Instruction *loop) {
    if (stretch->marks[world->pc].rolls) {
        forget_dead(stretch, world);
        if (!has_pool_list(world) || tables_of(stretch, world).count > 0) return STEP_ENDS;
    }
    return taken_if(take_jump(stretch, world, loop));
}

// ---- Calls. As in the VM, the slot before a frame holds the place of its call. ----

static StepResult call(Stretch *stretch, World *world, const Instruction *instruction) {
    forget_dead_in_caller(stretch, world);
    if (world->depth == 0) world->top_pc = world->pc;
    world->depth++;
    world->base += instruction->b;
    write_register(stretch, world, -1, certain(world->pc));
    world->pc = jump_target(instruction, world->pc);
    return STEP_TAKEN;
}

static StepResult return_from_call(Stretch *stretch, World *world, const Instruction *instruction) {
    Cell result = read_register(stretch, world, instruction->a);
    int call_pc = (int)read_register(stretch, world, -1).slot;
    const Instruction *made = &stretch->vm.program->code.items[call_pc];
    world->depth--;
    world->base -= made->b;
    world->pc = call_pc + 1;
    write_register(stretch, world, made->a, result);
    return STEP_TAKEN;
}

// ---- Reports ----

// The owner reads the report from the VM, so the row's operands are put there.
static int say_row(Stretch *stretch, const World *world, const Instruction *yield, int row) {
    enum { STEPS_PER_REPORT = 100 };
    Vm *vm = &stretch->vm;
    State start = vm->state;
    for (int i = 0; i < REPORT_OPERANDS; i++) {
        const Operand *operand = &vm->program->operands.items[yield->b + i];
        if (operand->mask)
            vm->state.stack.items[world->base + operand->reg] =
                value_in_row(&stretch->held[i], row);
    }
    vm->state.pc = world->pc;
    vm->state.base = world->base;
    vm->state.depth = 0;
    Slot said_before = value_in_row(&stretch->held[REPORT_OPERANDS], row);
    int said = stretch->say(stretch->context, vm, (int)said_before);
    vm->state.pc = start.pc;
    vm->state.base = start.base;
    vm->state.depth = start.depth;
    charge(stretch, STEPS_PER_REPORT);
    return said;
}

// A report usually ends the stretch. But a pool that is still to be read cannot be part of a state.
static StepResult report(Stretch *stretch, World *world, const Instruction *yield) {
    forget_dead(stretch, world);
    if (stretch->trial || world->depth > 0 || !has_pool_list(world)) return STEP_ENDS;
    hold_for(stretch, world, yield);
    hold(stretch, *cell_at(stretch, world, SAID_CELL));
    const Table *table;
    if (!settle_operands(stretch, world) ||
        !gather(stretch, world, stretch->held, stretch->held_count, &table))
        return STEP_REPLACED;

    int rows = table ? table->rows : 1;
    Slot *said = ROOM_FOR(stretch, Slot, rows);
    for (int row = 0; row < rows; row++) {
        said[row] = say_row(stretch, world, yield, row);
        if (said[row] < 0) return taken_if(leave_to_vm(stretch));
    }
    *cell_at(stretch, world, SAID_CELL) = table ? column(table, said) : certain(said[0]);
    world->pc++;
    return STEP_TAKEN;
}

// ---- Choosing among them ----

static StepResult set_register(Stretch *stretch, World *world, int reg, Cell value) {
    write_register(stretch, world, reg, value);
    world->pc++;
    return STEP_TAKEN;
}

// They are only for throws.
static StepResult pass_over_traces(const Stretch *stretch, World *world) {
    const Instruction *code = stretch->vm.program->code.items;
    do {
        world->pc++;
    } while (code[world->pc].op == OP_TRACE && !stretch->marks[world->pc].is_meeting);
    return STEP_TAKEN;
}

StepResult take_step(Stretch *stretch, World *world) {
    enum { STEPS_PER_INSTRUCTION = 12 };
    const Instruction *at = &stretch->vm.program->code.items[world->pc];
    stretch->held_count = 0;
    charge(stretch, STEPS_PER_INSTRUCTION);
    switch (stretch->general_ops[at->op]) {
    case OP_TRACE:
    case OP_MERGE: return pass_over_traces(stretch, world);
    case OP_MOVE: return set_register(stretch, world, at->a, read_register(stretch, world, at->b));
    case OP_LOAD: return set_register(stretch, world, at->a, certain(slot_pair(at->c, at->b)));

    case OP_NEED: return need_record(stretch, world, at->a);
    case OP_GET_FIELD: return load(stretch, world, at->a, find_field(stretch, world, at->b, at->d));
    case OP_GET_GLOBAL: return load(stretch, world, at->a, find_global(stretch, at->b));
    case OP_SET_FIELD:
    case OP_BUMP_FIELD: return change_field(stretch, world, at);
    case OP_SET_GLOBAL:
        hold_register(stretch, world, at->a);
        world->pc++;
        return taken_if(store(stretch, world, find_global(stretch, at->b), stretch->held[0]));

    case OP_JUMP: return taken_if(take_jump(stretch, world, at));
    case OP_LOOP: return close_while(stretch, world, at);
    case OP_JUMP_EQUAL:
    case OP_JUMP_UNEQUAL:
    case OP_JUMP_LESS:
    case OP_JUMP_NOT_LESS:
    case OP_NEXT: return branch(stretch, world, at);
    case OP_CALL: return call(stretch, world, at);
    case OP_RETURN: return return_from_call(stretch, world, at);
    case OP_YIELD: return report(stretch, world, at);
    default:
        assert(at->op == OP_ROLL || opcode_has(stretch->general_ops[at->op], OP_IS_PURE));
        return compute(stretch, world, at);
    }
}
