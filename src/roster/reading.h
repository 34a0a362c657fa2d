// What the files that read a roster share.
//
//   reading.c       opens the file that a `use` names, and plugs the others into the checker
//   columns.c       decides which field each column holds
//   rows.c          turns each row into an army's declaration
//   cell_reading.c  turns each cell into a value, once the checker knows its field's type
#pragma once

#include "check/checker.h"
#include "roster/sheet.h"

// ---- reading.c ----

// A node for each cell of the row, or NULL where it is empty. There is one for each column at
// least.
Node **sheet_cells(Checker *checker, const Sheet *sheet, int row);
Column *cell_column(Checker *checker, const Node *cell);

// ---- columns.c ----

// Finds the header and fills in the columns. False if the rows cannot be read.
bool match_columns(Checker *checker, Sheet *sheet, const Node *use);
// Once the fields' types are known: refuses a column that was taken as text, but is a map's key.
void check_extra_columns(Checker *checker, const Sheet *sheet);
// What to add to an error about a figure that one of its armies lacks.
const char *note_on_columns(Checker *checker, const Sheet *sheet, const Node *use);

// ---- rows.c ----

void declare_rows(Checker *checker, Sheet *sheet, const Node *use, Nodes *statements);

// ---- cell_reading.c ----

Term *check_cell(Checker *checker, Node *cell);
// Sets a field that could not be given until all the roster's armies existed.
Term *check_late_cell(Checker *checker, Node *assignment);
// Adds the steps that set the cells which were waiting for this top-level statement.
void check_waiting_cells(Checker *checker, int statement, Terms *steps);
