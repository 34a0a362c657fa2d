// The world that is furthest behind always goes next. Every jump but a loop's goes forward, so by
// the time that a world leaves a meeting, all that can come to it have done so and been merged.
#include "odds/worlds/stretch.h"

#include "odds/worlds/cells.h"
#include "odds/worlds/facts.h"
#include "odds/worlds/merging.h"
#include "odds/worlds/scratch.h"
#include "odds/worlds/steps.h"
#include "odds/worlds/tables.h"

static const Instruction *instruction_at(const Stretch *stretch, int pc) {
    return &stretch->vm.program->code.items[pc];
}

// ---- Marks and lessons ----

// Only at the start of a step is it known which registers are alive.
static void end_stretches_at(Stretch *stretch, int pc) {
    while (!stretch->vm.program->places.items[pc].starts_step)
        pc--;
    stretch->marks[pc].ends = true;
}

static bool needs_vm(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_YIELD: return !is_report(instruction);
    case OP_CALL: return instruction->d != 0; // It starts a task.
    case OP_NEW:
    case OP_SUSPEND:
    case OP_RESUME:
    case OP_FAIL:
    case OP_HALT: return true;
    default: return false;
    }
}

static void mark_instructions(Stretch *stretch) {
    const Program *program = stretch->vm.program;
    stretch->marks = NEW_ARRAY(stretch->arena, Mark, program->code.count + 1);
    int latest_roll = -1; // Or call, which may roll.
    for (int pc = 0; pc < program->code.count; pc++) {
        const Instruction *instruction = instruction_at(stretch, pc);
        if (needs_vm(instruction)) end_stretches_at(stretch, pc);
        if (instruction->op == OP_ROLL || instruction->op == OP_CALL) latest_roll = pc;
        if (instruction->op == OP_CALL) {
            stretch->marks[pc + 1].is_meeting = true;
        } else if (opcodes[instruction->op].operands[2] == 'j') {
            int target = jump_target(instruction, pc);
            stretch->marks[target].is_meeting = true;
            stretch->marks[pc].rolls = target <= latest_roll && target <= pc;
        }
    }
}

void stretch_prepare(Stretch *stretch) {
    stretch->scratch.memory = stretch->arena->memory;
    stretch->tabulator.arena = stretch->arena;
    for (Opcode op = 0; op < OPCODE_COUNT; op++)
        stretch->general_ops[op] = general_opcode(op);
    mark_instructions(stretch);
}

// Trouble in a loop's body that is being tried is the loop's to deal with.
static bool halt(Stretch *stretch, StretchStatus status) {
    stretch->status = stretch->trial ? FOLD_FAILED : status;
    return false;
}

bool start_again(Stretch *stretch) { return halt(stretch, LEARNT_LESSON); }

static bool learn_to_end_at(Stretch *stretch, int pc) {
    if (!stretch->trial) end_stretches_at(stretch, pc);
    return start_again(stretch);
}

bool leave_to_vm(Stretch *stretch) { return learn_to_end_at(stretch, stretch->pc); }

bool want_value(Stretch *stretch, Cell cell) {
    stretch->trial->wanted = cell;
    return halt(stretch, FOLD_FAILED);
}

bool lose_world(Stretch *stretch, const World *world) {
    stretch->lost += world->weight;
    return false;
}

bool is_going_round(const Stretch *stretch, const World *world) {
    if (!world->round_pc || world->depth < world->round_depth) return false;
    if (world->depth > world->round_depth) return true;
    int head = jump_target(instruction_at(stretch, world->round_pc), world->round_pc);
    return world->pc >= head && world->pc <= world->round_pc;
}

int most_rows(const Stretch *stretch, const World *world) {
    enum { MOST_ROWS_IN_A_LOOP = 400000 };
    return is_going_round(stretch, world) ? MOST_ROWS_IN_A_LOOP : MOST_ROWS;
}

bool cut_short(Stretch *stretch, const World *world) {
    if (is_going_round(stretch, world)) return learn_to_end_at(stretch, world->round_pc);
    const PoolList *list = first_pool_list(world);
    if (list) return give_up_on_pool(stretch, list->pool);
    return halt(stretch, ABANDONED);
}

static void mark_eager(Stretch *stretch, const Pool *pool) {
    if (pool->from) mark_eager(stretch, pool->from);
    if (pool->other) mark_eager(stretch, pool->other);
    if (pool->kind != POOL_DICE) return;
    stretch->marks[pool->origin].is_eager = true;
    stretch->marks[pool->origin].faces_needed_at = stretch->pc;
    // Every face of a roll is best tried by the VM.
    if (instruction_at(stretch, pool->origin)->op == OP_ROLL)
        end_stretches_at(stretch, pool->origin);
}

