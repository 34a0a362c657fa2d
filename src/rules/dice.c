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

// ---- One throw ----

bool dice_reroll_face(Dice dice, int64_t face) {
    return face <= MAX_REROLLED_FACE && dice.style & dice_reroll_style(face);
}

static int64_t rerolled_face_count(Dice dice) {
    assert(dice.sides >= 1);
    uint64_t faces = (uint64_t)dice.style >> DICE_REROLL_SHIFT;
    // A die whose sides are worked out may turn out to lack some of them.
    if (dice.sides < MAX_REROLLED_FACE) faces &= (UINT64_C(1) << dice.sides) - 1;
    return __builtin_popcountll(faces);
}

static bool throw_can_end_on(Dice dice, int64_t face) {
    return dice.style & DICE_REROLLS_ONCE || !dice_reroll_face(dice, face);
}

static int64_t ending_face_count(Dice dice) {
    return dice.style & DICE_REROLLS_ONCE ? dice.sides : dice.sides - rerolled_face_count(dice);
}

double dice_throw_chance(Dice dice, int64_t face) {
    if (!throw_can_end_on(dice, face)) return 0;
    double each = 1 / (double)ending_face_count(dice);
    if (!(dice.style & DICE_REROLLS_ONCE)) return each;
    double at_first = dice_reroll_face(dice, face) ? 0 : each;
    double chance_of_reroll = (double)rerolled_face_count(dice) * each;
    return at_first + chance_of_reroll * each;
}

int64_t dice_least_throw(Dice dice) {
    int64_t face = 1;
    while (!throw_can_end_on(dice, face))
        face++;
    return face;
}

int64_t dice_greatest_throw(Dice dice) {
    int64_t face = dice.sides;
    while (!throw_can_end_on(dice, face))
        face--;
    return face;
}

int64_t dice_successful_faces(Dice dice) {
    if (dice.style & DICE_COUNTS_LOW) return MIN(MAX(dice.amount, 0), dice.sides);
    int64_t misses = MIN(MAX(dice.amount, 1) - 1, dice.sides);
    return dice.sides - misses;
}

// ---- Dice that cannot be rolled ----

static const char *fault_in_rerolls(Dice dice) {
    if (!dice_reroll(dice)) return NULL;
    if (dice.style & DICE_FUDGE) return "Fudge dice cannot be rerolled\nTake the `r` away.";
    if (ending_face_count(dice) == 0)
        return "every face of this die is rerolled, so it would never stop\n"
               "Leave it a face to keep, or write `ro` to reroll just once.";
    if (dice_explode(dice) && dice_least_throw(dice) == dice.sides)
        return "every face of this die is rerolled or explodes, so it would never stop\n"
               "Leave it a face to keep, or write `ro` to reroll just once.";
    return NULL;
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
    } else if (fault_in_rerolls(dice)) {
        buffer_add(why, fault_in_rerolls(dice));
    } else if ((keeps(dice) || drops(dice)) && dice.amount < 0) {
        buffer_format(why, "cannot %s %" PRId64 " dice", keeps(dice) ? "keep" : "drop",
                      dice.amount);
    } else {
        return false;
    }
    return true;
}

// ---- Dice in words ----

static void write_pool(Buffer *buffer, Dice dice) {
    if (dice.count != 1) buffer_integer(buffer, dice.count);
    buffer_add(buffer, dice.style & DICE_FUDGE ? "dF" : "d");
    if (!(dice.style & DICE_FUDGE)) buffer_integer(buffer, dice.sides);
    if (dice_explode(dice)) buffer_add(buffer, "!");
}

// The faces from 1 up to this one are all rerolled.
static int64_t rerolled_from_one(Dice dice) {
    int64_t face = 0;
    while (dice_reroll_face(dice, face + 1))
        face++;
    return face;
}

static void write_rerolls(Buffer *buffer, Dice dice) {
    const char *mark = dice.style & DICE_REROLLS_ONCE ? "ro" : "r";
    int64_t low = rerolled_from_one(dice);
    if (low > 0) buffer_format(buffer, "%s%s%" PRId64, mark, low > 1 ? "<" : "", low);
    for (int64_t face = low + 1; face <= MAX_REROLLED_FACE; face++) {
        if (dice_reroll_face(dice, face)) buffer_format(buffer, "%s%" PRId64, mark, face);
    }
}

static void describe_rerolls(Buffer *buffer, Dice dice) {
    Strings faces = {0};
    int64_t low = rerolled_from_one(dice);
    if (low > 0)
        PUSH(buffer->arena, faces, low > 1 ? text_format(buffer->arena, "1-%" PRId64, low) : "1");
    for (int64_t face = low + 1; face <= MAX_REROLLED_FACE; face++) {
        if (dice_reroll_face(dice, face))
            PUSH(buffer->arena, faces, text_grouped(buffer->arena, face));
    }
    const char *how = dice.style & DICE_REROLLS_ONCE ? "once" : "until it is not";
    buffer_format(buffer, ", reroll each %s %s", text_list(buffer->arena, &faces, " or "), how);
}

