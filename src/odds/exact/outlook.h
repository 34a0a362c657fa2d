// Judges how much work exact odds deserve, and whether they stand a chance, from a few runs with
// random dice. Their seed is fixed, so the judgement is too.
#pragma once

#include "odds/exact/explorer.h"

// The steps that it would take to sample the odds instead.
double cost_of_sampling(Explorer *explorer);
// How much of an average run lies among the states that have been expanded, from 0 to 1. `chances`
// has, for each of the others, the chance of getting there.
double share_explored(Explorer *explorer, const double *chances);
