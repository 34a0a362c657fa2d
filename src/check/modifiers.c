#include "check/modifiers.h"

#include "check/expressions.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/layers.h"
#include "check/names.h"
#include "check/obligations.h"
#include "check/records.h"
#include "check/terms.h"
#include "check/types.h"

Term *mention(Checker *checker, Symbol *member, bool escapes) {
    note_use(checker, member, checker->here);
    member->in_play = true;
    member->escapes |= escapes;
    return constant(checker, member->type, member->number);
}

static bool is_in_play(const Symbol *member) { return member->in_play || member->automatic; }

Node *modifier_entry(const Symbol *modifier, const char *field) {
    for (int i = modifier->layers.count - 1; i >= 0; i--) {
        EACH_NODE (entry, modifier->layers.items[i].node->items) {
            if (entry->kind == NODE_ENTRY && text_equal(entry->name, field)) return entry;
        }
    }
    return NULL;
}

static Term *build_entry_value(Checker *checker, Function *function) {
    Term *value = check_as(checker, function->node->value, function->result);
    oblige(checker, MUST_BE_CONSTANT, value, "a modifier's field");
    return value;
}

static Function *entry_function(Checker *checker, Node *entry, Field *field) {
    Function *function = map_get_pointer(&checker->entry_functions, entry);
    if (function) return function;
    function = function_new(checker, entry->name, entry, build_entry_value);
    function->result = field_type(checker, field);
    map_set_pointer(checker->arena, &checker->entry_functions, entry, function);
    return function;
}

void check_modifier_entries(Checker *checker, Symbol *modifier) {
    EACH (layer, modifier->layers) {
        Node *label = layer->node->label;
        if (label && label->kind != NODE_TEXT)
            refuse(checker, label->span,
                   "this label never changes, so it cannot hold `{ }`\n"
                   "For a label that does, give a one-off: `legion has \"Week {week}\" +10`.");
        if (label && label->kind != NODE_TEXT) layer->node->label = NULL;
        EACH_NODE (entry, layer->node->items) {
            Field *field = entry_field(checker, modifier->type, entry, NULL);
            if (field) require(checker, entry_function(checker, entry, field));
        }
    }
}

// ---- Dispatchers ----

// What a field comes to for one modifier or tactic: its own entry, something that the checker knows
// of it, or else the field's default.
static Term *field_case(Checker *checker, Function *reader, Symbol *member) {
    Field *field = reader->field;
    Node *entry = modifier_entry(member, field->name);
    // The entry may be for another field of that name, where the script hides the library's.
    if (entry && find_field(checker, field->owner, entry->name, entry->span.source) == field)
        return call_function(checker, entry_function(checker, entry, field), PARTS());
    if (span_in_core(field->node->span)) {
        if (text_equal(field->name, "name")) return text_term(checker, symbol_label(member));
        if (text_equal(field->name, "_source"))
            return text_term(checker, provenance(checker, LAST(member->layers).node->span.source));
        if (text_equal(field->name, "_automatic")) return truth(checker, member->automatic);
        if (text_equal(field->name, "_in_use")) return known(checker, &member->in_use);
        if (text_equal(field->name, "_needs_battle")) return known(checker, &member->needs_battle);
    }
    if (!field->node->value) return error_term(checker);
    if (!field->node->is_worked_out)
        return call_function(checker, field_initial(checker, field), PARTS());
    Term *self = constant(checker, member->type, member->number);
    return call_function(checker, field_initial(checker, field), PARTS(self));
}

// A dispatcher for a value, a condition or a tactic's body takes these. The part that it calls
// takes just the last two.
enum { DISPATCHED, DISPATCHER_US, DISPATCHER_THEM };
enum { PART_US, PART_THEM };

static Term *part_case(Checker *checker, Function *dispatcher, Symbol *member) {
    int top = member->layers.count - 1;
    Function *part = dispatcher->index == DISPATCH_CONDITION ? layer_condition(checker, member, top)
                                                             : layer_body(checker, member, top);
    Term *us = read_local(checker, dispatcher->parameters.items[DISPATCHER_US]);
    Term *them = read_local(checker, dispatcher->parameters.items[DISPATCHER_THEM]);
    return call_function(checker, part, PARTS(us, them));
}

