// The checker's order of work: load, declare, check the top level and whatever it reaches, then
// settle effects.
#include "check/check.h"

#include "check/declare.h"
#include "check/effects.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/hooks.h"
#include "check/layers.h"
#include "check/modifiers.h"
#include "check/names.h"
#include "check/overrides.h"
#include "check/parameters.h"
#include "check/sides.h"
#include "check/statements.h"
#include "check/stock.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "check/top_level.h"
#include "check/types.h"

Model *checked_model(Checker *checker) { return &checker->model; }

static void require_symbol(Checker *checker, Symbol *symbol, bool library_too) {
    if (!is_overridable(symbol->kind)) return;
    for (int i = 0; i < symbol->layers.count; i++) {
        if (span_in_library(symbol->layers.items[i].node->span) && !library_too) continue;
        check_parameters(checker, symbol);
        require(checker, layer_body(checker, symbol, i));
        if (symbol->kind == SYMBOL_MODIFIER) require(checker, layer_condition(checker, symbol, i));
        if (symbol->kind == SYMBOL_ACTION) require(checker, entry_of(checker, symbol));
    }
}

static void require_declarations(Checker *checker, bool library_too) {
    Model *model = &checker->model;
    EACH (symbol, model->symbols) {
        require_symbol(checker, *symbol, library_too);
        for (int i = 0; library_too && i < (*symbol)->hooks.count; i++)
            require(checker, (*symbol)->hooks.items[i]);
    }
    EACH (field, model->fields) {
        if (!(*field)->name || (span_in_library((*field)->node->span) && !library_too)) continue;
        field_type(checker, *field);
        require(checker, field_initial(checker, *field));
        check_stock_field(checker, *field);
        EACH (entry, (*field)->entries)
            field_type(checker, *entry);
    }
}

static void drain(Checker *checker) {
    do {
        for (int i = 0; i < checker->queue.count; i++)
            check_function(checker, checker->queue.items[i]);
        checker->queue.count = 0;
    } while (recheck_for_sides(checker) || rebuild_dispatchers(checker));
}

void settle(Checker *checker) {
    drain(checker);
    if (checker->hopeless) return;
    settle_effects(checker);
    settle_modifiers(checker);
    settle_sides(checker);
}

// One of the script's own that has a library's name, and that it never uses, was surely meant to
// replace that one.
static bool is_forgotten_override(const Symbol *symbol) {
    if (!is_overridable(symbol->kind) || !symbol->hides || symbol->uses > 0) return false;
    // Nobody can have meant to replace one of those that are written in C.
    if (symbol->hides->kind == SYMBOL_BUILT_IN) return false;
    // An automatic modifier counts without being named, but nobody wants two of a name to.
    return !symbol->automatic || symbol->hides->automatic;
}

// Values that are given for a field of the script's own, which it never reads, were surely meant
// for the library's field of that name and type. The library's rules would go on without them.
static void check_hidden_field(Checker *checker, Field *field) {
    if (!field->hides || !field->is_given_by_script || field->is_read_by_script) return;
    if (field_type(checker, field) != field_type(checker, field->hides)) return;
    refuse(checker, name_span(field->node),
           "%s already has a `%s`, and this one would take the values that are given for it\n"
           "Take this one out. For a field of your own, choose another name.%s",
           describe_type(checker, field->owner), field->name,
           show_declaration(checker, field->hides->node));
}

static void check_hidden_names(Checker *checker) {
    EACH (field, checker->model.fields)
        check_hidden_field(checker, *field);
    EACH (symbol, checker->model.symbols) {
        bool may_be_misspelt = map_get(&checker->loader->doubtful, (*symbol)->name);
        if (is_forgotten_override(*symbol) && !may_be_misspelt)
            refuse_second_declaration(checker, *symbol, (*symbol)->hides);
    }
}

static bool can_end_a_battle(Checker *checker) {
    static const char *const steps[] = {"resolve",       "clash",        "fight",
                                        "_before_clash", "_after_clash", "_before_battle"};
    bool can = checker->model.tactic->members.count || core_symbol(checker, "end")->uses > 0;
    for (int i = 0; i < LENGTH(steps); i++) {
        const Symbol *step = core_symbol(checker, steps[i]);
        can |= step->layers.count > 1 || is_changed_by_script(step);
    }
    return can;
}

