// The public header, as a host uses it: callbacks, limits, threads, and an allocator that fails.
#include "fray/fray.h"
#include "unit.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long allocations, fail_at, live;
    int polls, stop_at_poll;
    char error[200], report[100];
    size_t written;
} Context;

static void *reallocate(void *context, void *block, size_t size) {
    Context *self = context;
    if (size == 0) {
        self->live--;
        free(block);
        return NULL;
    }
    if (++self->allocations == self->fail_at) return NULL;
    self->live += block == NULL;
    return realloc(block, size);
}

static void load(void *context, const char *path, FrayFile *file) {
    static const char house[] = "override modifier high_ground: +5";
    static const char *const cells[] = {"Name", "Troops", "Rating", "Orcs", "145", "80"};
    static const FrayRow rows[] = {{cells, 3}, {cells + 3, 3}};
    (void)context;
    if (strcmp(path, "house.fray") == 0)
        *file = (FrayFile){house, strlen(house), .identity = NULL};
    else if (strcmp(path, "forces.csv") == 0)
        file->grid = (FrayGrid){rows, 2};
    else
        file->problem = "there is no such file";
}

static void diagnose(void *context, const FrayDiagnostic *diagnostic) {
    Context *self = context;
    (void)snprintf(self->error, sizeof self->error, "%d: %s", diagnostic->line,
                   diagnostic->message);
}

static bool interrupted(void *context) {
    Context *self = context;
    return self->stop_at_poll && ++self->polls >= self->stop_at_poll;
}

static void count_bytes(void *context, const char *bytes, size_t length) {
    (void)bytes;
    ((Context *)context)->written += length;
}

static void note_report(void *context, const FrayEvent *event) {
    Context *self = context;
    if (event->kind == FRAY_EVENT_REPORT)
        (void)snprintf(self->report, sizeof self->report, "%s %s", event->text, event->value.shown);
}

static FrayHost host_for(Context *context) {
    return (FrayHost){context, reallocate, load, diagnose, interrupted, NULL, NULL};
}
static FraySource source_of(const char *text) {
    return (FraySource){"test.fray", text, strlen(text), .report_expression = false};
}

static const char BATTLE[] =
    "use war_machine\nuse \"forces.csv\"\nuse \"house.fray\"\nparam men = 290\n"
    "army legion { troops: men, rating: 73 }\n"
    "battle \"Valley\": orcs attacks legion {\n"
    "  if confirm(\"Climb?\", default: false) { legion has high_ground }\n  fight\n}\n"
    "report \"Margin\": battle.margin\n";

static bool roll_fifty(void *context, const FrayRoll *roll, int64_t *result) {
    (void)context;
    *result = 50;
    return strcmp(roll->dice, "d100") == 0;
}

static int say_yes(void *context, const FrayQuestion *question) {
    (void)context;
    return strcmp(question->options.cells[0], "yes") == 0 ? 0 : 1;
}

static void take_the_last(void *context, const FrayQuestion *question, int64_t *amounts) {
    (void)context;
    amounts[0] = 0;
    amounts[question->options.count - 1] = question->total;
}

static void a_host_answers_allot_and_is_held_to_its_limits(void **state) {
    (void)state;
    Context context = {0};
    FrayHost host = host_for(&context);
    FraySource source = source_of("param n = 2; report \"Lost\": allot(\"Who?\", n, [1: 5, 2: 2])");
    FrayRun run = {.context = &context, .event = note_report, .allot = take_the_last};
    FrayScript *script;
    assert_int_equal(fray_compile(&host, &source, &script), FRAY_OK);
    assert_int_equal(fray_run(script, &run), FRAY_OK);
    assert_string_equal(context.report, "Lost 2: 2");
    fray_script_free(script);

    source.settings = &(FraySetting){"n", "3"};
    source.setting_count = 1;
    assert_int_equal(fray_compile(&host, &source, &script), FRAY_OK);
    assert_int_equal(fray_run(script, &run), FRAY_SCRIPT_ERROR);
    fray_script_free(script);
}

