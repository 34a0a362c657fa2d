// Reads a roster's cell as a value of its column's type. A cell is data: nothing in one is ever
// run.
//
// Lists are written `a; b` and maps `a: 1; b: 2`. Inside them, both are in square brackets, and a
// record is `{men: 15, back: in 56 days}`. roster/cell_writing.c writes them.
#include "base/limits.h"
#include "check/declare.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/maps.h"
#include "check/modifiers.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/orders.h"
#include "check/records.h"
#include "check/terms.h"
#include "check/types.h"
#include "roster/guard.h"
#include "roster/names.h"
#include "roster/reading.h"

typedef struct {
    Checker *checker;
    Node *cell;
    // If the cell can wait: the last top-level statement that declares a hero whom it names.
    int *waits_for;
} Reader;

static Term *read_value(const Reader *reader, const char *text, Type *type, bool is_day, int depth);

static Term *refuse_cell(const Reader *reader, const char *text, const char *complaint,
                         const char *fix) {
    Checker *checker = reader->checker;
    if (problems_full(checker->problems)) return error_term(checker);
    const char *row = strrchr(span_place(checker->arena, reader->cell->span), ':') + 1;
    const Column *column = cell_column(checker, reader->cell);
    if (column->has_remark)
        fix = text_format(checker->arena,
                          "%s\nIf this column is not the army's `%s`, give it another heading.",
                          fix, column->field->name);
    return refuse(checker, reader->cell->span, "row %s, column \"%s\": \"%.*s\" %s\n%s", row,
                  reader->cell->label->name, (int)strcspn(text, "\r\n"), text, complaint, fix);
}

// ---- Numbers ----

static bool has_percent_heading(const Column *column) {
    const char *heading = column->heading->name;
    return is_share_field(column->field) && (strchr(heading, '%') || strstr(heading, "ercent"));
}

// Under "Mounted (%)", a 25 can only be 25%, and then so is the whole column. A share cannot be
// more than 1.
static void survey_percentages(Checker *checker, Column *column) {
    if (!has_percent_heading(column)) return;
    EACH (row, column->sheet->rows) {
        const Node *cell = row->cells[column_number(column)];
        Fraction value;
        if (!cell || strpbrk(cell->name, "%/")) continue;
        bool is_read = read_number(checker->arena, cell->name, column->sheet->style, false,
                                   &value) == NUMBER_READ;
        column->bare_percentages |= is_read && fraction_compare(value, fraction_whole(1)) > 0;
    }
}

// How one cell is read can depend on all the others. This waits until the fields' types can be
// known.
static void survey_sheet(Checker *checker, Sheet *sheet) {
    if (sheet->is_surveyed) return;
    sheet->is_surveyed = true;
    sheet->style.semicolons = sheet->contents.separator == ';';
    sheet->style.may_be_from_0_1 = sheet->contents.windows_style && sheet->header == 0;
    EACH (column, sheet->columns) {
        const Type *type = column->field ? field_type(checker, column->field) : NULL;
        if (!type || !is_numeric(type)) continue;
        EACH (row, sheet->rows) {
            const Node *cell = row->cells[column_number(column)];
            if (!cell) continue;
            const char *text = cell_unguarded(checker->arena, cell->name);
            sheet->style.shown |=
                mark_shown_by(checker->arena, text, sheet->style, type->kind == TYPE_INT);
        }
    }
    EACH (column, sheet->columns) {
        if (column->field) survey_percentages(checker, column);
    }
}

static Term *refuse_ambiguous(const Reader *reader, const char *text) {
    return refuse_cell(reader, text, "could be thousands or a decimal",
                       "Write thousands with no mark, as in 4500, and a decimal with fewer or "
                       "more than three places, as in 4.5.");
}

static Term *number_in_style(const Reader *reader, const char *text, NumberStyle style,
                             bool whole) {
    Checker *checker = reader->checker;
    Fraction value;
    Reading reading = read_number(checker->arena, text, style, whole, &value);
    if (reading == NUMBER_AMBIGUOUS) return refuse_ambiguous(reader, text);
    if (reading == NUMBER_WRONG)
        return refuse_cell(reader, text, "is not a number",
                           whole ? "Write it in digits, as in 4500."
                                 : "Write it as 2.5, 20% or 100/500.");
    if (whole && (value.denominator != 1 || text_ends(text, "%")))
        return refuse_cell(reader, text, "is not a whole number", "Round it in the spreadsheet.");
    return whole ? integer(checker, value.numerator) : fraction_term(checker, value);
}

