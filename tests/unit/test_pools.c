// What is read from seeded random pools is held up to a plain count of every way that they can
// fall.
#include "rules/dealing.h"
#include "unit.h"

#include <math.h>

enum { FACES = 4, MOST_DICE = 6, MOST_POOLS = 7, MOST_MEASURES = 3 };

static Memory memory;
static Arena arena = {.memory = &memory};

// ---- Making a question up ----

static const FaceTable *random_table(int least, int most) {
    FaceTable *table = arena_take(&arena, sizeof *table + sizeof(int64_t[FACES]));
    table->lowest = 1;
    table->count = FACES;
    for (int i = 0; i < FACES; i++)
        table->of[i] = least + random_below(most - least + 1);
    return table;
}

static Distribution dice[] = {
    {4, 1, (int64_t[]){1, 2, 3, 4}, (double[]){0.1, 0.2, 0.3, 0.4}},
    {2, 1, (int64_t[]){2, 4}, (double[]){0.75, 0.25}},
};

// The first two are dice, and each of the rest is made from earlier ones.
static void make_pools(Pool *pools) {
    for (int i = 0; i < LENGTH(dice); i++)
        pools[i] =
            pool_complete((Pool){POOL_DICE, 1 + random_below(MOST_DICE / 2), .die = &dice[i]});
    for (int i = LENGTH(dice); i < MOST_POOLS; i++) {
        static const PoolKind kinds[] = {POOL_FILTER, POOL_SLICE, POOL_UNIQUE, POOL_JOIN,
                                         POOL_REMOVE};
        Pool pool = {kinds[random_below(LENGTH(kinds))], 1 + random_below(3), random_below(3),
                     .kept = random_table(0, 1)};
        pool.from = &pools[random_below(i)];
        if (pool.kind == POOL_JOIN || pool.kind == POOL_REMOVE)
            pool.other = &pools[random_below(i)];
        pools[i] = pool_complete(pool);
    }
}

// ---- Counting ----

// By face, from 1.
typedef struct {
    int of[FACES + 1];
} Counts;

static Counts counts_of(const Pool *pool, const Counts *fallen) {
    if (pool->kind == POOL_DICE) return fallen[pool->die - dice];
    Counts from = counts_of(pool->from, fallen);
    Counts other = pool->other ? counts_of(pool->other, fallen) : (Counts){0};
    Counts own = {0};
    int position = 0;
    for (int face = FACES; face >= 1; face--) {
        for (int copy = 0; copy < from.of[face]; copy++, position++) {
            bool is_in_slice = position >= pool->skipped && position < pool->skipped + pool->count;
            own.of[face] += pool->kind == POOL_JOIN || (pool->kind == POOL_SLICE && is_in_slice) ||
                            (pool->kind == POOL_FILTER && worth_of_face(pool->kept, face)) ||
                            (pool->kind == POOL_UNIQUE && copy == 0) ||
                            (pool->kind == POOL_REMOVE && copy >= other.of[face]);
        }
        if (pool->kind == POOL_JOIN) own.of[face] += other.of[face];
    }
    return own;
}

static int64_t value_of(const PoolMeasure *measure, const Counts *fallen) {
    Counts counts = counts_of(measure->pool, fallen);
    int64_t value = measure->start;
    for (int face = 1; face <= FACES; face++) {
        int64_t worth = worth_of_face(measure->worth, face);
        if (measure->kind == MEASURE_SUM)
            value += worth * counts.of[face];
        else if (counts.of[face] > 0)
            value = measure->kind == MEASURE_HIGHEST ? MAX(value, worth) : MIN(value, worth);
    }
    return value;
}

// Gives the chance of this way of falling, or 0 past the last.
static double let_fall(const Pool *pools, int way, Counts *fallen) {
    double chance = 1;
    for (int kind = 0; kind < LENGTH(dice); kind++) {
        fallen[kind] = (Counts){0};
        for (int die = 0; die < pools[kind].count; die++, way /= dice[kind].count) {
            fallen[kind].of[dice[kind].values[way % dice[kind].count]]++;
            chance *= dice[kind].probabilities[way % dice[kind].count];
        }
    }
    return way == 0 ? chance : 0;
}

static void check_against_counting(const Pool *pools, PoolQuestion question) {
    Distribution dealt = pool_distribution(&arena, &question);
    double *counted = NEW_ARRAY(&arena, double, dealt.count);
    Counts fallen[LENGTH(dice)];
    for (int way = 0; let_fall(pools, way, fallen) > 0; way++) {
        int64_t values[MOST_MEASURES];
        for (int i = 0; i < question.count; i++)
            values[i] = value_of(question.measures[i], fallen);
        int outcome = 0;
        size_t bytes = sizeof *values * (size_t)question.count;
        while (outcome < dealt.count &&
               memcmp(values_of_outcome(&dealt, outcome), values, bytes) != 0)
            outcome++;
        assert_true(outcome < dealt.count);
        counted[outcome] += let_fall(pools, way, fallen);
    }
    for (int outcome = 0; outcome < dealt.count; outcome++)
        assert_true(counted[outcome] > 0 &&
                    fabs(counted[outcome] - dealt.probabilities[outcome]) < 1e-14);
}

static void random_pools_match_a_count(void **state) {
    (void)state;
    for (int round = 0; round < 2000; round++) {
        Pool pools[MOST_POOLS];
        make_pools(pools);
        PoolMeasure measures[MOST_MEASURES];
        const PoolMeasure *asked[MOST_MEASURES];
        for (int i = 0; i < MOST_MEASURES; i++) {
            measures[i] = (PoolMeasure){random_below(3), (PoolMeasureKind)random_below(3),
                                        .pool = &pools[random_below(MOST_POOLS)]};
            if (random_below(2)) measures[i].worth = random_table(-2, 3);
            asked[i] = &measures[i];
        }
        check_against_counting(
            pools, (PoolQuestion){asked, 1 + random_below(MOST_MEASURES), .most_steps = INT64_MAX});
    }
}

static void what_is_left_out_is_accounted_for(void **state) {
    (void)state;
    Pool pool = pool_complete((Pool){POOL_DICE, 200, .die = &dice[0]});
    PoolMeasure sum = {.pool = &pool};
    PoolQuestion question = {(const PoolMeasure *[]){&sum}, 1, .floor = 1e-9,
                             .most_steps = INT64_MAX};
    Distribution dealt = pool_distribution(&arena, &question);
    double total = dealt.cut_off;
    for (int outcome = 0; outcome < dealt.count; outcome++)
        total += dealt.probabilities[outcome];
    assert_true(dealt.cut_off > 1e-9);
    assert_true(fabs(total - 1) < 1e-12);
}

static void it_stops_when_its_steps_run_out(void **state) {
    (void)state;
    Pool pool = pool_complete((Pool){POOL_DICE, 100000, .die = &dice[0]});
    PoolMeasure sum = {.pool = &pool};
    PoolQuestion question = {(const PoolMeasure *[]){&sum}, 1, .most_steps = 100000};
    assert_int_equal(pool_distribution(&arena, &question).count, 0);
    assert_true(question.steps < 2 * question.most_steps);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_pools_match_a_count),
                                       cmocka_unit_test(what_is_left_out_is_accounted_for),
                                       cmocka_unit_test(it_stops_when_its_steps_run_out)};
    memory = memory_from(&(FrayHost){0}, SIZE_MAX);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    memory_release(&memory);
    return failures;
}
