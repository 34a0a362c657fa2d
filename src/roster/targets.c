#include "roster/targets.h"

#include "check/names.h"
#include "roster/names.h"

// Empty if the sheet has no such column or cell.
static const char *identifier_at(Checker *checker, const Column *column, int row) {
    if (!column) return "";
    FrayRow cells = column->sheet->contents.grid.rows[row];
    if (column_number(column) >= cells.count) return "";
    return roster_identifier(checker->arena, checker->host, cells.cells[column_number(column)]);
}

static bool is_declared_army(Checker *checker, const Sheet *sheet, const char *name) {
    const Symbol *variable = find_symbol(checker, name, sheet->source, KIND(VARIABLE));
    const Node *start = variable ? symbol_node(variable)->value : NULL;
    return start && start->kind == NODE_NEW && text_among(start->name, "army Army");
}

bool names_only_armies(Checker *checker, const Column *column) {
    const Sheet *sheet = column->sheet;
    int rows = sheet->contents.grid.count;
    Map armies = {0};
    for (int row = sheet->header + 1; row < rows; row++) {
        map_set(checker->arena, &armies, identifier_at(checker, sheet->name_column, row), checker);
        map_set(checker->arena, &armies, identifier_at(checker, sheet->id_column, row), checker);
    }
    for (int row = sheet->header + 1; row < rows; row++) {
        const char *name = identifier_at(checker, column, row);
        bool is_empty = !*name || text_equal(name, "none");
        if (!is_empty && !map_get(&armies, name) && !is_declared_army(checker, sheet, name))
            return false;
    }
    return true;
}
