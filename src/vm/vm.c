// The dispatch loop.
//
// Most of an interpreter's time goes on the jump from one instruction to the next, so the common
// opcodes also have a handler for each common successor, which does both. Every handler is put
// together from the one DO_ macro that says what an opcode does.
//
// Steps are counted without touching a counter at each instruction: `deadline` is the address that
// the run would reach when its fuel ran out if it never jumped, and each jump moves it by as much
// as it moves the run.
#include "base/limits.h"
#include "builtins/builtins.h"
#include "program/insert.h"
#include "program/operate.h"
#include "vm/faults.h"
#include "vm/tasks.h"

// What a builtin or a pause costs beyond its own work, in steps, and the work that is worth an
// early poll.
enum { BUILTIN_STEPS = 4, PAUSE_STEPS = 16, HEAVY_WORK = 4096 };

// `how` has the TRACE_ flags.
static void add_to_trace(Vm *vm, int how, Slot value) {
    const Heap *heap = &vm->state.heap;
    if (how & TRACE_AT_START && vm->rolls_traced > 1) return;
    if (!(how & TRACE_LIST)) {
        PUSH(heap->arena, vm->trace, value);
        return;
    }
    int count = list_count(value);
    PUSH(heap->arena, vm->trace, count);
    for (int i = 0; i < count; i++)
        PUSH(heap->arena, vm->trace, list_items(heap, value)[i]);
}

// The macros below work on vm_run's locals, which are kept out of the Vm so that they can stay in
// the processor's registers. Before any slow path they are saved, and afterwards they are loaded.
//
//   ip        the instruction in hand
//   R         the innermost frame's registers
//   H         the heap's slots, which move whenever something is allocated
//   deadline  see above
//   a, b      an operator's operands, kept in case it fails
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are labels
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LOAD_STATE() \
    (ip = code + state->pc, R = state->stack.items + state->base, H = heap->items, \
     deadline = (intptr_t)ip + (intptr_t)vm->fuel * (intptr_t)sizeof *ip)
#define SAVE_STATE() \
    (state->pc = (int)(ip - code), state->base = (int)(R - state->stack.items), \
     vm->fuel = (deadline - (intptr_t)ip) / (intptr_t)sizeof *ip)
#define DISPATCH() goto *handlers[ip->handler]
#define CHARGE(steps) (deadline -= (intptr_t)(steps) * (intptr_t)sizeof *ip)
#define TAKE_JUMP() (deadline += ip->c, ip = (const Instruction *)((const char *)ip + ip->c))
#define JUMP_IF(condition) if (condition) { TAKE_JUMP(); DISPATCH(); }
#define JUMP_AND_POLL() \
    { from = ip; CHARGE(1); TAKE_JUMP(); if (UNLIKELY((intptr_t)ip >= deadline)) goto poll; DISPATCH(); }
#define FIELD(reg) H[({ Slot record = R[reg]; if (UNLIKELY(!record)) goto none; record; }) + ip->d]
#define COMPUTE(op, left, right) a = (left); b = (right); if (UNLIKELY(!operate(heap, op, a, b, &result))) goto refused
#define ON_REGISTERS(op) COMPUTE(op, R[ip->b], R[ip->c]); R[ip->a] = result; assert(H == heap->items)
// This also serves an operator of one operand, which ignores the second.
#define ON_CONSTANT(op) COMPUTE(op, R[ip->b], ip->c); R[ip->a] = result; assert(H == heap->items)
// An operator that makes a Number may box it, and so move the heap.
#define MAKING_NUMBER(op) COMPUTE(op, R[ip->b], R[ip->c]); R[ip->a] = result; H = heap->items
#define BUMP(amount) COMPUTE(OP_ADD, FIELD(ip->a), amount); H[R[ip->a] + ip->d] = result

