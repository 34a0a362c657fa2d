// Rosters as they were read. They are kept so that saving can change as little as possible.
#pragma once

#include "check/importer.h"
#include "roster/numbers.h"

typedef struct Sheet Sheet;

typedef struct {
    Sheet *sheet;
    Node *heading; // These two are NULL for an empty column.
    Field *field;
    bool has_remark;       // Its heading is the field's name only without that.
    bool waits;            // It can name other armies, so it is set once they all exist.
    bool bare_percentages; // Its heading has the `%`, and its cells do not.
} Column;

typedef struct {
    const Sheet *sheet;
    int number;   // In the grid.
    Node **cells; // By column; NULL where empty.
    const char *identifier;
} SheetRow;

struct Sheet {
    const char *key;
    FrayFile contents;
    Source *source;
    Ints line_starts; // Of each row, in the source.
    int header;
    int totals; // The row at its foot that adds up the others, or 0.
    VEC(Column) columns;
    const Column *name_column, *id_column;
    VEC(SheetRow) rows; // Those of armies.
    NumberStyle style;
    bool is_surveyed; // The style and the columns' percentages have been worked out.
};

// The army's field that the column gives, or gives one entry of.
static inline Field *whole_field(const Column *column) {
    return column->field->whole ? column->field->whole : column->field;
}

static inline int column_number(const Column *column) {
    return (int)(column - column->sheet->columns.items);
}

struct Rosters {
    VEC(Sheet *) sheets;
    Map cell_values; // The Term that each cell's node was read as.

    // While they are being read.
    Map identities;    // Of the files, so that each is read once.
    Map columns;       // By the node of their heading.
    Map labelled;      // The variables that are declared with each label, which a cell may name.
    Map cells_waiting; // By the number of the statement that declares the hero whom they name.
};

extern const Importer ROSTER_IMPORTER;
