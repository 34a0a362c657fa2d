// Lets exact odds tell which results of a roll make no difference, without comparing whole states.
//
// From each roll, a stretch of code takes in at most one more roll and the arithmetic on their results. Inside it, the
// registers that hold rolled values are "tainted", and WITNESS steps write a trail of everything that passes between
// them and the rest of the run: the branches that they decide, the values that they are combined with, and any of them
// that is stored, or still in use at the MERGE that ends the stretch. Two things follow.
//
//   1. From one state, results that leave the same trail end in the same state. So the 10,000 ways that two d100s
//      can fall cost only as many states as the table has rows.
//   2. If, from another state, one result of each such class leaves the trail that it left before, then the tainted
//      arithmetic had the same inputs, and the classes are the same. So they need be found only once.
#include "ir/ir.h"

enum { LONGEST_STRETCH = 800, MOST_ROLLS = 2 };

typedef struct {
    Compiler *compiler;
    Procedure *procedure;
    Arena *arena;
    int *loop_ends, *label_places;
    int *last_uses;           // By register.
    int *tainted_in;          // By register: the stretch's number.
    int *rolls_at, *rolls_in; // By label: the most rolls on the way there, and in which stretch.
    int stretch;
    Ints tainted;
    int last_tainted_use;
    Steps out;
} Witnesser;

static bool is_tainted(const Witnesser *witnesser, int reg) {
    return reg >= 0 && witnesser->tainted_in[reg] == witnesser->stretch;
}

static bool reads_taint(const Witnesser *witnesser, const Step *step) {
    for (int i = 0; i < step->count; i++) {
        if (is_tainted(witnesser, step->args[i].reg)) return true;
    }
    return false;
}

// Whether its outcome depends on nothing but its operands' own bits, or on the faces in a rolled list.
static bool is_arithmetic(const Witnesser *witnesser, const Step *step) {
    if (step->op == OP_COUNT || step->op == OP_ITEM) return is_tainted(witnesser, step->args[0].reg);
    return step->op == OP_MOVE || (step->op >= OP_ADD && step->op <= OP_MAXIMUM) || is_branch(step->op) ||
           step->op == OP_NEXT;
}

static bool spread_taint(Witnesser *witnesser, const Step *step) {
    bool taints = step->op == OP_ROLL || (is_arithmetic(witnesser, step) && reads_taint(witnesser, step));
    if (!taints || step->result == NO_RESULT || is_tainted(witnesser, step->result)) return false;
    witnesser->tainted_in[step->result] = witnesser->stretch;
    witnesser->last_tainted_use = MAX(witnesser->last_tainted_use, witnesser->last_uses[step->result]);
    PUSH(witnesser->arena, witnesser->tainted, step->result);
    return true;
}

static bool leaves_procedure(Opcode op) { return op == OP_CALL || op == OP_YIELD || op == OP_RETURN || op == OP_HALT; }

static bool loop_fits(const Witnesser *witnesser, int head, int limit) {
    int end = witnesser->loop_ends[witnesser->procedure->steps.items[head].detail];
    for (int i = head; i <= end; i++) {
        if (i >= limit || witnesser->procedure->steps.items[i].op == OP_ROLL ||
            leaves_procedure(witnesser->procedure->steps.items[i].op))
            return false;
    }
    return true;
}

// The furthest that a stretch from this roll could reach.
static int find_limit(Witnesser *witnesser, int start) {
    int limit = MIN(witnesser->procedure->steps.count, start + LONGEST_STRETCH), rolls = 0;
    for (int at = start; at < limit; at++) {
        const Step *step = &witnesser->procedure->steps.items[at];
        if (leaves_procedure(step->op) || (closes_loop(step->op) && witnesser->label_places[step->detail] < start))
            return at;
        if (step->op == OP_ROLL && at > start && (rolls == MOST_ROLLS || witnesser->last_tainted_use <= at)) return at;
        if (step->op == OP_LABEL && !loop_fits(witnesser, at, limit)) return at;
        rolls += step->op == OP_ROLL;
        if (step->op == OP_LABEL || has_target(step->op)) {
            int *known = &witnesser->rolls_at[step->detail];
            *known = witnesser->rolls_in[step->detail] == witnesser->stretch ? MAX(*known, rolls) : rolls;
            witnesser->rolls_in[step->detail] = witnesser->stretch;
            if (step->op == OP_LABEL) rolls = *known;
        }
        if (!falls_through(step->op)) rolls = 0;
        spread_taint(witnesser, step);
    }
    return limit;
}

// It stops after the last use of a rolled value, but never inside a loop.
static int find_end(Witnesser *witnesser, int start, int limit) {
    const Step *steps = witnesser->procedure->steps.items;
    for (bool grew = true; grew;) {
        grew = false;
        for (int at = start; at < limit; at++) grew |= spread_taint(witnesser, &steps[at]);
    }
    int last = start;
    for (int at = start; at < limit; at++) {
        if (steps[at].op == OP_ROLL || reads_taint(witnesser, &steps[at])) last = at;
    }
    for (int at = start; at <= last; at++) {
        if (steps[at].op == OP_LABEL) last = MAX(last, witnesser->loop_ends[steps[at].detail]);
    }
    return last + 1;
}

