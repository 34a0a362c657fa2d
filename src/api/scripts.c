// The public header's functions for scripts, runs and pages. Each opens a guard on the memory that
// it will use.
#include "base/limits.h"
#include "report/log.h"
#include "report/writers.h"
#include "run/run.h"
#include "table/editions.h"

typedef struct {
    FrayScript *script;
    const char *name;
    FrayStatus status;
} Job;

static FrayStatus guarded(Job *job, void (*work)(void *)) {
    FrayScript *script = job->script;
    if (script_guard(script, work, job) && job->status == FRAY_OUT_OF_MEMORY) script->broken = true;
    return script->broken ? out_of_memory(&script->host, &script->memory, (Span){0}) : job->status;
}

FrayStatus fray_compile(const FrayHost *host, const FraySource *source, FrayScript **script) {
    return script_open(host, source, script);
}

void fray_script_free(FrayScript *script) { memory_owner_free(script); }

bool fray_param(const FrayScript *script, int index, FrayParam *param) {
    if (index < 0 || index >= script->params.count) return false;
    *param = script->params.items[index];
    return true;
}

bool fray_used_file(const FrayScript *script, int index, FrayUsedFile *file) {
    if (index < 0 || index >= script->model->loader->files.count) return false;
    const UsedFile *used = &script->model->loader->files.items[index];
    const FileSet *kept = &script->journal.files;
    *file = (FrayUsedFile){.path = used->path,
                           .is_roster = used->copy.is_roster,
                           .from_journal = used->from_journal,
                           .is_edited = file_set_find(kept, used->copy.key) &&
                                        !file_set_has(kept, &used->copy)};
    if (file->from_journal && file->is_roster) file->difference = script->roster_difference;
    return true;
}

bool fray_is_edited(const FrayScript *script) { return script->is_edited; }

bool fray_is_campaign(const FrayScript *script) { return script->model->side != NULL; }

FrayStatus fray_run(FrayScript *script, const FrayRun *run) {
    FrayStatus status = script_refuse_changed_past(script);
    return status == FRAY_OK ? run_script(script, run, 0) : status;
}

const char *fray_test_name(const FrayScript *script, int index) {
    if (index < 0 || index >= script->model->tests.count) return NULL;
    return script->model->tests.items[index];
}

FrayStatus fray_test(FrayScript *script, int index) {
    if (!fray_test_name(script, index)) return FRAY_SETTING_ERROR;
    return run_script(script, &(FrayRun){.seed = 1}, index + 1);
}

static void prepare_listing(void *context) {
    Job *job = context;
    FrayScript *script = job->script;
    const char *near = NULL;
    check_everything(script->checker);
    job->status = problems_send(&script->problems, &script->host);
    if (job->status != FRAY_OK || !job->name || can_list(script->model, job->name, &near)) return;
    problem_at(&script->problems, (Span){0}, "%s has nothing called `%s`\n%s",
               script->plan.source.path, job->name,
               near ? text_format(&script->arena, "Did you mean `%s`?", near)
                    : "Leave the name out to see everything.");
    problems_send(&script->problems, &script->host);
    job->status = FRAY_SETTING_ERROR;
}

static FrayStatus write_page(const FrayHost *host, const FrayOutput *output,
                             void (*job)(Page *, const void *), const void *context) {
    if (page_write(host, output, job, context) == FRAY_OK) return FRAY_OK;
    return out_of_memory(host, &(Memory){0}, (Span){0});
}

FrayStatus fray_write_rules(FrayScript *script, const char *name, const FrayOutput *output) {
    FrayStatus status = guarded(&(Job){script, .name = name}, prepare_listing);
    if (status != FRAY_OK) return status;
    return write_page(&script->host, output, write_listing, &(Listing){script, name});
}

static FrayStatus disassemble(FrayScript *script, Purpose purpose, const FrayOutput *output) {
    const Program *program = script_program(script, purpose);
    if (!program) return out_of_memory(&script->host, &script->memory, (Span){0});
    return write_page(&script->host, output, write_bytecode, program);
}

FrayStatus fray_write_bytecode(FrayScript *script, bool quiet, const FrayOutput *output) {
    return disassemble(script, quiet ? PURPOSE_ODDS : PURPOSE_NARRATES, output);
}

FrayStatus fray_write_exact_bytecode(FrayScript *script, const FrayOutput *output) {
    Purpose purpose =
        PURPOSE_ODDS | PURPOSE_REPORTS_BY_DEFAULT | PURPOSE_EXACT_ODDS | PURPOSE_FORGETS_SUMS;
    return disassemble(script, purpose, output);
}

FrayStatus fray_write_diagnostic(const FrayHost *host, const FrayDiagnostic *diagnostic,
                                 const FrayOutput *output) {
    FrayOutput as_text = *output;
    as_text.format = FRAY_TEXT;
    return page_write(host, &as_text, write_diagnostic, diagnostic);
}

FrayStatus fray_write_odds(const FrayHost *host, const FrayStudy *study, const FrayOutput *output) {
    return write_page(host, output, write_study, study);
}

typedef struct {
    FrayLog *log;
    const FrayEvent *event;
    const char *title;
    enum { BEGIN, EVENT, FLUSH, END } action;
} LogJob;

static void work_on_log(void *context) {
    const LogJob *job = context;
    if (job->action == BEGIN) log_begin(job->log, job->title);
    if (job->action == EVENT) log_event(job->log, job->event);
    if (job->action == FLUSH) log_flush(job->log);
    if (job->action == END) log_end(job->log);
}

// A log that has failed takes no more, and says so when it is closed.
static void guard_log(LogJob job) {
    if (job.log && !job.log->failed)
        job.log->failed = !memory_guard(&job.log->memory, work_on_log, &job);
}

FrayLog *fray_log_open(const FrayHost *host, const FrayOutput *output, const char *title) {
    FrayLog *log = memory_owner_new(host, DEFAULT_MAX_MEMORY, sizeof *log);
    if (log) page_open(&log->page, &log->memory, host, output);
    guard_log((LogJob){log, .title = title, .action = BEGIN});
    return log;
}

void fray_log_event(FrayLog *log, const FrayEvent *event) {
    guard_log((LogJob){log, event, .action = EVENT});
}
void fray_log_flush(FrayLog *log) { guard_log((LogJob){log, .action = FLUSH}); }

FrayStatus fray_log_close(FrayLog *log) {
    if (!log) return FRAY_OUT_OF_MEMORY;
    guard_log((LogJob){log, .action = END});
    FrayStatus status = FRAY_OK;
    if (log->failed) status = out_of_memory(&log->page.host, &log->memory, (Span){0});
    memory_owner_free(log);
    return status;
}
