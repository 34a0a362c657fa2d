// One report's odds over the values of one or two params, with or without a comparison at each.
#include "report/subject.h"

enum { MOST_COLUMNS = 6, MOST_TABLES = 4, MOST_COLUMNS_WITH_BAR = 3 };

// `which` is 0 for the first param and 1 for the second.
static const FraySetting *setting_of(const Subject *subject, int which, int index) {
    return &subject->study->settings[index * subject->study->settings_each + which];
}

// The cases that share a value of the first param, or 1 if there is no second.
static int run_length(const Subject *subject) {
    if (subject->study->settings_each == 1) return 1;
    const char *first_value = setting_of(subject, 0, 0)->value;
    int length = 1;
    while (length < subject->cases && setting_of(subject, 0, length)->value == first_value)
        length++;
    return length;
}

// ---- Charts ----

static Chart chart_over_first_param(const Subject *subject, const Quantity *quantity) {
    const FraySetting *first = setting_of(subject, 0, 0);
    bool is_figure = is_digit(first->value[first->value[0] == '-']);
    Chart chart = {is_figure ? CHART_LINES : CHART_COLUMNS, subject->label, first->name,
                   .percentages = quantity->is_share};
    int length = run_length(subject);
    for (int i = 0; i < subject->cases; i += length)
        PUSH(&subject->page->scratch, chart.x_labels, setting_of(subject, 0, i)->value);
    return chart;
}

// Adds a point for each value of the first param, starting from this result.
static void add_series(const Subject *subject, Chart *chart, const char *name, int first_result,
                       const Quantity *quantity) {
    Series series = {.name = name};
    int step = run_length(subject) * subject->stride;
    for (int x = 0; x < chart->x_labels.count; x++) {
        Figure figure = subject_figure(subject, first_result + x * step, quantity);
        if (figure.known) PUSH(&subject->page->scratch, series.points, {x, figure.value});
    }
    PUSH(&subject->page->scratch, chart->series, series);
}

// ---- One param: a row for each value, and a column for each quantity ----

// How often a report is made is on another scale from its values, so it has a chart of its own.
static void chart_columns(const Subject *subject, Quantities columns) {
    for (int first = 0; first < columns.count;) {
        bool is_frequency = columns.items[first].measure.kind == MEASURE_MADE;
        int end = is_frequency ? first + 1 : columns.count;
        Chart chart = chart_over_first_param(subject, &columns.items[first]);
        for (; first < end; first++)
            add_series(subject, &chart, columns.items[first].name, 0, &columns.items[first]);
        page_chart(subject->page, &chart);
    }
}

// The report is NULL where it is never made.
static void add_spread(Page *page, Table *table, const FrayDistribution *report) {
    table_cell(page, table, plain(report ? decimal_text(page, report->deviation, false) : ""));
    table_cell(page, table, plain(report ? usual_range(page, report) : ""));
}

static void write_columns(const Subject *subject, Quantities columns) {
    Page *page = subject->page;
    bool has_mean = LAST(columns).measure.kind == MEASURE_MEAN;
    bool has_bar = columns.count <= MOST_COLUMNS_WITH_BAR;
    const Quantity *barred = &columns.items[0];
    double longest_bar = barred->is_share ? 1 : 0;
    for (int i = 0; i < subject->cases; i++)
        longest_bar = MAX(longest_bar, subject_figure(subject, i, barred).value);

    Table table = {.has_header = true};
    table_row(page, &table, PIECES(plain(setting_of(subject, 0, 0)->name)));
    EACH (column, columns)
        add_heading(subject, &table, column->name);
    if (has_mean) table_cell(page, &table, plain("std dev"));
    if (has_mean) table_cell(page, &table, plain("usually"));
    if (has_bar && columns.count > 1) table_cell(page, &table, plain(barred->name));
    for (int i = 0; i < subject->cases; i++) {
        table_row(page, &table, PIECES(plain(setting_of(subject, 0, i)->value)));
        EACH (column, columns)
            add_figure(subject, &table, i, column);
        if (has_mean) add_spread(page, &table, subject->reports[i]);
        double length =
            longest_bar > 0 ? subject_figure(subject, i, barred).value / longest_bar : 0;
        if (has_bar) table_cell(page, &table, bar(length));
    }
    chart_columns(subject, columns);
    page_table(page, &table);
}

