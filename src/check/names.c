// Looks names up, and says what was probably meant when one is not found.
#include "base/limits.h"
#include "check/checker.h"

const char *name_key(Checker *checker, const char *name, const Source *source) {
    return name[0] == '_' ? text_format(checker->arena, "%s %d", name, source ? source->module : -1) : name;
}

static Symbol *of_kind(Symbol *symbol, SymbolKinds kinds) {
    return symbol && kinds & kind_set(symbol->kind) ? symbol : NULL;
}

// The other standard modules are built on the core module, so they see its private names as well as their own.
static void *find_keyed(Checker *checker, const Map *names, const char *name, const Source *source) {
    void *found = map_get(names, name_key(checker, name, source));
    bool sees_core = name[0] == '_' && source && source->kind == SOURCE_LIBRARY;
    if (found || !sees_core) return found;
    return map_get(names, name_key(checker, name, checker->loader->core->source));
}

static Symbol *script_symbol(Checker *checker, const char *name, const Source *source, SymbolKinds kinds) {
    if (name[0] == '_') return of_kind(find_keyed(checker, &checker->private_names, name, source), kinds);
    return source->kind == SOURCE_LIBRARY ? NULL : of_kind(map_get(&checker->script_names, name), kinds);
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
    Field *field = is_nullable(type) ? find_keyed(checker, &type->names, name, source) : NULL;
    // The library goes on using its own, and never sees a script's.
    bool is_asked_by_library = source && source->kind == SOURCE_LIBRARY;
    return field && is_asked_by_library && !span_in_library(field->node->span) ? field->hides : field;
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
               "a block can have no more than the limit of %d variables\nSplit it into rules, or keep the values in a "
               "list.",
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
               "there is already a variable called `%s` here\nTo change its value, leave out `let`: `%s = ...`.",
               node->name, node->name);
    }
    Local *local = supply_local(checker, node->name, type);
    local->declaration = node;
    return local;
}

const char *show_declaration(Checker *checker, const Node *node) {
    if (!node || problems_full(checker->problems)) return "";
    const char *line = text_trim(checker->arena, span_line(checker->arena, name_span(node)));
    return text_format(checker->arena, "\nIt is declared at %s:\n    %s", span_place(checker->arena, name_span(node)),
                       text_length(line) > 200 ? excerpt(checker, node) : line);
}

const char *provenance(Checker *checker, const Source *source) {
    if (source->house_rule) return source_basename(source);
    const Source *system = checker->loader->system;
    bool changes_system = system && source != system && source->kind != SOURCE_LIBRARY;
    return changes_system ? source_basename(source) : "";
}

static const char *advice_on_special_name(const char *name) {
    static const char *const advice[][2] = {
        {"us", "`us` and `them` exist only in modifiers, tactics and actions. Elsewhere, name the army, or use "
               "`attacker` and `defender`."},
        {"them", "`us` and `them` exist only in modifiers, tactics and actions. Elsewhere, name the army, or use "
                 "`attacker` and `defender`."},
        {"hero", "`hero` exists only in an action. Elsewhere, name the hero."},
        {"self", "`self` exists only in a `=>` field, and in a hook on a field."},
        {"phase", "`phase` exists only inside `phases { }`."},
        {"previous", "`previous` exists only in an `override`, where it is what was replaced."},
        {"yes", "Write `true`."},
        {"no", "Write `false`."},
        {"True", "Write `true`."},
        {"False", "Write `false`."},
        {"null", "Write `none`."},
        {"nil", "Write `none`."},
        {"None", "Write `none`."},
        {"String", "Write `Text`."},
        {"Float", "Write `Number`."},
        {"Integer", "Write `Int`."},
        {"Boolean", "Write `Bool`."},
        {"roll", "Dice need no rule to roll them: write just `2d6`."},
        {"length", "Write `count`."},
        {"len", "Write `count`."},
        {"print", "Write `say \"...\"`."},
    };
    for (int i = 0; i < LENGTH(advice); i++) {
        if (text_equal(name, advice[i][0])) return advice[i][1];
    }
    return NULL;
}

static bool is_visible(const Symbol *symbol, const Node *from) {
    const Node *declaration = symbol_node(symbol);
    if (symbol->name[0] != '_') return true;
    return declaration && declaration->span.source->module == from->span.source->module;
}

static void offer_symbols(Checker *checker, Speller *speller, const Node *node, SymbolKinds kinds) {
    EACH (each, checker->model.symbols) {
        const Symbol *symbol = *each;
        if (!is_visible(symbol, node)) continue;
        if (kinds & kind_set(symbol->kind)) speller_offer(speller, symbol->name);
        bool is_enum = symbol->kind == SYMBOL_TYPE && symbol->type->kind == TYPE_ENUM;
        if (!is_enum || !(kinds & KIND(MEMBER))) continue;
        EACH (member, symbol->type->members) speller_offer(speller, (*member)->name);
    }
}

