#include "check/battles.h"

#include "check/expressions.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/statements.h"
#include "check/terms.h"
#include "check/types.h"

Term *check_army(Checker *checker, Node *node) {
    return check_as(checker, node, checker->model.army);
}

// -1 for a statement that does not start its line.
static int indentation_of(const Node *node) {
    const char *text = node->span.source->text;
    int start = node->span.start;
    while (start > 0 && (text[start - 1] == ' ' || text[start - 1] == '\t'))
        start--;
    return start == 0 || text[start - 1] == '\n' ? node->span.start - start : -1;
}

// An army, or a list of them.
static Term *check_side(Checker *checker, Node *node) {
    Type *army = checker->model.army;
    if (node->kind == NODE_BINARY && node->op == OPERATOR_AND)
        return refuse(checker, node->span,
                      "several armies on one side go in a list\nWrite `[%s, %s]`.",
                      excerpt(checker, node->subject), excerpt(checker, node->value));
    Term *side =
        check_value(checker, node, node->kind == NODE_LIST ? list_of(checker, army) : army);
    if (side->type->kind == TYPE_LIST && side->type->item->kind == TYPE_NEVER)
        return refuse(checker, node->span,
                      "this side has no armies\nName one at least, as in `[guard, levy]`.");
    return coerce(checker, side, side->type->kind == TYPE_LIST ? list_of(checker, army) : army);
}

static Term *as_list(Checker *checker, Term *side) {
    if (side->type->kind == TYPE_LIST) return side;
    return term_new(checker, TERM_LIST, list_of(checker, checker->model.army), PARTS(side));
}

// It gives whether the battle is to be fought.
static Term *begin_battle(Checker *checker, Term *name, Term *attacker, Term *defender) {
    if (attacker->type->kind != TYPE_LIST && defender->type->kind != TYPE_LIST)
        return call_core(checker, "_begin_battle", PARTS(name, attacker, defender));
    return call_core(checker, "_begin_battle_of_sides",
                     PARTS(name, as_list(checker, attacker), as_list(checker, defender)));
}

Term *check_battle(Checker *checker, Node *node) {
    Scope *scope = checker->scope;
    if (scope->in_battle)
        return refuse(
            checker, node->label->span,
            "a battle cannot start inside another\nClose the first one with `}` before this line.");
    if (!checker->first_battle && !span_in_library(node->span)) checker->first_battle = node;
    checker->here.end = node->other->span.end;
    Term *name = check_as(checker, node->label, BASIC(checker, TEXT));
    Term *attacker = check_side(checker, node->subject);
    Term *defender = check_side(checker, node->other);
    if (attacker->kind == TERM_VARIABLE && defender->kind == TERM_VARIABLE &&
        attacker->variable == defender->variable) {
        refuse(checker, node->other->span,
               "an army cannot attack itself\nName another army here, or split this one first.");
    }
    bool next_is_indented = node->next && indentation_of(node) >= 0 &&
                            indentation_of(node->next) > indentation_of(node);
    if (!node->value && next_is_indented) {
        refuse(checker, node->next->span,
               "this is indented as if it were part of the battle, which has no `{ }` and is "
               "already over\n"
               "End the `battle` line with `{`, and put `}` after its last statement.");
    }
    bool broken_before = scope->broken;
    scope->broken = false;
    scope->in_battle = true;
    Term *body =
        node->value ? check_block(checker, node->value) : call_core(checker, "fight", PARTS());
    scope->in_battle = false;
    oblige(checker, MUST_CLASH, body,
           "nobody ever fights in this battle\n"
           "End its body with `fight`, or use `clash` for one combat roll.");
    scope->broken |= broken_before;
    Term *fought = term_new(checker, TERM_BLOCK, BASIC(checker, NOTHING),
                            PARTS(body, call_core(checker, "_finish_battle", PARTS())));
    return when(checker, begin_battle(checker, name, attacker, defender), fought);
}

static bool is_call_of_fight(Checker *checker, const Node *statement) {
    if (statement->kind != NODE_EXPRESSION) return false;
    const Node *call = statement->value;
    if ((call->kind != NODE_NAME && call->kind != NODE_CALL) || !text_equal(call->name, "fight"))
        return false;
    const Symbol *fight = core_symbol(checker, "fight");
    return fight->layers.count == 1 &&
           find_symbol(checker, "fight", call->span.source, ANY_KIND) == fight;
}

static bool can_break(const Node *statement) {
    if (!statement) return false;
    if (statement->kind == NODE_BREAK) return true;
    if (statement->kind == NODE_IF)
        return can_break(statement->value) || can_break(statement->other);
    if (statement->kind != NODE_BLOCK) return false;
    EACH_NODE (inner, statement->items) {
        if (can_break(inner)) return true;
    }
    return false;
}

Term *note_fought_out(Checker *checker, const Node *statement) {
    if (!checker->scope->in_battle || !statement->next) return NULL;
    bool is_endless_phases =
        statement->kind == NODE_PHASES && !statement->condition && !can_break(statement->value);
    if (!is_endless_phases && !is_call_of_fight(checker, statement)) return NULL;
    checker->scope->fought_out = true;
    return call_core(checker, "_note_fought_out", PARTS());
}

Term *stop_if_battle_over(Checker *checker) {
    Loop *loop = checker->scope->loop;
    while (loop && !loop->phases)
        loop = loop->outer;
    return loop ? when(checker, call_core(checker, "_battle_is_over", PARTS()),
                       leave_loop(checker, TERM_BREAK, loop))
                : NULL;
}

Term *check_phases(Checker *checker, Node *node) {
    Type *whole = BASIC(checker, INT);
    Terms steps = {0};
    checker->here.end = node->value->span.start;
    Term *most =
        node->condition ? keep(checker, &steps, check_as(checker, node->condition, whole)) : NULL;
    Local *done = local_new(checker, "", whole);
    add_step(checker, &steps, local_term(checker, TERM_LET, done, PARTS(integer(checker, 0))));
    Term *going = negation(checker, call_core(checker, "_battle_is_over", PARTS()));
    if (most)
        going =
            both(checker, compare(checker, OP_JUMP_LESS, read_local(checker, done), most), going);
    Term *count = count_up(checker, done);
    int outer_locals = checker->scope->locals.count;
    Term *loop =
        local_term(checker, TERM_WHILE, supply_local(checker, "phase", whole), PARTS(going, NULL));
    Term *body = check_loop_body(checker, loop, node->value, true);
    if (!span_in_library(node->span))
        oblige(checker, MUST_CLASH, body,
               "nobody ever fights in these phases\n"
               "Put `clash` among them. To just fight to the end, write `fight`.");
    Term *phase = local_term(checker, TERM_LET, loop->local, PARTS(read_local(checker, done)));
    checker->scope->locals.count = outer_locals;
    loop->parts[1] = term_new(checker, TERM_BLOCK, loop->type, PARTS(count, phase, body));
    return sequence(checker, &steps, loop);
}
