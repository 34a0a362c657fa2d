// Expressions, apart from operators, calls and dice.
#pragma once

#include "check/checker.h"

// The hint is the type that is wanted, if one is, and says which enum a bare name belongs to.
Term *check_expression(Checker *checker, Node *node, Type *hint);
// The same, but it must have a value.
Term *check_value(Checker *checker, Node *node, Type *hint);
Term *check_as(Checker *checker, Node *node, Type *type);
bool too_deep(Checker *checker, Span span);
// The type of its items, if the hint is a list; or NULL.
Type *item_hint(const Type *hint);

// The items of a list that is written out, or the keys or the values of such a map. They take the
// type that is wanted if they all fit it, and otherwise the widest among them.
typedef struct {
    const char *whole, *each; // For a message: "list" and "item".
    Type *wanted, *widest;    // Either may be NULL.
    Terms terms;
} Items;

void add_item(Checker *checker, Items *items, Node *node);
Term *list_of_items(Checker *checker, Items *items);

// For `[ ]` after something of this type, which has no items.
Term *refuse_brackets(Checker *checker, const Node *node, const Type *type);
