// One forward pass that remembers what each register, field and comparison is known to hold, and uses it: constants
// and copies are propagated, repeated work is dropped, and a branch whose outcome is known becomes a jump or nothing.
//
// Facts sit on a stack. A label pops those learnt since the first jump to it, leaving the ones that hold on every way
// there. Each write gives its register or cell a new version, and facts are keyed by versions, so a write outdates them
// without a search. The versions' history lets an `else` go back to those that its test saw.
#include "ir/ir.h"
#include "program/operate.h"

typedef struct {
    Value value;
    int version; // Of the value's register.
    bool holds;
} Fact;

typedef struct {
    int op, detail, constants, cell_version, call_version, padding;
    Slot args[3];
} Question;

// What is known of one version of a register, as the numbers of facts.
typedef struct {
    int copy, nonzero, fresh;
} Knowledge;

typedef struct {
    int thing, old_version;
} Change;

typedef struct {
    const Step *step;
    int jumps;
    int first_fact, first_change; // The first of each since some jump here.
    Step branch;                  // The jump, if there is just one.
} Label;

typedef struct {
    Compiler *compiler;
    Procedure *procedure;
    Arena *arena;
    VEC(Fact) facts; // The first stands for "not known".
    Ints standing;
    Steps kept;
    Map answers;
    int *versions;            // Of each register, then of what calls can change, then of each cell.
    VEC(Knowledge) knowledge; // By version.
    VEC(Change) history;
    int *revisited;    // By thing: the last label, from 1, that dealt with it.
    int *last_mention; // By register: its position among the kept steps.
    const int *mentions;
    Label *labels;
    int *loop_ends;
    bool changed;
} Simplifier;

static int calls_thing(const Simplifier *simplifier) { return simplifier->procedure->registers.count; }
static Knowledge *knowledge_of(const Simplifier *simplifier, int reg) {
    return &simplifier->knowledge.items[simplifier->versions[reg]];
}

// Only the cells that this procedure touches are numbered, so that a small one costs little in a large script.
static int cell_thing(const Simplifier *simplifier, int cell) { return simplifier->compiler->cells[cell].thing; }

static void set_version(Simplifier *simplifier, int thing, int version) {
    PUSH(simplifier->arena, simplifier->history, {thing, simplifier->versions[thing]});
    simplifier->versions[thing] = version;
}

static void renew(Simplifier *simplifier, int thing) {
    set_version(simplifier, thing, simplifier->knowledge.count);
    PUSH(simplifier->arena, simplifier->knowledge, {0});
}

static int learn(Simplifier *simplifier, Value value) {
    PUSH(simplifier->arena, simplifier->standing, simplifier->facts.count);
    PUSH(simplifier->arena, simplifier->facts, {value, value.reg >= 0 ? simplifier->versions[value.reg] : 0, true});
    return simplifier->facts.count - 1;
}

static const Value *recall(const Simplifier *simplifier, int number) {
    const Fact *fact = &simplifier->facts.items[number];
    return fact->holds && (fact->value.reg < 0 || fact->version == simplifier->versions[fact->value.reg]) ? &fact->value
                                                                                                          : NULL;
}

static Question question_of(const Simplifier *simplifier, Opcode op, int detail, int count, const Value *args) {
    Question question = {.op = (int)op, .detail = detail};
    if (op == OP_GET_FIELD || op == OP_GET_GLOBAL) {
        question.cell_version = simplifier->versions[cell_thing(simplifier, detail)];
        if (simplifier->compiler->cells[detail].set_in_calls)
            question.call_version = simplifier->versions[calls_thing(simplifier)];
    }
    for (int i = 0; i < count; i++) {
        question.constants |= is_constant(args[i]) << i;
        question.args[i] =
            is_constant(args[i]) ? args[i].constant : slot_pair(args[i].reg, simplifier->versions[args[i].reg]);
    }
    return question;
}

static const Value *answer_to(const Simplifier *simplifier, const Question *question) {
    int entry = map_find(&simplifier->answers, question, sizeof *question);
    return entry < 0 ? NULL : recall(simplifier, simplifier->answers.items[entry].number);
}

static void learn_answer(Simplifier *simplifier, const Question *question, Value value) {
    int entry = map_intern(simplifier->arena, &simplifier->answers, question, sizeof *question);
    simplifier->answers.items[entry].number = learn(simplifier, value);
}

