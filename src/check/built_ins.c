#include "check/built_ins.h"

#include "check/built_in_calls.h"
#include "check/calls.h"
#include "check/campaign.h"
#include "check/declare.h"
#include "check/dice.h"
#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/hooks.h"
#include "check/list_tools.h"
#include "check/maps.h"
#include "check/modifiers.h"
#include "check/names.h"
#include "check/operators.h"
#include "check/questions.h"
#include "check/records.h"
#include "check/sides.h"
#include "check/stock.h"
#include "check/suggestions.h"
#include "check/tasks.h"
#include "check/terms.h"
#include "check/types.h"

// ---- Numbers ----

// The signs that BUILTIN_extreme takes.
enum { LEAST = -1, GREATEST = 1 };

static Term *extreme_of(Checker *checker, int sign, Term *a, Term *b) {
    Type *type = common_type(checker, a->type, b->type);
    if (!type || !is_ordered(type) || type->kind == TYPE_ERROR) {
        // Comparing them gives the error that says why they cannot be compared.
        comparison(checker, OPERATOR_LESS, a, b);
        return error_term(checker);
    }
    if (slot_kind(type) == SLOT_PLAIN)
        return operation(checker, sign == LEAST ? OP_MINIMUM : OP_MAXIMUM, type, a, b);
    Terms steps = {0};
    a = keep(checker, &steps, coerce(checker, a, type));
    b = keep(checker, &steps, coerce(checker, b, type));
    Operator keeps_first = sign == LEAST ? OPERATOR_AT_MOST : OPERATOR_AT_LEAST;
    Term *test = comparison(checker, keeps_first, a, b);
    return sequence(checker, &steps, choice(checker, test, a, b));
}

static Term *check_extreme(Call *call) {
    Checker *checker = call->checker;
    int sign = call->built_in->detail;
    if (call->arguments.count == 1) {
        Term *list = list_argument(call, 0);
        if (is_error(list) || !is_ordered(list->type))
            return refuse_argument(call, list, "a list of numbers");
        return builtin(checker, BUILTIN_extreme, list->type->item,
                       PARTS(list, integer(checker, sign)));
    }
    Terms steps = {0};
    Term *best = argument(call, 0, call->hint);
    for (int i = 1; i < call->arguments.count; i++) {
        Term *next = argument(call, i, best->type);
        best = keep(checker, &steps, extreme_of(checker, sign, best, next));
    }
    return sequence(checker, &steps, best);
}

static Term *check_clamp(Call *call) {
    Term *value = argument(call, 0, call->hint);
    Term *raised = extreme_of(call->checker, GREATEST, value, argument(call, 1, value->type));
    return extreme_of(call->checker, LEAST, raised, argument(call, 2, value->type));
}

static Term *check_abs(Call *call) {
    Checker *checker = call->checker;
    Terms steps = {0};
    Term *value = keep(checker, &steps, number_argument(call, 0));
    Term *negated = arithmetic(checker, OPERATOR_MINUS, integer(checker, 0), value);
    return sequence(checker, &steps, extreme_of(checker, GREATEST, value, negated));
}

static Term *check_rounding(Call *call) {
    Term *value = number_argument(call, 0);
    if (value->type->kind != TYPE_NUMBER) return value;
    Opcode rounding = (Opcode)call->built_in->detail;
    return operation(call->checker, rounding, BASIC(call->checker, INT), value, NULL);
}

static Term *check_sum(Call *call) {
    Checker *checker = call->checker;
    Term *list = argument(call, 0, NULL);
    if (!is_collection(list->type) || !fits_type(list->type->item, BASIC(checker, NUMBER)))
        return refuse_argument(call, list, "a list of numbers");
    return builtin(checker, BUILTIN_sum,
                   is_numeric(list->type->item) ? list->type->item : BASIC(checker, INT),
                   PARTS(list));
}

// ---- Errors and records ----

static Term *check_error(Call *call) {
    return failure(call->checker, argument_as(call, 0, BASIC(call->checker, TEXT)));
}

