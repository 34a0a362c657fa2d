// Every limit on what a script may ask for. docs/limits.md lists them, and each is tested on both
// sides.
#pragma once

#include <stdint.h>

enum {
    MAX_SOURCE_BYTES = 32 << 20, // All of a script's files together.
    MAX_JOURNAL_BYTES = 64 << 20,
    MAX_ORDERS_BYTES = 1 << 20, // In one file.
    MAX_FILES = 1000,
    MAX_NESTING = 500,
    MAX_INFERENCE_DEPTH = 2500, // Nesting summed over the rules whose types wait on one another.
    MAX_LOCALS = 1000,
    MAX_FOR_CLAUSES = 16,
    MAX_PARAMETERS = 64,
    MAX_FIELDS = 1000,
    MAX_RECORD_TYPES = 60000,
    MAX_TABLE_ROWS = 10000,
    MAX_ERRORS = 50,
    MAX_CALL_DEPTH = 100000,
    MAX_DICE = 1000000,
    MAX_SIDES = 1000000000,
    MAX_REROLLED_FACE = 50,
    MAX_LIST_ITEMS = 10000000,
    MAX_MAP_KEYS = 1000000,
    MAX_TEXT_BYTES = 10000000,
    MAX_OUTCOMES = 2000000, // Different reported values in one set of odds.
};

#define DEFAULT_MAX_STEPS INT64_C(4000000000)
#define DEFAULT_MAX_MEMORY ((size_t)1 << 30)
