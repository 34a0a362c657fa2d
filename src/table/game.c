#include "table/game.h"

#include "base/limits.h"
#include "roster/names.h"

static FrayStatus short_of_memory(FrayGame *game) {
    return out_of_memory(&game->script->host, &game->script->memory, (Span){0});
}

// Starts again from the top. Events are heard from the given entry on, or from the next prompt.
static bool restart(FrayGame *game, int audible_from) {
    Runner *runner = &game->runner;
    runner_release(runner);
    *runner = (Runner){.script = game->script,
                       .context = game->table.context,
                       .event = game->table.event,
                       .journal = &game->journal,
                       .records = true,
                       .muted = audible_from >= 0,
                       .unmute_at = audible_from};
    game->stop = STOP_CAUGHT_UP;
    Purpose purpose = PURPOSE_AT_TABLE;
    if (game->table.roster) purpose |= PURPOSE_SAVES_ROSTER;
    return runner_start(runner, &game->memory, purpose);
}

static bool is_named(const FrayGame *game, Arena *arena, const char *player, const char *name,
                     const char *identifier) {
    const FrayHost *host = &game->script->host;
    return text_equal(player, identifier) ||
           text_equal(roster_name(arena, host, player), roster_name(arena, host, name));
}

static bool check_player(FrayGame *game, const char *player) {
    const Model *model = game->script->model;
    Strings armies = {0};
    EACH (each, model->variables) {
        const Node *declaration = symbol_node(*each);
        if ((*each)->type != model->army || !declaration->makes_record) continue;
        const Node *label = declaration->value->label;
        if (is_named(game, &game->arena, player, label && label->name ? label->name : (*each)->name,
                     (*each)->name))
            return true;
        if (armies.count < 12) PUSH(&game->arena, armies, (*each)->name);
    }
    if (model->makes_armies) return true;
    Problems problems = {.arena = &game->arena};
    problem_at(&problems, (Span){0},
               "there is no army called `%s` for a player to roll for\n%s%s%s", player,
               armies.count ? "It can be " : "", text_list(&game->arena, &armies, " or "),
               armies.count ? "." : "");
    problems_send(&problems, &game->script->host);
    return false;
}

static void list_names(FrayGame *game) {
    static const char *const words[] = {"has",     "drops", "uses",    "does", "for",
                                        "forever", "clash", "clashes", "say"};
    Map seen = {0};
    const Model *model = game->script->model;
    for (int i = 0; i < LENGTH(words); i++)
        map_set(&game->arena, &seen, words[i], game);
    EACH (symbol, model->symbols) {
        if (!text_starts((*symbol)->name, "core_"))
            map_set(&game->arena, &seen, (*symbol)->name, game);
        for (int i = 0; (*symbol)->kind == SYMBOL_TYPE && i < (*symbol)->type->members.count; i++)
            map_set(&game->arena, &seen, (*symbol)->type->members.items[i]->name, game);
    }
    EACH (field, model->fields)
        map_set(&game->arena, &seen, (*field)->node->name, game);
    EACH (entry, seen) {
        if (*(const char *)entry->key != '_') PUSH(&game->arena, game->names, entry->key);
    }
}

static FrayStatus refuse(FrayGame *game, FrayStatus status, const char *message) {
    Problems problems = {.arena = &game->arena};
    problem_at(&problems, (Span){0}, "%s", message);
    problems_send(&problems, &game->script->host);
    return status;
}

// The journal's own come first in the plan, so this is one that has been given since; or NULL.
static const char *added_setting(const FrayGame *game) {
    const LoadPlan *plan = &game->script->plan;
    if (plan->source.setting_count > game->journal.settings.count)
        return plan->source.settings[plan->source.setting_count - 1].name;
    return plan->house_rules.count > game->journal.house_rules.count ? LAST(plan->house_rules).path
                                                                     : NULL;
}

// From here on the journal keeps the script as it now is. An edit that shows nothing new is written
// with the next entry, so that merely looking at a game does not change its journal.
static void adopt_files(FrayGame *game, bool at_once) {
    Journal *journal = &game->journal;
    journal->playing_with = &game->script->model->loader->files;
    if (at_once || journal->history.count == 0) journal_keep_files(journal);
    journal_set_players(journal, game->table.players, game->table.player_count);
}

static Stop replay_journal(FrayGame *game) {
    game->runner.stops_when_caught_up = true;
    Stop stop = runner_advance(&game->runner);
    game->runner.stops_when_caught_up = game->runner.muted = false;
    return stop;
}

// The host's own list need not outlast the call that starts the game.
static bool take_players(FrayGame *game) {
    Strings players = {0};
    for (int i = 0; i < game->table.player_count; i++) {
        if (!check_player(game, game->table.players[i])) return false;
        PUSH(&game->arena, players, text_clone(&game->arena, game->table.players[i]));
    }
    game->table.players = players.items;
    return true;
}

