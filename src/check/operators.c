#include "check/operators.h"

#include "check/dice.h"
#include "check/expressions.h"
#include "check/maps.h"
#include "check/names.h"
#include "check/orders.h"
#include "check/terms.h"
#include "check/types.h"

// Of the arithmetic operators, `//` and `mod` have no opcode for Numbers, and `^` is a builtin.
static const struct {
    const char *text;
    Opcode on_ints, on_numbers;
} operators[] = {
    [OPERATOR_NONE] = {"="},
    [OPERATOR_OR] = {"or"},
    [OPERATOR_AND] = {"and"},
    [OPERATOR_NOT] = {"not"},
    [OPERATOR_EQUAL] = {"=="},
    [OPERATOR_UNEQUAL] = {"!="},
    [OPERATOR_LESS] = {"<"},
    [OPERATOR_AT_MOST] = {"<="},
    [OPERATOR_GREATER] = {">"},
    [OPERATOR_AT_LEAST] = {">="},
    [OPERATOR_IN] = {"in"},
    [OPERATOR_HAS] = {"has"},
    [OPERATOR_RANGE] = {".."},
    [OPERATOR_PLUS] = {"+", OP_ADD, OP_NUMBER_ADD},
    [OPERATOR_MINUS] = {"-", OP_SUBTRACT, OP_NUMBER_SUBTRACT},
    [OPERATOR_TIMES] = {"*", OP_MULTIPLY, OP_NUMBER_MULTIPLY},
    [OPERATOR_OVER] = {"/", OP_RATIO, OP_NUMBER_DIVIDE},
    [OPERATOR_FLOOR_OVER] = {"//", OP_DIVIDE, OP_NONE},
    [OPERATOR_MOD] = {"mod", OP_MODULO, OP_NONE},
    [OPERATOR_POWER] = {"^", OP_NONE, OP_NONE},
};

static const char *operator_text(Operator op) { return operators[op].text; }
Opcode arithmetic_opcode(Operator op, const Type *operands) {
    return operands->kind == TYPE_INT ? operators[op].on_ints : operators[op].on_numbers;
}

static bool works_on_lists(Operator op) { return op == OPERATOR_PLUS || op == OPERATOR_MINUS; }

Term *refuse_operands(Checker *checker, Operator op, const Term *left, const Term *right,
                      const char *fix) {
    return refuse(checker, checker->here, "`%s` cannot be used between %s and %s\n%s",
                  operator_text(op), describe_type(checker, left->type),
                  describe_type(checker, right->type), fix);
}

static Term *number_arithmetic(Checker *checker, Operator op, Term *left, Term *right) {
    Type *number = BASIC(checker, NUMBER);
    Terms steps = {0};
    left = coerce(checker, left, number);
    right = coerce(checker, right, number);
    if (operators[op].on_numbers != OP_NONE)
        return operation(checker, operators[op].on_numbers, number, left, right);

    // `a // b` is `floor(a / b)`, and `a mod b` is what that leaves over.
    left = keep(checker, &steps, left);
    right = keep(checker, &steps, right);
    Term *quotient = operation(checker, OP_FLOOR, BASIC(checker, INT),
                               operation(checker, OP_NUMBER_DIVIDE, number, left, right), NULL);
    if (op == OPERATOR_FLOOR_OVER) return sequence(checker, &steps, quotient);
    return sequence(checker, &steps,
                    number_arithmetic(checker, OPERATOR_MINUS, left,
                                      number_arithmetic(checker, OPERATOR_TIMES, quotient, right)));
}

