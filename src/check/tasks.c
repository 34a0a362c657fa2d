#include "check/tasks.h"

#include "check/expressions.h"
#include "check/functions.h"
#include "check/layers.h"
#include "check/names.h"
#include "check/terms.h"
#include "check/types.h"

// A task gives its unfinished calls if it is set aside, and an empty list if it comes to its end.
static Type *saved_calls(Checker *checker) {
    return list_of(checker, list_of(checker, BASIC(checker, INT)));
}

static void add_copies(Checker *checker, const Function *function) {
    EACH (local, function->copies)
        add_parameter(checker, (*local)->name, (*local)->type);
}

static Term *build_task(Checker *checker, Function *task) {
    add_copies(checker, task->work);
    Term *finished = constant(checker, task->result, 0);
    return term_new(checker, TERM_BLOCK, task->result,
                    PARTS(pass_on(checker, task->work), finished));
}

Term *call_as_task(Checker *checker, Function *work, Terms arguments, Term *title) {
    Function *task = function_new(checker, work->name, NULL, build_task);
    task->is_task = true;
    task->work = work;
    task->result = saved_calls(checker);
    Term *call = call_function(checker, task, arguments.count, arguments.items);

    Terms steps = {0};
    title = keep(checker, &steps, title);
    Term *begun = call_core(checker, "_begin_task", PARTS(title));
    Term *as_task = call_core(checker, "_leave_task", PARTS(begun, call));
    Term *as_call = term_new(checker, TERM_BLOCK, as_task->type, PARTS(call, nothing(checker)));
    return sequence(checker, &steps,
                    choice(checker, known(checker, &task->waits), as_task, as_call));
}

// ---- `meanwhile` ----

static Term *build_meanwhile(Checker *checker, Function *function) {
    add_copies(checker, function);
    checker->scope->in_test = function->index;
    return check_steps(checker, function, function->node->value);
}

Term *check_meanwhile(Checker *checker, Node *node) {
    Function *block = function_new(checker, "meanwhile", node, build_meanwhile);
    block->result = BASIC(checker, NOTHING);
    block->index = checker->scope->in_test;
    Terms arguments = {0};
    EACH (local, checker->scope->locals) {
        PUSH(checker->arena, block->copies, *local);
        add_step(checker, &arguments, read_local(checker, *local));
    }
    Term *title = node->label ? check_as(checker, node->label, BASIC(checker, TEXT))
                              : text_term(checker, "A `meanwhile`");
    check_function(checker, block);
    for (int i = 0; i < block->copies.count; i++)
        block->copies.items[i]->used |= block->parameters.items[i]->used;
    return call_as_task(checker, block, arguments, title);
}

// ---- For the core module ----

Term *check_task_switch(Call *call) {
    Checker *checker = call->checker;
    Function *function = checker->scope->function;
    Opcode op = (Opcode)call->built_in->detail;
    // Each works on the frames, and so must have one of its own.
    function->stays_out_of_line = true;
    function->is_task = function->waits = op == OP_RESUME;
    Term *saved = op == OP_RESUME ? argument(call, 0, NULL) : NULL;
    Term *term = term_new(checker, TERM_SWITCH_TASK, BASIC(checker, NEVER), saved != NULL, &saved);
    term->opcode = op;
    return term;
}

void settle_tasks(Checker *checker) {
    EACH (function, checker->model.functions)
        checker->tasks_wait |= (*function)->work && (*function)->waits;
}
