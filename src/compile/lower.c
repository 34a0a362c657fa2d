// Turns terms into steps, working out on the way whatever is already known: a branch that cannot be taken is never
// lowered, so neither is anything that only it would call.
#include "compile/lower.h"

#include "program/operate.h"

static const Value NOTHING = {CONSTANT, SLOT_PLAIN, 0};

static int add_site(Lowerer *lowerer, Site site) {
    Program *program = lowerer->compiler->program;
    Site *last = program->sites.count ? &LAST(program->sites) : NULL;
    bool same = last && last->span.source == site.span.source && last->span.start == site.span.start &&
                last->span.end == site.span.end && last->field == site.field;
    if (!same) PUSH(lowerer->compiler->program_arena, program->sites, site);
    return program->sites.count - 1;
}

Step *add_ir(Lowerer *lowerer, Opcode op, int result, int detail, int count, const Value *args) {
    Procedure *procedure = lowerer->procedure;
    RESERVE(lowerer->compiler->arena, procedure->steps, procedure->steps.count + 1);
    // A step that cannot be reached is built just past the end, where the next one overwrites it.
    Step *step = &procedure->steps.items[procedure->steps.count];
    *step = step_new(lowerer->compiler, op, result, detail, count, args);
    if (!lowerer->reachable) return step;
    step->site = add_site(lowerer, (Site){.span = lowerer->span});
    procedure->steps.count++;
    if (has_target(op)) lowerer->label_uses.items[detail]++;
    lowerer->reachable = falls_through(op);
    return step;
}

static Step *last_step(const Lowerer *lowerer) { return &LAST(lowerer->procedure->steps); }
static bool defined_last(const Lowerer *lowerer, Value value) {
    return lowerer->reachable && value.reg >= 0 && lowerer->procedure->steps.count &&
           last_step(lowerer)->result == value.reg;
}

Value add_computation(Lowerer *lowerer, Opcode op, SlotKind kind, int detail, int count, const Value *args) {
    if (!lowerer->reachable) return NOTHING;
    Step *step = add_ir(lowerer, op, NO_RESULT, detail, count, args);
    Value folded;
    if (fold(lowerer->compiler, step, kind, &folded)) {
        lowerer->procedure->steps.count--;
        return folded;
    }
    step->result = register_new(lowerer->compiler, lowerer->procedure, kind);
    return register_value(lowerer->procedure, step->result);
}

static int label_new(Lowerer *lowerer) {
    PUSH(lowerer->compiler->arena, lowerer->label_uses, 0);
    return lowerer->procedure->label_count++;
}

static void jump(Lowerer *lowerer, int label) { add_ir(lowerer, OP_JUMP, NO_RESULT, label, 0, NULL); }

static void place(Lowerer *lowerer, int label) {
    int *uses = &lowerer->label_uses.items[label];
    if (*uses && last_step(lowerer)->op == OP_JUMP && last_step(lowerer)->detail == label) {
        lowerer->procedure->steps.count--;
        lowerer->reachable = true;
        --*uses;
    }
    if (*uses == 0) return;
    lowerer->reachable = true;
    add_ir(lowerer, OP_LABEL, NO_RESULT, label, 0, NULL);
}

static void branch(Lowerer *lowerer, Opcode op, Value a, Value b, int yes, int no) {
    if (is_constant(a) && is_constant(b)) {
        jump(lowerer, jump_taken(op, a.constant, b.constant) ? yes : no);
        return;
    }
    add_ir(lowerer, opposite_branch(op), NO_RESULT, no, 2, (Value[]){a, b});
    jump(lowerer, yes);
}

Junction *junction_for(Lowerer *lowerer, const Type *type, Destination *destination, Junction *own) {
    bool has_value = type->kind > TYPE_NOTHING;
    *own = (Junction){.reg = NO_RESULT};
    if (has_value && destination->junction) return destination->junction;
    own->label = label_new(lowerer);
    destination->junction = has_value && destination->kind == TO_VALUE ? own : NULL;
    return own;
}

