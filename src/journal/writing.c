// Adds to a journal's text and takes from it. Whatever is added is then read back, which is how it
// becomes an entry.
#include "journal/journal.h"

#include <inttypes.h>

const char *const entry_words[ENTRY_KINDS] = {
    [ENTRY_ROLL] = "roll",     [ENTRY_ANSWER] = "answer",  [ENTRY_RULING] = "ruling",
    [ENTRY_ORDER] = "order",   [ENTRY_WAIT] = "wait",      [ENTRY_GO] = "go",
    [ENTRY_TROOPS] = "troops", [ENTRY_PLAYERS] = "players"};
const char *const origin_words[ROLL_ORIGINS] = {
    [ROLL_TYPED] = "typed", [ROLL_REQUESTED] = "rolled", [ROLL_UNASKED] = "unasked"};

static void add_quoted(Buffer *line, const char *before, const char *text) {
    buffer_add(line, before);
    buffer_quoted(line, text, text_length(text));
}

void journal_start(Journal *journal, const LoadPlan *plan, uint64_t seed) {
    *journal =
        (Journal){.arena = journal->arena, .path = journal->path, .text.arena = journal->arena};
    Buffer *text = &journal->text;
    buffer_format(text, JOURNAL_HEADER "%d\n", JOURNAL_FORMAT);
    journal->format_place = text_length(JOURNAL_HEADER);
    int start = text->count;
    add_quoted(text, "script ", plan->script.key);
    buffer_format(text, "\nseed %" PRIu64, seed);
    EACH (house_rule, plan->house_rules)
        add_quoted(text, "\nwith ", house_rule->key);
    for (int i = 0; i < plan->source.setting_count; i++) {
        add_quoted(text, "\nset ", plan->source.settings[i].name);
        add_quoted(text, " = ", plan->source.settings[i].value);
    }
    buffer_add(text, "\n\n");
    journal_read_from(journal, start);
}

// ---- Files ----

static void write_script(Buffer *text, const FrayFile *contents) {
    buffer_add(text, "\n");
    for (const char *line = contents->text; *line; line = text_next_line(line)) {
        int length = (int)strcspn(line, "\r\n");
        buffer_add(text, length > 0 ? "| " : "|");
        buffer_bytes(text, line, length);
        buffer_add(text, "\n");
    }
}

static void write_roster(Buffer *text, const FrayFile *contents) {
    add_quoted(text, " separator ", (char[]){contents->separator, '\0'});
    buffer_add(text, contents->windows_style ? " windows\n" : "\n");
    for (int row = 0; row < contents->grid.count; row++) {
        const FrayRow *cells = &contents->grid.rows[row];
        buffer_add(text, "row");
        for (int i = 0; i < cells->count; i++)
            add_quoted(text, " ", cells->cells[i]);
        buffer_add(text, "\n");
    }
}

static void write_file(Buffer *text, const FileCopy *copy) {
    add_quoted(text, copy->is_roster ? "roster " : "text ", copy->key);
    if (copy->same_as) {
        add_quoted(text, " = ", copy->same_as);
        buffer_add(text, "\n");
    } else if (copy->is_roster) {
        write_roster(text, &copy->contents);
    } else {
        write_script(text, &copy->contents);
    }
}

void journal_keep_files(Journal *journal) {
    if (!journal->playing_with || journal->files_are_current) return;
    journal->files_are_current = true;
    Buffer *text = &journal->text;
    int start = text->count;
    EACH (file, *journal->playing_with) {
        if (file_set_has(&journal->files, &file->copy)) continue;
        if (text->count == start) buffer_add(text, "files\n");
        write_file(text, &file->copy);
    }
    if (text->count == start) return;
    buffer_add(text, "end\n\n");
    text->items[journal->format_place] = '0' + JOURNAL_FORMAT;
    journal_read_from(journal, start);
}

// For when the text has been cut back, perhaps past a later edition of some files.
static void forget_lost_files(Journal *journal) {
    int before = journal->history.count;
    while (journal->history.count > 0 && LAST(journal->history).start >= journal->text.count)
        journal->history.count--;
    if (journal->history.count == before) return;
    journal->files = (FileSet){0};
    EACH (kept, journal->history)
        file_set_add(journal->arena, &journal->files, &kept->copy);
    journal->files_are_current = false;
}

// ---- Entries ----

