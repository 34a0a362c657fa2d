// Odds for a game master to read: how they were found, and then each report's distribution or
// comparison.
#include "report/subject.h"
#include "report/writers.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROWS = 24 };

static void write_frequency(const Subject *subject) {
    Page *page = subject->page;
    Quantity frequency = frequency_quantity(subject);
    Figure figure = subject_figure(subject, 0, &frequency);
    const char *margin = margin_text(page, figure.margin, frequency.is_share);
    const char *gap = *margin ? " " : "";
    const char *text;
    if (frequency.is_share)
        text = text_format(&page->scratch, "Made in %s%s%s of runs; the chances are among those.",
                           percent_text(page, subject->study->results, figure), gap, margin);
    else
        text =
            text_format(&page->scratch,
                        "Made %s%s%s times a run, on average; the chances are among those times.",
                        decimal_text(page, figure.value, false), gap, margin);
    page_line(page, PIECES(styled(STYLE_DIM, text)));
}

static double chance_of(const Subject *subject, int result, const Bin *bin) {
    Quantity chance = chance_quantity(subject, bin);
    return subject_figure(subject, result, &chance).value;
}

// A range is marked by where it starts.
static const char *axis_label(const Subject *subject, const Bin *bin) {
    if (isinf(bin->low)) return "";
    if (bin->value || !subject->numeric) return bin->label;
    return text_copy(&subject->page->scratch, bin->label, (int)strcspn(bin->label, " "));
}

// A series for each of the first results, under these names.
static void chart_bins(const Subject *subject, const Bins *bins, const char *const *names,
                       int count) {
    Page *page = subject->page;
    Chart chart = {CHART_COLUMNS, subject->label, "", .percentages = true};
    EACH (bin, *bins)
        PUSH(&page->scratch, chart.x_labels, axis_label(subject, bin));
    for (int result = 0; result < count; result++) {
        Series series = {.name = names[result]};
        for (int i = 0; i < bins->count; i++)
            PUSH(&page->scratch, series.points, {i, chance_of(subject, result, &bins->items[i])});
        PUSH(&page->scratch, chart.series, series);
    }
    page_chart(page, &chart);
}

static void write_mean(Page *page, const FrayDistribution *report) {
    const char *margin = margin_text(page, report->mean_margin, false);
    page_line(page,
              PIECES(plain("Mean "), styled(STYLE_ACCENT, decimal_text(page, report->mean, false)),
                     plain(*margin ? " " : ""), styled(STYLE_DIM, margin),
                     plain(", standard deviation "),
                     plain(decimal_text(page, report->deviation, false)), plain(", usually "),
                     plain(usual_range(page, report))));
}

static const char *at_least_text(const Subject *subject, const Bin *bin, bool is_lowest) {
    const FrayResult *result = subject->study->results;
    bool may_go_lower = !result->exact || result->unresolved > 0;
    if (isinf(bin->low) || (is_lowest && may_go_lower)) return "";
    Bin upward = {.low = bin->low, .high = INFINITY};
    Measure measure = chance_in(&upward);
    return percent_text(subject->page, result, figure_of(result, subject->reports[0], &measure));
}

static void write_distribution(const Subject *subject) {
    Page *page = subject->page;
    const FrayDistribution *report = subject->reports[0];
    Bins bins = choose_bins(page, subject->reports, 1, MOST_ROWS);
    bool has_spread = subject->numeric && report->outcome_count > 1;
    if (!subject->always_made) write_frequency(subject);
    if (has_spread) write_mean(page, report);
    if (has_spread && bins.count > 3) chart_bins(subject, &bins, (const char *[]){""}, 1);

    Table table = {.has_header = has_spread};
    if (has_spread) {
        table_row(page, &table, PIECES(plain("")));
        add_heading(subject, &table, "chance");
        table_cell(page, &table, plain("at least"));
    }
    double longest_bar = subject->numeric ? 0 : 1;
    EACH (bin, bins)
        longest_bar = MAX(longest_bar, chance_of(subject, 0, bin));
    bool is_lowest = true;
    EACH (bin, bins) {
        double chance = chance_of(subject, 0, bin);
        if (chance == 0) continue;
        Quantity quantity = chance_quantity(subject, bin);
        table_row(page, &table, PIECES(plain(bin->label)));
        add_figure(subject, &table, 0, &quantity);
        if (has_spread) table_cell(page, &table, plain(at_least_text(subject, bin, is_lowest)));
        table_cell(page, &table, bar(chance / longest_bar));
        is_lowest = false;
    }
    page_table(page, &table);
}

static void add_comparison_row(const Subject *subject, Table *table, Style style,
                               Quantity quantity) {
    table_row(subject->page, table, PIECES(styled(style, quantity.name)));
    add_comparison(subject, table, 0, &quantity);
}

static void add_deviation_row(const Subject *subject, Table *table) {
    Page *page = subject->page;
    const FrayDistribution *const *reports = subject->reports;
    table_row(page, table, PIECES(plain("std dev")));
    for (int i = 0; i < 2; i++)
        add_heading(subject, table,
                    reports[i] ? decimal_text(page, reports[i]->deviation, false) : "");
    if (!reports[0] || !reports[1]) return;
    table_cell(page, table,
               plain(decimal_text(page, reports[1]->deviation - reports[0]->deviation, true)));
}

