// Nested dissection (George). Eliminating a point links all of its neighbours to one another. But
// if a few points cut the graph in two and are left until last, no link is ever made between the
// halves. Each half is then cut in the same way.
//
// A cut is found by a breadth-first search from one end of the graph: the points at any one
// distance separate the nearer ones from the further.
#include "odds/chain/dissection.h"

#include <math.h>

typedef struct {
    Arena *arena;
    int *first_neighbour; // By point, with one more to end the last.
    int *neighbours;
    bool *is_waiting; // By point: it is in the part being searched, and has not been reached.
    Ints reached;     // In the order of the search,
    Ints level_ends;  // which has those at each distance together.
} Graph;

static Graph graph_new(Arena *arena, int point_count, Links links) {
    Graph graph = {.arena = arena,
                   .first_neighbour = NEW_ARRAY(arena, int, point_count + 1),
                   .neighbours = NEW_ARRAY(arena, int, 2 * (int64_t)links.count),
                   .is_waiting = NEW_ARRAY(arena, bool, point_count)};
    // Each point's place starts as the end of its share, and moves back as that is filled.
    int *places = graph.first_neighbour;
    EACH (link, links) {
        places[link->from]++;
        places[link->to]++;
    }
    for (int point = 1; point <= point_count; point++)
        places[point] += places[point - 1];
    EACH (link, links) {
        graph.neighbours[--places[link->from]] = link->to;
        graph.neighbours[--places[link->to]] = link->from;
    }
    return graph;
}

// ---- Searching ----

static void begin_search(Graph *graph, Ints part) {
    EACH (point, part)
        graph->is_waiting[*point] = true;
    graph->reached.count = 0;
    graph->level_ends.count = 0;
}

static void reach(Graph *graph, int point) {
    if (!graph->is_waiting[point]) return;
    graph->is_waiting[point] = false;
    PUSH(graph->arena, graph->reached, point);
}

static void spread_from(Graph *graph, int start) {
    int next = graph->reached.count;
    reach(graph, start);
    while (next < graph->reached.count) {
        int level_end = graph->reached.count;
        PUSH(graph->arena, graph->level_ends, level_end);
        for (; next < level_end; next++) {
            int point = graph->reached.items[next];
            for (int i = graph->first_neighbour[point]; i < graph->first_neighbour[point + 1]; i++)
                reach(graph, graph->neighbours[i]);
        }
    }
}

// ---- Cutting ----

static Ints section(Ints part, int first, int end) {
    return (Ints){.items = part.items + first, .count = end - first};
}

// The smallest level that has any of the middle third of the points, as a section of them.
static Ints choose_cut(const Graph *graph) {
    int third = graph->reached.count / 3;
    Ints best = graph->reached;
    int first = 0;
    EACH (end, graph->level_ends) {
        bool is_central = *end > third && first < 2 * third;
        if (is_central && *end - first < best.count) best = section(graph->reached, first, *end);
        first = *end;
    }
    return best;
}

static void order_part(Graph *graph, Ints part);

// The part is in the order of an earlier search, so its last point is at one end of it.
static void order_connected_part(Graph *graph, Ints part) {
    enum { TOO_SMALL_TO_CUT = 8 };
    if (part.count <= TOO_SMALL_TO_CUT) return;
    begin_search(graph, part);
    spread_from(graph, LAST(part));
    Ints cut = choose_cut(graph);
    int nearer = (int)(cut.items - graph->reached.items);
    int further = part.count - nearer - cut.count;

    COPY_ITEMS(part.items, graph->reached.items, nearer);
    COPY_ITEMS(part.items + nearer, cut.items + cut.count, further);
    COPY_ITEMS(part.items + nearer + further, cut.items, cut.count);
    order_part(graph, section(part, 0, nearer + further));
}

static void order_part(Graph *graph, Ints part) {
    Ints piece_ends = {0};
    begin_search(graph, part);
    EACH (point, part) {
        if (!graph->is_waiting[*point]) continue;
        spread_from(graph, *point);
        PUSH(graph->arena, piece_ends, graph->reached.count);
    }
    COPY_ITEMS(part.items, graph->reached.items, part.count);
    int first = 0;
    EACH (end, piece_ends) {
        order_connected_part(graph, section(part, first, *end));
        first = *end;
    }
}

int *dissect(Arena *arena, int point_count, Links links) {
    Graph graph = graph_new(arena, point_count, links);
    // A hub, such as a start to which every failure leads back, brings all points close together
    // and so hides every good cut. Hubs go last, and the searches keep clear of them.
    double usual_links = 2.0 * links.count / point_count;
    double hub_links = 4 * usual_links + sqrt(point_count);
    int *order = NEW_ARRAY(arena, int, point_count);
    int others = 0;
    int hubs = 0;
    for (int point = 0; point < point_count; point++) {
        bool is_hub = graph.first_neighbour[point + 1] - graph.first_neighbour[point] > hub_links;
        int position = is_hub ? point_count - ++hubs : others++;
        order[position] = point;
    }
    order_part(&graph, (Ints){.items = order, .count = others});
    return order;
}
