// `battle` and `phases`. They become calls to rules in stdlib/core/battles.fray, where their
// meaning is.
#pragma once

#include "check/checker.h"

Term *check_battle(Checker *checker, Node *node);
Term *check_phases(Checker *checker, Node *node);
// Notes that the battle is over, if this statement of a block has just fought it to its end. NULL
// if it has not.
Term *note_fought_out(Checker *checker, const Node *statement);
Term *stop_if_battle_over(Checker *checker);
Term *check_army(Checker *checker, Node *node);
