// The bridge from slots to the rules core.
#include "builtins/builtins.h"
#include "program/operate.h"
#include "rules/ogre_gate.h"
#include "rules/war_machine.h"

Slot builtin_casualties(Heap *heap, const Slot *args) {
    return casualty_count(args[0], number_of(heap, args[1]));
}

Slot builtin_weighted_mean(Heap *heap, const Slot *args) {
    Fraction ours = number_of(heap, args[0]);
    Slot our_troops = args[1];
    Fraction theirs = number_of(heap, args[2]);
    Slot their_troops = args[3];
    Slot scale = args[4];
    // Five operations on fractions take about as long as this many steps.
    heap->work += 100;
    Fraction mean;
    if (scale > 0 && weighted_mean(ours, our_troops, theirs, their_troops, scale, &mean))
        return number_new(heap, mean);
    operation_fail(heap, OP_NUMBER_ADD, 0, 0);
    return 0;
}

Slot builtin_nearest_strength(Heap *heap, const Slot *args) {
    Slot strength = nearest_strength(args[0], list_items(heap, args[1]), list_count(args[1]));
    heap->work += strength;
    return strength;
}