void arrive(Lowerer *lowerer, Junction *junction, Value value) {
    if (!lowerer->reachable) return;
    if (junction->arrivals++ == 0) junction->only = value;
    if (value.reg != ABSENT) {
        if (junction->reg == NO_RESULT) junction->reg = register_new(lowerer->compiler, lowerer->procedure, value.kind);
        // `none` and `[]` are plain zeros until they meet something that says what they stand for.
        if (value.kind != SLOT_PLAIN) lowerer->procedure->registers.items[junction->reg].kind = value.kind;
        add_ir(lowerer, OP_MOVE, junction->reg, 0, 1, &value);
    }
    jump(lowerer, junction->label);
}

Value meet(Lowerer *lowerer, const Junction *junction) {
    if (junction->arrivals == 0) return NOTHING;
    place(lowerer, junction->label);
    if (junction->reg == NO_RESULT) return NOTHING;
    if (junction->arrivals > 1) return register_value(lowerer->procedure, junction->reg);
    if (defined_last(lowerer, register_value(lowerer->procedure, junction->reg))) lowerer->procedure->steps.count--;
    return junction->only;
}

Value lower_value(Lowerer *lowerer, const Term *term) { return lower_to(lowerer, term, (Destination){TO_VALUE, 0, 0}); }
static void lower_condition(Lowerer *lowerer, const Term *term, int yes, int no) {
    lower_to(lowerer, term, (Destination){TO_BRANCH, yes, no});
}

Value deliver(Lowerer *lowerer, Value value, Destination destination) {
    if (destination.kind == TO_BRANCH)
        branch(lowerer, OP_JUMP_UNEQUAL, value, NOTHING, destination.yes, destination.no);
    if (destination.kind == TO_CALLER)
        add_ir(lowerer, lowerer->procedure->root ? OP_HALT : OP_RETURN, NO_RESULT, 0,
               lowerer->frame->function->result->kind > TYPE_NOTHING, &value);
    return value;
}

// A list cannot be merely borrowed while a later operand, which might set one of its items, is worked out.
static Value lower_part(Lowerer *lowerer, const Term *term, int index) {
    Term part = *term->parts[index];
    if (!part.borrowed || !part.type->items_set || part.kind == TERM_LOCAL)
        return lower_value(lowerer, term->parts[index]);
    for (int i = index + 1; i < term->count; i++) part.borrowed &= !(term_effects(term->parts[i]) & EFFECT_CHANGES);
    return lower_value(lowerer, &part);
}

static Value *lower_parts(Lowerer *lowerer, const Term *term) {
    Value *values = NEW_ARRAY(lowerer->compiler->arena, Value, term->count + 1);
    for (int i = 0; i < term->count; i++)
        values[i] = term->parts[i] ? lower_part(lowerer, term, i) : (Value){ABSENT, SLOT_PLAIN, 0};
    return values;
}

// ---- Values ----

static Value text_value(Lowerer *lowerer, const char *text) {
    Compiler *compiler = lowerer->compiler;
    int length = text_length(text), entry = map_intern(compiler->arena, &lowerer->all->texts, text, length);
    Slot **known = (Slot **)&lowerer->all->texts.items[entry].value;
    if (!*known) {
        *known = NEW(compiler->arena, Slot);
        **known = list_new(&compiler->constants, SLOT_BYTE, length, length);
        COPY_ITEMS((char *)list_items(&compiler->constants, **known), text, length);
    }
    return constant_value(SLOT_REFERENCE, **known);
}

static Value lower_list(Lowerer *lowerer, const Term *term) {
    Value list = constant_value(SLOT_REFERENCE, 0);
    for (int i = 0; i < term->count; i++) {
        list = add_computation(lowerer, OP_APPEND, SLOT_REFERENCE, (int)slot_kind(term->type->item), 2,
                               (Value[]){list, lower_value(lowerer, term->parts[i])});
    }
    return list;
}

// Whoever reads a list from a place may keep it, so the place must copy it before next changing an item.
static Value shared(Lowerer *lowerer, const Term *read, Value value) {
    return read->type->items_set && !read->borrowed
               ? add_computation(lowerer, OP_BUILTIN, SLOT_REFERENCE, BUILTIN_share, 1, &value)
               : value;
}

