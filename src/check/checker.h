// The checker's state, which all its files share. Each declares its own functions in its own
// header.
//
// Checking is on demand: asking for the type of a rule, variable or field checks it there and then,
// so declarations may stand in any order, and whatever a script never reaches in the standard
// modules is never checked at all.
#pragma once

#include "builtins/builtins.h"
#include "check/rulings.h"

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
    bool house_rule;    // In a hook or an override.
    bool fought_out;    // In a battle's body, after a statement that has fought it to its end.
    Function *previous; // What `previous` calls.
    // In one pass of `for field in _stock`, that name and the field that it stands for.
    const char *field_alias;
    Field *aliased_field;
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

    // These keep one mistake from becoming many messages.
    bool hopeless;     // Whatever is found from now on would only follow from an earlier error.
    bool names_unsure; // Some declarations were lost to errors.
    VEC(Span) missing_names; // Perhaps for want of a `use`.

    // What has been declared.
    Map script_names, library_names;
    Map private_names;                   // By name_key.
    Map script_members, library_members; // Of enums.
    Map declared;                        // The type or variable that each top-level node declares.
    Type basic[TYPE_TACTIC + 1];
    Map map_types; // By their keys' and values' types.
    Symbol *day;
    const Source *campaign; // One of that module's files, if the script uses it.
    Nodes statements;       // The top level of every file, in the order in which it runs.
    Map placed;             // The units whose statements are among those.

    // Where the checker is.
    Scope *scope;
    Authority authority; // Of the ruling that is being checked.
    Span here;           // Given to each new term.
    int depth;

    // What is still to do.
    VEC(Function *) queue;
    VEC(Obligation) obligations;

    // For modifiers.c.
    VEC(Function *) dispatchers;
    VEC(Function *) rulings;
    Function *dispatches[DISPATCH_COUNT];
    Map entry_functions; // By the node of a modifier's entry.
    int dispatch_extent; // How much was in play when the dispatchers were last built.

    // For sides.c.
    bool has_sides;          // A battle of the script's may have several armies on a side.
    bool system_knows_sides; // Its rule system would leave none of them out.
    bool watches_readiness;
    VEC(Function *) awaiting_sides; // Those that were checked as if no battle had sides.

    // What the script does anywhere. The core module asks, so as to leave out what no script needs.
    Node *first_battle;
    bool has_system;
    bool tasks_wait;
    bool holds_anything; // It has a `has` or a `drops`.
    bool gives_one_offs;
    bool gives_any_modifier;       // It gives one that is not known until it runs.
    bool lastings[LASTS_DAYS + 1]; // It gives one for such a length of time.
};

#define BASIC(checker, kind) (&(checker)->basic[TYPE_##kind])
// Expands to a count and an array.
#define PARTS(...)                                                     \
    (int)(sizeof((Term *[]){NULL, __VA_ARGS__}) / sizeof(Term *)) - 1, \
        (Term *[]){NULL, __VA_ARGS__} + 1

// Checks a function when it is first needed, and gives its body.
typedef Term *BodyBuilder(Checker *checker, Function *function);
