// Lowers the terms that compute or store a value.
//
// Lists are values, but copying one at every read would be slow. So a read only marks the list as
// shared, and setting an item copies a shared list first. Even the mark is left out if the script
// never sets an item in a list of that type, or if the read only "borrows" the list to look at.
#include "check/failures.h"
#include "compile/lowerer.h"

// ---- Lists and their sharing ----

Value share(Lowerer *lowerer, const Type *type, Value list) {
    if (!type->items_set) return list;
    Step step = step_new(lowerer->compiler, OP_BUILTIN, 1, &list);
    step.builtin = BUILTIN_share;
    return build_computation(&lowerer->builder, step, SLOT_REFERENCE);
}

static Value as_read(Lowerer *lowerer, const Term *read, Value value) {
    return read->borrowed ? value : share(lowerer, read->type, value);
}

// A list cannot be merely borrowed while a later operand, which might set one of its items, is
// worked out. No operand can reach a local's.
static Value lower_part(Lowerer *lowerer, const Term *term, int index) {
    Term part = *term->parts[index];
    bool is_at_risk = part.borrowed && part.type->items_set && part.kind != TERM_LOCAL;
    if (!is_at_risk) return lower_value(lowerer, term->parts[index]);
    for (int later = index + 1; later < term->count; later++) {
        if (term_effects(term->parts[later]) & EFFECT_CHANGES) part.borrowed = false;
    }
    return lower_value(lowerer, &part);
}

// Gives a step with the term's parts, from left to right, as its arguments.
static Step step_of_parts(Lowerer *lowerer, Opcode op, const Term *term) {
    Step step = {.op = op, .arg_count = term->count, .result = NO_RESULT};
    step.args = NEW_ARRAY(lowerer->compiler->arena, Value, term->count + 1);
    for (int i = 0; i < term->count; i++)
        step.args[i] = term->parts[i] ? lower_part(lowerer, term, i) : absent_value();
    return step;
}

Value lower_list(Lowerer *lowerer, const Term *term) {
    Value list = constant_value(SLOT_REFERENCE, 0);
    ShortList written = {.count = term->count};
    for (int i = 0; i < term->count; i++) {
        Value item = lower_value(lowerer, term->parts[i]);
        if (i < SHORT_LIST) written.items[i] = item;
        Step append = step_new(lowerer->compiler, OP_APPEND, 2, (Value[]){list, item});
        append.item = slot_kind(term->type->item);
        list = build_computation(&lowerer->builder, append, SLOT_REFERENCE);
    }
    written.reg = list.reg;
    if (is_register(list) && term->count <= SHORT_LIST) lowerer->latest_short_list = written;
    return list;
}

Value text_value(Lowerer *lowerer, const char *text) {
    Compiler *compiler = lowerer->compiler;
    int length = text_length(text);
    int entry = map_intern(compiler->arena, &lowerer->all->texts, text, length);
    int *offset = &lowerer->all->texts.items[entry].number;
    if (!*offset && length > 0) {
        Slot made = list_new(&compiler->constants, SLOT_BYTE, length, length);
        COPY_ITEMS((char *)list_items(&compiler->constants, made), text, length);
        *offset = slot_offset(made);
    }
    return constant_value(SLOT_REFERENCE, slot_pair(length, *offset));
}

// ---- Locals ----

// A local that is never assigned again needs no register of its own, and may be a constant.
void bind_local(Lowerer *lowerer, const Local *local, Value value) {
    Procedure *procedure = lowerer->builder.procedure;
    if (local->assigned) {
        int reg = register_new(lowerer->compiler, procedure, slot_kind(local->type));
        build_move(&lowerer->builder, reg, value);
        value = register_value(procedure, reg);
    }
    if (is_register(value) && *local->name && !procedure->registers.items[value.reg].name)
        procedure->registers.items[value.reg].name = local->name;
    lowerer->frame->locals[local->number] = value;
}

