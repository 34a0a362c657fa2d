// Markdown for forums and chats. Many of those have no tables, so tables are aligned text in code
// blocks.
#include "report/page.h"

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
    page->gap = true;
    page_add_gap(page);
    buffer_repeat(&page->out, "#", MIN(level, 3));
    buffer_add(&page->out, " ");
    add_escaped(page, text, false);
    buffer_add(&page->out, "\n");
    page->gap = true;
}

static void write_line(Page *page, const Piece *pieces, int count) {
    page_add_gap(page);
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
    buffer_add(&page->out, "  \n");
}

// The fence is longer than any run of backticks inside, so nothing there can close it.
static void add_fenced(Page *page, const char *language, const char *text) {
    int longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, (int)strspn(at, "`"));
    page->gap = true;
    page_add_gap(page);
    buffer_repeat(&page->out, "`", longest + 1);
    buffer_format(&page->out, "%s\n%s", language, text);
    buffer_repeat(&page->out, "`", longest + 1);
    buffer_add(&page->out, "\n");
    page->gap = true;
}

static void write_tables(Page *page, const Table *tables, int count) {
    int start = page->out.count;
    align_tables(page, tables, count, "", false);
    const char *text = text_clone(&page->scratch, buffer_text(&page->out) + start);
    buffer_truncate(&page->out, start);
    if (*text) add_fenced(page, "text", text);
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
