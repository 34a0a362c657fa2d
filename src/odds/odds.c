#include "odds/odds.h"

typedef struct {
    FrayOdds *odds;
    Opening *opening;
    bool exact;
    const Journal *journal;
    const Entry *extra;
    Runner runner;
    FrayStatus status;
} Job;

static FrayStatus guarded(Job *job, void (*work)(void *)) {
    FrayOdds *odds = job->odds;
    if (!memory_guard(&odds->memory, work, job))
        return out_of_memory(&odds->script->host, &odds->memory, job->runner.vm.recent);
    return job->status == FRAY_OUT_OF_MEMORY ? out_of_memory(&odds->script->host, &odds->script->memory, (Span){0})
                                             : job->status;
}

// The odds' own programs build no labels, so the journal is first held up to one that does.
static void check_journal(void *context) {
    Job *job = context;
    FrayOdds *odds = job->odds;
    odds->journal = journal_copy(&odds->arena, job->journal);
    if (job->extra) journal_add(&odds->journal, *job->extra);
    if (odds->journal.entries.count == 0) return;
    job->runner = (Runner){.script = odds->script, .journal = &odds->journal, .stops_when_caught_up = true};
    job->status = FRAY_OUT_OF_MEMORY;
    if (!runner_start(&job->runner, &odds->memory, PURPOSE_AT_TABLE)) return;
    job->status = runner_conclude(&job->runner, runner_advance(&job->runner));
    runner_release(&job->runner);
}

FrayStatus odds_new(FrayScript *script, const Journal *journal, const Entry *extra, FrayOdds **result) {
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
    if (outcome >= 0) PUSH(&job->odds->arena, job->opening->said, outcome);
    return outcome >= 0;
}

bool odds_must_keep_sums(FrayOdds *odds, const Vm *vm) {
    if (!vm->program->forgets_sums || vm_fault(vm) != FAULT_OVERFLOW) return false;
    odds->keeps_sums = true;
    odds->openings[true].program = NULL;
    return true;
}

static void run_opening(void *context) {
    Job *job = context;
    FrayOdds *odds = job->odds;
    Runner *runner = &job->runner;
    bool replays = odds->journal.entries.count > 0;
    *job->opening = (Opening){.tally = tally_new(&odds->arena)};
    job->opening->tally.run = -1;
    *runner = (Runner){
        .script = odds->script, .context = job, .report = note_report, .journal = replays ? &odds->journal : NULL};
    job->status = FRAY_OUT_OF_MEMORY;
    Purpose purpose = PURPOSE_ODDS | PURPOSE_REPORTS_BY_DEFAULT;
    if (replays) purpose |= PURPOSE_TAKES_RULINGS;
    if (job->exact) purpose |= PURPOSE_EXACT_ODDS;
    if (job->exact && !odds->keeps_sums) purpose |= PURPOSE_FORGETS_SUMS;
    if (!runner_start(runner, &odds->memory, purpose)) return;
    Stop stop;
    while ((stop = runner_advance(runner)) == STOP_QUESTION || stop == STOP_PAUSE)
        vm_answer(&runner->vm, stop == STOP_QUESTION ? vm_operand(&runner->vm, 2) : 0);
    if (stop == STOP_FAILED && odds_must_keep_sums(odds, &runner->vm)) {
        runner_release(runner);
        run_opening(job);
        return;
    }
    job->status = runner_conclude(runner, stop);
    if (stop == STOP_ROLL) {
        Vm *vm = &runner->vm;
        (job->exact ? state_canonicalize : state_collect)(vm->program, &vm->state, &vm->spare);
        state_save(vm->program, &vm->state, &vm->spare);
        job->opening->image = (Slots){arena_copy(&odds->arena, vm->spare.items, sizeof(Slot) * (size_t)vm->spare.count),
                                      vm->spare.count, 0};
    }
    if (job->status == FRAY_OK) job->opening->program = runner->vm.program;
    runner_release(runner);
}

FrayStatus odds_open(FrayOdds *odds, bool exact) {
    Opening *opening = &odds->openings[exact];
    return opening->program ? FRAY_OK : guarded(&(Job){odds, opening, exact, .status = FRAY_OK}, run_opening);
}

VmStatus run_unattended(Vm *vm, Tally *tally, Ints *said) {
    VmStatus status;
    while ((status = vm_run(vm)) == VM_REQUEST) {
        if (vm_request(vm) == REQUEST_ROLLS) return refuse_supplied_rolls(vm);
        int outcome = vm_request(vm) == REQUEST_REPORT ? tally_observe(tally, vm) : 0;
        if (outcome < 0) return VM_FAILED;
        if (vm_request(vm) == REQUEST_REPORT && said)
            PUSH(tally->arena, *said, outcome);
        else if (vm_request(vm) == REQUEST_REPORT)
            tally_count(tally, outcome);
        vm_answer(vm, vm_request(vm) == REQUEST_ASK ? vm_operand(vm, 2) : 0);
    }
    return status;
}

FrayStatus explain_with_rolls(const FrayOdds *odds, const Vm *vm, const Longs *rolls) {
    Arena *arena = vm->state.heap.arena;
    Buffer addition = {.arena = arena};
    if (rolls->count > MOST_ROLLS_SHOWN)
        buffer_format(&addition, "It took more than %d rolls to get here.", MOST_ROLLS_SHOWN);
    for (int i = 0; i < rolls->count && rolls->count <= MOST_ROLLS_SHOWN; i++) {
        buffer_add(&addition, i ? "," : "To see it happen, use `fray run` with --rolls ");
        buffer_integer(&addition, rolls->items[i]);
    }
    Problems problems = {.arena = arena};
    vm_explain(vm, &problems, buffer_text(&addition));
    problems_send(&problems, &odds->script->host);
    return FRAY_SCRIPT_ERROR;
}
