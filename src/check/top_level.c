#include "check/top_level.h"

#include "check/declare.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/statements.h"
#include "check/terms.h"

static void add_statement(Checker *checker, Node *node) {
    if (node->kind == NODE_LET) {
        Symbol *variable = declare(checker, SYMBOL_VARIABLE, node);
        variable->number = checker->model.variables.count;
        variable->order = checker->statements.count;
        PUSH(checker->arena, checker->model.variables, variable);
        map_set_pointer(checker->arena, &checker->declared, node, variable);
    }
    PUSH(checker->arena, checker->statements, node);
}

// A call of one of the core module's rules, as if that had written it.
static Node *core_statement(Checker *checker, const char *rule) {
    Span place = {checker->loader->core->source};
    Node *call = node_new(checker->arena, (Node){NODE_NAME, .span = place, .name = rule});
    return node_new(checker->arena, (Node){NODE_EXPRESSION, .span = place, .value = call});
}

static void place_statements(Checker *checker, const Unit *unit);

static void place_use(Checker *checker, Node *use) {
    const Unit *used = map_get_pointer(&checker->loader->uses, use);
    if (!used) {
        Nodes rows = {0};
        checker->importer->declare(checker, use, &rows);
        EACH (row, rows)
            add_statement(checker, *row);
        add_statement(checker, core_statement(checker, "_after_roster"));
        return;
    }
    if (use->items)
        refuse(checker, use->span,
               "only a roster takes `{ }` after `use`\nTo change a param, write `override param`.");
    // A standard module's files use one another, and have been placed in an order of their own.
    if (!span_in_library(use->span)) place_statements(checker, used);
}

static void place_statement(Checker *checker, const Unit *unit, Node *node) {
    if (node->kind == NODE_USE) {
        place_use(checker, node);
    } else if (node->kind == NODE_TEST) {
        // Those of the files that it uses are not the script's to run.
        if (unit == checker->loader->script) add_statement(checker, node);
    } else if (is_declaration(node)) {
        return;
    } else if (unit->added && node->kind != NODE_LET && node->kind != NODE_BROKEN) {
        refuse(checker, node->span,
               "a house-rule file holds declarations only\n"
               "Move this into the script, or into a hook such as `before battle { ... }`.");
    } else {
        add_statement(checker, node);
    }
}

// A file's statements run where it is first used.
static void place_statements(Checker *checker, const Unit *unit) {
    if (map_get_pointer(&checker->placed, unit)) return;
    map_set_pointer(checker->arena, &checker->placed, unit, checker);
    EACH_NODE (node, unit->tree->items)
        place_statement(checker, unit, node);
}

void order_statements(Checker *checker) {
    const Loader *loader = checker->loader;
    // Rules hold from the start, so the variables that they lean on must be set first.
    EACH (unit, loader->units) {
        if ((*unit)->source->kind == SOURCE_LIBRARY) place_statements(checker, *unit);
    }
    EACH (unit, loader->units) {
        if ((*unit)->added) place_statements(checker, *unit);
    }
    place_statements(checker, loader->script);
    checker->model.statement_count = checker->statements.count;
}

static Term *check_test(Checker *checker, Node *node) {
    Model *model = &checker->model;
    PUSH(checker->arena, model->tests, node->label->name);
    checker->scope->in_test = true;
    Term *body = term_new(checker, TERM_BLOCK, BASIC(checker, NOTHING),
                          PARTS(check_block(checker, node->value),
                                term_new(checker, TERM_HALT, BASIC(checker, NEVER), PARTS())));
    checker->scope->in_test = false;
    Term *chosen = compare(checker, OP_JUMP_EQUAL,
                           request(checker, REQUEST_TEST, BASIC(checker, INT), PARTS()),
                           integer(checker, model->tests.count));
    return when(checker, both(checker, for_purpose(checker, PURPOSE_TESTS), chosen), body);
}

static Term *check_top_statement(Checker *checker, Node *node) {
    checker->here = node->span;
    checker->scope->broken = false;
    if (node->kind == NODE_TEST) return check_test(checker, node);
    if (node->kind != NODE_LET) return check_statement(checker, node);
    Symbol *variable = map_get_pointer(&checker->declared, node);
    Term *declaration = term_new(checker, TERM_SET_VARIABLE, BASIC(checker, NOTHING),
                                 PARTS(variable_start(checker, variable)));
    declaration->variable = variable;
    declaration->declares = true;
    return declaration;
}

// NULL if the declaration leaves its own mark on the log, or changes nothing.
static const char *name_of_change(Checker *checker, const Node *node) {
    bool is_house_rule = node->span.source->house_rule;
    if (node->kind == NODE_HOOK && is_house_rule)
        return text_format(checker->arena, "%s %s", hook_word(node), node->name);
    return node->overrides || (node->automatic && is_house_rule) ? node->name : NULL;
}

