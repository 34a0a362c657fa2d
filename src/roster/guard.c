#include "roster/guard.h"

#include <strings.h>

static const char DIGITS[] = "0123456789";

// Excel shows a longer number rounded, and saves what it shows.
enum { LONGEST_NUMBER = 11 };

// A whole number or a decimal that comes back as it went in, in any country.
static bool is_stable_number(const char *text) {
    size_t whole = strspn(text, DIGITS);
    bool has_leading_zero = whole > 1 && text[0] == '0';
    if (whole == 0 || has_leading_zero || strlen(text) > LONGEST_NUMBER) return false;
    if (!text[whole]) return true;
    if (text[whole] != '.' && text[whole] != ',') return false;
    const char *places = text + whole + 1;
    size_t count = strspn(places, DIGITS);
    // Three places would be thousands in half the world.
    return count > 0 && count != 3 && !places[count] && places[count - 1] != '0';
}

static bool is_iso_date(const char *text) {
    return strlen(text) == strlen("2000-01-01") && strspn(text, DIGITS) == 4 && text[4] == '-' &&
           strspn(text + 5, DIGITS) == 2 && text[7] == '-' && strspn(text + 8, DIGITS) == 2;
}

// A word that can be part of a date, a time or an exponent.
static bool is_figure_word(const char *word, size_t length) {
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    static const char *const others[] = {"e", "t", "am", "pm"};
    for (int i = 0; i < LENGTH(months); i++) {
        if (length >= 3 && strncasecmp(word, months[i], length) == 0) return true;
    }
    for (int i = 0; i < LENGTH(others); i++) {
        if (length == strlen(others[i]) && strncasecmp(word, others[i], length) == 0) return true;
    }
    return false;
}

// Whether it could be taken for a number, a sum of money, a date or a time.
static bool looks_like_a_figure(const char *text) {
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (!strpbrk(text, DIGITS)) return false;
    for (const char *at = text; *at;) {
        size_t word = strspn(at, LETTERS);
        if (word > 0 && !is_figure_word(at, word)) return false;
        if (word > 0) {
            at += word;
            continue;
        }
        uint32_t character = text_next(&at);
        bool is_currency = character == '$' || character == 0xA3 || character == 0x20AC;
        bool is_part_of_figure = character < 0x80 && strchr("0123456789 .,:/%()+-", (int)character);
        if (!is_currency && !is_part_of_figure) return false;
    }
    return true;
}

bool spreadsheet_would_change(const char *text) {
    const char *start = text + strspn(text, " \t\r\n");
    bool is_formula = *start && strchr("=+-@", *start);
    if (is_formula || text_among(text, "true false wahr falsch")) return true;
    return looks_like_a_figure(text) && !is_stable_number(text) && !is_iso_date(text);
}

static const char *last_character(const char *text) {
    const char *last = text;
    for (const char *at = text; *at; text_next(&at))
        last = at;
    return last;
}

// Reading trims a cell, so a guard that must keep a space at the end goes on both sides.
static bool needs_closing(const char *text) {
    const char *last = last_character(text);
    return text_space(last) || *last == '\'';
}

// A text that merely looks guarded needs a guard too, which is why its own `'`s are looked past.
static bool needs_guard(const char *text) {
    const char *inner = text + strspn(text, "'");
    const char *last = last_character(text);
    bool has_outer_space = text_space(inner) || text_space(last);
    bool looks_closed = text[0] == '\'' && *last == '\'';
    return has_outer_space || looks_closed || text_equal(inner, CELL_NOTHING) ||
           spreadsheet_would_change(inner);
}

const char *cell_guarded(Arena *arena, const char *text) {
    if (!needs_guard(text)) return text_clone(arena, text);
    return text_format(arena, "'%s%s", text, needs_closing(text) ? "'" : "");
}

const char *cell_unguarded(Arena *arena, const char *text) {
    if (text[0] != '\'') return text;
    int length = text_length(text);
    bool is_closed = length > 2 && text[length - 1] == '\'';
    if (!is_closed) return needs_guard(text + 1) ? text + 1 : text;
    const char *inner = text_copy(arena, text + 1, length - 2);
    return needs_guard(inner) && needs_closing(inner) ? inner : text;
}
