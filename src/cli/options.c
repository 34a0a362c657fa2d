#define _GNU_SOURCE
#include "cli/options.h"

#include "cli/host.h"
#include "cli/variations.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

// Sets of commands.
enum {
    RUN = 1 << COMMAND_RUN,
    ODDS = 1 << COMMAND_ODDS,
    PLAY = 1 << COMMAND_PLAY,
    CHECK = 1 << COMMAND_CHECK,
    TEST = 1 << COMMAND_TEST,
    RULES = 1 << COMMAND_RULES,
    DISASM = 1 << COMMAND_DISASM,
    ALL = (1 << COMMAND_COUNT) - 1,
};

static bool includes(int set, Command command) { return set & 1 << command; }

enum { MOST_JOBS = 256 };

static const struct {
    const char *name, *operands, *help;
} commands[] = {
    {"run", "FILE", "Play the script once, and print the log and its reports."},
    {"odds", "FILE", "The chances of every report: exact where affordable, or else sampled."},
    {"play", "FILE", "Run it at the table, with real dice, rulings, undo and a journal."},
    {"check", "FILE...", "List every error, without running anything."},
    {"test", "FILE...", "Run the `test` blocks."},
    {"rules", "MODULE-OR-FILE [NAME]", "List what can be used and overridden."},
    {"disasm", "FILE", "Show the bytecode."},
};

typedef enum {
    SET,
    WITH,
    ALLOW,
    SEED,
    ROLLS,
    FORMAT,
    QUIET,
    SAVE_ROSTER,
    PLAYERS,
    ORDERS,
    BACK,
    VIEW,
    SINCE,
    EXACT,
    TRIALS,
    JOBS,
    VARY,
    VERSUS,
    JOURNAL,
    MAX_STEPS,
    MAX_MEMORY,
    OPTIMIZE,
    NO_OPTIMIZE,
    HELP,
    VERSION,
    OPTION_COUNT
} Option;

static const struct {
    const char *name, *argument;
    int commands;
    const char *help;
} known[OPTION_COUNT] = {
    [SET] = {"set", "NAME=VALUE", ALL, "Set a param."},
    [WITH] = {"with", "FILE", ALL,
              "Add a house-rule file, or a module such as house.morale_check."},
    [ALLOW] = {"allow", "FOLDER", ALL, "Let the script read there, as well as in its own folder."},
    [SEED] = {"seed", "N", RUN | ODDS | PLAY,
              "Fix the dice. Without it, a seed is drawn and printed."},
    [ROLLS] = {"rolls", "84,76,03", RUN, "The first rolls' results."},
    [FORMAT] = {"format", "F", RUN | ODDS | CHECK | RULES,
                "text; json (run, odds, check); markdown or html (run, odds, rules); csv (odds)."},
    [QUIET] = {"quiet", NULL, RUN | DISASM,
               "Leave out the log, or with disasm the code that writes it."},
    [SAVE_ROSTER] = {"save-roster", "FILE", RUN | PLAY,
                     "Write the armies as they end, for `use` to read."},
    [PLAYERS] = {"players", "A,B", PLAY, "Prompt only for these armies' rolls."},
    [ORDERS] = {"orders", "[SIDE=]FILE", PLAY,
                "Play one turn by post with these orders: the referee's, or that side's own."},
    [BACK] = {"back", "N", PLAY, "First take back N turns. The old journal is kept."},
    [VIEW] = {"view", "SIDE", RUN, "Give only what that side of a campaign knows."},
    [SINCE] = {"since", "DAY", RUN, "Leave out what came before that day."},
    [EXACT] = {"exact", NULL, ODDS | DISASM,
               "Never fall back to sampling; with disasm, the code for exact odds."},
    [TRIALS] = {"trials", "N", ODDS, "Sample N runs."},
    [JOBS] = {"jobs", "N", ODDS, "Threads to sample with (default: all cores)."},
    [VARY] = {"vary", "NAME=1..8", ODDS,
              "A result for each value; also =100..900:50 or =a,b,c. Up to twice."},
    [VERSUS] = {"versus", "FILE", ODDS, "Without and with a house rule, side by side."},
    [JOURNAL] = {"journal", "FILE", RUN | ODDS | PLAY,
                 "play keeps the game in it; run and odds start where it ends."},
    [MAX_STEPS] = {"max-steps", "N", RUN | ODDS | PLAY | TEST, "Move the limit on steps."},
    [MAX_MEMORY] = {"max-memory", "MB", ALL, "Move the limit on memory."},
    [OPTIMIZE] = {"optimize", NULL, ALL, "Optimise even a short run. Results are the same."},
    [NO_OPTIMIZE] = {"no-optimize", NULL, ALL, "Turn the optimiser off. Results are the same."},
    [HELP] = {"help", NULL, ALL, "Show this."},
    [VERSION] = {"version", NULL, ALL, "Show the version."},
};