// A changed rule or param leaves no mark of its own on the log, so the log opens by naming them.
static void announce_house_rules(Checker *checker, const Unit *unit, Terms *steps) {
    enum { MOST_NAMED = 12 };
    Arena *arena = checker->arena;
    if (!*provenance(checker, unit->source)) return;
    Strings names = {0};
    EACH_NODE (node, unit->tree->items) {
        const char *name = name_of_change(checker, node);
        if (name && names.count <= MOST_NAMED)
            PUSH(arena, names, names.count < MOST_NAMED ? name : "more");
    }
    if (names.count == 0) return;
    const char *line = text_format(arena, "House rules from %s: %s", source_basename(unit->source),
                                   text_list(arena, &names, " and "));
    add_step(checker, steps, narration(checker, FRAY_EVENT_LINE, text_term(checker, line), ""));
}

static Term *save_roster(Checker *checker) {
    Term *save = request(checker, REQUEST_ROSTER, BASIC(checker, NOTHING), PARTS());
    Term *steps = term_new(checker, TERM_BLOCK, save->type,
                           PARTS(call_core(checker, "_prepare_roster", PARTS()), save));
    return when(checker, for_purpose(checker, PURPOSE_SAVES_ROSTER), steps);
}

static Term *mark_statement(Checker *checker, int number, PurposeFlag purpose) {
    Term *mark = request(checker, REQUEST_STATEMENT, BASIC(checker, NOTHING),
                         PARTS(integer(checker, number)));
    return when(checker, for_purpose(checker, purpose), mark);
}

// What opens and closes the log is about the script as a whole, and is no part of the game that an
// audit compares.
static Term *unless_audited(Checker *checker, Term *statement) {
    return when(checker, negation(checker, for_purpose(checker, PURPOSE_AUDITS)), statement);
}

// Taking a file's rules and statements in the order written keeps the chains of waiting types
// short.
static void check_declarations_above(Checker *checker, const Node *statement, int *checked) {
    for (; *checked < checker->queue.count && statement->span.source->kind == SOURCE_SCRIPT;
         ++*checked) {
        Function *function = checker->queue.items[*checked];
        if (function->span.source == statement->span.source &&
            function->span.start > statement->span.start)
            return;
        check_function(checker, function);
    }
}

Term *build_top(Checker *checker, Function *function) {
    Terms steps = {0};
    int checked = 0;
    Terms opening = {0};
    EACH (unit, checker->loader->units)
        announce_house_rules(checker, *unit, &opening);
    checker->importer->announce(checker, &opening);
    add_step(checker, &steps,
             unless_audited(checker, sequence(checker, &opening, nothing(checker))));
    for (int i = 0; i < checker->statements.count; i++) {
        if (checker->loader->plan->source.journal_length > 0)
            add_step(checker, &steps, mark_statement(checker, i, PURPOSE_AUDITS));
        checker->scope->order = i;
        check_declarations_above(checker, checker->statements.items[i], &checked);
        add_step(checker, &steps, check_top_statement(checker, checker->statements.items[i]));
        if (!span_in_library(checker->here)) checker->model.script_end = checker->here;
        checker->importer->after_statement(checker, i, &steps);
    }
    checker->scope->order = -1;
    checker->here = function->span;
    add_step(checker, &steps, mark_statement(checker, checker->statements.count, PURPOSE_NARRATES));
    add_step(checker, &steps, unless_audited(checker, call_core(checker, "_end_script", PARTS())));
    add_step(checker, &steps, save_roster(checker));
    return term_new(checker, TERM_BLOCK, function->result, steps.count, steps.items);
}

// It belongs to the top level, even when a rule that needs the variable's type is what asks for it.
Term *variable_start(Checker *checker, Symbol *variable) {
    Node *node = symbol_node(variable);
    if (variable->progress == CHECKING) {
        variable->type = BASIC(checker, ERROR);
        return refuse(checker, name_span(node),
                      "`%s` depends on itself, so its type cannot be worked out\n"
                      "Give it a type, as in `let %s: Int = ...`.",
                      node->name, node->name);
    }
    if (variable->progress == CHECKED) return variable->start;
    Scope scope = {.function = checker->model.top, .order = variable->order};
    Scope *outer = checker->scope;
    Span here = checker->here;
    checker->scope = &scope;
    checker->here = node->span;
    variable->progress = CHECKING;
    variable->start = check_starting_value(checker, node);
    variable->progress = CHECKED;
    if (!variable->type) variable->type = variable->start->type;
    checker->scope = outer;
    checker->here = here;
    return variable->start;
}
