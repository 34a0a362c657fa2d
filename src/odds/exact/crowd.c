#include "odds/exact/crowd.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    const Heap *heap;
    Map names; // Numbered like the varieties.
    Varieties varieties;
    Map seen;   // Each name's number, record and value's digest that have come together.
    Map counts; // How many there are for each name and record.
    int record; // The one in hand, counting from 1; or 0.
} Survey;

// ---- Counting the values under each name ----

// NULL for what is private to a module, and so would mean nothing to the user.
static const char *name_for_user(const char *name) {
    if (text_equal(name, "_held")) return "modifiers";
    if (text_equal(name, "_today")) return "today";
    return name[0] == '_' ? NULL : name;
}

// Offsets shift from state to state, and say nothing. So a list is told apart by its length and,
// unless its items are offsets too, by those.
static uint64_t digest_of(const Heap *heap, SlotKind kind, Slot value) {
    static const uint64_t LARGE_PRIME = 1000003;
    if (kind != SLOT_REFERENCE) return (uint64_t)value;
    int count = list_count(value);
    uint64_t digest = (uint64_t)count;
    if (count == 0) return digest;
    SlotKind items = list_kind(heap, value);
    int slots = buffer_slots(items, count) - BUFFER_HEADER;
    for (int i = 0; i < slots; i++) {
        if (items != SLOT_BYTE && kind_of_item(items, i) == SLOT_REFERENCE) continue;
        digest = digest * LARGE_PRIME + (uint64_t)list_items(heap, value)[i] + 1;
    }
    return digest;
}

static void note_value(Survey *survey, const char *own_name, SlotKind kind, Slot value) {
    const char *name = name_for_user(own_name);
    if (!name) return;
    int number = map_intern(survey->arena, &survey->names, name, text_length(name));
    if (number == survey->varieties.count) PUSH(survey->arena, survey->varieties, {.name = name});
    uint64_t key[] = {(uint64_t)slot_pair(number, survey->record),
                      digest_of(survey->heap, kind, value)};
    int seen_before = survey->seen.count;
    if (map_intern(survey->arena, &survey->seen, key, sizeof key) < seen_before) return;
    int entry = map_intern(survey->arena, &survey->counts, key, sizeof *key);
    int values = ++survey->counts.items[entry].number;
    Variety *variety = &survey->varieties.items[number];
    variety->values = MAX(variety->values, values);
    variety->is_list |= kind == SLOT_REFERENCE && list_count(value) > 0;
}

static void note_slots(Survey *survey, Layout layout, const Slot *slots) {
    for (int i = 0; i < layout.count; i++)
        note_value(survey, layout.items[i].name, layout.items[i].kind, slots[i]);
}

static void note_frame(Survey *survey, const Vm *vm, CallFrame frame) {
    const Program *program = vm->program;
    const Place *place = &program->places.items[frame.pc];
    if (span_in_library(program->sites.items[place->site].span)) return;
    for (int i = 0; i < place->live_count; i++) {
        const LiveRegister *live = &program->live.items[place->first_live + i];
        Slot value = vm->state.stack.items[frame.base + live->reg];
        note_value(survey, live->name ? live->name : "", live->kind, value);
    }
}

// A canonical heap has no garbage, so every record in it counts.
static void note_records(Survey *survey, const Program *program) {
    const Heap *heap = survey->heap;
    for (int at = program_heap_start(program); at < heap->count;) {
        Slot header = heap->items[at];
        if (header & HEADER_RECORD) {
            survey->record++;
            note_slots(survey, layout_of(program, header), heap->items + at + 1);
        }
        at += object_size(program, header);
    }
}

static void note_state(Survey *survey, const Vm *vm) {
    const Program *program = vm->program;
    CallFrame frame = innermost_frame(&vm->state);
    survey->record = 0;
    do {
        note_frame(survey, vm, frame);
    } while (to_caller(program, &vm->state, &frame));
    note_slots(survey, program->globals, survey->heap->items + program->constants.count);
    note_records(survey, program);
}

// ---- Choosing the states to look at ----

static Crowd find_busiest_roll(const Explorer *explorer, Arena *arena) {
    int *waiting = NEW_ARRAY(arena, int, explorer->vm.program->code.count);
    const States *states = &explorer->states;
    int busiest = pc_of_state(states, explorer->current);
    for (int state = 0; state < count_states(states); state++) {
        if (!has_image(states, state)) continue;
        int pc = pc_of_state(states, state);
        waiting[pc]++;
        if (waiting[pc] > waiting[busiest]) busiest = pc;
    }
    return (Crowd){busiest, waiting[busiest]};
}

// It takes evenly spaced states, few enough to be quick. The VM is left in one of them.
static void survey_crowd(Survey *survey, Explorer *explorer, Crowd crowd) {
    enum { MOST_SLOTS_SURVEYED = 400000 };
    int stride = 1;
    int passed = 0;
    const States *states = &explorer->states;
    for (int state = 0; state < count_states(states); state++) {
        if (!has_image(states, state) || pc_of_state(states, state) != crowd.pc) continue;
        if (passed++ % stride != 0) continue;
        explorer_go_to(explorer, state);
        note_state(survey, &explorer->vm);
        stride =
            1 + (int)((int64_t)crowd.states * explorer->current_image.count / MOST_SLOTS_SURVEYED);
    }
}

static int most_varied_first(const void *left, const void *right) {
    const Variety *a = left;
    const Variety *b = right;
    return a->values != b->values ? ORDER(b->values, a->values) : strcmp(a->name, b->name);
}

Crowd find_crowd(Explorer *explorer, Arena *arena) {
    Crowd crowd = find_busiest_roll(explorer, arena);
    Survey survey = {.arena = arena, .heap = &explorer->vm.state.heap};
    survey_crowd(&survey, explorer, crowd);
    SORT(survey.varieties, most_varied_first);
    crowd.varieties = survey.varieties;
    while (crowd.varieties.count > 0 && LAST(crowd.varieties).values <= 1)
        crowd.varieties.count--;
    return crowd;
}
