#include "run/script.h"

#include "base/limits.h"
#include "compile/compile.h"
#include "roster/sheet.h"

#include <stdio.h>

// ---- The plan: what the journal says to load, and then what the host adds ----

static const char *base_name(const char *path) { return path + folder_length(path); }

// A user who resumes a game may well type its --with again, from wherever they now are.
static bool journal_has_house_rule(const Journal *journal, const char *path) {
    EACH (kept, journal->house_rules) {
        if (text_equal(base_name(*kept), base_name(path))) return true;
    }
    return false;
}

static const char *origin_or(const char *const *origins, int index, const char *usual) {
    return origins && origins[index] ? origins[index] : usual;
}

static void plan_house_rules(FrayScript *script, const FraySource *given) {
    Arena *arena = &script->arena;
    LoadPlan *plan = &script->plan;
    Strings origins = {0};
    EACH (path, script->journal.house_rules) {
        PUSH(arena, plan->house_rules, name_from_journal(arena, &plan->script, *path));
        PUSH(arena, origins, "the journal's --with");
    }
    for (int i = 0; i < given->house_rule_count; i++) {
        const char *path = text_clone(arena, given->house_rules[i]);
        const char *origin = origin_or(given->house_rule_origins, i, NULL);
        if (!origin && journal_has_house_rule(&script->journal, path)) continue;
        PUSH(arena, plan->house_rules, {.path = path, .key = path});
        PUSH(arena, origins, origin ? text_clone(arena, origin) : "--with");
    }
    EACH (house_rule, plan->house_rules)
        house_rule->asker = house_rule->path;
    plan->source.house_rules = NULL;
    plan->source.house_rule_origins = origins.items;
    plan->source.house_rule_count = origins.count;
}

// Whether the setting only says again what the last of its name has said, perhaps of a file from
// another folder.
static bool is_restated(FrayScript *script, const FraySetting *settings, int count,
                        FraySetting setting) {
    while (count > 0 && !text_equal(settings[count - 1].name, setting.name))
        count--;
    if (count == 0 || count > script->plan.journal_settings) return false;
    const char *value = settings[count - 1].value;
    return text_equal(value, setting.value) ||
           text_equal(name_from_journal(&script->arena, &script->plan.script, value).path,
                      setting.value);
}

static void plan_settings(FrayScript *script, const FraySource *given) {
    Arena *arena = &script->arena;
    LoadPlan *plan = &script->plan;
    VEC(FraySetting) settings = {0};
    Strings origins = {0};
    EACH (setting, script->journal.settings) {
        PUSH(arena, settings, *setting);
        PUSH(arena, origins, "the journal's --set");
    }
    plan->journal_settings = settings.count;
    for (int i = 0; i < given->setting_count; i++) {
        FraySetting setting = given->settings[i];
        if (is_restated(script, settings.items, settings.count, setting)) continue;
        PUSH(arena, settings, {text_clone(arena, setting.name), text_clone(arena, setting.value)});
        PUSH(arena, origins, text_clone(arena, origin_or(given->setting_origins, i, "--set")));
    }
    plan->source.settings = settings.items;
    plan->source.setting_origins = origins.items;
    plan->source.setting_count = settings.count;
}

static void make_plan(FrayScript *script, const FraySource *given, KeptUse kept_use) {
    const Journal *journal = &script->journal;
    const char *path = given->path ? given->path : "script";
    if (!given->path && !given->text) path = journal->script;
    path = text_clone(&script->arena, path);
    LoadPlan *plan = &script->plan;
    *plan = (LoadPlan){.source = *given,
                       .script = {path, journal->script ? journal->script : path, path},
                       .kept = &journal->files,
                       .kept_use = kept_use};
    plan->source.path = path;
    if (given->max_steps <= 0) plan->source.max_steps = DEFAULT_MAX_STEPS;
    if (!given->max_memory) plan->source.max_memory = DEFAULT_MAX_MEMORY;
    plan_house_rules(script, given);
    plan_settings(script, given);
}

// ---- Loading and compiling ----

static void list_params(FrayScript *script) {
    EACH (each, script->model->symbols) {
        const Symbol *symbol = *each;
        if (symbol->kind != SYMBOL_PARAM || span_in_library(symbol_node(symbol)->span) ||
            symbol->name[0] == '_')
            continue;
        const char *documentation = symbol_node(symbol)->documentation;
        PUSH(&script->arena, script->params,
             {symbol->name, symbol->layers.items[0].body->result->name,
              span_text(&script->arena, LAST(symbol->layers).node->value->span),
              documentation ? documentation : ""});
    }
}

