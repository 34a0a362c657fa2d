#include "run/replay.h"

#include "run/events.h"
#include "run/prompts.h"

// NULL at the end of the journal.
static const Entry *next_entry(Runner *runner) {
    const Journal *journal = runner->journal;
    for (; journal && runner->next_entry < journal->entries.count; runner->next_entry++) {
        const Entry *entry = &journal->entries.items[runner->next_entry];
        // Only a run that narrates can tell the troops. Any other follows one that has checked
        // them.
        bool is_unchecked = entry->kind == ENTRY_TROOPS && !runner->narrates;
        if (entry->kind != ENTRY_PLAYERS && !is_unchecked) return entry;
    }
    return NULL;
}

bool runner_is_caught_up(Runner *runner) { return !next_entry(runner); }

static void use_entry(Runner *runner) {
    if (runner->next_entry >= runner->unmute_at) runner->muted = false;
    runner->next_entry++;
    vm_refill_steps(&runner->vm);
}

// ---- Differences. Each gives false, for its caller to return. ----

static bool differ(Runner *runner, const Entry *entry, const char *now) {
    Arena *arena = &runner->arena;
    Span place = vm_span(&runner->vm, runner->vm.state.pc);
    problem_at(
        &runner->problems, journal_span(arena, runner->journal, entry),
        "the script no longer matches the journal from here\nThe journal has %s.\nNow %s%s%s.",
        journal_describe(arena, entry), now, place.source ? ", at " : "", span_place(arena, place));
    return false;
}

static bool comes_to(Runner *runner, const Entry *entry, Entry now) {
    const char *description = journal_describe(&runner->arena, &now);
    return differ(runner, entry,
                  text_format(&runner->arena, "the script comes to %s", description));
}

// ---- Each kind of entry ----

// A journal is a text file that people can edit.
static bool is_possible_roll(Runner *runner, const Entry *entry, bool lists_faces) {
    Dice dice = vm_dice(&runner->vm);
    const Longs *faces = &entry->faces;
    Buffer why = {.arena = &runner->scratch};
    if (faces->count == 0 && !lists_faces) return dice_accept(dice, &entry->result, 1, false, &why);
    if (faces->count != dice.count || !dice_accept(dice, faces->items, faces->count, true, &why))
        return false;
    if (lists_faces) return true;
    // Finding the result may sort them.
    int64_t *copy = arena_copy(&runner->scratch, faces->items, sizeof *copy * (size_t)faces->count);
    return dice_result(dice, copy) == entry->result;
}

static bool replay_roll(Runner *runner, const Entry *entry) {
    FrayRoll roll = runner_roll(runner);
    // Without a log, a roll has no title.
    bool is_same_roll = entry->kind == ENTRY_ROLL && text_equal(entry->dice, roll.dice) &&
                        (!runner->narrates || text_equal(entry->text, roll.title));
    if (!is_same_roll)
        return comes_to(runner, entry, (Entry){ENTRY_ROLL, .dice = roll.dice, .text = roll.title});
    if (!is_possible_roll(runner, entry, roll.lists_faces))
        return differ(runner, entry, "those dice cannot give what it records");

    use_entry(runner);
    RESERVE(&runner->arena, runner->faces, entry->faces.count);
    COPY_ITEMS(runner->faces.items, entry->faces.items, entry->faces.count);
    roll.result = entry->result;
    roll.given = entry->origin == ROLL_TYPED;
    runner_settle_roll(runner, &roll, entry->faces.count);
    return true;
}

// Gives -1 if the answer is not among the options.
static int option_chosen(const Entry *entry, const FrayQuestion *question) {
    int namesakes_to_pass = entry->occurrence;
    for (int option = 0; option < question->options.count; option++) {
        if (!text_equal(question->options.cells[option], entry->answer)) continue;
        if (namesakes_to_pass == 0) return option;
        namesakes_to_pass--;
    }
    return -1;
}

