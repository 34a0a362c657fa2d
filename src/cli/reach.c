#define _GNU_SOURCE
#include "cli/reach.h"

#include "cli/host.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static Words named_scripts; // As they were typed.
static Words allowed;       // Resolved files and folders.

const char *resolved(const char *path) {
    char *real = realpath(path, NULL);
    return real ? keep(real) : NULL;
}

const char *folder_of(const char *path) { return dirname(formatted("%s", path)); }

static bool allow(const char *path) {
    const char *real = resolved(path);
    if (real) words_add(&allowed, real);
    return real != NULL;
}

static void name_script(const char *path) {
    if (has_ending(path, ".csv"))
        usage_error(
            "%s is a roster, not a script\nWrite a script that has `use \"%s\"`, and name that.",
            path, path);
    words_add(&named_scripts, path);
    if (has_ending(path, ".fray")) allow(path);
}

// A roster that is given as a param's value is looked for where the user is, and then beside the
// script.
static void name_value(const char *value, const char *folder) {
    size_t length = strlen(value);
    bool is_quoted = length >= 2 && value[0] == '"' && value[length - 1] == '"';
    const char *path = is_quoted ? formatted("%.*s", (int)length - 2, value + 1) : value;
    if (!has_ending(path, ".csv") || allow(path)) return;
    if (folder) allow(formatted("%s/%s", folder, path));
}

static void name_everything(const Options *options, const char *folder) {
    // After its script, `fray rules` takes a name and not a file.
    int scripts =
        options->command == COMMAND_RULES && options->files.count > 0 ? 1 : options->files.count;
    for (int i = 0; i < scripts; i++)
        name_script(options->files.items[i]);
    for (int i = 0; i < options->house_rules.count; i++)
        name_script(options->house_rules.items[i]);
    if (options->versus) name_script(options->versus);
    if (options->save_roster) allow(options->save_roster);
    for (int i = 0; i < options->setting_count; i++)
        name_value(options->settings[i].value, folder);
    for (int i = 0; i < options->variation_count; i++) {
        const Words *values = &options->variations[i].values;
        for (int k = 0; k < values->count; k++)
            name_value(values->items[k], folder);
    }
    for (int i = 0; i < options->allowed.count; i++) {
        if (!allow(options->allowed.items[i]))
            usage_error("--allow takes a folder, and there is none at %s",
                        options->allowed.items[i]);
    }
}

void set_reach(const Options *options, const char *folder) {
    // `check` and `test` may be given thousands of scripts, and all but the folder is the same for
    // each.
    static int named_count = -1;
    if (named_count < 0) {
        name_everything(options, folder);
        named_count = allowed.count;
    }
    allowed.count = named_count;
    if (folder) allow(folder);
}

bool is_named_script(const char *path) {
    for (int i = 0; i < named_scripts.count; i++) {
        if (strcmp(named_scripts.items[i], path) == 0) return true;
    }
    return false;
}

static bool is_within(const char *real, const char *place) {
    size_t length = strlen(place);
    if (strncmp(real, place, length) != 0) return false;
    bool is_root = length == 1;
    return is_root || real[length] == '/' || real[length] == '\0';
}

bool is_in_reach(const char *real, const char *asker) {
    for (int i = 0; i < allowed.count; i++) {
        if (is_within(real, allowed.items[i])) return true;
    }
    // A house rule that the user named has a folder of its own, which the script does not share.
    const char *own_folder = asker && is_named_script(asker) ? resolved(folder_of(asker)) : NULL;
    return own_folder && is_within(real, own_folder);
}
