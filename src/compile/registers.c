// Finds where each register is in use, and packs them into as few machine registers as one scan can manage.
// Each register is traced back from its uses, so the cost follows how long values live, not registers times blocks.
#include "ir/ir.h"

typedef struct {
    int first, end;
    Ints predecessors, live_out;
    int live_in_mark, live_out_mark, sets_mark; // A register's number, from 1, while that one is being traced.
} BasicBlock;

typedef struct {
    Ints read_first_in, set_in; // Blocks.
    int start, end;             // Step i reads at 2i + 1 and writes at 2i + 2.
    int position;               // In the live set, from 1.
} Register;

typedef struct {
    Arena *arena;
    Procedure *procedure;
    VEC(BasicBlock) blocks;
    Register *registers;
    Ints live;
} Tracer;

static void find_blocks(Tracer *tracer) {
    const Steps *steps = &tracer->procedure->steps;
    int *label_blocks = NEW_ARRAY(tracer->arena, int, tracer->procedure->label_count + 1);
    for (int i = 0; i < steps->count; i++) {
        Opcode before = i ? steps->items[i - 1].op : OP_JUMP;
        if (steps->items[i].op == OP_LABEL || has_target(before) || !falls_through(before))
            PUSH(tracer->arena, tracer->blocks, {.first = i});
        if (steps->items[i].op == OP_LABEL) label_blocks[steps->items[i].detail] = tracer->blocks.count - 1;
        LAST(tracer->blocks).end = i + 1;
    }
    for (int b = 0; b < tracer->blocks.count; b++) {
        const Step *last = &steps->items[tracer->blocks.items[b].end - 1];
        if (has_target(last->op)) PUSH(tracer->arena, tracer->blocks.items[label_blocks[last->detail]].predecessors, b);
        if (falls_through(last->op) && b + 1 < tracer->blocks.count)
            PUSH(tracer->arena, tracer->blocks.items[b + 1].predecessors, b);
    }
}

static bool ends_with(const Ints *list, int item) { return list->count > 0 && LAST(*list) == item; }

static void note_mentions(Tracer *tracer, int block, const Step *step) {
    for (int i = 0; i < step->count && !step->weak; i++) {
        Register *reg = step->args[i].reg >= 0 ? &tracer->registers[step->args[i].reg] : NULL;
        if (reg && !ends_with(&reg->set_in, block) && !ends_with(&reg->read_first_in, block))
            PUSH(tracer->arena, reg->read_first_in, block);
    }
    if (step->result != NO_RESULT && !ends_with(&tracer->registers[step->result].set_in, block))
        PUSH(tracer->arena, tracer->registers[step->result].set_in, block);
}

static void trace(Tracer *tracer, int number) {
    Register *reg = &tracer->registers[number];
    Ints *pending = &reg->read_first_in;
    int mark = number + 1;
    if (pending->count == 0) return;
    EACH (block, reg->set_in) tracer->blocks.items[*block].sets_mark = mark;
    EACH (block, *pending) tracer->blocks.items[*block].live_in_mark = mark;
    while (pending->count > 0) {
        const BasicBlock *block = &tracer->blocks.items[pending->items[--pending->count]];
        EACH (index, block->predecessors) {
            BasicBlock *before = &tracer->blocks.items[*index];
            if (before->live_out_mark != mark) PUSH(tracer->arena, before->live_out, number);
            before->live_out_mark = mark;
            if (before->sets_mark == mark || before->live_in_mark == mark) continue;
            before->live_in_mark = mark;
            PUSH(tracer->arena, *pending, *index);
        }
    }
}

static void cover(Register *reg, int time) {
    reg->start = reg->end ? MIN(reg->start, time) : time;
    reg->end = MAX(MAX(reg->end, time), 1);
}

static void make_live(Tracer *tracer, int number, int time) {
    Register *reg = &tracer->registers[number];
    cover(reg, time);
    if (reg->position) return;
    PUSH(tracer->arena, tracer->live, number);
    reg->position = tracer->live.count;
}

static void make_dead(Tracer *tracer, int number, int time) {
    Register *reg = &tracer->registers[number];
    cover(reg, time);
    if (!reg->position) return;
    int moved = tracer->live.items[--tracer->live.count];
    tracer->live.items[reg->position - 1] = moved;
    tracer->registers[moved].position = reg->position;
    reg->position = 0;
}

