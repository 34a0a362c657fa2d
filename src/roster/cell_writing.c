#include "roster/cell_writing.h"

#include "base/limits.h"
#include "builtins/maps.h"
#include "roster/guard.h"

enum { DEEPEST = 32 };

void name_record(CellWriter *writer, Slot record, const char *name) {
    int entry = map_intern(writer->arena, &writer->names, &record, sizeof record);
    if (!writer->names.items[entry].value) writer->names.items[entry].value = (void *)name;
}

const char *name_of_record(const CellWriter *writer, Slot record) {
    int entry = map_find(&writer->names, &record, sizeof record);
    return entry < 0 ? NULL : writer->names.items[entry].value;
}

// ---- Writing a value ----

// Battles and disbanded armies are not in a roster, so nothing in one can point to them.
static bool is_absent(const CellWriter *writer, const Type *type, Slot value) {
    const Model *model = writer->view.model;
    if (type == model->army) return !name_of_record(writer, value);
    bool can_be_none =
        type->kind == TYPE_MODIFIER || type->kind == TYPE_TACTIC || type->kind == TYPE_RECORD;
    return type == model->battle || (can_be_none && value == 0);
}

// `field` is NULL for an item of a list, and `depth` is 0 for a whole cell.
static void write_value(CellWriter *writer, const Type *type, const Field *field, Slot value,
                        int depth);

static void write_list(CellWriter *writer, const Type *item_type, Slot list, int depth) {
    const char *before = "";
    if (depth > 0) buffer_add(&writer->cell, "[");
    for (int i = 0; i < list_count(list) && !writer->too_large; i++) {
        Slot item = list_items(view_heap(writer->view), list)[i];
        if (item && is_absent(writer, item_type, item)) continue;
        buffer_add(&writer->cell, before);
        write_value(writer, item_type, NULL, item, depth + 1);
        before = "; ";
    }
    if (depth > 0) buffer_add(&writer->cell, "]");
}

static void write_map(CellWriter *writer, const Type *type, Slot map, int depth) {
    const char *before = "";
    if (depth > 0) buffer_add(&writer->cell, "[");
    for (int i = 0; i < entry_count(map) && !writer->too_large; i++) {
        KeyedValue entry = map_entries(view_heap(writer->view), map)[i];
        if (entry.key && is_absent(writer, type->key, entry.key)) continue;
        buffer_add(&writer->cell, before);
        write_value(writer, type->key, NULL, entry.key, depth + 1);
        buffer_add(&writer->cell, ": ");
        write_value(writer, type->item, NULL, entry.value, depth + 1);
        before = "; ";
    }
    if (depth > 0) buffer_add(&writer->cell, "]");
}

static void write_record(CellWriter *writer, const Type *type, Slot record, int depth) {
    const char *name = name_of_record(writer, record);
    if (name) {
        buffer_add(&writer->cell, name);
        return;
    }
    const char *before = "";
    buffer_add(&writer->cell, "{");
    EACH (each, type->fields) {
        const Field *field = *each;
        if (!field->name || view_is_unset(writer->view, record, field) || writer->too_large)
            continue;
        buffer_format(&writer->cell, "%s%s: ", before, field->unique_name);
        write_value(writer, field->type, field, view_field(writer->view, record, field), depth + 1);
        before = ", ";
    }
    buffer_add(&writer->cell, "}");
}

static void write_day(CellWriter *writer, Slot day) {
    Wide days_left = (Wide)day - view_variable(writer->view, writer->view.model->today);
    buffer_add(&writer->cell, "in ");
    write_count(&writer->cell, (int64_t)days_left, "day", "days");
}

static void write_value(CellWriter *writer, const Type *type, const Field *field, Slot value,
                        int depth) {
    const Heap *heap = view_heap(writer->view);
    Buffer *cell = &writer->cell;
    bool is_day = field && field->is_day;
    writer->too_large |= depth > DEEPEST || cell->count > MAX_TEXT_BYTES;
    if (is_absent(writer, type, value) || (is_day && value == 0)) {
        buffer_add(cell, depth > 0 ? CELL_NOTHING : "");
        return;
    }
    // Inside a cell, commas part the fields of a record.
    NumberStyle style = depth > 0 ? (NumberStyle){0} : writer->style;
    switch (type->kind) {
    case TYPE_INT:
        if (is_day)
            write_day(writer, value);
        else
            buffer_integer(cell, value);
        break;
    case TYPE_NUMBER:
        write_number(cell, number_of(heap, value), style, field && is_share_field(field));
        break;
    case TYPE_BOOL: buffer_add(cell, value ? "yes" : "no"); break;
    case TYPE_TEXT:
        if (depth > 0)
            buffer_quoted(cell, text_of(heap, value).bytes, list_count(value));
        else
            buffer_bytes(cell, text_of(heap, value).bytes, list_count(value));
        break;
    case TYPE_HELD: write_held_modifiers(cell, writer->view, value); break;
    case TYPE_LIST: write_list(writer, type->item, value, depth); break;
    case TYPE_MAP: write_map(writer, type, value, depth); break;
    case TYPE_RECORD: write_record(writer, type, value, depth); break;
    default: buffer_add(cell, type->members.items[value - 1]->unique_name);
    }
}

