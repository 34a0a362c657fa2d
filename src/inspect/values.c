#include "inspect/values.h"

#include "builtins/maps.h"

#include <inttypes.h>

Slot view_variable(RunView view, const Symbol *variable) {
    const Program *program = view.vm->program;
    int place = program->variable_offsets.items[variable->number];
    return view_heap(view)->items[program->constants.count + place - 1];
}

// The entry that a field with a `key` stands for, or NULL if the map has none.
static const KeyedValue *view_entry(RunView view, Slot record, const Field *field) {
    Slot map = view_field(view, record, field->whole);
    const KeyedValue *entries = map_entries(view_heap(view), map);
    for (int i = 0; i < entry_count(map); i++) {
        if (entries[i].key == field->key->number) return &entries[i];
    }
    return NULL;
}

Slot view_field(RunView view, Slot record, const Field *field) {
    if (field->whole) {
        const KeyedValue *entry = view_entry(view, record, field);
        return entry ? entry->value : 0;
    }
    return view_heap(view)->items[record + view.vm->program->field_offsets.items[field->number]];
}

bool view_is_unset(RunView view, Slot record, const Field *field) {
    if (field->whole) return !is_tally(field->whole->type) && !view_entry(view, record, field);
    return field->given && !view_field(view, record, field->given);
}

// A field has no type if the script never makes a record that has it.
bool holds_modifiers(const Field *field) { return field->type && field->type->kind == TYPE_HELD; }

bool is_internal_field(const Field *field) {
    if (!field->name) return true;
    return field->name[0] == '_' && span_in_library(field->node->span) && !holds_modifiers(field);
}

void write_count(Buffer *text, int64_t count, const char *one, const char *many) {
    buffer_format(text, "%" PRId64 " %s", count, count == 1 ? one : many);
}

static void write_length(Buffer *text, RunView view, const Hold *hold) {
    if (hold->lasting == LASTS_FOREVER) return;
    buffer_add(text, " for ");
    if (hold->lasting == LASTS_CLASHES) write_count(text, hold->amount, "clash", "clashes");
    if (hold->lasting == LASTS_BATTLES) write_count(text, hold->amount, "battle", "battles");
    if (hold->lasting == LASTS_DAYS) {
        Wide days_left = (Wide)hold->amount - view_variable(view, view.model->today);
        write_count(text, (int64_t)days_left, "day", "days");
    }
}

void write_held_modifiers(Buffer *text, RunView view, Slot held) {
    const Heap *heap = view_heap(view);
    for (int i = 0; i < held_count(held); i++) {
        const Hold *hold = &held_items(heap, held)[i];
        if (i > 0) buffer_add(text, "; ");
        if (hold->modifier) {
            if (hold->off) buffer_add(text, "no ");
            buffer_add(text, view.model->modifier->members.items[hold->modifier - 1]->unique_name);
        } else {
            buffer_quoted(text, text_of(heap, hold->label).bytes, list_count(hold->label));
            buffer_format(text, " %+" PRId64, hold->value);
        }
        write_length(text, view, hold);
    }
}
