// What the checker's files share.
//
// Checking is on demand: asking for the type of a rule, variable or field checks it there and then, so declarations
// may stand in any order, and whatever a script never reaches in the standard modules is never checked at all.
#pragma once

#include "builtins/builtins.h"
#include "check/check.h"

typedef struct Loop {
    Term *term;
    struct Loop *outer;
    bool phases, in_battle, left;
} Loop;

// Where the checker is, within one function.
typedef struct {
    Function *function;
    VEC(Local *) locals;
    int block_start;
    Loop *loop;
    Terms returns;
    int order; // The top-level statement, or -1 inside a rule.
    bool in_battle, in_test, may_return, broken;
    bool house_rule;      // In a hook or an override.
    bool fought_out;      // In a battle's body, after a statement that has fought it to its end.
    Function *previous;   // What `previous` calls.
    Field *previous_cell; // In a table's cell, the column that a bare `previous` means.
} Scope;

typedef enum {
    MUST_BE_STILL,     // It may not roll, ask, report or change anything.
    MUST_ONLY_NARRATE, // The same, for the body of a narration rule.
    MUST_BE_CONSTANT,  // Nor may it read a variable.
    MUST_CLASH,        // It must be able to reach a `clash`.
} Demand;

// Something about a term's effects that can be checked only once every rule's are known.
typedef struct {
    Demand demand;
    Term *term;
    const char *what; // What the term is, for the message. For MUST_CLASH, the whole message.
    Span span;
} Obligation;

typedef enum {
    DISPATCH_VALUE,
    DISPATCH_CONDITION,
    DISPATCH_TACTIC,
    DISPATCH_LIST,
    DISPATCH_RULING,
    DISPATCH_COUNT
} Dispatch;

struct Checker {
    Model model;
    Arena *arena;
    const FrayHost *host;
    Problems *problems;
    Loader *loader;
    const Importer *importer;

    bool hopeless;           // Whatever is found from now on would only follow from an earlier error.
    bool names_unsure;       // Some declarations were lost to errors.
    VEC(Span) missing_names; // Perhaps for want of a `use`.

    Map script_names, library_names, private_names, script_members, library_members;
    Map declared; // The type or variable that each top-level node declares.
    Map placed;   // The units whose statements have been put in order.
    Type basic[TYPE_TACTIC + 1];
    Symbol *day;

    Scope *scope;
    Span here; // Given to each new term.
    int depth;
    Nodes statements; // The top level of every file, in the order in which it runs.
    VEC(Function *) queue, rulings, dispatchers;
    int dispatch_extent; // How much was in play when the dispatchers were built.
    Function *dispatches[DISPATCH_COUNT];
    Map entry_functions;
    VEC(Obligation) obligations;
    Node *first_battle;
    bool has_system;
    bool gives_any_modifier, gives_one_offs, lastings[LASTS_DAYS + 1];
};

#define BASIC(checker, kind) (&(checker)->basic[TYPE_##kind])
// Expands to a count and an array.
#define PARTS(...) (int)(sizeof((Term *[]){NULL, __VA_ARGS__}) / sizeof(Term *)) - 1, (Term *[]){NULL, __VA_ARGS__} + 1

// ---- terms.c: building terms ----

// Notes an error, whose second line is its fix, and gives a term that stands in for the faulty one.
PRINTF(3) Term *refuse(Checker *checker, Span span, const char *format, ...);
Term *error_term(Checker *checker);
static inline bool is_error(const Term *term) { return term->type->kind == TYPE_ERROR; }
const char *excerpt(Checker *checker, const Node *node);

