// The built-in rules that work on a list or a map of any type. built_ins.c has their names and
// help.
#pragma once

#include "check/built_in_calls.h"

// The details of those that serve two rules.
enum { FIRST_ITEM, LAST_ITEM };
enum { ANY_TRUE, ALL_TRUE };

Term *check_count(Call *call);
// Its detail is ENTRY_KEY or ENTRY_VALUE.
Term *check_map_column(Call *call);
Term *check_key_at(Call *call);
Term *check_position_of(Call *call);
Term *check_end_item(Call *call);
Term *check_sort(Call *call);
// Its detail is the builtin that makes the new list.
Term *check_rearranging(Call *call);
Term *check_any_or_all(Call *call);

Term *check_pick(Call *call);
Term *check_draw(Call *call);
Term *check_shuffle(Call *call);
