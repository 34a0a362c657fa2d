#include "rules/war_machine.h"

static Wide times_rounded_up(Fraction value, int64_t factor) {
    Wide product = (Wide)value.numerator * factor;
    // Dividing 128 bits is slow, so it is kept for products that need it.
    if (product == (int64_t)product)
        return fraction_ceil((Fraction){(int64_t)product, value.denominator});
    return product / value.denominator + (product % value.denominator > 0);
}

int64_t casualty_count(int64_t troops, Fraction share) {
    if (share.numerator <= 0) return 0;
    if (share.numerator >= share.denominator) return troops;
    return (int64_t)times_rounded_up(share, troops);
}

bool weighted_mean(Fraction a, int64_t a_troops, Fraction b, int64_t b_troops, int64_t scale,
                   Fraction *mean) {
    if (fraction_compare(a, b) == 0 || b_troops <= 0 || a_troops <= 0) {
        *mean = a_troops <= 0 && b_troops > 0 ? b : a;
        return true;
    }
    // The mean is a + (b - a) * weight, which keeps the figures along the way small.
    Fraction weight;
    Fraction gap;
    Fraction shift;
    Fraction exact;
    Fraction scaled;
    if (!fraction_make(b_troops, (Wide)a_troops + b_troops, &weight) ||
        !fraction_subtract(b, a, &gap) || !fraction_multiply(gap, weight, &shift) ||
        !fraction_add(a, shift, &exact) ||
        !fraction_multiply(exact, fraction_whole(scale), &scaled))
        return false;
    // Whole figures follow the book, where fractions round up.
    *mean = (Fraction){scale == 1 ? fraction_ceil(scaled) : fraction_round(scaled), scale};
    return true;
}
