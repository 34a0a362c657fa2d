// Rosters are opened before anything has been checked, so this goes by how a field is written.
#include "check/entry_fields.h"

#include "check/names.h"

static Type *type_named(Checker *checker, const Node *node) {
    const Symbol *symbol =
        node->name ? find_symbol(checker, node->name, node->span.source, KIND(TYPE)) : NULL;
    return symbol ? symbol->type : NULL;
}

// For `tank` or `Unit.tank`.
static Type *type_of_member(Checker *checker, const Node *key) {
    if (key->kind == NODE_CALL && key->subject && key->subject->kind == NODE_NAME)
        return type_named(checker, key->subject);
    if (key->kind != NODE_NAME) return NULL;
    const Symbol *member = map_get(&checker->script_members, key->name);
    if (!member) member = map_get(&checker->library_members, key->name);
    return member ? member->type : NULL;
}

// The enum whose members are this field's columns, or NULL. An empty cell leaves its key out, and a
// row of them leaves the starting value. So an emptied map can be saved only if it starts empty, or
// can have 0 written for it.
static const Type *enum_of_columns(Checker *checker, const Node *field) {
    const Node *start = field->value && field->value->kind == NODE_MAP ? field->value : NULL;
    const Type *key = NULL;
    bool can_be_emptied = false;
    if (field->type && field->type->subject) {
        const Type *value = type_named(checker, field->type->type);
        key = type_named(checker, field->type->subject);
        can_be_emptied = (start && !start->items) || value == BASIC(checker, INT) ||
                         value == BASIC(checker, NUMBER);
    } else if (!field->type && start && start->items) {
        NodeKind value = start->items->value->kind;
        key = type_of_member(checker, start->items->subject);
        can_be_emptied = value == NODE_INT || value == NODE_NUMBER;
    }
    bool has_columns = key && key->kind == TYPE_ENUM && can_be_emptied && !field->is_worked_out;
    return has_columns ? key : NULL;
}

static void add_entries(Checker *checker, Field *field, const Type *keys, Map *times_named) {
    EACH (member, keys->members) {
        const char *name = (*member)->name;
        Field *entry = NEW(checker->arena, Field);
        *entry = (Field){.name = name,
                         .unique_name = name,
                         .node = field->node,
                         .owner = field->owner,
                         .whole = field,
                         .key = *member};
        PUSH(checker->arena, field->entries, entry);
        int counted = map_intern(checker->arena, times_named, name, text_length(name));
        times_named->items[counted].number++;
    }
}

// A key that could mean something else too goes by its map's name and its own, as `lost_tank`.
static void settle_name(Checker *checker, Field *entry, const Map *times_named) {
    int counted = map_find(times_named, entry->name, text_length(entry->name));
    bool is_taken =
        map_get(&entry->owner->names, entry->name) || text_among(entry->name, "id modifiers");
    if (!is_taken && times_named->items[counted].number == 1) return;
    entry->name = text_format(checker->arena, "%s_%s", entry->whole->name, entry->name);
    entry->unique_name = entry->name;
}

void declare_entry_fields(Checker *checker) {
    Map times_named = {0};
    EACH (field, checker->model.army->fields) {
        if (!(*field)->name || span_in_library((*field)->node->span)) continue;
        const Type *keys = enum_of_columns(checker, (*field)->node);
        if (keys) add_entries(checker, *field, keys, &times_named);
    }
    EACH (field, checker->model.army->fields) {
        EACH (entry, (*field)->entries)
            settle_name(checker, *entry, &times_named);
    }
}
