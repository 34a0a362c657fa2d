// Opening a script, which for a game in progress means settling which edition of its files to use.
#pragma once

#include "run/script.h"

// Checks the script, and sends its errors. `*script` is NULL unless it gives FRAY_OK.
FrayStatus script_open(const FrayHost *host, const FraySource *source, FrayScript **script);
