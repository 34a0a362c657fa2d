// A roster gives an army's map a column for each member of its enum. To the code that reads and
// saves rosters, each such column is a field of its own: see `entries` in model.h.
#pragma once

#include "check/checker.h"

void declare_entry_fields(Checker *checker);
