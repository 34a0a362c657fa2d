// Keeping a cell's text as it is through a spreadsheet.
//
// A spreadsheet that opens a CSV file runs `=1+1`, makes 7 of `007`, and makes a date of `1/3`.
// Such a cell is saved with a `'` in front, which makes it plain text, and the `'` is taken off
// again on reading.
#pragma once

#include "base/text.h"

// Stands for an empty value where an empty cell would mean the default.
#define CELL_NOTHING "(none)"

bool spreadsheet_would_change(const char *text);
// The text with a guard, if it needs one to survive a spreadsheet and to read back unchanged.
const char *cell_guarded(Arena *arena, const char *text);
// The reverse. It gives `text` itself if there was no guard.
const char *cell_unguarded(Arena *arena, const char *text);
