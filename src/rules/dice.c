#include "rules/dice.h"

#include "base/limits.h"

#include <inttypes.h>
#include <stdlib.h>

static bool keeps(Dice dice) {
    return dice_kind(dice) == DICE_KEEP_HIGHEST || dice_kind(dice) == DICE_KEEP_LOWEST;
}
static bool drops(Dice dice) {
    return dice_kind(dice) == DICE_DROP_HIGHEST || dice_kind(dice) == DICE_DROP_LOWEST;
}

int64_t dice_kept(Dice dice) {
    if (keeps(dice)) return MIN(dice.amount, dice.count);
    return drops(dice) ? MAX(dice.count - dice.amount, 0) : dice.count;
}

bool dice_keep_highest(Dice dice) {
    return dice_kind(dice) == DICE_KEEP_HIGHEST || dice_kind(dice) == DICE_DROP_LOWEST;
}

bool dice_fault(Dice dice, Buffer *why) {
    if (dice.count < 0) {
        buffer_format(why,
                      "cannot roll %" PRId64
                      " dice\nKeep the count at 0 or more, as in `(max(n, 0))d6`.",
                      dice.count);
    } else if (dice.count > MAX_DICE) {
        buffer_format(why, "cannot roll %" PRId64 " dice: the limit is %d in one roll", dice.count,
                      MAX_DICE);
    } else if (dice.sides < 1) {
        buffer_format(why, "a die cannot have %" PRId64 " sides\nGive it at least 1.", dice.sides);
    } else if (dice.sides > MAX_SIDES) {
        buffer_format(why, "a die cannot have %" PRId64 " sides: the limit is %d", dice.sides,
                      MAX_SIDES);
    } else if (dice_explode(dice) && dice.sides == 1) {
        buffer_add(
            why,
            "a one-sided die would explode for ever\nGive it more sides, or take the `!` away.");
    } else if (dice_explode(dice) && dice.style & DICE_FUDGE) {
        buffer_add(why, "Fudge dice cannot explode\nTake the `!` away.");
    } else if ((keeps(dice) || drops(dice)) && dice.amount < 0) {
        buffer_format(why, "cannot %s %" PRId64 " dice", keeps(dice) ? "keep" : "drop",
                      dice.amount);
    } else {
        return false;
    }
    return true;
}

static void write_pool(Buffer *buffer, Dice dice) {
    if (dice.count != 1) buffer_integer(buffer, dice.count);
    buffer_add(buffer, dice.style & DICE_FUDGE ? "dF" : "d");
    if (!(dice.style & DICE_FUDGE)) buffer_integer(buffer, dice.sides);
    if (dice_explode(dice)) buffer_add(buffer, "!");
}

void dice_write(Buffer *buffer, Dice dice) {
    static const char *const marks[] = {[DICE_SUM] = "",           [DICE_KEEP_HIGHEST] = "kh",
                                        [DICE_KEEP_LOWEST] = "kl", [DICE_DROP_HIGHEST] = "dh",
                                        [DICE_DROP_LOWEST] = "dl", [DICE_SUCCESSES] = ">=",
                                        [DICE_CHANCE] = "",        [DICE_FACES] = "[]"};
    write_pool(buffer, dice);
    buffer_add(buffer, marks[dice_kind(dice)]);
    if (keeps(dice) || drops(dice) || dice_kind(dice) == DICE_SUCCESSES)
        buffer_integer(buffer, dice.amount);
}

void dice_describe(Buffer *buffer, Dice dice) {
    DiceKind kind = dice_kind(dice);
    write_pool(buffer, dice);
    if (kind == DICE_SUCCESSES)
        buffer_format(buffer, ", count each %" PRId64 " or more", dice.amount);
    if (kind == DICE_CHANCE) buffer_format(buffer, ", needs %" PRId64 " or less", dice.amount);
    if (!drops(dice) && (!keeps(dice) || dice.amount >= dice.count)) return;
    buffer_add(buffer, keeps(dice) ? ", keep the " : ", drop the ");
    buffer_add(buffer,
               kind == DICE_KEEP_HIGHEST || kind == DICE_DROP_HIGHEST ? "highest" : "lowest");
    if (dice.amount != 1) buffer_format(buffer, " %" PRId64, dice.amount);
}

static int highest_first(const void *a, const void *b) {
    return ORDER(*(const int64_t *)b, *(const int64_t *)a);
}

int64_t dice_result(Dice dice, int64_t *faces) {
    int64_t kept = dice_kept(dice);
    int64_t first = 0;
    int64_t result = 0;
    if (kept < dice.count || dice_kind(dice) == DICE_FACES) {
        qsort(faces, (size_t)dice.count, sizeof *faces, highest_first);
        if (!dice_keep_highest(dice)) first = dice.count - kept;
    }
    for (int64_t i = first; i < first + kept; i++) {
        result += dice_kind(dice) == DICE_SUCCESSES ? faces[i] >= dice.amount : faces[i];
    }
    return result;
}

bool dice_can_show(Dice dice, int64_t face) {
    Dice one_die = {.style = dice.style & ~DICE_KIND_MASK, .count = 1, .sides = dice.sides};
    // An exploding die has no top, but the sum of a whole roll must fit.
    return dice_can_give(one_die, face) && face <= INT64_MAX / MAX_DICE;
}

static void result_range(Dice dice, int64_t *least, int64_t *most) {
    int64_t kept = dice_kind(dice) == DICE_FACES ? 1 : dice_kept(dice);
    *least = kept * dice_lowest_face(dice);
    *most = dice_explode(dice) && kept > 0 ? INT64_MAX : *least + kept * (dice.sides - 1);
    if (dice_kind(dice) != DICE_SUCCESSES) return;
    *least = dice.amount <= 1 ? dice.count : 0;
    *most = dice.amount <= dice.sides ? dice.count : 0;
}

bool dice_can_give(Dice dice, int64_t result) {
    int64_t least;
    int64_t most;
    int64_t kept = dice_kept(dice);
    result_range(dice, &least, &most);
    if (result < least || result > most) return false;
    if (!dice_explode(dice) || kept == 0) return true;
    // An exploding die never stops on its top face, so one die skips the multiples, and coins are
    // all odd.
    if (dice.sides == 2) return (result - kept) % 2 == 0;
    return kept > 1 || result % dice.sides != 0;
}

void dice_describe_range(Buffer *buffer, Dice dice) {
    int64_t least;
    int64_t most;
    result_range(dice, &least, &most);
    if (least == most)
        buffer_format(buffer, "only %" PRId64, least);
    else if (most == INT64_MAX)
        buffer_format(buffer, "%" PRId64 " or more, and no die stops on a %" PRId64, least,
                      dice.sides);
    else
        buffer_format(buffer, "%" PRId64 " to %" PRId64, least, most);
}
