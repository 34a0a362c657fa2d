// Reads the runs that a finished world stands for.
#pragma once

#include "odds/worlds/stretch.h"

// A world's tables are joined into two at most, so each of its runs is a row of one and a row of
// the other. A side that it does not need has one row, and no table.
enum { DOWN, ACROSS, SIDES };

typedef struct {
    const Table *table;
    int rows;
    Columns columns;
} Side;

typedef struct {
    World *world;
    Side sides[SIDES];
    // All that is certain in it, and where each side's columns lie. Two runs are alike if their
    // worlds have the same context and their rows have the same values, whatever states they came
    // from.
    Longs context;
} Runs;

// False if the sides would be too large.
bool runs_of_world(Stretch *stretch, World *world, Runs *runs);
// Fills in `context`, and each side's columns.
void describe_runs(Stretch *stretch, Runs *runs);
// Changes a VM from the state at which the stretch began to one of the runs. It gives what was said
// on the way.
int enter_run(Stretch *stretch, const Runs *runs, const int *rows, Vm *vm);

static inline double chance_of_row(const Side *side, int row) {
    return side->table ? side->table->chances[row] : 1;
}
