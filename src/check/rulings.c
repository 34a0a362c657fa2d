#include "check/rulings.h"

#include "check/declare.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/players.h"
#include "check/statements.h"
#include "check/terms.h"
#include "check/types.h"
#include "syntax/parse.h"

// ---- `let` among orders ----

// The name may have been declared at the table before, and perhaps taken back.
static Symbol *late_variable(Checker *checker, Node *node, Type *type) {
    Symbol *earlier = map_get(&checker->script_names, node->name);
    if (earlier && earlier->is_late && earlier->type == type) return earlier;
    if (earlier || node->name[0] == '_') {
        refuse(checker, name_span(node), "the name `%s` is taken\nChoose another.",
               span_excerpt(checker->arena, name_span(node)));
        return NULL;
    }
    Symbol *variable = declare(checker, SYMBOL_VARIABLE, node);
    variable->type = type;
    variable->number = checker->model.variables.count;
    variable->order = checker->statements.count;
    variable->progress = CHECKED;
    variable->is_late = true;
    PUSH(checker->arena, checker->model.variables, variable);
    return variable;
}

// It lasts for later statements, so it is a variable of the whole script's.
static Term *check_lasting_let(Checker *checker, Node *node) {
    checker->here = node->span;
    Term *value = check_starting_value(checker, node);
    Symbol *variable = is_error(value) ? NULL : late_variable(checker, node, value->type);
    if (!variable) return error_term(checker);
    Term *declaration = term_new(checker, TERM_SET_VARIABLE, BASIC(checker, NOTHING), PARTS(value));
    declaration->variable = variable;
    declaration->declares = true;
    return declaration;
}

// ---- The statements ----

static Term *check_added_statement(Checker *checker, Node *statement) {
    bool is_order = checker->authority.is_order;
    if (statement->kind == NODE_LET && is_order) return check_lasting_let(checker, statement);
    if (statement->kind == NODE_LET)
        return refuse(checker, statement->span,
                      "nothing can be declared in the middle of a battle\n"
                      "Add it to the script, and play the game on from its journal.");
    if (is_declaration(statement))
        return refuse(checker, statement->span,
                      "this cannot be declared at the table\n"
                      "Add it to the script, and play the game on from its journal.");
    return check_statement(checker, statement);
}

static Term *build_ruling(Checker *checker, Function *function) {
    const char *side = checker->authority.side;
    // A ruling is typed in the middle of a battle, and must not start one inside that.
    checker->scope->in_battle = !checker->authority.is_order;
    Terms steps = {0};
    EACH_NODE (statement, function->node->items) {
        bool is_allowed = !side || admit_players_order(checker, statement, side, &steps);
        if (is_allowed) add_step(checker, &steps, check_added_statement(checker, statement));
    }
    return term_new(checker, TERM_BLOCK, function->result, steps.count, steps.items);
}

Node *parse_statements(Checker *checker, const char *name, const char *text, int length) {
    Arena *arena = checker->arena;
    Source *source = source_new(checker->loader, SOURCE_SCRIPT, text_clone(arena, name),
                                text_copy(arena, text, length), length);
    Node *block = parse_source(arena, source, checker->problems, &(Map){0});
    return checker->problems->list.count ? NULL : block;
}

int check_ruling(Checker *checker, Node *block, Authority authority) {
    int problems_before = checker->problems->list.count;
    Function *ruling = function_new(checker, "ruling", block, build_ruling);
    ruling->result = BASIC(checker, NOTHING);
    checker->authority = authority;
    check_function(checker, ruling);
    checker->loader->doubtful = (Map){0};
    checker->hopeless = false;
    if (checker->obligations.count && !checker->problems->list.count) settle(checker);
    checker->obligations.count = 0;
    if (checker->problems->list.count > problems_before) return 0;
    PUSH(checker->arena, checker->rulings, ruling);
    return checker->rulings.count;
}
