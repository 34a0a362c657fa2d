// The compiler's working form: the VM's own opcodes, over unlimited registers, with any operand
// free to be a constant. A register may be set more than once.
//
// Steps are laid out as the script's own structure lays them out. Every jump goes forward, but for
// the one LOOP or NEXT that closes each loop, and nothing jumps into a loop. The passes lean on
// that instead of on a flow graph, and optimize/verify.c holds them to it.
#pragma once

#include "builtins/builtins.h"
#include "check/model.h"
#include "program/insert.h"

// In place of a register's number.
enum {
    CONSTANT = -1,
    ABSENT = -2, // An argument that nothing will ever look at.
    NO_RESULT = -1,
};

typedef struct {
    int reg;
    SlotKind kind;
    Slot constant;
} Value;

// `dying` has a bit for only so many of a step's arguments.
enum { MOST_DYING = 8 };

typedef struct {
    Opcode op : 8;
    bool must_run : 1;   // It rolls, or can fail and must say so, and so it stays even if unused.
    bool has_record : 1; // The record whose field it touches is known not to be none.
    bool needed : 1;     // Set by whichever pass last looked for dead steps.
    bool serves_a_report : 1; // It must run, and some report depends on it: see optimize/reports.c.
    bool weak : 1;            // A TRACE that does not keep its register alive.
    unsigned dying : MOST_DYING; // The arguments whose registers are not read again.
    int arg_count;
    int result; // A register, or NO_RESULT.
    // Each opcode has one of these at most.
    union {
        int label;         // LABEL, and any opcode that jumps
        int location;      // Any opcode that loads or stores
        int record_type;   // NEW
        int callee;        // CALL: the procedure's number
        BuiltinId builtin; // BUILTIN
        Request request;   // YIELD
        SlotKind item;     // APPEND: what the list holds
        Keeping keeping;   // INSERT
        int trace;         // TRACE: the TRACE_ flags
        int detail;        // Whichever it is, for code that only copies or compares it
    };
    int site; // In the program's list, for messages.
    Value *args;
} Step;

typedef VEC(Step) Steps;

typedef struct {
    SlotKind kind;
    const char *name; // Of the variable that it holds, if any.
} RegisterInfo;

typedef struct {
    Function *function;
    Steps steps;
    VEC(RegisterInfo) registers; // Its parameters come first.
    int parameter_count;
    int label_count;
    bool root;    // A run starts here.
    bool cold;    // Only the log needs it, so it is kept small rather than quick.
    bool reached; // A root can still lead to it.
} Procedure;

// A location is somewhere in memory that a step can load or store: one field in every record of
// its type, or one global. This is what the whole program does with it.
typedef struct {
    enum { NEVER_SET, ALWAYS_THE_SAME, VARIES } content;
    Value value; // If it is always the same.
    bool read;
    bool set_in_calls;  // By some procedure other than the top level.
    bool used_in_calls; // Set or read by one.
} Location;

// A whole program in this form.
typedef struct {
    Arena *arena; // For what the finished program will not keep.
    const Model *model;
    Purpose purpose;
    ReportSet reports_left_out;
    Program *program;
    Arena *program_arena;

    VEC(Procedure *) procedures; // The top level comes first.
    Location *locations;         // The model's fields by number, then two for each variable.
    int location_count;
    Heap constants; // The texts, lists and large Numbers that constant values refer to.
    Map short_lists;

    // What the optimiser has spent of its budgets.
    int globals_promoted;
    int steps_held;
} Compiler;

// ---- Values ----

static inline Value constant_value(SlotKind kind, Slot constant) {
    return (Value){CONSTANT, kind, constant};
}
static inline Value plain_constant(Slot constant) { return constant_value(SLOT_PLAIN, constant); }
static inline Value absent_value(void) { return (Value){ABSENT, SLOT_PLAIN, 0}; }
static inline Value register_value(const Procedure *procedure, int reg) {
    return (Value){reg, procedure->registers.items[reg].kind, 0};
}

static inline bool is_constant(Value value) { return value.reg == CONSTANT; }
static inline bool is_register(Value value) { return value.reg >= 0; }
static inline bool same_value(Value a, Value b) {
    return a.reg == b.reg && a.constant == b.constant;
}

int register_new(Compiler *compiler, Procedure *procedure, SlotKind kind);

// ---- Steps ----

static inline bool is_load(const Step *step) { return opcode_has(step->op, OP_LOADS); }
static inline bool is_store(const Step *step) { return opcode_has(step->op, OP_STORES); }
static inline bool is_branch(const Step *step) { return opcode_has(step->op, OP_BRANCHES); }
static inline bool has_target(const Step *step) { return opcode_has(step->op, OP_JUMPS); }
static inline bool closes_loop(const Step *step) { return opcode_has(step->op, OP_CLOSES_LOOP); }
static inline bool falls_through(const Step *step) { return !opcode_has(step->op, OP_NEVER_FALLS); }
static inline bool touches_field(const Step *step) {
    return step->op == OP_GET_FIELD || step->op == OP_SET_FIELD;
}
static inline bool is_dying(const Step *step, int arg) {
    return arg < MOST_DYING && (step->dying & 1U << arg);
}
// A field's record comes before it.
static inline Value stored_value(const Step *store) { return store->args[store->arg_count - 1]; }

// Whether it does nothing but give its result.
bool is_removable(const Step *step);

// Makes a step with a copy of the arguments, and no result.
Step step_new(Compiler *compiler, Opcode op, int arg_count, const Value *args);
Step move_step(Compiler *compiler, int to, Value value);
// A LABEL, or a jump that takes no arguments.
static inline Step label_step(Opcode op, int label) {
    return (Step){.op = op, .result = NO_RESULT, .label = label};
}
// What is left of a step that touches a field, when only its failing on `none` still matters.
Step need_step(const Step *access);

// ---- Procedures ----

static inline Procedure *top_level(const Compiler *compiler) {
    return compiler->procedures.items[0];
}
static inline Procedure *callee_of(const Compiler *compiler, const Step *call) {
    return compiler->procedures.items[call->callee];
}

void prepend_steps(Compiler *compiler, Procedure *procedure, Steps first);
// By label: the position of its LABEL step.
int *find_labels(Arena *arena, const Procedure *procedure);
// By label: for one that starts a loop, the position of the step that closes it; otherwise 0.
int *find_loop_ends(Arena *arena, const Procedure *procedure);
