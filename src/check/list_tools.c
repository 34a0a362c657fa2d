#include "check/list_tools.h"

#include "check/functions.h"
#include "check/maps.h"
#include "check/terms.h"
#include "check/types.h"

// For a rule that gives a list of the same type.
static Term *whole_list_argument(Call *call) {
    return require_list(call, argument(call, 0, call->hint));
}

// ---- Looking for items ----

// The builtin takes a list and an item, and gives an Int.
static Term *search_list(Call *call, BuiltinId search, Term *list) {
    Checker *checker = call->checker;
    list = require_list(call, list);
    if (is_error(list)) return list;
    Term *item = argument(call, 1, list->type->item);
    // A list of whole numbers can be searched for a Number. Any other mismatch is the item's fault.
    Type *type = common_type(checker, list->type->item, item->type);
    if (!type) type = list->type->item;
    list = coerce(checker, list, list_of(checker, type));
    return builtin(checker, search, BASIC(checker, INT), PARTS(list, coerce(checker, item, type)));
}

Term *check_count(Call *call) {
    Checker *checker = call->checker;
    Term *list = argument(call, 0, NULL);
    if (is_given(call, 1)) return search_list(call, BUILTIN_copies_of, list);
    if (list->type->kind == TYPE_TEXT)
        return builtin(checker, BUILTIN_characters, BASIC(checker, INT), PARTS(list));
    if (list->type->kind == TYPE_MAP) return count_of_keys(checker, list);
    list = require_list(call, list);
    return is_error(list) ? list : count_of(checker, list);
}

Term *check_map_column(Call *call) {
    Term *map = argument(call, 0, NULL);
    if (map->type->kind != TYPE_MAP) return refuse_argument(call, map, "a map");
    return map_column(call->checker, map, call->built_in->detail);
}

Term *check_key_at(Call *call) {
    Term *map = argument(call, 0, NULL);
    return column_at(call->checker, map, ENTRY_KEY, argument(call, 1, NULL));
}

Term *check_position_of(Call *call) {
    return search_list(call, BUILTIN_position, argument(call, 0, NULL));
}

Term *check_end_item(Call *call) {
    Checker *checker = call->checker;
    Terms steps = {0};
    Term *list = keep(checker, &steps, borrowed(checker, list_argument(call, 0)));
    if (is_error(list)) return list;
    const char *message =
        text_format(checker->arena, "an empty list has no %s item\nCheck its `.count` first.",
                    call->built_in->name);
    Term *is_empty = compare(checker, OP_JUMP_EQUAL, count_of(checker, list), integer(checker, 0));
    add_step(checker, &steps,
             when(checker, is_empty, failure(checker, text_term(checker, message))));
    Term *position =
        call->built_in->detail == FIRST_ITEM ? integer(checker, 1) : count_of(checker, list);
    return sequence(checker, &steps, item_at(checker, list, position));
}

// Each looks for the one value that would settle it.
Term *check_any_or_all(Call *call) {
    Checker *checker = call->checker;
    Type *truths = list_of(checker, BASIC(checker, BOOL));
    Term *list = argument(call, 0, truths);
    if (is_error(list)) return list;
    if (!fits_type(list->type, truths))
        return refuse(checker, list->span,
                      "`%s` needs a list of true or false, but `%s` is %s\n"
                      "Ask something of each item, as in `%s([army.ready for army in armies])`.",
                      call->built_in->name, span_excerpt(checker->arena, list->span),
                      describe_type(checker, list->type), call->built_in->name);
    bool is_any = call->built_in->detail == ANY_TRUE;
    Term *is_settled = builtin(checker, BUILTIN_contains, BASIC(checker, BOOL),
                               PARTS(list, truth(checker, is_any)));
    return is_any ? is_settled : negation(checker, is_settled);
}

// ---- Rearranging ----

