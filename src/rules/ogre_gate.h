// Ogre Gate's arithmetic. Its printed tables and its order of steps are in stdlib/ogre_gate.fray.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The row of `men` (from 1, ascending) nearest to `troops`. Halfway goes down, and only no troops
// at all is 0.
int64_t nearest_strength(int64_t troops, const int64_t *men, int rows);
// Caps the ordinary dice, adds the divine ones, and keeps the pool within 0 to `ceiling`.
int64_t capped_pool(int64_t ordinary, int64_t cap, int64_t divine, int64_t ceiling);
// The wounds from a damage roll with this highest die and this many 10s.
int64_t melee_wounds(int64_t highest, int64_t tens, int64_t hardiness);
