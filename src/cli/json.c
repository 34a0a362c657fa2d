#define _GNU_SOURCE
#include "cli/json.h"

#include "cli/variations.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void put(FILE *stream, const char *text) { write_bytes(stream, text, strlen(text)); }

// On a terminal everything but ASCII is escaped, since some of the rest are control characters.
// Fifteen digits are the most that survive the trip from decimal to binary and back, so 0.07 prints
// as 0.07.
static void put_json(FILE *stream, json_t *value) {
    static int on_terminal = -1;
    if (on_terminal < 0) on_terminal = isatty(STDOUT_FILENO);
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG);
    if (on_terminal) flags |= JSON_ENSURE_ASCII;
    char *text = checked(json_dumps(checked(value), flags));
    put(stream, text);
    free(text);
    json_decref(value);
}

static json_t *value_json(const FrayValue *value) {
    switch (value->kind) {
    case FRAY_INT: return json_integer(value->numerator);
    case FRAY_NUMBER: return json_real((double)value->numerator / (double)value->denominator);
    case FRAY_BOOL: return json_boolean(value->numerator);
    case FRAY_NONE: return json_null();
    default: return json_string(value->text);
    }
}

// ---- A run ----

static json_t *cells_json(FrayRow row) {
    json_t *cells = json_array();
    for (int i = 0; i < row.count; i++)
        json_array_append_new(cells, json_string(row.cells[i]));
    return cells;
}

static json_t *rows_json(FrayGrid grid) {
    json_t *rows = json_array();
    for (int row = 0; row < grid.count; row++)
        json_array_append_new(rows, cells_json(grid.rows[row]));
    return rows;
}

static const char *cell_at(FrayGrid grid, int row, int column) {
    bool exists = row >= 0 && row < grid.count && column < grid.rows[row].count;
    return exists ? grid.rows[row].cells[column] : "";
}

// A figure is a number if it is a whole one, however the log wrote it, and otherwise stays text.
static json_t *figure_json(const char *text) {
    if (!*text) return json_null();
    char *end;
    int64_t value = strtoll(text, &end, 10);
    return *end ? json_string(text) : json_integer(value);
}

// A ledger's first row is its title, and its last is its total.
static json_t *ledger_json(FrayGrid grid) {
    enum { NAME, VALUE, NOTE };
    int last = grid.count - 1;
    json_t *entries = json_array();
    for (int row = 1; row < last; row++) {
        json_t *value = figure_json(cell_at(grid, row, VALUE));
        json_t *entry = json_pack("{ss so ss}", "name", cell_at(grid, row, NAME), "value", value,
                                  "note", cell_at(grid, row, NOTE));
        json_array_append_new(entries, entry);
    }
    json_t *total = figure_json(cell_at(grid, last, VALUE));
    return json_pack("{ss so so}", "title", cell_at(grid, 0, NAME), "entries", entries, "total",
                     total);
}

static json_t *ledgers_json(const FrayEvent *event) {
    json_t *sides = json_array();
    for (int i = 0; i < event->grid_count; i++)
        json_array_append_new(sides, ledger_json(event->grids[i]));
    return sides;
}

static json_t *troops_json(FrayGrid grid) {
    json_t *armies = json_array();
    for (int row = 0; row < grid.count; row++)
        json_array_append_new(armies, json_pack("{ss so}", "name", cell_at(grid, row, 0), "troops",
                                                figure_json(cell_at(grid, row, 1))));
    return armies;
}

static void add_roll(json_t *object, const FrayRoll *roll) {
    json_t *faces = json_array();
    for (int i = 0; i < roll->face_count; i++)
        json_array_append_new(faces, json_integer(roll->faces[i]));
    json_object_update_new(object,
                           json_pack("{ss ss ss so so sb}", "dice", roll->dice, "label",
                                     roll->label, "army", roll->army, "faces", faces, "result",
                                     roll->lists_faces ? json_null() : json_integer(roll->result),
                                     "typed", roll->given));
}

