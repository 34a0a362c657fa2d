// When exact odds give up: finds the roll at which most states wait, and what differs most among
// them.
#pragma once

#include "odds/exact/explorer.h"

// How many different values have been seen under one name.
typedef struct {
    const char *name; // Empty for what is still being worked out, and so has none.
    int values;       // For a field, the most that any one record has had.
    bool is_list;     // Or a map, or a text.
} Variety;

typedef VEC(Variety) Varieties;

typedef struct {
    int pc;
    int states;
    Varieties varieties; // Of the variables and fields that differ at all, the most varied first.
} Crowd;

// It leaves the VM in one of the crowd's states.
Crowd find_crowd(Explorer *explorer, Arena *arena);
