// A compiled script: its code, and the tables that let a run be paused, explained, collected and
// compared.
#pragma once

#include "base/source.h"
#include "program/heap.h"
#include "program/opcodes.h"
#include "rules/dice.h"

// Why a YIELD pauses the run, and its operands.
typedef enum {
    REQUEST_EVENT,  // the EVENT_ operands
    REQUEST_REPORT, // the REPORT_ operands
    REQUEST_ASK, // the ASK_ operands; answered with an option's number from 1, or for `allot` a map
    // the days of the `wait` that comes next, or 0 before a clash; answered with the number of a
    // statement typed at the table, or 0 to go on
    REQUEST_RULING,
    REQUEST_VIEWER, // answered with the name of the side whose view it is
    REQUEST_ROLLS,  // a list of results
    REQUEST_TEST,   // answered with the number of the test to run
    REQUEST_ROSTER, // none: the armies are to be saved
    // the number of the top-level statement that comes next; past the last, the script has ended
    REQUEST_STATEMENT,
} Request;

// A FrayEventKind, a text, a list of grids, the house-rule file that it comes from, and a list of
// the sides that know of it. Questions and rolls have such an audience too.
enum { EVENT_KIND, EVENT_TEXT, EVENT_GRIDS, EVENT_SOURCE, EVENT_AUDIENCE };
// The army is its name, or empty. `allot` offers a map, whose keys are the options; `ask` offers 0.
enum { ASK_QUESTION, ASK_OPTIONS, ASK_DEFAULT, ASK_ARMY, ASK_OFFERED, ASK_AUDIENCE };
// The kind is a FrayValueKind, and the last three are the texts of a FrayValue.
enum {
    REPORT_LABEL,
    REPORT_KIND,
    REPORT_VALUE,
    REPORT_TEXT,
    REPORT_SHOWN,
    REPORT_IDENTITY,
    REPORT_OPERANDS
};

// A register or a constant, readable without a branch.
typedef struct {
    Slot constant, mask;
    int reg;
} Operand;

static inline Slot operand_value(const Operand *operand, const Slot *registers) {
    return (registers[operand->reg] & operand->mask) | operand->constant;
}

// A builtin's operands are padded to this many, so that the usual few can be fetched without
// counting.
enum { FEWEST_OPERANDS = 3 };

// The army is a list with these items, or is empty. They are repeated for each other army whose
// player may make the roll.
enum { OWNER_NAME, OWNER_IDENTIFIER, OWNER_ITEMS };
enum {
    ROLL_STYLE,
    ROLL_COUNT,
    ROLL_SIDES,
    ROLL_AMOUNT,
    ROLL_LABEL,
    ROLL_ARMY,
    ROLL_AUDIENCE,
    ROLL_OPERANDS
};

typedef struct {
    int operands;
    // How many of the dice's parts come from different registers. If one, it is the instruction's
    // b.
    int varying;
} RollSite;

// What a TRACE records: see optimize/traces.c.
enum {
    TRACE_PLACE = 0,    // Where it is.
    TRACE_VALUE = 1,    // Its register.
    TRACE_LIST = 2,     // The items of the list in its register.
    TRACE_AT_START = 4, // With one of those: only if this is the region's first roll.
};

// One slot of a record, of the globals or of a frame.
typedef struct {
    SlotKind kind;
    const char *name;
    int last_read; // The last place in the top level from which it can be read.
} SlotInfo;

typedef struct {
    const SlotInfo *items;
    int count;
} Layout;

typedef struct {
    int reg;
    SlotKind kind;
    const char *name; // Of the variable that it holds, if it holds one.
} LiveRegister;

typedef struct {
    Span span;         // The user's own code that led here, if any did.
    const char *field; // The field that is read or set, in case its record is none.
    bool names_record; // The span is that record.
    int report;        // For exact odds, a report's number: see optimize/reports.c.
} Site;

// It has a bit for each of those numbers.
typedef uint64_t ReportSet;
enum { MOST_REPORT_SITES = 64 };
static inline ReportSet report_set(int site) { return UINT64_C(1) << site; }

// What is known of each instruction.
typedef struct {
    int site;
    int first_live, live_count; // The registers in use here, where the run can pause or poll,
    bool starts_step;           // and here too if the program `lists_every_step`.
    // In the top level: the first instruction that can still be reached from here.
    int earliest_reach;
} Place;

typedef struct {
    const char *name;
    int entry;
} Routine;

// A frame is its registers, just after one slot that holds the place of the call.
typedef struct {
    VEC(Instruction) code;
    VEC(Place) places;
    VEC(Site) sites;
    VEC(Operand) operands;
    VEC(RollSite) rolls;
    VEC(LiveRegister) live;
    VEC(Layout) layouts;
    VEC(Routine) routines; // The top level comes first.
    Ints field_offsets;    // By field number. 0 for one that nothing reads, and so is not stored.
    // By variable number: its place among the globals, from 1; or likewise 0.
    Ints variable_offsets;
    Heap constants; // Every run's heap starts with these, then the globals.
    Layout globals;
    Longs preloaded; // The first frame's registers -1, -2 and so on.
    int top_frame, largest_frame;
    int report_sites; // For exact odds: how many numbers its reports have, counting any left out.
    int status_entry, sides_entry; // Routines that describe a paused game, or 0.
    bool lists_every_step;         // See odds/worlds, which needs to know what is alive.
    bool forgets_sums;             // An overflow may be a false alarm: see optimize/sums.c.
} Program;

// The top level comes first in the code. This is the instruction after its last.
static inline int end_of_top_level(const Program *program) {
    return program->routines.count > 1 ? program->routines.items[1].entry : program->code.count;
}

// NULL if the register is not listed as alive there.
static inline const LiveRegister *find_live(const Program *program, int pc, int reg) {
    const Place *place = &program->places.items[pc];
    for (int i = place->first_live; i < place->first_live + place->live_count; i++) {
        if (program->live.items[i].reg == reg) return &program->live.items[i];
    }
    return NULL;
}
static inline const char *name_in_register(const Program *program, int pc, int reg) {
    const LiveRegister *live = find_live(program, pc, reg);
    return live ? live->name : NULL;
}
static inline bool is_report(const Instruction *instruction) {
    return instruction->op == OP_YIELD && instruction->d == REQUEST_REPORT;
}
static inline int report_site_at(const Program *program, int pc) {
    return program->sites.items[program->places.items[pc].site].report;
}
static inline int program_first_base(const Program *program) { return program->preloaded.count; }
static inline int program_heap_start(const Program *program) {
    return program->constants.count + program->globals.count;
}