bool give_up_on_pool(Stretch *stretch, const Pool *pool) {
    if (!stretch->trial) mark_eager(stretch, pool);
    return start_again(stretch);
}

void go_round(const Stretch *stretch, World *world) {
    int pc = stretch->pc;
    if (!stretch->marks[pc].rolls || stretch->trial) return;
    bool is_inner_loop = is_going_round(stretch, world) &&
                         (world->depth > world->round_depth || pc < world->round_pc);
    if (is_inner_loop) return;
    world->round_pc = pc;
    world->round_depth = world->depth;
}

// ---- Keeping within bounds ----

void count_dropped(Stretch *stretch, double weight) {
    stretch->lost += weight * stretch->dropped;
    stretch->dropped = 0;
}

static const double STEPS_PER_THROW = 50;

// The throws of a roll are sorted into classes once, and so their cost is shared among its states.
double cost_by_throws(const Stretch *stretch) {
    static const double STEPS_PER_STATE = 300;
    return STEPS_PER_STATE * stretch->plain_states +
           STEPS_PER_THROW * stretch->plain_throws / stretch->sharers;
}

double stretch_floor(Stretch *stretch, int64_t work_ahead) {
    // A long stretch would lose too much in all, if it lost as much at every turn.
    static const double MUCH_LOST = 1e-13;
    static const double FINER = 1e-4;
    bool trims = stretch->floor > 0 || stretch->budget->left - work_ahead < stretch->floor_at;
    if (trims && !stretch->trial)
        stretch->floor = stretch->later_floor * (stretch->lost > MUCH_LOST ? FINER : 1);
    return stretch->floor;
}

static bool pay_for_work(Stretch *stretch) {
    static const double FREE_TRY = 20000;
    bool can_pay = budget_spend(stretch->budget, stretch->work - stretch->work_paid);
    stretch->work_paid = stretch->work;
    stretch_floor(stretch, 0);
    bool is_losing = stretch->is_on_approval &&
                     (double)stretch->work > FREE_TRY + cost_by_throws(stretch) +
                                                 STEPS_PER_THROW * stretch->runs_in_sight;
    if (!can_pay || (is_losing && stretch->status == FOLLOWING)) stretch->status = ABANDONED;
    return stretch->status == FOLLOWING;
}

static bool is_sweep_due(const Stretch *stretch) {
    enum { SMALLEST_SWEEP = 4 << 20 };
    return !stretch->trial && stretch->scratch_size > 2 * stretch->swept_size + SMALLEST_SWEEP;
}

static bool is_within_bounds(Stretch *stretch, const World *world) {
    // The heap is never collected, since every world shares it.
    enum { MOST_HEAP_SLOTS = 8 << 20, MOST_DEPTH = 64, MOST_ROLLS = 100000 };
    enum { MOST_STEPS_WITHOUT_A_ROLL = 200000, WORK_BETWEEN_PAYMENTS = 2000 };
    const State *state = &stretch->vm.state;
    bool is_too_large = state->heap.count - stretch->first_heap_size > MOST_HEAP_SLOTS ||
                        stretch->waiting.count > MOST_WORLDS || stretch->rolls > MOST_ROLLS ||
                        world->depth - state->depth > MOST_DEPTH;
    if (is_too_large) return cut_short(stretch, world);
    // The VM is the one to say that a loop never ends.
    if (++stretch->steps_since_roll > MOST_STEPS_WITHOUT_A_ROLL) return leave_to_vm(stretch);
    return stretch->work - stretch->work_paid < WORK_BETWEEN_PAYMENTS || pay_for_work(stretch);
}

// ---- Waiting ----

// A call is finished before its caller goes on.
static int order_of_worlds(const World *a, const World *b) {
    return a->depth != b->depth ? ORDER(b->depth, a->depth) : ORDER(a->pc, b->pc);
}

// They are kept in order, with the hindmost last.
void add_waiting(Stretch *stretch, World *world) {
    Worlds *waiting = &stretch->waiting;
    PUSH(&stretch->scratch, *waiting, world);
    for (int at = waiting->count - 1; at > 0 && order_of_worlds(waiting->items[at - 1], world) < 0;
         at--)
        SWAP(waiting->items[at - 1], waiting->items[at]);
}

static bool is_behind_the_rest(const Stretch *stretch, const World *world) {
    return stretch->waiting.count == 0 || order_of_worlds(world, LAST(stretch->waiting)) < 0;
}

// They are given in the order in which they came.
static Worlds take_hindmost(Stretch *stretch) {
    Worlds *waiting = &stretch->waiting;
    int first = waiting->count - 1;
    while (first > 0 && order_of_worlds(waiting->items[first - 1], LAST(*waiting)) == 0)
        first--;
    Worlds taken = {0};
    for (int at = first; at < waiting->count; at++) {
        World *world = waiting->items[at];
        if (world->weight < stretch->floor)
            lose_world(stretch, world);
        else
            PUSH(&stretch->scratch, taken, world);
    }
    waiting->count = first;
    return taken;
}

