// Reading and wording a distribution: what study.c and its tables have in common.
#pragma once

#include "odds/margins.h"
#include "report/page.h"

typedef struct {
    double value, margin;
    bool known;   // It has a value: a report that is never made has no chances and no mean.
    bool certain; // There is no other outcome.
} Figure;

// The outcomes that share one row: one value, or numbers from `low` up to but not including `high`.
typedef struct {
    const char *label;
    const FrayValue *value;
    double low, high;
    int others; // If not 0, it is whatever is left out by so many rows just before it.
} Bin;

typedef VEC(Bin) Bins;

// Rows that suit all of these distributions, of which some may be NULL. Past `most`, numbers are
// grouped into ranges.
Bins choose_bins(Page *page, const FrayDistribution *const *reports, int count, int most);
// The bin must outlast the measure.
Measure chance_in(const Bin *bin);
// The report is NULL where it is never made.
Figure figure_of(const FrayResult *result, const FrayDistribution *report, const Measure *measure);
bool is_made_once_a_run(const FrayDistribution *report);
// Where the middle 80% of results fall: "43 to 116".
const char *usual_range(Page *page, const FrayDistribution *report);

// It shows 0% or 100% only for what is known to be impossible or certain.
const char *percent_text(Page *page, const FrayResult *result, Figure chance);
const char *decimal_text(Page *page, double value, bool with_sign);
