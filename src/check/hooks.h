// A symbol's entry is what a call to it reaches: its last layer, inside any `before` and `after`
// hooks.
#pragma once

#include "check/checker.h"

Function *entry_of(Checker *checker, Symbol *symbol);
Function *hook_new(Checker *checker, Node *node, Symbol *symbol, Field *field);