Term *term_new(Checker *checker, TermKind kind, Type *type, int count, Term *const *parts);
Term *constant(Checker *checker, Type *type, int64_t value);
Term *integer(Checker *checker, int64_t value);
Term *truth(Checker *checker, bool value);
Term *fraction_term(Checker *checker, Fraction value);
Term *text_term(Checker *checker, const char *text);
Term *known(Checker *checker, const bool *flag);
Term *for_purpose(Checker *checker, PurposeFlag purpose);
Term *nothing(Checker *checker);
Term *operation(Checker *checker, Opcode op, Type *type, Term *a, Term *b);
Term *builtin(Checker *checker, BuiltinId id, Type *type, int count, Term *const *arguments);
Term *compare(Checker *checker, Opcode jump, Term *a, Term *b);
Term *choice(Checker *checker, Term *condition, Term *then, Term *otherwise);
Term *when(Checker *checker, Term *condition, Term *then);
Term *negation(Checker *checker, Term *condition);
Term *both(Checker *checker, Term *a, Term *b);
Term *failure(Checker *checker, Term *message);
Term *joined(Checker *checker, int count, Term *const *texts);
Term *request(Checker *checker, Request kind, Type *type, int count, Term *const *operands);
Term *narration(Checker *checker, FrayEventKind kind, Term *text, const char *source);
Term *borrowed(Checker *checker, Term *term);
Term *item_at(Checker *checker, Term *list, Term *index);
Term *count_of(Checker *checker, Term *list);

Local *local_new(Checker *checker, const char *name, Type *type);
Term *read_local(Checker *checker, Local *local);
Term *local_term(Checker *checker, TermKind kind, Local *local, int count, Term *const *parts);
void add_step(Checker *checker, Terms *steps, Term *step);
// Works the value out now, as a step, and gives a term that reads it.
Term *keep(Checker *checker, Terms *steps, Term *value);
// The steps, then `last`, which gives the value.
Term *sequence(Checker *checker, Terms *steps, Term *last);
// A list that starts empty, and the step that adds to it.
Local *list_local(Checker *checker, Terms *steps, Type *item);
Term *append_to(Checker *checker, Local *list, Term *item);
Term *map_list(Checker *checker, Term *list, Term *(*convert)(Checker *, Term *, Type *), Type *item);

// ---- types.c ----

Type *list_of(Checker *checker, Type *item);
Type *resolve_type(Checker *checker, Node *node);
static inline bool is_numeric(const Type *type) { return type->kind == TYPE_INT || type->kind == TYPE_NUMBER; }
static inline bool is_nullable(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_MODIFIER || type->kind == TYPE_TACTIC;
}
bool is_ordered(const Type *type);
// "a whole number"
const char *describe_type(Checker *checker, const Type *type);
bool fits_type(const Type *from, const Type *to);
// The type that both fit, or NULL.
Type *common_type(Checker *checker, Type *a, Type *b);
Term *coerce(Checker *checker, Term *term, Type *type);
// The term's type, if something can be declared with it.
Type *storable_type(Checker *checker, Term *term, const char *example);
Term *as_text(Checker *checker, Term *term);
Term *member_text(Checker *checker, Term *member, bool labels);

// ---- load.c, declare.c, names.c ----

void declare_everything(Checker *checker);
// Stacks each override and setting on what it replaces, and hangs each hook.
void apply_overrides(Checker *checker);
// Lists the top-level statements of every file, in the order in which they run.
void order_statements(Checker *checker);
Symbol *declare(Checker *checker, SymbolKind kind, Node *node);
Symbol *declare_built_in(Checker *checker, SymbolKind kind, const char *name);
void refuse_second_declaration(Checker *checker, const Symbol *symbol, const Symbol *first);
// The type after `new` or `extend`, or NULL.
Type *record_named(Checker *checker, Node *node);
// Whether a param or a field is plainly one of text, which can be known before anything has been checked.
bool declares_text(const Node *node);
Field *declare_field(Checker *checker, Type *owner, Node *node);

