// Starting a run, and keeping it within its limits.
#include "base/limits.h"
#include "vm/faults.h"

enum { POLL_EVERY = 1 << 15, SMALLEST_COLLECTION = 1 << 15, FIRST_FRAMES = 8 };

static void refuel(Vm *vm) {
    // If a collection is due, the next place that allows one should poll.
    vm->fuel = vm->state.heap.count > vm->collect_at ? 0 : MIN(vm->steps_left, POLL_EVERY);
    vm->steps_left -= vm->fuel;
    vm->state.heap.allowance = vm->steps_left + vm->fuel;
}

void vm_refill_steps(Vm *vm) {
    vm->steps_left = vm->max_steps;
    vm->state.heap.work = 0;
    refuel(vm);
}

static void reset_budget(Vm *vm) {
    heap_clear_fault(&vm->state.heap);
    vm->collect_at = vm->state.heap.count +
                     MAX(vm->state.heap.count - vm->program->constants.count, SMALLEST_COLLECTION);
    vm_refill_steps(vm);
}

void vm_start(Vm *vm, Arena *arena, const Program *program, const FrayHost *host,
              int64_t max_steps) {
    *vm = (Vm){.program = program,
               .host = host,
               .max_steps = max_steps,
               .state = {.heap = heap_new(arena), .base = program_first_base(program)}};
    Heap *heap = &vm->state.heap;
    heap_take(heap, program_heap_start(program) - heap->count);
    COPY_ITEMS(heap->items, program->constants.items, program->constants.count);
    CLEAR_ITEMS(heap->items + program->constants.count, program->globals.count);
    RESERVE(arena, vm->state.stack, frame_end(program, &vm->state));
    CLEAR_ITEMS(vm->state.stack.items, vm->state.stack.capacity);
    for (int i = 0; i < program->preloaded.count; i++)
        vm->state.stack.items[vm->state.base - 1 - i] = program->preloaded.items[i];
    reset_budget(vm);
}

void vm_restore(Vm *vm, const Slot *image) {
    state_restore(vm->program, &vm->state, image);
    reset_budget(vm);
}

VmStatus vm_grow_stack(Vm *vm) {
    const Program *program = vm->program;
    State *state = &vm->state;
    if (state->depth >= MAX_CALL_DEPTH) {
        return vm_fail(vm, FAULT_LIMIT,
                       "rules are calling one another more deeply than the limit of %s calls\n"
                       "A rule that calls itself needs a case in which it does not.",
                       text_grouped(state->heap.arena, MAX_CALL_DEPTH));
    }
    int frames = MIN(2 * state->depth + FIRST_FRAMES, MAX_CALL_DEPTH);
    int64_t slots =
        program_first_base(program) + program->top_frame + (int64_t)frames * program->largest_frame;
    int old_capacity = state->stack.capacity;
    RESERVE(state->heap.arena, state->stack, (int)MIN(slots, INT32_MAX / 2));
    CLEAR_ITEMS(state->stack.items + old_capacity, state->stack.capacity - old_capacity);
    vm->depth_room = frames;
    return VM_DONE;
}

// The next is due when the heap has grown by as much as is alive, so collecting takes a constant
// time for each slot that is allocated.
static void collect_garbage(Vm *vm) {
    const Heap *heap = &vm->state.heap;
    state_collect(vm->program, &vm->state, &vm->spare);
    int live = heap->count - vm->program->constants.count + frame_end(vm->program, &vm->state);
    vm->collect_at = (int)MIN((int64_t)heap->count + MAX(live, SMALLEST_COLLECTION), INT32_MAX);
}

VmStatus vm_poll(Vm *vm, int from_pc, bool may_collect) {
    Heap *heap = &vm->state.heap;
    if (may_collect && heap->count > vm->collect_at) {
        vm->recent = vm_span(vm, from_pc);
        collect_garbage(vm);
    }
    vm->steps_left += vm->fuel - heap->work;
    vm->fuel = 0;
    heap->work = 0;
    if (vm->steps_left < 0) {
        vm_fail(vm, FAULT_OUT_OF_STEPS,
                "this has not finished after the limit of %s steps\n"
                "If it can go on for ever, give it a way to end. If it is only long, raise the "
                "limit with --max-steps.",
                text_grouped(heap->arena, vm->max_steps));
        vm->fault_span = vm_loop_span(vm, from_pc);
        return VM_FAILED;
    }
    if (!may_collect) vm->recent = vm_span(vm, from_pc);
    refuel(vm);
    bool is_interrupted = vm->host->interrupted && vm->host->interrupted(vm->host->context);
    return is_interrupted ? VM_INTERRUPTED : VM_DONE;
}
