// Lets exact odds tell which results of a roll make no difference, without comparing whole states.
// docs/exact_odds.md follows one script through this.
//
// A "region" is the code from a roll to the last use of its result. It may take in one more roll.
// Inside it, a register is "rolled" if its value comes from the dice by plain arithmetic. This pass
// adds TRACE steps, which append to a list in the VM, the "trace", everything that passes between
// the rolled registers and the rest of the run:
//
//   going out  the way that each branch on a rolled value goes, and any rolled value that is
//              stored, handed to some other step, or still alive at the MERGE that ends the region
//   coming in  each ordinary value that a rolled one is combined or compared with
//
// Two things follow, and odds/exact/classes.c leans on both.
//
//   1. From one state, results that leave the same trace end in the same state, since the dice had
//      no other way to affect it. So the 10,000 ways that two d100s can fall cost only as many
//      states as the table has rows.
//   2. Suppose that from another state, one result of each such class leaves the trace that it left
//      before. Then on every path the arithmetic had the same inputs as before, so it sorts all the
//      results into the same classes. They need be found only once.
#include "optimize/passes.h"

enum { LONGEST_REGION = 800, MOST_ROLLS = 2 };

typedef struct {
    int region; // The rest is valid only for this one.
    int rolls;  // The most rolls on any way to the label.
} LabelRolls;

typedef struct {
    Compiler *compiler;
    Procedure *procedure;
    Arena *arena;
    const int *loop_ends, *label_positions;
    const int *last_uses; // By register: the position of the last step that reads it.
    Steps out;

    // The region in hand. Marks are stamped with its number, so that none need be cleared.
    int region;
    int *rolled_in; // By register.
    Ints rolled;
    int last_rolled_use;
    LabelRolls *label_rolls;
    bool has_traced_place; // Since the last point at which paths could part or meet.
} Tracer;

static const Step *step_at(const Tracer *tracer, int at) {
    return &tracer->procedure->steps.items[at];
}

// ---- Which registers are rolled ----

static bool is_rolled(const Tracer *tracer, int reg) {
    return reg >= 0 && tracer->rolled_in[reg] == tracer->region;
}

static bool reads_rolled(const Tracer *tracer, const Step *step) {
    for (int i = 0; i < step->arg_count; i++) {
        if (is_rolled(tracer, step->args[i].reg)) return true;
    }
    return false;
}

// Whether its outcome depends on nothing but its operands' own bits, or the faces in a rolled list.
static bool is_arithmetic(const Tracer *tracer, const Step *step) {
    if (step->op == OP_COUNT || step->op == OP_ITEM) return is_rolled(tracer, step->args[0].reg);
    return step->op == OP_MOVE || step->op == OP_NEXT || is_branch(step) ||
           opcode_has(step->op, OP_IS_ON_INTS);
}

// Gives whether the step's result is newly known to be rolled.
static bool spread_to_result(Tracer *tracer, const Step *step) {
    if (step->result == NO_RESULT || is_rolled(tracer, step->result)) return false;
    bool passes_on = is_arithmetic(tracer, step) && reads_rolled(tracer, step);
    if (step->op != OP_ROLL && !passes_on) return false;
    tracer->rolled_in[step->result] = tracer->region;
    tracer->last_rolled_use = MAX(tracer->last_rolled_use, tracer->last_uses[step->result]);
    PUSH(tracer->arena, tracer->rolled, step->result);
    return true;
}

// ---- Where a region ends ----

// A loop can be inside a region if it is wholly inside, and neither rolls nor leaves.
static bool loop_fits(const Tracer *tracer, int head, int limit) {
    int end = tracer->loop_ends[step_at(tracer, head)->label];
    for (int at = head; at <= end; at++) {
        if (at >= limit) return false;
        Opcode op = step_at(tracer, at)->op;
        if (op == OP_ROLL || opcode_has(op, OP_LEAVES)) return false;
    }
    return true;
}

// `rolls` have been made on the way to this step.
static bool must_stop_before(const Tracer *tracer, int start, int at, int limit, int rolls) {
    const Step *step = step_at(tracer, at);
    if (opcode_has(step->op, OP_LEAVES)) return true;
    if (closes_loop(step)) return tracer->label_positions[step->label] < start;
    if (step->op == OP_LABEL) return !loop_fits(tracer, at, limit);
    if (step->op != OP_ROLL || at == start) return false;
    // A second roll is worth taking in only if the first is still to be used.
    return rolls == MOST_ROLLS || tracer->last_rolled_use <= at;
}

