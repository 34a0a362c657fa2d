// The one list of opcodes, from which their enum, the disassembler and the VM's dispatch table are all derived.
#pragma once

#include <stdint.h>

// The format says what the operands a, b, c and d are:
//   r  register    k  constant       w  with c, a 64-bit constant   j  jump, in bytes
//   f  field       g  global         o  first of a run of Operands   n  count     .  unused
//   l  layout      b  builtin        q  request                      s  SlotKind  p  roll site
// An opcode ending in _K comes straight after its twin, with a constant for its last value.
// clang-format off
#define OPCODES(X) \
    X(MOVE, "rr..") \
    X(LOAD, "rw..") \
    X(GET_GLOBAL, "rg..") \
    X(SET_GLOBAL, "rg..") \
    X(NEW, "ronl") \
    X(NEED, "r...") /* Fails if the record is none. */ \
    X(GET_FIELD, "rr.f") \
    X(SET_FIELD, "rr.f") X(SET_FIELD_K, "rk.f") \
    X(BUMP_FIELD, "rr.f") X(BUMP_FIELD_K, "rk.f") /* Adds to the field. */ \
    \
    X(ADD, "rrr.") X(ADD_K, "rrk.") \
    X(SUBTRACT, "rrr.") X(SUBTRACT_K, "rrk.") \
    X(MULTIPLY, "rrr.") X(MULTIPLY_K, "rrk.") \
    X(DIVIDE, "rrr.") X(DIVIDE_K, "rrk.") \
    X(MODULO, "rrr.") X(MODULO_K, "rrk.") \
    X(MINIMUM, "rrr.") X(MINIMUM_K, "rrk.") \
    X(MAXIMUM, "rrr.") X(MAXIMUM_K, "rrk.") \
    X(COUNT, "rr..") \
    X(ITEM, "rrr.") X(ITEM_K, "rrk.") \
    X(FLOOR, "rr..") \
    X(CEIL, "rr..") \
    X(ROUND, "rr..") \
    X(NUMBER_COMPARE, "rrr.") \
    X(TO_NUMBER, "rr..") \
    X(RATIO, "rrr.") /* Two Ints make a Number. */ \
    X(NUMBER_ADD, "rrr.") \
    X(NUMBER_SUBTRACT, "rrr.") \
    X(NUMBER_MULTIPLY, "rrr.") \
    X(NUMBER_DIVIDE, "rrr.") \
    X(LOOKUP, "rr.n") /* The constants at c are the first key, then a result for it and for each of d more. */ \
    X(APPEND, "rrrs") \
    X(BUILTIN, "ronb") \
    \
    X(JUMP, "..j.") \
    X(JUMP_EQUAL, "rrj.") X(JUMP_EQUAL_K, "rkj.") X(JUMP_EQUAL_FIELD, "rkjf") \
    X(JUMP_UNEQUAL, "rrj.") X(JUMP_UNEQUAL_K, "rkj.") X(JUMP_UNEQUAL_FIELD, "rkjf") \
    X(JUMP_LESS, "rrj.") X(JUMP_LESS_K, "rkj.") X(JUMP_LESS_FIELD, "rkjf") \
    X(JUMP_NOT_LESS, "rrj.") X(JUMP_NOT_LESS_K, "rkj.") X(JUMP_NOT_LESS_FIELD, "rkjf") \
    /* Only these three jump backward. They and CALL are where a run polls its limits and collects its garbage. */ \
    X(LOOP, "..j.") \
    X(NEXT, "rrj.") X(NEXT_K, "rkj.") /* If a is less than b, adds one to it and jumps. */ \
    X(CALL, "rnj.") /* The callee's registers start b past the caller's. */ \
    X(RETURN, "r...") \
    X(HALT, "....") \
    X(FAIL, "r...") \
    \
    /* The door: these pause the run and hand it to its driver. */ \
    X(ROLL, "rrpn") /* d counts the registers that shape the dice. If there is one, it is b. */ \
    X(YIELD, "ronq") \
    /* For exact odds, which must know what became of a roll: see optimize/traces.c. */ \
    X(WITNESS, "rk..") \
    X(MERGE, "....") \
    \
    X(LABEL, "....") /* Only inside the compiler. */

// The VM has a handler for each leader with each follower after it.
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
#define X(name, format) OP_##name,
    OPCODES(X)
#undef X
} Opcode;

enum {
    NO_FOLLOWER,
#define X(leader, name) FOLLOWER_##name,
    FOLLOWERS(X, )
#undef X
};

typedef struct {
    union {
        uint16_t handler;
        struct {
            uint8_t op, follower;
        };
    };
    uint16_t d;
    int32_t a, b, c;
} Instruction;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the opcode is the low byte of the handler");
