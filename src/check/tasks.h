// Tasks: `meanwhile` blocks and the day's hooks, in which a `wait` holds up only that one.
//
// stdlib/core/tasks.fray keeps those that are waiting, and vm/tasks.c sets them aside. Most never
// reach a `wait`, and are then compiled as ordinary calls.
#pragma once

#include "check/built_in_calls.h"

// Calls a function that gives nothing, as a task. `title` is a text that names it in the log.
Term *call_as_task(Checker *checker, Function *work, Terms arguments, Term *title);
Term *check_meanwhile(Checker *checker, Node *node);
// The core module's `_suspend_here` and `_resume_here`.
Term *check_task_switch(Call *call);
// Once the effects are known.
void settle_tasks(Checker *checker);
