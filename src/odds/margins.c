#include "odds/margins.h"

#include "base/fraction.h"

#include <math.h>
#include <stdlib.h>

static const double Z_95 = 1.959963984540054;

void group_counts_add(Arena *arena, GroupCounts *counts, int group, int64_t count) {
    // Merging whenever the list is full keeps it short, at a constant cost for each count.
    enum { FULL = 2 * TRIAL_GROUPS };
    if (counts->count >= FULL && group < TRIAL_GROUPS) {
        int64_t merged[TRIAL_GROUPS] = {0};
        EACH (entry, *counts)
            merged[entry->group] += (int64_t)entry->count;
        counts->count = 0;
        for (int i = 0; i < TRIAL_GROUPS; i++) {
            if (merged[i] > 0) counts->items[counts->count++] = group_count(i, merged[i]);
        }
    }
    PUSH(arena, *counts, group_count(group, count));
}

int value_order(const FrayValue *a, const FrayValue *b) {
    bool both_numbers = value_is_number(a) && value_is_number(b);
    if (a->kind != b->kind && !both_numbers) return ORDER(a->kind, b->kind);
    int by_size = fraction_compare((Fraction){a->numerator, a->denominator},
                                   (Fraction){b->numerator, b->denominator});
    if (by_size != 0) return a->kind == FRAY_BOOL ? -by_size : by_size;
    int by_text = strcmp(a->text, b->text);
    return by_text != 0 ? by_text : strcmp(value_identity(a), value_identity(b));
}

// Wilson's interval, which stays honest for rare outcomes. It is lopsided, and the margin reaches
// its further end.
double share_margin(double share, double trials) {
    double pull = Z_95 * Z_95 / trials;
    double centre = (share + pull / 2) / (1 + pull);
    double half_width =
        Z_95 * sqrt(share * (1 - share) / trials + pull / (4 * trials)) / (1 + pull);
    return fabs(centre - share) + half_width;
}

// Student's t in place of 1.96, for a spread that is itself measured from few groups. This is the
// start of its Cornish-Fisher series.
static double multiplier_for(double groups) {
    double freedom = MAX(groups - 1, 1);
    return Z_95 + 2.3723 / freedom + 2.8225 / (freedom * freedom);
}

// ---- How far each group pulls a figure ----

// A figure is a ratio: the score of everything reported, over the times that the report was made. A
// group's pull is what its own score exceeds its fair share by, as a part of the whole figure. The
// pulls' squares add up to the variance.
typedef struct {
    double by_group[TRIAL_GROUPS + MOST_SCOUTS];
    double figure;
    double least_surprise; // The pull of one unseen run, even if no scout found any.
    const Trials *trials;  // NULL for exact odds, which have no pulls.
} Pulls;

static void add_scores(Pulls *pulls, const GroupCounts *counts, double score) {
    EACH (entry, *counts)
        pulls->by_group[entry->group] += score * (double)entry->count;
}

static int compare_to_sampled(const void *value, const void *sampled) {
    return value_order(value, &((const SampledValue *)sampled)->value);
}

// Gives the score of all the trials.
static double score_chances(Pulls *pulls, const FraySample *sample, const Measure *measure) {
    if (measure->kind == MEASURE_VALUE) {
        const SampledValue *found =
            bsearch(measure->value, sample->values.items, (size_t)sample->values.count,
                    sizeof *found, compare_to_sampled);
        if (found) add_scores(pulls, &found->groups, 1);
        return found ? (double)found->count : 0;
    }
    double total = 0;
    EACH (sampled, sample->values) {
        if (!measure->includes(measure->range, &sampled->value)) continue;
        add_scores(pulls, &sampled->groups, 1);
        total += (double)sampled->count;
    }
    return total;
}

static void pull_on_chance(Pulls *pulls, const FraySample *sample, const Measure *measure) {
    pulls->figure = score_chances(pulls, sample, measure) / (double)sample->times_made;
    add_scores(pulls, &sample->made, -pulls->figure);
    pulls->least_surprise = MAX(pulls->figure, 1 - pulls->figure);
    // If it has always or never been so, an unseen run may differ every time that it makes the
    // report.
    bool is_unanimous = pulls->figure == 0 || pulls->figure == 1;
    if (is_unanimous)
        pulls->least_surprise = (double)sample->times_made / (double)sample->runs_making;
}

static void pull_on_mean(Pulls *pulls, const FrayDistribution *report) {
    const FraySample *sample = report->sample;
    pulls->figure = report->mean;
    EACH (sampled, sample->values) {
        double gap = value_size(&sampled->value) - report->mean;
        add_scores(pulls, &sampled->groups, gap);
        if (sampled->count > 0) pulls->least_surprise = MAX(pulls->least_surprise, fabs(gap));
    }
    // With only one value to go on, the value's own size is the only scale that there is.
    if (sample->values.count == 1) pulls->least_surprise = MAX(fabs(report->mean), 1);
}

