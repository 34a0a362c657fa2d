// How the model's fields and variables are numbered as locations.
#pragma once

#include "ir/ir.h"

// A variable has a second location, which says whether its declaration has run. It is used only
// if a rule could reach the variable too soon.
enum { LOCATIONS_PER_VARIABLE = 2 };

static inline int count_locations(const Model *model) {
    return model->fields.count + LOCATIONS_PER_VARIABLE * model->variables.count;
}
static inline bool is_field_location(const Compiler *compiler, int location) {
    return location < compiler->model->fields.count;
}
static inline int variable_location(const Compiler *compiler, const Symbol *variable) {
    return compiler->model->fields.count + LOCATIONS_PER_VARIABLE * variable->number;
}
static inline int declared_flag_location(const Compiler *compiler, const Symbol *variable) {
    return variable_location(compiler, variable) + 1;
}
// The field that one of a NEW's arguments goes into.
static inline int argument_location(const Compiler *compiler, const Step *new, int arg) {
    const Type *type = compiler->model->records.items[new->record_type];
    return type->fields.items[arg]->number;
}

SlotKind location_kind(const Compiler *compiler, int location);
const char *location_name(const Compiler *compiler, int location);
// A roster is saved, and a game audited, by reading records and variables straight from the heap.
bool is_read_from_outside(const Compiler *compiler, int location);
