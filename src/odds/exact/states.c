// Images that are paused at the same place mostly differ in only a few slots. So each is kept as
// its differences from the first of its shape, in as few bytes as they need. That is about a dozen
// for a battle, whose image has several hundred.
#include "odds/exact/states.h"

// A key starts with its shape's number from 1, or else with this.
enum { NO_SHAPE = 0 };

// ---- Numbers of any length: seven bits to a byte, and the top bit set in all but the last ----

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS, MOST_DIGITS = 10 };

static uint8_t *put_number(uint8_t *out, uint64_t number) {
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        *out++ = (uint8_t)(number | MORE_DIGITS);
    *out = (uint8_t)number;
    return out + 1;
}

static uint64_t take_number(const uint8_t **in) {
    uint64_t number = 0;
    for (int shift = 0;; shift += DIGIT_BITS) {
        uint8_t digit = *(*in)++;
        number |= (uint64_t)(digit % MORE_DIGITS) << shift;
        if (digit < MORE_DIGITS) return number;
    }
}

// The sign goes in the lowest bit, so that a small difference either way is a small number.
static uint64_t difference_of(Slot value, Slot usual) {
    uint64_t difference = (uint64_t)value - (uint64_t)usual;
    return difference << 1 ^ -(difference >> 63);
}

static Slot with_difference(Slot usual, uint64_t difference) {
    return (Slot)((uint64_t)usual + (difference >> 1 ^ -(difference & 1)));
}

// ---- Adding states ----

States states_new(Arena *arena) {
    States states = {arena, chain_new(arena)};
    static const uint8_t END_KEY[] = {NO_SHAPE};
    key_set_intern(arena, &states.keys, END_KEY, sizeof END_KEY);
    return states;
}

static int shape_of(States *states, const Slots *image) {
    int shape =
        key_set_intern(states->arena, &states->shapes, image->items, sizeof(Slot[IMAGE_HEADER]));
    if (shape == states->first.count) {
        size_t bytes = sizeof(Slot) * (size_t)image->count;
        PUSH(states->arena, states->first, arena_copy(states->arena, image->items, bytes));
        PUSH(states->arena, states->sizes, image->count);
    }
    return shape;
}

int state_of_image(States *states, const Slots *image) {
    int shape = shape_of(states, image);
    const Slot *usual = states->first.items[shape];
    int64_t most_bytes = (int64_t)image->count * 2 * MOST_DIGITS;
    RESERVE(states->arena, states->packed, (int)MIN(most_bytes, INT32_MAX));
    uint8_t *out = put_number(states->packed.items, (uint64_t)shape + 1);
    int previous = 0;
    for (int at = IMAGE_HEADER; at < image->count; at++) {
        if (image->items[at] == usual[at]) continue;
        out = put_number(out, (uint64_t)(at - previous));
        out = put_number(out, difference_of(image->items[at], usual[at]));
        previous = at;
    }
    int length = (int)(out - states->packed.items);
    int state = key_set_intern(states->arena, &states->keys, states->packed.items, length);
    if (state == count_states(states)) chain_add_state(&states->chain);
    return state;
}

int state_after_saying(States *states, int said, int then) {
    if (said == NOTHING_SAID) return then;
    uint8_t key[1 + 2 * MOST_DIGITS] = {NO_SHAPE};
    const uint8_t *end = put_number(put_number(key + 1, (uint64_t)said), (uint64_t)then);
    int state = key_set_intern(states->arena, &states->keys, key, (int)(end - key));
    if (state == count_states(states)) {
        chain_add_step(&states->chain, then);
        PUSH(states->arena, states->sayings, {state, said});
    }
    return state;
}

// ---- Reading them ----

bool has_image(const States *states, int state) {
    return *(const uint8_t *)key_set_key(&states->keys, state).bytes != NO_SHAPE;
}

int state_with_image(const States *states, int state) {
    return has_image(states, state) ? state : edges_of(&states->chain, state, 0).targets[0];
}

void unpack_image(const States *states, int state, Slots *image) {
    Key key = key_set_key(&states->keys, state);
    const uint8_t *in = key.bytes;
    const uint8_t *end = in + key.length;
    int shape = (int)take_number(&in) - 1;
    image->count = 0;
    APPEND(states->arena, *image, states->first.items[shape], states->sizes.items[shape]);
    for (int at = 0; in < end;) {
        at += (int)take_number(&in);
        image->items[at] = with_difference(image->items[at], take_number(&in));
    }
}

int pc_of_state(const States *states, int state) {
    const uint8_t *in = key_set_key(&states->keys, state).bytes;
    return image_pc(states->first.items[take_number(&in) - 1]);
}

// ---- What is said ----

typedef struct {
    int before, outcome;
} SaidList;

int said_with(States *states, int said, int outcome) {
    SaidList list = {said, outcome};
    return 1 + key_set_intern(states->arena, &states->lists, &list, sizeof list);
}

int take_last_said(const States *states, int *said) {
    const SaidList *list = key_set_key(&states->lists, *said - 1).bytes;
    *said = list->before;
    return list->outcome;
}
