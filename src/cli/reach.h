// Which files a script may read: those inside its own folder, and those that its user has named or
// allowed. Every path is resolved first, so neither `..` nor a link leads out. Nothing that a
// script or a journal says can add to them.
#pragma once

#include "cli/options.h"

// Starts afresh for one script. `folder` is its own, or NULL if it has none.
void set_reach(const Options *options, const char *folder);
// Whether the user gave this very path as a script or a house rule. Such a file can be of any kind,
// even a pipe.
bool is_named_script(const char *path);
// `real` is the file's resolved path, and `asker` is as in FrayFile.
bool is_in_reach(const char *real, const char *asker);

// The path with every link resolved, or NULL if there is no such file.
const char *resolved(const char *path);
const char *folder_of(const char *path);
