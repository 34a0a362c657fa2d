// Decides which calls to inline, and gives the rest a procedure each. Only what is called is ever lowered.
#include "compile/lower.h"

enum {
    TINY = 6, // A body no heavier than its call.
    SMALL = 60,
    INLINING_BUDGET = 30000,
    RUNAWAY = 400, // Once the budget is spent, what one call may still grow to.
    DEEPEST = 600,
};

static int procedure_for(Lowering *all, Function *function, bool cold) {
    Compiler *compiler = all->compiler;
    if (!all->procedure_of[function->number]) {
        Procedure *procedure = NEW(compiler->arena, Procedure);
        *procedure = (Procedure){.function = function, .parameter_count = function->parameters.count, .cold = cold};
        PUSH(compiler->arena, compiler->procedures, procedure);
        all->procedure_of[function->number] = compiler->procedures.count;
    }
    return all->procedure_of[function->number] - 1;
}

static int times_active(const Lowerer *lowerer, const Function *function) {
    int times = 0;
    for (const Frame *frame = lowerer->frame; frame; frame = frame->caller) times += frame->function == function;
    return times;
}

static bool should_inline(const Lowerer *lowerer, const Function *function, const Value *args) {
    const Purpose *purpose = &lowerer->compiler->model->purpose;
    int active = times_active(lowerer, function);
    if (!purpose->optimizes || lowerer->depth > DEEPEST ||
        active > (function->weight <= SMALL && function == lowerer->procedure->function))
        return false;
    bool selects = function->body->kind == TERM_SWITCH && is_constant(args[0]);
    bool all_constant = !(function->effects & ~(unsigned)EFFECT_FAILS);
    for (int i = 0; i < function->parameters.count; i++) all_constant &= is_constant(args[i]);
    if (lowerer->all->budget <= 0)
        return (selects || function->weight <= TINY) && (!lowerer->frame->caller || lowerer->inline_calls < RUNAWAY);
    if (selects || function->weight <= TINY || (all_constant && function->weight <= SMALL)) return true;
    if (lowerer->procedure->cold || only_narrates(function)) return false;
    // With a log to write, another copy of a rule system's steps would cost more to compile than it could save.
    if (purpose->narrates && (span_in_library(function->span) || function->effects & EFFECT_NARRATES)) return false;
    return purpose->for_odds || lowerer->loops > 0 || !lowerer->procedure->root;
}

static Value lower_body(Lowerer *lowerer, Function *function, const Value *args, Destination destination) {
    Junction own, *exit = junction_for(lowerer, function->result, &destination, &own);
    Frame frame = {function, NEW_ARRAY(lowerer->compiler->arena, Value, function->local_count + 1), destination, exit,
                   lowerer->frame};
    lowerer->frame = &frame;
    for (int i = 0; i < function->parameters.count; i++) bind_local(lowerer, function->parameters.items[i], args[i]);
    bool has_value = function->result->kind > TYPE_NOTHING;
    Value value = lower_to(lowerer, function->body, destination);
    arrive(lowerer, exit, has_value ? value : (Value){ABSENT, SLOT_PLAIN, 0});
    lowerer->frame = frame.caller;
    return meet(lowerer, &own);
}

// A list that is lent to a rule which changes nothing gains no second owner.
static Value lower_argument(Lowerer *lowerer, const Term *call, int index) {
    Term argument = *call->parts[index];
    argument.borrowed |= !(call->function->effects & EFFECT_CHANGES) &&
                         !call->function->parameters.items[index]->assigned && index == call->count - 1;
    return lower_value(lowerer, argument.type->items_set ? &argument : call->parts[index]);
}

