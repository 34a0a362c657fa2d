// Decides which field each of a roster's columns holds.
//
// The surest claims are settled first: a heading that the script has chosen, then one that is a
// field's name, then one that is so but for a remark, and last one such as "Unit name" for the
// armies' names. Whatever is left is an "extra" column, and becomes a new field of text.
#include "roster/reading.h"

#include "check/declare.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/hooks.h"
#include "check/names.h"
#include "check/parameters.h"
#include "check/suggestions.h"
#include "check/terms.h"
#include "roster/headings.h"
#include "roster/names.h"
#include "roster/targets.h"

typedef struct {
    Checker *checker;
    Sheet *sheet;
    const Node *use;
    Heading *headings; // By column.
    Map fields;        // Those that a heading can name, by squeezed name.
    Map claims;        // Each field's column.
    Field *target;     // The library's, unless the script has chosen a column for it.
} Matcher;

// So that "LeaderLevel" and "Leader Level" are one heading.
static const char *squeezed(Arena *arena, const char *name) {
    Buffer letters = {.arena = arena};
    for (const char *at = name; *at; at++) {
        if (*at != '_') buffer_bytes(&letters, at, 1);
    }
    return buffer_text(&letters);
}

static bool is_extra_field(const Field *field) {
    return field->node->span.source->kind == SOURCE_ROSTER;
}

static void add_heading(Matcher *matcher, Field *field, const char *heading) {
    Checker *checker = matcher->checker;
    const char *name =
        squeezed(checker->arena, roster_name(checker->arena, checker->host, heading));
    if (!map_get(&matcher->fields, name)) map_set(checker->arena, &matcher->fields, name, field);
}

// A map's key can be headed Tank, Tanks, Units tank, or with its label.
static void list_entry(Matcher *matcher, Field *entry) {
    Arena *arena = matcher->checker->arena;
    add_heading(matcher, entry, entry->name);
    add_heading(matcher, entry, text_format(arena, "%ss", entry->name));
    add_heading(matcher, entry, text_format(arena, "%s %s", entry->whole->name, entry->key->name));
    bool goes_by_its_key = text_equal(entry->name, entry->key->name);
    if (!goes_by_its_key) return;
    add_heading(matcher, entry, symbol_label(entry->key));
    add_heading(matcher, entry, text_format(arena, "%ss", symbol_label(entry->key)));
}

static void list_fields(Matcher *matcher) {
    Checker *checker = matcher->checker;
    Arena *arena = checker->arena;
    Type *army = checker->model.army;
    EACH (each, army->fields) {
        Field *field = *each;
        if (!field->name || is_extra_field(field) ||
            (field->name[0] == '_' && span_in_library(field->node->span)))
            continue;
        map_set(arena, &matcher->fields,
                squeezed(arena, roster_name(arena, checker->host, field->unique_name)), field);
    }
    EACH (field, army->fields) {
        EACH (entry, (*field)->entries)
            list_entry(matcher, *entry);
    }
    map_set(arena, &matcher->fields, "id", checker->model.army_id);
    map_set(arena, &matcher->fields, "modifiers", core_field(checker, army, "_held"));
    map_set(arena, &matcher->fields, "alreadyenlisted", checker->model.already_enlisted);
}

static Field *field_named(const Matcher *matcher, const char *name) {
    Checker *checker = matcher->checker;
    Field *exact = text_among(name, "id modifiers")
                       ? NULL
                       : find_field(checker, checker->model.army, name, NULL);
    return exact ? exact : map_get(&matcher->fields, squeezed(checker->arena, name));
}

static bool is_field(void *matcher, const char *name) { return field_named(matcher, name) != NULL; }

static Column *column_of(const Matcher *matcher, const Field *field) {
    return map_get_pointer(&matcher->claims, field);
}

static void claim(Matcher *matcher, Column *column, Field *field) {
    column->field = field;
    map_set_pointer(matcher->checker->arena, &matcher->claims, field, column);
}

