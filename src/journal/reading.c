// Reads a journal's text, a line at a time. Only its end can be torn by a crash, so what is
// unfinished there is dropped, and anything else that cannot be read is an error.
#include "base/limits.h"
#include "journal/journal.h"

#include <errno.h>
#include <stdlib.h>

// ---- The words of one line ----

typedef struct {
    Arena *arena;
    const char *at;
    bool sound; // Everything so far was what it should be.
} Scanner;

static void skip_spaces(Scanner *scanner) { scanner->at += strspn(scanner->at, " \t\r"); }

static bool at_end(Scanner *scanner) {
    skip_spaces(scanner);
    return !*scanner->at;
}

// Moves past the word if it is next.
static bool take(Scanner *scanner, const char *word) {
    skip_spaces(scanner);
    if (!text_starts(scanner->at, word)) return false;
    const char *after = scanner->at + strlen(word);
    if (*after && !strchr(" \t\r", *after)) return false;
    scanner->at = after;
    return true;
}

static void expect(Scanner *scanner, const char *word) { scanner->sound &= take(scanner, word); }

// Gives the position of the word that it took, or -1.
static int take_one_of(Scanner *scanner, const char *const *words, int count) {
    for (int i = 0; i < count; i++) {
        if (take(scanner, words[i])) return i;
    }
    return -1;
}

static const char *quoted(Scanner *scanner) {
    skip_spaces(scanner);
    const char *text = *scanner->at == '"' ? text_unquote(scanner->arena, &scanner->at) : NULL;
    scanner->sound &= text != NULL;
    return text ? text : "";
}

static Strings all_quoted(Scanner *scanner) {
    Strings texts = {0};
    while (scanner->sound && !at_end(scanner))
        PUSH(scanner->arena, texts, quoted(scanner));
    return texts;
}

static bool at_number(Scanner *scanner) {
    skip_spaces(scanner);
    const char *digits = scanner->at + (*scanner->at == '-');
    return is_digit(*digits);
}

// A seed takes all 64 bits, so a number without a sign is read as unsigned.
static int64_t number(Scanner *scanner) {
    char *end;
    scanner->sound &= at_number(scanner);
    errno = 0;
    int64_t value = *scanner->at == '-' ? strtoll(scanner->at, &end, 10)
                                        : (int64_t)strtoull(scanner->at, &end, 10);
    scanner->sound &= errno == 0;
    scanner->at = end;
    return value;
}

static Longs all_numbers(Scanner *scanner) {
    Longs numbers = {0};
    while (scanner->sound && at_number(scanner))
        PUSH(scanner->arena, numbers, number(scanner));
    return numbers;
}

// ---- Entries and settings ----

// These read what follows an entry's first word. docs/play.md describes the format.

//   roll "forage" 2d6 faces 3 4 = 7 typed
//
// Either the faces or the result may be left out. With no faces, so may the `=`.
static void read_roll(Scanner *scanner, Entry *entry) {
    entry->text = quoted(scanner);
    skip_spaces(scanner);
    entry->dice = text_copy(scanner->arena, scanner->at, (int)strcspn(scanner->at, " "));
    scanner->at += strlen(entry->dice);
    if (take(scanner, "faces")) entry->faces = all_numbers(scanner);
    if (take(scanner, "=") || entry->faces.count == 0) entry->result = number(scanner);
    int origin = take_one_of(scanner, origin_words, ROLL_ORIGINS);
    scanner->sound &= origin >= 0;
    entry->origin = (RollOrigin)MAX(origin, 0);
}

//   answer "Which gate?" repeat 1 = "North"
//   answer "Which units die?" amounts 2 0 1 = "infantry: 2, bomber: 1"
//
// `repeat` is how many earlier options have the same text.
static void read_answer(Scanner *scanner, Entry *entry) {
    entry->text = quoted(scanner);
    if (take(scanner, "repeat")) {
        int64_t occurrence = number(scanner);
        scanner->sound &= occurrence >= 0 && occurrence <= MAX_LIST_ITEMS;
        entry->occurrence = scanner->sound ? (int)occurrence : 0;
    }
    if (take(scanner, "amounts")) entry->amounts = all_numbers(scanner);
    expect(scanner, "=");
    entry->answer = quoted(scanner);
}

//   order "guard.march_to(ford)"
//   order by "crown" "guard.march_to(ford)"
//
// The side comes first, so that a torn line cannot pass for an order of the referee's.
static void read_order(Scanner *scanner, Entry *entry) {
    if (take(scanner, "by")) entry->side = quoted(scanner);
    entry->text = quoted(scanner);
}

