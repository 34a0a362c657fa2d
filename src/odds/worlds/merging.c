// Two worlds that have parted at a branch become one again where their ways meet. Whatever they
// disagree on goes into one new table, with the rows of the one and then the rows of the other.
//
// That is done only if it loses no independence that is worth having. Otherwise they go on apart.
#include "odds/worlds/merging.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/tables.h"

static bool are_same(const Cell *a, const Cell *b) {
    if (a->form != b->form) return false;
    switch (a->form) {
    case COLUMN: return a->table == b->table && a->values == b->values;
    case POOL_LIST: return a->list == b->list;
    case POOL_MEASURE: return a->measure == b->measure;
    default: return a->slot == b->slot;
    }
}

static bool can_be_column(const Cell *cell) {
    return cell->form == CERTAIN || cell->form == COLUMN;
}

// One of the two worlds, and its tables that the other does not have in just the same way.
typedef struct {
    World *world;
    Tables tables;
} Half;

// Sharing a table with something that differs is a difference too.
static bool differs(const Half *halves, int number) {
    const Cell *a = &halves[0].world->cells.items[number];
    const Cell *b = &halves[1].world->cells.items[number];
    if (!are_same(a, b)) return true;
    return a->table &&
           (has_table(halves[0].tables, a->table) || has_table(halves[1].tables, a->table));
}

// False if they differ in something that no table can hold.
static bool find_differences(Stretch *stretch, Half *halves, Ints *numbers) {
    const World *first = halves[0].world;
    const World *second = halves[1].world;
    if (memcmp(first->facts, second->facts, sizeof first->facts) != 0) return false;
    // A table is known to be involved only once the cell that involves it has been reached.
    for (int pass = 0; pass < 2; pass++) {
        numbers->count = 0;
        for (int number = 0; number < first->cells.count; number++) {
            if (!differs(halves, number)) continue;
            for (int i = 0; i < 2; i++) {
                const Cell *cell = &halves[i].world->cells.items[number];
                if (!can_be_column(cell)) return false;
                add_table(stretch, &halves[i].tables, cell->table);
            }
            PUSH(stretch->arena, *numbers, number);
        }
    }
    return true;
}

static bool is_cheap_to_join(Tables tables) {
    enum { FEW_ROWS = 16 };
    double product = 1;
    double sum = 0;
    EACH (table, tables) {
        product *= (*table)->rows;
        sum += (*table)->rows;
    }
    return product <= sum + FEW_ROWS;
}

// Gives a table of one row if there are none.
static const Table *join_half(Stretch *stretch, Half half) {
    static const double WHOLE = 1;
    static const Table ONE_ROW = {1, &WHOLE};
    const Table *joined = NULL;
    EACH (table, half.tables)
        joined = join_tables(stretch, half.world, joined, *table);
    return joined ? joined : &ONE_ROW;
}

static const Table *stack_tables(Stretch *stretch, const Half *halves, const Table **parts) {
    double total = halves[0].world->weight + halves[1].world->weight;
    double *chances = ROOM_FOR(stretch, double, parts[0]->rows + parts[1]->rows);
    int rows = 0;
    for (int i = 0; i < 2; i++) {
        double share = total > 0 ? halves[i].world->weight / total : 0.5;
        for (int row = 0; row < parts[i]->rows; row++)
            chances[rows++] = share * parts[i]->chances[row];
    }
    return table_new(stretch, rows, chances);
}

// Merges the second into the first.
static bool merge_pair(Stretch *stretch, World *first, World *second) {
    if (first->has_met_others || second->has_met_others) return false;
    Half halves[] = {{first}, {second}};
    Ints *numbers = &stretch->differences;
    charge(stretch, 2 * (int64_t)first->cells.count);
    if (!find_differences(stretch, halves, numbers)) return false;
    if (!is_cheap_to_join(halves[0].tables) || !is_cheap_to_join(halves[1].tables)) return false;

    const Table *parts[] = {join_half(stretch, halves[0]), join_half(stretch, halves[1])};
    if (numbers->count > 0) first->merged = stack_tables(stretch, halves, parts);
    EACH (number, *numbers) {
        Slot *values = ROOM_FOR(stretch, Slot, first->merged->rows);
        int rows = 0;
        for (int i = 0; i < 2; i++) {
            for (int row = 0; row < parts[i]->rows; row++)
                values[rows++] = value_in_row(&halves[i].world->cells.items[*number], row);
        }
        Cell *cell = &first->cells.items[*number];
        *cell = (Cell){COLUMN, cell->kind, .values = values, .table = first->merged};
        charge(stretch, rows);
    }
    first->weight += second->weight;
    return true;
}

static void compact_merged(Stretch *stretch, World *world) {
    if (world->merged) compact_table(stretch, world, world->merged);
    world->merged = NULL;
    count_dropped(stretch, world->weight);
}

// Leaves at the front those that remain, and gives how many they are. Each merging copies the rows
// of both worlds, so they are merged by halves and not all into one.
static int merge_by_halves(Stretch *stretch, World **worlds, int count) {
    enum { MANY_ROWS = 1000 };
    if (count == 1) return 1;
    int half = count / 2;
    int first_left = merge_by_halves(stretch, worlds, half);
    int second_left = merge_by_halves(stretch, worlds + half, count - half);
    int left = first_left;
    for (int i = half; i < half + second_left; i++) {
        int into = 0;
        while (into < first_left && !merge_pair(stretch, worlds[into], worlds[i]))
            into++;
        if (into == first_left)
            worlds[left++] = worlds[i];
        else if (worlds[into]->merged && worlds[into]->merged->rows > MANY_ROWS)
            compact_merged(stretch, worlds[into]);
    }
    return left;
}

// A measure would keep worlds apart, so those that are the last of their pools are rolled now.
static bool get_ready(Stretch *stretch, Worlds *worlds) {
    int ready = 0;
    EACH (world, *worlds) {
        forget_dead(stretch, *world);
        if (find_last_measures(stretch, *world)) worlds->items[ready++] = *world;
        if (stretch->status != FOLLOWING) return false;
    }
    worlds->count = ready;
    // That may have brought more cells into use, and every world must have them all.
    EACH (world, *worlds)
        fill_in_cells(stretch, *world);
    return true;
}

bool merge_worlds(Stretch *stretch, Worlds *worlds) {
    if (!get_ready(stretch, worlds)) return false;
    if (worlds->count > 0) worlds->count = merge_by_halves(stretch, worlds->items, worlds->count);
    EACH (world, *worlds)
        compact_merged(stretch, *world);
    return true;
}
