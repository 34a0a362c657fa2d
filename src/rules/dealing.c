// The dice are dealt a face at a time, from the highest. If n of them are still undealt, each shows
// this face or a lower one, so the number that show this one is binomial. From those numbers
// follows how many of the face each other pool has, and what it adds to each measure. All that need
// be carried on to the next face is a "row": the dice left, how far each slice has got, and the
// measures so far. Equal rows are added together, and there are far fewer of them than ways to
// fall.
//
// If no pool looks at one die in the light of another, the dice can be dealt in any order. Then the
// faces that every measure takes alike are dealt as one; or if that leaves many, a die at a time.
#include "rules/dealing.h"

#include "rules/tabulator.h"

// ---- The plan: the pools in an order in which each comes after those that it is made from ----

typedef struct {
    const Pool *pool;
    int from, other; // Their numbers.
    int column;      // In a row: the dice that are left, or those that a slice has seen.
    int64_t showing; // How many of its dice have the face in hand.
    bool is_spent;   // It can have no more.

    // For POOL_DICE.
    Distribution undealt; // The faces that are still to come.
    double *below;        // By face: the chance of a lower one.
    double **binomials;   // By dice left, for the face in hand. Each is made when it is wanted.
} Node;

typedef struct {
    const PoolMeasure *measure;
    int node;
    int column;
} Term;

typedef struct {
    Arena arena;
    Arena face_arena;
    PoolQuestion *question;
    VEC(Node) nodes;
    VEC(Term) terms;
    int width;         // A row has the measures first.
    bool order_counts; // Some pool looks at one die in the light of another.
    bool cancels;      // Some die can take another out of a pool.

    Tabulator rows, next_rows;
    Tabulator settled; // Just the measures, of the rows in which those can change no more.
    int64_t *row;      // Room to make one in.
    int64_t face;
    Ints dealing;         // The nodes whose dice can have that face.
    int64_t chances_kept; // In the binomials for that face.
    double lost;
} Dealer;

static int add_node(Dealer *dealer, const Pool *pool) {
    for (int known = 0; known < dealer->nodes.count; known++) {
        if (dealer->nodes.items[known].pool == pool) return known;
    }
    Node node = {pool};
    if (pool->from) node.from = add_node(dealer, pool->from);
    if (pool->other) node.other = add_node(dealer, pool->other);
    if (pool->kind == POOL_DICE || pool->kind == POOL_SLICE) node.column = dealer->width++;
    dealer->order_counts |=
        pool->kind == POOL_SLICE || pool->kind == POOL_UNIQUE || pool->kind == POOL_REMOVE;
    dealer->cancels |= pool->kind == POOL_REMOVE;
    PUSH(&dealer->arena, dealer->nodes, node);
    return dealer->nodes.count - 1;
}

static void make_plan(Dealer *dealer) {
    const PoolQuestion *question = dealer->question;
    dealer->width = question->count;
    for (int column = 0; column < question->count; column++) {
        for (const PoolMeasure *term = question->measures[column]; term; term = term->rest)
            PUSH(&dealer->arena, dealer->terms, {term, add_node(dealer, term->pool), column});
    }
    dealer->row = NEW_ARRAY(&dealer->arena, int64_t, dealer->width);
}

// ---- What one face does to a row ----

static int64_t take_slice(const Pool *slice, int64_t arriving, int64_t *seen) {
    int64_t first = MAX(*seen, slice->skipped);
    *seen = MIN(*seen + arriving, slice->skipped + slice->count);
    return MAX(*seen - first, 0);
}

static void pass_dice_to(Dealer *dealer, Node *node, int64_t *row) {
    const Pool *pool = node->pool;
    const Node *from = &dealer->nodes.items[node->from];
    const Node *other = &dealer->nodes.items[node->other];
    node->is_spent = from->is_spent;
    switch (pool->kind) {
    case POOL_DICE:
        row[node->column] -= node->showing;
        node->is_spent = row[node->column] == 0;
        break;
    case POOL_FILTER:
        node->showing =
            from->showing && worth_of_face(pool->kept, dealer->face) ? from->showing : 0;
        break;
    case POOL_SLICE:
        node->showing = take_slice(pool, from->showing, &row[node->column]);
        node->is_spent |= row[node->column] == pool->skipped + pool->count;
        break;
    case POOL_UNIQUE: node->showing = MIN(from->showing, 1); break;
    case POOL_JOIN:
        node->showing = from->showing + other->showing;
        node->is_spent &= other->is_spent;
        break;
    case POOL_REMOVE: node->showing = MAX(from->showing - other->showing, 0); break;
    }
}

static int64_t take_in(PoolMeasureKind kind, int64_t so_far, int64_t worth, int64_t dice) {
    if (kind == MEASURE_SUM) return so_far + worth * dice;
    return kind == MEASURE_HIGHEST ? MAX(so_far, worth) : MIN(so_far, worth);
}

