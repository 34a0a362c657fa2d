#include "roster/headings.h"

#include "roster/names.h"

static const char *remark_start(const char *text) {
    static const char *const spaced[] = {" - ", " \u2013 ", " \u2014 ", " / ", "\uFF08"};
    const char *start = text + strcspn(text, "([{:,\r\n");
    for (int i = 0; i < LENGTH(spaced); i++) {
        const char *found = strstr(text, spaced[i]);
        if (found && found < start) start = found;
    }
    return start;
}

Heading read_heading(Arena *arena, const FrayHost *host, const char *text) {
    const char *whole = roster_name(arena, host, text);
    const char *remark = remark_start(text);
    if (!*remark) return (Heading){whole, whole, ""};
    const char *stem = text_copy(arena, text, (int)(remark - text));
    return (Heading){whole, roster_name(arena, host, stem), roster_name(arena, host, remark)};
}

bool ends_in_name(const Heading *heading, const char *text) {
    // "UnitName" does, and "Nickname" does not.
    return text_ends(heading->stem, "_name") ||
           (text_ends(heading->stem, "name") && strstr(text, "Name"));
}

bool gives_a_scale(const Heading *heading) {
    const char *remark = heading->remark;
    if (text_starts(remark, "in_")) remark += strlen("in_");
    return text_among(remark, "tens hundreds thousands thousand k 00s 000 000s 10s 100s 1000s "
                              "1_000s x10 x100 x1000 x_10 x_100 x_1000");
}

bool holds_something_else(const Heading *heading) {
    return text_among(heading->remark,
                      "lost losses dead killed wounded casualties change gained description "
                      "details note notes comment comments remarks text");
}

// What each kind of cell adds to a row's score. The count of its cells breaks ties.
enum {
    CHOSEN_NAME = 1000,
    PLAIN_NAME = 25,
    ENDS_IN_NAME = 20,
    FIELD = 10,
    LABEL_OF_TITLE = 3, // As in "Name: my campaign".
    HAS_A_FIGURE = -15,
    POINT = 1000,
};

static int name_score(const Heading *heading, const char *text, const HeaderClues *clues) {
    if (clues->name_heading && text_equal(heading->whole, clues->name_heading)) return CHOSEN_NAME;
    bool is_plain = text_equal(heading->stem, "name");
    if (!is_plain && !ends_in_name(heading, text)) return 0;
    if (strchr(text, ':')) return LABEL_OF_TITLE;
    return is_plain ? PLAIN_NAME : ENDS_IN_NAME;
}

static bool names_a_field(const Heading *heading, const HeaderClues *clues) {
    if (text_among(heading->stem, "id troops rating")) return true;
    return clues->is_field && clues->is_field(clues->context, heading->stem);
}

static int row_score(Arena *arena, FrayRow row, const HeaderClues *clues) {
    int best_name = 0;
    int fields = 0;
    int filled = 0;
    bool has_figure = false;
    for (int i = 0; i < row.count; i++) {
        Heading heading = read_heading(arena, clues->host, row.cells[i]);
        if (!*heading.whole) continue;
        int as_name = name_score(&heading, row.cells[i], clues);
        best_name = MAX(best_name, as_name);
        fields += !as_name && names_a_field(&heading, clues);
        has_figure |= heading.whole[strspn(heading.whole, "0123456789_")] == '\0';
        filled++;
    }
    if (filled == 0) return INT32_MIN;
    int points = best_name + FIELD * MIN(fields, POINT) + (has_figure ? HAS_A_FIGURE : 0);
    return POINT * points + MIN(filled, POINT - 1);
}

Header find_header(Arena *arena, FrayGrid grid, const HeaderClues *clues) {
    enum { ROWS_PAST_A_LIKELY_ONE = 50 };
    Header best = {-1, INT32_MIN};
    Arena scratch = {.memory = arena->memory};
    for (int row = 0; row < grid.count; row++) {
        if (best.score >= POINT * ENDS_IN_NAME && row > best.row + ROWS_PAST_A_LIKELY_ONE) break;
        int score = row_score(&scratch, grid.rows[row], clues);
        if (score > best.score) best = (Header){row, score};
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    return best;
}
