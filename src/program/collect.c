// Cheney's copying collection. Whatever the globals and the live registers refer to is copied to a
// new space. Then that space is scanned from its start, copying whatever it refers to in turn,
// until the scan catches up. Nothing recurses, and garbage is never looked at.
//
// Objects land in the order in which they are met, whatever order they were made in. So the same
// walk gives a canonical form, if it also drops everything else that a run's history leaves behind:
// dead registers, fields that cannot be read again, spare room, sharing, and unreduced fractions.
#include "program/collect.h"

typedef struct {
    const Program *program;
    Heap *heap;
    Slots *to; // The new space.
    int start; // Where it will go. Constants and globals lie below this, and stay put.
    bool canonical;
    int earliest_reach; // What the top level cannot read from there on is cleared.
} Walk;

// ---- Moving one object ----

static int take(Walk *walk, int slots) {
    RESERVE(walk->heap->arena, *walk->to, walk->to->count + slots);
    walk->to->count += slots;
    return walk->to->count - slots;
}

static int move_record(Walk *walk, const Slot *record) {
    int size = 1 + layout_of(walk->program, record[0]).count;
    int at = take(walk, size);
    for (int i = 0; i < size; i++)
        walk->to->items[at + i] = record[i];
    return at;
}

// `count` is the length of the list that refers to it, which may be less than is in use.
static int move_buffer(Walk *walk, const Slot *buffer, int count) {
    SlotKind kind = (SlotKind)(buffer[0] & HEADER_KIND);
    Slot header = walk->canonical ? slot_pair(count, (int)kind | HEADER_SHARED) : buffer[0];
    int used = walk->canonical ? count : (int)buffer[1];
    int size = buffer_slots(kind, slot_high(header));
    int at = take(walk, size);
    Slot *moved = walk->to->items + at;
    moved[size - 1] = 0; // A text may not fill its last slot.
    moved[0] = header;
    moved[1] = used;
    size_t item_size = kind == SLOT_BYTE ? 1 : sizeof(Slot);
    memcpy(moved + BUFFER_HEADER, buffer + BUFFER_HEADER, (size_t)used * item_size);
    return at;
}

// Gives the offset that the object will have.
static int move(Walk *walk, int offset, int count) {
    if (offset < walk->start) return offset;
    Slot *header = walk->heap->items + offset;
    if (*header & HEADER_MOVED) return slot_high(*header);
    bool is_record = *header & HEADER_RECORD;
    int at = is_record ? move_record(walk, header) : move_buffer(walk, header, count);
    // Lists are values, so a canonical form gives each owner its own, and leaves no forwarding
    // note.
    if (is_record || !walk->canonical) *header = slot_pair(walk->start + at, HEADER_MOVED);
    return walk->start + at;
}

// ---- Visiting slots. Each of these gives or stores a slot's new value. ----

static inline Slot visit(Walk *walk, SlotKind kind, Slot slot) {
    enum { BOX_ITEMS = 2, IS_BOXED = 1 };
    if (kind == SLOT_PLAIN) return slot;
    if (kind == SLOT_REFERENCE) {
        int count = list_count(slot);
        return slot_pair(count, move(walk, slot_offset(slot), count));
    }
    if (number_is_boxed(slot)) return slot_pair(move(walk, slot_high(slot), BOX_ITEMS), IS_BOXED);
    return walk->canonical ? number_pack(fraction_reduce(number_of(walk->heap, slot))) : slot;
}

static inline Slot visit_stored(Walk *walk, const SlotInfo *info, Slot slot) {
    bool can_be_read = info->last_read >= walk->earliest_reach;
    return can_be_read ? visit(walk, info->kind, slot) : 0;
}

static void clear_dead(const Walk *walk, Slot *registers, int first, int end) {
    if (!walk->canonical) return;
    for (int reg = first; reg < end; reg++)
        registers[reg] = 0;
}

// The live registers are listed in order, so the dead ones are the gaps between them.
static void visit_frame(Walk *walk, Slot *registers, int size, int pc) {
    const Place *place = &walk->program->places.items[pc];
    int next = 0;
    for (int i = 0; i < place->live_count; i++) {
        LiveRegister live = walk->program->live.items[place->first_live + i];
        clear_dead(walk, registers, next, live.reg);
        registers[live.reg] = visit(walk, live.kind, registers[live.reg]);
        next = live.reg + 1;
    }
    clear_dead(walk, registers, next, size);
}

// In these two a visit can move the new space, so each slot's address is found afresh after it.

