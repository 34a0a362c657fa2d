#include "report/figures.h"

#include "odds/tally.h"

#include <math.h>
#include <stdlib.h>

static const char *value_text(Page *page, const FrayValue *value) {
    if (value->kind == FRAY_INT) return text_grouped(&page->scratch, value->numerator);
    return *value->shown ? value->shown : "(empty)";
}

// The least value that so large a share of the outcomes is at or below, allowing for rounding.
static const FrayValue *quantile(const FrayDistribution *report, double share) {
    int last = report->outcome_count - 1;
    for (int i = 0; i < last; i++) {
        share -= report->outcomes[i].probability;
        if (share <= 1e-12) return &report->outcomes[i].value;
    }
    return &report->outcomes[last].value;
}

const char *usual_range(Page *page, const FrayDistribution *report) {
    const FrayValue *low = quantile(report, 0.1);
    const FrayValue *high = quantile(report, 0.9);
    return low == high ? value_text(page, low)
                       : text_format(&page->scratch, "%s to %s", value_text(page, low),
                                     value_text(page, high));
}

const char *decimal_text(Page *page, double value, bool with_sign) {
    const char *sign = with_sign && value > 0 ? "+" : "";
    if (fabs(value) < 1e-10) return "0";
    if (fabs(value) >= 1e15) return text_format(&page->scratch, "%s%.3g", sign, value);
    if (fabs(value) < 0.1)
        return text_format(&page->scratch, "%s%.*f", sign, 1 - (int)floor(log10(fabs(value))),
                           value);
    if (fabs(value) >= 1000)
        return text_format(&page->scratch, "%s%s", sign,
                           text_grouped(&page->scratch, llround(value)));
    return text_format(&page->scratch, "%s%.2f", sign, value);
}

const char *percent_text(Page *page, const FrayResult *result, Figure chance) {
    bool known_whole = result->exact && result->unresolved == 0;
    if (!chance.known) return "";
    if (chance.value <= 0 && known_whole) return "0%";
    if (chance.certain && known_whole) return "100%";
    if (chance.value < 0.00005) return "<0.01%";
    return chance.value >= 0.99995 ? ">99.99%"
                                   : text_format(&page->scratch, "%.2f%%", 100 * chance.value);
}

typedef struct {
    FrayValue *value; // A copy.
    double weight;
} Seen;

// Texts have no order of their own, so the likeliest comes first.
static int by_value(const void *left, const void *right) {
    const Seen *a = left;
    const Seen *b = right;
    bool both_texts = a->value->kind == FRAY_STRING && b->value->kind == FRAY_STRING;
    if (both_texts && fabs(a->weight - b->weight) > 1e-12) return ORDER(b->weight, a->weight);
    return value_order(a->value, b->value);
}

static const char *bound_text(Page *page, double bound, bool whole) {
    return whole && fabs(bound) < 1e18 ? text_grouped(&page->scratch, llround(bound))
                                       : text_format(&page->scratch, "%.6g", bound);
}

// How many of the values, going from `from` by `step`, make up a tail too thin to draw.
static int tail_length(const Seen *from, int step, int most, double total) {
    int length = 0;
    double weight = from->weight;
    while (length < most && weight < 0.0005 * total) {
        length++;
        from += step;
        weight += from->weight;
    }
    return length;
}

// The least of 1, 2, 5, 10, 20 and so on that covers the span in few enough ranges. Three are kept
// in hand, for the two tails and for the rounding of the ends.
static double round_width(double low, double high, bool whole, int most) {
    static const double growth[] = {2, 2.5, 2};
    double width = whole ? 1 : 1e-9;
    double finest = fabs(high) * 1e-14; // A double cannot tell narrower ranges apart.
    for (int step = 0; (high - low) / width > most - 3 || width < finest; step++)
        width *= growth[step % LENGTH(growth)];
    return width;
}

// For the values from `from` up to, and not including, `to`.
static const char *range_label(Page *page, double from, double to, bool whole) {
    const char *start = bound_text(page, from, whole);
    if (!whole)
        return text_format(&page->scratch, "%s to under %s", start, bound_text(page, to, whole));
    if (from >= to - 1) return start;
    return text_format(&page->scratch, "%s to %s", start, bound_text(page, to - 1, whole));
}