static const char *list_choices(Checker *checker, const Type *hint, SymbolKinds kinds) {
    enum { MOST_LISTED = 12 };
    Strings names = {0};
    if (hint && hint->members.count <= MOST_LISTED) {
        EACH (member, hint->members) PUSH(checker->arena, names, (*member)->name);
    }
    EACH (symbol, checker->model.symbols) {
        bool is_public_param = (*symbol)->kind == SYMBOL_PARAM && (*symbol)->name[0] != '_';
        if (kinds == KIND(PARAM) && is_public_param && names.count < MOST_LISTED)
            PUSH(checker->arena, names, (*symbol)->name);
    }
    if (names.count) return text_format(checker->arena, "It can be %s.", text_list(checker->arena, &names, " or "));
    if (hint && hint->kind == TYPE_TEXT) return "If it is meant as text, put it in quotes.";
    if (kinds & KIND(VARIABLE) && !(hint && hint->members.count))
        return "Check its spelling, or declare it first with `let`, `army` or `rule`.";
    return "`fray rules` with this script's name lists what there is.";
}

static bool already_explained(Checker *checker, const Node *node) {
    return checker->hopeless || checker->names_unsure || problems_full(checker->problems) ||
           map_get(&checker->loader->doubtful, node->name);
}

static Term *refuse_missing(Checker *checker, const Node *node, const char *message) {
    PUSH(checker->arena, checker->missing_names, name_span(node));
    return refuse(checker, name_span(node), "%s", message);
}

// What fits the spot is tried first, and anything else only if none of that is near.
static const char *nearest_name(Checker *checker, const Node *node, SymbolKinds kinds, const Type *hint) {
    Speller speller = {.word = node->name};
    bool has_members = hint && hint->members.count > 0;
    if (has_members) {
        EACH (member, hint->members) speller_offer(&speller, (*member)->name);
    }
    if (checker->scope && kinds & KIND(VARIABLE)) {
        EACH (local, checker->scope->locals) speller_offer(&speller, (*local)->name);
    }
    if (!speller.best || !has_members) offer_symbols(checker, &speller, node, kinds);
    return speller.best;
}

static const char *advice_on_name(Checker *checker, const Node *node, const char *nearest, SymbolKinds kinds,
                                  const Type *hint) {
    const char *special = advice_on_special_name(node->name);
    if (special) return special;
    if (kinds & KIND(VARIABLE) && find_field(checker, checker->model.army, node->name, node->span.source)) {
        const char *owner = find_local(checker, "us") ? "us" : "legion";
        return text_format(checker->arena, "It is a field, so say whose: `%s.%s`.", owner, node->name);
    }
    if (nearest) return text_format(checker->arena, "Did you mean `%s`?", nearest);
    if (node->name[0] == '_') return "A name that starts with `_` is private to the file or module that declares it.";
    return list_choices(checker, hint, kinds);
}

Term *unknown_name(Checker *checker, Node *node, const char *what, SymbolKinds kinds, const Type *hint) {
    if (already_explained(checker, node)) return error_term(checker);
    if (hint && hint->kind == TYPE_TACTIC) kinds &= ~CALLABLE;
    const char *nearest = nearest_name(checker, node, kinds, hint);
    const char *fix = advice_on_name(checker, node, nearest, kinds, hint);
    // One misspelt declaration is not an error at each of its uses.
    if (!nearest || kinds & KIND(VARIABLE)) map_set(checker->arena, &checker->loader->doubtful, node->name, node);
    return refuse_missing(checker, node,
                          text_format(checker->arena, "there is no %s called `%s`\n%s", what, node->name, fix));
}

Term *refuse_setting_rule(Checker *checker, Node *node, Symbol *rule) {
    const char *documentation = symbol_node(rule) ? symbol_node(rule)->documentation : NULL;
    return refuse(checker, name_span(node), "`%s` is worked out by a %s, so it cannot be set\n%s", node->name,
                  symbol_kind_name(rule->kind),
                  documentation ? documentation : "Set what it is worked out from, or override it.");
}

const char *army_field_meant_by(Checker *checker, const char *name) {
    if (text_among(name, "men soldiers size number count troop_count number_of_troops")) return "troops";
    bool has_ratings = find_field(checker, checker->model.army, "rating", NULL);
    return has_ratings && text_among(name, "br battle_rating") ? "rating" : NULL;
}

static const char *nearest_field(Checker *checker, const Node *node, const Type *owner, bool setting) {
    Speller speller = {.word = node->name};
    EACH (field, owner->fields) {
        if ((*field)->name && (*field)->name[0] != '_') speller_offer(&speller, (*field)->name);
    }
    if (!setting) offer_symbols(checker, &speller, node, CALLABLE);
    if (speller.best || owner != checker->model.army) return speller.best;
    return army_field_meant_by(checker, node->name);
}

// How a statement that takes this kind of name starts.
static const char *statement_for(SymbolKind kind) {
    if (kind == SYMBOL_MODIFIER) return "legion has";
    return kind == SYMBOL_TACTIC ? "legion uses" : "mei does";
}

// The word that goes after `extend`.
static const char *extended_as(const Model *model, const Type *type) {
    if (type == model->army) return "army";
    if (type == model->hero) return "hero";
    if (type == model->battle) return "battle";
    return type == model->modifier ? "modifier" : type->name;
}

