#include "check/terms.h"

#include "check/types.h"

Term *refuse(Checker *checker, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    problem_vformat(checker->problems, span, format, arguments);
    va_end(arguments);
    return error_term(checker);
}

Term *error_term(Checker *checker) {
    if (checker->scope) checker->scope->broken = true;
    return constant(checker, BASIC(checker, ERROR), 0);
}

const char *excerpt(Checker *checker, const Node *node) {
    return span_excerpt(checker->arena, node->span);
}

Term *term_new(Checker *checker, TermKind kind, Type *type, int count, Term *const *parts) {
    Term *term = NEW(checker->arena, Term);
    *term = (Term){.kind = kind, .count = count, .type = type, .span = checker->here};
    if (count > 0) term->parts = arena_copy(checker->arena, parts, sizeof(Term *) * (size_t)count);
    return term;
}

Term *constant(Checker *checker, Type *type, int64_t value) {
    Term *term = term_new(checker, TERM_CONSTANT, type, 0, NULL);
    term->value = value;
    return term;
}

Term *integer(Checker *checker, int64_t value) {
    return constant(checker, BASIC(checker, INT), value);
}
Term *truth(Checker *checker, bool value) { return constant(checker, BASIC(checker, BOOL), value); }
Term *nothing(Checker *checker) { return constant(checker, BASIC(checker, NOTHING), 0); }

Term *fraction_term(Checker *checker, Fraction value) {
    Term *term = term_new(checker, TERM_NUMBER, BASIC(checker, NUMBER), 0, NULL);
    term->number = arena_copy(checker->arena, &value, sizeof value);
    return term;
}

Term *text_term(Checker *checker, const char *text) {
    Term *term = term_new(checker, TERM_TEXT, BASIC(checker, TEXT), 0, NULL);
    term->text = text;
    return term;
}

Term *known(Checker *checker, const bool *flag) {
    Term *term = term_new(checker, TERM_KNOWN, BASIC(checker, BOOL), 0, NULL);
    term->flag = flag;
    return term;
}

Term *for_purpose(Checker *checker, PurposeFlag purpose) {
    Term *term = term_new(checker, TERM_PURPOSE, BASIC(checker, BOOL), 0, NULL);
    term->purpose = purpose;
    return term;
}

Term *operation(Checker *checker, Opcode op, Type *type, Term *a, Term *b) {
    assert(opcode_has(op, OP_IS_PURE));
    Term *term = term_new(checker, TERM_OPERATION, type, b ? 2 : 1, (Term *[]){a, b});
    term->opcode = op;
    return term;
}

Term *builtin(Checker *checker, BuiltinId id, Type *type, int count, Term *const *arguments) {
    Term *term = term_new(checker, TERM_BUILTIN, type, count, arguments);
    term->builtin = id;
    // One that makes a list of its own may build it from its arguments' items.
    if (builtins[id].flags & BUILTIN_FRESH) return term;
    for (int i = 0; i < count; i++)
        term->parts[i] = borrowed(checker, term->parts[i]);
    return term;
}

Term *compare(Checker *checker, Opcode branch, Term *a, Term *b) {
    assert(opcode_has(branch, OP_BRANCHES));
    Term *term = term_new(checker, TERM_COMPARE, BASIC(checker, BOOL), PARTS(a, b));
    term->opcode = branch;
    return term;
}

Term *choice(Checker *checker, Term *condition, Term *then, Term *otherwise) {
    Type *type = then->type->kind == TYPE_NEVER ? otherwise->type : then->type;
    return term_new(checker, TERM_IF, type, PARTS(condition, then, otherwise));
}

Term *when(Checker *checker, Term *condition, Term *then) {
    return term_new(checker, TERM_IF, BASIC(checker, NOTHING),
                    PARTS(condition, then, nothing(checker)));
}

Term *negation(Checker *checker, Term *condition) {
    return choice(checker, condition, truth(checker, false), truth(checker, true));
}
Term *both(Checker *checker, Term *a, Term *b) {
    return choice(checker, a, b, truth(checker, false));
}
Term *failure(Checker *checker, Term *message) {
    return term_new(checker, TERM_FAIL, BASIC(checker, NEVER), PARTS(message));
}

Term *joined(Checker *checker, int count, Term *const *texts) {
    if (count <= 1) return count ? texts[0] : text_term(checker, "");
    // Appending is quickest from the left, but a long run is halved so that the term stays shallow.
    int left = count > 32 ? count / 2 : count - 1;
    return builtin(
        checker, BUILTIN_join, BASIC(checker, TEXT),
        PARTS(joined(checker, left, texts), joined(checker, count - left, texts + left)));
}

