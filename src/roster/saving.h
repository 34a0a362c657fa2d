// Lays a run's armies out as a roster.
#pragma once

#include "inspect/values.h"

// Makes the event in `arena`. False, having failed the run, if the armies cannot be written.
bool save_armies(Arena *arena, const FrayHost *host, const Model *model, Vm *vm, FrayEvent *event);
