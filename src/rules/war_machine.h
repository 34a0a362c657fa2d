// The War Machine's arithmetic. Its printed tables and its order of steps are in
// stdlib/war_machine.fray. Results are Wide, so that the caller can refuse one that does not fit.
#pragma once

#include "base/fraction.h"

// A share as a whole percentage, rounded up.
Wide whole_percent(Fraction share);

Wide leadership_factor(int64_t level, int64_t bonus, Fraction name_level_share);
Wide experience_factor(Fraction officer_level, Fraction troop_level, int64_t victories,
                       int64_t routs);
Wide training_factor(int64_t weeks_trained, int64_t weeks_with_leader, int64_t months_on_duty);
Wide equipment_factor(int64_t weapon_points, bool second_weapon, int64_t armor_class);
Wide special_factor(bool elves_or_dwarves, Fraction monster_share);
Wide battle_rating(int64_t basic_rating, int64_t tests_passed);

// A share of a force, kept within 0 to 100% and rounded up.
int64_t casualty_count(int64_t troops, Fraction share);
// The size of part `index` (from 1) when `total` is shared out evenly; the first parts take the odd
// men.
int64_t even_part(int64_t total, int64_t parts, int64_t index);
// The mean of two values weighted by troops, to the nearest 1/`scale`. False if it does not fit.
bool weighted_mean(Fraction a, int64_t a_troops, Fraction b, int64_t b_troops, int64_t scale,
                   Fraction *mean);