static Term *list_arithmetic(Checker *checker, Operator op, Term *left, Term *right) {
    Type *type = common_type(checker, left->type, right->type);
    if (!type) {
        type = common_type(checker, left->type, list_of(checker, right->type));
        if (!type)
            return refuse_operands(checker, op, left, right, "A list's items are all of one type.");
        right = term_new(checker, TERM_LIST, type, PARTS(coerce(checker, right, type->item)));
    }
    if (type->kind == TYPE_ERROR) return error_term(checker);
    left = coerce(checker, left, type);
    right = coerce(checker, right, type);
    if (op == OPERATOR_MINUS)
        return builtin(checker, BUILTIN_remove, type,
                       PARTS(borrowed(checker, left), borrowed(checker, right)));
    if (right->kind == TERM_LIST && right->count == 1)
        return operation(checker, OP_APPEND, type, left, right->parts[0]);
    return builtin(checker, BUILTIN_join, type, PARTS(left, borrowed(checker, right)));
}

static Term *power(Checker *checker, Term *base, Term *exponent) {
    if (exponent->type->kind != TYPE_INT)
        return refuse(checker, exponent->span,
                      "a power must be a whole number, and `%s` can be a fraction\n"
                      "Round it, with `ceil`, `floor` or `round`.",
                      span_excerpt(checker->arena, exponent->span));
    BuiltinId id = base->type->kind == TYPE_INT ? BUILTIN_power : BUILTIN_number_power;
    return builtin(checker, id, base->type, PARTS(base, exponent));
}

Term *arithmetic(Checker *checker, Operator op, Term *left, Term *right) {
    if (is_error(left) || is_error(right)) return error_term(checker);
    TypeKind a = left->type->kind;
    TypeKind b = right->type->kind;
    if (op == OPERATOR_POWER && is_numeric(left->type) && is_numeric(right->type))
        return power(checker, left, right);
    if (a == TYPE_INT && b == TYPE_INT)
        return operation(checker, operators[op].on_ints,
                         op == OPERATOR_OVER ? BASIC(checker, NUMBER) : left->type, left, right);
    if (is_numeric(left->type) && is_numeric(right->type))
        return number_arithmetic(checker, op, left, right);
    if (a == TYPE_LIST && works_on_lists(op)) return list_arithmetic(checker, op, left, right);
    if (a == TYPE_MAP && works_on_lists(op)) return map_arithmetic(checker, op, left, right);
    if (a == TYPE_TEXT && b == TYPE_TEXT && op == OPERATOR_PLUS)
        return joined(checker, PARTS(left, right));
    const char *fix = "Arithmetic needs numbers on both sides.";
    if (op == OPERATOR_PLUS && (a == TYPE_TEXT || b == TYPE_TEXT))
        fix = "To put a value into text, write it in braces: \"lost {n} men\".";
    if (left->type == checker->model.army || right->type == checker->model.army)
        fix = "Say which of the army's figures is meant, such as `.troops`.";
    if (a == TYPE_MAP || b == TYPE_MAP) fix = advice_on_map(checker, a == TYPE_MAP ? left : right);
    return refuse_operands(checker, op, left, right, fix);
}

static Term *compare_slots(Checker *checker, Operator op, Term *left, Term *right) {
    if (op == OPERATOR_EQUAL || op == OPERATOR_UNEQUAL)
        return compare(checker, op == OPERATOR_EQUAL ? OP_JUMP_EQUAL : OP_JUMP_UNEQUAL, left,
                       right);
    if (op == OPERATOR_LESS || op == OPERATOR_AT_LEAST)
        return compare(checker, op == OPERATOR_LESS ? OP_JUMP_LESS : OP_JUMP_NOT_LESS, left, right);
    // The other two are those with their sides exchanged, once each side has been worked out in its
    // turn.
    Terms steps = {0};
    left = keep(checker, &steps, left);
    return sequence(
        checker, &steps,
        compare(checker, op == OPERATOR_GREATER ? OP_JUMP_LESS : OP_JUMP_NOT_LESS, right, left));
}

static const char *advice_on_comparing(Checker *checker, const Term *left, const Term *right) {
    if (left->type->kind == TYPE_MAP && right->type->kind != TYPE_MAP)
        return advice_on_map(checker, left);
    if (left->type->item == right->type || right->type->item == left->type)
        return "Take one item of the list, as with `.first`, or ask whether it has one, with `in`.";
    bool is_quoted = left->kind == TERM_TEXT || right->kind == TERM_TEXT;
    return is_quoted ? "Leave out the quotes." : "Both sides must be of one type.";
}