Value lower_local(Lowerer *lowerer, const Term *term) {
    Value value = lowerer->frame->locals[term->local->number];
    // Whoever uses the value must see it as it is now, even if the local is assigned meanwhile.
    if (term->local->assigned)
        value = build_operation(&lowerer->builder, OP_MOVE, value.kind, 1, &value);
    return as_read(lowerer, term, value);
}

void lower_set_local(Lowerer *lowerer, const Term *term) {
    Value value = lower_value(lowerer, term->parts[0]);
    build_move(&lowerer->builder, lowerer->frame->locals[term->local->number].reg, value);
}

// ---- Top-level variables ----

static Value load_global(Lowerer *lowerer, int location, SlotKind kind) {
    Step load = {.op = OP_GET_GLOBAL, .location = location};
    return build_computation(&lowerer->builder, load, kind);
}

static void store_global(Lowerer *lowerer, int location, Value value) {
    Step store = step_new(lowerer->compiler, OP_SET_GLOBAL, 1, &value);
    store.location = location;
    build_step(&lowerer->builder, store);
}

// Only a rule that is called before a variable's declaration could reach it too soon, so only there
// is it checked.
static void guard_variable(Lowerer *lowerer, const Symbol *variable) {
    Compiler *compiler = lowerer->compiler;
    Builder *builder = &lowerer->builder;
    if (lowerer->all->declared[variable->number]) return;
    lowerer->all->guarded[variable->number] = true;

    int in_time = label_new(builder);
    int too_soon = label_new(builder);
    Value is_declared =
        load_global(lowerer, declared_flag_location(compiler, variable), SLOT_PLAIN);
    deliver(lowerer, is_declared, (Destination){TO_BRANCH, in_time, too_soon});
    place_label(builder, too_soon);
    const char *fix = variable->is_late ? "It has been taken back. Declare it again with `let`."
                                        : "Move the declaration higher up.";
    const char *complaint = text_format(
        compiler->arena, "`%s` is used before its declaration has run\n%s", variable->name, fix);
    Value message = text_value(lowerer, complaint);
    build_step(builder, step_new(compiler, OP_FAIL, 1, &message));
    place_label(builder, in_time);
}

Value lower_variable(Lowerer *lowerer, const Term *term) {
    guard_variable(lowerer, term->variable);
    int location = variable_location(lowerer->compiler, term->variable);
    return as_read(lowerer, term, load_global(lowerer, location, slot_kind(term->type)));
}

void lower_set_variable(Lowerer *lowerer, const Term *term) {
    const Symbol *variable = term->variable;
    Value value = lower_value(lowerer, term->parts[0]);
    if (!term->declares) guard_variable(lowerer, variable);
    store_global(lowerer, variable_location(lowerer->compiler, variable), value);
    if (!term->declares) return;

    // Every procedure that has been called so far must be lowered while it still needs the guard.
    lower_pending(lowerer->all);
    // One that was declared at the table can be taken back, so it is always guarded.
    lowerer->all->declared[variable->number] = !variable->is_late;
    lowerer->all->guarded[variable->number] |= variable->is_late;
    if (lowerer->all->guarded[variable->number])
        store_global(lowerer, declared_flag_location(lowerer->compiler, variable),
                     plain_constant(true));
}

// ---- Records ----

// If the record is `none`, the message quotes it where the user wrote it out, as in
// `winner.troops`.
static Site site_of_field(const Lowerer *lowerer, const Term *term) {
    Span record = term->parts[0]->span;
    bool is_written_out =
        !span_in_library(record) && !span_in_library(term->span) && record.end < term->span.end;
    return (Site){.span = is_written_out ? record : lowerer->builder.span,
                  .field = term->field->node->name,
                  .names_record = is_written_out};
}

// The record of a SET_FIELD is always a term that can be read twice.
static void recheck_readiness(Lowerer *lowerer, const Term *setting) {
    Function *recheck = lowerer->compiler->model->recheck_readiness;
    Term call = {TERM_CALL,
                 .count = 1,
                 .type = recheck->result,
                 .span = setting->span,
                 .parts = setting->parts,
                 .function = recheck};
    lower_value(lowerer, &call);
}

