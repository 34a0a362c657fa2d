// Ogre Gate's arithmetic. Its printed tables and its order of steps are in stdlib/ogre_gate.fray.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The row of `men` (from 1, ascending) nearest to `troops`. Halfway goes down, and only no troops
// at all is 0.
int64_t nearest_strength(int64_t troops, const int64_t *men, int rows);
