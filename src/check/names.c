// A script's own names come first, and then the library's. The library sees only its own, so it can
// grow without changing what any script means. A name that starts with `_` is kept under a key that
// includes its module, and so is seen nowhere else.
#include "check/names.h"

#include "base/limits.h"
#include "check/calls.h"
#include "check/declare.h"
#include "check/modifiers.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/top_level.h"
#include "check/types.h"

const char *name_key(Checker *checker, const char *name, const Source *source) {
    if (name[0] != '_') return name;
    // The library looks up many of these, and a format would take a twentieth of the time to start.
    Buffer key = {.arena = checker->arena};
    buffer_add(&key, name);
    buffer_add(&key, " ");
    buffer_integer(&key, source ? source->module : -1);
    return key.items;
}

static Symbol *of_kind(Symbol *symbol, SymbolKinds kinds) {
    return symbol && kinds & kind_set(symbol->kind) ? symbol : NULL;
}

// The other standard modules are built on the core module, so they see its private names as well as
// their own.
static void *find_keyed(Checker *checker, const Map *names, const char *name,
                        const Source *source) {
    void *found = map_get(names, name_key(checker, name, source));
    bool sees_core = name[0] == '_' && source && source->kind == SOURCE_LIBRARY;
    if (found || !sees_core) return found;
    return map_get(names, name_key(checker, name, checker->loader->core->source));
}

static Symbol *script_symbol(Checker *checker, const char *name, const Source *source,
                             SymbolKinds kinds) {
    if (name[0] == '_')
        return of_kind(find_keyed(checker, &checker->private_names, name, source), kinds);
    if (source->kind == SOURCE_LIBRARY) return NULL;
    return of_kind(map_get(&checker->script_names, name), kinds);
}

Symbol *find_symbol(Checker *checker, const char *name, const Source *source, SymbolKinds kinds) {
    Symbol *symbol = script_symbol(checker, name, source, kinds);
    return symbol ? symbol : of_kind(map_get(&checker->library_names, name), kinds);
}

void note_use(Checker *checker, Symbol *symbol, Span place) {
    bool is_in_itself = checker->scope && checker->scope->function->symbol == symbol;
    if (!is_in_itself && !span_in_library(place)) symbol->uses++;
}

Symbol *core_symbol(Checker *checker, const char *name) {
    return find_symbol(checker, name, checker->loader->core->source, ANY_KIND);
}

Symbol *find_member(Checker *checker, Type *type, const Node *name) {
    if (type->kind == TYPE_ENUM) return map_get(&type->names, name->name);
    if (type->kind != TYPE_MODIFIER && type->kind != TYPE_TACTIC) return NULL;
    SymbolKinds kinds = type->kind == TYPE_MODIFIER ? KIND(MODIFIER) : KIND(TACTIC);
    return find_symbol(checker, name->name, name->span.source, kinds);
}

Field *find_field(Checker *checker, Type *type, const char *name, const Source *source) {
    const Scope *scope = checker->scope;
    if (scope && scope->field_alias && text_equal(scope->field_alias, name))
        return scope->aliased_field;
    Field *field = is_nullable(type) ? find_keyed(checker, &type->names, name, source) : NULL;
    // The library goes on using its own, and never sees a script's.
    bool is_asked_by_library = source && source->kind == SOURCE_LIBRARY;
    bool is_scripts_own = field && !span_in_library(field->node->span);
    return is_scripts_own && is_asked_by_library ? field->hides : field;
}

Field *core_field(Checker *checker, Type *type, const char *name) {
    return find_field(checker, type, name, checker->loader->core->source);
}

Local *find_local(Checker *checker, const char *name) {
    const Scope *scope = checker->scope;
    for (int i = scope ? scope->locals.count - 1 : -1; i >= 0; i--) {
        if (text_equal(scope->locals.items[i]->name, name)) return scope->locals.items[i];
    }
    return NULL;
}

Local *supply_local(Checker *checker, const char *name, Type *type) {
    Local *local = local_new(checker, name, type);
    if (checker->scope->locals.count == MAX_LOCALS) {
        refuse(checker, checker->here,
               "a block can have no more than the limit of %d variables\n"
               "Split it into rules, or keep the values in a list.",
               MAX_LOCALS);
    }
    if (checker->scope->locals.count <= MAX_LOCALS)
        PUSH(checker->arena, checker->scope->locals, local);
    else
        checker->hopeless = true;
    return local;
}

Local *declare_local(Checker *checker, Node *node, Type *type) {
    const Scope *scope = checker->scope;
    for (int i = scope->block_start; i < scope->locals.count; i++) {
        if (!text_equal(scope->locals.items[i]->name, node->name)) continue;
        refuse(checker, name_span(node),
               "there is already a variable called `%s` here\n"
               "To change its value, leave out `let`: `%s = ...`.",
               node->name, node->name);
    }
    Local *local = supply_local(checker, node->name, type);
    local->declaration = node;
    return local;
}

