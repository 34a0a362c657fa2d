// Gathers rows of whole numbers, and adds up the chances of those that are equal.
#pragma once

#include "base/key_set.h"

typedef struct {
    Arena *arena;
    int width;
    KeySet rows; // In order of arrival.
    Doubles chances;
} Tabulator;

static inline void tabulator_reset(Tabulator *tabulator, int width) {
    key_set_clear(tabulator->arena, &tabulator->rows);
    tabulator->chances.count = 0;
    tabulator->width = width;
}

// Gives the row's number.
static inline int tabulate(Tabulator *tabulator, const int64_t *row, double chance) {
    int bytes = tabulator->width * (int)sizeof *row;
    int number = key_set_intern(tabulator->arena, &tabulator->rows, row, bytes);
    if (number == tabulator->chances.count) PUSH(tabulator->arena, tabulator->chances, 0);
    tabulator->chances.items[number] += chance;
    return number;
}

// It moves when another is added.
static inline const int64_t *tabulated_row(const Tabulator *tabulator, int number) {
    return key_set_key(&tabulator->rows, number).bytes;
}