// ---- Two params, or a comparison: a table for each quantity ----

static void write_grid(const Subject *subject, const Quantity *quantity) {
    Page *page = subject->page;
    int length = run_length(subject);
    Chart chart = chart_over_first_param(subject, quantity);
    Table table = {.has_header = true};
    const char *corner = text_format(&page->scratch, "%s \\ %s", setting_of(subject, 0, 0)->name,
                                     setting_of(subject, 1, 0)->name);
    table_row(page, &table, PIECES(plain(corner)));
    for (int i = 0; i < length; i++) {
        const FraySetting *second = setting_of(subject, 1, i);
        add_heading(subject, &table, second->value);
        add_series(subject, &chart,
                   text_format(&page->scratch, "%s %s", second->name, second->value), i, quantity);
    }
    for (int i = 0; i < subject->cases; i++) {
        if (i % length == 0)
            table_row(page, &table, PIECES(plain(setting_of(subject, 0, i)->value)));
        add_figure(subject, &table, i, quantity);
    }
    if (length <= MOST_SERIES) page_chart(page, &chart);
    page_table(page, &table);
}

static void write_comparisons(const Subject *subject, const Quantity *quantity) {
    Page *page = subject->page;
    int params = subject->study->settings_each;
    Table table = {.has_header = true};
    table_row(page, &table, NULL, 0);
    for (int which = 0; which < params; which++)
        table_cell(page, &table, plain(setting_of(subject, which, 0)->name));
    add_comparison_headings(subject, &table);
    for (int i = 0; i < subject->cases; i++) {
        table_row(page, &table, NULL, 0);
        for (int which = 0; which < params; which++)
            table_cell(page, &table, plain(setting_of(subject, which, i)->value));
        add_comparison(subject, &table, i * subject->stride, quantity);
    }
    if (params == 1) {
        Chart chart = chart_over_first_param(subject, quantity);
        add_series(subject, &chart, "without", 0, quantity);
        add_series(subject, &chart, "with", 1, quantity);
        page_chart(page, &chart);
    }
    page_table(page, &table);
}

static Quantities choose_quantities(const Subject *subject, bool in_one_table) {
    Arena *arena = &subject->page->scratch;
    Quantities quantities = {0};
    if (!subject->always_made) PUSH(arena, quantities, frequency_quantity(subject));
    if (sole_value(subject)) return quantities;
    if (subject->numeric) {
        PUSH(arena, quantities, mean_quantity());
        return quantities;
    }
    Bins bins = choose_bins(subject->page, subject->reports, subject->study->result_count,
                            in_one_table ? MOST_COLUMNS : MOST_TABLES);
    // Of two outcomes the second is only what the first leaves, which is not worth a table.
    if (!in_one_table && bins.count == 2) bins.count = 1;
    EACH (bin, bins)
        PUSH(arena, quantities, chance_quantity(subject, bin));
    return quantities;
}

void write_sweep(const Subject *subject) {
    Page *page = subject->page;
    write_note_on_frequency(subject);
    bool in_one_table = subject->study->settings_each == 1 && !subject->study->versus;
    Quantities quantities = choose_quantities(subject, in_one_table);
    if (in_one_table) {
        write_columns(subject, quantities);
        return;
    }
    EACH (quantity, quantities) {
        page->gap = quantity > quantities.items;
        page->renderer->heading(page, 4, quantity->title);
        if (subject->study->versus)
            write_comparisons(subject, quantity);
        else
            write_grid(subject, quantity);
    }
}