const char *command_name(Command command) { return commands[command].name; }

void usage_error(const char *format, ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0) message = NULL;
    va_end(arguments);
    complain("%s", (char *)keep(message));
    exit(EXIT_USAGE);
}

// The help is for the commands in this set.
static _Noreturn void show_help(int shown) {
    if (shown == ALL) (void)puts("Fray: a language for tabletop mass battles.\n");
    for (Command i = COMMAND_RUN; i < COMMAND_COUNT; i++) {
        if (includes(shown, i))
            (void)printf("  fray %-6s %-22s %s\n", commands[i].name, commands[i].operands,
                         commands[i].help);
    }
    (void)puts("\nOptions:");
    if (shown & (RUN | ODDS))
        (void)printf("  %-22s %s\n", "-e TEXT",
                     "The script itself, in place of FILE. A FILE of - is standard input.");
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(known[i].commands & shown)) continue;
        const char *usage =
            formatted("--%s %s", known[i].name, known[i].argument ? known[i].argument : "");
        (void)printf("  %-22s %s\n", usage, known[i].help);
    }
    if (shown == ALL) (void)puts("\nTry:  fray odds -e 4d6kh3\n      fray rules war_machine");
    exit(finish_output(0));
}

static _Noreturn void show_version(void) {
    (void)puts("fray " FRAY_VERSION);
    exit(finish_output(0));
}

static int64_t whole_number(Option option, const char *text, int64_t least, int64_t most) {
    char *end;
    errno = 0;
    int64_t value = strtoll(without_underscores(text), &end, 10);
    if (!*text || end[strspn(end, " ")])
        usage_error(
            "--%s takes %s, and `%s` is not one\nWrite it in digits, as in 100000 or 100_000.",
            known[option].name, option == ROLLS ? "whole numbers between commas" : "a whole number",
            text);
    if (errno || value < least || value > most)
        usage_error("--%s must be from %" PRId64 " to %" PRId64, known[option].name, least, most);
    return value;
}

static FraySetting split_setting(Option option, const char *text) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        usage_error("--%s takes a param's name and %s\nWrite it as `--%s garrison=%s`.",
                    known[option].name, option == SET ? "a value" : "its values",
                    known[option].name, option == SET ? "500" : "100..900:50");
    return (FraySetting){formatted("%.*s", (int)strcspn(text, " ="), text), equals + 1};
}

static Format parse_format(Command command, const char *text) {
    static const struct {
        const char *name;
        Format format;
        int commands;
    } formats[] = {
        {"text", FORMAT_TEXT, ALL},
        {"markdown", FORMAT_MARKDOWN, RUN | ODDS | RULES},
        {"html", FORMAT_HTML, RUN | ODDS | RULES},
        {"json", FORMAT_JSON, RUN | ODDS | CHECK},
        {"csv", FORMAT_CSV, ODDS},
    };
    const char *choices = "";
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (!includes(formats[i].commands, command)) continue;
        if (strcmp(text, formats[i].name) == 0) return formats[i].format;
        choices = formatted("%s%s%s", choices, *choices ? ", " : "", formats[i].name);
    }
    usage_error("`fray %s` has no format called `%s`\nIt has %s.", commands[command].name, text,
                choices);
}

static uint64_t parse_seed(const char *text) {
    char *end;
    errno = 0;
    uint64_t seed = strtoull(without_underscores(text), &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno)
        usage_error("--seed takes a whole number from 0 to %" PRIu64, UINT64_MAX);
    return seed;
}