// Makes the `row` that follows, once each POOL_DICE has been told how many of its dice are
// `showing`. Gives whether its measures are settled.
static bool make_row(Dealer *dealer, const int64_t *before) {
    enum { STEPS_PER_NODE = 3 };
    dealer->question->steps += STEPS_PER_NODE * (int64_t)dealer->nodes.count;
    int64_t *row = dealer->row;
    COPY_ITEMS(row, before, dealer->width);
    EACH (node, dealer->nodes)
        pass_dice_to(dealer, node, row);

    bool is_finished = true;
    EACH (term, dealer->terms) {
        const Node *node = &dealer->nodes.items[term->node];
        is_finished &= node->is_spent;
        if (node->showing == 0) continue;
        int64_t worth = worth_of_face(term->measure->worth, dealer->face);
        row[term->column] = take_in(term->measure->kind, row[term->column], worth, node->showing);
    }
    return is_finished;
}

static bool is_negligible(Dealer *dealer, double chance) {
    if (chance >= dealer->question->floor) return false;
    dealer->lost += chance;
    return true;
}

static void keep_row(Dealer *dealer, bool is_settled, double chance) {
    // A table that has outgrown the processor's cache is much slower to search.
    enum { STEPS_IN_CACHE = 20, ROWS_IN_CACHE = 50000, STEPS_BEYOND = 80 };
    Tabulator *rows = is_settled ? &dealer->settled : &dealer->next_rows;
    dealer->question->steps += rows->chances.count > ROWS_IN_CACHE ? STEPS_BEYOND : STEPS_IN_CACHE;
    tabulate(rows, dealer->row, chance);
}

static bool can_go_on(const Dealer *dealer) {
    enum { MOST_ROWS = 1000000, MOST_CHANCES = 20000000 };
    return dealer->chances_kept <= MOST_CHANCES &&
           dealer->question->steps <= dealer->question->most_steps &&
           dealer->next_rows.chances.count + dealer->settled.chances.count <= MOST_ROWS;
}

static void move_on(Dealer *dealer) {
    if (!can_go_on(dealer)) return;
    SWAP(dealer->rows, dealer->next_rows);
    tabulator_reset(&dealer->next_rows, dealer->width);
}

// ---- A face at a time ----

static void begin_dealing(Dealer *dealer, Node *node, Distribution die) {
    node->undealt = die;
    node->below = NEW_ARRAY(&dealer->arena, double, die.count);
    for (int face = 1; face < die.count; face++)
        node->below[face] = node->below[face - 1] + die.probabilities[face - 1];
}

static const double *chances_of_showing(Dealer *dealer, Node *node, int left) {
    if (!node->binomials[left]) {
        int face = node->undealt.count - 1;
        node->binomials[left] = NEW_ARRAY(&dealer->face_arena, double, left + 1);
        binomial(node->binomials[left], left, node->undealt.probabilities[face], node->below[face]);
        dealer->question->steps += left;
        dealer->chances_kept += left;
    }
    return node->binomials[left];
}

static double chance_of_at_least(const double *chances, int least, int most) {
    double total = 0;
    for (int count = least; count <= most; count++)
        total += chances[count];
    return total;
}

// Tries each number of dice for this one of `dealing`, and for those after it.
static void deal_to(Dealer *dealer, int which, const int64_t *row, double chance) {
    Node *node = &dealer->nodes.items[dealer->dealing.items[which]];
    bool is_last = which == dealer->dealing.count - 1;
    int left = (int)row[node->column];
    // On its last face, every die that is left must show.
    static const double ALL_SHOW[] = {1};
    int least = node->undealt.count == 1 ? left : 0;
    const double *chances = least == left ? ALL_SHOW : chances_of_showing(dealer, node, left);
    for (int showing = least; showing <= left && can_go_on(dealer); showing++) {
        double own = chance * chances[showing - least];
        if (chances[showing - least] == 0 || is_negligible(dealer, own)) continue;
        node->showing = showing;
        bool is_settled = make_row(dealer, row);
        // Once the dice that are kept have all been found, it is no matter how many more there are.
        if (is_settled && !dealer->cancels) {
            keep_row(dealer, true,
                     chance * chance_of_at_least(chances, showing - least, left - least));
            break;
        }
        if (is_last)
            keep_row(dealer, is_settled, own);
        else
            deal_to(dealer, which + 1, row, own);
    }
    node->showing = 0;
}

// Takes up the highest face that is still to come. False if there is none.
static bool choose_face(Dealer *dealer) {
    dealer->dealing.count = 0;
    for (int number = 0; number < dealer->nodes.count; number++) {
        const Distribution *undealt = &dealer->nodes.items[number].undealt;
        if (undealt->count == 0) continue;
        int64_t face = undealt->values[undealt->count - 1];
        if (dealer->dealing.count > 0 && face < dealer->face) continue;
        if (face != dealer->face) dealer->dealing.count = 0;
        dealer->face = face;
        PUSH(&dealer->arena, dealer->dealing, number);
    }
    return dealer->dealing.count > 0;
}

