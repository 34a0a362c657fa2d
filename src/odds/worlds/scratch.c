// The room that a stretch works in. A long loop leaves table after table behind it, so now and then
// what is still in use is copied out, and the rest let go.
#include "odds/worlds/scratch.h"

#include "odds/worlds/cells.h"

void *take_room(Stretch *stretch, size_t size) {
    stretch->scratch_size += size;
    return arena_take(&stretch->scratch, size);
}

const void *share_bytes(Stretch *stretch, const void *bytes, size_t size) {
    enum { STEPS_TO_LOOK_UP = 30 };
    charge(stretch, STEPS_TO_LOOK_UP);
    int entry = map_intern(stretch->arena, &stretch->shared, bytes, (int)size);
    return stretch->shared.items[entry].key;
}

typedef struct {
    Stretch *stretch;
    Arena old;
    Map copies; // By the old address, so that what was shared stays shared.
} Sweep;

static void *copy_once(Sweep *sweep, const void *old, size_t size) {
    void *copy = map_get_pointer(&sweep->copies, old);
    if (copy) return copy;
    copy = memcpy(take_room(sweep->stretch, size), old, size);
    map_set_pointer(&sweep->old, &sweep->copies, old, copy);
    return copy;
}

static void copy_column(Sweep *sweep, Cell *cell) {
    const Table *old = cell->table;
    size_t rows = (size_t)old->rows;
    Table *table = copy_once(sweep, old, sizeof *old);
    // A distribution's own arrays last, and are known by their addresses.
    if (!old->origin) table->chances = copy_once(sweep, old->chances, rows * sizeof(double));
    bool lasts = old->origin && cell->values == old->origin->values;
    if (!lasts) cell->values = copy_once(sweep, cell->values, rows * sizeof(Slot));
    cell->table = table;
}

static void copy_worlds(Sweep *sweep, Worlds *worlds) {
    Worlds copies = {0};
    EACH (world, *worlds) {
        World *copy = copy_world(sweep->stretch, *world);
        EACH (cell, copy->cells) {
            if (cell->form == COLUMN) copy_column(sweep, cell);
        }
        PUSH(&sweep->stretch->scratch, copies, copy);
    }
    *worlds = copies;
}

void sweep_scratch(Stretch *stretch, Worlds *waiting, Worlds *ended) {
    Sweep sweep = {stretch, .old = stretch->scratch};
    stretch->scratch = (Arena){.memory = stretch->arena->memory};
    stretch->scratch_size = 0;
    copy_worlds(&sweep, waiting);
    copy_worlds(&sweep, ended);
    arena_release(&sweep.old);
    stretch->swept_size = stretch->scratch_size;
}
