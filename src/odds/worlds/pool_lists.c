// A list of dice is not rolled when it is made. Its cell says which dice it has, and a builtin that
// sorts, cuts or cancels it only makes a new description. One that reads a number from it makes a
// measure, and facts.c finds that when its value is wanted.
//
// Anything else needs the faces. The stretch then starts again, and has them listed after all.
#include "odds/worlds/pool_lists.h"

#include "base/limits.h"
#include "odds/worlds/cells.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/operations.h"
#include "odds/worlds/pool_parts.h"
#include "odds/worlds/single_pass.h"
#include "odds/worlds/steps.h"
#include "odds/worlds/tables.h"
#include <math.h>

static PoolStep done_if(bool went_well) { return went_well ? POOL_STEP_DONE : POOL_STEP_REPLACED; }

static PoolStep give_up(Stretch *stretch, const PoolList *list) {
    return done_if(give_up_on_pool(stretch, list->pool));
}

// ---- Making one ----

static const Pool *dice_pool(Stretch *stretch, const Distribution *die, int count, int serial) {
    return share_pool(
        stretch, (Pool){POOL_DICE, count, .origin = stretch->pc, .serial = serial, .die = die});
}

static const Pool *joined(Stretch *stretch, const Pool *first, const Pool *second) {
    return first ? share_pool(stretch, (Pool){POOL_JOIN, .from = first, .other = second}) : second;
}

static PoolStep give_list(Stretch *stretch, PoolList list, Cell *result) {
    enum { MOST_PARTS = 64 };
    if (list.pool->parts > MOST_PARTS || list.pool->fixed_size > MAX_LIST_ITEMS)
        return give_up(stretch, &list);
    *result = pool_list_cell(stretch, list);
    return POOL_STEP_DONE;
}

static PoolStep roll_pool(Stretch *stretch, World *world, Cell *result) {
    if (!prepare_to_roll(stretch, world)) return POOL_STEP_REPLACED;
    for (int i = 0; i < stretch->held_count; i++) {
        if (!make_certain(stretch, world, &stretch->held[i])) return POOL_STEP_REPLACED;
    }
    Dice dice = held_dice(stretch, 0);
    bool is_faulty = dice_fault(dice, text_begin(&stretch->vm.state.heap));
    if (is_faulty || stretch->trial || dice.sides > MOST_FACES)
        return done_if(leave_to_vm(stretch));
    *result = certain(0);
    if (dice.count == 0) return POOL_STEP_DONE;
    const Distribution *die = distribution_for(stretch, one_of_dice(dice));
    if (!die) return POOL_STEP_REPLACED;

    double ways = multiset_count(dice);
    bool is_second_pool = stretch->rolls == 1 && has_pool_list(world);
    note_roll(stretch, world, is_second_pool ? ways * stretch->plain_throws : ways);
    const Pool *pool = dice_pool(stretch, die, (int)dice.count, next_serial(stretch, world));
    return give_list(stretch, (PoolList){pool, .order = HIGHEST_FIRST}, result);
}

// Each item is a die with only one face. NULL if there are none, or too many different ones.
static const Pool *pool_of_list(Stretch *stretch, const World *world, Slot list) {
    enum { MOST_DIFFERENT = 12 };
    static const double WHOLE = 1;
    Tabulator *copies = &stretch->tabulator;
    tabulator_reset(copies, 1);
    for (int i = 0; i < list_count(list); i++)
        tabulate(copies, &list_items(&stretch->vm.state.heap, list)[i], 1);
    charge(stretch, list_count(list));
    if (copies->chances.count > MOST_DIFFERENT) return NULL;

    const Pool *pool = NULL;
    int serial = next_serial(stretch, world);
    for (int i = 0; i < copies->chances.count; i++) {
        const Distribution *die = share_die(stretch, tabulated_row(copies, i), &WHOLE, 1);
        if (!die) return NULL;
        pool =
            joined(stretch, pool, dice_pool(stretch, die, (int)copies->chances.items[i], serial));
    }
    return pool;
}

// The pool of a held list, if its items are simply its faces; or NULL.
static const Pool *plain_pool(Stretch *stretch, const World *world, Cell cell) {
    if (cell.form == CERTAIN) return pool_of_list(stretch, world, cell.slot);
    return cell.form == POOL_LIST && !cell.list->worth ? cell.list->pool : NULL;
}

// ---- Adding a die to one ----

