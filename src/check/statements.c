#include "check/statements.h"

#include "check/assignment.h"
#include "check/battles.h"
#include "check/campaign.h"
#include "check/expressions.h"
#include "check/for_loops.h"
#include "check/functions.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/orders.h"
#include "check/records.h"
#include "check/sides.h"
#include "check/tasks.h"
#include "check/terms.h"
#include "check/types.h"

Term *check_starting_value(Checker *checker, Node *node) {
    if (node->makes_record) return check_new(checker, node->value, node->name);
    if (node->type) {
        Type *type = resolve_type(checker, node->type);
        return term_new(checker, TERM_BLOCK, type, PARTS(check_as(checker, node->value, type)));
    }
    Term *value = check_value(checker, node->value, NULL);
    const char *example = text_format(checker->arena, "let %s: ", node->name);
    bool is_storable = storable_type(checker, value, example) == value->type;
    return is_storable ? value : error_term(checker);
}

static Term *check_let(Checker *checker, Node *node) {
    Term *value = check_starting_value(checker, node);
    return local_term(checker, TERM_LET, declare_local(checker, node, value->type), PARTS(value));
}

// Any statement might call a rule that does.
static bool may_end_battle(const Node *node) {
    return node->kind != NODE_BLOCK && node->kind != NODE_BROKEN;
}

Term *check_block(Checker *checker, Node *node) {
    Scope *scope = checker->scope;
    int outer_start = scope->block_start;
    scope->block_start = scope->locals.count;
    Terms steps = {0};
    bool finishes = true;
    bool was_fought_out = scope->fought_out;
    EACH_NODE (statement, node->items) {
        add_step(checker, &steps, check_statement(checker, statement));
        finishes &= LAST(steps)->type->kind != TYPE_NEVER;
        Term *stop = may_end_battle(statement) ? stop_if_battle_over(checker) : NULL;
        if (stop) add_step(checker, &steps, stop);
        Term *note = note_fought_out(checker, statement);
        if (note) add_step(checker, &steps, note);
    }
    scope->fought_out = was_fought_out;
    scope->locals.count = scope->block_start;
    scope->block_start = outer_start;
    return term_new(checker, TERM_BLOCK, finishes ? BASIC(checker, NOTHING) : BASIC(checker, NEVER),
                    steps.count, steps.items);
}

static Term *check_if(Checker *checker, Node *node) {
    if (rules_out_sides(checker, node->condition) || rules_out_view(checker, node->condition))
        return node->other ? check_statement(checker, node->other) : nothing(checker);
    Term *condition = check_as(checker, node->condition, BASIC(checker, BOOL));
    Term *then = check_block(checker, node->value);
    return choice(checker, condition, then,
                  node->other ? check_statement(checker, node->other) : nothing(checker));
}

Term *check_loop_body(Checker *checker, Term *term, Node *body, bool phases) {
    Scope *scope = checker->scope;
    Loop loop = {
        .term = term, .outer = scope->loop, .phases = phases, .in_battle = scope->in_battle};
    scope->loop = &loop;
    Term *block = check_block(checker, body);
    scope->loop = loop.outer;
    bool endless =
        term->kind == TERM_WHILE && term->parts[0]->kind == TERM_CONSTANT && term->parts[0]->value;
    if (endless && !loop.left && !phases) term->type = BASIC(checker, NEVER);
    return block;
}

static Term *check_while(Checker *checker, Node *node) {
    Term *loop = term_new(checker, TERM_WHILE, BASIC(checker, NOTHING),
                          PARTS(check_as(checker, node->condition, BASIC(checker, BOOL)), NULL));
    loop->parts[1] = check_loop_body(checker, loop, node->value, false);
    return loop;
}

// A battle that is left part-way still has to be finished.
static Term *after_finishing_battle(Checker *checker, Terms *steps, Term *jump) {
    add_step(checker, steps, call_core(checker, "_finish_battle", PARTS()));
    return sequence(checker, steps, jump);
}

