// The public header's functions for hosts that read and write CSV.
#include "roster/guard.h"
#include "roster/headings.h"

typedef struct {
    Arena arena;
    const FrayHost *host;
    FrayGrid grid;
    int likeness;
} Job;

static void rate(void *context) {
    Job *job = context;
    job->likeness = find_header(&job->arena, job->grid, &(HeaderClues){.host = job->host}).score;
}

int fray_roster_likeness(const FrayHost *host, FrayGrid grid) {
    Memory memory = memory_from(host, SIZE_MAX);
    Job job = {{.memory = &memory}, host, grid, INT32_MIN};
    memory_guard(&memory, rate, &job);
    memory_release(&memory);
    return job.likeness;
}

bool fray_spreadsheet_would_change(const char *text) { return spreadsheet_would_change(text); }
