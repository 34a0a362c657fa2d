// What a roll is, and what its faces come to. Nothing here rolls: faces come from the caller.
#pragma once

#include "base/text.h"

typedef enum {
    DICE_SUM,
    DICE_KEEP_HIGHEST, // `amount` says how many, here and in the next three.
    DICE_KEEP_LOWEST,
    DICE_DROP_HIGHEST,
    DICE_DROP_LOWEST,
    DICE_SUCCESSES, // How many reach `amount` or, with DICE_COUNTS_LOW, do not pass it.
    DICE_CHANCE,    // One die, of which only "at most `amount`" matters.
    DICE_FACES,     // The faces themselves, highest first.
} DiceKind;

// A style is a DiceKind with these added.
enum {
    DICE_KIND_MASK = 7,
    DICE_EXPLODING = 8,
    DICE_FUDGE = 16,
    DICE_COUNTS_LOW = 32,
    DICE_REROLLS_ONCE = 64, // Otherwise a die is rerolled for as long as it shows a face that is.
};

// Above those, a style has a bit for each face that is rerolled, up to MAX_REROLLED_FACE.
enum { DICE_REROLL_SHIFT = 8 };
static inline int64_t dice_reroll_style(int64_t face) {
    return INT64_C(1) << (DICE_REROLL_SHIFT + face - 1);
}

// It has no padding, so it can be a key.
typedef struct {
    int64_t style, count, sides, amount;
} Dice;

static inline DiceKind dice_kind(Dice dice) { return (DiceKind)(dice.style & DICE_KIND_MASK); }
static inline bool dice_explode(Dice dice) { return dice.style & DICE_EXPLODING; }
static inline int64_t dice_lowest_face(Dice dice) { return dice.style & DICE_FUDGE ? -1 : 1; }
static inline bool dice_reroll(Dice dice) { return dice.style >> DICE_REROLL_SHIFT != 0; }

// A "throw" is one die's, with any rerolls but without explosions. Its faces run from 1, even on a
// Fudge die.
bool dice_reroll_face(Dice dice, int64_t face);
double dice_throw_chance(Dice dice, int64_t face);
// The lowest and the highest face that a throw can end on.
int64_t dice_least_throw(Dice dice);
int64_t dice_greatest_throw(Dice dice);
// For DICE_SUCCESSES, how many of a die's faces count.
int64_t dice_successful_faces(Dice dice);

// Whether the result is a sum of faces, and not a count or a list of them.
static inline bool dice_give_a_total(Dice dice) {
    return dice_kind(dice) != DICE_SUCCESSES && dice_kind(dice) != DICE_FACES;
}
// How many dice count toward the result, and whether they are the highest.
int64_t dice_kept(Dice dice);
bool dice_keep_highest(Dice dice);

// Explains why the dice cannot be rolled, with the fix on a second line. False if they can.
bool dice_fault(Dice dice, Buffer *why);
// "4d10kh1"
void dice_write(Buffer *buffer, Dice dice);
// "4d10, keep the highest"
void dice_describe(Buffer *buffer, Dice dice);

// What one face for each die comes to. An exploding die's "face" is its total. It may reorder them:
// for DICE_FACES they end up highest first.
int64_t dice_result(Dice dice, int64_t *faces);
// One of the dice, by itself.
Dice one_of_dice(Dice dice);
bool dice_can_show(Dice dice, int64_t face);
// Where rerolls leave a gap among the faces, it may pass a total of several dice that they cannot
// make.
bool dice_can_give(Dice dice, int64_t result);
// "1 to 20": the results that they can give, or for DICE_FACES the faces.
void dice_describe_range(Buffer *buffer, Dice dice);
