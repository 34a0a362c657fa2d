// Chooses an order in which to eliminate the points of a graph, so that few new links are made.
#pragma once

#include "base/memory.h"

// It goes both ways.
typedef struct {
    int from, to;
} Link;

typedef VEC(Link) Links;

// Gives the points, which are numbered from 0, in that order.
int *dissect(Arena *arena, int point_count, Links links);
