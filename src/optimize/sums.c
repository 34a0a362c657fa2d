// Keeps running totals that nothing reads out of the states of exact odds, without hiding an
// overflow in one.
//
// A script's own sum stays in the program even if its result is unused, since it could overflow,
// and every command must agree on that. But `turns += 1` would then make each turn a new state. So
// this pass takes such totals out, and instead checks that every value which goes into one is
// small. A total then grows by a small amount a step at most, and a run would meet its step limit
// long before it could overflow.
//
// The check is a multiplication that overflows unless the value is small. If one does, the explorer
// starts again with a program that keeps its sums.
#include "optimize/passes.h"

// It takes 2^35 additions of less than this to overflow, which is eight times the usual limit on
// steps.
static const Slot SMALL = INT64_C(1) << 28;
static const Slot OVERFLOWS_UNLESS_SMALL = INT64_C(1) << 35;

typedef struct {
    Compiler *compiler;
    Arena *arena;
    // Whether each location, and each procedure's each register, can hold the result of an unread
    // sum.
    bool *location_has_total;
    bool **register_has_total;
    bool spread; // The latest pass found another.
} Totals;

static bool is_sum(const Compiler *compiler, const Step *step) {
    (void)compiler;
    return step->op == OP_ADD || step->op == OP_SUBTRACT;
}

// Afterwards a sum is not `needed` if only its chance of overflowing keeps it. False if there is no
// such sum.
static bool mark_unread_sums(Totals *totals) {
    StepList sums = mark_steps_needed_for_results(totals->compiler, is_sum);
    EACH (sum, sums) {
        if (!(*sum)->needed) return true;
    }
    return false;
}

static bool is_unread_sum(const Step *step) { return step->must_run && !step->needed; }
static bool has_total(const bool *registers, Value value) {
    return is_register(value) && registers[value.reg];
}

// ---- Where the totals go ----

static void reach(Totals *totals, bool *place) {
    totals->spread |= !*place;
    *place = true;
}

static void follow_step(Totals *totals, bool *registers, const Step *step) {
    bool moves_total = step->op == OP_MOVE && has_total(registers, step->args[0]);
    bool loads_total = is_load(step) && totals->location_has_total[step->location];
    if (is_unread_sum(step) || moves_total || loads_total) reach(totals, &registers[step->result]);
    if (is_store(step) && has_total(registers, stored_value(step)))
        reach(totals, &totals->location_has_total[step->location]);
}

// False if they are passed along so long a chain that following it is not worth the time.
static bool follow_totals(Totals *totals) {
    enum { MOST_PASSES = 16 };
    const Compiler *compiler = totals->compiler;
    totals->location_has_total = NEW_ARRAY(totals->arena, bool, compiler->location_count);
    totals->register_has_total = NEW_ARRAY(totals->arena, bool *, compiler->procedures.count);
    for (int i = 0; i < compiler->procedures.count; i++)
        totals->register_has_total[i] =
            NEW_ARRAY(totals->arena, bool, compiler->procedures.items[i]->registers.count);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        totals->spread = false;
        for (int i = 0; i < compiler->procedures.count; i++) {
            const Procedure *procedure = compiler->procedures.items[i];
            if (!procedure->reached) continue;
            EACH (step, procedure->steps)
                follow_step(totals, totals->register_has_total[i], step);
        }
        if (!totals->spread) return true;
    }
    return false;
}

// ---- Checking what goes into them ----

typedef struct {
    const Totals *totals;
    Procedure *procedure;
    const bool *registers; // Which of them can hold a total.
    bool *may_be_large;    // By register.
    Steps steps;           // The procedure's new ones.
    bool forgot;
} Rewrite;

static bool is_small_constant(Value value) {
    return is_constant(value) && value.constant > -SMALL && value.constant < SMALL;
}

// A check on a roll would make each of its results a case of its own, so it is worth knowing that
// none is needed.
static bool gives_small_result(const Step *step) {
    if (step->op == OP_MOVE) return is_small_constant(step->args[0]);
    if (step->op != OP_ROLL) return false;
    Value style = step->args[ROLL_STYLE];
    Value count = step->args[ROLL_COUNT];
    Value sides = step->args[ROLL_SIDES];
    if (!is_constant(style) || !is_small_constant(count) || !is_small_constant(sides)) return false;
    return !(style.constant & DICE_EXPLODING) && count.constant * sides.constant < SMALL;
}