// It adds nothing if there are none.
static void add_numbers(Buffer *line, const char *before, Longs numbers) {
    if (numbers.count > 0) buffer_add(line, before);
    EACH (number, numbers)
        buffer_format(line, " %" PRId64, *number);
}

static void write_roll(Buffer *line, const Entry *entry) {
    add_quoted(line, " ", entry->text);
    buffer_format(line, " %s", entry->dice);
    add_numbers(line, " faces", entry->faces);
    bool faces_are_the_result = text_ends(entry->dice, "[]");
    if (!faces_are_the_result) buffer_format(line, " = %" PRId64, entry->result);
    buffer_format(line, " %s", origin_words[entry->origin]);
}

static void write_entry(Buffer *line, const Entry *entry) {
    buffer_add(line, entry_words[entry->kind]);
    switch (entry->kind) {
    case ENTRY_ROLL: write_roll(line, entry); break;
    case ENTRY_ANSWER:
        add_quoted(line, " ", entry->text);
        if (entry->occurrence) buffer_format(line, " repeat %d", entry->occurrence);
        add_numbers(line, " amounts", entry->amounts);
        add_quoted(line, " = ", entry->answer);
        break;
    case ENTRY_RULING: add_quoted(line, " ", entry->text); break;
    case ENTRY_GO: break;
    case ENTRY_ORDER:
        if (entry->side) add_quoted(line, " by ", entry->side);
        add_quoted(line, " ", entry->text);
        break;
    case ENTRY_WAIT: buffer_format(line, " %" PRId64 " days", entry->result); break;
    case ENTRY_TROOPS:
    case ENTRY_PLAYERS: buffer_format(line, " %s", entry->text); break;
    }
    buffer_add(line, "\n");
}

void journal_add(Journal *journal, Entry entry) {
    journal_keep_files(journal);
    int start = journal->text.count;
    write_entry(&journal->text, &entry);
    journal_read_from(journal, start);
}

void journal_set_players(Journal *journal, const char *const *players, int count) {
    bool same = count == journal->players.count;
    Buffer names = {.arena = journal->arena};
    for (int i = 0; i < count; i++) {
        same = same && text_equal(players[i], journal->players.items[i]);
        add_quoted(&names, i > 0 ? " " : "", players[i]);
    }
    if (!same && count > 0) journal_add(journal, (Entry){ENTRY_PLAYERS, .text = names.items});
}

// Which files are in use, and who the players are, is not taken back with the entries that they
// came among.
void journal_truncate(Journal *journal, int count) {
    if (count >= journal->entries.count) return;
    bool players_lost = false;
    for (int i = count; i < journal->entries.count; i++)
        players_lost |= journal->entries.items[i].kind == ENTRY_PLAYERS;
    buffer_truncate(&journal->text, journal->entries.items[count].start);
    journal->entries.count = count;
    forget_lost_files(journal);
    journal_keep_files(journal);
    if (!players_lost) return;
    Strings players = journal->players;
    journal->players = (Strings){0};
    journal_set_players(journal, players.items, players.count);
}

const char *journal_troops(Arena *arena, FrayGrid sides) {
    Buffer line = {.arena = arena};
    for (int i = 0; i < sides.count; i++) {
        add_quoted(&line, i > 0 ? ", " : "", sides.rows[i].cells[0]);
        buffer_format(&line, " %s", sides.rows[i].cells[1]);
    }
    return buffer_text(&line);
}

const char *journal_describe(Arena *arena, const Entry *entry) {
    Buffer text = {.arena = arena};
    switch (entry->kind) {
    case ENTRY_ROLL:
        add_quoted(&text, "the roll ", entry->text);
        buffer_format(&text, " on %s", entry->dice);
        break;
    case ENTRY_ANSWER:
        add_quoted(&text, "the question ", entry->text);
        if (entry->answer) add_quoted(&text, " answered ", entry->answer);
        break;
    case ENTRY_RULING: add_quoted(&text, "the ruling ", entry->text); break;
    case ENTRY_ORDER: add_quoted(&text, "the order ", entry->text); break;
    case ENTRY_WAIT:
        buffer_format(&text, "a wait of %" PRId64 " %s", entry->result,
                      entry->result == 1 ? "day" : "days");
        break;
    case ENTRY_GO: return "the pause before a clash";
    default: buffer_format(&text, "the troops %s", entry->text);
    }
    return text.items;
}
