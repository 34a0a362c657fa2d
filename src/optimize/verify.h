// Checks that the IR keeps the rules which the passes lean on.
#pragma once

#include "ir/ir.h"

// The first rule that the procedure breaks, or NULL. `*position` is set to the step at fault.
const char *find_broken_rule(const Compiler *compiler, const Procedure *procedure, int *position);

// In a build with assertions, stops the process if the pass has left any procedure unsound.
// Otherwise it does nothing.
void verify(const Compiler *compiler, const char *pass);
