// Turns the worlds in which a stretch ended into edges. Each of their runs is given to the VM,
// which takes it on to the next state.
//
// A world with two tables of 50 rows has 2,500 runs, but in a battle nearly all of them have been
// met before, from other positions. So for each context there is a "grid". It numbers the different
// rows that each side has had, and keeps the state to which each pair of them led. Its lines are
// the chain's own, and so the edges need never be listed.
#include "odds/exact/explorer.h"
#include "odds/worlds/cells.h"
#include "odds/worlds/runs.h"
#include "odds/worlds/scratch.h"

enum { NOT_REACHED = -1 };

typedef struct {
    KeySet rows;
    Ints positions; // By row: where it is among the `Choices` in hand, from 1; or 0.
} GridSide;

typedef struct Grid {
    GridSide sides[SIDES];
    Ints lines; // By row of the side that goes down.
} Grid;

// The different rows of one side of a world.
typedef struct {
    int count;
    int *numbers;  // In the grid.
    int *examples; // In the world's table.
    double *chances;
} Choices;

typedef struct {
    Explorer *explorer;
    Runs runs;
    Grid *grid;
    Choices choices[SIDES];
    Places places; // Those of the choices that go across.
    double lost;
} Exit;

static bool find_target(Exit *exit, const int *rows, int *target) {
    Explorer *explorer = exit->explorer;
    explorer_restore(explorer, &explorer->current_image);
    int said = enter_run(&explorer->stretch, &exit->runs, rows, &explorer->vm);
    explorer->budget.left -= 2 * (int64_t)exit->runs.world->cells.count;
    return explorer_run_on(explorer, said, target);
}

// ---- A few runs ----

static bool list_runs(Exit *exit) {
    const Side *sides = exit->runs.sides;
    for (int down = 0; down < sides[DOWN].rows; down++) {
        for (int across = 0; across < sides[ACROSS].rows; across++) {
            int target;
            if (!find_target(exit, (int[]){down, across}, &target)) return false;
            double chance =
                chance_of_row(&sides[DOWN], down) * chance_of_row(&sides[ACROSS], across);
            chain_add_edge(&exit->explorer->states.chain, target,
                           exit->runs.world->weight * chance);
        }
    }
    return true;
}

// ---- Numbering a world's rows ----

static Grid *grid_for(Explorer *explorer, Longs context) {
    int bytes = context.count * (int)sizeof(Slot);
    int number = key_set_intern(&explorer->arena, &explorer->contexts, context.items, bytes);
    if (number == explorer->grids.count)
        PUSH(&explorer->arena, explorer->grids, NEW(&explorer->arena, Grid));
    return explorer->grids.items[number];
}

static bool is_row(const GridSide *known, int number, const Slot *key, int width) {
    if (number >= known->positions.count) return false;
    const Slot *values = key_set_key(&known->rows, number).bytes;
    for (int i = 0; i < width; i++) {
        if (values[i] != key[i]) return false;
    }
    return true;
}

// Rows mostly come in the order in which they were first met, so `guess` usually saves a search.
static int number_of_row(Explorer *explorer, GridSide *known, const Slot *key, int width,
                         int guess) {
    if (is_row(known, guess, key, width)) return guess;
    int number = key_set_intern(&explorer->arena, &known->rows, key, width * (int)sizeof *key);
    if (number == known->positions.count) PUSH(&explorer->arena, known->positions, 0);
    return number;
}

static Choices find_choices(Explorer *explorer, GridSide *known, const Side *side) {
    enum { STEPS_PER_ROW = 10 };
    Stretch *stretch = &explorer->stretch;
    Choices choices = {0, ROOM_FOR(stretch, int, side->rows), ROOM_FOR(stretch, int, side->rows),
                       ROOM_FOR(stretch, double, side->rows)};
    int width = MAX(side->columns.count, 1);
    Slot *key = ROOM_FOR(stretch, Slot, width);
    int number = 0;
    for (int row = 0; row < side->rows; row++) {
        read_row(stretch, side->columns, row, key);
        number = number_of_row(explorer, known, key, width, number + 1);
        int *position = &known->positions.items[number];
        if (!*position) {
            choices.numbers[choices.count] = number;
            choices.examples[choices.count] = row;
            *position = ++choices.count;
        }
        choices.chances[*position - 1] += chance_of_row(side, row);
    }
    for (int i = 0; i < choices.count; i++)
        known->positions.items[choices.numbers[i]] = 0;
    charge(stretch, STEPS_PER_ROW * (int64_t)side->rows);
    return choices;
}

// ---- Crossing them ----

// Gives the number of the chain's line, with room on it for every row that goes across.
static int line_for(Exit *exit, int down) {
    Arena *arena = &exit->explorer->arena;
    Chain *chain = &exit->explorer->states.chain;
    Grid *grid = exit->grid;
    while (grid->lines.count <= down) {
        PUSH(arena, grid->lines, chain->lines.count);
        PUSH(arena, chain->lines, {0});
    }
    Ints *line = &chain->lines.items[grid->lines.items[down]];
    while (line->count < grid->sides[ACROSS].positions.count)
        PUSH(arena, *line, NOT_REACHED);
    return grid->lines.items[down];
}

