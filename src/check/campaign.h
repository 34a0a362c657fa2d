// What the checker does for stdlib/campaign: above all, giving each thing in the log its audience.
//
// An audience is a list of the sides that know of something, each by its name in the script. It is
// empty, and so the referee's alone, unless someone says otherwise. In a script with no campaign
// there are no sides, and none of the library's audiences is even checked.
#pragma once

#include "check/built_in_calls.h"

void find_campaign(Checker *checker);
// Calls one of the campaign module's own rules.
Term *call_campaign(Checker *checker, const char *name, int count, Term *const *arguments);

// For what follows `to`: sides, armies, a battle, or `everyone`.
Term *check_audience(Checker *checker, Node *node);
// Those who see a roll that is made for this army, and those who hear a question that is put to it.
Term *audience_of_roll(Checker *checker, Term *army);
Term *audience_of_question(Checker *checker, Term *army);
// The library's `_audience(whom)`, `_audience_of_roll(army)` and `_is_hidden(army)`.
enum { OF_ANYONE, OF_ROLL };
Term *check_audience_call(Call *call);
Term *check_is_hidden(Call *call);
// Whether an `if` of the library's has a first branch that is only for a side's view, in a script
// that has no sides.
bool rules_out_view(Checker *checker, const Node *condition);

// The step that tells the campaign of a script's change to the map, or NULL if this is none.
Term *note_change_to_map(Checker *checker, const Field *field);
// The library's `_declared_sides`, which lists the names of those.
Term *check_declared_sides(Call *call);
