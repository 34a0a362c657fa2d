#include "run/prompts.h"

#include "builtins/maps.h"
#include "run/events.h"
#include "syntax/parse.h"

#include <inttypes.h>

// ---- Rolls ----

static bool starts_with_word(const char *text, const char *word) {
    return text_starts(text, word) && !is_name_character(text + strlen(word));
}

static const char *title_of(Arena *arena, const char *army, const char *label) {
    if (!*label) return *army ? army : "Roll";
    if (!*army || starts_with_word(label, army)) return label;
    return text_format(arena, "%s, %s", army, label);
}

FrayRoll runner_roll(Runner *runner) {
    Vm *vm = &runner->vm;
    Dice dice = vm_dice(vm);
    Buffer written = {.arena = &runner->scratch};
    Buffer words = {.arena = &runner->scratch};
    dice_write(&written, dice);
    dice_describe(&words, dice);
    Slot owner = vm_operand(vm, ROLL_ARMY);
    Slot owner_name = owner ? list_items(&vm->state.heap, owner)[OWNER_NAME] : 0;
    FrayRoll roll = {.dice = written.items,
                     .words = words.items,
                     .label = export_text(runner, vm_operand(vm, ROLL_LABEL)),
                     .army = export_text(runner, owner_name),
                     .lists_faces = dice_kind(dice) == DICE_FACES};
    roll.title = title_of(&runner->scratch, roll.army, roll.label);
    return roll;
}

// A player can name an army as another side has, so it also goes by whose the roll is.
const char *kind_of_roll(Runner *runner, const char *title) {
    Slot owner = vm_operand(&runner->vm, ROLL_ARMY);
    Slot identifier = owner ? list_items(&runner->vm.state.heap, owner)[OWNER_IDENTIFIER] : 0;
    return text_format(&runner->scratch, "%s %s", export_text(runner, identifier), title);
}

int *rolls_like(Runner *runner, const char *kind) {
    if (runner->roll_day != runner_day(runner)) {
        arena_reset(&runner->day_arena);
        runner->rolls_today = (Map){0};
        runner->roll_day = runner_day(runner);
    }
    int entry = map_intern(&runner->day_arena, &runner->rolls_today, kind, text_length(kind));
    return &runner->rolls_today.items[entry].number;
}

void runner_settle_roll(Runner *runner, FrayRoll *roll, int face_count) {
    enum { STEPS_TO_ADD_A_DIE = 8 };
    Vm *vm = &runner->vm;
    Dice dice = vm_dice(vm);
    int64_t *faces = runner->faces.items;
    roll->faces = faces;
    roll->face_count = face_count;
    // Finding the result may sort the faces, and the log shows them in the order that they fell.
    if (runner->narrates)
        roll->faces = arena_copy(&runner->scratch, faces, sizeof *faces * (size_t)face_count);
    if (face_count > 0) roll->result = dice_result(dice, faces);

    bool is_only_added = dice_kind(dice) == DICE_SUM && !runner->narrates;
    vm_charge(vm, (int64_t)face_count * (is_only_added ? STEPS_TO_ADD_A_DIE : CELL_STEPS));
    runner->rolls_made++;
    if (runner->records) ++*rolls_like(runner, kind_of_roll(runner, roll->title));
    if (runner->narrates) {
        FrayRow audience = export_row(runner, vm_operand(vm, ROLL_AUDIENCE));
        send_event(runner, (FrayEvent){FRAY_EVENT_ROLL, .roll = *roll, .known_to = audience});
    }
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
    Dice shown = as_faces ? one_of_dice(dice) : dice;
    for (int i = 0; i < count; i++) {
        bool is_possible =
            as_faces ? dice_can_show(dice, values[i]) : dice_can_give(dice, values[i]);
        if (is_possible) continue;
        dice_write(why, shown);
        buffer_format(why, " cannot give %" PRId64 "\nIt gives ", values[i]);
        dice_describe_range(why, shown);
        buffer_add(why, ".");
        return false;
    }
    return true;
}

// ---- Questions ----

