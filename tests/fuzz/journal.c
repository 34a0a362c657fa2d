// Journals, and lines typed at the table: the input is a journal, and then after a `~`, what is
// typed.
#include "fuzzing.h"

#include <stdlib.h>

static const char SCRIPT[] =
    "use ogre_gate\nparam raiders = 4500\narmy sect { troops: 2000 }\narmy bandits { troops: "
    "raiders }\n"
    "hero mei { army: sect, qi: 4, attack: 3 }\nhero wu { army: bandits }\n"
    "battle \"Walls\": bandits attacks sect {\n  mei does melee(wu)\n"
    "  phases { sect uses ask(\"Tactic?\", [stand, flee]); clash }\n}\n"
    "meanwhile { wait 2 days; sect.troops += d6 }\nwait 7 days\nreport \"Winner\": winner\n";

static void type_lines(FrayGame *game, char *lines) {
    FrayPrompt prompt;
    const char *undone;
    char *rest = NULL;
    for (int count = 0; count < 12 && fray_game_advance(game, &prompt) == FRAY_OK; count++) {
        const char *line = lines ? strtok_r(count ? NULL : lines, "\n", &rest) : NULL;
        FrayStatus status = !line                                   ? FRAY_OUT_OF_MEMORY
                            : prompt.kind == FRAY_PROMPT_DIFFERENCE ? fray_game_cut(game)
                            : strcmp(line, "undo") == 0             ? fray_game_undo(game, &undone)
                            : strcmp(line, "status") == 0           ? fray_game_show(game, true)
                                                                    : fray_game_answer(game, line);
        if (status == FRAY_OUT_OF_MEMORY) return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    char *typed = memchr(size ? memcpy(text, data, size) : text, '~', size);
    FrayHost host = {.diagnose = show_diagnostic};
    FraySource source = small_source(SCRIPT, strlen(SCRIPT));
    source.journal = text;
    source.journal_length = typed ? (size_t)(typed - text) : size;
    FrayScript *script;
    FrayGame *game = NULL;
    FrayOdds *odds = NULL;
    FraySampler *sampler;
    FrayLog *log = fray_log_open(&host, &(FrayOutput){.write = check_output}, "");
    if (fray_compile(&host, &source, &script) == FRAY_OK &&
        fray_game_new(script, &(FrayTable){.context = log, .event = add_to_log}, &game) ==
            FRAY_OK) {
        type_lines(game, typed ? typed + 1 : NULL);
        if (size % 4 == 0 && fray_game_odds(game, -1, &odds) == FRAY_OK &&
            fray_sampler_new(odds, 1, &sampler) == FRAY_OK)
            fray_sampler_run(sampler, 0, 2);
    }
    fray_odds_free(odds);
    fray_game_free(game);
    fray_script_free(script);
    fray_log_close(log);
    free(text);
    return 0;
}
