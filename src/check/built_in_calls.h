// A call to one of the rules of built_ins.c, and the checking of its arguments.
#pragma once

#include "check/checker.h"

typedef struct {
    Checker *checker;
    const struct BuiltIn *built_in;
    Node *node;
    Term *receiver;
    Nodes arguments; // By position, with NULL for the receiver and for one that is left out.
    Type *hint;
} Call;

typedef struct BuiltIn {
    const char *name;
    Term *(*check)(Call *call);
    int detail;             // For a `check` that serves several, which one this is.
    const char *parameters; // Those with `=` can be left out, and `...` allows any more.
    const char *documentation;
} BuiltIn;

// Puts each argument at its parameter's position. False, after an error, if they do not match.
bool place_arguments(Call *call);

bool is_given(const Call *call, int index);
Term *argument(Call *call, int index, Type *hint);
// One that is left out is 0, which is also the empty text and `none`.
Term *argument_as(Call *call, int index, Type *type);
Term *number_argument(Call *call, int index);
// The argument itself, or an error if it is no list.
Term *require_list(Call *call, Term *term);
// For a rule that gives one of its items.
Term *list_argument(Call *call, int index);
Term *refuse_argument(Call *call, Term *term, const char *wanted);
