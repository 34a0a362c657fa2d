// Turns a tally into the figures that a host is given.
#include "odds/tally.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

void tell_apart(Arena *arena, FrayValue *const *values, int count) {
    Map shown = {0};
    int *entries = NEW_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++) {
        entries[i] = map_intern(arena, &shown, values[i]->shown, text_length(values[i]->shown));
        shown.items[entries[i]].number++;
    }
    for (int i = 0; i < count; i++) {
        FrayValue *value = values[i];
        const char *identity = value->kind == FRAY_ENUM ? value->text : value_identity(value);
        bool is_shared = shown.items[entries[i]].number > 1;
        if (is_shared && *identity)
            value->shown = text_format(arena, "%s (%s)", value->shown, identity);
    }
}

typedef VEC(const Outcome *) OutcomeList;
typedef VEC(FrayOutcome) Shares;

static int by_value(const void *left, const void *right) {
    return value_order(&(*(const Outcome *const *)left)->value,
                       &(*(const Outcome *const *)right)->value);
}

static int by_first_sighting(const void *left, const void *right) {
    return sighting_order((*(const Report *const *)left)->first,
                          (*(const Report *const *)right)->first);
}

static void label_namesakes(Arena *arena, Shares shares) {
    VEC(FrayValue *) named = {0};
    EACH (share, shares) {
        if (share->value.kind == FRAY_ENUM || *share->value.identity)
            PUSH(arena, named, &share->value);
    }
    if (named.count > 1) tell_apart(arena, named.items, named.count);
}

static const FraySample *sample_of(Arena *arena, const Trials *trials, const Report *report,
                                   OutcomeList outcomes) {
    FraySample *sample = NEW(arena, FraySample);
    *sample =
        (FraySample){.trials = trials, .made = report->made, .runs_making = report->runs_making};
    RESERVE(arena, sample->values, outcomes.count);
    EACH (each, outcomes) {
        const Outcome *outcome = *each;
        PUSH(arena, sample->values, {outcome->value, outcome->count, outcome->groups});
        sample->times_made += outcome->count;
    }
    return sample;
}

static void add_margins(FrayDistribution *report, Shares shares) {
    // Past this many, going through the groups for each would be slow. The margin then counts each
    // run as one observation, which can only make it wider.
    enum { MOST_MEASURED = 4096 };
    bool needs_groups = report->repeats && shares.count <= MOST_MEASURED;
    EACH (share, shares) {
        if (needs_groups)
            share->margin = margin_of(report, &(Measure){MEASURE_VALUE, .value = &share->value});
        else
            share->margin = share_margin(share->probability, (double)report->sample->runs_making);
    }
    report->per_run_margin = margin_of(report, &(Measure){.kind = MEASURE_MADE});
    if (report->numeric) report->mean_margin = margin_of(report, &(Measure){.kind = MEASURE_MEAN});
}

static double deviation_of(Shares shares, double mean) {
    // The mean of a single value may be a rounding away from it.
    if (shares.count == 1) return 0;
    double variance = 0;
    EACH (share, shares) {
        double distance = value_size(&share->value) - mean;
        variance += share->probability * distance * distance;
    }
    return sqrt(variance);
}

// `trials` is NULL for exact odds.
static FrayDistribution distribution_of(Arena *arena, const Trials *trials, const Report *report,
                                        OutcomeList outcomes) {
    SORT(outcomes, by_value);
    Shares shares = {0};
    double total = 0;
    EACH (each, outcomes) {
        const Outcome *outcome = *each;
        if (trials && outcome->count == 0) continue;
        // What is possible must not round to impossible.
        double times = trials ? (double)outcome->count : MAX(outcome->weight, DBL_MIN);
        PUSH(arena, shares, {outcome->value, .probability = times});
        total += times;
    }
    label_namesakes(arena, shares);

    FrayDistribution distribution = {.label = report->label,
                                     .per_run = trials ? total / (double)trials->total : total,
                                     .numeric = true,
                                     .outcomes = shares.items,
                                     .outcome_count = shares.count,
                                     .repeats = report->repeats};
    EACH (share, shares) {
        share->probability = MAX(share->probability / total, DBL_MIN);
        distribution.numeric &= value_is_number(&share->value);
        distribution.mean += share->probability * value_size(&share->value);
    }
    if (distribution.numeric)
        distribution.deviation = deviation_of(shares, distribution.mean);
    else
        distribution.mean = 0;
    if (trials) {
        distribution.sample = sample_of(arena, trials, report, outcomes);
        add_margins(&distribution, shares);
    }
    return distribution;
}

FrayResult tally_result(Tally *tally) {
    Arena *arena = tally->arena;
    const Trials *trials =
        tally->trials.total > 0 ? arena_copy(arena, &tally->trials, sizeof(Trials)) : NULL;
    OutcomeList *outcomes = NEW_ARRAY(arena, OutcomeList, tally->reports.count + 1);
    EACH (outcome, tally->outcomes) {
        if (outcome->possible || outcome->groups.count > 0)
            PUSH(arena, outcomes[outcome->report], outcome);
    }
    VEC(const Report *) made = {0};
    for (int i = 0; i < tally->reports.count; i++) {
        const Report *report = &tally->reports.items[i];
        if (trials ? report->runs_making > 0 : outcomes[i].count > 0) PUSH(arena, made, report);
    }
    SORT(made, by_first_sighting);
    VEC(FrayDistribution) reports = {0};
    EACH (report, made)
        PUSH(arena, reports,
             distribution_of(arena, trials, *report, outcomes[*report - tally->reports.items]));
    return (FrayResult){.trials = tally->trials.total,
                        .obstacle = "",
                        .remedy = "",
                        .reports = reports.items,
                        .report_count = reports.count};
}