// Having no tactic is ordinary, and does nothing. But `none` has no value or field to give.
static Term *none_case(Checker *checker, const Function *function, const Type *type) {
    if (function->result->kind == TYPE_NOTHING) return nothing(checker);
    const char *message = text_format(
        checker->arena, "this is `none`, where %s is needed\nCheck first that it is `!= none`.",
        describe_type(checker, type));
    return failure(checker, text_term(checker, message));
}

// A switch's parts are the number to go by, and then a case for each number from 0, which is
// `none`. A member that is not in play can never come up, so its case is NULL and its code is never
// checked.
static Term *switch_on_member(Checker *checker, Function *function, Type *type,
                              Term *(*case_for)(Checker *, Function *, Symbol *)) {
    Terms parts = {0};
    add_step(checker, &parts, read_local(checker, function->parameters.items[DISPATCHED]));
    add_step(checker, &parts, none_case(checker, function, type));
    EACH (member, type->members)
        add_step(checker, &parts,
                 is_in_play(*member) ? case_for(checker, function, *member) : NULL);
    return term_new(checker, TERM_SWITCH, function->result, parts.count, parts.items);
}

static Term *build_reader(Checker *checker, Function *function) {
    add_parameter(checker, "", function->field->owner);
    return switch_on_member(checker, function, function->field->owner, field_case);
}

static Term *build_part_dispatcher(Checker *checker, Function *function) {
    Model *model = &checker->model;
    Type *type = function->index == DISPATCH_TACTIC ? model->tactic : model->modifier;
    add_parameter(checker, "", type);
    add_parameter(checker, "us", model->army);
    add_parameter(checker, "them", model->army);
    return switch_on_member(checker, function, type, part_case);
}

static Term *build_modifier_list(Checker *checker, Function *function) {
    Type *modifier = checker->model.modifier;
    Terms items = {0};
    EACH (member, modifier->members) {
        if (is_in_play(*member))
            add_step(checker, &items, constant(checker, modifier, (*member)->number));
    }
    return term_new(checker, TERM_LIST, function->result, items.count, items.items);
}

// The statements that are typed at the table are reached by number too, since each one that is
// added can bring a modifier into play.
static Term *build_ruling_dispatcher(Checker *checker, Function *function) {
    Local *number = add_parameter(checker, "", BASIC(checker, INT));
    Terms parts = {0};
    add_step(checker, &parts, read_local(checker, number));
    add_step(checker, &parts, nothing(checker));
    EACH (ruling, checker->rulings)
        add_step(checker, &parts, call_function(checker, *ruling, PARTS()));
    return term_new(checker, TERM_SWITCH, function->result, parts.count, parts.items);
}

static Function *dispatcher_new(Checker *checker, const char *name, BodyBuilder *build,
                                Type *result) {
    Function *function = function_new(checker, name, NULL, build);
    function->result = result;
    // There is nothing to build until it is known what is in play.
    function->progress = CHECKED;
    PUSH(checker->arena, checker->dispatchers, function);
    return function;
}

static Function *dispatcher_for(Checker *checker, Dispatch kind) {
    switch (kind) {
    case DISPATCH_VALUE:
        return dispatcher_new(checker, "value", build_part_dispatcher, BASIC(checker, INT));
    case DISPATCH_CONDITION:
        return dispatcher_new(checker, "condition", build_part_dispatcher, BASIC(checker, BOOL));
    case DISPATCH_TACTIC:
        return dispatcher_new(checker, "tactic", build_part_dispatcher, BASIC(checker, NOTHING));
    case DISPATCH_LIST:
        return dispatcher_new(checker, "modifiers", build_modifier_list,
                              list_of(checker, checker->model.modifier));
    default:
        assert(kind == DISPATCH_RULING);
        return dispatcher_new(checker, "ruling", build_ruling_dispatcher, BASIC(checker, NOTHING));
    }
}

