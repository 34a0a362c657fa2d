// Exact odds merge two runs if they differ only in what will never be read again. So besides its
// place, each field and global is given the last point in the top level from which it can be read.
// Past that point, the collector clears it.
#include "compile/storage.h"

#include <stdlib.h>

Storage storage_new(Compiler *compiler) {
    const Model *model = compiler->model;
    Storage storage = {.compiler = compiler,
                       .offsets = NEW_ARRAY(compiler->arena, int, compiler->location_count),
                       .last_reads = NEW_ARRAY(compiler->arena, int, compiler->location_count),
                       .last_calls = NEW_ARRAY(compiler->arena, int, compiler->procedures.count)};
    EACH (type, model->records) {
        int stored = 0;
        EACH (field, (*type)->fields) {
            int location = (*field)->number;
            if (compiler->locations[location].read) storage.offsets[location] = ++stored;
        }
    }
    int globals = 0;
    for (int location = model->fields.count; location < compiler->location_count; location++) {
        if (compiler->locations[location].read) storage.offsets[location] = ++globals;
    }
    return storage;
}

// ---- Last reads ----

void storage_note_step(Storage *storage, const Step *step, int pc) {
    if (is_load(step))
        storage->last_reads[step->location] = MAX(storage->last_reads[step->location], pc);
    if (step->op == OP_CALL)
        storage->last_calls[step->callee] = MAX(storage->last_calls[step->callee], pc);
}

typedef struct {
    int procedure, last_call;
} Call;

static int latest_first(const void *a, const void *b) {
    return ORDER(((const Call *)b)->last_call, ((const Call *)a)->last_call);
}

// Going on with a task could lead into any of them.
static void add_tasks(Compiler *compiler, Ints *pending) {
    for (int number = 0; number < compiler->procedures.count; number++) {
        const Procedure *procedure = compiler->procedures.items[number];
        if (procedure->reached && is_waiting_task(procedure->function))
            PUSH(compiler->arena, *pending, number);
    }
}

// Notes the reads in every procedure that the call can lead to, and that has not been visited yet.
static void follow_call(Storage *storage, Call call, bool *visited) {
    Compiler *compiler = storage->compiler;
    Ints pending = {0};
    PUSH(compiler->arena, pending, call.procedure);
    while (pending.count > 0) {
        int number = POP(pending);
        if (visited[number]) continue;
        visited[number] = true;
        EACH (step, compiler->procedures.items[number]->steps) {
            storage_note_step(storage, step, call.last_call);
            if (step->op == OP_CALL) PUSH(compiler->arena, pending, step->callee);
            if (step->op == OP_RESUME) add_tasks(compiler, &pending);
        }
    }
}

// Taking the latest calls first means that each procedure's first visit is the one that counts.
static void find_reads_in_calls(Storage *storage) {
    Compiler *compiler = storage->compiler;
    VEC(Call) calls = {0};
    for (int number = 0; number < compiler->procedures.count; number++) {
        const Procedure *procedure = compiler->procedures.items[number];
        if (procedure->reached && !procedure->root)
            PUSH(compiler->arena, calls, {number, storage->last_calls[number]});
    }
    SORT(calls, latest_first);
    bool *visited = NEW_ARRAY(compiler->arena, bool, compiler->procedures.count);
    EACH (call, calls) {
        if (!visited[call->procedure]) follow_call(storage, *call, visited);
    }
}

// ---- The program's tables ----

typedef VEC(SlotInfo) SlotInfos;

static void add_if_stored(const Storage *storage, SlotInfos *slots, int location) {
    Compiler *compiler = storage->compiler;
    if (!storage->offsets[location]) return;
    SlotInfo info = {.kind = location_kind(compiler, location),
                     .name = location_name(compiler, location),
                     .last_read = storage->last_reads[location]};
    PUSH(compiler->program_arena, *slots, info);
}

void storage_describe(Storage *storage) {
    const Compiler *compiler = storage->compiler;
    const Model *model = compiler->model;
    Program *program = compiler->program;
    Arena *arena = compiler->program_arena;
    find_reads_in_calls(storage);

    EACH (type, model->records) {
        SlotInfos fields = {0};
        EACH (field, (*type)->fields)
            add_if_stored(storage, &fields, (*field)->number);
        PUSH(arena, program->layouts, {fields.items, fields.count});
    }
    SlotInfos globals = {0};
    for (int location = model->fields.count; location < compiler->location_count; location++)
        add_if_stored(storage, &globals, location);
    program->globals = (Layout){globals.items, globals.count};

    EACH (field, model->fields)
        PUSH(arena, program->field_offsets, storage->offsets[(*field)->number]);
    EACH (variable, model->variables)
        PUSH(arena, program->variable_offsets,
             storage->offsets[variable_location(compiler, *variable)]);
}
