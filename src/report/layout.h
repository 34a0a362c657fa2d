// Finds each place a spot on the page, so that those with short roads between them lie close.
#pragma once

#include "report/page.h"

typedef struct {
    int from, to; // Places, from 0.
    double miles;
} Edge;

typedef struct {
    Point spot;
    bool is_given; // By the script. It stays where it is.
} Vertex;

// Afterwards the spots run from 0 to 1 along the map's longer side, with y downward. It gives the
// map's width and height.
Point lay_out_map(Arena *arena, Vertex *places, int count, const Edge *roads, int road_count);
