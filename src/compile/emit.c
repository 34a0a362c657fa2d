// Chooses an instruction for each step, or one for several, and fills in the program's tables.
#include "ir/ir.h"

#include <stdlib.h>

enum { SCRATCH_REGISTERS = 2 };

typedef struct {
    Compiler *compiler;
    Program *program;
    Arena *arena; // The program's.
    Map exported, preloaded;
    Ints calls, global_uses; // Instructions to patch.

    Procedure *procedure;
    Allocation allocation;
    int *label_places;
    Ints jumps;
    int site;
    int most_arguments;
    int forwarded; // A register whose value was put straight where the next call wants it, or NO_RESULT.
} Emitter;

// Folding leaves litter in the compiler's heap, so what is really used is copied out, sealed against change.
static Slot export_constant(Emitter *emitter, SlotKind kind, Slot constant) {
    Heap *from = &emitter->compiler->constants, *to = &emitter->program->constants;
    if (kind == SLOT_NUMBER) return number_new(to, fraction_reduce(number_of(from, constant)));
    if (kind == SLOT_PLAIN || constant == 0) return constant;
    int count = list_count(constant),
        entry = map_intern(emitter->compiler->arena, &emitter->exported, &constant, sizeof constant);
    if (emitter->exported.items[entry].number) return slot_pair(count, emitter->exported.items[entry].number);
    SlotKind item = list_kind(from, constant);
    Slot copy = list_new(to, item, count, count);
    emitter->exported.items[entry].number = slot_offset(copy);
    list_share(to, copy);
    if (item == SLOT_BYTE) {
        to->items[to->count - 1] = 0;
        COPY_ITEMS((char *)list_items(to, copy), text_of(from, constant).bytes, count);
    }
    for (int i = 0; item != SLOT_BYTE && i < count; i++) {
        Slot value = export_constant(emitter,
                                     item != SLOT_HELD ? item
                                     : i % HELD_SLOTS  ? SLOT_PLAIN
                                                       : SLOT_REFERENCE,
                                     list_items(from, constant)[i]);
        list_items(to, copy)[i] = value;
    }
    return copy;
}

static void put(Emitter *emitter, Opcode op, int a, int b, int c, int d) {
    PUSH(emitter->arena, emitter->program->code, {.op = (uint8_t)op, .d = (uint16_t)d, .a = a, .b = b, .c = c});
    RESERVE(emitter->arena, emitter->program->places, emitter->program->code.count + 1);
    // A loop's head has already left its live registers here.
    Place *place = &emitter->program->places.items[emitter->program->places.count++];
    place->site = emitter->site;
    place[1] = (Place){0};
}

static int by_register(const void *a, const void *b) {
    return ORDER(((const LiveRegister *)a)->reg, ((const LiveRegister *)b)->reg);
}

// For the next instruction.
static void note_live(Emitter *emitter, const Ints *live) {
    Program *program = emitter->program;
    Place *place = &program->places.items[program->places.count];
    place->first_live = program->live.count;
    place->live_count = live->count;
    EACH (reg, *live) {
        RegisterInfo info = emitter->procedure->registers.items[*reg];
        PUSH(emitter->arena, program->live, {emitter->allocation.machine_register[*reg], info.kind, info.name});
    }
    if (live->count > 1)
        qsort(program->live.items + place->first_live, (size_t)live->count, sizeof(LiveRegister), by_register);
}

static int machine(const Emitter *emitter, int reg) { return emitter->allocation.machine_register[reg]; }
static int first_argument(const Emitter *emitter) { return emitter->allocation.count + SCRATCH_REGISTERS + 1; }

static void put_move(Emitter *emitter, int to, Value value) {
    Slot constant = is_constant(value) ? export_constant(emitter, value.kind, value.constant) : 0;
    if (is_constant(value))
        put(emitter, OP_LOAD, to, slot_offset(constant), slot_high(constant), 0);
    else if (machine(emitter, value.reg) != to)
        put(emitter, OP_MOVE, to, machine(emitter, value.reg), 0, 0);
}

// A run's first frame is always in the same place, so its constants can wait in registers just below it.
static int constant_register(Emitter *emitter, Value value) {
    Slot constant = export_constant(emitter, value.kind, value.constant);
    int number = map_intern(emitter->compiler->arena, &emitter->preloaded, &constant, sizeof constant);
    if (number == emitter->program->preloaded.count) PUSH(emitter->arena, emitter->program->preloaded, constant);
    return -1 - number;
}