Value lower_call(Lowerer *lowerer, const Term *call, Destination destination) {
    Function *function = call->function;
    Value *args = NEW_ARRAY(lowerer->compiler->arena, Value, call->count + 1);
    for (int i = 0; i < call->count; i++) args[i] = lower_argument(lowerer, call, i);
    Value value = constant_value(SLOT_PLAIN, 0);
    if (!lowerer->reachable || (only_narrates(function) && !lowerer->compiler->model->purpose.narrates))
        return deliver(lowerer, value, destination);
    if (should_inline(lowerer, function, args)) {
        bool outermost = !lowerer->frame->caller;
        lowerer->inline_calls = outermost ? 0 : lowerer->inline_calls + 1;
        lowerer->all->budget -=
            1 + (function->body->kind == TERM_SWITCH && is_constant(args[0]) ? 0 : function->weight);

        if (destination.kind != TO_CALLER || function->result->kind == lowerer->procedure->function->result->kind)
            return lower_body(lowerer, function, args, destination);
        return deliver(lowerer, lower_body(lowerer, function, args, (Destination){TO_VALUE, 0, 0}), destination);
    }
    int callee = procedure_for(lowerer->all, function, lowerer->procedure->cold || only_narrates(function));
    if (function->result->kind > TYPE_NOTHING)
        value = add_computation(lowerer, OP_CALL, slot_kind(function->result), callee, call->count, args);
    else
        add_ir(lowerer, OP_CALL, NO_RESULT, callee, call->count, args);
    // It cannot come back, and saying so spares what follows from having to make sense.
    if (function->result->kind == TYPE_NEVER) add_ir(lowerer, OP_HALT, NO_RESULT, 0, 0, NULL);
    return deliver(lowerer, value, destination);
}

static void lower_procedure(Lowering *all, Procedure *procedure) {
    Compiler *compiler = all->compiler;
    Lowerer lowerer = {.all = all, .compiler = compiler, .procedure = procedure, .reachable = true};
    Value *args = NEW_ARRAY(compiler->arena, Value, procedure->parameter_count + 1);
    for (int i = 0; i < procedure->parameter_count; i++) {
        int reg = register_new(compiler, procedure, slot_kind(procedure->function->parameters.items[i]->type));
        args[i] = register_value(procedure, reg);
    }
    lower_body(&lowerer, procedure->function, args, (Destination){TO_CALLER, 0, 0});
}

// It is called before each variable is declared, so each procedure knows which ones it can count on.
void lower_pending(Lowering *all) {
    while (all->lowered < all->compiler->procedures.count - 1)
        lower_procedure(all, all->compiler->procedures.items[++all->lowered]);
}

// The routines that describe a paused game start a run of their own, so each needs a procedure that ends in HALT.
static void add_root(Lowering *all, Function *function) {
    all->procedure_of[function->number] = 0;
    int number = procedure_for(all, function, function != all->compiler->model->top);
    all->compiler->procedures.items[number]->root = true;
    all->procedure_of[function->number] = 0;
}

void lower(Compiler *compiler) {
    Model *model = compiler->model;
    Arena *arena = compiler->arena;
    Lowering all = {.compiler = compiler,
                    .procedure_of = NEW_ARRAY(arena, int, model->functions.count),

                    .declared = NEW_ARRAY(arena, bool, model->variables.count),
                    .guarded = NEW_ARRAY(arena, bool, model->variables.count),
                    .budget = INLINING_BUDGET};
    add_root(&all, model->top);
    Procedure *top = compiler->procedures.items[0];
    lower_procedure(&all, top);
    if (model->purpose.takes_rulings && model->purpose.narrates) {
        add_root(&all, model->status);
        add_root(&all, model->sides);
    }
    lower_pending(&all);

    Steps steps = {0};
    EACH (variable, model->variables) {
        if (all.guarded[(*variable)->number])
            PUSH(arena, steps,
                 step_new(compiler, OP_SET_GLOBAL, NO_RESULT, variable_cell(compiler, *variable) + 1, 1,
                          (Value[]){constant_value(SLOT_PLAIN, 0)}));
    }
    prepend_steps(compiler, top, &steps);
}