static Ints copy_live(const Tracer *tracer) {
    return (Ints){arena_copy(tracer->arena, tracer->live.items, sizeof(int) * (size_t)tracer->live.count),
                  tracer->live.count, 0};
}

static void walk_back(Tracer *tracer, const BasicBlock *block, const int *loop_ends, Allocation *allocation) {
    EACH (reg, block->live_out) make_live(tracer, *reg, 2 * block->end);
    for (int at = block->end - 1; at >= block->first; at--) {
        Step *step = &tracer->procedure->steps.items[at];
        int subject = step->weak ? step->args[0].reg : step->result;
        step->needed =
            subject == NO_RESULT || tracer->registers[subject].position || (!step->weak && !is_removable(step));
        if (!step->needed || step->weak) continue;
        if (step->result != NO_RESULT) make_dead(tracer, step->result, 2 * at + 2);
        if (step->op == OP_CALL) allocation->live[at] = copy_live(tracer);
        step->dying = 0;
        for (int i = 0; i < step->count && i < 8; i++) {
            if (step->args[i].reg >= 0 && !tracer->registers[step->args[i].reg].position)
                step->dying = (step->dying | 1U << i) & 0xFF;
        }
        for (int i = 0; i < step->count; i++) {
            if (step->args[i].reg >= 0) make_live(tracer, step->args[i].reg, 2 * at + 1);
        }
        if (step->op == OP_ROLL || (step->op == OP_LABEL && loop_ends[step->detail]))
            allocation->live[at] = copy_live(tracer);
    }
    if (block->first == 0) allocation->live_on_entry = copy_live(tracer);
    while (tracer->live.count > 0) make_dead(tracer, LAST(tracer->live), 2 * block->first + 1);
}

// A register that is freed by a step is the first on offer for that step's result, so most moves vanish.
static void assign(Tracer *tracer, Allocation *allocation) {
    const Procedure *procedure = tracer->procedure;
    int times = 2 * procedure->steps.count + 2, count = procedure->registers.count;
    int *first_starting = NEW_ARRAY(tracer->arena, int, times), *first_ending = NEW_ARRAY(tracer->arena, int, times);
    int *next_starting = NEW_ARRAY(tracer->arena, int, count + 1),
        *next_ending = NEW_ARRAY(tracer->arena, int, count + 1);
    for (int number = count - 1; number >= 0; number--) {
        Register *reg = &tracer->registers[number];
        if (number < procedure->parameter_count) cover(reg, 0);
        if (!reg->end) continue;
        next_starting[number] = first_starting[reg->start];
        next_ending[number] = first_ending[reg->end];
        first_starting[reg->start] = first_ending[reg->end] = number + 1;
    }
    Ints spare = {0};
    for (int time = 0; time < times; time++) {
        for (int link = first_starting[time]; link; link = next_starting[link - 1]) {
            allocation->machine_register[link - 1] = spare.count ? spare.items[--spare.count] : allocation->count++;
        }
        for (int link = first_ending[time]; link; link = next_ending[link - 1])
            PUSH(tracer->arena, spare, allocation->machine_register[link - 1]);
    }
}

Allocation allocate_registers(Arena *arena, Procedure *procedure) {
    Tracer tracer = {arena, procedure, .registers = NEW_ARRAY(arena, Register, procedure->registers.count + 1)};
    Allocation allocation = {.machine_register = NEW_ARRAY(arena, int, procedure->registers.count + 1),
                             .live = NEW_ARRAY(arena, Ints, procedure->steps.count + 1)};
    find_blocks(&tracer);
    for (int b = 0; b < tracer.blocks.count; b++) {
        for (int at = tracer.blocks.items[b].first; at < tracer.blocks.items[b].end; at++)
            note_mentions(&tracer, b, &procedure->steps.items[at]);
    }
    for (int number = 0; number < procedure->registers.count; number++) trace(&tracer, number);
    const int *loop_ends = find_loop_ends(arena, procedure);
    EACH (block, tracer.blocks) walk_back(&tracer, block, loop_ends, &allocation);
    assign(&tracer, &allocation);
    return allocation;
}
