#include "odds/roll_tables.h"

#include "rules/distribution.h"

// Vose's alias method. Each result starts as a column whose height is its probability, scaled so
// that the mean is 1. Each short column is then topped up to 1 from a tall one, which leaves every
// column with two results at most, and all of them equally likely.
static AliasTable *alias_table(Arena *arena, Dice dice) {
    static const double WHOLE_WORD = 0x1p64;
    Distribution distribution = dice_distribution(arena, dice);
    int count = distribution.count;
    bool lists_faces = dice_kind(dice) == DICE_FACES;
    AliasColumn *columns = NEW_ARRAY(arena, AliasColumn, count);
    double *heights = distribution.probabilities;
    Ints short_ones = {0};
    Ints tall_ones = {0};
    for (int i = 0; i < count; i++) {
        int64_t result = lists_faces ? (int64_t)i * distribution.width : distribution.values[i];
        columns[i] = (AliasColumn){.results = {result, result}};
        heights[i] *= count;
        Ints *group = heights[i] < 1 ? &short_ones : &tall_ones;
        PUSH(arena, *group, i);
    }
    while (short_ones.count > 0 && tall_ones.count > 0) {
        int filled = POP(short_ones);
        int donor = LAST(tall_ones);
        columns[filled].threshold = (uint64_t)(heights[filled] * WHOLE_WORD);
        columns[filled].results[1] = columns[donor].results[0];
        heights[donor] = MAX(heights[donor] + heights[filled] - 1, 0);
        if (heights[donor] < 1) PUSH(arena, short_ones, POP(tall_ones));
    }
    AliasTable *table = NEW(arena, AliasTable);
    *table = (AliasTable){
        .columns = columns, .count = (uint64_t)count, .face_count = distribution.width};
    if (lists_faces) table->faces = distribution.values;
    return table;
}

RollTables roll_tables_new(Arena *arena, const Program *program) {
    int count = (program->rolls.count + 1) * QUICK_VARIANTS;
    return (RollTables){.arena.memory = arena->memory,
                        .lent = NEW_ARRAY(arena, const AliasTable *, count),
                        .lent_count = count};
}

static bool is_worth_a_table(const Instruction *roll, Dice dice, bool can_be_lent) {
    enum { FEW_DICE = 8 };
    static const double MOST_COST_IF_FIXED = 4e6;
    static const double MOST_COST = 2e5;
    // Finding a table takes as long as throwing a few dice.
    if (!can_be_lent && dice.count < FEW_DICE) return false;
    // Dice that never change need just the one table, and save most if they are many.
    bool is_fixed_handful = roll->d == 0 && dice.count > 1 && dice_kind(dice) != DICE_FACES;
    return distribution_cost(dice) <= (is_fixed_handful ? MOST_COST_IF_FIXED : MOST_COST);
}

static void forget_tables(RollTables *tables) {
    arena_release(&tables->arena);
    CLEAR_ITEMS(tables->lent, tables->lent_count);
    tables->by_dice = (Map){0};
    tables->size = 0;
}

static const AliasTable *find_table(RollTables *tables, Dice dice) {
    enum { MOST_SIZE = 1 << 19, SIZE_OF_ANY = 8 };
    int known = map_find(&tables->by_dice, &dice, sizeof dice);
    if (known >= 0) return tables->by_dice.items[known].value;
    if (tables->size > MOST_SIZE) forget_tables(tables);
    AliasTable *table = alias_table(&tables->arena, dice);
    known = map_intern(&tables->arena, &tables->by_dice, &dice, sizeof dice);
    tables->by_dice.items[known].value = table;
    tables->size += SIZE_OF_ANY + (int64_t)table->count * table->face_count;
    return table;
}

const AliasTable *table_for_roll(RollTables *tables, const Vm *vm) {
    const Instruction *roll = vm_instruction(vm);
    Dice dice = vm_dice(vm);
    uint64_t variant = roll_variant(roll, vm->state.stack.items + vm->state.base);
    bool can_be_lent = variant < QUICK_VARIANTS;
    if (!is_worth_a_table(roll, dice, can_be_lent)) return NULL;
    const AliasTable *table = find_table(tables, dice);
    if (can_be_lent) tables->lent[(uint64_t)vm_roll_site(vm) * QUICK_VARIANTS + variant] = table;
    return table;
}
