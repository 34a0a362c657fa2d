// What a program is wanted for. One checked model serves every purpose: its terms ask through
// TERM_PURPOSE, and the compiler settles each such question for the purpose that it is given.
#pragma once

typedef enum {
    PURPOSE_NARRATES = 1 << 0,           // Somebody reads the log.
    PURPOSE_ASKS = 1 << 1,               // Questions are put, and do not just take their defaults.
    PURPOSE_TAKES_RULINGS = 1 << 2,      // The run pauses before each clash and each `wait`.
    PURPOSE_TESTS = 1 << 3,              // One of the script's `test` blocks is to be run.
    PURPOSE_REPORTS_BY_DEFAULT = 1 << 4, // Winners and troops are reported unasked.
    PURPOSE_SAVES_ROSTER = 1 << 5,
    PURPOSE_AUDITS = 1 << 6, // The run is compared with another edition's: see table/audit.h.
    PURPOSE_ODDS = 1 << 7,   // Of either kind.
    PURPOSE_EXACT_ODDS = 1 << 8,
    PURPOSE_FORGETS_SUMS = 1 << 9, // See optimize/sums.c.
    PURPOSE_OPTIMIZES = 1 << 10,
    PURPOSE_VIEWS = 1 << 11,      // The log is for one side, and has only what that knows.
    PURPOSE_DRAWS_MAPS = 1 << 12, // A campaign's map is described each week.
} PurposeFlag;

enum { PURPOSE_AT_TABLE = PURPOSE_NARRATES | PURPOSE_TAKES_RULINGS };

// Any number of those.
typedef unsigned Purpose;
