// Turns a run of tests on one register, each way through which ends by setting another to a constant, into one LOOKUP.
// Printed tables and small rules such as `if roll == 10 then 2 else 1` have that shape, and a branch on a die is one
// that the processor cannot predict.
#include "ir/ir.h"
#include "program/operate.h"

enum { WIDEST_LOOKUP = 256, LONGEST_TREE = 200 };

typedef struct {
    const Step *steps;
    const int *label_places, *first_jumps; // By label.
    int start, end;                        // The tests and moves, from a branch up to the label at which they all meet.
    int subject, result;
    Slot low, high; // Every value below `low` goes the way that it does, and likewise above `high`.
} Tree;

static bool admit(Tree *tree, const Step *step) {
    if (step->op == OP_JUMP) return true;
    if (step->op == OP_LABEL) return tree->first_jumps[step->detail] >= tree->start;
    if (step->op == OP_MOVE) {
        if (tree->result == NO_RESULT) tree->result = step->result;
        return step->result == tree->result && step->result != tree->subject && is_constant(step->args[0]) &&
               step->args[0].kind == SLOT_PLAIN;
    }
    bool flipped = is_branch(step->op) && is_constant(step->args[0]);
    if (!is_branch(step->op) || step->args[flipped].reg != tree->subject || !is_constant(step->args[!flipped]))
        return false;
    Slot bound = step->args[!flipped].constant;
    if (bound < INT32_MIN || bound > INT32_MAX) return false;
    tree->low = MIN(tree->low, bound - 1);
    tree->high = MAX(tree->high, bound + 1);
    return tree->high - tree->low < WIDEST_LOOKUP;
}

// Follows one value through the tree. It must set the result, and leave for the same place as every other.
static bool follow(const Tree *tree, Slot value, Slot *result, int *exit) {
    bool set = false;
    int at = tree->start;
    while (at < tree->end) {
        const Step *step = &tree->steps[at++];
        if (step->op == OP_MOVE) *result = step->args[0].constant;
        set |= step->op == OP_MOVE;
        bool taken =
            step->op == OP_JUMP ||
            (is_branch(step->op) && jump_taken(step->op, is_constant(step->args[0]) ? step->args[0].constant : value,
                                               is_constant(step->args[1]) ? step->args[1].constant : value));
        if (taken) at = tree->label_places[step->detail];
    }
    if (*exit < 0) *exit = at;
    return set && at == *exit && tree->steps[at].op == OP_LABEL;
}

// The tree runs until nothing in it can still jump to a later part of it.
static bool find_extent(Tree *tree, int count) {
    int furthest_test = tree->start;
    for (tree->end = tree->start; tree->end < MIN(count, tree->start + LONGEST_TREE); tree->end++) {
        const Step *step = &tree->steps[tree->end];
        bool leaf_is_done =
            tree->end > furthest_test && (step[-1].op == OP_JUMP || (step[-1].op == OP_MOVE && step->op == OP_LABEL));
        if (leaf_is_done) return true;
        if (!admit(tree, step)) return false;
        if (is_branch(step->op)) furthest_test = MAX(furthest_test, tree->label_places[step->detail]);
    }
    return false;
}

static bool make_lookup(Compiler *compiler, Procedure *procedure, Tree *tree, Steps *out) {
    Slot results[WIDEST_LOOKUP];
    int exit = -1;
    if (procedure->registers.items[tree->subject].kind != SLOT_PLAIN || !find_extent(tree, procedure->steps.count))
        return false;
    int count = (int)(tree->high - tree->low) + 1;
    for (int i = 0; i < count; i++) {
        if (!follow(tree, tree->low + i, &results[i], &exit)) return false;
    }
    Slot table = list_new(&compiler->constants, SLOT_PLAIN, 1 + count, 1 + count);
    list_items(&compiler->constants, table)[0] = tree->low;
    COPY_ITEMS(list_items(&compiler->constants, table) + 1, results, count);
    PUSH(compiler->arena, *out,
         step_new(compiler, OP_LOOKUP, tree->result, 0, 2,
                  (Value[]){register_value(procedure, tree->subject), constant_value(SLOT_REFERENCE, table)}));
    PUSH(compiler->arena, *out, {.op = OP_JUMP, .result = NO_RESULT, .detail = tree->steps[exit].detail});
    return true;
}

void make_lookups(Compiler *compiler, Procedure *procedure) {
    Arena arena = {.memory = compiler->arena->memory};
    int *label_places = NEW_ARRAY(&arena, int, procedure->label_count + 1),
        *first_jumps = NEW_ARRAY(&arena, int, procedure->label_count + 1);
    for (int at = procedure->steps.count - 1; at >= 0; at--) {
        const Step *step = &procedure->steps.items[at];
        if (step->op == OP_LABEL) label_places[step->detail] = at;
        if (has_target(step->op)) first_jumps[step->detail] = closes_loop(step->op) ? -1 : at;
    }
    // Each lookup is shorter than what it replaces, so the steps can be rewritten where they stand.
    Steps out = {procedure->steps.items, 0, procedure->steps.capacity};
    for (int at = 0; at < procedure->steps.count;) {
        const Step *step = &procedure->steps.items[at];
        Tree tree = {procedure->steps.items, label_places,     first_jumps,      at,
                     .result = NO_RESULT,    .low = INT32_MAX, .high = INT32_MIN};
        if (is_branch(step->op)) tree.subject = step->args[is_constant(step->args[0])].reg;
        if (is_branch(step->op) && make_lookup(compiler, procedure, &tree, &out))
            at = tree.end;
        else
            out.items[out.count++] = procedure->steps.items[at++];
    }
    procedure->steps.count = out.count;
    arena_release(&arena);
}
