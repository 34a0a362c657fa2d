// Follows `use` from file to file, and puts the files in the order in which their overrides apply.
#include "base/limits.h"
#include "check/checker.h"
#include "load/standard_files.h"
#include "syntax/parse.h"

static void follow_uses(Checker *checker, Unit *unit);

Source *source_new(Checker *checker, SourceKind kind, const char *name, const char *text, int length) {
    Source *source = NEW(checker->arena, Source);
    *source = (Source){.kind = kind, .number = checker->source_count++, .name = name, .text = text, .length = length};
    return source;
}

static void give_up(Checker *checker, Span place, const char *message) {
    refuse(checker, place, "%s", message);
    checker->hopeless = true;
}

static const StandardFile *standard_file(const char *name) {
    const StandardFile *file = standard_files;
    while (file->name && !text_equal(file->name, name)) file++;
    return file->name ? file : NULL;
}

const char *standard_module(int index) { return standard_files[index].name; }
bool is_standard_module(const char *name) { return standard_file(name) != NULL; }

static bool overrides_resolve(const Unit *unit) {
    EACH_NODE (node, unit->tree->items) {
        if (node->kind == NODE_RULE && node->overrides && text_equal(node->name, "resolve")) return true;
    }
    return false;
}

static bool changes_rules(const Unit *unit) {
    EACH_NODE (node, unit->tree->items) {
        if (node->overrides || node->automatic || node->kind == NODE_HOOK) return true;
    }
    return false;
}

// The first file to supply `resolve` is the rule system, and a later one is a house rule on top of it.
static void note_system(Checker *checker, Unit *unit, Span place) {
    Source *source = unit->source;
    if (!overrides_resolve(unit)) return;
    if (!checker->system) {
        checker->system = source;
        source->house_rule = false;
    } else if (source->kind == SOURCE_LIBRARY && !source->house_rule && checker->system->kind == SOURCE_LIBRARY) {
        give_up(checker, place,
                text_format(checker->arena,
                            "this brings in a second rule system, %s, and the script already uses %s\n"
                            "A script uses one system: take out one `use`, or put each battle in a script of its own.",
                            source_basename(source), source_basename(checker->system)));
    }
}

static Unit *add_unit(Checker *checker, Source *source, FileName name, const char *identity, Span place, bool added) {
    Unit *unit = NEW(checker->arena, Unit);
    *unit = (Unit){.source = source, .name = name, .added = added, .place = place};
    map_set(checker->arena, &checker->loaded, identity, unit);
    unit->tree = parse_source(checker->arena, source, checker->problems, &checker->doubtful);
    checker->hopeless |= !unit->tree;
    if (!unit->tree) return unit;
    follow_uses(checker, unit);
    source->house_rule |= added || (source->kind == SOURCE_SCRIPT && place.source && changes_rules(unit));
    note_system(checker, unit, place);
    PUSH(checker->arena, checker->model.units, unit);
    return unit;
}

static Unit *load_standard(Checker *checker, const StandardFile *file, Span place) {
    Unit *unit = map_get(&checker->loaded, file->name);
    if (unit) return unit;
    Source *source = source_new(checker, SOURCE_LIBRARY, file->path, file->text, file->length);
    source->house_rule = text_starts(file->name, "house.");
    unit = add_unit(checker, source, (FileName){0}, file->name, place, false);
    unit->module = file->name;
    return unit;
}

static bool within_limits(Checker *checker, size_t bytes, Span place) {
    checker->source_bytes += bytes;
    if (checker->source_bytes > MAX_SOURCE_BYTES)
        give_up(checker, place,
                text_format(checker->arena, "the script and its files are larger than the limit of %d MB",
                            MAX_SOURCE_BYTES >> 20));
    else if (++checker->file_count > MAX_FILES)
        give_up(checker, place,
                text_format(checker->arena, "a script can use no more than the limit of %d files", MAX_FILES));
    else
        return true;
    return false;
}

// Gives the file's identity, or NULL if it is one too many or too large.
static const char *admit(Checker *checker, const UsedFile *file, Span place) {
    const FrayFile *contents = &file->copy.contents;
    const char *identity = text_format(checker->arena, "file %s", contents->identity ? contents->identity : file->path);
    if (!map_get(&checker->loaded, identity) && !within_limits(checker, file_size(contents), place)) return NULL;
    return identity;
}

// A file that is reached by a second path is noted under that key too, as the same file.
static void note_use(Checker *checker, UsedFile file, const char *identity) {
    const char *noted = text_format(checker->arena, "key %s", file.copy.key);
    if (map_get(&checker->loaded, noted)) return;
    map_set(checker->arena, &checker->loaded, noted, checker);
    const char *first_key_of = text_format(checker->arena, "first key of %s", identity);
    file.copy.same_as = map_get(&checker->loaded, first_key_of);
    if (!file.copy.same_as) map_set(checker->arena, &checker->loaded, first_key_of, (void *)file.copy.key);
    PUSH(checker->arena, checker->model.files, file);
}