static bool is_unclaimed(const Column *column) { return column->heading && !column->field; }

// The statement that chooses this heading for this field.
static const char *way_to_choose(const Matcher *matcher, const char *field, const Node *heading) {
    Arena *arena = matcher->checker->arena;
    const Node *use = matcher->use;
    Buffer statement = {.arena = arena};
    buffer_format(&statement,
                  "`use %s { %s: ", use->label ? span_excerpt(arena, use->label->span) : use->name,
                  field);
    buffer_quoted(&statement, heading->name, text_length(heading->name));
    buffer_add(&statement, " }`");
    return statement.items;
}

static const char *list_headings(Checker *checker, const Sheet *sheet, bool only_extra) {
    enum { MOST_LISTED = 30 };
    Strings headings = {0};
    EACH (column, sheet->columns) {
        if (!column->heading || (only_extra && !is_extra_field(column->field)) ||
            headings.count > MOST_LISTED)
            continue;
        const char *text = span_excerpt(checker->arena, column->heading->span);
        PUSH(checker->arena, headings,
             headings.count < MOST_LISTED ? text_format(checker->arena, "\"%s\"", text) : "more");
    }
    return text_list(checker->arena, &headings, " and ");
}

// ---- The claims, in order ----

static const char *chosen_heading(Checker *checker, const Node *entry) {
    return entry->value->kind == NODE_TEXT
               ? roster_name(checker->arena, checker->host, entry->value->name)
               : NULL;
}

static void claim_chosen(Matcher *matcher, Node *entry) {
    Checker *checker = matcher->checker;
    Field *field = field_named(matcher, entry->name);
    const char *wanted = chosen_heading(checker, entry);
    if (!field) {
        unknown_field(checker, entry, checker->model.army, true);
        return;
    }
    if (!wanted) {
        refuse(checker, entry->value->span,
               "this takes one of the roster's headings\n"
               "Write it out in quotes, as in `%s: \"Kind\"`.",
               entry->name);
        return;
    }
    bool has_usual_heading = false;
    for (int i = 0; i < matcher->sheet->columns.count; i++) {
        Column *column = &matcher->sheet->columns.items[i];
        if (!is_unclaimed(column) || column_of(matcher, field)) continue;
        if (text_equal(matcher->headings[i].whole, wanted)) claim(matcher, column, field);
        has_usual_heading |= field_named(matcher, matcher->headings[i].stem) == field;
    }
    // One script may read rosters from several hands, and the choice is only for those that need
    // it.
    if (column_of(matcher, field) || has_usual_heading) return;
    refuse(checker, entry->value->span, "%s has no column headed \"%s\"\nIts headings are %s.",
           matcher->sheet->source->name, entry->value->name,
           list_headings(checker, matcher->sheet, false));
}

static void refuse_second_column(Matcher *matcher, const Column *column, const Column *earlier,
                                 const char *field) {
    refuse(matcher->checker, column->heading->span,
           "row %d: both \"%s\" and \"%s\" could be an army's `%s`\n"
           "Rename one, or choose between them, as in %s.",
           matcher->sheet->header + 1, earlier->heading->name, column->heading->name, field,
           way_to_choose(matcher, field, earlier->heading));
}

typedef enum { BY_WHOLE_HEADING, PAST_REMARKS } HeadingPart;

static void claim_by_field_name(Matcher *matcher, HeadingPart part) {
    bool past_remarks = part == PAST_REMARKS;
    Checker *checker = matcher->checker;
    Map claimed_here = {0};
    for (int i = 0; i < matcher->sheet->columns.count; i++) {
        Column *column = &matcher->sheet->columns.items[i];
        const Heading *heading = &matcher->headings[i];
        const char *name = past_remarks ? heading->stem : heading->whole;
        Field *field = is_unclaimed(column) ? field_named(matcher, name) : NULL;
        if (!field || (past_remarks && (is_extra_field(field) || holds_something_else(heading))))
            continue;
        const Column *earlier = map_get_pointer(&claimed_here, field);
        if (earlier) refuse_second_column(matcher, column, earlier, name);
        if (column_of(matcher, field)) continue;
        if (past_remarks && gives_a_scale(heading))
            refuse(checker, column->heading->span,
                   "row %d, column \"%s\": Fray does not scale a column's figures\n"
                   "Write them out in full, under the heading %s.",
                   matcher->sheet->header + 1, column->heading->name,
                   heading_for_name(checker->arena, name));
        claim(matcher, column, field);
        column->has_remark = past_remarks;
        map_set_pointer(checker->arena, &claimed_here, field, column);
    }
}

