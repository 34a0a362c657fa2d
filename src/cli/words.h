// Lists of words from the command line. They last until the command ends.
#pragma once

typedef struct {
    const char **items;
    int count;
} Words;

void words_add(Words *words, const char *word);
// Commas inside quotes or brackets belong to the word.
Words split_at_commas(const char *text);
// A copy of a figure such as 100_000, as the C library reads it.
char *without_underscores(const char *text);