Function *dispatch(Checker *checker, Dispatch kind) {
    if (!checker->dispatches[kind]) {
        checker->dispatches[kind] = dispatcher_for(checker, kind);
        checker->dispatches[kind]->index = (int)kind;
    }
    return checker->dispatches[kind];
}

Function *field_reader(Checker *checker, Field *field) {
    if (!field->reader) {
        Type *type = field_type(checker, field);
        field->reader = dispatcher_new(checker, field->name, build_reader, type);
        field->reader->field = field;
    }
    return field->reader;
}

bool rebuild_dispatchers(Checker *checker) {
    // Each of these counts only grows, so if their sum is the same, nothing has changed.
    int extent = checker->dispatchers.count + checker->rulings.count;
    EACH (member, checker->model.modifier->members)
        extent += is_in_play(*member);
    EACH (member, checker->model.tactic->members)
        extent += is_in_play(*member);
    if (extent == checker->dispatch_extent) return false;
    checker->dispatch_extent = extent;
    for (int i = 0; i < checker->dispatchers.count; i++)
        check_again(checker, checker->dispatchers.items[i]);
    return true;
}

// ---- What can be known of each modifier once everything has been checked ----

static bool is_checked(const Function *part) { return part && part->progress == CHECKED; }
static const Local *foe_in(const Function *part) { return part->parameters.items[PART_THEM]; }

static bool looks_at_battle(const Function *part) {
    return is_checked(part) && (foe_in(part)->used || part->effects & EFFECT_READS_BATTLE);
}

static bool allows_for_no_foe(const Function *part) {
    return is_checked(part) && foe_in(part)->tested;
}

// Such a modifier does not count between battles, where working it out would be an error.
static bool needs_battle(const Symbol *modifier) {
    bool looks = false;
    EACH (layer, modifier->layers) {
        if (allows_for_no_foe(layer->body) || allows_for_no_foe(layer->condition)) return false;
        looks |= looks_at_battle(layer->body) || looks_at_battle(layer->condition);
    }
    return looks;
}

static void check_is_given(Checker *checker, const Symbol *modifier) {
    const Node *node = symbol_node(modifier);
    const Source *source = node->span.source;
    const Loader *loader = checker->loader;
    // A file that the script merely uses may offer modifiers that this script has no need of.
    bool is_added_house_rule = source->kind == SOURCE_SCRIPT && source->house_rule &&
                               loader->plan->source.house_rule_count > 0;
    if (source != loader->script->source && !is_added_house_rule) return;
    if (!node->condition || modifier->automatic || modifier->in_use || modifier->is_duplicate)
        return;
    bool may_be_misspelt = checker->missing_names.count > 0 || loader->doubtful.count > 0;
    if (may_be_misspelt) return;
    refuse(checker, name_span(node),
           "nothing ever gives `%s`, so its `when` can never count\n"
           "Write `automatic modifier %s` to make it count for every army, or give it with `legion "
           "has %s`.",
           node->name, node->name, node->name);
}

// A modifier is "in use" if some army might be given it, or have it switched off. For any other,
// the core module does not look among an army's holds at all, which is most of what adding up
// costs.
//
// The first pass finds those that can be given. That settles whether any group is in use, which the
// second needs in order to find the automatic ones that can be switched off.
void settle_modifiers(Checker *checker) {
    Symbols modifiers = checker->model.modifier->members;
    bool groups_in_use = false;
    EACH (each, modifiers) {
        Symbol *modifier = *each;
        modifier->in_use |= modifier->escapes && checker->gives_any_modifier;
        groups_in_use |= modifier->in_use && modifier_entry(modifier, "group");
    }
    EACH (each, modifiers) {
        Symbol *modifier = *each;
        check_is_given(checker, modifier);
        // Giving one of a group switches off the automatic ones in it.
        bool may_be_switched_off =
            checker->gives_any_modifier || (groups_in_use && modifier_entry(modifier, "group"));
        modifier->in_use |= modifier->automatic && may_be_switched_off;
        modifier->needs_battle = needs_battle(modifier);
    }
}
