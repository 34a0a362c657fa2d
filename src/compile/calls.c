// Lowers calls, either by inlining the function's body or as a CALL to its own procedure.
//
// Inlining matters here less for the calls that it saves than for what it shows. A rule system is
// many small rules, and only once they are in line can their constant arguments be folded and
// their branches settled. So nearly everything is inlined, until a budget runs out.
#include "compile/lowerer.h"

// A function's weight is about the number of terms in its body.
enum {
    TINY = 6, // No heavier than a call.
    SMALL = 60,
    RUNAWAY = 400, // Once the budget is spent, the calls that one inlined call may still take in.
    DEEPEST = 600, // Terms within terms, which the C stack must hold.
};

// ---- Whether to inline ----

// A small rule that calls itself is opened up once inside its own procedure, and no further.
static bool would_recurse(const Lowerer *lowerer, const Function *function) {
    int times_open = 0;
    for (const Frame *frame = lowerer->frame; frame; frame = frame->caller) {
        if (frame->function == function) times_open++;
    }
    bool is_own_procedure = function == lowerer->builder.procedure->function;
    int times_allowed = is_own_procedure && function->weight <= SMALL ? 1 : 0;
    return times_open > times_allowed;
}

// However large a switch is, only one of its cases is lowered if the subject is known.
static bool selects_one_case(const Function *function, const Value *args) {
    return function->body->kind == TERM_SWITCH && is_constant(args[0]);
}

static bool would_fold_away(const Function *function, const Value *args) {
    if (function->weight > SMALL || function->effects & ~(unsigned)EFFECT_FAILS) return false;
    for (int i = 0; i < function->parameters.count; i++) {
        if (!is_constant(args[i])) return false;
    }
    return true;
}

static bool is_worth_copying(const Lowerer *lowerer, const Function *function) {
    const Procedure *procedure = lowerer->builder.procedure;
    if (procedure->cold || only_narrates(function)) return false;
    // With a log to write, another copy of a system's steps costs more to compile than it can save.
    bool is_part_of_log = span_in_library(function->span) || function->effects & EFFECT_NARRATES;
    if (is_for(lowerer, PURPOSE_NARRATES) && is_part_of_log) return false;
    bool runs_just_once = procedure->root && lowerer->loops == 0 && !is_for(lowerer, PURPOSE_ODDS);
    return !runs_just_once;
}

static bool should_inline(const Lowerer *lowerer, const Function *function, const Value *args) {
    if (!is_for(lowerer, PURPOSE_OPTIMIZES)) return false;
    if (function->stays_out_of_line || is_waiting_task(function)) return false;
    if (lowerer->depth > DEEPEST || would_recurse(lowerer, function)) return false;
    bool is_free = function->weight <= TINY || selects_one_case(function, args);
    if (lowerer->all->inlining_budget <= 0) {
        // Even tiny rules can multiply, if each calls the next twice.
        bool is_outermost = !lowerer->frame->caller;
        return is_free && (is_outermost || lowerer->inline_calls < RUNAWAY);
    }
    return is_free || would_fold_away(function, args) || is_worth_copying(lowerer, function);
}

// ---- The two ways ----

Value lower_body(Lowerer *lowerer, const Function *function, const Value *args,
                 Destination destination) {
    Junction own;
    Junction *exit = junction_for(lowerer, function->result, &destination, &own);
    Frame frame = {.function = function,
                   .locals = NEW_ARRAY(lowerer->compiler->arena, Value, function->local_count + 1),
                   .destination = destination,
                   .exit = exit,
                   .caller = lowerer->frame};
    lowerer->frame = &frame;
    for (int i = 0; i < function->parameters.count; i++)
        bind_local(lowerer, function->parameters.items[i], args[i]);
    Value value = lower_to(lowerer, function->body, destination);
    arrive(&lowerer->builder, exit, has_value(function->result) ? value : absent_value());
    lowerer->frame = frame.caller;
    return meet(&lowerer->builder, &own);
}

static Value inline_call(Lowerer *lowerer, const Function *function, const Value *args,
                         Destination destination) {
    bool is_outermost = !lowerer->frame->caller;
    lowerer->inline_calls = is_outermost ? 0 : lowerer->inline_calls + 1;
    lowerer->all->inlining_budget -= selects_one_case(function, args) ? 1 : 1 + function->weight;

    // Its returns can be the procedure's own only if both give the same kind of thing.
    const Type *own_result = lowerer->builder.procedure->function->result;
    if (destination.kind != TO_CALLER || function->result->kind == own_result->kind)
        return lower_body(lowerer, function, args, destination);
    Value value = lower_body(lowerer, function, args, (Destination){TO_VALUE});
    return deliver(lowerer, value, destination);
}

static Value call_procedure(Lowerer *lowerer, Function *function, const Value *args) {
    Builder *builder = &lowerer->builder;
    Step call = step_new(lowerer->compiler, OP_CALL, function->parameters.count, args);
    call.callee =
        procedure_for(lowerer->all, function, builder->procedure->cold || only_narrates(function));
    if (has_value(function->result))
        return build_computation(builder, call, slot_kind(function->result));
    build_step(builder, call);
    // It cannot come back, and saying so spares what follows from having to make sense.
    if (function->result->kind == TYPE_NEVER)
        build_step(builder, step_new(lowerer->compiler, OP_HALT, 0, NULL));
    return NOTHING;
}

// A list can be lent to a rule that changes nothing, if no later argument could change it either.
static Value lower_argument(Lowerer *lowerer, const Term *call, int index) {
    const Function *function = call->function;
    const Term *argument = call->parts[index];
    bool can_lend = !(function->effects & EFFECT_CHANGES) &&
                    !function->parameters.items[index]->assigned && index == call->count - 1;
    if (!can_lend || !argument->type->items_set) return lower_value(lowerer, argument);
    Term lent = *argument;
    lent.borrowed = true;
    return lower_value(lowerer, &lent);
}

Value lower_call(Lowerer *lowerer, const Term *call, Destination destination) {
    Function *function = call->function;
    assert(call->count == function->parameters.count);
    Value *args = NEW_ARRAY(lowerer->compiler->arena, Value, call->count + 1);
    for (int i = 0; i < call->count; i++)
        args[i] = lower_argument(lowerer, call, i);

    bool is_unread = only_narrates(function) && !is_for(lowerer, PURPOSE_NARRATES);
    if (is_unread || !lowerer->builder.reachable) return deliver(lowerer, NOTHING, destination);
    if (should_inline(lowerer, function, args))
        return inline_call(lowerer, function, args, destination);
    return deliver(lowerer, call_procedure(lowerer, function, args), destination);
}
