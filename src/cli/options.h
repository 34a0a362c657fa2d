// The command line.
#pragma once

#include "cli/words.h"
#include "fray/fray.h"

enum { MOST_VARIED = 2 };
enum { EXIT_SCRIPT = 1, EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

typedef enum {
    COMMAND_RUN,
    COMMAND_ODDS,
    COMMAND_PLAY,
    COMMAND_CHECK,
    COMMAND_TEST,
    COMMAND_RULES,
    COMMAND_DISASM,
    COMMAND_COUNT
} Command;
typedef enum { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_HTML, FORMAT_JSON, FORMAT_CSV } Format;

// One --vary.
typedef struct {
    const char *name;
    Words values;
} Variation;

typedef struct {
    Command command;
    Words files, house_rules, players, allowed, orders;
    const char *text; // Of -e.
    FraySetting *settings;
    int setting_count;
    uint64_t seed;
    bool has_seed, quiet, exact, unoptimized, always_optimized;
    int64_t *rolls;
    int roll_count;
    Format format;
    const char *save_roster, *journal, *versus, *view;
    int64_t since;
    int turns_back;
    int64_t trials, max_steps;
    int jobs;
    size_t max_memory;
    Variation variations[MOST_VARIED];
    int variation_count;
} Options;

// It exits if the command line is at fault, or asks only for help.
Options parse_options(int argc, char **argv);
static inline int script_count(const Options *options) {
    return options->files.count + (options->text != NULL);
}
const char *command_name(Command command);
__attribute__((format(printf, 1, 2))) _Noreturn void usage_error(const char *format, ...);
