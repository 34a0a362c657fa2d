#include "check/declare.h"

#include "base/limits.h"
#include "check/built_ins.h"
#include "check/campaign.h"
#include "check/entry_fields.h"
#include "check/names.h"
#include "check/overrides.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/top_level.h"
#include "check/types.h"

const char *symbol_kind_name(SymbolKind kind) {
    static const char *const names[] = {
        [SYMBOL_VARIABLE] = "variable",  [SYMBOL_PARAM] = "param",
        [SYMBOL_RULE] = "rule",          [SYMBOL_TABLE] = "table",
        [SYMBOL_ACTION] = "action",      [SYMBOL_MODIFIER] = "modifier",
        [SYMBOL_TACTIC] = "tactic",      [SYMBOL_TYPE] = "type",
        [SYMBOL_MEMBER] = "enum member", [SYMBOL_BUILT_IN] = "built-in rule",
    };
    return names[kind];
}

const char *symbol_label(const Symbol *symbol) {
    for (int i = symbol->layers.count - 1; i >= 0; i--) {
        if (symbol->layers.items[i].node->label) return symbol->layers.items[i].node->label->name;
    }
    return symbol->name;
}

static Symbol *symbol_new(Checker *checker, SymbolKind kind, const char *name, Node *node) {
    Symbol *symbol = NEW(checker->arena, Symbol);
    *symbol = (Symbol){.kind = kind, .name = name, .unique_name = name};
    if (node) PUSH(checker->arena, symbol->layers, {.node = node});
    return symbol;
}

Symbol *declare_built_in(Checker *checker, SymbolKind kind, const char *name) {
    Symbol *symbol = symbol_new(checker, kind, name, NULL);
    map_set(checker->arena, name[0] == '_' ? &checker->private_names : &checker->library_names,
            name_key(checker, name, checker->loader->core->source), symbol);
    PUSH(checker->arena, checker->model.symbols, symbol);
    return symbol;
}

// As the user would say it: "army" for a variable that was declared as one.
static const char *kind_in_words(const Symbol *symbol) {
    const Node *node = symbol_node(symbol);
    bool makes_record = symbol->kind == SYMBOL_VARIABLE && node && node->makes_record;
    return makes_record ? node->value->name : symbol_kind_name(symbol->kind);
}

static const char *advice_on_second(Checker *checker, const Symbol *symbol, const Symbol *first) {
    const Node *node = symbol_node(symbol);
    bool is_variable = symbol->kind == SYMBOL_VARIABLE;
    if (is_overridable(first->kind) && (!is_variable || first->kind == SYMBOL_PARAM))
        return text_format(
            checker->arena,
            "To change that one, write `override %s %s ...`. Otherwise give this one another name.",
            symbol_kind_name(first->kind), first->name);
    if (is_variable && first->kind == SYMBOL_VARIABLE && !node->makes_record)
        return text_format(checker->arena, "To change its value, leave out `let`: `%s = ...`.",
                           first->name);
    return "Give this one another name.";
}

void refuse_second_declaration(Checker *checker, const Symbol *symbol, const Symbol *first) {
    const char *kind = kind_in_words(first);
    const char *article = strchr("ae", kind[0]) ? "an" : "a";
    const char *unused = symbol->hides == first ? ", and nothing uses this one" : "";
    refuse(checker, name_span(symbol_node(symbol)), "there is already %s %s called `%s`%s\n%s%s",
           article, kind, first->name, unused, advice_on_second(checker, symbol, first),
           show_declaration(checker, symbol_node(first)));
}

// What the library's name becomes for a script that has its own of that name.
static const char *name_when_hidden(Checker *checker, const char *name) {
    return text_format(checker->arena, "built_in_%s", name);
}

static Map *names_for(Checker *checker, const Node *node) {
    if (node->name[0] == '_') return &checker->private_names;
    return span_in_library(node->span) ? &checker->library_names : &checker->script_names;
}

