#include "base/fraction.h"

#include <inttypes.h>

static bool fits(Wide value) { return value == (int64_t)value; }

static Wide gcd(Wide a, Wide b) {
    while (b != 0) {
        Wide rest = fits(a) && fits(b) && b != -1 ? (int64_t)a % (int64_t)b : a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}

bool fraction_make(Wide numerator, Wide denominator, Fraction *result) {
    if (denominator < 0) {
        numerator = -numerator;
        denominator = -denominator;
    }
    if (!fits(numerator) || !fits(denominator)) {
        Wide common = gcd(numerator, denominator);
        numerator /= common;
        denominator /= common;
    }
    *result = (Fraction){(int64_t)numerator, (int64_t)denominator};
    return fits(numerator) && fits(denominator);
}

static bool combine(Fraction a, Fraction b, int sign, Fraction *result) {
    if (a.denominator == b.denominator)
        return fraction_make(a.numerator + (Wide)sign * b.numerator, a.denominator, result);
    return fraction_make((Wide)a.numerator * b.denominator +
                             (Wide)sign * b.numerator * a.denominator,
                         (Wide)a.denominator * b.denominator, result);
}

bool fraction_add(Fraction a, Fraction b, Fraction *result) { return combine(a, b, 1, result); }
bool fraction_subtract(Fraction a, Fraction b, Fraction *result) {
    return combine(a, b, -1, result);
}

bool fraction_multiply(Fraction a, Fraction b, Fraction *result) {
    return fraction_make((Wide)a.numerator * b.numerator, (Wide)a.denominator * b.denominator,
                         result);
}

bool fraction_divide(Fraction a, Fraction b, Fraction *result) {
    return fraction_make((Wide)a.numerator * b.denominator, (Wide)a.denominator * b.numerator,
                         result);
}

Fraction fraction_reduce(Fraction value) {
    int64_t common = (int64_t)gcd(value.numerator, value.denominator);
    return (Fraction){value.numerator / common, value.denominator / common};
}

int64_t fraction_round(Fraction value) {
    Wide twice_rest = 2 * (Wide)(value.numerator % value.denominator);
    return value.numerator / value.denominator + (twice_rest >= value.denominator) -
           (-twice_rest >= value.denominator);
}

bool fraction_parse(const char *digits, int length, Fraction *result) {
    const Wide too_large = (Wide)1 << 120;
    Wide numerator = 0;
    Wide denominator = 1;
    bool past_point = false;
    for (int i = 0; i < length; i++) {
        past_point |= digits[i] == '.';
        if (!is_digit(digits[i])) continue;
        numerator = numerator * 10 + (digits[i] - '0');
        if (past_point) denominator *= 10;
        if (numerator > too_large || denominator > too_large) return false;
    }
    return fraction_make(numerator, denominator, result);
}

enum { BILLION = 1000000000 };

static bool is_short_decimal(Fraction value) {
    return (Wide)value.numerator * BILLION % value.denominator == 0;
}

void fraction_show(Buffer *buffer, Fraction value) {
    Wide size = value.numerator < 0 ? -(Wide)value.numerator : value.numerator;
    // Four places would show a tiny value as 0.
    bool tiny = size * 1000 < value.denominator;
    int places = is_short_decimal(value) || tiny ? 9 : 4;
    int scale = places == 9 ? BILLION : 10000;
    Wide scaled = (2 * size * scale + value.denominator) / (2 * (Wide)value.denominator);
    buffer_format(buffer, "%s%" PRIu64, value.numerator < 0 ? "-" : "", (uint64_t)(scaled / scale));
    if (scaled % scale == 0) return;
    buffer_format(buffer, ".%0*d", places, (int)(scaled % scale));
    while (LAST(*buffer) == '0')
        buffer_truncate(buffer, buffer->count - 1);
}

void fraction_write(Buffer *buffer, Fraction value) {
    Fraction reduced = fraction_reduce(value);
    if (is_short_decimal(value))
        fraction_show(buffer, value);
    else
        buffer_format(buffer, "%" PRId64 "/%" PRId64, reduced.numerator, reduced.denominator);
}