FrayStatus game_start(FrayGame *game) {
    const FrayScript *script = game->script;
    Journal *journal = &game->journal;
    game->arena.memory = &game->memory;
    *journal = journal_copy(&game->arena, &script->journal);
    if (!take_players(game)) return FRAY_SETTING_ERROR;
    bool has_begun = journal->entries.count > 0 || script->difference;
    if (has_begun && added_setting(game))
        return refuse(game, FRAY_SETTING_ERROR,
                      text_format(&game->arena,
                                  "the game in %s was not started with that setting for `%s`\n"
                                  "A game keeps the --set and --with that it began with. Change "
                                  "the script instead, or start a new journal.",
                                  journal->path, added_setting(game)));
    if (!has_begun)
        journal_start(journal, &script->plan,
                      journal->text.count ? journal->seed : game->table.seed);
    list_names(game);

    // A past that has been rewritten is not shown as if it had happened.
    if (!restart(game, script->difference ? INT32_MAX : -1)) return short_of_memory(game);
    game->stop = replay_journal(game);
    if (game->stop == STOP_INTERRUPTED) return FRAY_INTERRUPTED;
    script_refuse_changed_past(script);
    runner_conclude(&game->runner, game->stop);
    // An error among things that have already happened is a difference like any other.
    bool failed_in_the_past = game->stop == STOP_FAILED && !runner_is_caught_up(&game->runner);
    if (failed_in_the_past || script->difference) game->stop = STOP_DIFFERENCE;
    if (game->stop == STOP_DIFFERENCE) return FRAY_OK;

    adopt_files(game, script->shows_more);
    if (journal->text.count <= MAX_JOURNAL_BYTES) return FRAY_OK;
    return refuse(game, FRAY_SCRIPT_ERROR,
                  text_format(&game->arena,
                              "with a copy of the script's files, the journal would be larger than "
                              "the limit of %d MB",
                              MAX_JOURNAL_BYTES >> 20));
}

static bool is_players_roll(FrayGame *game, const FrayRoll *roll) {
    const Vm *vm = &game->runner.vm;
    Slot owner = vm_operand(vm, ROLL_ARMY);
    const char *identifier = owner ? text_export(&game->runner.scratch, &vm->state.heap,
                                                 list_items(&vm->state.heap, owner)[1])
                                   : NULL;
    EACH (player, game->journal.players) {
        if (identifier && is_named(game, &game->runner.scratch, *player, roll->army, identifier))
            return true;
    }
    return game->journal.players.count == 0;
}

// A roll's dice follow from its number, so taking one back and rolling it again gives the same.
static void roll_for_table(FrayGame *game, const FrayRoll *roll, RollOrigin origin) {
    Arena *scratch = &game->runner.scratch;
    Dice dice = vm_dice(&game->runner.vm);
    Random random;
    Entry entry = {ENTRY_ROLL, .dice = roll->dice, .text = roll->title, .origin = origin,
                   .faces = {NEW_ARRAY(scratch, int64_t, dice.count), (int)dice.count, 0}};
    random_start(&random, game->journal.seed, ~(uint64_t)game->runner.rolls_made);
    random_faces(&random, dice, entry.faces.items);
    entry.result = dice_result(
        dice, arena_copy(scratch, entry.faces.items, sizeof(int64_t) * (size_t)dice.count));
    if (dice.count == 1 && dice_kind(dice) != DICE_FACES && dice_kind(dice) != DICE_SUCCESSES)
        entry.faces.count = 0;
    journal_add(&game->journal, entry);
}

static Stop run_to_prompt(FrayGame *game) {
    enum { MOST_UNASKED_BYTES = 16 << 20 };
    Runner *runner = &game->runner;
    for (int start = game->journal.text.count;;) {
        Stop stop = runner_advance(runner);
        if (stop == STOP_QUESTION) game->prompt.question = runner_question(runner);
        if (stop != STOP_ROLL) return stop;
        game->prompt.roll = runner_roll(runner);
        if (is_players_roll(game, &game->prompt.roll)) return stop;
        if (game->journal.text.count - start > MOST_UNASKED_BYTES) {
            vm_fail(&runner->vm, FAULT_MISTAKE,
                    "this keeps rolling with nothing for the players to do\n"
                    "If it can go on for ever, give it a way to end.");
            return STOP_FAILED;
        }
        roll_for_table(game, &game->prompt.roll, ROLL_UNASKED);
    }
}

