// `=`, `+=`, `-=` and `*=`, on a variable, a field, or an item of a list inside either.
#pragma once

#include "check/checker.h"

Term *check_assignment(Checker *checker, Node *node);
