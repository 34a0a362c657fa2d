#include "run/random.h"

// Threefry needs only additions and rotations, so it is the same everywhere, WebAssembly included.
#ifdef __wasm__
#define __x86_64__ 1 // NOLINT: Random123 refuses any processor that it has not heard of.
#define R123_USE_SSE 0
#define R123_USE_ASM_GNU 0
#define R123_USE_MULHILO64_ASM 0
#define R123_USE_X86INTRIN_H 0
#endif
#include <Random123/threefry.h>

// Random123's authors find twelve enough to pass BigCrush.
enum { ROUNDS = 13 };

static void refill(QuickRolls *quick) {
    Random *random = (Random *)quick;
    threefry4x64_ctr_t words =
        threefry4x64_R(ROUNDS, (threefry4x64_ctr_t){{random->block++, random->stream}},
                       (threefry4x64_key_t){{random->seed}});
    memcpy(quick->words, words.v, sizeof quick->words);
    quick->words_left = QUICK_WORDS;
}

void random_start(Random *random, uint64_t seed, uint64_t stream) {
    random->quick.refill = refill;
    random->quick.words_left = 0;
    random->seed = seed;
    random->stream = stream;
    random->block = 0;
}

// Multiplies, and throws away the few words that would favour low faces.
static int64_t throw_die(Random *random, uint64_t sides) {
    for (;;) {
        unsigned __int128 spread = (unsigned __int128)quick_word(&random->quick) * sides;
        if ((uint64_t)spread >= sides || (uint64_t)spread >= -sides % sides)
            return (int64_t)(spread >> 64) + 1;
    }
}

static int64_t throw_with_rerolls(Random *random, Dice dice) {
    int64_t face = throw_die(random, (uint64_t)dice.sides);
    while (dice_reroll(dice) && dice_reroll_face(dice, face)) {
        face = throw_die(random, (uint64_t)dice.sides);
        if (dice.style & DICE_REROLLS_ONCE) break;
    }
    return face;
}

void random_faces(Random *random, Dice dice, int64_t *faces) {
    for (int64_t i = 0; i < dice.count; i++) {
        int64_t face;
        faces[i] = dice_lowest_face(dice) - 1;
        do {
            face = throw_with_rerolls(random, dice);
            faces[i] += face;
        } while (dice_explode(dice) && face == dice.sides);
    }
}
