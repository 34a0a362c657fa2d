// Loads a script with everything that it uses, and checks it.
#pragma once

#include "check/importer.h"

// The result means nothing if problems were noted.
Checker *check_script(Arena *arena, const FrayHost *host, const LoadPlan *plan,
                      const Importer *importer, Problems *problems);
Model *checked_model(Checker *checker);

// The standard modules are checked only as far as a script reaches into them. This checks the rest.
void check_everything(Checker *checker);

// Adds a statement typed at the table, and gives its number from 1, or 0 if problems were noted.
int check_ruling(Checker *checker, const char *text);
// Checks whatever the rulings reach, and the rules that describe a paused game.
void check_for_table(Checker *checker);

const char *built_in_signature(const Symbol *symbol);
const char *built_in_documentation(const Symbol *symbol);
