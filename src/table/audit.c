#include "table/audit.h"

#include "run/replay.h"

// The log is compared as plain lines, one for each event and for each row of its tables.
typedef struct {
    const char *text;
    bool is_report;
} Line;

typedef struct {
    Arena arena;   // For as long as the audit lasts.
    Arena scratch; // For one event, or one comparison of states.
    FrayScript *edited;
    Runner old, new;
    Stop old_stop;
    bool replays_new;

    VEC(Line) shown; // By the old edition.
    // The reports that close a finished script may be put off by more play. The lines before them
    // may not.
    int history;
    int matched;
    bool reports_put_off;

    bool state_is_settled; // Some moment has matched, or none need to.
    int first_comparable;
    Change change; // At the moment that best corresponds to the old one, so far.
    bool change_is_final;
    Verdict verdict;
} Audit;

// ---- Saying what differs ----

static void conclude(Audit *audit, const char *explanation, Span cause) {
    if (audit->verdict.difference) return;
    FrayScript *script = audit->edited;
    const Journal *journal = &script->journal;
    int last_entry = MIN(MAX(audit->new.next_entry, 1), journal->entries.count) - 1;
    audit->verdict.place =
        last_entry >= 0 ? journal_span(&script->arena, journal, &journal->entries.items[last_entry])
                        : cause;
    const char *where =
        cause.source ? text_format(&audit->arena, "\nSee %s.", span_place(&audit->arena, cause))
                     : "";
    audit->verdict.difference = text_format(
        &script->arena, "the script no longer matches the part that has been played\n%s%s",
        explanation, where);
}

static void conclude_from_log(Audit *audit, const char *now) {
    const Vm *vm = &audit->new.vm;
    const char *then = audit->shown.items[audit->matched].text;
    conclude(audit, text_format(&audit->arena, "The game showed:  %s\n%s", then, now),
             vm_span(vm, vm->state.pc));
}

// ---- Comparing the log ----

static void compare_line(Audit *audit, Line line) {
    if (audit->verdict.difference) return;
    if (audit->matched == audit->shown.count || audit->reports_put_off) {
        audit->verdict.shows_more = true;
    } else if (text_equal(line.text, audit->shown.items[audit->matched].text)) {
        audit->matched++;
    } else if (audit->matched >= audit->history && !line.is_report) {
        audit->reports_put_off = audit->verdict.shows_more = true;
    } else {
        conclude_from_log(audit, text_format(&audit->arena, "Now it shows:     %s", line.text));
    }
}

static void take_line(Audit *audit, const char *text, bool is_report) {
    if (audit->replays_new)
        compare_line(audit, (Line){text, is_report});
    else
        PUSH(&audit->arena, audit->shown, {text_clone(&audit->arena, text), is_report});
}

// A ledger's third cell is a note, such as the file that a house rule is in, and may change freely.
static void take_grid(Audit *audit, FrayGrid grid, bool is_ledger) {
    for (int row = is_ledger ? 1 : 0; row < grid.count; row++) {
        const FrayRow *cells = &grid.rows[row];
        Buffer line = {.arena = &audit->scratch};
        if (is_ledger && grid.rows[0].count > 0) buffer_format(&line, "%s:", grid.rows[0].cells[0]);
        for (int i = 0; i < (is_ledger ? MIN(cells->count, 2) : cells->count); i++) {
            if (*cells->cells[i])
                buffer_format(&line, "%s%s", line.count ? "  " : "", cells->cells[i]);
        }
        if (line.count > 0) take_line(audit, line.items, false);
    }
}

static void take_event(void *context, const FrayEvent *event) {
    Audit *audit = context;
    Arena *scratch = &audit->scratch;
    arena_reset(scratch);
    switch (event->kind) {
    case FRAY_EVENT_CLASH: return; // The journal's own entries check these.
    case FRAY_EVENT_REPORT:
        take_line(audit, text_format(scratch, "%s: %s", event->text, event->value.shown), true);
        return;
    case FRAY_EVENT_ROLL:
        take_line(audit, text_format(scratch, "%s (%s)", event->roll.title, event->roll.words),
                  false);
        return;
    default: break;
    }
    if (*event->text) take_line(audit, event->text, false);
    for (int i = 0; i < event->grid_count; i++)
        take_grid(audit, event->grids[i], event->kind == FRAY_EVENT_LEDGER);
}

// The players saw both sides' sums at each pause, so those are part of what was shown.
static void take_pause(void *context) {
    Audit *audit = context;
    Runner *runner = audit->replays_new ? &audit->new : &audit->old;
    if (!audit->verdict.difference) runner_show(runner, false, false);
}

