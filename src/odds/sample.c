// Sampled odds. Every trial starts from a copy of the opening and has a random stream of its own,
// and the tallies are whole numbers, so how the trials are shared among samplers cannot change the
// result.
#include "odds/odds.h"
#include "odds/roll_tables.h"

struct FraySampler {
    Memory memory;
    Arena arena;
    FrayOdds *odds;
    FraySampler *next;
    Vm vm;
    Random random;
    Tally tally;
    Ints reported_in_opening;
    RollTables tables;
    Longs faces;
    int64_t first, end;
    int64_t current;
    FrayStatus status;
    Longs *rolls; // While a failed trial is being run again.
};

// ---- Rolls ----

static void note_result(FraySampler *sampler, Dice dice, Slot result) {
    Longs *rolls = sampler->rolls;
    if (dice_kind(dice) != DICE_FACES) {
        if (rolls->count <= MOST_ROLLS_SHOWN) PUSH(&sampler->arena, *rolls, result);
        return;
    }
    const Slot *faces = list_items(&sampler->vm.state.heap, result);
    for (int i = 0; i < dice.count && rolls->count <= MOST_ROLLS_SHOWN; i++)
        PUSH(&sampler->arena, *rolls, faces[i]);
}

static Slot throw_each_die(FraySampler *sampler, Dice dice) {
    enum { STEPS_TO_ADD_A_DIE = 8, STEPS_TO_SORT_A_DIE = 100 };
    Vm *vm = &sampler->vm;
    RESERVE(&sampler->arena, sampler->faces, (int)dice.count);
    int64_t *faces = sampler->faces.items;
    random_faces(&sampler->random, dice, faces);
    vm_charge(vm, dice.count *
                      (dice_kind(dice) == DICE_SUM ? STEPS_TO_ADD_A_DIE : STEPS_TO_SORT_A_DIE));
    // This also puts the faces in order.
    int64_t result = dice_result(dice, faces);
    return dice_kind(dice) == DICE_FACES ? faces_new(&vm->state.heap, faces, (int)dice.count)
                                         : result;
}

// The VM pauses only at a roll for which it has not been lent a table.
static void settle_roll(FraySampler *sampler) {
    enum { STEPS_TO_FIND_A_TABLE = 50 };
    Vm *vm = &sampler->vm;
    Dice dice = vm_dice(vm);
    const AliasTable *table = table_for_roll(&sampler->tables, vm);
    Slot result;
    if (table) {
        result = alias_draw(table, &sampler->random.quick, &vm->state.heap);
        vm_charge(vm, STEPS_TO_FIND_A_TABLE);
    } else {
        result = throw_each_die(sampler, dice);
    }
    if (sampler->rolls) note_result(sampler, dice, result);
    vm_answer(vm, result);
}

// ---- Trials ----

static VmStatus run_trial(FraySampler *sampler) {
    const Opening *opening = &sampler->odds->sampling_opening;
    Vm *vm = &sampler->vm;
    VmStatus status = VM_DONE;
    tally_begin_run(&sampler->tally, sampler->current);
    EACH (outcome, sampler->reported_in_opening)
        tally_count(&sampler->tally, *outcome);
    if (opening_rolls(opening)) {
        vm_restore(vm, opening->image.items);
        random_start(&sampler->random, sampler->random.seed, (uint64_t)sampler->current + 1);
        while ((status = run_unattended(vm, &sampler->tally, NULL)) == VM_ROLL)
            settle_roll(sampler);
    }
    bool counts = status == VM_DONE && !sampler->rolls;
    tally_end_run(&sampler->tally,
                  counts ? (int)((uint64_t)sampler->current % TRIAL_GROUPS) : NO_GROUP);
    return status;
}

static void run_trials(void *context) {
    enum { POLL_EVERY = 256 };
    FraySampler *sampler = context;
    const FrayHost *host = &sampler->odds->script->host;
    for (sampler->current = sampler->first; sampler->current < sampler->end; sampler->current++) {
        bool polls = host->interrupted && sampler->current % POLL_EVERY == 0;
        bool is_interrupted = polls && host->interrupted(host->context);
        VmStatus status = is_interrupted ? VM_INTERRUPTED : run_trial(sampler);
        if (status != VM_DONE) {
            sampler->status = status == VM_FAILED ? FRAY_SCRIPT_ERROR : FRAY_INTERRUPTED;
            return;
        }
    }
}

static bool has_failed(const FraySampler *sampler) {
    return sampler->status != FRAY_OK && sampler->status != FRAY_INTERRUPTED;
}

