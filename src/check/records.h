// Making and copying records.
#pragma once

#include "check/checker.h"

// In these, `values` has a term, or NULL, for each field. This is NULL if the entry is at fault.
Field *entry_field(Checker *checker, Type *type, Node *entry, Term *const *values);
// The first field that has neither a value nor a default, or NULL.
Field *missing_field(const Type *type, Term *const *values);
Term *construct(Checker *checker, Type *type, Term **values);
// Adds a new army or hero to the list of them.
Term *register_record(Checker *checker, Term *record);
Term *check_new(Checker *checker, Node *node, const char *identifier);
// The text that tells a record, modifier or tactic from others with its label. The value, which is
// read more than once, is not `none`.
Term *identity_of(Checker *checker, Term *value);
// A copy, which has yet to be registered.
Term *clone_record(Checker *checker, Term *record);
