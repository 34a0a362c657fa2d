// One forward pass that remembers what each register, location and comparison is known to be,
// and uses it: constants and copies are propagated, repeated work is dropped, and a branch whose
// outcome is known becomes a jump or nothing. facts.h says how it remembers.
//
// A jump is "threaded" when it is sent past a test whose outcome is known on its own path: see
// branches.c. `changed` is set only by what could let another round do more, and dropping a step
// that did nothing cannot.
#include "ir/fold.h"
#include "optimize/passes.h"
#include "optimize/simplifier.h"

void resolve_arguments(const Simplifier *simplifier, Step *step) {
    Value *args = step->args;
    for (int i = 0; i < step->arg_count; i++) {
        const Value *copy =
            is_register(args[i]) ? known_copy(&simplifier->facts, args[i].reg) : NULL;
        if (copy) args[i] = *copy;
    }
    // Equality is always asked one way round, with the higher register first and any constant last.
    bool tests_equality = is_branch(step) && opcode_has(step->op, OP_COMMUTES);
    if (tests_equality && args[0].reg < args[1].reg) SWAP(args[0], args[1]);
}

static void keep_step(Simplifier *simplifier, Step step) {
    int position = simplifier->kept.count;
    if (step.result != NO_RESULT) simplifier->last_mention[step.result] = position;
    for (int i = 0; i < step.arg_count; i++) {
        if (is_register(step.args[i])) simplifier->last_mention[step.args[i].reg] = position;
    }
    PUSH(simplifier->arena, simplifier->kept, step);
}

// ---- Values. Each of these gives whether the step is still wanted. ----

static bool become_move(Simplifier *simplifier, Step *step, Value value) {
    Facts *facts = &simplifier->facts;
    if (step->op != OP_MOVE) *step = move_step(simplifier->compiler, step->result, value);
    if (value.reg == step->result) return false;
    bool is_nonzero_register = is_register(value) && known_nonzero(facts, value);
    facts_apply_writes(facts, step);
    learn_copy(facts, step->result, value);
    if (is_nonzero_register)
        learn_nonzero(facts, register_value(simplifier->procedure, step->result));
    return true;
}

// Whether doing it twice, with nothing written between, gives the very same value.
static bool is_repeatable(const Step *step) {
    if (step->op != OP_BUILTIN) return is_load(step) || opcode_has(step->op, OP_IS_OPERATOR);
    return step->arg_count <= MOST_EXPRESSION_ARGS &&
           !(builtins[step->builtin].flags & BUILTIN_FRESH);
}

// Using a register again keeps it alive until here, and every call or roll on the way has to list
// it. Thousands of registers kept across thousands of calls would make that quadratic, so long
// waits draw on one budget.
static bool can_keep_alive(Simplifier *simplifier, Value value) {
    enum { SHORT_WAIT = 64, LONG_WAITS_BUDGET = 4000000 };
    if (is_constant(value)) return true;
    int steps = simplifier->kept.count - simplifier->last_mention[value.reg];
    if (steps <= SHORT_WAIT) return true;
    if (simplifier->compiler->steps_held + steps > LONG_WAITS_BUDGET) return false;
    simplifier->compiler->steps_held += steps;
    return true;
}

static void learn_fields_of_new(Simplifier *simplifier, const Step *new, Value record) {
    Facts *facts = &simplifier->facts;
    learn_fresh(facts, record);
    for (int i = 0; i < new->arg_count; i++) {
        Value value = new->args[i];
        int field = argument_location(simplifier->compiler, new, i);
        bool is_overwritten = value.reg == record.reg;
        bool varies = simplifier->compiler->locations[field].content == VARIES;
        if (value.reg == ABSENT || is_overwritten || !varies) continue;
        Expression load = expression_of(facts, OP_GET_FIELD, field, 1, &record);
        learn_result(facts, &load, value);
    }
}

static bool simplify_computation(Simplifier *simplifier, Step *step) {
    Facts *facts = &simplifier->facts;
    Value result = register_value(simplifier->procedure, step->result);
    Value folded;
    if (fold(simplifier->compiler, step, result.kind, &folded)) {
        simplifier->changed = true;
        return become_move(simplifier, step, folded);
    }
    if (!is_repeatable(step)) {
        facts_apply_writes(facts, step);
        if (step->op == OP_NEW) learn_fields_of_new(simplifier, step, result);
        return true;
    }
    Expression expression =
        expression_of(facts, step->op, step->detail, step->arg_count, step->args);
    const Value *earlier = known_result(facts, &expression);
    if (earlier && can_keep_alive(simplifier, *earlier)) {
        simplifier->changed = true;
        return become_move(simplifier, step, *earlier);
    }
    facts_apply_writes(facts, step);
    learn_result(facts, &expression, result);
    return true;
}

static bool simplify_load(Simplifier *simplifier, Step *load) {
    const Location *location = &simplifier->compiler->locations[load->location];
    if (location->content != ALWAYS_THE_SAME) return simplify_computation(simplifier, load);
    if (touches_field(load) && !load->has_record) keep_step(simplifier, need_step(load));
    simplifier->changed = true;
    SlotKind kind = simplifier->procedure->registers.items[load->result].kind;
    return become_move(simplifier, load, constant_value(kind, location->value.constant));
}

// The load that would read back what the store sets.
static Expression load_for(const Facts *facts, const Step *store) {
    Opcode load = touches_field(store) ? OP_GET_FIELD : OP_GET_GLOBAL;
    return expression_of(facts, load, store->location, store->arg_count - 1, store->args);
}

