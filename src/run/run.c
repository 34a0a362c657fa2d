// A seeded run. Each roll is settled by the supplied results while they last, then by the host,
// then by the seed.
#include "run/run.h"

#include "run/events.h"
#include "run/prompts.h"
#include "run/sides.h"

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

// Takes up to `wanted` values, as the roll's result or its first faces, and gives how many.
static int take_given(Run *run, const FrayRoll *roll, int wanted) {
    Runner *runner = &run->runner;
    RESERVE(&runner->arena, runner->faces, wanted);
    int given = 0;
    while (given < wanted && next_given(run, roll, &runner->faces.items[given]))
        given++;
    return given;
}

// False if it has failed the run.
static bool settle_roll(Run *run) {
    Runner *runner = &run->runner;
    bool may_be_given = runner->next_supplied < runner->supplied.count || run->request->roll;
    // Describing a roll takes far longer than making it.
    FrayRoll roll = may_be_given || runner->narrates ? runner_roll(runner) : (FrayRoll){0};
    Dice dice = vm_dice(&runner->vm);
    int wanted = roll.lists_faces ? (int)dice.count : 1;
    int given = may_be_given ? take_given(run, &roll, wanted) : 0;
    if (given == 0) {
        runner_throw(runner, &run->random, &roll);
        return true;
    }
    Buffer why = {.arena = &runner->scratch};
    if (!dice_accept(dice, runner->faces.items, given, roll.lists_faces, &why)) {
        vm_fail(&runner->vm, FAULT_MISTAKE,
                "the supplied roll does not fit: %s Each roll takes one value, in the order of the "
                "log.",
                why.items);
        return false;
    }
    Dice not_given = dice;
    not_given.count = wanted - given;
    random_faces(&run->random, not_given, runner->faces.items + given);
    roll.given = true;
    roll.result = runner->faces.items[0];
    runner_settle_roll(runner, &roll, roll.lists_faces ? wanted : 0);
    return true;
}

// False if it has failed the run.
static bool settle_amounts(Run *run, const FrayQuestion *question) {
    Runner *runner = &run->runner;
    size_t size = sizeof(int64_t) * (size_t)question->options.count;
    int64_t *amounts = arena_copy(&runner->scratch, question->fallback_amounts, size);
    if (run->request->allot) run->request->allot(run->request->context, question, amounts);
    Buffer why = {.arena = &runner->scratch};
    if (!amounts_fit(question, amounts, &why)) {
        vm_fail(&runner->vm, FAULT_MISTAKE, "the supplied answer does not fit: %s", why.items);
        return false;
    }
    runner_settle_amounts(runner, question, amounts);
    return true;
}

static bool settle_question(Run *run) {
    const FrayRun *request = run->request;
    FrayQuestion question = runner_question(&run->runner);
    if (question.most) return settle_amounts(run, &question);
    int option = request->ask ? request->ask(request->context, &question) : -1;
    if (option < 0 || option >= question.options.count) option = question.fallback;
    runner_settle_question(&run->runner, &question, option);
    return true;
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

static Purpose purpose_of(const Run *run) {
    const FrayRun *request = run->request;
    Purpose purpose = 0;
    // A host that supplies dice needs their titles, and so does a journal.
    if ((request->event && !request->quiet) || request->roll) purpose |= PURPOSE_NARRATES;
    if (run->runner.journal) purpose |= PURPOSE_AT_TABLE;
    if (request->view) purpose |= PURPOSE_NARRATES | PURPOSE_VIEWS;
    if (request->pictures && !request->quiet) purpose |= PURPOSE_DRAWS_MAPS;
    if (request->ask || request->allot) purpose |= PURPOSE_ASKS;
    if (run->runner.test > 0) purpose |= PURPOSE_TESTS;
    if (request->default_reports) purpose |= PURPOSE_REPORTS_BY_DEFAULT;
    if (request->roster) purpose |= PURPOSE_SAVES_ROSTER;
    return purpose;
}

// A side is never shown days that have not happened. Its view ends with how things stand.
static Stop close_view(Run *run) {
    Runner *runner = &run->runner;
    send_event(runner, (FrayEvent){FRAY_EVENT_BATTLE_END, .known_to = {&runner->view, 1}});
    run->status = runner_show(runner, true, true);
    return STOP_CAUGHT_UP;
}

static void mark_end_of_journal(Runner *runner) {
    const char *text = "The journal ends here. What follows has not happened: Fray rolls it.";
    send_event(runner, (FrayEvent){FRAY_EVENT_HEADING, .text = text});
}

static Stop settle_every_prompt(Run *run) {
    for (bool is_first = true;; is_first = false) {
        Stop stop = runner_advance(&run->runner);
        if (!is_prompt(stop)) return stop;
        if (is_first && run->runner.journal) {
            if (run->runner.view) return close_view(run);
            mark_end_of_journal(&run->runner);
        }
        if (stop == STOP_PAUSE) take_default(&run->runner.vm);
        if (stop == STOP_QUESTION && !settle_question(run)) return STOP_FAILED;
        if (stop == STOP_ROLL && !settle_roll(run)) return STOP_FAILED;
    }
}

static void run_to_end(void *context) {
    Run *run = context;
    Runner *runner = &run->runner;
    const FrayRun *request = run->request;
    Arena names = {.memory = &run->memory};
    if (request->view)
        runner->view = side_called(runner->script, &names, request->view, FOR_A_VIEW);
    if (request->view && !runner->view) {
        run->status = FRAY_SETTING_ERROR;
        return;
    }
    if (!runner_start(runner, &run->memory, purpose_of(run))) {
        run->status = out_of_memory(&runner->script->host, &runner->script->memory, (Span){0});
        return;
    }
    for (int i = 0; i < request->roll_count; i++) {
        PUSH(&runner->arena, runner->supplied, request->rolls[i]);
        PUSH(&runner->arena, runner->suppliers, (Span){0});
    }
    Stop stop = settle_every_prompt(run);
    if (stop == STOP_DONE) check_rolls_are_used(runner);
    if (run->status == FRAY_OK) run->status = runner_conclude(runner, stop);
}

FrayStatus run_script(FrayScript *script, const FrayRun *request, int test) {
    Run run = {.memory = memory_from(&script->host, script->plan.source.max_memory),
               .request = request};
    bool has_played = script->journal.entries.count > 0;
    bool stops_with_journal = request->view && script->journal.text.count > 0;
    run.runner =
        (Runner){.script = script,
                 .context = &run,
                 .event = request->event ? pass_event : NULL,
                 .since = request->since,
                 .test = test,
                 .takes_supplied_rolls = true,
                 .journal = (has_played || stops_with_journal) && !test ? &script->journal : NULL};
    random_start(&run.random, request->seed, 0);
    bool finished = memory_guard(&run.memory, run_to_end, &run);
    memory_release(&run.memory);
    if (request->seed_was_drawn) *request->seed_was_drawn = run.random.block > 0;
    return finished ? run.status : out_of_memory(&script->host, &run.memory, run.runner.vm.recent);
}