static bool is_nonzero(const Simplifier *simplifier, Value value) {
    return is_constant(value) ? value.constant != 0
                              : recall(simplifier, knowledge_of(simplifier, value.reg)->nonzero) != NULL;
}

// Two registers that were each given a NEW record cannot hold the same one.
static bool is_fresh(const Simplifier *simplifier, Value value) {
    return value.reg >= 0 && recall(simplifier, knowledge_of(simplifier, value.reg)->fresh);
}

static void learn_nonzero(Simplifier *simplifier, Value value) {
    if (value.reg >= 0 && !is_nonzero(simplifier, value))
        knowledge_of(simplifier, value.reg)->nonzero = learn(simplifier, value);
}

// Outdates whatever was known of the things that the step writes.
static void apply_writes(Simplifier *simplifier, const Step *step) {
    if (step->result != NO_RESULT) renew(simplifier, step->result);
    if (step->op == OP_SET_FIELD || step->op == OP_SET_GLOBAL) renew(simplifier, cell_thing(simplifier, step->detail));
    if (step->op == OP_CALL) renew(simplifier, calls_thing(simplifier));
}

// ---- Branches ----

static bool tests_equality(Opcode op) { return op == OP_JUMP_EQUAL || op == OP_JUMP_UNEQUAL; }
static bool is_positive(Opcode op) { return op == OP_JUMP_EQUAL || op == OP_JUMP_LESS; }
static Question comparison_of(const Simplifier *simplifier, const Step *branch) {
    return question_of(simplifier, tests_equality(branch->op) ? OP_JUMP_EQUAL : OP_JUMP_LESS, 0, 2, branch->args);
}

static void learn_outcome(Simplifier *simplifier, const Step *branch, bool taken) {
    bool holds = taken == is_positive(branch->op);
    Value a = branch->args[0], b = branch->args[1];
    if (tests_equality(branch->op) && is_constant(b) && (holds || b.constant == 0)) {
        if (holds)
            knowledge_of(simplifier, a.reg)->copy = learn(simplifier, constant_value(a.kind, b.constant));
        else
            learn_nonzero(simplifier, a);
        return;
    }
    Question question = comparison_of(simplifier, branch);
    learn_answer(simplifier, &question, constant_value(SLOT_PLAIN, holds));
}

// 1 if it is taken, 0 if it is not, and -1 if that is not known.
static int outcome_of(const Simplifier *simplifier, const Step *branch) {
    Value a = branch->args[0], b = branch->args[1];
    if (is_constant(a) && is_constant(b)) return jump_taken(branch->op, a.constant, b.constant);
    if (same_value(a, b)) return jump_taken(branch->op, 0, 0);
    if (tests_equality(branch->op) && is_fresh(simplifier, a) && is_fresh(simplifier, b))
        return branch->op == OP_JUMP_UNEQUAL;
    if (tests_equality(branch->op) && is_constant(b) && b.constant == 0)
        return is_nonzero(simplifier, a) ? branch->op == OP_JUMP_UNEQUAL : -1;
    Question question = comparison_of(simplifier, branch);
    const Value *known = answer_to(simplifier, &question);
    return known ? (known->constant != 0) == is_positive(branch->op) : -1;
}

static void resolve_arguments(const Simplifier *simplifier, Step *step) {
    for (int i = 0; i < step->count; i++) {
        const Value *copy =
            step->args[i].reg >= 0 ? recall(simplifier, knowledge_of(simplifier, step->args[i].reg)->copy) : NULL;
        if (copy) step->args[i] = *copy;
    }
    // Equality is asked one way round, with any constant last.
    if (tests_equality(step->op) && step->args[0].reg < step->args[1].reg) {
        Value lesser = step->args[0];
        step->args[0] = step->args[1];
        step->args[1] = lesser;
    }
}

static bool is_read(const Step *step) { return step->op == OP_GET_FIELD || step->op == OP_GET_GLOBAL; }

