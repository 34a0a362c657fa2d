// Expands a state by throws, without running every one through to the next state.
//
// The compiler has made each throw leave a trace of all that the script did with the dice: see
// optimize/traces.c. Throws that leave the same trace end in the same state, and are a "class". So
// each throw is run only until its trace is complete, and each class gets one edge, whose
// probability is that of all its throws.
//
// The classes of one roll, taken together, are a "partition" of its throws. The same roll is often
// partitioned in the same way at many states. So partitions are kept, and at a later state, one
// throw of each class is enough to show that a partition still holds.
#include "odds/exact/explorer.h"

typedef struct {
    Throw example;
    double probability;
    Longs trace;
} Class;

typedef struct Partition {
    VEC(Class) classes;
    double lost;             // The chance of the long explosions that the distributions leave out.
    struct Partition *older; // Another whose first class has the same trace.
} Partition;

static int trace_bytes(const Longs *trace) { return trace->count * (int)sizeof *trace->items; }

// ---- Finding a partition, by trying every throw ----

typedef struct {
    Explorer *explorer;
    Map traces; // Numbered like the classes.
    Partition partition;
    int64_t throws;
} Sorter;

// Puts the throw that has just been made in its class. A new class gets its edge at once, while the
// VM is there to run on, and the edge gets its probability later.
static bool sort_throw(Sorter *sorter, double probability) {
    Explorer *explorer = sorter->explorer;
    Partition *partition = &sorter->partition;
    const Longs *trace = &explorer->vm.trace;
    int number = map_intern(&explorer->scratch, &sorter->traces, trace->items, trace_bytes(trace));
    bool is_new = number == partition->classes.count;
    if (is_new) {
        Longs kept_trace = {.items = (int64_t *)sorter->traces.items[number].key,
                            .count = trace->count};
        PUSH(&explorer->scratch, partition->classes,
             {.example = explorer->throw, .trace = kept_trace});
    }
    partition->classes.items[number].probability += probability;
    sorter->throws++;
    return !is_new || explorer_add_edge(explorer, 0);
}

static bool try_second_rolls(Sorter *sorter, double first_probability) {
    Explorer *explorer = sorter->explorer;
    Vm *vm = &explorer->vm;
    const Distribution *second = explorer_distribution(explorer);
    if (!second) return false;
    sorter->partition.lost += first_probability * second->cut_off;
    int trace_so_far = vm->trace.count;
    state_save(vm->program, &vm->state, &explorer->before_second_roll);
    for (int outcome = 0; outcome < second->count; outcome++) {
        explorer_restore(explorer, &explorer->before_second_roll);
        vm->trace.count = trace_so_far;
        bool rolls_again;
        if (!explorer_roll(explorer, SECOND_ROLL, second, outcome, &rolls_again)) return false;
        if (!sort_throw(sorter, first_probability * second->probabilities[outcome])) return false;
    }
    return true;
}

static bool try_every_throw(Sorter *sorter, const Distribution *first) {
    Explorer *explorer = sorter->explorer;
    sorter->partition.lost = first->cut_off;
    for (int outcome = 0; outcome < first->count; outcome++) {
        explorer_restore(explorer, &explorer->current_image);
        bool rolls_again;
        if (!explorer_roll(explorer, FIRST_ROLL, first, outcome, &rolls_again)) return false;
        double probability = first->probabilities[outcome];
        bool goes_on =
            rolls_again ? try_second_rolls(sorter, probability) : sort_throw(sorter, probability);
        if (!goes_on) return false;
    }
    return true;
}

// One with nearly as many classes as throws would save nothing.
static bool is_worth_keeping(const Sorter *sorter) {
    enum { MOST_SLOTS_KEPT = 1 << 22 };
    bool saves_a_third = 3 * (int64_t)sorter->partition.classes.count <= 2 * sorter->throws;
    return saves_a_third && sorter->explorer->partition_slots < MOST_SLOTS_KEPT;
}

