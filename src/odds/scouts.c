// Scouts look for what a sample may have missed, so that its margins can allow for it.
//
// A scout is a run in which some rolls are forced to their lowest or highest, since that is where
// scripts put their rare events. Scouts count toward no figure. Each is given a weight, which is
// the number of trials that it could stand for: next to none if what was forced is wildly unlikely,
// and otherwise at most UNSEEN_WEIGHT.
#include "odds/odds.h"

// Scouting is bounded, so that it adds little to the time of any sample.
enum { SCOUTS_PER_TRIAL = 4, MOST_ROLLS = 20000, MOST_STEPS = 50000000 };

// One scout forces every roll, the next half of them, and so on down to 1 in 128.
enum { BOLDNESS_LEVELS = 8 };

// An event is seldom just the one extreme face, as when it takes 3 or less on a d1000.
static const double FACES_PER_EVENT = 4;

typedef struct {
    Memory memory;
    Arena arena;
    const FrayOdds *odds;
    uint64_t seed;
    int64_t trials;
    Vm vm;
    Random dice;
    // Says which rolls to force. Two scripts' scouts thus stay in step, as their trials do.
    Random whims;
    Tally tally;
    Longs faces;
    int rolls_left;
} Scouting;

// Gives the chance that the dice would have fallen so by themselves.
static double force_faces(Dice dice, bool highest, int64_t *faces) {
    int64_t face = highest ? dice_greatest_throw(dice) : dice_least_throw(dice);
    double chance = 1;
    for (int64_t i = 0; i < dice.count; i++) {
        // An exploding die's top face is only the start, and what was thrown stands for the rest.
        if (dice_explode(dice) && face == dice.sides)
            faces[i] += face;
        else
            faces[i] = dice_lowest_face(dice) - 1 + face;
        chance *= dice_throw_chance(dice, face);
    }
    return chance;
}

// Gives the chance of whatever it forced.
static double settle_roll(Scouting *scouting, int boldness) {
    Vm *vm = &scouting->vm;
    Dice dice = vm_dice(vm);
    RESERVE(&scouting->arena, scouting->faces, (int)dice.count);
    int64_t *faces = scouting->faces.items;
    random_faces(&scouting->dice, dice, faces);
    vm_charge(vm, dice.count * 8);

    uint64_t whim = quick_word(&scouting->whims.quick);
    bool is_forced = (whim >> 1) % (UINT64_C(1) << boldness) == 0;
    double chance = is_forced ? force_faces(dice, whim & 1, faces) : 1;
    vm_answer_dice(vm, dice, faces);
    return chance;
}

// One that fails is dropped. Its dice were not fair ones, so it proves no fault in the script.
static void send_scout(Scouting *scouting, int number) {
    const Opening *opening = &scouting->odds->sampling_opening;
    Tally *tally = &scouting->tally;
    tally_begin_run(tally, INT64_MAX);
    EACH (outcome, opening->reported)
        tally_count(tally, tally_adopt(tally, &opening->tally, *outcome));
    vm_restore(&scouting->vm, opening->image.items);
    // The trials' own streams count up from 1.
    random_start(&scouting->dice, scouting->seed, UINT64_MAX - 2 * (uint64_t)number);
    random_start(&scouting->whims, scouting->seed, UINT64_MAX - 2 * (uint64_t)number - 1);

    double chance = 1;
    VmStatus status;
    while ((status = run_unattended(&scouting->vm, tally, NULL)) == VM_ROLL &&
           scouting->rolls_left-- > 0)
        chance *= settle_roll(scouting, number % BOLDNESS_LEVELS);
    bool finished = status == VM_DONE;
    tally_end_run(tally, finished ? TRIAL_GROUPS + number : NO_GROUP);
    double expected_trials = FACES_PER_EVENT * chance * (double)scouting->trials;
    PUSH(&scouting->arena, tally->trials.scout_weights,
         finished ? MIN(expected_trials, UNSEEN_WEIGHT) : 0);
}

static void scout(void *context) {
    Scouting *scouting = context;
    const FrayScript *script = scouting->odds->script;
    scouting->arena.memory = &scouting->memory;
    scouting->tally = tally_new(&scouting->arena);
    vm_start(&scouting->vm, &scouting->arena, scouting->odds->sampling_opening.program,
             &script->host, MOST_STEPS);
    int64_t steps_left = MOST_STEPS;
    int64_t count = MIN(scouting->trials, MOST_SCOUTS / SCOUTS_PER_TRIAL) * SCOUTS_PER_TRIAL;
    for (int number = 0; number < count && scouting->rolls_left > 0 && steps_left > 0; number++) {
        scouting->vm.max_steps = MIN(steps_left, script->plan.source.max_steps);
        send_scout(scouting, number);
        steps_left -= vm_steps_used(&scouting->vm);
    }
}

// The chance of something that a run reports once at most has a margin that needs no scouts.
static bool needs_scouts(const Tally *tally) {
    EACH (outcome, tally->outcomes) {
        if (value_is_number(&outcome->value) || tally->reports.items[outcome->report].repeats)
            return true;
    }
    return false;
}

typedef struct {
    Tally *total;
    const Tally *scouts;
} Handover;

static void hand_over(void *context) {
    const Handover *handover = context;
    tally_add(handover->total, handover->scouts);
}

bool send_scouts(FrayOdds *odds, uint64_t seed, Tally *tally) {
    if (!opening_rolls(&odds->sampling_opening) || !needs_scouts(tally)) return true;
    Scouting scouting = {.memory =
                             memory_from(&odds->script->host, odds->script->plan.source.max_memory),
                         .odds = odds,
                         .seed = seed,
                         .trials = tally->trials.total,
                         .rolls_left = MOST_ROLLS};
    bool had_room;
    if (memory_guard(&scouting.memory, scout, &scouting))
        had_room = memory_guard(&odds->memory, hand_over, &(Handover){tally, &scouting.tally});
    else
        // Forced dice took it past the limit, and the sample can do without them.
        had_room = scouting.memory.at_limit;
    memory_release(&scouting.memory);
    return had_room;
}