static void write_comparison(const Subject *subject) {
    Page *page = subject->page;
    write_note_on_frequency(subject);
    Table table = {.has_header = true};
    table_row(page, &table, PIECES(plain("")));
    add_comparison_headings(subject, &table);
    if (!subject->always_made)
        add_comparison_row(subject, &table, STYLE_STRONG, frequency_quantity(subject));
    if (!sole_value(subject)) {
        if (subject->numeric) {
            add_comparison_row(subject, &table, STYLE_STRONG, mean_quantity());
            add_deviation_row(subject, &table);
        }
        Bins bins =
            choose_bins(page, subject->reports, 2, subject->numeric ? MOST_ROWS / 2 : MOST_ROWS);
        EACH (bin, bins) {
            bool comes_up = chance_of(subject, 0, bin) > 0 || chance_of(subject, 1, bin) > 0;
            if (comes_up)
                add_comparison_row(subject, &table, STYLE_PLAIN, chance_quantity(subject, bin));
        }
        chart_bins(subject, &bins, (const char *[]){"without", "with"}, 2);
    }
    page_table(page, &table);
}

static void write_subject(const Subject *subject) {
    if (subject->study->settings_each > 0)
        write_sweep(subject);
    else if (subject->study->versus)
        write_comparison(subject);
    else
        write_distribution(subject);
}

static void write_exactness(Page *page, const FrayStudy *study) {
    const char *note = "";
    for (int i = 0; i < study->result_count; i++) {
        if (study->results[i].unresolved > 0)
            note = " (less than one run in a trillion is left out)";
    }
    page_line(page, PIECES(styled(STYLE_STRONG, "Exact odds"), styled(STYLE_DIM, note)));
}

static void write_sampling(Page *page, const FrayStudy *study, const FrayResult *sampled,
                           int exact_count) {
    const char *method = "Sampled odds";
    if (exact_count > 0)
        method = text_format(&page->scratch,
                             "Exact in %d of %d cases, and sampled in those with a \u00B1",
                             exact_count, study->result_count);
    const char *trials = text_grouped(&page->scratch, sampled->trials);
    const char *details =
        text_format(&page->scratch, ": %s %s, seed %" PRIu64 ". Each \u00B1 is a 95%% margin.",
                    trials, sampled->trials == 1 ? "trial" : "trials", study->seed);
    page_line(page, PIECES(styled(STYLE_STRONG, method), plain(details)));
    if (!*sampled->obstacle) return;
    page_line(page, PIECES(styled(STYLE_DIM, "Exact odds gave up at "),
                           styled(STYLE_DIM, sampled->obstacle), styled(STYLE_DIM, ".")));
    if (sampled->remedy && *sampled->remedy)
        page_line(page, PIECES(styled(STYLE_DIM, sampled->remedy)));
}

static void write_method(Page *page, const FrayStudy *study) {
    // After Ctrl-C one case has fewer trials than the rest, and that is the figure to give.
    const FrayResult *least_sampled = NULL;
    int exact_count = 0;
    for (int i = 0; i < study->result_count; i++) {
        const FrayResult *result = &study->results[i];
        if (result->exact)
            exact_count++;
        else if (!least_sampled || result->trials < least_sampled->trials)
            least_sampled = result;
    }
    if (least_sampled)
        write_sampling(page, study, least_sampled, exact_count);
    else
        write_exactness(page, study);
    if (study->versus)
        page_line(page, PIECES(plain("Without and with "), plain(study->versus),
                               plain(". Differences in chance are in percentage points.")));
}

// For each label, the report that each result has of it, or NULL.
static Map reports_by_label(Arena *arena, const FrayStudy *study) {
    Map labels = {0};
    for (int i = 0; i < study->result_count; i++) {
        for (int k = 0; k < study->results[i].report_count; k++) {
            const FrayDistribution *report = &study->results[i].reports[k];
            const FrayDistribution **reports = map_get(&labels, report->label);
            if (!reports) {
                reports = NEW_ARRAY(arena, const FrayDistribution *, study->result_count);
                map_set(arena, &labels, report->label, reports);
            }
            reports[i] = report;
        }
    }
    return labels;
}

void write_study(Page *page, const void *context) {
    const FrayStudy *study = context;
    page->comes_in_parts = true;
    page_begin(page, study->title);
    write_method(page, study);
    Map labels = reports_by_label(&page->arena, study);
    if (labels.count == 0)
        page_line(page, PIECES(plain("Nothing is reported: no run reached a line such as `report "
                                     "\"Winner\": winner`.")));
    EACH (entry, labels) {
        Subject subject = subject_new(page, study, entry->key, entry->value);
        page->renderer->heading(page, 2, subject.label);
        page_section(page, true);
        write_subject(&subject);
        page_section(page, false);
        page_flush(page);
        arena_reset(&page->scratch);
    }
}
