// Reads the answer to `allot` as people type it: `2 inf, 1 tank`, `infantry: 2 tank: 1`, a number
// for each option in turn, or one name to take them all from that.
#pragma once

#include "base/text.h"

// False, with the reason in `why`, unless it has filled in an amount for each option, and they fit.
bool read_amounts(const FrayHost *host, const FrayQuestion *question, const char *line,
                  int64_t *amounts, Buffer *why);
