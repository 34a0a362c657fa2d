// Everything that can be called becomes a Function: each layer of a rule, a hook, a default, a
// modifier's value. This file makes them, and checks each one when it is first needed.
#pragma once

#include "check/checker.h"

Function *function_new(Checker *checker, const char *name, Node *node, BodyBuilder *build);
void require(Checker *checker, Function *function);
void check_function(Checker *checker, Function *function);
// For a function whose body depends on something that has changed.
void check_again(Checker *checker, Function *function);
Type *result_type(Checker *checker, Function *function);
Term *call_function(Checker *checker, Function *function, int count, Term *const *arguments);
Term *call_core(Checker *checker, const char *name, int count, Term *const *arguments);
Term *pass_on(Checker *checker, Function *function);
Local *add_parameter(Checker *checker, const char *name, Type *type);
Term *check_or_infer(Checker *checker, Function *function, Node *value, const char *example);
bool is_only_steps(const Node *rule);
