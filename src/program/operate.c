#include "program/operate.h"

#include <inttypes.h>

static bool compute_fraction(Opcode op, Fraction a, Fraction b, Fraction *result) {
    switch (op) {
    case OP_NUMBER_ADD: return fraction_add(a, b, result);
    case OP_NUMBER_SUBTRACT: return fraction_subtract(a, b, result);
    case OP_NUMBER_MULTIPLY: return fraction_multiply(a, b, result);
    default: return b.numerator != 0 && fraction_divide(a, b, result);
    }
}

bool operate_on_fractions(Heap *heap, Opcode op, Fraction a, Fraction b, Slot *result) {
    enum { STEPS = 50 };
    assert(opcode_has(op, OP_IS_ON_NUMBERS));
    heap->work += STEPS;
    Fraction value;
    if (!compute_fraction(op, a, b, &value)) return false;
    *result = number_new(heap, value);
    return true;
}

static void explain_missing_item(Heap *heap, int count, Slot position) {
    if (count == 0) {
        heap_fail(heap, FAULT_MISTAKE,
                  "there is no item %" PRId64 ": the list is empty\nCheck its `.count` first.",
                  position);
        return;
    }
    heap_fail(heap, FAULT_MISTAKE,
              "there is no item %" PRId64 " in a list of %d\nIts items are numbered from 1 to %d.",
              position, count, count);
}

void operation_fail(Heap *heap, Opcode op, Slot a, Slot b) {
    bool is_on_numbers = opcode_has(op, OP_IS_ON_NUMBERS);
    bool second_is_zero = is_on_numbers ? number_of(heap, b).numerator == 0 : b == 0;
    if (op == OP_ITEM) {
        explain_missing_item(heap, list_count(a), b);
    } else if (opcode_has(op, OP_DIVIDES) && second_is_zero) {
        heap_fail(heap, FAULT_MISTAKE,
                  "cannot divide by zero\n"
                  "Check the divisor first, or keep it above zero with `max(n, 1)`.");
    } else if (is_on_numbers) {
        heap_fail(heap, FAULT_OVERFLOW,
                  "this fraction is too large or too fine to hold exactly (overflow)\n"
                  "Round it along the way with `round`, `floor` or `ceil`.");
    } else {
        heap_fail(heap, FAULT_OVERFLOW,
                  "this number is too large to hold (overflow)\n"
                  "Whole numbers run to 9,223,372,036,854,775,807 either side of zero.");
    }
}
