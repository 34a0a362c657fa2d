// The odds of what is read from pools of dice, without listing the ways in which they can fall.
#pragma once

#include "rules/pools.h"

typedef struct {
    const PoolMeasure *const *measures;
    int count;
    double floor;       // Ways of falling that are less likely than this may be left out.
    int64_t most_steps; // In the VM's.
    int64_t steps;      // Those that it took.
} PoolQuestion;

// The chances of the measures' values together. It has no outcomes if that would take too long.
Distribution pool_distribution(Arena *arena, PoolQuestion *question);