// The value that a step is bound to read, if it is read only for the test after it.
static const Value *foreseen_read(const Simplifier *simplifier, const Step *step) {
    if (!is_read(step) || simplifier->mentions[step->result] != 2 || !is_branch(step[1].op)) return NULL;
    Step read = *step;
    Value record = step->count ? step->args[0] : (Value){0};
    read.args = &record;
    resolve_arguments(simplifier, &read);
    Question question = question_of(simplifier, read.op, read.detail, read.count, read.args);
    return answer_to(simplifier, &question);
}

// A jump to a test that it is bound to pass, or to fail, can go straight to where that leads.
static void thread_jump(Simplifier *simplifier, Step *jump) {
    for (int hops = 0; hops < 8; hops++) {
        const Step *next = simplifier->labels[jump->detail].step;
        while (next->op == OP_LABEL && !simplifier->loop_ends[next->detail]) next++;
        const Value *read = foreseen_read(simplifier, next);
        next += read != NULL;
        if (!is_branch(next->op)) return;
        Step test = *next;
        Value args[] = {next->args[0], next->args[1]};
        if (read && args[0].reg != next[-1].result && args[1].reg != next[-1].result) return;
        if (read) args[args[1].reg == next[-1].result] = *read;
        test.args = args;
        resolve_arguments(simplifier, &test);
        int outcome = outcome_of(simplifier, &test);
        if (outcome < 0 || (outcome == 0 && (next[1].op != OP_LABEL || simplifier->loop_ends[next[1].detail]))) return;
        jump->detail = outcome ? next->detail : next[1].detail;
        simplifier->changed = true;
    }
}

static bool simplify_jump(Simplifier *simplifier, Step *step) {
    int outcome = step->op == OP_JUMP ? -1 : outcome_of(simplifier, step);
    simplifier->changed |= outcome >= 0;
    if (outcome == 0) return false;
    if (outcome == 1) *step = (Step){.op = OP_JUMP, .result = NO_RESULT, .detail = step->detail, .site = step->site};
    thread_jump(simplifier, step);
    Label *label = &simplifier->labels[step->detail];
    if (label->jumps++ == 0) {
        label->first_fact = simplifier->facts.count;
        label->branch = *step;
        label->first_change = simplifier->history.count;
    }
    if (step->op != OP_JUMP) learn_outcome(simplifier, step, false);
    return true;
}

static void enter_label(Simplifier *simplifier, const Step *step, bool falls_in) {
    const Label *label = &simplifier->labels[step->detail];
    while (label->jumps && simplifier->standing.count && LAST(simplifier->standing) >= label->first_fact) {
        simplifier->facts.items[simplifier->standing.items[--simplifier->standing.count]].holds = false;
    }
    // With one way here, things are as they were at its start. With several, any of them may have been changed.
    bool only_way = !falls_in && label->jumps == 1;
    for (int at = label->first_change, end = label->jumps ? simplifier->history.count : 0; at < end; at++) {
        Change change = simplifier->history.items[at];
        if (simplifier->revisited[change.thing] == step->detail + 1) continue;
        simplifier->revisited[change.thing] = step->detail + 1;
        if (only_way)
            set_version(simplifier, change.thing, change.old_version);
        else
            renew(simplifier, change.thing);
    }
    if (only_way && label->branch.op != OP_JUMP) learn_outcome(simplifier, &label->branch, true);
    const Step *end = simplifier->procedure->steps.items + simplifier->loop_ends[step->detail];
    for (const Step *inside = step; inside <= end; inside++) apply_writes(simplifier, inside);
}

// ---- Values ----

static bool become_move(Simplifier *simplifier, Step *step, Value value) {
    if (step->op != OP_MOVE) *step = step_new(simplifier->compiler, OP_MOVE, step->result, 0, 1, &value);
    if (value.reg == step->result) return false;
    bool nonzero = is_nonzero(simplifier, value);
    apply_writes(simplifier, step);
    knowledge_of(simplifier, step->result)->copy = learn(simplifier, value);
    if (nonzero && value.reg >= 0) learn_nonzero(simplifier, register_value(simplifier->procedure, step->result));
    return true;
}

static bool can_repeat(const Step *step) {
    if (step->op == OP_BUILTIN) return step->count <= 3 && !(builtins[step->detail].flags & BUILTIN_FRESH);
    return step->op == OP_GET_FIELD || step->op == OP_GET_GLOBAL || (step->op >= OP_ADD && step->op < OP_LOOKUP);
}

