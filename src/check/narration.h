// Decides what can be left out when nobody reads the log.
#pragma once

#include "check/checker.h"

// A script's override of a rule such as `army_notes` is reached only through narration. If it can
// fail, that narration must run under every command, or `run` would stop where `odds` did not. True
// if it found any new ones.
bool mark_failures_in_log(Checker *checker);
