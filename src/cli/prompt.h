// Reading lines: with editing, history and completion on a terminal, and plainly from a pipe.
#pragma once

#include "fray/fray.h"

// Completion offers the game's names, the prompt's options and the commands. The line lasts until
// the next call, and is NULL at the end of the input or after Ctrl-C.
const char *read_line(const FrayGame *game, const FrayPrompt *prompt);
