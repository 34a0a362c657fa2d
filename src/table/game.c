#include "table/game.h"

#include "base/limits.h"
#include "roster/names.h"
#include "table/amounts.h"
#include "table/typing.h"

FrayStatus game_short_of_memory(FrayGame *game) {
    return out_of_memory(&game->script->host, &game->script->memory, (Span){0});
}

FrayStatus game_refuse(FrayGame *game, FrayStatus status, const char *message) {
    Problems problems = {.arena = &game->arena};
    problem_at(&problems, (Span){0}, "%s", message);
    problems_send(&problems, &game->script->host);
    return status;
}

bool game_restart(FrayGame *game, int audible_from) {
    Runner *runner = &game->runner;
    runner_release(runner);
    *runner = (Runner){.script = game->script,
                       .context = game->table.context,
                       .event = game->table.event,
                       .journal = &game->journal,
                       .records = true,
                       .muted = audible_from != FROM_THE_TOP,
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

// Whether a name given to --players can be that of an army. If not, the error has been sent.
static bool check_player(FrayGame *game, const char *player) {
    enum { MOST_NAMED = 12 };
    const Model *model = game->script->model;
    Arena *arena = &game->arena;
    // Armies that are made as the script runs could be called anything.
    if (model->makes_armies) return true;
    Strings armies = {0};
    EACH (each, model->variables) {
        const Symbol *variable = *each;
        const Node *declaration = symbol_node(variable);
        if (variable->type != model->army || !declaration->makes_record) continue;
        const Node *label = declaration->value->label;
        const char *name = label && label->name ? label->name : variable->name;
        if (is_named(game, arena, player, name, variable->name)) return true;
        if (armies.count < MOST_NAMED) PUSH(arena, armies, variable->name);
    }
    Buffer message = {.arena = arena};
    buffer_format(&message, "there is no army called `%s` for a player to roll for\n", player);
    if (armies.count > 0)
        buffer_format(&message, "It can be %s.", text_list(arena, &armies, " or "));
    game_refuse(game, FRAY_SETTING_ERROR, message.items);
    return false;
}

// Lists the words that a prompt can complete in a ruling.
static void list_names(FrayGame *game) {
    static const char *const words[] = {"has",     "drops", "uses",    "does", "for",
                                        "forever", "clash", "clashes", "say"};
    Map seen = {0};
    const Model *model = game->script->model;
    for (int i = 0; i < LENGTH(words); i++)
        map_set(&game->arena, &seen, words[i], game);
    EACH (each, model->symbols) {
        const Symbol *symbol = *each;
        if (!text_starts(symbol->name, "core_")) map_set(&game->arena, &seen, symbol->name, game);
        if (symbol->kind != SYMBOL_TYPE) continue;
        EACH (member, symbol->type->members)
            map_set(&game->arena, &seen, (*member)->name, game);
    }
    EACH (field, model->fields)
        map_set(&game->arena, &seen, (*field)->node->name, game);
    EACH (entry, seen) {
        if (*(const char *)entry->key != '_') PUSH(&game->arena, game->names, entry->key);
    }
}

// The journal's own come first in the plan, so this is one that has been given since; or NULL.
static const char *added_setting(const FrayGame *game) {
    const LoadPlan *plan = &game->script->plan;
    if (plan->source.setting_count > game->journal.settings.count)
        return plan->source.settings[plan->source.setting_count - 1].name;
    if (plan->house_rules.count > game->journal.house_rules.count)
        return LAST(plan->house_rules).path;
    return NULL;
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
    game->runner.stops_when_caught_up = false;
    game->runner.muted = false;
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
        return game_refuse(
            game, FRAY_SETTING_ERROR,
            text_format(&game->arena,
                        "the game in %s was not started with that setting for `%s`\n"
                        "A game keeps the --set and --with that it began with. Change "
                        "the script instead, or start a new journal.",
                        journal->path, added_setting(game)));
    uint64_t seed = journal->text.count ? journal->seed : game->table.seed;
    if (!has_begun) journal_start(journal, &script->plan, seed);
    list_names(game);

    // A past that has been rewritten is not shown as if it had happened.
    if (!game_restart(game, script->difference ? FROM_THE_NEXT_PROMPT : FROM_THE_TOP))
        return game_short_of_memory(game);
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
    return game_refuse(
        game, FRAY_SCRIPT_ERROR,
        text_format(&game->arena,
                    "with a copy of the script's files, the journal would be larger than "
                    "the limit of %d MB",
                    MAX_JOURNAL_BYTES >> 20));
}

// With no players named, every roll is theirs.
static bool is_players_roll(FrayGame *game) {
    if (game->journal.players.count == 0) return true;
    Arena *scratch = &game->runner.scratch;
    const Heap *heap = &game->runner.vm.state.heap;
    Slot owner = vm_operand(&game->runner.vm, ROLL_ARMY);
    for (int first = 0; first < list_count(owner); first += OWNER_ITEMS) {
        const Slot *names = list_items(heap, owner) + first;
        const char *name = text_export(scratch, heap, names[OWNER_NAME]);
        const char *identifier = text_export(scratch, heap, names[OWNER_IDENTIFIER]);
        EACH (player, game->journal.players) {
            if (is_named(game, scratch, *player, name, identifier)) return true;
        }
    }
    return false;
}

void game_roll(FrayGame *game, const FrayRoll *roll, RollOrigin origin, uint64_t stream) {
    Arena *scratch = &game->runner.scratch;
    Dice dice = vm_dice(&game->runner.vm);
    Random random;
    random_start(&random, game->journal.seed, stream);
    Longs faces = {NEW_ARRAY(scratch, int64_t, dice.count), (int)dice.count, 0};
    random_faces(&random, dice, faces.items);
    Entry entry = {ENTRY_ROLL, .dice = roll->dice, .text = roll->title, .origin = origin};
    entry.result = result_of_faces(scratch, dice, &faces);
    if (dice.count != 1 || !dice_give_a_total(dice)) entry.faces = faces;
    journal_add(&game->journal, entry);
}

// A roll's dice follow from its number, so taking one back and rolling it again gives the same. The
// number is complemented so as to stay clear of the streams of sampled trials, which count up from
// 0.
static void roll_for_table(FrayGame *game, const FrayRoll *roll, RollOrigin origin) {
    game_roll(game, roll, origin, ~(uint64_t)game->runner.rolls_made);
}

bool game_may_roll_on(FrayGame *game, int size_at_start) {
    enum { MOST_UNASKED_BYTES = 16 << 20 };
    if (game->journal.text.count - size_at_start <= MOST_UNASKED_BYTES) return true;
    vm_fail(&game->runner.vm, FAULT_MISTAKE,
            "this keeps rolling with nothing for the players to do\n"
            "If it can go on for ever, give it a way to end.");
    return false;
}

static Stop run_to_prompt(FrayGame *game) {
    Runner *runner = &game->runner;
    int start = game->journal.text.count;
    for (;;) {
        Stop stop = runner_advance(runner);
        if (stop == STOP_QUESTION) game->prompt.question = runner_question(runner);
        if (stop != STOP_ROLL) return stop;
        game->prompt.roll = runner_roll(runner);
        if (is_players_roll(game)) return stop;
        if (!game_may_roll_on(game, start)) return STOP_FAILED;
        roll_for_table(game, &game->prompt.roll, ROLL_UNASKED);
    }
}

static FrayPromptKind prompt_kind(Stop stop) {
    switch (stop) {
    case STOP_ROLL: return FRAY_PROMPT_ROLL;
    case STOP_QUESTION: return FRAY_PROMPT_QUESTION;
    case STOP_PAUSE: return FRAY_PROMPT_PAUSE;
    case STOP_DONE: return FRAY_PROMPT_END;
    case STOP_DIFFERENCE: return FRAY_PROMPT_DIFFERENCE;
    default: assert(stop == STOP_FAILED); return FRAY_PROMPT_FAILED;
    }
}

FrayStatus game_advance(FrayGame *game) {
    Runner *runner = &game->runner;
    while (game->stop == STOP_CAUGHT_UP) {
        game->stop = run_to_prompt(game);
        runner->muted = false;
        runner_conclude(runner, game->stop);
        bool went_well = is_prompt(game->stop) || game->stop == STOP_DONE;
        if (went_well || runner->ruling_entry == NO_ENTRY) break;
        // A ruling that goes wrong part-way is taken back whole.
        journal_truncate(&game->journal, runner->ruling_entry);
        if (!game_restart(game, FROM_THE_NEXT_PROMPT)) return game_short_of_memory(game);
    }
    bool was_interrupted = game->stop == STOP_INTERRUPTED;
    if (was_interrupted) game->stop = STOP_FAILED;
    game->prompt.kind = prompt_kind(game->stop);
    game->prompt.day = runner_day(runner);
    game->prompt.days = game->stop == STOP_PAUSE ? days_to_wait(runner) : 0;
    game->prompt.entries = runner->next_entry;
    game->prompt.entries_left = game->journal.entries.count - runner->next_entry;
    return was_interrupted ? FRAY_INTERRUPTED : FRAY_OK;
}

Entry answer_entry(const FrayQuestion *question, int option) {
    Entry entry = {ENTRY_ANSWER, .text = question->text, .answer = question->options.cells[option]};
    for (int i = 0; i < option; i++)
        entry.occurrence += text_equal(question->options.cells[i], entry.answer);
    return entry;
}

static Entry amounts_entry(Arena *arena, const FrayQuestion *question, int64_t *amounts) {
    return (Entry){ENTRY_ANSWER, .text = question->text,
                   .answer = amounts_text(arena, question, amounts),
                   .amounts = {amounts, question->options.count, 0}};
}

Entry default_answer(Arena *arena, const FrayQuestion *question) {
    if (!question->most) return answer_entry(question, question->fallback);
    size_t size = sizeof(int64_t) * (size_t)question->options.count;
    return amounts_entry(arena, question, arena_copy(arena, question->fallback_amounts, size));
}

static FrayStatus add_ruling(FrayGame *game, const char *text) {
    FrayScript *script = game->script;
    Entry added = {game->prompt.days > 0 ? ENTRY_ORDER : ENTRY_RULING, .text = text};
    int orders = game->runner.orders_given;
    if (!script_ruling(script, ruling_of_entry(&added, &orders), true))
        return script->broken ? game_short_of_memory(game) : FRAY_SCRIPT_ERROR;
    int entry = game->journal.entries.count;
    journal_add(&game->journal, added);
    return game_restart(game, entry) ? FRAY_OK : game_short_of_memory(game);
}

static bool answer_roll(FrayGame *game, const char *line, Buffer *why) {
    const FrayRoll *roll = &game->prompt.roll;
    if (!*line) {
        roll_for_table(game, roll, ROLL_REQUESTED);
        return true;
    }
    Entry entry = {ENTRY_ROLL, .dice = roll->dice, .text = roll->title, .origin = ROLL_TYPED};
    if (!read_roll(vm_dice(&game->runner.vm), line, &entry, why)) return false;
    journal_add(&game->journal, entry);
    return true;
}

static bool answer_with_amounts(FrayGame *game, const char *line, Buffer *why) {
    const FrayQuestion *question = &game->prompt.question;
    int64_t *amounts = NEW_ARRAY(why->arena, int64_t, question->options.count);
    if (!read_amounts(&game->script->host, question, line, amounts, why)) return false;
    journal_add(&game->journal, amounts_entry(why->arena, question, amounts));
    return true;
}

static bool answer_question(FrayGame *game, const char *line, Buffer *why) {
    const FrayQuestion *question = &game->prompt.question;
    if (!*line) {
        journal_add(&game->journal, default_answer(why->arena, question));
        return true;
    }
    if (question->most) return answer_with_amounts(game, line, why);
    int option;
    if (!read_option(&game->script->host, question, line, &option, why)) return false;
    journal_add(&game->journal, answer_entry(question, option));
    return true;
}

// A line that is not a ruling, and not empty, is a roll that has been typed too soon.
static bool answer_pause(FrayGame *game, const char *line, Buffer *why) {
    if (*line) {
        buffer_add(why, "no dice are wanted yet\n"
                        "Go on first, and then give the roll when it is asked for.");
        return false;
    }
    int64_t days = game->prompt.days;
    journal_add(&game->journal, (Entry){days > 0 ? ENTRY_WAIT : ENTRY_GO, .result = days});
    return true;
}

// False, with the reason in `why`, if the line will not do.
static bool record_answer(FrayGame *game, const char *line, Buffer *why) {
    switch (game->stop) {
    case STOP_ROLL: return answer_roll(game, line, why);
    case STOP_QUESTION: return answer_question(game, line, why);
    case STOP_PAUSE: return answer_pause(game, line, why);
    default: buffer_add(why, "the game is not waiting for an answer"); return false;
    }
}

FrayStatus game_answer(FrayGame *game, const char *line) {
    Arena *scratch = &game->runner.scratch;
    Buffer why = {.arena = scratch};
    line = text_trim(scratch, line);
    bool is_only_figures = line[strspn(line, "0123456789 ,")] == '\0';
    if (game->stop == STOP_PAUSE && !is_only_figures) return add_ruling(game, line);
    if (record_answer(game, line, &why)) {
        game->stop = STOP_CAUGHT_UP;
        return FRAY_OK;
    }
    Problems problems = {.arena = scratch};
    problem_at(&problems, (Span){0}, "%s", why.items);
    return problems_send(&problems, &game->script->host);
}

// Whether somebody at the table made the entry, by typing or by pressing Enter.
static bool is_answer(const Entry *entry) {
    if (entry->kind == ENTRY_ROLL) return entry->origin != ROLL_UNASKED;
    return entry->kind != ENTRY_TROOPS && entry->kind != ENTRY_PLAYERS;
}

FrayStatus game_undo(FrayGame *game, const char **undone) {
    *undone = NULL;
    if (game->stop == STOP_DIFFERENCE) return FRAY_OK;
    const Entry *entries = game->journal.entries.items;
    int last = game->journal.entries.count - 1;
    while (last >= 0 && !is_answer(&entries[last]))
        last--;
    if (last < 0) return FRAY_OK;
    const Entry *entry = &entries[last];
    *undone =
        entry->kind == ENTRY_GO ? "going on to the clash" : journal_describe(&game->arena, entry);
    journal_truncate(&game->journal, last);
    return game_restart(game, FROM_THE_NEXT_PROMPT) ? FRAY_OK : game_short_of_memory(game);
}

FrayStatus game_cut(FrayGame *game) {
    if (game->stop != STOP_DIFFERENCE) return FRAY_OK;
    journal_truncate(&game->journal, game->runner.next_entry);
    adopt_files(game, true);
    if (!game_restart(game, FROM_THE_NEXT_PROMPT)) return game_short_of_memory(game);
    replay_journal(game);
    return FRAY_OK;
}

FrayStatus game_show(FrayGame *game, bool everything) {
    bool has_no_battle = awaits_orders(&game->runner, game->stop);
    if (game->stop == STOP_CAUGHT_UP || (has_no_battle && !everything)) return FRAY_OK;
    return runner_show(&game->runner, everything, true);
}
