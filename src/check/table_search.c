#include "check/table_search.h"

#include "check/operators.h"
#include "check/terms.h"

#include <stdlib.h>

// ---- Row by row ----

static Term *bound_test(Checker *checker, Term *argument, Operator op, Fraction bound) {
    Term *limit = argument->type->kind == TYPE_NUMBER
                      ? fraction_term(checker, bound)
                      : constant(checker, argument->type, bound.numerator);
    return comparison(checker, op, argument, limit);
}

static Term *key_test(Checker *checker, Term *argument, Key key) {
    if (key.text)
        return comparison(checker, OPERATOR_EQUAL, argument, text_term(checker, key.text));
    bool is_one_value = key.has_least && key.has_most && fraction_compare(key.least, key.most) == 0;
    if (is_one_value) return bound_test(checker, argument, OPERATOR_EQUAL, key.most);
    Term *test = truth(checker, true);
    if (key.has_most)
        test = both(checker, bound_test(checker, argument, OPERATOR_AT_MOST, key.most), test);
    if (key.has_least)
        test = both(checker, bound_test(checker, argument, OPERATOR_AT_LEAST, key.least), test);
    return test;
}

static Term *row_test(Checker *checker, const Row *row) {
    const Function *function = checker->scope->function;
    Term *test = truth(checker, true);
    for (int i = function->parameters.count - 1; i >= 0; i--) {
        Term *argument = read_local(checker, function->parameters.items[i]);
        test = both(checker, key_test(checker, argument, row->keys[i]), test);
    }
    return test;
}

static Term *search_in_order(Checker *checker, const RowList *rows, Term **values,
                             Term *otherwise) {
    Terms steps = {0};
    for (int i = 0; i < rows->count; i++) {
        Term *test = row_test(checker, &rows->items[i]);
        Term *give = term_new(checker, TERM_RETURN, BASIC(checker, NEVER), PARTS(values[i]));
        add_step(checker, &steps, when(checker, test, give));
    }
    return sequence(checker, &steps, otherwise);
}

// ---- By halves ----
//
// With one key that is a whole number, the ends of the rows cut the number line into intervals. All
// the values of an interval hit the same row, so a binary search among the intervals' starts finds
// it.

enum { NO_ROW = -1 };

typedef struct {
    int64_t start; // It runs up to the start of the next.
    int row;
} Interval;

typedef VEC(Interval) Intervals;

static int by_start(const void *a, const void *b) {
    return ORDER(((const Interval *)a)->start, ((const Interval *)b)->start);
}

static int first_row_at(const RowList *rows, int64_t value) {
    for (int i = 0; i < rows->count; i++) {
        const Key *key = rows->items[i].keys;
        bool is_below = key->has_least && value < key->least.numerator;
        bool is_above = key->has_most && value > key->most.numerator;
        if (!is_below && !is_above) return i;
    }
    return NO_ROW;
}

static Intervals intervals_of(Arena *arena, const RowList *rows, const Type *type) {
    bool is_enum = type->kind == TYPE_ENUM;
    int64_t lowest = is_enum ? 1 : INT64_MIN;
    int64_t highest = is_enum ? type->members.count : INT64_MAX;
    Intervals cuts = {0};
    PUSH(arena, cuts, {.start = lowest});
    EACH (row, *rows) {
        const Key *key = row->keys;
        if (key->has_least) PUSH(arena, cuts, {.start = key->least.numerator});
        if (key->has_most && key->most.numerator < highest)
            PUSH(arena, cuts, {.start = key->most.numerator + 1});
    }
    SORT(cuts, by_start);

    Intervals intervals = {0};
    EACH (cut, cuts) {
        int row = first_row_at(rows, cut->start);
        bool continues_the_last = intervals.count > 0 && LAST(intervals).row == row;
        if (!continues_the_last) PUSH(arena, intervals, {cut->start, row});
    }
    return intervals;
}

static Term *bisect(Checker *checker, Term *argument, const Interval *intervals, int count,
                    Term **values, Term *otherwise) {
    const Interval *first = &intervals[0];
    if (count == 1) return first->row == NO_ROW ? otherwise : values[first->row];

    // Values with no row are dealt with first, which leaves the rest in a shape that the optimiser
    // can make into one lookup.
    int half = count / 2;
    if (first->row == NO_ROW)
        half = 1;
    else if (intervals[count - 1].row == NO_ROW)
        half = count - 1;
    Term *is_lower =
        compare(checker, OP_JUMP_LESS, argument, integer(checker, intervals[half].start));
    Term *lower = bisect(checker, argument, intervals, half, values, otherwise);
    Term *upper = bisect(checker, argument, intervals + half, count - half, values, otherwise);
    return choice(checker, is_lower, lower, upper);
}

// Each interval gets its own copy of its row's code. NULL if those would cost more than they save.
static Term *search_by_halves(Checker *checker, const RowList *rows, Term *argument, Term **values,
                              Term *otherwise) {
    enum { SPARE_COPIES = 4 };
    Intervals intervals = intervals_of(checker->arena, rows, argument->type);
    int copies = 0;
    EACH (interval, intervals) {
        if (interval->row == NO_ROW || !is_constant_term(values[interval->row])) copies++;
    }
    if (copies > rows->count + SPARE_COPIES) return NULL;
    return bisect(checker, argument, intervals.items, intervals.count, values, otherwise);
}

Term *search_rows(Checker *checker, const RowList *rows, Term **values, Term *otherwise) {
    const Function *function = checker->scope->function;
    Local *key = function->parameters.items[0];
    if (function->parameters.count == 1 && slot_kind(key->type) == SLOT_PLAIN) {
        Term *search = search_by_halves(checker, rows, read_local(checker, key), values, otherwise);
        if (search) return search;
    }
    return search_in_order(checker, rows, values, otherwise);
}
