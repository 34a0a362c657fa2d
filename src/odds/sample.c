// Sampled odds. Every trial starts from a copy of the opening and has a random stream of its own, and the tallies are
// whole numbers, so how the trials are shared among samplers cannot change the result.
#include "odds/odds.h"
#include "rules/distribution.h"

struct FraySampler {
    Memory memory;
    Arena arena;
    FrayOdds *odds;
    FraySampler *next;
    Vm vm;
    Random random;
    Tally tally;
    Ints said_in_opening;
    Arena table_arena;
    Map tables; // By Dice.
    int64_t table_size;
    Longs faces;
    int64_t first, end;
    int64_t current;
    FrayStatus status;
    Longs *rolls; // While a failed trial is being run again.
};

// Vose's method: each column that is short of the mean is topped up from one that is over it.
static AliasTable *alias_table(Arena *arena, Dice dice) {
    Distribution distribution = dice_distribution(arena, dice);
    int count = distribution.count;
    bool lists = dice_kind(dice) == DICE_FACES;
    AliasColumn *columns = NEW_ARRAY(arena, AliasColumn, count);
    double *heights = distribution.probabilities;
    Ints low = {0}, high = {0};
    for (int i = 0; i < count; i++) {
        int64_t result = lists ? (int64_t)i * distribution.width : distribution.values[i];
        columns[i] = (AliasColumn){0, {result, result}};
        heights[i] *= count;
        PUSH(arena, *(heights[i] < 1 ? &low : &high), i);
    }
    while (low.count > 0 && high.count > 0) {
        int short_one = low.items[--low.count], tall = LAST(high);
        columns[short_one].threshold = (uint64_t)(heights[short_one] * 0x1p64);
        columns[short_one].results[1] = columns[tall].results[0];
        heights[tall] = MAX(heights[tall] + heights[short_one] - 1, 0);
        if (heights[tall] < 1) low.items[low.count++] = high.items[--high.count];
    }
    AliasTable table = {columns, (uint64_t)count, lists ? distribution.values : NULL, distribution.width};
    return arena_copy(arena, &table, sizeof table);
}

static int quick_slots(const FraySampler *sampler) { return (sampler->vm.program->rolls.count + 1) * QUICK_VARIANTS; }

// Whether a roll is drawn from a table depends on that roll alone, never on what this sampler has met before.
static const AliasTable *table_for(FraySampler *sampler, Dice dice) {
    enum { MOST_COLUMNS_KEPT = 1 << 19 };
    const Vm *vm = &sampler->vm;
    const Instruction *roll = vm_instruction(vm);
    uint64_t variant = roll_variant(roll, vm->state.stack.items + vm->state.base);
    if (variant >= QUICK_VARIANTS && dice.count < 8) return NULL;
    int known = map_find(&sampler->tables, &dice, sizeof dice);
    if (distribution_cost(dice) > (roll->d == 0 && dice.count > 1 && dice_kind(dice) != DICE_FACES ? 4e6 : 2e5))
        return NULL;
    if (known < 0 && sampler->table_size > MOST_COLUMNS_KEPT) {
        arena_release(&sampler->table_arena);
        CLEAR_ITEMS(sampler->random.quick.tables, quick_slots(sampler));
        sampler->tables = (Map){0};
        sampler->table_size = 0;
    }
    if (known < 0) {
        AliasTable *table = alias_table(&sampler->table_arena, dice);
        known = map_intern(&sampler->table_arena, &sampler->tables, &dice, sizeof dice);
        sampler->tables.items[known].value = table;
        sampler->table_size += (int64_t)table->count * table->face_count + 8;
    }
    const AliasTable *table = sampler->tables.items[known].value;
    if (variant < QUICK_VARIANTS) sampler->random.quick.tables[(uint64_t)roll->c * QUICK_VARIANTS + variant] = table;
    return table;
}

static void settle_roll(FraySampler *sampler) {
    Vm *vm = &sampler->vm;
    Heap *heap = &vm->state.heap;
    Dice dice = vm_dice(vm);
    bool lists = dice_kind(dice) == DICE_FACES;
    const AliasTable *table = table_for(sampler, dice);
    Slot result;
    if (table) {
        result = alias_draw(table, &sampler->random.quick, heap);
        vm_charge(vm, 50);
    } else {
        RESERVE(&sampler->arena, sampler->faces, (int)dice.count);
        random_faces(&sampler->random, dice, sampler->faces.items);
        result = dice_result(dice, sampler->faces.items);
        if (lists) result = faces_new(heap, sampler->faces.items, (int)dice.count);
        vm_charge(vm, dice.count * (dice_kind(dice) == DICE_SUM ? 8 : 100));
    }
    for (int i = 0; sampler->rolls && sampler->rolls->count <= MOST_ROLLS_SHOWN && i < (lists ? dice.count : 1); i++) {
        PUSH(&sampler->arena, *sampler->rolls, lists ? list_items(heap, result)[i] : result);
    }
    vm_answer(vm, result);
}

