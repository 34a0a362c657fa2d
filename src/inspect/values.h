// Reading a run's records and variables from outside it, as saving a roster and auditing a game
// both do. The program must have been compiled for one of those purposes, or it may not store them.
#pragma once

#include "check/model.h"
#include "vm/vm.h"

typedef struct {
    const Model *model;
    const Vm *vm;
} RunView;

static inline const Heap *view_heap(RunView view) { return &view.vm->state.heap; }
Slot view_variable(RunView view, const Symbol *variable);
Slot view_field(RunView view, Slot record, const Field *field);
// Whether it is a `=>` field that is still worked out, or stands for an entry that is missing.
bool view_is_unset(RunView view, Slot record, const Field *field);

// A field that Fray keeps for its own use, or a hidden one. An army's modifiers are not among them.
bool is_internal_field(const Field *field);
bool holds_modifiers(const Field *field);
// As a roster has them: `high_ground; "Fever" -10 for 12 days`.
void write_held_modifiers(Buffer *text, RunView view, Slot held);
// "3 days"
void write_count(Buffer *text, int64_t count, const char *one, const char *many);
