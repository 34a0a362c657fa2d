// Turns by post. A turn is the orders that are given at a pause, the `wait` that follows it, and
// whatever is rolled from there to the next such pause.
//
// A turn is first played in silence, and taken back whole if anything goes wrong. Only then is it
// replayed for its log.
#include "run/sides.h"
#include "table/game.h"

#include <inttypes.h>

typedef struct {
    Entry entry;
    Span place; // In its file.
} Order;

typedef struct {
    FrayGame *game;
    VEC(Order) orders;
    const Order *under_way; // Or NULL.
} Turn;

// ---- Reading the orders ----

static int count_orders(const Journal *journal) {
    int count = 0;
    EACH (entry, journal->entries)
        count += entry->kind == ENTRY_ORDER;
    return count;
}

// Each statement is an order of its own. False, after the errors, if any of them is at fault.
static bool read_orders(Turn *turn, const FrayOrders *file, const char *side, int *count) {
    FrayGame *game = turn->game;
    const Node *block = script_parse_orders(game->script, file);
    if (!block) return false;
    bool is_sound = true;
    for (Node *statement = block->items, *next; statement; statement = next) {
        next = statement->next;
        statement->next = NULL;
        Entry entry = {ENTRY_ORDER, .text = span_text(&game->arena, statement->span), .side = side};
        Ruling ruling = ruling_of_entry(&entry, count);
        ruling.statements = statement;
        is_sound &= script_ruling(game->script, ruling, true) != 0;
        PUSH(&game->arena, turn->orders, {entry, statement->span});
    }
    return is_sound;
}

static FrayStatus read_files(Turn *turn, const FrayOrders *files, int file_count) {
    FrayGame *game = turn->game;
    int count = count_orders(&game->journal);
    bool is_sound = true;
    for (const FrayOrders *file = files; file < files + file_count; file++) {
        const char *side = NULL;
        if (file->side) side = side_called(game->script, &game->arena, file->side, FOR_ORDERS);
        if (file->side && !side) return FRAY_SETTING_ERROR;
        is_sound &= read_orders(turn, file, side, &count);
    }
    return is_sound ? FRAY_OK : FRAY_SCRIPT_ERROR;
}

// ---- Playing ----

// The dice depend on nothing that happens elsewhere, so correcting one order leaves other battles
// as they were. The top bit keeps clear of the streams of sampled trials.
static uint64_t stream_for(Runner *runner, const char *title) {
    const char *kind = kind_of_roll(runner, title);
    const char *key = text_format(&runner->scratch, "%" PRId64 " %d %s", runner_day(runner),
                                  *rolls_like(runner, kind), kind);
    return hash_bytes(key, text_length(key)) | UINT64_C(1) << 63;
}

static Stop play_to_orders(FrayGame *game) {
    Runner *runner = &game->runner;
    int start = game->journal.text.count;
    for (;;) {
        Stop stop = runner_advance(runner);
        if (!is_prompt(stop) || awaits_orders(runner, stop)) return stop;
        if (!game_may_roll_on(game, start)) return STOP_FAILED;
        if (stop == STOP_ROLL) {
            FrayRoll roll = runner_roll(runner);
            game_roll(game, &roll, ROLL_UNASKED, stream_for(runner, roll.title));
        } else if (stop == STOP_QUESTION) {
            FrayQuestion question = runner_question(runner);
            journal_add(&game->journal, default_answer(&runner->scratch, &question));
        } else {
            journal_add(&game->journal, (Entry){.kind = ENTRY_GO});
        }
        // The run is still at its prompt, and must take the entry from there.
        if (!replay_entry(runner, stop)) return STOP_DIFFERENCE;
    }
}

static Stop answer_pause(FrayGame *game, Entry entry) {
    journal_add(&game->journal, entry);
    return replay_entry(&game->runner, STOP_PAUSE) ? play_to_orders(game) : STOP_DIFFERENCE;
}

static FrayStatus explain_failure(const Turn *turn, Stop stop) {
    Runner *runner = &turn->game->runner;
    // It may have gone wrong inside some rule of the script's, but it is the order that must
    // change.
    if (stop == STOP_FAILED && turn->under_way) runner->vm.fault_span = turn->under_way->place;
    return runner_conclude(runner, stop);
}

static FrayStatus play_turn(Turn *turn) {
    FrayGame *game = turn->game;
    Stop stop = play_to_orders(game);
    if (stop == STOP_DONE)
        return game_refuse(game, FRAY_SCRIPT_ERROR,
                           "the script has ended, so there is no turn left to give orders for\n"
                           "Add another `wait` at its end, as in `wait 1 week`.");
    EACH (order, turn->orders) {
        if (stop != STOP_PAUSE) break;
        turn->under_way = order;
        stop = answer_pause(game, order->entry);
    }
    if (stop == STOP_PAUSE) {
        turn->under_way = NULL;
        stop = answer_pause(game, (Entry){ENTRY_WAIT, .result = days_to_wait(&game->runner)});
    }
    return explain_failure(turn, stop);
}

static FrayStatus refuse_changed_game(FrayGame *game) {
    return game_refuse(
        game, FRAY_SCRIPT_ERROR,
        "no turn can be played or taken back while the script and the journal differ\n"
        "Undo the edit, or accept it by opening the game with no orders.");
}

FrayStatus game_turn(FrayGame *game, const FrayOrders *files, int count) {
    if (game->stop == STOP_DIFFERENCE) return refuse_changed_game(game);
    Turn turn = {game};
    int first_entry = game->journal.entries.count;
    FrayStatus status = read_files(&turn, files, count);
    if (!game_restart(game, FROM_THE_NEXT_PROMPT)) return game_short_of_memory(game);
    if (status == FRAY_OK) status = play_turn(&turn);

    int audible_from = first_entry > 0 ? first_entry : FROM_THE_TOP;
    if (status != FRAY_OK) {
        journal_truncate(&game->journal, first_entry);
        audible_from = FROM_THE_NEXT_PROMPT;
    }
    if (!game_restart(game, audible_from)) return game_short_of_memory(game);
    return status == FRAY_OK ? game_advance(game) : status;
}

FrayStatus game_take_back(FrayGame *game, int turns) {
    Ints played = game->runner.turns;
    if (game->stop == STOP_DIFFERENCE) return refuse_changed_game(game);
    if (turns < 1 || turns > played.count)
        return game_refuse(game, FRAY_SETTING_ERROR,
                           text_format(&game->arena,
                                       "%d %s cannot be taken back\nThe game has had %d.", turns,
                                       turns == 1 ? "turn" : "turns", played.count));
    journal_truncate(&game->journal, played.items[played.count - turns]);
    return game_restart(game, FROM_THE_NEXT_PROMPT) ? FRAY_OK : game_short_of_memory(game);
}
