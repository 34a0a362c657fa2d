// Each round of optimisation is sound by itself, and each feeds the next: once a field is seen never to change, the
// branches on it go, and with them the stores that made another field seem to.
#include "ir/ir.h"

static void optimize(Compiler *compiler) {
    enum { MOST_ROUNDS = 8, LARGE_PROGRAM = 200000 };
    int size = 0;
    EACH (procedure, compiler->procedures) size += (*procedure)->steps.count;
    // A run that is being read spends its time on the log, and a vast script is mostly run once through.
    int rounds = size > LARGE_PROGRAM ? 1 : compiler->model->purpose.narrates ? 2 : MOST_ROUNDS;
    for (bool changed = true; changed && rounds > 0; rounds--) {
        survey_cells(compiler);
        promote_globals(compiler);
        changed = false;
        EACH (procedure, compiler->procedures) {
            if ((*procedure)->reached && !(*procedure)->cold) changed |= simplify(compiler, *procedure);
        }
        changed |= eliminate_dead_code(compiler);
        EACH (procedure, compiler->procedures) {
            if ((*procedure)->reached) changed |= tidy(compiler, *procedure);
        }
    }
    // Exact odds tell a roll's results apart by the branches that they take, so there the branches must stay.
    EACH (procedure, compiler->procedures) {
        if (!(*procedure)->reached || (*procedure)->cold || compiler->model->purpose.for_exact_odds) continue;
        make_lookups(compiler, *procedure);
        tidy(compiler, *procedure);
    }
}

Program *compile(Arena *arena, Model *model, Purpose purpose) {
    Arena scratch = {.memory = arena->memory};
    Compiler compiler = {.arena = &scratch,
                         .model = model,
                         .program = NEW(arena, Program),
                         .program_arena = arena,
                         .constants = heap_new(&scratch)};
    model->purpose = purpose;
    compiler.cell_count = model->fields.count + 2 * model->variables.count;
    compiler.cells = NEW_ARRAY(&scratch, Cell, compiler.cell_count);
    lower(&compiler);
    if (purpose.optimizes) optimize(&compiler);
    if (purpose.optimizes && purpose.forgets_sums && forget_unread_sums(&compiler)) {
        compiler.program->forgets_sums = true;
        optimize(&compiler);
    }
    survey_cells(&compiler);
    EACH (procedure, compiler.procedures) {
        if ((*procedure)->reached && purpose.for_exact_odds) add_witnesses(&compiler, *procedure);
    }
    emit(&compiler);
    arena_release(&scratch);
    return compiler.program;
}
