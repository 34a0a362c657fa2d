// The one list of opcodes. Their enum, their properties, the disassembler and the VM's dispatch
// table are all derived from it, and nothing depends on its order.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// What the compiler needs to know of an opcode. Some properties include others.
typedef enum {
    // It only gives a result, so it can be worked out early, or left out if that is not used.
    OP_IS_PURE = 1 << 0,
    // `operate` computes it, and the same operands always give the very same result.
    OP_IS_OPERATOR = 1 << 1 | OP_IS_PURE,
    OP_IS_ON_INTS = 1 << 2 | OP_IS_OPERATOR,    // It is arithmetic on two Ints.
    OP_IS_ON_NUMBERS = 1 << 3 | OP_IS_OPERATOR, // It is arithmetic on two Numbers.
    OP_CAN_FAIL = 1 << 4,                       // It is pure, but some operands are an error.
    OP_DIVIDES = 1 << 5,                        // It fails if its second operand is zero.
    OP_COMMUTES = 1 << 6,                       // Its two operands can be swapped.

    OP_LOADS = 1 << 7,  // It reads a field or a global.
    OP_STORES = 1 << 8, // It sets one.

    OP_JUMPS = 1 << 9,                   // It has a label to go to.
    OP_BRANCHES = 1 << 10 | OP_JUMPS,    // It goes there if a comparison holds.
    OP_CLOSES_LOOP = 1 << 11 | OP_JUMPS, // The label is behind it.
    OP_NEVER_FALLS = 1 << 12,            // The next instruction never follows it.
    OP_LEAVES = 1 << 13,                 // It passes control out of the procedure.

    // It is chosen only as the program is emitted, so the optimiser never meets it.
    OP_IS_FINAL = 1 << 14,
} OpcodeProperty;

