// The weeks are radio buttons, each of which shows the drawing that follows it, so the page needs
// no script. As in a chart, spots are percentages: the map fills any width, and its words keep
// their size.
#include "report/atlas.h"

#include "report/layout.h"

#include <math.h>
#include <stdlib.h>

// The cells of each grid's rows. An army's or a battle's start with a name and a spot.
enum { PLACE_NAME, PLACE_HOLDER, PLACE_MARKS, PLACE_X, PLACE_Y };
enum { ROAD_FROM, ROAD_TO, ROAD_MILES, ROAD_PAVED };
enum { NAME, SPOT_FROM, SPOT_TO, SPOT_SHARE, ARMY_SIDE, ARMY_TROOPS };

enum { MOST_PLACES = 400, MOST_FRAMES = 60 };

static const char STYLE[] =
    ".weeks{display:flex;flex-wrap:wrap;gap:.25rem;margin:.5rem 0 1rem;position:relative}\n"
    ".weeks input{position:absolute;opacity:0}\n"
    ".weeks label{padding:.35rem .6rem;border:1px solid var(--rule);border-radius:6px;"
    "cursor:pointer;font-size:.85rem;background:var(--card)}\n"
    ".weeks :checked+label{background:var(--ink);color:var(--paper)}\n"
    ".weeks :focus-visible+label{outline:2px solid var(--s0)}\n"
    ".week{display:none;order:1;width:100%}.weeks :checked+label+.week{display:block}\n"
    ".ground{background:var(--card);border:1px solid var(--rule);border-radius:8px;"
    "margin:.3rem 0;overflow-x:auto}\n"
    ".ground>svg{display:block;box-sizing:border-box;width:100%;padding:2rem 3.2rem 3.4rem;"
    "overflow:visible;font-size:12px;text-anchor:middle}\n"
    ".ground svg svg{overflow:visible}\n"
    ".ground text{fill:var(--ink);paint-order:stroke;stroke:var(--card);stroke-width:3px}\n"
    ".ground line{stroke:var(--dim);stroke-dasharray:4 3}"
    ".ground .paved{stroke-width:2;stroke-dasharray:none}\n"
    ".ground .place{stroke:var(--ink);stroke-width:1.5}.ground "
    ".men{font-size:11px;font-weight:700}\n"
    ".ground "
    ".war{fill:none;stroke:var(--bad);stroke-width:2}.key{font-size:.85rem;color:var(--dim)}\n"
    ".key span{margin-right:1rem;display:inline-block}.key svg{width:.7rem;height:.7rem;"
    "margin-right:.3rem}\n";

// ---- Keeping the weeks ----

static FrayGrid copy_grid(Arena *arena, FrayGrid grid) {
    FrayRow *rows = NEW_ARRAY(arena, FrayRow, grid.count + 1);
    for (int i = 0; i < grid.count; i++) {
        const char **cells = NEW_ARRAY(arena, const char *, grid.rows[i].count + 1);
        for (int j = 0; j < grid.rows[i].count; j++)
            cells[j] = text_clone(arena, grid.rows[i].cells[j]);
        rows[i] = (FrayRow){cells, grid.rows[i].count};
    }
    return (FrayGrid){rows, grid.count};
}

static void drop_last(Atlas *atlas) {
    arena_release(&LAST(atlas->frames).arena);
    atlas->frames.count--;
}

static void thin_out(Atlas *atlas) {
    int kept = 0;
    for (int i = 0; i < atlas->frames.count; i++) {
        if (i % 2 == 0)
            atlas->frames.items[kept++] = atlas->frames.items[i];
        else
            arena_release(&atlas->frames.items[i].arena);
    }
    atlas->frames.count = kept;
    atlas->stride *= 2;
}

// A second drawing of one day has the later word, but the first had that week's battles.
static void redraw_last(Atlas *atlas, const FrayEvent *event) {
    Frame *frame = &LAST(atlas->frames);
    for (int i = 0; i < MAP_BATTLES; i++)
        frame->grids[i] = copy_grid(&frame->arena, event->grids[i]);
    FrayGrid earlier = frame->grids[MAP_BATTLES];
    FrayGrid later = copy_grid(&frame->arena, event->grids[MAP_BATTLES]);
    FrayRow *rows = NEW_ARRAY(&frame->arena, FrayRow, earlier.count + later.count + 1);
    COPY_ITEMS(rows, earlier.rows, earlier.count);
    COPY_ITEMS(rows + earlier.count, later.rows, later.count);
    frame->grids[MAP_BATTLES] = (FrayGrid){rows, earlier.count + later.count};
}

