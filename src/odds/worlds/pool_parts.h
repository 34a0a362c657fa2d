// Making pools, their tables of faces and their measures.
#pragma once

#include "odds/worlds/stretch.h"

const Pool *share_pool(Stretch *stretch, Pool pool);
Cell pool_list_cell(Stretch *stretch, PoolList list);
// A die that falls as the values do. NULL if they are too large, or too far apart.
const Distribution *share_die(Stretch *stretch, const Slot *values, const double *chances,
                              int rows);
bool has_few_faces(const Pool *pool);
// A table over the pool's faces, for the caller to fill in and then share. NULL unless they are
// few.
FaceTable *face_table_new(Stretch *stretch, const Pool *pool);
const FaceTable *share_face_table(Stretch *stretch, const FaceTable *table);
// False if a figure in it is so large that a sum might overflow.
bool measure_cell(Stretch *stretch, PoolMeasure measure, Cell *result);
// How many dice the pool has.
Cell size_of_pool(Stretch *stretch, const Pool *pool);
// If the arithmetic on the two held cells is best left as another measure, makes that.
bool extend_measure(Stretch *stretch, World *world, Opcode op, Cell *result);
