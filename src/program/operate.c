#include "program/operate.h"

#include <inttypes.h>

bool operate_on_fractions(Heap *heap, Opcode op, Fraction a, Fraction b, Slot *result) {
    Fraction value;
    bool fits = op == OP_NUMBER_ADD        ? fraction_add(a, b, &value)
                : op == OP_NUMBER_SUBTRACT ? fraction_subtract(a, b, &value)
                : op == OP_NUMBER_MULTIPLY ? fraction_multiply(a, b, &value)
                                           : b.numerator != 0 && fraction_divide(a, b, &value);
    heap->work += 50;
    if (fits) *result = number_new(heap, value);
    return fits;
}

void operation_fail(Heap *heap, Opcode op, Slot a, Slot b) {
    bool divides = op == OP_DIVIDE || op == OP_MODULO || op == OP_RATIO;
    if ((divides && b == 0) || (op == OP_NUMBER_DIVIDE && number_of(heap, b).numerator == 0)) {
        heap_fail(heap, "cannot divide by zero\nCheck the divisor first, or keep it above zero with `max(n, 1)`.");
    } else if (op == OP_ITEM && list_count(a) == 0) {
        heap_fail(heap, "there is no item %" PRId64 ": the list is empty\nCheck its `.count` first.", b);
    } else if (op == OP_ITEM) {
        heap_fail(heap, "there is no item %" PRId64 " in a list of %d\nIts items are numbered from 1 to %d.", b,
                  list_count(a), list_count(a));
    } else if (op >= OP_NUMBER_ADD && op <= OP_NUMBER_DIVIDE) {
        heap->overflowed = true;
        heap_fail(heap, "this fraction is too large or too fine to hold exactly (overflow)\n"
                        "Round it along the way with `round`, `floor` or `ceil`.");
    } else {
        heap->overflowed = true;
        heap_fail(heap, "this number is too large to hold (overflow)\nWhole numbers run to 9,223,372,036,854,775,807 "
                        "either side of zero.");
    }
}