// The same rolls can come out a rounding apart in one turn of a loop and the next.
static bool are_dice_alike(const Distribution *a, const Distribution *b) {
    static const double ROUNDING = 1e-14;
    bool are_alike = a->values == b->values;
    for (int face = 0; are_alike && face < a->count; face++)
        are_alike = fabs(a->probabilities[face] - b->probabilities[face]) <=
                    ROUNDING * a->probabilities[face];
    return are_alike;
}

// The pool with one more in a handful that has such dice already, or NULL if it has none that can
// grow.
static const Pool *with_one_more(Stretch *stretch, const Pool *pool, const Distribution *die) {
    Pool larger = *pool;
    if (pool->kind == POOL_DICE) {
        larger.count++;
        return are_dice_alike(pool->die, die) ? share_pool(stretch, larger) : NULL;
    }
    if (pool->kind != POOL_JOIN || have_dice_in_common(pool->from, pool->other)) return NULL;
    const Pool *from = with_one_more(stretch, pool->from, die);
    if (from) return joined(stretch, from, pool->other);
    const Pool *other = with_one_more(stretch, pool->other, die);
    return other ? joined(stretch, pool->from, other) : NULL;
}

// NULL unless the held item is independent of everything else.
static const Distribution *die_of_item(Stretch *stretch, World *world) {
    static const double WHOLE = 1;
    Cell *item = &stretch->held[1];
    if (!settle_cell(stretch, world, item)) return NULL;
    forget_dead(stretch, world);
    if (item->form == CERTAIN) return share_die(stretch, &item->slot, &WHOLE, 1);
    if (world_uses_table(world, item->table)) return NULL;
    return share_die(stretch, item->values, item->table->chances, item->table->rows);
}

// By throws, each way for a list of so many dice to fall may be a state.
static double ways_in_order(const Distribution *die, int64_t dice) {
    enum { PAST_COUNTING = 12 };
    double ways = 1;
    for (int i = 0; i < MIN(dice, PAST_COUNTING); i++)
        ways *= die->count;
    return ways;
}

bool append_die(Stretch *stretch, World *world, Cell *result) {
    Cell list = stretch->held[0];
    bool can_be_pool = list.form == CERTAIN || list.form == POOL_LIST;
    if (!can_be_pool || stretch->trial || stretch->marks[stretch->pc].is_eager) return false;
    const Distribution *die = die_of_item(stretch, world);
    const Pool *before = die ? plain_pool(stretch, world, list) : NULL;
    if (!die || (!before && !is_empty_list(list))) return false;

    // Dice that something else has seen must stay as they are.
    bool can_grow = before && !world_uses_pool(world, before);
    const Pool *after = can_grow ? with_one_more(stretch, before, die) : NULL;
    if (!after) {
        int serial = MAX(next_serial(stretch, world), before ? highest_serial(before) + 1 : 0);
        after = joined(stretch, before, dice_pool(stretch, die, 1, serial));
    }
    stretch->plain_states += ways_in_order(die, after->fixed_size);
    PoolList longer = {after};
    bool was_as_rolled = list.form == POOL_LIST ? list.list->order == AS_ROLLED : !before;
    if (was_as_rolled && after->kind == POOL_DICE) longer.order = AS_ROLLED;
    return give_list(stretch, longer, result) == POOL_STEP_DONE;
}

// ---- Positions ----

// Gives how many dice come before these positions, counting from the highest. False if the world
// has been replaced.
static bool count_from_top(Stretch *stretch, World *world, const PoolList *list, Slot first,
                           Slot *last, Slot *skipped) {
    *last = MIN(*last, MAX_LIST_ITEMS);
    *skipped = first - 1;
    if (list->order == HIGHEST_FIRST) return true;
    if (list->order != LOWEST_FIRST) return give_up_on_pool(stretch, list->pool);
    Cell size = size_of_pool(stretch, list->pool);
    if (!make_certain(stretch, world, &size)) return false;
    *last = MIN(*last, size.slot);
    *skipped = size.slot - *last;
    return true;
}

// The result is an empty list, or the list of a pool.
static PoolStep take_slice(Stretch *stretch, World *world, PoolList list, Slot first, Slot last,
                           Cell *result) {
    Slot skipped;
    if (first < 1) return give_up(stretch, &list);
    if (!count_from_top(stretch, world, &list, first, &last, &skipped)) return POOL_STEP_REPLACED;
    *result = certain(0);
    if (last < first) return POOL_STEP_DONE;
    Pool slice = {POOL_SLICE, (int)(last - first + 1), (int)skipped, .from = list.pool};
    list.pool = share_pool(stretch, slice);
    return give_list(stretch, list, result);
}

