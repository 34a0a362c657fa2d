// Settles a run's prompts from its journal, checking that each entry is for the prompt in hand.
#pragma once

#include "run/runner.h"

// Whether every entry has been replayed. It is true of a run with no journal.
bool runner_is_caught_up(Runner *runner);

// These are false, with a problem noted, if the script no longer does what the journal says.
bool replay_entry(Runner *runner, Stop stop);
// Checks both sides' troops against the journal or, beyond its end, perhaps records them there.
bool replay_troops(Runner *runner, FrayGrid sides);
