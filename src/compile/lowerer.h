// What the files that lower terms share.
//
//   lower.c     the procedures, and which of the following each kind of term goes to
//   values.c    constants, variables, fields, operations, rolls and requests
//   control.c   blocks, choices and loops
//   calls.c     calls, and whether to inline them
#pragma once

#include "compile/builder.h"
#include "ir/locations.h"

// What is to be done with a term's value. Passing it down means that a condition can go straight
// to its branches, and `return if a then b else c` can return from each, with no value between.
typedef struct {
    enum { TO_VALUE, TO_BRANCH, TO_CALLER } kind;
    int yes, no;        // The labels of TO_BRANCH.
    Junction *junction; // If the value is bound for one, each of the term's paths may go there.
} Destination;

// One function's body, in its own procedure or inlined into another's.
typedef struct Frame {
    const Function *function;
    Value *locals;
    Destination destination; // For what it returns,
    Junction *exit;          // and where its returns meet.
    struct Frame *caller;
} Frame;

typedef struct LoopLabels {
    const Term *loop;
    const Frame *frame; // A function that is inlined into itself has the same loop twice.
    int next, end;      // For `continue` and `break`.
    struct LoopLabels *outer;
} LoopLabels;

// For the whole program.
typedef struct {
    Compiler *compiler;
    Map texts;           // The constant for each.
    int *procedure_of;   // By function number, from 1.
    int lowered;         // The procedures before this one have their steps, or are getting them.
    bool *declared;      // By variable number: the top level has been lowered past its declaration.
    bool *guarded;       // By variable number: some step checks that its declaration has run.
    int inlining_budget; // The terms that inlining may still add.
} Lowering;

// A list that was written out, such as a battle's two armies, and the register that it is in.
enum { SHORT_LIST = 2 };
typedef struct {
    int reg, count;
    Value items[SHORT_LIST];
} ShortList;

// For one procedure.
typedef struct {
    Builder builder;
    Lowering *all;
    Compiler *compiler;
    Frame *frame;
    LoopLabels *loop;
    int depth;        // Of terms within terms, through inlined calls too.
    int loops;        // Those around the term in hand that have not been unrolled.
    int inline_calls; // The calls that have been inlined inside the outermost inlined one.
    ShortList latest_short_list;
} Lowerer;

static inline bool is_for(const Lowerer *lowerer, PurposeFlag purpose) {
    return lowerer->compiler->purpose & purpose;
}

// ---- lower.c ----

// The value that these give means something only for TO_VALUE, and if what follows is reachable.
Value lower_to(Lowerer *lowerer, const Term *term, Destination destination);
Value lower_value(Lowerer *lowerer, const Term *term);
Value deliver(Lowerer *lowerer, Value value, Destination destination);
// Gives the junction for a term's paths: the destination's if it has one, or else `own`, which the
// destination is then pointed at. Either way, the caller ends by meeting at `own`.
Junction *junction_for(Lowerer *lowerer, const Type *type, Destination *destination, Junction *own);
// The function's own procedure, by number. A new one is lowered by the next lower_pending.
int procedure_for(Lowering *all, Function *function, bool cold);
void lower_pending(Lowering *all);

// ---- values.c ----

Value text_value(Lowerer *lowerer, const char *text);
// Notes that a list now has two owners, if lists of its type are ever changed in place.
Value share(Lowerer *lowerer, const Type *type, Value list);
void bind_local(Lowerer *lowerer, const Local *local, Value value);
Value lower_list(Lowerer *lowerer, const Term *term);
Value lower_local(Lowerer *lowerer, const Term *term);
void lower_set_local(Lowerer *lowerer, const Term *term);
Value lower_variable(Lowerer *lowerer, const Term *term);
void lower_set_variable(Lowerer *lowerer, const Term *term);
Value lower_field(Lowerer *lowerer, const Term *term);
Value lower_new(Lowerer *lowerer, const Term *term);
Value lower_operation(Lowerer *lowerer, const Term *term);
Value lower_roll(Lowerer *lowerer, const Term *term);
Value lower_request(Lowerer *lowerer, const Term *term);
void lower_stop(Lowerer *lowerer, const Term *term, Opcode op);

// ---- control.c ----

Value lower_compare(Lowerer *lowerer, const Term *term, Destination destination);
Value lower_if(Lowerer *lowerer, const Term *term, Destination destination);
Value lower_switch(Lowerer *lowerer, const Term *term, Destination destination);
Value lower_block(Lowerer *lowerer, const Term *term, Destination destination);
void lower_while(Lowerer *lowerer, const Term *term);
void lower_for(Lowerer *lowerer, const Term *term);
void lower_leave(Lowerer *lowerer, const Term *term);
void lower_return(Lowerer *lowerer, const Term *term);

// ---- calls.c ----

Value lower_body(Lowerer *lowerer, const Function *function, const Value *args,
                 Destination destination);
Value lower_call(Lowerer *lowerer, const Term *call, Destination destination);