static PoolStep sum_of(Stretch *stretch, const PoolList *list, Cell *result) {
    PoolMeasure sum = {.kind = MEASURE_SUM, .pool = list->pool, .worth = list->worth};
    return measure_cell(stretch, sum, result) ? POOL_STEP_DONE : give_up(stretch, list);
}

// An item is the sum of a slice of one.
static PoolStep take_item(Stretch *stretch, World *world, const PoolList *list, Slot position,
                          Cell *result) {
    Cell slice = certain(0);
    if (take_slice(stretch, world, *list, position, position, &slice) != POOL_STEP_DONE)
        return POOL_STEP_REPLACED;
    Cell size = slice.form == CERTAIN ? certain(0) : size_of_pool(stretch, slice.list->pool);
    if (!make_certain(stretch, world, &size)) return POOL_STEP_REPLACED;
    if (size.slot == 1) return sum_of(stretch, slice.list, result);
    // There is no such item. Only the VM can say so, and for that it needs every face.
    bool is_negligible = world->weight < stretch->later_floor && !stretch->trial;
    return is_negligible ? done_if(lose_world(stretch, world)) : give_up(stretch, list);
}

// ---- Reading one ----

static PoolStep find_extreme(Stretch *stretch, World *world, const PoolList *list, Slot sign,
                             Cell *result) {
    Slot if_empty = sign > 0 ? INT64_MIN : INT64_MAX;
    PoolMeasure extreme = {if_empty, sign > 0 ? MEASURE_HIGHEST : MEASURE_LOWEST,
                           .pool = list->pool, .worth = list->worth};
    measure_cell(stretch, extreme, result);
    if (list->pool->fixed_size > 0) return POOL_STEP_DONE;
    if (!find_measure(stretch, world, result)) return POOL_STEP_REPLACED;
    for (int row = 0; row < (result->table ? result->table->rows : 1); row++) {
        if (value_in_row(result, row) == if_empty) return give_up(stretch, list);
    }
    return POOL_STEP_DONE;
}

// For `count` of an item, or with `asks_if_any`, for `in`.
static PoolStep count_item(Stretch *stretch, World *world, const PoolList *list, Slot item,
                           bool asks_if_any, Cell *result) {
    FaceTable *matches = face_table_new(stretch, list->pool);
    if (!matches) return give_up(stretch, list);
    int64_t matching_faces = 0;
    for (int64_t i = 0; i < matches->count; i++) {
        int64_t face = matches->lowest + i;
        matches->of[i] =
            pool_can_show(list->pool, face) && worth_of_face(list->worth, face) == item;
        matching_faces += matches->of[i];
    }
    // Whether there is any is less to know than how many. But one face may be the first of several
    // that are asked about in turn, and only a count can be part of a bookmark.
    bool counts = !asks_if_any || matching_faces == 1;
    PoolMeasure measure = {0, counts ? MEASURE_SUM : MEASURE_HIGHEST, .pool = list->pool,
                           .worth = share_face_table(stretch, matches)};
    measure_cell(stretch, measure, result);
    if (!asks_if_any || !counts) return POOL_STEP_DONE;
    stretch->held[0] = *result;
    stretch->held[1] = certain(1);
    return done_if(work_out(stretch, world, OP_MINIMUM, 0, result));
}

// ---- Rearranging one ----

// Whether going through the faces one way puts the keys in order. Equal keys keep the order that
// they came in, which is not known, so their items must be equal too.
static bool is_sorted_by(const PoolList *items, const PoolList *keys, int direction) {
    const Pool *pool = items->pool;
    int64_t previous = pool->lowest;
    bool has_previous = false;
    for (int64_t face = pool->lowest; face <= pool->highest; face++) {
        if (!pool_can_show(pool, face)) continue;
        int order = ORDER(worth_of_face(keys->worth, face), worth_of_face(keys->worth, previous));
        bool is_alike = worth_of_face(items->worth, face) == worth_of_face(items->worth, previous);
        if (has_previous && order != direction && !(order == 0 && is_alike)) return false;
        previous = face;
        has_previous = true;
    }
    return true;
}

static PoolStep sort_pool(Stretch *stretch, PoolList list, Cell keys, Cell *result) {
    if (keys.form != POOL_LIST || keys.list->pool != list.pool || !has_few_faces(list.pool))
        return give_up(stretch, &list);
    charge(stretch, 4 * (list.pool->highest - list.pool->lowest));
    if (is_sorted_by(&list, keys.list, 1))
        list.order = LOWEST_FIRST;
    else if (is_sorted_by(&list, keys.list, -1))
        list.order = HIGHEST_FIRST;
    else
        return give_up(stretch, &list);
    return give_list(stretch, list, result);
}

