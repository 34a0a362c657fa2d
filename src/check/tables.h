// The bodies of the functions that a table becomes: its lookup, and those behind `row_of` and
// `source_of`.
#pragma once

#include "check/checker.h"

Term *build_table(Checker *checker, Function *function);
Function *table_row_function(Checker *checker, Symbol *table, bool source);
