// Loads a script with everything that it uses, and checks it.
#pragma once

#include "check/importer.h"

// The result means nothing if problems were noted.
Checker *check_script(Arena *arena, const FrayHost *host, const LoadPlan *plan,
                      const Importer *importer, Problems *problems);
Model *checked_model(Checker *checker);

// The standard modules are checked only as far as a script reaches into them. This checks the rest.
void check_everything(Checker *checker);

// Checks whatever has been reached and not yet checked, and then what depends on all of it.
void settle(Checker *checker);

// The top-level variables that are declared as a campaign's sides.
Symbols declared_sides(Checker *checker, Arena *arena);

// Checks whatever the rulings reach, and the rules that describe a paused game.
void check_for_table(Checker *checker);

const char *built_in_signature(const Symbol *symbol);
const char *built_in_documentation(const Symbol *symbol);