static void scan_record(Walk *walk, int at) {
    Layout layout = layout_of(walk->program, walk->to->items[at]);
    for (int i = 0; i < layout.count; i++) {
        int place = at + 1 + i;
        Slot field = visit_stored(walk, &layout.items[i], walk->to->items[place]);
        walk->to->items[place] = field;
    }
}

static void scan_buffer(Walk *walk, int at) {
    SlotKind kind = (SlotKind)(walk->to->items[at] & HEADER_KIND);
    if (kind == SLOT_PLAIN || kind == SLOT_BYTE || kind == map_kind(SLOT_PLAIN, SLOT_PLAIN)) return;
    int used = (int)walk->to->items[at + 1];
    int stride = kind == SLOT_HELD ? HELD_SLOTS : 1;
    for (int i = 0; i < used; i += stride) {
        int place = at + BUFFER_HEADER + i;
        Slot item = visit(walk, kind_of_item(kind, i), walk->to->items[place]);
        walk->to->items[place] = item;
    }
}

// ---- The whole run ----

static void visit_roots(Walk *walk, State *state) {
    const Program *program = walk->program;
    Slot *globals = state->heap.items + program->constants.count;
    for (int i = 0; i < program->globals.count; i++)
        globals[i] = visit_stored(walk, &program->globals.items[i], globals[i]);

    CallFrame frame = innermost_frame(state);
    int end = frame_end(program, state);
    do {
        visit_frame(walk, state->stack.items + frame.base, end - frame.base, frame.pc);
        end = frame.base - 1; // The slot between two frames holds the place of the call.
    } while (to_caller(program, state, &frame));
}

static void walk_state(Walk *walk, State *state) {
    walk->to->count = 0;
    visit_roots(walk, state);
    for (int at = 0; at < walk->to->count;) {
        Slot header = walk->to->items[at];
        if (header & HEADER_RECORD)
            scan_record(walk, at);
        else
            scan_buffer(walk, at);
        at += object_size(walk->program, header);
    }
    state->heap.count = walk->start;
    heap_take(&state->heap, walk->to->count);
    COPY_ITEMS(state->heap.items + walk->start, walk->to->items, walk->to->count);
}

int state_top_pc(const Program *program, const State *state) {
    CallFrame frame = innermost_frame(state);
    while (frame.depth > 0)
        to_caller(program, state, &frame);
    return frame.pc;
}

void state_collect(const Program *program, State *state, Slots *spare) {
    Walk walk = {program, &state->heap, spare, program_heap_start(program), .earliest_reach = -1};
    walk_state(&walk, state);
}

void state_canonicalize(const Program *program, State *state, Slots *spare) {
    const Place *place = &program->places.items[state_top_pc(program, state)];
    Walk walk = {program,
                 &state->heap,
                 spare,
                 program_heap_start(program),
                 .canonical = true,
                 .earliest_reach = place->earliest_reach};
    walk_state(&walk, state);
}

// ---- Images ----

static int stack_size(const Program *program, const State *state) {
    return frame_end(program, state) - program_first_base(program);
}

void state_save(const Program *program, const State *state, Slots *image) {
    int stack = stack_size(program, state);
    int heap = state->heap.count - program->constants.count;
    RESERVE(state->heap.arena, *image, IMAGE_HEADER + stack + heap);
    image->count = IMAGE_HEADER + stack + heap;
    image->items[IMAGE_PLACE] = slot_pair(state->pc, state->base);
    image->items[IMAGE_SIZES] = slot_pair(state->depth, heap);
    COPY_ITEMS(image->items + IMAGE_HEADER, state->stack.items + program_first_base(program),
               stack);
    COPY_ITEMS(image->items + IMAGE_HEADER + stack, state->heap.items + program->constants.count,
               heap);
}

int image_pc(const Slot *image) { return slot_high(image[IMAGE_PLACE]); }

void state_restore(const Program *program, State *state, const Slot *image) {
    state->pc = image_pc(image);
    state->base = slot_offset(image[IMAGE_PLACE]);
    state->depth = slot_high(image[IMAGE_SIZES]);
    int heap = slot_offset(image[IMAGE_SIZES]);
    int stack = stack_size(program, state);
    RESERVE(state->heap.arena, state->stack, program_first_base(program) + stack);
    COPY_ITEMS(state->stack.items + program_first_base(program), image + IMAGE_HEADER, stack);
    state->heap.count = program->constants.count;
    heap_take(&state->heap, heap);
    COPY_ITEMS(state->heap.items + program->constants.count, image + IMAGE_HEADER + stack, heap);
}
