// Opens a script and, where it has a journal that keeps other files than those it now has, settles
// which to use.
//
// The files as they are now are used if the game's past stands with them. A roster that would
// change the past has most likely been saved over by a later turn, so then the journal's own
// rosters are tried. If the past still does not stand, the script is opened all the same, and its
// `difference` says why it cannot be run.
#include "table/editions.h"

#include "base/limits.h"
#include "table/audit.h"

typedef struct {
    FrayScript *script;
    const FraySource *source;
    KeptUse kept_use;
} Loading;

static void load(void *context) {
    const Loading *loading = context;
    script_load(loading->script, loading->source, loading->kept_use);
}

// NULL if there is no memory even to start. Its errors are held, and not yet sent.
static FrayScript *open_edition(const FrayHost *host, const FraySource *source, KeptUse kept_use) {
    FrayScript *script =
        memory_owner_new(host, MAX(source->max_memory, DEFAULT_MAX_MEMORY), sizeof *script);
    if (!script) return NULL;
    script->host = *host;
    bool finished = memory_guard(&script->memory, load, &(Loading){script, source, kept_use});
    script->broken |= !finished;
    return script;
}

static bool is_broken(const FrayScript *script) { return !script || script->broken; }
static bool is_sound(const FrayScript *script) {
    return !is_broken(script) && script->problems.list.count == 0;
}

static bool differs_from_journal(const FrayScript *script, bool only_rosters) {
    EACH (file, script->model->loader->files) {
        if (only_rosters && !file->copy.is_roster) continue;
        if (!file_set_has(&script->journal.files, &file->copy)) return true;
    }
    return false;
}

// As under --vary or --versus, which ask what would happen if something were otherwise.
static bool has_own_settings(const FrayScript *script) {
    const Journal *journal = &script->journal;
    return script->plan.source.setting_count > journal->settings.count ||
           script->plan.house_rules.count > journal->house_rules.count;
}

typedef struct {
    FrayScript *recorded, *edited;
    Verdict verdict;
} Comparison;

static void compare(void *context) {
    Comparison *comparison = context;
    comparison->verdict =
        audit(comparison->recorded, comparison->edited, !has_own_settings(comparison->edited));
}

// An edition that this Fray refuses, because it leaned on a fault since mended, leaves only the
// entries to check by.
static Verdict judge(FrayScript *recorded, FrayScript *edited) {
    if (!is_sound(edited)) return (Verdict){0};
    edited->is_edited = differs_from_journal(edited, false);
    bool needs_audit = edited->is_edited || has_own_settings(edited);
    if (!needs_audit) return (Verdict){.past_stands = true};
    if (!is_sound(recorded))
        return (Verdict){.past_stands = !differs_from_journal(edited, true), .shows_more = true};
    Comparison comparison = {recorded, edited};
    bool finished = memory_guard(&edited->memory, compare, &comparison);
    edited->broken |= !finished || recorded->broken;
    return comparison.verdict;
}

static FrayScript *open_recorded(const FrayHost *host, const FraySource *source,
                                 const FrayScript *edited) {
    // It goes by the edited script's path, so that their logs name the same files.
    FraySource as_recorded = {.path = edited->plan.script.path,
                              .journal = source->journal,
                              .journal_length = source->journal_length,
                              .max_steps = source->max_steps,
                              .max_memory = source->max_memory};
    FrayHost without_files = *host;
    without_files.load = NULL;
    return open_edition(&without_files, &as_recorded, KEPT_ALWAYS);
}

// Of two editions with errors, the one with fewer is likelier to have only those that the user
// made.
static bool is_better(const FrayScript *fallback, const FrayScript *current) {
    return is_broken(fallback) || is_sound(fallback) ||
           fallback->problems.list.count < current->problems.list.count;
}

static bool keeps_a_roster(const Journal *journal) {
    EACH (kept, journal->history) {
        if (kept->copy.is_roster) return true;
    }
    return false;
}

typedef struct {
    FrayScript *script;
    const char *difference;
} Remark;

static void keep_roster_difference(void *context) {
    const Remark *remark = context;
    const char *explanation = text_next_line(remark->difference);
    remark->script->roster_difference = text_clone(&remark->script->arena, explanation);
}

// Takes over `*script`, and leaves the edition to use there.
static Verdict choose_edition(const FrayHost *host, const FraySource *source, FrayScript **script) {
    FrayScript *recorded = open_recorded(host, source, *script);
    if (is_broken(recorded)) (*script)->broken = true;
    Verdict verdict = judge(recorded, *script);
    bool may_be_a_roster = !(*script)->broken && keeps_a_roster(&(*script)->journal) &&
                           (!is_sound(*script) || differs_from_journal(*script, true));
    if (!verdict.past_stands && !verdict.interrupted && may_be_a_roster) {
        FrayScript *fallback = open_edition(host, source, KEPT_ROSTERS_TOO);
        if (is_better(fallback, *script)) {
            if (verdict.difference && !is_broken(fallback))
                fallback->broken = !memory_guard(&fallback->memory, keep_roster_difference,
                                                 &(Remark){fallback, verdict.difference});
            memory_owner_free(*script);
            *script = fallback;
            verdict = judge(recorded, fallback);
        } else {
            memory_owner_free(fallback);
        }
    }
    memory_owner_free(recorded);
    return verdict;
}

static bool may_differ_from_journal(const FrayScript *script) {
    if (is_broken(script) || !script->model || script->journal.history.count == 0) return false;
    return !is_sound(script) || differs_from_journal(script, false) || has_own_settings(script);
}

typedef struct {
    FrayScript *script;
    FrayStatus status;
} Sending;

static void send_problems(void *context) {
    Sending *sending = context;
    sending->status = problems_send(&sending->script->problems, &sending->script->host);
}

FrayStatus script_open(const FrayHost *host, const FraySource *source, FrayScript **result) {
    bool on_its_own_terms = !source->path && !source->text;
    FrayScript *script =
        open_edition(host, source, on_its_own_terms ? KEPT_ALWAYS : KEPT_IF_UNREADABLE);
    Verdict verdict = {0};
    if (may_differ_from_journal(script)) verdict = choose_edition(host, source, &script);

    Sending sending = {script, FRAY_OK};
    if (is_broken(script) || !memory_guard(&script->memory, send_problems, &sending))
        sending.status = out_of_memory(host, script ? &script->memory : &(Memory){0}, (Span){0});
    else if (verdict.interrupted)
        sending.status = FRAY_INTERRUPTED;
    if (sending.status != FRAY_OK) {
        memory_owner_free(script);
        *result = NULL;
        return sending.status;
    }
    script->difference = verdict.difference;
    script->difference_place = verdict.place;
    script->shows_more = verdict.shows_more;
    *result = script;
    return FRAY_OK;
}
