// The simplifier's dealings with control flow: settling a branch, learning from one, and sending a
// jump straight to where it is bound to end up.
#include "optimize/simplifier.h"
#include "program/operate.h"

typedef enum { NOT_TAKEN, TAKEN, NOT_KNOWN } Outcome;

static Outcome taken_if(bool is_taken) { return is_taken ? TAKEN : NOT_TAKEN; }
static bool tests_equality(const Step *branch) { return opcode_has(branch->op, OP_COMMUTES); }

// A branch and its opposite share one comparison, which is filed as `a == b` or `a < b`.
static Opcode filed_as(const Step *branch) {
    return tests_equality(branch) ? OP_JUMP_EQUAL : OP_JUMP_LESS;
}

static Expression comparison_of(const Simplifier *simplifier, const Step *branch) {
    return expression_of(&simplifier->facts, filed_as(branch), 0, 2, branch->args);
}

// ---- One branch ----

static void learn_outcome(Simplifier *simplifier, const Step *branch, Outcome outcome) {
    Facts *facts = &simplifier->facts;
    bool jumps_if_true = branch->op == filed_as(branch);
    bool is_true = (outcome == TAKEN) == jumps_if_true;
    Value left = branch->args[0];
    Value right = branch->args[1];
    bool equals_constant = tests_equality(branch) && is_constant(right);
    if (equals_constant && is_true) {
        learn_copy(facts, left.reg, constant_value(left.kind, right.constant));
    } else if (equals_constant && right.constant == 0) {
        learn_nonzero(facts, left);
    } else {
        Expression comparison = comparison_of(simplifier, branch);
        learn_result(facts, &comparison, plain_constant(is_true));
    }
}

static Outcome outcome_of(const Simplifier *simplifier, const Step *branch) {
    const Facts *facts = &simplifier->facts;
    Value left = branch->args[0];
    Value right = branch->args[1];
    if (is_constant(left) && is_constant(right))
        return taken_if(jump_taken(branch->op, left.constant, right.constant));
    if (same_value(left, right)) return taken_if(jump_taken(branch->op, 0, 0));

    if (tests_equality(branch)) {
        Outcome if_unequal = taken_if(branch->op == OP_JUMP_UNEQUAL);
        // Two registers that were each given a NEW record cannot hold the same one.
        if (known_fresh(facts, left) && known_fresh(facts, right)) return if_unequal;
        if (is_constant(right) && right.constant == 0)
            return known_nonzero(facts, left) ? if_unequal : NOT_KNOWN;
    }
    Expression comparison = comparison_of(simplifier, branch);
    const Value *truth = known_result(facts, &comparison);
    if (!truth) return NOT_KNOWN;
    bool jumps_if_true = branch->op == filed_as(branch);
    return taken_if((truth->constant != 0) == jumps_if_true);
}

// ---- Threading ----

// Going past a loop's head would be jumping into the loop.
static bool is_plain_label(const Simplifier *simplifier, const Step *step) {
    return step->op == OP_LABEL && !simplifier->loop_ends[step->label];
}

// The value that a step is bound to load, if it is loaded only for the test after it; or NULL.
static const Value *foreseen_load(const Simplifier *simplifier, const Step *step) {
    enum { SET_AND_READ_ONCE = 2 };
    if (!is_load(step) || !is_branch(step + 1)) return NULL;
    if (simplifier->mentions[step->result] != SET_AND_READ_ONCE) return NULL;
    // The step itself may be reached in other ways, so a copy is resolved.
    Value record = step->arg_count ? step->args[0] : absent_value();
    Step load = *step;
    load.args = &record;
    resolve_arguments(simplifier, &load);
    Expression expression =
        expression_of(&simplifier->facts, load.op, load.location, load.arg_count, load.args);
    return known_result(&simplifier->facts, &expression);
}

// What would become of the test at `*next`, or just after a load there, if it were reached from
// here. It moves `*next` on to the test.
static Outcome foresee_test(const Simplifier *simplifier, const Step **next) {
    const Step *load = *next;
    const Value *loaded = foreseen_load(simplifier, load);
    if (loaded) ++*next;
    if (!is_branch(*next)) return NOT_KNOWN;

    Value args[] = {(*next)->args[0], (*next)->args[1]};
    if (loaded) {
        int side = args[1].reg == load->result ? 1 : 0;
        if (args[side].reg != load->result) return NOT_KNOWN;
        args[side] = *loaded;
    }
    Step test = **next;
    test.args = args;
    resolve_arguments(simplifier, &test);
    return outcome_of(simplifier, &test);
}

void thread_jump(Simplifier *simplifier, Step *jump) {
    enum { MOST_HOPS = 8 };
    for (int hops = 0; hops < MOST_HOPS; hops++) {
        const Step *test = simplifier->labels[jump->label].step;
        while (is_plain_label(simplifier, test))
            test++;
        Outcome outcome = foresee_test(simplifier, &test);
        if (outcome == TAKEN)
            jump->label = test->label;
        else if (outcome == NOT_TAKEN && is_plain_label(simplifier, test + 1))
            jump->label = test[1].label;
        else
            return;
        simplifier->changed = true;
    }
}

// ---- Jumps and labels ----

bool simplify_jump(Simplifier *simplifier, Step *jump) {
    Outcome outcome = is_branch(jump) ? outcome_of(simplifier, jump) : NOT_KNOWN;
    simplifier->changed |= outcome != NOT_KNOWN;
    if (outcome == NOT_TAKEN) return false;
    if (outcome == TAKEN) {
        int site = jump->site;
        *jump = label_step(OP_JUMP, jump->label);
        jump->site = site;
    }
    thread_jump(simplifier, jump);

    Label *label = &simplifier->labels[jump->label];
    if (label->jumps++ == 0) {
        label->first_jump = *jump;
        label->milestone = facts_milestone(&simplifier->facts);
    }
    if (is_branch(jump)) learn_outcome(simplifier, jump, NOT_TAKEN);
    return true;
}

void enter_label(Simplifier *simplifier, const Step *step, bool falls_in) {
    const Label *label = &simplifier->labels[step->label];
    bool only_way = label->jumps == 1 && !falls_in;
    if (label->jumps > 0) facts_rejoin(&simplifier->facts, label->milestone, only_way);
    if (only_way && is_branch(&label->first_jump))
        learn_outcome(simplifier, &label->first_jump, TAKEN);

    // A loop's head is also reached from its end, so nothing that the loop writes is known there.
    int loop_end = simplifier->loop_ends[step->label];
    if (!loop_end) return;
    const Step *last = &simplifier->procedure->steps.items[loop_end];
    for (const Step *inside = step; inside <= last; inside++)
        facts_apply_writes(&simplifier->facts, inside);
}
