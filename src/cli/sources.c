#define _GNU_SOURCE
#include "cli/sources.h"

#include "cli/csv.h"
#include "cli/files.h"
#include "cli/host.h"
#include "cli/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *reason_for_errno(void) {
    return errno == ENOENT ? "there is no such file" : strerror(errno);
}

// A script may name only real .fray and .csv files: not a link to something else, nor a pipe that
// would never end.
static const char *open_for_script(const char *path, const char *real, int *descriptor) {
    struct stat status;
    bool is_trusted = is_named_script(path);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | (is_trusted ? 0 : O_NONBLOCK));
    if (*descriptor < 0) return reason_for_errno();
    if (fstat(*descriptor, &status) != 0 || S_ISDIR(status.st_mode)) return "it is a folder";
    bool is_ordinary =
        S_ISREG(status.st_mode) && real && (has_ending(real, ".fray") || has_ending(real, ".csv"));
    return is_trusted || is_ordinary ? NULL : "it is not an ordinary .fray or .csv file";
}

static void take_text(Contents contents, const char **text, size_t *length) {
    keep(contents.bytes);
    bool holds_nul = strlen(contents.bytes) < contents.length;
    *text = holds_nul ? contents.bytes : composed(contents.bytes);
    *length = holds_nul ? contents.length : strlen(*text);
}

static FrayFile read_file(const char *path, const char *real) {
    int descriptor;
    Contents contents = {0};
    FrayFile file = {.identity = real, .problem = open_for_script(path, real, &descriptor)};
    if (!file.problem && !read_all(descriptor, &contents)) file.problem = strerror(errno);
    if (descriptor >= 0) close(descriptor);
    if (file.problem) return file;
    take_text(contents, &file.text, &file.length);
    if (has_ending(path, ".csv")) read_csv(&file);
    return file;
}

typedef struct Loaded {
    const char *path;
    FrayFile file;
    struct Loaded *next;
} Loaded;

// Each file is read once, so every case of a --vary sees the same text.
static FrayFile read_once(const char *path, const char *real) {
    static Loaded *all;
    for (const Loaded *loaded = all; loaded; loaded = loaded->next) {
        if (strcmp(loaded->path, path) == 0) return loaded->file;
    }
    Loaded *loaded = keep(malloc(sizeof *loaded));
    *loaded = (Loaded){formatted("%s", path), read_file(path, real), all};
    all = loaded;
    return loaded->file;
}

void load_for_script(void *context, const char *path, FrayFile *file) {
    (void)context;
    const char *real = resolved(path);
    if (!real && !is_named_script(path)) {
        *file = (FrayFile){.problem = reason_for_errno()};
    } else if (is_named_script(path) || is_in_reach(real, file->asker)) {
        *file = read_once(path, real);
    } else {
        // It may be a link that leads out, and then it is the folder at the far end that must be
        // allowed.
        const char *folder = folder_of(real);
        const char *near_folder = resolved(folder_of(path));
        if (near_folder && strcmp(near_folder, folder) == 0) folder = folder_of(path);
        *file =
            (FrayFile){.identity = real,
                       .problem = formatted("it is outside the script's own folder\n"
                                            "If you trust the script with it, add `--allow %s`.",
                                            for_shell(folder))};
    }
}

FraySource source_for(const Options *options, int index) {
    FraySource source = {.house_rules = options->house_rules.items,
                         .house_rule_count = options->house_rules.count,
                         .settings = options->settings,
                         .setting_count = options->setting_count,
                         .max_steps = options->max_steps,
                         .max_memory = options->max_memory,
                         .unoptimized = options->unoptimized,
                         .always_optimized = options->always_optimized};
    const char *folder = ".";
    if (options->text && index == options->files.count) {
        source.path = "-e";
        source.text = composed(options->text);
        source.length = strlen(source.text);
        source.report_expression = true;
    } else if (options->files.count == 0) {
        folder = NULL;
    } else if (strcmp(options->files.items[index], "-") == 0) {
        Contents contents;
        if (!read_all(STDIN_FILENO, &contents))
            usage_error("cannot read standard input: %s", strerror(errno));
        source.path = "stdin";
        take_text(contents, &source.text, &source.length);
    } else {
        source.path = options->files.items[index];
        folder = folder_of(source.path);
    }
    set_reach(options, folder);
    return source;
}

void add_journal(const Options *options, FraySource *source) {
    if (!options->journal) return;
    Contents contents;
    int descriptor = open(options->journal, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || !read_all(descriptor, &contents)) {
        complain("cannot read %s: %s\nA journal is made by `fray play`.", options->journal,
                 strerror(errno));
        exit(EXIT_SCRIPT);
    }
    close(descriptor);
    source->journal = keep(contents.bytes);
    source->journal_length = contents.length;
    source->journal_path = options->journal;
}

FrayOrders orders_for(const char *argument) {
    FrayOrders orders = {.path = argument};
    // It is always a side that comes before an `=`, so that no name of a file can get a player's
    // orders trusted. A file that has one in its name is written with its folder.
    size_t side_length = strcspn(argument, "=/");
    if (argument[side_length] == '=') {
        orders.side = composed(formatted("%.*s", (int)side_length, argument));
        orders.path = argument + side_length + 1;
    }
    Contents contents;
    int descriptor = open(orders.path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || !read_all(descriptor, &contents)) {
        complain("cannot read %s: %s\nFor a turn with no orders, give an empty file.", orders.path,
                 reason_for_errno());
        exit(EXIT_SCRIPT);
    }
    close(descriptor);
    take_text(contents, &orders.text, &orders.length);
    return orders;
}

const char *title_for(const FraySource *source) {
    const char *path = source->path ? source->path : source->journal_path;
    if (source->text || !path) return "Fray";
    char *name = basename(formatted("%s", path));
    char *dot = strrchr(name, '.');
    if (dot && dot > name) *dot = '\0';
    return name;
}

static const char WAY_TO_CHANGE_ARMIES[] = "During a game, put new armies in a second roster, and "
                                           "change a figure with a line at the end of the script.";

Words notes_on_kept_files(const FraySource *source, const FrayScript *script) {
    Words notes = {0};
    FrayUsedFile file;
    for (int i = 0; source->path && fray_used_file(script, i, &file); i++) {
        if (!file.from_journal) continue;
        words_add(&notes, formatted("Using the journal's copy of %s, as the game was played with "
                                    "it. The file has changed, or cannot be read from here.",
                                    file.path));
        if (file.difference)
            words_add(&notes, formatted("As it now is, it would change the past. %s\n%s",
                                        file.difference, WAY_TO_CHANGE_ARMIES));
    }
    return notes;
}

const char *advice_on_edit(const Options *options, const FrayScript *script, const char *journal) {
    if (!script || !fray_is_edited(script) || script_count(options) == 0) return NULL;
    const char *on_rosters = "";
    FrayUsedFile file;
    for (int i = 0; fray_used_file(script, i, &file); i++) {
        if (file.is_roster && file.is_edited)
            on_rosters = formatted("%s is not as it was when the game began. %s\n", file.path,
                                   WAY_TO_CHANGE_ARMIES);
    }
    return formatted("%sFor the game as it was played, without the edit:  fray %s %s%s", on_rosters,
                     command_name(options->command),
                     has_ending(journal, ".journal") ? "" : "--journal ", for_shell(journal));
}
