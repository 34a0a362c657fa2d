// Constant folding, which both lowering and the optimiser do as they go.
#pragma once

#include "ir/ir.h"

// Works out the step's result now, if its arguments allow. If they do not, it may still swap them,
// to put a constant last.
bool fold(Compiler *compiler, Step *step, SlotKind result_kind, Value *result);
