// Checks the body of a rule, table, action, param, modifier or tactic. Its declaration and each
// override of it is a layer, with a Function of its own, and `previous` calls the layer beneath.
#pragma once

#include "check/checker.h"

// A layer that does not restate one of these keeps the one beneath it.
Function *layer_body(Checker *checker, Symbol *symbol, int layer);
Function *layer_condition(Checker *checker, Symbol *symbol, int layer);
Term *check_steps(Checker *checker, Function *function, Node *block);
void supply_sides(Checker *checker, Terms *steps);
Function *part_new(Checker *checker, Symbol *symbol, int layer, BodyBuilder *build);