FrayStatus sampler_run(FraySampler *sampler, int64_t first_trial, int64_t count) {
    if (has_failed(sampler)) return sampler->status;
    sampler->status = FRAY_OK;
    sampler->first = first_trial;
    sampler->end = first_trial + count;
    if (!memory_guard(&sampler->memory, run_trials, sampler)) sampler->status = FRAY_OUT_OF_MEMORY;
    return sampler->status;
}

// ---- Samplers ----

static void prepare(void *context) {
    FraySampler *sampler = context;
    FrayScript *script = sampler->odds->script;
    const Opening *opening = &sampler->odds->sampling_opening;
    sampler->arena.memory = &sampler->memory;
    sampler->tally = tally_new(&sampler->arena);
    vm_start(&sampler->vm, &sampler->arena, opening->program, &script->host,
             script->plan.source.max_steps);
    sampler->vm.quick = &sampler->random.quick;
    sampler->tables = roll_tables_new(&sampler->arena, opening->program);
    sampler->random.quick.tables = sampler->tables.lent;
    EACH (outcome, opening->reported)
        PUSH(&sampler->arena, sampler->reported_in_opening,
             tally_adopt(&sampler->tally, &opening->tally, *outcome));
}

FrayStatus sampler_new(FrayOdds *odds, uint64_t seed, FraySampler **result) {
    const FrayScript *script = odds->script;
    *result = NULL;
    FrayStatus status = odds_open(odds, &odds->sampling_opening);
    if (status != FRAY_OK) return status;
    enum { PADDING = 128 }; // This keeps two threads' samplers off each other's cache lines.
    FraySampler *sampler =
        memory_owner_new(&script->host, script->plan.source.max_memory, sizeof *sampler + PADDING);
    if (!sampler) return out_of_memory(&script->host, &odds->memory, (Span){0});
    sampler->odds = odds;
    sampler->random.seed = seed;
    if (!memory_guard(&sampler->memory, prepare, sampler)) {
        status = out_of_memory(&script->host, &sampler->memory, (Span){0});
        memory_owner_free(sampler);
        return status;
    }
    sampler->next = odds->samplers;
    odds->samplers = sampler;
    *result = sampler;
    return FRAY_OK;
}

// The trial is run again with a pause at every roll, which draws the same dice and lets them be
// written down.
static void explain_failure(void *context) {
    FraySampler *sampler = context;
    Longs rolls = {0};
    if (vm_fault(&sampler->vm) != FAULT_OUT_OF_STEPS) {
        sampler->rolls = &rolls;
        sampler->vm.quick = NULL;
        run_trial(sampler);
    }
    explain_with_rolls(sampler->odds, &sampler->vm, &rolls);
}

typedef struct {
    FrayOdds *odds;
    FrayResult *result;
    bool finished;
} Summing;

static void sum_samplers(void *context) {
    Summing *summing = context;
    FrayOdds *odds = summing->odds;
    Tally total = tally_new(&odds->arena);
    for (const FraySampler *sampler = odds->samplers; sampler; sampler = sampler->next)
        tally_add(&total, &sampler->tally);
    if (total.trials.total > 0 && !send_scouts(odds, odds->samplers->random.seed, &total)) return;
    *summing->result = tally_result(&total);
    summing->finished = true;
}

FrayStatus samplers_result(FrayOdds *odds, FrayResult *result) {
    const FrayHost *host = &odds->script->host;
    // The earliest trial to fail is the same one however the trials were shared out.
    FraySampler *failed = NULL;
    for (FraySampler *sampler = odds->samplers; sampler; sampler = sampler->next) {
        if (has_failed(sampler) && (!failed || sampler->current < failed->current))
            failed = sampler;
    }
    if (!failed) {
        Summing summing = {odds, result, .finished = false};
        memory_guard(&odds->memory, sum_samplers, &summing);
        return summing.finished ? FRAY_OK : out_of_memory(host, &odds->memory, (Span){0});
    }
    if (failed->status == FRAY_SCRIPT_ERROR &&
        memory_guard(&failed->memory, explain_failure, failed))
        return FRAY_SCRIPT_ERROR;
    return out_of_memory(host, &failed->memory, failed->vm.recent);
}

void samplers_free(FrayOdds *odds) {
    while (odds->samplers) {
        FraySampler *sampler = odds->samplers;
        odds->samplers = sampler->next;
        memory_owner_free(sampler);
    }
}