void script_load(FrayScript *script, const FraySource *source, KeptUse kept_use) {
    Arena *arena = &script->arena;
    Journal *journal = &script->journal;
    arena->memory = &script->memory;
    script->problems.arena = journal->arena = arena;
    journal->path = text_clone(arena, source->journal_path ? source->journal_path : "journal");
    if (!journal_read(journal, source->journal, source->journal_length, &script->problems)) return;
    bool keeps_script = journal->script && file_set_find(&journal->files, journal->script);
    if (!source->path && !source->text && !keeps_script) {
        problem_at(&script->problems, (Span){0},
                   "%s holds no copy of its script\nName the script as well.", journal->path);
        return;
    }
    make_plan(script, source, kept_use);
    script->checker =
        check_script(arena, &script->host, &script->plan, &ROSTER_IMPORTER, &script->problems);
    script->model = checked_model(script->checker);
    script->plan.source.text = script->plan.source.journal = NULL;
    if (script->problems.list.count) return;
    list_params(script);
    int orders = 0;
    EACH (entry, script->journal.entries) {
        if (entry->kind == ENTRY_RULING || entry->kind == ENTRY_ORDER)
            script_ruling(script, ruling_of_entry(entry, &orders), false);
    }
}

typedef struct {
    FrayScript *script;
    Purpose purpose;
    ReportSet left_out;
    const Program *program;
} Job;

bool script_guard(FrayScript *script, void (*work)(void *), void *context) {
    if (!script->broken && !memory_guard(&script->memory, work, context)) script->broken = true;
    return !script->broken;
}

static void compile_program(void *context) {
    Job *job = context;
    FrayScript *script = job->script;
    if (job->purpose & PURPOSE_TAKES_RULINGS) check_for_table(script->checker);
    Compiled *compiled = NEW(&script->arena, Compiled);
    *compiled = (Compiled){job->purpose, job->left_out, .arena.memory = &script->memory};
    compiled->program = compile(&compiled->arena, script->model, job->purpose, job->left_out);
    job->program = compiled->program;
    PUSH(&script->arena, script->programs, compiled);
}

// Adds what follows from the purpose that a driver asks for, and from the script.
static Purpose full_purpose(const FrayScript *script, Purpose purpose) {
    const FraySource *source = &script->plan.source;
    // One run through a few battles is over sooner than it could be optimised.
    bool may_be_long = purpose & (PURPOSE_ODDS | PURPOSE_TESTS) || script->model->repeats;
    bool may_optimize = !source->unoptimized && !(purpose & PURPOSE_AUDITS);
    if (may_optimize && (may_be_long || source->always_optimized)) purpose |= PURPOSE_OPTIMIZES;
    if (purpose & (PURPOSE_NARRATES | PURPOSE_TAKES_RULINGS)) purpose |= PURPOSE_ASKS;
    if (script->model->reports) purpose &= ~(Purpose)PURPOSE_REPORTS_BY_DEFAULT;
    return purpose;
}

const Program *script_program_without(FrayScript *script, Purpose purpose, ReportSet left_out) {
    purpose = full_purpose(script, purpose);
    EACH (compiled, script->programs) {
        bool is_same = (*compiled)->purpose == purpose && (*compiled)->left_out == left_out;
        if (is_same) return (*compiled)->program;
    }
    Job job = {script, purpose, left_out, .program = NULL};
    return script_guard(script, compile_program, &job) ? job.program : NULL;
}

// ---- Errors that must be sent when no guard is open ----

typedef struct {
    const FrayHost *host;
    const char *message;
    Span place;
    Arena arena;
} Complaint;

static void send_complaint(void *context) {
    Complaint *complaint = context;
    Problems problems = {.arena = &complaint->arena};
    problem_at(&problems, complaint->place, "%s", complaint->message);
    problems_send(&problems, complaint->host);
}

static void complain(const FrayHost *host, Span place, const char *message) {
    Memory spare = memory_from(host, SIZE_MAX);
    Complaint complaint = {host, message, place, {.memory = &spare}};
    if (!memory_guard(&spare, send_complaint, &complaint) && host->diagnose)
        host->diagnose(host->context, &(FrayDiagnostic){"", 0, 0, 0, "out of memory", "", ""});
    memory_release(&spare);
}

FrayStatus script_refuse_changed_past(const FrayScript *script) {
    if (!script->difference) return FRAY_OK;
    complain(&script->host, script->difference_place, script->difference);
    return FRAY_SCRIPT_ERROR;
}

FrayStatus out_of_memory(const FrayHost *host, const Memory *memory, Span place) {
    char message[200] = "the computer has run out of memory";
    if (memory->at_limit) {
        (void)snprintf(message, sizeof message,
                       "this needs more than the memory limit of %zu MB\n"
                       "If something grows without end, stop it growing. Otherwise raise the limit "
                       "with --max-memory.",
                       memory->limit >> 20);
    }
    complain(host, place, message);
    return FRAY_OUT_OF_MEMORY;
}
