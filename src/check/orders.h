// `has`, `drops`, `uses`, `does` and `wait`: the statements that tell armies, heroes and the
// calendar what to do. Each becomes a call to a rule in the core module.
#pragma once

#include "check/checker.h"

Term *check_has_or_drops(Checker *checker, Node *node);
Term *give_all(Checker *checker, Term *army, Node *holdings, bool gives);
Term *check_has(Checker *checker, Node *node);
Term *check_uses(Checker *checker, Node *node);
Term *check_does(Checker *checker, Node *node);
Term *check_wait(Checker *checker, Node *node);