static void add_rolls(Options *options, const char *text) {
    Words words = split_at_commas(text);
    int64_t *rolls = keep(calloc((size_t)(options->roll_count + words.count) + 1, sizeof *rolls));
    if (options->roll_count)
        memcpy(rolls, options->rolls, sizeof *rolls * (size_t)options->roll_count);
    for (int i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_hundred = strcmp(word, "00") == 0; // As a d100 shows it.
        rolls[options->roll_count++] =
            is_hundred ? 100 : whole_number(ROLLS, word, INT64_MIN, INT64_MAX);
    }
    options->rolls = rolls;
}

static void add_players(Options *options, const char *text) {
    Words players = split_at_commas(text);
    for (int i = 0; i < players.count; i++)
        words_add(&options->players, players.items[i]);
}

static void apply(Options *options, Option option, const char *value) {
    switch (option) {
    case SET:
        options->settings[options->setting_count++] = split_setting(SET, composed(value));
        break;
    case WITH: words_add(&options->house_rules, value); break;
    case ALLOW: words_add(&options->allowed, value); break;
    case SEED:
        options->seed = parse_seed(value);
        options->has_seed = true;
        break;
    case ROLLS: add_rolls(options, value); break;
    case FORMAT: options->format = parse_format(options->command, value); break;
    case QUIET: options->quiet = true; break;
    case SAVE_ROSTER: options->save_roster = value; break;
    case PLAYERS: add_players(options, composed(value)); break;
    case ORDERS: words_add(&options->orders, value); break;
    case BACK: options->turns_back = (int)whole_number(option, value, 1, INT32_MAX); break;
    case VIEW: options->view = composed(value); break;
    case SINCE: options->since = whole_number(option, value, 1, INT64_MAX); break;
    case EXACT: options->exact = true; break;
    case TRIALS: options->trials = whole_number(option, value, 1, INT64_C(1000000000000)); break;
    case JOBS: options->jobs = (int)whole_number(option, value, 1, MOST_JOBS); break;
    case VARY: add_variation(options, split_setting(VARY, composed(value))); break;
    case VERSUS: options->versus = value; break;
    case JOURNAL: options->journal = value; break;
    case MAX_STEPS: options->max_steps = whole_number(option, value, 1, INT64_MAX / 32); break;
    case MAX_MEMORY:
        options->max_memory = (size_t)whole_number(option, value, 1, 1 << 20) << 20;
        break;
    case OPTIMIZE: options->always_optimized = true; break;
    case NO_OPTIMIZE: options->unoptimized = true; break;
    case HELP: show_help(1 << options->command);
    default: show_version();
    }
}