// A script's own name comes first, so that the library can grow without breaking any script.
static void hide_library_name(Checker *checker, Symbol *own) {
    Symbol *hidden = map_get(&checker->library_names, own->name);
    own->hides = hidden;
    if (!hidden) return;
    hidden->unique_name = name_when_hidden(checker, hidden->name);
    map_set(checker->arena, &checker->library_names, hidden->unique_name, hidden);
}

Symbol *declare(Checker *checker, SymbolKind kind, Node *node) {
    Symbol *symbol = symbol_new(checker, kind, node->name, node);
    PUSH(checker->arena, checker->model.symbols, symbol);
    Map *names = names_for(checker, node);
    const char *key = name_key(checker, node->name, node->span.source);
    const Symbol *first = map_get(names, key);
    if (first) {
        refuse_second_declaration(checker, symbol, first);
        symbol->is_duplicate = true;
        return symbol;
    }
    map_set(checker->arena, names, key, symbol);
    if (names == &checker->script_names) hide_library_name(checker, symbol);
    return symbol;
}

static void add_member(Checker *checker, Type *type, Symbol *member) {
    PUSH(checker->arena, type->members, member);
    member->type = type;
    member->number = type->members.count;
}

static void declare_enum(Checker *checker, Node *node, Type *type) {
    Map *members =
        span_in_library(node->span) ? &checker->library_members : &checker->script_members;
    EACH_NODE (item, node->items) {
        if (item->kind == NODE_BROKEN) continue;
        Symbol *member = symbol_new(checker, SYMBOL_MEMBER, item->name, item);
        Symbol *first = map_get(&type->names, item->name);
        if (first) refuse_second_declaration(checker, member, first);
        add_member(checker, type, member);
        map_set(checker->arena, &type->names, item->name, member);
        member->namesake = first ? NULL : map_get(members, item->name);
        if (node->name[0] != '_' || !span_in_library(node->span))
            map_set(checker->arena, members, item->name, member);
    }
    if (!node->items)
        refuse(checker, name_span(node),
               "`%s` has no members\nList them, as in `enum Weather { sun, rain }`.", node->name);
}

static Field *add_field(Checker *checker, Type *owner, const char *name, Node *node) {
    Field *field = NEW(checker->arena, Field);
    *field = (Field){.name = name,
                     .unique_name = name,
                     .node = node,
                     .owner = owner,
                     .number = checker->model.fields.count,
                     .position = owner->fields.count};
    PUSH(checker->arena, checker->model.fields, field);
    PUSH(checker->arena, owner->fields, field);
    return field;
}

// A field with no name, in which a run keeps something about the field that `node` declares.
static Field *add_hidden_field(Checker *checker, Type *owner, Node *node, Type *type) {
    Field *field = add_field(checker, owner, NULL, node);
    field->type = type;
    return field;
}

// `Day` is an Int to the checker, but a roster holds it as the days that are left.
static bool is_declared_as_day(Checker *checker, const Node *node) {
    if (!node->type || !node->type->name) return false;
    return find_symbol(checker, node->type->name, node->span.source, KIND(TYPE)) == checker->day;
}

Field *declare_field(Checker *checker, Type *owner, Node *node) {
    Field *first = find_field(checker, owner, node->name, node->span.source);
    bool hides_first = first && span_in_library(first->node->span) && !span_in_library(node->span);
    if (first && !hides_first) {
        refuse(checker, name_span(node),
               "%s already has a field called `%s`\nGive this one another name.%s",
               describe_type(checker, owner), node->name, show_declaration(checker, first->node));
        return first;
    }
    if (owner->names.count == MAX_FIELDS)
        refuse(checker, name_span(node), "a record can have no more than the limit of %d fields",
               MAX_FIELDS);
    if (!node->type && !node->value)
        refuse(checker, name_span(node),
               "`%s` needs a type or a starting value\nWrite `%s: Int` or `%s = 0`.", node->name,
               node->name, node->name);
    Field *field = add_field(checker, owner, node->name, node);
    map_set(checker->arena, &owner->names, name_key(checker, node->name, node->span.source), field);
    if (hides_first) {
        field->hides = first;
        first->unique_name = name_when_hidden(checker, first->name);
        map_set(checker->arena, &owner->names, first->unique_name, first);
    }
    field->is_day = is_declared_as_day(checker, node);
    if (owner->kind != TYPE_RECORD) return field;
    if (node->is_worked_out)
        field->given = add_hidden_field(checker, owner, node, BASIC(checker, BOOL));
    if (text_equal(node->name, "name") && !hides_first)
        owner->identity = add_hidden_field(checker, owner, node, BASIC(checker, TEXT));
    return field;
}

