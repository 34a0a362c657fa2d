#include "roster/names.h"

#include "syntax/parse.h"

static void add_character(Buffer *buffer, uint32_t character) {
    // UTF-8 puts six bits in each byte after the first, which starts with a 1 for each byte.
    static const uint32_t first_marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    int extra = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    char bytes[4];
    for (int i = extra; i > 0; i--) {
        bytes[i] = (char)(0x80 | (character & 0x3F));
        character >>= 6;
    }
    bytes[0] = (char)(first_marks[extra] | character);
    buffer_bytes(buffer, bytes, 1 + extra);
}

static uint32_t lowered(const FrayHost *host, uint32_t character) {
    if (character >= 'A' && character <= 'Z') return character + ('a' - 'A');
    return character >= 0x80 && host->lowercase ? host->lowercase(character) : character;
}

static bool is_apostrophe(uint32_t character) {
    return character == '\'' || character == 0x2018 || character == 0x2019 || character == 0x02BC;
}

// Variation selectors and the keycap only say how an emoji is drawn, though Unicode files them with
// the accents.
static bool is_emoji_mark(uint32_t character) {
    return (character >= 0xFE00 && character <= 0xFE0F) || character == 0x20E3;
}

const char *roster_name(Arena *arena, const FrayHost *host, const char *text) {
    Buffer name = {.arena = arena};
    bool after_gap = false;
    while (*text) {
        bool belongs = *text != '_' && is_name_character(text);
        uint32_t character = text_next(&text);
        if (is_apostrophe(character) || is_emoji_mark(character)) continue;
        if (belongs && after_gap && name.count > 0) buffer_add(&name, "_");
        if (belongs) add_character(&name, lowered(host, character));
        after_gap = !belongs;
    }
    return buffer_text(&name);
}

const char *roster_identifier(Arena *arena, const FrayHost *host, const char *text) {
    const char *name = roster_name(arena, host, text);
    if (!*name || is_plain_name(name)) return name;
    return text_format(arena, "army_%s", name);
}

static const char SUM_WORDS[] = "total totals subtotal sum gesamt summe";

bool is_sum_label(const char *name) {
    return text_among(name, SUM_WORDS) || text_equal(name, "grand_total");
}

bool may_be_sum_label(Arena *arena, const char *name) {
    const char *first_word = text_copy(arena, name, (int)strcspn(name, "_"));
    const char *last_gap = strrchr(name, '_');
    return text_among(first_word, SUM_WORDS) ||
           text_among(name, "all all_armies all_forces all_troops all_units") ||
           (last_gap && text_among(last_gap + 1, SUM_WORDS));
}

const char *heading_for_name(Arena *arena, const char *name) {
    Buffer heading = {.arena = arena};
    buffer_add(&heading, name + strspn(name, "_"));
    EACH (byte, heading) {
        if (*byte == '_') *byte = ' ';
    }
    if (heading.items[0] >= 'a' && heading.items[0] <= 'z') heading.items[0] -= 'a' - 'A';
    return heading.items;
}