Term *leave_loop(Checker *checker, TermKind kind, Loop *loop) {
    Term *jump = term_new(checker, kind, BASIC(checker, NEVER), 0, NULL);
    jump->loop = loop->term;
    loop->left |= kind == TERM_BREAK;
    bool leaves_battle = checker->scope->in_battle && !loop->in_battle;
    return leaves_battle ? after_finishing_battle(checker, &(Terms){0}, jump) : jump;
}

static Term *check_break_or_continue(Checker *checker, Node *node) {
    Loop *loop = checker->scope->loop;
    if (!loop)
        return refuse(checker, node->span,
                      "`%s` belongs inside a loop\n"
                      "To leave a rule write `return`, and to end a battle, `battle.end(none)`.",
                      excerpt(checker, node));
    return leave_loop(checker, node->kind == NODE_BREAK ? TERM_BREAK : TERM_CONTINUE, loop);
}

// Where a rule does not state its type, its first `return` shows what the others probably give.
static Type *return_hint(const Scope *scope) {
    if (scope->function->result) return scope->function->result;
    return scope->returns.count > 0 ? scope->returns.items[0]->parts[0]->type : NULL;
}

static Term *check_return(Checker *checker, Node *node) {
    Scope *scope = checker->scope;
    Type *result = scope->function->result;
    bool gives_value = !result || result->kind != TYPE_NOTHING;
    if (!scope->may_return)
        return refuse(checker, node->span,
                      "`return` belongs inside a rule\n"
                      "To leave a loop write `break`, and to end a battle, `battle.end(none)`.");
    if (node->value && !gives_value)
        return refuse(checker, node->value->span, "`%s` gives no value\nWrite just `return`.",
                      scope->function->name);
    if (!node->value && gives_value)
        return refuse(
            checker, node->span,
            "`%s` gives a value, so `return` needs one\nWrite it after `return`, on the same line.",
            scope->function->name);
    Terms steps = {0};
    Term *value = node->value ? check_value(checker, node->value, return_hint(scope)) : NULL;
    if (value && scope->in_battle) value = keep(checker, &steps, value);
    Term *jump = term_new(checker, TERM_RETURN, BASIC(checker, NEVER), value != NULL, &value);
    if (value) add_step(checker, &scope->returns, jump);
    return scope->in_battle ? after_finishing_battle(checker, &steps, jump) : jump;
}

// The VM knows nothing of types, so the request spells the value out as a FrayValue would.
Term *check_report(Checker *checker, Term *label, Term *value) {
    static const FrayValueKind kinds[] = {[TYPE_INT] = FRAY_INT,
                                          [TYPE_NUMBER] = FRAY_NUMBER,
                                          [TYPE_BOOL] = FRAY_BOOL,
                                          [TYPE_ENUM] = FRAY_ENUM};
    Terms steps = {0};
    label = keep(checker, &steps, label);
    value = keep(checker, &steps, value);
    TypeKind type = value->type->kind;
    Term *empty = text_term(checker, "");
    Term *zero = integer(checker, 0);
    Term *kind = integer(checker, FRAY_STRING);
    Term *text = empty;
    Term *shown = empty;
    Term *identity = empty;
    if (type == TYPE_ENUM) {
        text = member_text(checker, value, false);
        shown = member_text(checker, value, true);
    }
    if (is_numeric(value->type) || type == TYPE_BOOL || type == TYPE_ENUM) {
        kind = integer(checker, kinds[type]);
    } else {
        text = as_text(checker, value);
        Term *is_none = compare(checker, OP_JUMP_EQUAL, value, zero);
        if (is_nullable(value->type) || type == TYPE_NONE)
            kind = choice(checker, is_none, integer(checker, FRAY_NONE), kind);
        if (is_nullable(value->type)) {
            Term *is_wanted =
                both(checker, for_purpose(checker, PURPOSE_ODDS), negation(checker, is_none));
            identity = choice(checker, is_wanted, identity_of(checker, value), empty);
        }
        value = zero;
    }
    checker->model.reports |= !checker->scope->in_test && !span_in_core(checker->here);
    return sequence(checker, &steps,
                    request(checker, REQUEST_REPORT, BASIC(checker, NOTHING),
                            PARTS(label, kind, value, text, shown, identity)));
}