#define DO_MOVE                 R[ip->a] = R[ip->b]
#define DO_LOAD                 R[ip->a] = slot_pair(ip->c, ip->b)
#define DO_GET_GLOBAL           R[ip->a] = H[ip->b]
#define DO_SET_GLOBAL           H[ip->b] = R[ip->a]
#define DO_NEED                 if (UNLIKELY(!R[ip->a])) goto none
#define DO_GET_FIELD            result = FIELD(ip->b); R[ip->a] = result
#define DO_SET_FIELD            FIELD(ip->a) = R[ip->b]
#define DO_SET_FIELD_K          FIELD(ip->a) = ip->b
#define DO_BUMP_FIELD           BUMP(R[ip->b])
#define DO_BUMP_FIELD_K         BUMP(ip->b)
#define DO_ADD                  ON_REGISTERS(OP_ADD)
#define DO_ADD_K                ON_CONSTANT(OP_ADD)
#define DO_SUBTRACT             ON_REGISTERS(OP_SUBTRACT)
#define DO_SUBTRACT_K           ON_CONSTANT(OP_SUBTRACT)
#define DO_MULTIPLY             ON_REGISTERS(OP_MULTIPLY)
#define DO_MULTIPLY_K           ON_CONSTANT(OP_MULTIPLY)
#define DO_DIVIDE               ON_REGISTERS(OP_DIVIDE)
#define DO_DIVIDE_K             ON_CONSTANT(OP_DIVIDE)
#define DO_MODULO               ON_REGISTERS(OP_MODULO)
#define DO_MODULO_K             ON_CONSTANT(OP_MODULO)
#define DO_MINIMUM              ON_REGISTERS(OP_MINIMUM)
#define DO_MINIMUM_K            ON_CONSTANT(OP_MINIMUM)
#define DO_MAXIMUM              ON_REGISTERS(OP_MAXIMUM)
#define DO_MAXIMUM_K            ON_CONSTANT(OP_MAXIMUM)
#define DO_COUNT                ON_CONSTANT(OP_COUNT)
#define DO_ITEM                 ON_REGISTERS(OP_ITEM)
#define DO_ITEM_K               ON_CONSTANT(OP_ITEM)
#define DO_FLOOR                ON_CONSTANT(OP_FLOOR)
#define DO_CEIL                 ON_CONSTANT(OP_CEIL)
#define DO_ROUND                ON_CONSTANT(OP_ROUND)
#define DO_NUMBER_COMPARE       ON_REGISTERS(OP_NUMBER_COMPARE)
#define DO_TO_NUMBER            MAKING_NUMBER(OP_TO_NUMBER)
#define DO_RATIO                MAKING_NUMBER(OP_RATIO)
#define DO_NUMBER_ADD           MAKING_NUMBER(OP_NUMBER_ADD)
#define DO_NUMBER_SUBTRACT      MAKING_NUMBER(OP_NUMBER_SUBTRACT)
#define DO_NUMBER_MULTIPLY      MAKING_NUMBER(OP_NUMBER_MULTIPLY)
#define DO_NUMBER_DIVIDE        MAKING_NUMBER(OP_NUMBER_DIVIDE)
#define DO_LOOKUP               R[ip->a] = H[ip->c + 1 + MIN(MAX(R[ip->b], H[ip->c]), H[ip->c] + ip->d) - H[ip->c]]
#define DO_JUMP                 JUMP_IF(true)
#define DO_JUMP_EQUAL           JUMP_IF(R[ip->a] == R[ip->b])
#define DO_JUMP_EQUAL_K         JUMP_IF(R[ip->a] == ip->b)
#define DO_JUMP_EQUAL_FIELD     JUMP_IF(FIELD(ip->a) == ip->b)
#define DO_JUMP_UNEQUAL         JUMP_IF(R[ip->a] != R[ip->b])
#define DO_JUMP_UNEQUAL_K       JUMP_IF(R[ip->a] != ip->b)
#define DO_JUMP_UNEQUAL_FIELD   JUMP_IF(FIELD(ip->a) != ip->b)
#define DO_JUMP_LESS            JUMP_IF(R[ip->a] < R[ip->b])
#define DO_JUMP_LESS_K          JUMP_IF(R[ip->a] < ip->b)
#define DO_JUMP_LESS_FIELD      JUMP_IF(FIELD(ip->a) < ip->b)
#define DO_JUMP_NOT_LESS        JUMP_IF(R[ip->a] >= R[ip->b])
#define DO_JUMP_NOT_LESS_K      JUMP_IF(R[ip->a] >= ip->b)
#define DO_JUMP_NOT_LESS_FIELD  JUMP_IF(FIELD(ip->a) >= ip->b)
#define DO_LOOP                 JUMP_AND_POLL()
#define DO_NEXT                 if (R[ip->a] < R[ip->b]) { R[ip->a]++; JUMP_AND_POLL() }
#define DO_NEXT_K               if (R[ip->a] < ip->b) { R[ip->a]++; JUMP_AND_POLL() }
#define DO_CALL \
    if (UNLIKELY(state->depth >= vm->depth_room)) goto grow_stack; \
    state->depth++; \
    R += ip->b; \
    R[-1] = ip - code; \
    JUMP_AND_POLL()
#define DO_RETURN \
    result = R[ip->a]; \
    from = code + R[-1]; \
    deadline += (intptr_t)from - (intptr_t)(ip + 1); \
    ip = from; \
    state->depth--; \
    R -= ip->b; \
    R[ip->a] = result
#define DO_TRACE if (vm->rolls_traced) add_to_trace(vm, ip->b, ip->b == TRACE_PLACE ? ip - code : R[ip->a])
// These are too long to repeat in every pair, and have labels of their own.
#define DO_NEW     goto make_record
#define DO_APPEND  goto append
#define DO_INSERT  goto insert
#define DO_BUILTIN goto call_builtin
#define DO_ROLL    goto roll
#define DO_YIELD   goto yield
#define DO_SUSPEND goto suspend_task
#define DO_RESUME  goto resume_task
#define DO_MERGE   goto merge
#define DO_FAIL    goto fail
#define DO_HALT    goto halt
#define DO_LABEL   goto halt

