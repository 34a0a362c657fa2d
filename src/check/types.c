#include "check/types.h"

#include "base/limits.h"
#include "check/fields.h"
#include "check/functions.h"
#include "check/maps.h"
#include "check/names.h"
#include "check/suggestions.h"
#include "check/terms.h"

SlotKind slot_kind(const Type *type) {
    switch (type->kind) {
    case TYPE_NUMBER: return SLOT_NUMBER;
    case TYPE_TEXT:
    case TYPE_HELD:
    case TYPE_LIST:
    case TYPE_MAP:
    case TYPE_RECORD: return SLOT_REFERENCE;
    default: return SLOT_PLAIN;
    }
}

// Each `let b = [a]` adds a level without nesting any text, and comparing lists recurses.
static bool is_too_deep(Checker *checker, const Type *item) {
    if (item->depth < MAX_NESTING) return false;
    refuse(checker, checker->here, "lists are nested more deeply than the limit of %d levels",
           MAX_NESTING);
    return true;
}

Type *list_of(Checker *checker, Type *item) {
    if (item->list) return item->list;
    if (item->kind == TYPE_ERROR || is_too_deep(checker, item)) return BASIC(checker, ERROR);
    item->list = NEW(checker->arena, Type);
    *item->list = (Type){TYPE_LIST, text_format(checker->arena, "[%s]", item->name), .item = item,
                         .depth = item->depth + 1};
    return item->list;
}

Type *map_of(Checker *checker, Type *key, Type *item, Span place) {
    if (key->kind == TYPE_ERROR || item->kind == TYPE_ERROR || is_too_deep(checker, item))
        return BASIC(checker, ERROR);
    if (is_collection(key))
        return refuse(checker, place,
                      "a map's key cannot be %s\n"
                      "Keys are numbers, texts, enum members or records. For two keys, make a map "
                      "of maps.",
                      describe_type(checker, key))
            ->type;
    const Type *parts[] = {key, item};
    int entry = map_intern(checker->arena, &checker->map_types, parts, sizeof parts);
    if (checker->map_types.items[entry].value) return checker->map_types.items[entry].value;
    Type *type = NEW(checker->arena, Type);
    *type = (Type){TYPE_MAP, text_format(checker->arena, "[%s: %s]", key->name, item->name),
                   .key = key, .item = item, .depth = item->depth + 1};
    key->is_key = true;
    checker->map_types.items[entry].value = type;
    return type;
}

Type *resolve_type(Checker *checker, Node *node) {
    if (node->subject) {
        Type *key = resolve_type(checker, node->subject);
        return map_of(checker, key, resolve_type(checker, node->type), node->subject->span);
    }
    if (node->type) return list_of(checker, resolve_type(checker, node->type));
    Symbol *symbol = find_symbol(checker, node->name, node->span.source, KIND(TYPE));
    return symbol ? symbol->type : unknown_name(checker, node, "type", KIND(TYPE), NULL)->type;
}

bool is_ordered(const Type *type) {
    if (type->kind == TYPE_LIST) return is_ordered(type->item);
    return is_numeric(type) || type->kind == TYPE_TEXT || type->kind == TYPE_ENUM ||
           fits_anything(type);
}

const char *describe_type(Checker *checker, const Type *type) {
    switch (type->kind) {
    case TYPE_NOTHING: return "no value";
    case TYPE_NONE: return "`none`";
    case TYPE_INT: return "a whole number";
    case TYPE_NUMBER: return "a number";
    case TYPE_BOOL: return "true or false";
    case TYPE_TEXT: return "text";
    case TYPE_LIST:
        return type->item->kind == TYPE_NEVER
                   ? "an empty list"
                   : text_format(checker->arena, "a list of %s", type->item->name);
    case TYPE_MAP:
        if (type->item->kind == TYPE_NEVER) return "an empty map";
        return text_format(checker->arena, "a map from %s to %s", type->key->name,
                           type->item->name);
    default:
        return text_format(checker->arena, "%s %s",
                           strchr("AEIOUaeiou", type->name[0]) ? "an" : "a", type->name);
    }
}

bool fits_type(const Type *from, const Type *to) {
    if (from == to || fits_anything(from) || to->kind == TYPE_ERROR) return true;
    if (from->kind == TYPE_LIST && to->kind == TYPE_LIST) return fits_type(from->item, to->item);
    if (from->kind == TYPE_MAP && to->kind == TYPE_MAP)
        return fits_type(from->key, to->key) && fits_type(from->item, to->item);
    return (from->kind == TYPE_INT && to->kind == TYPE_NUMBER) ||
           (from->kind == TYPE_NONE && is_nullable(to));
}

