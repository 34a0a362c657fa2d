// Turns the model's terms into IR, working out on the way whatever is already known. A branch that
// cannot be taken is never lowered, so neither is anything that only it would call.
#pragma once

#include "ir/ir.h"

void lower(Compiler *compiler);
