// Puts the top-level statements of every file in order, and makes of them the function that a run
// starts in.
#pragma once

#include "check/checker.h"

// Lists the top-level statements of every file, in the order in which they run.
void order_statements(Checker *checker);
Term *variable_start(Checker *checker, Symbol *variable);
Term *build_top(Checker *checker, Function *function);
