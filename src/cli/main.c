// The `fray` command, and those of its commands that need no more than a few calls.
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/sources.h"

static int worse(int a, int b) { return a > b ? a : b; }

static void add_rosters(Words *rosters, const FrayScript *script) {
    FrayUsedFile file;
    for (int i = 0; script && fray_used_file(script, i, &file); i++) {
        if (file.is_roster) words_add(rosters, formatted("%s", file.path));
    }
}

static void write_findings(const Words *rosters, bool has_errors) {
    FrayOutput output = standard_output(FORMAT_TEXT);
    FrayLog *log = checked(fray_log_open(&host, &output, ""));
    for (int i = 0; i < rosters->count; i++)
        log_line(log, formatted("Reads the roster %s", rosters->items[i]));
    if (!has_errors) log_line(log, "No errors.");
    fray_log_close(log);
}

static int command_check(const Options *options) {
    int status = 0;
    Words rosters = {0};
    if (options->format == FORMAT_JSON) {
        json_diagnostics_begin();
        divert_diagnostics = json_diagnostic;
    }
    for (int i = 0; i < script_count(options); i++) {
        FrayScript *script;
        FraySource source = source_for(options, i);
        status = worse(status, exit_status(fray_compile(&host, &source, &script)));
        add_rosters(&rosters, script);
        fray_script_free(script);
    }
    if (options->format == FORMAT_JSON)
        json_diagnostics_end(&rosters);
    else
        write_findings(&rosters, status != 0);
    return status;
}

static int command_test(const Options *options) {
    int status = 0;
    int passed = 0;
    int failed = 0;
    FrayOutput output = standard_output(FORMAT_TEXT);
    FrayLog *log = checked(fray_log_open(&host, &output, ""));
    for (int i = 0; i < script_count(options) && !was_interrupted(); i++) {
        FrayScript *script;
        FraySource source = source_for(options, i);
        status = worse(status, exit_status(fray_compile(&host, &source, &script)));
        if (!script) failed++;
        for (int test = 0; script && fray_test_name(script, test) && !was_interrupted(); test++) {
            FrayStatus result = fray_test(script, test);
            log_line(log, formatted("%s %s: %s", result == FRAY_OK ? "ok    " : "FAILED",
                                    source.path, fray_test_name(script, test)));
            fray_log_flush(log);
            if (result == FRAY_OK)
                passed++;
            else
                failed++;
            status = worse(status, exit_status(result));
        }
        fray_script_free(script);
    }
    if (passed + failed == 0)
        log_line(
            log,
            "There are no tests here. One is written `test \"what it shows\" { expect ... }`.");
    log_line(log, formatted("%d passed, %d failed", passed, failed));
    return worse(status, exit_status(fray_log_close(log)));
}

static int command_describe(const Options *options) {
    FrayScript *script;
    FraySource source = source_for(options, options->text ? options->files.count : 0);
    FrayOutput output = standard_output(options->format);
    FrayStatus status = fray_compile(&host, &source, &script);
    const char *name =
        script_count(options) > 1 ? composed(options->files.items[options->files.count - 1]) : NULL;
    if (status != FRAY_OK) return exit_status(status);
    if (options->command == COMMAND_RULES)
        status = fray_write_rules(script, name, &output);
    else if (options->exact)
        status = fray_write_exact_bytecode(script, &output);
    else
        status = fray_write_bytecode(script, options->quiet, &output);
    fray_script_free(script);
    return exit_status(status);
}

int main(int argc, char **argv) {
    static int (*const commands[])(const Options *) = {
        [COMMAND_RUN] = command_run,         [COMMAND_ODDS] = command_odds,
        [COMMAND_PLAY] = command_play,       [COMMAND_CHECK] = command_check,
        [COMMAND_TEST] = command_test,       [COMMAND_RULES] = command_describe,
        [COMMAND_DISASM] = command_describe,
    };
    host_start();
    Options options = parse_options(argc, argv);
    return finish_output(commands[options.command](&options));
}
