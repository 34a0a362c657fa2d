// The optimiser's passes, each in the file named. Those that give a truth say whether they changed
// anything. optimize.c puts them in order.
#pragma once

#include "ir/locations.h"

// survey.c: fills in `compiler->locations`, and each procedure's `reached`.
void survey_locations(Compiler *compiler);
// promote.c: turns globals that only the top level uses into its registers.
void promote_globals(Compiler *compiler);
// simplify.c: propagates what is known forward, and settles branches.
bool simplify(Compiler *compiler, Procedure *procedure);
// dead_code.c: removes whatever cannot affect a result.
bool eliminate_dead_code(Compiler *compiler);
// The first half of that, which sets each step's `needed` and changes nothing else. It lets off the
// chosen steps that `must_run`, which are then needed only if their results are, and gives those.
typedef VEC(Step *) StepList;
typedef bool StepChooser(const Compiler *compiler, const Step *step);
StepList mark_steps_needed_for_results(Compiler *compiler, StepChooser *is_chosen);
// tidy.c: shortens chains of jumps, and drops needless jumps and labels.
bool tidy_jumps(Compiler *compiler, Procedure *procedure);
// reports.c, for exact odds. The last lets go of the steps that only a report that is left out
// needs.
void number_reports(Compiler *compiler);
void leave_out_reports(Compiler *compiler);
bool leave_checks_to_others(Compiler *compiler);
// sums.c: for exact odds, drops running totals that nothing reads.
bool forget_unread_sums(Compiler *compiler);
// lookups.c: turns small decision trees into table lookups.
void make_lookups(Compiler *compiler, Procedure *procedure);
// list_needs.c: for exact odds, keeps in a list only what will be asked of it.
void keep_less_in_lists(Compiler *compiler, Procedure *procedure);
// traces.c: for exact odds, records what becomes of each roll.
void add_traces(Compiler *compiler, Procedure *procedure);
