// The bridge from slots to the rules core.
#include "builtins/builtins.h"
#include "program/operate.h"
#include "rules/ogre_gate.h"
#include "rules/war_machine.h"

static Slot narrow(Heap *heap, Wide value) {
    if (value != (Slot)value) operation_fail(heap, OP_ADD, 0, 0);
    return (Slot)value;
}

Slot builtin_leadership(Heap *heap, const Slot *args) {
    return narrow(heap, leadership_factor(args[0], args[1], number_of(heap, args[2])));
}

Slot builtin_experience(Heap *heap, const Slot *args) {
    return narrow(heap, experience_factor(number_of(heap, args[0]), number_of(heap, args[1]),
                                          args[2], args[3]));
}

Slot builtin_training(Heap *heap, const Slot *args) {
    return narrow(heap, training_factor(args[0], args[1], args[2]));
}
Slot builtin_equipment(Heap *heap, const Slot *args) {
    return narrow(heap, equipment_factor(args[0], args[1], args[2]));
}
Slot builtin_special(Heap *heap, const Slot *args) {
    return narrow(heap, special_factor(args[0], number_of(heap, args[1])));
}
Slot builtin_battle_rating(Heap *heap, const Slot *args) {
    return narrow(heap, battle_rating(args[0], args[1]));
}
Slot builtin_whole_percent(Heap *heap, const Slot *args) {
    return narrow(heap, whole_percent(number_of(heap, args[0])));
}
Slot builtin_casualties(Heap *heap, const Slot *args) {
    return casualty_count(args[0], number_of(heap, args[1]));
}

Slot builtin_even_part(Heap *heap, const Slot *args) {
    return args[1] < 1
               ? heap_fail(heap, FAULT_MISTAKE, "cannot share anything among fewer than one part")
               : even_part(args[0], args[1], args[2]);
}

Slot builtin_weighted_mean(Heap *heap, const Slot *args) {
    Fraction mean;
    heap->work += 100;
    if (args[4] > 0 && weighted_mean(number_of(heap, args[0]), args[1], number_of(heap, args[2]),
                                     args[3], args[4], &mean))
        return number_new(heap, mean);
    operation_fail(heap, OP_NUMBER_ADD, 0, 0);
    return 0;
}

Slot builtin_nearest_strength(Heap *heap, const Slot *args) {
    Slot strength = nearest_strength(args[0], list_items(heap, args[1]), list_count(args[1]));
    heap->work += strength;
    return strength;
}

Slot builtin_capped_pool(Heap *heap, const Slot *args) {
    (void)heap;
    return capped_pool(args[0], args[1], args[2], args[3]);
}

Slot builtin_melee_wounds(Heap *heap, const Slot *args) {
    (void)heap;
    return melee_wounds(args[0], args[1], args[2]);
}
