#include "check/tables.h"

#include "base/limits.h"
#include "check/calls.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/layers.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/parameters.h"
#include "check/records.h"
#include "check/terms.h"
#include "check/types.h"

#include <stdlib.h>

// The values that one key matches. Enum members, tactics and truths count as their numbers.
typedef struct {
    bool has_least, has_most;
    Fraction least, most;
    const char *text;
} Key;

// A value as it was written, in the layer that wrote it.
typedef struct {
    Node *node;
    int layer;
} Cell;

typedef struct {
    Key *keys;
    bool fallback; // It has an `else`, so it yields to the rest of its declaration.
    Cell whole;  // One value for the row, or one from which the fields that have no cell are taken.
    Cell *cells; // By field, where the table gives a record.
    const char *label;
    Node *first;
    Source *source;
} Row;

// The first row that matches wins.
typedef struct Rows {
    VEC(Row) all;
    TableLines written;
} Rows;

typedef struct {
    Checker *checker;
    Symbol *symbol;
    int layer, arity;
    Type *result;
} Table;

static bool check_bound(const Table *table, Node *node, Type *type, Key *key, Fraction *bound) {
    Checker *checker = table->checker;
    Term *term = check_as(checker, node, type);
    bool ratio = term->kind == TERM_OPERATION && term->opcode == OP_RATIO &&
                 term->parts[0]->kind == TERM_CONSTANT && term->parts[1]->kind == TERM_CONSTANT &&
                 term->parts[1]->value > 0;
    if (is_error(term)) return false;
    if (term->kind == TERM_TEXT)
        key->text = term->text;
    else if (term->kind == TERM_NUMBER)
        *bound = *term->number;
    else if (ratio)
        *bound = (Fraction){term->parts[0]->value, term->parts[1]->value};
    else if (term->kind == TERM_CONSTANT && type->kind != TYPE_RECORD)
        *bound = fraction_whole(term->value);
    else
        return !refuse(
            checker, node->span,
            "`%s` cannot be a key, since it has to be worked out\n"
            "A key is a number, a range, an enum member, a tactic or a text, written out.",
            excerpt(checker, node));
    return true;
}

static bool check_key(const Table *table, Node *node, Type *type, Key *key) {
    Checker *checker = table->checker;
    if (node->kind == NODE_ELSE) return true;
    if (node->kind == NODE_BINARY && node->op == OPERATOR_MINUS) {
        return !refuse(checker, node->span,
                       "a range is written with two dots, and not a dash\nWrite `%s..%s`.",
                       excerpt(checker, node->subject), excerpt(checker, node->value));
    }
    if (node->kind != NODE_BINARY || node->op != OPERATOR_RANGE) {
        if (!check_bound(table, node, type, key, &key->least)) return false;
        key->most = key->least;
        key->has_least = key->has_most = !key->text;
        return true;
    }
    if (!is_numeric(type) && type->kind != TYPE_ENUM)
        return !refuse(checker, node->span,
                       "this key is %s, which has no ranges\nGive each its own row.",
                       describe_type(checker, type));
    key->has_least = node->subject;
    key->has_most = node->value;
    if ((key->has_least && !check_bound(table, node->subject, type, key, &key->least)) ||
        (key->has_most && !check_bound(table, node->value, type, key, &key->most)))
        return false;
    if (!key->has_least || !key->has_most || fraction_compare(key->least, key->most) <= 0)
        return true;
    return !refuse(checker, node->span, "the range `%s` is empty\nPut the lower end first.",
                   excerpt(checker, node));
}

static bool intersect(Key a, Key b, Key *both) {
    if (a.text && b.text && !text_equal(a.text, b.text)) return false;
    *both = a;
    if (b.text) both->text = b.text;
    if (b.has_least && (!a.has_least || fraction_compare(b.least, a.least) > 0))
        both->least = b.least;
    if (b.has_most && (!a.has_most || fraction_compare(b.most, a.most) < 0)) both->most = b.most;
    both->has_least |= b.has_least;
    both->has_most |= b.has_most;
    return !both->has_least || !both->has_most || fraction_compare(both->least, both->most) <= 0;
}

