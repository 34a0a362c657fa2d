// When exact odds give up: finds the roll at which most states wait, and what differs most among them.
#include "odds/exact/explorer.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    int values;
} Variety;

typedef struct {
    Arena *arena;
    const Heap *heap;
    Map names, seen;
    VEC(Variety) varieties;
} Survey;

static const char UNNAMED[] = "what is being worked out";

static void note(Survey *survey, const char *name, SlotKind kind, Slot value) {
    if (name && text_equal(name, "_held")) name = "modifiers";
    if (name && text_equal(name, "_today")) name = "today";
    if (!name || name[0] == '_') return;
    int number = map_intern(survey->arena, &survey->names, name, text_length(name)), before = survey->seen.count;
    if (number == survey->varieties.count) PUSH(survey->arena, survey->varieties, {name, 0});
    // A list of plain values is told apart by its bytes. Offsets shift from state to state, and say nothing.
    uint64_t digest = kind == SLOT_REFERENCE ? (uint64_t)list_count(value) : (uint64_t)value;
    int slots = kind == SLOT_REFERENCE && list_count(value) && list_kind(survey->heap, value) != SLOT_REFERENCE
                    ? buffer_slots(list_kind(survey->heap, value), list_count(value)) - BUFFER_HEADER
                    : 0;
    for (int i = 0; i < slots; i++) digest = digest * 1000003 + (uint64_t)list_items(survey->heap, value)[i] + 1;
    uint64_t key[] = {(uint64_t)number, digest};
    map_intern(survey->arena, &survey->seen, key, sizeof key);
    survey->varieties.items[number].values += survey->seen.count - before;
}

static void note_slots(Survey *survey, Layout layout, const Slot *slots) {
    for (int i = 0; i < layout.count; i++) note(survey, layout.items[i].name, layout.items[i].kind, slots[i]);
}

static void note_state(Survey *survey, const Vm *vm) {
    const Program *program = vm->program;
    const State *state = &vm->state;
    for (int depth = state->depth, base = state->base, pc = state->pc; depth >= 0; depth--) {
        const Place *place = &program->places.items[pc];
        for (int i = 0; i < place->live_count && !span_in_library(program->sites.items[place->site].span); i++) {
            const LiveRegister *live = &program->live.items[place->first_live + i];
            note(survey, live->name ? live->name : UNNAMED, live->kind, state->stack.items[base + live->reg]);
        }
        if (depth > 0) pc = frame_call(state, base);
        if (depth > 0) base = frame_caller(program, state, base);
    }
    note_slots(survey, program->globals, state->heap.items + program->constants.count);
    for (int at = program_heap_start(program); at < state->heap.count;) {
        Slot header = state->heap.items[at];
        Layout layout = header & HEADER_RECORD ? program->layouts.items[slot_high(header)] : (Layout){0};
        note_slots(survey, layout, state->heap.items + at + 1);
        at += header & HEADER_RECORD ? 1 + layout.count
                                     : buffer_slots((SlotKind)(header & HEADER_KIND), slot_high(header));
    }
}

static int most_varied_first(const void *left, const void *right) {
    const Variety *a = left, *b = right;
    return a->values != b->values ? ORDER(b->values, a->values) : strcmp(a->name, b->name);
}

static int pc_of(const Explorer *explorer, int state) {
    return slot_high(*(const Slot *)explorer->images.items[state].key);
}

static int busiest_roll(const Explorer *explorer, Arena *arena, int *states) {
    int *waiting = NEW_ARRAY(arena, int, explorer->vm.program->code.count),
        busiest = pc_of(explorer, explorer->current);
    for (int state = 0; state < explorer->images.count; state++) {
        if (++waiting[pc_of(explorer, state)] > waiting[busiest]) busiest = pc_of(explorer, state);
    }
    *states = waiting[busiest];
    return busiest;
}

void explain_obstacle(Explorer *explorer, Buffer *text) {
    enum { MOST_SLOTS_SURVEYED = 400000, MOST_NAMED = 4 };
    Arena *arena = text->arena;
    Vm *vm = &explorer->vm;
    if (explorer->roll_too_large) {
        buffer_format(text, "%s: ", span_place(arena, vm_span(vm, vm->state.pc)));
        dice_write(text, vm_dice(vm));
        buffer_add(text, " can fall in too many ways");
        return;
    }
    int states, pc = busiest_roll(explorer, arena, &states), stride = 0;
    Survey survey = {.arena = arena, .heap = &vm->state.heap};
    for (int state = 0, seen = 0; state < explorer->images.count; state++) {
        if (pc_of(explorer, state) != pc) continue;
        if (!stride)
            stride = 1 + (int)((int64_t)states * explorer->images.items[state].length / 8 / MOST_SLOTS_SURVEYED);
        if (seen++ % stride) continue;
        explorer_restore(explorer, state);
        note_state(&survey, vm);
    }
    SORT(survey.varieties, most_varied_first);
    Strings named = {0};
    EACH (variety, survey.varieties) {
        if (variety->values > 1 && named.count < MOST_NAMED)
            PUSH(arena, named,
                 text_format(arena, variety->name == UNNAMED ? "%s (%s values)" : "`%s` (%s values)", variety->name,
                             text_grouped(arena, variety->values)));
    }
    buffer_format(text, "%s: ", span_place(arena, vm_span(vm, pc)));
    if (states == 1)
        buffer_add(text, "too much work follows from each result of this roll");
    else
        buffer_format(text, "this roll had been reached in %s different states", text_grouped(arena, states));
    if (named.count && states > 1) buffer_format(text, ", which differ most in %s", text_list(arena, &named, " and "));
}
