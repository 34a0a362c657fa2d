// The public interface in terms that JavaScript can call: numbers and C strings. An instance serves
// one request and is then dropped whole, so nothing here is freed. engine.ts is the other side.
#include "fray/fray.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __wasm__
#define IMPORT(name) __attribute__((import_module("page"), import_name(#name))) js_##name
#define EXPORT(name) __attribute__((export_name(#name))) bridge_##name
#else
#define IMPORT(name) js_##name
#define EXPORT(name) bridge_##name
#endif

void IMPORT(write)(const char *bytes, size_t length);
bool IMPORT(is_full)(void);
const char *IMPORT(load)(const char *path);
void IMPORT(problem)(const char *file, int line, int column, int length, const char *message,
                     const char *fix);
void IMPORT(param)(const char *name, const char *value, const char *documentation);
void IMPORT(progress)(double share);
void IMPORT(prompt)(FrayPromptKind kind, const char *title, const char *dice, bool lists_faces,
                    int entries);
void IMPORT(option)(const char *text);
// For `allot`, after each option. Doubles reach JavaScript as ordinary numbers.
void IMPORT(amount)(double most, double fallback);
void IMPORT(journal)(const char *text, size_t length);

static void load(void *context, const char *path, FrayFile *file) {
    (void)context;
    file->text = js_load(path);
    if (file->text)
        file->length = strlen(file->text);
    else if (strstr(path, ".csv"))
        file->problem = "the playground cannot open rosters, so declare the armies here or install "
                        "the fray command";
    else
        file->problem = "the playground has only the examples and the scripts in its menu";
}

static void diagnose(void *context, const FrayDiagnostic *diagnostic) {
    (void)context;
    js_problem(diagnostic->file, diagnostic->line, diagnostic->column, diagnostic->length,
               diagnostic->message, diagnostic->fix);
}

static void write_output(void *context, const char *bytes, size_t length) {
    (void)context;
    js_write(bytes, length);
}

static bool is_full(void *context) {
    (void)context;
    return js_is_full();
}

static const FrayHost host = {.load = load, .diagnose = diagnose, .interrupted = is_full};

static struct {
    const char *title;
    uint64_t seed;
    FrayOutput output;
    FraySetting *settings;
    const char **players;
    int setting_count, player_count;
    FrayScript *script;
    FrayLog *log;
    FrayGame *game;
    FrayPrompt prompt;
} request;

static void *resized(void *items, int count, size_t size) {
    items = realloc(items, size * (size_t)count);
    if (!items) __builtin_trap();
    return items;
}

void EXPORT(set)(const char *name, const char *value) {
    request.settings = resized(request.settings, ++request.setting_count, sizeof(FraySetting));
    request.settings[request.setting_count - 1] = (FraySetting){name, value};
}

void EXPORT(add_player)(const char *army) {
    request.players = resized((void *)request.players, ++request.player_count, sizeof(char *));
    request.players[request.player_count - 1] = army;
}

FrayStatus EXPORT(compile)(const char *title, const char *path, const char *text,
                           const char *journal, uint64_t seed, FrayFormat format) {
    request.title = title;
    request.seed = seed;
    request.output = (FrayOutput){.write = write_output, .format = format};
    FraySource source = {.path = path,
                         .text = text,
                         .length = strlen(text),
                         .settings = request.settings,
                         .setting_count = request.setting_count,
                         .journal = journal,
                         .journal_length = strlen(journal),
                         .journal_path = "the journal"};
    FrayStatus status = fray_compile(&host, &source, &request.script);
    FrayParam param;
    for (int i = 0; status == FRAY_OK && fray_param(request.script, i, &param); i++)
        js_param(param.name, param.value, param.documentation);
    return status;
}

static void log_event(void *log, const FrayEvent *event) {
    if (log) fray_log_event(log, event);
}

void EXPORT(open_log)(void) { request.log = fray_log_open(&host, &request.output, request.title); }
void EXPORT(close_log)(void) { fray_log_close(request.log); }

FrayStatus EXPORT(run)(void) {
    return fray_run(request.script, &(FrayRun){.seed = request.seed,
                                               .context = request.log,
                                               .event = log_event,
                                               .pictures = true});
}

