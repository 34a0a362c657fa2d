// The War Machine's rounding and averaging. The book's figures and its order of steps are in
// stdlib/war_machine.fray and the files that it uses, where a house rule can change them.
#pragma once

#include "base/fraction.h"

// A share of a force, kept within 0 to 100% and rounded up.
int64_t casualty_count(int64_t troops, Fraction share);
// The mean of two values weighted by troops, to the nearest 1/`scale`. False if it does not fit.
bool weighted_mean(Fraction a, int64_t a_troops, Fraction b, int64_t b_troops, int64_t scale,
                   Fraction *mean);
