// What the two halves of the simplifying pass share. simplify.c walks the procedure and deals with
// values, and branches.c deals with jumps and labels.
#pragma once

#include "optimize/facts.h"

typedef struct {
    const Step *step;
    int jumps;           // Those that have been kept so far.
    Step first_jump;     // The first of them,
    Milestone milestone; // and where the walk then was.
} Label;

typedef struct {
    Compiler *compiler;
    Procedure *procedure;
    Arena *arena;
    Facts facts;
    Steps kept; // The procedure's new steps.
    bool changed;

    const int *mentions; // By register: how often it is set or read.
    int *last_mention;   // By register: its latest position among the kept steps.
    Label *labels;
    int *loop_ends;
} Simplifier;

// Replaces each argument with what it is known to be a copy of.
void resolve_arguments(const Simplifier *simplifier, Step *step);

// Whether the jump is still wanted. It may have been changed.
bool simplify_jump(Simplifier *simplifier, Step *jump);
// Points a jump past any tests whose outcome is bound to follow from what is now known.
void thread_jump(Simplifier *simplifier, Step *jump);
// Brings the facts into line with every way of getting to the label.
void enter_label(Simplifier *simplifier, const Step *label, bool falls_in);
