// When a measure's value is wanted, it is rolled. But a pool can be read more than once, and what
// is read later must agree with what was read before. So the value is kept as a "fact" for as long
// as anything can still be read from those dice, and each later measure is rolled with the chances
// that it has, given the facts.
//
// So the faces are never listed. The most that a world knows of them is what the script has asked.
#include "odds/worlds/facts.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/operations.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/single_pass.h"
#include "odds/worlds/tables.h"
#include "rules/dealing.h"

// ---- Which dice are whose ----

bool are_measures_linked(const PoolMeasure *a, const PoolMeasure *b) {
    for (const PoolMeasure *ours = a; ours; ours = ours->rest) {
        for (const PoolMeasure *theirs = b; theirs; theirs = theirs->rest) {
            if (have_dice_in_common(ours->pool, theirs->pool)) return true;
        }
    }
    return false;
}

// A list's dice are those of any measure of it.
static PoolMeasure dice_of_cell(const Cell *cell) {
    return cell->form == POOL_MEASURE ? *cell->measure : (PoolMeasure){.pool = cell->list->pool};
}

// Adds the facts that bear on these dice, directly or through other facts.
static FactSet add_linked_facts(const World *world, const PoolMeasure *dice, FactSet found) {
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        const PoolMeasure *known = world->facts[fact];
        if (known && !has_fact(found, fact) && are_measures_linked(known, dice))
            found = add_linked_facts(world, known, found | 1U << fact);
    }
    return found;
}

FactSet facts_about(const World *world, const PoolMeasure *measure) {
    return add_linked_facts(world, measure, 0);
}

static FactSet add_facts_of_cell(const World *world, const Cell *cell, FactSet found) {
    if (!is_from_pool(cell)) return found;
    PoolMeasure dice = dice_of_cell(cell);
    return add_linked_facts(world, &dice, found);
}

static bool has_facts(const World *world) {
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (world->facts[fact]) return true;
    }
    return false;
}

void forget_dead_facts(Stretch *stretch, World *world) {
    if (!has_facts(world)) return;
    FactSet alive = add_facts_of_cell(world, &stretch->kept_alive, 0);
    for (int number = 0; number < cells_in_play(stretch, world); number++) {
        Cell *cell = cell_in_play(stretch, world, number);
        *cell = known_value(stretch, world, *cell);
        alive = add_facts_of_cell(world, cell, alive);
    }
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (!world->facts[fact] || has_fact(alive, fact)) continue;
        world->facts[fact] = NULL;
        *cell_at(stretch, world, fact_cell(stretch, fact)) = certain(0);
    }
}

bool world_uses_pool(const World *world, const Pool *pool) {
    PoolMeasure dice = {.pool = pool};
    EACH (cell, world->cells) {
        if (!is_from_pool(cell)) continue;
        PoolMeasure own = dice_of_cell(cell);
        if (are_measures_linked(&own, &dice)) return true;
    }
    return facts_about(world, &dice) != 0;
}

static int highest_serial_in(const PoolMeasure *measure) {
    int highest = 0;
    for (const PoolMeasure *term = measure; term; term = term->rest)
        highest = MAX(highest, highest_serial(term->pool));
    return highest;
}

int next_serial(Stretch *stretch, const World *world) {
    int highest = 0;
    for (int number = 0; number < cells_in_play(stretch, world); number++) {
        const Cell *cell = cell_in_play(stretch, world, number);
        if (!is_from_pool(cell)) continue;
        PoolMeasure dice = dice_of_cell(cell);
        highest = MAX(highest, highest_serial_in(&dice));
    }
    for (int fact = 0; fact < MOST_FACTS; fact++)
        highest = MAX(highest, highest_serial_in(world->facts[fact]));
    return highest + 1;
}

// ---- The chances of a measure, given some facts ----

// It has no padding, so it can be a key.
typedef struct {
    double floor;
    int64_t count;
    const PoolMeasure *measures[MOST_FACTS]; // The facts, and last the one that is wanted.
} Question;