typedef enum { NAMES_OF_ARMIES, NAMES_OF_ANYTHING } NameKind;

// Of "Player name" and "Unit name", it is the second that names an army.
static void claim_name_column(Matcher *matcher, Field *name, NameKind kind) {
    if (column_of(matcher, name)) return;
    for (int i = 0; i < matcher->sheet->columns.count; i++) {
        Column *column = &matcher->sheet->columns.items[i];
        const Heading *heading = &matcher->headings[i];
        if (!is_unclaimed(column) || !ends_in_name(heading, column->heading->name)) continue;
        const char *stem = squeezed(matcher->checker->arena, heading->stem);
        if (kind == NAMES_OF_ARMIES &&
            !text_among(stem, "armyname unitname forcename regimentname companyname fleetname"))
            continue;
        const Column *earlier = column_of(matcher, name);
        if (earlier)
            refuse_second_column(matcher, column, earlier, "name");
        else
            claim(matcher, column, name);
    }
}

static void refuse_nameless(Matcher *matcher) {
    Checker *checker = matcher->checker;
    const Sheet *sheet = matcher->sheet;
    // The likeliest to hold the names is the first column that no field has claimed.
    const Column *example = NULL;
    EACH (column, sheet->columns) {
        if (column->heading && (!example || (example->field && !column->field))) example = column;
    }
    refuse(checker, matcher->use->span,
           "%s has no column for the armies' names\n"
           "Its headings, in row %d, are %s. Head one of them Name, or choose it here, as in %s.",
           sheet->source->name, sheet->header + 1, list_headings(checker, sheet, false),
           way_to_choose(matcher, "name", example->heading));
}

// ---- Extra columns ----

static bool is_typo_of(const char *name, const char *field) {
    int shorter = MIN(text_length(name), text_length(field));
    // A short word with a letter that the field lacks is just another word, as Foot is beside
    // `food`. The same letters in another order are still a slip.
    bool is_another_word =
        text_length(name) == 4 && text_length(field) == 4 && strspn(name, field) < 4;
    return shorter >= 4 && !is_another_word && edit_distance(name, field) <= (shorter < 8 ? 1 : 2);
}

// A field that has no column, and that this heading was probably meant to be.
static const char *field_misspelt_as(const Matcher *matcher, const char *name) {
    EACH (entry, matcher->fields) {
        const Field *field = entry->value;
        if (column_of(matcher, field) || field == matcher->target) continue;
        const char *spelling = field->name[0] == '_' ? entry->key : field->name;
        // A map's key has several headings.
        bool is_near_key =
            field->whole && is_typo_of(squeezed(matcher->checker->arena, name), entry->key);
        if (is_near_key || is_typo_of(name, spelling)) return spelling;
    }
    return NULL;
}

// The rule that works out a figure of this name for an army, as `strength` does in Ogre Gate; or
// NULL.
static Symbol *rule_for_figure(const Matcher *matcher, const char *name) {
    Checker *checker = matcher->checker;
    Symbol *rule = find_symbol(checker, name, matcher->sheet->source, KIND(RULE));
    if (!rule) return NULL;
    check_parameters(checker, rule);
    bool takes_army =
        rule->parameters.count == 1 && rule->parameters.items[0].type == checker->model.army;
    return takes_army && result_type(checker, entry_of(checker, rule))->kind == TYPE_INT ? rule
                                                                                         : NULL;
}

