#include "base/text.h"

#include <stdio.h>
#include <strings.h>

void buffer_bytes(Buffer *buffer, const char *bytes, int length) {
    RESERVE(buffer->arena, *buffer, buffer->count + length + 1);
    COPY_ITEMS(buffer->items + buffer->count, bytes, length);
    buffer_truncate(buffer, buffer->count + length);
}

void buffer_add(Buffer *buffer, const char *text) { buffer_bytes(buffer, text, text_length(text)); }

void buffer_repeat(Buffer *buffer, const char *text, int times) {
    int length = text_length(text);
    if (times <= 0) return;
    RESERVE(buffer->arena, *buffer, buffer->count + length * times + 1);
    for (int i = 0; i < length * times; i++)
        buffer->items[buffer->count + i] = text[length == 1 ? 0 : i % length];
    buffer_truncate(buffer, buffer->count + length * times);
}

void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) {
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    RESERVE(buffer->arena, *buffer, buffer->count + length + 1);
    buffer->count +=
        vsnprintf(buffer->items + buffer->count, (size_t)length + 1, format, arguments);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

static void add_digits(Buffer *buffer, int64_t value, bool grouped) {
    char digits[32];
    int start = LENGTH(digits);
    int written = 0;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        if (grouped && written > 0 && written % 3 == 0) digits[--start] = ',';
        digits[--start] = (char)('0' + rest % 10);
        written++;
    } while ((rest /= 10) > 0);
    if (value < 0) digits[--start] = '-';
    buffer_bytes(buffer, digits + start, LENGTH(digits) - start);
}

void buffer_integer(Buffer *buffer, int64_t value) { add_digits(buffer, value, false); }
void buffer_grouped(Buffer *buffer, int64_t value) { add_digits(buffer, value, true); }

void buffer_quoted(Buffer *buffer, const char *text, int length) {
    buffer_add(buffer, "\"");
    for (int i = 0; i < length; i++) {
        if (text[i] == '"' || text[i] == '\\' || text[i] == '\n') buffer_add(buffer, "\\");
        buffer_bytes(buffer, text[i] == '\n' ? "n" : text + i, 1);
    }
    buffer_add(buffer, "\"");
}

const char *text_unquote(Arena *arena, const char **cursor) {
    Buffer text = {.arena = arena};
    for (const char *at = *cursor + 1; *at; at++) {
        if (*at == '"') {
            *cursor = at + 1;
            return buffer_text(&text);
        }
        bool escaped = at[0] == '\\' && at[1];
        at += escaped;
        buffer_bytes(&text, escaped && *at == 'n' ? "\n" : at, 1);
    }
    return NULL;
}

void buffer_truncate(Buffer *buffer, int length) {
    buffer->count = length;
    if (buffer->items) buffer->items[length] = '\0';
}

const char *buffer_text(const Buffer *buffer) { return buffer->items ? buffer->items : ""; }

const char *text_copy(Arena *arena, const char *bytes, int length) {
    char *copy = NEW_ARRAY(arena, char, length + 1);
    COPY_ITEMS(copy, bytes, length);
    return copy;
}

const char *text_clone(Arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text) + 1);
}

const char *text_format(Arena *arena, const char *format, ...) {
    Buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&buffer, format, arguments);
    va_end(arguments);
    return buffer_text(&buffer);
}

const char *text_grouped(Arena *arena, int64_t value) {
    Buffer buffer = {.arena = arena};
    buffer_grouped(&buffer, value);
    return buffer_text(&buffer);
}

const char *text_trim(Arena *arena, const char *text) {
    while (text_space(text))
        text += text_space(text);
    const char *end = text;
    for (const char *at = text; *at;) {
        bool space = text_space(at);
        text_next(&at);
        if (!space) end = at;
    }
    return text_copy(arena, text, (int)(end - text));
}

const char *text_list(Arena *arena, const Strings *items, const char *last) {
    Buffer list = {.arena = arena};
    for (int i = 0; i < items->count; i++) {
        if (i > 0) buffer_add(&list, i == items->count - 1 ? last : ", ");
        buffer_add(&list, items->items[i]);
    }
    return buffer_text(&list);
}

bool text_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix) {
    int extra = text_length(text) - text_length(suffix);
    return extra >= 0 && strcasecmp(text + extra, suffix) == 0;
}

bool text_among(const char *text, const char *words) {
    size_t length = strlen(text);
    while (*words) {
        size_t word = strcspn(words, " ");
        if (word == length && strncasecmp(words, text, length) == 0) return true;
        words += word + (words[word] == ' ');
    }
    return false;
}

const char *text_next_line(const char *text) {
    text += strcspn(text, "\r\n");
    if (*text == '\r') text++;
    if (*text == '\n') text++;
    return text;
}

uint32_t text_next(const char **cursor) {
    // By the count of further bytes, the least character that needs so many.
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80) return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) return BAD_CHARACTER;
    int extra = 1 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t character = bytes[0] & (0x3FU >> extra);
    for (int i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return BAD_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    if (character < least[extra] || character >= BAD_CHARACTER || is_surrogate)
        return BAD_CHARACTER;
    *cursor += extra;
    return character;
}

int text_characters(const char *bytes, int length) {
    // Every byte but those of the form 10xxxxxx starts a character.
    int count = 0;
    for (int i = 0; i < length; i++)
        count += (bytes[i] & 0xC0) != 0x80;
    return count;
}

int text_space(const char *text) {
    const char *after = text;
    uint32_t c = *text ? text_next(&after) : 0;
    bool space = c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == 0xA0 ||
                 (c >= 0x2000 && c <= 0x200B) || c == 0x202F || c == 0x3000 || c == 0xFEFF;
    return space ? (int)(after - text) : 0;
}

int edit_distance(const char *a, const char *b) {
    enum { LONGEST = 48 };
    int rows = text_length(a);
    int columns = text_length(b);
    if (rows >= LONGEST || columns >= LONGEST) return LONGEST;
    // The fewest slips that turn the first i letters of one into the first j of the other.
    int cost[LONGEST][LONGEST];
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool same_but_for_case = (a[i - 1] | 0x20) == (b[j - 1] | 0x20);
            int by_changing = cost[i - 1][j - 1] + (same_but_for_case ? 0 : 1);
            int by_adding_or_dropping = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            int best = MIN(by_changing, by_adding_or_dropping);
            bool are_swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (are_swapped) best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

static int slips_allowed(int length) {
    if (length < 3) return 0;
    if (length < 6) return 1;
    return length < 10 ? 2 : 3;
}

void speller_offer(Speller *speller, const char *candidate) {
    int length = text_length(speller->word);
    int allowed = slips_allowed(length);
    int distance = edit_distance(speller->word, candidate);
    // Half a name, such as `dominion` for `home_dominion`, is a weaker hint than any misspelling.
    if (distance > allowed && length >= 5 && strstr(candidate, speller->word))
        distance += allowed;
    else if (distance > allowed)
        return;
    if (speller->best && distance >= speller->distance) return;
    speller->best = candidate;
    speller->distance = distance;
}
