// Decides where each field and global is kept in a run's heap, and describes that for the
// collector.
#pragma once

#include "ir/locations.h"

typedef struct {
    Compiler *compiler;
    // By location: a field's place in its record, or a variable's among the globals, from 1. It is
    // 0 for one that nothing reads, and so is not stored at all.
    int *offsets;
    // By location, and by procedure: the last instruction of the top level that can lead to a read
    // of the one, or a call of the other.
    int *last_reads;
    int *last_calls;
} Storage;

Storage storage_new(Compiler *compiler);
// To be called for each step of the top level, with the last instruction that was emitted for it.
void storage_note_step(Storage *storage, const Step *step, int pc);
// Fills in the program's layouts and offsets.
void storage_describe(Storage *storage);
