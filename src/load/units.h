// Finds and parses a script's files, by following `use` from one to the next.
#pragma once

#include "load/files.h"
#include "syntax/tree.h"

// One file of Fray source.
typedef struct {
    Source *source;
    FileName name;
    const char *module; // Its name after `use`, if it is a standard one.
    Node *tree;
    bool added; // It is a house rule from outside the script, or is used by one.
    Span place; // The user's `use` that brought it in.
} Unit;

typedef struct {
    Arena *arena;
    const FrayHost *host;
    const LoadPlan *plan;
    Problems *problems;

    // Each comes after those that it uses, which is the order in which their overrides apply.
    VEC(Unit *) units;
    Unit *core, *script;
    Source *system;  // The file that supplies `resolve`, if any does.
    UsedFiles files; // The user's own, rosters among them.
    Map doubtful;    // Names whose declarations may have been lost to errors.
    bool failed;     // Some file could not be read or parsed at all.

    Map modules;        // The standard units, by name.
    Map module_sources; // The first source of each standard module.
    Map scripts;        // The user's units, by identity.
    Map uses;           // The unit that each `use` node names.
    Map first_keys; // By identity: the key under which each of the user's files was first reached.
    Map keys;       // Every key that has been reached.
    int source_count;
    size_t source_bytes;
} Loader;

// `extra` is a standard module to load as if the script used it, or NULL. The `use` of a roster is
// left for later, since a param may name it.
Loader *load_units(Arena *arena, const FrayHost *host, const LoadPlan *plan, Problems *problems,
                   const char *extra);

// The roster that a `use` means by this text, which is its own or its param's.
FileName roster_file_name(Loader *loader, const Node *use, const Node *path);
// Fetches a file, within the limits. Gives its identity, or NULL with a problem noted.
const char *load_file(Loader *loader, const FileName *name, bool is_roster, Span place,
                      UsedFile *file);

Source *source_new(Loader *loader, SourceKind kind, const char *name, const char *text, int length);
// A place for something that the host supplied, such as a --set.
Span setting_span(Loader *loader, const char *option, const char *text);

// The standard modules' names, by number. NULL past the last.
const char *standard_module(int index);
