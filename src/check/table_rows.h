// Reads a table's rows. An override's are laid over those beneath at compile time, cell by cell, so
// a lookup is a search of one flat list, and only the cells that survive are ever worked out.
#pragma once

#include "check/checker.h"

// The values that one key matches. Enum members, tactics and truths count as their numbers. An
// `else` has no bounds and no text, and so matches everything.
typedef struct {
    bool has_least, has_most;
    Fraction least, most;
    const char *text;
} Key;

// A value as it was written, in the layer that wrote it.
typedef struct {
    Node *node;
    int layer;
} Cell;

typedef struct {
    Key *keys;
    Cell whole;  // One value for the row, or one from which the fields that have no cell are taken.
    Cell *cells; // By field, where the table gives a record.
    const char *label;
    Span place; // Of its first key.
} Row;

typedef VEC(Row) RowList;

typedef struct Rows {
    RowList written; // The layer's own, in the order of the script.
    RowList merged;  // With those of the layers beneath. The first that matches wins.
} Rows;

// One layer of a table, which is its declaration or an override of it.
typedef struct {
    Checker *checker;
    Symbol *symbol;
    int layer, arity;
    Type *result; // NULL if it is still to be inferred from the rows.
} TableLayer;

// Reads the layer's rows, and keeps them with it.
const Rows *gather_rows(const TableLayer *table);
// The same, for a layer that may have been checked already. NULL while it is being checked.
const Rows *rows_of(Checker *checker, Symbol *symbol, int layer);