// Gives the most rolls on any way to the label that has been seen so far.
static int note_rolls_at_label(Tracer *tracer, int label, int rolls) {
    LabelRolls *known = &tracer->label_rolls[label];
    if (known->region == tracer->region) rolls = MAX(rolls, known->rolls);
    *known = (LabelRolls){tracer->region, rolls};
    return rolls;
}

// The furthest that a region from this roll could reach. It marks the rolled registers as it goes,
// since whether a second roll is taken in depends on how long the first is used.
static int find_limit(Tracer *tracer, int start) {
    int limit = MIN(tracer->procedure->steps.count, start + LONGEST_REGION);
    int rolls = 0;
    for (int at = start; at < limit; at++) {
        const Step *step = step_at(tracer, at);
        if (must_stop_before(tracer, start, at, limit, rolls)) return at;
        if (step->op == OP_ROLL) rolls++;
        if (step->op == OP_LABEL) rolls = note_rolls_at_label(tracer, step->label, rolls);
        if (has_target(step)) note_rolls_at_label(tracer, step->label, rolls);
        if (!falls_through(step)) rolls = 0;
        spread_to_result(tracer, step);
    }
    return limit;
}

// It ends after the last use of a rolled value, but never inside a loop.
static int find_end(Tracer *tracer, int start) {
    int limit = find_limit(tracer, start);
    // A loop can carry a rolled value back to an earlier step, so this goes on until it settles.
    for (bool grew = true; grew;) {
        grew = false;
        for (int at = start; at < limit; at++)
            grew |= spread_to_result(tracer, step_at(tracer, at));
    }
    int last = start;
    for (int at = start; at < limit; at++) {
        const Step *step = step_at(tracer, at);
        if (step->op == OP_ROLL || reads_rolled(tracer, step)) last = at;
    }
    for (int at = start; at <= last; at++) {
        const Step *step = step_at(tracer, at);
        if (step->op == OP_LABEL) last = MAX(last, tracer->loop_ends[step->label]);
    }
    return last + 1;
}

// ---- Adding the TRACE steps ----

static void put(Tracer *tracer, Step step) { PUSH(tracer->compiler->arena, tracer->out, step); }

// Records that the run came this way.
static void trace_place(Tracer *tracer) {
    put(tracer, (Step){.op = OP_TRACE, .result = NO_RESULT, .trace = TRACE_PLACE});
}

static Step trace_step(Tracer *tracer, int reg) {
    Value value = register_value(tracer->procedure, reg);
    Step step = step_new(tracer->compiler, OP_TRACE, 1, &value);
    step.trace = value.kind == SLOT_PLAIN ? TRACE_VALUE : TRACE_LIST;
    return step;
}

// A weak one is dropped, as registers are allocated, if nothing else goes on to read the register.
static void trace_if_alive(Tracer *tracer, int reg, int flags) {
    Step step = trace_step(tracer, reg);
    step.trace |= flags;
    step.weak = true;
    put(tracer, step);
}

static void trace_arguments(Tracer *tracer, const Step *step) {
    bool arithmetic = is_arithmetic(tracer, step);
    for (int i = 0; i < step->arg_count; i++) {
        if (!is_register(step->args[i])) continue;
        int reg = step->args[i].reg;
        bool comes_in = arithmetic && !is_rolled(tracer, reg);
        bool goes_out = !arithmetic && is_rolled(tracer, reg);
        // Whatever shapes a roll decides which results it has, wherever it came from.
        if (comes_in || goes_out || step->op == OP_ROLL) put(tracer, trace_step(tracer, reg));
    }
}

// A register is marked as rolled for the whole region, but at its start it may still hold an
// ordinary value from before. That is one more input. It is traced only when this roll is the first
// of a throw, since by a second roll the register may hold what came of the first, and tracing that
// would give each result a class of its own.
static void trace_values_from_before(Tracer *tracer, const Step *roll) {
    EACH (reg, tracer->rolled) {
        if (*reg != roll->result) trace_if_alive(tracer, *reg, TRACE_AT_START);
    }
}

