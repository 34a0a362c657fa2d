// Looks names up.
#pragma once

#include "check/checker.h"

// The key under which a name written in this file is kept.
const char *name_key(Checker *checker, const char *name, const Source *source);
typedef unsigned SymbolKinds;
#define KIND(kind) (1U << SYMBOL_##kind)
static inline SymbolKinds kind_set(SymbolKind kind) { return 1U << kind; }
#define ANY_KIND (~0U)
#define CALLABLE (KIND(RULE) | KIND(TABLE) | KIND(BUILT_IN))
Symbol *find_symbol(Checker *checker, const char *name, const Source *source, SymbolKinds kinds);
Symbol *find_member(Checker *checker, Type *type, const Node *name);
void note_use(Checker *checker, Symbol *symbol, Span place);
Symbol *core_symbol(Checker *checker, const char *name);
Field *find_field(Checker *checker, Type *type, const char *name, const Source *source);
Field *core_field(Checker *checker, Type *type, const char *name);
Local *find_local(Checker *checker, const char *name);
Local *declare_local(Checker *checker, Node *node, Type *type);
// Adds a name that the language supplies, such as `us`.
Local *supply_local(Checker *checker, const char *name, Type *type);
// What a name that is no local stands for, or NULL.
Symbol *resolve_name(Checker *checker, const Node *node, Type *hint);
Term *read_variable(Checker *checker, Symbol *variable, Node *node);
Term *check_name(Checker *checker, Node *node, Type *hint);
// The house-rule file to name beside something from this source, or "".
const char *provenance(Checker *checker, const Source *source);
