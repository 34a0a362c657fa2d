#include "optimize/facts.h"

// ---- Versions ----

static int calls_slot(const Facts *facts) { return facts->procedure->registers.count; }

static int location_slot(const Facts *facts, int location) {
    int entry = map_find(&facts->location_slots, &location, sizeof location);
    assert(entry >= 0);
    return calls_slot(facts) + 1 + entry;
}

// Only those that this procedure touches get a slot, so a small one costs little in a large script.
static void number_locations(Facts *facts) {
    const Compiler *compiler = facts->compiler;
    EACH (step, facts->procedure->steps) {
        if (is_load(step) || is_store(step))
            map_intern(facts->arena, &facts->location_slots, &step->location, sizeof(int));
        for (int i = 0; step->op == OP_NEW && i < step->arg_count; i++) {
            int field = argument_location(compiler, step, i);
            if (step->args[i].reg != ABSENT && compiler->locations[field].content == VARIES)
                map_intern(facts->arena, &facts->location_slots, &field, sizeof field);
        }
    }
}

Facts facts_new(Arena *arena, const Compiler *compiler, const Procedure *procedure) {
    Facts facts = {.compiler = compiler, .procedure = procedure, .arena = arena};
    number_locations(&facts);
    int slots = calls_slot(&facts) + 1 + facts.location_slots.count;
    facts.versions = NEW_ARRAY(arena, int, slots);
    facts.last_rejoin = NEW_ARRAY(arena, int, slots);
    RESERVE(arena, facts.by_version, 2 * slots);
    CLEAR_ITEMS(facts.by_version.items, slots);
    for (int slot = 0; slot < slots; slot++)
        facts.versions[slot] = facts.by_version.count++;
    // Fact 0 stands for "not known".
    PUSH(arena, facts.facts, {.holds = false});
    return facts;
}

static void set_version(Facts *facts, int slot, int version) {
    PUSH(facts->arena, facts->history, {slot, facts->versions[slot]});
    facts->versions[slot] = version;
}

static void give_new_version(Facts *facts, int slot) {
    set_version(facts, slot, facts->by_version.count);
    PUSH(facts->arena, facts->by_version, {0});
}

void facts_apply_writes(Facts *facts, const Step *step) {
    if (step->result != NO_RESULT) give_new_version(facts, step->result);
    if (is_store(step)) give_new_version(facts, location_slot(facts, step->location));
    if (step->op == OP_CALL) give_new_version(facts, calls_slot(facts));
}

// ---- Labels ----

Milestone facts_milestone(const Facts *facts) {
    return (Milestone){facts->facts.count, facts->history.count};
}

void facts_rejoin(Facts *facts, Milestone first_jump, bool only_way) {
    while (facts->standing.count > 0 && LAST(facts->standing) >= first_jump.first_fact) {
        facts->facts.items[LAST(facts->standing)].holds = false;
        facts->standing.count--;
    }
    // A slot's first change since the jump has the version that it had there.
    int rejoin = ++facts->rejoins;
    int end = facts->history.count;
    for (int at = first_jump.first_change; at < end; at++) {
        VersionChange change = facts->history.items[at];
        if (facts->last_rejoin[change.slot] == rejoin) continue;
        facts->last_rejoin[change.slot] = rejoin;
        if (only_way)
            set_version(facts, change.slot, change.old_version);
        else
            give_new_version(facts, change.slot);
    }
}

// ---- Facts ----

static int add_fact(Facts *facts, Value value) {
    int number = facts->facts.count;
    int version = is_register(value) ? facts->versions[value.reg] : 0;
    PUSH(facts->arena, facts->facts, {value, version, .holds = true});
    PUSH(facts->arena, facts->standing, number);
    return number;
}

// A fact whose value is a register is no use once that register has been written.
static const Value *recall(const Facts *facts, int number) {
    const Fact *fact = &facts->facts.items[number];
    if (!fact->holds) return NULL;
    bool is_stale = is_register(fact->value) && fact->version != facts->versions[fact->value.reg];
    return is_stale ? NULL : &fact->value;
}

static VersionFacts *facts_of(const Facts *facts, int reg) {
    return &facts->by_version.items[facts->versions[reg]];
}

const Value *known_copy(const Facts *facts, int reg) {
    return recall(facts, facts_of(facts, reg)->copy);
}

void learn_copy(Facts *facts, int reg, Value value) {
    facts_of(facts, reg)->copy = add_fact(facts, value);
}

bool known_nonzero(const Facts *facts, Value value) {
    if (is_constant(value)) return value.constant != 0;
    return recall(facts, facts_of(facts, value.reg)->nonzero) != NULL;
}

void learn_nonzero(Facts *facts, Value value) {
    if (is_register(value) && !known_nonzero(facts, value))
        facts_of(facts, value.reg)->nonzero = add_fact(facts, value);
}

bool known_fresh(const Facts *facts, Value value) {
    return is_register(value) && recall(facts, facts_of(facts, value.reg)->fresh);
}

void learn_fresh(Facts *facts, Value record) {
    int fact = add_fact(facts, record);
    facts_of(facts, record.reg)->fresh = fact;
    facts_of(facts, record.reg)->nonzero = fact;
}

// ---- Expressions ----

Expression expression_of(const Facts *facts, Opcode op, int detail, int count, const Value *args) {
    assert(count <= MOST_EXPRESSION_ARGS);
    Expression expression = {.op = (int)op, .detail = detail};
    if (opcode_has(op, OP_LOADS)) {
        int location = detail;
        expression.location_version = facts->versions[location_slot(facts, location)];
        if (facts->compiler->locations[location].set_in_calls)
            expression.calls_version = facts->versions[calls_slot(facts)];
    }
    for (int i = 0; i < count; i++) {
        if (is_constant(args[i])) {
            expression.constants |= 1 << i;
            expression.args[i] = args[i].constant;
        } else {
            expression.args[i] = slot_pair(args[i].reg, facts->versions[args[i].reg]);
        }
    }
    return expression;
}

const Value *known_result(const Facts *facts, const Expression *expression) {
    int entry = map_find(&facts->results, expression, sizeof *expression);
    return entry < 0 ? NULL : recall(facts, facts->results.items[entry].number);
}

void learn_result(Facts *facts, const Expression *expression, Value value) {
    int entry = map_intern(facts->arena, &facts->results, expression, sizeof *expression);
    facts->results.items[entry].number = add_fact(facts, value);
}
