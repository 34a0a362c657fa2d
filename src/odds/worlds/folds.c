// A loop over a pool need not be run die by die if it is a fold: see fold_shape.h. Its body is
// tried once on each face, to see what that adds to each total. A total of numbers is then a
// measure of the pool, and a list is the pool with some faces left out.
//
// If the body rolls, a face can have several effects. The pool is then replaced by as many new
// dice, with a face for each effect. That can be done only if nothing else has to do with the old
// ones.
#include "odds/worlds/folds.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/operations.h"
#include "odds/worlds/pool_parts.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/steps.h"
#include "odds/worlds/tables.h"

// What one die does to a total.
typedef struct {
    Slot amount; // For a list, the item.
    Slot items;  // For a list, how many it adds.
} Addition;

typedef struct {
    Slot face;
    double chance; // Given the face.
    Addition additions[MOST_TOTALS];
} Effect;

typedef struct {
    Stretch *stretch;
    World *world;
    const FoldShape *shape;
    int pc; // Of the ITEM.
    PoolList list;
    VEC(Effect) effects;
    bool rolls;
    double lost; // In trying the faces, taken together.
} Fold;

// ---- Trying the body ----

static Slot empty_total(Opcode op) {
    if (op == OP_MAXIMUM) return INT64_MIN;
    return op == OP_MINIMUM ? INT64_MAX : 0;
}

// Every column is hidden, since the effects must be the same in every run.
static World *world_for_face(const Fold *fold, Slot face) {
    Stretch *stretch = fold->stretch;
    World *world = copy_world(stretch, fold->world);
    for (int number = 0; number < world->cells.count; number++) {
        Cell *cell = &world->cells.items[number];
        if (cell->form == COLUMN) *cell = (Cell){HIDDEN, .slot = number};
    }
    for (int i = 0; i < fold->shape->total_count; i++) {
        Total total = fold->shape->totals[i];
        write_register(stretch, world, total.reg, certain(empty_total(total.op)));
    }
    int item_register = stretch->vm.program->code.items[fold->pc].a;
    write_register(stretch, world, item_register, certain(worth_of_face(fold->list.worth, face)));
    world->pc = fold->pc + 1;
    world->weight = 1;
    return world;
}

static Addition addition_of(const Stretch *stretch, Total total, Slot value) {
    if (total.op != OP_APPEND) return (Addition){value};
    int items = list_count(value);
    return (Addition){items > 0 ? list_items(&stretch->vm.state.heap, value)[0] : 0, items};
}

static bool note_effects(Fold *fold, World *finished, Slot face) {
    Stretch *stretch = fold->stretch;
    const FoldShape *shape = fold->shape;
    for (int i = 0; i < shape->total_count; i++)
        stretch->held[i] = read_register(stretch, finished, shape->totals[i].reg);
    stretch->held_count = shape->total_count;
    const Table *table;
    if (!settle_operands(stretch, finished) ||
        !gather(stretch, finished, stretch->held, stretch->held_count, &table))
        return false;
    for (int row = 0; row < (table ? table->rows : 1); row++) {
        Effect effect = {face, finished->weight * (table ? table->chances[row] : 1)};
        for (int i = 0; i < shape->total_count; i++) {
            Slot value = value_in_row(&stretch->held[i], row);
            effect.additions[i] = addition_of(stretch, shape->totals[i], value);
            if (effect.additions[i].items > 1) return leave_to_vm(stretch);
        }
        PUSH(&stretch->scratch, fold->effects, effect);
    }
    return true;
}

static bool try_each_face(Fold *fold) {
    Stretch *stretch = fold->stretch;
    const Pool *pool = fold->list.pool;
    for (Slot face = pool->lowest; face <= pool->highest; face++) {
        if (!pool_can_show(pool, face)) continue;
        Worlds finished = {0};
        if (!follow_worlds(stretch, world_for_face(fold, face), &finished)) return false;
        EACH (world, finished) {
            if (!note_effects(fold, *world, face)) return false;
        }
    }
    return true;
}

