// What can be told of a pool without dealing it.
#include "rules/pools.h"

const FaceTable EACH_FACE_COUNTS_ONE = {0};

Pool pool_complete(Pool pool) {
    pool.parts = 1 + (pool.from ? pool.from->parts : 0) + (pool.other ? pool.other->parts : 0);
    if (pool.kind == POOL_DICE) {
        pool.fixed_size = pool.count;
        pool.lowest = pool.die->values[0];
        pool.highest = pool.die->values[pool.die->count - 1];
        return pool;
    }
    int64_t size = pool.from->fixed_size;
    pool.fixed_size = SIZE_VARIES;
    pool.lowest = pool.from->lowest;
    pool.highest = pool.from->highest;
    if (pool.kind == POOL_SLICE && size != SIZE_VARIES)
        pool.fixed_size = MIN(pool.count, MAX(size - pool.skipped, 0));
    if (pool.kind != POOL_JOIN) return pool;

    if (size != SIZE_VARIES && pool.other->fixed_size != SIZE_VARIES)
        pool.fixed_size = size + pool.other->fixed_size;
    pool.lowest = MIN(pool.lowest, pool.other->lowest);
    pool.highest = MAX(pool.highest, pool.other->highest);
    return pool;
}

double chance_of_face(const Distribution *die, int64_t face) {
    int low = 0;
    int high = die->count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (die->values[middle] < face)
            low = middle + 1;
        else
            high = middle;
    }
    return die->values[low] == face ? die->probabilities[low] : 0;
}

bool pool_can_show(const Pool *pool, int64_t face) {
    if (pool->kind == POOL_DICE) return chance_of_face(pool->die, face) > 0;
    if (pool->kind == POOL_JOIN && pool_can_show(pool->other, face)) return true;
    if (!pool_can_show(pool->from, face)) return false;
    return pool->kind != POOL_FILTER || worth_of_face(pool->kept, face);
}

bool have_dice_in_common(const Pool *a, const Pool *b) {
    if (!a || !b) return false;
    if (a->kind != POOL_DICE)
        return have_dice_in_common(a->from, b) || have_dice_in_common(a->other, b);
    if (b->kind != POOL_DICE) return have_dice_in_common(b, a);
    return a == b;
}

int highest_serial(const Pool *pool) {
    if (!pool) return 0;
    int from = highest_serial(pool->from);
    int other = highest_serial(pool->other);
    return MAX(pool->serial, MAX(from, other));
}