// The columns:
//
//   name
//   operands    what a, b, c and d are
//                 r register   k constant   w with c, a 64-bit constant   j jump, in bytes
//                 f field      g global     o first of a run of Operands  n count
//                 l layout     b builtin    q request   s SlotKind   p roll site   . unused
//   properties
//   constant    the same, with a constant for its last value
//   field       the same, comparing a record's field with a constant
//   opposite    the branch that is taken just when this one is not
//
// clang-format off
#define OPCODES(X) \
    X(MOVE,                "rr..", 0,                                NONE, NONE, NONE) \
    X(LOAD,                "rw..", FINAL,                            NONE, NONE, NONE) \
    X(GET_GLOBAL,          "rg..", LOADS,                            NONE, NONE, NONE) \
    X(SET_GLOBAL,          "rg..", STORES,                           NONE, NONE, NONE) \
    X(NEW,                 "ronl", 0,                                NONE, NONE, NONE) \
    /* NEED only fails if the record is none. BUMP_FIELD adds to the field. */ \
    X(NEED,                "r...", 0,                                NONE, NONE, NONE) \
    X(GET_FIELD,           "rr.f", LOADS,                            NONE, NONE, NONE) \
    X(SET_FIELD,           "rr.f", STORES,                           SET_FIELD_K, NONE, NONE) \
    X(SET_FIELD_K,         "rk.f", FINAL,                            NONE, NONE, NONE) \
    X(BUMP_FIELD,          "rr.f", FINAL,                            BUMP_FIELD_K, NONE, NONE) \
    X(BUMP_FIELD_K,        "rk.f", FINAL,                            NONE, NONE, NONE) \
    \
    X(ADD,                 "rrr.", ON_INTS | CAN_FAIL | COMMUTES,    ADD_K, NONE, NONE) \
    X(ADD_K,               "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(SUBTRACT,            "rrr.", ON_INTS | CAN_FAIL,               SUBTRACT_K, NONE, NONE) \
    X(SUBTRACT_K,          "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(MULTIPLY,            "rrr.", ON_INTS | CAN_FAIL | COMMUTES,    MULTIPLY_K, NONE, NONE) \
    X(MULTIPLY_K,          "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(DIVIDE,              "rrr.", ON_INTS | CAN_FAIL | DIVIDES,     DIVIDE_K, NONE, NONE) \
    X(DIVIDE_K,            "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(MODULO,              "rrr.", ON_INTS | CAN_FAIL | DIVIDES,     MODULO_K, NONE, NONE) \
    X(MODULO_K,            "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(MINIMUM,             "rrr.", ON_INTS | COMMUTES,               MINIMUM_K, NONE, NONE) \
    X(MINIMUM_K,           "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(MAXIMUM,             "rrr.", ON_INTS | COMMUTES,               MAXIMUM_K, NONE, NONE) \
    X(MAXIMUM_K,           "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(COUNT,               "rr..", OPERATOR,                         NONE, NONE, NONE) \
    X(ITEM,                "rrr.", OPERATOR | CAN_FAIL,              ITEM_K, NONE, NONE) \
    X(ITEM_K,              "rrk.", FINAL,                            NONE, NONE, NONE) \
    X(FLOOR,               "rr..", OPERATOR,                         NONE, NONE, NONE) \
    X(CEIL,                "rr..", OPERATOR,                         NONE, NONE, NONE) \
    X(ROUND,               "rr..", OPERATOR,                         NONE, NONE, NONE) \
    X(NUMBER_COMPARE,      "rrr.", OPERATOR,                         NONE, NONE, NONE) \
    X(TO_NUMBER,           "rr..", OPERATOR,                         NONE, NONE, NONE) \
    /* RATIO makes a Number of two Ints. */ \
    X(RATIO,               "rrr.", OPERATOR | CAN_FAIL | DIVIDES,    NONE, NONE, NONE) \
    X(NUMBER_ADD,          "rrr.", ON_NUMBERS | CAN_FAIL | COMMUTES, NONE, NONE, NONE) \
    X(NUMBER_SUBTRACT,     "rrr.", ON_NUMBERS | CAN_FAIL,            NONE, NONE, NONE) \
    X(NUMBER_MULTIPLY,     "rrr.", ON_NUMBERS | CAN_FAIL | COMMUTES, NONE, NONE, NONE) \
    X(NUMBER_DIVIDE,       "rrr.", ON_NUMBERS | CAN_FAIL | DIVIDES,  NONE, NONE, NONE) \
    /* The constants at LOOKUP's c are the first key, then a result for it and for each of d more. */ \
    X(LOOKUP,              "rr.n", PURE,                             NONE, NONE, NONE) \
    X(APPEND,              "rrrs", PURE,                             NONE, NONE, NONE) \
    /* See program/insert.h. */ \
    X(INSERT,              "rrrk", PURE,                             NONE, NONE, NONE) \
    X(BUILTIN,             "ronb", PURE,                             NONE, NONE, NONE) \
    \
    X(JUMP,                "..j.", JUMPS | NEVER_FALLS,              NONE, NONE, NONE) \
    X(JUMP_EQUAL,          "rrj.", BRANCHES | COMMUTES,              JUMP_EQUAL_K, JUMP_EQUAL_FIELD, JUMP_UNEQUAL) \
    X(JUMP_EQUAL_K,        "rkj.", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_EQUAL_FIELD,    "rkjf", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_UNEQUAL,        "rrj.", BRANCHES | COMMUTES,              JUMP_UNEQUAL_K, JUMP_UNEQUAL_FIELD, JUMP_EQUAL) \
    X(JUMP_UNEQUAL_K,      "rkj.", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_UNEQUAL_FIELD,  "rkjf", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_LESS,           "rrj.", BRANCHES,                         JUMP_LESS_K, JUMP_LESS_FIELD, JUMP_NOT_LESS) \
    X(JUMP_LESS_K,         "rkj.", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_LESS_FIELD,     "rkjf", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_NOT_LESS,       "rrj.", BRANCHES,                         JUMP_NOT_LESS_K, JUMP_NOT_LESS_FIELD, JUMP_LESS) \
    X(JUMP_NOT_LESS_K,     "rkj.", FINAL,                            NONE, NONE, NONE) \
    X(JUMP_NOT_LESS_FIELD, "rkjf", FINAL,                            NONE, NONE, NONE) \
    /* Only these three jump backward. They and CALL are where a run polls its limits and collects its */ \
    /* garbage. NEXT adds one to a and jumps, if a is less than b. */ \
    X(LOOP,                "..j.", CLOSES_LOOP | NEVER_FALLS,        NONE, NONE, NONE) \
    X(NEXT,                "rrj.", CLOSES_LOOP,                      NEXT_K, NONE, NONE) \
    X(NEXT_K,              "rkj.", CLOSES_LOOP | FINAL,              NONE, NONE, NONE) \
    /* The callee's registers start b past the caller's. If d is 1, it starts a task. */ \
    X(CALL,                "rnj.", LEAVES,                           NONE, NONE, NONE) \
    /* Each of these is the whole of a routine: see vm/tasks.c. */ \
    X(SUSPEND,             "....", LEAVES | NEVER_FALLS,             NONE, NONE, NONE) \
    X(RESUME,              "r...", LEAVES | NEVER_FALLS,             NONE, NONE, NONE) \
    X(RETURN,              "r...", LEAVES | NEVER_FALLS,             NONE, NONE, NONE) \
    X(HALT,                "....", LEAVES | NEVER_FALLS,             NONE, NONE, NONE) \
    X(FAIL,                "r...", NEVER_FALLS,                      NONE, NONE, NONE) \
    \
    /* The door to the run's driver. ROLL's d counts the registers that shape the dice, and if there */ \
    /* is one, it is b. */ \
    X(ROLL,                "rrpn", 0,                                NONE, NONE, NONE) \
    X(YIELD,               "ronq", LEAVES,                           NONE, NONE, NONE) \
    /* For exact odds, which must know what became of a roll: see optimize/traces.c. */ \
    X(TRACE,               "rk..", 0,                                NONE, NONE, NONE) \
    X(MERGE,               "....", 0,                                NONE, NONE, NONE) \
    /* This one exists only inside the compiler. */ \
    X(LABEL,               "....", 0,                                NONE, NONE, NONE)

// For speed, the VM also has a handler for each of these leaders with each follower after it. An
// opcode need not be in either list.
#define LEADERS(X) \
    X(MOVE) X(LOAD) X(GET_GLOBAL) X(GET_FIELD) X(SET_FIELD) X(SET_FIELD_K) X(ADD) X(ADD_K) X(SUBTRACT) X(SUBTRACT_K) \
    X(MULTIPLY) X(MINIMUM) X(MAXIMUM_K) X(COUNT) X(ITEM) X(NUMBER_COMPARE) X(LOOKUP) \
    X(JUMP_EQUAL) X(JUMP_EQUAL_K) X(JUMP_EQUAL_FIELD) X(JUMP_UNEQUAL) X(JUMP_UNEQUAL_K) X(JUMP_UNEQUAL_FIELD) \
    X(JUMP_LESS) X(JUMP_LESS_K) X(JUMP_LESS_FIELD) X(JUMP_NOT_LESS) X(JUMP_NOT_LESS_K)
#define FOLLOWERS(X, leader) \
    X(leader, MOVE) X(leader, LOAD) X(leader, GET_FIELD) X(leader, SET_FIELD) X(leader, ADD) X(leader, ADD_K) \
    X(leader, SUBTRACT) X(leader, SUBTRACT_K) X(leader, MAXIMUM_K) X(leader, ITEM) X(leader, BUILTIN) X(leader, ROLL) \
    X(leader, JUMP) X(leader, JUMP_EQUAL_K) X(leader, JUMP_UNEQUAL_K) X(leader, JUMP_UNEQUAL_FIELD) \
    X(leader, JUMP_LESS) X(leader, JUMP_LESS_K) X(leader, JUMP_NOT_LESS) X(leader, JUMP_NOT_LESS_K) \
    X(leader, NEXT) X(leader, CALL) X(leader, RETURN)
// clang-format on

typedef enum {
#define X(name, ...) OP_##name,
    OPCODES(X)
#undef X
        OPCODE_COUNT,
    OP_NONE = OPCODE_COUNT,
} Opcode;

typedef struct {
    const char *name;
    const char *operands;
    unsigned properties;
    Opcode with_constant, with_field, opposite; // Each may be OP_NONE.
} OpcodeInfo;

extern const OpcodeInfo opcodes[OPCODE_COUNT];

static inline bool opcode_has(Opcode op, OpcodeProperty property) {
    return (opcodes[op].properties & property) == property;
}

// The opcode of which this is the form with a constant or a field, or else itself.
Opcode general_opcode(Opcode op);

enum {
    NO_FOLLOWER,
#define X(leader, name) FOLLOWER_##name,
    FOLLOWERS(X, )
#undef X
};

typedef struct {
    // The two bytes together pick the handler that does this instruction and the next.
    union {
        uint16_t handler;
        struct {
            uint8_t op, follower;
        };
    };
    uint16_t d;
    int32_t a, b, c;
} Instruction;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the opcode is the handler's low byte");

// A jump is kept in bytes, which spares the VM a multiplication.
static inline int jump_distance(int from, int to) { return (to - from) * (int)sizeof(Instruction); }
static inline int jump_target(const Instruction *jump, int pc) {
    return pc + jump->c / (int)sizeof(Instruction);
}
