// Statements, apart from assignments and those about battles.
#pragma once

#include "check/checker.h"

Term *check_statement(Checker *checker, Node *node);
Term *check_block(Checker *checker, Node *node);
Term *check_starting_value(Checker *checker, Node *node);
Term *check_report(Checker *checker, Term *label, Term *value);
Term *check_loop_body(Checker *checker, Term *term, Node *body, bool phases);
Term *leave_loop(Checker *checker, TermKind kind, Loop *loop);
