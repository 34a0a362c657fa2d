// The built-in rules that put a question. built_ins.c has their names and help.
#pragma once

#include "check/built_in_calls.h"

Term *check_ask(Call *call);
Term *check_allot(Call *call);
