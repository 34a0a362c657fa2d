// A run's events, laid out as they arrive.
#pragma once

#include "report/atlas.h"

// Troops over time. Past a few hundred moments, it keeps every other one.
typedef struct {
    Arena arena;
    Chart chart;
    Map names;
    int seen, stride;
} Timeline;

enum { ALREADY_WRITTEN = -1 };

struct FrayLog {
    Memory memory;
    Page page;
    Arena held;    // For the two below, which outlast their events.
    Pieces roll;   // A roll's line waits in case a verdict follows.
    Table reports; // Reports that come together are aligned together.
    Timeline battle, battles, campaign;
    // For the head of a page that has pictures.
    Atlas atlas;
    Buffer summary;
    int head; // Where in the page's output that goes, or ALREADY_WRITTEN.
    int battle_count, clashes;
    bool failed;
};

void log_begin(FrayLog *log, const char *title);
void log_event(FrayLog *log, const FrayEvent *event);
void log_flush(FrayLog *log);
void log_end(FrayLog *log);
