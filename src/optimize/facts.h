// What simplify.c knows at one point in a procedure, as it walks forward through it.
//
// Two things make a fact stop holding, and neither needs a search.
//
//   A write. Each register and location has a version, which every write replaces with a new one.
//   Facts are filed under the versions that they were learnt of, so after a write nobody asks for
//   the old ones.
//
//   Another way in. Facts sit on a stack. Jumps only go forward, so what was known at the first
//   jump to a label is a bottom part of the stack, and whatever of it still stands holds on every
//   later way there too. Reaching the label pops the rest.
#pragma once

#include "ir/locations.h"

// Something that has been computed, such as `a + b` or `x.troops`, of the versions then current.
// Its bytes are a key, so it has no gaps.
typedef struct {
    int op, detail;
    int constants;        // A bit for each argument that is one.
    int location_version; // For a load.
    int calls_version;    // For a load that a call could change.
    int padding;
    Slot args[3]; // A constant, or a register and its version.
} Expression;

enum { MOST_EXPRESSION_ARGS = 3 };

typedef struct {
    Value value;
    int version; // Of the value's register, if it is one.
    bool holds;
} Fact;

// What is known of one version of a register. Each is a fact's number, or 0.
typedef struct {
    int copy;    // It equals that fact's value.
    int nonzero; // It is not 0, false or none.
    int fresh;   // It came straight from a NEW.
} VersionFacts;

typedef struct {
    int slot;
    int old_version;
} VersionChange;

// A slot is anything that has versions: each register, then one for "whatever a call can change",
// then each location that this procedure touches.
typedef struct {
    const Compiler *compiler;
    const Procedure *procedure;
    Arena *arena;
    Map location_slots;
    int *versions; // By slot.
    VEC(VersionFacts) by_version;
    VEC(VersionChange) history;
    int *last_rejoin; // By slot: the number of the last rejoin that dealt with it.
    int rejoins;

    VEC(Fact) facts;
    Ints standing; // The stack of those that hold.
    Map results;   // The fact that gives each Expression's value.
} Facts;

// A point on the walk, to come back to at a label.
typedef struct {
    int first_fact, first_change;
} Milestone;

Facts facts_new(Arena *arena, const Compiler *compiler, const Procedure *procedure);
Milestone facts_milestone(const Facts *facts);
// Arrives at a label that was first jumped to at this milestone. If that is the only way there,
// everything is as it was then. Otherwise, whatever has been written since is unknown.
void facts_rejoin(Facts *facts, Milestone first_jump, bool only_way);
// Outdates what was known of whatever the step writes.
void facts_apply_writes(Facts *facts, const Step *step);

// These give NULL if nothing is known.
const Value *known_copy(const Facts *facts, int reg);
const Value *known_result(const Facts *facts, const Expression *expression);
bool known_nonzero(const Facts *facts, Value value);
bool known_fresh(const Facts *facts, Value value);

void learn_copy(Facts *facts, int reg, Value value);
void learn_result(Facts *facts, const Expression *expression, Value value);
void learn_nonzero(Facts *facts, Value value);
void learn_fresh(Facts *facts, Value record);

Expression expression_of(const Facts *facts, Opcode op, int detail, int count, const Value *args);
