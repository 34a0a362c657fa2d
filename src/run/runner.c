#include "run/runner.h"

#include "syntax/parse.h"

#include <inttypes.h>

// What passing things to the host costs, in steps, so that an endless log is stopped as soon as an endless loop is.
enum { EVENT_STEPS = 500, CELL_STEPS = 100, BYTE_STEPS = 4, DIE_STEPS = 8 };

bool runner_start(Runner *runner, Memory *memory, Purpose purpose) {
    const Program *program = script_program(runner->script, purpose);
    if (!program) return false;
    runner->arena = runner->scratch = (Arena){.memory = memory};
    runner->problems = (Problems){.arena = &runner->arena};
    runner->narrates = purpose.narrates;
    runner->next_entry = runner->rolls_made = 0;
    runner->ruling_entry = -1;
    runner->faces = (Longs){0};
    vm_start(&runner->vm, &runner->arena, program, &runner->script->host, runner->script->plan.source.max_steps);
    return true;
}

void runner_release(Runner *runner) {
    arena_release(&runner->arena);
    arena_release(&runner->scratch);
}

static bool is_heard(const Runner *runner) { return runner->event && !runner->muted; }

static void send(Runner *runner, FrayEvent event) {
    if (!event.text) event.text = "";
    if (!event.source) event.source = "";
    event.closing = runner->statement == runner->script->model->statement_count;
    vm_charge(&runner->vm, EVENT_STEPS);
    if (is_heard(runner)) runner->event(runner->context, &event);
}

static const char *export_text(Runner *runner, Slot text) {
    vm_charge(&runner->vm, (int64_t)BYTE_STEPS * list_count(text));
    return list_count(text) ? text_export(&runner->scratch, &runner->vm.state.heap, text) : "";
}

static bool can_afford(const Runner *runner) { return runner->vm.steps_left + runner->vm.fuel >= 0; }

static FrayRow export_row(Runner *runner, Slot list) {
    const char **cells = NEW_ARRAY(&runner->scratch, const char *, list_count(list) + 1);
    int count = 0;
    for (; count < list_count(list) && can_afford(runner); count++) {
        cells[count] = export_text(runner, list_items(&runner->vm.state.heap, list)[count]);
        vm_charge(&runner->vm, CELL_STEPS);
    }
    return (FrayRow){cells, count};
}

static FrayEvent export_event(Runner *runner) {
    Vm *vm = &runner->vm;
    Slot lists = vm_operand(vm, 2);
    FrayGrid *grids = NEW_ARRAY(&runner->scratch, FrayGrid, list_count(lists) + 1);
    for (int i = 0; i < list_count(lists) && can_afford(runner); i++) {
        Slot list = list_items(&vm->state.heap, lists)[i];
        FrayRow *rows = NEW_ARRAY(&runner->scratch, FrayRow, list_count(list) + 1);
        vm_charge(vm, (int64_t)CELL_STEPS * (list_count(list) + 1));
        for (int k = 0; k < list_count(list) && can_afford(runner); k++)
            rows[k] = export_row(runner, list_items(&vm->state.heap, list)[k]);
        grids[i] = (FrayGrid){rows, list_count(list)};
    }
    return (FrayEvent){(FrayEventKind)vm_operand(vm, 0), export_text(runner, vm_operand(vm, 1)),
                       export_text(runner, vm_operand(vm, 3)), grids, .grid_count = list_count(lists)};
}

FrayValue report_value(Arena *arena, const Vm *vm) {
    const Heap *heap = &vm->state.heap;
    FrayValue value = {.kind = (FrayValueKind)vm_operand(vm, REPORT_KIND),
                       .numerator = vm_operand(vm, REPORT_VALUE),
                       .denominator = 1,
                       .text = text_export(arena, heap, vm_operand(vm, REPORT_TEXT)),
                       .identity = text_export(arena, heap, vm_operand(vm, REPORT_IDENTITY))};
    Buffer shown = {.arena = arena};
    if (value.kind == FRAY_NUMBER) {
        Fraction number = fraction_reduce(number_of(heap, value.numerator));
        value.numerator = number.numerator;
        value.denominator = number.denominator;
        if (number.denominator == 1)
            value.kind = FRAY_INT;
        else
            fraction_show(&shown, number);
    }
    if (value.kind == FRAY_INT) buffer_integer(&shown, value.numerator);
    if (value.kind == FRAY_BOOL) buffer_add(&shown, value.numerator ? "true" : "false");
    value.shown = value.kind == FRAY_ENUM ? text_export(arena, heap, vm_operand(vm, REPORT_SHOWN))
                  : shown.count           ? shown.items
                                          : value.text;
    return value;
}

