// Turns source text into a tree.
#pragma once

#include "base/map.h"
#include "syntax/tree.h"

// Gives a NODE_BLOCK, in which a statement with a syntax error is a NODE_BROKEN. The names in such
// statements are added to `doubtful`, so that nothing is said of them later. NULL when the file's
// shape is too unclear to go on.
Node *parse_source(Arena *arena, Source *source, Problems *problems, Map *doubtful);

// Fills in a standard module's rule, table or action, if that has not been done.
void parse_deferred(Arena *arena, Node *node, Problems *problems);

// Whether the character may be part of a name.
bool is_name_character(const char *character);
// Whether the whole text is one name that is not a reserved word.
bool is_plain_name(const char *text);
