// Reading files, and writing them so that a failure never spoils one.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    char *bytes; // Ends in a NUL. The caller frees it.
    size_t length;
} Contents;

// Reads to the end, or to a little past the most that the library would accept. False, with errno
// set, if it cannot.
bool read_all(int descriptor, Contents *contents);
bool write_all(int descriptor, const char *bytes, size_t length);
// Makes sure that a file's new name is on disk.
void sync_folder_of(const char *path);
bool sync_file(int descriptor);

const char *without_ending(const char *path, const char *ending);
// Opens the first of `stem.ending`, `stem-2.ending` and so on that does not exist yet.
int create_unused(const char *stem, const char *ending, mode_t mode, const char **path);
// Writes such a file whole or not at all, and gives its path. NULL, with errno set, if it cannot.
const char *write_new_file(const char *stem, const char *ending, mode_t mode, Contents contents);
// Either the old contents or the new are there, whatever happens. The old are kept under another
// name, which it tells the user. It complains if it fails.
bool replace_file(const char *path, const char *ending, Contents contents);
