// A "world" is many runs at once: all those that have come the same way through the code.
// docs/exact_odds.md has a worked example.
//
// Each register, field or global that is in use has a "cell". Most cells are certain, and hold what
// they would in any of those runs. One that depends on the dice is a "column" of a "table", which
// has a row for each way that things can have gone. Cells that depend on one another share a table,
// and tables are independent. So two sides' losses are 50 rows and 50 rows, and not 2,500.
//
// A list of dice that nothing has looked into yet is not listed at all: see pool_lists.c.
//
// Tables and columns never change once they are made, so worlds can share them.
#pragma once

#include "program/program.h"
#include "rules/pools.h"

typedef struct {
    int rows;
    const double *chances; // They add up to 1.
    // If it was made from a distribution that outlasts the stretch, that one.
    const Distribution *origin;
} Table;

// A list of the dice in a pool. It has no padding, so equal ones can be shared.
typedef struct {
    const Pool *pool;
    const FaceTable *worth; // The item that each face gives.
    // AS_ROLLED counts only for a pool that is simply some dice.
    enum { ORDER_UNKNOWN, AS_ROLLED, HIGHEST_FIRST, LOWEST_FIRST } order;
    int unused;
} PoolList;

typedef enum {
    CERTAIN,
    COLUMN,
    POOL_LIST,
    POOL_MEASURE, // A number that has been read from a pool, but whose value has not been wanted
                  // yet.
    HIDDEN, // From a loop's body, by folds.c. Its slot is the number of the cell that it hides.
} CellForm;

typedef struct {
    CellForm form;
    SlotKind kind; // Until `forget_dead` has put it right, it may be SLOT_PLAIN.
    union {
        Slot slot;
        const Slot *values; // By row.
        const PoolList *list;
        const PoolMeasure *measure;
    };
    const Table *table; // NULL unless it is a column.
} Cell;

static inline Cell certain(Slot slot) { return (Cell){CERTAIN, .slot = slot}; }
static inline Cell column(const Table *table, const Slot *values) {
    return (Cell){COLUMN, .values = values, .table = table};
}
static inline Slot value_in_row(const Cell *cell, int row) {
    return cell->form == COLUMN ? cell->values[row] : cell->slot;
}
static inline bool is_empty_list(Cell cell) {
    return cell.form == CERTAIN && list_count(cell.slot) == 0;
}
static inline bool is_from_pool(const Cell *cell) {
    return cell->form == POOL_LIST || cell->form == POOL_MEASURE;
}

enum { MOST_FACTS = 8 };

// It has a bit for each.
typedef unsigned FactSet;
static inline bool has_fact(FactSet facts, int fact) { return facts & 1U << fact; }

typedef struct {
    int pc, base, depth;
    int top_pc; // While it is in a call: where the top level has got to.
    double weight;
    VEC(Cell) cells; // By number. Any beyond these are as they were when the stretch began.

    // The measures whose values have been wanted. Each has a cell of its own, or is NULL.
    const PoolMeasure *facts[MOST_FACTS];
    // The outermost loop with rolls in it that has been gone round: its last instruction, or 0.
    int round_pc, round_depth;
    bool has_met_others; // It has just been split from others, and must take a step before merging.
    const Table *merged; // While it is being merged: the table that has come of that.
} World;

// Gives MOST_FACTS if it is not among them. A free place is found by asking for NULL.
static inline int find_fact(const World *world, const PoolMeasure *measure) {
    int fact = 0;
    while (fact < MOST_FACTS && world->facts[fact] != measure)
        fact++;
    return fact;
}

// NULL if no cell holds one.
static inline const PoolList *first_pool_list(const World *world) {
    EACH (cell, world->cells) {
        if (cell->form == POOL_LIST) return cell->list;
    }
    return NULL;
}

static inline bool has_pool_list(const World *world) { return first_pool_list(world) != NULL; }

typedef VEC(Cell) Columns;
typedef VEC(World *) Worlds;
typedef VEC(const Table *) Tables;
