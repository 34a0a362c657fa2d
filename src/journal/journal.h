// The record of a game, as lines of text. docs/play.md gives the format.
//
// It holds what was rolled, answered and ruled, in order, and a copy of the files that the game was
// played with. It has no code positions or VM state, so it outlives changes to Fray.
#pragma once

#include "load/files.h"

// Format 1 is format 2 without the files.
enum { JOURNAL_FORMAT = 2 };
#define JOURNAL_HEADER "Fray journal "

typedef enum {
    ENTRY_ROLL,
    ENTRY_ANSWER,
    ENTRY_RULING,
    ENTRY_GO,
    ENTRY_ORDER,
    ENTRY_WAIT,
    ENTRY_TROOPS,
    ENTRY_PLAYERS
} EntryKind;
typedef enum { ROLL_TYPED, ROLL_REQUESTED, ROLL_UNASKED } RollOrigin;

enum { ENTRY_KINDS = ENTRY_PLAYERS + 1, ROLL_ORIGINS = ROLL_UNASKED + 1 };
// The word that starts each kind of entry, and the one that ends each kind of roll.
extern const char *const entry_words[ENTRY_KINDS];
extern const char *const origin_words[ROLL_ORIGINS];

typedef struct {
    EntryKind kind;
    int start, end;   // Of its line, in the text.
    const char *dice; // As a script writes them.
    // A roll's title, a question or a statement. For troops and players, the rest of the line.
    const char *text;
    const char *answer;
    const char *side; // Of a player's order.
    int occurrence;   // Which of the options with that name it was, from 0.
    Longs amounts;    // For `allot`: of each option in turn.
    Longs faces;
    int64_t result; // Or the days of a wait.
    RollOrigin origin;
} Entry;

typedef struct {
    int start; // Of the block that it is in.
    FileCopy copy;
} KeptFile;

typedef struct {
    Arena *arena;
    const char *path;
    const char *script; // Its path when the game began.
    Buffer text;
    int format_place; // Where the format's number is in the text.
    uint64_t seed;
    VEC(FraySetting) settings;
    Strings house_rules, players;
    VEC(Entry) entries;

    VEC(KeptFile) history; // Every edition of every file, in order.
    FileSet files;         // The latest of each.
    // Those that the game is now being played with. Any that differ are written before the next
    // entry is.
    const UsedFiles *playing_with;
    bool files_are_current;
} Journal;

// ---- reading.c ----

// A last line that was only partly written is left out. Empty text is a journal that has not been
// started.
bool journal_read(Journal *journal, const char *text, size_t length, Problems *problems);
// Takes in the lines that have just been added to the text, so that a game in progress sees what a
// resumed one will.
void journal_read_from(Journal *journal, int start);
Journal journal_copy(Arena *arena, const Journal *journal);
Span journal_span(Arena *arena, const Journal *journal, const Entry *entry);

// ---- writing.c ----

void journal_start(Journal *journal, const LoadPlan *plan, uint64_t seed);
void journal_add(Journal *journal, Entry entry);
void journal_set_players(Journal *journal, const char *const *players, int count);
// Writes those of `playing_with` that it does not have as they now are.
void journal_keep_files(Journal *journal);
// Keeps the first `count` entries.
void journal_truncate(Journal *journal, int count);

// The rest of a troops line.
const char *journal_troops(Arena *arena, FrayGrid sides);
// "the roll ...", for messages.
const char *journal_describe(Arena *arena, const Entry *entry);
