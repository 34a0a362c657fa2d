#include "base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, int length) { return XXH3_64bits(bytes, (size_t)length); }

static uint32_t hash_of(const void *key, int length) { return (uint32_t)hash_bytes(key, length); }

static MapBucket *bucket_for(const Map *map, uint32_t hash, const void *key, int length) {
    for (uint32_t at = hash;; at++) {
        MapBucket *bucket = &map->buckets[at & map->mask];
        if (!bucket->entry) return bucket;
        if (bucket->hash != hash) continue;
        const MapEntry *entry = &map->items[bucket->entry - 1];
        if (entry->length == length &&
            (length == 0 || memcmp(entry->key, key, (size_t)length) == 0))
            return bucket;
    }
}

void move_buckets(MapBucket *to, uint32_t to_mask, const MapBucket *from, uint32_t from_mask) {
    for (uint32_t i = 0; i <= from_mask; i++) {
        if (!from[i].entry) continue;
        uint32_t at = from[i].hash;
        while (to[at & to_mask].entry)
            at++;
        to[at & to_mask] = from[i];
    }
}

static void grow(Arena *arena, Map *map) {
    uint32_t size = map->buckets ? 4 * (map->mask + 1) : 16;
    MapBucket *buckets = NEW_ARRAY(arena, MapBucket, size);
    if (map->buckets) move_buckets(buckets, size - 1, map->buckets, map->mask);
    map->buckets = buckets;
    map->mask = size - 1;
}

int map_find(const Map *map, const void *key, int length) {
    return map->buckets ? bucket_for(map, hash_of(key, length), key, length)->entry - 1 : -1;
}

int map_intern(Arena *arena, Map *map, const void *key, int length) {
    if (!map->buckets || (uint32_t)map->count > map->mask / 2) grow(arena, map);
    uint32_t hash = hash_of(key, length);
    MapBucket *bucket = bucket_for(map, hash, key, length);
    if (!bucket->entry) {
        PUSH(arena, *map, {arena_copy(arena, key, (size_t)length), length, 0, NULL});
        *bucket = (MapBucket){hash, map->count};
    }
    return bucket->entry - 1;
}

void *map_get(const Map *map, const char *name) {
    int entry = map_find(map, name, (int)strlen(name) + 1);
    return entry < 0 ? NULL : map->items[entry].value;
}

void map_set(Arena *arena, Map *map, const char *name, void *value) {
    int entry = map_intern(arena, map, name, (int)strlen(name) + 1);
    map->items[entry].value = value;
}

void *map_get_pointer(const Map *map, const void *key) {
    int entry = map_find(map, &key, sizeof key);
    return entry < 0 ? NULL : map->items[entry].value;
}

void map_set_pointer(Arena *arena, Map *map, const void *key, void *value) {
    int entry = map_intern(arena, map, &key, sizeof key);
    map->items[entry].value = value;
}
