#include "odds/worlds/fold_shape.h"

enum { NO_REGISTER = -1 };

// ---- What an instruction does with registers ----

static int register_set_by(const Instruction *instruction) {
    Opcode op = general_opcode(instruction->op);
    bool gives_result = opcode_has(op, OP_IS_PURE) || opcode_has(op, OP_LOADS) || op == OP_MOVE ||
                        op == OP_LOAD || op == OP_NEW || op == OP_ROLL || op == OP_CALL ||
                        op == OP_YIELD;
    return gives_result || op == OP_NEXT ? instruction->a : NO_REGISTER;
}

static int reads_among(const Program *program, int first, int count, int reg) {
    int reads = 0;
    for (int i = first; i < first + count; i++)
        reads += program->operands.items[i].mask && program->operands.items[i].reg == reg;
    return reads;
}

// How many of its operands, or its result, are that register.
static int mentions(const Program *program, const Instruction *instruction, int reg) {
    const char *format = opcodes[instruction->op].operands;
    if (instruction->op == OP_TRACE) return 0;
    int count = format[0] == 'r' && instruction->a == reg;
    if (instruction->op == OP_ROLL)
        return count + reads_among(program, program->rolls.items[instruction->c].operands,
                                   ROLL_OPERANDS, reg);
    if (format[1] == 'o') return count + reads_among(program, instruction->b, instruction->c, reg);
    return count + (format[1] == 'r' && instruction->b == reg) +
           (format[2] == 'r' && instruction->c == reg);
}

static bool is_live(const Program *program, int pc, int reg) {
    return find_live(program, pc, reg) != NULL;
}

// ---- The loop ----

// Gives the NEXT that counts through the ITEM's list, or 0 if the ITEM is not the first thing in
// such a loop.
static int find_end(const Program *program, int pc) {
    const Instruction *code = program->code.items;
    int end = pc;
    while (end < program->code.count &&
           !(opcode_has(code[end].op, OP_CLOSES_LOOP) && jump_target(&code[end], end) <= pc))
        end++;
    if (end == program->code.count || code[end].op == OP_LOOP || code[end].a != code[pc].c)
        return 0;
    for (int at = jump_target(&code[end], end); at < pc; at++) {
        if (code[at].op != OP_TRACE) return 0;
    }
    return end;
}

// How the instruction adds to the register, as in `hits += n`; or OP_NONE if it does anything else
// with it.
static Opcode way_of_adding(const Program *program, const Instruction *instruction, int reg) {
    Opcode op = general_opcode(instruction->op);
    if (register_set_by(instruction) != reg || mentions(program, instruction, reg) != 2)
        return OP_NONE;
    if (op == OP_ADD || op == OP_MAXIMUM || op == OP_MINIMUM) return op;
    if (instruction->b != reg) return OP_NONE;
    if (op == OP_SUBTRACT) return OP_ADD;
    return adds_number_to_list(op, instruction->d) ? OP_APPEND : OP_NONE;
}

static bool add_total(const Program *program, int pc, FoldShape *shape, int reg) {
    for (int i = 0; i < shape->total_count; i++) {
        if (shape->totals[i].reg == reg) return true;
    }
    Opcode way = OP_NONE;
    for (int at = pc; at <= shape->end; at++) {
        const Instruction *instruction = &program->code.items[at];
        if (!mentions(program, instruction, reg)) continue;
        Opcode own = way_of_adding(program, instruction, reg);
        if (own == OP_NONE || (way != OP_NONE && own != way)) return false;
        way = own;
    }
    if (shape->total_count == MOST_TOTALS) return false;
    shape->totals[shape->total_count++] = (Total){reg, way};
    return true;
}

bool find_fold_shape(const Program *program, int pc, FoldShape *shape) {
    const Instruction *code = program->code.items;
    *shape = (FoldShape){.end = find_end(program, pc)};
    int counter = code[pc].c;
    if (!shape->end || is_live(program, shape->end + 1, counter)) return false;
    for (int at = pc; at < shape->end; at++) {
        if (at > pc && mentions(program, &code[at], counter)) return false;
        int reg = register_set_by(&code[at]);
        bool is_handed_on = is_live(program, pc, reg) || is_live(program, shape->end + 1, reg);
        if (is_handed_on && !add_total(program, pc, shape, reg)) return false;
    }
    return true;
}