// A line for the message of a failed `expect`, with the value of one side of its comparison.
static Term *show_side(Checker *checker, Node *node, Term *value) {
    if (is_constant_term(value)) return text_term(checker, "");
    const char *quote = value->type->kind == TYPE_TEXT ? "\"" : "";
    return joined(checker, PARTS(text_term(checker, text_format(checker->arena, "\n`%s` is %s",
                                                                excerpt(checker, node), quote)),
                                 as_text(checker, value), text_term(checker, quote)));
}

static Term *check_expect(Checker *checker, Node *node) {
    Terms steps = {0};
    Term *message =
        text_term(checker, text_format(checker->arena, "expected `%s`, but it is not so",
                                       excerpt(checker, node)));
    Term *holds;
    if (node->kind == NODE_BINARY && is_comparison(node->op)) {
        Term *left;
        Term *right;
        check_operands(checker, node, &left, &right);
        left = keep(checker, &steps, left);
        right = keep(checker, &steps, right);
        holds = comparison(checker, node->op, left, right);
        message = joined(checker, PARTS(message, show_side(checker, node->subject, left),
                                        show_side(checker, node->value, right)));
    } else {
        holds = check_as(checker, node, BASIC(checker, BOOL));
    }
    return sequence(checker, &steps,
                    when(checker, negation(checker, holds), failure(checker, message)));
}

static bool is_call(const Term *term) {
    while (term->kind == TERM_BLOCK && term->count > 0)
        term = term->parts[term->count - 1];
    if (term->kind != TERM_CALL) return term->kind == TERM_ROLL;
    const Symbol *symbol = term->function->symbol;
    return !symbol || symbol->kind != SYMBOL_PARAM;
}

static const char *advice_on_unused(Checker *checker, const Node *node, const Type *type) {
    const Node *value = node->value;
    if (type == checker->model.tactic)
        return text_format(checker->arena, "To give the order, write `legion uses %s`.",
                           excerpt(checker, node));
    if (type == checker->model.modifier)
        return text_format(checker->arena, "To give it to an army, write `legion has %s`.",
                           excerpt(checker, node));
    if (value->kind == NODE_UNARY)
        return "To carry a sum over from the line before, end that line with the `+` or `-`.";
    if (value->kind == NODE_BINARY && value->op == OPERATOR_EQUAL)
        return "`==` compares. To set a value, write `=`.";
    if (checker->scope->may_return && !node->next)
        return "To give it as the rule's result, write `return` before it.";
    return "To see it, write `say` or `report \"Label\":` before it.";
}

// With -e, a value at the top level is a report. A call is taken to be there for what it does,
// unless it comes last.
static bool is_implied_report(Checker *checker, const Node *node, bool acts) {
    const Loader *loader = checker->loader;
    int order = checker->scope->order;
    if (!loader->plan->source.report_expression) return false;
    bool is_at_top = order >= 0 && checker->statements.items[order] == node;
    if (!is_at_top || node->span.source != loader->script->source) return false;
    return !acts || !node->next || node->value->kind == NODE_DICE;
}

// In other languages these change the list where it stands.
static bool gives_rearranged_list(Checker *checker, const Node *call) {
    if (call->kind != NODE_CALL || !text_among(call->name, "sort reverse unique shuffle"))
        return false;
    const Symbol *symbol = find_symbol(checker, call->name, call->span.source, CALLABLE);
    return symbol && symbol->kind == SYMBOL_BUILT_IN && (call->subject || call->items);
}

