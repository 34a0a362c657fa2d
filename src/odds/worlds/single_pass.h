// Keeping fewer facts, for a pool that is read just once through.
#pragma once

#include "odds/worlds/stretch.h"

// For an ITEM of a pool's list. If it is the next in turn, this rolls it.
PoolStep deal_item(Stretch *stretch, World *world, const PoolList *list, Slot position,
                   Cell *result);
// To be called before a measure is found. It puts a bookmark in place of the facts, if that will
// do.
bool shorten_facts(Stretch *stretch, World *world, const PoolMeasure *wanted);