// ---- Comparing the state ----

static Moment moment_of(const Runner *runner) {
    return (Moment){{runner->script->model, &runner->vm}, runner->statement};
}

static void compare_state(void *context) {
    Audit *audit = context;
    const Runner *new = &audit->new;
    bool has_caught_up = audit->matched >= audit->history && runner_is_caught_up(&audit->new);
    if (audit->state_is_settled || audit->verdict.difference || !has_caught_up) return;
    bool is_last_chance = !new->between_statements;
    if (new->statement < audit->first_comparable && !is_last_chance) return;

    arena_reset(&audit->scratch);
    Change change = find_change(&audit->scratch, moment_of(&audit->old), moment_of(new));
    audit->state_is_settled = !change.what;
    if (!change.what || audit->change_is_final) return;
    audit->change =
        (Change){text_clone(&audit->arena, change.what), text_clone(&audit->arena, change.before),
                 text_clone(&audit->arena, change.after), change.place};
    int old_moment = audit->old.statement + (audit->old_stop != STOP_DONE);
    audit->change_is_final = new->statement >= old_moment;
}

// ---- The two replays ----

static Stop replay(Audit *audit, Runner *runner, FrayScript *script) {
    *runner = (Runner){.script = script,
                       .context = audit,
                       .event = take_event,
                       .at_pause = take_pause,
                       .journal = &script->journal};
    if (audit->replays_new) runner->between_statements = compare_state;
    Purpose purpose = PURPOSE_AT_TABLE | PURPOSE_AUDITS;
    if (!runner_start(runner, audit->arena.memory, purpose)) return STOP_INTERRUPTED;
    return runner_advance(runner);
}

static void note_history(Audit *audit) {
    audit->history = audit->shown.count;
    if (audit->old_stop != STOP_DONE) return;
    while (audit->history > 0 && audit->shown.items[audit->history - 1].is_report)
        audit->history--;
}

static void judge_ending(Audit *audit, Stop stop) {
    // If the entries themselves do not fit, replaying them says where.
    bool entries_fit = stop != STOP_DIFFERENCE && runner_is_caught_up(&audit->new);
    if (!entries_fit) return;
    bool may_put_off =
        audit->matched >= audit->history && (audit->reports_put_off || stop != STOP_DONE);
    if (audit->matched < audit->shown.count && !may_put_off) {
        if (stop == STOP_FAILED) return;
        conclude_from_log(audit, stop == STOP_DONE
                                     ? "Now the script ends before that."
                                     : "Now the script waits for something else first.");
    }
    audit->new.between_statements = NULL;
    compare_state(audit);
    if (!audit->state_is_settled && audit->change.what) {
        const Change *change = &audit->change;
        conclude(audit,
                 text_format(&audit->arena, "By here, %s was %s. Now it is %s.", change->what,
                             change->before, change->after),
                 change->place);
    }
    audit->verdict.past_stands = !audit->verdict.difference;
    audit->verdict.shows_more |= stop != audit->old_stop;
}

static void compare_editions(Audit *audit, FrayScript *recorded, bool compares_state) {
    audit->old_stop = replay(audit, &audit->old, recorded);
    audit->verdict.interrupted = audit->old_stop == STOP_INTERRUPTED;
    bool has_begun = recorded->journal.entries.count > 0 || audit->old_stop == STOP_DONE;
    if (audit->verdict.interrupted || !has_begun) {
        audit->verdict.past_stands = true;
        return;
    }
    note_history(audit);
    // An edition that stopped on an error has no state worth keeping to.
    bool has_state = is_prompt(audit->old_stop) || audit->old_stop == STOP_DONE;
    audit->state_is_settled = !compares_state || !has_state;
    audit->first_comparable =
        first_comparable_statement(&audit->arena, moment_of(&audit->old), audit->edited->model);

    audit->replays_new = true;
    Stop stop = replay(audit, &audit->new, audit->edited);
    audit->verdict.interrupted = stop == STOP_INTERRUPTED;
    if (!audit->verdict.interrupted) judge_ending(audit, stop);
}

Verdict audit(FrayScript *recorded, FrayScript *edited, bool compares_state) {
    Audit audit = {
        .arena.memory = &edited->memory, .scratch.memory = &edited->memory, .edited = edited};
    compare_editions(&audit, recorded, compares_state);
    runner_release(&audit.old);
    runner_release(&audit.new);
    arena_release(&audit.arena);
    arena_release(&audit.scratch);
    return audit.verdict;
}