static int in_register(Emitter *emitter, const Step *step, int arg) {
    if (!is_constant(step->args[arg])) return machine(emitter, step->args[arg].reg);
    if (emitter->procedure->root) return constant_register(emitter, step->args[arg]);
    put_move(emitter, emitter->allocation.count + arg, step->args[arg]);
    return emitter->allocation.count + arg;
}

// With room to add one to it, or to negate it.
static bool is_small(Value value) {
    return is_constant(value) && value.constant > INT32_MIN && value.constant < INT32_MAX &&
           (value.kind == SLOT_PLAIN || value.constant == 0);
}

static int add_operand(Emitter *emitter, Value value) {
    Operand operand = value.reg >= 0 ? (Operand){0, -1, machine(emitter, value.reg)}
                                     : (Operand){export_constant(emitter, value.kind, value.constant), 0, 0};
    PUSH(emitter->arena, emitter->program->operands, operand);
    return emitter->program->operands.count - 1;
}

static int add_operands(Emitter *emitter, const Step *step) {
    for (int i = 0; i < step->count; i++) add_operand(emitter, step->args[i]);
    return emitter->program->operands.count - step->count;
}

static int offset_of(const Emitter *emitter, int cell) { return emitter->compiler->cells[cell].offset; }

static void put_jump(Emitter *emitter, Opcode op, int a, int b, int label, int field) {
    PUSH(emitter->compiler->arena, emitter->jumps, emitter->program->code.count);
    put(emitter, op, a, b, label, field);
}

// Puts the constant on the right if there is a small one: `k < x` is `x >= k + 1`.
static bool compares_with_constant(const Step *step, Opcode *op, int *reg, int *constant) {
    bool flipped = !is_small(step->args[1]), ordered = step->op >= OP_JUMP_LESS;
    if (!is_small(step->args[!flipped]) || is_constant(step->args[flipped])) return false;
    *op = flipped && ordered ? opposite_branch(step->op) : step->op;
    *reg = step->args[flipped].reg;
    *constant = (int)step->args[!flipped].constant + (flipped && ordered);
    return true;
}

static void put_branch(Emitter *emitter, const Step *step) {
    Opcode op;
    int reg, constant;
    if (compares_with_constant(step, &op, &reg, &constant)) {
        put_jump(emitter, op + 1, machine(emitter, reg), constant, step->detail, 0);
        return;
    }
    int a = in_register(emitter, step, 0), b = in_register(emitter, step, 1);
    put_jump(emitter, step->op, a, b, step->detail, 0);
}

static bool uses_up(const Step *step, int arg, int reg) {
    return step->args[arg].reg == reg && step->dying & 1U << arg && (step->count < 2 || step->args[!arg].reg != reg);
}

// A field that is read only to be tested, or to be added to. Gives how many steps that took in.
static int fuse_field(Emitter *emitter, const Step *read, const Step *end) {
    const Step *next = read + 1;
    Opcode op;
    int reg, constant, offset = offset_of(emitter, read->detail);
    if (next == end || !next->needed || is_constant(read->args[0])) return 0;
    int record = machine(emitter, read->args[0].reg);
    if (is_branch(next->op) && compares_with_constant(next, &op, &reg, &constant) && reg == read->result &&
        next->dying) {
        put_jump(emitter, op + 2, record, constant, next->detail, offset);
        return 2;
    }
    bool adds =
        (next->op == OP_ADD || (next->op == OP_SUBTRACT && is_small(next->args[1]))) && uses_up(next, 0, read->result);
    const Step *write = next + 1;
    if (!adds || write == end || write->op != OP_SET_FIELD || write->detail != read->detail ||
        !uses_up(write, 1, next->result))
        return 0;
    if (write->args[0].reg != read->args[0].reg || read->result == read->args[0].reg) return 0;
    if (is_small(next->args[1]))
        put(emitter, OP_BUMP_FIELD_K, record, (int)next->args[1].constant * (next->op == OP_ADD ? 1 : -1), 0, offset);
    else
        put(emitter, OP_BUMP_FIELD, record, in_register(emitter, next, 1), 0, offset);
    return 3;
}

