// A seeded run. Each roll is settled by the supplied results while they last, then by the host, then by the seed.
#include "run/runner.h"

#include <inttypes.h>

typedef struct {
    Memory memory;
    Runner runner;
    const FrayRun *request;
    Random random;
    FrayStatus status;
} Run;

static void pass_event(void *context, const FrayEvent *event) {
    const FrayRun *request = ((const Run *)context)->request;
    if (!request->quiet || event->kind == FRAY_EVENT_REPORT || event->kind == FRAY_EVENT_ROSTER)
        request->event(request->context, event);
}

static bool next_given(Run *run, const FrayRoll *roll, int64_t *value) {
    Runner *runner = &run->runner;
    if (runner->next_supplied == runner->supplied.count)
        return run->request->roll && run->request->roll(run->request->context, roll, value);
    *value = runner->supplied.items[runner->next_supplied++];
    return true;
}

static bool settle_roll(Run *run) {
    Runner *runner = &run->runner;
    bool may_be_given = runner->next_supplied < runner->supplied.count || run->request->roll;
    FrayRoll roll = may_be_given || runner->narrates ? runner_roll(runner) : (FrayRoll){0};
    Dice dice = vm_dice(&runner->vm);
    int wanted = roll.lists_faces ? (int)dice.count : 1, given = 0;
    RESERVE(&runner->arena, runner->faces, wanted);
    while (may_be_given && given < wanted && next_given(run, &roll, &runner->faces.items[given])) given++;
    if (given == 0) {
        runner_throw(runner, &run->random, &roll);
        return true;
    }
    Buffer why = {.arena = &runner->scratch};
    if (!dice_accept(dice, runner->faces.items, given, roll.lists_faces, &why)) {
        return !vm_fail(&runner->vm,
                        "the supplied roll does not fit: %s Each roll takes one value, in the order of the log.",
                        why.items);
    }
    dice.count = wanted - given;
    random_faces(&run->random, dice, runner->faces.items + given);
    roll.given = true;
    roll.result = runner->faces.items[0];
    runner_settle_roll(runner, &roll, roll.lists_faces ? wanted : 0);
    return true;
}

static void settle_question(Run *run) {
    FrayQuestion question = runner_question(&run->runner);
    int option = run->request->ask ? run->request->ask(run->request->context, &question) : -1;
    runner_settle_question(&run->runner, &question,
                           option >= 0 && option < question.options.count ? option : question.fallback);
}

static void check_rolls_are_used(Runner *runner) {
    int left = runner->supplied.count - runner->next_supplied;
    if (left == 0) return;
    Span place = runner->suppliers.items[runner->next_supplied];
    if (!place.source) place = runner->script->model->script_end;
    problem_at(&runner->problems, place,
               "the run ended with %d of the supplied rolls unused, starting with %" PRId64
               "\nIt made only %d %s. Take out the extra values.",
               left, runner->supplied.items[runner->next_supplied], runner->rolls_made,
               runner->rolls_made == 1 ? "roll" : "rolls");
}

static void run_to_end(void *context) {
    Run *run = context;
    Runner *runner = &run->runner;
    const FrayRun *request = run->request;
    bool replays = runner->journal != NULL;
    Purpose purpose = {.narrates = (request->event && !request->quiet) || request->roll || replays,
                       .asks = request->ask != NULL,
                       .takes_rulings = replays,
                       .tests = runner->test > 0,
                       .reports_by_default = request->default_reports,
                       .saves_roster = request->roster};
    if (!runner_start(runner, &run->memory, purpose)) {
        run->status = out_of_memory(&runner->script->host, &runner->script->memory, (Span){0});
        return;
    }
    for (int i = 0; i < request->roll_count; i++) {
        PUSH(&runner->arena, runner->supplied, request->rolls[i]);
        PUSH(&runner->arena, runner->suppliers, (Span){0});
    }
    Stop stop;
    while ((stop = runner_advance(runner)) <= STOP_PAUSE) {
        if (stop == STOP_PAUSE) vm_answer(&runner->vm, 0);
        if (stop == STOP_QUESTION) settle_question(run);
        if (stop == STOP_ROLL && !settle_roll(run)) break;
    }
    if (stop == STOP_DONE) check_rolls_are_used(runner);
    run->status = runner_conclude(runner, stop == STOP_ROLL ? STOP_FAILED : stop);
}

FrayStatus run_script(FrayScript *script, const FrayRun *request, int test) {
    Run run = {.memory = memory_from(&script->host, script->plan.source.max_memory), .request = request};
    run.runner = (Runner){.script = script,
                          .context = &run,
                          .event = request->event ? pass_event : NULL,
                          .test = test,
                          .takes_supplied_rolls = true,
                          .journal = script->journal.entries.count && !test ? &script->journal : NULL};
    random_start(&run.random, request->seed, 0);
    bool finished = memory_guard(&run.memory, run_to_end, &run);
    memory_release(&run.memory);
    if (request->seed_was_drawn) *request->seed_was_drawn = run.random.block > 0;
    return finished ? run.status : out_of_memory(&script->host, &run.memory, run.runner.vm.recent);
}
