#include "rules/routes.h"

#include <stdbool.h>

int64_t search_room(int place_count) {
    return (int64_t)(place_count + 1) * (int64_t)(sizeof(Found) + 2 * sizeof(int));
}

// `positions` may hold anything, so an entry counts only if the place that it points to agrees.
int search_position(const Search *search, int place) {
    int position = search->positions[place];
    bool is_known = position >= 0 && position < search->count;
    return is_known && search->found[position].place == place ? position : NOT_FOUND;
}

// ---- The queue: a binary heap of positions among those found ----

// Costs are sums of fractions, which can differ in their last bits when they are really equal.
static bool is_cheaper(const Found *a, const Found *b) {
    const double ROUNDING = 1e-12;
    double slack = ROUNDING * a->cost;
    if (a->cost < b->cost - slack) return true;
    if (a->cost > b->cost + slack) return false;
    return a->roads != b->roads ? a->roads < b->roads : a->turn < b->turn;
}

static Found *queued_at(const Search *search, int slot) {
    return &search->found[search->queue[slot]];
}

static void put_in_queue(Search *search, int slot, int position) {
    search->queue[slot] = position;
    search->found[position].queued = slot;
}

static void move_forward(Search *search, int position) {
    int slot = search->found[position].queued;
    while (slot > 0) {
        int parent = (slot - 1) / 2;
        if (!is_cheaper(&search->found[position], queued_at(search, parent))) break;
        put_in_queue(search, slot, search->queue[parent]);
        slot = parent;
    }
    put_in_queue(search, slot, position);
}

static int take_cheapest(Search *search) {
    int cheapest = search->queue[0];
    int last = search->queue[--search->queue_count];
    int slot = 0;
    for (int child = 1; child < search->queue_count; child = 2 * slot + 1) {
        bool has_sibling = child + 1 < search->queue_count;
        if (has_sibling && is_cheaper(queued_at(search, child + 1), queued_at(search, child)))
            child++;
        if (!is_cheaper(queued_at(search, child), &search->found[last])) break;
        put_in_queue(search, slot, search->queue[child]);
        slot = child;
    }
    put_in_queue(search, slot, last);
    search->found[cheapest].queued = SETTLED;
    return cheapest;
}

// ---- The search ----

// Takes this way to a place, unless a better one is known.
static void offer(Search *search, Found way) {
    way.turn = search->turns++;
    int position = search_position(search, way.place);
    if (position == NOT_FOUND) {
        position = search->count++;
        search->positions[way.place] = position;
        way.queued = search->queue_count++;
    } else {
        const Found *known = &search->found[position];
        if (known->queued == SETTLED || !is_cheaper(&way, known)) return;
        way.queued = known->queued;
    }
    search->found[position] = way;
    move_forward(search, position);
}

static void follow_roads(Search *search, const RoadMap *map, int position, double radius) {
    Found from = search->found[position];
    int count = map->link_count(map->context, from.place);
    for (int i = 0; i < count; i++) {
        Link link = map->link(map->context, from.place, i);
        double cost = from.cost + link.cost;
        if (cost <= radius)
            offer(search, (Found){link.to, link.road, position, from.roads + 1, .cost = cost});
    }
    search->links_tried += count;
}

Search search_map(const RoadMap *map, int start, int goal, double radius, void *room) {
    int size = map->place_count + 1;
    Search search = {.found = room};
    search.queue = (int *)(search.found + size);
    search.positions = search.queue + size;
    offer(&search, (Found){.place = start});
    while (search.queue_count > 0) {
        int position = take_cheapest(&search);
        if (search.found[position].place == goal) break;
        follow_roads(&search, map, position, radius);
    }
    return search;
}