const char *provenance(Checker *checker, const Source *source) {
    if (source->house_rule) return source_basename(source);
    const Source *system = checker->loader->system;
    bool changes_system = system && source != system && source->kind != SOURCE_LIBRARY;
    return changes_system ? source_basename(source) : "";
}

static bool declared_later(const Checker *checker, const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && checker->scope->order >= 0 &&
           symbol->order >= checker->scope->order;
}

static bool is_being_declared(const Checker *checker, const Symbol *symbol) {
    return declared_later(checker, symbol) && symbol->order == checker->scope->order;
}

Term *read_variable(Checker *checker, Symbol *variable, Node *node) {
    if (is_being_declared(checker, variable)) {
        return refuse(checker, name_span(node),
                      "`%s` is used in its own declaration\n"
                      "Declare it first, and change it on a later line, without `let`.",
                      variable->name);
    }
    if (declared_later(checker, variable)) {
        return refuse(checker, name_span(node),
                      "`%s` is used before it is declared\nMove its declaration above this line.%s",
                      variable->name, show_declaration(checker, symbol_node(variable)));
    }
    Node *declaration = symbol_node(variable);
    if (!variable->type && declaration->type)
        variable->type = resolve_type(checker, declaration->type);
    if (!variable->type && declaration->makes_record)
        variable->type = record_named(checker, declaration->value);
    if (!variable->type) variable_start(checker, variable);
    Term *term = term_new(checker, TERM_VARIABLE,
                          variable->type ? variable->type : BASIC(checker, ERROR), 0, NULL);
    term->variable = variable;
    return term;
}

static Term *all_members(Checker *checker, Symbol *symbol, Node *node) {
    Type *type = symbol->type;
    if (type->kind != TYPE_ENUM && type->kind != TYPE_MODIFIER && type->kind != TYPE_TACTIC) {
        const char *fix = "";
        if (type->kind == TYPE_RECORD)
            fix = text_format(checker->arena, "To make one, write `new %s { ... }`.", node->name);
        return refuse(checker, name_span(node), "`%s` is a type, not a value\n%s", node->name, fix);
    }
    Terms members = {0};
    EACH (member, type->members)
        add_step(checker, &members, mention(checker, *member, true));
    return term_new(checker, TERM_LIST, list_of(checker, type), members.count, members.items);
}

Symbol *resolve_name(Checker *checker, const Node *node, Type *hint) {
    const Source *source = node->span.source;
    Symbol *symbol = hint ? find_member(checker, hint, node) : NULL;
    if (!symbol) symbol = script_symbol(checker, node->name, source, ANY_KIND);
    // In `let winner = winner`, the second is still the library's.
    if (symbol && symbol->hides && is_being_declared(checker, symbol)) return symbol->hides;
    if (!symbol && source->kind != SOURCE_LIBRARY)
        symbol = map_get(&checker->script_members, node->name);
    if (!symbol) symbol = map_get(&checker->library_names, node->name);
    return symbol ? symbol : map_get(&checker->library_members, node->name);
}

static const char *what_is_wanted(const Checker *checker, const Type *hint) {
    if (!hint) return "value";
    if (hint->kind == TYPE_MODIFIER) return "modifier";
    if (hint->kind == TYPE_TACTIC) return "tactic";
    if (hint == checker->model.army) return "army";
    if (hint == checker->model.hero) return "hero";
    return hint->kind == TYPE_ENUM ? hint->name : "value";
}

Term *check_name(Checker *checker, Node *node, Type *hint) {
    Local *local = find_local(checker, node->name);
    if (local) {
        local->used = true;
        return read_local(checker, local);
    }
    if (is_previous(checker, node)) return call_previous(checker, node, false);
    Symbol *symbol = resolve_name(checker, node, hint);
    if (!symbol) return unknown_name(checker, node, what_is_wanted(checker, hint), ANY_KIND, hint);
    switch (symbol->kind) {
    case SYMBOL_VARIABLE: return read_variable(checker, symbol, node);
    case SYMBOL_TYPE: return all_members(checker, symbol, node);
    case SYMBOL_MEMBER:
        if (symbol->namesake && symbol->type != hint) {
            return refuse(checker, name_span(node),
                          "more than one enum has a `%s`\nSay which: `%s.%s` or `%s.%s`.",
                          node->name, symbol->namesake->type->name, node->name, symbol->type->name,
                          node->name);
        }
        return mention(checker, symbol, true);
    case SYMBOL_MODIFIER:
    case SYMBOL_TACTIC: return mention(checker, symbol, true);
    case SYMBOL_ACTION:
        return refuse(checker, name_span(node),
                      "`%s` is an action, which a hero must do\nWrite it as `mei does %s`.",
                      node->name, node->name);
    default: return call_symbol(checker, symbol, node, NULL, hint);
    }
}
