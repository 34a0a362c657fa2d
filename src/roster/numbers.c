#include "roster/numbers.h"

#include "roster/guard.h"

#include <stdlib.h>

enum { MOST_MARKS = 32, LARGEST_EXPONENT = 30 };

// A run of digits, and the marks between them. Every mark that can only part thousands is kept as a
// space.
typedef struct {
    Buffer digits;
    char marks[MOST_MARKS];
    int digits_before[MOST_MARKS];
    int mark_count;
} Figure;

// A cell taken apart: `-1,5E+02`, `25 %` or `100/300`.
typedef struct {
    bool negative, is_percentage, has_exponent, has_divisor;
    Figure figure, divisor;
    long exponent;
} Parts;

static bool scan_figure(Arena *arena, const char *text, Figure *figure) {
    enum { FULL_WIDTH_OFFSET = 0xFF01 - '!' };
    *figure = (Figure){.digits.arena = arena};
    for (const char *at = text_trim(arena, text); *at;) {
        bool is_space = text_space(at);
        uint32_t character = text_next(&at);
        if (character >= 0xFF01 && character <= 0xFF5E) character -= FULL_WIDTH_OFFSET;
        if (character >= '0' && character <= '9') {
            buffer_bytes(&figure->digits, &(char){(char)character}, 1);
            continue;
        }
        bool may_be_decimal = character == ',' || character == '.';
        bool parts_thousands =
            is_space || character == '_' || character == '\'' || character == 0x2019;
        if (figure->mark_count == MOST_MARKS || !(may_be_decimal || parts_thousands)) return false;
        figure->marks[figure->mark_count] = (char)(may_be_decimal ? character : ' ');
        figure->digits_before[figure->mark_count++] = figure->digits.count;
    }
    return figure->digits.count > 0;
}

static bool take_apart(Arena *arena, const char *text, Parts *parts) {
    *parts = (Parts){.negative = text[0] == '-' || text_starts(text, "\u2212"),
                     .is_percentage = text_ends(text, "%")};
    if (parts->negative || text[0] == '+') text_next(&text);
    if (parts->is_percentage) text = text_copy(arena, text, text_length(text) - 1);

    const char *rest = text + strcspn(text, "/eE");
    parts->has_divisor = *rest == '/';
    parts->has_exponent = *rest && !parts->has_divisor;
    if (parts->has_divisor &&
        (parts->is_percentage || !scan_figure(arena, rest + 1, &parts->divisor)))
        return false;
    if (parts->has_exponent) {
        char *end;
        parts->exponent = strtol(rest + 1, &end, 10);
        if (end == rest + 1 || *end || parts->exponent > LARGEST_EXPONENT ||
            parts->exponent < -LARGEST_EXPONENT)
            return false;
    }
    return scan_figure(arena, text_copy(arena, text, (int)(rest - text)), &parts->figure);
}

// ---- What the last mark means ----

static char last_mark(const Figure *figure) {
    return (char)(figure->mark_count ? figure->marks[figure->mark_count - 1] : ' ');
}

// As in `1.500`, but not `0.500`, `1234.500` or `1.50`.
static bool could_be_either(const Figure *figure) {
    if (figure->mark_count != 1 || last_mark(figure) == ' ') return false;
    int before = figure->digits_before[0];
    return figure->digits.count - before == 3 && before >= 1 && before <= 3 &&
           figure->digits.items[0] != '0';
}

typedef enum { MARK_THOUSANDS, MARK_DECIMAL, MARK_UNCLEAR } Meaning;

static Meaning meaning_in_whole_column(char mark, NumberStyle style) {
    bool uses_comma = style.shown == SHOWS_COMMA || (style.semicolons && !style.shown);
    return mark == ',' || uses_comma ? MARK_THOUSANDS : MARK_UNCLEAR;
}

static Meaning meaning_by_style(const Figure *figure, NumberStyle style) {
    // Nobody writes a decimal with a needless 0 unless a cell's format does, so that is more likely
    // a round thousand.
    bool ends_in_zero = LAST(figure->digits) == '0';
    if (last_mark(figure) == ',') {
        if (style.shown == SHOWS_POINT) return MARK_THOUSANDS;
        if (style.shown == SHOWS_COMMA) return MARK_DECIMAL;
        return style.semicolons && !style.shown && !ends_in_zero ? MARK_DECIMAL : MARK_UNCLEAR;
    }
    if (style.shown == SHOWS_POINT) return MARK_DECIMAL;
    if (style.shown == SHOWS_COMMA) return style.semicolons ? MARK_THOUSANDS : MARK_UNCLEAR;
    if (!style.semicolons) return MARK_DECIMAL;
    return style.may_be_from_0_1 && !ends_in_zero ? MARK_DECIMAL : MARK_UNCLEAR;
}

// For a figure that could not be either.
static Meaning plain_meaning(const Figure *figure) {
    bool is_repeated = figure->mark_count > 1 && last_mark(figure) == figure->marks[0];
    return last_mark(figure) == ' ' || is_repeated ? MARK_THOUSANDS : MARK_DECIMAL;
}

static Meaning meaning_of(const Parts *parts, const Figure *figure, NumberStyle style, bool whole) {
    if (!could_be_either(figure)) return plain_meaning(figure);
    if (parts->is_percentage || parts->has_exponent) return MARK_DECIMAL;
    if (whole || parts->has_divisor) return meaning_in_whole_column(last_mark(figure), style);
    return meaning_by_style(figure, style);
}

