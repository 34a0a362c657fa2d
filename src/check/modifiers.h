// Modifiers and tactics are small numbers at run time. Whatever differs from one to the next, be it
// a field, a value or a body, is reached through a dispatcher: a function that switches on that
// number. Only those that the script can reach have a case, and where the number is a constant the
// compiler keeps just that one.
#pragma once

#include "check/checker.h"

// A modifier's or tactic's constant. It `escapes` if it is used as a value.
Term *mention(Checker *checker, Symbol *member, bool escapes);
Function *dispatch(Checker *checker, Dispatch kind);
Function *field_reader(Checker *checker, Field *field);
void check_modifier_entries(Checker *checker, Symbol *modifier);
// Brings the dispatchers up to date with the modifiers and tactics now in play. False if they
// already were.
bool rebuild_dispatchers(Checker *checker);
void settle_modifiers(Checker *checker);
