// A field's type and starting value, and reading and writing it.
#pragma once

#include "check/checker.h"

Type *field_type(Checker *checker, Field *field);
Function *field_initial(Checker *checker, Field *field);
Term *stored_field(Checker *checker, Term *record, Field *field);
Term *read_field(Checker *checker, Term *record, Field *field);
Term *write_field(Checker *checker, Term *record, Field *field, Term *value);
