// The `^` operator.
#include "builtins/builtins.h"
#include "program/operate.h"

#include <inttypes.h>

// Squares the base for each bit of the exponent, and multiplies in the squares whose bits are set.
// The last square is not made, since it could overflow where the result does not.
static Slot power(Heap *heap, Opcode multiply, Slot one, Slot base, uint64_t exponent) {
    Slot result = one;
    bool fits = true;
    for (; exponent > 0 && fits; exponent >>= 1) {
        if (exponent & 1) fits = operate(heap, multiply, result, base, &result);
        if (exponent > 1 && fits) fits = operate(heap, multiply, base, base, &base);
        heap->work += 2;
    }
    if (fits) return result;
    if (multiply == OP_NUMBER_MULTIPLY)
        return heap_fail(heap, FAULT_OVERFLOW,
                         "this power is too large or too fine to hold exactly (overflow)\n"
                         "Work it out in a loop that rounds each time, as in `for year in 1..15 { "
                         "gold = round(gold * 105%%) }`.");
    operation_fail(heap, multiply, 0, 0);
    return 0;
}

Slot builtin_power(Heap *heap, const Slot *args) {
    Slot base = args[0];
    Slot exponent = args[1];
    if (exponent < 0)
        return heap_fail(heap, FAULT_MISTAKE,
                         "a whole number to the power %" PRId64 " is not a whole number\n"
                         "For the fraction, give the base a point, as in `2.0 ^ -3`.",
                         exponent);
    return power(heap, OP_MULTIPLY, 1, base, (uint64_t)exponent);
}

Slot builtin_number_power(Heap *heap, const Slot *args) {
    Slot base = args[0];
    Slot exponent = args[1];
    Slot one = number_new(heap, fraction_whole(1));
    if (exponent >= 0) return power(heap, OP_NUMBER_MULTIPLY, one, base, (uint64_t)exponent);
    Slot reciprocal;
    if (!operate(heap, OP_NUMBER_DIVIDE, one, base, &reciprocal)) {
        operation_fail(heap, OP_NUMBER_DIVIDE, one, base);
        return 0;
    }
    return power(heap, OP_NUMBER_MULTIPLY, one, reciprocal, -(uint64_t)exponent);
}
