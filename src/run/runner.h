// One run of a script from its start: it passes events to the host, replays a journal, and stops at each roll, question
// or pause that the journal does not settle. What happens then is up to its owner: run, play or odds.
#pragma once

#include "run/random.h"
#include "run/script.h"

typedef enum {
    STOP_ROLL,
    STOP_QUESTION,
    STOP_PAUSE,
    STOP_DONE,
    STOP_FAILED,
    STOP_DIFFERENCE,
    STOP_INTERRUPTED,
    STOP_CAUGHT_UP
} Stop;

typedef struct Runner {
    FrayScript *script;
    Arena arena;
    Arena scratch; // What is exported from the VM, until it next runs.
    Problems problems;
    Vm vm;
    bool narrates;

    void *context;
    void (*event)(void *context, const FrayEvent *event);
    bool (*report)(void *context, Vm *vm);     // Instead of an event. False if it has failed the run.
    void (*between_statements)(void *context); // These two are for an audit.
    void (*at_pause)(void *context);
    int statement; // The top-level one under way. Only an audit keeps count; any other run just notes the end.
    bool muted;
    int unmute_at; // An entry's number.

    Journal *journal;
    int next_entry;
    bool records; // New troops lines are added to the journal.
    bool stops_when_caught_up;
    int rolls_made;
    int ruling_entry; // Of the statement being carried out, or -1.

    int test;
    bool takes_supplied_rolls;
    Longs supplied;
    VEC(Span) suppliers;
    int next_supplied;
    Longs faces;
} Runner;

// The caller has filled in the script, the journal and the callbacks. False if the script ran out of memory.
bool runner_start(Runner *runner, Memory *memory, Purpose purpose);
void runner_release(Runner *runner);
Stop runner_advance(Runner *runner);
// Whether every entry of the journal has been replayed.
bool runner_is_caught_up(Runner *runner);
// Sends events that describe the two sides of the battle or, with `everything`, the whole game. It runs on a copy, so
// nothing that it does, rolls or gets wrong can touch the run. Errors are sent only if it `explains`.
FrayStatus runner_show(const Runner *runner, bool everything, bool explains);
// Sends whatever error the stop calls for.
FrayStatus runner_conclude(Runner *runner, Stop stop);
VmStatus refuse_supplied_rolls(Vm *vm);

FrayRoll runner_roll(Runner *runner);
FrayQuestion runner_question(Runner *runner);
// Settles the roll with `face_count` of `runner->faces` or, if that is 0, with just its result. It fills in the rest.
void runner_settle_roll(Runner *runner, FrayRoll *roll, int face_count);
void runner_throw(Runner *runner, Random *random, FrayRoll *roll);
// Whether `count` values are what the dice could show, or could give in all.
bool dice_accept(Dice dice, const int64_t *values, int count, bool as_faces, Buffer *why);
void runner_settle_question(Runner *runner, const FrayQuestion *question, int option);

// The value of the report at which the VM is paused.
FrayValue report_value(Arena *arena, const Vm *vm);
// The armies as a roster, at REQUEST_ROSTER. False, having failed the run, if they cannot be written.
bool roster_event(Runner *runner, FrayEvent *event);

FrayStatus run_script(FrayScript *script, const FrayRun *run, int test);
