// A player's file of orders, which is not trusted.
//
// A statement gets as far as the rest of the checker only if it has one of a few shapes, and every
// value in it is a plain one. So it cannot read anything, and all that it can call is an `order
// rule`. Whose army a name stands for is known only as the game runs, so that is checked then.
#pragma once

#include "check/checker.h"

// False, after an error, if that side's player may not give this statement. Otherwise it adds the
// steps that must come before it, and rewrites the player's own names in it as the script's.
bool admit_players_order(Checker *checker, Node *statement, const char *side, Terms *steps);