// The default has some of the offered map's keys, in the same order.
static void describe_amounts(Runner *runner, FrayQuestion *question) {
    const Heap *heap = &runner->vm.state.heap;
    Slot offered = vm_operand(&runner->vm, ASK_OFFERED);
    Slot fallback = vm_operand(&runner->vm, ASK_DEFAULT);
    int64_t *most = NEW_ARRAY(&runner->scratch, int64_t, entry_count(offered));
    int64_t *amounts = NEW_ARRAY(&runner->scratch, int64_t, entry_count(offered));
    for (int i = 0; i < entry_count(offered); i++)
        most[i] = map_entries(heap, offered)[i].value;
    for (int i = 0; i < entry_count(fallback); i++) {
        amounts[i] = map_entries(heap, fallback)[i].value;
        question->total += amounts[i];
    }
    question->most = most;
    question->fallback_amounts = amounts;
}

FrayQuestion runner_question(Runner *runner) {
    static const char *const ONE_BLANK_OPTION[] = {""};
    Vm *vm = &runner->vm;
    Slot options = vm_operand(vm, ASK_OPTIONS);
    FrayQuestion question = {.text = export_text(runner, vm_operand(vm, ASK_QUESTION)),
                             .options = export_row(runner, options),
                             .army = export_text(runner, vm_operand(vm, ASK_ARMY))};
    // Out of steps, the run is about to stop, and needs only something that can be answered.
    bool was_cut_short = question.options.count < list_count(options);
    if (was_cut_short) return (FrayQuestion){"", {ONE_BLANK_OPTION, 1}, .army = ""};
    if (vm_operand(vm, ASK_OFFERED))
        describe_amounts(runner, &question);
    else
        question.fallback = (int)vm_operand(vm, ASK_DEFAULT) - 1;
    return question;
}

static void send_answer(Runner *runner, const FrayQuestion *question, const char *text,
                        int option) {
    if (!runner->narrates) return;
    const char *asked = question->text;
    if (*question->army) asked = text_format(&runner->scratch, "%s: %s", question->army, asked);
    FrayValue answer = {FRAY_STRING,  .numerator = option, .denominator = 1,
                        .text = text, .shown = text,       .identity = ""};
    FrayRow audience = export_row(runner, vm_operand(&runner->vm, ASK_AUDIENCE));
    send_event(runner,
               (FrayEvent){FRAY_EVENT_ANSWER, asked, .value = answer, .known_to = audience});
}

void runner_settle_question(Runner *runner, const FrayQuestion *question, int option) {
    Vm *vm = &runner->vm;
    send_answer(runner, question, question->options.cells[option], option);
    bool is_allot_cut_short = vm_operand(vm, ASK_OFFERED) != 0;
    if (is_allot_cut_short)
        take_default(vm);
    else
        vm_answer(vm, option + 1);
}

bool amounts_fit(const FrayQuestion *question, const int64_t *amounts, Buffer *why) {
    Wide total = 0;
    for (int i = 0; i < question->options.count; i++) {
        total += amounts[i];
        if (amounts[i] >= 0 && amounts[i] <= question->most[i]) continue;
        buffer_format(why, "%s cannot take %" PRId64 "\nGive it from 0 to %" PRId64 ".",
                      question->options.cells[i], amounts[i], question->most[i]);
        return false;
    }
    if (total == question->total) return true;
    int64_t excess = (int64_t)total - question->total;
    int64_t difference = excess > 0 ? excess : -excess;
    const char *direction = excess > 0 ? "fewer" : "more";
    buffer_format(
        why, "that comes to %" PRId64 ", and it must come to %" PRId64 "\nGive %" PRId64 " %s.",
        (int64_t)total, question->total, difference, direction);
    return false;
}

const char *amounts_text(Arena *arena, const FrayQuestion *question, const int64_t *amounts) {
    Buffer text = {.arena = arena};
    for (int i = 0; i < question->options.count; i++) {
        if (amounts[i] == 0) continue;
        buffer_format(&text, "%s%s: %" PRId64, text.count > 0 ? ", " : "",
                      question->options.cells[i], amounts[i]);
    }
    return buffer_text(&text);
}

void runner_settle_amounts(Runner *runner, const FrayQuestion *question, const int64_t *amounts) {
    Vm *vm = &runner->vm;
    send_answer(runner, question, amounts_text(&runner->scratch, question, amounts), 0);
    vm_answer(vm, tally_with_amounts(&vm->state.heap, vm_operand(vm, ASK_OFFERED), amounts));
}
