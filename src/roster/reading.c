#include "roster/reading.h"

#include "check/names.h"
#include "check/terms.h"

// ---- Rows as the checker sees them ----

static const char CELL_GAP[] = " | ";

// Messages show a row as one line, with the row's own number.
static void make_source(Checker *checker, Sheet *sheet, const char *path) {
    FrayGrid grid = sheet->contents.grid;
    Buffer text = {.arena = checker->arena};
    for (int row = 0; row < grid.count; row++) {
        int line_start = text.count;
        PUSH(checker->arena, sheet->line_starts, line_start);
        for (int column = 0; column < grid.rows[row].count; column++) {
            if (column > 0) buffer_add(&text, CELL_GAP);
            buffer_add(&text, grid.rows[row].cells[column]);
        }
        for (int i = line_start; i < text.count; i++) {
            if (text.items[i] == '\n' || text.items[i] == '\r') text.items[i] = ' ';
        }
        buffer_add(&text, "\n");
    }
    sheet->source =
        source_new(checker->loader, SOURCE_ROSTER, path, buffer_text(&text), text.count);
}

Node **sheet_cells(Checker *checker, const Sheet *sheet, int row) {
    Arena *arena = checker->arena;
    FrayRow cells = sheet->contents.grid.rows[row];
    Node **nodes = NEW_ARRAY(arena, Node *, MAX(cells.count, sheet->columns.count) + 1);
    int start = sheet->line_starts.items[row];
    for (int column = 0; column < cells.count; column++) {
        int end = start + text_length(cells.cells[column]);
        const char *text = end > start ? text_trim(arena, cells.cells[column]) : "";
        if (*text)
            nodes[column] =
                node_new(arena, (Node){NODE_CELL, .span = {sheet->source, start, end}, .name = text,
                                       .name_start = start, .name_end = end});
        start = end + text_length(CELL_GAP);
    }
    return nodes;
}

Column *cell_column(Checker *checker, const Node *cell) {
    return map_get_pointer(&checker->model.rosters->columns, cell->label);
}

static Field *cell_field(Checker *checker, const Node *cell) {
    return whole_field(cell_column(checker, cell));
}

// ---- The file ----

static void refuse_module(Checker *checker, const Node *use) {
    Speller speller = {.word = use->name};
    for (int i = 0; standard_module(i); i++)
        speller_offer(&speller, standard_module(i));
    const char *fix = "The modules are war_machine, ogre_gate and campaign. A file goes in quotes: "
                      "`use \"house.fray\"`.";
    if (speller.best) fix = text_format(checker->arena, "Did you mean `%s`?", speller.best);
    refuse(checker, name_span(use), "there is no module called `%s`\n%s", use->name, fix);
}

// The text that names the roster: the `use`'s own, or its param's. NULL if there is none.
static const Node *written_path(Checker *checker, const Node *use) {
    if (use->label) return use->label;
    Symbol *param = find_symbol(checker, use->name, use->span.source, KIND(PARAM));
    if (!param) {
        refuse_module(checker, use);
        return NULL;
    }
    note_use(checker, param, use->span);
    const Node *value = LAST(param->layers).node->value;
    if (value->kind == NODE_TEXT) return value;
    refuse(checker, value->span,
           "`use %s` needs this param to be a file's name, written out in quotes", use->name);
    return NULL;
}

static bool is_roster_path(Checker *checker, const Node *use, const char *path) {
    if (text_ends(path, ".csv")) return true;
    const char *ending = strrchr(path, '.');
    bool is_workbook = ending && text_among(ending, ".xlsx .xls .ods .numbers");
    refuse(checker, use->span, "%s is not %s\n%s", path,
           use->label ? "a .fray or a .csv file" : "a .csv file",
           is_workbook ? "It is a workbook. In the spreadsheet, choose Save As and then CSV UTF-8."
                       : "Give the file's whole name, with its ending.");
    return false;
}

// NULL if it cannot be read, or has been read already.
static Sheet *open_sheet(Checker *checker, Node *use) {
    const Node *path = written_path(checker, use);
    if (!path || !is_roster_path(checker, use, path->name)) {
        checker->hopeless = true;
        return NULL;
    }
    FileName name = roster_file_name(checker->loader, use, path);
    UsedFile file;
    const char *identity = load_file(checker->loader, &name, true, use->span, &file);
    checker->hopeless |= !identity;
    if (!identity) return NULL;

    if (!checker->model.rosters) checker->model.rosters = NEW(checker->arena, Rosters);
    Rosters *rosters = checker->model.rosters;
    if (map_get(&rosters->identities, identity)) return NULL;
    Sheet *sheet = NEW(checker->arena, Sheet);
    *sheet = (Sheet){.key = name.key, .contents = file.copy.contents};
    map_set(checker->arena, &rosters->identities, identity, sheet);
    PUSH(checker->arena, rosters->sheets, sheet);
    make_source(checker, sheet, name.path);
    return sheet;
}

static void declare_roster(Checker *checker, Node *use, Nodes *statements) {
    int problems_before = checker->problems->list.count;
    Sheet *sheet = open_sheet(checker, use);
    if (!sheet) return;
    if (!match_columns(checker, sheet, use)) {
        checker->hopeless = true;
        return;
    }
    declare_rows(checker, sheet, use, statements);
    // The armies of the rows that were refused would only be reported missing.
    checker->names_unsure |= checker->problems->list.count > problems_before;
}

// ---- The log ----

// Whoever runs a stranger's script should see what it has read.
static void announce_rosters(Checker *checker, Terms *steps) {
    if (!checker->model.rosters) return;
    EACH (sheet, checker->model.rosters->sheets) {
        check_extra_columns(checker, *sheet);
        Strings guesses = {0};
        EACH (column, (*sheet)->columns) {
            if (!column->has_remark) continue;
            const char *heading = span_excerpt(checker->arena, column->heading->span);
            PUSH(checker->arena, guesses,
                 text_format(checker->arena, "\"%s\" as `%s`", heading, column->field->name));
        }
        const char *line = text_format(checker->arena, "Armies from the roster %s%s%s",
                                       (*sheet)->key, guesses.count ? ", with " : "",
                                       text_list(checker->arena, &guesses, " and "));
        add_step(checker, steps, narration(checker, FRAY_EVENT_LINE, text_term(checker, line), ""));
    }
}

const Importer ROSTER_IMPORTER = {.declare = declare_roster,
                                  .field_of = cell_field,
                                  .check_cell = check_cell,
                                  .check_assignment = check_late_cell,
                                  .announce = announce_rosters,
                                  .after_statement = check_waiting_cells};
