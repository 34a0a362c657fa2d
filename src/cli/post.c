// `fray play --orders`: one turn by post. The journal is written once, when all of it has gone
// well.
#include "cli/commands.h"
#include "cli/sources.h"

#include <inttypes.h>
#include <stdlib.h>

static struct {
    JournalFile journal;
    FrayScript *script;
    FrayGame *game;
    FrayLog *log; // NULL while earlier turns are being replayed.
    Contents roster;
} post;

static void take_event(void *context, const FrayEvent *event) {
    (void)context;
    if (!post.log) return;
    note_roster(&post.roster, event);
    fray_log_event(post.log, event);
}

bool keep_before_taking_back(const JournalFile *journal, int turns) {
    const char *copy = journal_file_copy(journal, "back");
    if (copy)
        remark(formatted("Took back %d %s. The game as it was is in %s.", turns,
                         turns == 1 ? "turn" : "turns", copy));
    return copy != NULL;
}

static FrayStatus start_game(const Options *options, const FraySource *source) {
    FrayStatus status = fray_compile(&host, source, &post.script);
    if (status != FRAY_OK) return status;
    remark_on_kept_files(source, post.script);
    FrayTable table = {
        .seed = options->seed, .roster = options->save_roster != NULL, .event = take_event};
    status = fray_game_new(post.script, &table, &post.game);
    if (status != FRAY_OK || !options->turns_back) return status;
    return fray_game_take_back(post.game, options->turns_back);
}

static bool save_turn(const Options *options) {
    if (options->turns_back && !keep_before_taking_back(&post.journal, options->turns_back))
        return false;
    size_t length;
    const char *text = fray_game_journal(post.game, &length);
    return journal_file_save(&post.journal, text, length);
}

static void say_where_it_stands(const FrayPrompt *prompt) {
    const char *state =
        prompt->kind == FRAY_PROMPT_END
            ? "The script has ended."
            : formatted("It is day %" PRId64 ", and the next turn's orders are due.", prompt->day);
    fray_log_event(post.log, &(FrayEvent){FRAY_EVENT_HEADING, state, "", .grids = NULL});
}

static int play_turn(const Options *options, const FrayOrders *files) {
    FrayOutput output = standard_output(FORMAT_TEXT);
    post.log = checked(fray_log_open(&host, &output, ""));
    FrayPrompt prompt = {0};
    FrayStatus status = fray_game_turn(post.game, files, options->orders.count);
    // The turn leaves the game at its next stop, so advancing only fetches the prompt.
    if (status == FRAY_OK) status = fray_game_advance(post.game, &prompt);
    bool is_saved = status == FRAY_OK && save_turn(options);
    if (is_saved) say_where_it_stands(&prompt);
    fray_log_close(post.log);
    if (status != FRAY_OK) {
        remark("No order was carried out, and the journal is as it was.");
        return exit_status(status);
    }
    bool has_ended = is_saved && prompt.kind == FRAY_PROMPT_END;
    bool is_roster_safe = save_roster(&post.roster, options->save_roster, has_ended);
    return is_saved && is_roster_safe ? 0 : EXIT_SCRIPT;
}

int command_post(const Options *options) {
    FrayOrders *files = keep(calloc((size_t)options->orders.count, sizeof *files));
    for (int i = 0; i < options->orders.count; i++)
        files[i] = orders_for(options->orders.items[i]);
    FraySource source;
    if (!open_game(options, &post.journal, &source)) return EXIT_SCRIPT;
    outlast_closed_output();
    FrayStatus started = start_game(options, &source);
    int status = started == FRAY_OK ? play_turn(options, files) : exit_status(started);
    fray_game_free(post.game);
    fray_script_free(post.script);
    journal_file_close(&post.journal);
    return status;
}
