// Rosters, from a CSV file's bytes to a saved roster. Whatever is saved must read back, and save as
// the same again.
#include "cli/csv.h"
#include "cli/host.h"
#include "fuzzing.h"

#include <stdlib.h>

static const char SCRIPT[] =
    "use war_machine\nuse campaign\nrecord Debt { to: Army, gold = 0%, notes: [Text] = [] }\n"
    "extend army { debts: [Debt] = [], grid: [[Int]] = [], motto = \"Onward\", due: Day = 0 }\n"
    "let ford = new Place \"Ford\"\nuse \"forces.csv\"\n";

static void load(void *text, const char *path, FrayFile *file) {
    (void)path;
    *file = (FrayFile){text, strlen(text), .identity = NULL};
    read_csv(file);
}

static void save(void *saved, const FrayEvent *event) {
    size_t length;
    if (event->kind == FRAY_EVENT_ROSTER) *(char **)saved = roster_csv(event, &length);
}

static char *read_and_save(char *text) {
    FrayHost reader = {text, .load = load, .diagnose = show_diagnostic};
    FraySource source = small_source(SCRIPT, strlen(SCRIPT));
    source.max_steps = 0;
    FrayScript *script;
    char *saved = NULL;
    if (fray_compile(&reader, &source, &script) == FRAY_OK)
        fray_run(script,
                 &(FrayRun){.quiet = true, .roster = true, .context = &saved, .event = save});
    fray_script_free(script);
    return saved;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = checked(calloc(size + 1, 1));
    char *first = read_and_save(size ? memcpy(text, data, size) : text);
    char *second = first ? read_and_save(first) : NULL;
    if (first && (!second || strcmp(first, second) != 0)) __builtin_trap();
    free(text);
    free(first);
    free(second);
    free_kept();
    return 0;
}
