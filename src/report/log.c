#include "report/log.h"

#include <stdlib.h>

// ---- Charts ----

static void timeline_clear(Timeline *timeline, Memory *memory, const char *title,
                           const char *x_title) {
    arena_release(&timeline->arena);
    *timeline = (Timeline){.arena.memory = memory,
                           .chart = {CHART_LINES, title, x_title, .percentages = false},
                           .stride = 1};
}

// Drops every other moment, so that a chart of any length of game stays the same size.
static void thin_out(Timeline *timeline) {
    Strings *labels = &timeline->chart.x_labels;
    for (int i = 0; 2 * i < labels->count; i++)
        labels->items[i] = labels->items[(size_t)2 * (size_t)i];
    labels->count = (labels->count + 1) / 2;
    EACH (series, timeline->chart.series) {
        int kept = 0;
        for (int i = 0; i < series->points.count; i++) {
            Point point = series->points.items[i];
            if ((int)point.x % 2 == 0) series->points.items[kept++] = (Point){point.x / 2, point.y};
        }
        series->points.count = kept;
    }
    timeline->stride *= 2;
}

// The row's name, with a number after it if it is not the first of that name: two armies are two
// lines.
static const char *series_name(Arena *scratch, Map *seen, const char *name) {
    int entry = map_intern(scratch, seen, name, text_length(name));
    int place = ++seen->items[entry].number;
    return place == 1 ? name : text_format(scratch, "%s (%d)", name, place);
}

static void timeline_add(Timeline *timeline, Arena *scratch, const char *when, FrayGrid troops) {
    enum { MOST_MOMENTS = 400 };
    Chart *chart = &timeline->chart;
    if (timeline->seen++ % timeline->stride) return;
    if (chart->x_labels.count == MOST_MOMENTS) thin_out(timeline);
    PUSH(&timeline->arena, chart->x_labels, text_clone(&timeline->arena, when));
    Map seen = {0};
    for (int i = 0; i < troops.count; i++) {
        const FrayRow *row = &troops.rows[i];
        if (row->count != 2) continue;
        const char *name = series_name(scratch, &seen, row->cells[0]);
        int index = map_find(&timeline->names, name, text_length(name));
        if (index < 0 && chart->series.count == MOST_SERIES) continue;
        if (index < 0) {
            index = map_intern(&timeline->arena, &timeline->names, name, text_length(name));
            PUSH(&timeline->arena, chart->series, {.name = text_clone(&timeline->arena, name)});
        }
        PUSH(&timeline->arena, chart->series.items[index].points,
             {chart->x_labels.count - 1, (double)strtoll(row->cells[1], NULL, 10)});
    }
}

static void draw_timeline(FrayLog *log, const Timeline *timeline) {
    if (timeline->chart.x_labels.count > 1) page_chart(&log->page, &timeline->chart);
}

static void note_troops(FrayLog *log, const FrayEvent *event) {
    if (!log->page.renderer->chart || event->grid_count == 0) return;
    if (event->kind == FRAY_EVENT_TROOPS) {
        timeline_add(&log->campaign, &log->page.scratch, event->text, event->grids[0]);
        return;
    }
    bool starts = log->battle.seen == 0;
    timeline_add(&log->battle, &log->page.scratch, event->text, event->grids[0]);
    log->clashes += !starts;
    if (!starts || log->battles.seen == 0)
        timeline_add(&log->battles, &log->page.scratch,
                     text_grouped(&log->page.scratch, log->clashes), event->grids[0]);
}

// ---- Lines ----

// A roll's line waits for its verdict, and reports wait to be aligned, so their text is copied.
static const char *hold(FrayLog *log, const char *text) { return text_clone(&log->held, text); }

static void finish_roll(FrayLog *log) {
    if (log->roll.count) page_line(&log->page, log->roll.items, log->roll.count);
    log->roll.count = 0;
}

static void finish_reports(FrayLog *log) {
    if (log->reports.rows.count == 0) return;
    log->page.gap |= log->page.depth == 0;
    page_table(&log->page, &log->reports);
    log->page.gap |= log->page.depth == 0;
    log->reports = (Table){0};
}

