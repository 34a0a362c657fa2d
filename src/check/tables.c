#include "check/tables.h"

#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/layers.h"
#include "check/names.h"
#include "check/parameters.h"
#include "check/records.h"
#include "check/table_search.h"
#include "check/terms.h"
#include "check/types.h"

// A cell knows the parameters by the names that its own layer gives them.
static void name_parameters(const TableLayer *table, int layer) {
    Checker *checker = table->checker;
    Scope *scope = checker->scope;
    Node *slot = table->symbol->layers.items[layer].node->items;
    for (int i = 0; i < table->arity; i++) {
        Local alias = *scope->function->parameters.items[i];
        alias.name = slot ? slot->name : table->symbol->parameters.items[i].name;
        PUSH(checker->arena, scope->locals, arena_copy(checker->arena, &alias, sizeof alias));
        if (slot) slot = slot->next;
    }
}

// `field` is NULL for a cell that is the row's whole value.
static Term *check_cell(const TableLayer *table, Cell cell, Field *field) {
    Checker *checker = table->checker;
    Scope *scope = checker->scope;
    int outer_locals = scope->locals.count;
    name_parameters(table, cell.layer);
    scope->previous = cell.layer > 0 ? layer_body(checker, table->symbol, cell.layer - 1) : NULL;
    scope->previous_cell = field;
    Type *type = field ? field_type(checker, field) : table->result;
    Term *value = type ? check_as(checker, cell.node, type) : check_value(checker, cell.node, NULL);
    scope->locals.count = outer_locals;
    return value;
}

static Term *row_value(const TableLayer *table, const Row *row) {
    Checker *checker = table->checker;
    Term *whole = row->whole.node ? check_cell(table, row->whole, NULL) : NULL;
    if (!row->cells) return whole;

    Terms steps = {0};
    if (whole) whole = keep(checker, &steps, whole);
    Term **values = NEW_ARRAY(checker->arena, Term *, table->result->fields.count + 1);
    EACH (each, table->result->fields) {
        Field *field = *each;
        Cell cell = row->cells[field->position];
        if (cell.node)
            values[field->position] = check_cell(table, cell, field);
        else if (whole && field->name && !field->given)
            values[field->position] = stored_field(checker, whole, field);
    }
    Term *record = construct(checker, table->result, values);
    return sequence(checker, &steps, register_record(checker, record));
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

// The type of a table that does not state one is the widest that its rows give.
static Type *inferred_result(Checker *checker, const Function *function, Term **values, int count) {
    if (count == 0) {
        if (!checker->scope->broken)
            refuse(checker, name_span(function->node),
                   "`%s` has no rows\nWrite each as `1..3: value`.", function->name);
        return BASIC(checker, ERROR);
    }
    Term *widest = values[0];
    for (int i = 1; i < count; i++) {
        const Type *type = values[i]->type;
        if (!fits_type(type, widest->type) && fits_type(widest->type, type)) widest = values[i];
    }
    return storable_type(checker, widest, "table name(...) -> ");
}

static Term *abandon_table(Checker *checker, Function *function) {
    function->result = BASIC(checker, ERROR);
    function->symbol->layers.items[function->layer].rows = NEW(checker->arena, Rows);
    return error_term(checker);
}

Term *build_table(Checker *checker, Function *function) {
    Symbol *symbol = function->symbol;
    bool has_known_type = function->layer > 0 || symbol_node(symbol)->type;
    Type *result = has_known_type ? result_type(checker, function) : function->result;
    TableLayer table = {checker, symbol, function->layer, symbol->parameters.count, result};
    if (table.arity == 0) {
        refuse(checker, name_span(function->node),
               "a table needs something to look up\nWrite it as `table %s(roll: Int) { ... }`.",
               function->name);
        return abandon_table(checker, function);
    }
    if (result && result->kind == TYPE_ERROR) return abandon_table(checker, function);

    const RowList *rows = &gather_rows(&table)->merged;
    Term **values = NEW_ARRAY(checker->arena, Term *, rows->count + 1);
    for (int i = 0; i < rows->count; i++)
        values[i] = row_value(&table, &rows->items[i]);
    if (!function->result)
        function->result = inferred_result(checker, function, values, rows->count);
    for (int i = 0; i < rows->count; i++)
        values[i] = coerce(checker, values[i], function->result);
    return search_rows(checker, rows, values, no_row(checker, function));
}

static Term *build_row_text(Checker *checker, Function *function) {
    Symbol *symbol = function->owner;
    add_parameters(checker, symbol, 0);
    const Rows *rows = rows_of(checker, symbol, symbol->layers.count - 1);
    if (!rows || symbol->parameters.count == 0) return error_term(checker);
    bool gives_source = function == symbol->row_source;
    Terms texts = {0};
    EACH (row, rows->merged) {
        // An empty label would mean that no row was hit.
        const char *label = *row->label ? row->label : "\"\"";
        const char *text = gives_source ? provenance(checker, row->place.source) : label;
        add_step(checker, &texts, text_term(checker, text));
    }
    return search_rows(checker, &rows->merged, texts.items, text_term(checker, ""));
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
