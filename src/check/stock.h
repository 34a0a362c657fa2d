// What the core module needs in order to part and join armies whose fields it does not know: loops
// over the script's own fields, and a few built-in rules. See stdlib/core/regrouping.fray.
#pragma once

#include "check/built_in_calls.h"

void check_stock_field(Checker *checker, Field *field);

// `for field in _stock { ... }` is unrolled. In each pass `army.field` is one of those fields, and
// `field` alone is its name. This gives NULL for any other loop.
Term *check_loop_over_fields(Checker *checker, Node *node);

// The part of a number, of whichever type, that goes with so many of an army's troops.
Term *check_share(Call *call);
// A copy of an army that is not enlisted.
Term *check_clone(Call *call);
// Whether the script overrides or hooks the rule that is named.
Term *check_is_changed(Call *call);
