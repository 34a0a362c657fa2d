// Rolls that are written with a `d`.
#pragma once

#include "check/checker.h"

// The ROLL_ARMY operand for an army, or for none.
Term *roll_owner(Checker *checker, Term *army);
Term *check_dice(Checker *checker, Node *node);
