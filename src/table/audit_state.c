// Compares what two editions of a script hold, by walking both heaps in step. Variables and fields
// are paired by name, and those that only one edition has are passed over, so that adding an army
// or a field changes nothing. Taking an army or a hero away does.
#include "table/audit.h"

#include "builtins/maps.h"

typedef struct {
    const Type *type;
    Slot slot;
} Held;

// Two values that should be the same, and the way to them.
typedef struct {
    Held old, new;
    int parent;        // -1 for a variable.
    const char *name;  // Of the variable or field. NULL for an item of a list or a map,
    const char *index; // which has this between its brackets.
    Span place;        // Of the variable.
} Pair;

typedef struct {
    Arena *arena;
    Moment old, new;
    VEC(Pair) pairs; // Both those that have been compared and those that are waiting.
    Map partners;    // The new record that each old one was first paired with.
    Change change;
} Walk;

// ---- Pairing the variables ----

// The maps give each variable's twin in the other edition, by its own name.
typedef struct {
    Symbols old_variables;
    Map of_old, of_new;
} Twins;

static Symbols own_variables(Arena *arena, const Model *model) {
    Symbols variables = {0};
    EACH (variable, model->variables) {
        if (!span_in_library(symbol_node(*variable)->span)) PUSH(arena, variables, *variable);
    }
    return variables;
}

static Map positions_by_name(Arena *arena, Symbols variables) {
    Map positions = {0};
    EACH (variable, variables)
        map_set(arena, &positions, (*variable)->name, variable);
    return positions;
}

// A variable whose name has gone is taken to be renamed if one of its type, with a new name, stands
// in its place.
static Twins pair_variables(Arena *arena, const Model *old, const Model *new) {
    Twins twins = {own_variables(arena, old)};
    Symbols new_variables = own_variables(arena, new);
    Map old_positions = positions_by_name(arena, twins.old_variables);
    Map new_positions = positions_by_name(arena, new_variables);
    int next = 0;
    EACH (each, twins.old_variables) {
        Symbol *variable = *each;
        Symbol **twin = map_get(&new_positions, variable->name);
        if (!twin && next < new_variables.count) {
            Symbol **in_its_place = &new_variables.items[next];
            bool has_new_name = !map_get(&old_positions, (*in_its_place)->name);
            if (has_new_name && text_equal((*in_its_place)->type->name, variable->type->name))
                twin = in_its_place;
        }
        if (!twin) continue;
        map_set(arena, &twins.of_old, variable->name, *twin);
        map_set(arena, &twins.of_new, (*twin)->name, variable);
        next = (int)(twin - new_variables.items) + 1;
    }
    return twins;
}

int first_comparable_statement(Arena *arena, Moment old, const Model *new) {
    Twins twins = pair_variables(arena, old.view.model, new);
    int first = 0;
    EACH (variable, twins.old_variables) {
        const Symbol *twin = map_get(&twins.of_old, (*variable)->name);
        if (twin && (*variable)->order < old.statement) first = MAX(first, twin->order + 1);
    }
    return MAX(first, new->latest_battle->order + 1);
}

// ---- Describing ----

static void write_path(Walk *walk, Buffer *path, int number) {
    enum { MOST_STEPS = 8 };
    const Pair *steps[MOST_STEPS];
    int count = 0;
    for (; number >= 0 && count < MOST_STEPS; number = walk->pairs.items[number].parent)
        steps[count++] = &walk->pairs.items[number];
    if (number >= 0) buffer_add(path, "...");
    while (count-- > 0) {
        const Pair *step = steps[count];
        if (!step->name)
            buffer_format(path, "[%s]", step->index);
        else
            buffer_format(path, "%s%s", step->parent < 0 ? "" : ".", step->name);
    }
}

static void note_change(Walk *walk, int number, const char *before, const char *after) {
    Buffer path = {.arena = walk->arena};
    buffer_add(&path, "`");
    write_path(walk, &path, number);
    buffer_add(&path, "`");
    walk->change = (Change){path.items, before, after, walk->pairs.items[number].place};
}

static void describe_record(Buffer *text, RunView view, Held record) {
    const Field *name = original_field(record.type, "name");
    if (name && name->type && name->type->kind == TYPE_TEXT) {
        Text label = text_of(view_heap(view), view_field(view, record.slot, name));
        buffer_bytes(text, label.bytes, label.length);
    } else {
        buffer_format(text, "a %s", record.type->name);
    }
}

