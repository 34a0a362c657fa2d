// The JSON of commands.md, through jansson. Events are written as they happen, so a long run takes
// no more memory.
#pragma once

#include "cli/host.h"

typedef struct {
    // They come last in the output, so they wait in a temporary file once there are many.
    FILE *reports;
    char *waiting;
    size_t waiting_length;
    bool has_events, has_reports, in_file;
    bool has_days, has_audiences; // Each event is to give these.
} JsonRun;

// A side's view has no seed.
void json_run_begin(JsonRun *run, const uint64_t *seed);
void json_run_event(void *run, const FrayEvent *event);
// False, having complained, if reports were lost.
bool json_run_end(JsonRun *run);
void write_odds_json(const Options *options, const FrayStudy *study);

void json_diagnostics_begin(void);
void json_diagnostic(const FrayDiagnostic *diagnostic);
void json_diagnostics_end(const Words *rosters);