// Taken as text, a column that was meant for a field would leave every army without that figure.
static void refuse_if_meant_for_field(Matcher *matcher, const Column *column, Node *slot) {
    Checker *checker = matcher->checker;
    const Node *heading = column->heading;
    int row = matcher->sheet->header + 1;
    Symbol *rule = rule_for_figure(matcher, slot->name);
    const char *meant = army_field_meant_by(checker, slot->name);
    const Column *meant_column = meant ? column_of(matcher, field_named(matcher, meant)) : NULL;
    const char *misspelt = field_misspelt_as(matcher, slot->name);
    if (rule) {
        refuse_setting_rule(checker, slot, rule);
    } else if (meant_column && meant_column->has_remark) {
        refuse_second_column(matcher, column, meant_column, meant);
    } else if (meant && !meant_column) {
        const char *proper = heading_for_name(checker->arena, meant);
        refuse(checker, heading->span,
               "row %d, column \"%s\": there is no %s column, so every army would have none\n"
               "Head this one %s, or choose it with %s.",
               row, heading->name, proper, proper, way_to_choose(matcher, meant, heading));
    } else if (misspelt) {
        refuse(checker, heading->span,
               "row %d, column \"%s\": an army has no `%s`\n"
               "Did you mean `%s`? For a column of your own, add `extend army { %s = \"\" }` to "
               "the script.",
               row, heading->name, slot->name, misspelt, slot->name);
    }
}

static const char *extra_field_name(const Matcher *matcher, int index) {
    Arena *arena = matcher->checker->arena;
    const char *name = matcher->headings[index].whole;
    if (!*name) return text_format(arena, "unnamed_%d", index + 1);
    // It has a field's name, but the script chose another column for that field.
    const Field *namesake = map_get(&matcher->fields, squeezed(arena, name));
    bool is_displaced = namesake && namesake != matcher->target;
    return is_digit(name[0]) || is_displaced ? text_format(arena, "column_%s", name) : name;
}

static void claim_as_extra(Matcher *matcher, int index) {
    Checker *checker = matcher->checker;
    Column *column = &matcher->sheet->columns.items[index];
    Node *slot = node_new(checker->arena, *column->heading);
    slot->kind = NODE_SLOT;
    slot->name = extra_field_name(matcher, index);
    slot->value = node_new(checker->arena, (Node){NODE_TEXT, .span = slot->span, .name = ""});
    refuse_if_meant_for_field(matcher, column, slot);
    Field *field = find_field(checker, checker->model.army, slot->name, NULL);
    if (field == matcher->target) field = NULL;
    if (field && column_of(matcher, field))
        refuse(checker, slot->span,
               "row %d: two columns are headed \"%s\"\nRename one, or take it out.",
               matcher->sheet->header + 1, column->heading->name);
    claim(matcher, column, field ? field : declare_field(checker, checker->model.army, slot));
}

// It then hides the library's field, as one that the script declared would.
static void keep_target_as_text(Matcher *matcher) {
    Column *column = matcher->target ? column_of(matcher, matcher->target) : NULL;
    if (column && !names_only_armies(matcher->checker, column))
        *column = (Column){.sheet = column->sheet, .heading = column->heading};
}

// ---- The whole row ----

static bool read_headings(Matcher *matcher) {
    Checker *checker = matcher->checker;
    Sheet *sheet = matcher->sheet;
    HeaderClues clues = {checker->host, NULL, is_field, matcher};
    EACH_NODE (entry, matcher->use->items) {
        if (entry->kind == NODE_ENTRY && text_equal(entry->name, "name"))
            clues.name_heading = chosen_heading(checker, entry);
    }
    sheet->header = find_header(checker->arena, sheet->contents.grid, &clues).row;
    if (sheet->header < 0) {
        refuse(checker, matcher->use->span,
               "%s is empty\nGive it a row of headings, such as Name, Troops, Rating.",
               sheet->source->name);
        return false;
    }
    int count = sheet->contents.grid.rows[sheet->header].count;
    Node **cells = sheet_cells(checker, sheet, sheet->header);
    matcher->headings = NEW_ARRAY(checker->arena, Heading, count);
    for (int i = 0; i < count; i++) {
        PUSH(checker->arena, sheet->columns, {.sheet = sheet, .heading = cells[i]});
        matcher->headings[i] =
            read_heading(checker->arena, checker->host, cells[i] ? cells[i]->name : "");
    }
    return true;
}

