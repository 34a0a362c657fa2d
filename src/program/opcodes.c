#include "program/opcodes.h"

// The list names the properties briefly, to keep each opcode on one line.
enum {
    PURE = OP_IS_PURE,
    OPERATOR = OP_IS_OPERATOR,
    ON_INTS = OP_IS_ON_INTS,
    ON_NUMBERS = OP_IS_ON_NUMBERS,
    CAN_FAIL = OP_CAN_FAIL,
    DIVIDES = OP_DIVIDES,
    COMMUTES = OP_COMMUTES,
    LOADS = OP_LOADS,
    STORES = OP_STORES,
    JUMPS = OP_JUMPS,
    BRANCHES = OP_BRANCHES,
    CLOSES_LOOP = OP_CLOSES_LOOP,
    NEVER_FALLS = OP_NEVER_FALLS,
    LEAVES = OP_LEAVES,
    FINAL = OP_IS_FINAL,
};

const OpcodeInfo opcodes[OPCODE_COUNT] = {
#define X(name, operands, properties, constant, field, opposite) \
    {#name, operands, properties, OP_##constant, OP_##field, OP_##opposite},
    OPCODES(X)
#undef X
};

Opcode general_opcode(Opcode op) {
    for (Opcode general = 0; general < OPCODE_COUNT; general++) {
        if (opcodes[general].with_constant == op || opcodes[general].with_field == op)
            return general;
    }
    return op;
}
