#include "check/table_rows.h"

#include "base/limits.h"
#include "check/calls.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/layers.h"
#include "check/records.h"
#include "check/terms.h"
#include "check/types.h"

// ---- Keys ----

static bool is_written_ratio(const Term *term) {
    if (term->kind != TERM_OPERATION || term->opcode != OP_RATIO) return false;
    const Term *denominator = term->parts[1];
    return term->parts[0]->kind == TERM_CONSTANT && denominator->kind == TERM_CONSTANT &&
           denominator->value > 0;
}

// A text goes into the key, and anything else into `bound`.
static bool check_bound(Checker *checker, Node *node, Type *type, Key *key, Fraction *bound) {
    Term *term = check_as(checker, node, type);
    if (is_error(term)) return false;
    if (term->kind == TERM_TEXT) {
        key->text = term->text;
    } else if (term->kind == TERM_NUMBER) {
        *bound = *term->number;
    } else if (is_written_ratio(term)) {
        *bound = (Fraction){term->parts[0]->value, term->parts[1]->value};
    } else if (term->kind == TERM_CONSTANT && type->kind != TYPE_RECORD) {
        *bound = fraction_whole(term->value);
    } else {
        refuse(checker, node->span,
               "`%s` cannot be a key, since it has to be worked out\n"
               "A key is a number, a range, an enum member, a tactic or a text, written out.",
               excerpt(checker, node));
        return false;
    }
    return true;
}

static bool is_empty(Key key) {
    return key.has_least && key.has_most && fraction_compare(key.least, key.most) > 0;
}

static bool check_range(Checker *checker, Node *node, Type *type, Key *key) {
    if (!is_numeric(type) && type->kind != TYPE_ENUM) {
        refuse(checker, node->span, "this key is %s, which has no ranges\nGive each its own row.",
               describe_type(checker, type));
        return false;
    }
    key->has_least = node->subject != NULL;
    key->has_most = node->value != NULL;
    if (key->has_least && !check_bound(checker, node->subject, type, key, &key->least))
        return false;
    if (key->has_most && !check_bound(checker, node->value, type, key, &key->most)) return false;
    if (!is_empty(*key)) return true;
    refuse(checker, node->span, "the range `%s` is empty\nPut the lower end first.",
           excerpt(checker, node));
    return false;
}

static bool check_key(Checker *checker, Node *node, Type *type, Key *key) {
    if (node->kind == NODE_ELSE) return true;
    if (is_range(node)) return check_range(checker, node, type, key);
    if (node->kind == NODE_BINARY && node->op == OPERATOR_MINUS) {
        refuse(checker, node->span,
               "a range is written with two dots, and not a dash\nWrite `%s..%s`.",
               excerpt(checker, node->subject), excerpt(checker, node->value));
        return false;
    }
    // A single value is a range of one.
    if (!check_bound(checker, node, type, key, &key->least)) return false;
    key->most = key->least;
    key->has_least = !key->text;
    key->has_most = !key->text;
    return true;
}

static const char *key_label(Checker *checker, const Node *node) {
    Arena *arena = checker->arena;
    if (node->kind == NODE_TEXT) return node->name;
    if (!is_range(node)) return excerpt(checker, node);
    if (!node->subject) return text_format(arena, "up to %s", excerpt(checker, node->value));
    if (!node->value) return text_format(arena, "%s or more", excerpt(checker, node->subject));
    bool are_digits = node->subject->kind == NODE_INT && node->value->kind == NODE_INT;
    return text_format(arena, "%s%s%s", excerpt(checker, node->subject), are_digits ? "-" : " to ",
                       excerpt(checker, node->value));
}

// False if no value matches both keys.
static bool intersect(Key a, Key b, Key *both) {
    if (a.text && b.text && !text_equal(a.text, b.text)) return false;
    *both = a;
    if (b.text) both->text = b.text;
    if (b.has_least && (!a.has_least || fraction_compare(b.least, a.least) > 0))
        both->least = b.least;
    if (b.has_most && (!a.has_most || fraction_compare(b.most, a.most) < 0)) both->most = b.most;
    both->has_least |= b.has_least;
    both->has_most |= b.has_most;
    return !is_empty(*both);
}

// If some arguments hit both rows, `both` gets the keys that match just those.
static bool rows_overlap(const TableLayer *table, const Row *a, const Row *b, Key *both) {
    for (int i = 0; i < table->arity; i++) {
        if (!intersect(a->keys[i], b->keys[i], &both[i])) return false;
    }
    return true;
}

static int else_count(const TableLayer *table, const Row *row) {
    int count = 0;
    for (int i = 0; i < table->arity; i++) {
        const Key *key = &row->keys[i];
        if (!key->has_least && !key->has_most && !key->text) count++;
    }
    return count;
}

// ---- One layer's rows ----

// Some neighbouring nodes of a list, which may go on after them.
typedef struct {
    Node *first;
    int count;
} Slice;