// Copies it out of the scratch arena.
static void keep_partition(Explorer *explorer, const Partition *found, int site) {
    enum { SLOTS_PER_CLASS = 6 };
    Arena *arena = &explorer->arena;
    Partition *partition = NEW(arena, Partition);
    partition->lost = found->lost;
    RESERVE(arena, partition->classes, found->classes.count);
    EACH (each, found->classes) {
        Class copy = *each;
        copy.trace.items = arena_copy(arena, each->trace.items, (size_t)trace_bytes(&each->trace));
        PUSH(arena, partition->classes, copy);
        explorer->partition_slots += SLOTS_PER_CLASS + copy.trace.count;
    }
    const Longs *first_trace = &partition->classes.items[0].trace;
    int entry =
        map_intern(arena, &explorer->partitions, first_trace->items, trace_bytes(first_trace));
    partition->older = explorer->partitions.items[entry].value;
    explorer->partitions.items[entry].value = partition;
    explorer->rolls[site].has_partition = true;
}

static bool expand_afresh(Explorer *explorer, const Distribution *first, int site, double *lost) {
    Sorter sorter = {.explorer = explorer};
    arena_reset(&explorer->scratch);
    if (!try_every_throw(&sorter, first)) return false;

    const Partition *partition = &sorter.partition;
    for (int i = 0; i < partition->classes.count; i++)
        explorer->states.chain.new_chances.items[i] = partition->classes.items[i].probability;
    *lost = partition->lost;
    if (is_worth_keeping(&sorter)) keep_partition(explorer, partition, site);
    return true;
}

// ---- Using one again ----
//
// Here false means either that it does not fit or that exploring has stopped.

// Makes a throw from the current state. Unless any will do, a second roll must be of the same dice.
static bool repeat_throw(Explorer *explorer, Throw throw, bool any_second_roll) {
    explorer_restore(explorer, &explorer->current_image);
    bool rolls_again;
    const Distribution *first = throw.distributions[FIRST_ROLL];
    if (!explorer_roll(explorer, FIRST_ROLL, first, throw.outcomes[FIRST_ROLL], &rolls_again))
        return false;
    if (!rolls_again) return true;
    const Distribution *second = explorer_distribution(explorer);
    if (!second || (!any_second_roll && second != throw.distributions[SECOND_ROLL])) return false;
    return explorer_roll(explorer, SECOND_ROLL, second, throw.outcomes[SECOND_ROLL], &rolls_again);
}

// Whether the throw that has just been made is of this class.
static bool is_in_class(const Explorer *explorer, const Class *class) {
    const Longs *trace = &explorer->vm.trace;
    return explorer->throw.distributions[SECOND_ROLL] ==
               class->example.distributions[SECOND_ROLL] &&
           trace->count == class->trace.count &&
           memcmp(trace->items, class->trace.items, (size_t)trace_bytes(trace)) == 0;
}

static bool add_edges_of(Explorer *explorer, const Partition *partition, bool first_is_thrown) {
    for (int i = 0; i < partition->classes.count; i++) {
        const Class *class = &partition->classes.items[i];
        bool is_thrown = i == 0 && first_is_thrown;
        if (!is_thrown && !repeat_throw(explorer, class->example, false)) return false;
        if (!is_in_class(explorer, class) || !explorer_add_edge(explorer, class->probability))
            return false;
    }
    return true;
}

// A partition's first class is always that of the first result of each roll. So making that throw
// gives the trace to look partitions up by.
static bool expand_by_kept_partition(Explorer *explorer, const Distribution *first, double *lost) {
    enum { MOST_TRIED = 4 };
    if (!repeat_throw(explorer, (Throw){.distributions = {first}}, true)) return false;
    const Longs *trace = &explorer->vm.trace;
    int entry = map_find(&explorer->partitions, trace->items, trace_bytes(trace));
    if (entry < 0) return false;

    const Partition *partition = explorer->partitions.items[entry].value;
    for (int tried = 0; partition && tried < MOST_TRIED && explorer->status == EXPLORING; tried++) {
        if (add_edges_of(explorer, partition, tried == 0)) {
            *lost = partition->lost;
            return true;
        }
        // The edges so far led to real states, but their probabilities may be wrong.
        chain_drop_edges(&explorer->states.chain);
        partition = partition->older;
    }
    return false;
}

bool add_edges_by_throws(Explorer *explorer, double *lost) {
    int site = vm_roll_site(&explorer->vm);
    const Distribution *first = explorer_distribution(explorer);
    if (!first) return false;
    if (explorer->rolls[site].has_partition && expand_by_kept_partition(explorer, first, lost))
        return true;
    return explorer->status == EXPLORING && expand_afresh(explorer, first, site, lost);
}
