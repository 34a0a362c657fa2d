// One run of a script from its start. It passes events to the host, replays a journal, and stops at
// each roll, question or pause that the journal does not settle. What happens then is up to its
// owner: a plain run, a game, an audit or the opening of some odds.
#pragma once

#include "run/script.h"
#include "vm/vm.h"

typedef enum {
    STOP_ROLL,
    STOP_QUESTION,
    STOP_PAUSE, // Before a clash for rulings, or before a `wait` for orders.
    STOP_DONE,
    STOP_FAILED,
    STOP_DIFFERENCE, // The script does not do what the journal's next entry says.
    STOP_INTERRUPTED,
    STOP_CAUGHT_UP, // The journal has all been replayed, and the owner asked to be told.
} Stop;

// Whether the run is waiting for something that its owner must settle.
static inline bool is_prompt(Stop stop) {
    return stop == STOP_ROLL || stop == STOP_QUESTION || stop == STOP_PAUSE;
}

enum { NO_ENTRY = -1 };

typedef struct Runner {
    FrayScript *script;
    Arena arena;
    Arena scratch; // For what is exported from the VM, until it next runs.
    Problems problems;
    Vm vm;
    bool narrates;
    int rolls_made;
    Longs faces; // Of the roll being settled.

    // What the owner hears.
    ReportSet reports_left_out;
    void *context;
    void (*event)(void *context, const FrayEvent *event);
    bool (*report)(void *context, Vm *vm); // Instead of an event. False if it has failed the run.
    bool muted;                            // No events are sent,
    int unmute_at;                         // until the entry with this number has been replayed.
    const char *view;                      // If this is set, only what that side knows is sent,
    int64_t since;                         // and if this is, only from that day on.

    // For an audit. Any other run notes only that the last statement is over.
    void (*between_statements)(void *context);
    void (*at_pause)(void *context);
    int statement; // The top-level one that is under way.

    // The journal, which may be NULL.
    Journal *journal;
    int next_entry;
    int ruling_entry; // Of the statement being carried out, or NO_ENTRY.
    bool records;     // The troops are added to the journal as the run goes beyond it.
    bool stops_when_caught_up;
    int orders_given;
    Ints turns;     // The first entry of each turn that has been played,
    int turn_start; // and of the one whose orders are being given, or NO_ENTRY.
    // With `records`: how many rolls of each kind there have been on `roll_day`.
    Arena day_arena;
    Map rolls_today;
    int64_t roll_day;

    // For `test` blocks, `rolls(...)` and --rolls.
    int test;
    bool takes_supplied_rolls;
    Longs supplied;
    VEC(Span) suppliers; // Where each came from.
    int next_supplied;
} Runner;

// The caller has filled in the script, the journal and the callbacks. False if the script ran out
// of memory.
bool runner_start(Runner *runner, Memory *memory, Purpose purpose);
void runner_release(Runner *runner);
Stop runner_advance(Runner *runner);
// Only for a run that narrates.
int64_t runner_day(const Runner *runner);
// At a pause: those of the `wait` that comes next, or 0 before a clash.
static inline int64_t days_to_wait(const Runner *runner) { return vm_operand(&runner->vm, 0); }
// Whether the run has paused before a `wait`, and so with no battle at hand.
static inline bool awaits_orders(const Runner *runner, Stop stop) {
    return stop == STOP_PAUSE && days_to_wait(runner) > 0;
}
// Sends events that describe the two sides of the battle or, with `everything`, the whole game. It
// runs on a copy, so nothing that it does, rolls or gets wrong can touch the run. Errors are sent
// only if it `explains`.
FrayStatus runner_show(const Runner *runner, bool everything, bool explains);
// Sends whatever error the stop calls for.
FrayStatus runner_conclude(Runner *runner, Stop stop);
// Fails a run that has come to `rolls(...)` where that is not allowed.
VmStatus refuse_supplied_rolls(Vm *vm);