void dice_write(Buffer *buffer, Dice dice) {
    static const char *const marks[] = {[DICE_SUM] = "",           [DICE_KEEP_HIGHEST] = "kh",
                                        [DICE_KEEP_LOWEST] = "kl", [DICE_DROP_HIGHEST] = "dh",
                                        [DICE_DROP_LOWEST] = "dl", [DICE_SUCCESSES] = ">=",
                                        [DICE_CHANCE] = "",        [DICE_FACES] = "[]"};
    write_pool(buffer, dice);
    if (dice_reroll(dice)) write_rerolls(buffer, dice);
    buffer_add(buffer, dice.style & DICE_COUNTS_LOW ? "<=" : marks[dice_kind(dice)]);
    if (keeps(dice) || drops(dice) || dice_kind(dice) == DICE_SUCCESSES)
        buffer_integer(buffer, dice.amount);
}

void dice_describe(Buffer *buffer, Dice dice) {
    DiceKind kind = dice_kind(dice);
    write_pool(buffer, dice);
    if (dice_reroll(dice)) describe_rerolls(buffer, dice);
    if (kind == DICE_SUCCESSES)
        buffer_format(buffer, ", count each %" PRId64 " or %s", dice.amount,
                      dice.style & DICE_COUNTS_LOW ? "less" : "more");
    if (kind == DICE_CHANCE) buffer_format(buffer, ", needs %" PRId64 " or less", dice.amount);
    if (!drops(dice) && (!keeps(dice) || dice.amount >= dice.count)) return;
    buffer_add(buffer, keeps(dice) ? ", keep the " : ", drop the ");
    buffer_add(buffer,
               kind == DICE_KEEP_HIGHEST || kind == DICE_DROP_HIGHEST ? "highest" : "lowest");
    if (dice.amount != 1) buffer_format(buffer, " %" PRId64, dice.amount);
}

// ---- Results ----

static int64_t worth_of(Dice dice, int64_t face) {
    if (dice_kind(dice) != DICE_SUCCESSES) return face;
    return dice.style & DICE_COUNTS_LOW ? face <= dice.amount : face >= dice.amount;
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
    for (int64_t i = first; i < first + kept; i++)
        result += worth_of(dice, faces[i]);
    return result;
}

Dice one_of_dice(Dice dice) {
    int64_t style = dice.style & ~(DICE_KIND_MASK | DICE_COUNTS_LOW);
    return (Dice){.style = style, .count = 1, .sides = dice.sides};
}

bool dice_can_show(Dice dice, int64_t face) {
    // An exploding die has no top, but the sum of a whole roll must fit.
    return dice_can_give(one_of_dice(dice), face) && face <= INT64_MAX / MAX_DICE;
}

// Dice that always reroll their top face have nothing to explode on.
static bool can_explode(Dice dice) {
    return dice_explode(dice) && throw_can_end_on(dice, dice.sides);
}

static void result_range(Dice dice, int64_t *least, int64_t *most) {
    if (dice_kind(dice) == DICE_SUCCESSES) {
        int64_t faces = dice_successful_faces(dice);
        *least = faces == dice.sides ? dice.count : 0;
        *most = faces > 0 ? dice.count : 0;
        return;
    }
    int64_t kept = dice_kind(dice) == DICE_FACES ? 1 : dice_kept(dice);
    int64_t offset = dice_lowest_face(dice) - 1;
    *least = kept * (offset + dice_least_throw(dice));
    *most = can_explode(dice) && kept > 0 ? INT64_MAX : kept * (offset + dice_greatest_throw(dice));
}

bool dice_can_give(Dice dice, int64_t result) {
    int64_t least;
    int64_t most;
    int64_t kept = dice_kept(dice);
    result_range(dice, &least, &most);
    if (result < least || result > most) return false;
    if (kept == 0 || dice_kind(dice) == DICE_SUCCESSES || dice.style & DICE_FUDGE) return true;
    if (!can_explode(dice)) return kept > 1 || throw_can_end_on(dice, result);

    // An exploding die's total is some number of top faces, and then one that it stops on. If there
    // is only one of those, as on a coin, that limits the total of several dice too.
    if (ending_face_count(dice) == 2) return (result - least) % dice.sides == 0;
    int64_t last_face = result % dice.sides;
    return kept > 1 || (last_face != 0 && throw_can_end_on(dice, last_face));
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
    bool skips_faces =
        ending_face_count(dice) < dice_greatest_throw(dice) - dice_least_throw(dice) + 1;
    if (skips_faces) buffer_add(buffer, ", but never a face that is rerolled");
}
