#include "base/key_set.h"

#include <limits.h>

static bool is_crowded(const KeySet *set) {
    return (uint32_t)key_set_count(set) >= set->mask - set->mask / 4;
}

// The buckets are a block of their own, so that the old ones can be given back.
static void double_buckets(Memory *memory, KeySet *set) {
    enum { FIRST_BUCKETS = 16 };
    uint32_t size = set->buckets ? 2 * (set->mask + 1) : FIRST_BUCKETS;
    MapBucket *buckets = memory_resize(memory, NULL, size * sizeof *buckets);
    CLEAR_ITEMS(buckets, size);
    if (set->buckets) move_buckets(buckets, size - 1, set->buckets, set->mask);
    memory_free(memory, set->buckets);
    set->buckets = buckets;
    set->mask = size - 1;
}

static int add_key(Arena *arena, KeySet *set, const void *key, int length) {
    // A size that does not fit is asked for as the largest that does, which no arena will give.
    int end = (int)MIN((int64_t)set->bytes.count + length, INT_MAX);
    RESERVE(arena, set->bytes, end);
    PUSH(arena, set->ends, end);
    memcpy(set->bytes.items + set->bytes.count, key, (size_t)length);
    set->bytes.count = end;
    return key_set_count(set) - 1;
}

int key_set_intern(Arena *arena, KeySet *set, const void *key, int length) {
    assert(length > 0);
    if (is_crowded(set)) double_buckets(arena->memory, set);
    uint32_t hash = (uint32_t)hash_bytes(key, length);
    for (uint32_t at = hash;; at++) {
        MapBucket *bucket = &set->buckets[at & set->mask];
        if (!bucket->entry) {
            int number = add_key(arena, set, key, length);
            *bucket = (MapBucket){hash, number + 1};
            return number;
        }
        if (bucket->hash != hash) continue;
        Key known = key_set_key(set, bucket->entry - 1);
        if (known.length == length && memcmp(known.bytes, key, (size_t)length) == 0)
            return bucket->entry - 1;
    }
}

void key_set_release(Arena *arena, KeySet *set) {
    memory_free(arena->memory, set->buckets);
    set->buckets = NULL;
    set->mask = 0;
}

void key_set_clear(Arena *arena, KeySet *set) {
    enum { MOST_BUCKETS_PER_KEY = 16, FEW_BUCKETS = 256 };
    int64_t worth_keeping = MOST_BUCKETS_PER_KEY * (int64_t)key_set_count(set) + FEW_BUCKETS;
    if (set->mask > worth_keeping) key_set_release(arena, set);
    if (set->buckets) CLEAR_ITEMS(set->buckets, set->mask + 1);
    set->bytes.count = 0;
    set->ends.count = 0;
}