Term *comparison(Checker *checker, Operator op, Term *left, Term *right) {
    Type *type = common_type(checker, left->type, right->type);
    Type *whole = BASIC(checker, INT);
    if (!type)
        return refuse_operands(checker, op, left, right, advice_on_comparing(checker, left, right));
    if (type->kind == TYPE_ERROR) return error_term(checker);
    if (is_ordering(op) && !is_ordered(type)) {
        return refuse_operands(checker, op, left, right,
                               type == checker->model.army
                                   ? "Say which of their figures is meant, such as `.troops`."
                                   : "They have no order, so only `==` and `!=` can compare them.");
    }
    if (left->kind == TERM_LOCAL && right->type->kind == TYPE_NONE) left->local->tested = true;
    left = coerce(checker, left, type);
    right = coerce(checker, right, type);
    if (type->kind == TYPE_NUMBER)
        return compare_slots(checker, op, operation(checker, OP_NUMBER_COMPARE, whole, left, right),
                             integer(checker, 0));
    if (type->kind == TYPE_TEXT || is_collection(type))
        return compare_slots(checker, op,
                             builtin(checker, BUILTIN_compare, whole, PARTS(left, right)),
                             integer(checker, 0));
    return compare_slots(checker, op, left, right);
}

static bool is_member_name(Checker *checker, const Node *node) {
    return node->kind == NODE_NAME && !find_local(checker, node->name) &&
           (map_get(&checker->script_members, node->name) ||
            map_get(&checker->library_members, node->name));
}

Type *right_hint(Checker *checker, Operator op, const Node *right, Type *left) {
    if (op == OPERATOR_IN) return list_of(checker, left);
    // In `seasons - winter`, the name is an item.
    bool may_be_an_item = works_on_lists(op) && left->kind == TYPE_LIST && right->kind == NODE_NAME;
    return may_be_an_item ? left->item : left;
}

// Each side is the other's hint. A bare enum member needs one most, so it goes second.
void check_operands(Checker *checker, Node *node, Term **left, Term **right) {
    if (is_member_name(checker, node->subject) && !is_member_name(checker, node->value)) {
        *right = check_value(checker, node->value, NULL);
        Type *type = (*right)->type;
        *left =
            check_value(checker, node->subject, node->op == OPERATOR_IN ? item_hint(type) : type);
    } else {
        *left = check_value(checker, node->subject, NULL);
        *right = check_value(checker, node->value,
                             right_hint(checker, node->op, node->value, (*left)->type));
    }
}

static Term *check_in_range(Checker *checker, Node *node) {
    Terms steps = {0};
    Term *value = keep(checker, &steps, check_value(checker, node->subject, NULL));
    Term *first = keep(checker, &steps, check_value(checker, node->value->subject, value->type));
    Term *last = keep(checker, &steps, check_value(checker, node->value->value, value->type));
    return sequence(checker, &steps,
                    both(checker, comparison(checker, OPERATOR_AT_LEAST, value, first),
                         comparison(checker, OPERATOR_AT_MOST, value, last)));
}