void atlas_add(Atlas *atlas, const FrayEvent *event) {
    if (event->grid_count != MAP_GRIDS) return;
    int places = event->grids[MAP_PLACES].count;
    if (places == 0 || places > MOST_PLACES) return;
    if (atlas->frames.count > 0 && text_equal(LAST(atlas->frames).when, event->text)) {
        redraw_last(atlas, event);
        return;
    }
    if (atlas->seen == 0) atlas->stride = 1;
    bool last_was_kept_as_latest = atlas->seen > 0 && (atlas->seen - 1) % atlas->stride != 0;
    if (last_was_kept_as_latest) drop_last(atlas);
    if (atlas->frames.count == MOST_FRAMES) thin_out(atlas);
    atlas->seen++;
    Frame frame = {.arena.memory = atlas->arena.memory};
    frame.when = text_clone(&frame.arena, event->text);
    for (int i = 0; i < MAP_GRIDS; i++)
        frame.grids[i] = copy_grid(&frame.arena, event->grids[i]);
    PUSH(&atlas->arena, atlas->frames, frame);
}

int atlas_colour(Atlas *atlas, const char *side) {
    if (!*side) return -1;
    return map_intern(&atlas->arena, &atlas->sides, side, text_length(side) + 1) % MOST_SERIES;
}

// ---- Where things are ----

typedef struct {
    Page *page;
    Atlas *atlas;
    Vertex *places;
    int count;
    Point size;
} Drawing;

#define EACH_ROW(row, grid) \
    for (const FrayRow *(row) = (grid).rows; (row) < (grid).rows + (grid).count; (row)++)

static const char *cell(const FrayRow *row, int column) {
    return column < row->count ? row->cells[column] : "";
}

static double figure(const FrayRow *row, int column) {
    return (double)strtoll(cell(row, column), NULL, 10);
}

static int place_in(const Drawing *drawing, const FrayRow *row, int column) {
    return (int)MIN(MAX(figure(row, column), 1), drawing->count) - 1;
}

// The map is laid out as it ends, so that nothing jumps about from week to week.
static void find_spots(Drawing *drawing, const Frame *last) {
    Arena *arena = &drawing->atlas->arena;
    drawing->count = last->grids[MAP_PLACES].count;
    drawing->places = NEW_ARRAY(arena, Vertex, drawing->count);
    for (int i = 0; i < drawing->count; i++) {
        const FrayRow *row = &last->grids[MAP_PLACES].rows[i];
        Point spot = {figure(row, PLACE_X), -figure(row, PLACE_Y)};
        drawing->places[i] = (Vertex){spot, .is_given = *cell(row, PLACE_X) != '\0'};
    }
    VEC(Edge) roads = {0};
    EACH_ROW (row, last->grids[MAP_ROADS])
        PUSH(arena, roads,
             {place_in(drawing, row, ROAD_FROM), place_in(drawing, row, ROAD_TO),
              figure(row, ROAD_MILES)});
    drawing->size = lay_out_map(arena, drawing->places, drawing->count, roads.items, roads.count);
}

// As percentages. A map that is nearly a line is not stretched to fill the page.
static Point spot_of_place(const Drawing *drawing, int place) {
    const double THINNEST = 0.25;
    Point spot = drawing->places[place].spot;
    Point size = drawing->size;
    return (Point){50 + 100 * (spot.x - size.x / 2) / MAX(size.x, THINNEST),
                   50 + 100 * (spot.y - size.y / 2) / MAX(size.y, THINNEST)};
}