// The key under which a name written in this file is kept.
const char *name_key(Checker *checker, const char *name, const Source *source);
typedef unsigned SymbolKinds;
#define KIND(kind) (1U << SYMBOL_##kind)
static inline SymbolKinds kind_set(SymbolKind kind) { return 1U << kind; }
#define ANY_KIND (~0U)
#define CALLABLE (KIND(RULE) | KIND(TABLE) | KIND(BUILT_IN))
Symbol *find_symbol(Checker *checker, const char *name, const Source *source, SymbolKinds kinds);
Symbol *find_member(Checker *checker, Type *type, const Node *name);
void note_use(Checker *checker, Symbol *symbol, Span place);
Symbol *core_symbol(Checker *checker, const char *name);
Field *find_field(Checker *checker, Type *type, const char *name, const Source *source);
Field *core_field(Checker *checker, Type *type, const char *name);
Local *find_local(Checker *checker, const char *name);
Local *declare_local(Checker *checker, Node *node, Type *type);
// Adds a name that the language supplies, such as `us`.
Local *supply_local(Checker *checker, const char *name, Type *type);
// What a name that is no local stands for, or NULL.
Symbol *resolve_name(Checker *checker, const Node *node, Type *hint);
Term *read_variable(Checker *checker, Symbol *variable, Node *node);
Term *check_name(Checker *checker, Node *node, Type *hint);
Term *unknown_name(Checker *checker, Node *node, const char *what, SymbolKinds kinds, const Type *hint);
Term *unknown_field(Checker *checker, Node *node, Type *owner, bool setting);
Term *refuse_setting_rule(Checker *checker, Node *node, Symbol *rule);
const char *show_declaration(Checker *checker, const Node *node);
// The house-rule file to name beside something from this source, or "".
const char *provenance(Checker *checker, const Source *source);

// ---- functions.c ----

typedef Term *Builder(Checker *checker, Function *function);
Function *function_new(Checker *checker, const char *name, Node *node, Builder *build);
void require(Checker *checker, Function *function);
void check_function(Checker *checker, Function *function);
Type *result_type(Checker *checker, Function *function);
Term *call_function(Checker *checker, Function *function, int count, Term *const *arguments);
Term *call_core(Checker *checker, const char *name, int count, Term *const *arguments);
Term *pass_on(Checker *checker, Function *function);
Local *add_parameter(Checker *checker, const char *name, Type *type);
void add_parameters(Checker *checker, Symbol *symbol, int layer);
void oblige(Checker *checker, Demand demand, Term *term, const char *what);
Term *check_or_infer(Checker *checker, Function *function, Node *value, const char *example);

void check_parameters(Checker *checker, Symbol *symbol);
// A layer that does not restate one of these keeps the one beneath it.
Function *layer_body(Checker *checker, Symbol *symbol, int layer);
Function *layer_condition(Checker *checker, Symbol *symbol, int layer);
Function *entry_of(Checker *checker, Symbol *symbol);
Function *hook_new(Checker *checker, Node *node, Symbol *symbol, Field *field);
Term *variable_start(Checker *checker, Symbol *variable);

// ---- expressions and statements ----

// The hint is the type that is wanted, if one is, and says which enum a bare name belongs to.
Term *check_expression(Checker *checker, Node *node, Type *hint);
// The same, but it must have a value.
Term *check_value(Checker *checker, Node *node, Type *hint);
Term *check_as(Checker *checker, Node *node, Type *type);
bool too_deep(Checker *checker, Span span);
// The ROLL_ARMY operand for an army, or for none.
Term *roll_owner(Checker *checker, Term *army);
Term *check_dice(Checker *checker, Node *node);
// A loop over a list or a range. Its variable is in scope until finish_loop is given the body.
Term *begin_loop(Checker *checker, Node *node);
Term *finish_loop(Checker *checker, Term *loop, Term *body);