// ---- Rolls and questions ----

FrayRoll runner_roll(Runner *runner) {
    Vm *vm = &runner->vm;
    Dice dice = vm_dice(vm);
    Buffer written = {.arena = &runner->scratch}, words = {.arena = &runner->scratch};
    dice_write(&written, dice);
    dice_describe(&words, dice);
    Slot owner = vm_operand(vm, ROLL_ARMY);
    FrayRoll roll = {.dice = written.items,
                     .words = words.items,
                     .label = export_text(runner, vm_operand(vm, ROLL_LABEL)),
                     .army = export_text(runner, owner ? list_items(&vm->state.heap, owner)[0] : 0),
                     .lists_faces = dice_kind(dice) == DICE_FACES};
    bool names_army =
        !*roll.army || (text_starts(roll.label, roll.army) && !is_name_character(roll.label + strlen(roll.army)));
    roll.title = !*roll.label ? (*roll.army ? roll.army : "Roll")
                 : names_army ? roll.label
                              : text_format(&runner->scratch, "%s, %s", roll.army, roll.label);
    return roll;
}

void runner_settle_roll(Runner *runner, FrayRoll *roll, int face_count) {
    Vm *vm = &runner->vm;
    Dice dice = vm_dice(vm);
    int64_t *faces = runner->faces.items;
    // The log shows the faces in the order that they fell.
    roll->faces = runner->narrates ? arena_copy(&runner->scratch, faces, sizeof *faces * (size_t)face_count) : faces;
    roll->face_count = face_count;
    if (face_count > 0) roll->result = dice_result(dice, faces);
    vm_charge(vm, (int64_t)face_count * (dice_kind(dice) == DICE_SUM && !runner->narrates ? DIE_STEPS : CELL_STEPS));
    runner->rolls_made++;
    if (runner->narrates) send(runner, (FrayEvent){FRAY_EVENT_ROLL, .roll = *roll});
    if (dice_kind(dice) == DICE_FACES)
        vm_answer_faces(vm, faces, face_count);
    else
        vm_answer(vm, roll->result);
}

void runner_throw(Runner *runner, Random *random, FrayRoll *roll) {
    Dice dice = vm_dice(&runner->vm);
    RESERVE(&runner->arena, runner->faces, (int)dice.count);
    random_faces(random, dice, runner->faces.items);
    runner_settle_roll(runner, roll, (int)dice.count);
}

bool dice_accept(Dice dice, const int64_t *values, int count, bool as_faces, Buffer *why) {
    Dice shown = as_faces ? (Dice){dice.style & ~DICE_KIND_MASK, 1, dice.sides, 0} : dice;
    for (int i = 0; i < count; i++) {
        if (as_faces ? dice_can_show(dice, values[i]) : dice_can_give(dice, values[i])) continue;
        dice_write(why, shown);
        buffer_format(why, " cannot give %" PRId64 "\nIt gives ", values[i]);
        dice_describe_range(why, shown);
        buffer_add(why, ".");
        return false;
    }
    return true;
}

FrayQuestion runner_question(Runner *runner) {
    Vm *vm = &runner->vm;
    FrayQuestion question = {export_text(runner, vm_operand(vm, 0)), export_row(runner, vm_operand(vm, 1)),
                             (int)vm_operand(vm, 2) - 1};
    // Out of steps, the run is about to stop.
    if (question.options.count < list_count(vm_operand(vm, 1)))
        question = (FrayQuestion){"", {(const char *const *)&runner->script->plan.source.path, 1}, 0};
    return question;
}

void runner_settle_question(Runner *runner, const FrayQuestion *question, int option) {
    const char *answer = question->options.cells[option];
    if (runner->narrates)
        send(runner,
             (FrayEvent){FRAY_EVENT_ANSWER, question->text, .value = {FRAY_STRING, option, 1, answer, answer, ""}});
    vm_answer(&runner->vm, option + 1);
}

// ---- Replay ----

static const Entry *next_entry(Runner *runner) {
    const Journal *journal = runner->journal;
    // Only a run that narrates can tell the troops, so one that does not has been checked by one that does.
    while (journal && runner->next_entry < journal->entries.count) {
        const Entry *entry = &journal->entries.items[runner->next_entry];
        if (entry->kind != ENTRY_PLAYERS && (entry->kind != ENTRY_TROOPS || runner->narrates)) return entry;
        runner->next_entry++;
    }
    return NULL;
}

bool runner_is_caught_up(Runner *runner) { return !next_entry(runner); }

