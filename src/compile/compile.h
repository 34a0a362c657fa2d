// Turns a checked script into bytecode: lowering to the IR, optimising that, and emitting.
#pragma once

#include "check/model.h"

// The program is made in `arena`, and is for that one purpose.
Program *compile(Arena *arena, const Model *model, Purpose purpose, ReportSet left_out);
