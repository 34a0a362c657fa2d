// The rules that cannot be written in Fray: those that work on any type, and the core module's few
// ways into the VM.
#pragma once

#include "check/checker.h"

void declare_built_ins(Checker *checker);
Term *call_built_in(Checker *checker, Symbol *symbol, Node *node, Term *receiver, Type *hint);