static Node *node_after(Node *node, int steps) {
    for (int i = 0; i < steps; i++)
        node = node->next;
    return node;
}

// One value in a row of records may be a whole record, or just its first field.
static bool is_whole_record(const TableLayer *table, Node *node) {
    Checker *checker = table->checker;
    Type *record = table->result;
    Type *first_field = record->fields.count ? field_type(checker, record->fields.items[0]) : NULL;
    if (node->kind == NODE_ENTRIES) return false;
    if (is_previous(checker, node)) return true;
    Type *type = check_value(checker, node, first_field)->type;
    if (type->kind == TYPE_NONE) return !first_field || !is_nullable(first_field);
    return type == record || type->kind == TYPE_NEVER;
}

static bool read_named_cells(const TableLayer *table, Row *row, const Node *entries) {
    bool sound = true;
    EACH_NODE (entry, entries->items) {
        Field *field = entry_field(table->checker, table->result, entry, NULL);
        if (field) row->cells[field->position] = (Cell){entry->value, table->layer};
        sound &= field != NULL;
    }
    return sound;
}

static bool read_record_cells(const TableLayer *table, Row *row, Slice values) {
    Checker *checker = table->checker;
    const Type *record = table->result;
    row->cells = NEW_ARRAY(checker->arena, Cell, record->fields.count + 1);
    bool sound = true;
    int position = 0;
    Node *value = values.first;
    for (int i = 0; i < values.count; i++, value = value->next) {
        if (value->kind == NODE_ENTRIES) {
            sound &= read_named_cells(table, row, value);
            continue;
        }
        // Fields with no name are the checker's own.
        while (position < record->fields.count && !record->fields.items[position]->name)
            position++;
        if (position == record->fields.count) {
            refuse(
                checker, value->span,
                "this row has more values than %s has fields\nStart each row on a line of its own.",
                describe_type(checker, record));
            return false;
        }
        row->cells[position++] = (Cell){value, table->layer};
    }
    return sound;
}

static bool read_cells(const TableLayer *table, Row *row, Slice values) {
    bool is_lone = values.count == 1;
    bool gives_record = table->result && table->result->kind == TYPE_RECORD;
    if (gives_record && !(is_lone && is_whole_record(table, values.first)))
        return read_record_cells(table, row, values);
    row->whole = (Cell){values.first, table->layer};
    if (is_lone && values.first->kind != NODE_ENTRIES) return true;
    refuse(table->checker, values.first->span,
           "a row of this table has one value\n"
           "For several, declare a record and say so: `table name(...) -> Result`.");
    return false;
}

static void refuse_shape(const TableLayer *table, Span place) {
    bool has_one_key = table->arity == 1;
    const char *fix = "Put commas between them.";
    if (has_one_key)
        fix = "For several numbers write a range, such as `1..3`; otherwise give each its own row.";
    refuse(table->checker, place,
           "each row of `%s` needs %d %s before its `:`, and a value after it\n%s",
           table->symbol->name, table->arity, has_one_key ? "key" : "keys", fix);
}

static void read_row(const TableLayer *table, RowList *rows, Slice keys, Slice values) {
    Checker *checker = table->checker;
    bool is_lone_else = keys.count == 1 && keys.first->kind == NODE_ELSE;
    if ((keys.count != table->arity && !is_lone_else) || values.count < 1) {
        refuse_shape(table, keys.first->span);
        return;
    }
    Row row = {.keys = NEW_ARRAY(checker->arena, Key, table->arity), .place = keys.first->span};
    Buffer label = {.arena = checker->arena};
    bool sound = true;
    Node *key = keys.first;
    for (int i = 0; i < keys.count; i++, key = key->next) {
        sound &= check_key(checker, key, table->symbol->parameters.items[i].type, &row.keys[i]);
        buffer_format(&label, "%s%s", i ? ", " : "", key_label(checker, key));
    }
    row.label = label.items;
    sound &= read_cells(table, &row, values);
    if (sound) PUSH(checker->arena, *rows, row);
}

// How many of the items between two colons are the keys of the next row.
static int trailing_keys(const TableLayer *table, Slice items) {
    const Node *last = node_after(items.first, items.count - 1);
    bool is_lone_else = last->kind == NODE_ELSE && items.count <= table->arity;
    return is_lone_else ? 1 : table->arity;
}

// A line can hold several rows, as in `a: 1, b: 2`. The parser does not know how many keys a row
// has, so it gives the lists between the colons: `a`, `1, b` and `2`.
static void read_line(const TableLayer *table, RowList *rows, const Node *line) {
    Slice keys = {line->items->items, node_count(line->items->items)};
    EACH_NODE (list, line->items->next) {
        Slice items = {list->items, node_count(list->items)};
        int next_keys = list->next ? trailing_keys(table, items) : 0;
        Slice values = {items.first, items.count - next_keys};
        read_row(table, rows, keys, values);
        if (values.count < 1) return;
        keys = (Slice){node_after(items.first, values.count), next_keys};
    }
}

