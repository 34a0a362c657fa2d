#include "builtins/held.h"

#include "builtins/builtins.h"
#include "program/operate.h"

// Holds are never changed in place: each builtin that makes a change starts a draft with room for
// one more.
static inline Slot draft_from(Heap *heap, Slot held) {
    return list_new(heap, SLOT_HELD, list_count(held) + HELD_SLOTS, list_count(held) + HELD_SLOTS);
}

static Slot draft_finish(Heap *heap, Slot draft, int count) {
    heap->items[slot_offset(draft) + 1] = (Slot)count * HELD_SLOTS;
    // An army that holds nothing has the same slot as a new one, so that odds see one state.
    return count ? slot_pair(count * HELD_SLOTS, slot_offset(draft)) : 0;
}

// Whether `a` is sure to last at least as long as `b`. Clashes cannot be compared with days.
static bool outlasts(const Hold *a, const Hold *b) {
    if (a->ends_with_battle && !b->ends_with_battle) return false;
    return a->lasting == LASTS_FOREVER || (a->lasting == b->lasting && a->amount >= b->amount);
}

static bool comes_after(Heap *heap, const Hold *a, const Hold *b) {
    if (a->modifier || b->modifier) return a->modifier > b->modifier;
    int order = value_compare(heap, SLOT_REFERENCE, a->label, b->label);
    if (order) return order > 0;
    return a->value != b->value ? a->value > b->value : a->amount > b->amount;
}

static bool is_same_modifier(const Hold *a, const Hold *b) {
    return a->modifier && a->modifier == b->modifier;
}

static Slot add(Heap *heap, Slot held, Hold fresh) {
    if (list_count(held) >= MAX_LIST_ITEMS &&
        !list_fits(heap, SLOT_HELD, list_count(held) + HELD_SLOTS))
        return 0;
    Slot draft = draft_from(heap, held);
    const Hold *old = held_items(heap, held);
    const Hold *end = old + held_count(held);
    Hold *first = held_items(heap, draft);
    Hold *out = first;
    // The new hold goes above the others of its modifier, and those that it outlasts can never
    // show.
    for (; old < end && !comes_after(heap, old, &fresh); old++) {
        bool is_buried = is_same_modifier(old, &fresh) && outlasts(&fresh, old);
        if (!is_buried) *out++ = *old;
    }
    const Hold *beneath = out > first ? out - 1 : NULL;
    bool changes_nothing = beneath && is_same_modifier(beneath, &fresh) &&
                           beneath->off == fresh.off && outlasts(beneath, &fresh);
    if (!changes_nothing) *out++ = fresh;
    while (old < end)
        *out++ = *old++;
    return draft_finish(heap, draft, (int)(out - first));
}

Slot builtin_hold(Heap *heap, const Slot *args) {
    return add(heap, args[0],
               (Hold){.modifier = (int32_t)args[1],
                      .off = args[2],
                      .lasting = (uint16_t)args[3],
                      .amount = args[4],
                      .ends_with_battle = args[5]});
}

Slot builtin_hold_one_off(Heap *heap, const Slot *args) {
    return add(heap, args[0],
               (Hold){.label = args[1],
                      .value = args[2],
                      .lasting = (uint16_t)args[3],
                      .amount = args[4],
                      .ends_with_battle = args[5]});
}

static bool is_named(Heap *heap, const Hold *hold, Slot modifier, Slot label) {
    return hold->modifier == modifier &&
           (modifier || value_compare(heap, SLOT_REFERENCE, hold->label, label) == 0);
}

// Takes away a declared modifier or, where that is none, the one-offs with a label.
Slot builtin_release(Heap *heap, const Slot *args) {
    Slot held = args[0];
    Slot modifier = args[1];
    Slot label = args[2];
    Slot draft = draft_from(heap, held);
    int kept = 0;
    for (int i = 0; i < held_count(held); i++) {
        const Hold *hold = &held_items(heap, held)[i];
        if (!is_named(heap, hold, modifier, label)) held_items(heap, draft)[kept++] = *hold;
    }
    return draft_finish(heap, draft, kept);
}