// Every entry that records an answer ends in a word or a quote, so a torn one cannot pass for a
// whole one. The other kinds are known to be whole only by their line ends.
static bool read_entry(Journal *journal, Scanner *scanner, Entry entry, bool has_line_end) {
    switch (entry.kind) {
    case ENTRY_ROLL: read_roll(scanner, &entry); break;
    case ENTRY_ANSWER: read_answer(scanner, &entry); break;
    case ENTRY_RULING: entry.text = quoted(scanner); break;
    case ENTRY_GO: break;
    case ENTRY_ORDER: read_order(scanner, &entry); break;
    case ENTRY_WAIT:
        entry.result = number(scanner);
        expect(scanner, "days");
        break;
    case ENTRY_TROOPS:
    case ENTRY_PLAYERS:
        if (!has_line_end) return false;
        entry.text = text_trim(scanner->arena, scanner->at);
        scanner->at += strlen(scanner->at);
        break;
    }
    if (!scanner->sound || !at_end(scanner)) return false;
    if (entry.kind == ENTRY_PLAYERS) {
        Scanner names = {journal->arena, entry.text, .sound = true};
        Strings players = all_quoted(&names);
        if (!names.sound) return false;
        journal->players = players;
    }
    PUSH(journal->arena, journal->entries, entry);
    return true;
}

static bool read_setting(Journal *journal, Scanner *scanner) {
    if (take(scanner, "script")) {
        journal->script = quoted(scanner);
    } else if (take(scanner, "seed")) {
        journal->seed = (uint64_t)number(scanner);
    } else if (take(scanner, "with")) {
        PUSH(journal->arena, journal->house_rules, quoted(scanner));
    } else {
        expect(scanner, "set");
        const char *name = quoted(scanner);
        expect(scanner, "=");
        PUSH(journal->arena, journal->settings, {name, quoted(scanner)});
    }
    return scanner->sound && at_end(scanner);
}

// ---- Blocks of files ----

typedef struct {
    FileCopy copy;
    Buffer text;
    VEC(FrayRow) rows;
} Draft;

// A block counts only once its `end` has been read, so a crash cannot leave half of an edition.
typedef struct {
    bool is_open;
    int start;
    VEC(Draft) drafts;
} FileBlock;

static void close_block(Journal *journal, FileBlock *block) {
    EACH (draft, block->drafts) {
        FrayFile *contents = &draft->copy.contents;
        contents->text = buffer_text(&draft->text);
        contents->length = (size_t)draft->text.count;
        contents->grid = (FrayGrid){draft->rows.items, draft->rows.count};
        PUSH(journal->arena, journal->history, {block->start, draft->copy});
        file_set_add(journal->arena, &journal->files, &draft->copy);
    }
    *block = (FileBlock){0};
}

static void read_file_heading(Scanner *scanner, FileBlock *block, bool is_roster) {
    Draft draft = {.copy = {.key = quoted(scanner), .is_roster = is_roster},
                   .text.arena = scanner->arena};
    if (take(scanner, "=")) {
        draft.copy.same_as = quoted(scanner);
    } else if (is_roster) {
        expect(scanner, "separator");
        const char *separator = quoted(scanner);
        scanner->sound &= strlen(separator) == 1;
        draft.copy.contents.separator = separator[0];
        draft.copy.contents.windows_style = take(scanner, "windows");
    }
    PUSH(scanner->arena, block->drafts, draft);
}

static bool read_block_line(Journal *journal, Scanner *scanner, FileBlock *block) {
    Draft *draft = block->drafts.count ? &LAST(block->drafts) : NULL;
    if (*scanner->at == '|' && draft && !draft->copy.is_roster) {
        const char *line = scanner->at + (text_starts(scanner->at, "| ") ? 2 : 1);
        buffer_bytes(&draft->text, line, (int)strcspn(line, "\r"));
        buffer_add(&draft->text, "\n");
        return true;
    }
    if (draft && draft->copy.is_roster && take(scanner, "row")) {
        Strings cells = all_quoted(scanner);
        PUSH(journal->arena, draft->rows, {cells.items, cells.count});
    } else if (take(scanner, "text")) {
        read_file_heading(scanner, block, false);
    } else if (take(scanner, "roster")) {
        read_file_heading(scanner, block, true);
    } else if (take(scanner, "end") && at_end(scanner)) {
        close_block(journal, block);
    } else {
        return false;
    }
    return scanner->sound && at_end(scanner);
}

// ---- The whole text ----

