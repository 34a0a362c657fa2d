// A task is a call that can be set aside part-way, as `meanwhile` is at a `wait`.
//
// What is set aside is an ordinary value: a list of three lists, one for each kind of slot. They
// hold the live registers of each call in turn, from the outermost. The plain list also has the
// number of calls, and before each call's registers, the place that it had reached. So the
// collector, undo and exact odds need know nothing of tasks, and there is only ever one stack.
// stdlib/core/tasks.fray decides when each one goes on.
#include "vm/tasks.h"

#include "vm/faults.h"

static const LiveRegister *live_registers(const Program *program, int pc, int *count) {
    const Place *place = &program->places.items[pc];
    *count = place->live_count;
    return program->live.items + place->first_live;
}

// ---- Setting aside ----

typedef struct {
    CallFrame starter; // It is at the call that started the task.
    int frames;
    int sizes[VALUE_KINDS]; // Of the three lists.
} Extent;

// The innermost frame is that of the SUSPEND itself, and is not kept.
static Extent measure_task(const Program *program, const State *state) {
    Extent extent = {innermost_frame(state), .sizes[SLOT_PLAIN] = 1};
    while (to_caller(program, state, &extent.starter) &&
           !program->code.items[extent.starter.pc].d) {
        int count;
        const LiveRegister *live = live_registers(program, extent.starter.pc, &count);
        for (int i = 0; i < count; i++)
            extent.sizes[live[i].kind]++;
        extent.sizes[SLOT_PLAIN]++;
        extent.frames++;
    }
    return extent;
}

void vm_suspend(Vm *vm) {
    const Program *program = vm->program;
    State *state = &vm->state;
    Heap *heap = &state->heap;
    Extent extent = measure_task(program, state);
    int *ends = extent.sizes;
    Slot lists[VALUE_KINDS];
    for (int kind = 0; kind < VALUE_KINDS; kind++)
        lists[kind] = list_new(heap, (SlotKind)kind, ends[kind], ends[kind]);
    Slot saved = list_new(heap, SLOT_REFERENCE, VALUE_KINDS, VALUE_KINDS);
    COPY_ITEMS(list_items(heap, saved), lists, VALUE_KINDS);

    // A stack can only be walked outward, so the lists are filled from their ends.
    Slot *plain = list_items(heap, lists[SLOT_PLAIN]);
    CallFrame frame = innermost_frame(state);
    for (int i = 0; i < extent.frames; i++) {
        to_caller(program, state, &frame);
        int count;
        const LiveRegister *live = live_registers(program, frame.pc, &count);
        while (count-- > 0) {
            SlotKind kind = live[count].kind;
            Slot value = state->stack.items[frame.base + live[count].reg];
            list_items(heap, lists[kind])[--ends[kind]] = value;
        }
        plain[--ends[SLOT_PLAIN]] = frame.pc;
    }
    plain[0] = extent.frames;

    state->pc = extent.starter.pc;
    state->base = extent.starter.base;
    state->depth = extent.starter.depth;
    vm_answer(vm, saved);
}

// ---- Taking up again ----

// Opens a frame for the call at which the innermost one stands.
static VmStatus enter_call(Vm *vm) {
    State *state = &vm->state;
    if (state->depth >= vm->depth_room && vm_grow_stack(vm) != VM_DONE) return VM_FAILED;
    state->depth++;
    state->base += vm_instruction(vm)->b;
    state->stack.items[state->base - 1] = state->pc;
    return VM_DONE;
}

VmStatus vm_resume(Vm *vm, Slot saved) {
    State *state = &vm->state;
    const Slot *next[VALUE_KINDS];
    for (int kind = 0; kind < VALUE_KINDS; kind++)
        next[kind] = list_items(&state->heap, list_items(&state->heap, saved)[kind]);

    Slot frames = *next[SLOT_PLAIN]++;
    for (Slot i = 0; i < frames; i++) {
        if (i > 0 && enter_call(vm) != VM_DONE) return VM_FAILED;
        state->pc = (int)*next[SLOT_PLAIN]++;
        int count;
        const LiveRegister *live = live_registers(vm->program, state->pc, &count);
        for (int j = 0; j < count; j++)
            state->stack.items[state->base + live[j].reg] = *next[live[j].kind]++;
    }
    // The last stands at its call of the SUSPEND, which has now returned.
    state->pc++;
    return VM_DONE;
}
