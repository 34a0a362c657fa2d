// `fray play`: the dialogue at the table.
#define _GNU_SOURCE
#include "cli/commands.h"
#include "cli/journal_file.h"
#include "cli/prompt.h"
#include "cli/sources.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { RECAP_LINES = 14, MOST_OPTIONS_SHOWN = 30 };

typedef struct {
    const Options *options;
    FrayScript *script;
    FrayGame *game;
    FrayPrompt prompt;
    FrayLog *log;
    JournalFile journal;
    Contents roster;
    FILE *history; // Takes the log while a journal is being replayed.
    bool sides_shown, showing_sides;
    char *sides; // The cells of the ledgers shown at the last pause.
} Table;

static Table table;

static void write_log(void *context, const char *bytes, size_t length) {
    (void)context;
    write_bytes(table.history ? table.history : stdout, bytes, length);
}

// A system may open its clash with the very ledgers that were shown at the pause before it.
static bool repeats_the_pause(const FrayEvent *event) {
    char *text = NULL;
    size_t length;
    FILE *stream = checked(open_memstream(&text, &length));
    for (const FrayGrid *grid = event->grids; grid < event->grids + event->grid_count; grid++) {
        for (const FrayRow *row = grid->rows; row < grid->rows + grid->count; row++) {
            for (int i = 0; i < row->count; i++)
                (void)fprintf(stream, "%s\n", row->cells[i]);
        }
    }
    (void)fclose(stream);
    bool repeats = !table.showing_sides && table.sides && strcmp(table.sides, text) == 0;
    free(table.sides);
    table.sides = table.showing_sides ? text : NULL;
    if (!table.showing_sides) free(text);
    return repeats;
}

static void take_event(void *context, const FrayEvent *event) {
    (void)context;
    note_roster(&table.roster, event);
    if (event->kind == FRAY_EVENT_LEDGER && repeats_the_pause(event)) return;
    fray_log_event(table.log, event);
}

static void flush_log(void) {
    if (!table.history) fray_log_flush(table.log);
}

static void say(const char *text) {
    log_line(table.log, text);
    flush_log();
}

static bool save(void) {
    size_t length;
    const char *text = fray_game_journal(table.game, &length);
    return journal_file_save(&table.journal, text, length);
}

static const char *resume_command(const char *journal) {
    const Words *files = &table.options->files;
    if (files->count == 0) return formatted("fray play --journal %s", for_shell(journal));
    return formatted("fray play %s --journal %s", for_shell(files->items[0]), for_shell(journal));
}

// Of a game that is resumed, only the last lines of the log so far are shown.
static void recap(const char *history, size_t length) {
    if (length == 0) return;
    size_t start = length;
    for (int line_ends = 0; start > 0; start--) {
        if (history[start - 1] == '\n' && ++line_ends > RECAP_LINES) break;
    }
    const char *opening = start > 0 ? "...\n" : "\n";
    write_log(NULL, opening, strlen(opening));
    write_log(NULL, history + start, length - start);
}

static FrayStatus start_game(const FraySource *source) {
    const Options *options = table.options;
    char *history = NULL;
    size_t length = 0;
    bool resumes = table.journal.saved.length > 0;
    say(formatted(resumes ? "Resuming the game in %s."
                          : "This game is being kept in %s. Type `help` at any prompt.",
                  table.journal.path));
    Words notes = notes_on_kept_files(source, table.script);
    for (int i = 0; i < notes.count; i++)
        say(notes.items[i]);
    const char *first_name = formatted("%s.journal", title_for(source));
    if (!options->journal && strcmp(first_name, table.journal.path) != 0)
        say(formatted("It is a new game. To go on with the earlier one, type `quit`, then:  %s",
                      resume_command(first_name)));
    table.history = checked(open_memstream(&history, &length));
    FrayTable setup = {.seed = options->seed,
                       .players = options->players.items,
                       .player_count = options->players.count,
                       .roster = options->save_roster != NULL,
                       .event = take_event};
    FrayStatus status = fray_game_new(table.script, &setup, &table.game);
    fray_log_flush(table.log);
    (void)fclose(table.history);
    table.history = NULL;
    if (!options->turns_back) recap(history, length);
    free(history);
    return status;
}

static bool is_figure(const char *text) {
    return *text && text[strspn(text, "-0123456789")] == '\0';
}

static const char *question_title(const FrayQuestion *question) {
    return *question->army ? formatted("%s: %s", question->army, question->text) : question->text;
}

// "infantry: 6, tank: 3", leaving out any that are 0.
static const char *listed_amounts(const FrayRow *options, const int64_t *amounts) {
    const char *list = "";
    int listed = 0;
    for (int i = 0; i < options->count; i++) {
        if (amounts[i] == 0) continue;
        if (listed++ == MOST_OPTIONS_SHOWN) return formatted("%s, ...", list);
        list =
            formatted("%s%s%s: %" PRId64, list, *list ? ", " : "", options->cells[i], amounts[i]);
    }
    return list;
}