static Term *check_lone_expression(Checker *checker, Node *node) {
    Term *term = check_expression(checker, node->value, NULL);
    if (!has_value(term->type)) return term;
    bool acts = is_call(term) || (node->value->kind == NODE_CALL && node->value->bracketed);
    if (is_implied_report(checker, node, acts)) {
        Term *label = text_term(checker, span_text(checker->arena, node->span));
        return check_report(checker, label, term);
    }
    if (term->type->kind == TYPE_LIST && gives_rearranged_list(checker, node->value)) {
        const Node *list = node->value->subject ? node->value->subject : node->value->items;
        return refuse(
            checker, node->span,
            "`%s` gives a new list, and leaves this one as it was\nTo keep it, write `%s = %s`.",
            node->value->name, excerpt(checker, list), excerpt(checker, node));
    }
    if (acts)
        return term_new(checker, TERM_BLOCK, BASIC(checker, NOTHING),
                        PARTS(term, nothing(checker)));
    return refuse(checker, node->span, "`%s` is worked out, but nothing is done with it\n%s",
                  excerpt(checker, node), advice_on_unused(checker, node, term->type));
}

static Term *check_say(Checker *checker, Node *node) {
    const Source *source = node->span.source;
    bool from_house_rule = source->house_rule || checker->scope->house_rule;
    Term *text = as_text(checker, check_value(checker, node->value, NULL));
    Term *event = narration(checker, FRAY_EVENT_LINE, text,
                            from_house_rule ? provenance(checker, source) : "");
    if (node->other) event->parts[EVENT_AUDIENCE] = check_audience(checker, node->other);
    return event;
}

static Term *check_report_statement(Checker *checker, Node *node) {
    Term *label = check_as(checker, node->label, BASIC(checker, TEXT));
    Term *value = check_value(checker, node->value, NULL);
    return check_report(checker, label, value);
}

static Term *check_kind(Checker *checker, Node *node) {
    switch (node->kind) {
    case NODE_BLOCK: return check_block(checker, node);
    case NODE_BROKEN: return error_term(checker);
    case NODE_EXPRESSION: return check_lone_expression(checker, node);
    case NODE_LET: return check_let(checker, node);
    case NODE_ASSIGN: return check_assignment(checker, node);
    case NODE_IF: return check_if(checker, node);
    case NODE_FOR: return check_for(checker, node);
    case NODE_WHILE: return check_while(checker, node);
    case NODE_BREAK:
    case NODE_CONTINUE: return check_break_or_continue(checker, node);
    case NODE_RETURN: return check_return(checker, node);
    case NODE_BATTLE: return check_battle(checker, node);
    case NODE_PHASES: return check_phases(checker, node);
    case NODE_HAS:
    case NODE_DROPS: return check_has_or_drops(checker, node);
    case NODE_USES: return check_uses(checker, node);
    case NODE_DOES: return check_does(checker, node);
    case NODE_WAIT: return check_wait(checker, node);
    case NODE_MEANWHILE: return check_meanwhile(checker, node);
    case NODE_SAY: return check_say(checker, node);
    case NODE_EXPECT: return check_expect(checker, node->value);
    case NODE_REPORT: return check_report_statement(checker, node);
    default:
        // Later uses of its name are not errors of their own.
        if (node->name) map_set(checker->arena, &checker->loader->doubtful, node->name, node);
        return refuse(checker, node->span,
                      "this declaration cannot stand inside `{ }`\n"
                      "Move it to the top level of the file: it holds everywhere from there.");
    }
}

Term *check_statement(Checker *checker, Node *node) {
    if (too_deep(checker, node->span)) return error_term(checker);
    Span outer = checker->here;
    checker->here = node->span;
    bool repeats = node->kind == NODE_FOR || node->kind == NODE_WHILE || node->kind == NODE_WAIT;
    if (repeats && !span_in_library(node->span)) checker->model.repeats = true;
    checker->depth++;
    Term *term = check_kind(checker, node);
    checker->depth--;
    checker->here = outer;
    return term;
}