static bool rows_overlap(const Table *table, const Row *a, const Row *b, Key *both) {
    for (int i = 0; i < table->arity; i++) {
        if (!intersect(a->keys[i], b->keys[i], &both[i])) return false;
    }
    return true;
}

static Term *check_cell_value(const Table *table, Cell cell, Field *field) {
    Checker *checker = table->checker;
    Scope *scope = checker->scope;
    // The cell knows the parameters by its own layer's names.
    int outer = scope->locals.count;
    Node *slot = table->symbol->layers.items[cell.layer].node->items;
    for (int i = 0; i < table->arity; i++, slot = slot ? slot->next : NULL) {
        Local alias = *scope->function->parameters.items[i];
        alias.name = slot ? slot->name : table->symbol->parameters.items[i].name;
        PUSH(checker->arena, scope->locals, arena_copy(checker->arena, &alias, sizeof alias));
    }
    scope->previous = cell.layer > 0 ? layer_body(checker, table->symbol, cell.layer - 1) : NULL;
    scope->previous_cell = field;
    Term *value = table->result ? check_as(checker, cell.node,
                                           field ? field_type(checker, field) : table->result)
                                : check_value(checker, cell.node, NULL);
    scope->locals.count = outer;
    return value;
}

// One value in a row of records may be a whole record, or just its first field.
static bool is_whole_record(const Table *table, Node *node) {
    Checker *checker = table->checker;
    Type *first =
        table->result->fields.count ? field_type(checker, table->result->fields.items[0]) : NULL;
    if (node->kind == NODE_ENTRIES) return false;
    if (is_previous(checker, node)) return true;
    Type *type = check_value(checker, node, first)->type;
    return type == table->result || type->kind == TYPE_NEVER ||
           (type->kind == TYPE_NONE && !(first && is_nullable(first)));
}

static bool read_cells(const Table *table, Row *row, Node *values, int count) {
    Checker *checker = table->checker;
    Type *type = table->result;
    if (!type || type->kind != TYPE_RECORD || (count == 1 && is_whole_record(table, values))) {
        row->whole = (Cell){values, table->layer};
        if (count == 1 && values->kind != NODE_ENTRIES) return true;
        return !refuse(checker, values->span,
                       "a row of this table has one value\n"
                       "For several, declare a record and say so: `table name(...) -> Result`.");
    }
    row->cells = NEW_ARRAY(checker->arena, Cell, type->fields.count + 1);
    bool sound = true;
    for (int position = 0; count > 0; count--, values = values->next) {
        if (values->kind == NODE_ENTRIES) {
            EACH_NODE (entry, values->items) {
                Field *field = entry_field(checker, type, entry, NULL);
                if (field) row->cells[field->position] = (Cell){entry->value, table->layer};
                sound &= field != NULL;
            }
            continue;
        }
        while (position < type->fields.count && !type->fields.items[position]->name)
            position++;
        if (position == type->fields.count)
            return !refuse(
                checker, values->span,
                "this row has more values than %s has fields\nStart each row on a line of its own.",
                describe_type(checker, type));
        row->cells[position++] = (Cell){values, table->layer};
    }
    return sound;
}

static const char *key_label(Checker *checker, const Node *node) {
    if (node->kind == NODE_TEXT) return node->name;
    if (node->kind != NODE_BINARY || node->op != OPERATOR_RANGE) return excerpt(checker, node);
    if (!node->subject)
        return text_format(checker->arena, "up to %s", excerpt(checker, node->value));
    if (!node->value)
        return text_format(checker->arena, "%s or more", excerpt(checker, node->subject));
    bool plain = node->subject->kind == NODE_INT && node->value->kind == NODE_INT;
    return text_format(checker->arena, "%s%s%s", excerpt(checker, node->subject),
                       plain ? "-" : " to ", excerpt(checker, node->value));
}

