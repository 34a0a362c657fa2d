// Shortest ways over a map, by Dijkstra's method. A search looks only at the places that are nearer
// than its goal, and takes no time over the rest of the map.
#pragma once

#include <stdint.h>

// Places and roads are numbered from 1.
typedef struct {
    int road, to;
    double cost;
} Link;

typedef struct {
    int place_count;
    void *context;
    int (*link_count)(void *context, int place);
    Link (*link)(void *context, int place, int index);
} RoadMap;

// A place that a search has come to.
typedef struct {
    int place;
    int road;   // That it was reached by, or 0 for the start.
    int before; // Among those found: the place at that road's other end.
    int roads;  // On the way from the start.
    double cost;
    int turn;   // When it was last given a cost. The earlier of two equals goes first.
    int queued; // Where it is in the queue, or SETTLED.
} Found;

enum { SETTLED = -1, NO_GOAL = 0, NOT_FOUND = -1 };

typedef struct {
    Found *found; // In the order that they were first come to.
    int count;
    int64_t links_tried;
    // The search's own.
    int *queue, *positions;
    int queue_count, turns;
} Search;

// The bytes that a search of this map needs. They do not have to be cleared.
int64_t search_room(int place_count);
// Spreads out from `start` until it settles `goal`, or has gone as far as `radius`. Of ways that
// cost the same, it takes the one with the fewest roads.
Search search_map(const RoadMap *map, int start, int goal, double radius, void *room);
// Its position among those found, or NOT_FOUND.
int search_position(const Search *search, int place);
