// What the files that check a roster share: roster.c for its rows, columns.c for its headings and cells.c for its
// values.
#pragma once

#include "check/checker.h"

// A node for each cell of the row, or NULL where it is empty. There is one for each column at least.
Node **sheet_cells(Checker *checker, const Sheet *sheet, int row);

// Finds the header and fills in the columns. False if the rows cannot be read.
bool match_columns(Checker *checker, Sheet *sheet, const Node *use);
// What to add to an error about a figure that one of its armies lacks.
const char *note_on_columns(Checker *checker, const Sheet *sheet, const Node *use);

Column *cell_column(Checker *checker, const Node *cell);
