// One page that needs nothing else: its style is inside it, its charts are SVG, and it has no
// script.
#include "report/page.h"

static const char STYLE[] =
    ":root{color-scheme:light dark;--ink:#23201b;--dim:#6b645a;--paper:#faf7f0;--card:#fff;"
    "--rule:#e2dccd;\n"
    "--bad:#b3261e;--s0:#2a6fb0;--s1:#c8501e;--s2:#2e8555;--s3:#8a4fb5;--s4:#a67c00;--s5:#12858f;"
    "--s6:#c2417d;\n"
    "--s7:#6b645a}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--ink:#ece7dc;--dim:#a8a193;"
    "--paper:#191815;\n"
    "--card:#23211d;--rule:#3b3830;--bad:#ff8a80;--s0:#6fb1f0;--s1:#f59360;--s2:#69c795;"
    "--s3:#c49aea;\n"
    "--s4:#dcb93f;--s5:#54c6d0;--s6:#f285b6;--s7:#a8a193}}\n"
    "body{margin:0;background:var(--paper);color:var(--ink);font:16px/1.5 system-ui,sans-serif}\n"
    "main{max-width:52rem;margin:auto;padding:1rem;overflow-wrap:anywhere}\n"
    "h1,h2{font-family:Georgia,serif;line-height:1.2}\n"
    "h1{margin:.5rem 0 1rem}h2{font-size:1.3rem;margin:1.6rem 0 .5rem}\n"
    "h3,h4{font-size:.85rem;letter-spacing:.05em;text-transform:uppercase;color:var(--dim);"
    "margin:1.2rem 0 .3rem}\n"
    "section{background:var(--card);border:1px solid var(--rule);border-radius:8px;"
    "padding:.5rem 1rem;\n"
    "margin:0 0 1rem}\n"
    "section section{border:0;padding:0}p{margin:.25rem 0}pre{overflow-x:auto}\n"
    ".tables{display:flex;flex-wrap:wrap;gap:.5rem 2rem;margin:.6rem 0;overflow-x:auto}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    ".ledger{flex:1 1 15rem}.ledger table,.bars{width:100%}\n"
    "caption{text-align:left;font-weight:600;border-bottom:2px solid var(--rule)}\n"
    "td,th{padding:.1rem .7rem .1rem 0;text-align:left;vertical-align:top;overflow-wrap:normal}\n"
    "td:last-child:not(.figure){padding-right:0}\n"
    "th{color:var(--dim);font-weight:500;font-size:.85rem;border-bottom:1px solid var(--rule);\n"
    "vertical-align:bottom}\n"
    ".figure{text-align:right}td.figure{white-space:nowrap}\n"
    ".total td{border-top:1px solid var(--ink);font-weight:700}\n"
    ".strong{font-weight:650}.dim{color:var(--dim)}.accent{color:var(--s0);font-weight:600}"
    ".bad{color:var(--bad)}\n"
    ".bar{width:40%;min-width:3rem;vertical-align:middle}\n"
    ".bar svg{display:block;width:100%;height:.8rem;fill:var(--s0)}\n"
    "figure{margin:1rem 0}figcaption{font-size:.85rem;color:var(--dim)}\n"
    "figcaption span{margin-right:1rem;display:inline-block}\n"
    "figcaption svg{width:.7rem;height:.7rem;margin-right:.3rem}\n"
    "figure>svg{display:block;box-sizing:border-box;width:100%;height:14rem;"
    "padding:.6rem 1.2rem 2.6rem 3.4rem}\n"
    "figure>svg,figure>svg svg{overflow:visible;font-size:12px}svg text{fill:var(--dim)}"
    ".grid{stroke:var(--rule)}\n"
    "@media (max-width:30rem){body{font-size:14px}main{padding:.6rem}"
    "section{padding:.4rem .7rem}}\n"
    "@media print{body{background:#fff;font-size:11pt}main{max-width:none;padding:0}"
    "section{border:0;padding:0}\n"
    ".tables,figure{break-inside:avoid;overflow:visible}h2,h3{break-after:avoid}}\n";

static const char *const classes[] = {[STYLE_PLAIN] = "",
                                      [STYLE_STRONG] = "strong",
                                      [STYLE_DIM] = "dim",
                                      [STYLE_ACCENT] = "accent",
                                      [STYLE_BAD] = "bad"};

static const char *entity_for(char character) {
    switch (character) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    default: assert(character == '\''); return "&#39;";
    }
}

void add_html(Page *page, const char *text) {
    for (text = printable(page, text); *text;) {
        int safe = (int)strcspn(text, "&<>\"'");
        buffer_bytes(&page->out, text, safe);
        text += safe;
        if (!*text) break;
        buffer_add(&page->out, entity_for(*text));
        text++;
    }
}