Term *check_unary(Checker *checker, Node *node, Type *hint);
Term *check_binary(Checker *checker, Node *node, Type *hint);
void check_operands(Checker *checker, Node *node, Term **left, Term **right);
Term *arithmetic(Checker *checker, Operator op, Term *left, Term *right);
Term *comparison(Checker *checker, Operator op, Term *left, Term *right);
Type *right_hint(Checker *checker, Operator op, const Node *right, Type *left);

Term *check_call(Checker *checker, Node *node, Type *hint);
// `receiver` is the checked subject of a dot call, or NULL.
Term *call_symbol(Checker *checker, Symbol *symbol, Node *node, Term *receiver, Type *hint);
bool is_previous(Checker *checker, const Node *node);
Term *call_previous(Checker *checker, Node *node, bool whole);
// The label or the source of the row that a lookup hits, or NULL if the node is no lookup.
Term *call_on_row(Checker *checker, Node *lookup, bool source);
void declare_built_ins(Checker *checker);
Term *call_built_in(Checker *checker, Symbol *symbol, Node *node, Term *receiver, Type *hint);

Type *field_type(Checker *checker, Field *field);
Function *field_initial(Checker *checker, Field *field);
Term *stored_field(Checker *checker, Term *record, Field *field);
Term *read_field(Checker *checker, Term *record, Field *field);
Term *write_field(Checker *checker, Term *record, Field *field, Term *value);
// In these, `values` has a term, or NULL, for each field. This is NULL if the entry is at fault.
Field *entry_field(Checker *checker, Type *type, Node *entry, Term *const *values);
// The first field that has neither a value nor a default, or NULL.
Field *missing_field(const Type *type, Term *const *values);
Term *construct(Checker *checker, Type *type, Term **values);
// Adds a new army or hero to the list of them.
Term *register_record(Checker *checker, Term *record);
Term *check_new(Checker *checker, Node *node, const char *identifier);
// The text that tells a record, modifier or tactic from others with its label. The value, which is read more than
// once, is not `none`.
Term *identity_of(Checker *checker, Term *value);
Term *copy_record(Checker *checker, Term *record);

Term *check_statement(Checker *checker, Node *node);
Term *check_block(Checker *checker, Node *node);
Term *check_starting_value(Checker *checker, Node *node);
Term *check_assignment(Checker *checker, Node *node);
Term *check_report(Checker *checker, Term *label, Term *value);
Term *check_loop_body(Checker *checker, Term *term, Node *body, bool phases);
Term *leave_loop(Checker *checker, TermKind kind, Loop *loop);

Term *check_battle(Checker *checker, Node *node);
Term *check_phases(Checker *checker, Node *node);
// Notes that the battle is over, if this statement of a block has just fought it to its end. NULL if it has not.
Term *note_fought_out(Checker *checker, const Node *statement);
Term *stop_if_battle_over(Checker *checker);
Term *check_has_or_drops(Checker *checker, Node *node);
Term *give_all(Checker *checker, Term *army, Node *holdings, bool gives);
Term *check_has(Checker *checker, Node *node);
Term *check_uses(Checker *checker, Node *node);
Term *check_does(Checker *checker, Node *node);
Term *check_wait(Checker *checker, Node *node);

// ---- modifiers.c, tables.c, roster.c, cells.c, effects.c ----

// A modifier's or tactic's constant. It `escapes` if it is used as a value.
Term *mention(Checker *checker, Symbol *member, bool escapes);
Function *dispatch(Checker *checker, Dispatch kind);
Function *field_reader(Checker *checker, Field *field);
void check_modifier_entries(Checker *checker, Symbol *modifier);
// Brings the dispatchers up to date with the modifiers and tactics now in play. False if they already were.
bool rebuild_dispatchers(Checker *checker);
void settle_modifiers(Checker *checker);

Builder build_table;
Function *table_row_function(Checker *checker, Symbol *table, bool source);

// The field that a common synonym such as `men` stands for, or NULL.
const char *army_field_meant_by(Checker *checker, const char *name);

void settle_effects(Checker *checker);
