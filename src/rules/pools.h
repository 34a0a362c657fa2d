// A "pool" is some dice whose order does not matter, or is made from other pools by picking dice
// out. A "measure" is a number that is read from pools, such as how many dice show a six.
//
// None of these structs has padding, so that their owner can share equal ones. Two pools have dice
// in common only if they lead to the very same POOL_DICE.
#pragma once

#include "rules/distribution.h"

// A number for each of a run of faces. Where one is NULL, each face stands for itself.
typedef struct {
    int64_t lowest, count;
    int64_t of[];
} FaceTable;

// It is the only one with no faces of its own.
extern const FaceTable EACH_FACE_COUNTS_ONE;

static inline int64_t worth_of_face(const FaceTable *table, int64_t face) {
    if (!table) return face;
    return table->count == 0 ? 1 : table->of[face - table->lowest];
}

typedef enum {
    POOL_DICE,   // `count` dice, each of which falls as `die` does.
    POOL_FILTER, // Those of `from` whose faces have a 1 in `kept`.
    POOL_SLICE,  // `count` of those of `from`, after passing over its `skipped` highest.
    POOL_UNIQUE, // One of each face that `from` has.
    POOL_JOIN,   // Those of `from` and those of `other`.
    POOL_REMOVE, // Those of `from`, less one of the same face for each of `other`.
} PoolKind;

typedef struct Pool {
    PoolKind kind;
    int count, skipped;
    int origin, serial;      // The owner's own, to tell dice apart that are otherwise alike.
    int parts;               // The pools that it is made from, counting itself.
    int64_t fixed_size;      // How many dice it always has, or SIZE_VARIES.
    int64_t lowest, highest; // No face lies outside these.
    const Distribution *die; // Its faces go from the lowest up.
    const FaceTable *kept;
    const struct Pool *from, *other;
} Pool;

enum { SIZE_VARIES = -1 };

// Fills in the parts, the size and the range of faces, from the rest.
Pool pool_complete(Pool pool);
// False only if none of its dice can have the face.
bool pool_can_show(const Pool *pool, int64_t face);
bool have_dice_in_common(const Pool *a, const Pool *b);
int highest_serial(const Pool *pool);
// 0 if the die has no such face.
double chance_of_face(const Distribution *die, int64_t face);

typedef enum { MEASURE_SUM, MEASURE_HIGHEST, MEASURE_LOWEST } PoolMeasureKind;

// It begins as `start`, and takes in the worth of each of the pool's dice.
typedef struct PoolMeasure {
    int64_t start;
    PoolMeasureKind kind;
    int terms; // With those of `rest`.
    const Pool *pool;
    const FaceTable *worth;
    const struct PoolMeasure *rest; // For a sum: more to add, whose own `start` does not count.
    intptr_t is_bookmark; // The owner's own. It is as wide as a pointer, to leave no padding.
} PoolMeasure;