// Rows may overlap only where one has more `else` keys than the other, and so yields to it.
static void check_overlaps(const TableLayer *table, const RowList *rows) {
    Checker *checker = table->checker;
    Key both[MAX_PARAMETERS];
    EACH (row, *rows) {
        for (const Row *earlier = rows->items; earlier < row; earlier++) {
            if (!rows_overlap(table, earlier, row, both)) continue;
            if (else_count(table, earlier) != else_count(table, row)) continue;
            refuse(checker, row->place,
                   "the row `%s` overlaps the row `%s`\n"
                   "Change the keys so that a lookup can hit only one. The other is at %s.",
                   row->label, earlier->label, span_place(checker->arena, earlier->place));
            break;
        }
        if (problems_full(checker->problems)) return;
    }
}

static RowList read_rows(const TableLayer *table, const Node *declaration) {
    RowList rows = {0};
    EACH_NODE (line, declaration->other->items) {
        if (line->kind == NODE_BROKEN)
            error_term(table->checker);
        else if (rows.count <= MAX_TABLE_ROWS)
            read_line(table, &rows, line);
    }
    if (rows.count <= MAX_TABLE_ROWS) check_overlaps(table, &rows);
    return rows;
}

// ---- Laying one layer over another ----

// The first field that has neither a cell nor a default, or NULL.
static Field *missing_cell(const TableLayer *table, const Row *row) {
    if (row->whole.node) return NULL;
    EACH (each, table->result->fields) {
        Field *field = *each;
        if (field->name && !row->cells[field->position].node && !field->node->value) return field;
    }
    return NULL;
}

// The row for where two overlap: the new one's cells, and the old one's for the rest.
static Row mix_rows(const TableLayer *table, const Row *old, const Row *row, const Key *keys) {
    Arena *arena = table->checker->arena;
    int columns = table->result->fields.count;
    Row mixed = *row;
    mixed.keys = arena_copy(arena, keys, sizeof(Key) * (size_t)table->arity);
    mixed.whole = old->whole;
    mixed.cells = NEW_ARRAY(arena, Cell, columns + 1);
    for (int i = 0; i < columns; i++) {
        bool keeps_old = old->cells && !row->cells[i].node;
        mixed.cells[i] = keeps_old ? old->cells[i] : row->cells[i];
    }
    if (!text_equal(old->label, row->label))
        mixed.label = text_format(arena, "%s, changed by %s", old->label, row->label);
    return mixed;
}

static void lay_over(const TableLayer *table, RowList *merged, const Row *row,
                     const RowList *beneath) {
    Checker *checker = table->checker;
    int count_before = merged->count;
    if (row->cells) {
        EACH (old, *beneath) {
            if (merged->count > MAX_TABLE_ROWS) break;
            Key both[MAX_PARAMETERS];
            if (rows_overlap(table, old, row, both))
                PUSH(checker->arena, *merged, mix_rows(table, old, row, both));
        }
    }
    // Where nothing lies beneath it, the row stands alone, if it is complete.
    Field *missing = missing_cell(table, row);
    if (!missing)
        PUSH(checker->arena, *merged, *row);
    else if (merged->count == count_before)
        refuse(checker, row->place,
               "this row needs its `%s`\n"
               "List the values in the order of the record's fields, or name them in `{ }`.",
               missing->name);
}

const Rows *rows_of(Checker *checker, Symbol *symbol, int layer) {
    if (!symbol->layers.items[layer].rows)
        check_function(checker, layer_body(checker, symbol, layer));
    return symbol->layers.items[layer].rows;
}

static RowList rows_beneath(const TableLayer *table, Span place) {
    if (table->layer == 0 || too_deep(table->checker, place)) return (RowList){0};
    const Rows *rows = rows_of(table->checker, table->symbol, table->layer - 1);
    return rows ? rows->merged : (RowList){0};
}

const Rows *gather_rows(const TableLayer *table) {
    Checker *checker = table->checker;
    Node *node = table->symbol->layers.items[table->layer].node;
    RowList beneath = rows_beneath(table, node->span);
    Rows *rows = NEW(checker->arena, Rows);
    rows->written = read_rows(table, node);

    // The first row to match wins, so the most particular go first, and the old ones last.
    for (int elses = 0; elses <= table->arity; elses++) {
        EACH (row, rows->written) {
            if (else_count(table, row) == elses) lay_over(table, &rows->merged, row, &beneath);
        }
    }
    EACH (old, beneath)
        PUSH(checker->arena, rows->merged, *old);
    if (rows->merged.count > MAX_TABLE_ROWS) {
        refuse(checker, name_span(node), "`%s` has more than the limit of %d rows", node->name,
               MAX_TABLE_ROWS);
        rows->merged.count = 0;
    }
    table->symbol->layers.items[table->layer].rows = rows;
    return rows;
}