static FrayStatus find_odds(FrayOdds *odds, FrayResult *result) {
    enum { BATCH = 500 };
    FraySampler *sampler = NULL;
    FrayStatus status = fray_odds_solve(odds, false);
    if (status == FRAY_TOO_LARGE) status = fray_sampler_new(odds, request.seed, &sampler);
    if (status != FRAY_OK) return status;
    for (int done = 0; sampler && done < FRAY_USUAL_TRIALS; done += BATCH) {
        // The result says what went wrong, if anything did.
        if (fray_sampler_run(sampler, done, BATCH) != FRAY_OK) break;
        js_progress((double)(done + BATCH) / FRAY_USUAL_TRIALS);
    }
    return fray_odds_result(odds, result);
}

// Of the script or, in a game, from its position: at a question, once for each option.
FrayStatus EXPORT(odds)(void) {
    const FrayRow *options = &request.prompt.question.options;
    bool asks = request.game && request.prompt.kind == FRAY_PROMPT_QUESTION &&
                !request.prompt.question.most;
    int count = asks ? options->count : 1;
    FrayResult *results = resized(NULL, count, sizeof *results);
    FraySetting *choices = resized(NULL, count, sizeof *choices);
    FrayStatus status = FRAY_OK;
    for (int i = 0; i < count && status == FRAY_OK; i++) {
        FrayOdds *odds;
        choices[i] = (FraySetting){"option", asks ? options->cells[i] : ""};
        status = request.game ? fray_game_odds(request.game, asks ? i : -1, &odds)
                              : fray_odds_new(request.script, &odds);
        if (status == FRAY_OK) status = find_odds(odds, &results[i]);
    }
    FrayStudy study = {request.title, request.seed, results, count, choices, asks, NULL};
    if (status == FRAY_OK) status = fray_write_odds(&host, &study, &request.output);
    free(results);
    free(choices);
    return status;
}

FrayStatus EXPORT(advance)(void) { return fray_game_advance(request.game, &request.prompt); }

FrayStatus EXPORT(open_game)(void) {
    FrayTable table = {request.seed, request.players, request.player_count, .context = request.log,
                       .event = log_event};
    FrayStatus status = fray_game_new(request.script, &table, &request.game);
    return status == FRAY_OK ? bridge_advance() : status;
}

FrayStatus EXPORT(answer)(const char *line) { return fray_game_answer(request.game, line); }
FrayStatus EXPORT(cut)(void) { return fray_game_cut(request.game); }
FrayStatus EXPORT(show)(bool everything) { return fray_game_show(request.game, everything); }

FrayStatus EXPORT(undo)(void) {
    const char *undone;
    return fray_game_undo(request.game, &undone);
}

void EXPORT(describe_game)(void) {
    enum { DAY_BYTES = 32 };
    const FrayPrompt *prompt = &request.prompt;
    bool rolls = prompt->kind == FRAY_PROMPT_ROLL;
    bool asks = prompt->kind == FRAY_PROMPT_QUESTION;
    const FrayQuestion *question = &prompt->question;
    const char *title = asks ? question->text : "";
    const char *aside = asks ? question->army : "";
    char today[DAY_BYTES];
    char next_day[DAY_BYTES];
    if (prompt->kind == FRAY_PROMPT_PAUSE && prompt->days > 0) {
        (void)snprintf(today, sizeof today, "Day %" PRId64, prompt->day);
        (void)snprintf(next_day, sizeof next_day, "day %" PRId64, prompt->day + prompt->days);
        title = today;
        aside = next_day;
    }
    js_prompt(prompt->kind, rolls ? prompt->roll.title : title, rolls ? prompt->roll.words : aside,
              rolls && prompt->roll.lists_faces, prompt->entries);
    for (int i = 0; asks && i < question->options.count; i++) {
        js_option(question->options.cells[i]);
        if (question->most)
            js_amount((double)question->most[i], (double)question->fallback_amounts[i]);
    }
    size_t length;
    const char *journal = fray_game_journal(request.game, &length);
    js_journal(journal, length);
}
