// Lays the armies out as a roster. Whatever rosters were read keep their titles, their columns and
// the wording of every cell that has not changed, and columns are added for anything else that the
// next turn will need.
#include "roster/saving.h"
#include "roster/cell_writing.h"
#include "roster/guard.h"
#include "roster/names.h"

typedef struct {
    Slot record;
    const SheetRow *row; // That it was read from, or NULL.
    // Fields that are written even at their defaults. It was given those, and must not come back as
    // never given them.
    VEC(const Field *) stated;
} SavedArmy;

typedef struct {
    const char *heading;
    const Field *field; // NULL for an empty column.
} SavedColumn;

typedef struct {
    Arena *arena;
    const FrayHost *host;
    const Model *model;
    const Rosters *rosters;
    CellWriter cells;
    VEC(SavedArmy) armies;
    VEC(SavedColumn) columns;
    Map column_fields; // The fields that have a column.
    Map read_columns;  // By sheet and field.
    VEC(FrayRow) rows;
} Saver;

typedef struct {
    const Sheet *sheet;
    const Field *field;
} ColumnKey;

static const Column *column_of_sheet(const Saver *saver, const Sheet *sheet, const Field *field) {
    int entry = map_find(&saver->read_columns, &(ColumnKey){sheet, field}, sizeof(ColumnKey));
    return entry < 0 ? NULL : saver->read_columns.items[entry].value;
}

static const Column *column_read_from(const Saver *saver, const SavedArmy *army,
                                      const Field *field) {
    return army->row ? column_of_sheet(saver, army->row->sheet, field) : NULL;
}

static Slot field_of(const Saver *saver, const SavedArmy *army, const Field *field) {
    return view_field(saver->cells.view, army->record, field);
}

static const char *text_field_of(const Saver *saver, const SavedArmy *army, const Field *field) {
    return text_export(saver->arena, view_heap(saver->cells.view), field_of(saver, army, field));
}

static const Field *name_field(const Saver *saver) {
    return original_field(saver->model->army, "name");
}
static const Field *troops_field(const Saver *saver) {
    return original_field(saver->model->army, "troops");
}

// ---- The armies ----

static void find_armies(Saver *saver) {
    Map rows = {0};
    EACH (sheet, saver->rosters->sheets) {
        EACH (row, (*sheet)->rows)
            map_set(saver->arena, &rows, row->identifier, row);
        EACH (column, (*sheet)->columns) {
            int entry = map_intern(saver->arena, &saver->read_columns,
                                   &(ColumnKey){*sheet, column->field}, sizeof(ColumnKey));
            saver->read_columns.items[entry].value = column;
        }
    }
    RunView view = saver->cells.view;
    Slot list = view_variable(view, saver->model->armies);
    for (int i = 0; i < list_count(list); i++) {
        SavedArmy army = {.record = list_items(view_heap(view), list)[i]};
        army.row = map_get(&rows, text_field_of(saver, &army, saver->model->army->identity));
        PUSH(saver->arena, saver->armies, army);
    }
}

static const char *unused_identifier(Saver *saver, Map *taken, const char *stem) {
    int first = map_intern(saver->arena, taken, stem, text_length(stem) + 1);
    const char *identifier = stem;
    while (map_get(taken, identifier)) {
        int number = ++taken->items[first].number + 1;
        identifier = text_format(saver->arena, "%s_%d", stem, number);
    }
    map_set(saver->arena, taken, identifier, saver);
    return identifier;
}

// The identifier that reading would make from the army's name alone.
static const char *natural_identifier(const Saver *saver, const SavedArmy *army) {
    return roster_identifier(saver->arena, saver->host,
                             text_field_of(saver, army, name_field(saver)));
}

static bool needs_id(const Saver *saver, const SavedArmy *army) {
    const char *natural = natural_identifier(saver, army);
    return may_be_sum_label(saver->arena, natural) ||
           !text_equal(natural, name_of_record(&saver->cells, army->record));
}

// Declared armies keep their identifiers, so they choose first. The others take one from their
// names.
static void name_armies(Saver *saver) {
    Map taken = {0};
    EACH (army, saver->armies) {
        const char *declared = text_field_of(saver, army, saver->model->army_id);
        if (!*declared) continue;
        const char *stem = roster_identifier(saver->arena, saver->host, declared);
        name_record(&saver->cells, army->record,
                    unused_identifier(saver, &taken, *stem ? stem : "army"));
    }
    EACH (army, saver->armies) {
        if (name_of_record(&saver->cells, army->record)) continue;
        const char *stem = natural_identifier(saver, army);
        name_record(&saver->cells, army->record,
                    unused_identifier(saver, &taken, *stem ? stem : "army"));
    }
}

