#include "check/questions.h"

#include "check/campaign.h"
#include "check/functions.h"
#include "check/maps.h"
#include "check/terms.h"
#include "check/types.h"

static Term *option_text(Checker *checker, Term *option, Type *text) {
    (void)text;
    return option->type->kind == TYPE_BOOL
               ? choice(checker, option, text_term(checker, "yes"), text_term(checker, "no"))
               : as_text(checker, option);
}

static Term *chooser_name(Checker *checker, Term *army) {
    return call_core(checker, "_chooser_name", PARTS(army));
}

Term *check_ask(Call *call) {
    Checker *checker = call->checker;
    Type *text = BASIC(checker, TEXT);
    Type *whole = BASIC(checker, INT);
    Terms steps = {0};
    Term *question = keep(checker, &steps, argument_as(call, 0, text));
    Term *options = keep(checker, &steps, list_argument(call, 1));
    if (is_error(options)) return options;
    // From here on an option goes by its position in the list.
    Term *position = integer(checker, 1);
    if (is_given(call, 2)) {
        Term *stated = argument_as(call, 2, options->type->item);
        position = builtin(checker, BUILTIN_position, whole, PARTS(options, stated));
    }
    Term *checked =
        call_core(checker, "_default_option", PARTS(count_of(checker, options), position));
    Term *fallback = keep(checker, &steps, checked);
    Term *army = keep(checker, &steps, argument_as(call, 3, checker->model.army));
    Term *labels = map_list(checker, options, option_text, text);
    Term *asked = request(checker, REQUEST_ASK, whole,
                          PARTS(question, labels, fallback, chooser_name(checker, army),
                                integer(checker, 0), audience_of_question(checker, army)));
    Term *chosen = choice(checker, for_purpose(checker, PURPOSE_ASKS), asked, fallback);
    return sequence(checker, &steps, item_at(checker, options, chosen));
}

Term *check_allot(Call *call) {
    Checker *checker = call->checker;
    Type *text = BASIC(checker, TEXT);
    Terms steps = {0};
    Term *question = keep(checker, &steps, argument_as(call, 0, text));
    Term *total = keep(checker, &steps, argument_as(call, 1, BASIC(checker, INT)));
    Term *offered = keep(checker, &steps, argument(call, 2, NULL));
    if (offered->type->kind != TYPE_MAP || offered->type->item->kind != TYPE_INT)
        return refuse_argument(call, offered, "a map of whole numbers");
    Term *army = keep(checker, &steps, argument_as(call, 3, checker->model.army));
    Term *in_order = builtin(checker, BUILTIN_take_in_order, offered->type, PARTS(offered, total));
    Term *fallback = keep(checker, &steps, in_order);

    Term *labels = map_list(checker, map_column(checker, offered, ENTRY_KEY), option_text, text);
    Term *asked = request(checker, REQUEST_ASK, offered->type,
                          PARTS(question, labels, fallback, chooser_name(checker, army), offered,
                                audience_of_question(checker, army)));
    Term *amounts = map_column(checker, offered, ENTRY_VALUE);
    Term *leaves_a_choice = call_core(checker, "_leaves_a_choice", PARTS(total, amounts));
    Term *is_asked = both(checker, for_purpose(checker, PURPOSE_ASKS), leaves_a_choice);
    return sequence(checker, &steps, choice(checker, is_asked, asked, fallback));
}
