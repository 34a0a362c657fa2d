// What a person may type at a prompt. The readers give false, with the reason in `why`, if it will
// not do.
#pragma once

#include "journal/journal.h"
#include "rules/dice.h"

// What the faces come to. They are left in the order in which they fell.
int64_t result_of_faces(Arena *scratch, Dice dice, const Longs *faces);

// Fills in the entry's result and faces.
bool read_roll(Dice dice, const char *line, Entry *entry, Buffer *why);
bool read_option(const FrayHost *host, const FrayQuestion *question, const char *line, int *option,
                 Buffer *why);

// By its name alone. The start of a name will do, if no other option starts that way.
bool read_named_option(const FrayHost *host, const FrayQuestion *question, const char *line,
                       int *option, Buffer *why);
bool is_whole_number(const char *text, long *value);
bool are_all_numbers(FrayRow options);