static void read_row(const Table *table, Rows *rows, Node *keys, int key_count, Node *values,
                     int value_count) {
    Checker *checker = table->checker;
    bool lone_else = key_count == 1 && keys->kind == NODE_ELSE, sound = true;
    if ((key_count != table->arity && !lone_else) || value_count < 1) {
        refuse(checker, keys->span,
               "each row of `%s` needs %d %s before its `:`, and a value after it\n%s",
               table->symbol->name, table->arity, table->arity == 1 ? "key" : "keys",
               table->arity == 1 ? "For several numbers write a range, such as `1..3`; otherwise "
                                   "give each its own row."
                                 : "Put commas between them.");
        return;
    }
    Row row = {.keys = NEW_ARRAY(checker->arena, Key, table->arity),
               .first = keys,
               .source = keys->span.source};
    Buffer label = {.arena = checker->arena};
    TableLine line = {.first = keys, .source = row.source};
    for (int i = 0; i < key_count; i++, keys = keys->next) {
        sound &= check_key(table, keys, table->symbol->parameters.items[i].type, &row.keys[i]);
        row.fallback |= keys->kind == NODE_ELSE;
        buffer_format(&label, "%s%s", i ? ", " : "", key_label(checker, keys));
    }
    line.keys = row.label = label.items;
    line.values = values;
    line.value_count = value_count;
    PUSH(checker->arena, rows->written, line);
    if (read_cells(table, &row, values, value_count) && sound) PUSH(checker->arena, rows->all, row);
}

// In `a: 1, b: 2` the stretch between the colons ends with the next row's keys.
static void read_line(const Table *table, Rows *rows, const Node *line) {
    Node *keys = line->items->items;
    int key_count = node_count(keys);
    EACH_NODE (stretch, line->items->next) {
        int count = node_count(stretch->items);
        Node *last = stretch->items;
        while (last->next)
            last = last->next;
        int next_keys = !stretch->next                                     ? 0
                        : last->kind == NODE_ELSE && count <= table->arity ? 1
                                                                           : table->arity;
        read_row(table, rows, keys, key_count, stretch->items, count - next_keys);
        if (count <= next_keys) return;
        keys = stretch->items;
        for (int i = 0; i < count - next_keys; i++)
            keys = keys->next;
        key_count = next_keys;
    }
}

static int else_count(const Table *table, const Row *row) {
    int count = 0;
    for (int i = 0; i < table->arity; i++)
        count += !row->keys[i].has_least && !row->keys[i].has_most && !row->keys[i].text;
    return count;
}

static void check_overlaps(const Table *table, const Rows *rows) {
    Checker *checker = table->checker;
    Key both[MAX_PARAMETERS];
    EACH (row, rows->all) {
        for (const Row *earlier = rows->all.items; earlier < row; earlier++) {
            if (!rows_overlap(table, earlier, row, both) ||
                else_count(table, earlier) != else_count(table, row))
                continue;
            refuse(checker, row->first->span,
                   "the row `%s` overlaps the row `%s`\n"
                   "Change the keys so that a lookup can hit only one. The other is at %s.",
                   row->label, earlier->label, span_place(checker->arena, earlier->first->span));
            break;
        }
        if (problems_full(checker->problems)) return;
    }
}

static Field *missing_cell(const Table *table, const Row *row) {
    if (row->whole.node) return NULL;
    EACH (field, table->result->fields) {
        if ((*field)->name && !row->cells[(*field)->position].node && !(*field)->node->value)
            return *field;
    }
    return NULL;
}

