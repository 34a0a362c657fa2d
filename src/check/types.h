// Which values fit where, and how each type is shown as text.
#pragma once

#include "check/checker.h"

Type *list_of(Checker *checker, Type *item);
Type *map_of(Checker *checker, Type *key, Type *item, Span place);
Type *resolve_type(Checker *checker, Node *node);
static inline bool is_numeric(const Type *type) {
    return type->kind == TYPE_INT || type->kind == TYPE_NUMBER;
}
static inline bool is_nullable(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_MODIFIER || type->kind == TYPE_TACTIC;
}
bool is_ordered(const Type *type);
// "a whole number"
const char *describe_type(Checker *checker, const Type *type);
bool fits_type(const Type *from, const Type *to);
// The type that both fit, or NULL.
Type *common_type(Checker *checker, Type *a, Type *b);
Term *coerce(Checker *checker, Term *term, Type *type);
// The term's type, if something can be declared with it.
Type *storable_type(Checker *checker, Term *term, const char *example);
Term *as_text(Checker *checker, Term *term);
Term *member_text(Checker *checker, Term *member, bool labels);

// The same, but in brackets if it has items of its own. It suits `map_list`.
Term *item_text(Checker *checker, Term *item, Type *text);
