// A checked script, with the programs that have been compiled from it. Every driver starts from
// one.
#pragma once

#include "check/rulings.h"
#include "journal/journal.h"

typedef struct {
    Purpose purpose;
    ReportSet left_out;
    Program *program;
    Arena arena;
} Compiled;

struct FrayScript {
    Memory memory;
    Arena arena;
    FrayHost host;
    LoadPlan plan; // Its source is the script's own copy, with the limits filled in.
    Problems problems;
    Checker *checker;
    Model *model;
    Journal journal;
    Map rulings; // Each statement's number, by its key; 0 if it is faulty.
    VEC(Compiled *) programs;
    VEC(FrayParam) params;
    int games;   // Each is running one of the programs.
    bool broken; // It ran out of memory part-way through a change.

    // How it stands to the files that its journal keeps: see editions.c.
    bool is_edited, shows_more;
    const char *difference; // NULL unless the edit changes what has been played.
    Span difference_place;
    // If the journal's rosters are used because of one, what the files would change.
    const char *roster_difference;
};

// Loads and checks one edition, and leaves any errors in its `problems`.
void script_load(FrayScript *script, const FraySource *source, KeptUse kept_use);
// Sends the script's `difference`, if it has one.
FrayStatus script_refuse_changed_past(const FrayScript *script);

// Does work in the script's own memory. False if that has run out, now or before: it then takes no
// more.
bool script_guard(FrayScript *script, void (*work)(void *), void *context);
// The next two may be called while another Memory's guard is open, so they keep their own. This is
// NULL if memory ran out. The program lasts until a new ruling is added.
const Program *script_program_without(FrayScript *script, Purpose purpose, ReportSet left_out);
static inline const Program *script_program(FrayScript *script, Purpose purpose) {
    return script_program_without(script, purpose, 0);
}

// A statement that is added to the script as it is played.
typedef struct {
    const char *text;
    Authority authority;
    int order;        // Which of the game's orders it is, from 1. It is 0 for a ruling.
    Node *statements; // If it has been parsed already, as part of a file.
} Ruling;

// For an entry of either kind. `orders` counts the game's orders, and goes up if this is one.
Ruling ruling_of_entry(const Entry *entry, int *orders);
// Gives the statement's number, checking it if it is new. 0 if it is faulty, and then with
// `explain` its errors are sent.
int script_ruling(FrayScript *script, Ruling ruling, bool explain);
// The same for one that has been checked already. `scratch` is for its key.
int script_find_ruling(const FrayScript *script, Arena *scratch, Ruling ruling);
// Gives the block of statements in a file of orders, or NULL after sending its errors.
Node *script_parse_orders(FrayScript *script, const FrayOrders *file);

// Sends the error for running out of memory.
FrayStatus out_of_memory(const FrayHost *host, const Memory *memory, Span place);
