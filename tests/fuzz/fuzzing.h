// What the fuzz targets share: a host whose output goes nowhere, and limits that keep each input
// quick.
#pragma once

#include "fray/fray.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Whatever a script says, no control character but a line end may come out.
static inline void check_output(void *context, const char *bytes, size_t length) {
    (void)context;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] != '\n' && (unsigned char)bytes[i] < ' ') __builtin_trap();
    }
}

static inline void show_diagnostic(void *context, const FrayDiagnostic *diagnostic) {
    (void)context;
    fray_write_diagnostic(&(FrayHost){0}, diagnostic, &(FrayOutput){.write = check_output});
}

static inline void add_to_log(void *log, const FrayEvent *event) { fray_log_event(log, event); }

static inline FraySource small_source(const char *text, size_t length) {
    return (FraySource){"fuzz.fray", text, length, .max_steps = 300000, .max_memory = 32 << 20};
}

static inline bool out_of_patience(void *polls) { return ++*(int *)polls > 12; }