typedef struct {
    Map by_facts; // For each set of their values, a Distribution.
    double cut_off;
} Answer;

// The distribution for the facts in one of the joint outcomes. It may be new, and so empty.
static Distribution *entry_for(Arena *arena, Answer *answer, const Distribution *joint,
                               int outcome) {
    const Slot *facts = values_of_outcome(joint, outcome);
    int entry = map_intern(arena, &answer->by_facts, facts, (joint->width - 1) * (int)sizeof(Slot));
    MapEntry *item = &answer->by_facts.items[entry];
    if (!item->value) item->value = NEW(arena, Distribution);
    return item->value;
}

static void scale_to_one(Distribution *distribution) {
    double total = 0;
    for (int i = 0; i < distribution->count; i++)
        total += distribution->probabilities[i];
    for (int i = 0; i < distribution->count; i++)
        distribution->probabilities[i] /= total;
}

static Answer *sort_by_facts(Arena *arena, const Distribution *joint) {
    Answer *answer = NEW(arena, Answer);
    answer->cut_off = joint->cut_off;
    for (int outcome = 0; outcome < joint->count; outcome++)
        entry_for(arena, answer, joint, outcome)->count++;
    EACH (entry, answer->by_facts) {
        Distribution *given = entry->value;
        *given = distribution_new(arena, given->count, 1);
    }
    for (int outcome = 0; outcome < joint->count; outcome++) {
        Distribution *given = entry_for(arena, answer, joint, outcome);
        given->values[given->count] = values_of_outcome(joint, outcome)[joint->width - 1];
        given->probabilities[given->count++] = MAX(joint->probabilities[outcome], LEAST_CHANCE);
    }
    EACH (entry, answer->by_facts)
        scale_to_one(entry->value);
    return answer;
}

// NULL if it would take too long.
static const Answer *answer_to(Stretch *stretch, const Question *question) {
    enum { STEPS_PER_OUTCOME = 80 };
    int entry = map_find(&stretch->answers, question, sizeof *question);
    if (entry >= 0) return stretch->answers.items[entry].value;

    Arena room = {.memory = stretch->arena->memory};
    PoolQuestion asked = {question->measures, (int)question->count, question->floor,
                          .most_steps = budget_for_one_piece(stretch->budget)};
    Distribution joint = pool_distribution(&room, &asked);
    Answer *answer = joint.count > 0 ? sort_by_facts(stretch->arena, &joint) : NULL;
    arena_release(&room);
    // It is paid for apart from the stretch, which is judged by what it will cost at every state.
    budget_spend(stretch->budget, asked.steps + STEPS_PER_OUTCOME * (int64_t)joint.count);
    entry = map_intern(stretch->arena, &stretch->answers, question, sizeof *question);
    stretch->answers.items[entry].value = answer;
    return answer;
}

// The values of the facts may have been too unlikely to be in the answer.
static const Distribution *chances_given(const Answer *answer, const Cell *facts, int count,
                                         int row) {
    static const Distribution ALL_LOST = {.cut_off = 1};
    Slot values[MOST_FACTS];
    for (int i = 0; i < count; i++)
        values[i] = value_in_row(&facts[i], row);
    int entry = map_find(&answer->by_facts, values, count * (int)sizeof(Slot));
    return entry < 0 ? &ALL_LOST : answer->by_facts.items[entry].value;
}

// ---- Rolling a measure ----

Cell known_value(Stretch *stretch, World *world, Cell cell) {
    if (cell.form != POOL_MEASURE) return cell;
    int fact = find_fact(world, cell.measure);
    if (fact == MOST_FACTS) return cell;
    return *cell_at(stretch, world, fact_cell(stretch, fact));
}

static int read_facts(Stretch *stretch, World *world, FactSet facts, Cell *cells) {
    int count = 0;
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (has_fact(facts, fact))
            cells[count++] = *cell_at(stretch, world, fact_cell(stretch, fact));
    }
    return count;
}

