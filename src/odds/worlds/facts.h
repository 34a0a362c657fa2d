// Finding the value of what is read from a pool, and keeping it.
#pragma once

#include "odds/worlds/stretch.h"

// Whether they are read from any of the same dice.
bool are_measures_linked(const PoolMeasure *a, const PoolMeasure *b);
// The facts that bear on it, directly or through other facts.
FactSet facts_about(const World *world, const PoolMeasure *measure);
// Makes one table of all those that the facts are in.
bool gather_facts(Stretch *stretch, World *world, FactSet facts, const Table **table);
// Finds each measure whose pool has no list left, and so will not be read again.
bool find_last_measures(Stretch *stretch, World *world);
// Replaces a measure with its value.
bool find_measure(Stretch *stretch, World *world, Cell *cell);
// The measure's value if it has been found already, or else itself.
Cell known_value(Stretch *stretch, World *world, Cell cell);
// Drops the facts that bear on no pool that is still in use.
void forget_dead_facts(Stretch *stretch, World *world);
// Whether any of the world's own cells or facts has to do with some of the pool's dice.
bool world_uses_pool(const World *world, const Pool *pool);
// A number that none of the dice in play has.
int next_serial(Stretch *stretch, const World *world);
