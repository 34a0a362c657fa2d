// What a roll is, and what its faces come to. Nothing here rolls: faces come from the caller.
#pragma once

#include "base/text.h"

typedef enum {
    DICE_SUM,
    DICE_KEEP_HIGHEST, // `amount` says how many, here and in the next three.
    DICE_KEEP_LOWEST,
    DICE_DROP_HIGHEST,
    DICE_DROP_LOWEST,
    DICE_SUCCESSES, // How many reach `amount`.
    DICE_CHANCE,    // One die, of which only "at most `amount`" matters.
    DICE_FACES,     // The faces themselves, highest first.
} DiceKind;

// A style is a DiceKind with these added.
enum { DICE_KIND_MASK = 7, DICE_EXPLODING = 8, DICE_FUDGE = 16 };

// It has no padding, so it can be a key.
typedef struct {
    int64_t style, count, sides, amount;
} Dice;

static inline DiceKind dice_kind(Dice dice) { return (DiceKind)(dice.style & DICE_KIND_MASK); }
static inline bool dice_explode(Dice dice) { return dice.style & DICE_EXPLODING; }
static inline int64_t dice_lowest_face(Dice dice) { return dice.style & DICE_FUDGE ? -1 : 1; }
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
bool dice_can_show(Dice dice, int64_t face);
bool dice_can_give(Dice dice, int64_t result);
// "1 to 20": the results that they can give, or for DICE_FACES the faces.
void dice_describe_range(Buffer *buffer, Dice dice);
