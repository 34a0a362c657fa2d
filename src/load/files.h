// The files that make up a script: how each is found, and the copies of them that a journal keeps.
//
// A game can be resumed from any folder, so a file has two names. Its path is where it is now. Its
// key is the path that it had when the game began, and is what the journal knows it by. With no
// journal, the two are the same.
#pragma once

#include "base/map.h"
#include "base/source.h"

typedef struct {
    const char *path, *key;
    const char *asker; // As in FrayFile.
} FileName;

typedef struct {
    const char *key;
    bool is_roster;
    FrayFile contents;
    // The key under which this very file was first reached, if it is reached by two paths.
    const char *same_as;
} FileCopy;

// Copies by key. Adding one replaces any other of its key.
typedef struct {
    Map by_key;
} FileSet;

void file_set_add(Arena *arena, FileSet *set, const FileCopy *copy);
const FileCopy *file_set_find(const FileSet *set, const char *key);
// Whether the set has this file, with the same contents. Kinds of line end make no difference.
bool file_set_has(const FileSet *set, const FileCopy *copy);

// When a journal's copy of a file is used in place of the file.
typedef enum { KEPT_IF_UNREADABLE, KEPT_ROSTERS_TOO, KEPT_ALWAYS } KeptUse;

// Everything that says what to load.
typedef struct {
    // With the journal's settings and house rules before the host's, and every origin filled in.
    FraySource source;
    FileName script;
    VEC(FileName) house_rules;
    int journal_settings; // How many of the settings are the journal's.
    const FileSet *kept;
    KeptUse kept_use;
} LoadPlan;

// A file that `from` names in a `use`.
FileName name_beside(Arena *arena, const FileName *from, const char *path);
// A file that was named on the command line when the game began. It is looked for where it was in
// relation to the script.
FileName name_from_journal(Arena *arena, const FileName *script, const char *path);

typedef struct {
    FileCopy copy;
    const char *path;
    bool from_journal;
} UsedFile;

typedef VEC(UsedFile) UsedFiles;

// Reads the file, or its kept copy, into the arena. If it cannot, the contents have a `problem`.
UsedFile fetch_file(Arena *arena, const FrayHost *host, const LoadPlan *plan, const FileName *name,
                    bool is_roster);
// Whether there is such a file, even one that cannot be read.
bool file_exists(const FrayHost *host, const FileName *name);
// Gives a script's text without its byte-order mark.
FrayFile script_contents(Arena *arena, const char *text, size_t length);
size_t file_size(const FrayFile *contents);
