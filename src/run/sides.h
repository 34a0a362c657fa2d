// Finding the side of a campaign that a person means.
#pragma once

#include "run/script.h"

typedef enum { FOR_A_VIEW, FOR_ORDERS } SideUse;

// Takes a side's name in the script, or its label, and gives the name that the log knows it by. If
// there is no such side, it sends an error that lists them, and gives NULL.
const char *side_called(const FrayScript *script, Arena *arena, const char *wanted, SideUse use);
