// Expressions, apart from operators, calls and dice.
#pragma once

#include "check/checker.h"

// The hint is the type that is wanted, if one is, and says which enum a bare name belongs to.
Term *check_expression(Checker *checker, Node *node, Type *hint);
// The same, but it must have a value.
Term *check_value(Checker *checker, Node *node, Type *hint);
Term *check_as(Checker *checker, Node *node, Type *type);
bool too_deep(Checker *checker, Span span);
// A loop over a list or a range. Its variable is in scope until finish_loop is given the body.
Term *begin_loop(Checker *checker, Node *node);
Term *finish_loop(Checker *checker, Term *loop, Term *body);