static void ask_for_amounts(const FrayQuestion *question) {
    say(formatted("%s  %" PRId64 " in all, from %s  [type how many of each, or Enter for %s]",
                  question_title(question), question->total,
                  listed_amounts(&question->options, question->most),
                  listed_amounts(&question->options, question->fallback_amounts)));
}

// Options are numbered, unless they are numbers themselves. Of very many, the first and the last
// show.
static void ask_question(const FrayQuestion *question) {
    const FrayRow *options = &question->options;
    bool are_figures = true;
    for (int i = 0; i < options->count; i++)
        are_figures &= is_figure(options->cells[i]);
    const char *choices = "";
    for (int i = 0; i < options->count; i++) {
        if (i >= MOST_OPTIONS_SHOWN && i < options->count - 1) continue;
        const char *gap = are_figures ? ", " : "  ";
        if (i == 0) gap = "";
        if (i > MOST_OPTIONS_SHOWN) gap = " ... ";
        const char *number = are_figures ? "" : formatted("%d) ", i + 1);
        choices = formatted("%s%s%s%s", choices, gap, number, options->cells[i]);
    }
    say(formatted("%s  %s  [Enter: %s]", question_title(question), choices,
                  options->cells[question->fallback]));
}

static void show_prompt(void) {
    const FrayPrompt *prompt = &table.prompt;
    table.showing_sides = prompt->kind == FRAY_PROMPT_PAUSE && !table.sides_shown;
    if (table.showing_sides) fray_game_show(table.game, false);
    table.showing_sides = false;
    table.sides_shown = true;
    switch (prompt->kind) {
    case FRAY_PROMPT_ROLL:
        say(formatted("%s: %s  [type %s, or Enter to let Fray roll]", prompt->roll.title,
                      prompt->roll.words, prompt->roll.lists_faces ? "each face" : "the roll"));
        break;
    case FRAY_PROMPT_QUESTION:
        if (prompt->question.most)
            ask_for_amounts(&prompt->question);
        else
            ask_question(&prompt->question);
        break;
    case FRAY_PROMPT_PAUSE:
        if (prompt->days > 0)
            say(formatted("Day %" PRId64 "  [type any orders, or Enter to go on to day %" PRId64
                          "]",
                          prompt->day, prompt->day + prompt->days));
        else
            say("Before the clash  [type any ruling, or Enter to go on]");
        break;
    case FRAY_PROMPT_END: say("The script has ended.  [Enter to finish, or `undo`]"); break;
    default: say("The script cannot go on.  [`undo`, or Enter to stop]");
    }
}

static void show_help(void) {
    say("At a roll, type the result or each die's face (0 is the 10 of a d10, and 00 is 100), or "
        "just Enter to let Fray roll.\n"
        "At a question, type an option's number or the start of its name, or just Enter for the "
        "default.\n"
        "Asked how many of each, type them as in `2 inf, 1 tank`, or a number for each in turn.\n"
        "Before a clash, type any statement, such as:  legion has \"Gate forced\" -1 for 1 clash\n"
        "Before days pass, type any orders, such as:  legion.march_to(ford)\n"
        "At any prompt:\n"
        "  undo     take back the last answer; again for the one before\n"
        "  status   the armies as they stand\n"
        "  odds     the chances from here; at a question, for each option\n"
        "  quit     stop for now; the journal keeps your place");
}

static void show_odds(void) {
    const FrayRow *options = &table.prompt.question.options;
    bool asks = table.prompt.kind == FRAY_PROMPT_QUESTION && !table.prompt.question.most &&
                options->count <= MOST_OPTIONS_SHOWN;
    int count = asks ? options->count : 1;
    FrayOdds *odds[MOST_OPTIONS_SHOWN] = {0};
    FrayResult results[MOST_OPTIONS_SHOWN];
    FraySetting settings[MOST_OPTIONS_SHOWN];
    FrayStatus status = FRAY_OK;
    for (int i = 0; i < count && status == FRAY_OK; i++) {
        settings[i] = (FraySetting){"option", asks ? options->cells[i] : ""};
        status = fray_game_odds(table.game, asks ? i : -1, &odds[i]);
        if (status == FRAY_OK) status = find_odds(table.options, odds[i], &results[i]);
    }
    clear_interruption();
    FrayOutput output = standard_output(FORMAT_TEXT);
    FrayStudy study = {"",    table.options->seed,  results,
                       count, .settings = settings, .settings_each = asks ? 1 : 0};
    if (status == FRAY_OK) fray_write_odds(&host, &study, &output);
    write_log(NULL, "\n", 1);
    for (int i = 0; i < count; i++)
        fray_odds_free(odds[i]);
}

static FrayStatus undo(void) {
    const char *undone;
    FrayStatus status = fray_game_undo(table.game, &undone);
    if (status == FRAY_OK)
        say(undone ? formatted("Took back %s.", undone) : "There is nothing to take back.");
    return status;
}