// Using a register again keeps it alive until here, and every call or roll on the way has to list it. Thousands of
// registers held across thousands of calls would make that quadratic, so long holds draw on one budget.
static bool can_hold_until_here(Simplifier *simplifier, Value value) {
    enum { SHORT_HOLD = 64, LONG_HOLDS_BUDGET = 4000000 };
    if (is_constant(value)) return true;
    int steps = simplifier->kept.count - simplifier->last_mention[value.reg];
    if (steps <= SHORT_HOLD) return true;
    if (simplifier->compiler->steps_held + steps > LONG_HOLDS_BUDGET) return false;
    simplifier->compiler->steps_held += steps;
    return true;
}

static bool simplify_computation(Simplifier *simplifier, Step *step) {
    Value result = register_value(simplifier->procedure, step->result), folded;
    Question question;
    const Value *known = NULL;
    if (fold(simplifier->compiler, step, result.kind, &folded)) known = &folded;
    if (!known && can_repeat(step)) {
        question = question_of(simplifier, step->op, step->detail, step->count, step->args);
        known = answer_to(simplifier, &question);
        if (known && !can_hold_until_here(simplifier, *known)) known = NULL;
    }
    simplifier->changed |= known != NULL;
    if (known) return become_move(simplifier, step, *known);
    apply_writes(simplifier, step);
    if (can_repeat(step)) learn_answer(simplifier, &question, result);
    if (step->op != OP_NEW) return true;
    knowledge_of(simplifier, result.reg)->nonzero = knowledge_of(simplifier, result.reg)->fresh =
        learn(simplifier, result);
    for (int i = 0; i < step->count; i++) {
        int cell = field_cell(simplifier->compiler, step, i);
        if (step->args[i].reg == ABSENT || step->args[i].reg == result.reg ||
            simplifier->compiler->cells[cell].content != VARIES)
            continue;
        question = question_of(simplifier, OP_GET_FIELD, cell, 1, &result);
        learn_answer(simplifier, &question, step->args[i]);
    }
    return true;
}

static bool simplify_store(Simplifier *simplifier, Step *step) {
    Opcode read = step->op == OP_SET_FIELD ? OP_GET_FIELD : OP_GET_GLOBAL;
    Question question = question_of(simplifier, read, step->detail, step->count - 1, step->args);
    const Value *stored = answer_to(simplifier, &question);
    if (stored && same_value(*stored, step->args[step->count - 1])) return false;
    apply_writes(simplifier, step);
    question = question_of(simplifier, read, step->detail, step->count - 1, step->args);
    learn_answer(simplifier, &question, step->args[step->count - 1]);
    return true;
}

static void keep_step(Simplifier *simplifier, const Step *step) {
    int position = simplifier->kept.count;
    if (step->result != NO_RESULT) simplifier->last_mention[step->result] = position;
    for (int i = 0; i < step->count; i++) {
        if (step->args[i].reg >= 0) simplifier->last_mention[step->args[i].reg] = position;
    }
    PUSH(simplifier->arena, simplifier->kept, *step);
}

// Gives whether to keep it.
static bool simplify_step(Simplifier *simplifier, Step *step) {
    resolve_arguments(simplifier, step);
    if (step->op == OP_NEED || step->op == OP_GET_FIELD || step->op == OP_SET_FIELD) {
        step->sure |= is_nonzero(simplifier, step->args[0]);
        learn_nonzero(simplifier, step->args[0]);
    }
    if (step->op == OP_NEED) return !step->sure;
    if (step->op == OP_MOVE) return become_move(simplifier, step, step->args[0]);
    if (step->op == OP_SET_FIELD || step->op == OP_SET_GLOBAL) return simplify_store(simplifier, step);
    if (step->op == OP_JUMP || is_branch(step->op)) return simplify_jump(simplifier, step);
    if ((step->op == OP_GET_FIELD || step->op == OP_GET_GLOBAL) &&
        simplifier->compiler->cells[step->detail].content == ALWAYS_THE_SAME) {
        if (step->op == OP_GET_FIELD && !step->sure)
            keep_step(simplifier,
                      &(Step){.op = OP_NEED, .count = 1, .result = NO_RESULT, .site = step->site, .args = step->args});
        simplifier->changed = true;
        return become_move(simplifier, step,
                           constant_value(simplifier->procedure->registers.items[step->result].kind,
                                          simplifier->compiler->cells[step->detail].value.constant));
    }
    if (step->result != NO_RESULT) return simplify_computation(simplifier, step);
    apply_writes(simplifier, step);
    return true;
}