// For a list, a map or a record it says little, since their parts are compared one by one.
static const char *describe(Arena *arena, RunView view, Held value) {
    const Heap *heap = view_heap(view);
    Buffer text = {.arena = arena};
    switch (value.type->kind) {
    case TYPE_INT: buffer_integer(&text, value.slot); break;
    case TYPE_NUMBER: fraction_write(&text, number_of(heap, value.slot)); break;
    case TYPE_BOOL: return value.slot ? "true" : "false";
    case TYPE_TEXT:
        buffer_quoted(&text, text_of(heap, value.slot).bytes, list_count(value.slot));
        break;
    case TYPE_HELD: write_held_modifiers(&text, view, value.slot); break;
    case TYPE_LIST: buffer_format(&text, "a list of %d", list_count(value.slot)); break;
    case TYPE_MAP: buffer_format(&text, "a map of %d", entry_count(value.slot)); break;
    case TYPE_RECORD:
        if (value.slot) describe_record(&text, view, value);
        break;
    default:
        if (value.slot) buffer_add(&text, value.type->members.items[value.slot - 1]->name);
    }
    return text.count ? text.items : "none";
}

// ---- Comparing ----

static void add_pair(Walk *walk, int parent, Pair pair) {
    // Most fields are plain numbers that agree, and need no place in the queue.
    TypeKind kind = pair.old.type->kind;
    bool are_plain = (kind == TYPE_INT || kind == TYPE_BOOL) && kind == pair.new.type->kind;
    bool have_same_slot = pair.old.slot == pair.new.slot;
    if (are_plain && have_same_slot) return;
    pair.parent = parent;
    if (parent >= 0) pair.place = walk->pairs.items[parent].place;
    PUSH(walk->arena, walk->pairs, pair);
}

static void compare_items(Walk *walk, int number, Pair lists) {
    for (int i = 0; i < list_count(lists.old.slot); i++) {
        Held old = {lists.old.type->item, list_items(view_heap(walk->old.view), lists.old.slot)[i]};
        Held new = {lists.new.type->item, list_items(view_heap(walk->new.view), lists.new.slot)[i]};
        add_pair(walk, number, (Pair){old, new, .index = text_grouped(walk->arena, i + 1)});
    }
}

static void compare_entries(Walk *walk, int number, Pair maps) {
    for (int i = 0; i < entry_count(maps.old.slot); i++) {
        KeyedValue old = map_entries(view_heap(walk->old.view), maps.old.slot)[i];
        KeyedValue new = map_entries(view_heap(walk->new.view), maps.new.slot)[i];
        Held old_key = {maps.old.type->key, old.key};
        Held new_key = {maps.new.type->key, new.key};
        add_pair(walk, number, (Pair){old_key, new_key, .name = "keys"});
        add_pair(walk, number,
                 (Pair){{maps.old.type->item, old.value},
                        {maps.new.type->item, new.value},
                        .index = describe(walk->arena, walk->old.view, old_key)});
    }
}

// The field of the same name. A private one is kept under a longer key, so it has to be searched
// for.
static const Field *twin_of(const Field *field, const Type *other) {
    bool is_library_field = span_in_library(field->node->span);
    if (field->name[0] != '_')
        return is_library_field ? original_field(other, field->name)
                                : map_get(&other->names, field->name);
    EACH (each, other->fields) {
        if ((*each)->name && text_equal((*each)->name, field->name)) return *each;
    }
    return NULL;
}

static void compare_field(Walk *walk, int number, const Field *old_field, const Field *new_field) {
    Pair records = walk->pairs.items[number];
    bool was_unset = view_is_unset(walk->old.view, records.old.slot, old_field);
    bool is_unset = view_is_unset(walk->new.view, records.new.slot, new_field);
    if (was_unset && is_unset) return;
    Held old = {old_field->type, view_field(walk->old.view, records.old.slot, old_field)};
    Held new = {new_field->type, view_field(walk->new.view, records.new.slot, new_field)};
    Pair pair = {old, new, number, old.type->kind == TYPE_HELD ? "modifiers" : old_field->name,
                 .place = records.place};
    if (was_unset == is_unset) {
        add_pair(walk, number, pair);
        return;
    }
    PUSH(walk->arena, walk->pairs, pair);
    note_change(walk, walk->pairs.count - 1,
                was_unset ? "worked out" : describe(walk->arena, walk->old.view, old),
                is_unset ? "worked out" : describe(walk->arena, walk->new.view, new));
}

static void compare_fields(Walk *walk, int number, Pair records) {
    EACH (each, records.old.type->fields) {
        const Field *old_field = *each;
        if (walk->change.what) return;
        if (!old_field->type || is_internal_field(old_field)) continue;
        const Field *new_field = twin_of(old_field, records.new.type);
        if (new_field && new_field->type) compare_field(walk, number, old_field, new_field);
    }
}