static bool read_line(Journal *journal, FileBlock *block, int start, int end) {
    Scanner scanner = {journal->arena,
                       text_copy(journal->arena, journal->text.items + start, end - start), true};
    bool has_line_end = end < journal->text.count;
    if (at_end(&scanner) || *scanner.at == '#') return true;
    if (block->is_open) return read_block_line(journal, &scanner, block);
    if (take(&scanner, "files")) {
        *block = (FileBlock){.is_open = true, .start = start};
        return at_end(&scanner);
    }
    int kind = take_one_of(&scanner, entry_words, ENTRY_KINDS);
    if (kind >= 0)
        return read_entry(journal, &scanner, (Entry){(EntryKind)kind, start, end}, has_line_end);
    return has_line_end && journal->entries.count == 0 && read_setting(journal, &scanner);
}

// Gives the start of a damaged line, or -1.
static int read_lines(Journal *journal, int start) {
    FileBlock block = {0};
    while (start < journal->text.count) {
        int end = start + (int)strcspn(journal->text.items + start, "\n");
        bool is_last = end == journal->text.count;
        bool is_sound = read_line(journal, &block, start, end);
        if (!is_sound && !is_last) return start;
        if (!is_sound) buffer_truncate(&journal->text, start);
        start = end + 1;
    }
    if (block.is_open) buffer_truncate(&journal->text, block.start);
    return -1;
}

void journal_read_from(Journal *journal, int start) { read_lines(journal, start); }

Span journal_span(Arena *arena, const Journal *journal, const Entry *entry) {
    Source source = {.kind = SOURCE_JOURNAL,
                     .number = -1,
                     .name = journal->path,
                     .text = text_clone(arena, buffer_text(&journal->text)),
                     .length = journal->text.count};
    return (Span){arena_copy(arena, &source, sizeof source), entry->start, entry->end};
}

static bool refuse_line(Journal *journal, int start, Problems *problems, const char *message) {
    Entry line = {.start = start, .end = start + (int)strcspn(journal->text.items + start, "\n")};
    problem_at(problems, journal_span(journal->arena, journal, &line), "%s", message);
    return false;
}

static bool read_header(Journal *journal, Problems *problems) {
    const char *all = journal->text.items;
    const char *header = all + text_space(all);
    bool holds_nul = text_length(all) < journal->text.count;
    bool has_header = text_starts(header, JOURNAL_HEADER) && !holds_nul;
    char *after = NULL;
    long format = has_header ? strtol(header + strlen(JOURNAL_HEADER), &after, 10) : 0;
    if (format < 1)
        return refuse_line(journal, 0, problems,
                           "this is not a Fray journal\n"
                           "A journal is a text file made by `fray play`. To start a new game, "
                           "name a file that does not exist yet.");
    if (format > JOURNAL_FORMAT)
        return refuse_line(journal, 0, problems,
                           "this journal was written by a newer Fray\nUpdate Fray to open it.");
    _Static_assert(JOURNAL_FORMAT < 10, "the format is brought up to date by changing one digit");
    journal->format_place = (int)(after - 1 - all);
    return true;
}

bool journal_read(Journal *journal, const char *text, size_t length, Problems *problems) {
    journal->text.arena = journal->arena;
    // A crash can leave the end of a file as zeros.
    while (length > 0 && text[length - 1] == '\0')
        length--;
    if (length > MAX_JOURNAL_BYTES) {
        problem_at(problems, (Span){0}, "%s is larger than the limit of %d MB for a journal",
                   journal->path, MAX_JOURNAL_BYTES >> 20);
        return false;
    }
    // A file that stops at or before the format's digit is a game that had not begun.
    size_t header = strlen(JOURNAL_HEADER);
    bool is_torn_in_header =
        length <= header + 1 &&
        (length == 0 || strncmp(text, JOURNAL_HEADER, MIN(length, header)) == 0);
    if (is_torn_in_header) return true;

    buffer_bytes(&journal->text, text, (int)length);
    if (!read_header(journal, problems)) return false;
    int damaged = read_lines(journal, (int)strcspn(journal->text.items, "\n") + 1);
    if (damaged >= 0)
        return refuse_line(
            journal, damaged, problems,
            "this line of the journal is damaged\n"
            "Put it right, or delete it and every line after it to go on from there.");
    if (LAST(journal->text) != '\n') buffer_add(&journal->text, "\n");
    return true;
}

Journal journal_copy(Arena *arena, const Journal *journal) {
    Journal copy = {.arena = arena, .path = journal->path};
    journal_read(&copy, journal->text.items, (size_t)journal->text.count,
                 &(Problems){.arena = arena});
    return copy;
}
