// The errors for a name that is not found, which say what was probably meant.
#pragma once

#include "check/names.h"

Term *unknown_name(Checker *checker, Node *node, const char *what, SymbolKinds kinds,
                   const Type *hint);
Term *unknown_field(Checker *checker, Node *node, Type *owner, bool setting);
Term *refuse_setting_rule(Checker *checker, Node *node, Symbol *rule);
const char *show_declaration(Checker *checker, const Node *node);
// The field that a common synonym such as `men` stands for, or NULL.
const char *army_field_meant_by(Checker *checker, const char *name);
