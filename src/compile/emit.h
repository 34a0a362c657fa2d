// Turns the finished IR into instructions, and fills in the program's tables.
#pragma once

#include "ir/ir.h"

void emit(Compiler *compiler);