// Ranges of a round width cover all but the thinnest tails, and each tail has a row of its own.
static Bins ranges(Page *page, const Seen *seen, int count, double total, int most) {
    Arena *scratch = &page->scratch;
    bool whole = true;
    for (int i = 0; i < count; i++)
        whole &= seen[i].value->kind == FRAY_INT;
    int first = tail_length(seen, 1, count - 1, total);
    int last = count - 1 - tail_length(&seen[count - 1], -1, count - 1 - first, total);
    double low = value_size(seen[first].value);
    double high = value_size(seen[last].value);
    double least = value_size(seen[0].value);
    double greatest = value_size(seen[count - 1].value);

    // These two count in widths.
    double width = round_width(low, high, whole, most);
    double start = floor(low / width);
    double end = floor(high / width) + 1;

    Bins bins = {0};
    if (least < start * width) {
        const char *label =
            text_format(scratch, "under %s", bound_text(page, start * width, whole));
        PUSH(scratch, bins, {label, .low = -INFINITY, .high = start * width});
    }
    for (int i = 0; i < (int)(end - start); i++) {
        double from = (start + i) * width;
        double to = (start + i + 1) * width;
        const char *label = range_label(page, whole ? MAX(from, least) : from, to, whole);
        PUSH(scratch, bins, {label, .low = from, .high = to});
    }
    if (greatest >= end * width) {
        const char *label =
            text_format(scratch, "%s or more", bound_text(page, end * width, whole));
        PUSH(scratch, bins, {label, .low = end * width, .high = INFINITY});
    }
    return bins;
}

// Bytes that are the same for two values only if the values are.
static void write_key(Buffer *key, const FrayValue *value) {
    const int64_t head[] = {value->kind, value->numerator, value->denominator};
    buffer_truncate(key, 0);
    buffer_bytes(key, (const char *)head, sizeof head);
    buffer_bytes(key, value->text, text_length(value->text) + 1);
    buffer_add(key, value_identity(value));
}

Bins choose_bins(Page *page, const FrayDistribution *const *reports, int count, int most) {
    Map keys = {0};
    VEC(Seen) seen = {0};
    bool numeric = true;
    double total = 0;
    Buffer key = {.arena = &page->scratch};
    for (int i = 0; i < count; i++) {
        for (int k = 0; reports[i] && k < reports[i]->outcome_count; k++) {
            const FrayOutcome *outcome = &reports[i]->outcomes[k];
            write_key(&key, &outcome->value);
            int number = map_intern(&page->scratch, &keys, key.items, key.count);
            if (number == seen.count)
                PUSH(&page->scratch, seen,
                     {arena_copy(&page->scratch, &outcome->value, sizeof(FrayValue)), 0});
            seen.items[number].weight += outcome->probability;
            total += outcome->probability;
            numeric &= value_is_number(&outcome->value);
        }
    }
    SORT(seen, by_value);
    if (numeric && seen.count > most) return ranges(page, seen.items, seen.count, total, most);
    // Two namesakes may each come up only in a case of its own, where nothing needed to tell them
    // apart.
    VEC(FrayValue *) values = {0};
    EACH (each, seen)
        PUSH(&page->scratch, values, each->value);
    tell_apart(&page->scratch, values.items, values.count);
    Bins bins = {0};
    // If there are too many, the last row stands for all the rest.
    int listed = seen.count > most ? most - 1 : seen.count;
    for (int i = 0; i < listed; i++) {
        const FrayValue *value = seen.items[i].value;
        PUSH(&page->scratch, bins, {value_text(page, value), value, .low = value_size(value)});
    }
    if (seen.count > most)
        PUSH(&page->scratch, bins,
             {text_format(&page->scratch, "%s others",
                          text_grouped(&page->scratch, seen.count - bins.count)),
              .others = bins.count});
    return bins;
}

static bool is_in(const void *range, const FrayValue *value) {
    const Bin *bin = range;
    if (bin->value) return value_order(bin->value, value) == 0;
    if (!bin->others)
        return value_is_number(value) && value_size(value) >= bin->low &&
               value_size(value) < bin->high;
    for (const Bin *earlier = bin - bin->others; earlier < bin; earlier++) {
        if (is_in(earlier, value)) return false;
    }
    return true;
}

Measure chance_in(const Bin *bin) {
    return (Measure){MEASURE_RANGE, .includes = is_in, .range = bin};
}

static Figure chance_figure(const FrayDistribution *report, const Measure *measure) {
    Figure chance = {.known = true, .certain = true, .margin = margin_of(report, measure)};
    for (int i = 0; i < report->outcome_count; i++) {
        bool counts = measure->includes(measure->range, &report->outcomes[i].value);
        if (counts) chance.value += report->outcomes[i].probability;
        chance.certain &= counts;
    }
    return chance;
}

Figure figure_of(const FrayResult *result, const FrayDistribution *report, const Measure *measure) {
    if (!report && measure->kind == MEASURE_MADE)
        return (Figure){.known = true,
                        .margin = result->exact ? 0 : share_margin(0, (double)result->trials)};
    if (!report) return (Figure){0};
    if (measure->kind == MEASURE_MADE)
        return (Figure){report->per_run, report->per_run_margin, .known = true,
                        .certain = is_made_once_a_run(report)};
    if (measure->kind == MEASURE_MEAN)
        return (Figure){report->mean, report->mean_margin, .known = report->numeric};
    return chance_figure(report, measure);
}

bool is_made_once_a_run(const FrayDistribution *report) {
    return !report->repeats && fabs(report->per_run - 1) < 1e-9;
}
