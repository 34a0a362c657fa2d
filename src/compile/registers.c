// Register allocation by linear scan, in three stages.
//
//   1. Find the registers that are alive at the end of each basic block. Each is followed back from
//      its reads to its writes, so the cost goes with how long values live, and not with registers
//      times blocks.
//   2. Walk each block backward, to find what is alive at each step. That gives each register one
//      interval of time, from the first moment that it is alive to the last.
//   3. Go through time, giving each interval that starts a machine register that is free.
#include "compile/registers.h"

typedef struct {
    int first, end; // Its steps.
    Ints predecessors;
    Ints live_out;
    // Each of these is a register's number, from 1, while it is true of that register. So they need
    // no clearing between one register and the next.
    int is_live_in, is_live_out, sets;
} BasicBlock;

typedef struct {
    Ints blocks_reading; // Those that read it before they set it.
    Ints blocks_setting;
    int start, end;    // Its interval. An `end` of 0 means that it is never alive.
    int live_position; // In the live set, from 1; or 0.
} Register;

typedef struct {
    Arena *arena;
    Procedure *procedure;
    const int *loop_ends;
    VEC(BasicBlock) blocks;
    Register *registers;
    Ints live; // During a walk, in no order.
    Allocation allocation;
    int *room;
} Allocator;

// A step reads before it writes, so its result can take the place of an argument that dies there.
static int read_time(int at) { return 2 * at + 1; }
static int write_time(int at) { return 2 * at + 2; }

// ---- 1. Blocks ----

static bool starts_block(const Steps *steps, int at) {
    if (at == 0 || steps->items[at].op == OP_LABEL) return true;
    const Step *before = &steps->items[at - 1];
    return has_target(before) || !falls_through(before);
}

static void find_blocks(Allocator *allocator) {
    Arena *arena = allocator->arena;
    const Steps *steps = &allocator->procedure->steps;
    int *block_of_label = NEW_ARRAY(arena, int, allocator->procedure->label_count + 1);
    for (int at = 0; at < steps->count; at++) {
        const Step *step = &steps->items[at];
        if (starts_block(steps, at)) PUSH(arena, allocator->blocks, {.first = at});
        if (step->op == OP_LABEL) block_of_label[step->label] = allocator->blocks.count - 1;
        LAST(allocator->blocks).end = at + 1;
    }
    BasicBlock *blocks = allocator->blocks.items;
    for (int block = 0; block < allocator->blocks.count; block++) {
        const Step *last = &steps->items[blocks[block].end - 1];
        if (has_target(last)) PUSH(arena, blocks[block_of_label[last->label]].predecessors, block);
        if (falls_through(last) && block + 1 < allocator->blocks.count)
            PUSH(arena, blocks[block + 1].predecessors, block);
    }
}

static bool ends_with(const Ints *list, int item) { return list->count > 0 && LAST(*list) == item; }

// Blocks are visited in order, so a list has this block only if it ends with it.
static void note_mentions(Allocator *allocator, int block, const Step *step) {
    for (int i = 0; i < step->arg_count && !step->weak; i++) {
        if (!is_register(step->args[i])) continue;
        Register *reg = &allocator->registers[step->args[i].reg];
        if (!ends_with(&reg->blocks_setting, block) && !ends_with(&reg->blocks_reading, block))
            PUSH(allocator->arena, reg->blocks_reading, block);
    }
    if (step->result == NO_RESULT) return;
    Register *result = &allocator->registers[step->result];
    if (!ends_with(&result->blocks_setting, block))
        PUSH(allocator->arena, result->blocks_setting, block);
}

// Adds the register to the `live_out` of every block from which a read of it can be reached.
static void follow_back(Allocator *allocator, int number) {
    Register *reg = &allocator->registers[number];
    BasicBlock *blocks = allocator->blocks.items;
    Ints pending = reg->blocks_reading;
    int mark = number + 1;
    if (pending.count == 0) return;
    EACH (block, reg->blocks_setting)
        blocks[*block].sets = mark;
    EACH (block, pending)
        blocks[*block].is_live_in = mark;
    while (pending.count > 0) {
        const BasicBlock *block = &blocks[POP(pending)];
        EACH (predecessor, block->predecessors) {
            BasicBlock *before = &blocks[*predecessor];
            if (before->is_live_out != mark) PUSH(allocator->arena, before->live_out, number);
            before->is_live_out = mark;
            if (before->sets == mark || before->is_live_in == mark) continue;
            before->is_live_in = mark;
            PUSH(allocator->arena, pending, *predecessor);
        }
    }
}

static void find_live_out(Allocator *allocator) {
    const Procedure *procedure = allocator->procedure;
    for (int number = 0; number < allocator->blocks.count; number++) {
        const BasicBlock *block = &allocator->blocks.items[number];
        for (int at = block->first; at < block->end; at++)
            note_mentions(allocator, number, &procedure->steps.items[at]);
    }
    for (int number = 0; number < procedure->registers.count; number++)
        follow_back(allocator, number);
}

// ---- 2. Intervals ----

static void stretch_to(Register *reg, int time) {
    reg->start = reg->end ? MIN(reg->start, time) : time;
    reg->end = MAX(reg->end, MAX(time, 1));
}

static bool is_live(const Allocator *allocator, int number) {
    return allocator->registers[number].live_position != 0;
}

static void make_live(Allocator *allocator, int number, int time) {
    Register *reg = &allocator->registers[number];
    stretch_to(reg, time);
    if (is_live(allocator, number)) return;
    PUSH(allocator->arena, allocator->live, number);
    reg->live_position = allocator->live.count;
}

