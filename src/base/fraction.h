// Exact numbers. A Fraction's denominator is positive, but it is put in lowest terms only when it
// would otherwise not fit, or when asked: most arithmetic and every comparison then needs no gcd.
#pragma once

#include "base/text.h"

typedef __int128 Wide;

typedef struct {
    int64_t numerator, denominator;
} Fraction;

static inline Fraction fraction_whole(int64_t value) { return (Fraction){value, 1}; }

// These are false when the result does not fit. No denominator may be zero.
bool fraction_make(Wide numerator, Wide denominator, Fraction *result);
bool fraction_add(Fraction a, Fraction b, Fraction *result);
bool fraction_subtract(Fraction a, Fraction b, Fraction *result);
bool fraction_multiply(Fraction a, Fraction b, Fraction *result);
bool fraction_divide(Fraction a, Fraction b, Fraction *result);

Fraction fraction_reduce(Fraction value);

static inline int fraction_compare(Fraction a, Fraction b) {
    return ORDER((Wide)a.numerator * b.denominator, (Wide)b.numerator * a.denominator);
}

static inline int64_t fraction_floor(Fraction value) {
    return value.numerator / value.denominator - (value.numerator % value.denominator < 0);
}

static inline int64_t fraction_ceil(Fraction value) {
    return value.numerator / value.denominator + (value.numerator % value.denominator > 0);
}

// Halves go away from zero.
int64_t fraction_round(Fraction value);

// Reads digits with an optional decimal point, skipping underscores. False if it does not fit.
bool fraction_parse(const char *digits, int length, Fraction *result);
// For people: a decimal, exact if nine places will do, and otherwise rounded to four.
void fraction_show(Buffer *buffer, Fraction value);
// For reading back: a decimal if that is exact, and otherwise "1/3".
void fraction_write(Buffer *buffer, Fraction value);