static void put(Witnesser *witnesser, Step step) { PUSH(witnesser->compiler->arena, witnesser->out, step); }
static void put_plain(Witnesser *witnesser, Opcode op, int detail) {
    put(witnesser, (Step){.op = op, .result = NO_RESULT, .detail = detail});
}

static void witness(Witnesser *witnesser, int reg, int flags, bool weak) {
    Value value = register_value(witnesser->procedure, reg);
    Step step = step_new(witnesser->compiler, OP_WITNESS, NO_RESULT,
                         flags | (value.kind == SLOT_PLAIN ? WITNESS_VALUE : WITNESS_LIST), 1, &value);
    step.weak = weak;
    put(witnesser, step);
}

static void put_merge(Witnesser *witnesser) {
    EACH (reg, witnesser->tainted) witness(witnesser, *reg, 0, true);
    put_plain(witnesser, OP_MERGE, 0);
}

static void put_witnessed(Witnesser *witnesser, Step step, bool *place_noted) {
    bool writes = is_tainted(witnesser, step.result), involved = writes || reads_taint(witnesser, &step),
         arithmetic = is_arithmetic(witnesser, &step);
    if (involved && !*place_noted) put_plain(witnesser, OP_WITNESS, WITNESS_PLACE);
    for (int i = 0; involved && i < step.count; i++) {
        int reg = step.args[i].reg;
        if (reg >= 0 && (step.op == OP_ROLL || is_tainted(witnesser, reg) != arithmetic))
            witness(witnesser, reg, 0, false);
    }
    put(witnesser, step);
    for (int i = 0; step.op == OP_ROLL && i < witnesser->tainted.count; i++) {
        if (witnesser->tainted.items[i] != step.result)
            witness(witnesser, witnesser->tainted.items[i], WITNESS_AT_START, true);
    }
    if (writes && !arithmetic && step.op != OP_ROLL) witness(witnesser, step.result, 0, true);
    if (involved && has_target(step.op)) put_plain(witnesser, OP_WITNESS, WITNESS_PLACE);
    *place_noted = step.op == OP_LABEL ? false : involved || (*place_noted && !has_target(step.op));
}

static void put_stretch(Witnesser *witnesser, int start, int end) {
    typedef struct {
        int target, stub;
    } Exit;
    Procedure *procedure = witnesser->procedure;
    VEC(Exit) exits = {0};
    bool place_noted = false;
    for (int at = start; at < end; at++) {
        Step step = procedure->steps.items[at];
        if (has_target(step.op) && witnesser->label_places[step.detail] >= end) {
            int known = 0;
            while (known < exits.count && exits.items[known].target != step.detail) known++;
            if (known == exits.count) PUSH(witnesser->arena, exits, {step.detail, procedure->label_count++});
            step.detail = exits.items[known].stub;
        }
        put_witnessed(witnesser, step, &place_noted);
    }
    bool falls_out = falls_through(procedure->steps.items[end - 1].op);
    int after = procedure->label_count++;
    if (falls_out) put_merge(witnesser);
    if (falls_out && exits.count) put_plain(witnesser, OP_JUMP, after);
    EACH (exit, exits) {
        put_plain(witnesser, OP_LABEL, exit->stub);
        put_merge(witnesser);
        put_plain(witnesser, OP_JUMP, exit->target);
    }
    if (falls_out && exits.count) put_plain(witnesser, OP_LABEL, after);
}

void add_witnesses(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    int labels = procedure->label_count + 1, registers = procedure->registers.count + 1;
    Witnesser witnesser = {compiler,
                           procedure,
                           &arena,
                           find_loop_ends(&arena, procedure),
                           NEW_ARRAY(&arena, int, labels),
                           NEW_ARRAY(&arena, int, registers),
                           NEW_ARRAY(&arena, int, registers),
                           NEW_ARRAY(&arena, int, labels),
                           NEW_ARRAY(&arena, int, labels),
                           .stretch = 0};
    for (int at = 0; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        if (step->op == OP_LABEL) witnesser.label_places[step->detail] = at;
        for (int i = 0; i < step->count; i++) {
            if (step->args[i].reg >= 0) witnesser.last_uses[step->args[i].reg] = at;
        }
    }
    for (int at = 0; at < procedure->steps.count;) {
        if (procedure->steps.items[at].op != OP_ROLL) {
            put(&witnesser, procedure->steps.items[at++]);
            continue;
        }
        witnesser.stretch++;
        witnesser.tainted.count = witnesser.last_tainted_use = 0;
        int end = find_end(&witnesser, at, find_limit(&witnesser, at));
        put_stretch(&witnesser, at, end);
        at = end;
    }
    procedure->steps = witnesser.out;
    arena_release(&arena);
}
