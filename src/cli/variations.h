// `--vary`: the values that it names, and the cases that they make.
#pragma once

#include "cli/options.h"

// `setting` is the option's argument, split at its `=`. It exits if that is at fault.
void add_variation(Options *options, FraySetting setting);
// One for each combination of the values, and so 1 without --vary.
int case_count(const Options *options);
// Each case's settings in turn, in which the last --vary changes fastest.
FraySetting *case_settings(const Options *options);

// The varied settings that one of a study's results was found with.
const FraySetting *settings_of_result(const FrayStudy *study, int index);