Type *common_type(Checker *checker, Type *a, Type *b) {
    if (a->kind == TYPE_ERROR || b->kind == TYPE_ERROR) return BASIC(checker, ERROR);
    if (fits_type(b, a)) return a;
    return fits_type(a, b) ? b : NULL;
}

static const char *advice_on_mismatch(Checker *checker, const Term *term, const Type *type,
                                      const char *text) {
    const Type *given = term->type;
    if (text_equal(given->name, type->name))
        return text_format(checker->arena,
                           "The script's own `%s` is not the built-in one. Give yours another "
                           "name, or take it out.",
                           type->name);
    if (given->kind == TYPE_LIST && given->item == type && type->kind != TYPE_BOOL &&
        type->kind != TYPE_TEXT)
        return text_format(checker->arena, "Say which of its items is meant, as in `%s.first`.",
                           text);
    if (type->kind == TYPE_BOOL && is_numeric(given))
        return text_format(checker->arena, "Compare it with something, as in `%s > 0`.", text);
    if (type->kind == TYPE_BOOL && given->kind == TYPE_MODIFIER)
        return text_format(checker->arena, "To ask whether an army has it, write `legion has %s`.",
                           text);
    if (type->kind == TYPE_BOOL && is_nullable(given))
        return text_format(checker->arena, "To ask whether there is one, write `%s != none`.",
                           text);
    if (type->kind == TYPE_BOOL && is_collection(given))
        return text_format(checker->arena, "To ask whether it has items, write `%s.count > 0`.",
                           text);
    if (type->kind == TYPE_BOOL) return "Write `true` or `false`, or a comparison.";
    if (type->kind == TYPE_TEXT)
        return text_format(checker->arena, "To make text of it, write `\"{%s}\"`.", text);
    if (given->kind == TYPE_MAP && type->kind != TYPE_MAP) return advice_on_map(checker, term);
    if (type->kind == TYPE_MAP && given->kind == TYPE_LIST)
        return "A map gives each key a value, as in `[infantry: 6, tank: 3]`. An empty one is "
               "`[:]`.";
    if (term->kind == TERM_TEXT) return "Leave out the quotes.";
    if (is_numeric(type) && given == checker->model.army)
        return text_format(checker->arena, "Did you mean `%s.troops`?", text);
    if (given == checker->model.hero && type == checker->model.army)
        return text_format(checker->arena, "For the hero's army, write `%s.army`.", text);
    if (given == checker->model.army && type == checker->model.hero)
        return "Name one of its heroes, declared as in `hero mei { army: sect }`.";
    if (type->kind == TYPE_LIST && fits_type(given, type->item))
        return text_format(checker->arena, "For a list of one, write `[%s]`.", text);
    if (type->kind != TYPE_ENUM) return "";
    Strings names = {0};
    for (int i = 0; i < type->members.count && i < 12; i++)
        PUSH(checker->arena, names, type->members.items[i]->name);
    return text_format(checker->arena, "It can be %s.", text_list(checker->arena, &names, " or "));
}

// For a fraction that was probably not meant as one, or NULL.
static const char *advice_on_fraction(const char *text) {
    if (text_ends(text, "%"))
        return "For a share, say what it is of, as in `ceil(legion.troops * 10%)`. For so many "
               "points, leave out the `%`.";
    const char *point = strchr(text, '.');
    bool has_three_places = point && strlen(point + 1) == 3;
    return has_three_places ? "For thousands, write `_` in place of the point, as in `1_000`."
                            : NULL;
}

static Term *mismatch(Checker *checker, const Term *term, const Type *type) {
    const char *text = span_excerpt(checker->arena, term->span);
    if (term->kind == TERM_NUMBER && type->kind == TYPE_INT) {
        const char *fix = advice_on_fraction(text);
        if (fix)
            return refuse(checker, term->span,
                          "`%s` is a fraction, but a whole number is needed here\n%s", text, fix);
    }
    if (term->type->kind == TYPE_NUMBER && type->kind == TYPE_INT) {
        return refuse(checker, term->span,
                      "`%s` can be a fraction, but a whole number is needed here\n"
                      "Say how to round it: `ceil(%s)` goes up, `floor(...)` down, and "
                      "`round(...)` to the nearest.",
                      text, text);
    }
    return refuse(checker, term->span, "`%s` is %s, but %s is needed here\n%s", text,
                  describe_type(checker, term->type), describe_type(checker, type),
                  advice_on_mismatch(checker, term, type, text));
}

