// A column headed Target may be an army's `target`, or a place or a plan of the user's own.
#pragma once

#include "roster/reading.h"

// Whether each of its cells is empty, or names an army of the sheet or one declared before it.
bool names_only_armies(Checker *checker, const Column *column);
