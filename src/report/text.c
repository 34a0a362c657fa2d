// Plain text, in colour where the host asks for it.
#include "report/page.h"

enum { BAR_WIDTH = 24, COLUMN_GAP = 2, TABLE_GAP = 6, WIDEST_PAIR = 110, WIDEST_PADDED = 100 };

void add_styled(Page *page, Style style, const char *text, bool color) {
    static const char *const codes[] = {[STYLE_STRONG] = "\x1B[1m",
                                        [STYLE_DIM] = "\x1B[2m",
                                        [STYLE_ACCENT] = "\x1B[36m",
                                        [STYLE_BAD] = "\x1B[1;31m"};
    color = color && style != STYLE_PLAIN && *text;
    if (color) buffer_add(&page->out, codes[style]);
    buffer_add(&page->out, text);
    if (color) buffer_add(&page->out, "\x1B[0m");
}

// A bar is drawn in eighths of a character, and is never too short to see.
static const char *bar_text(Page *page, double length) {
    static const char *const parts[] = {"",       "\u258F", "\u258E", "\u258D",
                                        "\u258C", "\u258B", "\u258A", "\u2589"};
    int eighths = length > 0 ? MAX((int)(MIN(length, 1) * (BAR_WIDTH * 8) + 0.5), 1) : 0;
    Buffer text = {.arena = &page->scratch};
    buffer_repeat(&text, "\u2588", eighths / 8);
    buffer_add(&text, parts[eighths % 8]);
    return text.items;
}

typedef struct {
    const Table *table;
    int *widths;
    bool *to_right;
    int columns, width;
} Measured;

static const char *cell_text(Page *page, const Piece *piece) {
    return piece->is_bar ? bar_text(page, piece->bar) : printable(page, piece->text);
}

static Measured measure(Page *page, const Table *table) {
    int columns = table_columns(table);
    Measured measured = {table, NEW_ARRAY(&page->scratch, int, columns + 1),
                         NEW_ARRAY(&page->scratch, bool, columns + 1), columns, -COLUMN_GAP};
    EACH (row, table->rows) {
        // One vast cell should not be matched by as many spaces in every other row.
        for (int i = 0; i < row->count; i++) {
            int width = text_width(page, cell_text(page, &row->items[i]));
            measured.widths[i] = MAX(measured.widths[i], MIN(width, WIDEST_PADDED));
        }
    }
    for (int i = 0; i < columns; i++) {
        measured.to_right[i] = is_figure_column(table, i);
        measured.width += measured.widths[i] ? measured.widths[i] + COLUMN_GAP : 0;
    }
    if (table->title)
        measured.width = MAX(measured.width, text_width(page, printable(page, table->title)));
    return measured;
}

// Spaces are owed, and paid only when something follows them.
static void put(Page *page, int *owed, Style style, const char *text, bool color) {
    if (!*text) return;
    buffer_repeat(&page->out, " ", *owed);
    *owed = 0;
    add_styled(page, style, text, color);
}

static Style style_in_row(const Table *table, int index, const Piece *cell) {
    if (table->has_total && index == table->rows.count - 1) return STYLE_STRONG;
    if (table->has_header && index == 0) return STYLE_DIM;
    return cell->style;
}

// Gives the width that the row took up.
static int put_row(Page *page, const Measured *measured, int index, int *owed, bool color) {
    const Table *table = measured->table;
    const Pieces *row = &table->rows.items[index];
    int used = 0;
    for (int i = 0; i < row->count; i++) {
        const char *text = cell_text(page, &row->items[i]);
        int padding = MAX(measured->widths[i] - text_width(page, text), 0);
        int gap = measured->widths[i] ? COLUMN_GAP : 0;
        if (measured->to_right[i]) *owed += padding;
        put(page, owed, style_in_row(table, index, &row->items[i]), text, color);
        *owed += (measured->to_right[i] ? 0 : padding) + gap;
        used += measured->widths[i] + gap;
    }
    return used;
}

enum { TITLE_LINE = -1, NO_ROW = -1 };

// The row that goes on this line, among tables of which the tallest has `height` rows. Totals line
// up at the foot.
static int row_on_line(const Table *table, int line, int height) {
    int last = table->rows.count - 1;
    if (!table->has_total) return line <= last ? line : NO_ROW;
    if (line == height - 1) return last;
    return line < last ? line : NO_ROW;
}

static void put_side_by_side(Page *page, const Measured *all, int count, const char *margin,
                             bool color) {
    int height = 0;
    for (int i = 0; i < count; i++)
        height = MAX(height, all[i].table->rows.count);
    for (int line = all->table->title ? TITLE_LINE : 0; line < height; line++) {
        int owed = text_length(margin);
        for (int i = 0; i < count; i++) {
            const Table *table = all[i].table;
            int index = row_on_line(table, line, height);
            int used = 0;
            if (line == TITLE_LINE && table->title) {
                put(page, &owed, STYLE_STRONG, printable(page, table->title), color);
                used = text_width(page, printable(page, table->title));
            } else if (index != NO_ROW) {
                used = put_row(page, &all[i], index, &owed, color);
            }
            owed += all[i].width + TABLE_GAP - used;
        }
        buffer_add(&page->out, "\n");
    }
}

// How many of the tables fit side by side, which is at least one.
static int count_fitting(const Measured *tables, int count) {
    int width = tables[0].width;
    for (int i = 1; i < count; i++) {
        width += TABLE_GAP + tables[i].width;
        if (width > WIDEST_PAIR) return i;
    }
    return count;
}

void align_tables(Page *page, const Table *tables, int count, const char *margin, bool color) {
    Measured *all = NEW_ARRAY(&page->scratch, Measured, count + 1);
    for (int i = 0; i < count; i++)
        all[i] = measure(page, &tables[i]);
    for (int first = 0; first < count;) {
        int fitting = count_fitting(all + first, count - first);
        if (first > 0) buffer_add(&page->out, "\n");
        put_side_by_side(page, all + first, fitting, margin, color);
        first += fitting;
    }
}

static const char *margin_of(const Page *page) {
    static const char *const margins[] = {"", "  ", "    ", "      ", "        "};
    return margins[MIN(page->depth, LENGTH(margins) - 1)];
}

static void write_line(Page *page, const Piece *pieces, int count) {
    page_add_gap(page);
    int owed = text_length(margin_of(page));
    for (int i = 0; i < count; i++)
        put(page, &owed, pieces[i].style, printable(page, pieces[i].text), page->output.color);
    buffer_add(&page->out, "\n");
}

static void write_heading(Page *page, int level, const char *text) {
    page->gap |= level < 3 || page->depth == 0;
    write_line(page, PIECES(styled(level < 4 ? STYLE_STRONG : STYLE_ACCENT, text)));
}

static void write_tables(Page *page, const Table *tables, int count) {
    bool stands_apart = count > 0 && tables->title;
    page->gap |= stands_apart;
    page_add_gap(page);
    align_tables(page, tables, count, margin_of(page), page->output.color);
    page->gap = stands_apart;
}

static void write_prose(Page *page, const char *text) {
    for (const char *at = text; *at; at += *at == '\n') {
        int length = (int)strcspn(at, "\n");
        write_line(page, PIECES(plain(text_copy(&page->scratch, at, length))));
        at += length;
    }
}

static void section(Page *page, bool opens) { page->gap |= !opens && page->depth == 0; }

const Renderer text_renderer = {write_heading, write_line, write_prose, write_tables,
                                .section = section};
