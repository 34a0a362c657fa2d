// What the whole program does with each field and global. A rule system has dozens that a given script never changes
// or never reads, and knowing so is most of what makes it as quick as one written for the purpose.
#include "ir/ir.h"

static void note_content(Cell *cell, Value value) {
    if (value.reg == ABSENT || cell->content == VARIES) return;
    bool same = is_constant(value) && (cell->content == UNSET || cell->value.constant == value.constant);
    cell->content = same ? ALWAYS_THE_SAME : VARIES;
    cell->value = value;
}

static void survey_step(Compiler *compiler, const Step *step, bool in_call) {
    bool sets = step->op == OP_SET_FIELD || step->op == OP_SET_GLOBAL;
    if (sets || step->op == OP_GET_FIELD || step->op == OP_GET_GLOBAL) {
        Cell *cell = &compiler->cells[step->detail];
        if (sets) note_content(cell, step->args[step->count - 1]);
        cell->read |= !sets;
        cell->set_in_calls |= sets && in_call;
        cell->used_in_calls |= in_call;
    }
    for (int i = 0; step->op == OP_NEW && i < step->count; i++)
        note_content(&compiler->cells[field_cell(compiler, step, i)], step->args[i]);
}

// Also finds the procedures that can still be reached.
void survey_cells(Compiler *compiler) {
    CLEAR_ITEMS(compiler->cells, compiler->cell_count);
    for (int i = 0; i < compiler->cell_count; i++) compiler->cells[i].read = is_read_from_outside(compiler, i);
    VEC(Procedure *) reached = {0};
    EACH (procedure, compiler->procedures) {
        (*procedure)->reached = (*procedure)->root;
        if ((*procedure)->root) PUSH(compiler->arena, reached, *procedure);
    }
    for (int i = 0; i < reached.count; i++) {
        const Procedure *procedure = reached.items[i];
        EACH (step, procedure->steps) {
            survey_step(compiler, step, i > 0);
            Procedure *callee = step->op == OP_CALL ? compiler->procedures.items[step->detail] : NULL;
            if (!callee || callee->reached) continue;
            callee->reached = true;
            PUSH(compiler->arena, reached, callee);
        }
    }
}

SlotKind cell_kind(const Compiler *compiler, int cell) {
    const Model *model = compiler->model;
    int global = cell - model->fields.count;
    if (global >= 0) return global % 2 ? SLOT_PLAIN : slot_kind(model->variables.items[global / 2]->type);
    return model->fields.items[cell]->type ? slot_kind(model->fields.items[cell]->type) : SLOT_PLAIN;
}

const char *cell_name(const Compiler *compiler, int cell) {
    const Model *model = compiler->model;
    return cell < model->fields.count ? model->fields.items[cell]->node->name
                                      : model->variables.items[(cell - model->fields.count) / 2]->name;
}

// A global that only the top level uses is better off as one of its registers. The limits keep the cost of tracking
// registers in proportion to the script's length.
void promote_globals(Compiler *compiler) {
    enum { MOST_PROMOTED = 200, LONGEST_TOP_LEVEL = 40000 };
    Procedure *top = compiler->procedures.items[0];
    if (top->steps.count > LONGEST_TOP_LEVEL) return;
    Steps starts = {0};
    EACH (step, top->steps) {
        if (step->op != OP_GET_GLOBAL && step->op != OP_SET_GLOBAL) continue;
        Cell *cell = &compiler->cells[step->detail];
        if (is_read_from_outside(compiler, step->detail)) continue;
        if (cell->used_in_calls || !cell->read || cell->content != VARIES ||
            (!cell->offset && compiler->promoted == MOST_PROMOTED))
            continue;
        if (!cell->offset) {
            SlotKind kind = cell_kind(compiler, step->detail);
            cell->offset = 1 + register_new(compiler, top, kind);
            LAST(top->registers).name = cell_name(compiler, step->detail);
            compiler->promoted++;
            PUSH(compiler->arena, starts,
                 step_new(compiler, OP_MOVE, cell->offset - 1, 0, 1, (Value[]){constant_value(kind, 0)}));
        }
        Value home = register_value(top, cell->offset - 1);
        *step = step->op == OP_GET_GLOBAL ? step_new(compiler, OP_MOVE, step->result, 0, 1, &home)
                                          : step_new(compiler, OP_MOVE, home.reg, 0, 1, step->args);
    }
    prepend_steps(compiler, top, &starts);
}
