// A campaign's map, week by week, for an HTML page.
#pragma once

#include "base/map.h"
#include "report/page.h"

// The grids of a FRAY_EVENT_MAP.
enum { MAP_PLACES, MAP_ROADS, MAP_ARMIES, MAP_BATTLES, MAP_GRIDS };

typedef struct {
    const char *when;
    FrayGrid grids[MAP_GRIDS];
    Arena arena;
} Frame;

// Past a year or so of weeks, it keeps every other one. The last is always the latest.
typedef struct {
    Arena arena;
    VEC(Frame) frames;
    int seen, stride;
    Map sides; // In order of their colours.
} Atlas;

void atlas_add(Atlas *atlas, const FrayEvent *event);
// Gives a side the next colour, unless it has one. That is its number, or -1 for no side.
int atlas_colour(Atlas *atlas, const char *side);
void draw_atlas(Page *page, Atlas *atlas);
