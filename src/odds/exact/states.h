// The states that have been met, numbered as they are in the chain.
//
// Most are runs that are paused at a roll, and are known by their images. The rest are "sayings":
// some reports are made, and then the run goes on to another state. So no edge need carry anything
// but its chance.
#pragma once

#include "odds/chain/chain.h"
#include "program/collect.h"

// A list of reported outcomes is known by a number. This is the empty one's.
enum { NOTHING_SAID = 0 };

typedef struct {
    int state;
    int said;
} Saying;

typedef struct {
    Arena *arena;
    Chain chain;
    KeySet keys;
    KeySet shapes;           // The heads of images, which give their places and sizes.
    VEC(const Slot *) first; // By shape: the first image that had it,
    Ints sizes;              // and how many slots that has.
    KeySet lists;            // Each is a shorter list and one more outcome.
    VEC(Saying) sayings;
    VEC(uint8_t) packed; // Room to make a key in.
} States;

States states_new(Arena *arena);
static inline int count_states(const States *states) { return states->chain.states.count; }

// These add the state if it is new. The image must be canonical.
int state_of_image(States *states, const Slots *image);
int state_after_saying(States *states, int said, int then);

// False if the state is a saying or the end.
bool has_image(const States *states, int state);
// The state itself, or for a saying the one that it leads to.
int state_with_image(const States *states, int state);
void unpack_image(const States *states, int state, Slots *image);
int pc_of_state(const States *states, int state);

int said_with(States *states, int said, int outcome);
// Takes the last outcome from a list that is not empty.
int take_last_said(const States *states, int *said);
