// Failing a run, and finding the place in the user's own code to blame.
#include "vm/faults.h"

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

static const Site *site_at(const Program *program, int pc) {
    return &program->sites.items[program->places.items[pc].site];
}

VmStatus vm_fail_on_none(Vm *vm) {
    const Site *site = site_at(vm->program, vm->state.pc);
    const char *field =
        site->field[0] == '_' ? "fields" : text_format(vm->state.heap.arena, "`%s`", site->field);
    if (!site->names_record)
        return vm_fail(vm, FAULT_MISTAKE,
                       "something here is `none`, so it has no %s\n"
                       "Check first that it is `!= none`. A battle can end with no winner, and a "
                       "hero can have no army.",
                       field);
    const char *record = span_excerpt(vm->state.heap.arena, site->span);
    if (text_equal(record, "battle"))
        return vm_fail(vm, FAULT_MISTAKE,
                       "no battle has started yet, so `battle` is `none` and has no %s\n"
                       "Move this inside a battle, or after one.",
                       field);
    return vm_fail(vm, FAULT_MISTAKE,
                   "`%s` is `none`, so it has no %s\nCheck first, with `if %s != none`.", record,
                   field, record);
}

static int routine_end(const Program *program, int pc) {
    EACH (routine, program->routines) {
        if (routine->entry > pc) return routine->entry;
    }
    return program->code.count;
}

// The LOOP that closes the innermost `while` around this instruction, or -1.
static int enclosing_loop(const Program *program, int pc) {
    int end = routine_end(program, pc);
    for (int at = pc; at < end; at++) {
        const Instruction *instruction = &program->code.items[at];
        if (instruction->op == OP_LOOP && jump_target(instruction, at) <= pc) return at;
    }
    return -1;
}

// The library's own instructions have no span, unless they were inlined into the user's code.
static Span first_span_outward(const Vm *vm, CallFrame frame) {
    do {
        Span span = site_at(vm->program, frame.pc)->span;
        if (span.source) return span;
    } while (to_caller(vm->program, &vm->state, &frame));
    return (Span){0};
}

static CallFrame frame_at(const Vm *vm, int pc) {
    CallFrame frame = innermost_frame(&vm->state);
    frame.pc = pc;
    return frame;
}

Span vm_span(const Vm *vm, int pc) { return first_span_outward(vm, frame_at(vm, pc)); }

Span vm_loop_span(const Vm *vm, int pc) {
    enum { MOST_FRAMES_SEARCHED = 32 };
    CallFrame frame = frame_at(vm, pc);
    for (int searched = 0; searched < MOST_FRAMES_SEARCHED; searched++) {
        int loop = enclosing_loop(vm->program, frame.pc);
        if (loop >= 0) {
            frame.pc = loop;
            Span span = first_span_outward(vm, frame);
            if (span.source) return span;
            break;
        }
        if (!to_caller(vm->program, &vm->state, &frame)) break;
    }
    return vm_span(vm, pc);
}

void vm_explain(const Vm *vm, Problems *problems, const char *addition) {
    problem_at(problems, vm->fault_span, "%s%s%s", buffer_text(&vm->state.heap.fault.message),
               *addition ? "\n" : "", addition);
}
