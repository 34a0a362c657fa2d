#include "run/prompts.h"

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
    if (runner->narrates) send_event(runner, (FrayEvent){FRAY_EVENT_ROLL, .roll = *roll});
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

FrayQuestion runner_question(Runner *runner) {
    static const char *const ONE_BLANK_OPTION[] = {""};
    Vm *vm = &runner->vm;
    Slot options = vm_operand(vm, ASK_OPTIONS);
    FrayQuestion question = {.text = export_text(runner, vm_operand(vm, ASK_QUESTION)),
                             .options = export_row(runner, options),
                             .fallback = (int)vm_operand(vm, ASK_DEFAULT) - 1};
    // Out of steps, the run is about to stop, and needs only something that can be answered.
    bool was_cut_short = question.options.count < list_count(options);
    return was_cut_short ? (FrayQuestion){"", {ONE_BLANK_OPTION, 1}, 0} : question;
}

void runner_settle_question(Runner *runner, const FrayQuestion *question, int option) {
    const char *text = question->options.cells[option];
    FrayValue answer = {FRAY_STRING,  .numerator = option, .denominator = 1,
                        .text = text, .shown = text,       .identity = ""};
    if (runner->narrates)
        send_event(runner, (FrayEvent){FRAY_EVENT_ANSWER, question->text, .value = answer});
    vm_answer(&runner->vm, option + 1);
}
