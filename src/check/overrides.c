#include "check/overrides.h"

#include "check/declare.h"
#include "check/hooks.h"
#include "check/names.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "syntax/parse.h"

static void refuse_override(Checker *checker, Node *node, SymbolKind kind) {
    const Symbol *other = find_symbol(checker, node->name, node->span.source, ANY_KIND);
    if (!other) {
        unknown_name(checker, node, symbol_kind_name(kind), kind_set(kind), NULL);
        return;
    }
    const char *word = symbol_kind_name(other->kind);
    if (node->span.source->kind == SOURCE_SETTING) {
        refuse(checker, name_span(node),
               "`%s` is a %s, and only a param can be set from outside\n"
               "Declare it with `param %s = ...`.",
               node->name, word, node->name);
    } else if (is_overridable(other->kind)) {
        refuse(checker, name_span(node), "`%s` is a %s, not a %s\nWrite `override %s %s`.%s",
               node->name, word, symbol_kind_name(kind), word, node->name,
               show_declaration(checker, symbol_node(other)));
    } else {
        refuse(checker, name_span(node),
               "`%s` is a %s, which cannot be overridden\n`fray rules` lists what can be.",
               node->name, word);
    }
}

static void add_override(Checker *checker, Node *node) {
    SymbolKind kind = kind_declared_by(node);
    Symbol *symbol = find_symbol(checker, node->name, node->span.source, kind_set(kind));
    if (!symbol) {
        refuse_override(checker, node, kind);
        return;
    }
    const Node *first = symbol_node(symbol);
    if (first->is_fixed) {
        refuse(checker, name_span(node), "`%s` is fixed, so it cannot be overridden\n%s",
               node->name,
               first->documentation ? first->documentation
                                    : "Override or set what it is worked out from.");
        return;
    }
    PUSH(checker->arena, symbol->layers, {.node = node});
    symbol->automatic |= node->automatic;
}

// A battle and a clash can stop short, so hooks on them hang on steps that the core module reaches
// at the right moments, such as `_after_clash`.
static Symbol *hooked_symbol(Checker *checker, const Node *hook) {
    Symbol *named = find_symbol(checker, hook->name, hook->span.source,
                                KIND(RULE) | KIND(TABLE) | KIND(ACTION));
    if (named && !span_in_library(symbol_node(named)->span)) return named;
    Symbol *step =
        core_symbol(checker, text_format(checker->arena, "_%s_%s", hook_word(hook), hook->name));
    return step ? step : named;
}

static void add_hook(Checker *checker, Node *node) {
    if (node->type) {
        Type *owner = record_named(checker, node->type);
        Field *field = owner ? find_field(checker, owner, node->name, node->span.source) : NULL;
        if (field)
            PUSH(checker->arena, field->hooks, hook_new(checker, node, NULL, field));
        else if (owner)
            unknown_field(checker, node, owner, false);
        return;
    }
    Symbol *symbol = hooked_symbol(checker, node);
    if (symbol)
        PUSH(checker->arena, symbol->hooks, hook_new(checker, node, symbol, NULL));
    else
        unknown_name(checker, node, "rule", KIND(RULE), NULL);
}

static bool is_overridden_by_script(const Symbol *symbol) {
    EACH (layer, symbol->layers) {
        if (!span_in_library(layer->node->span)) return true;
    }
    return false;
}

bool is_changed_by_script(const Symbol *symbol) {
    EACH (hook, symbol->hooks) {
        if (!span_in_library((*hook)->node->span)) return true;
    }
    return is_overridden_by_script(symbol);
}

// A library field that is declared `= _any_given(a, b)` turns true once one of those fields is
// given a value. A rule among them counts as given, for every record, if the script overrides it.
static void wire_given_flag(Checker *checker, Field *flag) {
    Node *call = flag->node->value;
    bool is_flag = call && call->kind == NODE_CALL && span_in_library(call->span) &&
                   text_equal(call->name, "_any_given");
    if (!is_flag) return;
    bool starts_true = false;
    EACH_NODE (name, call->items) {
        Field *field = find_field(checker, flag->owner, name->name, name->span.source);
        if (field && span_in_library(field->node->span))
            field->noted_in = flag;
        else
            starts_true |= is_overridden_by_script(
                find_symbol(checker, name->name, name->span.source, KIND(RULE)));
    }
    flag->node->value = node_new(checker->arena, (Node){NODE_BOOL, .span = call->span,
                                                        .number = fraction_whole(starts_true)});
}

bool declares_text(const Node *node) {
    if (node->type) return node->type->name && text_equal(node->type->name, "Text");
    return node->value &&
           (node->value->kind == NODE_TEXT || node->value->kind == NODE_INTERPOLATION);
}

// NULL, with a problem noted, if the setting is not one name and one value.
static Node *parse_setting(Checker *checker, Span setting) {
    Node *tree =
        parse_source(checker->arena, setting.source, checker->problems, &checker->loader->doubtful);
    Node *statement = tree ? tree->items : NULL;
    if (!statement || nodes_broken(statement)) return NULL;
    if (statement->kind == NODE_ASSIGN && !statement->next) return statement->value;
    refuse(checker, setting, "a setting is one name and one value\nWrite it as `garrison=500`.");
    return NULL;
}

// A --set is the last override of its param.
static void add_setting(Checker *checker, int number) {
    Arena *arena = checker->arena;
    const LoadPlan *plan = checker->loader->plan;
    FraySetting setting = plan->source.settings[number];
    const char *written = text_format(arena, "%s=%s", setting.name, setting.value);
    Span span = setting_span(checker->loader, plan->source.setting_origins[number], written);
    span.source->from_journal = number < plan->journal_settings;
    Node node = {NODE_PARAM, .overrides = true, .span = span,
                 .name = text_clone(arena, setting.name), .name_end = text_length(setting.name)};

    // A shell takes the quotes off, so text may come without them.
    const Symbol *param = find_symbol(checker, node.name, span.source, KIND(PARAM));
    bool is_bare_text = !param || (declares_text(symbol_node(param)) && setting.value[0] != '"');
    if (is_bare_text)
        node.value = node_new(
            arena, (Node){NODE_TEXT, .span = span, .name = text_clone(arena, setting.value)});
    else
        node.value = parse_setting(checker, span);
    if (node.value) add_override(checker, node_new(arena, node));
}

void apply_overrides(Checker *checker) {
    EACH (unit, checker->loader->units) {
        EACH_NODE (node, (*unit)->tree->items) {
            if (node->overrides) add_override(checker, node);
            if (node->kind == NODE_HOOK) add_hook(checker, node);
        }
    }
    EACH (field, checker->model.army->fields)
        wire_given_flag(checker, *field);
    for (int i = 0; i < checker->loader->plan->source.setting_count; i++)
        add_setting(checker, i);
}
