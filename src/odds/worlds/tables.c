// Tables are made larger only when something depends on two of them, and smaller whenever a column
// has died and left rows that are equal.
#include "odds/worlds/tables.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/scratch.h"

enum { STEPS_PER_TABLE = 40, STEPS_TO_HASH_A_ROW = 20 };

const Table *table_new(Stretch *stretch, int rows, const double *chances) {
    Table *table = ROOM_FOR(stretch, Table, 1);
    *table = (Table){rows, chances};
    charge(stretch, STEPS_PER_TABLE + rows);
    return table;
}

Cell column_of_distribution(Stretch *stretch, const Distribution *distribution) {
    stretch->dropped += distribution->cut_off;
    if (distribution->count == 1) return certain(distribution->values[0]);
    Table *table = ROOM_FOR(stretch, Table, 1);
    *table = (Table){distribution->count, distribution->probabilities, distribution};
    return column(table, distribution->values);
}

// ---- Finding them ----

bool has_table(Tables tables, const Table *table) {
    EACH (each, tables) {
        if (*each == table) return true;
    }
    return false;
}

void add_table(Stretch *stretch, Tables *tables, const Table *table) {
    if (!table || has_table(*tables, table)) return;
    PUSH(&stretch->scratch, *tables, table);
}

Tables tables_of(Stretch *stretch, const World *world) {
    Tables tables = {0};
    EACH (cell, world->cells)
        add_table(stretch, &tables, cell->table);
    return tables;
}

double count_runs(Stretch *stretch, const World *world) {
    static const double PAST_COUNTING = 1e18;
    double runs = 1;
    Tables tables = tables_of(stretch, world);
    EACH (table, tables)
        runs = MIN(runs * (*table)->rows, PAST_COUNTING);
    return runs;
}

bool world_uses_table(const World *world, const Table *table) {
    EACH (cell, world->cells) {
        if (cell->table == table) return true;
    }
    return false;
}

// A column that is in several cells is given once.
static Columns columns_of(Stretch *stretch, const World *world, const Table *table) {
    Columns columns = {0};
    for (int number = 0; number < cells_in_play(stretch, world); number++) {
        const Cell *cell = cell_in_play(stretch, world, number);
        if (cell->table != table) continue;
        bool is_known = false;
        EACH (known, columns)
            is_known |= known->values == cell->values;
        if (!is_known) PUSH(&stretch->scratch, columns, *cell);
    }
    return columns;
}

// ---- Replacing one ----

static void replace_column(Stretch *stretch, World *world, Cell old, Cell fresh) {
    for (int number = 0; number < cells_in_play(stretch, world); number++) {
        Cell *cell = cell_in_play(stretch, world, number);
        if (cell->table != old.table || cell->values != old.values) continue;
        fresh.kind = cell->kind;
        *cell = fresh;
    }
}

static Cell pick_rows(Stretch *stretch, const Slot *values, const Table *fresh, const int *rows) {
    if (fresh->rows == 1) return certain(values[rows[0]]);
    Slot *picked = ROOM_FOR(stretch, Slot, fresh->rows);
    for (int row = 0; row < fresh->rows; row++)
        picked[row] = values[rows[row]];
    charge(stretch, STEPS_PER_TABLE + fresh->rows);
    return column(fresh, picked);
}

void replace_table(Stretch *stretch, World *world, const Table *old, const Table *fresh,
                   const int *old_rows) {
    Columns columns = columns_of(stretch, world, old);
    EACH (each, columns)
        replace_column(stretch, world, *each, pick_rows(stretch, each->values, fresh, old_rows));
}

// ---- Compacting ----

// The different rows of a table.
typedef struct {
    int count;
    int *examples;
    double *chances;
} Groups;

static Groups groups_new(Stretch *stretch, int room) {
    return (Groups){0, ROOM_FOR(stretch, int, room), ROOM_FOR(stretch, double, room)};
}

// One column of numbers that lie close together, as a sum of rolls is, needs no hashing.
static bool group_by_position(Stretch *stretch, const Cell *only, Groups *groups) {
    const Table *table = only->table;
    Slot lowest = INT64_MAX;
    Slot highest = INT64_MIN;
    for (int row = 0; row < table->rows; row++) {
        lowest = MIN(lowest, only->values[row]);
        highest = MAX(highest, only->values[row]);
    }
    if ((Wide)highest - lowest > 2 * (Wide)table->rows) return false;

    int span = (int)(highest - lowest) + 1;
    *groups = groups_new(stretch, span);
    for (int row = 0; row < table->rows; row++) {
        Slot position = only->values[row] - lowest;
        groups->examples[position] = row + 1;
        groups->chances[position] += table->chances[row];
    }
    for (int position = 0; position < span; position++) {
        if (!groups->examples[position]) continue;
        groups->examples[groups->count] = groups->examples[position] - 1;
        groups->chances[groups->count++] = groups->chances[position];
    }
    charge(stretch, 2 * (int64_t)table->rows);
    return true;
}

static Groups group_by_hashing(Stretch *stretch, const Table *table, Columns columns) {
    Groups groups = groups_new(stretch, table->rows);
    Slot *key = ROOM_FOR(stretch, Slot, columns.count);
    tabulator_reset(&stretch->tabulator, columns.count);
    for (int row = 0; row < table->rows; row++) {
        read_row(stretch, columns, row, key);
        if (tabulate(&stretch->tabulator, key, table->chances[row]) == groups.count)
            groups.examples[groups.count++] = row;
    }
    COPY_ITEMS(groups.chances, stretch->tabulator.chances.items, groups.count);
    charge(stretch, (STEPS_TO_HASH_A_ROW + 2 * (int64_t)columns.count) * table->rows);
    return groups;
}