static Term *check_given(Call *call) {
    Checker *checker = call->checker;
    Node *node = call->receiver ? call->node->subject : call->arguments.items[0];
    Term *record = NULL;
    Field *field = NULL;
    if (node->kind == NODE_CALL && node->subject) {
        record = check_value(checker, node->subject, NULL);
        field = find_field(checker, record->type, node->name, node->span.source);
        if (!field) return unknown_field(checker, node, record->type, false);
    }
    if (!field || !field->given)
        return refuse(checker, node->span,
                      "`given` asks about a field that was declared with `=>`\n"
                      "Write it as `given(army.rating)`.");
    return stored_field(checker, record, field->given);
}

static Term *check_copy(Call *call) {
    Term *record = argument(call, 0, NULL);
    bool can_copy =
        record->type->kind == TYPE_RECORD && record->type != call->checker->model.battle;
    if (!can_copy) return refuse_argument(call, record, "an army or a record");
    return register_record(call->checker, clone_record(call->checker, record));
}

// ---- Given rolls ----

static Term *check_rolls(Call *call) {
    Checker *checker = call->checker;
    Terms results = {0};
    for (int i = 0; i < call->arguments.count; i++)
        add_step(checker, &results, argument_as(call, i, BASIC(checker, INT)));
    Term *list = term_new(checker, TERM_LIST, list_of(checker, BASIC(checker, INT)), results.count,
                          results.items);
    return request(checker, REQUEST_ROLLS, BASIC(checker, NOTHING), PARTS(list));
}

// ---- Tables ----

static Term *check_row(Call *call) {
    Checker *checker = call->checker;
    bool source = call->built_in->detail;
    Term *row = call->receiver ? NULL : call_on_row(checker, call->arguments.items[0], source);
    if (row) return row;
    Term *modifier = argument(call, 0, checker->model.modifier);
    if (source && modifier->type == checker->model.modifier)
        return read_field(checker, modifier, core_field(checker, modifier->type, "_source"));
    return refuse_argument(call, modifier,
                           source ? "a table lookup or a modifier"
                                  : "a table lookup, such as `weather(roll)`");
}

// ---- The core module's own. Only it can call these, so their arguments are taken on trust. ----

static Term *check_raw_roll(Call *call) {
    Checker *checker = call->checker;
    Term *operands[ROLL_OPERANDS] = {integer(checker, call->built_in->detail)};
    for (int i = 1; i <= ROLL_ARMY; i++)
        operands[i] = argument(call, i - 1, NULL);
    set_roll_owner(checker, operands, operands[ROLL_ARMY]);
    Type *whole = BASIC(checker, INT);
    return term_new(checker, TERM_ROLL,
                    call->built_in->detail == DICE_FACES ? list_of(checker, whole) : whole,
                    ROLL_OPERANDS, operands);
}

static Term *check_emit(Call *call) {
    Checker *checker = call->checker;
    Term *event =
        narration(checker, (FrayEventKind)call->built_in->detail, argument(call, 0, NULL), "");
    for (int i = 1; i < call->arguments.count; i++) {
        int operand = EVENT_TEXT + i;
        event->parts[operand] = operand == EVENT_AUDIENCE
                                    ? check_audience(checker, call->arguments.items[i])
                                    : argument(call, i, NULL);
    }
    return event;
}

static Term *check_dispatch(Call *call) {
    Terms arguments = {0};
    for (int i = 0; i < call->arguments.count; i++)
        add_step(call->checker, &arguments, argument(call, i, NULL));
    return call_function(call->checker, dispatch(call->checker, (Dispatch)call->built_in->detail),
                         arguments.count, arguments.items);
}

static Term *check_declared_as(Call *call) {
    Term *record = argument(call, 0, NULL);
    return stored_field(call->checker, record, record->type->identity);
}

static Term *check_await_ruling(Call *call) {
    return request(call->checker, REQUEST_RULING, BASIC(call->checker, INT),
                   PARTS(argument(call, 0, NULL)));
}

static Term *check_ask_for_viewer(Call *call) {
    return request(call->checker, REQUEST_VIEWER, BASIC(call->checker, TEXT), PARTS());
}

static Term *check_nothing_held(Call *call) {
    return constant(call->checker, BASIC(call->checker, HELD), 0);
}

// A fact about the whole script, which is not settled until all of it has been checked.
static Term *check_flag(Call *call) {
    const char *member = (const char *)call->checker + call->built_in->detail;
    return known(call->checker, (const bool *)member);
}

