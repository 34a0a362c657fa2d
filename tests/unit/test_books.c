// The two books' arithmetic, and the exact numbers beneath it.
#include "rules/ogre_gate.h"
#include "rules/war_machine.h"
#include "unit.h"

static Fraction percent(int64_t value) { return (Fraction){value, 100}; }

static void casualties_round_up_and_stay_within_the_force(void **state) {
    (void)state;
    assert_int_equal(casualty_count(290, percent(10)), 29);
    assert_int_equal(casualty_count(145, percent(50)), 73);
    assert_int_equal(casualty_count(100, percent(-10)), 0);
    assert_int_equal(casualty_count(100, percent(130)), 100);
    assert_int_equal(casualty_count(INT64_MAX, percent(50)), INT64_MAX / 2 + 1);
}

static void means_are_weighted_by_troops(void **state) {
    (void)state;
    Fraction mean;
    assert_true(weighted_mean(fraction_whole(80), 100, fraction_whole(70), 200, 1, &mean));
    assert_int_equal(fraction_compare(mean, fraction_whole(74)), 0);
    assert_true(weighted_mean(percent(100), 100, percent(0), 200, 10000, &mean));
    assert_int_equal(fraction_compare(mean, (Fraction){3333, 10000}), 0);
    assert_true(weighted_mean((Fraction){1, 3}, 100, (Fraction){2, 6}, 200, 10000, &mean));
    assert_int_equal(fraction_compare(mean, (Fraction){1, 3}), 0);
}

static void strength_is_the_nearest_row(void **state) {
    (void)state;
    const int64_t men[] = {500, 1000, 2000, 4500};
    const int64_t cases[][2] = {{0, 0},    {1, 1},    {750, 1},      {751, 2},
                                {3250, 3}, {3251, 4}, {INT64_MAX, 4}};
    for (int i = 0; i < LENGTH(cases); i++)
        assert_int_equal(nearest_strength(cases[i][0], men, LENGTH(men)), cases[i][1]);
}

static void fractions_round_exactly_and_know_when_they_do_not_fit(void **state) {
    (void)state;
    Fraction result;
    assert_int_equal(fraction_round((Fraction){5, 2}), 3);
    assert_int_equal(fraction_round((Fraction){-5, 2}), -3);
    assert_int_equal(fraction_floor((Fraction){-7, 2}), -4);
    assert_int_equal(fraction_ceil((Fraction){-7, 2}), -3);
    assert_true(fraction_multiply((Fraction){INT64_MAX, 3}, (Fraction){3, INT64_MAX}, &result));
    assert_int_equal(fraction_compare(result, fraction_whole(1)), 0);
    assert_false(fraction_add(fraction_whole(INT64_MAX), (Fraction){1, 2}, &result));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(casualties_round_up_and_stay_within_the_force),
        cmocka_unit_test(means_are_weighted_by_troops),
        cmocka_unit_test(strength_is_the_nearest_row),
        cmocka_unit_test(fractions_round_exactly_and_know_when_they_do_not_fit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