static void a_host_supplies_files_params_rolls_and_answers(void **state) {
    (void)state;
    Context context = {0};
    FrayHost host = host_for(&context);
    FraySource source = source_of(BATTLE);
    source.settings = &(FraySetting){"men", "435"};
    source.setting_count = 1;
    FrayScript *script;
    FrayParam param;
    assert_int_equal(fray_compile(&host, &source, &script), FRAY_OK);
    assert_true(fray_param(script, 0, &param));
    assert_string_equal(param.value, "435");
    assert_int_equal(fray_run(script, &(FrayRun){.context = &context,
                                                 .event = note_report,
                                                 .roll = roll_fifty,
                                                 .ask = say_yes}),
                     FRAY_OK);
    // 73, with 45 for three to one and 5 for the house rule's high ground, against 80.
    assert_string_equal(context.report, "Margin 43");
    fray_script_free(script);
    assert_int_equal(context.live, 0);
}

static FrayStatus run_once(Context *context, FraySource source) {
    FrayHost host = host_for(context);
    FrayScript *script;
    FrayStatus status = fray_compile(&host, &source, &script);
    if (status == FRAY_OK) status = fray_run(script, &(FrayRun){0});
    fray_script_free(script);
    assert_int_equal(context->live, 0);
    return status;
}

static void a_host_can_limit_and_interrupt_a_run(void **state) {
    (void)state;
    Context context = {0};
    FraySource source = source_of("let xs = [1]\nwhile xs.count > 0 { xs += [d6] }");
    source.max_steps = 100000;
    assert_int_equal(run_once(&context, source), FRAY_SCRIPT_ERROR);
    assert_non_null(
        strstr(context.error, "2: this has not finished after the limit of 100,000 steps"));
    source.max_steps = 0;
    source.max_memory = 4 << 20;
    assert_int_equal(run_once(&context, source), FRAY_OUT_OF_MEMORY);
    assert_non_null(strstr(context.error, "memory limit of 4 MB"));
    context.stop_at_poll = 3;
    assert_int_equal(run_once(&context, source), FRAY_INTERRUPTED);
}

static void write_to_log(void *log, const FrayEvent *event) { fray_log_event(log, event); }

static FrayStatus use_odds(const FrayHost *host, FrayOdds *odds, bool exact,
                           const FrayOutput *output) {
    FraySampler *sampler = NULL;
    FrayResult result;
    FrayStatus status = exact ? fray_odds_solve(odds, false) : fray_sampler_new(odds, 1, &sampler);
    if (status == FRAY_OK && !exact) status = fray_sampler_run(sampler, 0, 50);
    if (status == FRAY_OK) status = fray_odds_result(odds, &result);
    if (status == FRAY_OK)
        status = fray_write_odds(host, &(FrayStudy){"", 1, &result, 1, NULL, 0, NULL}, output);
    fray_odds_free(odds);
    return status;
}

static FrayStatus play_a_game(FrayScript *script, const FrayHost *host, const FrayOutput *output) {
    static const char *const lines[] = {"yes", "legion has \"Ditch\" +d4", "", "", "76"};
    FrayGame *game;
    FrayPrompt prompt;
    FrayOdds *odds;
    const char *undone;
    FrayStatus status = fray_game_new(script, &(FrayTable){.seed = 1}, &game);
    for (size_t i = 0; i < sizeof lines / sizeof *lines && status == FRAY_OK; i++) {
        status = fray_game_advance(game, &prompt);
        if (status == FRAY_OK) status = fray_game_answer(game, lines[i]);
    }
    if (status == FRAY_OK) status = fray_game_undo(game, &undone);
    if (status == FRAY_OK) status = fray_game_advance(game, &prompt);
    if (status == FRAY_OK) status = fray_game_show(game, true);
    if (status == FRAY_OK) status = fray_game_odds(game, -1, &odds);
    if (status == FRAY_OK) status = use_odds(host, odds, false, output);
    fray_game_free(game);
    return status;
}