const char *load_file(Checker *checker, const FileName *name, bool is_roster, Span place, UsedFile *file) {
    *file = fetch_file(checker->arena, checker->host, checker->plan, name, is_roster);
    const char *problem = file->copy.contents.problem;
    if (problem) {
        give_up(checker, place, text_format(checker->arena, "cannot read %s: %s", name->path, problem));
        return NULL;
    }
    const char *identity = admit(checker, file, place);
    if (identity) note_use(checker, *file, identity);
    return identity;
}

static const FileName *name_of_source(const Checker *checker, const Source *source) {
    EACH (unit, checker->model.units) {
        if ((*unit)->source == source && source->kind == SOURCE_SCRIPT) return &(*unit)->name;
    }
    return &checker->plan->script;
}

FileName roster_file_name(Checker *checker, const Node *use, const Node *path) {
    const LoadPlan *plan = checker->plan;
    const Source *writer = path->span.source;
    FileName beside = name_beside(checker->arena, name_of_source(checker, use->span.source), path->name);
    // Whoever wrote the path is the one who asks, or a script could read a house rule's folder by overriding its param.
    beside.asker = name_of_source(checker, writer)->asker;
    if (writer->kind != SOURCE_SETTING) return beside;

    // A path from the command line starts where the user was, like the one that it was saved to, if it is there.
    FileName typed = {path->name, path->name, beside.asker};
    if (writer->from_journal) typed = name_from_journal(checker->arena, &plan->script, path->name);
    if (writer->from_journal && file_set_find(plan->kept, typed.key)) return typed;
    if (writer->from_journal && file_set_find(plan->kept, beside.key)) return beside;
    return file_exists(checker->host, &typed) ? typed : beside;
}

static Unit *add_script(Checker *checker, const FileName *name, const UsedFile *file, const char *identity, Span place,
                        bool added) {
    const FrayFile *contents = &file->copy.contents;
    Source *source = source_new(checker, SOURCE_SCRIPT, name->path, contents->text, (int)contents->length);
    return add_unit(checker, source, *name, identity, place, added);
}

static Unit *load_script(Checker *checker, const FileName *name, Span place, bool added) {
    UsedFile file;
    const char *identity = load_file(checker, name, false, place, &file);
    if (!identity) return NULL;
    Unit *unit = map_get(&checker->loaded, identity);
    return unit ? unit : add_script(checker, name, &file, identity, place, added);
}

// What is left for later is a roster, or a param that names one.
static void follow_uses(Checker *checker, Unit *unit) {
    EACH_NODE (use, unit->tree->items) {
        if (use->kind != NODE_USE) continue;
        Span place = unit->source->kind == SOURCE_LIBRARY ? unit->place : use->span;
        const char *path = use->label ? use->label->name : NULL;
        Unit *used = NULL;
        if (!path && standard_file(use->name)) {
            used = load_standard(checker, standard_file(use->name), place);
        } else if (path && text_ends(path, ".fray")) {
            FileName name = name_beside(checker->arena, &unit->name, path);
            used = load_script(checker, &name, place, unit->added);
        } else if (path && standard_file(path)) {
            give_up(checker, place,
                    text_format(checker->arena, "a standard module's name takes no quotes\nWrite `use %s`.", path));
        }
        if (used) map_set_pointer(checker->arena, &checker->uses, use, used);
    }
}

static Unit *load_main(Checker *checker) {
    const FileName *name = &checker->plan->script;
    const char *text = checker->request->text;
    size_t length = checker->request->length;
    if (!text && !standard_file(name->path)) return load_script(checker, name, (Span){0}, false);
    if (!text) {
        text = text_format(checker->arena, "use %s", name->path);
        length = strlen(text);
    }
    UsedFile file = {{.key = name->key, .contents = {text, length}}, name->path};
    const char *identity = admit(checker, &file, (Span){0});
    if (!identity) return NULL;
    file.copy.contents = script_contents(checker->arena, text, length);
    note_use(checker, file, identity);
    return add_script(checker, name, &file, identity, (Span){0}, false);
}

void load_units(Checker *checker, const char *extra) {
    checker->core = load_standard(checker, standard_file("core"), (Span){0});
    if (extra) load_standard(checker, standard_file(extra), (Span){0});
    checker->script = load_main(checker);
    for (int i = 0; i < checker->request->house_rule_count; i++) {
        const FileName *name = &checker->plan->house_rules.items[i];
        Span option = setting_span(checker, checker->request->house_rule_origins[i], name->path);
        if (standard_file(name->key))
            load_standard(checker, standard_file(name->key), option);
        else
            load_script(checker, name, option, true);
    }
}

Span setting_span(Checker *checker, const char *option, const char *text) {
    int length = text_length(text);
    return (Span){source_new(checker, SOURCE_SETTING, option, text_clone(checker->arena, text), length), 0, length};
}
