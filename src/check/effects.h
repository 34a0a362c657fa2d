// Works out what each function can do, through any chain of calls.
#pragma once

#include "check/checker.h"

void settle_effects(Checker *checker);
unsigned own_effects(const Term *term);
