// The pages other than the log. Each is a job for page_write, and the comment says what its context
// is.
#pragma once

#include "report/page.h"
#include "run/script.h"

// A FrayDiagnostic.
void write_diagnostic(Page *page, const void *context);
// A FrayStudy.
void write_study(Page *page, const void *context);
// A Program.
void write_bytecode(Page *page, const void *context);

typedef struct {
    const FrayScript *script;
    const char *name; // Or NULL for everything.
} Listing;

// A Listing, of a script that has been checked whole.
void write_listing(Page *page, const void *context);
// Whether there is anything of that name to list. If not, `*near` may be what was meant.
bool can_list(const Model *model, const char *name, const char **near);
