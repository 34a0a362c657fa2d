// The file behind a game: locked against other processes, and on disk before each prompt.
#pragma once

#include "cli/files.h"

typedef struct {
    const char *path;
    int descriptor;
    Contents saved; // What the file holds.
    bool created;
} JournalFile;

// Opens the named journal or makes it. With no name, it makes a new one named after the script. It
// complains if it fails.
bool journal_file_open(JournalFile *file, const char *path, const char *title);
// Makes the file hold this text, changing only its end. If it cannot, the file keeps all that it
// had in common with it.
bool journal_file_save(JournalFile *file, const char *text, size_t length);
// Gives the name of a new copy of the file, or NULL. That says what it came before, such as "edit".
const char *journal_file_copy(const JournalFile *file, const char *occasion);
// A file that was made and never written to is removed.
void journal_file_close(JournalFile *file);
