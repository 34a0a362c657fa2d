// Enforces what a term may or must do, which can be judged only once every rule's effects are
// known.
#pragma once

#include "check/checker.h"

void oblige(Checker *checker, Demand demand, Term *term, const char *what);
void check_obligations(Checker *checker);
