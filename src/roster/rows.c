// Turns a roster's rows into army declarations, so that from here on they are checked like any
// others.
#include "check/names.h"
#include "check/overrides.h"
#include "check/terms.h"
#include "roster/names.h"
#include "roster/reading.h"

// Only the first of a sheet's subtotals need be found, and looking no further back keeps the search
// linear.
enum { MOST_ROWS_IN_A_SUBTOTAL = 200 };

typedef struct {
    Checker *checker;
    Sheet *sheet;
    const char *note; // On the columns that were not understood.
    Map identifiers;  // The cell that each came from.
    Nodes *declarations;
    Nodes assignments; // Of the cells that wait until all the armies exist.
} RowReader;

static Node *named_like(Checker *checker, NodeKind kind, const Node *place, const char *name) {
    Node *node = node_new(checker->arena, *place);
    node->kind = kind;
    node->name = name;
    node->label = NULL;
    return node;
}

static bool is_comment(const char *cell) {
    return text_starts(cell, "# ") || text_starts(cell, "Note:") || text_starts(cell, "Notes:");
}

// A row that is empty, holds only a comment, or draws a line, as under the headings of a Markdown
// table.
static bool is_filler(FrayRow row) {
    for (int i = 0; i < row.count; i++) {
        const char *at = row.cells[i];
        if (is_comment(at)) continue;
        while (text_space(at) || (*at && strchr("-=:'", *at)))
            text_next(&at);
        if (*at) return false;
    }
    return true;
}

// Gives how many cells are filled in, or 0 if the row is at fault.
static int check_shape(const RowReader *reader, Node **cells, int row) {
    const Sheet *sheet = reader->sheet;
    const Node *first = NULL;
    int filled = 0;
    for (int i = 0; i < sheet->contents.grid.rows[row].count; i++) {
        if (!cells[i]) continue;
        if (filled++ == 0) first = cells[i];
        if (i < sheet->columns.count && sheet->columns.items[i].heading) continue;
        refuse(reader->checker, cells[i]->span,
               "row %d, column %d: \"%s\" has no heading above it\n"
               "Give the column a heading. If a cell holds the separator, as `4,500` can, put that "
               "cell in quotes.",
               row + 1, i + 1, cells[i]->name);
        return 0;
    }
    if (cells[column_number(sheet->name_column)]) return filled;
    refuse(reader->checker, first->span,
           "row %d has no name\nFill in its \"%s\" cell, or clear the row.", row + 1,
           sheet->name_column->heading->name);
    return 0;
}

// Whether its troops are those of the rows from `first` down to it, added up.
static bool adds_up(Checker *checker, const Sheet *sheet, int first, int row) {
    const Field *troops = core_field(checker, checker->model.army, "troops");
    const FrayRow *rows = sheet->contents.grid.rows;
    NumberStyle style = {.semicolons = sheet->contents.separator == ';'};
    EACH (column, sheet->columns) {
        if (column->field != troops) continue;
        Fraction stated =
            sum_of_column(checker->arena, rows + row, 1, column_number(column), style, true);
        Fraction sum = sum_of_column(checker->arena, rows + first, row - first,
                                     column_number(column), style, true);
        return row - first > 1 && stated.numerator > 0 && fraction_compare(stated, sum) == 0;
    }
    return false;
}

// "Total troops" and "All forces" could be armies, so for those the figures decide.
static bool is_sum_row(Checker *checker, const Sheet *sheet, const Node *label, int first,
                       int row) {
    const char *name = roster_name(checker->arena, checker->host, label->name);
    return is_sum_label(name) ||
           (may_be_sum_label(checker->arena, name) && adds_up(checker, sheet, first, row));
}

// NULL if the row cannot have one.
static const char *row_identifier(RowReader *reader, Node **cells, int row, int filled) {
    Checker *checker = reader->checker;
    const Sheet *sheet = reader->sheet;
    Node *id = sheet->id_column ? cells[column_number(sheet->id_column)] : NULL;
    Node *source = id ? id : cells[column_number(sheet->name_column)];
    const char *identifier = roster_identifier(checker->arena, checker->host, source->name);
    // An army may be named with nothing but a picture.
    if (!*identifier && filled > 1)
        identifier = text_format(checker->arena, "army_in_row_%d", row + 1);
    const Node *namesake = map_get(&reader->identifiers, identifier);
    if (!id && is_sum_row(checker, sheet, source,
                          MAX(sheet->header + 1, row - MOST_ROWS_IN_A_SUBTOTAL), row)) {
        refuse(checker, source->span,
               "row %d: \"%s\" looks like a sum of the other rows, and not an army\n"
               "Keep just one row of totals, at the foot. If it is an army, give it a name in an "
               "`Id` column.",
               row + 1, source->name);
    } else if (!*identifier) {
        refuse(checker, source->span,
               "row %d: \"%s\" has no letters or digits to make a name from\n"
               "Clear that row. If it is an army, give it a name in an `Id` column.",
               row + 1, source->name);
    } else if (namesake) {
        refuse(checker, source->span,
               "row %d: this army would be called `%s`, like the one at %s\n"
               "Rename one, or tell them apart in an `Id` column.",
               row + 1, identifier, span_place(checker->arena, namesake->span));
    } else {
        map_set(checker->arena, &reader->identifiers, identifier, source);
        return identifier;
    }
    return NULL;
}

