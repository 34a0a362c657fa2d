// What the arithmetic and list opcodes compute. The VM and the constant folder both call this, so
// they cannot differ; with a constant opcode it compiles to that one case.
#pragma once

#include "base/limits.h"
#include "program/heap.h"
#include "program/opcodes.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// The general case of arithmetic on Numbers.
bool operate_on_fractions(Heap *heap, Opcode op, Fraction a, Fraction b, Slot *result);
// Explains why `operate` was false.
void operation_fail(Heap *heap, Opcode op, Slot a, Slot b);

ALWAYS_INLINE bool divide(Slot a, Slot b, Slot *quotient, Slot *remainder) {
    if (b == 0) return false;
    if (b == -1) {
        *remainder = 0;
        return !__builtin_sub_overflow(0, a, quotient);
    }
    // Most figures are small, and a narrow division is quicker.
    bool narrow = (uint64_t)(a | b) <= UINT32_MAX;
    Slot whole = narrow ? (uint32_t)a / (uint32_t)b : a / b;
    Slot rest = a - whole * b;
    // C rounds toward zero, and Fray rounds down.
    bool adjust = rest != 0 && (rest ^ b) < 0;
    *quotient = whole - adjust;
    *remainder = adjust ? rest + b : rest;
    return true;
}

// Unboxed Numbers are small enough that nothing here can overflow.
ALWAYS_INLINE bool operate_on_numbers(Heap *heap, Opcode op, Slot left, Slot right, Slot *result) {
    Fraction a = number_of(heap, left);
    Fraction b = number_of(heap, right);
    if (number_is_boxed(left | right) || (op == OP_NUMBER_DIVIDE && b.numerator <= 0))
        return operate_on_fractions(heap, op, a, b, result);
    Fraction value = {a.numerator * b.denominator, a.denominator * b.denominator};
    if (op == OP_NUMBER_SUBTRACT) b.numerator = -b.numerator;
    if (op == OP_NUMBER_ADD || op == OP_NUMBER_SUBTRACT) {
        if (a.denominator == b.denominator)
            value = (Fraction){a.numerator + b.numerator, a.denominator};
        else
            value.numerator += b.numerator * a.denominator;
    }
    if (op == OP_NUMBER_MULTIPLY) value.numerator = a.numerator * b.numerator;
    if (op == OP_NUMBER_DIVIDE) value.denominator = a.denominator * b.numerator;
    *result = number_new(heap, value);
    return true;
}

ALWAYS_INLINE bool operate(Heap *heap, Opcode op, Slot a, Slot b, Slot *result) {
    Slot unused;
    switch (op) {
    case OP_ADD: return !__builtin_add_overflow(a, b, result);
    case OP_SUBTRACT: return !__builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY: return !__builtin_mul_overflow(a, b, result);
    case OP_DIVIDE: return divide(a, b, result, &unused);
    case OP_MODULO: // Dividing the lowest Int by -1 overflows, but its remainder is a plain 0.
        return divide(a, b, &unused, result) || b == -1;
    case OP_MINIMUM: *result = MIN(a, b); return true;
    case OP_MAXIMUM: *result = MAX(a, b); return true;
    case OP_COUNT: *result = list_count(a); return true;
    case OP_ITEM:
        // As an unsigned number, a position below 1 is too large as well.
        if ((uint64_t)b - 1 >= (uint32_t)list_count(a)) return false;
        *result = list_items(heap, a)[b - 1];
        return true;
    case OP_FLOOR: *result = fraction_floor(number_of(heap, a)); return true;
    case OP_CEIL: *result = fraction_ceil(number_of(heap, a)); return true;
    case OP_ROUND: *result = fraction_round(number_of(heap, a)); return true;
    case OP_NUMBER_COMPARE:
        *result = fraction_compare(number_of(heap, a), number_of(heap, b));
        return true;
    case OP_TO_NUMBER: *result = number_new(heap, fraction_whole(a)); return true;
    case OP_RATIO:
        if (b <= 0)
            return operate_on_fractions(heap, OP_NUMBER_DIVIDE, fraction_whole(a),
                                        fraction_whole(b), result);
        *result = number_new(heap, (Fraction){a, b});
        return true;
    default: return operate_on_numbers(heap, op, a, b, result);
    }
}

ALWAYS_INLINE bool jump_taken(Opcode op, Slot a, Slot b) {
    switch (op) {
    case OP_JUMP_EQUAL: return a == b;
    case OP_JUMP_UNEQUAL: return a != b;
    case OP_JUMP_LESS: return a < b;
    default: assert(op == OP_JUMP_NOT_LESS); return a >= b;
    }
}

// Gives 0, with a fault, if the list would be too long.
ALWAYS_INLINE Slot list_append(Heap *heap, Slot list, SlotKind kind, Slot item) {
    if (list_count(list) >= MAX_LIST_ITEMS && !list_fits(heap, kind, list_count(list) + 1))
        return 0;
    Slot longer = list_extend(heap, list, kind, 1);
    list_items(heap, longer)[list_count(list)] = item;
    return longer;
}