// ---- One world ----

static bool end_world(Stretch *stretch, World *world, Worlds *ended) {
    if (stretch->trial) return halt(stretch, FOLD_FAILED);
    stretch->held_count = 0;
    forget_dead(stretch, world);
    // A state must be a real run, so what is left of any pool needs its value.
    const PoolList *list = first_pool_list(world);
    if (list) return give_up_on_pool(stretch, list->pool);
    if (!find_last_measures(stretch, world)) return stretch->status == FOLLOWING;
    PUSH(&stretch->scratch, *ended, world);
    return true;
}

// A loop's body is finished at the loop's last instruction, and must not leave in any other way.
static bool is_out_of_trial(const Stretch *stretch, const World *world) {
    const Trial *trial = stretch->trial;
    if (!trial || world->depth > trial->depth) return false;
    return world->depth < trial->depth || world->pc < trial->head || world->pc >= trial->end;
}

static bool finish_trial(Stretch *stretch, World *world, Worlds *ended) {
    const Trial *trial = stretch->trial;
    if (world->depth != trial->depth || world->pc != trial->end) return halt(stretch, FOLD_FAILED);
    PUSH(&stretch->scratch, *ended, world);
    return true;
}

// It goes as far as the first meeting at which another world may join it.
static bool follow_world(Stretch *stretch, World *world, bool has_company, Worlds *ended) {
    for (;;) {
        if (is_out_of_trial(stretch, world)) return finish_trial(stretch, world, ended);
        stretch->pc = world->pc;
        const Mark *mark = &stretch->marks[world->pc];
        if (mark->ends || (mark->is_position && stretch->rolls > 0))
            return end_world(stretch, world, ended);
        double weight = world->weight;
        StepResult result = take_step(stretch, world);
        count_dropped(stretch, weight);
        if (stretch->status != FOLLOWING || !is_within_bounds(stretch, world)) return false;
        if (result == STEP_ENDS) return end_world(stretch, world, ended);
        if (result == STEP_REPLACED) return true;

        bool has_cause_to_wait =
            has_company || !is_behind_the_rest(stretch, world) || is_sweep_due(stretch);
        if (has_cause_to_wait && stretch->marks[world->pc].is_meeting) break;
    }
    world->has_met_others = false;
    add_waiting(stretch, world);
    return true;
}

// ---- All the worlds ----

bool follow_worlds(Stretch *stretch, World *first, Worlds *ended) {
    add_waiting(stretch, first);
    while (stretch->waiting.count > 0) {
        if (is_sweep_due(stretch)) sweep_scratch(stretch, &stretch->waiting, ended);
        Worlds batch = take_hindmost(stretch);
        stretch->held_count = 0;
        bool may_merge = batch.count > 1 && stretch->marks[batch.items[0]->pc].is_meeting;
        if (may_merge && !merge_worlds(stretch, &batch)) return false;
        EACH (world, batch) {
            if (!follow_world(stretch, *world, batch.count > 1, ended)) return false;
        }
    }
    return true;
}

static World *begin_stretch(Stretch *stretch, const Slot *image) {
    arena_reset(&stretch->scratch);
    vm_restore(&stretch->vm, image);
    forget_homes(stretch);
    stretch->status = FOLLOWING;
    stretch->scratch_size = stretch->swept_size = 0;
    stretch->waiting = stretch->ended = (Worlds){0};
    stretch->kept_alive = certain(0);
    stretch->lost = stretch->dropped = 0;
    stretch->work = stretch->work_paid = 0;
    stretch->plain_states = stretch->plain_throws = stretch->runs_in_sight = 0;
    stretch->rolls = stretch->steps_since_roll = 0;

    const State *state = &stretch->vm.state;
    stretch->first_heap_size = state->heap.count;
    World first = {state->pc, state->base, state->depth, state_top_pc(stretch->vm.program, state),
                   .weight = 1};
    return copy_world(stretch, &first);
}

bool stretch_follow(Stretch *stretch, const Slot *image) {
    do {
        if (stretch->marks[image_pc(image)].ends) return false;
        follow_worlds(stretch, begin_stretch(stretch, image), &stretch->ended);
        pay_for_work(stretch);
    } while (stretch->status == LEARNT_LESSON);
    if (stretch->status != FOLLOWING) return false;
    for (int i = 0; stretch->sharers > 0 && i < stretch->ended.count; i++)
        stretch->plain_states += count_runs(stretch, stretch->ended.items[i]);
    return true;
}