// False if the journal is to be left as it is.
static bool settle_difference(void) {
    const FrayPrompt *prompt = &table.prompt;
    const char *advice = advice_on_edit(table.options, table.script, table.journal.path);
    if (advice) say(advice);
    const char *offer = "Every entry of the journal still fits. Accept the edit, and go on with "
                        "the same dice and answers?";
    if (prompt->entries_left > 0)
        offer = formatted(
            "The journal matches for %d of its %d entries. Go on from there, and drop the rest?",
            prompt->entries, prompt->entries + prompt->entries_left);
    say(formatted("%s A copy would be kept.  [yes, or Enter to stop]", offer));
    const char *line = read_line(table.game, &table.prompt);
    bool agrees = line && (strcasecmp(line, "yes") == 0 || strcasecmp(line, "y") == 0);
    const char *copy = agrees ? journal_file_copy(&table.journal, "edit") : NULL;
    say(copy ? formatted("The whole of the old game is in %s.", copy)
             : "The journal has not been changed.");
    return copy && fray_game_cut(table.game) == FRAY_OK;
}

// Deals with one line, and is false when it is time to stop.
static bool obey(const char *line, FrayStatus *status) {
    *status = FRAY_OK;
    if (!line || strcasecmp(line, "quit") == 0 || strcasecmp(line, "exit") == 0) return false;
    if (strcasecmp(line, "help") == 0 || strcmp(line, "?") == 0) {
        show_help();
    } else if (strcasecmp(line, "status") == 0) {
        *status = fray_game_show(table.game, true);
    } else if (strcasecmp(line, "odds") == 0) {
        show_odds();
    } else if (strcasecmp(line, "undo") == 0) {
        *status = undo();
        table.sides_shown = false;
    } else if (table.prompt.kind == FRAY_PROMPT_END || table.prompt.kind == FRAY_PROMPT_FAILED) {
        if (line[strspn(line, " \t")])
            say("The script has stopped, so that line was not used. Add it to the script's end.");
        return false;
    } else if (!is_utf8(line, strlen(line))) {
        complain("that line is not UTF-8 text");
    } else {
        *status = fray_game_answer(table.game, line);
        table.sides_shown = *status != FRAY_OK;
    }
    return *status != FRAY_OUT_OF_MEMORY;
}

static int converse(void) {
    FrayStatus status;
    do {
        status = fray_game_advance(table.game, &table.prompt);
        if (status == FRAY_OUT_OF_MEMORY || (status == FRAY_INTERRUPTED && !was_interrupted()))
            return exit_status(status);
        clear_interruption();
        if (table.prompt.kind == FRAY_PROMPT_DIFFERENCE)
            return settle_difference() ? converse() : EXIT_SCRIPT;
        if (!save()) return EXIT_SCRIPT;
        show_prompt();
    } while (!host.interrupted(NULL) && obey(read_line(table.game, &table.prompt), &status));
    clear_interruption();
    if (table.prompt.kind != FRAY_PROMPT_END) {
        say(formatted("To go on later:  %s", resume_command(table.journal.path)));
        if (table.options->save_roster) say("The roster will be saved when the script ends.");
    }
    bool failed = table.prompt.kind == FRAY_PROMPT_FAILED || status == FRAY_OUT_OF_MEMORY;
    return failed ? EXIT_SCRIPT : 0;
}

bool open_game(const Options *options, JournalFile *journal, FraySource *source) {
    *source = source_for(options, 0);
    if (!journal_file_open(journal, options->journal, title_for(source))) return false;
    source->journal = journal->saved.bytes;
    source->journal_length = journal->saved.length;
    source->journal_path = journal->path;
    return true;
}

static FrayStatus take_back(void) {
    int turns = table.options->turns_back;
    FrayStatus status = fray_game_take_back(table.game, turns);
    if (status != FRAY_OK) return status;
    return keep_before_taking_back(&table.journal, turns) ? FRAY_OK : FRAY_SCRIPT_ERROR;
}

int command_play(const Options *options) {
    if (options->orders.count > 0) return command_post(options);
    FraySource source;
    table.options = options;
    if (!open_game(options, &table.journal, &source)) return EXIT_SCRIPT;
    FrayOutput output = standard_output(FORMAT_TEXT);
    output.write = write_log;
    table.log = checked(fray_log_open(&host, &output, ""));
    before_diagnostics = flush_log;
    FrayStatus started = fray_compile(&host, &source, &table.script);
    if (started == FRAY_OK) started = start_game(&source);
    if (started == FRAY_OK && options->turns_back) started = take_back();
    int status = started == FRAY_OK ? converse() : exit_status(started);
    before_diagnostics = NULL;
    fray_log_close(table.log);
    if (!save_roster(&table.roster, options->save_roster,
                     status == 0 && table.prompt.kind == FRAY_PROMPT_END))
        status = EXIT_SCRIPT;
    free(table.sides);
    fray_game_free(table.game);
    fray_script_free(table.script);
    journal_file_close(&table.journal);
    return status;
}