static void make_dead(Allocator *allocator, int number, int time) {
    Register *reg = &allocator->registers[number];
    stretch_to(reg, time);
    if (!is_live(allocator, number)) return;
    // The set's last member fills the gap.
    int last = POP(allocator->live);
    allocator->live.items[reg->live_position - 1] = last;
    allocator->registers[last].live_position = reg->live_position;
    reg->live_position = 0;
}

static Ints copy_live(const Allocator *allocator) {
    const Ints *live = &allocator->live;
    int *items = arena_copy(allocator->arena, live->items, sizeof(int) * (size_t)live->count);
    return (Ints){.items = items, .count = live->count};
}

static bool is_needed(const Allocator *allocator, const Step *step) {
    if (step->weak) return is_live(allocator, step->args[0].reg);
    return step->result == NO_RESULT || is_live(allocator, step->result) || !is_removable(step);
}

static void mark_dying(const Allocator *allocator, Step *step) {
    step->dying = 0;
    for (int i = 0; i < MIN(step->arg_count, MOST_DYING); i++) {
        bool dies = is_register(step->args[i]) && !is_live(allocator, step->args[i].reg);
        if (dies) step->dying |= (uint8_t)(1U << i);
    }
}

// Turns what is alive after the step into what is alive before it.
static void step_back(Allocator *allocator, int at) {
    Step *step = &allocator->procedure->steps.items[at];
    Ints *live_here = &allocator->allocation.live[at];
    step->needed = is_needed(allocator, step);
    if (!step->needed || step->weak) return;
    if (step->result != NO_RESULT) make_dead(allocator, step->result, write_time(at));
    // A call's arguments have been copied by the time that the run can pause inside it.
    if (step->op == OP_CALL) *live_here = copy_live(allocator);

    mark_dying(allocator, step);
    for (int i = 0; i < step->arg_count; i++) {
        if (is_register(step->args[i])) make_live(allocator, step->args[i].reg, read_time(at));
    }
    bool is_loop_head = step->op == OP_LABEL && allocator->loop_ends[step->label];
    if (step->op == OP_ROLL || is_loop_head) *live_here = copy_live(allocator);
}

static void list_live_before(Allocator *allocator, int at) {
    allocator->allocation.live_before[at] = copy_live(allocator);
    *allocator->room -= 1 + allocator->live.count;
    if (*allocator->room <= 0) allocator->allocation.live_before = NULL;
}

static void walk_back(Allocator *allocator, const BasicBlock *block) {
    EACH (reg, block->live_out)
        make_live(allocator, *reg, write_time(block->end - 1));
    for (int at = block->end - 1; at >= block->first; at--) {
        step_back(allocator, at);
        if (allocator->allocation.live_before) list_live_before(allocator, at);
    }
    if (block->first == 0) allocator->allocation.live_on_entry = copy_live(allocator);
    while (allocator->live.count > 0)
        make_dead(allocator, LAST(allocator->live), read_time(block->first));
}

// ---- 3. Machine registers ----

// A linked list of registers for each time. Both arrays hold a register's number from 1, or 0.
typedef struct {
    int *first; // By time.
    int *next;  // By register.
} Timetable;

static Timetable timetable_new(Arena *arena, int times, int registers) {
    return (Timetable){NEW_ARRAY(arena, int, times), NEW_ARRAY(arena, int, registers + 1)};
}

static void timetable_add(Timetable *timetable, int time, int number) {
    timetable->next[number] = timetable->first[time];
    timetable->first[time] = number + 1;
}

// The register that a step has just freed is the first on offer for its result, so most moves
// vanish.
static void assign_machine_registers(Allocator *allocator) {
    const Procedure *procedure = allocator->procedure;
    Allocation *allocation = &allocator->allocation;
    int times = write_time(procedure->steps.count);
    Timetable starts = timetable_new(allocator->arena, times, procedure->registers.count);
    Timetable ends = timetable_new(allocator->arena, times, procedure->registers.count);
    // Going backward leaves each list in order, so the parameters get the first machine registers.
    for (int number = procedure->registers.count - 1; number >= 0; number--) {
        Register *reg = &allocator->registers[number];
        if (number < procedure->parameter_count) stretch_to(reg, 0);
        if (!reg->end) continue;
        timetable_add(&starts, reg->start, number);
        timetable_add(&ends, reg->end, number);
    }
    Ints spare = {0};
    for (int time = 0; time < times; time++) {
        for (int link = starts.first[time]; link; link = starts.next[link - 1])
            allocation->machine_register[link - 1] = spare.count ? POP(spare) : allocation->count++;
        for (int link = ends.first[time]; link; link = ends.next[link - 1])
            PUSH(allocator->arena, spare, allocation->machine_register[link - 1]);
    }
}

Allocation allocate_registers(Arena *arena, Procedure *procedure, int *room) {
    int registers = procedure->registers.count + 1;
    Allocator allocator = {
        .arena = arena,
        .procedure = procedure,
        .loop_ends = find_loop_ends(arena, procedure),
        .registers = NEW_ARRAY(arena, Register, registers),
        .allocation = {.machine_register = NEW_ARRAY(arena, int, registers),
                       .live = NEW_ARRAY(arena, Ints, procedure->steps.count + 1)}};
    allocator.room = room;
    if (*room > 0)
        allocator.allocation.live_before = NEW_ARRAY(arena, Ints, procedure->steps.count);
    find_blocks(&allocator);
    find_live_out(&allocator);
    EACH (block, allocator.blocks)
        walk_back(&allocator, block);
    assign_machine_registers(&allocator);
    return allocator.allocation;
}
