// Finds out whether a loop over a list is a "fold": one in which no item's turn can affect
// another's. All that such a loop hands on is gathered in "totals", which it adds to but never
// looks at.
#pragma once

#include "program/program.h"

enum { MOST_TOTALS = 8 };

typedef struct {
    int reg;
    Opcode op; // ADD, MAXIMUM, MINIMUM or APPEND.
} Total;

typedef struct {
    int end; // The loop's NEXT.
    Total totals[MOST_TOTALS];
    int total_count;
} FoldShape;

static inline bool adds_number_to_list(Opcode op, int detail) {
    return op == OP_INSERT || (op == OP_APPEND && detail == SLOT_PLAIN);
}

// `pc` is at an ITEM. False unless that begins each turn of a fold.
bool find_fold_shape(const Program *program, int pc, FoldShape *shape);