static FrayStatus use_everything(Context *context, int part) {
    FrayHost host = host_for(context);
    FraySource source = source_of(BATTLE);
    FrayOutput output = {context, count_bytes, FRAY_HTML, false};
    FrayScript *script;
    FrayOdds *odds;
    FrayStatus status = fray_compile(&host, &source, &script);
    // Compiling is the same each time, so only the first part sweeps through it.
    if (part > 0) context->fail_at = context->allocations - context->fail_at;
    if (status == FRAY_OK && part == 0) {
        FrayLog *log = fray_log_open(&host, &output, "Title");
        status =
            fray_run(script, &(FrayRun){.context = log, .event = write_to_log, .roster = true});
        FrayStatus closed = fray_log_close(log);
        if (status == FRAY_OK) status = closed;
    }
    if (status == FRAY_OK && (part == 1 || part == 2) &&
        (status = fray_odds_new(script, &odds)) == FRAY_OK)
        status = use_odds(&host, odds, part == 1, &output);
    if (status == FRAY_OK && part == 3) status = play_a_game(script, &host, &output);
    if (status == FRAY_OK && part == 4) status = fray_write_rules(script, NULL, &output);
    fray_script_free(script);
    return status;
}

static void failing_each_allocation_in_turn_neither_crashes_nor_leaks(void **state) {
    (void)state;
    for (int part = 0; part <= 4; part++) {
        for (long turn = 1;; turn++) {
            Context context = {.fail_at = part ? -turn : turn};
            FrayStatus status = use_everything(&context, part);
            assert_int_equal(context.live, 0);
            if (context.allocations >= context.fail_at) {
                // Exact odds that lack memory have only given up, and one that has its answer
                // already can keep it.
                assert_true(status == FRAY_OUT_OF_MEMORY ||
                            (part == 1 && (status == FRAY_TOO_LARGE || status == FRAY_OK)));
                continue;
            }
            assert_int_equal(status, FRAY_OK);
            assert_true(turn > 10 && context.written > 0);
            break;
        }
    }
}

typedef struct {
    FraySampler *sampler;
    int64_t first, count;
    double mean;
} Share;

static void *run_share(void *context) {
    const Share *share = context;
    fray_sampler_run(share->sampler, share->first, share->count);
    return NULL;
}

// Works with its own script, on `threads` threads.
static double sampled_margin(int threads) {
    FrayHost host = {.load = load};
    FraySource source = source_of(BATTLE);
    FrayScript *script;
    FrayOdds *odds;
    FrayResult result;
    Share shares[4];
    pthread_t workers[4];
    if (fray_compile(&host, &source, &script) != FRAY_OK || fray_odds_new(script, &odds) != FRAY_OK)
        return NAN;
    for (int i = 0; i < threads; i++) {
        shares[i] = (Share){.first = (int64_t)i * 12000 / threads, .count = 12000 / threads};
        fray_sampler_new(odds, 7, &shares[i].sampler);
    }
    for (int i = 0; i < threads; i++)
        pthread_create(&workers[i], NULL, run_share, &shares[i]);
    for (int i = 0; i < threads; i++)
        pthread_join(workers[i], NULL);
    double mean = fray_odds_result(odds, &result) == FRAY_OK ? result.reports[0].mean : NAN;
    fray_odds_free(odds);
    fray_script_free(script);
    return mean;
}

static void *run_instance(void *context) {
    Share *share = context;
    share->mean = sampled_margin((int)share->count);
    return NULL;
}

static void separate_instances_on_separate_threads_agree(void **state) {
    (void)state;
    Share instances[] = {{.count = 1}, {.count = 3}, {.count = 4}};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, run_instance, &instances[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    assert_true(instances[0].mean > 30 && instances[0].mean < 45);
    assert_true(instances[0].mean == instances[1].mean && instances[0].mean == instances[2].mean);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_supplies_files_params_rolls_and_answers),
        cmocka_unit_test(a_host_answers_allot_and_is_held_to_its_limits),
        cmocka_unit_test(a_host_can_limit_and_interrupt_a_run),
        cmocka_unit_test(failing_each_allocation_in_turn_neither_crashes_nor_leaks),
        cmocka_unit_test(separate_instances_on_separate_threads_agree)};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
