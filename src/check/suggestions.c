#include "check/suggestions.h"

#include "check/names.h"
#include "check/parameters.h"
#include "check/terms.h"
#include "check/types.h"

const char *show_declaration(Checker *checker, const Node *node) {
    if (!node || problems_full(checker->problems)) return "";
    const char *line = text_trim(checker->arena, span_line(checker->arena, name_span(node)));
    return text_format(checker->arena, "\nIt is declared at %s:\n    %s",
                       span_place(checker->arena, name_span(node)),
                       text_length(line) > 200 ? excerpt(checker, node) : line);
}

static const char *advice_on_special_name(const char *name) {
    static const char ON_SIDES[] = "`us` and `them` exist only in modifiers, tactics and actions. "
                                   "Elsewhere, name the army, or use `attacker` and `defender`.";
    static const char *const advice[][2] = {
        {"us", ON_SIDES},
        {"them", ON_SIDES},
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
        EACH (member, symbol->type->members)
            speller_offer(speller, (*member)->name);
    }
}

static const char *list_choices(Checker *checker, const Type *hint, SymbolKinds kinds) {
    enum { MOST_LISTED = 12 };
    Strings names = {0};
    if (hint && hint->members.count <= MOST_LISTED) {
        EACH (member, hint->members)
            PUSH(checker->arena, names, (*member)->name);
    }
    EACH (symbol, checker->model.symbols) {
        bool is_public_param = (*symbol)->kind == SYMBOL_PARAM && (*symbol)->name[0] != '_';
        if (kinds == KIND(PARAM) && is_public_param && names.count < MOST_LISTED)
            PUSH(checker->arena, names, (*symbol)->name);
    }
    if (names.count)
        return text_format(checker->arena, "It can be %s.",
                           text_list(checker->arena, &names, " or "));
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
static const char *nearest_name(Checker *checker, const Node *node, SymbolKinds kinds,
                                const Type *hint) {
    Speller speller = {.word = node->name};
    bool has_members = hint && hint->members.count > 0;
    if (has_members) {
        EACH (member, hint->members)
            speller_offer(&speller, (*member)->name);
    }
    if (checker->scope && kinds & KIND(VARIABLE)) {
        EACH (local, checker->scope->locals)
            speller_offer(&speller, (*local)->name);
    }
    if (!speller.best || !has_members) offer_symbols(checker, &speller, node, kinds);
    return speller.best;
}

static const char *advice_on_name(Checker *checker, const Node *node, const char *nearest,
                                  SymbolKinds kinds, const Type *hint) {
    const char *special = advice_on_special_name(node->name);
    if (special) return special;
    if (kinds & KIND(VARIABLE) &&
        find_field(checker, checker->model.army, node->name, node->span.source)) {
        const char *owner = find_local(checker, "us") ? "us" : "legion";
        return text_format(checker->arena, "It is a field, so say whose: `%s.%s`.", owner,
                           node->name);
    }
    if (nearest) return text_format(checker->arena, "Did you mean `%s`?", nearest);
    if (node->name[0] == '_')
        return "A name that starts with `_` is private to the file or module that declares it.";
    return list_choices(checker, hint, kinds);
}

Term *unknown_name(Checker *checker, Node *node, const char *what, SymbolKinds kinds,
                   const Type *hint) {
    if (already_explained(checker, node)) return error_term(checker);
    if (hint && hint->kind == TYPE_TACTIC) kinds &= ~CALLABLE;
    const char *nearest = nearest_name(checker, node, kinds, hint);
    const char *fix = advice_on_name(checker, node, nearest, kinds, hint);
    // One misspelt declaration is not an error at each of its uses.
    if (!nearest || kinds & KIND(VARIABLE))
        map_set(checker->arena, &checker->loader->doubtful, node->name, node);
    return refuse_missing(
        checker, node,
        text_format(checker->arena, "there is no %s called `%s`\n%s", what, node->name, fix));
}

Term *refuse_setting_rule(Checker *checker, Node *node, Symbol *rule) {
    const char *documentation = symbol_node(rule) ? symbol_node(rule)->documentation : NULL;
    return refuse(checker, name_span(node), "`%s` is worked out by a %s, so it cannot be set\n%s",
                  node->name, symbol_kind_name(rule->kind),
                  documentation ? documentation
                                : "Set what it is worked out from, or override it.");
}

const char *army_field_meant_by(Checker *checker, const char *name) {
    if (text_among(name, "men soldiers size number count troop_count number_of_troops"))
        return "troops";
    bool has_ratings = find_field(checker, checker->model.army, "rating", NULL);
    return has_ratings && text_among(name, "br battle_rating") ? "rating" : NULL;
}

static const char *nearest_field(Checker *checker, const Node *node, const Type *owner,
                                 bool setting) {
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
    const Symbol *other = find_symbol(checker, node->name, node->span.source,
                                      KIND(MODIFIER) | KIND(TACTIC) | KIND(ACTION));
    if (other)
        return text_format(arena, "That is a name for a statement of its own, such as `%s %s`.",
                           statement_for(other->kind), node->name);
    const char *nearest = nearest_field(checker, node, owner, setting);
    if (nearest) return text_format(arena, "Did you mean `%s`?", nearest);
    if (text_equal(node->name, "len") || text_equal(node->name, "length"))
        return advice_on_special_name(node->name);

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
    bool is_rule_of_owner =
        rule && rule->parameters.count > 0 && rule->parameters.items[0].type == owner;
    if (setting && is_rule_of_owner) return refuse_setting_rule(checker, node, rule);
    if (already_explained(checker, node)) return error_term(checker);
    const char *fix = advice_on_field(checker, node, owner, setting);
    return refuse_missing(checker, node,
                          text_format(checker->arena, "%s has no `%s`\n%s",
                                      describe_type(checker, owner), node->name, fix));
}