void bind_local(Lowerer *lowerer, const Local *local, Value value) {
    if (local->assigned) {
        int reg = register_new(lowerer->compiler, lowerer->procedure, slot_kind(local->type));
        add_ir(lowerer, OP_MOVE, reg, 0, 1, &value);
        value = register_value(lowerer->procedure, reg);
    }
    if (value.reg >= 0 && *local->name && !lowerer->procedure->registers.items[value.reg].name)
        lowerer->procedure->registers.items[value.reg].name = local->name;
    lowerer->frame->locals[local->number] = value;
}

static Value lower_local(Lowerer *lowerer, const Term *term) {
    Value value = lowerer->frame->locals[term->local->number];
    return shared(lowerer, term,
                  term->local->assigned ? add_computation(lowerer, OP_MOVE, value.kind, 0, 1, &value) : value);
}

// Only a rule that runs before a variable's declaration could reach it too soon, and only there is it checked.
static void guard_variable(Lowerer *lowerer, const Symbol *variable) {
    if (lowerer->all->declared[variable->number]) return;
    lowerer->all->guarded[variable->number] = true;
    int declared = label_new(lowerer), early = label_new(lowerer);
    Value flag =
        add_computation(lowerer, OP_GET_GLOBAL, SLOT_PLAIN, variable_cell(lowerer->compiler, variable) + 1, 0, NULL);
    branch(lowerer, OP_JUMP_UNEQUAL, flag, NOTHING, declared, early);
    place(lowerer, early);
    Value message =
        text_value(lowerer, text_format(lowerer->compiler->arena,
                                        "`%s` is used before its declaration has run\nMove the declaration higher up.",
                                        variable->name));
    add_ir(lowerer, OP_FAIL, NO_RESULT, 0, 1, &message);
    place(lowerer, declared);
}

static void lower_set_variable(Lowerer *lowerer, const Term *term) {
    const Symbol *variable = term->variable;
    int cell = variable_cell(lowerer->compiler, variable);
    Value value = lower_value(lowerer, term->parts[0]);
    if (!term->op) guard_variable(lowerer, variable);
    add_ir(lowerer, OP_SET_GLOBAL, NO_RESULT, cell, 1, &value);
    if (!term->op) return;
    lower_pending(lowerer->all);
    lowerer->all->declared[variable->number] = true;
    if (lowerer->all->guarded[variable->number])
        add_ir(lowerer, OP_SET_GLOBAL, NO_RESULT, cell + 1, 1, (Value[]){constant_value(SLOT_PLAIN, 1)});
}

static Value lower_field(Lowerer *lowerer, const Term *term) {
    Value *args = lower_parts(lowerer, term), value = NOTHING;
    if (!lowerer->reachable) return value;
    if (term->kind == TERM_FIELD)
        value = add_computation(lowerer, OP_GET_FIELD, slot_kind(term->type), term->field->number, 1, args);
    else
        add_ir(lowerer, OP_SET_FIELD, NO_RESULT, term->field->number, 2, args);
    bool own = !span_in_library(term->parts[0]->span) && !span_in_library(term->span) &&
               term->parts[0]->span.end < term->span.end;
    last_step(lowerer)->site =
        add_site(lowerer, (Site){own ? term->parts[0]->span : lowerer->span, term->field->node->name, own});
    return shared(lowerer, term, value);
}

static bool can_fail(const Term *term) {
    if (term->kind == TERM_BUILTIN) return builtins[term->op].flags & BUILTIN_FAILS;
    return term->op == OP_ADD || term->op == OP_SUBTRACT || term->op == OP_MULTIPLY || term->op == OP_DIVIDE ||
           term->op == OP_MODULO || term->op == OP_ITEM || (term->op >= OP_RATIO && term->op <= OP_NUMBER_DIVIDE);
}

