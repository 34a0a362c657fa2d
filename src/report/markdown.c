// Markdown for forums and chats. Many of those have no tables, so tables are aligned text in code
// blocks. A chat takes only so much in one message, so a log or a set of odds comes in parts, with
// a comment between them that a forum does not show.
#include "report/page.h"

// ---- Parts ----

// Discord takes 2,000 characters. These are bytes, which are never fewer.
enum { PART_BYTES = 1900, BLOCK_BYTES = 1800 };

// Whatever has been written since `start` belongs together. If the present part has no room for it
// and `more` besides, it begins another.
static void end_block(Page *page, int start, int more) {
    Buffer *out = &page->out;
    int size = out->count - start;
    if (page->comes_in_parts && page->part_size > 0 && page->part_size + size + more > PART_BYTES) {
        const char *block = text_clone(&page->scratch, buffer_text(out) + start);
        buffer_truncate(out, start);
        buffer_format(out, "\n<!-- part %d -->\n\n%s", ++page->cuts + 1, block + (*block == '\n'));
        page->part_size = 0;
    }
    page->part_size += size;
}

// How much of a text goes in one block: whole lines if it can, or else whole words, or else whole
// characters with their backslashes.
static int block_length(const Page *page, const char *text, int most) {
    int length = (int)strnlen(text, page->comes_in_parts ? (size_t)most + 1 : INT32_MAX);
    if (!page->comes_in_parts || length <= most) return length;
    for (const char *gap = "\n "; *gap; gap++) {
        for (int end = most; end > 0; end--) {
            if (text[end - 1] == *gap) return end;
        }
    }
    int end = most;
    while ((text[end] & 0xC0) == 0x80)
        end--;
    int backslashes = 0;
    while (backslashes < end && text[end - 1 - backslashes] == '\\')
        backslashes++;
    return end - backslashes % 2;
}

// Takes the line that has been written since `start`, and ends it.
static void end_line(Page *page, int start, const char *ending, int more) {
    const char *line = text_clone(&page->scratch, buffer_text(&page->out) + start);
    buffer_truncate(&page->out, start);
    do {
        int length = block_length(page, line, BLOCK_BYTES);
        start = page->out.count;
        page_add_gap(page);
        buffer_bytes(&page->out, line, length);
        buffer_add(&page->out, ending);
        end_block(page, start, more);
        line += length;
    } while (*line);
}

// ---- Writing ----

static void add_escaped(Page *page, const char *text, bool starts_line) {
    text = printable(page, text);
    if (starts_line) text += strspn(text, " ");
    const char *past_digits = text + strspn(text, "0123456789");
    for (const char *at = text; *at; at++) {
        bool starts_block =
            starts_line && (at == text ? strchr("+-=:", *at) != NULL
                                       : at == past_digits && (*at == '.' || *at == ')'));
        bool starts_link = (*at == ':' && at[1] == '/') ||
                           (*at == '.' && at - text >= 3 && strncmp(at - 3, "www", 3) == 0);
        if (strchr("\\`*_[]<>#|~&$@", *at) || starts_block || starts_link)
            buffer_add(&page->out, "\\");
        buffer_bytes(&page->out, at, 1);
        // A backslash does not stop a chat from calling everyone.
        if (*at == '@') buffer_add(&page->out, "\u200B");
    }
}

static void write_heading(Page *page, int level, const char *text) {
    enum { ROOM_BENEATH = 400 };
    int start = page->out.count;
    page->gap = true;
    buffer_repeat(&page->out, "#", MIN(level, 3));
    buffer_add(&page->out, " ");
    add_escaped(page, text, false);
    end_line(page, start, "\n", ROOM_BENEATH);
    page->gap = true;
}

static void write_line(Page *page, const Piece *pieces, int count) {
    int start = page->out.count;
    bool starts_line = true;
    for (int i = 0; i < count; i++) {
        const char *text = pieces[i].text;
        const char *mark =
            pieces[i].style == STYLE_STRONG && *text && !text_space(text) && !text_ends(text, " ")
                ? "**"
                : "";
        buffer_add(&page->out, mark);
        add_escaped(page, text, starts_line);
        buffer_add(&page->out, mark);
        starts_line &= text[strspn(text, " 0123456789")] == '\0';
    }
    // Two spaces keep the next line from running on.
    end_line(page, start, "  \n", 0);
}

// The fence is longer than any run of backticks inside, so nothing there can close it.
static void add_one_fence(Page *page, const char *language, const char *text) {
    int longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, (int)strspn(at, "`"));
    int start = page->out.count;
    page->gap = true;
    page_add_gap(page);
    buffer_repeat(&page->out, "`", longest + 1);
    buffer_format(&page->out, "%s\n%s%s", language, text, text_ends(text, "\n") ? "" : "\n");
    buffer_repeat(&page->out, "`", longest + 1);
    buffer_add(&page->out, "\n");
    end_block(page, start, 0);
    page->gap = true;
}

static void add_fenced(Page *page, const char *language, const char *text) {
    // Each of the two fences could be as long as what is between them.
    int most = strstr(text, "```") ? BLOCK_BYTES / 3 : BLOCK_BYTES;
    while (*text) {
        int length = block_length(page, text, most);
        add_one_fence(page, language, text_copy(&page->scratch, text, length));
        text += length;
    }
}

static void write_tables(Page *page, const Table *tables, int count) {
    int start = page->out.count;
    align_tables(page, tables, count, "", false);
    const char *text = text_clone(&page->scratch, buffer_text(&page->out) + start);
    buffer_truncate(&page->out, start);
    add_fenced(page, "text", text);
}

static void add_prose_line(Page *page, const char *line) {
    page_add_gap(page);
    for (bool starts_line = true; *line; starts_line = false) {
        const char *open = strchr(line, '`');
        const char *close = open && open[1] != '`' ? strchr(open + 1, '`') : NULL;
        add_escaped(page, close ? text_copy(&page->scratch, line, (int)(open - line)) : line,
                    starts_line);
        if (!close) break;
        buffer_add(&page->out,
                   printable(page, text_copy(&page->scratch, open, (int)(close + 1 - open))));
        line = close + 1;
    }
    buffer_add(&page->out, "\n");
}

static void write_prose(Page *page, const char *text) {
    Buffer example = {.arena = &page->scratch};
    page->gap = true;
    for (const char *at = text; *at || example.count; at += *at == '\n') {
        const char *line = text_copy(&page->scratch, at, (int)strcspn(at, "\n"));
        at += strlen(line);
        if (text_starts(line, "    ")) {
            buffer_format(&example, "%s\n", printable(page, line + 4));
            continue;
        }
        if (example.count) add_fenced(page, "fray", example.items);
        example.count = 0;
        if (*line)
            add_prose_line(page, line);
        else
            page->gap = true;
    }
    page->gap = true;
}

static void section(Page *page, bool opens) { page->gap |= !opens; }

const Renderer markdown_renderer = {write_heading, write_line, write_prose, write_tables,
                                    .section = section};
