// The syntax tree: a script as it was written.
#pragma once

#include "base/fraction.h"
#include "base/source.h"

// Each kind lists the members that it uses. Those in brackets may be absent.
typedef enum {
    NODE_INT,           // number
    NODE_NUMBER,        // number
    NODE_BOOL,          // number
    NODE_NONE,          //
    NODE_TEXT,          // name holds the text
    NODE_INTERPOLATION, // items
    NODE_NAME,          // name
    NODE_LIST,          // items
    NODE_MAP,           // items: a NODE_PAIR for each
    NODE_PAIR,          // subject `:` value
    // value, which is a NODE_PAIR for a map; items: a NODE_FOR for each `for`; [`by` other]
    NODE_COMPREHENSION,
    NODE_UNARY,       // op value
    NODE_BINARY,      // subject op value; a range that is a key or a slice may lack an end
    NODE_CONDITIONAL, // condition value other
    NODE_CALL,        // [subject.] name [items]; a field is read with this too
    NODE_INDEX,       // subject value
    NODE_DICE,        // [subject] d value, dice_style, [condition] kept, [label], [other] the army
    // name of the type, [label], [subject] that it is like, items; for a roster's row, a note in
    // documentation
    NODE_NEW,
    NODE_ENTRY,   // name `:` value, in braces or as a named argument
    NODE_TYPE,    // name; or a list of type; or a map from subject to type
    NODE_SLOT,    // a parameter or field: name [type] [value] is_worked_out is_stock
    NODE_MEMBER,  // name [label]
    NODE_ROW,     // items: a NODE_LIST of what stands between each two colons
    NODE_ELSE,    //
    NODE_ENTRIES, // items
    // one item of a `has` or `drops`: a modifier (subject) or a one-off (label [value]), and
    // [other] its duration
    NODE_HOLDING,
    NODE_CELL,     // name holds a roster cell's text, and label its column's heading
    NODE_DURATION, // value and name of the unit; neither for `forever`

    NODE_BLOCK,      // items
    NODE_BROKEN,     // stands in for a syntax error
    NODE_EXPRESSION, // value
    NODE_LET,        // name [type] value makes_record
    NODE_ASSIGN,     // subject op value
    NODE_IF,         // condition value [other]
    NODE_FOR,        // [label `,`] name `in` subject, and value or, in a list, [`if` condition]
    NODE_WHILE,      // condition value
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,    // [value]
    NODE_BATTLE,    // label, subject attacks other, [value]
    NODE_PHASES,    // [condition] the most, value
    NODE_HAS,       // subject items
    NODE_DROPS,     // subject items
    NODE_USES,      // subject value
    NODE_DOES,      // subject name items
    NODE_SAY,       // value [`to` other]
    NODE_REPORT,    // label value
    NODE_EXPECT,    // value
    NODE_WAIT,      // value, a duration
    NODE_MEANWHILE, // [label] value

    // Declarations, which stand only at the top level.
    NODE_USE,      // name, or label; [items] choose a roster's columns
    NODE_TEST,     // label value
    NODE_PARAM,    // name [type] value
    NODE_RULE,     // name [items] [type] [value] is_fixed is_narration is_order
    NODE_TABLE,    // name [items] [type], other holds the rows
    NODE_ACTION,   // name [items] [label] [value]
    NODE_MODIFIER, // name [label] [value] [condition] items
    NODE_TACTIC,   // name [label] [value]
    NODE_RECORD,   // name items
    NODE_EXTEND,   // name items
    NODE_ENUM,     // name items
    NODE_HOOK,     // is_after; name, or type.name; value
} NodeKind;

typedef enum {
    OPERATOR_NONE,
    OPERATOR_OR,
    OPERATOR_AND,
    OPERATOR_NOT,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
    OPERATOR_IN,
    OPERATOR_HAS,
    OPERATOR_RANGE,
    OPERATOR_PLUS,
    OPERATOR_MINUS,
    OPERATOR_TIMES,
    OPERATOR_OVER,
    OPERATOR_FLOOR_OVER,
    OPERATOR_MOD,
    OPERATOR_POWER,
} Operator;

static inline bool is_ordering(Operator op) {
    return op == OPERATOR_LESS || op == OPERATOR_AT_MOST || op == OPERATOR_GREATER ||
           op == OPERATOR_AT_LEAST;
}
static inline bool is_comparison(Operator op) {
    return op == OPERATOR_EQUAL || op == OPERATOR_UNEQUAL || is_ordering(op);
}

typedef struct Node Node;
struct Node {
    NodeKind kind : 8;
    Operator op : 8;
    bool overrides : 1;
    bool automatic : 1;
    bool is_fixed : 1;      // A rule that cannot be overridden.
    bool is_narration : 1;  // A rule that only writes the log.
    bool is_order : 1;      // A rule that a player's file of orders can call.
    bool is_after : 1;      // A hook that is `after`, and not `before`.
    bool is_worked_out : 1; // A field that is declared with `=>`.
    bool is_stock : 1;      // A field that an army carries.
    bool makes_record : 1;  // A `let` that was written as `army` or `hero`.
    bool deferred : 1;      // Only its name is known, until parse_deferred.
    bool bracketed : 1;     // It has round brackets after its name, even if they are empty.
    int name_start;
    Span span;
    const char *name;
    union {
        Fraction number;
        int64_t dice_style; // As in rules/dice.h.
        struct {
            const char *documentation;
            int name_end;
        };
    };
    Node *subject, *value, *condition, *other, *label, *type, *items;
    Node *next;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): `node` is being declared
#define EACH_NODE(node, first) for (Node *node = (first); node; node = node->next)

static inline Span name_span(const Node *node) {
    return (Span){node->span.source, node->name_start, node->name_end};
}

// The kinds come in three runs, and these are all that depend on their order.
static inline bool is_expression(const Node *node) { return node->kind < NODE_BLOCK; }
static inline bool is_declaration(const Node *node) { return node->kind >= NODE_USE; }

static inline bool is_literal(const Node *node) {
    return node->kind == NODE_INT || node->kind == NODE_NUMBER || node->kind == NODE_BOOL ||
           node->kind == NODE_NONE || node->kind == NODE_TEXT;
}
static inline bool is_range(const Node *node) {
    return node->kind == NODE_BINARY && node->op == OPERATOR_RANGE;
}
static inline const char *hook_word(const Node *hook) {
    return hook->is_after ? "after" : "before";
}

Node *node_new(Arena *arena, Node node);
int node_count(const Node *first);
bool nodes_broken(const Node *first);
// The first node more than `depth` levels down, if there is one.
const Node *node_below(const Node *node, int depth);