static void lay_over(const Table *table, Rows *merged, const Row *row, const Rows *beneath) {
    Checker *checker = table->checker;
    int before = merged->all.count;
    int columns = row->cells ? table->result->fields.count : 0;
    Key both[MAX_PARAMETERS];
    for (int i = 0;
         row->cells && beneath && i < beneath->all.count && merged->all.count <= MAX_TABLE_ROWS;
         i++) {
        const Row *old = &beneath->all.items[i];
        if (!rows_overlap(table, old, row, both)) continue;
        Row mixed = *row;
        mixed.keys = arena_copy(checker->arena, both, sizeof(Key) * (size_t)table->arity);
        mixed.whole = old->whole;
        mixed.cells = NEW_ARRAY(checker->arena, Cell, columns + 1);
        for (int k = 0; k < columns; k++)
            mixed.cells[k] = row->cells[k].node || !old->cells ? row->cells[k] : old->cells[k];
        if (!text_equal(old->label, row->label))
            mixed.label = text_format(checker->arena, "%s, changed by %s", old->label, row->label);
        PUSH(checker->arena, merged->all, mixed);
    }
    Field *missing = missing_cell(table, row);
    if (!missing)
        PUSH(checker->arena, merged->all, *row);
    else if (merged->all.count == before)
        refuse(checker, row->first->span,
               "this row needs its `%s`\n"
               "List the values in the order of the record's fields, or name them in `{ }`.",
               missing->name);
}

static Table table_at(Checker *checker, Symbol *symbol, int layer) {
    Function *body = layer_body(checker, symbol, layer);
    return (Table){checker, symbol, layer, symbol->parameters.count,
                   layer > 0 || symbol_node(symbol)->type ? result_type(checker, body)
                                                          : body->result};
}

static const Rows *rows_of(Checker *checker, Symbol *symbol, int layer) {
    if (!symbol->layers.items[layer].rows)
        check_function(checker, layer_body(checker, symbol, layer));
    return symbol->layers.items[layer].rows;
}

static const Rows *gather_rows(const Table *table) {
    Checker *checker = table->checker;
    Node *node = table->symbol->layers.items[table->layer].node;
    Rows own = {0};
    Rows *merged = NEW(checker->arena, Rows);
    const Rows *beneath = table->layer > 0 && !too_deep(checker, node->span)
                              ? rows_of(checker, table->symbol, table->layer - 1)
                              : NULL;
    EACH_NODE (line, node->other->items) {
        if (line->kind == NODE_BROKEN)
            error_term(checker);
        else if (own.all.count <= MAX_TABLE_ROWS)
            read_line(table, &own, line);
    }
    if (own.all.count <= MAX_TABLE_ROWS) check_overlaps(table, &own);
    for (int elses = 0; elses <= table->arity; elses++) {
        EACH (row, own.all) {
            if (else_count(table, row) == elses) lay_over(table, merged, row, beneath);
        }
    }
    for (int i = 0; beneath && i < beneath->all.count; i++)
        PUSH(checker->arena, merged->all, beneath->all.items[i]);
    if (merged->all.count > MAX_TABLE_ROWS) {
        refuse(checker, name_span(node), "`%s` has more than the limit of %d rows", node->name,
               MAX_TABLE_ROWS);
        merged->all.count = 0;
    }
    merged->written = own.written;
    return table->symbol->layers.items[table->layer].rows = merged;
}

static Term *row_value(const Table *table, const Row *row) {
    Checker *checker = table->checker;
    Term *whole = row->whole.node ? check_cell_value(table, row->whole, NULL) : NULL;
    if (!row->cells) return whole;
    Terms steps = {0};
    Term **values = NEW_ARRAY(checker->arena, Term *, table->result->fields.count + 1);
    if (whole) whole = keep(checker, &steps, whole);
    EACH (field, table->result->fields) {
        Cell cell = row->cells[(*field)->position];
        if (cell.node)
            values[(*field)->position] = check_cell_value(table, cell, *field);
        else if (whole && (*field)->name && !(*field)->given)
            values[(*field)->position] = stored_field(checker, whole, *field);
    }
    return sequence(checker, &steps,
                    register_record(checker, construct(checker, table->result, values)));
}

