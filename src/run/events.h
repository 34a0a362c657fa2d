// Copies texts, tables and values out of a run's heap, as the events that a host is given.
#pragma once

#include "run/runner.h"

// What that costs in steps, so that an endless log is stopped as soon as an endless loop would be.
enum { EVENT_STEPS = 500, CELL_STEPS = 100, BYTE_STEPS = 4 };

// Once this is false, what is exported is cut short. The VM fails as soon as it goes on.
bool can_afford_more(const Runner *runner);

// These last until the run goes on.
const char *export_text(Runner *runner, Slot text);
FrayRow export_row(Runner *runner, Slot texts);
// The event, or the report's value, at which the VM is paused.
FrayEvent export_event(Runner *runner);
FrayValue report_value(Arena *arena, const Vm *vm);

void send_event(Runner *runner, FrayEvent event);