// The trials are stretches within the stretch, which is put back as it was afterwards. It gives the
// trial as it ended.
static Trial run_trials(Fold *fold) {
    Stretch *stretch = fold->stretch;
    Trial trial = {fold->pc, fold->shape->end, fold->world->depth};
    Worlds waiting = stretch->waiting;
    double floor = stretch->floor;
    double lost = stretch->lost;
    int rolls = stretch->rolls;
    stretch->trial = &trial;
    stretch->waiting = (Worlds){0};
    stretch->floor = stretch->lost = 0;

    fold->effects.count = 0;
    trial.has_failed = !try_each_face(fold);
    fold->rolls = stretch->rolls > rolls;
    fold->lost = stretch->lost;

    if (stretch->status == FOLD_FAILED) stretch->status = FOLLOWING;
    stretch->trial = NULL;
    stretch->waiting = waiting;
    stretch->floor = floor;
    stretch->lost = lost;
    stretch->pc = fold->pc;
    stretch->held[0] = pool_list_cell(stretch, fold->list);
    stretch->held[1] = certain(1);
    stretch->held_count = 2;
    return trial;
}

// Whatever the body needs the value of is made certain, and then it is tried again. Each makes many
// worlds, so a body that reads something else from a pool for each face is not worth it.
static PoolStep find_effects(Fold *fold) {
    enum { MOST_FACTS_FOR_BODY = 3 };
    Stretch *stretch = fold->stretch;
    for (;;) {
        Trial trial = run_trials(fold);
        if (stretch->status != FOLLOWING) return POOL_STEP_REPLACED;
        if (!trial.has_failed) return POOL_STEP_DONE;
        Cell wanted = trial.wanted;
        if (wanted.form == HIDDEN) wanted = *cell_at(stretch, fold->world, (int)wanted.slot);
        bool has_many_facts = fold->world->facts[MOST_FACTS_FOR_BODY] != NULL;
        if (wanted.form == CERTAIN || (wanted.form == POOL_MEASURE && has_many_facts))
            return NOT_FOR_POOLS;
        if (!make_certain(stretch, fold->world, &wanted)) return POOL_STEP_REPLACED;
    }
}

// ---- A body that rolls ----

// If each die becomes one item of one list, the new dice can have those items as their faces, and
// so be sorted by them.
static bool only_replaces_dice(const Fold *fold) {
    if (fold->shape->total_count != 1) return false;
    EACH (effect, fold->effects) {
        if (effect->additions[0].items != 1) return false;
    }
    return true;
}

static bool replace_dice(Fold *fold) {
    Stretch *stretch = fold->stretch;
    const Pool *old = fold->list.pool;
    stretch->held_count = 0;
    forget_dead(stretch, fold->world);
    if (old->kind != POOL_DICE || world_uses_pool(fold->world, old)) return false;

    bool keeps_items = only_replaces_dice(fold);
    Slot *faces = ROOM_FOR(stretch, Slot, fold->effects.count);
    double *chances = ROOM_FOR(stretch, double, fold->effects.count);
    tabulator_reset(&stretch->tabulator, MOST_TOTALS * sizeof(Addition) / sizeof(Slot));
    for (int i = 0; i < fold->effects.count; i++) {
        Effect *effect = &fold->effects.items[i];
        chances[i] = effect->chance * chance_of_face(old->die, effect->face);
        int kind_of_effect = tabulate(&stretch->tabulator, &effect->additions[0].amount, 0);
        faces[i] = effect->face = keeps_items ? effect->additions[0].amount : kind_of_effect;
    }
    Pool fresh = *old;
    fresh.die = share_die(stretch, faces, chances, fold->effects.count);
    if (!fresh.die) return false;
    fresh.serial = next_serial(stretch, fold->world);
    fold->list = (PoolList){share_pool(stretch, fresh)};
    stretch->dropped += fold->lost * old->count;
    return true;
}

// ---- Adding to the totals ----

static Cell list_of_total(const Fold *fold, int total) {
    Stretch *stretch = fold->stretch;
    PoolList list = fold->list;
    FaceTable *kept = face_table_new(stretch, list.pool);
    FaceTable *worth = face_table_new(stretch, list.pool);
    bool keeps_all = true;
    bool keeps_faces = true;
    EACH (effect, fold->effects) {
        Addition addition = effect->additions[total];
        kept->of[effect->face - kept->lowest] = addition.items;
        worth->of[effect->face - worth->lowest] = addition.amount;
        keeps_all &= addition.items == 1;
        keeps_faces &= addition.items == 0 || addition.amount == effect->face;
    }
    if (!keeps_all) {
        Pool filter = {POOL_FILTER, .kept = share_face_table(stretch, kept), .from = list.pool};
        list.pool = share_pool(stretch, filter);
    }
    list.worth = keeps_faces ? NULL : share_face_table(stretch, worth);
    return pool_list_cell(stretch, list);
}