static Term *check_in(Checker *checker, Node *node) {
    if (is_range(node->value)) return check_in_range(checker, node);
    Term *item;
    Term *list;
    check_operands(checker, node, &item, &list);
    if (is_error(item) || is_error(list)) return error_term(checker);
    Terms steps = {0};
    item = keep(checker, &steps, item);
    if (item->type->kind == TYPE_TEXT && list->type->kind == TYPE_TEXT)
        return sequence(
            checker, &steps,
            builtin(checker, BUILTIN_text_contains, BASIC(checker, BOOL), PARTS(list, item)));
    if (list->type->kind == TYPE_MAP)
        return sequence(checker, &steps,
                        has_key(checker, list, coerce(checker, item, list->type->key)));
    Type *type =
        list->type->kind == TYPE_LIST ? common_type(checker, item->type, list->type->item) : NULL;
    if (!type)
        return refuse_operands(
            checker, OPERATOR_IN, item, list,
            "`in` asks whether a list or a range has an item, or a map has a key.");
    item = coerce(checker, item, type);
    // A short list that is written out needs no list at all.
    if (list->kind == TERM_LIST && list->count <= 4) {
        Term *found = truth(checker, false);
        Term *candidates[4] = {0};
        for (int i = 0; i < list->count; i++)
            candidates[i] = keep(checker, &steps, list->parts[i]);
        for (int i = list->count - 1; i >= 0; i--)
            found = choice(checker, comparison(checker, OPERATOR_EQUAL, item, candidates[i]),
                           truth(checker, true), found);
        return sequence(checker, &steps, found);
    }
    Term *items = coerce(checker, list, list_of(checker, type));
    return sequence(checker, &steps,
                    builtin(checker, BUILTIN_contains, BASIC(checker, BOOL), PARTS(items, item)));
}

static Term *check_range(Checker *checker, Node *node) {
    Type *whole = BASIC(checker, INT);
    Term *first = check_as(checker, node->subject, whole);
    Term *last = check_as(checker, node->value, whole);
    return builtin(checker, BUILTIN_range, list_of(checker, whole), PARTS(first, last));
}

// As an `if`, the right side is skipped when the left settles it.
static Term *check_logic(Checker *checker, Node *node) {
    Type *type = BASIC(checker, BOOL);
    Term *left = check_as(checker, node->subject, type);
    Term *right = check_as(checker, node->value, type);
    if (node->op == OPERATOR_AND)
        return term_new(checker, TERM_IF, type, PARTS(left, right, truth(checker, false)));
    return term_new(checker, TERM_IF, type, PARTS(left, truth(checker, true), right));
}

Term *check_binary(Checker *checker, Node *node, Type *hint) {
    Operator op = node->op;
    if (!node->subject || !node->value)
        return refuse(checker, node->span,
                      "a range needs both of its ends here\nOnly a slice or a table's key can "
                      "leave one out.");
    if (op == OPERATOR_AND && hint == checker->model.army)
        return refuse(checker, node->span,
                      "this takes one army\n"
                      "Do it for each in turn, as in `for army in [guard, levy] { ... }`.");
    if (op == OPERATOR_HAS) return check_has(checker, node);
    if (op == OPERATOR_IN) return check_in(checker, node);
    if (op == OPERATOR_RANGE) return check_range(checker, node);
    if (op == OPERATOR_AND || op == OPERATOR_OR) return check_logic(checker, node);

    Term *left;
    Term *right;
    if (is_comparison(op)) {
        check_is_not_a_count(checker, node);
        check_operands(checker, node, &left, &right);
        return comparison(checker, op, left, right);
    }
    left = check_value(checker, node->subject, hint);
    right = check_value(checker, node->value, right_hint(checker, op, node->value, left->type));
    return arithmetic(checker, op, left, right);
}

Term *check_unary(Checker *checker, Node *node, Type *hint) {
    if (node->op == OPERATOR_NOT && hint == checker->model.modifier)
        return refuse(checker, node->span,
                      "`not` goes before the whole condition\nWrite `not legion has %s`.",
                      excerpt(checker, node->value));
    if (node->op == OPERATOR_NOT)
        return negation(checker, check_as(checker, node->value, BASIC(checker, BOOL)));
    Term *operand = check_value(checker, node->value, hint);
    if (is_error(operand)) return operand;
    if (!is_numeric(operand->type))
        return refuse(checker, node->span, "`%s` cannot go before %s\nIt needs a number.",
                      operator_text(node->op), describe_type(checker, operand->type));
    if (node->op == OPERATOR_PLUS) return operand;
    if (operand->kind == TERM_CONSTANT) return integer(checker, -operand->value);
    if (operand->kind == TERM_NUMBER)
        return fraction_term(checker,
                             (Fraction){-operand->number->numerator, operand->number->denominator});
    return arithmetic(checker, OPERATOR_MINUS, integer(checker, 0), operand);
}
