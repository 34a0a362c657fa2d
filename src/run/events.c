#include "run/events.h"

bool can_afford_more(const Runner *runner) { return runner->vm.steps_left + runner->vm.fuel >= 0; }

static Slot item_of(const Runner *runner, Slot list, int index) {
    return list_items(&runner->vm.state.heap, list)[index];
}

const char *export_text(Runner *runner, Slot text) {
    if (list_count(text) == 0) return "";
    vm_charge(&runner->vm, (int64_t)BYTE_STEPS * list_count(text));
    return text_export(&runner->scratch, &runner->vm.state.heap, text);
}

FrayRow export_row(Runner *runner, Slot texts) {
    const char **cells = NEW_ARRAY(&runner->scratch, const char *, list_count(texts) + 1);
    int count = 0;
    for (; count < list_count(texts) && can_afford_more(runner); count++) {
        cells[count] = export_text(runner, item_of(runner, texts, count));
        vm_charge(&runner->vm, CELL_STEPS);
    }
    return (FrayRow){cells, count};
}

static FrayGrid export_grid(Runner *runner, Slot list) {
    int count = list_count(list);
    FrayRow *rows = NEW_ARRAY(&runner->scratch, FrayRow, count + 1);
    vm_charge(&runner->vm, (int64_t)CELL_STEPS * (count + 1));
    for (int i = 0; i < count && can_afford_more(runner); i++)
        rows[i] = export_row(runner, item_of(runner, list, i));
    return (FrayGrid){rows, count};
}

FrayEvent export_event(Runner *runner) {
    Vm *vm = &runner->vm;
    Slot list = vm_operand(vm, EVENT_GRIDS);
    int count = list_count(list);
    FrayGrid *grids = NEW_ARRAY(&runner->scratch, FrayGrid, count + 1);
    for (int i = 0; i < count && can_afford_more(runner); i++)
        grids[i] = export_grid(runner, item_of(runner, list, i));
    return (FrayEvent){.kind = (FrayEventKind)vm_operand(vm, EVENT_KIND),
                       .text = export_text(runner, vm_operand(vm, EVENT_TEXT)),
                       .source = export_text(runner, vm_operand(vm, EVENT_SOURCE)),
                       .grids = grids,
                       .grid_count = count,
                       .known_to = export_row(runner, vm_operand(vm, EVENT_AUDIENCE))};
}

static const char *shown_text(Arena *arena, const Vm *vm, const FrayValue *value) {
    Buffer shown = {.arena = arena};
    switch (value->kind) {
    case FRAY_INT: buffer_integer(&shown, value->numerator); return shown.items;
    case FRAY_NUMBER:
        fraction_show(&shown, (Fraction){value->numerator, value->denominator});
        return shown.items;
    case FRAY_BOOL: return value->numerator ? "true" : "false";
    case FRAY_ENUM: return text_export(arena, &vm->state.heap, vm_operand(vm, REPORT_SHOWN));
    default: return value->text;
    }
}

FrayValue report_value(Arena *arena, const Vm *vm) {
    const Heap *heap = &vm->state.heap;
    Slot slot = vm_operand(vm, REPORT_VALUE);
    FrayValue value = {.kind = (FrayValueKind)vm_operand(vm, REPORT_KIND),
                       .numerator = slot,
                       .denominator = 1,
                       .text = text_export(arena, heap, vm_operand(vm, REPORT_TEXT)),
                       .identity = text_export(arena, heap, vm_operand(vm, REPORT_IDENTITY))};
    if (value.kind == FRAY_NUMBER) {
        Fraction number = fraction_reduce(number_of(heap, slot));
        value.numerator = number.numerator;
        value.denominator = number.denominator;
        if (number.denominator == 1) value.kind = FRAY_INT;
    }
    value.shown = shown_text(arena, vm, &value);
    return value;
}

static bool is_wanted(const Runner *runner, const FrayEvent *event) {
    bool is_in_log = event->kind != FRAY_EVENT_REPORT && event->kind != FRAY_EVENT_ROSTER;
    // What closes the log sums up all of it.
    if (is_in_log && runner->since && event->day < runner->since && !event->closing) return false;
    if (!runner->view) return true;
    for (int i = 0; i < event->known_to.count; i++) {
        if (text_equal(event->known_to.cells[i], runner->view)) return true;
    }
    return false;
}

void send_event(Runner *runner, FrayEvent event) {
    if (!event.text) event.text = "";
    if (!event.source) event.source = "";
    event.closing = runner->statement == runner->script->model->statement_count;
    if (runner->narrates) event.day = runner_day(runner);
    vm_charge(&runner->vm, EVENT_STEPS);
    if (!runner->event || runner->muted || !is_wanted(runner, &event)) return;
    // Who else knows of something is itself a secret.
    if (runner->view) event.known_to = (FrayRow){0};
    runner->event(runner->context, &event);
}