static Value lower_operation(Lowerer *lowerer, const Term *term) {
    Value *args = lower_parts(lowerer, term);
    Opcode op = term->kind == TERM_BUILTIN ? OP_BUILTIN : term->op;
    int detail = op == OP_BUILTIN  ? (int)term->op
                 : op == OP_APPEND ? (int)slot_kind(term->type->item)
                                   : 0,
        before = lowerer->procedure->steps.count;
    Value value = add_computation(lowerer, op, slot_kind(term->type), detail, term->count, args);
    bool is_checked = !span_in_library(term->span) || lowerer->compiler->model->has_vast_numbers;
    if (lowerer->procedure->steps.count > before) last_step(lowerer)->must_run = is_checked && can_fail(term);
    return op == OP_ITEM || (op == OP_BUILTIN && detail == BUILTIN_extreme) ? shared(lowerer, term, value) : value;
}

static Value lower_roll(Lowerer *lowerer, const Term *term) {
    Value *args = lower_parts(lowerer, term);
    if (!lowerer->compiler->model->purpose.narrates) args[ROLL_LABEL] = args[ROLL_ARMY] = NOTHING;
    return add_computation(lowerer, OP_ROLL, slot_kind(term->type), 0, ROLL_OPERANDS, args);
}

static Value lower_yield(Lowerer *lowerer, const Term *term) {
    Value *args = lower_parts(lowerer, term);
    if (term->type->kind != TYPE_NOTHING)
        return add_computation(lowerer, OP_YIELD, SLOT_PLAIN, (int)term->op, term->count, args);
    if (term->op != REQUEST_EVENT || lowerer->compiler->model->purpose.narrates)
        add_ir(lowerer, OP_YIELD, NO_RESULT, (int)term->op, term->count, args);
    return NOTHING;
}

// ---- Control flow ----

static void lower_arm(Lowerer *lowerer, const Term *whole, const Term *arm, Destination destination,
                      Junction *junction) {
    Value value = lower_to(lowerer, arm, destination);
    arrive(lowerer, junction, whole->type->kind > TYPE_NOTHING ? value : (Value){ABSENT, SLOT_PLAIN, 0});
}

static Value lower_if(Lowerer *lowerer, const Term *term, Destination destination) {
    int yes = label_new(lowerer), no = label_new(lowerer);
    Junction own, *junction = junction_for(lowerer, term->type, &destination, &own);
    lower_condition(lowerer, term->parts[0], yes, no);
    place(lowerer, yes);
    lower_arm(lowerer, term, term->parts[1], destination, junction);
    place(lowerer, no);
    lower_arm(lowerer, term, term->parts[2], destination, junction);
    return meet(lowerer, &own);
}

static void lower_cases(Lowerer *lowerer, const Term *term, Value subject, const int *cases, int count,
                        Destination destination, Junction *junction) {
    if (count == 1) {
        lower_arm(lowerer, term, term->parts[1 + cases[0]], destination, junction);
        return;
    }
    int half = count / 2, lower_half = label_new(lowerer), upper_half = label_new(lowerer);
    branch(lowerer, OP_JUMP_LESS, subject, constant_value(SLOT_PLAIN, cases[half]), lower_half, upper_half);
    place(lowerer, lower_half);
    lower_cases(lowerer, term, subject, cases, half, destination, junction);
    place(lowerer, upper_half);
    lower_cases(lowerer, term, subject, cases + half, count - half, destination, junction);
}

static Value lower_switch(Lowerer *lowerer, const Term *term, Destination destination) {
    Value subject = lower_value(lowerer, term->parts[0]);
    if (is_constant(subject)) return lower_to(lowerer, term->parts[1 + subject.constant], destination);
    Ints cases = {0};
    for (int i = 0; i < term->count - 1; i++) {
        if (term->parts[1 + i]) PUSH(lowerer->compiler->arena, cases, i);
    }
    Junction own, *junction = junction_for(lowerer, term->type, &destination, &own);
    lower_cases(lowerer, term, subject, cases.items, cases.count, destination, junction);
    return meet(lowerer, &own);
}

// The standard modules' narration is left out whole when nobody reads it. A script's own is still worked out, as far
// as it could roll, change anything or fail.
static bool is_unread_narration(const Lowerer *lowerer, const Term *term) {
    return !lowerer->compiler->model->purpose.narrates && is_library_narration(term);
}

