// The interpreter. It has no dice and no prompt: at a roll or a question it pauses, and its driver
// answers.
//
// The one exception is for speed. A sampler can lend it tables of results and a supply of random
// words, and it then draws those rolls itself, just as the sampler would have.
#pragma once

#include "program/collect.h"

typedef enum {
    VM_DONE,
    VM_ROLL,    // See vm_dice; go on with vm_answer or vm_answer_faces.
    VM_REQUEST, // See vm_request; go on with vm_answer.
    VM_MERGE,   // The trace of a roll is complete: see optimize/traces.c.
    VM_FAILED,  // See vm_explain.
    VM_INTERRUPTED,
} VmStatus;

// An alias table: one random word picks a column, and what is left of the word picks one of its two
// results.
typedef struct {
    uint64_t threshold;
    int64_t results[2]; // For a list of faces, where they start in `faces`.
} AliasColumn;

typedef struct {
    const AliasColumn *columns;
    uint64_t count;
    const int64_t *faces; // NULL unless the roll lists them.
    int face_count;
} AliasTable;

enum { QUICK_VARIANTS = 32, QUICK_WORDS = 4 };

// Lets a driver answer ahead the rolls that it has met before, so that they need no pause.
typedef struct QuickRolls {
    const AliasTable *
        *tables; // QUICK_VARIANTS for each roll site, by the value of its one varying operand.
    uint64_t words[QUICK_WORDS];
    int words_left;
    void (*refill)(struct QuickRolls *quick);
} QuickRolls;

typedef struct {
    const Program *program;
    const FrayHost *host;
    State state;
    Slots spare;
    int collect_at;
    int64_t max_steps, steps_left;
    int64_t fuel;   // Steps before the next poll. They have already been taken from steps_left.
    int depth_room; // The calls that the stack has room for.
    Span fault_span;
    Span recent; // Where the run was when it last needed much memory.
    QuickRolls *quick;
    Longs trace;
    int rolls_traced; // While this is 0, no trace is kept.
} Vm;

void vm_start(Vm *vm, Arena *arena, const Program *program, const FrayHost *host,
              int64_t max_steps);
VmStatus vm_run(Vm *vm);
// Goes back to a saved state, with all of its steps to spend again.
void vm_restore(Vm *vm, const Slot *image);
// Waiting for a person is not work, so each answer starts the count of steps afresh.
void vm_refill_steps(Vm *vm);
static inline void vm_charge(Vm *vm, int64_t steps) { vm->fuel -= steps; }
static inline int64_t vm_steps_used(const Vm *vm) {
    return vm->max_steps - vm->steps_left - vm->fuel + vm->state.heap.work;
}

static inline const Instruction *vm_instruction(const Vm *vm) {
    return &vm->program->code.items[vm->state.pc];
}
static inline Request vm_request(const Vm *vm) { return (Request)vm_instruction(vm)->d; }

static inline Slot vm_operand(const Vm *vm, int index) {
    const Instruction *instruction = vm_instruction(vm);
    int first = instruction->op == OP_ROLL ? vm->program->rolls.items[instruction->c].operands
                                           : instruction->b;
    return operand_value(&vm->program->operands.items[first + index],
                         vm->state.stack.items + vm->state.base);
}

// The number of the roll at which it is paused, among the program's.
static inline int vm_roll_site(const Vm *vm) { return vm_instruction(vm)->c; }

static inline Dice vm_dice(const Vm *vm) {
    return (Dice){vm_operand(vm, ROLL_STYLE), vm_operand(vm, ROLL_COUNT),
                  vm_operand(vm, ROLL_SIDES), vm_operand(vm, ROLL_AMOUNT)};
}

static inline void vm_answer(Vm *vm, Slot answer) {
    vm->state.stack.items[vm->state.base + vm_instruction(vm)->a] = answer;
    vm->state.pc++;
}

static inline Slot faces_new(Heap *heap, const int64_t *faces, int count) {
    Slot list = list_new(heap, SLOT_PLAIN, count, count);
    for (int i = 0; i < count; i++)
        list_items(heap, list)[i] = faces[i];
    return list;
}

static inline void vm_answer_faces(Vm *vm, const int64_t *faces, int count) {
    vm_answer(vm, faces_new(&vm->state.heap, faces, count));
}

// Answers a roll from one face for each of its dice, which it may reorder.
static inline void vm_answer_dice(Vm *vm, Dice dice, int64_t *faces) {
    int64_t result = dice_result(dice, faces);
    if (dice_kind(dice) == DICE_FACES)
        vm_answer_faces(vm, faces, (int)dice.count);
    else
        vm_answer(vm, result);
}

// Which of a roll site's quick tables to use: QUICK_VARIANTS or more if it has none for these dice.
static inline uint64_t roll_variant(const Instruction *roll, const Slot *registers) {
    int varying_registers = roll->d;
    if (varying_registers == 0) return 0;
    return varying_registers == 1 ? (uint64_t)registers[roll->b] : QUICK_VARIANTS;
}

static inline uint64_t quick_word(QuickRolls *quick) {
    if (quick->words_left == 0) quick->refill(quick);
    return quick->words[--quick->words_left];
}

static inline Slot alias_draw(const AliasTable *table, QuickRolls *quick, Heap *heap) {
    unsigned __int128 spread = (unsigned __int128)quick_word(quick) * table->count;
    const AliasColumn *column = &table->columns[(uint64_t)(spread >> 64)];
    int64_t result = column->results[(uint64_t)spread >= column->threshold];
    return table->faces ? faces_new(heap, table->faces + result, table->face_count) : result;
}

// Lets a driver fail the run at the place where it is paused. It gives VM_FAILED.
PRINTF(3) VmStatus vm_fail(Vm *vm, FaultKind kind, const char *format, ...);
static inline FaultKind vm_fault(const Vm *vm) { return vm->state.heap.fault.kind; }
// The user's own code that the instruction at `pc` belongs to, looking outward through the calls
// that led there.
Span vm_span(const Vm *vm, int pc);
// The same for the `while` or battle that it is in, if it is in one.
Span vm_loop_span(const Vm *vm, int pc);
// Notes the error that failed the run. `addition` goes after its fix.
void vm_explain(const Vm *vm, Problems *problems, const char *addition);
