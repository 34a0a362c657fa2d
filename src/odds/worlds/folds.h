// Doing a whole loop over a pool at once.
#pragma once

#include "odds/worlds/stretch.h"

// For an ITEM of the held list of a pool. If it begins a loop that only adds up or picks out the
// dice, this does the whole loop.
PoolStep fold_loop(Stretch *stretch, World *world);