// NOT_REACHED has every bit set, and no state's number has the top one. They are taken in pairs.
static bool are_all_reached(const int *targets, int count) {
    static const uint64_t TOP_BITS = 0x8000000080000000;
    uint64_t bits = (uint32_t)targets[count - 1];
#pragma GCC unroll 4
    for (int i = 0; i + 1 < count; i += 2) {
        uint64_t pair;
        memcpy(&pair, targets + i, sizeof pair);
        bits |= pair;
    }
    return !(bits & TOP_BITS);
}

static bool fill_line(Exit *exit, int line, int down, int first, int end) {
    const Choices *across = &exit->choices[ACROSS];
    int *targets = exit->explorer->states.chain.lines.items[line].items;
    if (exit->places.is_unbroken && are_all_reached(&targets[across->numbers[first]], end - first))
        return true;
    for (int i = first; i < end; i++) {
        int *target = &targets[across->numbers[i]];
        if (*target != NOT_REACHED) continue;
        int rows[] = {exit->choices[DOWN].examples[down], across->examples[i]};
        if (!find_target(exit, rows, target)) return false;
    }
    return true;
}

// The part of the side that goes across which is not negligible, beside one row that goes down. The
// unlikely rows of a table are at its ends, if it comes from a roll in any simple way.
typedef struct {
    int first, end;
    double *before, *after; // By row: the chances of those before it, and of it and those after.
} Window;

static Window window_new(Stretch *stretch, const Choices *across) {
    Window window = {0, across->count, ROOM_FOR(stretch, double, across->count + 1),
                     ROOM_FOR(stretch, double, across->count + 1)};
    for (int i = 0; i < across->count; i++)
        window.before[i + 1] = window.before[i] + across->chances[i];
    for (int i = across->count - 1; i >= 0; i--)
        window.after[i] = window.after[i + 1] + across->chances[i];
    return window;
}

// It leaves out no more than `slack` at each end, and gives how much it does in all.
static double move_window(Window *window, int count, double slack) {
    while (window->first > 0 && window->before[window->first] >= slack)
        window->first--;
    while (window->first < count && window->before[window->first + 1] < slack)
        window->first++;
    window->end = MAX(window->end, window->first);
    while (window->end < count && window->after[window->end] >= slack)
        window->end++;
    while (window->end > window->first && window->after[window->end - 1] < slack)
        window->end--;
    return window->before[window->first] + window->after[window->end];
}

// A state that is seldom reached can afford to leave out more. That it is seldom reached is only an
// estimate, so the margin is wide.
static double floor_for_pairs(Explorer *explorer, int64_t pairs) {
    enum { STEPS_PER_NEW_STATE = 1000 };
    static const double SHARE_OF_ALL_RUNS = 1e-19;
    static const double HIGHEST_FLOOR = 1e-8;
    double floor = stretch_floor(&explorer->stretch, STEPS_PER_NEW_STATE * pairs);
    if (floor == 0 || explorer->trimming != TRIM_BY_ESTIMATE) return floor;
    if (explorer->estimate * HIGHEST_FLOOR < SHARE_OF_ALL_RUNS) return HIGHEST_FLOOR;
    return MAX(floor, SHARE_OF_ALL_RUNS / explorer->estimate);
}

static bool cross_runs(Exit *exit) {
    enum { STEPS_PER_LINE = 20, STEPS_PER_PAIR = 1 };
    Explorer *explorer = exit->explorer;
    Chain *chain = &explorer->states.chain;
    const Choices *down = &exit->choices[DOWN];
    const Choices *across = &exit->choices[ACROSS];
    exit->places = chain_add_places(chain, across->numbers, across->chances, across->count);
    Window window = window_new(&explorer->stretch, across);
    double floor =
        floor_for_pairs(explorer, down->count > 1 ? (int64_t)down->count * across->count : 0);
    for (int i = 0; i < down->count; i++) {
        double chance = exit->runs.world->weight * down->chances[i];
        exit->lost += chance * move_window(&window, across->count, floor > 0 ? floor / chance : 0);
        int width = window.end - window.first;
        if (width == 0) continue;
        int line = line_for(exit, down->numbers[i]);
        if (!fill_line(exit, line, i, window.first, window.end)) return false;
        Places places = some_of_places(exit->places, window.first, window.end);
        chain_add_crossing(chain, (Crossing){chance, line, places});
        explorer->budget.left -= STEPS_PER_LINE + STEPS_PER_PAIR * (int64_t)width;
    }
    return true;
}

// ---- Each world ----

static bool leave_world(Exit *exit, World *world) {
    enum { FEW_RUNS = 8 };
    Explorer *explorer = exit->explorer;
    Stretch *stretch = &explorer->stretch;
    Runs *runs = &exit->runs;
    if (!runs_of_world(stretch, world, runs)) {
        explorer->status = EXPLORER_SPENT;
        return false;
    }
    if ((int64_t)runs->sides[DOWN].rows * runs->sides[ACROSS].rows <= FEW_RUNS)
        return list_runs(exit);
    describe_runs(stretch, runs);
    exit->grid = grid_for(explorer, runs->context);
    for (int side = DOWN; side < SIDES; side++)
        exit->choices[side] = find_choices(explorer, &exit->grid->sides[side], &runs->sides[side]);
    return cross_runs(exit);
}

bool add_edges_of_stretch(Explorer *explorer, double *lost) {
    Stretch *stretch = &explorer->stretch;
    Exit exit = {explorer};
    int64_t work_before = stretch->work;
    EACH (world, stretch->ended) {
        if (!leave_world(&exit, *world)) return false;
    }
    *lost = stretch->lost + exit.lost;
    return explorer_spend(explorer, stretch->work - work_before);
}
