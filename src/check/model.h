// A checked script. Names are resolved, overrides and hooks are wired in, and everything that the
// language offers has been rewritten in a few kinds of typed Term, so the compiler knows nothing of
// armies, battles or tables.
#pragma once

#include "base/map.h"
#include "builtins/builtins.h"
#include "builtins/held.h"
#include "check/purpose.h"
#include "load/units.h"
#include "program/program.h"
#include "syntax/tree.h"

typedef struct Type Type;
typedef struct Field Field;
typedef struct Symbol Symbol;
typedef struct Function Function;
typedef struct Term Term;
typedef struct Checker Checker;
typedef struct Rosters Rosters;
typedef VEC(Symbol *) Symbols;
typedef VEC(Term *) Terms;
typedef VEC(Node *) Nodes;

typedef enum {
    TYPE_ERROR, // Already complained of. It fits anything, so that one mistake is one message.
    TYPE_NEVER, // Does not finish, like `error(...)`. Also the items of `[]`.
    TYPE_NOTHING,
    TYPE_NONE,
    TYPE_INT,
    TYPE_NUMBER,
    TYPE_BOOL,
    TYPE_TEXT,
    TYPE_HELD,
    TYPE_MODIFIER,
    TYPE_TACTIC,
    TYPE_LIST,
    TYPE_MAP,
    TYPE_ENUM,
    TYPE_RECORD,
} TypeKind;

struct Type {
    TypeKind kind;
    const char *name;
    // There is one Type for each type, so they compare by address.
    Type *key;  // Of a map.
    Type *item; // Of a list, or a map's values.
    Type *list; // Of these.
    int depth;  // Of lists and maps within one another.
    // Some `xs[i] = ...` changes a list or a map of this type, so their sharing must be tracked.
    bool items_set;
    bool is_key; // Of some map. Records of such a type are numbered as they are made.
    int number;  // Of a record.
    VEC(Field *) fields;
    // An enum's, or every modifier or tactic. A member's value is its position, from 1.
    Symbols members;
    Map names;                      // Of the fields, or of an enum's members.
    Function *labels, *identifiers; // Of an enum: the lists of them.
    // A record with a `name` has this hidden field too. It holds the top-level variable that the
    // record was declared as, if any, which tells it from others of the same name.
    Field *identity;
};

// Whether it is a type that fits any other, since there will never be a value of it.
static inline bool fits_anything(const Type *type) {
    return type->kind == TYPE_ERROR || type->kind == TYPE_NEVER;
}

static inline bool has_value(const Type *type) {
    return type->kind != TYPE_ERROR && type->kind != TYPE_NEVER && type->kind != TYPE_NOTHING;
}

static inline bool is_collection(const Type *type) {
    return type->kind == TYPE_LIST || type->kind == TYPE_MAP;
}

// A map of numbers, in which a missing key is 0.
static inline bool is_tally(const Type *type) {
    if (type->kind != TYPE_MAP) return false;
    return type->item->kind == TYPE_INT || type->item->kind == TYPE_NUMBER;
}

struct Field {
    const char *name; // NULL for a hidden one: a type's `identity`, or another field's `given`.
    // That, unless it is the library's and the script has one of that name.
    const char *unique_name;
    Field *hides; // The library's field of the same name.
    Node *node;
    Type *owner, *type;
    int number, position;
    Field *given; // Only a `=>` field has one.
    // The library's `_any_given` flag that setting this one turns on, if there is one.
    Field *noted_in;
    Function *initial; // Its starting value, or how it is worked out.
    Function *reader;  // For a modifier's or tactic's field, which is a constant of each.
    VEC(Function *) hooks;
    // A roster gives an army's map a column for each member of its enum. These stand for those
    // columns, and are in no record. Each has the map's field as its `whole`, and its `key`.
    VEC(Field *) entries;
    Field *whole;
    const Symbol *key;
    bool decides_readiness; // Setting it is followed by a call of the model's `recheck_readiness`.
    bool is_day;            // A roster holds it as days left.
    bool is_given_by_script, is_read_by_script;
};

typedef struct {
    const char *name;
    Type *type;
    int number;
    bool assigned, used;
    bool tested; // Against `none`.
    Node *declaration;
} Local;

