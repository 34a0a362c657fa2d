// Sums are convolved, kept dice are dealt out face by face, and only DICE_FACES lists multisets.
// Everything is done with + * and /, which round alike on every platform.
#include "rules/distribution.h"

#include <float.h>

// Far enough below the 1e-12 that exact odds may leave open that many such rolls still fit inside
// it.
static const double EXPLOSION_TAIL = 1e-18;
// Anything smaller is treated as impossible, before it turns into a slow denormal.
static const double NEGLIGIBLE = 1e-300;

// The probabilities of 0, 1, 2...
typedef struct {
    double *of;
    int count;
} Weights;

static Weights weights_new(Arena *arena, int64_t count) {
    return (Weights){NEW_ARRAY(arena, double, count), (int)count};
}

// How many times one die may be thrown, and the chance that it would go on.
static int throws(Dice dice, double *tail) {
    int count = 1;
    *tail = dice_explode(dice) ? 1.0 / (double)dice.sides : 0;
    for (; *tail * (double)dice.count > EXPLOSION_TAIL; count++)
        *tail /= (double)dice.sides;
    return count;
}

// One die, less its lowest face.
static Weights one_die(Arena *arena, Dice dice) {
    double tail;
    double each = 1;
    Weights die = weights_new(arena, dice.sides * throws(dice, &tail));
    for (int face = 0; face < die.count; face++) {
        if (face % dice.sides == 0) each /= (double)dice.sides;
        die.of[face] = dice_explode(dice) && (face + 1) % dice.sides == 0 ? 0 : each;
    }
    return die;
}

// Works outward from the likeliest count, so that nothing overflows.
static void binomial(double *chances, int trials, double hit, double miss) {
    int mode = MIN((int)((trials + 1) * (hit / (hit + miss))), trials);
    double total = chances[mode] = 1;
    for (int k = mode; k < trials; k++)
        total += chances[k + 1] = chances[k] * (trials - k) * hit / ((k + 1) * miss);
    for (int k = mode; k > 0; k--)
        total += chances[k - 1] = chances[k] * k * miss / ((trials - k + 1) * hit);
    for (int k = 0; k <= trials; k++)
        chances[k] /= total;
}

static void add_scaled(double *restrict to, const double *restrict from, int count, double scale) {
    for (int i = 0; i < count; i++)
        to[i] += from[i] * scale;
}

static Weights sum_of(Arena *arena, Weights die, int dice) {
    int64_t size = (int64_t)dice * (die.count - 1) + 1;
    Weights sum = weights_new(arena, size);
    Weights next = weights_new(arena, size);
    sum.of[0] = 1;
    for (int used = 1; used < size; used += die.count - 1) {
        CLEAR_ITEMS(next.of, used + die.count - 1);
        for (int face = 0; face < die.count; face++)
            add_scaled(next.of + face, sum.of, used, die.of[face]);
        for (int i = 0; i < used + die.count - 1; i++)
            sum.of[i] = next.of[i] < NEGLIGIBLE ? 0 : next.of[i];
    }
    return sum;
}

// Takes the faces from best to worst, asking how many of the dice not yet placed show each one. Row
// n of `placed` holds the sums of n dice, counted from the best face; once `kept` are placed, the
// others cannot matter.
static Weights kept_sum(Arena *arena, Weights die, int dice, int kept, bool highest) {
    int size = kept * (die.count - 1) + 1;
    Weights result = weights_new(arena, size);
    Weights worse = weights_new(arena, die.count + 1);
    double *placed = NEW_ARRAY(arena, double, (int64_t)kept *size);
    double *showing = NEW_ARRAY(arena, double, dice + 1);
    for (int rank = die.count - 1; rank >= 0; rank--)
        worse.of[rank] = worse.of[rank + 1] + die.of[highest ? die.count - 1 - rank : rank];
    placed[0] = 1;
    for (int rank = 0; rank < die.count; rank++) {
        double chance = die.of[highest ? die.count - 1 - rank : rank];
        for (int n = kept - 1; n >= 0 && chance > 0; n--) {
            double *row = placed + (int64_t)n * size;
            double enough = 0;
            int used = n * rank + 1;
            binomial(showing, dice - n, chance, worse.of[rank + 1]);
            for (int more = kept - n; more <= dice - n; more++)
                enough += showing[more];
            add_scaled(result.of + (int64_t)(kept - n) * rank, row, used, enough);
            for (int more = 1; n + more < kept; more++)
                add_scaled(row + (int64_t)more * (size + rank), row, used, showing[more]);
            for (int i = 0; i < used; i++)
                row[i] *= showing[0];
        }
    }
    for (int low = 0, high = size - 1; highest && low < high; low++, high--) {
        double swapped = result.of[low];
        result.of[low] = result.of[high];
        result.of[high] = swapped;
    }
    return result;
}

