#include "table/amounts.h"

#include "run/prompts.h"
#include "table/typing.h"

enum { MOST_WORDS_IN_A_NAME = 8 };

typedef struct {
    const FrayHost *host;
    const FrayQuestion *question;
    Arena *arena;
    Strings words;
    int next; // Among the words.
    int64_t *amounts;
} Reader;

static Strings split_into_words(Arena *arena, const char *line) {
    static const char GAPS[] = " \t,;:=+[]";
    Strings words = {0};
    for (line += strspn(line, GAPS); *line; line += strspn(line, GAPS)) {
        int length = (int)strcspn(line, GAPS);
        PUSH(arena, words, text_copy(arena, line, length));
        line += length;
    }
    return words;
}

static void start_again(Reader *reader) {
    reader->next = 0;
    CLEAR_ITEMS(reader->amounts, reader->question->options.count);
}

static bool at_end(const Reader *reader) { return reader->next == reader->words.count; }

static bool take_amount(Reader *reader, int64_t *amount) {
    long value;
    if (at_end(reader) || !is_whole_number(reader->words.items[reader->next], &value)) return false;
    reader->next++;
    *amount = value;
    return true;
}

// The option that these words name, perhaps in the plural; or -1.
static int option_named(const Reader *reader, int first, int end) {
    Buffer name = {.arena = reader->arena};
    for (int i = first; i < end; i++)
        buffer_format(&name, "%s%s", i > first ? " " : "", reader->words.items[i]);
    Buffer why = {.arena = reader->arena};
    int option;
    if (read_named_option(reader->host, reader->question, name.items, &option, &why)) return option;
    if (name.count < 2 || !text_ends(name.items, "s")) return -1;
    buffer_truncate(&name, name.count - 1);
    bool is_plural = read_named_option(reader->host, reader->question, name.items, &option, &why);
    return is_plural ? option : -1;
}

// A name can have numbers in it, so this takes the longest run of words that is one. It leaves
// `spare` words at least.
static bool take_option(Reader *reader, int spare, int *option) {
    int longest = MIN(reader->next + MOST_WORDS_IN_A_NAME, reader->words.count - spare);
    for (int end = longest; end > reader->next; end--) {
        *option = option_named(reader, reader->next, end);
        if (*option < 0) continue;
        reader->next = end;
        return true;
    }
    return false;
}

// ---- The ways of answering. Each is false unless the whole line is written that way. ----

static bool read_in_turn(Reader *reader) {
    start_again(reader);
    for (int i = 0; i < reader->question->options.count; i++) {
        if (!take_amount(reader, &reader->amounts[i])) return false;
    }
    return at_end(reader);
}

static bool read_one_name(Reader *reader) {
    start_again(reader);
    int option;
    if (!take_option(reader, 0, &option)) return false;
    reader->amounts[option] = reader->question->total;
    return at_end(reader);
}

typedef enum { AMOUNT_FIRST, NAME_FIRST } WordOrder;

static bool read_pairs(Reader *reader, WordOrder order) {
    start_again(reader);
    while (!at_end(reader)) {
        if (reader->next > 0 && text_equal(reader->words.items[reader->next], "and"))
            reader->next++;
        int64_t amount;
        int option;
        bool is_pair = order == AMOUNT_FIRST
                           ? take_amount(reader, &amount) && take_option(reader, 0, &option)
                           : take_option(reader, 1, &option) && take_amount(reader, &amount);
        if (!is_pair || reader->amounts[option] != 0) return false;
        reader->amounts[option] = amount;
    }
    return true;
}

bool read_amounts(const FrayHost *host, const FrayQuestion *question, const char *line,
                  int64_t *amounts, Buffer *why) {
    Reader reader = {host, question, why->arena, split_into_words(why->arena, line),
                     .amounts = amounts};
    bool has_names = !are_all_numbers(question->options);
    bool is_read = read_in_turn(&reader);
    if (!is_read && has_names)
        is_read = read_one_name(&reader) || read_pairs(&reader, AMOUNT_FIRST) ||
                  read_pairs(&reader, NAME_FIRST);
    if (is_read) return amounts_fit(question, amounts, why);

    buffer_format(why, "\"%s\" does not say how many of each\nType ", line);
    if (has_names)
        buffer_format(why, "each name once with its number, as in `%s`; or ",
                      amounts_text(why->arena, question, question->fallback_amounts));
    buffer_format(why, "%d numbers, one for each in turn.", question->options.count);
    return false;
}
