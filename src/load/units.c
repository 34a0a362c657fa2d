#include "load/units.h"

#include "base/limits.h"
#include "load/standard_files.h"
#include "syntax/parse.h"

static void follow_uses(Loader *loader, Unit *unit);

static PRINTF(3) void give_up(Loader *loader, Span place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_vformat(loader->problems, place, format, arguments);
    va_end(arguments);
    loader->failed = true;
}

// ---- Sources ----

Source *source_new(Loader *loader, SourceKind kind, const char *name, const char *text,
                   int length) {
    int number = loader->source_count++;
    Source *source = NEW(loader->arena, Source);
    *source = (Source){.kind = kind,
                       .number = number,
                       .module = number,
                       .name = name,
                       .text = text,
                       .length = length};
    return source;
}

Span setting_span(Loader *loader, const char *option, const char *text) {
    int length = text_length(text);
    Source *source =
        source_new(loader, SOURCE_SETTING, option, text_clone(loader->arena, text), length);
    return (Span){source, 0, length};
}

// ---- Units ----

static bool overrides_resolve(const Unit *unit) {
    EACH_NODE (node, unit->tree->items) {
        if (node->kind == NODE_RULE && node->overrides && text_equal(node->name, "resolve"))
            return true;
    }
    return false;
}

static bool changes_rules(const Unit *unit) {
    EACH_NODE (node, unit->tree->items) {
        if (node->overrides || node->automatic || node->kind == NODE_HOOK) return true;
    }
    return false;
}

static bool is_standard_system(const Source *source) {
    return source->kind == SOURCE_LIBRARY && !source->house_rule;
}

// The first file to supply `resolve` is the rule system, and a later one is a house rule on top of
// it.
static void note_system(Loader *loader, const Unit *unit) {
    if (!overrides_resolve(unit)) return;
    if (!loader->system) {
        loader->system = unit->source;
        unit->source->house_rule = false;
    } else if (is_standard_system(unit->source) && loader->system->kind == SOURCE_LIBRARY) {
        give_up(loader, unit->place,
                "this brings in a second rule system, %s, and the script already uses %s\n"
                "A script uses one system: take out one `use`, or put each battle in a script of "
                "its own.",
                source_basename(unit->source), source_basename(loader->system));
    }
}

// It is entered in `known` before its own `use` lines are followed, so that files can use each
// other.
static Unit *add_unit(Loader *loader, Map *known, const char *identity, Unit blank) {
    Unit *unit = arena_copy(loader->arena, &blank, sizeof blank);
    Source *source = unit->source;
    map_set(loader->arena, known, identity, unit);
    unit->tree = parse_source(loader->arena, source, loader->problems, &loader->doubtful);
    if (!unit->tree) {
        loader->failed = true;
        return unit;
    }
    follow_uses(loader, unit);
    bool is_used_by_script = source->kind == SOURCE_SCRIPT && unit->place.source;
    source->house_rule |= unit->added || (is_used_by_script && changes_rules(unit));
    note_system(loader, unit);
    PUSH(loader->arena, loader->units, unit);
    return unit;
}

// ---- The standard modules ----

const char *standard_module(int index) { return standard_files[index].name; }

static const StandardFile *standard_file(const char *name) {
    for (const StandardFile *file = standard_files; file->name; file++) {
        if (text_equal(file->name, name)) return file;
    }
    return NULL;
}

// The files of a module, such as `core` and `core.battles`, share their private names. They go by
// the number of whichever was loaded first.
static void join_module(Loader *loader, Source *source, const char *name) {
    int entry = map_intern(loader->arena, &loader->module_sources, name, (int)strcspn(name, "."));
    void **first = &loader->module_sources.items[entry].value;
    if (!*first) *first = source;
    source->module = ((const Source *)*first)->number;
}

static Unit *load_standard(Loader *loader, const StandardFile *file, Span place) {
    Unit *known = map_get(&loader->modules, file->name);
    if (known) return known;
    Source *source = source_new(loader, SOURCE_LIBRARY, file->path, file->text, file->length);
    source->house_rule = text_starts(file->name, "house.");
    if (!source->house_rule) join_module(loader, source, file->name);
    return add_unit(loader, &loader->modules, file->name,
                    (Unit){source, .module = file->name, .place = place});
}

// ---- The user's files ----

static bool is_within_limits(Loader *loader, const UsedFile *file, Span place) {
    loader->source_bytes += file_size(&file->copy.contents);
    if (loader->source_bytes > MAX_SOURCE_BYTES) {
        give_up(loader, place, "the script and its files are larger than the limit of %d MB",
                MAX_SOURCE_BYTES >> 20);
        return false;
    }
    if (loader->first_keys.count >= MAX_FILES) {
        give_up(loader, place, "a script can use no more than the limit of %d files", MAX_FILES);
        return false;
    }
    return true;
}

// Adds it to the list of those used, and gives its identity. NULL if it is one too many or too
// large.
static const char *admit(Loader *loader, UsedFile file, Span place) {
    const char *identity = file.copy.contents.identity ? file.copy.contents.identity : file.path;
    const char *first_key = map_get(&loader->first_keys, identity);
    if (!first_key && !is_within_limits(loader, &file, place)) return NULL;
    if (!first_key) map_set(loader->arena, &loader->first_keys, identity, (void *)file.copy.key);

    // A file that is reached by a second path is listed under that key too, as the same file.
    if (map_get(&loader->keys, file.copy.key)) return identity;
    map_set(loader->arena, &loader->keys, file.copy.key, loader);
    file.copy.same_as = first_key;
    PUSH(loader->arena, loader->files, file);
    return identity;
}