static bool replay_amounts(Runner *runner, const Entry *entry, const FrayQuestion *question) {
    const int64_t *amounts = entry->amounts.items;
    Buffer why = {.arena = &runner->scratch};
    bool fits = entry->amounts.count == question->options.count &&
                amounts_fit(question, amounts, &why) &&
                text_equal(entry->answer, amounts_text(&runner->scratch, question, amounts));
    if (!fits) return differ(runner, entry, "that is not one of the ways to answer it");
    use_entry(runner);
    runner_settle_amounts(runner, question, amounts);
    return true;
}

static bool replay_answer(Runner *runner, const Entry *entry) {
    FrayQuestion question = runner_question(runner);
    if (entry->kind != ENTRY_ANSWER || !text_equal(entry->text, question.text))
        return comes_to(runner, entry, (Entry){ENTRY_ANSWER, .text = question.text});
    if (question.most) return replay_amounts(runner, entry, &question);
    int option = option_chosen(entry, &question);
    if (option < 0) return differ(runner, entry, "that is not one of its options");
    use_entry(runner);
    runner_settle_question(runner, &question, option);
    return true;
}

static bool replay_ruling(Runner *runner, const Entry *entry) {
    Ruling ruling = ruling_of_entry(entry, &runner->orders_given);
    int number = script_find_ruling(runner->script, &runner->scratch, ruling);
    if (!number) return differ(runner, entry, "that statement has an error in it");
    runner->ruling_entry = runner->next_entry;
    use_entry(runner);
    FrayEvent event = {entry->kind == ENTRY_ORDER ? FRAY_EVENT_ORDER : FRAY_EVENT_RULING,
                       .text = entry->text};
    if (entry->side) event.known_to = (FrayRow){&entry->side, 1};
    if (runner->narrates) send_event(runner, event);
    vm_answer(&runner->vm, number);
    return true;
}

// A journal with no entry for this pause was written before Fray made it, and just goes on.
static bool replay_orders(Runner *runner, const Entry *entry) {
    if (entry->kind == ENTRY_ORDER) return replay_ruling(runner, entry);
    if (entry->kind == ENTRY_WAIT) {
        Entry now = {ENTRY_WAIT, .result = days_to_wait(runner)};
        if (entry->result != now.result) return comes_to(runner, entry, now);
        PUSH(&runner->arena, runner->turns, runner->turn_start);
        use_entry(runner);
    }
    runner->turn_start = NO_ENTRY;
    take_default(&runner->vm);
    return true;
}

static bool replay_pause(Runner *runner, const Entry *entry) {
    if (days_to_wait(runner) > 0) return replay_orders(runner, entry);
    if (entry->kind == ENTRY_RULING) return replay_ruling(runner, entry);
    if (entry->kind != ENTRY_GO) return comes_to(runner, entry, (Entry){.kind = ENTRY_GO});
    use_entry(runner);
    take_default(&runner->vm);
    return true;
}

bool replay_entry(Runner *runner, Stop stop) {
    const Entry *entry = next_entry(runner);
    assert(entry);
    switch (stop) {
    case STOP_ROLL: return replay_roll(runner, entry);
    case STOP_QUESTION: return replay_answer(runner, entry);
    case STOP_PAUSE: return replay_pause(runner, entry);
    default: return differ(runner, entry, "the script ends before that");
    }
}

bool replay_troops(Runner *runner, FrayGrid sides) {
    Entry now = {ENTRY_TROOPS, .text = journal_troops(&runner->scratch, sides)};
    if (runner->records && runner_is_caught_up(runner)) journal_add(runner->journal, now);
    const Entry *entry = next_entry(runner);
    if (!entry) return true;
    if (entry->kind != ENTRY_TROOPS || !text_equal(entry->text, now.text))
        return comes_to(runner, entry, now);
    runner->next_entry++;
    return true;
}
