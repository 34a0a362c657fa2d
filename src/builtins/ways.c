// The bridge from the campaign's lists to rules/routes.h. stdlib/campaign/routes.fray keeps them.
//
// Both builtins take a list for each place, with the LINK_ items of each road that leads there;
// the miles of each road; and the pace on each kind of going, or no paces to count just the miles.
#include "builtins/builtins.h"
#include "rules/routes.h"

#include <float.h>

enum { LINK_ROAD, LINK_PLACE, LINK_GOING, LINK_ITEMS };

typedef struct {
    const Heap *heap;
    Slot links, miles, paces;
} Lists;

static double number_at(const Heap *heap, Slot list, Slot position) {
    Fraction number = number_of(heap, list_items(heap, list)[position - 1]);
    return (double)number.numerator / (double)number.denominator;
}

static Slot links_of(const Lists *lists, int place) {
    return list_items(lists->heap, lists->links)[place - 1];
}

static int link_count(void *context, int place) {
    return list_count(links_of(context, place)) / LINK_ITEMS;
}

static Link link_at(void *context, int place, int index) {
    // Going that an army cannot cross is taken only if there is no other way.
    const double SLOWEST = 1e-6;
    const Lists *lists = context;
    const Heap *heap = lists->heap;
    const Slot *link = list_items(heap, links_of(lists, place)) + (ptrdiff_t)index * LINK_ITEMS;
    double cost = number_at(heap, lists->miles, link[LINK_ROAD]);
    if (lists->paces) cost /= MAX(number_at(heap, lists->paces, link[LINK_GOING]), SLOWEST);
    return (Link){(int)link[LINK_ROAD], (int)link[LINK_PLACE], cost};
}

static Search search_lists(Heap *heap, const Slot *args, int start, int goal, double radius) {
    enum { STEPS_FOR_A_LINK = 4 };
    Lists lists = {heap, args[0], args[1], args[2]};
    RoadMap map = {list_count(lists.links), &lists, link_count, link_at};
    Buffer *room = text_begin(heap);
    RESERVE(room->arena, *room, (int)search_room(map.place_count));
    Search search = search_map(&map, start, goal, radius, room->items);
    heap->work += STEPS_FOR_A_LINK * search.links_tried;
    return search;
}

// The roads from one place to another, or none if there is no way. It searches back from the goal,
// so an army that asks again on the way is told the same.
Slot builtin_way_between(Heap *heap, const Slot *args) {
    int from = (int)args[3];
    Search search = search_lists(heap, args, (int)args[4], from, DBL_MAX);
    int position = search_position(&search, from);
    if (position == NOT_FOUND) return 0;
    int count = search.found[position].roads;
    Slot way = list_new(heap, SLOT_PLAIN, count, count);
    for (int i = 0; i < count; i++) {
        list_items(heap, way)[i] = search.found[position].road;
        position = search.found[position].before;
    }
    return way;
}

// For each other place within so many miles of one, the first road of its way there.
Slot builtin_ways_within(Heap *heap, const Slot *args) {
    // The caller adds the miles up exactly, so it is better to give too many than too few.
    const double MARGIN = 1.000001;
    Fraction miles = number_of(heap, args[4]);
    double radius = MARGIN * (double)miles.numerator / (double)miles.denominator;
    Search search = search_lists(heap, args, (int)args[3], NO_GOAL, radius);
    int count = search.count - 1;
    Slot ways = list_new(heap, SLOT_PLAIN, count, count);
    for (int i = 0; i < count; i++)
        list_items(heap, ways)[i] = search.found[i + 1].road;
    return ways;
}
