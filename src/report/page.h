// What logs, odds and listings are written in: headings, lines, tables and charts, which a renderer
// turns into one format. Every piece of text passes through a renderer's escaping, so nothing that
// a script says can become markup or reach a terminal as a control character.
#pragma once

#include "base/text.h"

typedef enum { STYLE_PLAIN, STYLE_STRONG, STYLE_DIM, STYLE_ACCENT, STYLE_BAD } Style;

typedef struct {
    const char *text;
    Style style;
    bool is_bar;
    double bar; // From 0 to 1.
} Piece;

typedef VEC(Piece) Pieces;

typedef struct {
    VEC(Pieces) rows;
    const char *title; // A ledger's.
    bool has_header, has_total;
} Table;

typedef struct {
    double x, y;
} Point;

typedef struct {
    const char *name;
    VEC(Point) points;
} Series;

enum { MOST_SERIES = 8 };

typedef struct {
    enum { CHART_LINES, CHART_COLUMNS } kind;
    const char *title, *x_title;
    Strings x_labels; // Of x = 0, 1, 2...
    VEC(Series) series;
    bool percentages;
} Chart;

typedef struct Page Page;

typedef struct {
    void (*heading)(Page *page, int level, const char *text);
    void (*line)(Page *page, const Piece *pieces, int count);
    // Documentation: paragraphs with `code`, and examples indented by four spaces.
    void (*prose)(Page *page, const char *text);
    void (*tables)(Page *page, const Table *tables, int count); // Side by side.
    // The rest are optional.
    void (*begin)(Page *page, const char *title);
    void (*chart)(Page *page, const Chart *chart);
    void (*section)(Page *page, bool opens);
    void (*end)(Page *page);
} Renderer;

extern const Renderer text_renderer, markdown_renderer, html_renderer;

struct Page {
    Arena arena, scratch;
    FrayHost host;
    FrayOutput output;
    const Renderer *renderer;
    Buffer out;
    int depth;    // Of open sections.
    bool started; // Something has been written.
    bool gap;     // A blank line is due before whatever comes next.
    // Markdown for a chat is cut into parts. These count the cuts, and the bytes since the last.
    bool comes_in_parts;
    int cuts, part_size;
};

void page_open(Page *page, Memory *memory, const FrayHost *host, const FrayOutput *output);
void page_begin(Page *page, const char *title);
void page_flush(Page *page);
void page_close(Page *page);
// Runs a job that writes one page, and frees everything afterwards.
FrayStatus page_write(const FrayHost *host, const FrayOutput *output,
                      void (*job)(Page *, const void *), const void *context);

static inline Piece plain(const char *text) { return (Piece){.text = text}; }
static inline Piece styled(Style style, const char *text) {
    return (Piece){.text = text, .style = style};
}
static inline Piece bar(double length) { return (Piece){"", STYLE_ACCENT, true, length}; }
#define PIECES(...) (Piece[]){__VA_ARGS__}, (int)(sizeof((Piece[]){__VA_ARGS__}) / sizeof(Piece))

void page_line(Page *page, const Piece *pieces, int count);
void page_table(Page *page, const Table *table);
void page_chart(Page *page, const Chart *chart);
void page_section(Page *page, bool opens);
void table_row(Page *page, Table *table, const Piece *pieces, int count);
// Adds to the last row.
void table_cell(Page *page, Table *table, Piece piece);

// ---- For renderers ----

// The text on one line, with each control character made harmless.
const char *printable(Page *page, const char *text);
int text_width(const Page *page, const char *text);
int table_columns(const Table *table);
// Whether a column holds figures, which are aligned to the right.
bool is_figure_column(const Table *table, int column);
// Lays tables out in columns of text, a line at a time, after `margin`.
void align_tables(Page *page, const Table *tables, int count, const char *margin, bool color);
void add_styled(Page *page, Style style, const char *text, bool color);
void page_add_gap(Page *page);
void draw_chart(Page *page, const Chart *chart);
void add_html(Page *page, const char *text);
