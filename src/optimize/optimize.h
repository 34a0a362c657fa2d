// The optimiser, as the compiler sees it.
#pragma once

#include "ir/ir.h"

// Runs the passes that the compiler's purpose calls for, which may be almost none. Afterwards each
// procedure's `reached` and each location's `read` are up to date, as emitting needs.
void optimize(Compiler *compiler);
