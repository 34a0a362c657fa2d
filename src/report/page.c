#include "report/page.h"

static const Renderer *renderer_for(FrayFormat format) {
    switch (format) {
    case FRAY_HTML: return &html_renderer;
    case FRAY_MARKDOWN: return &markdown_renderer;
    default: return &text_renderer;
    }
}

void page_open(Page *page, Memory *memory, const FrayHost *host, const FrayOutput *output) {
    *page =
        (Page){.arena.memory = memory, .scratch.memory = memory, .host = *host, .output = *output};
    page->renderer = renderer_for(output->format);
    page->out.arena = &page->arena;
}

void page_begin(Page *page, const char *title) {
    if (page->renderer->begin) page->renderer->begin(page, title);
}

void page_flush(Page *page) {
    if (page->out.count > 0)
        page->output.write(page->output.context, page->out.items, (size_t)page->out.count);
    buffer_truncate(&page->out, 0);
}

void page_close(Page *page) {
    while (page->depth > 0)
        page_section(page, false);
    if (page->renderer->end) page->renderer->end(page);
    page_flush(page);
}

typedef struct {
    Page page;
    void (*job)(Page *, const void *);
    const void *context;
} Writing;

static void write_whole(void *context) {
    Writing *writing = context;
    writing->job(&writing->page, writing->context);
    page_close(&writing->page);
}

FrayStatus page_write(const FrayHost *host, const FrayOutput *output,
                      void (*job)(Page *, const void *), const void *context) {
    Memory memory = memory_from(host, SIZE_MAX);
    Writing writing = {.job = job, .context = context};
    page_open(&writing.page, &memory, host, output);
    bool written = memory_guard(&memory, write_whole, &writing);
    memory_release(&memory);
    return written ? FRAY_OK : FRAY_OUT_OF_MEMORY;
}

void page_line(Page *page, const Piece *pieces, int count) {
    page->renderer->line(page, pieces, count);
}
void page_table(Page *page, const Table *table) { page->renderer->tables(page, table, 1); }

void page_chart(Page *page, const Chart *chart) {
    if (page->renderer->chart && chart->series.count > 0) page->renderer->chart(page, chart);
}

void page_section(Page *page, bool opens) {
    page->depth += opens ? 1 : -1;
    if (page->renderer->section) page->renderer->section(page, opens);
}

void page_add_gap(Page *page) {
    if (page->gap && page->started) buffer_add(&page->out, "\n");
    page->gap = false;
    page->started = true;
}

void table_row(Page *page, Table *table, const Piece *pieces, int count) {
    PUSH(&page->scratch, table->rows, {0});
    for (int i = 0; i < count; i++)
        table_cell(page, table, pieces[i]);
}

void table_cell(Page *page, Table *table, Piece piece) {
    PUSH(&page->scratch, LAST(table->rows), piece);
}

// Marks that reorder text are included, since they could make a name read as something else.
static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || c == BAD_CHARACTER;
}

const char *printable(Page *page, const char *text) {
    // Most text is plain ASCII, and needs no copy. Other bytes are negative, and so stop the loop.
    const char *at = text;
    while (*at >= ' ' && *at != 0x7F)
        at++;
    if (!*at) return text;
    Buffer clean = {.arena = &page->scratch};
    for (at = text; *at;) {
        const char *start = at;
        uint32_t c = text_next(&at);
        if (is_control(c))
            buffer_add(&clean, c == '\t' || c == '\n' || c == '\r' ? " " : "\uFFFD");
        else
            buffer_bytes(&clean, start, (int)(at - start));
    }
    return clean.items;
}

int text_width(const Page *page, const char *text) {
    int width = 0;
    while (*text) {
        uint32_t c = *text > 0 ? (uint32_t)*text++ : text_next(&text);
        width += c < 0x80 || !page->host.width ? 1 : page->host.width(c);
    }
    return width;
}

int table_columns(const Table *table) {
    int columns = 0;
    EACH (row, table->rows)
        columns = MAX(columns, row->count);
    return columns;
}

static const char *without_sign(const char *text) {
    static const char PLUS_OR_MINUS[] = "\u00B1";
    if (text_starts(text, PLUS_OR_MINUS)) return text + strlen(PLUS_OR_MINUS);
    return text + strspn(text, "+-<>");
}

// A number, or something like one: "12.5%", "3-4", "2d10".
static bool is_figure(const char *text) {
    return is_digit(*text) && text[strspn(text, "0123456789.,%-/:()d ")] == '\0';
}

// Headings, empty cells and dim asides have no say.
bool is_figure_column(const Table *table, int column) {
    bool any = false;
    for (int i = table->has_header ? 1 : 0; i < table->rows.count; i++) {
        const Pieces *row = &table->rows.items[i];
        if (column >= row->count || row->items[column].style == STYLE_DIM) continue;
        const char *text = without_sign(row->items[column].text);
        if (!*text) continue;
        if (!is_figure(text)) return false;
        any = true;
    }
    return any;
}
