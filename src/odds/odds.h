// What the two ways of finding odds share: the run up to the first roll, and how a run goes on with
// nobody to ask.
#pragma once

#include "odds/tally.h"
#include "run/prompts.h"

enum { MOST_ROLLS_SHOWN = 5000 };

// A run as far as chance plays no part in it.
typedef struct {
    const Program *program; // NULL until it has been run.
    Slots image;            // The run, paused at its first roll. Empty if it ends without one.
    Tally tally;
    Ints reported; // The outcomes in that tally that it has reported on the way.
} Opening;

static inline bool opening_rolls(const Opening *opening) { return opening->image.count > 0; }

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
    const char *obstacle;
    FraySampler *samplers;
};

FrayStatus odds_new(FrayScript *script, const Journal *journal, const Entry *extra,
                    FrayOdds **odds);
// Runs the opening if it has not been run.
FrayStatus odds_open(FrayOdds *odds, Opening *opening);
// Whether the VM's failure may come from forgetting sums. If so, the exact opening is discarded,
// and the next keeps them.
bool odds_must_keep_sums(FrayOdds *odds, const Vm *vm);
// Runs to the next roll or the end, taking every default, and adds what is reported on the way to
// `reported` or, without that, counts it.
VmStatus run_unattended(Vm *vm, Tally *tally, Ints *reported);
// Sends the VM's error, with the rolls that lead to it.
FrayStatus explain_with_rolls(const FrayOdds *odds, const Vm *vm, const Longs *rolls);

FrayStatus solve_exactly(FrayOdds *odds, bool patient);

// Adds the scouts' runs to a sample's tally: see scouts.c. False if memory ran out.
bool send_scouts(FrayOdds *odds, uint64_t seed, Tally *tally);

FrayStatus sampler_new(FrayOdds *odds, uint64_t seed, FraySampler **sampler);
FrayStatus sampler_run(FraySampler *sampler, int64_t first_trial, int64_t count);
FrayStatus samplers_result(FrayOdds *odds, FrayResult *result);
void samplers_free(FrayOdds *odds);