static const char *advice_on_field(Checker *checker, Node *node, const Type *owner, bool setting) {
    Arena *arena = checker->arena;
    const Symbol *other =
        find_symbol(checker, node->name, node->span.source, KIND(MODIFIER) | KIND(TACTIC) | KIND(ACTION));
    if (other)
        return text_format(arena, "That is a name for a statement of its own, such as `%s %s`.",
                           statement_for(other->kind), node->name);
    const char *nearest = nearest_field(checker, node, owner, setting);
    if (nearest) return text_format(arena, "Did you mean `%s`?", nearest);
    if (text_equal(node->name, "len") || text_equal(node->name, "length")) return advice_on_special_name(node->name);

    // It is probably a field that was never declared, and one error is enough.
    map_set(arena, &checker->loader->doubtful, node->name, node);
    if (owner->kind != TYPE_RECORD && owner->kind != TYPE_MODIFIER) return "";
    return text_format(arena, "To add a field of your own, write `extend %s { %s = 0 }`.",
                       extended_as(&checker->model, owner), node->name);
}

Term *unknown_field(Checker *checker, Node *node, Type *owner, bool setting) {
    if (owner->kind == TYPE_ERROR) return error_term(checker);
    Symbol *rule = find_symbol(checker, node->name, node->span.source, KIND(RULE) | KIND(TABLE));
    if (rule) check_parameters(checker, rule);
    bool is_rule_of_owner = rule && rule->parameters.count > 0 && rule->parameters.items[0].type == owner;
    if (setting && is_rule_of_owner) return refuse_setting_rule(checker, node, rule);
    if (already_explained(checker, node)) return error_term(checker);
    const char *fix = advice_on_field(checker, node, owner, setting);
    return refuse_missing(
        checker, node,
        text_format(checker->arena, "%s has no `%s`\n%s", describe_type(checker, owner), node->name, fix));
}

static bool declared_later(const Checker *checker, const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && checker->scope->order >= 0 && symbol->order >= checker->scope->order;
}

static bool is_being_declared(const Checker *checker, const Symbol *symbol) {
    return declared_later(checker, symbol) && symbol->order == checker->scope->order;
}

Term *read_variable(Checker *checker, Symbol *variable, Node *node) {
    if (is_being_declared(checker, variable)) {
        return refuse(
            checker, name_span(node),
            "`%s` is used in its own declaration\nDeclare it first, and change it on a later line, without `let`.",
            variable->name);
    }
    if (declared_later(checker, variable)) {
        return refuse(checker, name_span(node),
                      "`%s` is used before it is declared\nMove its declaration above this line.%s", variable->name,
                      show_declaration(checker, symbol_node(variable)));
    }
    Node *declaration = symbol_node(variable);
    if (!variable->type && declaration->type) variable->type = resolve_type(checker, declaration->type);
    if (!variable->type && declaration->makes_record) variable->type = record_named(checker, declaration->value);
    if (!variable->type) variable_start(checker, variable);
    Term *term = term_new(checker, TERM_VARIABLE, variable->type ? variable->type : BASIC(checker, ERROR), 0, NULL);
    term->variable = variable;
    return term;
}

static Term *all_members(Checker *checker, Symbol *symbol, Node *node) {
    Type *type = symbol->type;
    if (type->kind != TYPE_ENUM && type->kind != TYPE_MODIFIER && type->kind != TYPE_TACTIC) {
        return refuse(checker, name_span(node), "`%s` is a type, not a value\n%s", node->name,
                      type->kind == TYPE_RECORD
                          ? text_format(checker->arena, "To make one, write `new %s { ... }`.", node->name)
                          : "");
    }
    Terms members = {0};
    EACH (member, type->members) add_step(checker, &members, mention(checker, *member, true));
    return term_new(checker, TERM_LIST, list_of(checker, type), members.count, members.items);
}

Symbol *resolve_name(Checker *checker, const Node *node, Type *hint) {
    const Source *source = node->span.source;
    Symbol *symbol = hint ? find_member(checker, hint, node) : NULL;
    if (!symbol) symbol = script_symbol(checker, node->name, source, ANY_KIND);
    // In `let winner = winner`, the second is still the library's.
    if (symbol && symbol->hides && is_being_declared(checker, symbol)) return symbol->hides;
    if (!symbol && source->kind != SOURCE_LIBRARY) symbol = map_get(&checker->script_members, node->name);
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
            return refuse(checker, name_span(node), "more than one enum has a `%s`\nSay which: `%s.%s` or `%s.%s`.",
                          node->name, symbol->namesake->type->name, node->name, symbol->type->name, node->name);
        }
        return mention(checker, symbol, true);
    case SYMBOL_MODIFIER:
    case SYMBOL_TACTIC: return mention(checker, symbol, true);
    case SYMBOL_ACTION:
        return refuse(checker, name_span(node), "`%s` is an action, which a hero must do\nWrite it as `mei does %s`.",
                      node->name, node->name);
    default: return call_symbol(checker, symbol, node, NULL, hint);
    }
}
