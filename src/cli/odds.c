// `fray odds`: the cases that the options ask for, and the threads and progress bar for each.
#define _GNU_SOURCE
#include "cli/commands.h"
#include "cli/csv.h"
#include "cli/json.h"
#include "cli/sources.h"
#include "cli/variations.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_BATCH = 2048, BATCHES_PER_THREAD = 128, BAR_WIDTH = 30 };

// The case in hand, which its threads share.
static struct {
    int64_t trials, batch; // No trials while exact odds are being tried.
    atomic_llong next, finished;
    atomic_bool failed;
    int case_number, cases;
    pthread_t main_thread;
    double next_drawing;
    bool drawn;
} work;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void draw_progress(void) {
    if (!pthread_equal(pthread_self(), work.main_thread) || seconds() < work.next_drawing) return;
    work.next_drawing = seconds() + 0.1;
    work.drawn = true;
    double of_this_case = work.trials ? (double)work.finished / (double)work.trials : 0;
    // `odds` at the table counts no cases.
    double done = (work.case_number + of_this_case) / (work.cases ? work.cases : 1);
    int filled = (int)(done * (double)BAR_WIDTH);
    (void)fprintf(stderr, "\r[%.*s%*s] %3d%%  %s. Ctrl-C stops.\x1B[K", filled,
                  "##############################", BAR_WIDTH - filled, "", (int)(100 * done),
                  work.trials ? "Sampling" : "Working out exact odds");
}

static void erase_progress(void) {
    if (work.drawn) (void)fputs("\r\x1B[K", stderr);
    work.drawn = false;
}

// Batches go out in order, and each is finished, so the first trial to fail is found whatever the
// threads do.
static void *sample(void *sampler) {
    while (!work.failed) {
        int64_t first = atomic_fetch_add(&work.next, work.batch);
        int64_t count = work.trials - first < work.batch ? work.trials - first : work.batch;
        if (count <= 0) break;
        if (fray_sampler_run(sampler, first, count) != FRAY_OK) work.failed = true;
        work.finished += count;
    }
    return NULL;
}

static int core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static FrayStatus run_trials(const Options *options, FrayOdds *odds) {
    int jobs = options->jobs ? options->jobs : core_count();
    int started = 0;
    work.trials = options->trials ? options->trials : FRAY_USUAL_TRIALS;
    // With many batches to a thread, the threads finish at about the same time.
    int64_t batch = work.trials / jobs / BATCHES_PER_THREAD + 1;
    work.batch = batch < LARGEST_BATCH ? batch : LARGEST_BATCH;
    work.next = 0;
    work.finished = 0;
    work.failed = false;
    FraySampler **samplers = keep(calloc((size_t)jobs, sizeof(FraySampler *)));
    pthread_t *threads = keep(calloc((size_t)jobs, sizeof *threads));
    for (int i = 0; i < jobs; i++) {
        FrayStatus status = fray_sampler_new(odds, options->seed, &samplers[i]);
        if (status != FRAY_OK) return status;
    }
    // This thread takes the first sampler. If no more can be started, the others do the work.
    while (started < jobs - 1 &&
           pthread_create(&threads[started], NULL, sample, samplers[started + 1]) == 0)
        started++;
    sample(samplers[0]);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return FRAY_OK;
}

FrayStatus find_odds(const Options *options, FrayOdds *odds, FrayResult *result) {
    void (*outer)(void) = before_diagnostics;
    before_diagnostics = erase_progress;
    work.main_thread = pthread_self();
    work.trials = 0;
    if (work.case_number == 0) work.next_drawing = seconds() + 0.7;
    on_poll = isatty(STDERR_FILENO) ? draw_progress : NULL;
    FrayStatus status = options->trials ? FRAY_TOO_LARGE : fray_odds_solve(odds, options->exact);
    if (status == FRAY_TOO_LARGE && options->exact) {
        complain("exact odds gave up at %s\n"
                 "%s Or leave out --exact, to sample instead.",
                 fray_odds_obstacle(odds), fray_odds_remedy(odds));
    } else if (status == FRAY_TOO_LARGE) {
        status = run_trials(options, odds);
    }
    on_poll = NULL;
    erase_progress();
    if (status == FRAY_OK) status = fray_odds_result(odds, result);
    before_diagnostics = outer;
    if (status != FRAY_OK) return status;
    bool has_nothing_to_show = !result->exact && result->trials == 0;
    return has_nothing_to_show ? FRAY_INTERRUPTED : FRAY_OK;
}

