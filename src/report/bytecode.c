// The disassembler, driven by each opcode's format.
#include "builtins/builtins.h"
#include "report/writers.h"

#include <inttypes.h>

static void add_operands(Buffer *text, const Program *program, int first, int count) {
    buffer_add(text, "(");
    for (int i = 0; i < count; i++) {
        const Operand *operand = &program->operands.items[first + i];
        if (i > 0) buffer_add(text, ", ");
        if (operand->mask)
            buffer_format(text, "r%d", operand->reg);
        else
            buffer_integer(text, operand->constant);
    }
    buffer_add(text, ")");
}

static const char *routine_at(const Program *program, int pc) {
    int low = 0;
    int high = program->routines.count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (program->routines.items[middle].entry <= pc)
            low = middle;
        else
            high = middle - 1;
    }
    return program->routines.items[low].name;
}

static void add_operand(Buffer *text, const Program *program, int pc, char format, int value) {
    static const char *const requests[] = {
        [REQUEST_EVENT] = "event",   [REQUEST_REPORT] = "report", [REQUEST_ASK] = "ask",
        [REQUEST_RULING] = "ruling", [REQUEST_VIEWER] = "viewer", [REQUEST_ROLLS] = "rolls",
        [REQUEST_TEST] = "test",     [REQUEST_ROSTER] = "roster", [REQUEST_STATEMENT] = "statement",
    };
    const Instruction *instruction = &program->code.items[pc];
    int target = pc + value / (int)sizeof *instruction;
    switch (format) {
    case 'r':
        // Registers below 0 hold constants.
        if (value >= 0)
            buffer_format(text, "r%d", value);
        else
            buffer_integer(text, program->preloaded.items[-1 - value]);
        break;
    case 'w': buffer_integer(text, slot_pair(instruction->c, value)); break;
    case 'j':
        buffer_format(text, "-> %d %s", target,
                      instruction->op == OP_CALL ? routine_at(program, target) : "");
        break;
    case 'f':
        buffer_format(text, ".%s", program->sites.items[program->places.items[pc].site].field);
        break;
    case 'g':
        buffer_add(text, program->globals.items[value - program->constants.count].name);
        break;
    case 'o': add_operands(text, program, value, instruction->c); break;
    case 'p': add_operands(text, program, program->rolls.items[value].operands, ROLL_LABEL); break;
    case 'b': buffer_add(text, builtins[value].id); break;
    case 'q': buffer_add(text, requests[value]); break;
    case 'k': buffer_integer(text, value); break;
    default: return;
    }
    buffer_add(text, " ");
}

static void add_trace(Buffer *text, const Instruction *trace) {
    if (trace->b == TRACE_PLACE) {
        buffer_add(text, "here");
        return;
    }
    buffer_format(text, "%sr%d", trace->b & TRACE_LIST ? "the items of " : "", trace->a);
    if (trace->b & TRACE_AT_START) buffer_add(text, " if this is a first roll");
}

static void write_instruction(Page *page, const Program *program, int pc) {
    const Instruction *instruction = &program->code.items[pc];
    const OpcodeInfo *opcode = &opcodes[instruction->op];
    Buffer text = {.arena = &page->scratch};
    buffer_format(&text, "%6d  %-20s", pc, opcode->name);
    if (instruction->op == OP_TRACE) {
        add_trace(&text, instruction);
    } else {
        const int values[] = {instruction->a, instruction->b, instruction->c, instruction->d};
        for (int i = 0; i < LENGTH(values); i++) {
            // A roll names a second register only if one alone shapes its dice, and that is among
            // them.
            if (instruction->op == OP_ROLL && i == 1) continue;
            add_operand(&text, program, pc, opcode->operands[i], values[i]);
        }
    }
    while (LAST(text) == ' ')
        buffer_truncate(&text, text.count - 1);
    page_line(page, PIECES(plain(text.items)));
}

void write_bytecode(Page *page, const void *context) {
    const Program *program = context;
    int routine = 0;
    Span last_line = {0};
    for (int pc = 0; pc < program->code.count; pc++) {
        arena_reset(&page->scratch);
        if (routine < program->routines.count && program->routines.items[routine].entry == pc)
            page->renderer->heading(page, 2, program->routines.items[routine++].name);
        Span span = program->sites.items[program->places.items[pc].site].span;
        Span line = span.source ? span_whole_line(span) : last_line;
        if (line.source != last_line.source || line.start != last_line.start) {
            const char *text = span_excerpt(&page->scratch, line);
            page_line(page, PIECES(styled(STYLE_DIM, "# "), styled(STYLE_DIM, text)));
        }
        last_line = line;
        write_instruction(page, program, pc);
        page_flush(page);
    }
}