// 1 if it has been given, -1 if it has been switched off, and otherwise 0.
Slot builtin_stance(Heap *heap, const Slot *args) {
    Slot held = args[0];
    Slot modifier = args[1];
    Slot label = args[2];
    const Hold *holds = held_items(heap, held);
    heap->work += held_count(held);
    for (int i = held_count(held) - 1; i >= 0; i--) {
        if (is_named(heap, &holds[i], modifier, label)) return holds[i].off ? -1 : 1;
    }
    return 0;
}

static int one_off_count(Heap *heap, Slot held) {
    int count = 0;
    while (count < held_count(held) && !held_items(heap, held)[count].modifier)
        count++;
    heap->work += count;
    return count;
}

Slot builtin_one_off_total(Heap *heap, const Slot *args) {
    Slot total = 0;
    for (int i = one_off_count(heap, args[0]) - 1; i >= 0; i--) {
        if (!operate(heap, OP_ADD, total, held_items(heap, args[0])[i].value, &total))
            operation_fail(heap, OP_ADD, 0, 0);
    }
    return total;
}

static Slot one_off_column(Heap *heap, Slot held, bool labels) {
    int count = one_off_count(heap, held);
    Slot column = list_new(heap, labels ? SLOT_REFERENCE : SLOT_PLAIN, count, count);
    const Hold *holds = held_items(heap, held);
    for (int i = 0; i < count; i++)
        list_items(heap, column)[i] = labels ? holds[i].label : holds[i].value;
    return column;
}

Slot builtin_one_off_names(Heap *heap, const Slot *args) {
    return one_off_column(heap, args[0], true);
}
Slot builtin_one_off_values(Heap *heap, const Slot *args) {
    return one_off_column(heap, args[0], false);
}

// Takes one from each hold that is counted in clashes, or in battles. Those that reach 0 go at once
// if counted in clashes, while the others stay for the `after battle` hooks to see.
Slot builtin_count_down(Heap *heap, const Slot *args) {
    Slot held = args[0];
    Slot lasting = args[1];
    int count = held_count(held);
    heap->work += count;
    int first = 0;
    while (first < count && held_items(heap, held)[first].lasting != lasting)
        first++;
    if (first == count) return held;

    Slot draft = draft_from(heap, held);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        Hold *hold = &held_items(heap, draft)[kept];
        *hold = held_items(heap, held)[i];
        if (hold->lasting == lasting) hold->amount--;
        bool goes_at_once = hold->lasting == LASTS_CLASHES && hold->amount <= 0;
        if (!goes_at_once) kept++;
    }
    return draft_finish(heap, draft, kept);
}

static bool has_run_out(const Hold *hold, Slot today, bool battle_over) {
    if (hold->ends_with_battle && battle_over) return true;
    if (hold->lasting == LASTS_FOREVER) return false;
    return hold->lasting == LASTS_DAYS ? hold->amount <= today : hold->amount <= 0;
}

Slot builtin_expire(Heap *heap, const Slot *args) {
    Slot held = args[0];
    Slot today = args[1];
    bool battle_over = args[2];
    int count = held_count(held);
    heap->work += count;
    int left = 0;
    for (int i = 0; i < count; i++) {
        if (!has_run_out(&held_items(heap, held)[i], today, battle_over)) left++;
    }
    if (left == 0) return 0;
    if (left == count) return held;

    Slot draft = draft_from(heap, held);
    Hold *out = held_items(heap, draft);
    for (int i = 0; i < count; i++) {
        const Hold *hold = &held_items(heap, held)[i];
        if (!has_run_out(hold, today, battle_over)) *out++ = *hold;
    }
    return draft_finish(heap, draft, left);
}

// The first day on which a hold runs out, if that is before the day given.
Slot builtin_next_expiry(Heap *heap, const Slot *args) {
    Slot soonest = args[1];
    heap->work += held_count(args[0]);
    for (int i = 0; i < held_count(args[0]); i++) {
        const Hold *hold = &held_items(heap, args[0])[i];
        if (hold->lasting == LASTS_DAYS) soonest = MIN(soonest, hold->amount);
    }
    return soonest;
}