static void add_element(Page *page, const char *tag, const char *class, const char *text) {
    Buffer *out = &page->out;
    buffer_add(out, "<");
    buffer_add(out, tag);
    if (*class) buffer_format(out, " class=\"%s\"", class);
    buffer_add(out, ">");
    add_html(page, text);
    buffer_add(out, "</");
    buffer_add(out, tag);
    buffer_add(out, ">");
}

static void begin(Page *page, const char *title) {
    buffer_add(&page->out,
               "<!DOCTYPE html>\n"
               "<html lang=\"en\">\n"
               "<head>\n"
               "<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    add_element(page, "title", "", title);
    buffer_format(&page->out, "\n<style>\n%s</style>\n</head>\n<body>\n<main>\n", STYLE);
    add_element(page, "h1", "", title);
    buffer_add(&page->out, "\n");
}

static void end(Page *page) { buffer_add(&page->out, "</main>\n</body>\n</html>\n"); }
static void section(Page *page, bool opens) {
    buffer_add(&page->out, opens ? "<section>\n" : "</section>\n");
}

static void write_heading(Page *page, int level, const char *text) {
    // The page's title is its only h1.
    static const char *const tags[] = {[1] = "h2", [2] = "h2", [3] = "h3", [4] = "h4"};
    assert(level >= 1 && level < LENGTH(tags));
    add_element(page, tags[level], "", text);
    buffer_add(&page->out, "\n");
}

static void write_line(Page *page, const Piece *pieces, int count) {
    buffer_add(&page->out, "<p>");
    for (int i = 0; i < count; i++) {
        if (pieces[i].style == STYLE_PLAIN)
            add_html(page, pieces[i].text);
        else if (*pieces[i].text)
            add_element(page, "span", classes[pieces[i].style], pieces[i].text);
    }
    buffer_add(&page->out, "</p>\n");
}

static void write_prose(Page *page, const char *text) {
    for (const char *at = text; *at; at += *at == '\n') {
        const char *line = text_copy(&page->scratch, at, (int)strcspn(at, "\n"));
        if (*line) add_element(page, text_starts(line, "    ") ? "pre" : "p", "", line);
        at += strlen(line);
    }
}

static void write_cell(Page *page, const Piece *cell, bool header, bool figure) {
    if (cell->is_bar) {
        buffer_format(&page->out,
                      "<td class=\"bar\"><svg aria-hidden=\"true\"><rect width=\"%.1f%%\" "
                      "height=\"100%%\" rx=\"2\"/></svg></td>",
                      cell->bar > 0 ? MAX(100 * cell->bar, 0.5) : 0);
        return;
    }
    Buffer class = {.arena = &page->scratch};
    buffer_add(&class, classes[cell->style]);
    if (figure) buffer_add(&class, class.count ? " figure" : "figure");
    add_element(page, header ? "th" : "td", buffer_text(&class), cell->text);
}

static void open_table(Page *page, const Table *table) {
    if (table->title) {
        buffer_add(&page->out, "<div class=\"ledger\"><table>");
        add_element(page, "caption", "", table->title);
        return;
    }
    bool has_bars = false;
    EACH (row, table->rows)
        has_bars |= row->count > 0 && LAST(*row).is_bar;
    buffer_add(&page->out, has_bars ? "<table class=\"bars\">" : "<table>");
}

static void write_table(Page *page, const Table *table) {
    int columns = table_columns(table);
    bool *figures = NEW_ARRAY(&page->scratch, bool, columns + 1);
    for (int i = 0; i < columns; i++)
        figures[i] = is_figure_column(table, i);
    open_table(page, table);
    for (int index = 0; index < table->rows.count; index++) {
        const Pieces *row = &table->rows.items[index];
        bool is_total = table->has_total && index == table->rows.count - 1;
        buffer_add(&page->out, is_total ? "\n<tr class=\"total\">" : "\n<tr>");
        for (int i = 0; i < row->count; i++)
            write_cell(page, &row->items[i], table->has_header && index == 0, figures[i]);
        buffer_add(&page->out, "</tr>");
    }
    buffer_add(&page->out, table->title ? "\n</table></div>\n" : "\n</table>\n");
}

static void write_tables(Page *page, const Table *tables, int count) {
    buffer_add(&page->out, "<div class=\"tables\">\n");
    for (int i = 0; i < count; i++)
        write_table(page, &tables[i]);
    buffer_add(&page->out, "</div>\n");
}

const Renderer html_renderer = {write_heading, write_line, write_prose, write_tables,
                                begin,         draw_chart, section,     end};
