#include "check/built_in_calls.h"

#include "check/expressions.h"
#include "check/maps.h"
#include "check/terms.h"
#include "check/types.h"

bool is_given(const Call *call, int index) {
    if (index == 0 && call->receiver) return true;
    return index < call->arguments.count && call->arguments.items[index];
}

Term *argument(Call *call, int index, Type *hint) {
    if (index == 0 && call->receiver) return call->receiver;
    return check_value(call->checker, call->arguments.items[index], hint);
}

Term *argument_as(Call *call, int index, Type *type) {
    if (!is_given(call, index)) return constant(call->checker, type, 0);
    return coerce(call->checker, argument(call, index, type), type);
}

Term *refuse_argument(Call *call, Term *term, const char *wanted) {
    Checker *checker = call->checker;
    if (is_error(term)) return term;
    const BuiltIn *built_in = call->built_in;
    const char *fix = text_format(checker->arena, "It is written `%s(%s)`.", built_in->name,
                                  built_in->parameters);
    if (term->type->kind == TYPE_MAP && !strstr(built_in->parameters, "map"))
        fix = advice_on_map(checker, term);
    return refuse(checker, term->span, "`%s` needs %s, but `%s` is %s\n%s", built_in->name, wanted,
                  span_excerpt(checker->arena, term->span), describe_type(checker, term->type),
                  fix);
}

Term *number_argument(Call *call, int index) {
    Term *term = argument(call, index, NULL);
    return is_numeric(term->type) ? term : refuse_argument(call, term, "a number");
}

Term *require_list(Call *call, Term *term) {
    return term->type->kind == TYPE_LIST ? term : refuse_argument(call, term, "a list");
}

Term *list_argument(Call *call, int index) {
    Type *hint = call->hint ? list_of(call->checker, call->hint) : NULL;
    return require_list(call, argument(call, index, hint));
}

// ---- Matching arguments to parameters ----

static bool wrong_arguments(const Call *call, Span span, const char *complaint) {
    const BuiltIn *built_in = call->built_in;
    refuse(call->checker, span, "%s for `%s`\nIt is written `%s(%s)`.", complaint, built_in->name,
           built_in->name, built_in->parameters);
    return false;
}

// The next parameter of a signature such as `list, label = "", ...`.
typedef struct {
    const char *name;
    size_t name_length;
    bool is_optional;
    bool takes_the_rest;
} WrittenParameter;

static WrittenParameter next_parameter(const char **signature) {
    const char *start = *signature;
    size_t name_length = strcspn(start, " ,");
    size_t length = strcspn(start, ",");
    *signature += length;
    *signature += strspn(*signature, ", ");
    return (WrittenParameter){start, name_length, .is_optional = length > name_length,
                              .takes_the_rest = *start == '.'};
}

static Node *entry_for(Node *entries, WrittenParameter parameter) {
    EACH_NODE (entry, entries) {
        if (entry->kind != NODE_ENTRY || strlen(entry->name) != parameter.name_length) continue;
        if (strncmp(entry->name, parameter.name, parameter.name_length) == 0) return entry;
    }
    return NULL;
}

// Those without names take the first places in turn, and then each place left is filled by name.
bool place_arguments(Call *call) {
    static const char NOT_EXPECTED[] = "this name is not expected";
    Arena *arena = call->checker->arena;
    if (call->receiver) PUSH(arena, call->arguments, NULL);
    Node *named = call->node->items;
    for (; named && named->kind != NODE_ENTRY; named = named->next)
        PUSH(arena, call->arguments, named);

    int unplaced = node_count(named);
    int index = 0;
    for (const char *signature = call->built_in->parameters; *signature; index++) {
        WrittenParameter parameter = next_parameter(&signature);
        if (parameter.takes_the_rest)
            return !named || wrong_arguments(call, named->span, NOT_EXPECTED);
        if (index == call->arguments.count) PUSH(arena, call->arguments, NULL);
        if (is_given(call, index)) continue;
        Node *entry = entry_for(named, parameter);
        if (entry) {
            call->arguments.items[index] = entry->value;
            unplaced--;
        } else if (!parameter.is_optional) {
            return wrong_arguments(call, call->node->span, "a value is missing");
        }
    }
    if (unplaced > 0) return wrong_arguments(call, named->span, NOT_EXPECTED);
    if (call->arguments.count > index)
        return wrong_arguments(call, call->node->span, "there are too many values");
    return true;
}
