// The commands. Each gives the status to exit with.
#pragma once

#include "cli/host.h"
#include "cli/journal_file.h"

int command_run(const Options *options);
int command_odds(const Options *options);
int command_play(const Options *options);
// `fray play --orders`.
int command_post(const Options *options);

// Opens and locks the game's journal, and gives its script with that. It complains if it cannot.
bool open_game(const Options *options, JournalFile *journal, FraySource *source);
// Copies a journal that is about to lose so many turns, and says where to.
bool keep_before_taking_back(const JournalFile *journal, int turns);

// Finds the odds as the options ask: exactly, by sampling on every core, or the one and then the
// other.
FrayStatus find_odds(const Options *options, FrayOdds *odds, FrayResult *result);

// Keeps a roster's bytes until the run has finished well.
void note_roster(Contents *roster, const FrayEvent *event);
// Also frees them.
bool save_roster(Contents *roster, const char *path, bool wanted);
// Tells the user of each file that the journal's copy stands in for.
void remark_on_kept_files(const FraySource *source, const FrayScript *script);
// Says how to do without the edit, if there has been one.
void remark_on_edit(const Options *options, const FrayScript *script);