typedef struct {
    FrayScript *script;
    FrayOdds *odds;
} Case;

static FrayStatus open_case(const Options *options, FraySource source, const FraySetting *varied,
                            bool with, Case *opened) {
    FraySetting *settings = keep(calloc((size_t)source.setting_count + 2, sizeof *settings));
    Words setting_origins = {0};
    for (int i = 0; i < source.setting_count + options->variation_count; i++) {
        bool is_varied = i >= source.setting_count;
        settings[i] = is_varied ? varied[i - source.setting_count] : source.settings[i];
        words_add(&setting_origins, is_varied ? "--vary" : NULL);
    }
    source.settings = settings;
    source.setting_origins = setting_origins.items;
    source.setting_count = setting_origins.count;

    Words house_rules = {0};
    Words house_rule_origins = {0};
    for (int i = 0; i < source.house_rule_count; i++) {
        words_add(&house_rules, source.house_rules[i]);
        words_add(&house_rule_origins, NULL);
    }
    if (with) {
        words_add(&house_rules, options->versus);
        words_add(&house_rule_origins, "--versus");
    }
    source.house_rules = house_rules.items;
    source.house_rule_origins = house_rule_origins.items;
    source.house_rule_count = house_rules.count;

    FrayStatus status = fray_compile(&host, &source, &opened->script);
    return status == FRAY_OK ? fray_odds_new(opened->script, &opened->odds) : status;
}

static FrayStatus write_study(const Options *options, const FrayStudy *study) {
    FrayOutput output = standard_output(options->format);
    if (options->format == FORMAT_JSON)
        write_odds_json(options, study);
    else if (options->format == FORMAT_CSV)
        write_odds_csv(study);
    else
        return fray_write_odds(&host, study, &output);
    return FRAY_OK;
}

static void name_failed_case(const Options *options, const FraySetting *varied, bool with) {
    for (int i = 0; i < options->variation_count; i++)
        (void)fprintf(stderr, "  This was with %s=%s.\n", varied[i].name, varied[i].value);
    if (with) (void)fprintf(stderr, "  This was with %s.\n", options->versus);
}

int command_odds(const Options *options) {
    FraySource source = source_for(options, 0);
    add_journal(options, &source);
    // With --versus, each case is run without the house rule and then with it.
    int stride = options->versus ? 2 : 1;
    int each = options->variation_count;
    int count = case_count(options) * stride;
    FrayStudy study = {title_for(&source), options->seed, .settings = case_settings(options),
                       .settings_each = each, .versus = options->versus};
    work.cases = count;
    Case *cases = keep(calloc((size_t)count, sizeof *cases));
    FrayResult *results = keep(calloc((size_t)count, sizeof *results));
    FrayStatus status = FRAY_OK;
    for (int i = 0; i < count && status == FRAY_OK && !was_interrupted(); i++) {
        const FraySetting *varied = settings_of_result(&study, i);
        bool with_versus = i % stride == 1;
        work.case_number = i;
        status = open_case(options, source, varied, with_versus, &cases[i]);
        if (i == 0 && cases[i].script) remark_on_kept_files(&source, cases[i].script);
        if (i == 0 && status == FRAY_SCRIPT_ERROR) remark_on_edit(options, cases[i].script);
        if (status == FRAY_OK) status = find_odds(options, cases[i].odds, &results[i]);
        if (status == FRAY_SCRIPT_ERROR || status == FRAY_TOO_LARGE)
            name_failed_case(options, varied, with_versus);
        study.result_count += status == FRAY_OK;
    }
    // After Ctrl-C, what is done is shown, as far as it makes whole rows.
    int row = stride * (each == 2 ? options->variations[1].values.count : 1);
    study.result_count -= study.result_count % row;
    study.results = results;
    if ((status == FRAY_OK || status == FRAY_INTERRUPTED) && study.result_count > 0)
        status = write_study(options, &study);
    if (was_interrupted() && study.result_count > 0 && study.result_count < count)
        (void)fprintf(stderr, "\nOnly %d of the %d cases were reached.", study.result_count, count);
    for (int i = 0; i < count; i++) {
        fray_odds_free(cases[i].odds);
        fray_script_free(cases[i].script);
    }
    return was_interrupted() ? EXIT_INTERRUPTED : exit_status(status);
}
