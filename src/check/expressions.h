// Expressions, apart from operators, calls and dice.
#pragma once

#include "check/checker.h"

// The hint is the type that is wanted, if one is, and says which enum a bare name belongs to.
Term *check_expression(Checker *checker, Node *node, Type *hint);
// The same, but it must have a value.
Term *check_value(Checker *checker, Node *node, Type *hint);
Term *check_as(Checker *checker, Node *node, Type *type);
bool too_deep(Checker *checker, Span span);
// The type of its items, if the hint is a list; or NULL.
Type *item_hint(const Type *hint);
