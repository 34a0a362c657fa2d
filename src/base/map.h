// A hash map from byte strings. Entries are numbered in order of arrival, so hash order never
// shows.
#pragma once

#include "base/memory.h"

typedef struct {
    const void *key;
    int length;
    int number; // These two are the owner's to use.
    void *value;
} MapEntry;

typedef struct {
    uint32_t hash;
    int entry; // From 1; 0 is a free bucket.
} MapBucket;

typedef struct {
    MapEntry *items;
    int count, capacity;
    MapBucket *buckets;
    uint32_t mask;
} Map;

// The key's entry number, or -1.
int map_find(const Map *map, const void *key, int length);
// The key's entry number. A new key is copied, and takes the next number.
int map_intern(Arena *arena, Map *map, const void *key, int length);

void *map_get(const Map *map, const char *name);
void *map_get_pointer(const Map *map, const void *key);
void map_set_pointer(Arena *arena, Map *map, const void *key, void *value);
void map_set(Arena *arena, Map *map, const char *name, void *value);

// Fills a larger set of buckets, which are all free, from a smaller. A mask is their number less 1.
void move_buckets(MapBucket *to, uint32_t to_mask, const MapBucket *from, uint32_t from_mask);
// It is the same on every machine.
uint64_t hash_bytes(const void *bytes, int length);
