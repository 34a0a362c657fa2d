// Making records, and reading and writing their fields.
#include "check/checker.h"

static Term *build_initial(Checker *checker, Function *function) {
    Node *node = function->node;
    if (node->is_worked_out) add_parameter(checker, "self", function->field->owner);
    Term *value = check_or_infer(checker, function, node->value, text_format(checker->arena, "%s: ", node->name));
    if (node->is_worked_out)
        oblige(checker, MUST_BE_STILL, value, "a `=>` field");
    else if (function->field->owner->kind != TYPE_RECORD)
        oblige(checker, MUST_BE_CONSTANT, value, "a modifier's field");
    return value;
}

Function *field_initial(Checker *checker, Field *field) {
    if (!field->initial && field->name && field->node->value) {
        field->initial = function_new(checker, field->name, field->node, build_initial);
        field->initial->field = field;
        if (field->node->type) field->initial->result = field_type(checker, field);
    }
    return field->initial;
}

bool is_share_field(const Field *field) {
    const Node *start = field->node->value;
    return start && start->span.end > start->span.start && start->span.source->text[start->span.end - 1] == '%' &&
           start->span.source->kind != SOURCE_ROSTER;
}

Type *field_type(Checker *checker, Field *field) {
    if (!field->type && field->node->type) field->type = resolve_type(checker, field->node->type);
    if (!field->type)
        field->type = field->node->value ? result_type(checker, field_initial(checker, field)) : BASIC(checker, ERROR);
    return field->type;
}

static Term *field_term(Checker *checker, TermKind kind, Type *type, Field *field, int count, Term *const *parts) {
    Term *term = term_new(checker, kind, type, count, parts);
    term->field = field;
    return term;
}

Term *stored_field(Checker *checker, Term *record, Field *field) {
    return field_term(checker, TERM_FIELD, field_type(checker, field), field, PARTS(record));
}

Term *read_field(Checker *checker, Term *record, Field *field) {
    if (field->owner->kind != TYPE_RECORD) return call_function(checker, field_reader(checker, field), PARTS(record));
    if (!field->given) return stored_field(checker, record, field);
    Terms steps = {0};
    record = keep(checker, &steps, record);
    Term *worked_out = call_function(checker, field_initial(checker, field), PARTS(record));
    return sequence(
        checker, &steps,
        choice(checker, stored_field(checker, record, field->given), stored_field(checker, record, field), worked_out));
}

// The record is read more than once, so it must be a term that can be.
Term *write_field(Checker *checker, Term *record, Field *field, Term *value) {
    Type *none = BASIC(checker, NOTHING);
    Terms steps = {0};
    if (field == core_field(checker, checker->model.army, "troops"))
        value = operation(checker, OP_MAXIMUM, value->type, value, integer(checker, 0));
    add_step(checker, &steps, field_term(checker, TERM_SET_FIELD, none, field, PARTS(record, value)));
    if (field->given)
        add_step(checker, &steps,
                 field_term(checker, TERM_SET_FIELD, none, field->given, PARTS(record, truth(checker, true))));
    if (field->noted_in)
        add_step(checker, &steps,
                 field_term(checker, TERM_SET_FIELD, none, field->noted_in, PARTS(record, truth(checker, true))));
    // A roster puts back an army as it was, so there nothing is changing.
    EACH (hook, field->hooks) {
        if (*hook != checker->scope->function && checker->here.source->kind != SOURCE_ROSTER)
            add_step(checker, &steps, call_function(checker, *hook, PARTS(record)));
    }
    return sequence(checker, &steps, nothing(checker));
}

Field *entry_field(Checker *checker, Type *type, Node *entry, Term *const *values) {
    if (entry->kind == NODE_BROKEN) return NULL;
    Field *field = entry->value->kind == NODE_CELL ? checker->importer->field_of(checker, entry->value)
                                                   : find_field(checker, type, entry->name, entry->span.source);
    if (!field)
        unknown_field(checker, entry, type, true);
    else if (values && values[field->position])
        refuse(checker, name_span(entry), "`%s` is given twice\nTake one of them out.", entry->name);
    else
        return field;
    return NULL;
}

Field *missing_field(const Type *type, Term *const *values) {
    EACH (field, type->fields) {
        if ((*field)->name && !values[(*field)->position] && !(*field)->node->value && (*field)->node->type)
            return *field;
    }
    return NULL;
}

Term *construct(Checker *checker, Type *type, Term **values) {
    Term *record = term_new(checker, TERM_NEW, type, type->fields.count, values);
    if (type->identity && !values[type->identity->position])
        record->parts[type->identity->position] = text_term(checker, "");
    EACH (field, type->fields) {
        bool is_noted = (*field)->noted_in && values[(*field)->position];
        if (is_noted) record->parts[(*field)->noted_in->position] = truth(checker, true);
    }
    EACH (each, type->fields) {
        Field *field = *each;
        Term **part = &record->parts[field->position];
        if (field->name) field_type(checker, field);
        if (field->given) record->parts[field->given->position] = truth(checker, *part != NULL);
        if (*part || field->given || !field_initial(checker, field)) continue;
        // Most defaults are plain constants, and an army has dozens.
        if (is_literal(field->node->value)) check_function(checker, field->initial);
        bool plain = field->initial->progress == CHECKED && is_constant_term(field->initial->body);
        *part = plain ? field->initial->body : call_function(checker, field->initial, PARTS());
    }
    return record;
}

static bool restates(const Node *entries, const char *name) {
    for (; entries; entries = entries->next) {
        if (entries->kind == NODE_ENTRY && text_equal(entries->name, name)) return true;
    }
    return false;
}

