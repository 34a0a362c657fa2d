#include "check/records.h"

#include "check/campaign.h"
#include "check/declare.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/top_level.h"
#include "check/types.h"

Field *entry_field(Checker *checker, Type *type, Node *entry, Term *const *values) {
    if (entry->kind == NODE_BROKEN) return NULL;
    Field *field = entry->value->kind == NODE_CELL
                       ? checker->importer->field_of(checker, entry->value)
                       : find_field(checker, type, entry->name, entry->span.source);
    if (!field)
        unknown_field(checker, entry, type, true);
    else if (values && values[field->position])
        refuse(checker, name_span(entry), "`%s` is given twice\nTake one of them out.",
               entry->name);
    else
        return field;
    return NULL;
}

Field *missing_field(const Type *type, Term *const *values) {
    EACH (field, type->fields) {
        if ((*field)->name && !values[(*field)->position] && !(*field)->node->value &&
            (*field)->node->type)
            return *field;
    }
    return NULL;
}

static Term *default_of(Checker *checker, Field *field) {
    Function *initial = field_initial(checker, field);
    if (!initial) return NULL;
    // Most defaults are plain constants, and an army has dozens, so those are put straight in.
    if (is_literal(field->node->value)) check_function(checker, initial);
    bool is_plain = initial->progress == CHECKED && is_constant_term(initial->body);
    return is_plain ? initial->body : call_function(checker, initial, PARTS());
}

// Fills in the fields that Fray keeps about the others.
static void add_bookkeeping(Checker *checker, const Type *type, Term *const *values, Term **parts) {
    if (type->identity && !values[type->identity->position])
        parts[type->identity->position] = text_term(checker, "");
    EACH (each, type->fields) {
        const Field *field = *each;
        bool is_given = values[field->position] != NULL;
        if (field->noted_in && is_given) parts[field->noted_in->position] = truth(checker, true);
        if (field->given) parts[field->given->position] = truth(checker, is_given);
    }
}

Term *construct(Checker *checker, Type *type, Term **values) {
    Term *record = term_new(checker, TERM_NEW, type, type->fields.count, values);
    add_bookkeeping(checker, type, values, record->parts);
    EACH (each, type->fields) {
        Field *field = *each;
        if (field->name) field_type(checker, field);
        bool is_worked_out = field->given != NULL;
        if (!record->parts[field->position] && !is_worked_out)
            record->parts[field->position] = default_of(checker, field);
    }
    return record;
}

static bool restates(const Node *entries, const char *name) {
    for (; entries; entries = entries->next) {
        if (entries->kind == NODE_ENTRY && text_equal(entries->name, name)) return true;
    }
    return false;
}

// NULL unless the term just reads a variable.
static Node *declaration_of(const Term *term) {
    if (term->kind == TERM_LOCAL) return term->local->declaration;
    return term->kind == TERM_VARIABLE ? symbol_node(term->variable) : NULL;
}

// Writes the other declaration's entries into this one, so that a chain of `like` never has to be
// followed.
static bool expand_like(Checker *checker, Node *node, Type *type) {
    Node *name = node->subject;
    Term *pattern = check_as(checker, name, type);
    if (is_error(pattern)) return false;
    Node *declaration = declaration_of(pattern);
    if (!declaration || declaration->value->kind != NODE_NEW) {
        refuse(checker, name->span,
               "`like` repeats what was written in a declaration, and `%s` has none\n"
               "For an army as it stands now, write `copy(%s)`.",
               name->name, name->name);
        return false;
    }
    // If the other has a `like` of its own, checking it expands that first.
    if (pattern->kind == TERM_VARIABLE && declaration->value->subject)
        variable_start(checker, pattern->variable);

    Node *own_entries = node->items;
    Node **link = &node->items;
    EACH_NODE (entry, declaration->value->items) {
        if (entry->kind != NODE_ENTRY || restates(own_entries, entry->name)) continue;
        if (node->label && text_equal(entry->name, "name")) continue;
        *link = node_new(checker->arena, *entry);
        link = &(*link)->next;
    }
    *link = own_entries;
    node->subject = NULL;
    return true;
}

Term *register_record(Checker *checker, Term *record) {
    if (record->type == checker->model.army) return call_core(checker, "_enlist", PARTS(record));
    if (record->type == checker->model.hero) return call_core(checker, "_enrol", PARTS(record));
    if (record->type == checker->model.side)
        return call_campaign(checker, "_enter_side", PARTS(record));
    if (record->type == checker->model.place)
        return call_campaign(checker, "_enter_place", PARTS(record));
    return record;
}

// The top-level variable that this `new` is the whole starting value of, or NULL.
static const char *variable_declared_as(const Checker *checker, const Node *node) {
    if (checker->scope->order < 0) return NULL;
    const Node *statement = checker->statements.items[checker->scope->order];
    return statement->kind == NODE_LET && statement->value == node ? statement->name : NULL;
}

static void note_anonymous(Checker *checker, const Type *type) {
    checker->model.makes_anonymous |= type == checker->model.army || type == checker->model.hero;
    checker->model.makes_other_sides |=
        type == checker->model.side && !span_in_library(checker->here);
}