static double multiset_count(Dice dice) {
    double count = 1;
    for (int64_t i = 1; i <= dice.count && count < DBL_MAX / 1e12; i++)
        count = count * (double)(dice.sides - 1 + i) / (double)i;
    return count;
}

static Distribution distribution_new(Arena *arena, int room, int width) {
    return (Distribution){0, width, NEW_ARRAY(arena, int64_t, (int64_t)room * width),
                          NEW_ARRAY(arena, double, room), 0};
}

static Distribution multisets(Arena *arena, Dice dice) {
    int width = (int)dice.count;
    Distribution all = distribution_new(arena, (int)(multiset_count(dice) + 0.5), width);
    int64_t *faces = NEW_ARRAY(arena, int64_t, width);
    for (int i = 0; i < width; i++)
        faces[i] = 1;
    for (;;) {
        double chance = 1;
        for (int i = 0, run = 0; i < width; i++) {
            run = i > 0 && faces[i] == faces[i - 1] ? run + 1 : 1;
            chance *= (i + 1) / (run * (double)dice.sides);
        }
        COPY_ITEMS(all.values + (int64_t)all.count * width, faces, width);
        all.probabilities[all.count++] = chance;
        int raised = width - 1;
        while (raised > 0 && faces[raised] == faces[raised - 1])
            faces[raised--] = 1;
        if (++faces[raised] > dice.sides) return all;
    }
}

static Distribution from_weights(Arena *arena, Weights weights, int64_t lowest, int64_t stride) {
    Distribution possible = distribution_new(arena, weights.count, 1);
    for (int i = 0; i < weights.count; i++) {
        if (weights.of[i] < NEGLIGIBLE) continue;
        possible.values[possible.count] = lowest + i * stride;
        possible.probabilities[possible.count++] = weights.of[i];
    }
    return possible;
}

double distribution_cost(Dice dice) {
    double tail;
    double count = (double)dice.count;
    double kept = (double)dice_kept(dice);
    double faces = (double)dice.sides * throws(dice, &tail);
    switch (dice_kind(dice)) {
    case DICE_CHANCE: return 1;
    case DICE_SUCCESSES: return 20 * count;
    case DICE_FACES: return 10 * multiset_count(dice) * count;
    default:
        if (kept == count) return 20 * faces * count + faces * faces * count * (count - 1) / 2;
        return 10 * faces * kept * count + faces * faces * kept * (kept * kept - 1) / 12;
    }
}

Distribution dice_distribution(Arena *arena, Dice dice) {
    if (dice_kind(dice) == DICE_FACES) return multisets(arena, dice);
    Arena scratch = {.memory = arena->memory};
    int count = (int)dice.count;
    int kept = (int)dice_kept(dice);
    Distribution result;
    if (dice_kind(dice) == DICE_CHANCE) {
        double sides = (double)dice.sides;
        double hits = (double)dice.amount;
        result = from_weights(arena, (Weights){(double[]){hits / sides, (sides - hits) / sides}, 2},
                              1, dice.sides - 1);
    } else if (dice_kind(dice) == DICE_SUCCESSES) {
        int64_t misses = MIN(MAX(dice.amount, 1) - 1, dice.sides);
        Weights hits = weights_new(&scratch, count + 1);
        binomial(hits.of, count, (double)(dice.sides - misses), (double)misses);
        result = from_weights(arena, hits, 0, 1);
    } else if (kept == 0) {
        result = from_weights(arena, (Weights){(double[]){1}, 1}, 0, 1);
    } else {
        Weights die = one_die(&scratch, dice);
        Weights sum = kept == count ? sum_of(&scratch, die, count)
                                    : kept_sum(&scratch, die, count, kept, dice_keep_highest(dice));
        result = from_weights(arena, sum, kept * dice_lowest_face(dice), 1);
        throws(dice, &result.cut_off);
        result.cut_off *= count;
    }
    arena_release(&scratch);
    return result;
}
