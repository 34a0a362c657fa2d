// The 95% margins of sampled odds.
//
// Trials are independent, but the reports that one trial makes are not, and nor are two scripts'
// trials of the same number. So trials are dealt by number into a fixed set of groups, and each
// margin comes from how much the groups disagree. That serves alike for a chance, a mean and the
// difference of either between two scripts. The groups hold whole counts, so the margins do not
// depend on how the trials were shared among threads.
//
// A sample also says nothing of what is too rare to have come up in it. So each margin allows for
// one more run, as far from the figure as any that the scouts found (see scouts.c).
#pragma once

#include "base/memory.h"

// Each scout is a group of its own, numbered on from the trials' groups.
enum { TRIAL_GROUPS = 256, MOST_SCOUTS = 1024, NO_GROUP = -1 };

// The most trials that a run which was not sampled can stand for: half the square of 1.96, as in
// the Agresti-Coull interval for a share.
#define UNSEEN_WEIGHT 1.92

typedef struct {
    uint64_t group : 16, count : 48;
} GroupCount;

static inline GroupCount group_count(int group, int64_t count) {
    return (GroupCount){(uint16_t)group, (uint64_t)count & ((UINT64_C(1) << 48) - 1)};
}

// How often something was reported in each group. A group can be listed more than once.
typedef VEC(GroupCount) GroupCounts;

// The scouts' counts must come after all of the trials'.
void group_counts_add(Arena *arena, GroupCounts *counts, int group, int64_t count);

// What is known of all the trials together.
typedef struct {
    int64_t total;
    int64_t in_group[TRIAL_GROUPS];
    VEC(double) scout_weights; // The trials that each scout stands for.
} Trials;

typedef struct {
    FrayValue value;
    int64_t count; // In the trials. It is 0 for a value that only scouts met.
    GroupCounts groups;
} SampledValue;

// One report's part of a sample.
typedef struct FraySample {
    const Trials *trials;
    VEC(SampledValue) values; // In the order of value_order.
    GroupCounts made;
    int64_t times_made, runs_making;
} FraySample;

// A figure to be read from a report.
typedef struct {
    enum { MEASURE_MADE, MEASURE_MEAN, MEASURE_VALUE, MEASURE_RANGE } kind;
    const FrayValue *value; // MEASURE_VALUE is the chance of this,
    bool (*includes)(const void *range,
                     const FrayValue *value); // and MEASURE_RANGE of any that this accepts.
    const void *range;
} Measure;

// Numbers by size, then truths, enum members, texts and `none`. It is 0 only for the same outcome.
int value_order(const FrayValue *a, const FrayValue *b);
static inline bool value_is_number(const FrayValue *value) {
    return value->kind == FRAY_INT || value->kind == FRAY_NUMBER;
}

static inline double value_size(const FrayValue *value) {
    return (double)value->numerator / (double)value->denominator;
}
// A host that builds its own results may leave it out.
static inline const char *value_identity(const FrayValue *value) {
    return value->identity ? value->identity : "";
}

// These are 0 for exact odds.
double margin_of(const FrayDistribution *report, const Measure *measure);
double difference_margin(const FrayDistribution *first, const FrayDistribution *second,
                         const Measure *measure);
// The margin of a share of so many independent trials.
double share_margin(double share, double trials);
