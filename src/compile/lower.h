// What lower.c, which does expressions and control flow, shares with calls.c, which does calls and procedures.
#pragma once

#include "ir/ir.h"

// Paths that meet, each bringing a value.
typedef struct {
    int label, reg, arrivals;
    Value only;
} Junction;

// Where a term's value goes.
typedef struct {
    enum { TO_VALUE, TO_BRANCH, TO_CALLER } kind;
    int yes, no;        // The labels of TO_BRANCH.
    Junction *junction; // If the value is bound for one, a term with several paths may take each straight there.
} Destination;

// One function's body, in its own procedure or inlined into another's.
typedef struct Frame {
    Function *function;
    Value *locals;
    Destination destination;
    Junction *exit;
    struct Frame *caller;
} Frame;

typedef struct LoopLabels {
    const Term *loop;
    const Frame *frame;
    int next, end;
    struct LoopLabels *outer;
} LoopLabels;

typedef struct {
    Compiler *compiler;
    Map texts;
    int *procedure_of; // By function number, from 1.

    int lowered;              // The procedures after this one have no steps yet.
    bool *declared, *guarded; // By variable number.
    int budget;               // The steps that inlining and unrolling may still add.
} Lowering;

typedef struct {
    Lowering *all;
    Compiler *compiler;
    Procedure *procedure;
    Ints label_uses;
    bool reachable;
    Frame *frame;
    LoopLabels *loop;
    int depth, loops;
    int inline_calls; // The calls inlined inside the outermost one.
    Span span;        // The user's own code that is being lowered.
} Lowerer;

Step *add_ir(Lowerer *lowerer, Opcode op, int result, int detail, int count, const Value *args);
Value add_computation(Lowerer *lowerer, Opcode op, SlotKind kind, int detail, int count, const Value *args);
// Gives the junction for a term's paths: the destination's, or else `own`, which the destination is then pointed at.
Junction *junction_for(Lowerer *lowerer, const Type *type, Destination *destination, Junction *own);
void arrive(Lowerer *lowerer, Junction *junction, Value value);
// Does nothing if the junction was not used.
Value meet(Lowerer *lowerer, const Junction *junction);
void bind_local(Lowerer *lowerer, const Local *local, Value value);

// The value means something only for TO_VALUE, and only if what follows is reachable.
Value lower_to(Lowerer *lowerer, const Term *term, Destination destination);
Value lower_value(Lowerer *lowerer, const Term *term);
Value deliver(Lowerer *lowerer, Value value, Destination destination);
Value lower_call(Lowerer *lowerer, const Term *call, Destination destination);
void lower_pending(Lowering *all);
