// Gives every top-level name its symbol, and every record its fields. Nothing is type-checked yet.
#pragma once

#include "check/checker.h"

void declare_everything(Checker *checker);
Symbol *declare(Checker *checker, SymbolKind kind, Node *node);
Symbol *declare_built_in(Checker *checker, SymbolKind kind, const char *name);
void refuse_second_declaration(Checker *checker, const Symbol *symbol, const Symbol *first);
// The type after `new` or `extend`, or NULL.
Type *record_named(Checker *checker, Node *node);
Field *declare_field(Checker *checker, Type *owner, Node *node);
SymbolKind kind_declared_by(const Node *node);