static void check_has_system(Checker *checker) {
    checker->has_system = can_end_a_battle(checker);
    if (checker->has_system || !checker->first_battle || checker->problems->list.count) return;
    refuse(checker, checker->first_battle->label->span,
           "no rule system says how this battle is fought\n"
           "Start the script with `use war_machine` or `use ogre_gate`, or write your own with "
           "`override rule resolve { ... }`.");
}

static Checker *check_once(Arena *arena, const FrayHost *host, const LoadPlan *plan,
                           const Importer *importer, Problems *problems, const char *extra) {
    Checker *checker = NEW(arena, Checker);
    Loader *loader = load_units(arena, host, plan, problems, extra);
    *checker = (Checker){.model.loader = loader,
                         .arena = arena,
                         .host = host,
                         .problems = problems,
                         .loader = loader,
                         .importer = importer,
                         .hopeless = loader->failed,
                         .dispatch_extent = -1};
    Model *model = &checker->model;
    if (checker->hopeless) return checker;
    model->repeats = checker->loader->system && checker->loader->system->kind != SOURCE_LIBRARY;
    model->top = function_new(checker, "top level", NULL, build_top);
    model->top->result = BASIC(checker, NOTHING);
    declare_everything(checker);
    if (checker->hopeless) return checker;
    EACH (member, model->modifier->members)
        check_modifier_entries(checker, *member);
    EACH (member, model->tactic->members)
        check_modifier_entries(checker, *member);
    require_declarations(checker, false);
    check_function(checker, model->top);
    settle(checker);
    check_hidden_names(checker);
    check_has_system(checker);
    return checker;
}

static bool same_place(Span a, Span b) {
    return a.start == b.start && text_equal(a.source->name, b.source->name);
}

// The first of the names missing from one attempt that the other found.
static const Span *first_cured(const Checker *before, const Checker *after) {
    const Span *first = NULL;
    EACH (name, before->missing_names) {
        bool cured = true;
        EACH (still, after->missing_names)
            cured &= !same_place(*name, *still);
        if (cured && (!first || name->start < first->start)) first = name;
    }
    return first;
}

// Unknown names are often all one mistake, a missing `use`. If adding a module cures some, that is
// the error to give.
static void suggest_module(Checker *checker) {
    Problems best = *checker->problems;
    int fewest = best.list.count;
    for (int i = 0; standard_module(i); i++) {
        const char *module = standard_module(i);
        if (strchr(module, '.') || map_get(&checker->loader->modules, module)) continue;
        Problems problems = {.arena = checker->arena};
        const Checker *trial = check_once(checker->arena, checker->host, checker->loader->plan,
                                          checker->importer, &problems, module);
        const Span *cured = trial->hopeless ? NULL : first_cured(checker, trial);
        if (!cured || problems.list.count >= fewest) continue;
        fewest = problems.list.count;
        problem_at(&problems, *cured,
                   "`%s` belongs to %s, which this script does not use\n"
                   "Add `use %s` at the top. If it is meant to be a name of your own, declare it.",
                   span_text(checker->arena, *cured), module, module);
        best = problems;
    }
    *checker->problems = best;
}

Checker *check_script(Arena *arena, const FrayHost *host, const LoadPlan *plan,
                      const Importer *importer, Problems *problems) {
    enum { WORTH_RETRYING = 1 << 20 };
    Checker *checker = check_once(arena, host, plan, importer, problems, NULL);
    if (checker->missing_names.count && !checker->hopeless &&
        checker->loader->source_bytes < WORTH_RETRYING)
        suggest_module(checker);
    return checker;
}

void check_everything(Checker *checker) {
    require_declarations(checker, true);
    settle(checker);
}

void check_for_table(Checker *checker) {
    Model *model = &checker->model;
    require(checker, model->status = entry_of(checker, core_symbol(checker, "_show_game")));
    require(checker, model->sides = entry_of(checker, core_symbol(checker, "_preview_clash")));
    settle(checker);
}
