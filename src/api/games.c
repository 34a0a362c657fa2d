// The public header's functions for play at the table.
#include "odds/odds.h"
#include "table/game.h"

typedef struct {
    FrayGame *game;
    enum { START, ADVANCE, ANSWER, UNDO, CUT, SHOW, TURN, TAKE_BACK } action;
    const char *text;
    bool everything;
    const FrayOrders *files;
    int count; // Of files, or of turns.
    FrayStatus status;
} Job;

static void work(void *context) {
    Job *job = context;
    switch (job->action) {
    case START: job->status = game_start(job->game); break;
    case ADVANCE: job->status = game_advance(job->game); break;
    case ANSWER: job->status = game_answer(job->game, job->text); break;
    case UNDO: job->status = game_undo(job->game, &job->text); break;
    case CUT: job->status = game_cut(job->game); break;
    case SHOW: job->status = game_show(job->game, job->everything); break;
    case TURN: job->status = game_turn(job->game, job->files, job->count); break;
    case TAKE_BACK: job->status = game_take_back(job->game, job->count); break;
    }
}

static FrayStatus guarded(Job *job) {
    FrayGame *game = job->game;
    return memory_guard(&game->memory, work, job)
               ? job->status
               : out_of_memory(&game->script->host, &game->memory, game->runner.vm.recent);
}

FrayStatus fray_game_new(FrayScript *script, const FrayTable *table, FrayGame **result) {
    FrayGame *game = memory_owner_new(&script->host, script->plan.source.max_memory, sizeof *game);
    *result = NULL;
    if (!game) return out_of_memory(&script->host, &(Memory){0}, (Span){0});
    game->script = script;
    game->table = *table;
    script->games++;
    FrayStatus status = guarded(&(Job){game, START, .status = FRAY_OK});
    if (status == FRAY_OK)
        *result = game;
    else
        fray_game_free(game);
    return status;
}

void fray_game_free(FrayGame *game) {
    if (game) game->script->games--;
    memory_owner_free(game);
}

FrayStatus fray_game_advance(FrayGame *game, FrayPrompt *prompt) {
    FrayStatus status = guarded(&(Job){game, ADVANCE, .status = FRAY_OK});
    *prompt = game->prompt;
    return status;
}

FrayStatus fray_game_answer(FrayGame *game, const char *line) {
    return guarded(&(Job){game, ANSWER, .text = line});
}
FrayStatus fray_game_cut(FrayGame *game) { return guarded(&(Job){game, CUT, .status = FRAY_OK}); }
FrayStatus fray_game_show(FrayGame *game, bool everything) {
    return guarded(&(Job){game, SHOW, .everything = everything});
}

FrayStatus fray_game_undo(FrayGame *game, const char **undone) {
    Job job = {game, UNDO, .status = FRAY_OK};
    FrayStatus status = guarded(&job);
    *undone = job.text;
    return status;
}

FrayStatus fray_game_turn(FrayGame *game, const FrayOrders *files, int count) {
    return guarded(&(Job){game, TURN, .files = files, .count = count});
}

FrayStatus fray_game_take_back(FrayGame *game, int turns) {
    return guarded(&(Job){game, TAKE_BACK, .count = turns});
}

FrayStatus fray_game_odds(FrayGame *game, int option, FrayOdds **odds) {
    const FrayQuestion *question = &game->prompt.question;
    bool answers = game->stop == STOP_QUESTION && !question->most && option >= 0 &&
                   option < question->options.count;
    Entry answer = answers ? answer_entry(question, option) : (Entry){0};
    return odds_new(game->script, &game->journal, answers ? &answer : NULL, odds);
}

const char *fray_game_journal(const FrayGame *game, size_t *length) {
    *length = (size_t)game->journal.text.count;
    return buffer_text(&game->journal.text);
}

const char *fray_game_name(const FrayGame *game, int index) {
    return index >= 0 && index < game->names.count ? game->names.items[index] : NULL;
}
