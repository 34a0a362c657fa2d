#include "compile/lower.h"

#include "compile/lowerer.h"

// ---- Terms ----

// For the terms that take no interest in where their value is going.
static Value lower_plain(Lowerer *lowerer, const Term *term) {
    Compiler *compiler = lowerer->compiler;
    switch (term->kind) {
    case TERM_CONSTANT: return constant_value(slot_kind(term->type), term->value);
    case TERM_NUMBER:
        return constant_value(SLOT_NUMBER,
                              number_new(&compiler->constants, fraction_reduce(*term->number)));
    case TERM_TEXT: return text_value(lowerer, term->text);
    case TERM_KNOWN: return plain_constant(*term->flag);
    case TERM_PURPOSE: return plain_constant(is_for(lowerer, term->purpose));
    case TERM_LIST: return lower_list(lowerer, term);
    case TERM_LOCAL: return lower_local(lowerer, term);
    case TERM_VARIABLE: return lower_variable(lowerer, term);
    case TERM_FIELD:
    case TERM_SET_FIELD: return lower_field(lowerer, term);
    case TERM_NEW: return lower_new(lowerer, term);
    case TERM_OPERATION:
    case TERM_BUILTIN: return lower_operation(lowerer, term);
    case TERM_ROLL: return lower_roll(lowerer, term);
    case TERM_REQUEST: return lower_request(lowerer, term);

    case TERM_LET: bind_local(lowerer, term->local, lower_value(lowerer, term->parts[0])); break;
    case TERM_SET_LOCAL: lower_set_local(lowerer, term); break;
    case TERM_SET_VARIABLE: lower_set_variable(lowerer, term); break;
    case TERM_WHILE: lower_while(lowerer, term); break;
    case TERM_FOR_RANGE:
    case TERM_FOR_EACH: lower_for(lowerer, term); break;
    case TERM_BREAK:
    case TERM_CONTINUE: lower_leave(lowerer, term); break;
    case TERM_RETURN: lower_return(lowerer, term); break;
    case TERM_FAIL: lower_stop(lowerer, term, OP_FAIL); break;
    case TERM_HALT: lower_stop(lowerer, term, OP_HALT); break;
    case TERM_SWITCH_TASK: lower_stop(lowerer, term, term->opcode); break;

    case TERM_COMPARE:
    case TERM_CALL:
    case TERM_IF:
    case TERM_SWITCH:
    case TERM_BLOCK: assert(false && "lower_to deals with these");
    }
    return NOTHING;
}

Value lower_to(Lowerer *lowerer, const Term *term, Destination destination) {
    Builder *builder = &lowerer->builder;
    if (!builder->reachable) return NOTHING;
    // An error inside the library is shown at the user's own code that led to it.
    Span outer_span = builder->span;
    if (!span_in_library(term->span)) builder->span = term->span;
    lowerer->depth++;
    Value value;
    switch (term->kind) {
    case TERM_COMPARE: value = lower_compare(lowerer, term, destination); break;
    case TERM_CALL: value = lower_call(lowerer, term, destination); break;
    case TERM_IF: value = lower_if(lowerer, term, destination); break;
    case TERM_SWITCH: value = lower_switch(lowerer, term, destination); break;
    case TERM_BLOCK: value = lower_block(lowerer, term, destination); break;
    default: value = deliver(lowerer, lower_plain(lowerer, term), destination);
    }
    lowerer->depth--;
    builder->span = outer_span;
    return value;
}

Value lower_value(Lowerer *lowerer, const Term *term) {
    return lower_to(lowerer, term, (Destination){TO_VALUE});
}

// ---- Destinations ----

Value deliver(Lowerer *lowerer, Value value, Destination destination) {
    Builder *builder = &lowerer->builder;
    if (destination.kind == TO_BRANCH) {
        build_branch(builder, OP_JUMP_UNEQUAL, value, plain_constant(false), destination.yes,
                     destination.no);
    } else if (destination.kind == TO_CALLER) {
        Opcode op = builder->procedure->root ? OP_HALT : OP_RETURN;
        int arg_count = has_value(lowerer->frame->function->result) ? 1 : 0;
        build_step(builder, step_new(lowerer->compiler, op, arg_count, &value));
    }
    return value;
}

