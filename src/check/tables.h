// Tables. An override's rows are laid over those beneath at compile time, cell by cell, so a lookup
// is a search of one flat list and only the cells that survive are ever worked out.
#pragma once

#include "check/checker.h"

Term *build_table(Checker *checker, Function *function);
Function *table_row_function(Checker *checker, Symbol *table, bool source);
