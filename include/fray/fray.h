// Fray: a language for tabletop mass battles. This is the library's whole interface;
// docs/embedding.md is its guide.
//
// The library has no global state, opens no file, prints nothing and starts no thread. Use a
// FrayScript, and whatever was made from it, from one thread at a time; only fray_sampler_run may
// be called on several at once. Text is UTF-8. Whatever a callback is handed lasts until it
// returns, and a zeroed struct always means "the defaults".
#ifndef FRAY_H
#define FRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FRAY_VERSION "0.2.0"
#define FRAY_API __attribute__((visibility("default")))

typedef enum {
    FRAY_OK,
    // The script or its data is at fault, or a test failed. A diagnostic has been sent.
    FRAY_SCRIPT_ERROR,
    // A setting is at fault, such as a param that does not exist. A diagnostic has been sent.
    FRAY_SETTING_ERROR,
    FRAY_OUT_OF_MEMORY, // The object that was being used can only be freed.
    FRAY_INTERRUPTED,
    FRAY_TOO_LARGE, // Exact odds gave up.
} FrayStatus;

// ---- What the host provides ----

typedef struct {
    const char *file; // Empty when the fault has no place.
    int line, column; // From 1. Columns count characters.
    int length;       // The characters at fault, on that line.
    const char *message;
    const char *fix;       // Empty when there is none.
    const char *line_text; // The line itself.
} FrayDiagnostic;

typedef struct {
    const char *const *cells;
    int count;
} FrayRow;

typedef struct {
    const FrayRow *rows;
    int count;
} FrayGrid;

// A loader's answer, which must last until it is called again.
typedef struct {
    const char *text; // A script, in Unicode's composed form (NFC)...
    size_t length;
    FrayGrid grid; // ...or the cells of a .csv roster.
    // Optional: the same text for every path to one file, so that it is used once.
    const char *identity;
    const char *problem; // Instead of all that, why the file cannot be read.
    // Optional, for a roster: what parts its cells, and whether it has a byte-order mark and CRLF
    // line ends. They help to tell a decimal mark from a mark of thousands.
    char separator;
    bool windows_style;
    // This one is given to the loader. It is the path of the script or the house rule whose `use`,
    // directly or through other files, asks for this one. A loader can keep each to its own folder
    // by it.
    const char *asker;
} FrayFile;

typedef struct {
    void *context; // Passed to each callback. All of them are optional.
    // As realloc, but a size of 0 frees. It is called from every thread that samples.
    void *(*reallocate)(void *context, void *block, size_t size);
    // Reads a .fray or .csv file that a script uses. Without it, only the standard modules can be
    // used.
    void (*load)(void *context, const char *path, FrayFile *file);
    void (*diagnose)(void *context, const FrayDiagnostic *diagnostic);
    // Polled during long work, from every thread that samples. True stops that work with
    // FRAY_INTERRUPTED.
    bool (*interrupted)(void *context);
    // The terminal columns that a character takes, for aligning text.
    int (*width)(uint32_t character);
    // For turning a roster's cells into names. Without it, only A to Z are lowered.
    uint32_t (*lowercase)(uint32_t character);
} FrayHost;

typedef enum { FRAY_TEXT, FRAY_MARKDOWN, FRAY_HTML } FrayFormat;

typedef struct {
    void *context;
    void (*write)(void *context, const char *bytes, size_t length);
    FrayFormat format;
    bool color; // Terminal colours, for FRAY_TEXT.
} FrayOutput;

// ---- Scripts ----

typedef struct FrayScript FrayScript;

typedef struct {
    const char *name, *value; // The value is written as in a script.
} FraySetting;

typedef struct {
    const char *path; // Names the script in messages, and is where its `use` paths start from.
    // The script itself. Without it, `path` is loaded, or names a standard module. Without either,
    // the script and its files are the copies that the journal keeps.
    const char *text;
    size_t length;
    bool report_expression; // A lone expression is reported under its own text.
    const char *const *house_rules;
    int house_rule_count;
    const FraySetting *settings;
    int setting_count;
    // A game so far. Its settings come first, and runs, odds and games start where it ends.
    const char *journal;
    size_t journal_length;
    const char *journal_path; // Names it in messages.
    int64_t max_steps;        // For each run or trial.
    size_t max_memory;        // In bytes.
    bool unoptimized;         // Results are the same; this is for testing the optimiser.
    // Optional: where a message places each house rule and each setting. NULL stands for "--with"
    // or "--set".
    const char *const *house_rule_origins, *const *setting_origins;
    // Even for a run that is over sooner than it can be optimised. This too is for testing.
    bool always_optimized;
} FraySource;

// Checks a script. `*script` is set on FRAY_OK, and is NULL otherwise.
FRAY_API FrayStatus fray_compile(const FrayHost *host, const FraySource *source,
                                 FrayScript **script);
