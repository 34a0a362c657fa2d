#include "rules/war_machine.h"

static Wide times_rounded_up(Fraction value, int64_t factor) {
    Wide product = (Wide)value.numerator * factor;
    if (product == (int64_t)product)
        return fraction_ceil((Fraction){(int64_t)product, value.denominator});
    return product / value.denominator + (product % value.denominator > 0);
}

Wide whole_percent(Fraction share) { return times_rounded_up(share, 100); }

Wide leadership_factor(int64_t level, int64_t bonus, Fraction name_level_share) {
    return (Wide)level + bonus + 2 * whole_percent(name_level_share);
}

Wide experience_factor(Fraction officer_level, Fraction troop_level, int64_t victories,
                       int64_t routs) {
    return times_rounded_up(officer_level, 3) + times_rounded_up(troop_level, 2) +
           MIN(victories, 10) - MIN(routs, 10);
}

Wide training_factor(int64_t weeks_trained, int64_t weeks_with_leader, int64_t months_on_duty) {
    return (Wide)MIN(weeks_trained, 20) + MIN(weeks_with_leader, 20) + MIN(months_on_duty, 12);
}

Wide equipment_factor(int64_t weapon_points, bool second_weapon, int64_t armor_class) {
    return (Wide)weapon_points + (second_weapon ? 5 : 0) + (armor_class <= 5 ? 5 : 0);
}

Wide special_factor(bool elves_or_dwarves, Fraction monster_share) {
    return elves_or_dwarves ? 15 : 2 * whole_percent(monster_share);
}

Wide battle_rating(int64_t basic_rating, int64_t tests_passed) {
    return basic_rating + (Wide)fraction_ceil((Fraction){basic_rating, 10}) * tests_passed;
}

int64_t casualty_count(int64_t troops, Fraction share) {
    if (share.numerator <= 0) return 0;
    return share.numerator >= share.denominator ? troops : (int64_t)times_rounded_up(share, troops);
}

int64_t even_part(int64_t total, int64_t parts, int64_t index) {
    return total / parts + (index <= total % parts);
}

bool weighted_mean(Fraction a, int64_t a_troops, Fraction b, int64_t b_troops, int64_t scale,
                   Fraction *mean) {
    if (fraction_compare(a, b) == 0 || b_troops <= 0 || a_troops <= 0) {
        *mean = a_troops <= 0 && b_troops > 0 ? b : a;
        return true;
    }
    Fraction weight;
    Fraction gap;
    Fraction shift;
    Fraction exact;
    Fraction scaled;
    if (!fraction_make(b_troops, (Wide)a_troops + b_troops, &weight) ||
        !fraction_subtract(b, a, &gap) || !fraction_multiply(gap, weight, &shift) ||
        !fraction_add(a, shift, &exact) ||
        !fraction_multiply(exact, fraction_whole(scale), &scaled))
        return false;
    // Whole figures follow the book, where fractions round up.
    *mean = (Fraction){scale == 1 ? fraction_ceil(scaled) : fraction_round(scaled), scale};
    return true;
}
