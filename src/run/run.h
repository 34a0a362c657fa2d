// A run from start to end, with nobody at the table.
#pragma once

#include "run/script.h"

// `test` is the number of the `test` block to run, from 1, or 0 for the script itself.
FrayStatus run_script(FrayScript *script, const FrayRun *request, int test);