static bool simplify_store(Simplifier *simplifier, Step *store) {
    Facts *facts = &simplifier->facts;
    Expression before = load_for(facts, store);
    const Value *already_there = known_result(facts, &before);
    if (already_there && same_value(*already_there, stored_value(store))) return false;
    facts_apply_writes(facts, store);
    // The store has given the location a new version, so this is not the same expression as before.
    Expression after = load_for(facts, store);
    learn_result(facts, &after, stored_value(store));
    return true;
}

static bool simplify_step(Simplifier *simplifier, Step *step) {
    resolve_arguments(simplifier, step);
    if (step->op == OP_NEED || touches_field(step)) {
        // The run gets past this step only if its record is not none, so later steps can count on
        // that.
        step->has_record |= known_nonzero(&simplifier->facts, step->args[0]);
        learn_nonzero(&simplifier->facts, step->args[0]);
    }
    if (step->op == OP_NEED) return !step->has_record;
    if (step->op == OP_MOVE) return become_move(simplifier, step, step->args[0]);
    if (step->op == OP_JUMP || is_branch(step)) return simplify_jump(simplifier, step);
    if (is_store(step)) return simplify_store(simplifier, step);
    if (is_load(step)) return simplify_load(simplifier, step);
    if (step->result != NO_RESULT) return simplify_computation(simplifier, step);
    facts_apply_writes(&simplifier->facts, step);
    return true;
}

// ---- Getting ready ----

static int *count_mentions(Arena *arena, const Procedure *procedure) {
    int *mentions = NEW_ARRAY(arena, int, procedure->registers.count + 1);
    EACH (step, procedure->steps) {
        if (step->result != NO_RESULT) mentions[step->result]++;
        for (int i = 0; i < step->arg_count; i++) {
            if (is_register(step->args[i])) mentions[step->args[i].reg]++;
        }
    }
    return mentions;
}

// `t = a + b; x = t` becomes `x = a + b` when t is mentioned nowhere else.
static void coalesce_moves(Procedure *procedure, const int *mentions) {
    Step *steps = procedure->steps.items;
    int count = 0;
    EACH (step, procedure->steps) {
        bool moves_register = step->op == OP_MOVE && is_register(step->args[0]);
        int source = moves_register ? step->args[0].reg : NO_RESULT;
        bool is_temporary =
            moves_register && source >= procedure->parameter_count && mentions[source] == 2;
        if (is_temporary && count > 0 && steps[count - 1].result == source)
            steps[count - 1].result = step->result;
        else
            steps[count++] = *step;
    }
    procedure->steps.count = count;
}

// To thread a jump past a test that it would fail, there must be a label just after the test.
// Those that are not used are dropped again on the way through.
static Steps with_labels_after_tests(Arena *arena, Procedure *procedure) {
    Steps steps = {0};
    RESERVE(arena, steps, procedure->steps.count + procedure->label_count);
    bool follows_label = false; // With nothing between but loads.
    EACH (step, procedure->steps) {
        PUSH(arena, steps, *step);
        if (follows_label && is_branch(step))
            PUSH(arena, steps, label_step(OP_LABEL, procedure->label_count++));
        else
            follows_label = step->op == OP_LABEL || (follows_label && is_load(step));
    }
    return steps;
}

static Label *find_label_steps(Arena *arena, const Procedure *procedure) {
    Label *labels = NEW_ARRAY(arena, Label, procedure->label_count + 1);
    EACH (step, procedure->steps) {
        if (step->op == OP_LABEL) labels[step->label].step = step;
    }
    return labels;
}

// ---- The walk ----

// Falling into a label is a jump too, and may be threaded like one. Gives whether it was.
static bool thread_fall(Simplifier *simplifier, int label) {
    Step jump = label_step(OP_JUMP, label);
    thread_jump(simplifier, &jump);
    if (jump.label == label) return false;
    simplify_jump(simplifier, &jump);
    keep_step(simplifier, jump);
    return true;
}

// Gives whether what follows can be reached.
static bool pass_label(Simplifier *simplifier, const Step *step, bool falls_in) {
    bool is_jumped_to = simplifier->labels[step->label].jumps > 0;
    if (falls_in && is_jumped_to && thread_fall(simplifier, step->label)) falls_in = false;
    if (!falls_in && !is_jumped_to) return false;
    enter_label(simplifier, step, falls_in);
    if (is_jumped_to || simplifier->loop_ends[step->label]) keep_step(simplifier, *step);
    return true;
}

static void walk(Simplifier *simplifier) {
    bool reachable = true;
    EACH (each, simplifier->procedure->steps) {
        Step step = *each;
        if (step.op == OP_LABEL) {
            reachable = pass_label(simplifier, each, reachable);
        } else if (reachable && simplify_step(simplifier, &step)) {
            keep_step(simplifier, step);
            reachable = falls_through(&step);
        }
    }
}

bool simplify(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    Simplifier simplifier = {.compiler = compiler, .procedure = procedure, .arena = &arena};
    simplifier.mentions = count_mentions(&arena, procedure);
    coalesce_moves(procedure, simplifier.mentions);

    // The walk reads a scratch copy, and its result goes back into the procedure's own array.
    Steps own_steps = procedure->steps;
    procedure->steps = with_labels_after_tests(&arena, procedure);
    simplifier.labels = find_label_steps(&arena, procedure);
    simplifier.loop_ends = find_loop_ends(&arena, procedure);
    simplifier.last_mention = NEW_ARRAY(&arena, int, procedure->registers.count + 1);
    simplifier.facts = facts_new(&arena, compiler, procedure);
    RESERVE(&arena, simplifier.kept, procedure->steps.count);
    walk(&simplifier);

    RESERVE(compiler->arena, own_steps, simplifier.kept.count);
    COPY_ITEMS(own_steps.items, simplifier.kept.items, simplifier.kept.count);
    own_steps.count = simplifier.kept.count;
    procedure->steps = own_steps;
    arena_release(&arena);
    return simplifier.changed;
}
