// Arithmetic, comparison and logic.
#pragma once

#include "check/checker.h"

Term *check_unary(Checker *checker, Node *node, Type *hint);
Term *check_binary(Checker *checker, Node *node, Type *hint);
void check_operands(Checker *checker, Node *node, Term **left, Term **right);
Term *arithmetic(Checker *checker, Operator op, Term *left, Term *right);
Term *comparison(Checker *checker, Operator op, Term *left, Term *right);
Type *right_hint(Checker *checker, Operator op, const Node *right, Type *left);

// For `+` or `-`, on two Ints or on two Numbers.
Opcode arithmetic_opcode(Operator op, const Type *operands);
Term *refuse_operands(Checker *checker, Operator op, const Term *left, const Term *right,
                      const char *fix);
