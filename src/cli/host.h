// What the command provides to the library and to itself: files, the terminal, signals and small
// allocations.
#pragma once

#include "cli/options.h"

#include <stdio.h>

extern const FrayHost host;

void host_start(void);
// Frees a block when the command exits, and exits now if it is NULL.
void *keep(void *block);
void free_kept(void);
void *checked(void *block);
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);
bool has_ending(const char *text, const char *ending);
bool is_utf8(const char *bytes, size_t length);
// The same text in NFC, so that an accent is the same letter however it was typed.
const char *composed(const char *text);
// The word as a shell would need it typed.
const char *for_shell(const char *word);

// Writes to a FILE, and notes any failure of standard output.
void write_bytes(void *stream, const char *bytes, size_t length);
void flush_output(void);
FrayOutput standard_output(Format format);
// An error that has no place. Whatever follows the first line is its fix.
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
// Adds a line of the command's own to a log.
void log_line(FrayLog *log, const char *text);
// A line on standard error that is no error.
void remark(const char *text);
// If set, these get each diagnostic in place of standard error, or just before it does.
extern void (*divert_diagnostics)(const FrayDiagnostic *diagnostic);
extern void (*before_diagnostics)(void);
// Called now and then during long work, from any thread.
extern void (*on_poll)(void);

bool was_interrupted(void);
void clear_interruption(void);
// The work is wanted even if nobody is reading the output any more.
void outlast_closed_output(void);
// Flushes standard output, and gives the status to exit with.
int finish_output(int status);
int exit_status(FrayStatus status);