static void check_is_small(Rewrite *rewrite, Value value, int site) {
    Compiler *compiler = rewrite->totals->compiler;
    if (value.reg == ABSENT || is_small_constant(value)) return;
    if (is_register(value) && !rewrite->may_be_large[value.reg]) return;
    int unused = register_new(compiler, rewrite->procedure, SLOT_PLAIN);
    Value factor = plain_constant(OVERFLOWS_UNLESS_SMALL);
    Step check = step_new(compiler, OP_MULTIPLY, 2, (Value[]){value, factor});
    check.result = unused;
    check.must_run = true;
    check.site = site;
    PUSH(compiler->arena, rewrite->steps, check);
}

// A total that is merely moved on needs no check.
static void check_incoming(Rewrite *rewrite, Value value, int site) {
    if (!has_total(rewrite->registers, value)) check_is_small(rewrite, value, site);
}

static void rewrite_step(Rewrite *rewrite, Step step) {
    Compiler *compiler = rewrite->totals->compiler;
    const bool *locations = rewrite->totals->location_has_total;
    const bool *registers = rewrite->registers;
    // Adding one total to another could double it at each step, so such a sum is kept.
    bool adds_to_total = is_unread_sum(&step) &&
                         has_total(registers, step.args[0]) != has_total(registers, step.args[1]);
    if (adds_to_total) {
        check_incoming(rewrite, step.args[0], step.site);
        check_incoming(rewrite, step.args[1], step.site);
        step.must_run = false;
        rewrite->forgot = true;
    }
    bool sets_total = step.result != NO_RESULT && registers[step.result];
    bool copies_in =
        (is_store(&step) && locations[step.location]) || (step.op == OP_MOVE && sets_total);
    if (copies_in) check_incoming(rewrite, stored_value(&step), step.site);
    for (int i = 0; step.op == OP_NEW && i < step.arg_count; i++) {
        if (locations[argument_location(compiler, &step, i)])
            check_incoming(rewrite, step.args[i], step.site);
    }
    PUSH(compiler->arena, rewrite->steps, step);

    // A loop's counter goes up by one a step, as a total may.
    bool is_accounted_for = adds_to_total || copies_in || step.op == OP_NEXT ||
                            (is_load(&step) && locations[step.location]);
    if (sets_total && !is_accounted_for)
        check_is_small(rewrite, register_value(rewrite->procedure, step.result), step.site);
}

static Rewrite rewrite_procedure(const Totals *totals, int number) {
    Procedure *procedure = totals->compiler->procedures.items[number];
    Rewrite rewrite = {totals, procedure, totals->register_has_total[number],
                       .may_be_large = NEW_ARRAY(totals->arena, bool, procedure->registers.count)};
    EACH (step, procedure->steps) {
        if (step->result != NO_RESULT && !gives_small_result(step))
            rewrite.may_be_large[step->result] = true;
    }
    for (int parameter = 0; parameter < procedure->parameter_count; parameter++) {
        rewrite.may_be_large[parameter] = true;
        if (rewrite.registers[parameter])
            check_is_small(&rewrite, register_value(procedure, parameter), 0);
    }
    EACH (step, procedure->steps)
        rewrite_step(&rewrite, *step);
    return rewrite;
}

static bool rewrite_program(const Totals *totals) {
    const Compiler *compiler = totals->compiler;
    VEC(Rewrite) rewrites = {0};
    bool forgot = false;
    for (int i = 0; i < compiler->procedures.count; i++) {
        if (!compiler->procedures.items[i]->reached) continue;
        PUSH(totals->arena, rewrites, rewrite_procedure(totals, i));
        forgot |= LAST(rewrites).forgot;
    }
    if (!forgot) return false;
    EACH (rewrite, rewrites)
        rewrite->procedure->steps = rewrite->steps;
    return true;
}

bool forget_unread_sums(Compiler *compiler) {
    Arena arena = {.memory = compiler->arena->memory};
    Totals totals = {.compiler = compiler, .arena = &arena};
    bool changed = mark_unread_sums(&totals) && follow_totals(&totals) && rewrite_program(&totals);
    arena_release(&arena);
    return changed;
}
