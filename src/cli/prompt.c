#define _GNU_SOURCE
#include "cli/prompt.h"

#include "cli/host.h"

#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const FrayGame *current_game;
static const FrayPrompt *current_prompt;

static const char *candidate(int index) {
    static const char *const commands[] = {"undo", "status", "odds", "help", "quit"};
    int count = (int)(sizeof commands / sizeof *commands);
    if (index < count) return commands[index];
    index -= count;
    if (current_prompt->kind == FRAY_PROMPT_PAUSE) return fray_game_name(current_game, index);
    const FrayRow *options = &current_prompt->question.options;
    return current_prompt->kind == FRAY_PROMPT_QUESTION && index < options->count
               ? options->cells[index]
               : NULL;
}

static bool is_printable(const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == 0x7F || (c[0] == 0xC2 && c[1] < 0xA0)) return false;
    }
    return true;
}

static char *next_match(const char *start, int continuing) {
    static int index;
    if (!continuing) index = 0;
    for (const char *name; (name = candidate(index++));) {
        if (strncasecmp(name, start, strlen(start)) == 0 && is_printable(name)) return strdup(name);
    }
    return NULL;
}

static char **complete(const char *start, int from, int to) {
    (void)from;
    (void)to;
    rl_attempted_completion_over = 1;
    return rl_completion_matches(start, next_match);
}

// In the plain C locale, which is what an unset LANG gives, libedit drops every byte that is not
// ASCII.
static void choose_locale(void) {
    const char *locale = setlocale(LC_CTYPE, "");
    bool is_plain = !locale || strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0;
    if (is_plain) (void)setlocale(LC_CTYPE, "C.UTF-8");
}

static char *read_from_terminal(void) {
    static char breaks[] = " \t.,([{\"";
    if (rl_attempted_completion_function != complete) {
        choose_locale();
        rl_attempted_completion_function = complete;
        rl_basic_word_break_characters = rl_completer_word_break_characters = breaks;
    }
    char *line = readline("> ");
    if (line && *line) add_history(line);
    return line;
}

static char *read_from_pipe(void) {
    char *line = NULL;
    size_t room = 0;
    write_bytes(stdout, "> ", 2);
    flush_output();
    if (getline(&line, &room, stdin) < 0) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\r\n")] = '\0';
    // Nobody typed it here, so it is shown, and the dialogue reads as it would on a terminal.
    if (!isatty(STDIN_FILENO) && is_printable(line)) write_bytes(stdout, line, strlen(line));
    if (!isatty(STDIN_FILENO)) write_bytes(stdout, "\n", 1);
    return line;
}

const char *read_line(const FrayGame *game, const FrayPrompt *prompt) {
    current_game = game;
    current_prompt = prompt;
    flush_output();
    char *line =
        isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? read_from_terminal() : read_from_pipe();
    if (!line || was_interrupted()) {
        write_bytes(stdout, "\n", 1);
        free(line);
        return NULL;
    }
    char *start = (char *)keep(line) + strspn(line, " \t");
    char *end = start + strlen(start);
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        *--end = '\0';
    return composed(start);
}
