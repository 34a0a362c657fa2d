// Each distribution is held up to a plain count of every way that the dice can fall.
#include "rules/distribution.h"
#include "unit.h"

#include <math.h>

static Memory memory;
static Arena arena = {.memory = &memory};

static double probability_of(const Distribution *distribution, const int64_t *values) {
    for (int i = 0; i < distribution->count; i++) {
        if (memcmp(distribution->values + (size_t)i * (size_t)distribution->width, values,
                   sizeof *values * (size_t)distribution->width) == 0)
            return distribution->probabilities[i];
    }
    return 0;
}

static void check_against_counting(Dice dice) {
    Distribution distribution = dice_distribution(&arena, dice);
    double *counted = NEW_ARRAY(&arena, double, distribution.count);
    double each = pow((double)dice.sides, -(double)dice.count);
    for (int64_t way = 0; way < llround(1 / each); way++) {
        int64_t faces[8];
        int64_t rest = way;
        for (int i = 0; i < dice.count; i++, rest /= dice.sides)
            faces[i] = dice_lowest_face(dice) + rest % dice.sides;
        int64_t result = dice_result(dice, faces);
        const int64_t *outcome = dice_kind(dice) == DICE_FACES ? faces : &result;
        int found = 0;
        while (found < distribution.count &&
               memcmp(distribution.values + (size_t)found * (size_t)distribution.width, outcome,
                      sizeof *faces * (size_t)distribution.width) != 0)
            found++;
        assert_true(found < distribution.count);
        assert_true(dice_kind(dice) == DICE_FACES || dice_can_give(dice, result));
        counted[found] += each;
    }
    for (int i = 0; i < distribution.count; i++)
        assert_true(fabs(counted[i] - distribution.probabilities[i]) < 1e-12);
}

static void every_small_roll_matches_a_count(void **state) {
    (void)state;
    for (DiceKind kind = DICE_SUM; kind <= DICE_FACES; kind++) {
        for (int64_t shape = 0; shape < INT64_C(5) * 6 * 7 && kind != DICE_CHANCE; shape++) {
            check_against_counting((Dice){kind, 1 + shape % 5, 1 + shape / 5 % 6, shape / 30});
        }
    }
    for (int64_t most = -1; most <= 7; most++)
        check_against_counting((Dice){DICE_SUCCESSES | DICE_COUNTS_LOW, 3, 6, most});
    check_against_counting((Dice){DICE_FUDGE, 4, 3, 0});
    check_against_counting((Dice){DICE_FUDGE | DICE_KEEP_HIGHEST, 4, 3, 2});
}

// Throws each die twice, and counts the second only if the first is rerolled.
static void rerolling_once_matches_a_count(void **state) {
    (void)state;
    enum { SIDES = 4, WAYS = SIDES * SIDES * SIDES * SIDES * SIDES * SIDES };
    for (int64_t faces_rerolled = 1; faces_rerolled < 1 << SIDES; faces_rerolled++) {
        int64_t style = DICE_KEEP_HIGHEST | DICE_REROLLS_ONCE | faces_rerolled << DICE_REROLL_SHIFT;
        Dice dice = {style, 3, SIDES, 2};
        double counted[2 * SIDES + 1] = {0};
        for (int way = 0; way < WAYS; way++) {
            int64_t faces[3];
            for (int i = 0, rest = way; i < 3; i++, rest /= SIDES * SIDES) {
                int first = rest % SIDES;
                int second = rest / SIDES % SIDES;
                faces[i] = 1 + (faces_rerolled >> first & 1 ? second : first);
            }
            counted[dice_result(dice, faces)] += 1.0 / WAYS;
        }
        Distribution distribution = dice_distribution(&arena, dice);
        for (int64_t total = 0; total < LENGTH(counted); total++)
            assert_true(fabs(probability_of(&distribution, &total) - counted[total]) < 1e-12);
    }
}

// What one die is said to be able to give is just what its distribution has, for every set of
// faces.
static void a_rerolled_die_gives_only_its_other_faces(void **state) {
    (void)state;
    Buffer why = {.arena = &arena};
    for (int64_t faces_rerolled = 1; faces_rerolled < 1 << 4; faces_rerolled++) {
        for (int64_t style = 0; style <= DICE_EXPLODING; style += DICE_EXPLODING) {
            Dice dice = {style | faces_rerolled << DICE_REROLL_SHIFT, 1, 4, 0};
            bool never_stops = faces_rerolled == 15 || (faces_rerolled == 7 && style);
            assert_int_equal(dice_fault(dice, &why), never_stops);
            if (never_stops) continue;
            Distribution distribution = dice_distribution(&arena, dice);
            for (int64_t total = -1; total <= 13; total++)
                assert_int_equal(dice_can_give(dice, total),
                                 probability_of(&distribution, &total) > 0);
        }
    }
}

static void faces_come_to_the_right_result(void **state) {
    (void)state;
    assert_int_equal(dice_result((Dice){DICE_KEEP_HIGHEST, 4, 6, 3}, (int64_t[]){2, 6, 1, 5}), 13);
    assert_int_equal(dice_result((Dice){DICE_KEEP_LOWEST, 2, 20, 1}, (int64_t[]){17, 4}), 4);
    assert_int_equal(dice_result((Dice){DICE_DROP_HIGHEST, 3, 6, 1}, (int64_t[]){2, 6, 1}), 3);
    assert_int_equal(dice_result((Dice){DICE_DROP_LOWEST, 2, 6, 3}, (int64_t[]){2, 6}), 0);
    assert_int_equal(dice_result((Dice){DICE_SUCCESSES, 3, 10, 5}, (int64_t[]){5, 4, 10}), 2);
}

static void an_exploding_die_never_stops_on_its_top_face(void **state) {
    (void)state;
    Dice dice = {DICE_EXPLODING, 1, 6, 0};
    Distribution distribution = dice_distribution(&arena, dice);
    assert_true(probability_of(&distribution, &(int64_t){6}) == 0);
    assert_true(fabs(probability_of(&distribution, &(int64_t){15}) - 1.0 / 216) < 1e-15);
    assert_true(distribution.cut_off > 0 && distribution.cut_off < 1e-17);
    assert_false(dice_can_give(dice, 12));
    assert_true(dice_can_give(dice, 13));
    assert_false(dice_can_give((Dice){DICE_EXPLODING, 2, 2, 0}, 5));
}

static void large_pools_add_up_to_one(void **state) {
    (void)state;
    const Dice pools[] = {{DICE_SUM, 300, 6, 0},
                          {DICE_KEEP_HIGHEST, 60, 10, 30},
                          {DICE_SUCCESSES, 5000, 10, 8},
                          {DICE_KEEP_LOWEST | DICE_EXPLODING, 4, 6, 2}};
    for (int i = 0; i < LENGTH(pools); i++) {
        Distribution distribution = dice_distribution(&arena, pools[i]);
        double total = 0;
        for (int k = 0; k < distribution.count; k++)
            total += distribution.probabilities[k];
        assert_true(fabs(total - 1) < 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_roll_matches_a_count),
        cmocka_unit_test(rerolling_once_matches_a_count),
        cmocka_unit_test(a_rerolled_die_gives_only_its_other_faces),
        cmocka_unit_test(faces_come_to_the_right_result),
        cmocka_unit_test(an_exploding_die_never_stops_on_its_top_face),
        cmocka_unit_test(large_pools_add_up_to_one)};
    memory = memory_from(&(FrayHost){0}, SIZE_MAX);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    memory_release(&memory);
    return failures;
}