static void pull_on_frequency(Pulls *pulls, const FraySample *sample) {
    const Trials *trials = sample->trials;
    pulls->figure = (double)sample->times_made / (double)trials->total;
    add_scores(pulls, &sample->made, 1);
    for (int group = 0; group < TRIAL_GROUPS + trials->scout_weights.count; group++) {
        int64_t runs = group < TRIAL_GROUPS ? trials->in_group[group] : 1;
        pulls->by_group[group] -= pulls->figure * (double)runs;
    }
    pulls->least_surprise = 1;
}

static void find_pulls(Pulls *pulls, const FrayDistribution *report, const Measure *measure) {
    *pulls = (Pulls){0};
    if (!report || !report->sample) return;
    const FraySample *sample = report->sample;
    pulls->trials = sample->trials;
    if (measure->kind == MEASURE_MADE)
        pull_on_frequency(pulls, sample);
    else if (measure->kind == MEASURE_MEAN)
        pull_on_mean(pulls, report);
    else
        pull_on_chance(pulls, sample, measure);
    double whole =
        (double)(measure->kind == MEASURE_MADE ? sample->trials->total : sample->times_made);
    for (int group = 0; group < TRIAL_GROUPS + sample->trials->scout_weights.count; group++)
        pulls->by_group[group] /= whole;
    pulls->least_surprise /= whole;
}

// ---- From pulls to a margin ----

static double variance_of_groups(const Pulls *pulls, double groups) {
    double squares = 0;
    for (int group = 0; group < TRIAL_GROUPS; group++)
        squares += pulls->by_group[group] * pulls->by_group[group];
    // The pulls are measured from the sample's own figure, which makes them a little too small.
    return squares * groups / MAX(groups - 1, 1);
}

static double variance_of_unseen(const Pulls *pulls) {
    double variance = UNSEEN_WEIGHT * pulls->least_surprise * pulls->least_surprise;
    for (int scout = 0; scout < pulls->trials->scout_weights.count; scout++) {
        double pull = pulls->by_group[TRIAL_GROUPS + scout];
        variance = MAX(variance, pulls->trials->scout_weights.items[scout] * pull * pull);
    }
    return variance;
}

static double margin_from_groups(const Pulls *pulls, int64_t runs) {
    double groups = (double)MIN(runs, TRIAL_GROUPS);
    return multiplier_for(groups) *
           sqrt(variance_of_groups(pulls, groups) + variance_of_unseen(pulls));
}

// Where no run makes the report twice, each value is a trial of its own, which measures the spread
// more finely.
static double margin_of_single_values(const Pulls *pulls, const FraySample *sample) {
    double runs = (double)sample->runs_making;
    double squares = 0;
    EACH (sampled, sample->values) {
        double gap = value_size(&sampled->value) - pulls->figure;
        squares += (double)sampled->count * gap * gap;
    }
    double variance = squares / (runs * MAX(runs - 1, 1));
    return multiplier_for(runs) * sqrt(variance + variance_of_unseen(pulls));
}

double margin_of(const FrayDistribution *report, const Measure *measure) {
    if (!report || !report->sample) return 0;
    const FraySample *sample = report->sample;
    Pulls pulls;
    find_pulls(&pulls, report, measure);
    int64_t runs = measure->kind == MEASURE_MADE ? sample->trials->total : sample->runs_making;
    if (report->repeats) return margin_from_groups(&pulls, runs);
    if (measure->kind == MEASURE_MEAN) return margin_of_single_values(&pulls, sample);
    return share_margin(pulls.figure, (double)runs);
}

double difference_margin(const FrayDistribution *first, const FrayDistribution *second,
                         const Measure *measure) {
    if (!first || !first->sample) return margin_of(second, measure);
    if (!second || !second->sample) return margin_of(first, measure);
    Pulls gap;
    Pulls other;
    find_pulls(&gap, first, measure);
    find_pulls(&other, second, measure);
    // Only the scouts that both sent can be compared.
    if (other.trials->scout_weights.count < gap.trials->scout_weights.count)
        gap.trials = other.trials;
    for (int group = 0; group < TRIAL_GROUPS + gap.trials->scout_weights.count; group++)
        gap.by_group[group] -= other.by_group[group];
    gap.least_surprise = MAX(gap.least_surprise, other.least_surprise);
    int64_t runs = MIN(first->sample->runs_making, second->sample->runs_making);
    return margin_from_groups(&gap, measure->kind == MEASURE_MADE ? gap.trials->total : runs);
}
