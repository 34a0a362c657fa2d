// Making one world of two that have met.
#pragma once

#include "odds/worlds/stretch.h"

// The worlds are all at one instruction.
bool merge_worlds(Stretch *stretch, Worlds *worlds);