FRAY_API void fray_script_free(FrayScript *script);

typedef struct {
    const char *name, *type, *value, *documentation;
} FrayParam;

// The params that the script's own files declare. False past the last.
FRAY_API bool fray_param(const FrayScript *script, int index, FrayParam *param);

typedef struct {
    const char *path;
    bool is_roster;
    // The journal's copy was used, as the file cannot be read or is not what the game began with.
    bool from_journal;
    // For such a roster: what the file would change in the part played, if that is known.
    const char *difference;
    bool is_edited; // The journal has another copy than the one that was used.
} FrayUsedFile;

// The files that the script was made from, itself included. False past the last.
FRAY_API bool fray_used_file(const FrayScript *script, int index, FrayUsedFile *file);
// Whether it is not the script that its journal keeps. The game can then be opened with that one
// instead.
FRAY_API bool fray_is_edited(const FrayScript *script);

// Whether it uses `campaign`, and so has sides and a map.
FRAY_API bool fray_is_campaign(const FrayScript *script);

// Lists what can be used and overridden, or with a name, that one thing in full.
FRAY_API FrayStatus fray_write_rules(FrayScript *script, const char *name,
                                     const FrayOutput *output);
// The disassembly, without the log's code if `quiet`.
FRAY_API FrayStatus fray_write_bytecode(FrayScript *script, bool quiet, const FrayOutput *output);
// The disassembly of the program that exact odds explore.
FRAY_API FrayStatus fray_write_exact_bytecode(FrayScript *script, const FrayOutput *output);
// The message with its line and a caret, as the command shows it.
FRAY_API FrayStatus fray_write_diagnostic(const FrayHost *host, const FrayDiagnostic *diagnostic,
                                          const FrayOutput *output);

// ---- Spreadsheets ----

// How much these first rows look like a roster's, for a loader to choose a separator by. Higher is
// likelier.
FRAY_API int fray_roster_likeness(const FrayHost *host, FrayGrid grid);
// Whether a spreadsheet would run this text, or make a number or a date of it, unless it has a `'`
// in front.
FRAY_API bool fray_spreadsheet_would_change(const char *text);

// ---- Runs ----

typedef enum { FRAY_INT, FRAY_NUMBER, FRAY_BOOL, FRAY_ENUM, FRAY_STRING, FRAY_NONE } FrayValueKind;

typedef struct {
    FrayValueKind kind;
    int64_t numerator, denominator; // A number, a truth as 0 or 1, or an enum member's position.
    const char *text;               // The text, or an enum member's identifier.
    const char *shown;              // What a person reads, whatever the kind.
    // In odds, what tells an army or the like from another of its name. Or empty.
    const char *identity;
} FrayValue;

typedef struct {
    const char *dice;  // As a script writes it: "4d10kh1".
    const char *words; // The same in words: "4d10, keep the highest".
    const char *label; // May be empty, as may `army`.
    const char *army;
    const char *title;    // Those two together: "XV Legion, combat roll".
    const int64_t *faces; // Empty when only the result was given.
    int face_count;
    int64_t result;
    bool lists_faces; // The faces are the result.
    bool given;       // Typed or supplied, not drawn from the seed.
} FrayRoll;

typedef enum {
    FRAY_EVENT_LINE,       // text
    FRAY_EVENT_HEADING,    // text
    FRAY_EVENT_BATTLE,     // text; what follows belongs to the battle, until
    FRAY_EVENT_BATTLE_END, //
    FRAY_EVENT_VERDICT,    // text: what the roll just before it came to
    // grids, side by side: a title row, rows of name, value and note, and a total row
    FRAY_EVENT_LEDGER,
    FRAY_EVENT_TABLE,  // text, and one grid whose first row is its header, or is empty
    FRAY_EVENT_TROOPS, // text says when; one grid of names and troops, for a chart
    FRAY_EVENT_CLASH,  // the same for a battle's two sides, at its start and after each clash
    // one grid: the armies as they end, if the run asked for it; text is the separator to use
    FRAY_EVENT_ROSTER,
    FRAY_EVENT_ROLL,   // roll
    FRAY_EVENT_ANSWER, // text is the question, and value the answer
    FRAY_EVENT_RULING, // text: a statement typed at the table
    FRAY_EVENT_REPORT, // text is the label, with its value
    FRAY_EVENT_ORDER,  // text: a statement that was given before a `wait`
    // These two come only if the run asks for `pictures`. docs/embedding.md gives a map's grids.
    FRAY_EVENT_MAP,     // text says when
    FRAY_EVENT_SUMMARY, // as a table, but it belongs at the head of the report
} FrayEventKind;

