// Turns a decision tree into one LOOKUP. A tree here is a run of tests on one register, each way
// through which ends by setting one other register to a constant. Printed tables and small rules
// such as `if roll == 10 then 2 else 1` have that shape, and a branch on a die is one that the
// processor cannot predict.
//
// The table is filled in by simply following each value through the tree. Every test is against a
// constant, so all values beyond the outermost constants go the same way as the next one out.
#include "optimize/passes.h"
#include "program/operate.h"

enum { WIDEST_LOOKUP = 256, LONGEST_TREE = 200, NO_EXIT = -1 };

typedef struct {
    const Step *steps;
    const int *label_positions;
    const int *first_jumps; // By label: the position of the first jump to it, or -1 for a loop's.

    int start, end; // From its first branch, up to the step after its last leaf.
    int subject;    // The register that is tested,
    int result;     // and the one that is set.
    Slot low, high; // The range of values that the table must cover.
    int exit;       // The position of the label at which every way through meets.
} Tree;

// Of a branch that compares a register with a constant, which argument is the register.
static int register_side(const Step *branch) { return is_constant(branch->args[0]) ? 1 : 0; }

// ---- Finding a tree ----

static bool admit_leaf(Tree *tree, const Step *move) {
    if (tree->result == NO_RESULT) tree->result = move->result;
    Value value = move->args[0];
    bool sets_result = move->result == tree->result && move->result != tree->subject;
    return sets_result && is_constant(value) && value.kind == SLOT_PLAIN;
}

static bool admit_test(Tree *tree, const Step *branch) {
    Value tested = branch->args[register_side(branch)];
    Value bound = branch->args[1 - register_side(branch)];
    if (tested.reg != tree->subject || !is_constant(bound)) return false;
    if (bound.constant < INT32_MIN || bound.constant > INT32_MAX) return false;
    tree->low = MIN(tree->low, bound.constant - 1);
    tree->high = MAX(tree->high, bound.constant + 1);
    return tree->high - tree->low < WIDEST_LOOKUP;
}

// Whether the step can be part of the tree.
static bool admit(Tree *tree, const Step *step) {
    if (step->op == OP_JUMP) return true;
    // Nothing outside the tree may jump into it.
    if (step->op == OP_LABEL) return tree->first_jumps[step->label] >= tree->start;
    if (step->op == OP_MOVE) return admit_leaf(tree, step);
    return is_branch(step) && admit_test(tree, step);
}

// The tree ends with the first leaf that no test can still jump beyond.
static bool find_end(Tree *tree, int step_count) {
    int furthest_target = tree->start;
    int limit = MIN(step_count, tree->start + LONGEST_TREE);
    for (tree->end = tree->start; tree->end < limit; tree->end++) {
        const Step *step = &tree->steps[tree->end];
        if (tree->end > furthest_target) {
            const Step *before = step - 1;
            bool ends_leaf =
                before->op == OP_JUMP || (before->op == OP_MOVE && step->op == OP_LABEL);
            if (ends_leaf) return true;
        }
        if (!admit(tree, step)) return false;
        if (is_branch(step))
            furthest_target = MAX(furthest_target, tree->label_positions[step->label]);
    }
    return false;
}

// ---- Filling in its table ----

static bool is_taken(const Step *step, Slot subject) {
    if (!is_branch(step)) return step->op == OP_JUMP;
    Slot left = is_constant(step->args[0]) ? step->args[0].constant : subject;
    Slot right = is_constant(step->args[1]) ? step->args[1].constant : subject;
    return jump_taken(step->op, left, right);
}

// False unless the value sets the result, and leaves for the same label as every other.
static bool follow(Tree *tree, Slot subject, Slot *result) {
    bool is_set = false;
    int at = tree->start;
    while (at < tree->end) {
        const Step *step = &tree->steps[at];
        if (step->op == OP_MOVE) {
            *result = step->args[0].constant;
            is_set = true;
        }
        at = is_taken(step, subject) ? tree->label_positions[step->label] : at + 1;
    }
    if (tree->exit == NO_EXIT) tree->exit = at;
    return is_set && at == tree->exit && tree->steps[at].op == OP_LABEL;
}

// Gives a list of the lowest key and then each result, or 0 if the tree will not do.
static Slot make_table(Compiler *compiler, Tree *tree) {
    Slot results[WIDEST_LOOKUP];
    int count = (int)(tree->high - tree->low) + 1;
    for (int i = 0; i < count; i++) {
        if (!follow(tree, tree->low + i, &results[i])) return 0;
    }
    Slot table = list_new(&compiler->constants, SLOT_PLAIN, 1 + count, 1 + count);
    Slot *items = list_items(&compiler->constants, table);
    items[0] = tree->low;
    COPY_ITEMS(items + 1, results, count);
    return table;
}

// Adds the two steps that replace the tree at `tree->start`, if there is one.
static bool replace_tree(Compiler *compiler, const Procedure *procedure, Tree *tree, Steps *out) {
    const Step *first = &tree->steps[tree->start];
    if (!is_branch(first)) return false;
    tree->subject = first->args[register_side(first)].reg;
    Value subject = register_value(procedure, tree->subject);
    if (subject.kind != SLOT_PLAIN || !find_end(tree, procedure->steps.count)) return false;
    Slot table = make_table(compiler, tree);
    if (!table) return false;

    Value args[] = {subject, constant_value(SLOT_REFERENCE, table)};
    Step lookup = step_new(compiler, OP_LOOKUP, LENGTH(args), args);
    lookup.result = tree->result;
    Step leave = label_step(OP_JUMP, tree->steps[tree->exit].label);
    PUSH(compiler->arena, *out, lookup);
    PUSH(compiler->arena, *out, leave);
    return true;
}

static int *find_first_jumps(Arena *arena, const Procedure *procedure) {
    int *first_jumps = NEW_ARRAY(arena, int, procedure->label_count + 1);
    for (int at = procedure->steps.count - 1; at >= 0; at--) {
        const Step *step = &procedure->steps.items[at];
        if (has_target(step)) first_jumps[step->label] = closes_loop(step) ? -1 : at;
    }
    return first_jumps;
}

void make_lookups(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    const Tree blank = {.steps = procedure->steps.items,
                        .label_positions = find_labels(&arena, procedure),
                        .first_jumps = find_first_jumps(&arena, procedure),
                        .result = NO_RESULT,
                        .low = INT32_MAX,
                        .high = INT32_MIN,
                        .exit = NO_EXIT};
    // Each lookup is shorter than what it replaces, so the steps can be rewritten where they stand.
    Steps out = {procedure->steps.items, 0, procedure->steps.capacity};
    for (int at = 0; at < procedure->steps.count;) {
        Tree tree = blank;
        tree.start = at;
        if (replace_tree(compiler, procedure, &tree, &out))
            at = tree.end;
        else
            out.items[out.count++] = procedure->steps.items[at++];
    }
    procedure->steps.count = out.count;
    arena_release(&arena);
}
