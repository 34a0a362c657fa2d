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

// ---- post.c ----

FrayStatus game_turn(FrayGame *game, const FrayOrders *files, int count);
FrayStatus game_take_back(FrayGame *game, int turns);

// ---- What those share ----

// For `game_restart`, in place of the number of an entry.
enum { FROM_THE_TOP = -1, FROM_THE_NEXT_PROMPT = INT32_MAX };
// Starts again from the top, and is false if memory ran out. Events are heard from the given entry
// on.
bool game_restart(FrayGame *game, int audible_from);
FrayStatus game_short_of_memory(FrayGame *game);
// Sends an error that has no place, and gives the status.
FrayStatus game_refuse(FrayGame *game, FrayStatus status, const char *message);
// Rolls the dice at which the game is waiting, from one of its seed's streams.
void game_roll(FrayGame *game, const FrayRoll *roll, RollOrigin origin, uint64_t stream);
// False, having failed the run, if the journal has grown too far past that size with nobody asked.
bool game_may_roll_on(FrayGame *game, int size_at_start);
Entry answer_entry(const FrayQuestion *question, int option);
Entry default_answer(Arena *arena, const FrayQuestion *question);