static VmStatus run_trial(FraySampler *sampler) {
    const Opening *opening = &sampler->odds->openings[false];
    Vm *vm = &sampler->vm;
    VmStatus status = VM_DONE;
    tally_begin_run(&sampler->tally, sampler->current);
    EACH (outcome, sampler->said_in_opening) tally_count(&sampler->tally, *outcome);
    if (opening->image.count > 0) {
        vm_restore(vm, opening->image.items);
        random_start(&sampler->random, sampler->random.seed, (uint64_t)sampler->current + 1);
        while ((status = run_unattended(vm, &sampler->tally, NULL)) == VM_ROLL) settle_roll(sampler);
    }
    bool counts = status == VM_DONE && !sampler->rolls;
    tally_end_run(&sampler->tally, counts ? (int)((uint64_t)sampler->current % TRIAL_GROUPS) : NO_GROUP);
    return status;
}

static void run_trials(void *context) {
    enum { POLL_EVERY = 256 };
    FraySampler *sampler = context;
    const FrayHost *host = &sampler->odds->script->host;
    for (sampler->current = sampler->first; sampler->current < sampler->end; sampler->current++) {
        bool polls = host->interrupted && sampler->current % POLL_EVERY == 0;
        VmStatus status = polls && host->interrupted(host->context) ? VM_INTERRUPTED : run_trial(sampler);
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

static void prepare(void *context) {
    FraySampler *sampler = context;
    FrayScript *script = sampler->odds->script;
    const Opening *opening = &sampler->odds->openings[false];
    sampler->arena.memory = sampler->table_arena.memory = &sampler->memory;
    sampler->tally = tally_new(&sampler->arena);
    vm_start(&sampler->vm, &sampler->arena, opening->program, &script->host, script->plan.source.max_steps);
    sampler->vm.quick = &sampler->random.quick;
    sampler->random.quick.tables = NEW_ARRAY(&sampler->arena, const AliasTable *, quick_slots(sampler));
    EACH (outcome, opening->said)
        PUSH(&sampler->arena, sampler->said_in_opening, tally_adopt(&sampler->tally, &opening->tally, *outcome));
}

FrayStatus sampler_new(FrayOdds *odds, uint64_t seed, FraySampler **result) {
    const FrayScript *script = odds->script;
    *result = NULL;
    FrayStatus status = odds_open(odds, false);
    if (status != FRAY_OK) return status;
    // The padding keeps two threads' samplers off each other's cache lines.
    FraySampler *sampler = memory_owner_new(&script->host, script->plan.source.max_memory, sizeof *sampler + 128);
    if (!sampler) return out_of_memory(&script->host, &odds->memory, (Span){0});
    sampler->odds = odds;
    sampler->random.seed = seed;
    if (!memory_guard(&sampler->memory, prepare, sampler)) {
        status = out_of_memory(&script->host, &sampler->memory, (Span){0});
        memory_owner_free(sampler);
        return status;
    }
    sampler->next = odds->samplers;
    *result = odds->samplers = sampler;
    return FRAY_OK;
}

// The trial is run again with a pause at every roll, which draws the same dice and lets them be written down.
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
    FraySampler *failed = NULL;
    for (FraySampler *sampler = odds->samplers; sampler; sampler = sampler->next) {
        if (has_failed(sampler) && (!failed || sampler->current < failed->current)) failed = sampler;
    }
    if (!failed) {
        Summing summing = {odds, result, .finished = false};
        memory_guard(&odds->memory, sum_samplers, &summing);
        return summing.finished ? FRAY_OK : out_of_memory(host, &odds->memory, (Span){0});
    }
    if (failed->status == FRAY_SCRIPT_ERROR && memory_guard(&failed->memory, explain_failure, failed))
        return FRAY_SCRIPT_ERROR;
    return out_of_memory(host, &failed->memory, failed->vm.recent);
}

void samplers_free(FrayOdds *odds) {
    for (FraySampler *sampler = odds->samplers, *next; sampler; sampler = next) {
        next = sampler->next;
        memory_owner_free(sampler);
    }
}
