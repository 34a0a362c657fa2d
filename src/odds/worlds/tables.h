// Joining, cutting and compacting a world's tables. Each changes the world's cells, and the held
// ones, to suit.
#pragma once

#include "odds/worlds/stretch.h"

const Table *table_new(Stretch *stretch, int rows, const double *chances);
// A column in a table of its own.
Cell column_of_distribution(Stretch *stretch, const Distribution *distribution);
bool has_table(Tables tables, const Table *table);
void add_table(Stretch *stretch, Tables *tables, const Table *table);
Tables tables_of(Stretch *stretch, const World *world);
// How many different runs it stands for, at most.
double count_runs(Stretch *stretch, const World *world);
bool world_uses_table(const World *world, const Table *table);
// Puts `fresh` in place of `old`. Each of its rows has the values of the old row that is named.
void replace_table(Stretch *stretch, World *world, const Table *old, const Table *fresh,
                   const int *old_rows);
// Merges the equal rows, and leaves out the negligible. If one row is left,
// its cells become certain and this gives NULL.
const Table *compact_table(Stretch *stretch, World *world, const Table *table);
// Gives a table with a row for each pair of theirs. `first` may be NULL.
const Table *join_tables(Stretch *stretch, World *world, const Table *first, const Table *second);
// Joins one more to `*table`, unless the result would be too large. Either may be NULL.
bool take_in_table(Stretch *stretch, World *world, const Table *more, const Table **table);
bool is_in_several_tables(const Cell *cells, int count);
// Makes one table of all those that these cells are in, or gives NULL in `*table` if there is none.
bool gather(Stretch *stretch, World *world, const Cell *cells, int count, const Table **table);
// Keeps only the rows that have this value in `values`.
void narrow_world(Stretch *stretch, World *world, const Table *table, const Slot *values,
                  Slot wanted);
// Replaces the world with one for each value of the column, which waits to take the same step.
bool split_by_value(Stretch *stretch, World *world, Cell cell);
