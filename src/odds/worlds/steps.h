// Taking a world through one instruction.
#pragma once

#include "odds/worlds/stretch.h"

typedef enum {
    STEP_TAKEN,
    STEP_ENDS,     // The world goes no further.
    STEP_REPLACED, // Others are waiting in its place, or the stretch has stopped.
} StepResult;

StepResult take_step(Stretch *stretch, World *world);
// Makes a held cell certain, by splitting the world if need be. False if it has been replaced.
bool make_certain(Stretch *stretch, World *world, Cell *cell);