// A variable that makes its record will hold the same one next turn, so it is a better name than
// one that was set to it.
static void name_other_records(Saver *saver, bool only_makers) {
    EACH (each, saver->model->variables) {
        const Symbol *variable = *each;
        const Node *declaration = symbol_node(variable);
        bool is_nameable = variable->type->kind == TYPE_RECORD &&
                           variable->type != saver->model->army &&
                           !span_in_library(declaration->span);
        if (!is_nameable || (only_makers && declaration->value->kind != NODE_NEW)) continue;
        name_record(&saver->cells, view_variable(saver->cells.view, variable), variable->name);
    }
}

static bool differs_from_default(const Saver *saver, const SavedArmy *army, const Field *field) {
    return !has_its_default(&saver->cells, army->record, field);
}

static bool was_read(const Saver *saver, const SavedArmy *army, const Field *field) {
    const Column *column = column_read_from(saver, army, field);
    return column &&
           map_get_pointer(&saver->rosters->cell_values, army->row->cells[column_number(column)]);
}

// An army with `leader_level: 1` has a make-up, though that is the default. One such field must
// then be written.
static void keep_given_flag(Saver *saver, SavedArmy *army, const Field *flag) {
    if (!field_of(saver, army, flag) || is_starting_value(&saver->cells, flag, true)) return;
    const Field *first_plain = NULL;
    EACH (each, saver->model->army->fields) {
        const Field *field = *each;
        if (field->noted_in != flag) continue;
        if (differs_from_default(saver, army, field) || was_read(saver, army, field)) return;
        if (!first_plain && !field->given) first_plain = field;
    }
    PUSH(saver->arena, army->stated, first_plain);
}

static void keep_given_flags(Saver *saver) {
    Map flags = {0};
    EACH (field, saver->model->army->fields) {
        if ((*field)->noted_in)
            map_set_pointer(saver->arena, &flags, (*field)->noted_in, (*field)->noted_in);
    }
    EACH (army, saver->armies) {
        EACH (flag, flags)
            keep_given_flag(saver, army, flag->value);
    }
}

static bool must_state(const SavedArmy *army, const Field *field) {
    EACH (stated, army->stated) {
        if (*stated == field) return true;
    }
    return false;
}

// ---- The columns ----

static bool has_column(const Saver *saver, const Field *field) {
    return map_get_pointer(&saver->column_fields, field);
}

static void add_column(Saver *saver, const Field *field, const char *heading) {
    if (field && has_column(saver, field)) return;
    PUSH(saver->arena, saver->columns, {heading, field});
    map_set_pointer(saver->arena, &saver->column_fields, field, saver);
}

static const char *as_read(Saver *saver, const char *cell) {
    return cell_guarded(saver->arena, cell_unguarded(saver->arena, text_trim(saver->arena, cell)));
}

static void add_id_column(Saver *saver) {
    EACH (sheet, saver->rosters->sheets) {
        if ((*sheet)->id_column) return;
    }
    EACH (army, saver->armies) {
        if (needs_id(saver, army)) add_column(saver, saver->model->army_id, "Id");
    }
}

static void add_read_columns(Saver *saver) {
    EACH (sheet, saver->rosters->sheets) {
        bool is_first = sheet == saver->rosters->sheets.items;
        EACH (column, (*sheet)->columns) {
            if (column->heading)
                add_column(saver, column->field, as_read(saver, column->heading->name));
            else if (is_first)
                add_column(saver, NULL, "");
        }
    }
}

static bool is_worth_a_column(const Saver *saver, const Field *field) {
    if (is_internal_field(field) || has_column(saver, field)) return false;
    if (field == name_field(saver) || field == troops_field(saver)) return true;
    EACH (army, saver->armies) {
        if (must_state(army, field) || differs_from_default(saver, army, field)) return true;
    }
    return false;
}

// A map that had no columns gets one for each key, and otherwise just those that it now needs.
static void add_key_columns(Saver *saver, const Field *map) {
    bool had_none = true;
    EACH (entry, map->entries)
        had_none &= !has_column(saver, *entry);
    EACH (entry, map->entries) {
        if (had_none || is_worth_a_column(saver, *entry))
            add_column(saver, *entry, heading_for_name(saver->arena, (*entry)->unique_name));
    }
}