static json_t *event_json(const FrayEvent *event) {
    static const char *const kinds[] = {
        [FRAY_EVENT_LINE] = "line",       [FRAY_EVENT_HEADING] = "heading",
        [FRAY_EVENT_BATTLE] = "battle",   [FRAY_EVENT_BATTLE_END] = "battle_end",
        [FRAY_EVENT_VERDICT] = "verdict", [FRAY_EVENT_LEDGER] = "ledger",
        [FRAY_EVENT_TABLE] = "table",     [FRAY_EVENT_TROOPS] = "troops",
        [FRAY_EVENT_CLASH] = "clash",     [FRAY_EVENT_ROSTER] = "roster",
        [FRAY_EVENT_ROLL] = "roll",       [FRAY_EVENT_ANSWER] = "answer",
        [FRAY_EVENT_RULING] = "ruling",   [FRAY_EVENT_ORDER] = "order",
    };
    json_t *object = checked(json_pack("{ss}", "kind", kinds[event->kind]));
    if (*event->text) json_object_set_new(object, "text", json_string(event->text));
    if (*event->source) json_object_set_new(object, "source", json_string(event->source));
    if (event->kind == FRAY_EVENT_LEDGER) json_object_set_new(object, "sides", ledgers_json(event));
    if (event->kind == FRAY_EVENT_TABLE)
        json_object_set_new(object, "rows", rows_json(event->grids[0]));
    if (event->kind == FRAY_EVENT_TROOPS || event->kind == FRAY_EVENT_CLASH)
        json_object_set_new(object, "armies", troops_json(event->grids[0]));
    if (event->kind == FRAY_EVENT_ANSWER)
        json_object_set_new(object, "answer", value_json(&event->value));
    if (event->kind == FRAY_EVENT_ROLL) add_roll(object, &event->roll);
    return object;
}

void json_run_begin(JsonRun *run, const uint64_t *seed) {
    *run = (JsonRun){0};
    run->reports = checked(open_memstream(&run->waiting, &run->waiting_length));
    put(stdout, seed ? formatted("{\"seed\": \"%" PRIu64 "\", ", *seed) : "{");
    put(stdout, "\"events\": [");
}

// Reports come after all the events, so they wait: in memory, and in a file once there are many.
static void add_report(JsonRun *run, const FrayEvent *event) {
    enum { MOST_IN_MEMORY = 1 << 20 };
    put(run->reports, run->has_reports ? ",\n  " : "\n  ");
    put_json(run->reports,
             json_pack("{ss so}", "label", event->text, "value", value_json(&event->value)));
    run->has_reports = true;
    FILE *file = !run->in_file && ftell(run->reports) > MOST_IN_MEMORY ? tmpfile() : NULL;
    if (!file) return;
    (void)fclose(run->reports);
    write_bytes(file, run->waiting, run->waiting_length);
    run->reports = file;
    run->in_file = true;
}

void json_run_event(void *context, const FrayEvent *event) {
    JsonRun *run = context;
    if (event->kind == FRAY_EVENT_REPORT) {
        add_report(run, event);
    } else if (event->kind != FRAY_EVENT_ROSTER) {
        put(stdout, run->has_events ? ",\n  " : "\n  ");
        json_t *object = event_json(event);
        if (run->has_days) json_object_set_new(object, "day", json_integer(event->day));
        if (run->has_audiences)
            json_object_set_new(object, "known_to", cells_json(event->known_to));
        put_json(stdout, object);
        run->has_events = true;
    }
}

static void copy_to_output(FILE *file) {
    char block[1 << 14];
    rewind(file);
    size_t length;
    while ((length = fread(block, 1, sizeof block, file)) > 0)
        write_bytes(stdout, block, length);
}

bool json_run_end(JsonRun *run) {
    put(stdout, "\n], \"reports\": [");
    bool whole = fflush(run->reports) == 0 && !ferror(run->reports);
    if (run->in_file) copy_to_output(run->reports);
    (void)fclose(run->reports);
    if (!run->in_file) write_bytes(stdout, run->waiting, run->waiting_length);
    free(run->waiting);
    put(stdout, "\n]}\n");
    if (!whole) complain("there was no room to keep all the reports");
    return whole;
}

// ---- Odds ----

// As it would be reported, as far as its text shows.
static json_t *setting_json(const char *text) {
    if (strcmp(text, "none") == 0) return json_null();
    char *figure = without_underscores(text[0] == '+' ? text + 1 : text);
    bool is_percentage = has_ending(figure, "%");
    if (is_percentage) figure[strlen(figure) - 1] = '\0';
    json_t *value = json_loads(text[0] == '"' ? text : figure, JSON_DECODE_ANY, NULL);
    if (!value) return json_string(text);
    if (!is_percentage) return value;
    double share = json_number_value(value) / 100;
    json_decref(value);
    return json_real(share);
}

static json_t *settings_json(const Options *options, const FrayStudy *study, int index) {
    json_t *settings = json_object();
    const FraySetting *varied = settings_of_result(study, index);
    for (int i = 0; i < options->setting_count; i++)
        json_object_set_new(settings, options->settings[i].name,
                            setting_json(options->settings[i].value));
    for (int i = 0; i < study->settings_each; i++)
        json_object_set_new(settings, varied[i].name, setting_json(varied[i].value));
    return settings;
}

