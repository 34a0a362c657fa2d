// Turning what people write in a spreadsheet into the names that a script uses.
#pragma once

#include "base/text.h"

// Lower case, without apostrophes, and with `_` for each run of spaces, punctuation or pictures.
const char *roster_name(Arena *arena, const FrayHost *host, const char *text);
// The same, made fit to be a variable: "3rd Foot" is `army_3rd_foot`. Empty if it has no letters or
// digits.
const char *roster_identifier(Arena *arena, const FrayHost *host, const char *text);
// Whether a row of this name would be taken for a spreadsheet's row of totals.
bool is_sum_label(const char *name);
// Such as `total_troops` or `all_forces`, which an army could be called too.
bool may_be_sum_label(Arena *arena, const char *name);
// The heading for a field that has none yet: "Leader level".
const char *heading_for_name(Arena *arena, const char *name);
