// Rolls that are written with a `d`.
#pragma once

#include "check/checker.h"

// The ROLL_ARMY operand for an army, or for none.
Term *roll_owner(Checker *checker, Term *army);
Term *check_dice(Checker *checker, Node *node);

// Elsewhere `10d6>=4` counts successes. This refuses such a comparison if, as a total, it could
// only go one way.
void check_is_not_a_count(Checker *checker, const Node *comparison);
