// The parts that pools and measures are made of. Each is shared, so that equal ones have the same
// address, in every world and every stretch.
#include "odds/worlds/pool_parts.h"

#include "odds/worlds/facts.h"
#include "odds/worlds/scratch.h"
#include "program/operate.h"

// With faces no larger, and the limits on dice and on terms, no measure can overflow.
static const Slot LARGEST_WORTH = INT64_C(1) << 28;
static const Slot LARGEST_START = INT64_C(1) << 60;
enum { MOST_TERMS = 64 };

static bool is_within(Slot value, Slot limit) { return value >= -limit && value <= limit; }

// ---- Pools ----

const Pool *share_pool(Stretch *stretch, Pool pool) {
    Pool complete = pool_complete(pool);
    return share_bytes(stretch, &complete, sizeof complete);
}

Cell pool_list_cell(Stretch *stretch, PoolList list) {
    return (Cell){POOL_LIST, SLOT_REFERENCE, .list = share_bytes(stretch, &list, sizeof list)};
}

const Distribution *share_die(Stretch *stretch, const Slot *values, const double *chances,
                              int rows) {
    Slot lowest = values[0];
    Slot highest = values[0];
    for (int row = 0; row < rows; row++) {
        lowest = MIN(lowest, values[row]);
        highest = MAX(highest, values[row]);
    }
    bool is_small = is_within(lowest, LARGEST_WORTH) && is_within(highest, LARGEST_WORTH);
    if (!is_small || highest - lowest >= MOST_FACES) return NULL;

    int span = (int)(highest - lowest) + 1;
    double *by_face = ROOM_FOR(stretch, double, span);
    for (int row = 0; row < rows; row++)
        by_face[values[row] - lowest] += MAX(chances[row], LEAST_CHANCE);
    Slot *faces = ROOM_FOR(stretch, Slot, span);
    int count = 0;
    for (int i = 0; i < span; i++) {
        if (by_face[i] == 0) continue;
        faces[count] = lowest + i;
        by_face[count++] = by_face[i];
    }
    charge(stretch, 4 * (int64_t)(rows + span));
    Distribution die = {count, 1, (Slot *)share_bytes(stretch, faces, sizeof(Slot) * (size_t)count),
                        (double *)share_bytes(stretch, by_face, sizeof(double) * (size_t)count)};
    return share_bytes(stretch, &die, sizeof die);
}

// ---- Tables of faces ----

bool has_few_faces(const Pool *pool) { return pool->highest - pool->lowest < MOST_FACES; }

static size_t size_of_table(int64_t count) {
    return sizeof(FaceTable) + sizeof(Slot) * (size_t)count;
}

FaceTable *face_table_new(Stretch *stretch, const Pool *pool) {
    if (!has_few_faces(pool)) return NULL;
    int64_t count = pool->highest - pool->lowest + 1;
    FaceTable *table = take_room(stretch, size_of_table(count));
    table->lowest = pool->lowest;
    table->count = count;
    charge(stretch, 4 * count);
    return table;
}

const FaceTable *share_face_table(Stretch *stretch, const FaceTable *table) {
    return share_bytes(stretch, table, size_of_table(table->count));
}

// ---- Measures ----

bool measure_cell(Stretch *stretch, PoolMeasure measure, Cell *result) {
    measure.terms = 1 + (measure.rest ? measure.rest->terms : 0);
    if (measure.kind == MEASURE_SUM) {
        if (measure.terms > MOST_TERMS || !is_within(measure.start, LARGEST_START)) return false;
        for (int64_t i = 0; measure.worth && i < measure.worth->count; i++) {
            if (!is_within(measure.worth->of[i], LARGEST_WORTH)) return false;
        }
    }
    *result = (Cell){POOL_MEASURE, .measure = share_bytes(stretch, &measure, sizeof measure)};
    return true;
}

// Gives the cell of a sum that has these terms, each times the factor, and then those of `rest`.
static bool add_terms(Stretch *stretch, const PoolMeasure *terms, Slot factor, Cell *rest) {
    for (const PoolMeasure *term = terms; term; term = term->rest) {
        FaceTable *worth = face_table_new(stretch, term->pool);
        if (!worth) return false;
        for (int64_t i = 0; i < worth->count; i++) {
            int64_t face = worth->lowest + i;
            if (pool_can_show(term->pool, face))
                worth->of[i] = factor * worth_of_face(term->worth, face);
        }
        PoolMeasure scaled = {.pool = term->pool,
                              .worth = share_face_table(stretch, worth),
                              .rest = rest->form == POOL_MEASURE ? rest->measure : NULL};
        if (!measure_cell(stretch, scaled, rest)) return false;
    }
    return true;
}

Cell size_of_pool(Stretch *stretch, const Pool *pool) {
    if (pool->fixed_size != SIZE_VARIES) return certain(pool->fixed_size);
    PoolMeasure size = {.terms = 1, .pool = pool, .worth = &EACH_FACE_COUNTS_ONE};
    return (Cell){POOL_MEASURE, .measure = share_bytes(stretch, &size, sizeof size)};
}

static bool is_open_sum(Stretch *stretch, World *world, Cell cell) {
    return known_value(stretch, world, cell).form == POOL_MEASURE &&
           cell.measure->kind == MEASURE_SUM;
}

static Slot start_of(Cell cell) { return cell.form == CERTAIN ? cell.slot : cell.measure->start; }

// Sums from the same dice are best found together. Those from different dice are independent, and
// so best found apart.
static bool can_stay_open(Stretch *stretch, World *world, Opcode op, const Cell *operands) {
    int sums = 0;
    for (int i = 0; i < 2; i++) {
        bool is_small_number =
            operands[i].form == CERTAIN && is_within(operands[i].slot, LARGEST_WORTH);
        if (is_open_sum(stretch, world, operands[i]))
            sums++;
        else if (!is_small_number)
            return false;
    }
    if (sums == 1) return true;
    return op != OP_MULTIPLY && are_measures_linked(operands[0].measure, operands[1].measure);
}

bool extend_measure(Stretch *stretch, World *world, Opcode op, Cell *result) {
    const Cell *held = stretch->held;
    if (op != OP_ADD && op != OP_SUBTRACT && op != OP_MULTIPLY) return false;
    if (held[0].form != POOL_MEASURE && held[1].form != POOL_MEASURE) return false;
    if (!can_stay_open(stretch, world, op, held)) return false;

    Slot start;
    if (!operate(&stretch->vm.state.heap, op, start_of(held[0]), start_of(held[1]), &start))
        return false;
    Cell sum = certain(0);
    for (int i = 0; i < 2; i++) {
        if (held[i].form == CERTAIN) continue;
        Slot sign = op == OP_SUBTRACT && i == 1 ? -1 : 1;
        Slot factor = op == OP_MULTIPLY ? held[1 - i].slot : sign;
        if (!add_terms(stretch, held[i].measure, factor, &sum)) return false;
    }
    PoolMeasure whole = *sum.measure;
    whole.start = start;
    return measure_cell(stretch, whole, result);
}
