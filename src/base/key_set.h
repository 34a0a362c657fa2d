// Numbers different strings of bytes in order of arrival, as a Map does, but is made to hold tens
// of millions. A key costs its own bytes and about 20 more. In return it carries no value, and it
// moves when another is added.
#pragma once

#include "base/map.h"

typedef struct {
    VEC(uint8_t) bytes; // Each key in turn.
    Ints ends;          // Where each ends, in those.
    MapBucket *buckets;
    uint32_t mask;
} KeySet;

typedef struct {
    const void *bytes;
    int length;
} Key;

static inline int key_set_count(const KeySet *set) { return set->ends.count; }

// If every key's length is a multiple of some type's size, each is aligned for that type.
static inline Key key_set_key(const KeySet *set, int number) {
    int start = number > 0 ? set->ends.items[number - 1] : 0;
    return (Key){set->bytes.items + start, set->ends.items[number] - start};
}

// The key's number. A new key is copied, and takes the next one. No key may be empty.
int key_set_intern(Arena *arena, KeySet *set, const void *key, int length);
// Empties it, in no more time than it took to fill.
void key_set_clear(Arena *arena, KeySet *set);
// Releasing its arena is not enough to free it, though releasing the whole Memory is.
void key_set_release(Arena *arena, KeySet *set);