static Command parse_command(const char *word) {
    for (Command command = COMMAND_RUN; command < COMMAND_COUNT; command++) {
        if (strcmp(word, commands[command].name) == 0) return command;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        show_help(ALL);
    if (strcmp(word, "--version") == 0) show_version();
    if (has_ending(word, ".fray"))
        usage_error("a command must come before the file\n"
                    "Write `fray run %s`, or `odds` or `play` in place of `run`.",
                    word);
    usage_error("there is no command called `%s`\n"
                "The commands are run, odds, play, check, test, rules and disasm; `fray --help` "
                "explains them.",
                word);
}

// `fray play war.journal` is short for `fray play --journal war.journal`.
static void take_lone_journal(Options *options) {
    bool takes_journal = includes(known[JOURNAL].commands, options->command);
    if (!takes_journal || options->journal || options->text || options->files.count != 1) return;
    if (!has_ending(options->files.items[0], ".journal")) return;
    options->journal = options->files.items[0];
    options->files.count = 0;
}

static void check_files(const Options *options) {
    Command command = options->command;
    const char *name = commands[command].name;
    int files = script_count(options);
    // The second operand of `fray rules` is a name.
    int most = command == COMMAND_RULES ? 2 : 1;
    if (files == 0 && options->journal && access(options->journal, F_OK) != 0)
        usage_error(
            "there is no journal at %s\nTo start a new game there, name its script as well.",
            options->journal);
    if (files == 0 && command == COMMAND_RULES)
        usage_error("`fray rules` needs a module or a script\nWrite `fray rules war_machine`.");
    if (files == 0 && !options->journal)
        usage_error("`fray %s` needs a script\nWrite `fray %s battle.fray`.", name, name);
    if (files > most && !includes(CHECK | TEST, command))
        usage_error("`fray %s` takes one script, so `%s` is one too many\n"
                    "House rules go after --with, and a value with spaces in it needs quotes.",
                    name, options->files.items[options->files.count - 1]);
    if (command == COMMAND_PLAY && files > 0 &&
        (options->text || strcmp(options->files.items[0], "-") == 0))
        usage_error("`fray play` needs its script in a file, to resume from");
}

static void check_combination(const Options *options) {
    if (options->exact && options->trials)
        usage_error("--exact and --trials cannot go together\n"
                    "Leave both out to get exact odds where they are affordable.");
    for (int i = 0; options->versus && i < options->house_rules.count; i++) {
        if (strcmp(options->house_rules.items[i], options->versus) == 0)
            usage_error("%s is after both --with and --versus, so it would be on both sides\n"
                        "Leave out the --with.",
                        options->versus);
    }
    if (options->view && (options->save_roster || options->quiet))
        usage_error(
            "--view cannot go with --%s, which is for the referee\nRun the script again for that.",
            options->quiet ? "quiet" : "save-roster");
    if ((options->orders.count || options->turns_back) && !options->journal)
        usage_error(
            "--%s needs the game's journal\nAdd `--journal war.journal`. The first turn starts it.",
            options->turns_back ? "back" : "orders");
    if (options->save_roster && !has_ending(options->save_roster, ".csv"))
        usage_error("--save-roster writes CSV, so the file's name must end in .csv");
}

// What getopt_long gives: these, a short option's letter, or FIRST_LONG plus an Option.
enum { OPERAND = 1, MISSING_VALUE = ':', UNKNOWN_OPTION = '?', FIRST_LONG = 256 };

static void apply_long(Options *options, Option option) {
    const char *name = commands[options->command].name;
    if (!includes(known[option].commands, options->command))
        usage_error("`fray %s` does not take --%s\n`fray %s --help` lists its options.", name,
                    known[option].name, name);
    apply(options, option, optarg);
}

// `word` is the one that getopt_long has just read.
static void take_word(Options *options, int found, const char *word) {
    const char *name = commands[options->command].name;
    switch (found) {
    case OPERAND: words_add(&options->files, optarg); break;
    case 'e': options->text = optarg; break;
    case 'h': apply_long(options, HELP); break;
    case MISSING_VALUE:
        usage_error("%s needs a value after it\n`fray %s --help` shows what it takes.", word, name);
    case UNKNOWN_OPTION:
        if (optopt > 0 && optopt < FIRST_LONG) word = formatted("-%c", optopt);
        usage_error("`%s` is not an option\n`fray %s --help` lists them.", word, name);
    default: apply_long(options, (Option)(found - FIRST_LONG));
    }
}

static void read_words(Options *options, int count, char **words) {
    struct option table[OPTION_COUNT + 1] = {0};
    for (int i = 0; i < OPTION_COUNT; i++) {
        int takes = known[i].argument ? required_argument : no_argument;
        table[i] = (struct option){known[i].name, takes, NULL, FIRST_LONG + i};
    }
    // The `-` keeps operands in their order, and the `:` leaves the messages to us.
    int found;
    while ((found = getopt_long(count, words, "-:e:h", table, NULL)) != -1)
        take_word(options, found, words[optind - 1]);
    // These follow a `--`.
    for (int i = optind; i < count; i++)
        words_add(&options->files, words[i]);
}

Options parse_options(int argc, char **argv) {
    if (argc < 2)
        usage_error("no command was given\nTry `fray run battle.fray`, or `fray --help`.");
    for (int i = 1; i < argc; i++) {
        if (!is_utf8(argv[i], strlen(argv[i]))) usage_error("`%s` is not UTF-8 text", argv[i]);
    }
    Options options = {.command = parse_command(argv[1]),
                       .settings = keep(calloc((size_t)argc, sizeof(FraySetting)))};
    read_words(&options, argc - 1, argv + 1);
    take_lone_journal(&options);
    check_files(&options);
    check_combination(&options);
    // A short seed is one that a person will copy.
    if (!options.has_seed && getrandom(&options.seed, sizeof(uint32_t), 0) < 0)
        options.seed = (uint64_t)getpid();
    return options;
}