// For a number that is only part of a cell. A spreadsheet leaves those alone, so its style does not
// apply. But whoever typed it may have kept to that style.
static Term *number_value(const Reader *reader, const char *text, bool whole) {
    Arena *arena = reader->checker->arena;
    NumberStyle plain = {0};
    NumberStyle sheets = cell_column(reader->checker, reader->cell)->sheet->style;
    Fraction as_plain;
    Fraction as_in_sheet;
    bool is_read_both_ways = read_number(arena, text, plain, whole, &as_plain) == NUMBER_READ &&
                             read_number(arena, text, sheets, whole, &as_in_sheet) == NUMBER_READ;
    if (is_read_both_ways && !sheets.may_be_from_0_1 &&
        fraction_compare(as_plain, as_in_sheet) != 0)
        return refuse_ambiguous(reader, text);
    return number_in_style(reader, text, plain, whole);
}

static Term *number_cell(const Reader *reader, const Column *column, const char *text, bool whole) {
    bool is_bare = !strpbrk(text, "%/");
    if (is_bare && column->bare_percentages)
        text = text_format(reader->checker->arena, "%s%%", text);
    else if (text_equal(text, "1") && has_percent_heading(column))
        return refuse_cell(reader, text, "could be 1% or the whole force", "Write 1% or 100%.");
    return number_in_style(reader, text, column->sheet->style, whole);
}

// ---- Other values ----

// A spreadsheet saves TRUE and FALSE in its own language.
static Term *truth_value(const Reader *reader, const char *text) {
    static const char YES[] = "yes y true t 1 x wahr ja vrai oui verdadero vero verdadeiro waar "
                              "\u2713 \u2714 \u2714\uFE0F \u2705 \u2611 \u2611\uFE0F";
    static const char NO[] =
        "no n false f 0 falsch nein faux non falso onwaar \u2717 \u2718 \u274C \u2610";
    if (text_among(text, YES)) return truth(reader->checker, true);
    if (text_among(text, NO)) return truth(reader->checker, false);
    return refuse_cell(reader, text, "is neither yes nor no", "Write yes or no, or TRUE or FALSE.");
}

// A name as it is in the script comes first, then one as people write it, and then a label.
static Symbol *member_called(Checker *checker, const Type *type, const char *text,
                             const char *tidied) {
    EACH (member, type->members) {
        if (text_equal((*member)->unique_name, text) || text_equal((*member)->unique_name, tidied))
            return *member;
    }
    EACH (member, type->members) {
        if (text_equal(roster_name(checker->arena, checker->host, (*member)->unique_name), tidied))
            return *member;
    }
    EACH (member, type->members) {
        if (text_equal(roster_name(checker->arena, checker->host, symbol_label(*member)), tidied))
            return *member;
    }
    return NULL;
}

static Term *member_value(const Reader *reader, const char *text, Type *type) {
    enum { MOST_LISTED = 12 };
    Checker *checker = reader->checker;
    Arena *arena = checker->arena;
    const char *tidied = roster_name(arena, checker->host, text);
    Symbol *found = member_called(checker, type, text, tidied);
    if (found) return mention(checker, found, true);

    Speller speller = {.word = tidied};
    Strings names = {0};
    EACH (member, type->members) {
        speller_offer(&speller, (*member)->name);
        if (names.count < MOST_LISTED) PUSH(arena, names, (*member)->name);
    }
    const char *fix = speller.best
                          ? text_format(arena, "Did you mean %s?", speller.best)
                          : text_format(arena, "It can be %s.", text_list(arena, &names, " or "));
    return refuse_cell(reader, text, text_format(arena, "is not %s", describe_type(checker, type)),
                       fix);
}