// A trace must show which of the steps on rolled values were run, or two different paths could
// leave the same one. One place is enough for each straight stretch of code that has any. A label
// or an ordinary branch starts a new stretch. So does a branch on a rolled value, which traces its
// own place.
static void put_traced(Tracer *tracer, Step step) {
    // A region is of no use without its roll, so it is too late to drop one.
    step.must_run |= step.op == OP_ROLL;
    bool sets_rolled = is_rolled(tracer, step.result);
    if (!sets_rolled && !reads_rolled(tracer, &step)) {
        put(tracer, step);
        if (step.op == OP_LABEL || has_target(&step)) tracer->has_traced_place = false;
        return;
    }
    if (!tracer->has_traced_place) trace_place(tracer);
    tracer->has_traced_place = true;
    trace_arguments(tracer, &step);
    put(tracer, step);

    if (step.op == OP_ROLL) {
        trace_values_from_before(tracer, &step);
    } else if (sets_rolled && !is_arithmetic(tracer, &step)) {
        // An ordinary value has come into a register that is rolled on other paths.
        trace_if_alive(tracer, step.result, 0);
    }
    // This is reached only if the branch was not taken, which is what tells the two ways apart.
    if (has_target(&step)) trace_place(tracer);
}

static void put_merge(Tracer *tracer) {
    EACH (reg, tracer->rolled)
        trace_if_alive(tracer, *reg, 0);
    put(tracer, (Step){.op = OP_MERGE, .result = NO_RESULT});
}

// A jump that leaves the region goes by way of a stub, which holds its MERGE.
typedef struct {
    int target, stub;
} Exit;

typedef VEC(Exit) Exits;

static int stub_for(Tracer *tracer, Exits *exits, int target) {
    EACH (exit, *exits) {
        if (exit->target == target) return exit->stub;
    }
    PUSH(tracer->arena, *exits, {target, .stub = tracer->procedure->label_count++});
    return LAST(*exits).stub;
}

static void put_stubs(Tracer *tracer, Exits exits, bool falls_in) {
    int after = tracer->procedure->label_count++;
    if (falls_in) put(tracer, label_step(OP_JUMP, after));
    EACH (exit, exits) {
        put(tracer, label_step(OP_LABEL, exit->stub));
        put_merge(tracer);
        put(tracer, label_step(OP_JUMP, exit->target));
    }
    if (falls_in) put(tracer, label_step(OP_LABEL, after));
}

// Gives the position at which the region ends.
static int put_region(Tracer *tracer, int start) {
    tracer->region++;
    tracer->rolled.count = 0;
    tracer->last_rolled_use = 0;
    tracer->has_traced_place = false;
    int end = find_end(tracer, start);

    Exits exits = {0};
    for (int at = start; at < end; at++) {
        Step step = *step_at(tracer, at);
        bool leaves_region = has_target(&step) && tracer->label_positions[step.label] >= end;
        if (leaves_region) step.label = stub_for(tracer, &exits, step.label);
        put_traced(tracer, step);
    }
    bool falls_out = falls_through(step_at(tracer, end - 1));
    if (falls_out) put_merge(tracer);
    if (exits.count > 0) put_stubs(tracer, exits, falls_out);
    return end;
}

static int *find_last_uses(Arena *arena, const Procedure *procedure) {
    int *last_uses = NEW_ARRAY(arena, int, procedure->registers.count + 1);
    for (int at = 0; at < procedure->steps.count; at++) {
        const Step *step = &procedure->steps.items[at];
        for (int i = 0; i < step->arg_count; i++) {
            if (is_register(step->args[i])) last_uses[step->args[i].reg] = at;
        }
    }
    return last_uses;
}

void add_traces(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    Tracer tracer = {.compiler = compiler,
                     .procedure = procedure,
                     .arena = &arena,
                     .loop_ends = find_loop_ends(&arena, procedure),
                     .label_positions = find_labels(&arena, procedure),
                     .last_uses = find_last_uses(&arena, procedure),
                     .rolled_in = NEW_ARRAY(&arena, int, procedure->registers.count + 1),
                     .label_rolls = NEW_ARRAY(&arena, LabelRolls, procedure->label_count + 1)};
    for (int at = 0; at < procedure->steps.count;) {
        if (step_at(&tracer, at)->op == OP_ROLL)
            at = put_region(&tracer, at);
        else
            put(&tracer, *step_at(&tracer, at++));
    }
    procedure->steps = tracer.out;
    arena_release(&arena);
}
