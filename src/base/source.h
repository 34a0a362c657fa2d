// Source files, places in them, and the errors found there.
#pragma once

#include "base/text.h"

typedef enum {
    SOURCE_SCRIPT,
    SOURCE_LIBRARY,
    SOURCE_ROSTER, // A line for each row, made up so that a message can show it.
    SOURCE_JOURNAL,
    SOURCE_SETTING, // A value from the host, such as --set.
} SourceKind;

typedef struct {
    SourceKind kind;
    int number;       // In order of loading.
    int module;       // Sources with the same one share their private names.
    const char *name; // The path, as the user would type it.
    const char *text; // Ends in a NUL.
    int length;
    bool house_rule;   // The log names it beside whatever it adds.
    bool from_journal; // Of a setting.
} Source;

// It is always loaded first.
enum { CORE_MODULE = 0 };

// A range of bytes. Without a source it is nowhere.
typedef struct {
    Source *source;
    int start, end;
} Span;

static inline Span span_join(Span first, Span last) {
    return (Span){first.source, first.start, last.end};
}
static inline bool span_in_library(Span span) {
    return !span.source || span.source->kind == SOURCE_LIBRARY;
}
static inline bool span_in_core(Span span) {
    return span.source && span.source->module == CORE_MODULE && span.source->kind == SOURCE_LIBRARY;
}
const char *span_text(Arena *arena, Span span);
// The same on one line, and cut short if it is long, for quoting in a message.
const char *span_excerpt(Arena *arena, Span span);
// "file.fray:12"
const char *span_place(Arena *arena, Span span);
// The line on which the span starts.
Span span_whole_line(Span span);
const char *span_line(Arena *arena, Span span);
// Up to and including the last `/`.
int folder_length(const char *path);
const char *source_basename(const Source *source);

typedef struct {
    Span span;
    const char *message, *fix;
    int number;
} Problem;

typedef struct {
    Arena *arena;
    VEC(Problem) list;
} Problems;

// Notes an error. Whatever follows the first line of the message is its fix.
PRINTF(3) void problem_at(Problems *problems, Span span, const char *format, ...);
__attribute__((format(printf, 3, 0))) void problem_vformat(Problems *problems, Span span,
                                                           const char *format, va_list arguments);
bool problems_full(const Problems *problems);
// Sends them to the host in the order of their places, forgets them, and says who was at fault.
FrayStatus problems_send(Problems *problems, const FrayHost *host);