static int result_register(Emitter *emitter, const Step *step, const Step *end) {
    if (step->result == NO_RESULT) return emitter->allocation.count;
    const Step *call = step + 1;
    int wanted = -1, mentions = 0;
    for (int i = 0; call < end && call->op == OP_CALL && step->op != OP_NEXT && i < call->count; i++) {
        mentions += call->args[i].reg == step->result;
        if (call->args[i].reg == step->result && i < 8 && call->dying & 1U << i) wanted = i;
    }
    if (wanted < 0 || mentions > 1) return machine(emitter, step->result);
    emitter->forwarded = step->result;
    return first_argument(emitter) + wanted;
}

static void put_call(Emitter *emitter, const Step *step, int result, int forwarded, const Ints *live) {
    for (int i = 0; i < step->count; i++) {
        if (step->args[i].reg != ABSENT && (step->args[i].reg != forwarded || is_constant(step->args[i])))
            put_move(emitter, first_argument(emitter) + i, step->args[i]);
    }
    emitter->most_arguments = MAX(emitter->most_arguments, step->count);
    note_live(emitter, live);
    PUSH(emitter->compiler->arena, emitter->calls, emitter->program->code.count);
    put(emitter, OP_CALL, result, first_argument(emitter), step->detail, 0);
}

static void put_roll(Emitter *emitter, const Step *step, int result, const Ints *live) {
    RollSite roll = {.operands = add_operands(emitter, step)};
    int varying = NO_RESULT;
    for (int i = 0; i <= ROLL_AMOUNT; i++) {
        if (step->args[i].reg < 0 || step->args[i].reg == varying) continue;
        varying = step->args[i].reg;
        roll.varying++;
    }
    PUSH(emitter->arena, emitter->program->rolls, roll);
    note_live(emitter, live);
    put(emitter, OP_ROLL, result, roll.varying ? machine(emitter, varying) : 0, emitter->program->rolls.count - 1,
        MIN(roll.varying, 2));
}

static void put_new(Emitter *emitter, const Step *step, int result) {
    int first = emitter->program->operands.count;
    for (int i = 0; i < step->count; i++) {
        if (offset_of(emitter, field_cell(emitter->compiler, step, i))) add_operand(emitter, step->args[i]);
    }
    put(emitter, OP_NEW, result, first, emitter->program->operands.count - first, step->detail);
}

static void put_store(Emitter *emitter, const Step *step) {
    int offset = offset_of(emitter, step->detail), first = in_register(emitter, step, 0);
    if (step->op == OP_SET_GLOBAL && offset) {
        PUSH(emitter->compiler->arena, emitter->global_uses, emitter->program->code.count);
        put(emitter, OP_SET_GLOBAL, first, offset - 1, 0, 0);
    } else if (step->op == OP_SET_FIELD) {
        if (!offset)
            put(emitter, OP_NEED, first, 0, 0, 0);
        else if (is_small(step->args[1]))
            put(emitter, OP_SET_FIELD_K, first, (int)step->args[1].constant, 0, offset);
        else
            put(emitter, OP_SET_FIELD, first, in_register(emitter, step, 1), 0, offset);
    }
}

static void put_operation(Emitter *emitter, const Step *step, int result) {
    bool has_twin = (step->op >= OP_ADD && step->op <= OP_MAXIMUM) || step->op == OP_ITEM;
    int first = in_register(emitter, step, 0);
    if (has_twin && is_small(step->args[1]))
        put(emitter, step->op + 1, result, first, (int)step->args[1].constant, 0);
    else
        put(emitter, step->op, result, first, step->count > 1 ? in_register(emitter, step, 1) : 0, step->detail);
}

