// A program with Fray inside it: `herald 300` fights a raid by 300 orcs, and then gives the odds of
// that raid.
#include <fray/fray.h>

#include <stdio.h>
#include <string.h>

static const char SCRIPT[] = "use war_machine\n"
                             "param raiders = 200\n"
                             "army orcs \"Orcs\" { troops: raiders, rating: 60 }\n"
                             "army watch \"Town Watch\" { troops: 200, rating: 70 }\n"
                             "battle \"The Raid\": orcs attacks watch\n"
                             "report \"Winner\": winner\n";

static void write_bytes(void *stream, const char *bytes, size_t length) {
    (void)fwrite(bytes, 1, length, stream);
}
static void add_to_log(void *log, const FrayEvent *event) { fray_log_event(log, event); }

static void show_error(void *context, const FrayDiagnostic *diagnostic) {
    (void)context;
    (void)fprintf(stderr, "%s. %s\n", diagnostic->message, diagnostic->fix);
}

static const FrayHost host = {.diagnose = show_error};

static FrayStatus fight(FrayScript *script) {
    FrayLog *log =
        fray_log_open(&host, &(FrayOutput){.context = stdout, .write = write_bytes}, "The Raid");
    if (!log) return FRAY_OUT_OF_MEMORY;
    FrayStatus status =
        fray_run(script, &(FrayRun){.seed = 7, .context = log, .event = add_to_log});
    FrayStatus closed = fray_log_close(log);
    return status == FRAY_OK ? closed : status;
}

static FrayStatus tell_odds(FrayScript *script) {
    FrayOdds *odds = NULL;
    FrayResult result;
    FrayStatus status = fray_odds_new(script, &odds);
    if (status == FRAY_OK) status = fray_odds_solve(odds, false);
    if (status == FRAY_OK) status = fray_odds_result(odds, &result);
    for (int i = 0; status == FRAY_OK && i < result.reports[0].outcome_count; i++) {
        const FrayOutcome *outcome = &result.reports[0].outcomes[i];
        (void)printf("%s: %.1f%%\n", outcome->value.shown, 100 * outcome->probability);
    }
    fray_odds_free(odds);
    return status;
}

int main(int argc, char **argv) {
    FraySetting raiders = {"raiders", argv[argc - 1]};
    FraySource source = {.path = "raid.fray",
                         .text = SCRIPT,
                         .length = strlen(SCRIPT),
                         .settings = &raiders,
                         .setting_count = argc > 1,
                         .max_steps = 10000000};
    FrayScript *script;
    FrayStatus status = fray_compile(&host, &source, &script);
    if (status == FRAY_OK) status = fight(script);
    if (status == FRAY_OK) status = tell_odds(script);
    fray_script_free(script);
    return status != FRAY_OK;
}