// A record that is being made. Its values are worked out in the order written, as steps.
typedef struct {
    Node *node;
    Type *type;
    Term **values; // By field.
    Terms steps;
} Making;

static void give_field(Checker *checker, Making *making, Field *field, Node *value) {
    Term *term = check_as(checker, value, field_type(checker, field));
    making->values[field->position] = keep(checker, &making->steps, term);
}

static bool check_label(Checker *checker, Making *making, const char *identifier) {
    Node *node = making->node;
    Field *name = original_field(making->type, "name");
    if (!name) {
        refuse(
            checker, node->label->span,
            "%s has no `name` for this label\nLeave the label out, or add the field `name: Text`.",
            describe_type(checker, making->type));
        return false;
    }
    // With no label written, the parser supplies the identifier, and a `name:` entry may replace
    // that.
    bool is_supplied = identifier && text_equal(identifier, excerpt(checker, node->label));
    if (!is_supplied || !restates(node->items, "name"))
        give_field(checker, making, name, node->label);
    return true;
}

static void note_origin(Checker *checker, Making *making, const char *identifier) {
    Type *type = making->type;
    Term **values = making->values;
    const char *variable = variable_declared_as(checker, making->node);
    if (!variable) note_anonymous(checker, type);
    if (variable && type->identity) values[type->identity->position] = text_term(checker, variable);
    if (type != checker->model.army) return;
    checker->model.makes_armies |= !identifier;
    if (identifier) values[checker->model.army_id->position] = text_term(checker, identifier);
    if (making->node->span.source->kind == SOURCE_ROSTER)
        values[core_field(checker, type, "_roster_note")->position] =
            text_term(checker, making->node->documentation);
}

static bool check_entries(Checker *checker, Making *making) {
    bool sound = true;
    EACH_NODE (entry, making->node->items) {
        Field *field = entry_field(checker, making->type, entry, making->values);
        sound &= field != NULL;
        if (!field) continue;
        give_field(checker, making, field, entry->value);
        if (!span_in_library(entry->span)) field->is_given_by_script = true;
    }
    return sound;
}

static void refuse_missing_field(Checker *checker, const Making *making, const Field *missing) {
    bool is_name = missing == original_field(making->type, "name");
    refuse(checker, making->node->span,
           "this %s needs its `%s`\nGive it between the braces, as in `{ %s: ... }`.%s",
           making->node->name, missing->name, missing->name,
           is_name ? " A label in quotes before them does as well." : "");
}

Term *check_new(Checker *checker, Node *node, const char *identifier) {
    Type *type = record_named(checker, node);
    if (!type) return error_term(checker);
    bool is_users_battle = type == checker->model.battle && !span_in_library(node->span);
    if (is_users_battle || type->kind != TYPE_RECORD)
        return refuse(checker, name_span(node),
                      "`new` cannot make %s\nIt has a statement of its own, which starts `%s`.",
                      describe_type(checker, type), is_users_battle ? "battle" : "modifier");

    bool sound = !node->subject || expand_like(checker, node, type);
    Making making = {node, type, NEW_ARRAY(checker->arena, Term *, type->fields.count + 1)};
    if (node->label && !check_label(checker, &making, identifier)) return error_term(checker);
    note_origin(checker, &making, identifier);
    sound &= check_entries(checker, &making);
    const Field *missing = missing_field(type, making.values);
    if (missing) {
        // After another error it may only be misspelt.
        if (sound) refuse_missing_field(checker, &making, missing);
        return constant(checker, type, 0);
    }
    Term *record = register_record(checker, construct(checker, type, making.values));
    return sequence(checker, &making.steps, record);
}

Term *identity_of(Checker *checker, Term *value) {
    Type *type = value->type;
    if (type->kind != TYPE_RECORD) return member_text(checker, value, false);
    if (!type->identity) return text_term(checker, "");
    Term *declared = stored_field(checker, value, type->identity);
    if (type != checker->model.army && type != checker->model.hero) return declared;

    // One that no variable was declared as is known by its place among its namesakes.
    Term *counted = call_core(
        checker, type == checker->model.army ? "_army_number" : "_hero_number", PARTS(value));
    Term *is_anonymous =
        both(checker, known(checker, &checker->model.makes_anonymous),
             compare(checker, OP_JUMP_EQUAL, count_of(checker, declared), integer(checker, 0)));
    return choice(checker, is_anonymous, counted, declared);
}

Term *clone_record(Checker *checker, Term *record) {
    Type *type = record->type;
    Terms steps = {0};
    Terms values = {0};
    record = keep(checker, &steps, record);
    note_anonymous(checker, type);
    EACH (field, type->fields) {
        bool identifies =
            *field == type->identity || *field == core_field(checker, checker->model.army, "_id");
        add_step(checker, &values,
                 identifies ? text_term(checker, "") : stored_field(checker, record, *field));
    }
    return sequence(checker, &steps, term_new(checker, TERM_NEW, type, values.count, values.items));
}
