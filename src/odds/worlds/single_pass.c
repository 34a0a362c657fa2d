// A script that goes through a pool just once, a die or a face at a time, needs no fact for each
// thing that it has read. A "bookmark" will do: one fact that says how far it has got.
//
//   A die at a time, as in a loop that is no fold. The bookmark has the last face, and how many
//   more dice show it.
//
//   A face at a time, as in `count(pool, face)` for each. It has how many dice have been counted.
//
// Whether the script will look back is not known until it does. The stretch then starts again, and
// keeps every fact.
#include "odds/worlds/single_pass.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/operations.h"
#include "odds/worlds/pool_parts.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/tables.h"

static bool forbid_bookmarks(Stretch *stretch, const Pool *pool) {
    stretch->marks[pool->origin].keeps_facts = true;
    return start_again(stretch);
}

static bool may_have_bookmark(const Stretch *stretch, const Pool *pool) {
    return pool->kind == POOL_DICE && !stretch->marks[pool->origin].keeps_facts;
}

// ---- A die at a time ----

// A bookmark's value. The faces are numbered in the order in which the list has them.
static Slot place_in_list(int face, int copies_left) { return slot_pair(face, copies_left); }
enum { BEFORE_ANY_FACE = -1 };

static int position_in_die(const PoolList *list, int face) {
    return list->order == HIGHEST_FIRST ? list->pool->die->count - 1 - face : face;
}

// Where the list goes on to, if it has so many dice left and none has the face that was passed.
// Each later face in turn is the next if any of them shows it, and none showed those before.
static Distribution next_places(Stretch *stretch, const PoolList *list, int passed, int left) {
    const Distribution *die = list->pool->die;
    double *beyond = ROOM_FOR(stretch, double, die->count);
    for (int face = die->count - 2; face > passed; face--)
        beyond[face] = beyond[face + 1] + die->probabilities[position_in_die(list, face + 1)];
    Distribution next = distribution_new(stretch->arena, (die->count - 1 - passed) * left, 1);
    double *showing = ROOM_FOR(stretch, double, left + 1);
    double none_yet = 1;
    for (int face = passed + 1; face < die->count; face++) {
        binomial(showing, left, die->probabilities[position_in_die(list, face)], beyond[face]);
        for (int copies = 1; copies <= left; copies++) {
            if (showing[copies] == 0) continue;
            next.values[next.count] = place_in_list(face, copies - 1);
            next.probabilities[next.count++] = none_yet * showing[copies];
        }
        none_yet *= showing[0];
    }
    charge(stretch, 4 * (int64_t)next.count);
    return next;
}

static const Distribution *places_after(Stretch *stretch, const PoolList *list, Slot place,
                                        int left) {
    int64_t key[] = {(intptr_t)list->pool->die, list->order, place, left};
    int entry = map_intern(stretch->arena, &stretch->places, key, sizeof key);
    MapEntry *known = &stretch->places.items[entry];
    if (known->value) return known->value;

    Distribution *next = NEW(stretch->arena, Distribution);
    int face = slot_high(place);
    int copies_left = slot_offset(place);
    if (copies_left > 0) {
        *next = distribution_new(stretch->arena, 1, 1);
        next->values[0] = place_in_list(face, copies_left - 1);
        next->probabilities[next->count++] = 1;
    } else {
        *next = next_places(stretch, list, face, left);
    }
    known->value = next;
    return next;
}

// The bookmark's cell is emptied first, so that the old place is forgotten once the new is known.
static bool move_bookmark(Stretch *stretch, World *world, const PoolList *list, int fact,
                          int dealt) {
    enum { STEPS_PER_ROW = 25 };
    Cell *bookmark = cell_at(stretch, world, fact_cell(stretch, fact));
    if (dealt == 0) *bookmark = certain(place_in_list(BEFORE_ANY_FACE, 0));
    if (list->order == AS_ROLLED) {
        *bookmark = column_of_distribution(stretch, list->pool->die);
        return true;
    }
    if (bookmark->table) compact_table(stretch, world, bookmark->table);
    Cell place = *bookmark;
    int rows = place.table ? place.table->rows : 1;
    const Distribution **by_row = ROOM_FOR(stretch, const Distribution *, rows);
    for (int row = 0; row < rows; row++)
        by_row[row] =
            places_after(stretch, list, value_in_row(&place, row), list->pool->count - dealt);
    charge(stretch, STEPS_PER_ROW * (int64_t)rows);
    *bookmark = certain(0);
    if (!roll_by_row(stretch, world, place.table, by_row, bookmark)) return false;
    if (bookmark->table) compact_table(stretch, world, bookmark->table);
    return true;
}

static Cell item_at_bookmark(Stretch *stretch, const PoolList *list, Cell bookmark) {
    int rows = bookmark.table ? bookmark.table->rows : 1;
    Slot *items = ROOM_FOR(stretch, Slot, rows);
    for (int row = 0; row < rows; row++) {
        Slot face = value_in_row(&bookmark, row);
        if (list->order != AS_ROLLED)
            face = list->pool->die->values[position_in_die(list, slot_high(face))];
        items[row] = worth_of_face(list->worth, face);
    }
    charge(stretch, 2 * (int64_t)rows);
    return bookmark.table ? column(bookmark.table, items) : certain(items[0]);
}

