// Reading what the command line names, and the files that a script asks for.
#pragma once

#include "cli/options.h"

void load_for_script(void *context, const char *path, FrayFile *file);
// The script that the options name, or their `index`th. Its journal, if any, is not included. With
// no script at all, it is the journal's own.
FraySource source_for(const Options *options, int index);
// Adds the journal that the options name, without changing it. It exits if that cannot be read.
void add_journal(const Options *options, FraySource *source);
// Reads the file that one --orders names. It exits if it cannot.
FrayOrders orders_for(const char *argument);
// The name of the script's file, or else of its journal, without the folder or the ending.
const char *title_for(const FraySource *source);
// A sentence for each file that the journal's copy stands in for, though the user named a script.
Words notes_on_kept_files(const FraySource *source, const FrayScript *script);
// How to open the game without the edit, for after a failure. NULL if there has been no edit.
const char *advice_on_edit(const Options *options, const FrayScript *script, const char *journal);