static Value lower_block(Lowerer *lowerer, const Term *term, Destination destination) {
    bool has_value = term->type->kind > TYPE_NOTHING;
    for (int i = 0; i < term->count - has_value && lowerer->reachable; i++) {
        if (!is_unread_narration(lowerer, term->parts[i])) lower_value(lowerer, term->parts[i]);
    }
    return has_value ? lower_to(lowerer, term->parts[term->count - 1], destination)
                     : deliver(lowerer, NOTHING, destination);
}

static void lower_loop_body(Lowerer *lowerer, const Term *loop, int end) {
    LoopLabels labels = {loop, lowerer->frame, label_new(lowerer), end, lowerer->loop};
    lowerer->loop = &labels;
    lower_value(lowerer, loop->parts[loop->count - 1]);
    lowerer->loop = labels.outer;
    place(lowerer, labels.next);
}

static int place_loop_head(Lowerer *lowerer) {
    int head = label_new(lowerer);
    add_ir(lowerer, OP_LABEL, NO_RESULT, head, 0, NULL);
    lowerer->loops++;
    return head;
}

static void lower_while(Lowerer *lowerer, const Term *term) {
    int head = place_loop_head(lowerer), body = label_new(lowerer), end = label_new(lowerer);
    lower_condition(lowerer, term->parts[0], body, end);
    place(lowerer, body);
    lower_loop_body(lowerer, term, end);
    add_ir(lowerer, OP_LOOP, NO_RESULT, head, 0, NULL);
    lowerer->loops--;
    place(lowerer, end);
}

// Unrolling is what lets each modifier's own facts decide whether it costs anything.
static bool should_unroll(const Lowerer *lowerer, const Term *loop, Value first, Value last) {
    enum { MOST_MODIFIERS = 200, MOST_ITEMS = 16 };
    if (!is_constant(first) || !is_constant(last) || !lowerer->compiler->model->purpose.optimizes) return false;
    Wide count = (Wide)last.constant - first.constant + 1;
    if (!span_in_library(loop->span)) return false;
    if (loop->local->type->kind == TYPE_MODIFIER) return count <= MOST_MODIFIERS && !lowerer->procedure->cold;
    return loop->op && count <= MOST_ITEMS && !(term_effects(loop) & ~(unsigned)EFFECT_FAILS);
}

static void lower_pass(Lowerer *lowerer, const Term *loop, Value list, Value index, int end) {
    if (loop->kind == TERM_FOR_EACH) {
        index = add_computation(lowerer, OP_ITEM, slot_kind(loop->local->type), 0, 2, (Value[]){list, index});
        if (loop->local->assigned) index = shared(lowerer, &(Term){.type = loop->local->type}, index);
    }
    bind_local(lowerer, loop->local, index);
    lower_loop_body(lowerer, loop, end);
}

static void lower_for(Lowerer *lowerer, const Term *term) {
    bool each = term->kind == TERM_FOR_EACH;
    Value list = lower_value(lowerer, term->parts[0]), first = each ? constant_value(SLOT_PLAIN, 1) : list;
    Value last =
        each ? add_computation(lowerer, OP_COUNT, SLOT_PLAIN, 0, 1, &list) : lower_value(lowerer, term->parts[1]);
    int end = label_new(lowerer), start = label_new(lowerer);
    if (should_unroll(lowerer, term, first, last)) {
        for (Wide i = first.constant; i <= last.constant && lowerer->reachable; i++)
            lower_pass(lowerer, term, list, constant_value(SLOT_PLAIN, (Slot)i), end);
    } else {
        branch(lowerer, OP_JUMP_NOT_LESS, last, first, start, end);
        place(lowerer, start);
        Value index = add_computation(lowerer, OP_MOVE, SLOT_PLAIN, 0, 1, &first);
        int head = place_loop_head(lowerer);
        lower_pass(lowerer, term, list, index, end);
        add_ir(lowerer, OP_NEXT, index.reg, head, 2, (Value[]){index, last});
        lowerer->loops--;
    }
    place(lowerer, end);
}

