#include "ir/locations.h"

static const Symbol *variable_at(const Compiler *compiler, int location) {
    const Model *model = compiler->model;
    return model->variables.items[(location - model->fields.count) / LOCATIONS_PER_VARIABLE];
}

SlotKind location_kind(const Compiler *compiler, int location) {
    if (is_field_location(compiler, location)) {
        const Field *field = compiler->model->fields.items[location];
        return field->type ? slot_kind(field->type) : SLOT_PLAIN;
    }
    const Symbol *variable = variable_at(compiler, location);
    bool is_flag = location == declared_flag_location(compiler, variable);
    return is_flag ? SLOT_PLAIN : slot_kind(variable->type);
}

const char *location_name(const Compiler *compiler, int location) {
    if (is_field_location(compiler, location))
        return compiler->model->fields.items[location]->node->name;
    return variable_at(compiler, location)->name;
}

bool is_read_from_outside(const Compiler *compiler, int location) {
    // Each event of a log has its day.
    bool is_today = location == variable_location(compiler, compiler->model->today);
    if (is_today && compiler->purpose & PURPOSE_NARRATES) return true;
    if (!(compiler->purpose & (PURPOSE_SAVES_ROSTER | PURPOSE_AUDITS))) return false;
    if (is_field_location(compiler, location)) {
        const Field *field = compiler->model->fields.items[location];
        return field->owner->kind == TYPE_RECORD && field->type;
    }
    const Symbol *variable = variable_at(compiler, location);
    if (location == declared_flag_location(compiler, variable)) return false;
    if (compiler->purpose & PURPOSE_AUDITS) return true;
    // A roster needs the list of armies, the date, and the variables that name records.
    return variable->type->kind == TYPE_RECORD || span_in_library(symbol_node(variable)->span);
}
