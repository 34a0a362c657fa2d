// Calls: what `a.b` means, and how arguments meet parameters.
#pragma once

#include "check/checker.h"

Term *check_call(Checker *checker, Node *node, Type *hint);
// `receiver` is the checked subject of a dot call, or NULL.
Term *call_symbol(Checker *checker, Symbol *symbol, Node *node, Term *receiver, Type *hint);
// As a signature shows it. The library's private names mean nothing to a script, so they are "...".
const char *default_text(Arena *arena, const Parameter *parameter);
bool is_previous(Checker *checker, const Node *node);
Term *call_previous(Checker *checker, Node *node, bool whole);
// The label or the source of the row that a lookup hits, or NULL if the node is no lookup.
Term *call_on_row(Checker *checker, Node *lookup, bool source);