static Point spot_in(const Drawing *drawing, const FrayRow *row) {
    Point from = spot_of_place(drawing, place_in(drawing, row, SPOT_FROM));
    Point to = spot_of_place(drawing, place_in(drawing, row, SPOT_TO));
    double share = figure(row, SPOT_SHARE) / 100;
    return (Point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

// ---- Drawing one week ----

static const char *paint_for(const Drawing *drawing, const char *side, const char *otherwise) {
    int colour = atlas_colour(drawing->atlas, side);
    return colour < 0 ? otherwise : text_format(&drawing->page->scratch, "var(--s%d)", colour);
}

// What follows is drawn in pixels from this spot, and has this tip.
static void open_mark(Page *page, Point spot, const char *tip) {
    buffer_format(&page->out, "<svg x=\"%.1f%%\" y=\"%.1f%%\"><title>", spot.x, spot.y);
    add_html(page, tip);
    buffer_add(&page->out, "</title>");
}

static void draw_road(const Drawing *drawing, const FrayRow *row) {
    Point from = spot_of_place(drawing, place_in(drawing, row, ROAD_FROM));
    Point to = spot_of_place(drawing, place_in(drawing, row, ROAD_TO));
    buffer_format(&drawing->page->out,
                  "<line%s x1=\"%.1f%%\" y1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"%.1f%%\"><title>%.0f "
                  "miles</title></line>\n",
                  *cell(row, ROAD_PAVED) ? " class=\"paved\"" : "", from.x, from.y, to.x, to.y,
                  figure(row, ROAD_MILES));
}

static const char *describe_place(Arena *arena, const FrayRow *row) {
    Buffer tip = {.arena = arena};
    buffer_add(&tip, cell(row, PLACE_NAME));
    if (*cell(row, PLACE_MARKS)) buffer_format(&tip, ", %s", cell(row, PLACE_MARKS));
    if (*cell(row, PLACE_HOLDER)) buffer_format(&tip, ", held by %s", cell(row, PLACE_HOLDER));
    return buffer_text(&tip);
}

static void draw_place(const Drawing *drawing, const FrayRow *row, int place) {
    Page *page = drawing->page;
    const char *marks = cell(row, PLACE_MARKS);
    open_mark(page, spot_of_place(drawing, place), describe_place(&page->scratch, row));
    if (strstr(marks, "besieged"))
        buffer_add(&page->out, "<circle class=\"war\" r=\"13\" stroke-dasharray=\"4 2\"/>");
    const char *shape = strstr(marks, "fortified")
                            ? "rect x=\"-7\" y=\"-7\" width=\"14\" height=\"14\""
                            : "circle r=\"6\"";
    buffer_format(&page->out, "<%s class=\"place\" fill=\"%s\"/>", shape,
                  paint_for(drawing, cell(row, PLACE_HOLDER), "var(--card)"));
    if (strstr(marks, "depot"))
        buffer_add(&page->out, "<circle r=\"2.5\" fill=\"var(--card)\" stroke=\"var(--ink)\"/>");
    buffer_add(&page->out, "<text y=\"-16\">");
    add_html(page, cell(row, PLACE_NAME));
    buffer_add(&page->out, "</text></svg>\n");
}

static void draw_battle(const Drawing *drawing, const FrayRow *row) {
    open_mark(drawing->page, spot_in(drawing, row), cell(row, NAME));
    buffer_add(&drawing->page->out, "<path class=\"war\" d=\"M-22-5l10 10m0-10l-10 10\"/></svg>\n");
}

// Armies that are at much the same spot are listed one beneath another.
static int line_at(Page *page, Map *lines, Point spot) {
    enum { NEAR = 6 };
    long key[] = {lround(spot.x / NEAR), lround(spot.y / NEAR)};
    int entry = map_intern(&page->scratch, lines, key, sizeof key);
    return lines->items[entry].number++;
}

static void draw_army(const Drawing *drawing, const FrayRow *row, Map *lines) {
    enum { MOST_LINES = 4, FIRST_LINE = 24, LINE_HEIGHT = 12 };
    Page *page = drawing->page;
    Point spot = spot_in(drawing, row);
    int line = line_at(page, lines, spot);
    if (line > MOST_LINES) return;
    const char *paint = paint_for(drawing, cell(row, ARMY_SIDE), "var(--dim)");
    bool is_on_road = figure(row, SPOT_FROM) != figure(row, SPOT_TO);
    open_mark(page, spot, cell(row, NAME));
    if (is_on_road) buffer_format(&page->out, "<path d=\"M0-6l6 6-6 6-6-6z\" fill=\"%s\"/>", paint);
    buffer_format(&page->out, "<text class=\"men\" y=\"%d\" style=\"fill:%s\">",
                  FIRST_LINE + LINE_HEIGHT * line - (is_on_road ? LINE_HEIGHT / 2 : 0), paint);
    const char *troops = cell(row, ARMY_TROOPS);
    if (text_starts(troops, "about "))
        troops = text_format(&page->scratch, "~%s", troops + strlen("about "));
    add_html(page, line == MOST_LINES ? "and more" : troops);
    buffer_add(&page->out, "</text></svg>\n");
}

static const char *spot_in_words(const Drawing *drawing, const Frame *frame, const FrayRow *row) {
    FrayGrid places = frame->grids[MAP_PLACES];
    int from = MIN(place_in(drawing, row, SPOT_FROM), places.count - 1);
    int to = MIN(place_in(drawing, row, SPOT_TO), places.count - 1);
    const char *first = cell(&places.rows[from], PLACE_NAME);
    if (from == to) return first;
    return text_format(&drawing->page->scratch, "between %s and %s", first,
                       cell(&places.rows[to], PLACE_NAME));
}

// A phone has no tips, and a reader may not see the drawing at all.
static void list_week(const Drawing *drawing, const Frame *frame) {
    enum { MOST_LISTED = 100 };
    Page *page = drawing->page;
    EACH_ROW (row, frame->grids[MAP_BATTLES])
        page_line(page, PIECES(styled(STYLE_BAD, "\u00D7 "), plain(cell(row, NAME))));
    Table table = {.has_header = true};
    table_row(page, &table, PIECES(plain("Army"), plain("Side"), plain("Troops"), plain("Where")));
    EACH_ROW (row, frame->grids[MAP_ARMIES])
        table_row(page, &table,
                  PIECES(plain(cell(row, NAME)), plain(cell(row, ARMY_SIDE)),
                         plain(cell(row, ARMY_TROOPS)), plain(spot_in_words(drawing, frame, row))));
    int armies = frame->grids[MAP_ARMIES].count;
    if (armies == 0 || armies > MOST_LISTED) return;
    buffer_add(&page->out, "<details><summary>The armies</summary>\n");
    page_table(page, &table);
    buffer_add(&page->out, "</details>\n");
}

static void draw_week(const Drawing *drawing, const Frame *frame) {
    Page *page = drawing->page;
    // In rems. The more places it has, the more room their names need: a large map scrolls.
    double side = 6 * sqrt(drawing->count);
    double height = 7 + MAX(side, 14) * MAX(drawing->size.y, 0.25) * 1.2;
    buffer_format(&page->out,
                  "<div class=\"ground\"><svg role=\"img\" "
                  "style=\"height:%.0frem;min-width:%.0frem\" aria-label=\"The map: ",
                  height, side * drawing->size.x);
    add_html(page, frame->when);
    buffer_add(&page->out, "\">\n");
    EACH_ROW (row, frame->grids[MAP_ROADS])
        draw_road(drawing, row);
    for (int i = 0; i < MIN(frame->grids[MAP_PLACES].count, drawing->count); i++)
        draw_place(drawing, &frame->grids[MAP_PLACES].rows[i], i);
    EACH_ROW (row, frame->grids[MAP_BATTLES])
        draw_battle(drawing, row);
    Map lines = {0};
    EACH_ROW (row, frame->grids[MAP_ARMIES])
        draw_army(drawing, row, &lines);
    buffer_add(&page->out, "</svg></div>\n");
}

// ---- The whole ----

static void write_key(const Drawing *drawing) {
    Page *page = drawing->page;
    buffer_add(&page->out, "<p class=\"key\">");
    EACH (side, drawing->atlas->sides) {
        buffer_format(&page->out,
                      "<span><svg aria-hidden=\"true\"><rect width=\"100%%\" height=\"100%%\" "
                      "rx=\"2\" fill=\"%s\"/></svg>",
                      paint_for(drawing, side->key, ""));
        add_html(page, side->key);
        buffer_add(&page->out, "</span>");
    }
    buffer_add(&page->out, "<br>A square is a fort, a dot a depot, a ring a siege and a cross a "
                           "battle. The figures are armies.</p>\n");
}

void draw_atlas(Page *page, Atlas *atlas) {
    if (atlas->frames.count == 0) return;
    Drawing drawing = {page, atlas};
    find_spots(&drawing, &LAST(atlas->frames));
    buffer_format(
        &page->out,
        "<style>\n%s</style>\n<div class=\"weeks\" role=\"group\" aria-label=\"The map\">\n",
        STYLE);
    for (int i = 0; i < atlas->frames.count; i++) {
        const Frame *frame = &atlas->frames.items[i];
        buffer_format(
            &page->out,
            "<input type=\"radio\" name=\"week\" id=\"week-%d\"%s><label for=\"week-%d\">", i,
            i == atlas->frames.count - 1 ? " checked" : "", i);
        add_html(page, frame->when);
        buffer_add(&page->out, "</label><div class=\"week\">\n");
        draw_week(&drawing, frame);
        list_week(&drawing, frame);
        buffer_add(&page->out, "</div>\n");
        arena_reset(&page->scratch);
    }
    buffer_add(&page->out, "</div>\n");
    write_key(&drawing);
}
