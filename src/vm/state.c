// Starting a run, keeping it within its limits, and saying where it went wrong.
#include "base/limits.h"
#include "vm/faults.h"

enum { POLL_EVERY = 1 << 15, SMALLEST_COLLECTION = 1 << 15 };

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
    vm->collect_at =
        vm->state.heap.count + MAX(vm->state.heap.count - vm->program->constants.count, SMALLEST_COLLECTION);
    vm_refill_steps(vm);
}

void vm_start(Vm *vm, Arena *arena, const Program *program, const FrayHost *host, int64_t max_steps) {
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
                       "rules are calling one another more deeply than the limit of %s calls\nA rule that calls itself "
                       "needs a case in which it does not.",
                       text_grouped(state->heap.arena, MAX_CALL_DEPTH));
    }
    int frames = MIN(2 * state->depth + 8, MAX_CALL_DEPTH), old = state->stack.capacity;
    RESERVE(state->heap.arena, state->stack,
            (int)MIN(program_first_base(program) + program->top_frame + (int64_t)frames * program->largest_frame,
                     INT32_MAX / 2));
    CLEAR_ITEMS(state->stack.items + old, state->stack.capacity - old);
    vm->depth_room = frames;
    return VM_DONE;
}

VmStatus vm_fail(Vm *vm, FaultKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    heap_clear_fault(&vm->state.heap);
    vm->state.heap.fault.kind = kind;
    buffer_vformat(&vm->state.heap.fault.message, format, arguments);
    va_end(arguments);
    vm->fault_span = vm_span(vm, vm->state.pc);
    return VM_FAILED;
}

VmStatus vm_poll(Vm *vm, int from_pc, bool may_collect) {
    Heap *heap = &vm->state.heap;
    if (may_collect && heap->count > vm->collect_at) {
        vm->recent = vm_span(vm, from_pc);
        state_collect(vm->program, &vm->state, &vm->spare);
        int live = heap->count - vm->program->constants.count + frame_end(vm->program, &vm->state);
        vm->collect_at = (int)MIN((int64_t)heap->count + MAX(live, SMALLEST_COLLECTION), INT32_MAX);
    }
    vm->steps_left += vm->fuel - heap->work;
    vm->fuel = heap->work = 0;
    if (vm->steps_left < 0) {
        vm_fail(vm, FAULT_OUT_OF_STEPS,
                "this has not finished after the limit of %s steps\nIf it can go on for ever, give it a way to end. If "
                "it is only long, raise the limit with --max-steps.",
                text_grouped(heap->arena, vm->max_steps));
        vm->fault_span = vm_loop_span(vm, from_pc);
        return VM_FAILED;
    }
    if (!may_collect) vm->recent = vm_span(vm, from_pc);
    refuel(vm);
    return vm->host->interrupted && vm->host->interrupted(vm->host->context) ? VM_INTERRUPTED : VM_DONE;
}

static const Site *site_at(const Program *program, int pc) {
    return &program->sites.items[program->places.items[pc].site];
}

VmStatus vm_fail_on_none(Vm *vm) {
    const Site *site = site_at(vm->program, vm->state.pc);
    const char *field = site->field[0] == '_' ? "fields" : text_format(vm->state.heap.arena, "`%s`", site->field);
    if (!site->names_record)
        return vm_fail(vm, FAULT_MISTAKE,
                       "something here is `none`, so it has no %s\nCheck first that it is `!= none`. A battle can end "
                       "with no winner, and a hero can have no army.",
                       field);
    const char *record = span_excerpt(vm->state.heap.arena, site->span);
    if (text_equal(record, "battle"))
        return vm_fail(
            vm, FAULT_MISTAKE,
            "no battle has started yet, so `battle` is `none` and has no %s\nMove this inside a battle, or after one.",
            field);
    return vm_fail(vm, FAULT_MISTAKE, "`%s` is `none`, so it has no %s\nCheck first, with `if %s != none`.", record,
                   field, record);
}

// The LOOP that closes the innermost `while` around this instruction, or -1.
static int enclosing_loop(const Program *program, int pc) {
    int end = program->code.count;
    EACH (routine, program->routines) end = routine->entry > pc ? MIN(end, routine->entry) : end;
    for (int at = pc; at < end; at++) {
        const Instruction *instruction = &program->code.items[at];
        if (instruction->op == OP_LOOP && jump_target(instruction, at) <= pc) return at;
    }
    return -1;
}

static Span find_span(const Vm *vm, int pc, int loop_frames) {
    const Program *program = vm->program;
    Span plain = {0};
    bool in_loop = false;
    for (int depth = vm->state.depth, base = vm->state.base;; depth--, loop_frames--) {
        int loop = loop_frames > 0 && !in_loop ? enclosing_loop(program, pc) : -1;
        Span span = site_at(program, loop < 0 ? pc : loop)->span;
        in_loop |= loop >= 0;
        if (span.source && in_loop) return span;
        if (!plain.source) plain = span;
        if (depth == 0 || (plain.source && loop_frames <= 0)) return plain;
        pc = frame_call(&vm->state, base);
        base = frame_caller(program, &vm->state, base);
    }
}

Span vm_span(const Vm *vm, int pc) { return find_span(vm, pc, 0); }
Span vm_loop_span(const Vm *vm, int pc) { return find_span(vm, pc, 32); }

void vm_explain(const Vm *vm, Problems *problems, const char *addition) {
    problem_at(problems, vm->fault_span, "%s%s%s", buffer_text(&vm->state.heap.fault.message), *addition ? "\n" : "",
               addition);
}