// Its `start` says how many dice have been dealt, and from which end.
static const PoolMeasure *bookmark_after(Stretch *stretch, const PoolList *list, int dealt) {
    PoolMeasure bookmark = {slot_pair((int)list->order, dealt), MEASURE_HIGHEST, .pool = list->pool,
                            .is_bookmark = true};
    return share_bytes(stretch, &bookmark, sizeof bookmark);
}

// The chances of going from each place to each other are kept.
static bool has_too_many_places(const PoolList *list) {
    enum { MOST_PLACES = 5000 };
    return list->order != AS_ROLLED &&
           (int64_t)list->pool->count * list->pool->die->count > MOST_PLACES;
}

PoolStep deal_item(Stretch *stretch, World *world, const PoolList *list, Slot position,
                   Cell *result) {
    const Pool *pool = list->pool;
    bool can_deal =
        may_have_bookmark(stretch, pool) && list->order != ORDER_UNKNOWN && !stretch->trial;
    if (!can_deal || has_too_many_places(list) || position < 1 || position > pool->count)
        return NOT_FOR_POOLS;
    forget_dead(stretch, world);
    const PoolMeasure *here = bookmark_after(stretch, list, (int)position);
    int fact = find_fact(world, here);
    if (fact == MOST_FACTS) {
        int dealt = (int)position - 1;
        if (dealt == 0 && facts_about(world, here) != 0) return NOT_FOR_POOLS;
        fact = find_fact(world, dealt == 0 ? NULL : bookmark_after(stretch, list, dealt));
        if (fact == MOST_FACTS) return NOT_FOR_POOLS;
        if (!move_bookmark(stretch, world, list, fact, dealt)) return POOL_STEP_REPLACED;
        world->facts[fact] = here;
        stretch->steps_since_roll = 0;
    }
    *result = item_at_bookmark(stretch, list, *cell_at(stretch, world, fact_cell(stretch, fact)));
    return POOL_STEP_DONE;
}

// ---- A face at a time ----

// Whether it counts the dice that show some faces, none of which is marked; and if so, marks them.
static bool mark_counted_faces(const PoolMeasure *measure, const Pool *pool, FaceTable *counted) {
    bool is_plain_sum = measure->kind == MEASURE_SUM && !measure->rest && measure->start == 0;
    if (!is_plain_sum || measure->pool != pool) return false;
    for (int64_t i = 0; i < counted->count; i++) {
        int64_t face = counted->lowest + i;
        Slot worth = pool_can_show(pool, face) ? worth_of_face(measure->worth, face) : 0;
        if (worth != 0 && (worth != 1 || counted->of[i])) return false;
        counted->of[i] += worth;
    }
    return true;
}

// Gives the faces that the facts count, if they and the wanted measure all count different ones.
static const FaceTable *faces_counted_apart(Stretch *stretch, const World *world, FactSet facts,
                                            const PoolMeasure *wanted) {
    FaceTable *counted = face_table_new(stretch, wanted->pool);
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (has_fact(facts, fact) && !mark_counted_faces(world->facts[fact], wanted->pool, counted))
            return NULL;
    }
    const FaceTable *by_facts = share_face_table(stretch, counted);
    return mark_counted_faces(wanted, wanted->pool, counted) ? by_facts : NULL;
}

static bool add_up_facts(Stretch *stretch, World *world, FactSet facts,
                         const PoolMeasure *bookmark) {
    const Table *table;
    if (!gather_facts(stretch, world, facts, &table)) return false;
    int rows = table ? table->rows : 1;
    Slot *total = ROOM_FOR(stretch, Slot, rows);
    int last = 0;
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (!has_fact(facts, fact)) continue;
        Cell *count = cell_at(stretch, world, fact_cell(stretch, fact));
        for (int row = 0; row < rows; row++)
            total[row] += value_in_row(count, row);
        *count = certain(0);
        world->facts[fact] = NULL;
        last = fact;
    }
    world->facts[last] = bookmark;
    *cell_at(stretch, world, fact_cell(stretch, last)) =
        table ? column(table, total) : certain(total[0]);
    if (table) compact_table(stretch, world, table);
    return true;
}

bool shorten_facts(Stretch *stretch, World *world, const PoolMeasure *wanted) {
    FactSet facts = facts_about(world, wanted);
    bool has_several = __builtin_popcount(facts) > 1;
    const FaceTable *counted = NULL;
    if (facts && may_have_bookmark(stretch, wanted->pool))
        counted = faces_counted_apart(stretch, world, facts, wanted);
    if (counted && has_several) {
        PoolMeasure bookmark = {.pool = wanted->pool, .worth = counted, .is_bookmark = true};
        return add_up_facts(stretch, world, facts,
                            share_bytes(stretch, &bookmark, sizeof bookmark));
    }
    for (int fact = 0; !counted && fact < MOST_FACTS; fact++) {
        if (has_fact(facts, fact) && world->facts[fact]->is_bookmark)
            return forbid_bookmarks(stretch, world->facts[fact]->pool);
    }
    return true;
}