static void consume_entry(Runner *runner) {
    if (runner->next_entry++ == runner->unmute_at) runner->muted = false;
    vm_refill_steps(&runner->vm);
}

static bool differ(Runner *runner, const Entry *entry, const char *now) {
    Arena *arena = &runner->arena;
    Span place = vm_span(&runner->vm, runner->vm.state.pc);
    problem_at(&runner->problems, journal_span(arena, runner->journal, entry),
               "the script no longer matches the journal from here\nThe journal has %s.\nNow %s%s%s.",
               journal_describe(arena, entry), now, place.source ? ", at " : "", span_place(arena, place));
    return false;
}

static bool comes_to(Runner *runner, const Entry *entry, Entry now) {
    return differ(runner, entry,
                  text_format(&runner->arena, "the script comes to %s", journal_describe(&runner->arena, &now)));
}

static bool replay_roll(Runner *runner, const Entry *entry) {
    FrayRoll roll = runner_roll(runner);
    Dice dice = vm_dice(&runner->vm);
    if (entry->kind != ENTRY_ROLL || !text_equal(entry->dice, roll.dice) ||
        (runner->narrates && !text_equal(entry->text, roll.title))) {
        return comes_to(runner, entry, (Entry){ENTRY_ROLL, .dice = roll.dice, .text = roll.title});
    }
    int count = entry->faces.count;
    Buffer why = {.arena = &runner->scratch};
    bool possible = count || roll.lists_faces
                        ? count == dice.count && dice_accept(dice, entry->faces.items, count, true, &why)
                        : dice_accept(dice, &entry->result, 1, false, &why);
    RESERVE(&runner->arena, runner->faces, count);
    COPY_ITEMS(runner->faces.items, entry->faces.items, count);
    if (!possible || (count && !roll.lists_faces && dice_result(dice, runner->faces.items) != entry->result))
        return differ(runner, entry, "those dice cannot give what it records");
    COPY_ITEMS(runner->faces.items, entry->faces.items, count);
    consume_entry(runner);
    roll.result = entry->result;
    roll.given = entry->origin == ROLL_TYPED;
    runner_settle_roll(runner, &roll, count);
    return true;
}

static bool replay_answer(Runner *runner, const Entry *entry) {
    FrayQuestion question = runner_question(runner);
    if (entry->kind != ENTRY_ANSWER || !text_equal(entry->text, question.text))
        return comes_to(runner, entry, (Entry){ENTRY_ANSWER, .text = question.text});
    for (int i = 0, seen = 0; i < question.options.count; i++) {
        if (!text_equal(question.options.cells[i], entry->answer) || seen++ < entry->occurrence) continue;
        consume_entry(runner);
        runner_settle_question(runner, &question, i);
        return true;
    }
    return differ(runner, entry, "that is not one of its options");
}

static bool replay_pause(Runner *runner, const Entry *entry) {
    if (entry->kind != ENTRY_GO && entry->kind != ENTRY_RULING)
        return comes_to(runner, entry, (Entry){.kind = ENTRY_GO});
    int known =
        entry->kind == ENTRY_RULING ? map_find(&runner->script->rulings, entry->text, text_length(entry->text)) : -1;
    int ruling = known < 0 ? 0 : runner->script->rulings.items[known].number;
    if (entry->kind == ENTRY_RULING && !ruling) return differ(runner, entry, "that statement has an error in it");
    if (ruling) runner->ruling_entry = runner->next_entry;
    consume_entry(runner);
    if (ruling && runner->narrates) send(runner, (FrayEvent){FRAY_EVENT_RULING, .text = entry->text});
    vm_answer(&runner->vm, ruling);
    return true;
}

static bool note_troops(Runner *runner, FrayGrid sides) {
    const Entry *entry = next_entry(runner);
    Entry now = {ENTRY_TROOPS, .text = journal_troops(&runner->scratch, sides)};
    if (!entry && runner->records) {
        journal_add(runner->journal, now);
        entry = next_entry(runner);
    }
    if (!entry) return true;
    if (entry->kind != ENTRY_TROOPS || !text_equal(entry->text, now.text)) return comes_to(runner, entry, now);
    runner->next_entry++;
    return true;
}

// ---- The run ----

static void supply_rolls(Runner *runner) {
    Vm *vm = &runner->vm;
    Slot list = vm_operand(vm, 0);
    for (int i = 0; i < list_count(list); i++) {
        PUSH(&runner->arena, runner->supplied, list_items(&vm->state.heap, list)[i]);
        PUSH(&runner->arena, runner->suppliers, vm_span(vm, vm->state.pc));
    }
}

