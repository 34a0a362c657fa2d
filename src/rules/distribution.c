// Sums are convolved, kept dice are dealt out face by face, and only DICE_FACES lists multisets.
// Everything is done with + * and /, which round alike on every platform.
#include "rules/distribution.h"

#include <float.h>

// Far enough below the 1e-12 that exact odds may leave open that many such rolls still fit inside
// it.
static const double EXPLOSION_TAIL = 1e-18;

// The probabilities of 0, 1, 2...
typedef struct {
    double *of;
    int count;
} Weights;

static Weights weights_new(Arena *arena, int64_t count) {
    return (Weights){NEW_ARRAY(arena, double, count), (int)count};
}

// An exploding die could go on for ever, so it is followed only until that is too unlikely to
// matter.
typedef struct {
    int throws;  // The most times that one die is thrown.
    double tail; // The chance that it would be thrown again after those.
} Depth;

static Depth depth_of(Dice dice) {
    double explodes = dice_explode(dice) ? dice_throw_chance(dice, dice.sides) : 0;
    Depth depth = {.throws = 1, .tail = explodes};
    while (depth.tail * (double)dice.count > EXPLOSION_TAIL) {
        depth.tail *= explodes;
        depth.throws++;
    }
    return depth;
}

// One die, less its lowest face. An exploding die never stops on its top face, and reaches each
// further set of totals only by throwing that.
static Weights one_die(Arena *arena, Dice dice) {
    Weights die = weights_new(arena, dice.sides * depth_of(dice).throws);
    double gets_here = 1;
    for (int total = 0; total < die.count; total++) {
        int64_t face = total % dice.sides + 1;
        double chance = gets_here * dice_throw_chance(dice, face);
        bool goes_on = dice_explode(dice) && face == dice.sides;
        if (goes_on)
            gets_here = chance;
        else
            die.of[total] = chance;
    }
    return die;
}

// Each count's chance is a simple ratio of its neighbour's. Starting from 1 at the likeliest count,
// and scaling at the end, means that nothing overflows.
void binomial(double *chances, int trials, double hit, double miss) {
    int likeliest = MIN((int)((trials + 1) * (hit / (hit + miss))), trials);
    chances[likeliest] = 1;
    double total = 1;
    for (int k = likeliest; k < trials; k++) {
        chances[k + 1] = chances[k] * (trials - k) * hit / ((k + 1) * miss);
        total += chances[k + 1];
    }
    for (int k = likeliest; k > 0; k--) {
        chances[k - 1] = chances[k] * k * miss / ((trials - k + 1) * hit);
        total += chances[k - 1];
    }
    for (int k = 0; k <= trials; k++)
        chances[k] /= total;
}

static void add_scaled(double *restrict to, const double *restrict from, int count, double scale) {
    for (int i = 0; i < count; i++)
        to[i] += from[i] * scale;
}

// Adds one die at a time to the sum so far, which has `used` possible values.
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
            sum.of[i] = next.of[i] < LEAST_CHANCE ? 0 : next.of[i];
    }
    return sum;
}

static Weights reversed(Arena *arena, Weights weights) {
    Weights result = weights_new(arena, weights.count);
    for (int i = 0; i < weights.count; i++)
        result.of[i] = weights.of[weights.count - 1 - i];
    return result;
}

// The sum of the lowest `kept` dice, without listing the ways in which they can fall.
//
// The faces are taken from the lowest up. At each, some dice are already placed on lower faces, and
// all the others show this face or a higher one. So the number of them that show this face is
// binomial. If that brings the dice placed up to `kept`, the sum is settled, whatever the rest
// show. Otherwise it is carried on to the next face. Row n of `placed` has the chance of each sum
// with just n dice placed.
static Weights sum_of_lowest(Arena *arena, Weights die, int dice, int kept) {
    int size = kept * (die.count - 1) + 1;
    Weights result = weights_new(arena, size);
    int64_t cells = (int64_t)kept * size;
    double *placed = NEW_ARRAY(arena, double, cells);
    double *showing = NEW_ARRAY(arena, double, dice + 1);
    Weights at_least = weights_new(arena, die.count + 1);
    for (int face = die.count - 1; face >= 0; face--)
        at_least.of[face] = at_least.of[face + 1] + die.of[face];

    placed[0] = 1;
    for (int face = 0; face < die.count; face++) {
        if (die.of[face] == 0) continue;
        // A row adds only to later rows, so going backward none is used twice for one face.
        for (int n = kept - 1; n >= 0; n--) {
            double *row = placed + (int64_t)n * size;
            int used = n * face + 1;
            int wanted = kept - n;
            binomial(showing, dice - n, die.of[face], at_least.of[face + 1]);

            double enough = 0;
            for (int more = wanted; more <= dice - n; more++)
                enough += showing[more];
            add_scaled(result.of + (int64_t)wanted * face, row, used, enough);

            for (int more = 1; more < wanted; more++) {
                double *later_row = row + (int64_t)more * size;
                add_scaled(later_row + (int64_t)more * face, row, used, showing[more]);
            }
            for (int i = 0; i < used; i++)
                row[i] *= showing[0];
        }
    }
    return result;
}

