// Puts values where instructions can get at them.
#include "compile/emitter.h"

bool is_small(Value value) {
    // Any other kind of constant refers to the heap, and is not known until it is exported.
    bool is_just_bits = value.kind == SLOT_PLAIN || value.constant == 0;
    return is_constant(value) && is_just_bits && value.constant > INT32_MIN &&
           value.constant < INT32_MAX;
}

// ---- Constants ----

static void export_items(Emitter *emitter, Slot list, Slot copy) {
    const Heap *from = &emitter->compiler->constants;
    Heap *to = &emitter->program->constants;
    SlotKind kind = list_kind(from, list);
    int count = list_count(list);
    if (kind == SLOT_BYTE) {
        // The bytes after the end are cleared, so that every build has the same heap.
        to->items[to->count - 1] = 0;
        COPY_ITEMS((char *)list_items(to, copy), text_of(from, list).bytes, count);
        return;
    }
    for (int i = 0; i < count; i++) {
        // This may move the heap, so the item's address is found afterwards.
        Slot item = export_constant(emitter, kind_of_item(kind, i), list_items(from, list)[i]);
        list_items(to, copy)[i] = item;
    }
}

// Folding leaves litter in the compiler's heap, so only what is really used is copied out.
Slot export_constant(Emitter *emitter, SlotKind kind, Slot constant) {
    const Heap *from = &emitter->compiler->constants;
    Heap *to = &emitter->program->constants;
    if (kind == SLOT_NUMBER) return number_new(to, fraction_reduce(number_of(from, constant)));
    if (kind == SLOT_PLAIN || constant == 0) return constant;

    int count = list_count(constant);
    int entry =
        map_intern(emitter->compiler->arena, &emitter->exported, &constant, sizeof constant);
    int known_offset = emitter->exported.items[entry].number;
    if (known_offset) return slot_pair(count, known_offset);
    // Having no spare room, and being marked as shared, it can never be changed in place.
    Slot copy = list_new(to, list_kind(from, constant), count, count);
    list_share(to, copy);
    emitter->exported.items[entry].number = slot_offset(copy);
    export_items(emitter, constant, copy);
    return copy;
}

// ---- Registers ----

void put_move(Emitter *emitter, int to, Value value) {
    if (is_constant(value)) {
        Slot constant = export_constant(emitter, value.kind, value.constant);
        put(emitter, OP_LOAD, to, slot_offset(constant), slot_high(constant), 0);
    } else if (machine_register(emitter, value.reg) != to) {
        put(emitter, OP_MOVE, to, machine_register(emitter, value.reg), 0, 0);
    }
}

// A run's first frame is always in one place, so its constants can wait in registers just below it.
static int preloaded_register(Emitter *emitter, Value value) {
    Program *program = emitter->program;
    Slot constant = export_constant(emitter, value.kind, value.constant);
    int number =
        map_intern(emitter->compiler->arena, &emitter->preloaded, &constant, sizeof constant);
    if (number == program->preloaded.count) PUSH(emitter->arena, program->preloaded, constant);
    return -1 - number;
}

int in_register(Emitter *emitter, const Step *step, int arg) {
    Value value = step->args[arg];
    if (!is_constant(value)) return machine_register(emitter, value.reg);
    if (emitter->procedure->root) return preloaded_register(emitter, value);
    put_move(emitter, scratch_register(emitter, arg), value);
    return scratch_register(emitter, arg);
}

// ---- Runs of operands ----

void add_operand(Emitter *emitter, Value value) {
    Operand operand = {0};
    if (is_register(value))
        operand = (Operand){.mask = -1, .reg = machine_register(emitter, value.reg)};
    else
        operand.constant = export_constant(emitter, value.kind, value.constant);
    PUSH(emitter->arena, emitter->program->operands, operand);
}

int add_operands(Emitter *emitter, const Step *step) {
    int first = emitter->program->operands.count;
    for (int i = 0; i < step->arg_count; i++)
        add_operand(emitter, step->args[i]);
    return first;
}
