// The compiler, the VM and both kinds of odds, on any text.
#include "fuzzing.h"

static void find_odds(const FrayHost *host, FrayScript *script, bool exact,
                      const FrayOutput *output) {
    FrayOdds *odds;
    FraySampler *sampler = NULL;
    FrayResult result;
    *(int *)host->context = 0;
    if (fray_odds_new(script, &odds) != FRAY_OK) return;
    FrayStatus status = exact ? fray_odds_solve(odds, false) : fray_sampler_new(odds, 1, &sampler);
    if (status == FRAY_OK && !exact) fray_sampler_run(sampler, 1, 4);
    if (status == FRAY_OK && fray_odds_result(odds, &result) == FRAY_OK)
        fray_write_odds(host, &(FrayStudy){"", 1, &result, 1, NULL, 0, NULL}, output);
    fray_odds_free(odds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int polls = 0;
    FrayHost host = {&polls, .diagnose = show_diagnostic, .interrupted = out_of_patience};
    FraySource source = small_source(size ? (const char *)data : "", size);
    // This has even a small script followed in stretches.
    source.always_optimized = size % 5 < 3;
    FrayOutput output = {NULL, check_output, (FrayFormat)(size % 3), false};
    FrayScript *script;
    if (fray_compile(&host, &source, &script) != FRAY_OK) return 0;
    FrayLog *log = fray_log_open(&host, &output, "");
    fray_run(script, &(FrayRun){.roster = size % 2, .context = log, .event = add_to_log});
    fray_log_close(log);
    for (int i = 0; i < 2; i++) {
        polls = 0;
        fray_test(script, i);
        find_odds(&host, script, i, &output);
    }
    if (size % 16 == 0) fray_write_rules(script, NULL, &output);
    if (size % 16 == 1) fray_write_bytecode(script, true, &output);
    fray_script_free(script);
    return 0;
}
