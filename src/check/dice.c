#include "check/dice.h"

#include "base/limits.h"
#include "check/campaign.h"
#include "check/expressions.h"
#include "check/functions.h"
#include "check/terms.h"

#include <inttypes.h>

static Term *check_or(Checker *checker, Node *node, Type *type, int64_t fallback) {
    return node ? check_as(checker, node, type) : constant(checker, type, fallback);
}

static int64_t constant_or(const Term *term, int64_t fallback) {
    return term->kind == TERM_CONSTANT && !is_error(term) ? term->value : fallback;
}

void set_roll_owner(Checker *checker, Term **operands, Term *army) {
    Terms steps = {0};
    army = keep(checker, &steps, army);
    Term *names = call_core(checker, "_owner_names", PARTS(army));
    Term *if_read = choice(checker, for_purpose(checker, PURPOSE_NARRATES), names,
                           constant(checker, names->type, 0));
    operands[ROLL_ARMY] = sequence(checker, &steps, if_read);
    operands[ROLL_AUDIENCE] = audience_of_roll(checker, army);
}

// A reroll of a face that the die does not have is a slip, and would silently do nothing.
static bool rerolls_missing_face(Dice dice) {
    for (int64_t face = dice.sides + 1; face <= MAX_REROLLED_FACE; face++) {
        if (dice_reroll_face(dice, face)) return true;
    }
    return false;
}

Term *check_dice(Checker *checker, Node *node) {
    Type *whole = BASIC(checker, INT);
    Term *operands[ROLL_OPERANDS] = {integer(checker, node->dice_style)};
    operands[ROLL_COUNT] = check_or(checker, node->subject, whole, 1);
    operands[ROLL_SIDES] = check_as(checker, node->value, whole);
    operands[ROLL_AMOUNT] =
        check_or(checker, node->condition, whole, node->dice_style & DICE_KIND_MASK ? 1 : 0);
    operands[ROLL_LABEL] = check_or(checker, node->label, BASIC(checker, TEXT), 0);
    set_roll_owner(checker, operands, check_or(checker, node->other, checker->model.army, 0));
    Buffer why = {.arena = checker->arena};
    // Whatever is worked out is taken to be harmless here, and is checked as the dice are rolled.
    Dice written = {node->dice_style, constant_or(operands[ROLL_COUNT], 1),
                    constant_or(operands[ROLL_SIDES], MAX_SIDES),
                    constant_or(operands[ROLL_AMOUNT], 1)};
    if (dice_fault(written, &why)) return refuse(checker, node->span, "%s", why.items);
    if (rerolls_missing_face(written))
        return refuse(
            checker, node->span,
            "this rerolls a face that the die does not have\nIts faces run from 1 to %" PRId64 ".",
            written.sides);
    return term_new(checker, TERM_ROLL, whole, ROLL_OPERANDS, operands);
}

// ---- Counting successes ----

static bool is_figure(const Node *node) { return node && node->kind == NODE_INT; }

static bool is_written_pool(const Node *node) {
    if (node->kind != NODE_DICE || node->dice_style & (DICE_KIND_MASK | DICE_FUDGE)) return false;
    return is_figure(node->subject) && is_figure(node->value) &&
           node->subject->number.numerator > 1;
}

static Operator mirrored(Operator op) {
    switch (op) {
    case OPERATOR_LESS: return OPERATOR_GREATER;
    case OPERATOR_AT_MOST: return OPERATOR_AT_LEAST;
    case OPERATOR_GREATER: return OPERATOR_LESS;
    case OPERATOR_AT_LEAST: return OPERATOR_AT_MOST;
    default: return op;
    }
}

// The face that is meant is the dice's `amount`.
static const char *way_to_count(Arena *arena, Dice dice, Operator op) {
    const char *pool = text_format(arena, "%" PRId64 ", %" PRId64, dice.count, dice.sides);
    const char *face = text_format(arena, "%" PRId64, dice.amount);
    if (dice.style) {
        Buffer die = {.arena = arena};
        dice_write(&die, one_of_dice(dice));
        return text_format(
            arena,
            "To count successes, compare each die, as in `[%s >= %s for die in 1..%" PRId64
            "].count(true)`.",
            die.items, face, dice.count);
    }
    if (op == OPERATOR_EQUAL)
        return text_format(
            arena,
            "To count the dice that show %s, write `dice(%s).count(%s)`, or see `successes`.", face,
            pool, face);
    if (op == OPERATOR_LESS || op == OPERATOR_AT_MOST)
        return text_format(
            arena, "To count the dice that show %s or less, write `successes(%s, at_most: %s)`.",
            face, pool, face);
    return text_format(arena, "To count the dice that show %s or more, write `successes(%s, %s)`.",
                       face, pool, face);
}

static void check_pool_against_face(Checker *checker, const Node *comparison, const Node *pool,
                                    Operator op, int64_t face) {
    int64_t count = pool->subject->number.numerator;
    int64_t sides = pool->value->number.numerator;
    if (face < 1 || face > sides || op == OPERATOR_UNEQUAL) return;
    // The least total is `count`. A face below that settles any comparison, and that very face
    // some.
    bool is_settled_at_least = op == OPERATOR_AT_LEAST || op == OPERATOR_LESS;
    if (face > count || (face == count && !is_settled_at_least)) return;

    bool is_true = op == OPERATOR_AT_LEAST || op == OPERATOR_GREATER;
    refuse(checker, comparison->span, "`%s` compares the total of the dice, so it is always %s\n%s",
           excerpt(checker, comparison), is_true ? "true" : "false",
           way_to_count(checker->arena, (Dice){pool->dice_style, count, sides, face}, op));
}

void check_is_not_a_count(Checker *checker, const Node *comparison) {
    const Node *left = comparison->subject;
    const Node *right = comparison->value;
    if (is_written_pool(left) && is_figure(right))
        check_pool_against_face(checker, comparison, left, comparison->op, right->number.numerator);
    if (is_figure(left) && is_written_pool(right))
        check_pool_against_face(checker, comparison, right, mirrored(comparison->op),
                                left->number.numerator);
}