static Term *key_test(Checker *checker, Term *argument, Key key) {
    if (key.text)
        return comparison(checker, OPERATOR_EQUAL, argument, text_term(checker, key.text));
    Term *test = truth(checker, true);
    for (int upper = 1; upper >= 0; upper--) {
        Fraction bound = upper ? key.most : key.least;
        if (!(upper ? key.has_most : key.has_least)) continue;
        Term *limit = argument->type->kind == TYPE_NUMBER
                          ? fraction_term(checker, bound)
                          : constant(checker, argument->type, bound.numerator);
        if (key.has_least && key.has_most && fraction_compare(key.least, key.most) == 0)
            return comparison(checker, OPERATOR_EQUAL, argument, limit);
        test =
            both(checker,
                 comparison(checker, upper ? OPERATOR_AT_MOST : OPERATOR_AT_LEAST, argument, limit),
                 test);
    }
    return test;
}

// The values of a single whole-number key from `start` up to the next stretch's, and the row that
// they hit, or -1.
typedef struct {
    int64_t start;
    int row;
} Stretch;

static int by_start(const void *a, const void *b) {
    return ORDER(((const Stretch *)a)->start, ((const Stretch *)b)->start);
}

static Term *bisect(Checker *checker, Term *argument, const Stretch *stretches, int count,
                    Term **values, Term *otherwise) {
    if (count == 1) return stretches->row < 0 ? otherwise : values[stretches->row];
    // Values with no row are dealt with first, which leaves the rest in a shape that can become one
    // lookup.
    int half = stretches->row < 0 ? 1 : stretches[count - 1].row < 0 ? count - 1 : count / 2;
    return choice(checker,
                  compare(checker, OP_JUMP_LESS, argument, integer(checker, stretches[half].start)),
                  bisect(checker, argument, stretches, half, values, otherwise),
                  bisect(checker, argument, stretches + half, count - half, values, otherwise));
}

// NULL where a row would be reached along so many paths that copying it to each would cost more
// than it saves.
static Term *search_by_halves(Checker *checker, const Rows *rows, Term *argument, Term **values,
                              Term *otherwise) {
    VEC(Stretch) stretches = {0};
    PUSH(checker->arena, stretches, {argument->type->kind == TYPE_ENUM ? 1 : INT64_MIN, -1});
    EACH (row, rows->all) {
        if (row->keys->has_least) PUSH(checker->arena, stretches, {row->keys->least.numerator, -1});
        int64_t last =
            argument->type->kind == TYPE_ENUM ? argument->type->members.count : INT64_MAX;
        if (row->keys->has_most && row->keys->most.numerator < last)
            PUSH(checker->arena, stretches, {row->keys->most.numerator + 1, -1});
    }
    SORT(stretches, by_start);
    int count = 0;
    int copies = 0;
    EACH (stretch, stretches) {
        for (int i = 0; i < rows->all.count && stretch->row < 0; i++) {
            const Key *key = rows->all.items[i].keys;
            if ((!key->has_least || key->least.numerator <= stretch->start) &&
                (!key->has_most || key->most.numerator >= stretch->start))
                stretch->row = i;
        }
        if (count > 0 && stretches.items[count - 1].row == stretch->row) continue;
        stretches.items[count++] = *stretch;
        copies += stretch->row < 0 || !is_constant_term(values[stretch->row]);
    }
    return copies > rows->all.count + 4
               ? NULL
               : bisect(checker, argument, stretches.items, count, values, otherwise);
}

static Term *search(const Table *table, const Rows *rows, Term **values, Term *otherwise) {
    Checker *checker = table->checker;
    Local **parameters = checker->scope->function->parameters.items;
    bool by_number = table->arity == 1 && slot_kind(parameters[0]->type) == SLOT_PLAIN;
    Term *halved = by_number ? search_by_halves(checker, rows, read_local(checker, parameters[0]),
                                                values, otherwise)
                             : NULL;
    if (halved) return halved;
    Terms steps = {0};
    for (int i = 0; i < rows->all.count; i++) {
        Term *test = truth(checker, true);
        for (int k = table->arity - 1; k >= 0; k--)
            test = both(
                checker,
                key_test(checker, read_local(checker, parameters[k]), rows->all.items[i].keys[k]),
                test);
        add_step(checker, &steps,
                 when(checker, test,
                      term_new(checker, TERM_RETURN, BASIC(checker, NEVER), PARTS(values[i]))));
    }
    return sequence(checker, &steps, otherwise);
}