static void declare_type(Checker *checker, Node *node) {
    Type *type = NEW(checker->arena, Type);
    *type = (Type){.kind = node->kind == NODE_ENUM ? TYPE_ENUM : TYPE_RECORD, .name = node->name};
    declare(checker, SYMBOL_TYPE, node)->type = type;
    map_set_pointer(checker->arena, &checker->declared, node, type);
    if (node->kind == NODE_ENUM) {
        declare_enum(checker, node, type);
        return;
    }
    type->number = checker->model.records.count;
    PUSH(checker->arena, checker->model.records, type);
    if (type->number == MAX_RECORD_TYPES)
        refuse(checker, name_span(node),
               "a script can have no more than the limit of %d kinds of record", MAX_RECORD_TYPES);
}

SymbolKind kind_declared_by(const Node *node) {
    switch (node->kind) {
    case NODE_PARAM: return SYMBOL_PARAM;
    case NODE_RULE: return SYMBOL_RULE;
    case NODE_TABLE: return SYMBOL_TABLE;
    case NODE_ACTION: return SYMBOL_ACTION;
    case NODE_MODIFIER: return SYMBOL_MODIFIER;
    case NODE_TACTIC: return SYMBOL_TACTIC;
    case NODE_RECORD:
    case NODE_ENUM: return SYMBOL_TYPE;
    default: return SYMBOL_MEMBER;
    }
}

static void declare_name(Checker *checker, Node *node) {
    SymbolKind kind = kind_declared_by(node);
    if (kind == SYMBOL_TYPE) declare_type(checker, node);
    if (!is_overridable(kind) || node->overrides) return;
    Symbol *symbol = declare(checker, kind, node);
    symbol->automatic = node->automatic;
    checker->model.repeats |= kind == SYMBOL_RULE && !span_in_library(node->span);
    if (kind == SYMBOL_MODIFIER) add_member(checker, checker->model.modifier, symbol);
    if (kind == SYMBOL_TACTIC) add_member(checker, checker->model.tactic, symbol);
}

Type *record_named(Checker *checker, Node *node) {
    const Model *model = &checker->model;
    if (text_equal(node->name, "army")) return model->army;
    if (text_equal(node->name, "hero")) return model->hero;
    if (text_equal(node->name, "battle")) return model->battle;
    if (text_equal(node->name, "modifier")) return model->modifier;
    Symbol *symbol = find_symbol(checker, node->name, node->span.source, KIND(TYPE));
    if (symbol && (symbol->type->kind == TYPE_RECORD || symbol->type == model->modifier ||
                   span_in_library(node->span)))
        return symbol->type;
    if (symbol)
        refuse(checker, name_span(node),
               "`%s` is not a record, so it has no fields to give\n"
               "This takes `army`, `hero`, or the name of a record.",
               node->name);
    else
        unknown_name(checker, node, "kind of record", KIND(TYPE), NULL);
    return NULL;
}

