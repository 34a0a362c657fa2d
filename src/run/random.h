// Seeded dice. Each stream is keyed by the seed and its own number, so no stream depends on what
// any other has drawn.
#pragma once

#include "vm/vm.h"

typedef struct {
    QuickRolls quick; // First, so that its refill can find the rest.
    uint64_t seed, stream, block;
} Random;

void random_start(Random *random, uint64_t seed, uint64_t stream);
// Throws each die. An exploding one gives its total.
void random_faces(Random *random, Dice dice, int64_t *faces);