Term *check_sort(Call *call) {
    Checker *checker = call->checker;
    Terms steps = {0};
    Term *list = keep(checker, &steps, whole_list_argument(call));
    if (is_error(list)) return list;
    if (!is_ordered(list->type))
        return refuse(checker, list->span,
                      "`%s` is %s, which have no order\n"
                      "Say what to sort them by, as in `[army for army in armies by army.troops]`.",
                      span_excerpt(checker->arena, list->span), describe_type(checker, list->type));
    Term *items = borrowed(checker, list);
    return sequence(checker, &steps,
                    builtin(checker, BUILTIN_sort, list->type, PARTS(items, items)));
}

Term *check_rearranging(Call *call) {
    Checker *checker = call->checker;
    Term *list = whole_list_argument(call);
    if (is_error(list)) return list;
    return builtin(checker, (BuiltinId)call->built_in->detail, list->type,
                   PARTS(borrowed(checker, list)));
}

// ---- At random ----

static Term *if_narrating(Checker *checker, Term *step) {
    return when(checker, for_purpose(checker, PURPOSE_NARRATES), step);
}

Term *check_pick(Call *call) {
    Checker *checker = call->checker;
    Terms steps = {0};
    Term *list = keep(checker, &steps, list_argument(call, 0));
    Term *label = argument_as(call, 1, BASIC(checker, TEXT));
    if (is_error(list)) return list;
    Term *army = argument_as(call, 2, checker->model.army);
    Term *roll = call_core(checker, "_pick", PARTS(count_of(checker, list), label, army));
    Term *item = item_at(checker, list, keep(checker, &steps, roll));
    if (item->type->kind != TYPE_INT && item->type->kind != TYPE_LIST) {
        Term *verdict = narration(checker, FRAY_EVENT_VERDICT, as_text(checker, item), "");
        add_step(checker, &steps, if_narrating(checker, verdict));
    }
    return sequence(checker, &steps, item);
}

// stdlib/core/draws.fray does the rolling, on a bag that knows only how many there are of each
// different item. This turns what comes out of it into the items. `label_at` is the position of
// that argument.
static Term *draw_items(Call *call, Terms *steps, Term *list, Term *count, int label_at) {
    Checker *checker = call->checker;
    Term *label = argument_as(call, label_at, BASIC(checker, TEXT));
    Term *army = argument_as(call, label_at + 1, checker->model.army);
    Type *whole = BASIC(checker, INT);
    Term *items = borrowed(checker, list);
    Term *copies = builtin(checker, BUILTIN_copies_of_each, list_of(checker, whole), PARTS(items));
    Term *bag =
        keep(checker, steps, call_core(checker, "_new_bag", PARTS(copies, count, label, army)));
    Term *kinds = keep(checker, steps, builtin(checker, BUILTIN_unique, list->type, PARTS(items)));
    Local *drawn = list_local(checker, steps, list->type->item);

    Terms body = {0};
    Term *kind = keep(checker, &body, call_core(checker, "_draw_from", PARTS(bag)));
    Term *item = item_at(checker, kinds, kind);
    Term *say = call_core(checker, "_say_drawn", PARTS(bag, as_text(checker, item)));
    add_step(checker, &body, if_narrating(checker, say));
    Term *each_time = sequence(checker, &body, append_to(checker, drawn, item));
    Local *turn = local_new(checker, "", whole);
    add_step(
        checker, steps,
        local_term(checker, TERM_FOR_RANGE, turn, PARTS(integer(checker, 1), count, each_time)));
    return sequence(checker, steps, borrowed(checker, read_local(checker, drawn)));
}

Term *check_draw(Call *call) {
    Checker *checker = call->checker;
    Terms steps = {0};
    Term *list = keep(checker, &steps, whole_list_argument(call));
    Term *count = keep(checker, &steps, argument_as(call, 1, BASIC(checker, INT)));
    return is_error(list) ? list : draw_items(call, &steps, list, count, 2);
}

Term *check_shuffle(Call *call) {
    Checker *checker = call->checker;
    Terms steps = {0};
    Term *list = keep(checker, &steps, whole_list_argument(call));
    return is_error(list) ? list : draw_items(call, &steps, list, count_of(checker, list), 1);
}
