// The compiler's working form: the VM's own opcodes, over unlimited registers, with any operand free to be a constant.
//
// Steps are laid out as the script's own structure lays them out. Every jump goes forward, but for the one LOOP or
// NEXT that closes each loop, and nothing jumps into a loop. The passes lean on that instead of on a flow graph.
#pragma once

#include "builtins/builtins.h"
#include "compile/compile.h"

enum { CONSTANT = -1, ABSENT = -2, NO_RESULT = -1 };

// A register, a constant, or ABSENT where nothing will ever look.
typedef struct {
    int reg;
    SlotKind kind;
    Slot constant;
} Value;

typedef struct {
    Opcode op : 8;
    bool must_run : 1; // It is the script's own and can fail, so it stays even if its result is not used.
    bool sure : 1;     // Its record is known not to be none.
    bool needed : 1;
    bool weak : 1;      // A WITNESS that does not keep its register alive.
    unsigned dying : 8; // A bit for each of the first arguments that is not used again.
    int count;
    int result;
    int detail; // A label, cell, record type, procedure, builtin, request or SlotKind.
    int site;
    Value *args;
} Step;

typedef VEC(Step) Steps;

typedef struct {
    SlotKind kind;
    const char *name;
} RegisterInfo;

typedef struct {
    Function *function;
    Steps steps;
    VEC(RegisterInfo) registers; // Its parameters come first.
    int parameter_count, label_count;
    bool root; // A run starts here.
    bool cold; // Only the log needs it, so it is kept small rather than quick.
    bool reached;
    int entry, last_call;
} Procedure;

// A field of every record of its type, or a global. Field numbers come first.
typedef struct {
    enum { UNSET, ALWAYS_THE_SAME, VARIES } content;
    Value value;
    bool set_in_calls, used_in_calls, read;
    int visit, thing; // For simplify.c.
    int offset;       // Where it is stored, from 1, once that is decided.
    int last_read;
} Cell;

typedef struct {
    Arena *arena; // For what the program will not keep.
    Model *model;
    Program *program;
    Arena *program_arena;
    Heap constants;
    Map lists;
    VEC(Procedure *) procedures; // The top level comes first.
    Cell *cells;
    int cell_count, promoted, visits;
    int steps_held; // How far simplify.c has lengthened the lives of registers, in all.
} Compiler;

static inline Value constant_value(SlotKind kind, Slot constant) { return (Value){CONSTANT, kind, constant}; }
static inline bool is_constant(Value value) { return value.reg == CONSTANT; }
static inline bool same_value(Value a, Value b) { return a.reg == b.reg && a.constant == b.constant; }
static inline Value register_value(const Procedure *procedure, int reg) {
    return (Value){reg, procedure->registers.items[reg].kind, 0};
}

static inline bool is_branch(Opcode op) { return op >= OP_JUMP_EQUAL && op <= OP_JUMP_NOT_LESS_FIELD; }
static inline bool closes_loop(Opcode op) { return op == OP_LOOP || op == OP_NEXT; }
static inline bool has_target(Opcode op) { return op >= OP_JUMP && op <= OP_NEXT; }
static inline bool falls_through(Opcode op) {
    return op != OP_JUMP && op != OP_LOOP && op != OP_RETURN && op != OP_HALT && op != OP_FAIL;
}
static inline Opcode opposite_branch(Opcode op) {
    return op == OP_JUMP_EQUAL     ? OP_JUMP_UNEQUAL
           : op == OP_JUMP_UNEQUAL ? OP_JUMP_EQUAL
           : op == OP_JUMP_LESS    ? OP_JUMP_NOT_LESS
                                   : OP_JUMP_LESS;
}

// Each variable has two cells: its value, then whether its declaration has run.
static inline int variable_cell(const Compiler *compiler, const Symbol *variable) {
    return compiler->model->fields.count + 2 * variable->number;
}
static inline int field_cell(const Compiler *compiler, const Step *new, int position) {
    return compiler->model->records.items[new->detail]->fields.items[position]->number;
}

// A roster is saved, and a game audited, by reading the records and variables straight from the heap.
static inline bool is_read_from_outside(const Compiler *compiler, int cell) {
    const Model *model = compiler->model;
    if (!model->purpose.saves_roster && !model->purpose.audits) return false;
    if (cell < model->fields.count) {
        const Field *field = model->fields.items[cell];
        return field->owner->kind == TYPE_RECORD && field->type;
    }
    const Symbol *variable = model->variables.items[(cell - model->fields.count) / 2];
    bool is_needed =
        model->purpose.audits || variable->type->kind == TYPE_RECORD || span_in_library(symbol_node(variable)->span);
    return cell == variable_cell(compiler, variable) && is_needed;
}

SlotKind cell_kind(const Compiler *compiler, int cell);
const char *cell_name(const Compiler *compiler, int cell);

// ---- ir.c ----

int register_new(Compiler *compiler, Procedure *procedure, SlotKind kind);
Step step_new(Compiler *compiler, Opcode op, int result, int detail, int count, const Value *args);
void prepend_steps(Compiler *compiler, Procedure *procedure, Steps *steps);
// Whether it does nothing but give its result.
bool is_removable(const Step *step);
// Works out the step's result now, if its arguments allow. It may instead turn the step into a simpler one.
bool fold(Compiler *compiler, Step *step, SlotKind kind, Value *result);
// For each label that starts a loop, the position of the step that closes it. 0 for the others.
int *find_loop_ends(Arena *arena, const Procedure *procedure);

// ---- The passes, in order. Those that give a truth say whether they changed anything. ----

void lower(Compiler *compiler);
void survey_cells(Compiler *compiler);
void promote_globals(Compiler *compiler);
// Gives how often each register was set or used.
const int *coalesce_moves(Arena *arena, Procedure *procedure);
bool simplify(Compiler *compiler, Procedure *procedure);
bool tidy(Compiler *compiler, Procedure *procedure);
// Sets each step's `needed`, and changes nothing else.
void mark_needed_steps(Compiler *compiler);
bool eliminate_dead_code(Compiler *compiler);
bool forget_unread_sums(Compiler *compiler);
void make_lookups(Compiler *compiler, Procedure *procedure);
void add_witnesses(Compiler *compiler, Procedure *procedure);

typedef struct {
    int *machine_register; // By register.
    int count;             // Of machine registers.
    Ints *live;            // By step: the registers in use at a loop's head, at a ROLL, or across a CALL.
    Ints live_on_entry;
} Allocation;

// Also marks each step's dying arguments, and clears `needed` on those that can be left out.
Allocation allocate_registers(Arena *arena, Procedure *procedure);
void emit(Compiler *compiler);
