#include "odds/odds.h"

typedef struct {
    FrayOdds *odds;
    Opening *opening;
    const Journal *journal;
    const Entry *extra;
    Runner runner;
    FrayStatus status;
} Job;

static FrayStatus guarded(Job *job, void (*work)(void *)) {
    FrayOdds *odds = job->odds;
    if (!memory_guard(&odds->memory, work, job))
        return out_of_memory(&odds->script->host, &odds->memory, job->runner.vm.recent);
    // Here it is the script's memory that ran out, as a program was being compiled.
    if (job->status == FRAY_OUT_OF_MEMORY)
        return out_of_memory(&odds->script->host, &odds->script->memory, (Span){0});
    return job->status;
}

// The odds' own programs build no labels, so the journal is first held up to one that does.
static void check_journal(void *context) {
    Job *job = context;
    FrayOdds *odds = job->odds;
    odds->journal = journal_copy(&odds->arena, job->journal);
    if (job->extra) journal_add(&odds->journal, *job->extra);
    if (odds->journal.entries.count == 0) return;
    job->runner =
        (Runner){.script = odds->script, .journal = &odds->journal, .stops_when_caught_up = true};
    job->status = FRAY_OUT_OF_MEMORY;
    if (!runner_start(&job->runner, &odds->memory, PURPOSE_AT_TABLE)) return;
    job->status = runner_conclude(&job->runner, runner_advance(&job->runner));
    runner_release(&job->runner);
}

FrayStatus odds_new(FrayScript *script, const Journal *journal, const Entry *extra,
                    FrayOdds **result) {
    FrayOdds *odds = memory_owner_new(&script->host, script->plan.source.max_memory, sizeof *odds);
    *result = NULL;
    if (!odds) return out_of_memory(&script->host, &script->memory, (Span){0});
    odds->arena.memory = &odds->memory;
    odds->script = script;
    odds->obstacle = "";
    FrayStatus status = guarded(&(Job){odds, .journal = journal, .extra = extra}, check_journal);
    if (status == FRAY_OK)
        *result = odds;
    else
        memory_owner_free(odds);
    return status;
}

static bool note_report(void *context, Vm *vm) {
    Job *job = context;
    int outcome = tally_observe(&job->opening->tally, vm);
    if (outcome >= 0) PUSH(&job->odds->arena, job->opening->reported, outcome);
    return outcome >= 0;
}

bool odds_must_keep_sums(FrayOdds *odds, const Vm *vm) {
    if (!vm->program->forgets_sums || vm_fault(vm) != FAULT_OVERFLOW) return false;
    odds->keeps_sums = true;
    odds->exact_opening.program = NULL;
    return true;
}

static Purpose purpose_of(const FrayOdds *odds, const Opening *opening) {
    Purpose purpose = PURPOSE_ODDS | PURPOSE_REPORTS_BY_DEFAULT;
    if (odds->journal.entries.count > 0) purpose |= PURPOSE_TAKES_RULINGS;
    if (opening != &odds->exact_opening) return purpose;
    purpose |= PURPOSE_EXACT_ODDS;
    return odds->keeps_sums ? purpose : purpose | PURPOSE_FORGETS_SUMS;
}

static Stop run_to_first_roll(Runner *runner) {
    for (;;) {
        Stop stop = runner_advance(runner);
        if (stop != STOP_QUESTION && stop != STOP_PAUSE) return stop;
        take_default(&runner->vm);
    }
}

static void save_opening(FrayOdds *odds, Opening *opening, Vm *vm) {
    if (opening == &odds->exact_opening)
        state_canonicalize(vm->program, &vm->state, &vm->spare);
    else
        state_collect(vm->program, &vm->state, &vm->spare);
    Slots *image = &vm->spare;
    state_save(vm->program, &vm->state, image);
    opening->image.items =
        arena_copy(&odds->arena, image->items, sizeof(Slot) * (size_t)image->count);
    opening->image.count = image->count;
}

static void run_opening(void *context) {
    Job *job = context;
    FrayOdds *odds = job->odds;
    Opening *opening = job->opening;
    Runner *runner = &job->runner;
    *opening = (Opening){.tally = tally_new(&odds->arena)};
    opening->tally.run = -1; // What it reports comes before any trial's.
    *runner = (Runner){.script = odds->script, .context = job, .report = note_report};
    if (odds->journal.entries.count > 0) runner->journal = &odds->journal;
    job->status = FRAY_OUT_OF_MEMORY;
    if (!runner_start(runner, &odds->memory, purpose_of(odds, opening))) return;

    Stop stop = run_to_first_roll(runner);
    if (stop == STOP_FAILED && odds_must_keep_sums(odds, &runner->vm)) {
        runner_release(runner);
        run_opening(job);
        return;
    }
    job->status = runner_conclude(runner, stop);
    if (stop == STOP_ROLL) save_opening(odds, opening, &runner->vm);
    if (job->status == FRAY_OK) opening->program = runner->vm.program;
    runner_release(runner);
}

FrayStatus odds_open(FrayOdds *odds, Opening *opening) {
    if (opening->program) return FRAY_OK;
    return guarded(&(Job){odds, opening, .status = FRAY_OK}, run_opening);
}

VmStatus run_unattended(Vm *vm, Tally *tally, Ints *reported) {
    for (;;) {
        VmStatus status = vm_run(vm);
        if (status != VM_REQUEST) return status;
        if (vm_request(vm) == REQUEST_ROLLS) return refuse_supplied_rolls(vm);
        if (vm_request(vm) == REQUEST_REPORT) {
            int outcome = tally_observe(tally, vm);
            if (outcome < 0) return VM_FAILED;
            if (reported)
                PUSH(tally->arena, *reported, outcome);
            else
                tally_count(tally, outcome);
        }
        take_default(vm);
    }
}

static const char *way_to_see_it(Arena *arena, const Longs *rolls) {
    if (rolls->count == 0) return "";
    if (rolls->count > MOST_ROLLS_SHOWN)
        return text_format(arena, "It took more than %d rolls to get here.", MOST_ROLLS_SHOWN);
    Buffer advice = {.arena = arena};
    buffer_add(&advice, "To see it happen, use `fray run` with --rolls ");
    for (int i = 0; i < rolls->count; i++) {
        if (i > 0) buffer_add(&advice, ",");
        buffer_integer(&advice, rolls->items[i]);
    }
    return advice.items;
}

FrayStatus explain_with_rolls(const FrayOdds *odds, const Vm *vm, const Longs *rolls) {
    Arena *arena = vm->state.heap.arena;
    Problems problems = {.arena = arena};
    vm_explain(vm, &problems, way_to_see_it(arena, rolls));
    problems_send(&problems, &odds->script->host);
    return FRAY_SCRIPT_ERROR;
}