// Each kind names the member of Term's union that it uses, if any, and then its parts.
typedef enum {
    TERM_CONSTANT,  // value
    TERM_NUMBER,    // number
    TERM_TEXT,      // text
    TERM_KNOWN,     // flag, which is settled only when everything has been checked
    TERM_PURPOSE,   // purpose: whether the program is being compiled for it
    TERM_LIST,      // items
    TERM_LOCAL,     // local
    TERM_VARIABLE,  // variable
    TERM_FIELD,     // field: record
    TERM_NEW,       // a value for each field; NULL for a `=>` field that is not given
    TERM_OPERATION, // opcode: one or two operands
    TERM_BUILTIN,   // builtin: arguments
    TERM_COMPARE,   // opcode, which is a branch: two operands
    TERM_CALL,      // function: arguments
    TERM_ROLL,      // the ROLL_ operands
    TERM_REQUEST,   // request: its operands
    TERM_IF,        // condition, then, else
    TERM_SWITCH, // a member's value, then a case for each value from 0; NULL where it cannot arise
    TERM_BLOCK,  // steps; it has the last one's value
    TERM_LET,    // local: value
    TERM_SET_LOCAL,    // local: value
    TERM_SET_VARIABLE, // variable: value
    TERM_SET_FIELD,    // field: record, value
    TERM_WHILE,        // condition, body
    TERM_FOR_RANGE,    // local: first, last, body
    TERM_FOR_EACH,     // local: list, body
    TERM_BREAK,        // loop
    TERM_CONTINUE,     // loop
    TERM_RETURN,       // a value, or nothing
    TERM_FAIL,         // message
    TERM_HALT,
    TERM_SWITCH_TASK, // opcode, which is SUSPEND or RESUME: its operands
} TermKind;

struct Term {
    TermKind kind : 8;
    bool borrowed : 1;     // It reads a list that is not kept, so the list gains no second owner.
    bool declares : 1;     // A SET_VARIABLE that is the variable's declaration.
    bool builds_list : 1;  // A FOR that comes from `[... for ...]`.
    bool ends_in_call : 1; // A BLOCK whose other steps only prepare that call's arguments.
    int count;
    Type *type;
    Span span;
    Term **parts;
    union {
        int64_t value;
        const Fraction *number;
        const char *text;
        const bool *flag;
        PurposeFlag purpose;
        Local *local;
        Symbol *variable;
        Field *field;
        Opcode opcode;
        BuiltinId builtin;
        Request request;
        Function *function;
        Term *loop;
    };
};

// Whether the compiler will know its value, so that it can be used any number of times for nothing.
static inline bool is_constant_term(const Term *term) {
    return term->kind == TERM_CONSTANT || term->kind == TERM_NUMBER || term->kind == TERM_TEXT ||
           term->kind == TERM_KNOWN || term->kind == TERM_PURPOSE;
}

enum {
    EFFECT_ROLLS = 1,
    EFFECT_ASKS = 2,
    EFFECT_CHANGES = 4,
    EFFECT_REPORTS = 8,
    EFFECT_NARRATES = 16,
    EFFECT_FAILS = 32,
    EFFECT_CLASHES = 64,
    EFFECT_READS = 128, // A variable.
    EFFECT_READS_BATTLE = 256,
    // It reaches code of the script's own that can fail, and that only the log uses.
    EFFECT_FAILS_IN_LOG = 512,
    EFFECT_WAITS = 1024, // It does not spread out of a task.
    EFFECT_ACTS = EFFECT_ROLLS | EFFECT_ASKS | EFFECT_CHANGES | EFFECT_REPORTS,
};

typedef enum { UNCHECKED, QUEUED, CHECKING, CHECKED } Progress;

struct Function {
    const char *name;
    int number;
    Span span;
    VEC(Local *) parameters;
    int local_count;
    Type *result;
    Term *body;
    unsigned effects;
    int weight;       // The terms in its body.
    bool runs_unread; // It can be called even when nobody reads the log.
    VEC(Function *) callers;
    bool acts;              // It has one of EFFECT_ACTS, or writes the log. A TERM_KNOWN asks.
    bool stays_out_of_line; // It is never inlined.
    // For check/tasks.c.
    bool is_task, waits;
    Function *work;      // What a task does.
    VEC(Local *) copies; // The locals around a `meanwhile`, which are its parameters.

    // It is checked only when something needs it, by calling `build`, which the other members are
    // for.
    Progress progress;
    Term *(*build)(Checker *checker, Function *function);
    Node *node;
    Symbol *symbol; // Whose result it shares.
    Symbol *owner;  // Whose hook or default it is.
    Field *field;
    int layer, index;
};

// Whether a call of it may be set aside part-way. Any other task is just a call.
static inline bool is_waiting_task(const Function *function) {
    return function->is_task && function->waits;
}

static inline bool has_been_started(const Function *function) {
    return function->progress == CHECKING || function->progress == CHECKED;
}