static PoolStep reverse_pool(Stretch *stretch, PoolList list, Cell *result) {
    bool was_highest_first = list.order == HIGHEST_FIRST;
    list.order = list.order == LOWEST_FIRST ? HIGHEST_FIRST : ORDER_UNKNOWN;
    if (was_highest_first) list.order = LOWEST_FIRST;
    return give_list(stretch, list, result);
}

static PoolStep keep_unique(Stretch *stretch, PoolList list, Cell *result) {
    if (list.worth) return give_up(stretch, &list);
    list.pool = share_pool(stretch, (Pool){POOL_UNIQUE, .from = list.pool});
    return give_list(stretch, list, result);
}

// For joining the two held lists, or taking the second from the first.
static PoolStep combine_pools(Stretch *stretch, World *world, PoolKind kind, Cell *result) {
    const Cell *held = stretch->held;
    if (is_empty_list(held[0]) || is_empty_list(held[1])) {
        bool gives_second = kind == POOL_JOIN && is_empty_list(held[0]);
        *result = held[gives_second];
        return POOL_STEP_DONE;
    }
    const Pool *from = plain_pool(stretch, world, held[0]);
    const Pool *other = plain_pool(stretch, world, held[1]);
    if (!from || !other) return NOT_FOR_POOLS;
    PoolList list = {share_pool(stretch, (Pool){kind, .from = from, .other = other})};
    if (kind == POOL_REMOVE && held[0].form == POOL_LIST) list.order = held[0].list->order;
    return give_list(stretch, list, result);
}

// ---- Choosing among them ----

static PoolStep call_on_pool(Stretch *stretch, World *world, BuiltinId builtin, Cell *result) {
    const Cell *held = stretch->held;
    if (builtin == BUILTIN_join) return combine_pools(stretch, world, POOL_JOIN, result);
    if (builtin == BUILTIN_remove) return combine_pools(stretch, world, POOL_REMOVE, result);
    if (held[0].form != POOL_LIST) return NOT_FOR_POOLS;
    const PoolList *list = held[0].list;
    switch (builtin) {
    case BUILTIN_share: return give_list(stretch, *list, result);
    case BUILTIN_sum: return sum_of(stretch, list, result);
    case BUILTIN_extreme: return find_extreme(stretch, world, list, held[1].slot, result);
    case BUILTIN_copies_of: return count_item(stretch, world, list, held[1].slot, false, result);
    case BUILTIN_contains: return count_item(stretch, world, list, held[1].slot, true, result);
    case BUILTIN_sort: return sort_pool(stretch, *list, held[1], result);
    case BUILTIN_reverse: return reverse_pool(stretch, *list, result);
    case BUILTIN_unique: return keep_unique(stretch, *list, result);
    case BUILTIN_slice:
        return take_slice(stretch, world, *list, held[1].slot, held[2].slot, result);
    default: return NOT_FOR_POOLS;
    }
}

PoolStep step_on_pools(Stretch *stretch, World *world, Opcode op, int detail, Cell *result) {
    Cell *held = stretch->held;
    if (op == OP_ROLL) {
        bool lists_faces = dice_kind((Dice){.style = held[ROLL_STYLE].slot}) == DICE_FACES;
        return lists_faces ? roll_pool(stretch, world, result) : NOT_FOR_POOLS;
    }
    bool has_pool = false;
    for (int i = 0; i < stretch->held_count; i++)
        has_pool |= held[i].form == POOL_LIST;
    if (!has_pool || adds_number_to_list(op, detail)) return NOT_FOR_POOLS;

    for (int i = 0; i < stretch->held_count; i++) {
        if (held[i].form != POOL_LIST && !make_certain(stretch, world, &held[i]))
            return POOL_STEP_REPLACED;
    }
    if (op == OP_BUILTIN) return call_on_pool(stretch, world, (BuiltinId)detail, result);
    if (op == OP_ITEM) {
        // A position that is worked out is usually a loop's.
        bool may_be_in_turn = stretch->vm.program->code.items[stretch->pc].op == OP_ITEM;
        PoolStep dealt = may_be_in_turn
                             ? deal_item(stretch, world, held[0].list, held[1].slot, result)
                             : NOT_FOR_POOLS;
        if (dealt != NOT_FOR_POOLS) return dealt;
        return take_item(stretch, world, held[0].list, held[1].slot, result);
    }
    assert(op == OP_COUNT);
    *result = size_of_pool(stretch, held[0].list->pool);
    return POOL_STEP_DONE;
}