// Of the types that fit one another, an Int and a Number differ in how they are stored. So do a map
// of nothing but `none` and one of records, since a map's buffer says what kinds it holds.
static bool needs_conversion(const Type *from, const Type *to) {
    if (from->kind == TYPE_LIST && to->kind == TYPE_LIST)
        return needs_conversion(from->item, to->item);
    if (from->kind == TYPE_MAP && from->item->kind != TYPE_NEVER)
        return kind_of_map(from) != kind_of_map(to) || needs_conversion(from->item, to->item);
    return from->kind == TYPE_INT && to->kind == TYPE_NUMBER;
}

static Term *convert(Checker *checker, Term *term, Type *type) {
    bool is_constant = term->kind == TERM_CONSTANT;
    if (!needs_conversion(term->type, type)) {
        // A block of one term only gives it the new type.
        return is_constant ? constant(checker, type, term->value)
                           : term_new(checker, TERM_BLOCK, type, PARTS(term));
    }
    if (type->kind == TYPE_LIST) return map_list(checker, term, coerce, type->item);
    if (type->kind == TYPE_MAP) return convert_map(checker, term, type);
    if (is_constant) return fraction_term(checker, fraction_whole(term->value));
    return operation(checker, OP_TO_NUMBER, type, term, NULL);
}

Term *coerce(Checker *checker, Term *term, Type *type) {
    if (term->type == type || fits_anything(term->type)) return term;
    if (type->kind == TYPE_ERROR) return error_term(checker);
    if (!fits_type(term->type, type)) return mismatch(checker, term, type);
    Term *result = convert(checker, term, type);
    result->span = term->span;
    return result;
}

Type *storable_type(Checker *checker, Term *term, const char *example) {
    const Type *inner = term->type;
    while (is_collection(inner))
        inner = inner->item;
    if (inner->kind != TYPE_NONE && inner->kind != TYPE_NEVER) return term->type;
    const char *text = span_excerpt(checker->arena, term->span);
    const char *type = term->type->kind == TYPE_LIST ? "[Army]" : "Army";
    if (term->type->kind == TYPE_MAP) type = "[Text: Int]";
    refuse(checker, term->span,
           "`%s` does not show what this will hold\nSay so with a type, as in `%s%s = %s`.", text,
           example, type, text);
    return BASIC(checker, ERROR);
}

// An enum's member is its position, so its text is an item of a list, which is made once.
Term *member_text(Checker *checker, Term *member, bool labels) {
    Type *type = member->type;
    Function **names = labels ? &type->labels : &type->identifiers;
    if (!*names) {
        Terms texts = {0};
        EACH (each, type->members)
            add_step(checker, &texts,
                     text_term(checker, labels ? symbol_label(*each) : (*each)->name));
        *names = function_new(checker, type->name, NULL, NULL);
        (*names)->result = list_of(checker, BASIC(checker, TEXT));
        (*names)->body = term_new(checker, TERM_LIST, (*names)->result, texts.count, texts.items);
        (*names)->progress = CHECKED;
    }
    return item_at(checker, call_function(checker, *names, PARTS()), member);
}

Term *item_text(Checker *checker, Term *item, Type *text) {
    (void)text;
    if (!is_collection(item->type)) return as_text(checker, item);
    return joined(checker,
                  PARTS(text_term(checker, "["), as_text(checker, item), text_term(checker, "]")));
}

static Term *name_or_none(Checker *checker, Term *term) {
    Terms steps = {0};
    term = keep(checker, &steps, term);
    Field *field = original_field(term->type, "name");
    bool named = field && field_type(checker, field)->kind == TYPE_TEXT;
    Term *name = named ? read_field(checker, term, field)
                       : text_term(checker, describe_type(checker, term->type));
    return sequence(checker, &steps,
                    choice(checker, compare(checker, OP_JUMP_EQUAL, term, integer(checker, 0)),
                           text_term(checker, "none"), name));
}

Term *as_text(Checker *checker, Term *term) {
    Type *text = BASIC(checker, TEXT);
    switch (term->type->kind) {
    case TYPE_INT: return builtin(checker, BUILTIN_int_text, text, PARTS(term));
    case TYPE_NUMBER: return builtin(checker, BUILTIN_number_text, text, PARTS(term));
    case TYPE_BOOL:
        return choice(checker, term, text_term(checker, "true"), text_term(checker, "false"));
    case TYPE_NONE:
        return term_new(checker, TERM_BLOCK, text, PARTS(term, text_term(checker, "none")));
    case TYPE_ENUM: return member_text(checker, term, true);
    case TYPE_LIST:
        return builtin(checker, BUILTIN_join_texts, text,
                       PARTS(map_list(checker, term, item_text, text), text_term(checker, ", ")));
    case TYPE_MAP: return map_text(checker, term);
    default: return is_nullable(term->type) ? name_or_none(checker, term) : term;
    }
}
