#include "odds/tally.h"

#include "base/limits.h"
#include "run/events.h"

enum { RECENT_REPORTS = 1 << 10 };

Tally tally_new(Arena *arena) {
    return (Tally){.arena = arena,
                   .key.arena = arena,
                   .recent = NEW_ARRAY(arena, RecentReport, RECENT_REPORTS)};
}

int sighting_order(Sighting a, Sighting b) {
    if (a.stage != b.stage) return ORDER(a.stage, b.stage);
    if (a.run != b.run) return ORDER(a.run, b.run);
    return ORDER(a.turn, b.turn);
}

static int intern_report(Tally *tally, Text label, Sighting sighting) {
    int number = map_intern(tally->arena, &tally->labels, label.bytes, label.length);
    if (number == tally->reports.count)
        PUSH(tally->arena, tally->reports,
             {.label = text_copy(tally->arena, label.bytes, label.length), .first = sighting});
    Report *report = &tally->reports.items[number];
    if (sighting_order(sighting, report->first) < 0) report->first = sighting;
    return number;
}

// A new outcome still needs its value.
static int intern_outcome(Tally *tally, int report, FrayValueKind kind, Fraction number, Text text,
                          Text identity) {
    int64_t head[] = {slot_pair(report, (int)kind), number.numerator, number.denominator,
                      text.length};
    buffer_truncate(&tally->key, 0);
    buffer_bytes(&tally->key, (const char *)head, sizeof head);
    buffer_bytes(&tally->key, text.bytes, text.length);
    buffer_bytes(&tally->key, identity.bytes, identity.length);
    int outcome = map_intern(tally->arena, &tally->values, tally->key.items, tally->key.count);
    if (outcome == tally->outcomes.count) PUSH(tally->arena, tally->outcomes, {.report = report});
    return outcome;
}

static int observe_afresh(Tally *tally, Vm *vm, const Slot *operands, int stage) {
    const Heap *heap = &vm->state.heap;
    Text label = text_of(heap, operands[REPORT_LABEL]);
    Text text = text_of(heap, operands[REPORT_TEXT]);
    Sighting sighting = {stage, tally->run, tally->turn, report_site_at(vm->program, vm->state.pc)};
    int report = intern_report(tally, label, sighting);

    FrayValueKind kind = (FrayValueKind)operands[REPORT_KIND];
    Fraction number = fraction_whole(operands[REPORT_VALUE]);
    if (kind == FRAY_NUMBER) number = fraction_reduce(number_of(heap, operands[REPORT_VALUE]));
    if (kind == FRAY_NUMBER && number.denominator == 1) kind = FRAY_INT;
    int outcome =
        intern_outcome(tally, report, kind, number, text, text_of(heap, operands[REPORT_IDENTITY]));
    vm_charge(vm, 100 + label.length + text.length);

    FrayValue *value = &tally->outcomes.items[outcome].value;
    if (!value->shown) *value = report_value(tally->arena, vm);
    if (outcome < MAX_OUTCOMES) return outcome;
    vm_fail(vm, FAULT_LIMIT,
            "the reports have more than the limit of %s different values\n"
            "Round the value, as in `troops // 100`.",
            text_grouped(tally->arena, MAX_OUTCOMES));
    return -1;
}

// A slot means the same from one run to the next only if it points at a constant, or at nothing.
static bool means_the_same_later(const Vm *vm, const Slot *operands) {
    int constants = vm->program->constants.count;
    if (operands[REPORT_KIND] == FRAY_NUMBER && number_is_boxed(operands[REPORT_VALUE]))
        return false;
    return slot_offset(operands[REPORT_LABEL]) < constants &&
           slot_offset(operands[REPORT_TEXT]) < constants &&
           slot_offset(operands[REPORT_IDENTITY]) < constants;
}