typedef struct {
    FrayEventKind kind;
    const char *text;
    const char *source; // The house-rule file that it came from, or empty.
    const FrayGrid *grids;
    int grid_count;
    FrayRoll roll;
    FrayValue value;
    bool closing; // It comes after the script's last statement, as a campaign's last ledger does.
    int64_t day;
    FrayRow known_to; // A campaign's sides, by their names in the script. The referee knows it all.
} FrayEvent;

typedef struct {
    const char *text;
    FrayRow options;
    int fallback;     // The default option, from 0.
    const char *army; // Whose choice it is, or empty.
    // These are NULL except for `allot`, whose answer is an amount of each option. They give the
    // most of each and the default, and the amounts must add up to `total`.
    const int64_t *most, *fallback_amounts;
    int64_t total;
} FrayQuestion;

typedef struct {
    uint64_t seed;
    const int64_t *rolls; // The first rolls' results.
    int roll_count;
    bool quiet; // Send only reports and the roster.
    // A script with no `report` gets each battle's winner and each army's troops.
    bool default_reports;
    bool roster;
    void *context;
    void (*event)(void *context, const FrayEvent *event);
    // Gives a roll's result, or one face at a time where it lists them. False leaves it to the
    // seed.
    bool (*roll)(void *context, const FrayRoll *roll, int64_t *result);
    // Gives the option chosen, from 0. Without it, questions take their defaults.
    int (*ask)(void *context, const FrayQuestion *question);
    bool *seed_was_drawn; // Optional: set to whether any die came from the seed.
    // Changes the amounts from the default, for `allot`. If they then do not fit, the run fails.
    void (*allot)(void *context, const FrayQuestion *question, int64_t *amounts);
    // Optional: a side, by its name or label. Only what it knows is sent, and with a journal, the
    // run stops where that ends.
    const char *view;
    int64_t since; // If this is not 0, the log starts on that day.
    bool pictures; // Send a campaign's maps and its summary.
} FrayRun;

FRAY_API FrayStatus fray_run(FrayScript *script, const FrayRun *run);

// The name of a `test` block, or NULL past the last.
FRAY_API const char *fray_test_name(const FrayScript *script, int index);
FRAY_API FrayStatus fray_test(FrayScript *script, int index);

// Lays out a run's events as a log. Closing it writes whatever is left, and frees it.
typedef struct FrayLog FrayLog;
FRAY_API FrayLog *fray_log_open(const FrayHost *host, const FrayOutput *output, const char *title);
FRAY_API void fray_log_event(FrayLog *log, const FrayEvent *event);
FRAY_API void fray_log_flush(FrayLog *log);
FRAY_API FrayStatus fray_log_close(FrayLog *log);

// ---- Odds ----

typedef struct {
    FrayValue value;
    double probability;
    double margin; // The half-width of a 95% interval; 0 when exact.
} FrayOutcome;

typedef struct {
    const char *label;
    double per_run;
    bool numeric; // Whether it has a mean.
    double mean, mean_margin;
    const FrayOutcome *outcomes;
    int outcome_count;
    // One run may make it more than once. If not, `per_run` is the chance that a run makes it.
    bool repeats;
    double per_run_margin;
    const struct FraySample *sample; // The library's own record of the trials, or NULL.
    double deviation;                // The standard deviation, if it has a mean.
} FrayDistribution;

// The 95% margin of the difference between one report's figures in two sets of odds: the chances of
// an outcome, or without one, the means. Trials of the same seed and number are compared in pairs,
// which makes it much smaller.
FRAY_API double fray_difference_margin(const FrayDistribution *first,
                                       const FrayDistribution *second, const FrayValue *outcome);

typedef struct {
    int64_t trials;
    double unresolved;
    const char *obstacle; // Why exact odds gave up, or empty.
    const FrayDistribution *reports;
    int report_count;
    bool exact;
    const char *remedy; // With an obstacle, what might get round it.
} FrayResult;

// Enough trials for a margin of a third of a percent.
#define FRAY_USUAL_TRIALS 100000

typedef struct FrayOdds FrayOdds;
typedef struct FraySampler FraySampler;

// Starts on the odds of a script, which must outlive them.
FRAY_API FrayStatus fray_odds_new(FrayScript *script, FrayOdds **odds);
FRAY_API void fray_odds_free(FrayOdds *odds);

// Works them out exactly, while that seems likely to take no longer than a few seconds or than
// sampling would; or if `patient`, within the limits on memory and steps.
FRAY_API FrayStatus fray_odds_solve(FrayOdds *odds, bool patient);

// After FRAY_TOO_LARGE: the place, and the values that multiplied the states; and what to try.
FRAY_API const char *fray_odds_obstacle(const FrayOdds *odds);
FRAY_API const char *fray_odds_remedy(const FrayOdds *odds);

