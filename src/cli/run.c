// `fray run`.
#include "cli/commands.h"
#include "cli/csv.h"
#include "cli/json.h"
#include "cli/sources.h"

#include <inttypes.h>
#include <stdlib.h>

static struct {
    FrayLog *log;
    JsonRun json;
    Contents roster;
} run;

void note_roster(Contents *roster, const FrayEvent *event) {
    if (event->kind != FRAY_EVENT_ROSTER) return;
    free(roster->bytes);
    roster->bytes = roster_csv(event, &roster->length);
}

bool save_roster(Contents *roster, const char *path, bool wanted) {
    bool saved = !wanted || !roster->bytes || replace_file(path, ".csv", *roster);
    free(roster->bytes);
    return saved;
}

void remark_on_kept_files(const FraySource *source, const FrayScript *script) {
    Words notes = notes_on_kept_files(source, script);
    for (int i = 0; i < notes.count; i++)
        remark(notes.items[i]);
}

void remark_on_edit(const Options *options, const FrayScript *script) {
    const char *advice = advice_on_edit(options, script, options->journal);
    if (advice) remark(advice);
}

static void take_event(void *context, const FrayEvent *event) {
    (void)context;
    note_roster(&run.roster, event);
    if (run.log)
        fray_log_event(run.log, event);
    else
        json_run_event(&run.json, event);
}

static void flush_log(void) { fray_log_flush(run.log); }

int command_run(const Options *options) {
    FrayScript *script;
    FraySource source = source_for(options, 0);
    add_journal(options, &source);
    FrayStatus status = fray_compile(&host, &source, &script);
    if (status != FRAY_OK) return exit_status(status);
    remark_on_kept_files(&source, script);
    bool json = options->format == FORMAT_JSON;
    bool seed_was_drawn = false;
    FrayOutput output = standard_output(options->format);
    if (json)
        json_run_begin(&run.json, options->view ? NULL : &options->seed);
    else
        run.log = checked(fray_log_open(&host, &output, title_for(&source)));
    run.json.has_days = fray_is_campaign(script);
    run.json.has_audiences = run.json.has_days && !options->view;
    before_diagnostics = flush_log;
    if (options->save_roster) outlast_closed_output();
    status = fray_run(
        script, &(FrayRun){options->seed, options->rolls, options->roll_count,
                           .quiet = options->quiet, .default_reports = json || options->quiet,
                           .roster = options->save_roster != NULL, .event = take_event,
                           .seed_was_drawn = &seed_was_drawn, .view = options->view,
                           .since = options->since, .pictures = options->format == FORMAT_HTML});
    if (status == FRAY_SCRIPT_ERROR) remark_on_edit(options, script);
    fray_script_free(script);
    const char *note =
        seed_was_drawn && !options->has_seed && !json && !options->view
            ? formatted("Seed %" PRIu64 ". For the same dice again, add --seed %" PRIu64 ".",
                        options->seed, options->seed)
            : NULL;
    if (note && !options->quiet) {
        fray_log_event(run.log, &(FrayEvent){FRAY_EVENT_BATTLE_END, "", "", .grids = NULL});
        log_line(run.log, note);
    }
    before_diagnostics = NULL;
    bool written = json ? json_run_end(&run.json) : fray_log_close(run.log) == FRAY_OK;
    flush_output();
    if (note && options->quiet) (void)fprintf(stderr, "%s\n", note);
    // A turn whose log was lost must be playable again from the same roster.
    written &= save_roster(&run.roster, options->save_roster,
                           status == FRAY_OK && written && !host.interrupted(NULL));
    if (status != FRAY_OK) return exit_status(status);
    if (!written) return EXIT_SCRIPT;
    return was_interrupted() ? EXIT_INTERRUPTED : 0;
}
