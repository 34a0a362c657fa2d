// `for`, both as a statement and in a list.
#pragma once

#include "check/checker.h"

Term *check_for(Checker *checker, Node *node);
Term *check_comprehension(Checker *checker, Node *node, Type *hint);
