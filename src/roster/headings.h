// Finding a roster's row of headings, and seeing past the way that people word them.
#pragma once

#include "base/text.h"

// A heading as names, such as `rating` and `br` for "Rating (BR)".
typedef struct {
    const char *whole;  // `rating_br`
    const char *stem;   // Before any remark.
    const char *remark; // Empty if there is none.
} Heading;

Heading read_heading(Arena *arena, const FrayHost *host, const char *text);
// As "Unit Name" does.
bool ends_in_name(const Heading *heading, const char *text);
// As "Troops (thousands)" does.
bool gives_a_scale(const Heading *heading);
// As in "Troops (lost)" and "Weapons (description)", where the column is about the field but does
// not hold it.
bool holds_something_else(const Heading *heading);

typedef struct {
    const FrayHost *host;
    // The one that the script has chosen for the names, as a name; or NULL.
    const char *name_heading;
    bool (*is_field)(void *context, const char *name); // Optional.
    void *context;
} HeaderClues;

typedef struct {
    int row;   // -1 if the sheet is empty.
    int score; // Higher for a row that is more surely one of headings.
} Header;

// Titles and notes may stand above the headings, so this gives the row that is most like them.
Header find_header(Arena *arena, FrayGrid grid, const HeaderClues *clues);