// False if the old record has already been paired with another, so that the two cannot be the same.
static bool compare_records(Walk *walk, int number, Pair records) {
    int entry = map_intern(walk->arena, &walk->partners, &records.old.slot, sizeof(Slot));
    int *partner = &walk->partners.items[entry].number;
    if (*partner) return *partner == slot_offset(records.new.slot);
    *partner = slot_offset(records.new.slot);
    compare_fields(walk, number, records);
    return true;
}

static bool is_a(Held value, TypeKind kind) { return value.type->kind == kind && value.slot != 0; }

static void compare_pair(Walk *walk, int number) {
    Pair pair = walk->pairs.items[number];
    bool are_records = is_a(pair.old, TYPE_RECORD) && is_a(pair.new, TYPE_RECORD);
    if (are_records && compare_records(walk, number, pair)) return;
    const char *before = describe(walk->arena, walk->old.view, pair.old);
    const char *after = describe(walk->arena, walk->new.view, pair.new);
    if (are_records || !text_equal(before, after))
        note_change(walk, number, before, after);
    else if (is_a(pair.old, TYPE_LIST) && is_a(pair.new, TYPE_LIST))
        compare_items(walk, number, pair);
    else if (is_a(pair.old, TYPE_MAP) && is_a(pair.new, TYPE_MAP))
        compare_entries(walk, number, pair);
}

// ---- Where the walk starts ----

static Held held_by(Moment moment, const Symbol *variable) {
    return (Held){variable->type, view_variable(moment.view, variable)};
}

static void add_variables(Walk *walk, const Twins *twins) {
    EACH (each, twins->old_variables) {
        const Symbol *old = *each;
        const Symbol *new = map_get(&twins->of_old, old->name);
        if (!new || old->order >= walk->old.statement) continue;
        Pair pair = {held_by(walk->old, old), held_by(walk->new, new), -1, old->name,
                     .place = name_span(symbol_node(new))};
        if (new->order < walk->new.statement) {
            add_pair(walk, -1, pair);
            continue;
        }
        PUSH(walk->arena, walk->pairs, pair);
        note_change(walk, walk->pairs.count - 1, describe(walk->arena, walk->old.view, pair.old),
                    "not yet declared");
        return;
    }
}

// The armies or heroes on a list that both editions should have. Those that the edit adds are left
// out, and so are those that the other edition had yet to declare.
static Longs shared_records(Walk *walk, bool of_old, const Symbol *list, const Twins *twins) {
    Moment moment = of_old ? walk->old : walk->new;
    Moment other = of_old ? walk->new : walk->old;
    const Heap *heap = view_heap(moment.view);
    Slot all = view_variable(moment.view, list);
    Longs shared = {0};
    for (int i = 0; i < list_count(all); i++) {
        Slot record = list_items(heap, all)[i];
        const char *variable = text_export(
            walk->arena, heap, view_field(moment.view, record, list->type->item->identity));
        const Symbol *twin = map_get(of_old ? &twins->of_old : &twins->of_new, variable);
        bool is_added = *variable && !twin && !of_old;
        bool is_ahead = twin && twin->order >= other.statement;
        if (!is_added && !is_ahead) PUSH(walk->arena, shared, record);
    }
    return shared;
}

static void add_register(Walk *walk, const char *name, const Symbol *old_list,
                         const Symbol *new_list, const Twins *twins) {
    Longs old = shared_records(walk, true, old_list, twins);
    Longs new = shared_records(walk, false, new_list, twins);
    if (old.count != new.count && !walk->change.what)
        walk->change =
            (Change){text_format(walk->arena, "the number of %s", name),
                     text_grouped(walk->arena, old.count), text_grouped(walk->arena, new.count)};
    for (int i = 0; i < MIN(old.count, new.count); i++) {
        const char *path = text_format(walk->arena, "%s[%d]", name, i + 1);
        add_pair(walk, -1,
                 (Pair){{old_list->type->item, old.items[i]},
                        {new_list->type->item, new.items[i]},
                        .name = path});
    }
}

static void add_core_variable(Walk *walk, const char *name, const Symbol *old, const Symbol *new) {
    add_pair(walk, -1, (Pair){held_by(walk->old, old), held_by(walk->new, new), .name = name});
}

Change find_change(Arena *arena, Moment old, Moment new) {
    Walk walk = {.arena = arena, .old = old, .new = new};
    const Model *was = old.view.model;
    const Model *now = new.view.model;
    Twins twins = pair_variables(arena, was, now);
    add_variables(&walk, &twins);
    add_core_variable(&walk, "today", was->today, now->today);
    add_core_variable(&walk, "battle", was->latest_battle, now->latest_battle);
    add_register(&walk, "armies", was->armies, now->armies, &twins);
    add_register(&walk, "heroes", was->heroes, now->heroes, &twins);
    for (int number = 0; number < walk.pairs.count && !walk.change.what; number++)
        compare_pair(&walk, number);
    return walk.change;
}
