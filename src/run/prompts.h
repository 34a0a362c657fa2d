// Describing and settling the roll or the question at which a run has stopped.
#pragma once

#include "run/random.h"
#include "run/runner.h"

FrayRoll runner_roll(Runner *runner);
// What the roll at which it has stopped has in common with those that are like it.
const char *kind_of_roll(Runner *runner, const char *title);
// In a game: the count of the rolls of that kind that have been made today.
int *rolls_like(Runner *runner, const char *kind);
// Settles the roll with `face_count` of `runner->faces` or, if that is 0, with just its result. It
// fills in the rest of `roll`.
void runner_settle_roll(Runner *runner, FrayRoll *roll, int face_count);
// Settles it by throwing the dice.
void runner_throw(Runner *runner, Random *random, FrayRoll *roll);
// Whether `count` values are what the dice could show as faces, or else could give in all.
bool dice_accept(Dice dice, const int64_t *values, int count, bool as_faces, Buffer *why);

FrayQuestion runner_question(Runner *runner);
// The option is counted from 0.
void runner_settle_question(Runner *runner, const FrayQuestion *question, int option);

// These are for `allot`, and take an amount for each option.
bool amounts_fit(const FrayQuestion *question, const int64_t *amounts, Buffer *why);
// "infantry: 6, tank: 2"
const char *amounts_text(Arena *arena, const FrayQuestion *question, const int64_t *amounts);
void runner_settle_amounts(Runner *runner, const FrayQuestion *question, const int64_t *amounts);

// Goes on from any request with nobody there: a question takes its default, and a pause has no
// ruling.
static inline void take_default(Vm *vm) {
    vm_answer(vm, vm_request(vm) == REQUEST_ASK ? vm_operand(vm, ASK_DEFAULT) : 0);
}
