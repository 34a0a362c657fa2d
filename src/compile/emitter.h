// What the files that emit instructions share.
//
//   emit.c          goes through the procedures, and links them up at the end
//   operands.c      puts a value where an instruction can get at it
//   instructions.c  chooses the instructions for each step
//
// A frame has the allocated registers, then two for scratch, then a slot in which a call notes
// where it came from, and then that call's arguments, which are the start of the callee's frame.
#pragma once

#include "compile/registers.h"
#include "compile/storage.h"

enum { SCRATCH_REGISTERS = 2, RETURN_SLOTS = 1 };

typedef struct {
    Compiler *compiler;
    Program *program;
    Arena *arena; // The program's.
    Storage storage;
    Map exported;  // Where each list or text of the compiler's has been copied to.
    Map preloaded; // The constants that wait in registers.
    // The instructions that must be patched once everything has been emitted.
    Ints calls, global_uses;
    int room_for_lists; // Of the registers that are alive at every step.

    // The procedure in hand.
    const Procedure *procedure;
    Allocation allocation;
    int *label_pcs;
    Ints jumps; // Until they are patched, these hold their labels' numbers.
    int most_arguments;

    // The step in hand.
    int site;
    // A register whose value went straight to where the next step, a call, wants it; or NO_RESULT.
    int forwarded;
} Emitter;

static inline int machine_register(const Emitter *emitter, int reg) {
    return emitter->allocation.machine_register[reg];
}
static inline int scratch_register(const Emitter *emitter, int which) {
    assert(which < SCRATCH_REGISTERS);
    return emitter->allocation.count + which;
}
static inline int first_argument(const Emitter *emitter) {
    return emitter->allocation.count + SCRATCH_REGISTERS + RETURN_SLOTS;
}
static inline int next_pc(const Emitter *emitter) { return emitter->program->code.count; }

// ---- emit.c ----

void put(Emitter *emitter, Opcode op, int a, int b, int c, int d);
// Records the registers that are alive at the next instruction.
void note_live(Emitter *emitter, const Ints *live);

// ---- operands.c ----

// Whether it is a constant that fits in an instruction, with room to add one to it or to negate it.
bool is_small(Value value);
// Copies a constant from the compiler's heap to the program's.
Slot export_constant(Emitter *emitter, SlotKind kind, Slot constant);
void put_move(Emitter *emitter, int to, Value value);
// Gives a machine register that has the step's first or second argument, loading it if need be.
int in_register(Emitter *emitter, const Step *step, int arg);
void add_operand(Emitter *emitter, Value value);
// Gives the first one's number.
int add_operands(Emitter *emitter, const Step *step);

// ---- instructions.c ----

// Gives how many steps it dealt with, since one instruction can do the work of several.
int put_step(Emitter *emitter, const Step *step);