// A statement that makes such a fact true, by being in a rule that the script can reach.
static Term *check_setting_flag(Call *call) {
    char *member = (char *)call->checker + call->built_in->detail;
    *(bool *)member = true;
    return nothing(call->checker);
}

// For a large rule that is seldom run, which would only use up the compiler's budget for inlining.
static Term *check_out_of_line(Call *call) {
    call->checker->scope->function->stays_out_of_line = true;
    return nothing(call->checker);
}

// Whether a rule, as the script has it, rolls, asks, says or changes anything.
static Term *check_acts(Call *call) {
    Checker *checker = call->checker;
    const Node *name = call->arguments.items[0];
    Function *entry =
        entry_of(checker, find_symbol(checker, name->name, name->span.source, KIND(RULE)));
    require(checker, entry);
    return known(checker, &entry->acts);
}

static Term *check_purpose(Call *call) {
    return for_purpose(call->checker, (PurposeFlag)call->built_in->detail);
}

static Term *check_lasting(Call *call) { return integer(call->checker, call->built_in->detail); }

// ---- The list of them ----

#define FLAG(member) check_flag, (int)offsetof(Checker, member), "", NULL
#define SETS_FLAG(member) check_setting_flag, (int)offsetof(Checker, member), "", NULL

static const BuiltIn built_ins[] = {
    {"min", check_extreme, LEAST, "a, ...", "The least of several values, or of one list."},
    {"max", check_extreme, GREATEST, "a, ...", "The greatest of several values, or of one list."},
    {"clamp", check_clamp, 0, "value, least, most", "The value, kept between `least` and `most`."},
    {"abs", check_abs, 0, "value", "The number without its sign."},
    {"floor", check_rounding, OP_FLOOR, "value", "Rounds down."},
    {"ceil", check_rounding, OP_CEIL, "value", "Rounds up."},
    {"round", check_rounding, OP_ROUND, "value",
     "Rounds to the nearest, with halves away from zero."},
    {"sum", check_sum, 0, "list", "Adds up a list of numbers, or the values of a map."},
    {"count", check_count, 0, "list, item = ...",
     "The items in a list, the keys in a map, or the characters in a text. With `item`, how many "
     "times the list has that."},
    {"keys", check_map_column, ENTRY_KEY, "map", "A list of a map's keys, in order."},
    {"values", check_map_column, ENTRY_VALUE, "map",
     "A list of a map's values, in the order of its keys."},
    {"position", check_position_of, 0, "list, item",
     "Where a list first has the item, or 0 if it does not."},
    {"first", check_end_item, FIRST_ITEM, "list",
     "A list's first item. It is an error if there is none."},
    {"last", check_end_item, LAST_ITEM, "list",
     "A list's last item. It is an error if there is none."},
    {"sort", check_sort, 0, "list", "A list's items, lowest first."},
    {"reverse", check_rearranging, BUILTIN_reverse, "list", "A list's items, last first."},
    {"unique", check_rearranging, BUILTIN_unique, "list",
     "A list with only the first copy of each item."},
    {"any", check_any_or_all, ANY_TRUE, "truths", "Whether a list has a `true`."},
    {"all", check_any_or_all, ALL_TRUE, "truths", "Whether a list has no `false`."},
    {"error", check_error, 0, "text",
     "Stops the run. After a `\\n`, the text can say how to put things right."},
    {"given", check_given, 0, "field",
     "Whether a `=>` field has been set, as in `given(army.rating)`."},
    {"copy", check_copy, 0, "record",
     "A new army or record with the same fields. An army keeps its modifiers, and not its heroes."},
    {"pick", check_pick, 0, "list, label = \"\", army = none",
     "One item, chosen by a die of that many sides."},
    {"draw", check_draw, 0, "list, count, label = \"\", army = none",
     "So many of a list's items, in the order drawn, without putting any back. Each takes a roll."},
    {"shuffle", check_shuffle, 0, "list, label = \"\", army = none",
     "All of a list's items, in the order drawn."},
    {"ask", check_ask, 0, "question, options, default = options[1], army = none",
     "Puts a question at the table. Elsewhere it takes the default. `army` says whose choice it "
     "is."},
    {"allot", check_allot, 0, "question, total, map, army = none",
     "Asks how many of each key to take from a map of whole numbers, and gives that as a map. They "
     "add up to `total`, or to all that there is. The default takes from the first key onward."},
    {"rolls", check_rolls, 0, "result, ...",
     "Supplies the next rolls' results, usually in a test."},
    {"row_of", check_row, false, "lookup",
     "The keys of the row that a lookup hits, as in `row_of(weather(4))`, or \"\" if it hits "
     "none."},
    {"source_of", check_row, true, "lookup",
     "The house-rule file that a lookup's row or a modifier came from, or \"\"."},

    {"_roll_faces", check_raw_roll, DICE_FACES, "...", NULL},
    {"_roll_successes", check_raw_roll, DICE_SUCCESSES, "...", NULL},
    {"_roll_low_successes", check_raw_roll, DICE_SUCCESSES | DICE_COUNTS_LOW, "...", NULL},
    {"_roll_chance", check_raw_roll, DICE_CHANCE, "...", NULL},
    {"_emit_line", check_emit, FRAY_EVENT_LINE, "...", NULL},
    {"_emit_heading", check_emit, FRAY_EVENT_HEADING, "...", NULL},
    {"_emit_battle", check_emit, FRAY_EVENT_BATTLE, "...", NULL},
    {"_emit_battle_end", check_emit, FRAY_EVENT_BATTLE_END, "...", NULL},
    {"_emit_verdict", check_emit, FRAY_EVENT_VERDICT, "...", NULL},
    {"_emit_ledger", check_emit, FRAY_EVENT_LEDGER, "...", NULL},
    {"_emit_table", check_emit, FRAY_EVENT_TABLE, "...", NULL},
    {"_emit_troops", check_emit, FRAY_EVENT_TROOPS, "...", NULL},
    {"_emit_clash", check_emit, FRAY_EVENT_CLASH, "...", NULL},
    {"_emit_map", check_emit, FRAY_EVENT_MAP, "...", NULL},
    {"_emit_summary", check_emit, FRAY_EVENT_SUMMARY, "...", NULL},
    {"_declared_value", check_dispatch, DISPATCH_VALUE, "...", NULL},
    {"_when_holds", check_dispatch, DISPATCH_CONDITION, "...", NULL},
    {"_play_tactic", check_dispatch, DISPATCH_TACTIC, "...", NULL},
    {"_modifiers_in_play", check_dispatch, DISPATCH_LIST, "...", NULL},
    {"_apply_ruling", check_dispatch, DISPATCH_RULING, "...", NULL},
    {"_key_at", check_key_at, 0, "map, position", NULL},
    {"_share", check_share, 0, "amount, troops, of", NULL},
    {"_clone", check_clone, 0, "army", NULL},
    {"_is_changed", check_is_changed, 0, "rule", NULL},
    {"_has_sides", check_has_sides, SIDES_NOW, "", NULL},
    {"_may_have_sides", check_has_sides, SIDES_EVER, "", NULL},
    {"_want_sides", SETS_FLAG(has_sides)},
    {"_deal_with_sides", SETS_FLAG(system_knows_sides)},
    {"_system_knows_sides", FLAG(system_knows_sides)},
    {"_readiness_is_watched", FLAG(watches_readiness)},
    {"_declared_as", check_declared_as, 0, "record", NULL},
    {"_await_ruling", check_await_ruling, 0, "days", NULL},
    {"_ask_for_viewer", check_ask_for_viewer, 0, "", NULL},
    {"_audience", check_audience_call, OF_ANYONE, "whom", NULL},
    {"_audience_of_roll", check_audience_call, OF_ROLL, "army", NULL},
    {"_is_hidden", check_is_hidden, 0, "army", NULL},
    {"_declared_sides", check_declared_sides, 0, "", NULL},
    {"_for_a_log", check_purpose, PURPOSE_NARRATES, "", NULL},
    {"_for_a_view", check_purpose, PURPOSE_VIEWS, "", NULL},
    {"_draws_maps", check_purpose, PURPOSE_DRAWS_MAPS, "", NULL},
    {"_nothing_held", check_nothing_held, 0, "", NULL},
    {"_takes_rulings", check_purpose, PURPOSE_TAKES_RULINGS, "", NULL},
    {"_for_odds", check_purpose, PURPOSE_ODDS, "", NULL},
    {"_reports_by_default", check_purpose, PURPOSE_REPORTS_BY_DEFAULT, "", NULL},
    {"_unstated", check_lasting, LASTS_UNSTATED, "", NULL},
    {"_forever", check_lasting, LASTS_FOREVER, "", NULL},
    {"_in_clashes", check_lasting, LASTS_CLASHES, "", NULL},
    {"_in_battles", check_lasting, LASTS_BATTLES, "", NULL},
    {"_in_days", check_lasting, LASTS_DAYS, "", NULL},
    {"_suspend_here", check_task_switch, OP_SUSPEND, "", NULL},
    {"_resume_here", check_task_switch, OP_RESUME, "calls", NULL},
    {"_tasks_wait", FLAG(tasks_wait)},
    {"_out_of_line", check_out_of_line, 0, "", NULL},
    {"_acts", check_acts, 0, "rule", NULL},
    {"_has_system", FLAG(has_system)},
    {"_anything_held", FLAG(holds_anything)},
    {"_one_offs_held", FLAG(gives_one_offs)},
    {"_counted_in_clashes", FLAG(lastings[LASTS_CLASHES])},
    {"_counted_in_battles", FLAG(lastings[LASTS_BATTLES])},
    {"_counted_in_days", FLAG(lastings[LASTS_DAYS])},
};