static void add_roll(FrayLog *log, const FrayRoll *roll) {
    enum { MOST_FACES = 60 };
    Buffer faces = {.arena = &log->held};
    Buffer result = {.arena = &log->held};
    bool shows_faces = roll->lists_faces || roll->face_count > 1 ||
                       (roll->face_count == 1 && roll->faces[0] != roll->result);
    for (int i = 0; shows_faces && i < MIN(roll->face_count, MOST_FACES); i++) {
        if (i > 0) buffer_add(&faces, " ");
        buffer_integer(&faces, roll->faces[i]);
    }
    if (roll->face_count > MOST_FACES)
        buffer_format(&faces, " and %d more", roll->face_count - MOST_FACES);
    if (!roll->lists_faces) {
        if (shows_faces) buffer_add(&faces, " \u2192 ");
        buffer_integer(&result, roll->result);
    }
    Piece pieces[] = {plain(hold(log, roll->title)),
                      styled(STYLE_DIM, " ("),
                      styled(STYLE_DIM, hold(log, roll->words)),
                      styled(STYLE_DIM, ")"),
                      plain(": "),
                      styled(roll->lists_faces ? STYLE_ACCENT : STYLE_PLAIN, buffer_text(&faces)),
                      styled(STYLE_ACCENT, buffer_text(&result)),
                      styled(STYLE_DIM, roll->given ? " (typed)" : "")};
    log->roll = (Pieces){0};
    for (int i = 0; i < LENGTH(pieces); i++)
        PUSH(&log->held, log->roll, pieces[i]);
}

static void add_report(FrayLog *log, const FrayEvent *event) {
    const FrayValue *value = &event->value;
    const char *shown = value->kind == FRAY_INT ? text_grouped(&log->held, value->numerator)
                                                : hold(log, value->shown);
    const char *label = text_format(&log->held, "%s:", event->text);
    Piece row[] = {plain(label), styled(STYLE_STRONG, shown)};
    Piece *cells = arena_copy(&log->held, row, sizeof row);
    PUSH(&log->held, log->reports.rows, {cells, 2, 2});
}

static Piece source_note(Page *page, const char *source) {
    return styled(STYLE_DIM, *source ? text_format(&page->scratch, "  [%s]", source) : "");
}

static void write_text(Page *page, const FrayEvent *event) {
    for (const char *at = event->text;; at++) {
        const char *line = text_copy(&page->scratch, at, (int)strcspn(at, "\n"));
        at += strlen(line);
        page_line(page, PIECES(plain(line), source_note(page, *at ? "" : event->source)));
        if (!*at) return;
    }
}

static Table table_from(Page *page, FrayGrid grid, bool ledger) {
    Table table = {.has_total = ledger,
                   .has_header = !ledger && grid.count > 0 && grid.rows[0].count > 0};
    if (ledger) table.title = grid.count && grid.rows[0].count ? grid.rows[0].cells[0] : "";
    for (int row = table.has_header ? 0 : 1; row < grid.count; row++) {
        const FrayRow *cells = &grid.rows[row];
        table_row(page, &table, NULL, 0);
        for (int i = 0; i < cells->count; i++) {
            // A ledger's entry with no value is one that does not count.
            bool aside = ledger && (i >= 2 || (cells->count > 2 && !*cells->cells[1]));
            table_cell(page, &table, styled(aside ? STYLE_DIM : STYLE_PLAIN, cells->cells[i]));
        }
    }
    return table;
}

static void write_tables(Page *page, const FrayEvent *event) {
    bool ledger = event->kind == FRAY_EVENT_LEDGER;
    bool titled = *event->text;
    Table *tables = NEW_ARRAY(&page->scratch, Table, event->grid_count + 1);
    for (int i = 0; i < event->grid_count; i++)
        tables[i] = table_from(page, event->grids[i], ledger);
    page->gap |= tables->has_header;
    if (titled)
        page_line(page,
                  PIECES(styled(STYLE_STRONG, event->text), source_note(page, event->source)));
    page->depth += titled;
    page->renderer->tables(page, tables, event->grid_count);
    page->depth -= titled;
    page->gap |= tables->has_header;
}

static void end_battle(FrayLog *log) {
    draw_timeline(log, &log->battle);
    if (log->page.depth > 0) page_section(&log->page, false);
    timeline_clear(&log->battle, &log->memory, "Troops", "Clashes");
}

static void write_event(FrayLog *log, const FrayEvent *event) {
    Page *page = &log->page;
    switch (event->kind) {
    case FRAY_EVENT_HEADING:
        page->gap = true;
        page->renderer->heading(page, page->depth ? 3 : 2, event->text);
        break;
    case FRAY_EVENT_BATTLE:
        log->battle_count++;
        page->renderer->heading(page, 2, event->text);
        page_section(page, true);
        break;
    case FRAY_EVENT_BATTLE_END: end_battle(log); break;
    case FRAY_EVENT_LEDGER:
    case FRAY_EVENT_TABLE: write_tables(page, event); break;
    case FRAY_EVENT_ROLL: add_roll(log, &event->roll); break;
    case FRAY_EVENT_ANSWER:
        page_line(page,
                  PIECES(plain(event->text), plain(" "), styled(STYLE_ACCENT, event->value.shown)));
        break;
    case FRAY_EVENT_RULING:
        page_line(page, PIECES(styled(STYLE_DIM, "Ruling: "), plain(event->text)));
        break;
    case FRAY_EVENT_ORDER:
        page_line(page, PIECES(styled(STYLE_DIM, "Order: "), plain(event->text)));
        break;
    default: write_text(page, event);
    }
}

