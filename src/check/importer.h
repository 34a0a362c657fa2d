// How the checker takes in armies from a file that is not Fray source. It knows nothing of such
// files but that their rows become declarations, whose values are NODE_CELLs. roster/ supplies
// this.
#pragma once

#include "check/model.h"

typedef struct {
    // Adds the statements that a `use` of such a file stands for.
    void (*declare)(Checker *checker, Node *use, Nodes *statements);
    // The field that a cell is for, and its value.
    Field *(*field_of)(Checker *checker, const Node *cell);
    Term *(*check_cell)(Checker *checker, Node *cell);
    // For one of its statements that sets a field from a cell.
    Term *(*check_assignment)(Checker *checker, Node *assignment);
    // These may add steps to the top level: at its start, and after each statement.
    void (*announce)(Checker *checker, Terms *steps);
    void (*after_statement)(Checker *checker, int statement, Terms *steps);
} Importer;
