// The probability of each result of a roll, worked out without listing every way the dice can fall.
#pragma once

#include "rules/dice.h"

typedef struct {
    int count;
    int width;       // The values in one outcome: 1, or for DICE_FACES the number of dice.
    int64_t *values; // Outcomes that can happen, `width` values apiece.
    double *probabilities;
    double cut_off; // The probability of the long explosions that are left out.
} Distribution;

static inline const int64_t *values_of_outcome(const Distribution *distribution, int outcome) {
    return distribution->values + (int64_t)outcome * distribution->width;
}

// Anything smaller is treated as impossible, before it turns into a slow denormal.
static const double LEAST_CHANCE = 1e-300;

// It has room for so many outcomes, and none yet.
Distribution distribution_new(Arena *arena, int room, int width);
// The chance of each count of hits, where `hit` and `miss` are odds and need not add up to 1.
void binomial(double *chances, int trials, double hit, double miss);
// How many ways the dice can fall if their order does not matter. It stops short of infinity.
double multiset_count(Dice dice);

// About how many arithmetic operations dice_distribution would take. It may be vast.
double distribution_cost(Dice dice);
// For DICE_CHANCE it gives one face that succeeds and one that fails.
Distribution dice_distribution(Arena *arena, Dice dice);
