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
    odds->obstacle = (Obstacle){"", ""};
    odds->kept_error.arena = &odds->arena;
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

static Purpose sampling_purpose(const FrayOdds *odds) {
    Purpose purpose = PURPOSE_ODDS | PURPOSE_REPORTS_BY_DEFAULT;
    return odds->journal.entries.count > 0 ? purpose | PURPOSE_TAKES_RULINGS : purpose;
}

Purpose exact_purpose(const FrayOdds *odds) {
    Purpose purpose = sampling_purpose(odds) | PURPOSE_EXACT_ODDS;
    return odds->keeps_sums ? purpose : purpose | PURPOSE_FORGETS_SUMS;
}

static bool is_for_sampling(const FrayOdds *odds, const Opening *opening) {
    return opening == &odds->sampling_opening;
}

static Stop run_to_first_roll(Runner *runner) {
    for (;;) {
        Stop stop = runner_advance(runner);
        if (stop != STOP_QUESTION && stop != STOP_PAUSE) return stop;
        take_default(&runner->vm);
    }
}

static void save_opening(FrayOdds *odds, Opening *opening, Vm *vm) {
    if (is_for_sampling(odds, opening))
        state_collect(vm->program, &vm->state, &vm->spare);
    else
        state_canonicalize(vm->program, &vm->state, &vm->spare);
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
    *opening = (Opening){opening->left_out, .tally = tally_new(&odds->arena)};
    opening->tally.run = -1; // What it reports comes before any trial's.
    *runner = (Runner){.script = odds->script, .context = job, .report = note_report};
    runner->reports_left_out = opening->left_out;
    if (odds->journal.entries.count > 0) runner->journal = &odds->journal;
    job->status = FRAY_OUT_OF_MEMORY;
    Purpose purpose = is_for_sampling(odds, opening) ? sampling_purpose(odds) : exact_purpose(odds);
    if (!runner_start(runner, &odds->memory, purpose)) return;

    Stop stop = run_to_first_roll(runner);
    if (stop == STOP_FAILED && may_come_of_forgetting_sums(&runner->vm)) {
        odds->keeps_sums = true;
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

typedef struct {
    FrayOdds *odds;
    const Vm *vm;
} Failure;

static void write_kept_error(void *context) {
    const Failure *failure = context;
    vm_explain(failure->vm, &failure->odds->kept_error,
               "It takes a rare run of the dice to get here.");
}

void keep_error(FrayOdds *odds, const Vm *vm) {
    if (!has_kept_error(odds)) memory_guard(&odds->memory, write_kept_error, &(Failure){odds, vm});
}

static void send_error(void *context) {
    Job *job = context;
    job->status = problems_send(&job->odds->kept_error, &job->odds->script->host);
}

FrayStatus send_kept_error(FrayOdds *odds) { return guarded(&(Job){odds}, send_error); }
