// Makes the term that finds the row which a table's arguments hit.
#pragma once

#include "check/table_rows.h"

// The arguments are the parameters of the function that is being checked. `values` has a term for
// each row, and `otherwise` is for arguments that hit none.
Term *search_rows(Checker *checker, const RowList *rows, Term **values, Term *otherwise);
