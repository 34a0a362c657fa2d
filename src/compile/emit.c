#include "compile/emit.h"

#include "compile/emitter.h"

#include <stdlib.h>

// ---- Instructions and their places ----

// There is always one blank Place beyond the last, where note_live can write ahead.
static Place *next_place(const Emitter *emitter) {
    return &emitter->program->places.items[emitter->program->places.count];
}

static void add_blank_place(Emitter *emitter) {
    Program *program = emitter->program;
    RESERVE(emitter->arena, program->places, program->places.count + 1);
    *next_place(emitter) = (Place){0};
}

void put(Emitter *emitter, Opcode op, int a, int b, int c, int d) {
    assert(op != OP_NONE && op != OP_LABEL && d >= 0 && d <= UINT16_MAX);
    Program *program = emitter->program;
    PUSH(emitter->arena, program->code,
         {.op = (uint8_t)op, .a = a, .b = b, .c = c, .d = (uint16_t)d});
    next_place(emitter)->site = emitter->site;
    program->places.count++;
    add_blank_place(emitter);
}

static int by_register(const void *a, const void *b) {
    return ORDER(((const LiveRegister *)a)->reg, ((const LiveRegister *)b)->reg);
}

void note_live(Emitter *emitter, const Ints *live) {
    Program *program = emitter->program;
    Place *place = next_place(emitter);
    place->first_live = program->live.count;
    place->live_count = live->count;
    EACH (reg, *live) {
        RegisterInfo info = emitter->procedure->registers.items[*reg];
        PUSH(emitter->arena, program->live,
             {machine_register(emitter, *reg), info.kind, info.name});
    }
    if (live->count > 1)
        qsort(program->live.items + place->first_live, (size_t)live->count, sizeof(LiveRegister),
              by_register);
}

// ---- One procedure ----

static void put_steps(Emitter *emitter) {
    const Steps *steps = &emitter->procedure->steps;
    bool is_top_level = emitter->procedure == top_level(emitter->compiler);
    for (int at = 0; at < steps->count;) {
        const Step *step = &steps->items[at];
        if (emitter->program->lists_every_step && step->needed) {
            note_live(emitter, &emitter->allocation.live_before[at]);
            next_place(emitter)->starts_step = true;
        }
        at += put_step(emitter, step);
        if (is_top_level) storage_note_step(&emitter->storage, step, next_pc(emitter) - 1);
    }
}

// Each of these instructions has a number in its c, which `targets` turns into a place.
static void patch_jumps(Program *program, Ints jumps, const int *targets) {
    EACH (pc, jumps) {
        Instruction *jump = &program->code.items[*pc];
        jump->c = jump_distance(*pc, targets[jump->c]);
    }
}

static void put_procedure(Emitter *emitter, Procedure *procedure) {
    Program *program = emitter->program;
    Arena scratch = {.memory = emitter->arena->memory};
    emitter->procedure = procedure;
    emitter->allocation = allocate_registers(&scratch, procedure, &emitter->room_for_lists);
    program->lists_every_step = emitter->allocation.live_before != NULL;
    emitter->label_pcs = NEW_ARRAY(&scratch, int, procedure->label_count + 1);
    emitter->jumps.count = 0;
    emitter->most_arguments = 0;

    PUSH(emitter->arena, program->routines, {procedure->function->name, next_pc(emitter)});
    note_live(emitter, &emitter->allocation.live_on_entry);
    put_steps(emitter);
    patch_jumps(program, emitter->jumps, emitter->label_pcs);

    int frame_size = first_argument(emitter) + emitter->most_arguments;
    if (procedure->root)
        program->top_frame = MAX(program->top_frame, frame_size);
    else
        program->largest_frame = MAX(program->largest_frame, frame_size);
    arena_release(&scratch);
}

// ---- The whole program ----

// Gives each procedure's first instruction, by its number.
static const int *put_procedures(Emitter *emitter) {
    const Compiler *compiler = emitter->compiler;
    Program *program = emitter->program;
    int *entries = NEW_ARRAY(compiler->arena, int, compiler->procedures.count);
    for (int number = 0; number < compiler->procedures.count; number++) {
        Procedure *procedure = compiler->procedures.items[number];
        if (!procedure->reached) continue;
        entries[number] = next_pc(emitter);
        put_procedure(emitter, procedure);
        if (!procedure->root) continue;
        if (procedure->function == compiler->model->status) program->status_entry = entries[number];
        if (procedure->function == compiler->model->sides) program->sides_entry = entries[number];
    }
    return entries;
}

// From any instruction of the top level, a run can get back as far as the loops around it go.
static void find_earliest_reach(Program *program) {
    int end = end_of_top_level(program);
    int earliest = end;
    for (int pc = end - 1; pc >= 0; pc--) {
        const Instruction *instruction = &program->code.items[pc];
        bool goes_back = opcode_has(instruction->op, OP_CLOSES_LOOP);
        earliest = MIN(earliest, goes_back ? jump_target(instruction, pc) : pc);
        program->places.items[pc].earliest_reach = earliest;
    }
}

// Points each instruction that can lead a pair at the handler that does the next one too. The next
// stays as it is, so it can still be jumped to.
static void pair_instructions(Program *program) {
#define LEADS(name) [OP_##name] = true,
#define FOLLOWS(leader, name) [OP_##name] = FOLLOWER_##name,
    static const bool leads[OPCODE_COUNT] = {LEADERS(LEADS)};
    static const uint8_t followers[OPCODE_COUNT] = {FOLLOWERS(FOLLOWS, )};
    for (int pc = 0; pc + 1 < program->code.count; pc++) {
        Instruction *instruction = &program->code.items[pc];
        if (leads[instruction->op]) instruction->follower = followers[instruction[1].op];
    }
}

void emit(Compiler *compiler) {
    // The lists grow with the steps times the registers, so a vast program goes without.
    enum { MOST_LISTED = 300000 };
    Program *program = compiler->program;
    Emitter emitter = {.compiler = compiler,
                       .program = program,
                       .arena = compiler->program_arena,
                       .storage = storage_new(compiler),
                       .forwarded = NO_RESULT};
    program->constants = heap_new(emitter.arena);
    if (compiler->purpose & PURPOSE_EXACT_ODDS) emitter.room_for_lists = MOST_LISTED;
    add_blank_place(&emitter);

    const int *entries = put_procedures(&emitter);
    patch_jumps(program, emitter.calls, entries);
    EACH (pc, emitter.global_uses)
        program->code.items[*pc].b += program->constants.count;

    storage_describe(&emitter.storage);
    find_earliest_reach(program);
    pair_instructions(program);
}
