// A breadth-first copy, so objects are numbered in the order met and nothing recurses.
#include "program/collect.h"

typedef struct {
    const Program *program;
    Heap *heap;
    Slots *to;
    int start; // Constants and globals lie below this, and stay put.
    bool canonical;
    int earliest_reach; // What the top level cannot read from there on is cleared.
} Walk;

static int take(Walk *walk, int slots) {
    RESERVE(walk->heap->arena, *walk->to, walk->to->count + slots);
    walk->to->count += slots;
    return walk->to->count - slots;
}

static int move_record(Walk *walk, const Slot *record) {
    int size = 1 + walk->program->layouts.items[slot_high(record[0])].count, at = take(walk, size);
    for (int i = 0; i < size; i++) walk->to->items[at + i] = record[i];
    return at;
}

static int move_buffer(Walk *walk, const Slot *buffer, int count) {
    SlotKind kind = (SlotKind)(buffer[0] & HEADER_KIND);
    int used = walk->canonical ? count : (int)buffer[1], capacity = walk->canonical ? count : slot_high(buffer[0]);
    int size = buffer_slots(kind, capacity), at = take(walk, size);
    Slot *moved = walk->to->items + at;
    moved[size - 1] = 0;
    moved[0] = walk->canonical ? slot_pair(count, (int)kind | HEADER_SHARED) : buffer[0];
    moved[1] = used;
    memcpy(moved + BUFFER_HEADER, buffer + BUFFER_HEADER, (size_t)used * (kind == SLOT_BYTE ? 1 : sizeof(Slot)));
    return at;
}

static int move(Walk *walk, int offset, int count) {
    if (offset < walk->start) return offset;
    Slot *header = walk->heap->items + offset;
    if (*header & HEADER_MOVED) return slot_high(*header);
    bool record = *header & HEADER_RECORD;
    int moved = walk->start + (record ? move_record(walk, header) : move_buffer(walk, header, count));
    // Lists are values, so a canonical form gives each owner its own.
    if (record || !walk->canonical) *header = slot_pair(moved, HEADER_MOVED);
    return moved;
}

static inline Slot visit(Walk *walk, SlotKind kind, Slot slot) {
    if (kind == SLOT_PLAIN) return slot;
    if (kind == SLOT_REFERENCE) return slot_pair(list_count(slot), move(walk, slot_offset(slot), list_count(slot)));
    if (number_is_boxed(slot)) return slot_pair(move(walk, slot_high(slot), 2), 1);
    return walk->canonical ? number_pack(fraction_reduce(number_of(walk->heap, slot))) : slot;
}

static inline Slot visit_stored(Walk *walk, const SlotInfo *info, Slot slot) {
    return info->last_read < walk->earliest_reach ? 0 : visit(walk, info->kind, slot);
}

// The registers are in order.
static void visit_frame(Walk *walk, Slot *registers, int size, int pc) {
    const Place *place = &walk->program->places.items[pc];
    int next = 0;
    for (int i = 0; i < place->live_count; i++) {
        LiveRegister live = walk->program->live.items[place->first_live + i];
        while (walk->canonical && next < live.reg) registers[next++] = 0;
        registers[live.reg] = visit(walk, live.kind, registers[live.reg]);
        next = live.reg + 1;
    }
    while (walk->canonical && next < size) registers[next++] = 0;
}

// Visits the slots of one object that has been moved, and gives its size. The copy may itself move meanwhile.
static int scan(Walk *walk, int at) {
    Slot header = walk->to->items[at];
    if (header & HEADER_RECORD) {
        Layout layout = walk->program->layouts.items[slot_high(header)];
        for (int i = 0; i < layout.count; i++) {
            Slot field = visit_stored(walk, &layout.items[i], walk->to->items[at + 1 + i]);
            walk->to->items[at + 1 + i] = field;
        }
        return 1 + layout.count;
    }
    SlotKind kind = (SlotKind)(header & HEADER_KIND);
    int used = kind == SLOT_PLAIN || kind == SLOT_BYTE ? 0 : (int)walk->to->items[at + 1];
    for (int i = 0; i < used; i += kind == SLOT_HELD ? HELD_SLOTS : 1) {
        Slot item = visit(walk, kind == SLOT_HELD ? SLOT_REFERENCE : kind, walk->to->items[at + BUFFER_HEADER + i]);
        walk->to->items[at + BUFFER_HEADER + i] = item;
    }
    return buffer_slots(kind, slot_high(header));
}

static void walk_state(Walk *walk, State *state) {
    const Program *program = walk->program;
    walk->to->count = 0;
    Slot *globals = state->heap.items + program->constants.count;
    for (int i = 0; i < program->globals.count; i++)
        globals[i] = visit_stored(walk, &program->globals.items[i], globals[i]);
    int base = state->base, end = frame_end(program, state), pc = state->pc;
    for (int depth = state->depth;; depth--) {
        visit_frame(walk, state->stack.items + base, end - base, pc);
        if (depth == 0) break;
        pc = frame_call(state, base);
        end = base - 1;
        base = frame_caller(program, state, base);
    }
    for (int at = 0; at < walk->to->count;) at += scan(walk, at);
    state->heap.count = walk->start;
    heap_take(&state->heap, walk->to->count);
    COPY_ITEMS(state->heap.items + walk->start, walk->to->items, walk->to->count);
}

int state_top_pc(const Program *program, const State *state) {
    int pc = state->pc;
    for (int depth = state->depth, base = state->base; depth > 0; depth--, base = frame_caller(program, state, base))
        pc = frame_call(state, base);
    return pc;
}

void state_collect(const Program *program, State *state, Slots *spare) {
    walk_state(&(Walk){program, &state->heap, spare, program_heap_start(program), false, -1}, state);
}

void state_canonicalize(const Program *program, State *state, Slots *spare) {
    int earliest_reach = program->places.items[state_top_pc(program, state)].earliest_reach;
    walk_state(&(Walk){program, &state->heap, spare, program_heap_start(program), true, earliest_reach}, state);
}

enum { IMAGE_HEADER = 2 };

void state_save(const Program *program, const State *state, Slots *image) {
    int first = program_first_base(program), stack = frame_end(program, state) - first,
        heap = state->heap.count - program->constants.count;
    RESERVE(state->heap.arena, *image, IMAGE_HEADER + stack + heap);
    image->count = IMAGE_HEADER + stack + heap;
    image->items[0] = slot_pair(state->pc, state->base);
    image->items[1] = slot_pair(state->depth, heap);
    COPY_ITEMS(image->items + IMAGE_HEADER, state->stack.items + first, stack);
    COPY_ITEMS(image->items + IMAGE_HEADER + stack, state->heap.items + program->constants.count, heap);
}

void state_restore(const Program *program, State *state, const Slot *image) {
    state->pc = slot_high(image[0]);
    state->base = slot_offset(image[0]);
    state->depth = slot_high(image[1]);
    int first = program_first_base(program), stack = frame_end(program, state) - first, heap = slot_offset(image[1]);
    RESERVE(state->heap.arena, state->stack, first + stack);
    COPY_ITEMS(state->stack.items + first, image + IMAGE_HEADER, stack);
    state->heap.count = program->constants.count;
    heap_take(&state->heap, heap);
    COPY_ITEMS(state->heap.items + program->constants.count, image + IMAGE_HEADER + stack, heap);
}
