// Rolls that are written with a `d`.
#pragma once

#include "check/checker.h"

// Fills in a roll's ROLL_ARMY and ROLL_AUDIENCE, for an army or for none.
void set_roll_owner(Checker *checker, Term **operands, Term *army);
Term *check_dice(Checker *checker, Node *node);

// Elsewhere `10d6>=4` counts successes. This refuses such a comparison if, as a total, it could
// only go one way.
void check_is_not_a_count(Checker *checker, const Node *comparison);