typedef enum {
    SYMBOL_VARIABLE,
    SYMBOL_PARAM,
    SYMBOL_RULE,
    SYMBOL_TABLE,
    SYMBOL_ACTION,
    SYMBOL_MODIFIER,
    SYMBOL_TACTIC,
    SYMBOL_TYPE,
    SYMBOL_MEMBER,
    SYMBOL_BUILT_IN,
} SymbolKind;

// The kinds that are declared in layers, each of which can replace the last.
static inline bool is_overridable(SymbolKind kind) {
    return kind == SYMBOL_PARAM || kind == SYMBOL_RULE || kind == SYMBOL_TABLE ||
           kind == SYMBOL_ACTION || kind == SYMBOL_MODIFIER || kind == SYMBOL_TACTIC;
}

// A declaration, or one override of it.
typedef struct {
    Node *node;
    Function *body, *condition;
    struct Rows *rows; // A table's, with those beneath it.
} Layer;

typedef struct {
    const char *name;
    Type *type;
    Function *fallback;
} Parameter;

struct Symbol {
    SymbolKind kind;
    const char *name;
    const char *unique_name; // As for a field.
    Type *type; // A variable's, a member's, a rule's result, or the type that it names.
    int number; // A variable's, a member's value, or which built-in.
    VEC(Layer) layers;
    VEC(Parameter) parameters;
    VEC(Function *) hooks;
    Function *entry; // What a call reaches: the last override, inside the hooks.
    Function *row_label, *row_source;
    Progress progress; // Of a variable's starting value, or of a rule's parameters.
    Term *start;
    int order;         // The top-level statement that declares a variable.
    Symbol *hides;     // The library's symbol of the same name.
    Symbol *namesake;  // For an enum's member: an earlier enum's of the same name.
    int uses;          // By the script, other than from itself.
    bool is_duplicate; // It has been refused for that, and one error is enough.
    bool is_late;      // A variable that was declared at the table.
    bool holds_battle; // The variable behind `battle`.
    bool automatic, needs_battle;
    bool in_play; // Something that can run names it.
    bool escapes; // As a value, which could be passed on to `has`.
    bool in_use;  // Some army may hold it, or have it switched off.
};

typedef struct {
    const Loader *loader; // It has the files.
    Rosters *rosters;     // The importer's own. NULL if the script uses none.
    Symbols symbols, variables;
    VEC(Type *) records;
    VEC(Field *) fields;
    VEC(Function *) functions;
    Type *army, *hero, *battle, *modifier, *tactic;
    Type *side, *place; // NULL unless the script uses `campaign`.
    Function *top, *status, *sides;
    Function *recheck_readiness; // See check/sides.c.
    Strings tests;
    Span script_end;     // Its last statement.
    int statement_count; // At the top level of all its files.
    // What a saved roster or an audit needs of the core module.
    Symbol *armies, *heroes, *today, *latest_battle, *enlist;
    Field *army_id, *already_enlisted;
    Symbol *records_made; // Counts those of the types that are keys.
    bool reports;
    bool repeats; // The script has loops, rules or a system of its own, so a run may be long.

    bool makes_other_sides; // Than those that top-level variables are declared as.
    bool makes_armies;      // With `new`, so not all their names are known.
    // Some army or hero is not a top-level variable's, and so has no `identity`.
    bool makes_anonymous;
    // The script writes a number so large that even the library's own sums might overflow.
    bool has_vast_numbers;
} Model;

SlotKind slot_kind(const Type *type);
unsigned term_effects(const Term *term);
// Whether a rule, or a statement, does nothing but write the log, and can be left out if nobody
// reads it.
bool only_narrates(const Function *function);
bool is_skippable_narration(const Term *statement);
static inline Node *symbol_node(const Symbol *symbol) {
    return symbol->layers.count ? symbol->layers.items[0].node : NULL;
}
// An action's first parameter is its hero, which is not written.
static inline int hidden_parameters(const Symbol *symbol) {
    return symbol->kind == SYMBOL_ACTION ? 1 : 0;
}
// The field that a record was first given under this name, even if the script has hidden it; or
// NULL.
static inline Field *original_field(const Type *type, const char *name) {
    Field *field = map_get(&type->names, name);
    return field && field->hides ? field->hides : field;
}
// Whether its starting value is written as a percentage.
bool is_share_field(const Field *field);
const char *symbol_kind_name(SymbolKind kind);
// The label of a member, modifier or tactic.
const char *symbol_label(const Symbol *symbol);
// The last override that gives a modifier this field, or NULL.
Node *modifier_entry(const Symbol *modifier, const char *field);