static Term *no_row(Checker *checker, Function *function) {
    Terms pieces = {0};
    // The fault is the lookup's, not the table's.
    checker->here = (Span){0};
    add_step(checker, &pieces,
             text_term(checker, text_format(checker->arena, "the table `%s` has no row for ",
                                            function->name)));
    for (int i = 0; i < function->parameters.count; i++) {
        if (i > 0) add_step(checker, &pieces, text_term(checker, ", "));
        add_step(checker, &pieces,
                 as_text(checker, read_local(checker, function->parameters.items[i])));
    }
    add_step(checker, &pieces, text_term(checker, "\nAdd a row for it, or an `else:` row."));
    return failure(checker, joined(checker, pieces.count, pieces.items));
}

Term *build_table(Checker *checker, Function *function) {
    Table table = table_at(checker, function->symbol, function->layer);
    if (table.arity == 0 || (table.result && table.result->kind == TYPE_ERROR)) {
        function->result = BASIC(checker, ERROR);
        function->symbol->layers.items[function->layer].rows = NEW(checker->arena, Rows);
        return table.arity ? error_term(checker)
                           : refuse(checker, name_span(function->node),
                                    "a table needs something to look up\n"
                                    "Write it as `table %s(roll: Int) { ... }`.",
                                    function->name);
    }
    const Rows *rows = gather_rows(&table);
    Term **values = NEW_ARRAY(checker->arena, Term *, rows->all.count + 1);
    Term *sample = NULL;
    for (int i = 0; i < rows->all.count; i++) {
        values[i] = row_value(&table, &rows->all.items[i]);
        if (!sample || !fits_type(values[i]->type, sample->type))
            sample = sample && !fits_type(sample->type, values[i]->type) ? sample : values[i];
    }
    if (!function->result && !sample && !checker->scope->broken)
        refuse(checker, name_span(function->node), "`%s` has no rows\nWrite each as `1..3: value`.",
               function->name);
    if (!function->result)
        function->result =
            sample ? storable_type(checker, sample, "table name(...) -> ") : BASIC(checker, ERROR);
    for (int i = 0; i < rows->all.count; i++)
        values[i] = coerce(checker, values[i], function->result);
    return search(&table, rows, values, no_row(checker, function));
}

static Term *build_row_text(Checker *checker, Function *function) {
    Symbol *symbol = function->owner;
    int top = symbol->layers.count - 1;
    add_parameters(checker, symbol, 0);
    const Rows *rows = rows_of(checker, symbol, top);
    if (!rows || !symbol->parameters.count) return error_term(checker);
    Table table = table_at(checker, symbol, top);
    Term **texts = NEW_ARRAY(checker->arena, Term *, rows->all.count + 1);
    for (int i = 0; i < rows->all.count; i++) {
        const Row *row = &rows->all.items[i];
        texts[i] =
            text_term(checker, function == symbol->row_source ? provenance(checker, row->source)
                               : *row->label                  ? row->label
                                                              : "\"\"");
    }
    return search(&table, rows, texts, text_term(checker, ""));
}

Function *table_row_function(Checker *checker, Symbol *table, bool source) {
    Function **function = source ? &table->row_source : &table->row_label;
    if (!*function) {
        *function = function_new(checker, table->name, symbol_node(table), build_row_text);
        (*function)->owner = table;
        (*function)->result = BASIC(checker, TEXT);
    }
    return *function;
}

TableLines table_lines(Checker *checker, Symbol *table, int layer) {
    return rows_of(checker, table, layer)->written;
}