VmStatus refuse_supplied_rolls(Vm *vm) {
    return vm_fail(
        vm,
        "`rolls` fixes the dice, so it works only under `fray run` and `fray test`\nMove it inside a `test` block.");
}

// Serves a request that needs no decision, and says why the run must stop if it must.
static bool serve(Runner *runner, Stop *stop) {
    Vm *vm = &runner->vm;
    FrayEvent event;
    *stop = STOP_FAILED;
    switch (vm_request(vm)) {
    case REQUEST_EVENT:
        event = export_event(runner);
        *stop = STOP_DIFFERENCE;
        if (!can_afford(runner)) break;
        if (event.kind == FRAY_EVENT_CLASH && runner->journal && !note_troops(runner, event.grids[0])) return false;
        send(runner, event);
        break;
    case REQUEST_REPORT:
        if (runner->report && !runner->report(runner->context, vm)) return false;
        if (!runner->report)
            send(runner, (FrayEvent){FRAY_EVENT_REPORT, export_text(runner, vm_operand(vm, 0)),
                                     .value = report_value(&runner->scratch, vm)});
        vm_charge(vm, (int64_t)BYTE_STEPS * list_count(vm_operand(vm, 3)));
        break;
    case REQUEST_ROLLS:
        if (!runner->takes_supplied_rolls) return !refuse_supplied_rolls(vm);
        supply_rolls(runner);
        break;
    case REQUEST_ROSTER:
        if (!roster_event(runner, &event)) return false;
        send(runner, event);
        break;
    case REQUEST_STATEMENT:
        runner->statement = (int)vm_operand(vm, 0);
        if (runner->between_statements) runner->between_statements(runner->context);
        break;
    default: break;
    }
    vm_answer(vm, runner->test);
    return true;
}

Stop runner_advance(Runner *runner) {
    Vm *vm = &runner->vm;
    for (;;) {
        if (runner->stops_when_caught_up && !next_entry(runner)) return STOP_CAUGHT_UP;
        arena_reset(&runner->scratch);
        VmStatus status = vm_run(vm);
        if (status == VM_FAILED || status == VM_INTERRUPTED)
            return status == VM_FAILED ? STOP_FAILED : STOP_INTERRUPTED;
        Stop stop = status == VM_DONE               ? STOP_DONE
                    : status == VM_ROLL             ? STOP_ROLL
                    : vm_request(vm) == REQUEST_ASK ? STOP_QUESTION
                                                    : STOP_PAUSE;
        if (stop == STOP_PAUSE && vm_request(vm) != REQUEST_RULING) {
            if (serve(runner, &stop)) continue;
            return stop;
        }
        if (stop == STOP_PAUSE) runner->ruling_entry = -1;
        if (stop == STOP_PAUSE && runner->at_pause) runner->at_pause(runner->context);
        const Entry *entry = next_entry(runner);
        if (!entry) return stop;
        bool matches = stop == STOP_ROLL       ? replay_roll(runner, entry)
                       : stop == STOP_QUESTION ? replay_answer(runner, entry)
                       : stop == STOP_PAUSE    ? replay_pause(runner, entry)
                                               : differ(runner, entry, "the script ends before that");
        if (!matches) return STOP_DIFFERENCE;
    }
}

FrayStatus runner_show(const Runner *runner, bool everything, bool explains) {
    const Vm *vm = &runner->vm;
    Runner copy = {.script = runner->script, .context = runner->context, .event = runner->event, .narrates = true};
    copy.arena = copy.scratch = (Arena){.memory = runner->arena.memory};
    copy.problems.arena = &copy.arena;
    vm_start(&copy.vm, &copy.arena, vm->program, vm->host, vm->max_steps);
    State *state = &copy.vm.state;
    heap_take(&state->heap, vm->state.heap.count - state->heap.count);
    COPY_ITEMS(state->heap.items, vm->state.heap.items, vm->state.heap.count);
    state->pc = everything ? vm->program->status_entry : vm->program->sides_entry;
    Stop stop = runner_advance(&copy);
    FrayStatus status = explains ? runner_conclude(&copy, stop) : FRAY_OK;
    runner_release(&copy);
    return status;
}

FrayStatus runner_conclude(Runner *runner, Stop stop) {
    if (stop == STOP_FAILED) vm_explain(&runner->vm, &runner->problems, "");
    FrayStatus status = problems_send(&runner->problems, &runner->script->host);
    return stop == STOP_INTERRUPTED ? FRAY_INTERRUPTED : status == FRAY_OK ? FRAY_OK : FRAY_SCRIPT_ERROR;
}