static bool holds_numbers(const Field *field) {
    return (field->type->kind == TYPE_INT && !field->is_day) || field->type->kind == TYPE_NUMBER;
}

// A number is left for the spreadsheet to do sums with, unless it would be taken for a date or be
// rounded.
static const char *guarded_for(CellWriter *writer, const Field *field, const char *text) {
    enum { LONGEST_NUMBER = 11 };
    bool stays_number =
        holds_numbers(field) && !strchr(text, '/') && strlen(text) <= LONGEST_NUMBER;
    return stays_number ? text_clone(writer->arena, text) : cell_guarded(writer->arena, text);
}

const char *write_cell(CellWriter *writer, Slot army, const Field *field) {
    if (view_is_unset(writer->view, army, field)) return "";
    buffer_truncate(&writer->cell, 0);
    write_value(writer, field->type, field, view_field(writer->view, army, field), 0);
    if (writer->cell.count > 0) return guarded_for(writer, field, writer->cell.items);
    bool empty_is_default = !field->given && is_starting_value(writer, field, 0);
    return empty_is_default ? "" : CELL_NOTHING;
}

const char *day_cell(CellWriter *writer, Slot day) {
    buffer_truncate(&writer->cell, 0);
    write_day(writer, day);
    return text_clone(writer->arena, writer->cell.items);
}

// ---- Whether a value is what it was ----

// Looks through the calls and blocks that only pass a value on.
static const Term *innermost(const Term *term) {
    for (int hops = 0; term && hops < DEEPEST; hops++) {
        if (term->kind == TERM_CALL && term->count == 0)
            term = term->function->body;
        else if (term->kind == TERM_BLOCK && term->count == 1)
            term = term->parts[0];
        else
            return term;
    }
    return NULL;
}

// False too if the term takes any working out.
static bool term_gives(const CellWriter *writer, const Term *term, Slot value) {
    const Heap *heap = view_heap(writer->view);
    if (!term) return false;
    switch (term->kind) {
    case TERM_CONSTANT: return value == term->value;
    case TERM_NUMBER: return fraction_compare(*term->number, number_of(heap, value)) == 0;
    case TERM_TEXT: return text_equal(term->text, text_export(writer->arena, heap, value));
    case TERM_LIST: return term->count == 0 && list_count(value) == 0;
    default: return false;
    }
}

bool is_starting_value(const CellWriter *writer, const Field *field, Slot value) {
    if (field->whole)
        return is_tally(field->whole->type) && value == 0 &&
               is_starting_value(writer, field->whole, 0);
    return field->initial && term_gives(writer, innermost(field->initial->body), value);
}

bool has_its_default(const CellWriter *writer, Slot army, const Field *field) {
    if (view_is_unset(writer->view, army, field)) return true;
    return !field->given && is_starting_value(writer, field, view_field(writer->view, army, field));
}

static bool still_holds(const CellWriter *writer, const Term *read, Slot value) {
    if (read->kind != TERM_VARIABLE) return term_gives(writer, innermost(read), value);
    const char *name = name_of_record(writer, value);
    return name && text_equal(name, read->variable->name);
}

const char *unchanged_cell(CellWriter *writer, Slot army, const Column *column,
                           const SheetRow *row) {
    const Field *field = column->field;
    const Node *cell = row->cells[column_number(column)];
    const Term *read =
        cell ? map_get_pointer(&writer->view.model->rosters->cell_values, cell) : NULL;
    Slot value = view_field(writer->view, army, field);
    if (!read) {
        // It was empty, or a dash, and gave the field its default.
        if (cell && field->type->kind == TYPE_HELD) return NULL;
        if (!has_its_default(writer, army, field)) return NULL;
        return cell ? cell->name : "";
    }
    if (view_is_unset(writer->view, army, field)) return NULL;
    if (field->type->kind == TYPE_TEXT || !still_holds(writer, read, value)) return NULL;
    const char *text = cell_unguarded(writer->arena, cell->name);
    if (!holds_numbers(field))
        return field->type->kind == TYPE_BOOL ? text : cell_guarded(writer->arena, text);
    if (column->bare_percentages || !is_portable_number(writer->arena, text)) return NULL;
    return guarded_for(writer, field, text);
}