static void choose_columns(Saver *saver) {
    add_id_column(saver);
    add_read_columns(saver);
    const Field *modifiers = NULL;
    EACH (each, saver->model->army->fields) {
        const Field *field = *each;
        if (!is_worth_a_column(saver, field)) continue;
        if (holds_modifiers(field))
            modifiers = field;
        else if (field->entries.count > 0)
            add_key_columns(saver, field);
        else
            add_column(saver, field, heading_for_name(saver->arena, field->unique_name));
    }
    if (modifiers) add_column(saver, modifiers, "Modifiers");
    const Symbol *enlist = saver->model->enlist;
    bool script_enlists = enlist->hooks.count > 0 || enlist->layers.count > 1;
    if (script_enlists) add_column(saver, saver->model->already_enlisted, "Already enlisted");
}

// ---- The rows ----

static const char *id_cell(Saver *saver, const SavedArmy *army) {
    const char *identifier = name_of_record(&saver->cells, army->record);
    const Column *column = column_read_from(saver, army, saver->model->army_id);
    if (!column || !text_equal(identifier, army->row->identifier))
        return cell_guarded(saver->arena, identifier);
    const Node *cell = army->row->cells[column_number(column)];
    if (!cell) return needs_id(saver, army) ? cell_guarded(saver->arena, identifier) : "";
    bool gives_identifier =
        text_equal(roster_identifier(saver->arena, saver->host, cell->name), identifier);
    return gives_identifier ? as_read(saver, cell->name) : identifier;
}

static const char *cell_for(Saver *saver, const SavedArmy *army, const Field *field) {
    if (!field) return "";
    if (field == saver->model->army_id) return id_cell(saver, army);
    if (field == saver->model->already_enlisted) return "yes";
    if (must_state(army, field)) return write_cell(&saver->cells, army->record, field);
    const Column *column = column_read_from(saver, army, field);
    const char *unchanged =
        column ? unchanged_cell(&saver->cells, army->record, column, army->row) : NULL;
    if (unchanged) return unchanged;
    // On the first day, yesterday is day 0. That also stands for no date, but this one was read as
    // a date.
    const Node *read = column ? army->row->cells[column_number(column)] : NULL;
    bool is_day_0 = field->is_day && field_of(saver, army, field) == 0;
    if (is_day_0 && read && text_starts(read->name, "in -")) return day_cell(&saver->cells, 0);
    bool was_never_given = field->noted_in && !field_of(saver, army, field->noted_in);
    return was_never_given ? "" : write_cell(&saver->cells, army->record, field);
}

static void copy_row(Saver *saver, FrayRow row) {
    const char **cells = NEW_ARRAY(saver->arena, const char *, row.count);
    for (int i = 0; i < row.count; i++)
        cells[i] = as_read(saver, row.cells[i]);
    PUSH(saver->arena, saver->rows, {cells, row.count});
}

// The empty rows and ruled lines that stood between this row and the army above it.
static void copy_filler_above(Saver *saver, const SheetRow *row) {
    const Sheet *sheet = row->sheet;
    int above = row == sheet->rows.items ? sheet->header : row[-1].number;
    for (int number = above + 1; number < row->number; number++)
        copy_row(saver, sheet->contents.grid.rows[number]);
}

static void add_titles_and_headings(Saver *saver) {
    EACH (sheet, saver->rosters->sheets) {
        for (int number = 0; number < (*sheet)->header; number++)
            copy_row(saver, (*sheet)->contents.grid.rows[number]);
    }
    const char **headings = NEW_ARRAY(saver->arena, const char *, saver->columns.count);
    for (int i = 0; i < saver->columns.count; i++)
        headings[i] = saver->columns.items[i].heading;
    PUSH(saver->arena, saver->rows, {headings, saver->columns.count});
}

// Gives the field that cannot be saved, or NULL.
static const Field *add_army(Saver *saver, const SavedArmy *army) {
    if (army->row) copy_filler_above(saver, army->row);
    const char **cells = NEW_ARRAY(saver->arena, const char *, saver->columns.count);
    for (int i = 0; i < saver->columns.count; i++) {
        cells[i] = cell_for(saver, army, saver->columns.items[i].field);
        if (saver->cells.too_large) return saver->columns.items[i].field;
    }
    PUSH(saver->arena, saver->rows, {cells, saver->columns.count});
    return NULL;
}

// ---- The row of totals ----