Term *request(Checker *checker, Request kind, Type *type, int count, Term *const *operands) {
    Term *term = term_new(checker, TERM_REQUEST, type, count, operands);
    term->request = kind;
    return term;
}

Term *narration(Checker *checker, FrayEventKind kind, Term *text, const char *source) {
    return request(checker, REQUEST_EVENT, BASIC(checker, NOTHING),
                   PARTS(integer(checker, kind), text, text_term(checker, ""),
                         text_term(checker, source), text_term(checker, "")));
}

Term *borrowed(Checker *checker, Term *term) {
    if (!is_collection(term->type)) return term;
    bool place = term->kind == TERM_LOCAL || term->kind == TERM_VARIABLE ||
                 term->kind == TERM_FIELD || term->kind == TERM_OPERATION ||
                 term->kind == TERM_BUILTIN;
    if (!place) return term;
    Term *copy = arena_copy(checker->arena, term, sizeof *term);
    copy->borrowed = true;
    return copy;
}

Term *item_at(Checker *checker, Term *list, Term *index) {
    return operation(checker, OP_ITEM, list->type->item, borrowed(checker, list), index);
}
Term *count_of(Checker *checker, Term *list) {
    return operation(checker, OP_COUNT, BASIC(checker, INT), borrowed(checker, list), NULL);
}

Local *local_new(Checker *checker, const char *name, Type *type) {
    Local *local = NEW(checker->arena, Local);
    *local = (Local){.name = name, .type = type, .number = checker->scope->function->local_count++};
    return local;
}

Term *read_local(Checker *checker, Local *local) {
    Term *term = term_new(checker, TERM_LOCAL, local->type, 0, NULL);
    term->local = local;
    return term;
}

Term *local_term(Checker *checker, TermKind kind, Local *local, int count, Term *const *parts) {
    Term *term = term_new(checker, kind, BASIC(checker, NOTHING), count, parts);
    term->local = local;
    local->assigned |= kind == TERM_SET_LOCAL;
    return term;
}

Term *count_up(Checker *checker, Local *counter) {
    // With no place in the script it is Fray's own sum, which is dropped if nothing reads it.
    Span here = checker->here;
    checker->here = (Span){0};
    Term *next = operation(checker, OP_ADD, counter->type, read_local(checker, counter),
                           integer(checker, 1));
    Term *step = local_term(checker, TERM_SET_LOCAL, counter, PARTS(next));
    checker->here = here;
    return step;
}

void add_step(Checker *checker, Terms *steps, Term *step) { PUSH(checker->arena, *steps, step); }

Term *keep(Checker *checker, Terms *steps, Term *value) {
    if (is_constant_term(value)) return value;
    Local *local = local_new(checker, "", value->type);
    add_step(checker, steps, local_term(checker, TERM_LET, local, PARTS(value)));
    Term *read = read_local(checker, local);
    read->span = value->span;
    return read;
}

Term *sequence(Checker *checker, Terms *steps, Term *last) {
    if (steps->count == 0) return last;
    add_step(checker, steps, last);
    Term *block = term_new(checker, TERM_BLOCK, last->type, 0, NULL);
    block->parts = steps->items;
    block->count = steps->count;
    return block;
}

Local *list_local(Checker *checker, Terms *steps, Type *item) {
    Local *list = local_new(checker, "", list_of(checker, item));
    add_step(checker, steps,
             local_term(checker, TERM_LET, list, PARTS(constant(checker, list->type, 0))));
    return list;
}

Term *append_to(Checker *checker, Local *list, Term *item) {
    Term *longer = operation(checker, OP_APPEND, list->type,
                             borrowed(checker, read_local(checker, list)), item);
    return local_term(checker, TERM_SET_LOCAL, list, PARTS(longer));
}

Term *map_list(Checker *checker, Term *list, Term *(*convert)(Checker *, Term *, Type *),
               Type *item) {
    Terms steps = {0};
    Local *result = list_local(checker, &steps, item);
    Local *each = local_new(checker, "", list->type->item);
    Term *body = append_to(checker, result, convert(checker, read_local(checker, each), item));
    add_step(checker, &steps, local_term(checker, TERM_FOR_EACH, each, PARTS(list, body)));
    return sequence(checker, &steps, borrowed(checker, read_local(checker, result)));
}