static void put_step(Emitter *emitter, const Step *step, const Step *end) {
    const Ints *live = &emitter->allocation.live[step - emitter->procedure->steps.items];
    int forwarded = emitter->forwarded;
    emitter->forwarded = NO_RESULT;
    int result = result_register(emitter, step, end);
    switch (step->op) {
    case OP_LABEL:
        emitter->label_places[step->detail] = emitter->program->code.count;
        if (live->items) note_live(emitter, live);
        break;
    case OP_MOVE: put_move(emitter, result, step->args[0]); break;
    case OP_GET_GLOBAL:
        PUSH(emitter->compiler->arena, emitter->global_uses, emitter->program->code.count);
        put(emitter, OP_GET_GLOBAL, result, offset_of(emitter, step->detail) - 1, 0, 0);
        break;
    case OP_GET_FIELD:
        put(emitter, OP_GET_FIELD, result, in_register(emitter, step, 0), 0, offset_of(emitter, step->detail));
        break;
    case OP_SET_GLOBAL:
    case OP_SET_FIELD: put_store(emitter, step); break;
    case OP_LOOKUP:
        put(emitter, OP_LOOKUP, result, in_register(emitter, step, 0),
            slot_offset(export_constant(emitter, SLOT_REFERENCE, step->args[1].constant)) + BUFFER_HEADER,
            list_count(step->args[1].constant) - 2);
        break;
    case OP_NEW: put_new(emitter, step, result); break;
    case OP_BUILTIN:
    case OP_YIELD:
        put(emitter, step->op, result, add_operands(emitter, step), step->count, step->detail);
        for (int i = step->count; i < FEWEST_OPERANDS; i++) add_operand(emitter, constant_value(SLOT_PLAIN, 0));
        break;
    case OP_JUMP:
    case OP_LOOP: put_jump(emitter, step->op, 0, 0, step->detail, 0); break;
    case OP_NEXT:
        put_move(emitter, result, step->args[0]);
        if (is_small(step->args[1]))
            put_jump(emitter, OP_NEXT_K, result, (int)step->args[1].constant, step->detail, 0);
        else
            put_jump(emitter, OP_NEXT, result, in_register(emitter, step, 1), step->detail, 0);
        break;
    case OP_CALL: put_call(emitter, step, result, forwarded, live); break;
    case OP_ROLL: put_roll(emitter, step, result, live); break;
    case OP_NEED:
    case OP_RETURN:
    case OP_HALT:
    case OP_FAIL:
    case OP_WITNESS:
    case OP_MERGE: put(emitter, step->op, step->count ? in_register(emitter, step, 0) : 0, step->detail, 0, 0); break;
    default:
        if (is_branch(step->op))
            put_branch(emitter, step);
        else
            put_operation(emitter, step, result);
    }
}

static void note_reach(Emitter *emitter, const Step *step, int top_pc) {
    Compiler *compiler = emitter->compiler;
    if (step->op == OP_GET_FIELD || step->op == OP_GET_GLOBAL)
        compiler->cells[step->detail].last_read = MAX(compiler->cells[step->detail].last_read, top_pc);
    if (step->op == OP_CALL)
        compiler->procedures.items[step->detail]->last_call =
            MAX(compiler->procedures.items[step->detail]->last_call, top_pc);
}

static void put_procedure(Emitter *emitter, Procedure *procedure) {
    Program *program = emitter->program;
    Arena scratch = {.memory = emitter->arena->memory};
    emitter->procedure = procedure;
    emitter->allocation = allocate_registers(&scratch, procedure);
    emitter->label_places = NEW_ARRAY(&scratch, int, procedure->label_count + 1);
    emitter->jumps.count = emitter->most_arguments = 0;
    procedure->entry = program->code.count;
    PUSH(emitter->arena, program->routines, {procedure->function->name, procedure->entry});
    note_live(emitter, &emitter->allocation.live_on_entry);
    const Step *end = procedure->steps.items + procedure->steps.count;
    for (const Step *step = procedure->steps.items; step < end;) {
        emitter->site = step->site;
        int fused = step->needed && step->op == OP_GET_FIELD ? fuse_field(emitter, step, end) : 0;
        if (step->needed && !fused) put_step(emitter, step, end);
        if (procedure == emitter->compiler->procedures.items[0]) note_reach(emitter, step, program->code.count - 1);
        step += MAX(fused, 1);
    }
    EACH (at, emitter->jumps)
        program->code.items[*at].c =
            (emitter->label_places[program->code.items[*at].c] - *at) * (int)sizeof(Instruction);
    int *frame = procedure->root ? &program->top_frame : &program->largest_frame;
    *frame = MAX(*frame, first_argument(emitter) + emitter->most_arguments);
    arena_release(&scratch);
}

static int latest_first(const void *a, const void *b) {
    return ORDER((*(Procedure *const *)b)->last_call, (*(Procedure *const *)a)->last_call);
}

