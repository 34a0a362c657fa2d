#include "rules/routes.h"
#include "unit.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { PLACES = 24, NO_ROAD = 0, FAR = 1000000 };

// A road's number is made from its two ends.
typedef struct {
    int miles[PLACES + 1][PLACES + 1];
} Country;

static int link_count(void *context, int place) {
    const Country *country = context;
    int count = 0;
    for (int to = 1; to <= PLACES; to++)
        count += country->miles[place][to] != NO_ROAD;
    return count;
}

static Link link_at(void *context, int place, int index) {
    const Country *country = context;
    int to = 0;
    for (int passed = -1; passed < index;)
        passed += country->miles[place][++to] != NO_ROAD;
    return (Link){place * 100 + to, to, country->miles[place][to]};
}

static Country random_country(void) {
    Country country = {0};
    for (int road = 0; road < PLACES + 6; road++) {
        unsigned from = 1 + (unsigned)random_below(PLACES);
        unsigned to = 1 + (unsigned)random_below(PLACES);
        int miles = from == to ? NO_ROAD : 1 + random_below(9);
        country.miles[from][to] = country.miles[to][from] = miles;
    }
    return country;
}

// By trying every road again and again.
static void find_distances(const Country *country, int start, int *distances) {
    for (int place = 1; place <= PLACES; place++)
        distances[place] = place == start ? 0 : FAR;
    for (int i = 0; i < PLACES * PLACES * PLACES; i++) {
        int from = 1 + i / PLACES % PLACES;
        int to = 1 + i % PLACES;
        int miles = country->miles[from][to];
        if (miles != NO_ROAD && distances[from] + miles < distances[to])
            distances[to] = distances[from] + miles;
    }
}

static int miles_back_from(const Country *country, const Search *search, int position) {
    int miles = 0;
    for (const Found *at = &search->found[position]; at->road; at = &search->found[at->before])
        miles += country->miles[at->road / 100][at->road % 100];
    return miles;
}

static void ways_are_the_shortest_and_the_radius_is_kept(void **state) {
    enum { RADIUS = 12 };
    (void)state;
    // It starts full of rubbish, and is never cleared.
    void *room = malloc((size_t)search_room(PLACES));
    memset(room, 1, (size_t)search_room(PLACES));
    for (int round = 0; round < 30; round++) {
        Country country = random_country();
        RoadMap map = {PLACES, &country, link_count, link_at};
        int distances[PLACES + 1];
        find_distances(&country, 1, distances);
        for (int goal = 1; goal <= PLACES; goal++) {
            Search search = search_map(&map, 1, goal, DBL_MAX, room);
            int position = search_position(&search, goal);
            int miles = position == NOT_FOUND ? FAR : miles_back_from(&country, &search, position);
            assert_int_equal(miles, distances[goal]);

            search = search_map(&map, 1, NO_GOAL, RADIUS, room);
            assert_int_equal(search_position(&search, goal) != NOT_FOUND,
                             distances[goal] <= RADIUS);
        }
    }
    free(room);
}

static void a_search_stops_at_its_goal(void **state) {
    (void)state;
    Country line = {0};
    for (int place = 1; place < PLACES; place++)
        line.miles[place][place + 1] = line.miles[place + 1][place] = 5;
    void *room = calloc(1, (size_t)search_room(PLACES));
    Search search = search_map(&(RoadMap){PLACES, &line, link_count, link_at}, 1, 3, DBL_MAX, room);
    assert_int_equal(search.count, 3);
    free(room);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ways_are_the_shortest_and_the_radius_is_kept),
        cmocka_unit_test(a_search_stops_at_its_goal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
