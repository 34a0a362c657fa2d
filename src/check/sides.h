// What the checker does for battles with several armies a side, which stdlib/core/sides.fray runs.
//
// Most scripts have none, and pay nothing for them. Until one is met, the library's
// `if _has_sides { ... }` is not even checked. The functions that passed over such a branch are
// checked again if one then turns up, even in a ruling at the table.
#pragma once

#include "check/built_in_calls.h"

// `_has_sides` asks about the battle under way, and `_may_have_sides` about the whole script.
enum { SIDES_NOW, SIDES_EVER };
Term *check_has_sides(Call *call);
// Whether an `if` has one of those for its condition, and no need of its first branch.
bool rules_out_sides(Checker *checker, const Node *condition);
// False if there was nothing to check again.
bool recheck_for_sides(Checker *checker);

// Once the effects are known.
void settle_sides(Checker *checker);
