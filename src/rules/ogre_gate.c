#include "rules/ogre_gate.h"

#include "base/fraction.h"

int64_t nearest_strength(int64_t troops, const int64_t *men, int rows) {
    if (troops <= 0) return 0;
    int row = 1;
    while (row < rows && 2 * (Wide)troops > (Wide)men[row - 1] + men[row])
        row++;
    return row;
}