// ---- The head of a campaign's page ----

// Takes what has been written since `start` out of the page again.
static void move_to_summary(FrayLog *log, int start) {
    Buffer *out = &log->page.out;
    buffer_bytes(&log->summary, buffer_text(out) + start, out->count - start);
    buffer_truncate(out, start);
}

static void note_picture(FrayLog *log, const FrayEvent *event) {
    if (!log->page.renderer->chart) return;
    if (event->kind == FRAY_EVENT_MAP) {
        atlas_add(&log->atlas, event);
        return;
    }
    int start = log->page.out.count;
    write_tables(&log->page, event);
    move_to_summary(log, start);
}

// It is known only at the end. If the page's head has had to be written already, it goes last.
static void insert_summary(FrayLog *log) {
    Buffer *out = &log->page.out;
    int end = out->count;
    // The sides have the same colours as in the chart.
    EACH (series, log->campaign.chart.series)
        atlas_colour(&log->atlas, series->name);
    draw_atlas(&log->page, &log->atlas);
    if (log->atlas.frames.count > 0 && log->head != ALREADY_WRITTEN)
        log->page.renderer->heading(&log->page, 2, "The log");
    move_to_summary(log, end);
    if (log->summary.count == 0) return;
    int start = log->head == ALREADY_WRITTEN ? end : log->head;
    move_to_summary(log, start);
    buffer_bytes(out, log->summary.items, log->summary.count);
}

static void write_out(FrayLog *log) {
    log->head = ALREADY_WRITTEN;
    page_flush(&log->page);
}

// A campaign shows itself at its first `wait`, and its page is then held back for the summary.
static int most_to_hold(const FrayLog *log) {
    enum { WORTH_WRITING = 16 << 10, UNTIL_A_CAMPAIGN = 1 << 20, FOR_A_SUMMARY = 32 << 20 };
    if (!log->page.renderer->chart || log->head == ALREADY_WRITTEN) return WORTH_WRITING;
    return log->campaign.seen > 0 ? FOR_A_SUMMARY : UNTIL_A_CAMPAIGN;
}

// ---- The whole log ----

void log_event(FrayLog *log, const FrayEvent *event) {
    enum { MOST_ALIGNED = 200 };
    if (event->kind == FRAY_EVENT_MAP || event->kind == FRAY_EVENT_SUMMARY) {
        note_picture(log, event);
    } else if (event->kind == FRAY_EVENT_TROOPS || event->kind == FRAY_EVENT_CLASH) {
        note_troops(log, event);
    } else if (event->kind == FRAY_EVENT_VERDICT && log->roll.count) {
        PUSH(&log->held, log->roll, plain(text_format(&log->held, ", %s", event->text)));
        finish_roll(log);
    } else if (event->kind != FRAY_EVENT_ROSTER) {
        finish_roll(log);
        // The reports are the answer, so they wait until after whatever closes the log.
        bool interrupts_reports = event->kind != FRAY_EVENT_REPORT && !event->closing;
        if (interrupts_reports || log->reports.rows.count == MOST_ALIGNED) finish_reports(log);
        if (log->reports.rows.count == 0) arena_reset(&log->held);
        if (event->kind == FRAY_EVENT_REPORT)
            add_report(log, event);
        else
            write_event(log, event);
    }
    arena_reset(&log->page.scratch);
    if (log->page.out.count > most_to_hold(log)) write_out(log);
}

void log_begin(FrayLog *log, const char *title) {
    log->held.memory = &log->memory;
    timeline_clear(&log->battle, &log->memory, "Troops", "Clashes");
    timeline_clear(&log->battles, &log->memory, "Troops over all the battles", "Clashes");
    timeline_clear(&log->campaign, &log->memory, "Troops over the campaign", "");
    log->atlas.arena.memory = &log->memory;
    log->summary.arena = &log->page.arena;
    log->page.comes_in_parts = true;
    page_begin(&log->page, title);
    log->head = log->page.out.count;
}

void log_flush(FrayLog *log) {
    finish_roll(log);
    finish_reports(log);
    write_out(log);
}

void log_end(FrayLog *log) {
    finish_roll(log);
    finish_reports(log);
    if (log->page.depth > 0) end_battle(log);
    if (log->campaign.seen > 1 || log->battle_count > 1)
        draw_timeline(log, log->campaign.seen > 1 ? &log->campaign : &log->battles);
    insert_summary(log);
    page_close(&log->page);
}