// Some row always stays, since the floor is far below the share of the likeliest.
static void drop_negligible(Stretch *stretch, Groups *groups) {
    int kept = 0;
    for (int i = 0; i < groups->count; i++) {
        if (groups->chances[i] < stretch->floor) {
            stretch->dropped += groups->chances[i];
            continue;
        }
        groups->examples[kept] = groups->examples[i];
        groups->chances[kept++] = groups->chances[i];
    }
    groups->count = kept;
}

const Table *compact_table(Stretch *stretch, World *world, const Table *table) {
    Columns columns = columns_of(stretch, world, table);
    assert(columns.count > 0);
    Groups groups;
    bool is_one_number = columns.count == 1 && columns.items[0].kind == SLOT_PLAIN;
    if (!is_one_number || !group_by_position(stretch, &columns.items[0], &groups))
        groups = group_by_hashing(stretch, table, columns);
    drop_negligible(stretch, &groups);
    if (groups.count == table->rows) return table;

    const Table *compact = table_new(stretch, groups.count, groups.chances);
    replace_table(stretch, world, table, compact, groups.examples);
    return groups.count > 1 ? compact : NULL;
}

// ---- Joining ----

const Table *join_tables(Stretch *stretch, World *world, const Table *first, const Table *second) {
    if (!first) return second;
    int rows = first->rows * second->rows;
    double *chances = ROOM_FOR(stretch, double, rows);
    int *first_rows = ROOM_FOR(stretch, int, rows);
    int *second_rows = ROOM_FOR(stretch, int, rows);
    int row = 0;
    for (int i = 0; i < first->rows; i++) {
        for (int j = 0; j < second->rows; j++, row++) {
            chances[row] = first->chances[i] * second->chances[j];
            first_rows[row] = i;
            second_rows[row] = j;
        }
    }
    const Table *joined = table_new(stretch, rows, chances);
    replace_table(stretch, world, first, joined, first_rows);
    replace_table(stretch, world, second, joined, second_rows);
    return joined;
}

// When a battle's second round ties together what the first did to each side, its rounds had better
// be states: positions recur, and a state is expanded only once.
static bool is_join_too_large(Stretch *stretch, const World *world, const Table *first,
                              const Table *second) {
    enum { SMALL_JOIN = 256 };
    int64_t rows = (int64_t)first->rows * second->rows;
    if (rows <= SMALL_JOIN) return false;
    bool is_first_lone = columns_of(stretch, world, first).count == 1;
    bool is_second_lone = columns_of(stretch, world, second).count == 1;
    // Two lone values are usually being added up, and the table is soon small again.
    if (is_first_lone && is_second_lone) return rows > MOST_ROWS;
    if (!is_first_lone && !is_second_lone && is_going_round(stretch, world)) return true;
    return rows > most_rows(stretch, world);
}

bool take_in_table(Stretch *stretch, World *world, const Table *more, const Table **table) {
    if (!more || more == *table) return true;
    if (*table && is_join_too_large(stretch, world, *table, more)) return cut_short(stretch, world);
    *table = join_tables(stretch, world, *table, more);
    return true;
}

bool is_in_several_tables(const Cell *cells, int count) {
    const Table *met = NULL;
    for (int i = 0; i < count; i++) {
        if (met && cells[i].table && cells[i].table != met) return true;
        if (cells[i].table) met = cells[i].table;
    }
    return false;
}

bool gather(Stretch *stretch, World *world, const Cell *cells, int count, const Table **table) {
    bool joins = is_in_several_tables(cells, count);
    *table = NULL;
    for (int i = 0; i < count; i++) {
        const Table *own = cells[i].table;
        if (!own || own == *table) continue;
        if (joins && !own->origin) own = compact_table(stretch, world, own);
        if (!take_in_table(stretch, world, own, table)) return false;
    }
    return true;
}

// ---- Cutting ----

void narrow_world(Stretch *stretch, World *world, const Table *table, const Slot *values,
                  Slot wanted) {
    int *rows = ROOM_FOR(stretch, int, table->rows);
    int count = 0;
    double total = 0;
    for (int row = 0; row < table->rows; row++) {
        if (values[row] != wanted) continue;
        rows[count++] = row;
        total += table->chances[row];
    }
    // Rows can be so unlikely that their chances have come to 0.
    double *chances = ROOM_FOR(stretch, double, count);
    for (int i = 0; i < count; i++)
        chances[i] = total > 0 ? table->chances[rows[i]] / total : 1.0 / count;
    world->weight *= total;
    charge(stretch, table->rows);
    replace_table(stretch, world, table, table_new(stretch, count, chances), rows);
}

bool split_by_value(Stretch *stretch, World *world, Cell cell) {
    cell.kind = SLOT_PLAIN;
    Groups groups = group_by_hashing(stretch, cell.table, (Columns){&cell, 1});
    if (groups.count > MOST_WORLDS) return cut_short(stretch, world);
    stretch->held_count = 0;
    for (int i = 0; i < groups.count; i++) {
        Slot value = cell.values[groups.examples[i]];
        World *part = copy_world(stretch, world);
        replace_column(stretch, part, cell, certain(value));
        narrow_world(stretch, part, cell.table, cell.values, value);
        part->has_met_others = true;
        add_waiting(stretch, part);
    }
    return true;
}
