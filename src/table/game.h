// Play at the table. Every answer goes into the journal first and reaches the run by being replayed
// from it, so undo, resume, a new ruling and odds from here are all the same thing: a replay of
// some journal.
#pragma once

#include "run/prompts.h"
#include "run/replay.h"

struct FrayGame {
    Memory memory;
    Arena arena;
    FrayScript *script;
    FrayTable table;
    Journal journal;
    Runner runner;
    Stop stop;
    FrayPrompt prompt;
    Strings names;
};

FrayStatus game_start(FrayGame *game);
FrayStatus game_advance(FrayGame *game);
FrayStatus game_answer(FrayGame *game, const char *line);
FrayStatus game_undo(FrayGame *game, const char **undone);
FrayStatus game_cut(FrayGame *game);
FrayStatus game_show(FrayGame *game, bool everything);
Entry answer_entry(const FrayQuestion *question, int option);
