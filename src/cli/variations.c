#include "cli/variations.h"

#include "cli/host.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CASES = 1000 };

// One of the figures of a range. It may be a decimal or a percentage.
static double range_figure(const char *range, const char *start, size_t length) {
    const char *figure = without_underscores(formatted("%.*s", (int)length, start));
    char *end;
    double value = strtod(figure, &end);
    bool is_read_whole = end > figure && (*end == '\0' || strcmp(end, "%") == 0);
    // strtod also takes exponents, "nan", "inf" and hexadecimal, which a script does not.
    if (!is_read_whole || strpbrk(figure, "eEnNxX"))
        usage_error("`%s` is not a range\nWrite it as 1..8, or with a step as 100..900:50.", range);
    return value;
}

// To nine places, less the zeroes at the end. Adding 0.0 turns a negative zero into a plain one.
static const char *decimal_text(double value) {
    char *text = formatted("%.9f", value + 0.0);
    char *end = text + strlen(text);
    while (end[-1] == '0')
        end--;
    if (end[-1] == '.') end--;
    *end = '\0';
    return text;
}

// A step that is left out is 1, or 1%.
static void add_range(Words *values, const char *range) {
    const char *dots = strstr(range, "..");
    const char *colon = strchr(range, ':');
    double first = range_figure(range, range, (size_t)(dots - range));
    double last = range_figure(range, dots + 2, strcspn(dots + 2, ":"));
    double step = colon ? range_figure(range, colon + 1, strlen(colon + 1)) : 1;

    // The little extra keeps a last value that rounding has put just out of reach.
    double steps = (last - first) / step + 1e-9;
    if (step <= 0 || steps < 0)
        usage_error(
            "the range `%s` has no values\nPut the lower end first, and keep the step above 0.",
            range);
    if (steps >= (double)MOST_CASES)
        usage_error(
            "`%s` has more than the limit of %d values\nGive it a step, as in 100..9000:100.",
            range, MOST_CASES);
    const char *unit = strchr(range, '%') ? "%" : "";
    for (int i = 0; i <= (int)steps; i++)
        words_add(values, formatted("%s%s", decimal_text(first + i * step), unit));
}

// A text, a list or a path can have two dots in it too.
static bool is_range(const char *word) { return strstr(word, "..") && !strpbrk(word, "\"[/"); }

void add_variation(Options *options, FraySetting setting) {
    if (options->variation_count == MOST_VARIED) usage_error("--vary can be given twice at most");
    Words values = {0};
    Words listed = split_at_commas(setting.value);
    for (int i = 0; i < listed.count; i++) {
        if (is_range(listed.items[i]))
            add_range(&values, listed.items[i]);
        else
            words_add(&values, listed.items[i]);
    }
    if (values.count == 0)
        usage_error("--vary %s=%s has no values\nWrite them as 1..8, 100..900:50 or a,b,c.",
                    setting.name, setting.value);
    if (options->variation_count > 0 && strcmp(options->variations[0].name, setting.name) == 0)
        usage_error("--vary names `%s` twice", setting.name);
    if ((int64_t)values.count * case_count(options) > MOST_CASES)
        usage_error("--vary makes more than the limit of %d cases", MOST_CASES);
    options->variations[options->variation_count++] = (Variation){setting.name, values};
}

int case_count(const Options *options) {
    int count = 1;
    for (int i = 0; i < options->variation_count; i++)
        count *= options->variations[i].values.count;
    return count;
}

FraySetting *case_settings(const Options *options) {
    int cases = case_count(options);
    int each = options->variation_count;
    FraySetting *settings = keep(calloc((size_t)cases * MOST_VARIED, sizeof *settings));
    for (int number = 0; number < cases; number++) {
        // A case's number has a digit for each --vary, whose base is that one's count of values.
        int digits = number;
        for (int i = each - 1; i >= 0; i--) {
            const Variation *variation = &options->variations[i];
            const char *value = variation->values.items[digits % variation->values.count];
            settings[number * each + i] = (FraySetting){variation->name, value};
            digits /= variation->values.count;
        }
    }
    return settings;
}

const FraySetting *settings_of_result(const FrayStudy *study, int index) {
    // With --versus, each case has two results.
    int case_number = study->versus ? index / 2 : index;
    return study->settings + (size_t)case_number * (size_t)study->settings_each;
}