bool match_columns(Checker *checker, Sheet *sheet, const Node *use) {
    Matcher matcher = {.checker = checker, .sheet = sheet, .use = use};
    Field *name = core_field(checker, checker->model.army, "name");
    list_fields(&matcher);
    if (!read_headings(&matcher)) return false;

    EACH_NODE (entry, use->items) {
        if (entry->kind == NODE_ENTRY) claim_chosen(&matcher, entry);
    }
    Field *target = core_field(checker, checker->model.army, "target");
    if (!column_of(&matcher, target)) matcher.target = target;
    claim_by_field_name(&matcher, BY_WHOLE_HEADING);
    claim_by_field_name(&matcher, PAST_REMARKS);
    claim_name_column(&matcher, name, NAMES_OF_ARMIES);
    claim_name_column(&matcher, name, NAMES_OF_ANYTHING);
    sheet->name_column = column_of(&matcher, name);
    sheet->id_column = column_of(&matcher, checker->model.army_id);
    if (!sheet->name_column) {
        refuse_nameless(&matcher);
        return false;
    }
    keep_target_as_text(&matcher);
    for (int i = 0; i < sheet->columns.count; i++) {
        if (problems_full(checker->problems)) return false;
        if (is_unclaimed(&sheet->columns.items[i])) claim_as_extra(&matcher, i);
    }
    return true;
}

// For a column that is headed with one of a map's keys, but was not matched to it.
static void refuse_key_column(Checker *checker, const Column *column, const Field *map,
                              const Symbol *key) {
    Arena *arena = checker->arena;
    const char *fix =
        text_format(arena, "Declare the map as `%s: %s = [:]`.", map->name, map->type->name);
    if (map->entries.count > 0)
        fix = text_format(arena, "More than one thing has that name, so head it \"%s\".",
                          heading_for_name(arena, map->entries.items[key->number - 1]->name));
    refuse(checker, column->heading->span,
           "row %d, column \"%s\": this looks like a key of `%s`, but would be kept as text\n%s",
           column->sheet->header + 1, column->heading->name, map->name, fix);
}

void check_extra_columns(Checker *checker, const Sheet *sheet) {
    EACH (column, sheet->columns) {
        if (!column->field || !is_extra_field(column->field)) continue;
        EACH (field, checker->model.army->fields) {
            const Type *type = (*field)->type;
            bool has_members = type && type->kind == TYPE_MAP && type->key->kind == TYPE_ENUM;
            const Symbol *key =
                has_members ? map_get(&type->key->names, column->field->name) : NULL;
            if (!key) continue;
            refuse_key_column(checker, column, *field, key);
            break;
        }
    }
}

const char *note_on_columns(Checker *checker, const Sheet *sheet, const Node *use) {
    const char *extra = list_headings(checker, sheet, true);
    const char *file = source_basename(sheet->source);
    if (!*extra)
        return text_format(checker->arena,
                           "\nIt comes from %s, which has no such column, or an empty cell there.",
                           file);
    const Column *first = sheet->columns.items;
    while (!first->heading || !is_extra_field(first->field))
        first++;
    Matcher matcher = {.checker = checker, .use = use};
    return text_format(
        checker->arena,
        "\n"
        "It comes from %s, where these columns were not understood, and are kept as text: %s.\n"
        "If the figure is in one, head it with the field's name, or choose it, as in %s.",
        file, extra, way_to_choose(&matcher, "FIELD", first->heading));
}