void declare_built_ins(Checker *checker) {
    for (int i = 0; i < LENGTH(built_ins); i++)
        declare_built_in(checker, SYMBOL_BUILT_IN, built_ins[i].name)->number = i;
    for (int i = 0; i < BUILTIN_COUNT; i++) {
        if (builtins[i].name)
            declare_built_in(checker, SYMBOL_BUILT_IN, builtins[i].name)->number =
                LENGTH(built_ins) + i;
    }
}

const char *built_in_signature(const Symbol *symbol) {
    return symbol->number < LENGTH(built_ins) ? built_ins[symbol->number].parameters : "...";
}
const char *built_in_documentation(const Symbol *symbol) {
    return symbol->number < LENGTH(built_ins) ? built_ins[symbol->number].documentation : NULL;
}

// ---- Calls ----

// The letters are those of a signature in builtins/builtins.h.
static Type *type_for_letter(Checker *checker, char letter) {
    bool is_list = letter >= 'A' && letter <= 'Z';
    if (is_list) return list_of(checker, type_for_letter(checker, (char)(letter - 'A' + 'a')));
    switch (letter) {
    case 'i': return BASIC(checker, INT);
    case 'l': return list_of(checker, BASIC(checker, INT));
    case 'n': return BASIC(checker, NUMBER);
    case 'b': return BASIC(checker, BOOL);
    case 't': return BASIC(checker, TEXT);
    case 'h': return BASIC(checker, HELD);
    default: assert(letter == 'm'); return BASIC(checker, MODIFIER);
    }
}

static Term *check_native(Call *call) {
    Checker *checker = call->checker;
    BuiltinId id = (BuiltinId)call->built_in->detail;
    const char *signature = builtins[id].signature;
    int count = (int)strcspn(signature, ":");
    if (call->arguments.count != count)
        return refuse(checker, call->node->span, "`%s` takes %d values", call->node->name, count);
    Term *arguments[MAX_BUILTIN_ARGUMENTS];
    for (int i = 0; i < count; i++)
        arguments[i] = argument_as(call, i, type_for_letter(checker, signature[i]));
    return builtin(checker, id, type_for_letter(checker, signature[count + 1]), count, arguments);
}

Term *call_built_in(Checker *checker, Symbol *symbol, Node *node, Term *receiver, Type *hint) {
    // The symbols' numbers run on from this file's table into the VM's builtins.
    bool is_native = symbol->number >= LENGTH(built_ins);
    BuiltIn native = {symbol->name, check_native, .detail = symbol->number - LENGTH(built_ins),
                      .parameters = "..."};
    Call call = {checker, is_native ? &native : &built_ins[symbol->number], node, receiver,
                 .hint = hint};
    return place_arguments(&call) ? call.built_in->check(&call) : error_term(checker);
}