// Joining two tables changes the cells of both, so the facts are read afresh each time.
bool gather_facts(Stretch *stretch, World *world, FactSet facts, const Table **table) {
    *table = NULL;
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (!has_fact(facts, fact)) continue;
        Cell value = *cell_at(stretch, world, fact_cell(stretch, fact));
        if (!take_in_table(stretch, world, value.table, table)) return false;
    }
    return true;
}

static bool roll_given(Stretch *stretch, World *world, const Answer *answer, FactSet facts,
                       Cell *result) {
    enum { STEPS_PER_ROW = 25 };
    const Table *table;
    if (!gather_facts(stretch, world, facts, &table)) return false;
    Cell known[MOST_FACTS];
    int count = read_facts(stretch, world, facts, known);
    int rows = table ? table->rows : 1;
    const Distribution **by_row = ROOM_FOR(stretch, const Distribution *, rows);
    for (int row = 0; row < rows; row++)
        by_row[row] = chances_given(answer, known, count, row);
    charge(stretch, STEPS_PER_ROW * (int64_t)rows);
    stretch->dropped += answer->cut_off;
    return roll_by_row(stretch, world, table, by_row, result);
}

static Question question_for(const Stretch *stretch, const World *world, FactSet facts,
                             const PoolMeasure *wanted) {
    // There can be millions of ways to leave out, so this is far below the stretch's own floor.
    static const double POOL_FLOOR = 1e-21;
    bool is_whole_so_far = stretch->floor == 0 && stretch->lost == 0;
    Question question = {.floor = is_whole_so_far ? 0 : POOL_FLOOR};
    for (int fact = 0; fact < MOST_FACTS; fact++) {
        if (has_fact(facts, fact)) question.measures[question.count++] = world->facts[fact];
    }
    question.measures[question.count++] = wanted;
    return question;
}

static bool give_up_on_reading(Stretch *stretch, const PoolMeasure *measure) {
    const Pool *dice = measure->pool;
    while (dice->from)
        dice = dice->from;
    stretch->marks[dice->origin].is_overread = true;
    return give_up_on_pool(stretch, measure->pool);
}

bool find_measure(Stretch *stretch, World *world, Cell *cell) {
    *cell = known_value(stretch, world, *cell);
    if (cell->form == CERTAIN || cell->form == COLUMN) return true;
    if (stretch->trial) return want_value(stretch, *cell);
    const PoolMeasure *measure = cell->measure;
    if (!shorten_facts(stretch, world, measure)) return false;
    int fact = find_fact(world, NULL);
    if (fact == MOST_FACTS) return give_up_on_reading(stretch, measure);

    FactSet linked = facts_about(world, measure);
    Question question = question_for(stretch, world, linked, measure);
    const Answer *answer = answer_to(stretch, &question);
    if (!answer) return give_up_on_reading(stretch, measure);
    if (!roll_given(stretch, world, answer, linked, cell)) return false;
    world->facts[fact] = measure;
    *cell_at(stretch, world, fact_cell(stretch, fact)) = *cell;
    return true;
}

static bool has_list_of(const World *world, const PoolMeasure *measure) {
    EACH (cell, world->cells) {
        if (cell->form != POOL_LIST) continue;
        PoolMeasure dice = dice_of_cell(cell);
        if (are_measures_linked(&dice, measure)) return true;
    }
    return false;
}

bool find_last_measures(Stretch *stretch, World *world) {
    for (int number = 0; !stretch->trial && number < world->cells.count; number++) {
        Cell cell = world->cells.items[number];
        if (cell.form != POOL_MEASURE || has_list_of(world, cell.measure)) continue;
        if (!find_measure(stretch, world, &cell)) return false;
        forget_dead_facts(stretch, world);
    }
    count_dropped(stretch, world->weight);
    return true;
}
