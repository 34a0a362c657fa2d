// The one walk over a paused run, which serves both to collect its garbage and to give it a
// canonical form.
#pragma once

#include "program/program.h"

// Everything that a run is.
typedef struct {
    Heap heap;
    VEC(Slot) stack;
    int pc, base, depth;
} State;

typedef VEC(Slot) Slots;

// One of the calls in progress: where it has got to, and where its registers start.
typedef struct {
    int pc, base;
    int depth; // 0 for the top level.
} CallFrame;

static inline CallFrame innermost_frame(const State *state) {
    return (CallFrame){state->pc, state->base, state->depth};
}

// Moves out to the frame that called this one. False if there is none.
static inline bool to_caller(const Program *program, const State *state, CallFrame *frame) {
    if (frame->depth == 0) return false;
    frame->pc = (int)state->stack.items[frame->base - 1];
    frame->base -= program->code.items[frame->pc].b;
    frame->depth--;
    return true;
}

// These take the first slot of something in the heap.
static inline Layout layout_of(const Program *program, Slot header) {
    return program->layouts.items[(uint32_t)header >> HEADER_LAYOUT_SHIFT];
}
static inline int object_size(const Program *program, Slot header) {
    if (header & HEADER_RECORD) return 1 + layout_of(program, header).count;
    return buffer_slots((SlotKind)(header & HEADER_KIND), slot_high(header));
}

// Where the innermost frame's registers end.
static inline int frame_end(const Program *program, const State *state) {
    return state->base + (state->depth ? program->largest_frame : program->top_frame);
}
// Where the top level has got to.
int state_top_pc(const Program *program, const State *state);

// Compacts the heap, using `spare` as room to work in.
void state_collect(const Program *program, State *state, Slots *spare);
// The same, but it also clears whatever can no longer be read, and leaves no trace of how values
// were arrived at or shared. Two runs that then have the same image will do the same things.
void state_canonicalize(const Program *program, State *state, Slots *spare);

// An image is a flat copy of a state: two slots of places and sizes, the stack, and then the heap
// without its constants.
enum { IMAGE_PLACE, IMAGE_SIZES, IMAGE_HEADER };

void state_save(const Program *program, const State *state, Slots *image);
int image_pc(const Slot *image);
void state_restore(const Program *program, State *state, const Slot *image);