// A cell that was the sum of its column is summed afresh. Any other is kept as it was.
static const char *total_for(Saver *saver, const Column *column, int saved_column,
                             int first_army_row) {
    const Sheet *sheet = column->sheet;
    const FrayRow *read = sheet->contents.grid.rows;
    int number = column_number(column);
    if (number >= read[sheet->totals].count) return "";
    bool whole = column->field->type && column->field->type->kind == TYPE_INT;
    int first = sheet->header + 1;
    Fraction stated =
        sum_of_column(saver->arena, read + sheet->totals, 1, number, sheet->style, whole);
    Fraction before = sum_of_column(saver->arena, read + first, sheet->totals - first, number,
                                    sheet->style, whole);
    const char *cell = text_trim(saver->arena, read[sheet->totals].cells[number]);
    bool was_the_sum = strpbrk(cell, "0123456789") && fraction_compare(stated, before) == 0;
    if (!was_the_sum) return as_read(saver, cell);

    Fraction now =
        sum_of_column(saver->arena, saver->rows.items + first_army_row,
                      saver->rows.count - first_army_row, saved_column, saver->cells.style, whole);
    Buffer text = {.arena = saver->arena};
    write_number(&text, now, saver->cells.style, text_ends(cell, "%"));
    return strchr(text.items, '/') ? cell_guarded(saver->arena, text.items) : text.items;
}

static void add_totals(Saver *saver, const Sheet *sheet, int first_army_row) {
    const char **cells = NEW_ARRAY(saver->arena, const char *, saver->columns.count);
    for (int i = 0; i < saver->columns.count; i++) {
        const Field *field = saver->columns.items[i].field;
        const Column *column = field ? column_of_sheet(saver, sheet, field) : NULL;
        cells[i] = column ? total_for(saver, column, i, first_army_row) : "";
    }
    PUSH(saver->arena, saver->rows, {cells, saver->columns.count});
}

static void copy_footnotes(Saver *saver, const Sheet *sheet) {
    int last_army = sheet->rows.count ? LAST(sheet->rows).number : sheet->header;
    for (int number = last_army + 1; number < sheet->contents.grid.count; number++) {
        FrayRow row = sheet->contents.grid.rows[number];
        bool has_text = false;
        for (int i = 0; i < row.count; i++)
            has_text |= *text_trim(saver->arena, row.cells[i]) != '\0';
        if (has_text && number != sheet->totals) copy_row(saver, row);
    }
}

// The armies of several rosters are saved as one, which can have only one such row.
static const Sheet *sheet_with_totals(const Rosters *rosters) {
    EACH (sheet, rosters->sheets) {
        if ((*sheet)->totals) return *sheet;
    }
    return NULL;
}

// ---- The whole roster ----

static bool refuse_to_save(const Model *model, Vm *vm, const Field *field) {
    vm_fail(vm, FAULT_MISTAKE,
            "`%s` cannot be saved in a roster: it is too large, or leads back to itself\n"
            "Declare each record that armies share with a `let` of its own.",
            field->name);
    bool is_library_field = span_in_library(field->node->span);
    vm->fault_span = is_library_field ? model->script_end : name_span(field->node);
    return false;
}

bool save_armies(Arena *arena, const FrayHost *host, const Model *model, Vm *vm, FrayEvent *event) {
    static const Rosters NO_ROSTERS;
    const Rosters *rosters = model->rosters ? model->rosters : &NO_ROSTERS;
    const Sheet *first = rosters->sheets.count ? rosters->sheets.items[0] : NULL;
    Saver saver = {arena, host, model, rosters, .cells = {arena, {model, vm}, .cell.arena = arena}};
    if (first) saver.cells.style = first->style;
    find_armies(&saver);
    name_armies(&saver);
    name_other_records(&saver, true);
    name_other_records(&saver, false);
    keep_given_flags(&saver);
    choose_columns(&saver);
    add_titles_and_headings(&saver);
    int first_army_row = saver.rows.count;
    EACH (army, saver.armies) {
        const Field *too_large = add_army(&saver, army);
        if (too_large) return refuse_to_save(model, vm, too_large);
    }
    const Sheet *totalled = sheet_with_totals(rosters);
    if (totalled) add_totals(&saver, totalled, first_army_row);
    EACH (sheet, rosters->sheets)
        copy_footnotes(&saver, *sheet);
    FrayGrid grid = {saver.rows.items, saver.rows.count};
    const char *separator = first ? text_copy(arena, &first->contents.separator, 1) : ",";
    *event = (FrayEvent){FRAY_EVENT_ROSTER, separator,
                         .grids = arena_copy(arena, &grid, sizeof grid), .grid_count = 1};
    return true;
}