static void declare_fields(Checker *checker, Node *node) {
    Type *owner = node->kind == NODE_RECORD ? map_get_pointer(&checker->declared, node)
                                            : record_named(checker, node);
    EACH_NODE (slot, node->items) {
        if (slot->kind == NODE_BROKEN) continue;
        if (!owner)
            map_set(checker->arena, &checker->loader->doubtful, slot->name, slot);
        else
            declare_field(checker, owner, slot);
        bool made_by_fray = owner == checker->model.battle || owner == checker->model.modifier;
        if (made_by_fray && !slot->value && !span_in_library(slot->span))
            refuse(checker, name_span(slot),
                   "`%s` needs a starting value\nWrite it as `%s = 0`, or `%s: Army = none`.",
                   slot->name, slot->name, slot->name);
    }
}

static void declare_basic_types(Checker *checker) {
    static const struct {
        const char *name;
        TypeKind kind;
        bool can_be_written;
    } types[] = {{"?", TYPE_ERROR},
                 {"?", TYPE_NEVER},
                 {"Nothing", TYPE_NOTHING},
                 {"none", TYPE_NONE},
                 {"Int", TYPE_INT, true},
                 {"Number", TYPE_NUMBER, true},
                 {"Bool", TYPE_BOOL, true},
                 {"Text", TYPE_TEXT, true},
                 {"_Held", TYPE_HELD, true},
                 {"Modifier", TYPE_MODIFIER, true},
                 {"Tactic", TYPE_TACTIC, true}};
    for (int i = 0; i < LENGTH(types); i++) {
        Type *type = &checker->basic[types[i].kind];
        *type = (Type){.kind = types[i].kind, .name = types[i].name};
        if (types[i].can_be_written)
            declare_built_in(checker, SYMBOL_TYPE, type->name)->type = type;
    }
    checker->day = declare_built_in(checker, SYMBOL_TYPE, "Day");
    checker->day->type = BASIC(checker, INT);
    checker->model.modifier = BASIC(checker, MODIFIER);
    checker->model.tactic = BASIC(checker, TACTIC);
}

static void visit_units(Checker *checker, bool library, void (*visit)(Checker *, Node *)) {
    EACH (unit, checker->loader->units) {
        if (((*unit)->source->kind == SOURCE_LIBRARY) != library) continue;
        EACH_NODE (node, (*unit)->tree->items)
            visit(checker, node);
    }
}

static void declare_record_fields(Checker *checker, Node *node) {
    if (node->kind == NODE_RECORD) declare_fields(checker, node);
}

static void declare_added_fields(Checker *checker, Node *node) {
    if (node->kind == NODE_EXTEND) declare_fields(checker, node);
}

static void find_core_names(Checker *checker) {
    Model *model = &checker->model;
    model->enlist = core_symbol(checker, "enlist");
    model->army_id = core_field(checker, model->army, "_id");
    model->already_enlisted = core_field(checker, model->army, "_already_enlisted");
}

static void find_core_variables(Checker *checker) {
    Model *model = &checker->model;
    model->armies = core_symbol(checker, "_armies");
    model->heroes = core_symbol(checker, "_heroes");
    model->today = core_symbol(checker, "_today");
    model->records_made = core_symbol(checker, "_records_made");
    model->latest_battle = core_symbol(checker, "_battle");
}

void declare_everything(Checker *checker) {
    Model *model = &checker->model;
    declare_basic_types(checker);
    declare_built_ins(checker);
    visit_units(checker, true, declare_name);
    model->army = core_symbol(checker, "Army")->type;
    model->hero = core_symbol(checker, "Hero")->type;
    model->battle = core_symbol(checker, "Battle")->type;
    visit_units(checker, false, declare_name);
    // The library's come first, so that the script's can hide them.
    visit_units(checker, true, declare_record_fields);
    visit_units(checker, true, declare_added_fields);
    visit_units(checker, false, declare_record_fields);
    visit_units(checker, false, declare_added_fields);
    find_core_names(checker);
    find_campaign(checker);
    declare_entry_fields(checker);
    apply_overrides(checker);
    order_statements(checker);
    find_core_variables(checker);
}
