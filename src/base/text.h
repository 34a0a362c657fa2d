// Building and inspecting UTF-8 text.
#pragma once

#include "base/memory.h"

#include <stdarg.h>

#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Growing text. Once anything has been added it always ends in a NUL.
typedef struct {
    Arena *arena;
    char *items;
    int count, capacity;
} Buffer;

void buffer_bytes(Buffer *buffer, const char *bytes, int length);
void buffer_add(Buffer *buffer, const char *text);
void buffer_repeat(Buffer *buffer, const char *text, int times);
PRINTF(2) void buffer_format(Buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vformat(Buffer *buffer, const char *format,
                                                          va_list arguments);
void buffer_integer(Buffer *buffer, int64_t value);
// With a comma between thousands.
void buffer_grouped(Buffer *buffer, int64_t value);
// In double quotes, with a script's escapes.
void buffer_quoted(Buffer *buffer, const char *text, int length);
void buffer_truncate(Buffer *buffer, int length);
const char *buffer_text(const Buffer *buffer);

const char *text_copy(Arena *arena, const char *bytes, int length);
const char *text_clone(Arena *arena, const char *text);
PRINTF(2) const char *text_format(Arena *arena, const char *format, ...);
const char *text_grouped(Arena *arena, int64_t value);
// Without the spaces, of any kind, at either end.
const char *text_trim(Arena *arena, const char *text);
// "a, b or c", where `last` is " or ".
const char *text_list(Arena *arena, const Strings *items, const char *last);
// Reads what buffer_quoted wrote, from the opening quote at `*cursor`. NULL if it is not closed.
const char *text_unquote(Arena *arena, const char **cursor);

static inline bool text_equal(const char *a, const char *b) {
    return a[0] == b[0] && strcmp(a, b) == 0;
}
static inline int text_length(const char *text) { return (int)strlen(text); }
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool text_starts(const char *text, const char *prefix);
// Ignores the case of ASCII letters.
bool text_ends(const char *text, const char *suffix);
// Whether it is one of these words, which have a space between each two. It too ignores the case of
// ASCII letters.
bool text_among(const char *text, const char *words);
// The start of the next line, after any kind of line end; or the end of the text.
const char *text_next_line(const char *text);

enum { BAD_CHARACTER = 0x110000 };
// Reads one character and moves past it. A byte that is not UTF-8 gives BAD_CHARACTER.
uint32_t text_next(const char **cursor);
int text_characters(const char *bytes, int length);
// The bytes of the space character at the start of the text, or 0.
int text_space(const char *text);

// Finds the candidate that a misspelt word was most likely meant to be.
typedef struct {
    const char *word, *best;
    int distance;
} Speller;

void speller_offer(Speller *speller, const char *candidate);
// Counts insertions, deletions, changes and swaps, ignoring case. Long words are simply far apart.
int edit_distance(const char *a, const char *b);
