// Which operations must run even if nothing uses their results. Every command has to stop at the
// same mistakes, though `odds` and `--quiet` leave out much that `run` works out.
//
// The library is trusted in two things, so that what it keeps for the log or for later does not
// hold the states of exact odds apart. Its positions are inside their lists. And its sums do not
// overflow, unless the script has brought in a vast number.
#pragma once

#include "check/model.h"

// How a TERM_OPERATION or a TERM_BUILTIN can fail, by itself.
typedef enum {
    NEVER_FAILS,
    FAILS_BY_OVERFLOW,
    FAILS_BY_POSITION,
    FAILS_BY_MISTAKE, // Such as dividing by zero, or asking for the least of an empty list.
} Failure;

Failure failure_of(const Term *term);
bool must_run(const Model *model, const Term *term);
