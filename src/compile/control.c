// Lowers blocks, choices and loops.
#include "compile/lowerer.h"

static void lower_condition(Lowerer *lowerer, const Term *term, int yes, int no) {
    lower_to(lowerer, term, (Destination){TO_BRANCH, yes, no});
}

// ---- Blocks ----

// Narration is left out whole when nobody reads it. Anything else is still worked out, as far as it
// could roll, change anything or fail.
static void lower_statement(Lowerer *lowerer, const Term *statement) {
    bool is_unread = !is_for(lowerer, PURPOSE_NARRATES) && is_skippable_narration(statement);
    if (!is_unread) lower_value(lowerer, statement);
}

Value lower_block(Lowerer *lowerer, const Term *term, Destination destination) {
    int statements = has_value(term->type) ? term->count - 1 : term->count;
    for (int i = 0; i < statements && lowerer->builder.reachable; i++)
        lower_statement(lowerer, term->parts[i]);
    if (!has_value(term->type)) return deliver(lowerer, NOTHING, destination);
    return lower_to(lowerer, term->parts[statements], destination);
}

// ---- Choices ----

// A term with several paths, each of which ends at the junction.
typedef struct {
    const Term *term;
    Destination destination;
    Junction *junction;
} Choice;

static void lower_arm(Lowerer *lowerer, const Choice *choice, const Term *arm) {
    Value value = lower_to(lowerer, arm, choice->destination);
    arrive(&lowerer->builder, choice->junction,
           has_value(choice->term->type) ? value : absent_value());
}

Value lower_compare(Lowerer *lowerer, const Term *term, Destination destination) {
    Builder *builder = &lowerer->builder;
    Value a = lower_value(lowerer, term->parts[0]);
    Value b = lower_value(lowerer, term->parts[1]);
    if (destination.kind == TO_BRANCH) {
        build_branch(builder, term->opcode, a, b, destination.yes, destination.no);
        return NOTHING;
    }
    int no = label_new(builder);
    int yes = label_new(builder);
    Junction own;
    Junction *junction = junction_for(lowerer, term->type, &destination, &own);
    build_branch(builder, term->opcode, a, b, yes, no);
    place_label(builder, yes);
    arrive(builder, junction, deliver(lowerer, plain_constant(true), destination));
    place_label(builder, no);
    arrive(builder, junction, deliver(lowerer, plain_constant(false), destination));
    return meet(builder, &own);
}

Value lower_if(Lowerer *lowerer, const Term *term, Destination destination) {
    Builder *builder = &lowerer->builder;
    int yes = label_new(builder);
    int no = label_new(builder);
    Junction own;
    Choice choice = {term, destination};
    choice.junction = junction_for(lowerer, term->type, &choice.destination, &own);
    lower_condition(lowerer, term->parts[0], yes, no);
    place_label(builder, yes);
    lower_arm(lowerer, &choice, term->parts[1]);
    place_label(builder, no);
    lower_arm(lowerer, &choice, term->parts[2]);
    return meet(builder, &own);
}

static const Term *switch_case(const Term *term, Slot value) { return term->parts[1 + value]; }

// A binary search among the values that the subject can have, which are in order.
static void lower_cases(Lowerer *lowerer, const Choice *choice, Value subject, const int *values,
                        int count) {
    if (count == 1) {
        lower_arm(lowerer, choice, switch_case(choice->term, values[0]));
        return;
    }
    Builder *builder = &lowerer->builder;
    int half = count / 2;
    int below = label_new(builder);
    int rest = label_new(builder);
    build_branch(builder, OP_JUMP_LESS, subject, plain_constant(values[half]), below, rest);
    place_label(builder, below);
    lower_cases(lowerer, choice, subject, values, half);
    place_label(builder, rest);
    lower_cases(lowerer, choice, subject, values + half, count - half);
}

Value lower_switch(Lowerer *lowerer, const Term *term, Destination destination) {
    Value subject = lower_value(lowerer, term->parts[0]);
    if (is_constant(subject))
        return lower_to(lowerer, switch_case(term, subject.constant), destination);
    Ints values = {0};
    for (int value = 0; value < term->count - 1; value++) {
        if (switch_case(term, value)) PUSH(lowerer->compiler->arena, values, value);
    }
    Junction own;
    Choice choice = {term, destination};
    choice.junction = junction_for(lowerer, term->type, &choice.destination, &own);
    lower_cases(lowerer, &choice, subject, values.items, values.count);
    return meet(&lowerer->builder, &own);
}

// ---- Loops ----

static void lower_loop_body(Lowerer *lowerer, const Term *loop, int end) {
    LoopLabels labels = {.loop = loop,
                         .frame = lowerer->frame,
                         .next = label_new(&lowerer->builder),
                         .end = end,
                         .outer = lowerer->loop};
    lowerer->loop = &labels;
    lower_value(lowerer, loop->parts[loop->count - 1]);
    lowerer->loop = labels.outer;
    place_label(&lowerer->builder, labels.next);
}