int tally_observe(Tally *tally, Vm *vm) {
    const uint64_t GOLDEN_RATIO = UINT64_C(0x9E3779B97F4A7C15);
    int stage = vm->program->places.items[state_top_pc(vm->program, &vm->state)].earliest_reach;
    Slot operands[REPORT_OPERANDS];
    uint64_t hash = 0;
    for (int i = 0; i < REPORT_OPERANDS; i++) {
        operands[i] = vm_operand(vm, i);
        hash = hash * 31 + (uint64_t)operands[i];
    }
    tally->turn++;
    if (!means_the_same_later(vm, operands)) return observe_afresh(tally, vm, operands, stage);

    RecentReport *recent = &tally->recent[(hash * GOLDEN_RATIO >> 40) % RECENT_REPORTS];
    bool is_known = recent->outcome && recent->stage == stage &&
                    memcmp(recent->operands, operands, sizeof operands) == 0;
    if (!is_known) {
        recent->outcome = observe_afresh(tally, vm, operands, stage) + 1;
        recent->stage = stage;
        memcpy(recent->operands, operands, sizeof operands);
    }
    return recent->outcome - 1;
}

static Text whole_text(const char *text) { return (Text){text, text_length(text)}; }

int tally_adopt(Tally *tally, const Tally *other, int outcome) {
    FrayValue value = other->outcomes.items[outcome].value;
    const Report *theirs = &other->reports.items[other->outcomes.items[outcome].report];
    int report = intern_report(tally, whole_text(theirs->label), theirs->first);
    Fraction number = {value.numerator, value.denominator};
    int own = intern_outcome(tally, report, value.kind, number, whole_text(value.text),
                             whole_text(value.identity));
    if (!tally->outcomes.items[own].value.shown) {
        value.text = text_clone(tally->arena, value.text);
        value.shown = text_clone(tally->arena, value.shown);
        value.identity = *value.identity ? text_clone(tally->arena, value.identity) : "";
        tally->outcomes.items[own].value = value;
    }
    return own;
}

void tally_weigh(Tally *tally, int outcome, double weight) {
    tally->outcomes.items[outcome].weight += weight;
    tally->outcomes.items[outcome].possible = true;
}

void tally_begin_run(Tally *tally, int64_t number) {
    tally->run = number;
    tally->turn = 0;
}

void tally_count(Tally *tally, int outcome) {
    if (tally->outcomes.items[outcome].in_this_run++ == 0) PUSH(tally->arena, tally->said, outcome);
    tally->reports.items[tally->outcomes.items[outcome].report].in_this_run++;
}

void tally_end_run(Tally *tally, int group) {
    bool is_kept = group != NO_GROUP;
    bool is_trial = is_kept && group < TRIAL_GROUPS;
    EACH (number, tally->said) {
        Outcome *outcome = &tally->outcomes.items[*number];
        if (is_kept) group_counts_add(tally->arena, &outcome->groups, group, outcome->in_this_run);
        if (is_trial) outcome->count += outcome->in_this_run;
        outcome->in_this_run = 0;

        // A report is dealt with at the first of its outcomes.
        Report *report = &tally->reports.items[outcome->report];
        if (report->in_this_run == 0) continue;
        if (is_kept) group_counts_add(tally->arena, &report->made, group, report->in_this_run);
        report->repeats |= is_kept && report->in_this_run > 1;
        report->runs_making += is_trial;
        report->in_this_run = 0;
    }
    tally->said.count = 0;
    if (!is_trial) return;
    tally->trials.total++;
    tally->trials.in_group[group]++;
}

static void add_counts(Tally *tally, GroupCounts *ours, const GroupCounts *theirs) {
    EACH (entry, *theirs)
        group_counts_add(tally->arena, ours, entry->group, (int64_t)entry->count);
}

void tally_add(Tally *tally, const Tally *other) {
    for (int i = 0; i < other->outcomes.count; i++) {
        int own = tally_adopt(tally, other, i);
        Outcome *ours = &tally->outcomes.items[own];
        ours->count += other->outcomes.items[i].count;
        add_counts(tally, &ours->groups, &other->outcomes.items[i].groups);
    }
    EACH (theirs, other->reports) {
        int own = intern_report(tally, whole_text(theirs->label), theirs->first);
        Report *ours = &tally->reports.items[own];
        ours->repeats |= theirs->repeats;
        ours->runs_making += theirs->runs_making;
        add_counts(tally, &ours->made, &theirs->made);
    }
    tally->trials.total += other->trials.total;
    for (int group = 0; group < TRIAL_GROUPS; group++)
        tally->trials.in_group[group] += other->trials.in_group[group];
    EACH (weight, other->trials.scout_weights)
        PUSH(tally->arena, tally->trials.scout_weights, *weight);
}
