// Writes a run's values as roster cells, which roster/cell_reading.c reads back to the same values.
#pragma once

#include "inspect/values.h"
#include "roster/sheet.h"

typedef struct {
    Arena *arena;
    RunView view;
    NumberStyle style;
    Map names; // What a cell calls each army and each top-level record, by its offset.
    Buffer cell;
    bool too_large; // Some value was too large, or led back to itself.
} CellWriter;

// A record keeps the first name that it is given.
void name_record(CellWriter *writer, Slot record, const char *name);
const char *name_of_record(const CellWriter *writer, Slot record);

// Whether the value is the one that the field starts with, as far as that can be known without
// running anything.
bool is_starting_value(const CellWriter *writer, const Field *field, Slot value);
// Whether an empty cell would give the army this field as it is.
bool has_its_default(const CellWriter *writer, Slot army, const Field *field);
// The cell for one field of an army, ready to be saved.
const char *write_cell(CellWriter *writer, Slot army, const Field *field);
const char *day_cell(CellWriter *writer, Slot day);
// The cell as it was read, if the army's field still has that value and the cell is safe to save
// so. Otherwise NULL.
const char *unchanged_cell(CellWriter *writer, Slot army, const Column *column,
                           const SheetRow *row);
