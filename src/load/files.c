#include "load/files.h"

#include "base/limits.h"

// ---- Copies ----

void file_set_add(Arena *arena, FileSet *set, const FileCopy *copy) {
    map_set(arena, &set->by_key, copy->key, arena_copy(arena, copy, sizeof *copy));
}

const FileCopy *file_set_find(const FileSet *set, const char *key) {
    return map_get(&set->by_key, key);
}

static bool same_lines(const char *a, const char *b) {
    while (*a || *b) {
        size_t length = strcspn(a, "\r\n");
        if (strcspn(b, "\r\n") != length || memcmp(a, b, length) != 0) return false;
        a = text_next_line(a);
        b = text_next_line(b);
    }
    return true;
}

static bool same_cells(FrayGrid a, FrayGrid b) {
    if (a.count != b.count) return false;
    for (int row = 0; row < a.count; row++) {
        if (a.rows[row].count != b.rows[row].count) return false;
        for (int i = 0; i < a.rows[row].count; i++) {
            if (!text_equal(a.rows[row].cells[i], b.rows[row].cells[i])) return false;
        }
    }
    return true;
}

bool file_set_has(const FileSet *set, const FileCopy *copy) {
    const FileCopy *found = file_set_find(set, copy->key);
    if (found && found->same_as && copy->same_as) return text_equal(found->same_as, copy->same_as);
    if (!found || found->same_as || copy->same_as || found->is_roster != copy->is_roster)
        return false;
    const FrayFile *ours = &found->contents;
    const FrayFile *theirs = &copy->contents;
    if (!copy->is_roster) return same_lines(ours->text, theirs->text);
    return ours->separator == theirs->separator && ours->windows_style == theirs->windows_style &&
           same_cells(ours->grid, theirs->grid);
}

// ---- Names ----

static const char *without_dot_folders(const char *path) {
    while (text_starts(path, "./"))
        path += strlen("./");
    return path;
}

static const char *path_beside(Arena *arena, const char *file, const char *path) {
    if (path[0] == '/') return path;
    return text_format(arena, "%.*s%s", folder_length(file), file, without_dot_folders(path));
}

FileName name_beside(Arena *arena, const FileName *from, const char *path) {
    return (FileName){path_beside(arena, from->path, path), path_beside(arena, from->key, path),
                      from->asker};
}

// The way to `path` from the folder of `file`, where both start from one place. NULL if their text
// does not show it.
static const char *path_from(Arena *arena, const char *file, const char *path) {
    file = without_dot_folders(file);
    path = without_dot_folders(path);
    int folder = folder_length(file);
    if ((file[0] == '/') != (path[0] == '/')) return NULL;
    if (strncmp(file, path, (size_t)folder) == 0) return path + folder;
    if (path[0] == '/' || strstr(file, "../")) return NULL;
    Buffer way = {.arena = arena};
    for (int i = 0; i < folder; i++) {
        if (file[i] == '/') buffer_add(&way, "../");
    }
    buffer_add(&way, path);
    return way.items;
}

FileName name_from_journal(Arena *arena, const FileName *script, const char *path) {
    int folder = folder_length(script->path);
    bool has_moved = folder != folder_length(script->key) ||
                     strncmp(script->path, script->key, (size_t)folder) != 0;
    const char *way = has_moved ? path_from(arena, script->key, path) : NULL;
    return (FileName){way ? path_beside(arena, script->path, way) : path, path, script->path};
}

// ---- Reading ----

static FrayFile ask_host(const FrayHost *host, const FileName *name) {
    if (!host->load) return (FrayFile){.problem = "only the standard modules can be used here"};
    FrayFile file = {.asker = name->asker};
    host->load(host->context, name->path, &file);
    return file;
}

bool file_exists(const FrayHost *host, const FileName *name) {
    FrayFile file = ask_host(host, name);
    return !file.problem || (file.identity && *file.identity);
}

size_t file_size(const FrayFile *contents) {
    size_t bytes = contents->length;
    for (int row = 0; row < contents->grid.count; row++) {
        const FrayRow *cells = &contents->grid.rows[row];
        for (int i = 0; i < cells->count; i++)
            bytes += strlen(cells->cells[i]) + 1;
    }
    return bytes;
}

FrayFile script_contents(Arena *arena, const char *text, size_t length) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (length < mark || memcmp(text, BYTE_ORDER_MARK, mark) != 0) mark = 0;
    return (FrayFile){.text = text_copy(arena, text + mark, (int)(length - mark)),
                      .length = length - mark};
}

static FrayFile roster_contents(Arena *arena, const FrayFile *file) {
    FrayRow *rows = NEW_ARRAY(arena, FrayRow, file->grid.count);
    for (int row = 0; row < file->grid.count; row++) {
        const FrayRow *theirs = &file->grid.rows[row];
        const char **cells = NEW_ARRAY(arena, const char *, theirs->count);
        for (int i = 0; i < theirs->count; i++)
            cells[i] = *theirs->cells[i] ? text_clone(arena, theirs->cells[i]) : "";
        rows[row] = (FrayRow){cells, theirs->count};
    }
    return (FrayFile){.grid = {rows, file->grid.count},
                      .separator = (char)(file->separator ? file->separator : ','),
                      .windows_style = file->windows_style};
}

// A kept copy has its first key for an identity, so that it is still used once however it is
// reached.
static UsedFile from_journal(const FileCopy *kept, const FileName *name) {
    UsedFile used = {*kept, name->path, true};
    used.copy.key = name->key;
    used.copy.contents.identity = kept->key;
    return used;
}

UsedFile fetch_file(Arena *arena, const FrayHost *host, const LoadPlan *plan, const FileName *name,
                    bool is_roster) {
    const FileCopy *kept = file_set_find(plan->kept, name->key);
    if (kept && kept->same_as) kept = file_set_find(plan->kept, kept->same_as);
    if (kept && (kept->same_as || kept->is_roster != is_roster)) kept = NULL;
    bool prefers_kept =
        plan->kept_use == KEPT_ALWAYS || (plan->kept_use == KEPT_ROSTERS_TOO && is_roster);
    if (kept && prefers_kept) return from_journal(kept, name);

    FrayFile file = ask_host(host, name);
    // A script that cannot be found has more likely been mistyped than lost, so it is not quietly
    // replaced.
    if (file.problem && kept && name != &plan->script) return from_journal(kept, name);

    // What the host gives lasts only until it is asked again. One that is too large is about to be
    // refused.
    UsedFile used = {{name->key, is_roster, file}, name->path, false};
    if (file.problem || file_size(&file) > MAX_SOURCE_BYTES) return used;
    used.copy.contents = is_roster
                             ? roster_contents(arena, &file)
                             : script_contents(arena, file.text ? file.text : "", file.length);
    if (file.identity) used.copy.contents.identity = text_clone(arena, file.identity);
    return used;
}