static void lower_leave(Lowerer *lowerer, const Term *term) {
    const LoopLabels *loop = lowerer->loop;
    while (loop->loop != term->loop || loop->frame != lowerer->frame) loop = loop->outer;
    jump(lowerer, term->kind == TERM_BREAK ? loop->end : loop->next);
}

static void lower_return(Lowerer *lowerer, const Term *term) {
    Frame *frame = lowerer->frame;
    Value value = term->count ? lower_to(lowerer, term->parts[0], frame->destination)
                              : deliver(lowerer, (Value){ABSENT, SLOT_PLAIN, 0}, frame->destination);
    arrive(lowerer, frame->exit, value);
}

static Value lower_plain(Lowerer *lowerer, const Term *term) {
    Value value;
    switch (term->kind) {
    case TERM_CONSTANT: return constant_value(slot_kind(term->type), term->value);
    case TERM_NUMBER:
        return constant_value(SLOT_NUMBER, number_new(&lowerer->compiler->constants, fraction_reduce(*term->number)));
    case TERM_TEXT: return text_value(lowerer, term->text);
    case TERM_KNOWN: return constant_value(SLOT_PLAIN, *term->flag);
    case TERM_LIST: return lower_list(lowerer, term);
    case TERM_LOCAL: return lower_local(lowerer, term);
    case TERM_VARIABLE:
        guard_variable(lowerer, term->variable);
        return shared(lowerer, term,
                      add_computation(lowerer, OP_GET_GLOBAL, slot_kind(term->type),
                                      variable_cell(lowerer->compiler, term->variable), 0, NULL));
    case TERM_FIELD:
    case TERM_SET_FIELD: return lower_field(lowerer, term);
    case TERM_NEW:
        return add_computation(lowerer, OP_NEW, SLOT_REFERENCE, term->type->number, term->count,
                               lower_parts(lowerer, term));
    case TERM_OPERATION:
    case TERM_BUILTIN: return lower_operation(lowerer, term);
    case TERM_ROLL: return lower_roll(lowerer, term);
    case TERM_YIELD: return lower_yield(lowerer, term);
    case TERM_LET: bind_local(lowerer, term->local, lower_value(lowerer, term->parts[0])); break;
    case TERM_SET_LOCAL:
        value = lower_value(lowerer, term->parts[0]);
        add_ir(lowerer, OP_MOVE, lowerer->frame->locals[term->local->number].reg, 0, 1, &value);
        break;
    case TERM_SET_VARIABLE: lower_set_variable(lowerer, term); break;
    case TERM_WHILE: lower_while(lowerer, term); break;
    case TERM_FOR_RANGE:
    case TERM_FOR_EACH: lower_for(lowerer, term); break;
    case TERM_BREAK:
    case TERM_CONTINUE: lower_leave(lowerer, term); break;
    case TERM_RETURN: lower_return(lowerer, term); break;
    default:
        add_ir(lowerer, term->kind == TERM_FAIL ? OP_FAIL : OP_HALT, NO_RESULT, 0, term->count,
               lower_parts(lowerer, term));
    }
    return NOTHING;
}

static Value lower_compare(Lowerer *lowerer, const Term *term, Destination destination) {
    Value a = lower_value(lowerer, term->parts[0]), b = lower_value(lowerer, term->parts[1]);
    if (destination.kind == TO_BRANCH) {
        branch(lowerer, term->op, a, b, destination.yes, destination.no);
        return NOTHING;
    }
    int labels[2] = {label_new(lowerer), label_new(lowerer)};
    Junction own, *junction = junction_for(lowerer, term->type, &destination, &own);
    branch(lowerer, term->op, a, b, labels[1], labels[0]);
    for (int truth = 1; truth >= 0; truth--) {
        place(lowerer, labels[truth]);
        arrive(lowerer, junction, deliver(lowerer, constant_value(SLOT_PLAIN, truth), destination));
    }
    return meet(lowerer, &own);
}

Value lower_to(Lowerer *lowerer, const Term *term, Destination destination) {
    if (!lowerer->reachable) return NOTHING;
    Span outer = lowerer->span;
    if (!span_in_library(term->span)) lowerer->span = term->span;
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
    lowerer->span = outer;
    return value;
}
