// Numbers as spreadsheets write them, in any country.
//
// The hard case is one mark before exactly three digits. `1.500` is a decimal in London and a
// thousand and a half in Berlin, so it is read by what the rest of the sheet shows, and refused if
// that does not settle it.
#pragma once

#include "base/fraction.h"

// Which decimal marks a sheet's other cells show it to use. With both or neither, nothing is known.
enum { SHOWS_POINT = 1, SHOWS_COMMA = 2 };

// Cleared, it suits a number that stands in no sheet of its own, such as an item of a list.
typedef struct {
    unsigned shown;
    bool semicolons; // Its cells are parted by them, as they are where the decimal mark is a comma.
    // It is laid out as Fray 0.1 saved rosters, which wrote a point whatever the separator.
    bool may_be_from_0_1;
} NumberStyle;

typedef enum { NUMBER_READ, NUMBER_WRONG, NUMBER_AMBIGUOUS } Reading;

// Reads digits with marks, an exponent, a `%` or a `/`. `whole` says that the column holds whole
// numbers.
Reading read_number(Arena *arena, const char *text, NumberStyle style, bool whole, Fraction *value);
// What this cell shows of the sheet's decimal mark, if anything.
unsigned mark_shown_by(Arena *arena, const char *text, NumberStyle style, bool whole);
// Whether any spreadsheet would read it as the same number, and save it with all its digits.
bool is_portable_number(Arena *arena, const char *text);
// Cells that are not numbers count for nothing, as they do in a spreadsheet.
Fraction sum_of_column(Arena *arena, const FrayRow *rows, int count, int column, NumberStyle style,
                       bool whole);

// Writes it so that it reads back exactly, even after a spreadsheet in another country has saved
// it.
void write_number(Buffer *cell, Fraction number, NumberStyle style, bool as_percentage);