Junction *junction_for(Lowerer *lowerer, const Type *type, Destination *destination,
                       Junction *own) {
    *own = (Junction){.reg = NO_RESULT};
    if (has_value(type) && destination->junction) return destination->junction;
    own->label = label_new(&lowerer->builder);
    bool is_bound_for_it = has_value(type) && destination->kind == TO_VALUE;
    destination->junction = is_bound_for_it ? own : NULL;
    return own;
}

// ---- Procedures ----

static Procedure *add_procedure(Compiler *compiler, Function *function, bool cold) {
    Procedure *procedure = NEW(compiler->arena, Procedure);
    *procedure = (Procedure){.function = function,
                             .parameter_count = function->parameters.count,
                             .cold = cold,
                             .reached = true};
    PUSH(compiler->arena, compiler->procedures, procedure);
    return procedure;
}

int procedure_for(Lowering *all, Function *function, bool cold) {
    int *known = &all->procedure_of[function->number];
    if (!*known) {
        add_procedure(all->compiler, function, cold);
        *known = all->compiler->procedures.count;
    }
    return *known - 1;
}

// A root ends in HALT and not RETURN, so a call to the same function gets another procedure.
static void add_root(Compiler *compiler, Function *function, bool cold) {
    add_procedure(compiler, function, cold)->root = true;
}

static void lower_procedure(Lowering *all, Procedure *procedure) {
    Compiler *compiler = all->compiler;
    Lowerer lowerer = {
        .builder = {compiler, procedure, .reachable = true}, .all = all, .compiler = compiler};
    Value *args = NEW_ARRAY(compiler->arena, Value, procedure->parameter_count + 1);
    for (int i = 0; i < procedure->parameter_count; i++) {
        SlotKind kind = slot_kind(procedure->function->parameters.items[i]->type);
        args[i] = register_value(procedure, register_new(compiler, procedure, kind));
    }
    lower_body(&lowerer, procedure->function, args, (Destination){TO_CALLER});
}

void lower_pending(Lowering *all) {
    while (all->lowered < all->compiler->procedures.count)
        lower_procedure(all, all->compiler->procedures.items[all->lowered++]);
}

// Memory starts cleared in any case. Saying so tells the optimiser that each flag varies.
static void clear_declared_flags(const Lowering *all) {
    Compiler *compiler = all->compiler;
    Steps steps = {0};
    EACH (variable, compiler->model->variables) {
        if (!all->guarded[(*variable)->number]) continue;
        Step clear = step_new(compiler, OP_SET_GLOBAL, 1, (Value[]){plain_constant(false)});
        clear.location = declared_flag_location(compiler, *variable);
        PUSH(compiler->arena, steps, clear);
    }
    prepend_steps(compiler, top_level(compiler), steps);
}

void lower(Compiler *compiler) {
    enum { INLINING_BUDGET = 40000 };
    const Model *model = compiler->model;
    Arena *arena = compiler->arena;
    Lowering all = {.compiler = compiler,
                    .procedure_of = NEW_ARRAY(arena, int, model->functions.count),
                    .declared = NEW_ARRAY(arena, bool, model->variables.count),
                    .guarded = NEW_ARRAY(arena, bool, model->variables.count),
                    .inlining_budget = INLINING_BUDGET};
    add_root(compiler, model->top, false);
    all.lowered = 1;
    lower_procedure(&all, top_level(compiler));

    // At the table, each of these describes a paused game, in a run of its own.
    if (compiler->purpose & PURPOSE_TAKES_RULINGS && compiler->purpose & PURPOSE_NARRATES) {
        add_root(compiler, model->status, true);
        add_root(compiler, model->sides, true);
    }
    lower_pending(&all);
    clear_declared_flags(&all);
}
