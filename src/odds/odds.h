// What the two ways of finding odds share: the run up to the first roll, and how a run goes on with
// nobody to ask.
#pragma once

#include "odds/tally.h"
#include "run/prompts.h"

enum { MOST_ROLLS_SHOWN = 5000 };

// A run as far as chance plays no part in it.
typedef struct {
    ReportSet left_out;
    const Program *program; // NULL until it has been run.
    Slots image;            // The run, paused at its first roll. Empty if it ends without one.
    Tally tally;
    Ints reported; // The outcomes in that tally that it has reported on the way.
} Opening;

static inline bool opening_rolls(const Opening *opening) { return opening->image.count > 0; }

// Why exact odds gave up. Both are empty if they have not.
typedef struct {
    const char *what;
    const char *remedy;
} Obstacle;

struct FrayOdds {
    Memory memory;
    Arena arena;
    FrayScript *script;
    Journal journal;
    Opening sampling_opening, exact_opening; // Each has a program of its own.
    Tally solution;
    bool solved;
    bool keeps_sums; // Exact odds may not use the short cut of optimize/sums.c.
    double unresolved;
    Obstacle obstacle;
    Problems kept_error;
    FraySampler *samplers;
};

FrayStatus odds_new(FrayScript *script, const Journal *journal, const Entry *extra,
                    FrayOdds **odds);
// Runs the opening if it has not been run.
FrayStatus odds_open(FrayOdds *odds, Opening *opening);
Purpose exact_purpose(const FrayOdds *odds);
static inline bool may_come_of_forgetting_sums(const Vm *vm) {
    return vm->program->forgets_sums && vm_fault(vm) == FAULT_OVERFLOW;
}
// Runs to the next roll or the end, taking every default, and adds what is reported on the way to
// `reported` or, without that, counts it.
VmStatus run_unattended(Vm *vm, Tally *tally, Ints *reported);
// Sends the VM's error, with the rolls that lead to it.
FrayStatus explain_with_rolls(const FrayOdds *odds, const Vm *vm, const Longs *rolls);
// Exact odds can meet an error without knowing the rolls that lead to it. It is kept, to be sent if
// nothing else finds those.
void keep_error(FrayOdds *odds, const Vm *vm);
static inline bool has_kept_error(const FrayOdds *odds) { return odds->kept_error.list.count > 0; }
FrayStatus send_kept_error(FrayOdds *odds);

FrayStatus solve_exactly(FrayOdds *odds, bool patient);

// Adds the scouts' runs to a sample's tally: see scouts.c. False if memory ran out.
bool send_scouts(FrayOdds *odds, uint64_t seed, Tally *tally);

FrayStatus sampler_new(FrayOdds *odds, uint64_t seed, FraySampler **sampler);
FrayStatus sampler_run(FraySampler *sampler, int64_t first_trial, int64_t count);
FrayStatus samplers_result(FrayOdds *odds, FrayResult *result);
void samplers_free(FrayOdds *odds);
