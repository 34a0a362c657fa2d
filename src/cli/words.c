#include "cli/words.h"

#include "cli/host.h"

#include <stdlib.h>
#include <string.h>

// A list keeps no capacity: it is full whenever its count is 0 or a power of two.
void words_add(Words *words, const char *word) {
    size_t count = (size_t)words->count;
    bool is_full = (count & (count - 1)) == 0;
    if (is_full) {
        const char **grown = keep(calloc(2 * count + 1, sizeof *grown));
        if (count > 0) memcpy((void *)grown, (const void *)words->items, sizeof *grown * count);
        words->items = grown;
    }
    words->items[words->count++] = word;
}

// The next comma that is outside quotes and brackets, or else the end of the text.
static const char *end_of_word(const char *at) {
    int depth = 0;
    bool quoted = false;
    for (; *at; at++) {
        if (*at == '"') quoted = !quoted;
        if (quoted) continue;
        if (*at == '(' || *at == '[') depth++;
        if (*at == ')' || *at == ']') depth--;
        if (*at == ',' && depth <= 0) break;
    }
    return at;
}

Words split_at_commas(const char *text) {
    Words words = {0};
    for (;;) {
        const char *start = text + strspn(text, " ");
        const char *end = end_of_word(start);
        if (end > start) words_add(&words, formatted("%.*s", (int)(end - start), start));
        if (!*end) return words;
        text = end + 1;
    }
}

char *without_underscores(const char *text) {
    char *digits = formatted("%s", text);
    char *out = digits;
    for (; *text; text++) {
        if (*text != '_') *out++ = *text;
    }
    *out = '\0';
    return digits;
}
