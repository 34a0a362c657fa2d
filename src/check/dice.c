#include "check/dice.h"

#include "check/expressions.h"
#include "check/functions.h"
#include "check/terms.h"

static Term *check_or(Checker *checker, Node *node, Type *type, int64_t fallback) {
    return node ? check_as(checker, node, type) : constant(checker, type, fallback);
}

static int64_t constant_or(const Term *term, int64_t fallback) {
    return term->kind == TERM_CONSTANT && !is_error(term) ? term->value : fallback;
}

Term *roll_owner(Checker *checker, Term *army) {
    Terms steps = {0};
    Term *names = call_core(checker, "_owner_names", PARTS(keep(checker, &steps, army)));
    return sequence(checker, &steps,
                    choice(checker, for_purpose(checker, PURPOSE_NARRATES), names,
                           constant(checker, names->type, 0)));
}

Term *check_dice(Checker *checker, Node *node) {
    Type *whole = BASIC(checker, INT);
    Term *operands[ROLL_OPERANDS] = {integer(checker, node->dice_style)};
    operands[ROLL_COUNT] = check_or(checker, node->subject, whole, 1);
    operands[ROLL_SIDES] = check_as(checker, node->value, whole);
    operands[ROLL_AMOUNT] =
        check_or(checker, node->condition, whole, node->dice_style & DICE_KIND_MASK ? 1 : 0);
    operands[ROLL_LABEL] = check_or(checker, node->label, BASIC(checker, TEXT), 0);
    operands[ROLL_ARMY] =
        roll_owner(checker, check_or(checker, node->other, checker->model.army, 0));
    Buffer why = {.arena = checker->arena};
    Dice written = {node->dice_style, constant_or(operands[ROLL_COUNT], 1),
                    constant_or(operands[ROLL_SIDES], 6), constant_or(operands[ROLL_AMOUNT], 1)};
    if (dice_fault(written, &why)) return refuse(checker, node->span, "%s", why.items);
    return term_new(checker, TERM_ROLL, whole, ROLL_OPERANDS, operands);
}
