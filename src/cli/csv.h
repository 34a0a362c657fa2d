// Rosters and odds as CSV, through libcsv.
#pragma once

#include "fray/fray.h"

#include <stdio.h>

// Turns the file's text into its grid, or sets its problem.
void read_csv(FrayFile *file);
// The bytes of a FRAY_EVENT_ROSTER. The caller frees them.
char *roster_csv(const FrayEvent *roster, size_t *length);
void write_odds_csv(const FrayStudy *study);