static bool has_type_kind(Checker *checker, const Node *type, TypeKind kind) {
    if (!type) return false;
    if (type->type)
        return has_type_kind(checker, type->subject, kind) ||
               has_type_kind(checker, type->type, kind);
    const Symbol *symbol = find_symbol(checker, type->name, type->span.source, KIND(TYPE));
    return symbol && symbol->type->kind == kind;
}

// Such a cell is set once all the roster's armies exist.
static bool may_name_armies(Checker *checker, const Field *field) {
    const Node *type = field->node->type;
    return has_type_kind(checker, type, TYPE_HELD) ||
           (has_type_kind(checker, type, TYPE_RECORD) && field->node->value);
}

// People put a dash where they have nothing to put, unless the column is one of text.
static bool stands_for_empty(const Node *cell, const Field *field) {
    return text_among(cell->name, "- -- \u2013 \u2014 \u2212") && !declares_text(field->node);
}

// The cells of one map make one value. So the first of them in the row leads to the rest, by
// `other`. False if this is the first.
static bool join_earlier_cell(const SheetRow *row, const Column *column) {
    if (whole_field(column)->entries.count == 0) return false;
    for (int number = column_number(column) - 1; number >= 0; number--) {
        const Column *earlier = &row->sheet->columns.items[number];
        Node *cell = row->cells[number];
        if (!cell || !cell->label || whole_field(earlier) != whole_field(column)) continue;
        cell->other = row->cells[column_number(column)];
        return true;
    }
    return false;
}

static void declare_army(RowReader *reader, const SheetRow *row) {
    Checker *checker = reader->checker;
    const Sheet *sheet = reader->sheet;
    const Node *name = row->cells[column_number(sheet->name_column)];
    Node *declaration = named_like(checker, NODE_LET, name, row->identifier);
    declaration->makes_record = true;
    declaration->value = named_like(checker, NODE_NEW, name, "army");
    declaration->value->documentation = reader->note;
    Node **link = &declaration->value->items;
    EACH (column, sheet->columns) {
        Node *cell = row->cells[column_number(column)];
        if (!cell || column == sheet->id_column || stands_for_empty(cell, column->field)) continue;
        cell->label = column->heading;
        if (join_earlier_cell(row, column)) continue;
        Node *entry = named_like(checker, column->waits ? NODE_ASSIGN : NODE_ENTRY, cell,
                                 whole_field(column)->name);
        entry->value = cell;
        if (column->waits) {
            entry->subject = named_like(checker, NODE_NAME, name, row->identifier);
            PUSH(checker->arena, reader->assignments, entry);
        } else {
            *link = entry;
            link = &entry->next;
        }
    }
    PUSH(checker->arena, *reader->declarations, declaration);
}

// Gives the last row if it is one of totals, and otherwise 0.
static int find_totals(Checker *checker, const Sheet *sheet) {
    int last = sheet->contents.grid.count - 1;
    while (last > sheet->header && is_filler(sheet->contents.grid.rows[last]))
        last--;
    if (last == sheet->header) return 0;
    Node **cells = sheet_cells(checker, sheet, last);
    const Node *id = sheet->id_column ? cells[column_number(sheet->id_column)] : NULL;
    const Node *name = cells[column_number(sheet->name_column)];
    // An army that really has such a name has an Id as well.
    if (id && name) return 0;
    const Node *label = name ? name : id;
    return label && is_sum_row(checker, sheet, label, sheet->header + 1, last) ? last : 0;
}

void declare_rows(Checker *checker, Sheet *sheet, const Node *use, Nodes *statements) {
    RowReader *reader = &(RowReader){checker, sheet, note_on_columns(checker, sheet, use),
                                     .declarations = statements};
    EACH (column, sheet->columns) {
        if (!column->heading) continue;
        column->waits = may_name_armies(checker, column->field);
        map_set_pointer(checker->arena, &checker->model.rosters->columns, column->heading, column);
    }
    sheet->totals = find_totals(checker, sheet);
    for (int number = sheet->header + 1; number < sheet->contents.grid.count; number++) {
        if (problems_full(checker->problems)) return;
        if (number == sheet->totals || is_filler(sheet->contents.grid.rows[number])) continue;
        SheetRow row = {
            .sheet = sheet, .number = number, .cells = sheet_cells(checker, sheet, number)};
        int filled = check_shape(reader, row.cells, number);
        row.identifier = filled ? row_identifier(reader, row.cells, number, filled) : NULL;
        if (!row.identifier) continue;
        PUSH(checker->arena, sheet->rows, row);
        declare_army(reader, &row);
    }
    EACH (assignment, reader->assignments)
        PUSH(checker->arena, *reader->declarations, *assignment);
}