#define SINGLE_ADDRESS(name, ...) [OP_##name] = &&name,
#define SINGLE_HANDLER(name, ...) name: DO_##name; ip++; DISPATCH();
#define PAIR_ADDRESS(first, second) [OP_##first | FOLLOWER_##second << 8] = &&first##_THEN_##second,
#define PAIR_HANDLER(first, second) first##_THEN_##second: DO_##first; ip++; DO_##second; ip++; DISPATCH();
#define PAIR_ADDRESSES(first) FOLLOWERS(PAIR_ADDRESS, first)
#define PAIR_HANDLERS(first) FOLLOWERS(PAIR_HANDLER, first)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

VmStatus vm_run(Vm *vm) {
    static const void *const handlers[] = {OPCODES(SINGLE_ADDRESS) LEADERS(PAIR_ADDRESSES)};
    State *state = &vm->state;
    Heap *heap = &state->heap;
    const Instruction *code = vm->program->code.items;
    const Instruction *ip;
    const Instruction *from;
    const Operand *operands;
    Slot *R;
    Slot *H;
    Slot a;
    Slot b;
    Slot result;
    Slot args[MAX_BUILTIN_ARGUMENTS];
    intptr_t deadline;
    VmStatus status = UNLIKELY(vm->fuel < 0) ? vm_poll(vm, MAX(state->pc - 1, 0), false) : VM_DONE;

resume:
    if (status != VM_DONE) return status;
    LOAD_STATE();
    DISPATCH();

    OPCODES(SINGLE_HANDLER)
    LEADERS(PAIR_HANDLERS)

make_record:
    result = heap_take(heap, 1 + ip->c);
    H = heap->items;
    H[result] = (Slot)ip->d << HEADER_LAYOUT_SHIFT | HEADER_RECORD;
    for (int i = 0; i < ip->c; i++)
        H[result + 1 + i] = operand_value(&vm->program->operands.items[ip->b + i], R);
    R[ip++->a] = result;
    DISPATCH();

append:
    result = list_append(heap, R[ip->b], (SlotKind)ip->d, R[ip->c]);
    goto built;

insert:
    result = list_insert(heap, R[ip->b], (Keeping)ip->d, R[ip->c]);
    goto built;

call_builtin:
    operands = vm->program->operands.items + ip->b;
    for (int i = 0; i < FEWEST_OPERANDS; i++)
        args[i] = operand_value(&operands[i], R);
    for (int i = FEWEST_OPERANDS; i < ip->c; i++)
        args[i] = operand_value(&operands[i], R);
    result = builtins[ip->d].call(heap, args);
built:
    if (UNLIKELY(heap_has_fault(heap))) goto faulted;
    CHARGE(BUILTIN_STEPS);
    H = heap->items;
    R[ip++->a] = result;
    if (!UNLIKELY(heap->work > MIN(heap->allowance, HEAVY_WORK))) DISPATCH();
    SAVE_STATE();
    status = vm_poll(vm, state->pc - 1, false);
    goto resume;

roll:
    if (vm->quick) {
        uint64_t variant = roll_variant(ip, R);
        const AliasTable *table = variant < QUICK_VARIANTS
                                      ? vm->quick->tables[(size_t)ip->c * QUICK_VARIANTS + variant]
                                      : NULL;
        if (table) {
            R[ip++->a] = alias_draw(table, vm->quick, heap);
            H = heap->items;
            DISPATCH();
        }
    }
    CHARGE(PAUSE_STEPS);
    SAVE_STATE();
    if (dice_fault(vm_dice(vm), &heap->fault.message)) {
        heap->fault.kind = FAULT_MISTAKE;
        goto faulted;
    }
    if (vm_operand(vm, ROLL_COUNT) > 0) return VM_ROLL;
    R[ip++->a] = 0;
    DISPATCH();

yield:
    CHARGE(PAUSE_STEPS);
    SAVE_STATE();
    return VM_REQUEST;

suspend_task:
    CHARGE(PAUSE_STEPS);
    SAVE_STATE();
    vm_suspend(vm);
    goto resume;

resume_task:
    CHARGE(PAUSE_STEPS);
    SAVE_STATE();
    status = vm_resume(vm, R[ip->a]);
    goto resume;

merge:
    ip++;
    if (!vm->rolls_traced) DISPATCH();
    add_to_trace(vm, TRACE_PLACE, ip - code);
    SAVE_STATE();
    return VM_MERGE;

halt:
    SAVE_STATE();
    return vm->fuel < heap->work ? vm_poll(vm, state->pc, false) : VM_DONE;

fail:
    SAVE_STATE();
    return vm_fail(vm, FAULT_MISTAKE, "%s",
                   R[ip->a] ? text_export(heap->arena, heap, R[ip->a]) : "the script stopped here");

grow_stack:
    SAVE_STATE();
    status = vm_grow_stack(vm);
    goto resume;

poll:
    SAVE_STATE();
    status = vm_poll(vm, (int)(from - code), true);
    goto resume;

none:
    SAVE_STATE();
    return vm_fail_on_none(vm);

refused:
    operation_fail(heap, general_opcode(ip->op), a, b);
faulted:
    SAVE_STATE();
    vm->fault_span = vm_span(vm, state->pc);
    return VM_FAILED;
}