// `without` is the same report without the house rule of --versus, or NULL.
static json_t *outcome_json(const FrayDistribution *report, const FrayOutcome *outcome,
                            const FrayDistribution *without) {
    const FrayValue *value = &outcome->value;
    json_t *object = json_pack("{so ss* sf sf}", "value", value_json(value), "id",
                               *value->identity ? value->identity : NULL, "probability",
                               outcome->probability, "margin", outcome->margin);
    if (without)
        json_object_set_new(object, "difference_margin",
                            json_real(fray_difference_margin(without, report, value)));
    return object;
}

static json_t *distribution_json(const FrayDistribution *report, const FrayDistribution *without) {
    json_t *outcomes = json_array();
    for (int i = 0; i < report->outcome_count; i++)
        json_array_append_new(outcomes, outcome_json(report, &report->outcomes[i], without));
    json_t *object = json_pack(
        "{ss sf sf so so}", "label", report->label, "per_run", report->per_run, "per_run_margin",
        report->per_run_margin, "mean", report->numeric ? json_real(report->mean) : json_null(),
        "mean_margin", report->numeric ? json_real(report->mean_margin) : json_null());
    json_object_set_new(object, "standard_deviation",
                        report->numeric ? json_real(report->deviation) : json_null());
    if (without && without->numeric && report->numeric)
        json_object_set_new(object, "mean_difference_margin",
                            json_real(fray_difference_margin(without, report, NULL)));
    json_object_set_new(object, "outcomes", outcomes);
    return object;
}

// `without` is the result to compare with, or NULL.
static json_t *reports_json(const FrayResult *result, const FrayResult *without) {
    json_t *positions = json_object(); // Of the other result's reports, by label.
    for (int i = 0; without && i < without->report_count; i++)
        json_object_set_new(positions, without->reports[i].label, json_integer(i));
    json_t *reports = json_array();
    for (int i = 0; i < result->report_count; i++) {
        const json_t *position = json_object_get(positions, result->reports[i].label);
        const FrayDistribution *twin =
            position ? &without->reports[json_integer_value(position)] : NULL;
        json_array_append_new(reports, distribution_json(&result->reports[i], twin));
    }
    json_decref(positions);
    return reports;
}

static json_t *result_json(const Options *options, const FrayStudy *study, int index) {
    const FrayResult *result = &study->results[index];
    bool has_house_rule = study->versus && index % 2 == 1;
    json_t *object = json_pack("{so}", "settings", settings_json(options, study, index));
    if (has_house_rule) json_object_set_new(object, "with", json_string(study->versus));
    json_object_set_new(object, "method", json_string(result->exact ? "exact" : "sampled"));
    json_object_set_new(object, "trials", json_integer(result->trials));
    if (!result->exact) json_object_set_new(object, "seed", json_sprintf("%" PRIu64, study->seed));
    json_object_set_new(object, "unresolved", json_real(result->unresolved));
    if (*result->obstacle) json_object_set_new(object, "obstacle", json_string(result->obstacle));
    if (*result->remedy) json_object_set_new(object, "remedy", json_string(result->remedy));
    json_object_set_new(object, "reports",
                        reports_json(result, has_house_rule ? result - 1 : NULL));
    return object;
}

void write_odds_json(const Options *options, const FrayStudy *study) {
    put(stdout, "{\"results\": [");
    for (int index = 0; index < study->result_count; index++) {
        put(stdout, index ? ",\n  " : "\n  ");
        put_json(stdout, result_json(options, study, index));
    }
    put(stdout, "\n]}\n");
}

// ---- Errors ----

static bool has_diagnostics;

void json_diagnostics_begin(void) { put(stdout, "{\"diagnostics\": ["); }

void json_diagnostics_end(const Words *rosters) {
    put(stdout, "\n]");
    if (rosters->count > 0) {
        json_t *paths = json_array();
        for (int i = 0; i < rosters->count; i++)
            json_array_append_new(paths, json_string(rosters->items[i]));
        put(stdout, ", \"rosters\": ");
        put_json(stdout, paths);
    }
    put(stdout, "}\n");
}

void json_diagnostic(const FrayDiagnostic *diagnostic) {
    put(stdout, has_diagnostics ? ",\n  " : "\n  ");
    put_json(stdout,
             json_pack("{ss si si si ss ss}", "file", diagnostic->file, "line", diagnostic->line,
                       "column", diagnostic->column, "length", diagnostic->length, "message",
                       diagnostic->message, "fix", diagnostic->fix));
    has_diagnostics = true;
}
