// Finds out whether an edit has changed the part of a game that has been played.
//
// The journal keeps the files that it was played with, so the old edition and the new can both be
// replayed by this one build. The past stands if the new one shows all that the old one showed, and
// at some moment from then on holds all that the old one held. What it does after that moment is
// new play, which is why adding to the end is free.
#pragma once

#include "inspect/values.h"
#include "run/script.h"

typedef struct {
    bool interrupted;
    // If not, either `difference` says why or a replay of the journal's entries will.
    bool past_stands;
    bool shows_more; // The new edition goes on to show something that the old did not.
    Span place;
    const char *difference;
} Verdict;

// It uses the edited script's memory, whose guard must be open. Without `compares_state`, only the
// log is compared.
Verdict audit(FrayScript *recorded, FrayScript *edited, bool compares_state);

// ---- audit_state.c ----

typedef struct {
    RunView view;
    int statement; // The variables that are declared before this one have their values.
} Moment;

typedef struct {
    const char *what; // "`legion.rating`". NULL if there is no difference.
    const char *before, *after;
    Span place; // In the new edition.
} Change;

// The first thing that both editions have, and that differs between the two moments.
Change find_change(Arena *arena, Moment old, Moment new);
// The first statement of the new edition by which it has declared every variable that the old one
// had.
int first_comparable_statement(Arena *arena, Moment old, const Model *new);
