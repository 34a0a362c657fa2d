#include "report/subject.h"

#include <math.h>

Subject subject_new(Page *page, const FrayStudy *study, const char *label,
                    const FrayDistribution **reports) {
    Subject subject = {page, study, label, reports, .numeric = true, .always_made = true};
    subject.stride = study->versus ? 2 : 1;
    subject.cases = study->result_count / subject.stride;
    for (int i = 0; i < study->result_count; i++) {
        subject.sampled |= !study->results[i].exact;
        subject.always_made &= reports[i] && is_made_once_a_run(reports[i]);
        if (!reports[i]) continue;
        subject.numeric &= reports[i]->numeric;
        subject.repeats |= reports[i]->repeats;
    }
    return subject;
}

Quantity frequency_quantity(const Subject *subject) {
    Measure measure = {.kind = MEASURE_MADE};
    if (subject->repeats)
        return (Quantity){"times made", "Times made in an average run", measure, false};
    return (Quantity){"made in", "Share of runs in which it is made", measure, true};
}

Quantity mean_quantity(void) { return (Quantity){"mean", "Mean", {.kind = MEASURE_MEAN}, false}; }

Quantity chance_quantity(const Subject *subject, const Bin *bin) {
    return (Quantity){bin->label, text_format(&subject->page->scratch, "Chance of %s", bin->label),
                      chance_in(bin), true};
}

const FrayValue *sole_value(const Subject *subject) {
    if (subject->always_made) return NULL;
    const FrayValue *value = NULL;
    for (int i = 0; i < subject->study->result_count; i++) {
        const FrayDistribution *report = subject->reports[i];
        if (!report) continue;
        if (report->outcome_count > 1 ||
            (value && value_order(value, &report->outcomes[0].value) != 0))
            return NULL;
        value = &report->outcomes[0].value;
    }
    return value;
}

void write_note_on_frequency(const Subject *subject) {
    if (subject->always_made) return;
    const FrayValue *sole = sole_value(subject);
    const char *note = "The figures for its values are among the times that it is made.";
    if (sole)
        note = text_format(&subject->page->scratch, "Whenever it is made, it is %s.", sole->shown);
    page_line(subject->page, PIECES(styled(STYLE_DIM, note)));
}

Figure subject_figure(const Subject *subject, int result, const Quantity *quantity) {
    return figure_of(&subject->study->results[result], subject->reports[result],
                     &quantity->measure);
}

const char *margin_text(Page *page, double margin, bool is_share) {
    if (margin == 0) return "";
    if (is_share) return text_format(&page->scratch, "\u00B1%.2f", MAX(100 * margin, 0.01));
    return text_format(&page->scratch, "\u00B1%s", decimal_text(page, margin, false));
}

void add_heading(const Subject *subject, Table *table, const char *text) {
    table_cell(subject->page, table, plain(text));
    if (subject->sampled) table_cell(subject->page, table, plain(""));
}

static void add_margin(const Subject *subject, Table *table, double margin,
                       const Quantity *quantity) {
    if (subject->sampled)
        table_cell(subject->page, table,
                   styled(STYLE_DIM, margin_text(subject->page, margin, quantity->is_share)));
}

void add_figure(const Subject *subject, Table *table, int result, const Quantity *quantity) {
    Page *page = subject->page;
    Figure figure = subject_figure(subject, result, quantity);
    const char *text = "";
    if (quantity->is_share)
        text = percent_text(page, &subject->study->results[result], figure);
    else if (figure.known)
        text = decimal_text(page, figure.value, false);
    table_cell(page, table, plain(text));
    add_margin(subject, table, figure.margin, quantity);
}

void add_comparison_headings(const Subject *subject, Table *table) {
    add_heading(subject, table, "without");
    add_heading(subject, table, "with");
    table_cell(subject->page, table, plain("difference"));
}

static const char *difference_text(Page *page, double gap, bool is_share) {
    if (!is_share) return decimal_text(page, gap, true);
    if (fabs(gap) < 1e-12) return "0";
    if (fabs(gap) < 0.00005) return "<0.01";
    return text_format(&page->scratch, "%+.2f", 100 * gap);
}

void add_comparison(const Subject *subject, Table *table, int without, const Quantity *quantity) {
    Page *page = subject->page;
    int with = without + 1;
    add_figure(subject, table, without, quantity);
    add_figure(subject, table, with, quantity);

    Figure before = subject_figure(subject, without, quantity);
    Figure after = subject_figure(subject, with, quantity);
    if (!before.known || !after.known) return;
    double gap = after.value - before.value;
    double margin =
        difference_margin(subject->reports[without], subject->reports[with], &quantity->measure);
    table_cell(page, table, styled(STYLE_ACCENT, difference_text(page, gap, quantity->is_share)));
    add_margin(subject, table, margin, quantity);
    if (margin > 0 && fabs(gap) <= margin)
        table_cell(page, table, styled(STYLE_DIM, "within the margin"));
}
