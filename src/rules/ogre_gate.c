#include "rules/ogre_gate.h"

#include "base/fraction.h"

int64_t nearest_strength(int64_t troops, const int64_t *men, int rows) {
    if (troops <= 0) return 0;
    int row = 1;
    while (row < rows && 2 * (Wide)troops > (Wide)men[row - 1] + men[row])
        row++;
    return row;
}

int64_t capped_pool(int64_t ordinary, int64_t cap, int64_t divine, int64_t ceiling) {
    Wide pool = (Wide)MIN(ordinary, cap) + divine;
    return (int64_t)MAX(MIN(pool, ceiling), 0);
}

int64_t melee_wounds(int64_t highest, int64_t tens, int64_t hardiness) {
    return highest >= hardiness ? 1 + MIN(tens, INT64_MAX - 1) : 0;
}