const char *load_file(Loader *loader, const FileName *name, bool is_roster, Span place,
                      UsedFile *file) {
    *file = fetch_file(loader->arena, loader->host, loader->plan, name, is_roster);
    const char *problem = file->copy.contents.problem;
    if (!problem) return admit(loader, *file, place);
    give_up(loader, place, "cannot read %s: %s", name->path, problem);
    return NULL;
}

static Unit *add_script(Loader *loader, const char *identity, const FrayFile *contents,
                        Unit blank) {
    Unit *known = map_get(&loader->scripts, identity);
    if (known) return known;
    blank.source =
        source_new(loader, SOURCE_SCRIPT, blank.name.path, contents->text, (int)contents->length);
    return add_unit(loader, &loader->scripts, identity, blank);
}

static Unit *load_script(Loader *loader, const FileName *name, Span place, bool added) {
    UsedFile file;
    const char *identity = load_file(loader, name, false, place, &file);
    if (!identity) return NULL;
    return add_script(loader, identity, &file.copy.contents,
                      (Unit){.name = *name, .added = added, .place = place});
}

static const FileName *name_of_source(const Loader *loader, const Source *source) {
    EACH (unit, loader->units) {
        if ((*unit)->source == source && source->kind == SOURCE_SCRIPT) return &(*unit)->name;
    }
    return &loader->plan->script;
}

FileName roster_file_name(Loader *loader, const Node *use, const Node *path) {
    const LoadPlan *plan = loader->plan;
    const Source *writer = path->span.source;
    FileName beside =
        name_beside(loader->arena, name_of_source(loader, use->span.source), path->name);
    // Whoever wrote the path is the one who asks. Otherwise a script could read a house rule's
    // folder by overriding its param.
    beside.asker = name_of_source(loader, writer)->asker;
    if (writer->kind != SOURCE_SETTING) return beside;

    // A path from the command line starts where the user was, if there is such a file, since that
    // is where --save-roster would have put it.
    FileName typed = {path->name, path->name, beside.asker};
    if (writer->from_journal) {
        typed = name_from_journal(loader->arena, &plan->script, path->name);
        if (file_set_find(plan->kept, typed.key)) return typed;
        if (file_set_find(plan->kept, beside.key)) return beside;
    }
    return file_exists(loader->host, &typed) ? typed : beside;
}

// ---- Following `use` ----

// NULL for a roster, or for the name of a param that holds one's path.
static Unit *load_used(Loader *loader, const Unit *user, const Node *use) {
    Span place = user->source->kind == SOURCE_LIBRARY ? user->place : use->span;
    if (!use->label) {
        const StandardFile *module = standard_file(use->name);
        return module ? load_standard(loader, module, place) : NULL;
    }
    const char *path = use->label->name;
    if (text_ends(path, ".fray")) {
        FileName name = name_beside(loader->arena, &user->name, path);
        return load_script(loader, &name, place, user->added);
    }
    if (standard_file(path))
        give_up(loader, place, "a standard module's name takes no quotes\nWrite `use %s`.", path);
    return NULL;
}

static void follow_uses(Loader *loader, Unit *unit) {
    EACH_NODE (node, unit->tree->items) {
        Unit *used = node->kind == NODE_USE ? load_used(loader, unit, node) : NULL;
        if (used) map_set_pointer(loader->arena, &loader->uses, node, used);
    }
}

// For a script that the host has given as text, and not as a path.
static Unit *load_text(Loader *loader, const char *text, size_t length) {
    const FileName *name = &loader->plan->script;
    UsedFile file = {{.key = name->key, .contents = {text, length}}, name->path};
    // One that is too large is about to be refused, and is not worth copying.
    if (length <= MAX_SOURCE_BYTES)
        file.copy.contents = script_contents(loader->arena, text, length);
    const char *identity = admit(loader, file, (Span){0});
    return identity ? add_script(loader, identity, &file.copy.contents, (Unit){.name = *name})
                    : NULL;
}

static Unit *load_main(Loader *loader) {
    const LoadPlan *plan = loader->plan;
    if (plan->source.text) return load_text(loader, plan->source.text, plan->source.length);
    if (!standard_file(plan->script.path))
        return load_script(loader, &plan->script, (Span){0}, false);
    const char *text = text_format(loader->arena, "use %s", plan->script.path);
    return load_text(loader, text, strlen(text));
}

static void load_house_rule(Loader *loader, int number) {
    const FileName *name = &loader->plan->house_rules.items[number];
    Span option = setting_span(loader, loader->plan->source.house_rule_origins[number], name->path);
    const StandardFile *module = standard_file(name->key);
    if (module)
        load_standard(loader, module, option);
    else
        load_script(loader, name, option, true);
}

Loader *load_units(Arena *arena, const FrayHost *host, const LoadPlan *plan, Problems *problems,
                   const char *extra) {
    Loader *loader = NEW(arena, Loader);
    *loader = (Loader){.arena = arena, .host = host, .plan = plan, .problems = problems};
    loader->core = load_standard(loader, standard_file("core"), (Span){0});
    assert(loader->core->source->module == CORE_MODULE);
    if (extra) load_standard(loader, standard_file(extra), (Span){0});
    loader->script = load_main(loader);
    for (int i = 0; i < plan->source.house_rule_count; i++)
        load_house_rule(loader, i);
    return loader;
}