static bool measure_of_total(const Fold *fold, int total, Cell *result) {
    Stretch *stretch = fold->stretch;
    Opcode op = fold->shape->totals[total].op;
    FaceTable *worth = face_table_new(stretch, fold->list.pool);
    EACH (effect, fold->effects)
        worth->of[effect->face - worth->lowest] = effect->additions[total].amount;
    PoolMeasure measure = {empty_total(op), MEASURE_SUM, .pool = fold->list.pool,
                           .worth = share_face_table(stretch, worth)};
    if (op != OP_ADD) measure.kind = op == OP_MAXIMUM ? MEASURE_HIGHEST : MEASURE_LOWEST;
    return measure_cell(stretch, measure, result);
}

static bool add_to_total(const Fold *fold, int number) {
    Stretch *stretch = fold->stretch;
    Total total = fold->shape->totals[number];
    Cell result;
    if (total.op == OP_APPEND) {
        result = list_of_total(fold, number);
    } else {
        stretch->held[0] = read_register(stretch, fold->world, total.reg);
        stretch->held_count = 2;
        if (!measure_of_total(fold, number, &stretch->held[1]))
            return give_up_on_pool(stretch, fold->list.pool);
        write_register(stretch, fold->world, total.reg, certain(0));
        if (!work_out(stretch, fold->world, total.op, 0, &result)) return false;
    }
    write_register(stretch, fold->world, total.reg, result);
    return true;
}

static bool finish_fold(Fold *fold) {
    Stretch *stretch = fold->stretch;
    fold->world->pc = fold->shape->end + 1;
    if (fold->rolls && !replace_dice(fold)) return give_up_on_pool(stretch, fold->list.pool);
    for (int total = 0; total < fold->shape->total_count; total++) {
        bool is_last = total == fold->shape->total_count - 1;
        stretch->kept_alive = is_last ? certain(0) : pool_list_cell(stretch, fold->list);
        if (!add_to_total(fold, total)) return false;
    }
    return true;
}

// ---- Whether it can be done ----

static bool are_equal(Cell a, Cell b) {
    if (a.form != b.form || a.table != b.table) return false;
    if (a.form == POOL_MEASURE) return a.measure == b.measure;
    if (a.form == CERTAIN) return a.slot == b.slot;
    return memcmp(a.values, b.values, sizeof(Slot) * (size_t)a.table->rows) == 0;
}

static bool takes_whole_list(const Fold *fold) {
    Stretch *stretch = fold->stretch;
    const Instruction *next = &stretch->vm.program->code.items[fold->shape->end];
    Cell last =
        next->op == OP_NEXT_K ? certain(next->b) : read_register(stretch, fold->world, next->b);
    Cell size = size_of_pool(stretch, fold->list.pool);
    return are_equal(known_value(stretch, fold->world, last),
                     known_value(stretch, fold->world, size));
}

static bool starts_lists_afresh(const Fold *fold) {
    for (int i = 0; i < fold->shape->total_count; i++) {
        Total total = fold->shape->totals[i];
        Cell start = read_register(fold->stretch, fold->world, total.reg);
        if (total.op == OP_APPEND && !is_empty_list(start)) return false;
    }
    return true;
}

static const FoldShape *shape_of_loop(Stretch *stretch, int pc) {
    Mark *mark = &stretch->marks[pc];
    FoldShape shape;
    if (!mark->is_studied && find_fold_shape(stretch->vm.program, pc, &shape))
        mark->fold = arena_copy(stretch->arena, &shape, sizeof shape);
    mark->is_studied = true;
    return mark->fold;
}

PoolStep fold_loop(Stretch *stretch, World *world) {
    const Cell *held = stretch->held;
    bool is_first_turn = held[0].form == POOL_LIST && held[1].form == CERTAIN && held[1].slot == 1;
    if (!is_first_turn || stretch->trial ||
        stretch->vm.program->code.items[world->pc].op != OP_ITEM)
        return NOT_FOR_POOLS;
    Fold fold = {stretch, world, shape_of_loop(stretch, world->pc), world->pc, *held[0].list};
    if (!fold.shape || !has_few_faces(fold.list.pool)) return NOT_FOR_POOLS;
    if (!takes_whole_list(&fold) || !starts_lists_afresh(&fold)) return NOT_FOR_POOLS;

    PoolStep outcome = find_effects(&fold);
    if (outcome != POOL_STEP_DONE) return outcome;
    return finish_fold(&fold) ? POOL_STEP_DONE : POOL_STEP_REPLACED;
}
