// One report across all of a study's results, and the cells that study.c and sweeps.c both build
// their tables from.
#pragma once

#include "report/figures.h"

typedef struct {
    Page *page;
    const FrayStudy *study;
    const char *label;
    const FrayDistribution **reports; // By result; NULL where it is never made.
    bool numeric, sampled;
    bool repeats;      // In some result, one run can make it more than once.
    bool always_made;  // Every run of every result makes it once.
    int stride, cases; // A comparison has two results for each case.
} Subject;

// A figure that has a row, a column or a table to itself.
typedef struct {
    const char *name;  // For a row or a column.
    const char *title; // For a table.
    Measure measure;
    bool is_share; // It is shown as a percentage.
} Quantity;

typedef VEC(Quantity) Quantities;

Subject subject_new(Page *page, const FrayStudy *study, const char *label,
                    const FrayDistribution **reports);
// How often the report is made.
Quantity frequency_quantity(const Subject *subject);
Quantity mean_quantity(void);
Quantity chance_quantity(const Subject *subject, const Bin *bin);
// The one value that a report has whenever it is made, if it is not always made. Otherwise NULL.
// Its chance would be 100% in every case, which hides the only thing that differs.
const FrayValue *sole_value(const Subject *subject);
// Says how to read a table in which how often the report is made stands beside its values.
void write_note_on_frequency(const Subject *subject);

Figure subject_figure(const Subject *subject, int result, const Quantity *quantity);
const char *margin_text(Page *page, double margin, bool is_share);

// These add to the table's last row. A sampled figure takes a second cell, for its margin.
void add_heading(const Subject *subject, Table *table, const char *text);
void add_figure(const Subject *subject, Table *table, int result, const Quantity *quantity);
void add_comparison_headings(const Subject *subject, Table *table);
// The result `without`, the one after it, and their difference.
void add_comparison(const Subject *subject, Table *table, int without, const Quantity *quantity);

// ---- sweeps.c ----

// For a study with one or two settings to each case.
void write_sweep(const Subject *subject);