Value lower_field(Lowerer *lowerer, const Term *term) {
    Builder *builder = &lowerer->builder;
    bool loads = term->kind == TERM_FIELD;
    Step step = step_of_parts(lowerer, loads ? OP_GET_FIELD : OP_SET_FIELD, term);
    if (!builder->reachable) return NOTHING;
    step.location = term->field->number;
    Value value = NOTHING;
    if (loads)
        value = build_computation(builder, step, slot_kind(term->type));
    else
        build_step(builder, step);
    LAST(builder->procedure->steps).site = add_site(builder, site_of_field(lowerer, term));
    if (!loads && term->field->decides_readiness) recheck_readiness(lowerer, term);
    return as_read(lowerer, term, value);
}

// A map keeps records in order of creation, which their places in the heap do not show.
static Value give_serial_number(Lowerer *lowerer, Value record) {
    Builder *builder = &lowerer->builder;
    int counter = variable_location(lowerer->compiler, lowerer->compiler->model->records_made);
    Value made = load_global(lowerer, counter, SLOT_PLAIN);
    Value serial =
        build_operation(builder, OP_ADD, SLOT_PLAIN, 2, (Value[]){made, plain_constant(1)});
    store_global(lowerer, counter, serial);
    Step stamp = step_new(lowerer->compiler, OP_BUILTIN, 2, (Value[]){record, serial});
    stamp.builtin = BUILTIN_stamp;
    return build_computation(builder, stamp, SLOT_REFERENCE);
}

Value lower_new(Lowerer *lowerer, const Term *term) {
    Step step = step_of_parts(lowerer, OP_NEW, term);
    step.record_type = term->type->number;
    Value record = build_computation(&lowerer->builder, step, SLOT_REFERENCE);
    return term->type->is_key ? give_serial_number(lowerer, record) : record;
}

// ---- Operations, rolls and requests ----

Value lower_operation(Lowerer *lowerer, const Term *term) {
    bool is_builtin = term->kind == TERM_BUILTIN;
    Step step = step_of_parts(lowerer, is_builtin ? OP_BUILTIN : term->opcode, term);
    bool gives_an_item = step.op == OP_ITEM;
    if (is_builtin) {
        step.builtin = term->builtin;
        gives_an_item = builtins[term->builtin].flags & BUILTIN_GIVES_ITEM;
    }
    if (step.op == OP_APPEND) step.item = slot_kind(term->type->item);
    step.must_run = must_run(lowerer->compiler->model, term);
    Value value = build_computation(&lowerer->builder, step, slot_kind(term->type));
    return gives_an_item ? as_read(lowerer, term, value) : value;
}

Value lower_roll(Lowerer *lowerer, const Term *term) {
    Step roll = step_of_parts(lowerer, OP_ROLL, term);
    roll.must_run = true;
    if (!is_for(lowerer, PURPOSE_NARRATES)) {
        roll.args[ROLL_LABEL] = NOTHING;
        roll.args[ROLL_ARMY] = NOTHING;
        roll.args[ROLL_AUDIENCE] = NOTHING;
    }
    return build_computation(&lowerer->builder, roll, slot_kind(term->type));
}

Value lower_request(Lowerer *lowerer, const Term *term) {
    Step step = step_of_parts(lowerer, OP_YIELD, term);
    step.request = term->request;
    if (has_value(term->type))
        return build_computation(&lowerer->builder, step, slot_kind(term->type));
    bool is_unread = term->request == REQUEST_EVENT && !is_for(lowerer, PURPOSE_NARRATES);
    if (!is_unread) build_step(&lowerer->builder, step);
    return NOTHING;
}

void lower_stop(Lowerer *lowerer, const Term *term, Opcode op) {
    build_step(&lowerer->builder, step_of_parts(lowerer, op, term));
}