// A cell can still be read while the top level can still reach a read of it, or a call that leads to one.
static void find_last_reads(Emitter *emitter, int top_end) {
    Compiler *compiler = emitter->compiler;
    VEC(Procedure *) order = {0}, pending = {0};
    EACH (procedure, compiler->procedures) {
        if ((*procedure)->reached && !(*procedure)->root) PUSH(compiler->arena, order, *procedure);
    }
    SORT(order, latest_first);
    EACH (start, order) {
        PUSH(compiler->arena, pending, *start);
        while (pending.count > 0) {
            Procedure *procedure = pending.items[--pending.count];
            if (!procedure->reached) continue;
            procedure->reached = false;
            EACH (step, procedure->steps) {
                note_reach(emitter, step, (*start)->last_call);
                if (step->op == OP_CALL) PUSH(compiler->arena, pending, compiler->procedures.items[step->detail]);
            }
        }
    }
    Program *program = emitter->program;
    for (int pc = top_end - 1, stage = pc; pc >= 0; pc--) {
        const Instruction *instruction = &program->code.items[pc];
        bool closes = instruction->op >= OP_LOOP && instruction->op <= OP_NEXT_K;
        stage = MIN(stage, closes ? pc + instruction->c / (int)sizeof(Instruction) : pc);
        program->places.items[pc].stage = stage;
    }
}

// Only what is read is stored.
static void place_cells(Compiler *compiler) {
    EACH (type, compiler->model->records) {
        int offset = 0;
        EACH (field, (*type)->fields)
            compiler->cells[(*field)->number].offset = compiler->cells[(*field)->number].read ? ++offset : 0;
    }
    for (int cell = compiler->model->fields.count, offset = 0; cell < compiler->cell_count; cell++)
        compiler->cells[cell].offset = compiler->cells[cell].read ? ++offset : 0;
}

static void describe_cells(Emitter *emitter) {
    Compiler *compiler = emitter->compiler;
    Program *program = emitter->program;
    typedef VEC(SlotInfo) SlotInfos;
    SlotInfos globals = {0};
    for (int cell = 0; cell < compiler->cell_count; cell++) {
        if (cell < compiler->model->fields.count)
            PUSH(emitter->arena, program->field_offsets, compiler->cells[cell].offset);
        else if (compiler->cells[cell].offset)
            PUSH(emitter->arena, globals,
                 {cell_kind(compiler, cell), cell_name(compiler, cell), compiler->cells[cell].last_read});
    }
    program->globals = (Layout){globals.items, globals.count};
    EACH (variable, compiler->model->variables)
        PUSH(emitter->arena, program->variable_offsets, compiler->cells[variable_cell(compiler, *variable)].offset);
    EACH (type, compiler->model->records) {
        SlotInfos fields = {0};
        EACH (field, (*type)->fields) {
            const Cell *cell = &compiler->cells[(*field)->number];
            if (cell->offset)
                PUSH(emitter->arena, fields,
                     {cell_kind(compiler, (*field)->number), cell_name(compiler, (*field)->number), cell->last_read});
        }
        PUSH(emitter->arena, program->layouts, {fields.items, fields.count});
    }
}

static void pair_instructions(Program *program) {
#define LEADS(name) [OP_##name] = true,
#define FOLLOWS(leader, name) [OP_##name] = FOLLOWER_##name,
    static const bool leads[OP_LABEL] = {LEADERS(LEADS)};
    static const uint8_t followers[OP_LABEL] = {FOLLOWERS(FOLLOWS, )};
    for (int pc = 1; pc < program->code.count; pc++) {
        if (leads[program->code.items[pc - 1].op])
            program->code.items[pc - 1].follower = followers[program->code.items[pc].op];
    }
}

void emit(Compiler *compiler) {
    Program *program = compiler->program;
    Emitter emitter = {
        .compiler = compiler, .program = program, .arena = compiler->program_arena, .forwarded = NO_RESULT};
    program->constants = heap_new(emitter.arena);
    RESERVE(emitter.arena, program->places, 1);
    program->places.items[0] = (Place){0};
    place_cells(compiler);
    EACH (each, compiler->procedures) {
        Procedure *procedure = *each;
        if (procedure->reached) put_procedure(&emitter, procedure);
        if (procedure->root && procedure->function == compiler->model->status) program->status_entry = procedure->entry;
        if (procedure->root && procedure->function == compiler->model->sides) program->sides_entry = procedure->entry;
    }
    EACH (at, emitter.calls)
        program->code.items[*at].c =
            (compiler->procedures.items[program->code.items[*at].c]->entry - *at) * (int)sizeof(Instruction);
    EACH (at, emitter.global_uses) program->code.items[*at].b += program->constants.count;
    find_last_reads(&emitter, program->routines.count > 1 ? program->routines.items[1].entry : program->code.count);
    describe_cells(&emitter);
    pair_instructions(program);
}