static void deal_by_faces(Dealer *dealer) {
    while (can_go_on(dealer) && choose_face(dealer)) {
        arena_reset(&dealer->face_arena);
        dealer->chances_kept = 0;
        EACH (number, dealer->dealing) {
            Node *node = &dealer->nodes.items[*number];
            node->binomials = NEW_ARRAY(&dealer->face_arena, double *, node->pool->count + 1);
        }
        for (int row = 0; row < dealer->rows.chances.count; row++)
            deal_to(dealer, 0, tabulated_row(&dealer->rows, row), dealer->rows.chances.items[row]);
        EACH (number, dealer->dealing)
            dealer->nodes.items[*number].undealt.count--;
        move_on(dealer);
    }
}

// ---- In any order ----

// The node's die, with one face to stand for each set of those that do the same to a fresh row.
static Distribution classes_of_face(Dealer *dealer, Node *node, const int64_t *first_row) {
    const Distribution *die = node->pool->die;
    Distribution classes = {.width = 1, .values = NEW_ARRAY(&dealer->arena, int64_t, die->count)};
    Tabulator *effects = &dealer->next_rows;
    node->showing = 1;
    for (int face = 0; face < die->count; face++) {
        dealer->face = die->values[face];
        make_row(dealer, first_row);
        int class = tabulate(effects, dealer->row, die->probabilities[face]);
        if (class == classes.count) classes.values[classes.count++] = dealer->face;
    }
    node->showing = 0;
    size_t bytes = sizeof(double) * (size_t)classes.count;
    classes.probabilities = arena_copy(&dealer->arena, effects->chances.items, bytes);
    tabulator_reset(effects, dealer->width);
    return classes;
}

static void deal_one_die(Dealer *dealer, Node *node, Distribution die) {
    node->showing = 1;
    for (int row = 0; row < dealer->rows.chances.count && can_go_on(dealer); row++) {
        for (int face = 0; face < die.count; face++) {
            dealer->face = die.values[face];
            double chance = dealer->rows.chances.items[row] * die.probabilities[face];
            if (is_negligible(dealer, chance)) continue;
            keep_row(dealer, make_row(dealer, tabulated_row(&dealer->rows, row)), chance);
        }
    }
    node->showing = 0;
    move_on(dealer);
}

static void deal_in_any_order(Dealer *dealer, Node *node, const int64_t *first_row) {
    enum { FEW_CLASSES = 3 };
    Distribution classes = classes_of_face(dealer, node, first_row);
    if (classes.count <= FEW_CLASSES) {
        begin_dealing(dealer, node, classes);
        deal_by_faces(dealer);
        return;
    }
    for (int die = 0; die < node->pool->count && can_go_on(dealer); die++)
        deal_one_die(dealer, node, classes);
}

// ---- From start to finish ----

static void deal(Dealer *dealer) {
    int64_t *first_row = NEW_ARRAY(&dealer->arena, int64_t, dealer->width);
    for (int column = 0; column < dealer->question->count; column++)
        first_row[column] = dealer->question->measures[column]->start;
    EACH (node, dealer->nodes) {
        if (node->pool->kind == POOL_DICE) first_row[node->column] = node->pool->count;
    }
    tabulator_reset(&dealer->rows, dealer->width);
    tabulator_reset(&dealer->next_rows, dealer->width);
    tabulator_reset(&dealer->settled, dealer->question->count);
    tabulate(&dealer->rows, first_row, 1);

    EACH (node, dealer->nodes) {
        if (node->pool->kind != POOL_DICE) continue;
        if (dealer->order_counts)
            begin_dealing(dealer, node, *node->pool->die);
        else if (can_go_on(dealer))
            deal_in_any_order(dealer, node, first_row);
    }
    deal_by_faces(dealer);
}

static Distribution read_settled(Arena *arena, const Dealer *dealer) {
    const Tabulator *settled = &dealer->settled;
    Distribution result = distribution_new(arena, settled->chances.count, settled->width);
    result.count = settled->chances.count;
    memcpy(result.values, settled->rows.bytes.items, (size_t)settled->rows.bytes.count);
    COPY_ITEMS(result.probabilities, settled->chances.items, result.count);
    result.cut_off = dealer->lost;
    return result;
}

Distribution pool_distribution(Arena *arena, PoolQuestion *question) {
    Dealer dealer = {
        .arena.memory = arena->memory, .face_arena.memory = arena->memory, .question = question};
    dealer.rows.arena = &dealer.arena;
    dealer.next_rows.arena = &dealer.arena;
    dealer.settled.arena = &dealer.arena;
    make_plan(&dealer);
    deal(&dealer);
    Distribution result = can_go_on(&dealer) ? read_settled(arena, &dealer) : (Distribution){0};
    key_set_release(&dealer.arena, &dealer.rows.rows);
    key_set_release(&dealer.arena, &dealer.next_rows.rows);
    key_set_release(&dealer.arena, &dealer.settled.rows);
    arena_release(&dealer.face_arena);
    arena_release(&dealer.arena);
    return result;
}