static Weights sum_of_kept(Arena *arena, Dice dice) {
    int count = (int)dice.count;
    int kept = (int)dice_kept(dice);
    Weights die = one_die(arena, dice);
    if (kept == count) return sum_of(arena, die, count);
    if (!dice_keep_highest(dice)) return sum_of_lowest(arena, die, count, kept);
    // The highest of some dice are the lowest of the same dice numbered backward.
    return reversed(arena, sum_of_lowest(arena, reversed(arena, die), count, kept));
}

double multiset_count(Dice dice) {
    double count = 1;
    for (int64_t i = 1; i <= dice.count && count < DBL_MAX / 1e12; i++)
        count = count * (double)(dice.sides - 1 + i) / (double)i;
    return count;
}

Distribution distribution_new(Arena *arena, int room, int width) {
    return (Distribution){0, width, NEW_ARRAY(arena, int64_t, (int64_t)room * width),
                          NEW_ARRAY(arena, double, room), 0};
}

// The orders in which these faces can fall, times the chance of one order. That is n! over the
// factorial of each run of equal faces, over sides to the n, and it is built up a die at a time.
static double chance_of_faces(const int64_t *faces, int count, int64_t sides) {
    double chance = 1;
    int run = 0;
    for (int i = 0; i < count; i++) {
        bool repeats = i > 0 && faces[i] == faces[i - 1];
        run = repeats ? run + 1 : 1;
        chance *= (i + 1) / (run * (double)sides);
    }
    return chance;
}

// Counts up like an odometer whose wheels never pass the one before. False after the last.
static bool next_faces(int64_t *faces, int count, int64_t sides) {
    int raised = count - 1;
    while (raised > 0 && faces[raised] == faces[raised - 1])
        faces[raised--] = 1;
    faces[raised]++;
    return faces[raised] <= sides;
}

// Every way that the dice can fall, each with its highest face first.
static Distribution multisets(Arena *arena, Dice dice) {
    int width = (int)dice.count;
    Distribution all = distribution_new(arena, (int)(multiset_count(dice) + 0.5), width);
    int64_t *faces = NEW_ARRAY(arena, int64_t, width);
    for (int i = 0; i < width; i++)
        faces[i] = 1;
    do {
        COPY_ITEMS(all.values + (int64_t)all.count * width, faces, width);
        all.probabilities[all.count++] = chance_of_faces(faces, width, dice.sides);
    } while (next_faces(faces, width, dice.sides));
    return all;
}

static Distribution from_weights(Arena *arena, Weights weights, int64_t lowest, int64_t stride) {
    Distribution possible = distribution_new(arena, weights.count, 1);
    for (int i = 0; i < weights.count; i++) {
        if (weights.of[i] < LEAST_CHANCE) continue;
        possible.values[possible.count] = lowest + i * stride;
        possible.probabilities[possible.count++] = weights.of[i];
    }
    return possible;
}

double distribution_cost(Dice dice) {
    double count = (double)dice.count;
    double kept = (double)dice_kept(dice);
    double faces = (double)dice.sides * depth_of(dice).throws;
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
        // Only hit or miss matters, so the lowest and the highest face stand for the two.
        double sides = (double)dice.sides;
        double hits = (double)dice.amount;
        result = from_weights(arena, (Weights){(double[]){hits / sides, (sides - hits) / sides}, 2},
                              1, dice.sides - 1);
    } else if (dice_kind(dice) == DICE_SUCCESSES) {
        int64_t faces = dice_successful_faces(dice);
        Weights hits = weights_new(&scratch, count + 1);
        binomial(hits.of, count, (double)faces, (double)(dice.sides - faces));
        result = from_weights(arena, hits, 0, 1);
    } else if (kept == 0) {
        result = from_weights(arena, (Weights){(double[]){1}, 1}, 0, 1);
    } else {
        result = from_weights(arena, sum_of_kept(&scratch, dice), kept * dice_lowest_face(dice), 1);
        result.cut_off = depth_of(dice).tail * count;
    }
    arena_release(&scratch);
    return result;
}
