#include "compile/builder.h"

#include "ir/fold.h"
#include "program/operate.h"

static Steps *steps_of(const Builder *builder) { return &builder->procedure->steps; }

static bool same_site(const Site *a, const Site *b) {
    return a->span.source == b->span.source && a->span.start == b->span.start &&
           a->span.end == b->span.end && a->field == b->field;
}

// Neighbouring steps mostly come from one place, and share its entry.
int add_site(Builder *builder, Site site) {
    Program *program = builder->compiler->program;
    if (program->sites.count == 0 || !same_site(&LAST(program->sites), &site))
        PUSH(builder->compiler->program_arena, program->sites, site);
    return program->sites.count - 1;
}

// ---- Steps ----

void build_step(Builder *builder, Step step) {
    if (!builder->reachable) return;
    step.site = add_site(builder, (Site){.span = builder->span});
    PUSH(builder->compiler->arena, *steps_of(builder), step);
    if (has_target(&step)) builder->label_uses.items[step.label]++;
    builder->reachable = falls_through(&step);
}

void build_move(Builder *builder, int to, Value value) {
    build_step(builder, move_step(builder->compiler, to, value));
}

Value build_computation(Builder *builder, Step step, SlotKind kind) {
    if (!builder->reachable) return NOTHING;
    Value folded;
    if (fold(builder->compiler, &step, kind, &folded)) return folded;
    step.result = register_new(builder->compiler, builder->procedure, kind);
    build_step(builder, step);
    return register_value(builder->procedure, step.result);
}

Value build_operation(Builder *builder, Opcode op, SlotKind kind, int arg_count,
                      const Value *args) {
    return build_computation(builder, step_new(builder->compiler, op, arg_count, args), kind);
}

// ---- Jumps and labels ----

int label_new(Builder *builder) {
    PUSH(builder->compiler->arena, builder->label_uses, 0);
    return builder->procedure->label_count++;
}

void build_jump(Builder *builder, int label) { build_step(builder, label_step(OP_JUMP, label)); }

// The `yes` label is usually placed next, and then the jump to it is taken back.
void build_branch(Builder *builder, Opcode op, Value a, Value b, int yes, int no) {
    if (is_constant(a) && is_constant(b)) {
        build_jump(builder, jump_taken(op, a.constant, b.constant) ? yes : no);
        return;
    }
    Step branch = step_new(builder->compiler, opcodes[op].opposite, 2, (Value[]){a, b});
    branch.label = no;
    build_step(builder, branch);
    build_jump(builder, yes);
}

void place_label(Builder *builder, int label) {
    Steps *steps = steps_of(builder);
    int *uses = &builder->label_uses.items[label];
    bool was_just_jumped_to =
        *uses > 0 && LAST(*steps).op == OP_JUMP && LAST(*steps).label == label;
    if (was_just_jumped_to) {
        steps->count--;
        --*uses;
        builder->reachable = true;
    }
    if (*uses == 0) return;
    builder->reachable = true;
    build_step(builder, label_step(OP_LABEL, label));
}

int place_loop_head(Builder *builder) {
    int head = label_new(builder);
    build_step(builder, label_step(OP_LABEL, head));
    return head;
}

// ---- Junctions ----

void arrive(Builder *builder, Junction *junction, Value value) {
    if (!builder->reachable) return;
    if (junction->arrivals++ == 0) junction->first = value;
    if (value.reg != ABSENT) {
        Procedure *procedure = builder->procedure;
        if (junction->reg == NO_RESULT)
            junction->reg = register_new(builder->compiler, procedure, value.kind);
        // `none` and `[]` are plain zeros until they meet something that says what they stand for.
        if (value.kind != SLOT_PLAIN) procedure->registers.items[junction->reg].kind = value.kind;
        build_move(builder, junction->reg, value);
    }
    build_jump(builder, junction->label);
}

Value meet(Builder *builder, const Junction *junction) {
    if (junction->arrivals == 0) return NOTHING;
    place_label(builder, junction->label);
    if (junction->reg == NO_RESULT) return NOTHING;
    if (junction->arrivals > 1) return register_value(builder->procedure, junction->reg);

    // With only one way here its value can be used as it is, which keeps a constant a constant.
    Steps *steps = steps_of(builder);
    if (LAST(*steps).result == junction->reg) steps->count--;
    return junction->first;
}