FrayStatus game_advance(FrayGame *game) {
    Runner *runner = &game->runner;
    while (game->stop == STOP_CAUGHT_UP) {
        game->stop = run_to_prompt(game);
        runner->muted = false;
        runner_conclude(runner, game->stop);
        if (game->stop < STOP_FAILED || runner->ruling_entry < 0) break;
        // A ruling that goes wrong part-way is taken back whole.
        journal_truncate(&game->journal, runner->ruling_entry);
        if (!restart(game, INT32_MAX)) return short_of_memory(game);
    }
    game->prompt.kind = (FrayPromptKind)MIN(game->stop, STOP_DIFFERENCE);
    game->prompt.entries = runner->next_entry;
    game->prompt.entries_left = game->journal.entries.count - runner->next_entry;
    if (game->stop != STOP_INTERRUPTED) return FRAY_OK;
    game->stop = STOP_FAILED;
    game->prompt.kind = FRAY_PROMPT_FAILED;
    return FRAY_INTERRUPTED;
}

Entry answer_entry(const FrayQuestion *question, int option) {
    Entry entry = {ENTRY_ANSWER, .text = question->text, .answer = question->options.cells[option]};
    for (int i = 0; i < option; i++)
        entry.occurrence += text_equal(question->options.cells[i], entry.answer);
    return entry;
}

static FrayStatus add_ruling(FrayGame *game, const char *text) {
    FrayScript *script = game->script;
    if (!script_ruling(script, text, true))
        return script->broken ? short_of_memory(game) : FRAY_SCRIPT_ERROR;
    int entry = game->journal.entries.count;
    journal_add(&game->journal, (Entry){ENTRY_RULING, .text = text});
    return restart(game, entry) ? FRAY_OK : short_of_memory(game);
}

static bool record_answer(FrayGame *game, const char *line, Buffer *why) {
    const FrayPrompt *prompt = &game->prompt;
    Entry entry = {ENTRY_ROLL, .dice = prompt->roll.dice, .text = prompt->roll.title,
                   .origin = ROLL_TYPED};
    int option = prompt->question.fallback;
    if (game->stop == STOP_ROLL && !*line) {
        roll_for_table(game, &prompt->roll, ROLL_REQUESTED);
        return true;
    }
    if (game->stop == STOP_ROLL && !read_roll(vm_dice(&game->runner.vm), line, &entry, why))
        return false;
    if (game->stop == STOP_QUESTION && *line &&
        !read_option(&game->script->host, &prompt->question, line, &option, why))
        return false;
    journal_add(&game->journal, game->stop == STOP_ROLL ? entry
                                : game->stop == STOP_QUESTION
                                    ? answer_entry(&prompt->question, option)
                                    : (Entry){.kind = ENTRY_GO});
    return true;
}

FrayStatus game_answer(FrayGame *game, const char *line) {
    Arena *scratch = &game->runner.scratch;
    Buffer why = {.arena = scratch};
    line = text_trim(scratch, line);
    if (game->stop == STOP_PAUSE && line[strspn(line, "0123456789 ,")])
        return add_ruling(game, line);
    if (game->stop == STOP_PAUSE && *line)
        buffer_add(&why, "no dice are wanted yet\n"
                         "Go on to the clash first, and then give the roll when it is asked for.");
    if (game->stop > STOP_PAUSE) buffer_add(&why, "the game is not waiting for an answer");
    if (why.count == 0 && record_answer(game, line, &why)) {
        game->stop = STOP_CAUGHT_UP;
        return FRAY_OK;
    }
    Problems problems = {.arena = scratch};
    problem_at(&problems, (Span){0}, "%s", why.items);
    return problems_send(&problems, &game->script->host);
}

FrayStatus game_undo(FrayGame *game, const char **undone) {
    int last = game->stop == STOP_DIFFERENCE ? -1 : game->journal.entries.count - 1;
    const Entry *entries = game->journal.entries.items;
    while (last >= 0 &&
           (entries[last].kind >= ENTRY_TROOPS ||
            (entries[last].kind == ENTRY_ROLL && entries[last].origin == ROLL_UNASKED)))
        last--;
    *undone = last < 0                         ? NULL
              : entries[last].kind == ENTRY_GO ? "going on to the clash"
                                               : journal_describe(&game->arena, &entries[last]);
    if (last < 0) return FRAY_OK;
    journal_truncate(&game->journal, last);
    return restart(game, INT32_MAX) ? FRAY_OK : short_of_memory(game);
}

FrayStatus game_cut(FrayGame *game) {
    if (game->stop != STOP_DIFFERENCE) return FRAY_OK;
    journal_truncate(&game->journal, game->runner.next_entry);
    adopt_files(game, true);
    if (!restart(game, INT32_MAX)) return short_of_memory(game);
    replay_journal(game);
    return FRAY_OK;
}

FrayStatus game_show(FrayGame *game, bool everything) {
    return game->stop == STOP_CAUGHT_UP ? FRAY_OK : runner_show(&game->runner, everything, true);
}
