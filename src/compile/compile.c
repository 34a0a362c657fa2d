#include "compile/compile.h"

#include "compile/emit.h"
#include "compile/lower.h"
#include "ir/locations.h"
#include "optimize/optimize.h"

Program *compile(Arena *arena, const Model *model, Purpose purpose, ReportSet left_out) {
    Arena scratch = {.memory = arena->memory};
    Compiler compiler = {.arena = &scratch,
                         .model = model,
                         .purpose = purpose,
                         .reports_left_out = left_out,
                         .program = NEW(arena, Program),
                         .program_arena = arena,
                         .locations = NEW_ARRAY(&scratch, Location, count_locations(model)),
                         .location_count = count_locations(model),
                         .constants = heap_new(&scratch)};
    lower(&compiler);
    optimize(&compiler);
    emit(&compiler);
    arena_release(&scratch);
    return compiler.program;
}
