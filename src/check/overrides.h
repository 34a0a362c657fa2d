// Stacks each override and setting on what it replaces, and hangs each hook on its rule or field.
#pragma once

#include "check/checker.h"

// Stacks each override and setting on what it replaces, and hangs each hook.
void apply_overrides(Checker *checker);
// Whether a param or a field is plainly one of text, which can be known before anything has been
// checked.
bool declares_text(const Node *node);

// Whether the script overrides it, or has a hook on it.
bool is_changed_by_script(const Symbol *symbol);