// Splits at each separator that is outside quotes and brackets.
static Strings split(Arena *arena, const char *text, const char *separators) {
    Strings parts = {0};
    int depth = 0;
    bool quoted = false;
    for (const char *at = text, *start = text;; at++) {
        if (!*at || (!quoted && depth == 0 && strchr(separators, *at))) {
            const char *part = text_trim(arena, text_copy(arena, start, (int)(at - start)));
            if (*part) PUSH(arena, parts, part);
            if (!*at) return parts;
            start = at + 1;
        }
        if (quoted && at[0] == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
}

static const char *inside(Arena *arena, const char *text, char open, char close) {
    int length = text_length(text);
    return length >= 2 && text[0] == open && text[length - 1] == close
               ? text_copy(arena, text + 1, length - 2)
               : NULL;
}

static Term *list_value(const Reader *reader, const char *text, Type *type, int depth) {
    Checker *checker = reader->checker;
    const char *bracketed = depth > 0 ? inside(checker->arena, text, '[', ']') : NULL;
    Strings parts = split(checker->arena, bracketed ? bracketed : text,
                          is_numeric(type->item) || type->item->kind == TYPE_TEXT ? ";" : ";,");
    Terms items = {0};
    EACH (part, parts)
        add_step(checker, &items, read_value(reader, *part, type->item, false, depth + 1));
    return term_new(checker, TERM_LIST, type, items.count, items.items);
}

static Term *map_value(const Reader *reader, const char *text, Type *type, int depth) {
    Checker *checker = reader->checker;
    const char *bracketed = inside(checker->arena, text, '[', ']');
    // A comma parts entries too, unless it could be inside a number or a text.
    Strings parts = split(checker->arena, bracketed ? bracketed : text, ";");
    if (parts.count == 1 && split(checker->arena, parts.items[0], ":").count > 2)
        parts = split(checker->arena, parts.items[0], ",");
    Terms keys = {0};
    Terms values = {0};
    Map written = {0};
    EACH (part, parts) {
        Strings pair = split(checker->arena, *part, ":");
        if (pair.count != 2)
            return refuse_cell(reader, *part, "is not a key with its value",
                               "Write them as `infantry: 6; tank: 3`.");
        if (map_get(&written, pair.items[0]))
            return refuse_cell(reader, pair.items[0], "is given twice", "Take one of them out.");
        map_set(checker->arena, &written, pair.items[0], part);
        add_step(checker, &keys, read_value(reader, pair.items[0], type->key, false, depth + 1));
        add_step(checker, &values, read_value(reader, pair.items[1], type->item, false, depth + 1));
    }
    Term *key_list =
        term_new(checker, TERM_LIST, list_of(checker, type->key), keys.count, keys.items);
    Term *value_list =
        term_new(checker, TERM_LIST, list_of(checker, type->item), values.count, values.items);
    return map_from_lists(checker, key_list, value_list, checker->here);
}

static const char *label_key(Checker *checker, const Type *type, const char *label) {
    return text_format(checker->arena, "%d %s", type->number,
                       roster_name(checker->arena, checker->host, label));
}

// The type that a variable is declared with `new`, `army` or `hero` as; or NULL.
static const Type *type_made_by(Checker *checker, const Symbol *variable) {
    Node *start = symbol_node(variable)->value;
    return start->kind == NODE_NEW ? record_named(checker, start) : NULL;
}

static const Symbols *variables_labelled(Checker *checker, const Type *type, const char *label) {
    if (checker->model.rosters->labelled.count == 0) {
        map_set(checker->arena, &checker->model.rosters->labelled, "", NULL);
        EACH (variable, checker->model.variables) {
            const Node *start = symbol_node(*variable)->value;
            bool has_label =
                start->kind == NODE_NEW && start->label && start->label->kind == NODE_TEXT;
            const Type *made = has_label && !span_in_library(start->span)
                                   ? type_made_by(checker, *variable)
                                   : NULL;
            if (!made) continue;
            const char *key = label_key(checker, made, start->label->name);
            if (!map_get(&checker->model.rosters->labelled, key))
                map_set(checker->arena, &checker->model.rosters->labelled, key,
                        NEW(checker->arena, Symbols));
            Symbols *namesakes = map_get(&checker->model.rosters->labelled, key);
            PUSH(checker->arena, *namesakes, *variable);
        }
    }
    return map_get(&checker->model.rosters->labelled, label_key(checker, type, label));
}

static Symbol *variable_called(const Reader *reader, const char *text) {
    Checker *checker = reader->checker;
    const Source *source = reader->cell->span.source;
    Symbol *exact = find_symbol(checker, text, source, KIND(VARIABLE));
    if (exact) return exact;
    const char *identifier = roster_identifier(checker->arena, checker->host, text);
    Symbol *tidied = find_symbol(checker, identifier, source, KIND(VARIABLE));
    if (tidied || !text_starts(text, "army_\uFE0F")) return tidied;
    // Fray 0.1 saved a name that starts with an emoji so, with the emoji's invisible half left in.
    return variable_called(reader, text + strlen("army_\uFE0F"));
}

static Term *named_record(const Reader *reader, const char *text, Type *type) {
    Checker *checker = reader->checker;
    Symbol *variable = variable_called(reader, text);
    const Type *made = variable ? type_made_by(checker, variable) : NULL;
    const Symbols *labelled =
        !variable || (made && made != type) ? variables_labelled(checker, type, text) : NULL;
    if (labelled && labelled->count > 1)
        return refuse_cell(reader, text, "is the name of more than one",
                           text_format(checker->arena,
                                       "Write the script's name for it, such as %s or %s.",
                                       labelled->items[0]->name, labelled->items[1]->name));
    if (labelled) variable = labelled->items[0];

    // A hero is usually declared after the roster, so as to be put with one of its armies.
    bool is_yet_to_come = variable && variable->order >= checker->scope->order;
    if (is_yet_to_come && reader->waits_for && type == checker->model.hero &&
        type_made_by(checker, variable) == type) {
        *reader->waits_for = MAX(*reader->waits_for, variable->order);
        return constant(checker, type, 0);
    }
    Node name = *reader->cell;
    name.name = text;
    Term *record = variable ? read_variable(checker, variable, &name) : NULL;
    if (record && (record->type == type || is_error(record))) return record;
    return refuse_cell(
        reader, text,
        text_format(checker->arena, "is not the name of %s", describe_type(checker, type)),
        "It must be in this roster, or be declared before the roster is used.");
}

static Term *record_value(const Reader *reader, const char *text, Type *type, int depth) {
    Checker *checker = reader->checker;
    const char *entries = inside(checker->arena, text, '{', '}');
    if (!entries || type == checker->model.army || type == checker->model.battle)
        return named_record(reader, text, type);
    Term **values = NEW_ARRAY(checker->arena, Term *, type->fields.count + 1);
    Strings parts = split(checker->arena, entries, ",");
    EACH (part, parts) {
        Strings pair = split(checker->arena, *part, ":");
        Field *field = NULL;
        EACH (each, type->fields) {
            if (pair.count == 2 && (*each)->name && text_equal((*each)->unique_name, pair.items[0]))
                field = *each;
        }
        if (!field)
            return refuse_cell(reader, *part,
                               text_format(checker->arena, "is not a field of %s with its value",
                                           describe_type(checker, type)),
                               "Write each as `name: value`.");
        values[field->position] =
            read_value(reader, pair.items[1], field_type(checker, field), field->is_day, depth + 1);
    }
    Field *missing = missing_field(type, values);
    return missing ? refuse_cell(reader, text,
                                 text_format(checker->arena, "lacks its `%s`", missing->name), "")
                   : register_record(checker, construct(checker, type, values));
}

// "in 12 days", or just "12".
static Term *day_value(const Reader *reader, const char *text) {
    Checker *checker = reader->checker;
    if (text_starts(text, "in ")) text += strlen("in ");
    int length = text_length(text);
    if (text_ends(text, " days")) length -= text_length(" days");
    if (text_ends(text, " day")) length -= text_length(" day");
    Term *days = number_value(reader, text_copy(checker->arena, text, length), true);
    return arithmetic(checker, OPERATOR_PLUS, call_core(checker, "today", PARTS()), days);
}

static Term *read_value(const Reader *reader, const char *text, Type *type, bool is_day,
                        int depth) {
    Checker *checker = reader->checker;
    if (depth > MAX_NESTING) return refuse_cell(reader, "...", "is nested too deeply", "");
    bool none = text_equal(text, CELL_NOTHING) ||
                ((is_nullable(type) || is_day) && text_among(text, "none"));
    if (none && (slot_kind(type) == SLOT_REFERENCE || is_nullable(type) || is_day))
        return constant(checker, type, 0);
    if (is_day) return day_value(reader, text);
    const char *quoted = text;
    switch (type->kind) {
    case TYPE_INT:
    case TYPE_NUMBER: return number_value(reader, text, type->kind == TYPE_INT);
    case TYPE_BOOL: return truth_value(reader, text);
    case TYPE_TEXT:
        quoted = depth > 0 && text[0] == '"' ? text_unquote(checker->arena, &quoted) : NULL;
        return text_term(checker, quoted ? quoted : text);
    case TYPE_ENUM:
    case TYPE_MODIFIER:
    case TYPE_TACTIC: return member_value(reader, text, type);
    case TYPE_LIST: return list_value(reader, text, type, depth);
    case TYPE_MAP: return map_value(reader, text, type, depth);
    case TYPE_RECORD: return record_value(reader, text, type, depth);
    default: return error_term(checker);
    }
}

static Term *read_one_cell(const Reader *reader) {
    Checker *checker = reader->checker;
    const Node *cell = reader->cell;
    const Column *column = cell_column(checker, cell);
    survey_sheet(checker, column->sheet);
    const char *text = cell_unguarded(checker->arena, cell->name);
    Type *type = field_type(checker, column->field);
    Term *value;
    if (text != cell->name && type->kind == TYPE_TEXT)
        value = text_term(checker, text);
    else if (is_numeric(type) && !column->field->is_day)
        value = number_cell(reader, column, text, type->kind == TYPE_INT);
    else
        value = read_value(reader, text, type, column->field->is_day, 0);
    map_set_pointer(checker->arena, &checker->model.rosters->cell_values, cell, value);
    return value;
}

// With the others that it leads to, if they give a map key by key. Should the whole map have a
// column too, they go on top of that.
static Term *read_cell(const Reader *reader) {
    Checker *checker = reader->checker;
    Field *field = whole_field(cell_column(checker, reader->cell));
    if (field->entries.count == 0) return read_one_cell(reader);
    Term *map = constant(checker, field_type(checker, field), 0);
    if (is_error(map)) return map;
    Terms keys = {0};
    Terms values = {0};
    for (Node *cell = reader->cell; cell; cell = cell->other) {
        const Symbol *key = cell_column(checker, cell)->field->key;
        Term *value = read_one_cell(&(Reader){checker, cell, reader->waits_for});
        if (key) {
            add_step(checker, &keys, constant(checker, key->type, key->number));
            add_step(checker, &values, value);
        } else {
            map = value;
        }
    }
    for (int i = 0; i < keys.count && !is_error(map); i++)
        map = with_entry(checker, map, keys.items[i], values.items[i]);
    return map;
}

Term *check_cell(Checker *checker, Node *cell) { return read_cell(&(Reader){checker, cell}); }

// ---- Cells that are set after their armies are made ----

static Node *node_in_cell(const Reader *reader, NodeKind kind, const char *name) {
    Node *node = node_new(reader->checker->arena, *reader->cell);
    node->kind = kind;
    node->name = name;
    return node;
}

// NULL if it is not a whole number.
static Node *whole_number_node(const Reader *reader, const char *text) {
    Term *number = number_value(reader, text, true);
    if (is_error(number)) return NULL;
    return node_new(reader->checker->arena, (Node){NODE_INT, .span = reader->cell->span,
                                                   .number = fraction_whole(number->value)});
}

// One entry of a Modifiers cell, taken apart.
typedef struct {
    bool gives;
    const char *label;         // Of a one-off, or NULL.
    const char *what;          // A one-off's value, or a modifier's name.
    const char *amount, *unit; // Of its duration, or NULL.
} HoldingText;

// As after `has`: `high_ground`, `"Fever" -5 for 3 days`. One that is switched off starts with
// `no`.
static HoldingText split_holding(Arena *arena, const char *text) {
    static const char FOR[] = " for ";
    HoldingText parts = {.gives = !text_starts(text, "no ")};
    const char *rest = parts.gives ? text : text + strlen("no ");
    if (*rest == '"') parts.label = text_unquote(arena, &rest);

    // A modifier's label may have " for " in it too, but not before a number and a unit.
    const char *end = rest + strlen(rest);
    const char *duration = strstr(rest, FOR);
    const char *amount = duration ? duration + strlen(FOR) : end;
    const char *last_space = strrchr(amount, ' ');
    if (is_digit(*amount) && last_space) {
        parts.amount = text_copy(arena, amount, (int)(last_space - amount));
        parts.unit = last_space + 1;
        end = duration;
    }
    parts.what = text_trim(arena, text_copy(arena, rest, (int)(end - rest)));
    return parts;
}

// It builds what the parser would have, so that the cell means just what the statement does.
static Term *give_from_cell(const Reader *reader, Term *army, const char *text) {
    Checker *checker = reader->checker;
    HoldingText parts = split_holding(checker->arena, text);
    Node holding = {NODE_HOLDING, .span = reader->cell->span};
    if (parts.label) {
        holding.label = node_in_cell(reader, NODE_TEXT, parts.label);
        holding.value = whole_number_node(reader, parts.what);
        if (!holding.value) return error_term(checker);
    } else {
        Term *modifier = member_value(reader, parts.what, checker->model.modifier);
        if (is_error(modifier)) return modifier;
        const Symbol *symbol = checker->model.modifier->members.items[modifier->value - 1];
        holding.subject = node_in_cell(reader, NODE_NAME, symbol->unique_name);
    }
    if (parts.amount) {
        holding.other = node_in_cell(reader, NODE_DURATION, parts.unit);
        holding.other->value = whole_number_node(reader, parts.amount);
        if (!holding.other->value) return error_term(checker);
    }
    return give_all(checker, army, &holding, parts.gives);
}

static Nodes *cells_waiting_for(Checker *checker, int statement) {
    int entry = map_intern(checker->arena, &checker->model.rosters->cells_waiting, &statement,
                           sizeof statement);
    void **cells = &checker->model.rosters->cells_waiting.items[entry].value;
    if (!*cells) *cells = NEW(checker->arena, Nodes);
    return *cells;
}

void check_waiting_cells(Checker *checker, int statement, Terms *steps) {
    if (!checker->model.rosters) return;
    if (map_find(&checker->model.rosters->cells_waiting, &statement, sizeof statement) < 0) return;
    Span here = checker->here;
    checker->scope->order = statement + 1;
    EACH (assignment, *cells_waiting_for(checker, statement)) {
        checker->here = (*assignment)->span;
        add_step(checker, steps, check_late_cell(checker, *assignment));
    }
    checker->scope->order = statement;
    checker->here = here;
}

static Term *set_from_cell(Checker *checker, Node *assignment, Term *army) {
    int waits_for = -1;
    Term *value = read_cell(&(Reader){checker, assignment->value, &waits_for});
    if (waits_for < 0)
        return write_field(checker, army, whole_field(cell_column(checker, assignment->value)),
                           value);
    Nodes *waiting = cells_waiting_for(checker, waits_for);
    PUSH(checker->arena, *waiting, assignment);
    return nothing(checker);
}

Term *check_late_cell(Checker *checker, Node *assignment) {
    Node *cell = assignment->value;
    Term *army = check_as(checker, assignment->subject, checker->model.army);
    if (field_type(checker, cell_column(checker, cell)->field)->kind != TYPE_HELD)
        return set_from_cell(checker, assignment, army);
    Strings parts = split(checker->arena, cell_unguarded(checker->arena, cell->name), ";,");
    Terms steps = {0};
    EACH (part, parts)
        add_step(checker, &steps, give_from_cell(&(Reader){checker, cell}, army, *part));
    return sequence(checker, &steps, nothing(checker));
}