// ---- Reading ----

static Reading read_figure(const Figure *figure, Meaning meaning, Fraction *value) {
    if (meaning == MARK_UNCLEAR) return NUMBER_AMBIGUOUS;
    int thousands_marks = figure->mark_count - (meaning == MARK_DECIMAL);
    int point =
        meaning == MARK_DECIMAL ? figure->digits_before[thousands_marks] : figure->digits.count;
    for (int i = 0; i < thousands_marks; i++) {
        int group_end = i + 1 < thousands_marks ? figure->digits_before[i + 1] : point;
        bool starts_well = figure->digits_before[0] >= 1 && figure->digits_before[0] <= 3;
        if (!starts_well || figure->marks[i] != figure->marks[0] ||
            group_end - figure->digits_before[i] != 3)
            return NUMBER_WRONG;
    }
    const char *digits = figure->digits.items;
    const char *plain = text_format(figure->digits.arena, "%.*s.%s", point, digits, digits + point);
    return fraction_parse(plain, text_length(plain), value) ? NUMBER_READ : NUMBER_WRONG;
}

static bool scale_by_ten(Fraction *value, long power) {
    bool fits = true;
    for (; power > 0 && fits; power--)
        fits = fraction_multiply(*value, fraction_whole(10), value);
    for (; power < 0 && fits; power++)
        fits = fraction_divide(*value, fraction_whole(10), value);
    return fits;
}

Reading read_number(Arena *arena, const char *text, NumberStyle style, bool whole,
                    Fraction *value) {
    Parts parts;
    if (!take_apart(arena, text, &parts)) return NUMBER_WRONG;
    Fraction divisor = fraction_whole(parts.is_percentage ? 100 : 1);
    Reading reading =
        read_figure(&parts.figure, meaning_of(&parts, &parts.figure, style, whole), value);
    if (reading == NUMBER_READ && parts.has_divisor)
        reading =
            read_figure(&parts.divisor, meaning_of(&parts, &parts.divisor, style, whole), &divisor);
    if (reading != NUMBER_READ) return reading;
    if (divisor.numerator == 0 || !fraction_divide(*value, divisor, value) ||
        !scale_by_ten(value, parts.exponent))
        return NUMBER_WRONG;
    if (parts.negative) value->numerator = -value->numerator;
    *value = fraction_reduce(*value);
    return NUMBER_READ;
}

unsigned mark_shown_by(Arena *arena, const char *text, NumberStyle style, bool whole) {
    Parts parts;
    if (!strpbrk(text, ".,") || !take_apart(arena, text, &parts) || last_mark(&parts.figure) == ' ')
        return 0;
    const Figure *figure = &parts.figure;
    bool is_in_doubt =
        could_be_either(figure) && !whole && !parts.is_percentage && !parts.has_exponent;
    if (is_in_doubt) return 0;
    Meaning meaning =
        meaning_of(&parts, figure, (NumberStyle){.semicolons = style.semicolons}, whole);
    if (meaning == MARK_UNCLEAR) return 0;
    // Whichever mark parts thousands, the other is the decimal one.
    bool comma_is_decimal = (last_mark(figure) == ',') == (meaning == MARK_DECIMAL);
    return comma_is_decimal ? SHOWS_COMMA : SHOWS_POINT;
}

bool is_portable_number(Arena *arena, const char *text) {
    Parts parts;
    if (!take_apart(arena, text, &parts) || parts.has_exponent) return false;
    const Figure *figure = &parts.figure;
    bool has_decimals = figure->mark_count > 0 && plain_meaning(figure) == MARK_DECIMAL;
    int places =
        has_decimals ? figure->digits.count - figure->digits_before[figure->mark_count - 1] : 0;
    // A spreadsheet shows a percentage to two places, and saves what it shows.
    if (parts.is_percentage && places > 2) return false;
    // One that has the other decimal mark takes any three places for thousands, even in 0.125.
    if (places == 3) return false;
    return !could_be_either(figure) && !could_be_either(&parts.divisor);
}

Fraction sum_of_column(Arena *arena, const FrayRow *rows, int count, int column, NumberStyle style,
                       bool whole) {
    Fraction sum = fraction_whole(0);
    for (int i = 0; i < count; i++) {
        if (column >= rows[i].count) continue;
        const char *text = cell_unguarded(arena, text_trim(arena, rows[i].cells[column]));
        Fraction value;
        if (read_number(arena, text, style, whole, &value) == NUMBER_READ)
            fraction_add(sum, value, &sum);
    }
    return sum;
}

// ---- Writing ----

void write_number(Buffer *cell, Fraction number, NumberStyle style, bool as_percentage) {
    Fraction reduced = fraction_reduce(number);
    Fraction percent;
    // A percentage is kept to two places, so it must be a whole number of ten-thousandths.
    as_percentage = as_percentage && 10000 % reduced.denominator == 0 &&
                    fraction_multiply(reduced, fraction_whole(100), &percent);
    int start = cell->count;
    fraction_write(cell, as_percentage ? percent : reduced);
    if (as_percentage) buffer_add(cell, "%");

    char *point = strchr(cell->items + start, '.');
    if (!point) return;
    bool uses_comma =
        style.shown == SHOWS_COMMA || (style.semicolons && style.shown != SHOWS_POINT);
    if (uses_comma) *point = ',';
    // A fourth place shows that the mark is no mark of thousands.
    if (!is_portable_number(cell->arena, cell->items + start)) buffer_add(cell, "0");
}
