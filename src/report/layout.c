// This is stress majorisation. Every two places have a distance that they should be drawn at, and
// each place in turn moves to where its distances from all the others fit those best.
#include "report/layout.h"

#include <math.h>

typedef struct {
    Vertex *places;
    int count;
    double *wanted; // For each pair.
} Graph;

static double *wanted(const Graph *graph, int a, int b) {
    return &graph->wanted[(ptrdiff_t)a * graph->count + b];
}

static double drawn(Point a, Point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

// ---- The distances that are wanted ----

// By Floyd and Warshall's method. A road counts as the root of its miles, so that one long one does
// not crush the rest of the map into a corner.
static void find_distances(Graph *graph, const Edge *roads, int road_count) {
    int count = graph->count;
    for (int i = 0; i < count * count; i++)
        graph->wanted[i] = i / count == i % count ? 0 : INFINITY;
    for (const Edge *road = roads; road < roads + road_count; road++) {
        double length = sqrt(MAX(road->miles, 1));
        *wanted(graph, road->from, road->to) = *wanted(graph, road->to, road->from) = length;
    }
    for (int via = 0; via < count; via++) {
        for (int a = 0; a < count; a++) {
            for (int b = 0; b < count; b++)
                *wanted(graph, a, b) =
                    MIN(*wanted(graph, a, b), *wanted(graph, a, via) + *wanted(graph, via, b));
        }
    }
}

// Parts of the map that no road joins lie a fair way apart.
static void close_gaps(Graph *graph) {
    int pairs = graph->count * graph->count;
    double longest = 1;
    for (int i = 0; i < pairs; i++) {
        if (isfinite(graph->wanted[i])) longest = MAX(longest, graph->wanted[i]);
    }
    for (int i = 0; i < pairs; i++)
        graph->wanted[i] = MIN(graph->wanted[i], longest);
}

// The script's own spots are in a unit of its own.
static void match_given_scale(Graph *graph) {
    double as_given = 0;
    double as_wanted = 0;
    for (int a = 0; a < graph->count; a++) {
        for (int b = 0; b < a; b++) {
            if (!graph->places[a].is_given || !graph->places[b].is_given) continue;
            as_given += drawn(graph->places[a].spot, graph->places[b].spot);
            as_wanted += *wanted(graph, a, b);
        }
    }
    for (int i = 0; as_given > 0 && i < graph->count * graph->count; i++)
        graph->wanted[i] *= as_given / as_wanted;
}

// ---- Moving the places ----

// The place that is furthest from whichever of these is nearest to it.
static int furthest_from(const Graph *graph, const int *others, int count) {
    int furthest = 0;
    double best = -1;
    for (int place = 0; place < graph->count; place++) {
        double nearest = INFINITY;
        for (int i = 0; i < count; i++)
            nearest = MIN(nearest, *wanted(graph, place, others[i]));
        if (nearest > best) furthest = place;
        best = MAX(best, nearest);
    }
    return furthest;
}

// Each place starts by how much nearer it is to one corner than to the opposite one. A nudge parts
// those that come out the same.
static void make_first_guess(Graph *graph) {
    enum { WEST, EAST, NORTH, SOUTH, CORNERS };
    const double GOLDEN = 0.618034;
    int corners[CORNERS] = {0};
    corners[EAST] = furthest_from(graph, corners, 1);
    corners[WEST] = furthest_from(graph, &corners[EAST], 1);
    corners[NORTH] = furthest_from(graph, corners, NORTH);
    corners[SOUTH] = furthest_from(graph, corners, SOUTH);
    double nudge = *wanted(graph, corners[WEST], corners[EAST]) / 10;
    for (int i = 0; i < graph->count; i++) {
        if (graph->places[i].is_given) continue;
        double east = *wanted(graph, i, corners[WEST]) - *wanted(graph, i, corners[EAST]);
        double south = *wanted(graph, i, corners[NORTH]) - *wanted(graph, i, corners[SOUTH]);
        graph->places[i].spot = (Point){east / 2, south / 2 + nudge * fmod(i * GOLDEN, 1)};
    }
}

// Near places count for more than far ones.
static Point better_spot(const Graph *graph, int place) {
    Point here = graph->places[place].spot;
    Point sum = {0, 0};
    double weights = 0;
    for (int other = 0; other < graph->count; other++) {
        double distance = *wanted(graph, place, other);
        if (distance == 0) continue;
        Point there = graph->places[other].spot;
        double stretch = distance / MAX(drawn(here, there), distance / 1000);
        double weight = 1 / (distance * distance);
        sum.x += weight * (there.x + stretch * (here.x - there.x));
        sum.y += weight * (there.y + stretch * (here.y - there.y));
        weights += weight;
    }
    return weights > 0 ? (Point){sum.x / weights, sum.y / weights} : here;
}

static Point fit_to_page(Vertex *places, int count) {
    Point low = places[0].spot;
    Point high = low;
    for (int i = 0; i < count; i++) {
        low = (Point){MIN(low.x, places[i].spot.x), MIN(low.y, places[i].spot.y)};
        high = (Point){MAX(high.x, places[i].spot.x), MAX(high.y, places[i].spot.y)};
    }
    double side = MAX(high.x - low.x, high.y - low.y);
    if (side <= 0) side = 1;
    for (int i = 0; i < count; i++)
        places[i].spot =
            (Point){(places[i].spot.x - low.x) / side, (places[i].spot.y - low.y) / side};
    return (Point){(high.x - low.x) / side, (high.y - low.y) / side};
}

Point lay_out_map(Arena *arena, Vertex *places, int count, const Edge *roads, int road_count) {
    enum { ROUNDS = 150 };
    Graph graph = {places, count, NEW_ARRAY(arena, double, count *count)};
    find_distances(&graph, roads, road_count);
    close_gaps(&graph);
    match_given_scale(&graph);
    make_first_guess(&graph);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < count; i++) {
            if (!places[i].is_given) places[i].spot = better_spot(&graph, i);
        }
    }
    return fit_to_page(places, count);
}