// Threading a jump past a test needs a label just after it.
static void label_tests(Simplifier *simplifier) {
    Procedure *procedure = simplifier->procedure;
    Steps steps = {0};
    RESERVE(simplifier->arena, steps, procedure->steps.count + procedure->label_count);
    for (int i = 0, after_label = false; i < procedure->steps.count; i++) {
        const Step *step = &procedure->steps.items[i];
        PUSH(simplifier->arena, steps, *step);
        if (after_label && is_branch(step->op))
            PUSH(simplifier->arena, steps, {.op = OP_LABEL, .result = NO_RESULT, .detail = procedure->label_count++});
        else
            after_label = step->op == OP_LABEL || (after_label && is_read(step));
    }
    procedure->steps = steps;
}

// Gives every register, and every cell that the procedure touches, a first version.
static void number_things(Simplifier *simplifier) {
    Compiler *compiler = simplifier->compiler;
    int count = calls_thing(simplifier) + 1, visit = ++compiler->visits;
    EACH (step, simplifier->procedure->steps) {
        bool touches = is_read(step) || step->op == OP_SET_FIELD || step->op == OP_SET_GLOBAL;
        for (int i = 0; i < (step->op == OP_NEW ? step->count : touches); i++) {
            Cell *cell = &compiler->cells[touches ? step->detail : field_cell(compiler, step, i)];
            if (cell->visit != visit) cell->thing = count++;
            cell->visit = visit;
        }
        if (step->op == OP_LABEL) simplifier->labels[step->detail].step = step;
    }
    simplifier->versions = NEW_ARRAY(simplifier->arena, int, count);
    simplifier->revisited = NEW_ARRAY(simplifier->arena, int, count);
    RESERVE(simplifier->arena, simplifier->knowledge, 2 * count);
    CLEAR_ITEMS(simplifier->knowledge.items, count);
    for (int thing = 0; thing < count; thing++) simplifier->versions[thing] = simplifier->knowledge.count++;
}

bool simplify(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    Simplifier simplifier = {
        .compiler = compiler, .procedure = procedure, .arena = &arena, .mentions = coalesce_moves(&arena, procedure)};
    Steps home = procedure->steps;
    label_tests(&simplifier);
    simplifier.labels = NEW_ARRAY(&arena, Label, procedure->label_count + 1);
    simplifier.loop_ends = find_loop_ends(&arena, procedure);
    simplifier.last_mention = NEW_ARRAY(&arena, int, procedure->registers.count + 1);
    number_things(&simplifier);
    RESERVE(&arena, simplifier.kept, procedure->steps.count);
    PUSH(&arena, simplifier.facts, {.holds = false});
    bool reachable = true;
    EACH (each, procedure->steps) {
        Step step = *each;
        if (step.op == OP_LABEL) {
            // Falling into a label is a jump too, and may be threaded like one.
            Step entry = {.op = OP_JUMP, .result = NO_RESULT, .detail = step.detail};
            if (reachable && simplifier.labels[step.detail].jumps) thread_jump(&simplifier, &entry);
            if (entry.detail != step.detail && simplify_jump(&simplifier, &entry)) {
                keep_step(&simplifier, &entry);
                reachable = false;
            }
            if (!reachable && !simplifier.labels[step.detail].jumps) continue;
            enter_label(&simplifier, each, reachable);
            reachable = true;
            if (simplifier.labels[step.detail].jumps || simplifier.loop_ends[step.detail])
                keep_step(&simplifier, &step);
        } else if (reachable && simplify_step(&simplifier, &step)) {
            keep_step(&simplifier, &step);
            reachable = falls_through(step.op);
        }
    }
    RESERVE(compiler->arena, home, simplifier.kept.count);
    COPY_ITEMS(home.items, simplifier.kept.items, simplifier.kept.count);
    home.count = simplifier.kept.count;
    procedure->steps = home;
    arena_release(&arena);
    return simplifier.changed;
}