void lower_while(Lowerer *lowerer, const Term *term) {
    Builder *builder = &lowerer->builder;
    int head = place_loop_head(builder);
    int body = label_new(builder);
    int end = label_new(builder);
    lowerer->loops++;
    lower_condition(lowerer, term->parts[0], body, end);
    place_label(builder, body);
    lower_loop_body(lowerer, term, end);
    build_step(builder, label_step(OP_LOOP, head));
    lowerer->loops--;
    place_label(builder, end);
}

// Both kinds of `for` count from one number to another. Over a list, those are its positions.
typedef struct {
    const Term *term;
    Value list;
    Value first, last;
    int end; // The label after it.
} Count;

static void lower_pass_with(Lowerer *lowerer, const Count *count, Value value) {
    const Local *local = count->term->local;
    if (local->assigned) value = share(lowerer, local->type, value);
    bind_local(lowerer, local, value);
    lower_loop_body(lowerer, count->term, count->end);
}

static void lower_pass(Lowerer *lowerer, const Count *count, Value index) {
    const Local *local = count->term->local;
    Value value = index;
    if (count->term->kind == TERM_FOR_EACH) {
        Value args[] = {count->list, index};
        value = build_operation(&lowerer->builder, OP_ITEM, slot_kind(local->type), 2, args);
    }
    lower_pass_with(lowerer, count, value);
}

// Unrolling is what lets each modifier's own facts decide whether it costs anything.
static bool should_unroll(const Lowerer *lowerer, const Count *count) {
    enum { MOST_MODIFIERS = 200, MOST_ITEMS = 16 };
    const Term *loop = count->term;
    if (!is_for(lowerer, PURPOSE_OPTIMIZES)) return false;
    if (!is_constant(count->first) || !is_constant(count->last)) return false;
    Wide passes = (Wide)count->last.constant - count->first.constant + 1;
    if (loop->local->type->kind == TYPE_MODIFIER)
        return passes <= MOST_MODIFIERS && !lowerer->builder.procedure->cold;
    bool only_computes = !(term_effects(loop) & ~(unsigned)EFFECT_FAILS);
    return loop->builds_list && passes <= MOST_ITEMS && only_computes;
}

static void lower_unrolled(Lowerer *lowerer, const Count *count) {
    for (Wide i = count->first.constant; i <= count->last.constant && lowerer->builder.reachable;
         i++)
        lower_pass(lowerer, count, plain_constant((Slot)i));
}

static void lower_counted(Lowerer *lowerer, const Count *count) {
    Builder *builder = &lowerer->builder;
    int start = label_new(builder);
    build_branch(builder, OP_JUMP_NOT_LESS, count->last, count->first, start, count->end);
    place_label(builder, start);
    Value index = build_operation(builder, OP_MOVE, SLOT_PLAIN, 1, &count->first);
    int head = place_loop_head(builder);
    lowerer->loops++;
    lower_pass(lowerer, count, index);
    lowerer->loops--;

    Step next = step_new(lowerer->compiler, OP_NEXT, 2, (Value[]){index, count->last});
    next.result = index.reg;
    next.label = head;
    build_step(builder, next);
}

// The library goes through a battle's armies as a list. Where that is just the two, no list need be
// made. A script's own loops could be nested deeply enough for this to multiply its size.
static bool unroll_short_list(Lowerer *lowerer, Count *count) {
    ShortList list = lowerer->latest_short_list;
    bool is_that_list = list.count > 0 && list.reg == count->list.reg;
    if (!is_that_list || !span_in_library(count->term->span)) return false;
    if (!is_for(lowerer, PURPOSE_OPTIMIZES) || lowerer->builder.procedure->cold) return false;
    count->end = label_new(&lowerer->builder);
    for (int i = 0; i < list.count; i++)
        lower_pass_with(lowerer, count, list.items[i]);
    place_label(&lowerer->builder, count->end);
    return true;
}

void lower_for(Lowerer *lowerer, const Term *term) {
    Count count = {term};
    if (term->kind == TERM_FOR_EACH) {
        count.list = lower_value(lowerer, term->parts[0]);
        if (unroll_short_list(lowerer, &count)) return;
        count.first = plain_constant(1);
        count.last = build_operation(&lowerer->builder, OP_COUNT, SLOT_PLAIN, 1, &count.list);
    } else {
        count.first = lower_value(lowerer, term->parts[0]);
        count.last = lower_value(lowerer, term->parts[1]);
    }
    count.end = label_new(&lowerer->builder);
    if (should_unroll(lowerer, &count))
        lower_unrolled(lowerer, &count);
    else
        lower_counted(lowerer, &count);
    place_label(&lowerer->builder, count.end);
}

// ---- Leaving ----

void lower_leave(Lowerer *lowerer, const Term *term) {
    const LoopLabels *labels = lowerer->loop;
    while (labels->loop != term->loop || labels->frame != lowerer->frame)
        labels = labels->outer;
    build_jump(&lowerer->builder, term->kind == TERM_BREAK ? labels->end : labels->next);
}

void lower_return(Lowerer *lowerer, const Term *term) {
    Frame *frame = lowerer->frame;
    Value value = term->count > 0 ? lower_to(lowerer, term->parts[0], frame->destination)
                                  : deliver(lowerer, absent_value(), frame->destination);
    arrive(&lowerer->builder, frame->exit, value);
}
