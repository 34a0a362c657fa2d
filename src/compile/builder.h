// Adds steps to the end of a procedure. It folds constants as they come, and drops whatever cannot
// be reached, so its callers need check for neither.
#pragma once

#include "ir/ir.h"

typedef struct {
    Compiler *compiler;
    Procedure *procedure;
    Ints label_uses;
    bool reachable; // A run could get to the next step.
    Span span;      // The user's own code that the next step belongs to.
} Builder;

// What a term with no value gives, and what any gives where it cannot be reached.
static const Value NOTHING = {CONSTANT, SLOT_PLAIN, 0};

int add_site(Builder *builder, Site site);
void build_step(Builder *builder, Step step);
void build_move(Builder *builder, int to, Value value);
// Gives the step's result: a new register, or a value that is known without it.
Value build_computation(Builder *builder, Step step, SlotKind kind);
// The same, for an opcode that has nothing but arguments.
Value build_operation(Builder *builder, Opcode op, SlotKind kind, int arg_count, const Value *args);

int label_new(Builder *builder);
void build_jump(Builder *builder, int label);
// Goes to `yes` if the branch `op` would be taken, and otherwise to `no`.
void build_branch(Builder *builder, Opcode op, Value a, Value b, int yes, int no);
// For a label that only earlier steps can jump to. If none has, it leaves no trace.
void place_label(Builder *builder, int label);
// Gives the label of a loop's head, for the step that closes it.
int place_loop_head(Builder *builder);

// A place where paths meet, as after an `if`, each bringing a value.
typedef struct {
    int label;
    int reg; // Where they put it, or NO_RESULT until one has.
    int arrivals;
    Value first; // What the first brought.
} Junction;

// The value is absent if the paths bring none.
void arrive(Builder *builder, Junction *junction, Value value);
// Places the junction, if anything has arrived, and gives the value that was brought.
Value meet(Builder *builder, const Junction *junction);
