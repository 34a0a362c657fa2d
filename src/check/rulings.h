// Statements that are added to a script as it is played: rulings before a clash, and orders before
// a `wait`. Each becomes a function of its own, which the run calls by its number.
#pragma once

#include "check/check.h"

typedef struct {
    bool is_order;
    // For a player's order, the script's name for the side that gives it. The referee's has NULL.
    const char *side;
} Authority;

// Gives the statements of a line that was typed or of a file of orders, as a block; or NULL.
Node *parse_statements(Checker *checker, const char *name, const char *text, int length);
// Gives the block's number from 1, or 0 if problems were noted.
int check_ruling(Checker *checker, Node *block, Authority authority);