// Writes the other declaration's entries into this one, so that a chain of `like` never has to be followed.
static bool expand_like(Checker *checker, Node *node, Type *type) {
    Node *name = node->subject;
    Term *model = check_as(checker, name, type);
    if (is_error(model)) return false;
    Node *declaration = model->kind == TERM_LOCAL      ? model->local->declaration
                        : model->kind == TERM_VARIABLE ? symbol_node(model->variable)
                                                       : NULL;
    if (!declaration || declaration->value->kind != NODE_NEW) {
        refuse(checker, name->span,
               "`like` repeats what was written in a declaration, and `%s` has none\nFor an army as it stands now, "
               "write `copy(%s)`.",
               name->name, name->name);
        return false;
    }
    if (model->kind == TERM_VARIABLE && declaration->value->subject) variable_start(checker, model->variable);
    Node *own = node->items, **link = &node->items;
    EACH_NODE (entry, declaration->value->items) {
        if (entry->kind != NODE_ENTRY || restates(own, entry->name) || (node->label && text_equal(entry->name, "name")))
            continue;
        *link = node_new(checker->arena, *entry);
        link = &(*link)->next;
    }
    *link = own;
    node->subject = NULL;
    return true;
}

Term *register_record(Checker *checker, Term *record) {
    if (record->type == checker->model.army) return call_core(checker, "_enlist", PARTS(record));
    return record->type == checker->model.hero ? call_core(checker, "_enrol", PARTS(record)) : record;
}

// The top-level variable that this `new` is the whole starting value of, or NULL.
static const char *variable_declared_as(const Checker *checker, const Node *node) {
    if (checker->scope->order < 0) return NULL;
    const Node *statement = checker->statements.items[checker->scope->order];
    return statement->kind == NODE_LET && statement->value == node ? statement->name : NULL;
}

static void note_anonymous(Checker *checker, const Type *type) {
    checker->model.makes_anonymous |= type == checker->model.army || type == checker->model.hero;
}

Term *check_new(Checker *checker, Node *node, const char *identifier) {
    Type *type = record_named(checker, node);
    if (!type) return error_term(checker);
    if ((type == checker->model.battle && !span_in_library(node->span)) || type->kind != TYPE_RECORD) {
        return refuse(checker, name_span(node),
                      "`new` cannot make %s\nIt has a statement of its own, which starts `%s`.",
                      describe_type(checker, type), type->kind == TYPE_RECORD ? "battle" : "modifier");
    }
    bool sound = !node->subject || expand_like(checker, node, type);
    Terms steps = {0};
    Term **values = NEW_ARRAY(checker->arena, Term *, type->fields.count + 1);
    Field *name = original_field(type, "name");
    bool label_is_default = node->label && identifier && text_equal(identifier, excerpt(checker, node->label));
    if (node->label && !name)
        return refuse(checker, node->label->span,
                      "%s has no `name` for this label\nLeave the label out, or add the field `name: Text`.",
                      describe_type(checker, type));
    if (node->label && !(label_is_default && restates(node->items, "name")))
        values[name->position] = keep(checker, &steps, check_as(checker, node->label, field_type(checker, name)));
    checker->model.makes_armies |= !identifier && type == checker->model.army;
    if (identifier && type == checker->model.army)
        values[core_field(checker, type, "_id")->position] = text_term(checker, identifier);
    const char *variable = variable_declared_as(checker, node);
    if (variable && type->identity) values[type->identity->position] = text_term(checker, variable);
    if (!variable) note_anonymous(checker, type);
    if (node->span.source->kind == SOURCE_ROSTER)
        values[core_field(checker, type, "_roster_note")->position] = text_term(checker, node->documentation);
    EACH_NODE (entry, node->items) {
        Field *field = entry_field(checker, type, entry, values);
        if (field)
            values[field->position] =
                keep(checker, &steps, check_as(checker, entry->value, field_type(checker, field)));
        sound &= field != NULL;
    }
    Field *missing = missing_field(type, values);
    if (missing && sound) {
        refuse(checker, node->span, "this %s needs its `%s`\nGive it between the braces, as in `{ %s: ... }`.%s",
               node->name, missing->name, missing->name,
               missing == name ? " A label in quotes before them does as well." : "");
    }
    if (missing) return constant(checker, type, 0);
    return sequence(checker, &steps, register_record(checker, construct(checker, type, values)));
}

Term *identity_of(Checker *checker, Term *value) {
    Type *type = value->type;
    if (type->kind != TYPE_RECORD) return member_text(checker, value, false);
    if (!type->identity) return text_term(checker, "");
    Term *declared = stored_field(checker, value, type->identity);
    if (type != checker->model.army && type != checker->model.hero) return declared;

    // One that no variable was declared as is known by its place among its namesakes.
    Term *counted = call_core(checker, type == checker->model.army ? "_army_number" : "_hero_number", PARTS(value));
    Term *is_anonymous = both(checker, known(checker, &checker->model.makes_anonymous),
                              compare(checker, OP_JUMP_EQUAL, count_of(checker, declared), integer(checker, 0)));
    return choice(checker, is_anonymous, counted, declared);
}

Term *copy_record(Checker *checker, Term *record) {
    Type *type = record->type;
    Terms steps = {0}, values = {0};
    record = keep(checker, &steps, record);
    note_anonymous(checker, type);
    EACH (field, type->fields) {
        bool identifies = *field == type->identity || *field == core_field(checker, checker->model.army, "_id");
        add_step(checker, &values, identifies ? text_term(checker, "") : stored_field(checker, record, *field));
    }
    return sequence(checker, &steps,
                    register_record(checker, term_new(checker, TERM_NEW, type, values.count, values.items)));
}
