// A rule's parameters and their defaults, and what an override may restate of them.
#pragma once

#include "check/checker.h"

void add_parameters(Checker *checker, Symbol *symbol, int layer);
void check_parameters(Checker *checker, Symbol *symbol);