// A sampler runs numbered trials, and belongs to `odds`. Make one for each thread and share the
// numbers out in any way: a trial depends on nothing but the seed and its number. A script's error
// is sent by fray_odds_result.
FRAY_API FrayStatus fray_sampler_new(FrayOdds *odds, uint64_t seed, FraySampler **sampler);
FRAY_API FrayStatus fray_sampler_run(FraySampler *sampler, int64_t first_trial, int64_t count);

// The exact odds if they were solved, or else the sum of the samplers' trials. It lasts as long as
// `odds`.
FRAY_API FrayStatus fray_odds_result(FrayOdds *odds, FrayResult *result);

typedef struct {
    const char *title;
    uint64_t seed;
    const FrayResult *results;
    int result_count;
    // A sweep gives the settings of each result in turn, one or two apiece.
    const FraySetting *settings;
    int settings_each;
    const char *versus; // Results then come in pairs: without and with the house rule of this name.
} FrayStudy;

FRAY_API FrayStatus fray_write_odds(const FrayHost *host, const FrayStudy *study,
                                    const FrayOutput *output);

// ---- Play at the table ----

typedef struct FrayGame FrayGame;

typedef struct {
    uint64_t seed; // For a new game. One that is resumed keeps its own.
    // Prompt only for these armies' rolls. Without them, as in the journal, or for all.
    const char *const *players;
    int player_count;
    bool roster;
    void *context;
    void (*event)(void *context, const FrayEvent *event);
} FrayTable;

typedef enum {
    FRAY_PROMPT_ROLL,
    FRAY_PROMPT_QUESTION,
    FRAY_PROMPT_PAUSE,  // Before a clash, or a `wait`.
    FRAY_PROMPT_END,    // The script has finished.
    FRAY_PROMPT_FAILED, // It stopped with an error, which has been sent. Undo still works.
    // It no longer matches the journal, as has been sent. See fray_game_cut.
    FRAY_PROMPT_DIFFERENCE,
} FrayPromptKind;

// It lasts until the game is next changed.
typedef struct {
    FrayPromptKind kind;
    FrayRoll roll;
    FrayQuestion question;
    int entries, entries_left; // In the journal, up to here and after it.
    int64_t day;
    int64_t days; // At a pause, those of the `wait` that comes next; or 0 before a clash.
} FrayPrompt;

// Starts a game, and replays the script's journal with all its events. The script must outlive the
// game.
FRAY_API FrayStatus fray_game_new(FrayScript *script, const FrayTable *table, FrayGame **game);
FRAY_API void fray_game_free(FrayGame *game);
// Plays on until something is needed from the table.
FRAY_API FrayStatus fray_game_advance(FrayGame *game, FrayPrompt *prompt);
// Takes a line typed at the prompt: a result or faces, an option, amounts, or statements. An empty
// one lets Fray roll, takes the default or goes on. FRAY_SCRIPT_ERROR means that it was refused,
// and that nothing has changed.
FRAY_API FrayStatus fray_game_answer(FrayGame *game, const char *line);
// Takes back the last answer. `*undone` describes it, and is NULL if there was none.
FRAY_API FrayStatus fray_game_undo(FrayGame *game, const char **undone);

typedef struct {
    const char *path; // Names it in messages.
    const char *text;
    size_t length;
    // For a player's own file, which is not trusted: that side's name or label. Otherwise NULL.
    const char *side;
} FrayOrders;

// Plays one turn by post. It gives the orders at the next pause before a `wait`, and then rolls and
// takes defaults as far as the pause after that. If it fails, it has sent no event, and the journal
// is as it was.
FRAY_API FrayStatus fray_game_turn(FrayGame *game, const FrayOrders *files, int count);
// Takes back so many turns, each of which is a `wait` with the orders before it.
FRAY_API FrayStatus fray_game_take_back(FrayGame *game, int turns);

// Accepts the script as it now is, and drops the journal's entries from the first that no longer
// fits it.
FRAY_API FrayStatus fray_game_cut(FrayGame *game);
// Sends events that describe the two sides of the battle or, with `everything`, the whole game.
FRAY_API FrayStatus fray_game_show(FrayGame *game, bool everything);
// The odds from here or, at a question other than `allot`, after the option given (from 0;
// otherwise -1).
FRAY_API FrayStatus fray_game_odds(FrayGame *game, int option, FrayOdds **odds);
// The journal's whole text. Only its end changes, and the format's number when an older journal is
// carried forward.
FRAY_API const char *fray_game_journal(const FrayGame *game, size_t *length);
// The names that a typed statement can use, for completion. NULL past the last.
FRAY_API const char *fray_game_name(const FrayGame *game, int index);

#ifdef __cplusplus
}
#endif

#endif
