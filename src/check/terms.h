// Small builders for terms. The rest of the checker says what a construct means by putting these
// together.
#pragma once

#include "check/checker.h"

// Notes an error, whose second line is its fix, and gives a term that stands in for the faulty one.
PRINTF(3) Term *refuse(Checker *checker, Span span, const char *format, ...);
Term *error_term(Checker *checker);
static inline bool is_error(const Term *term) { return term->type->kind == TYPE_ERROR; }
const char *excerpt(Checker *checker, const Node *node);
Term *term_new(Checker *checker, TermKind kind, Type *type, int count, Term *const *parts);
Term *constant(Checker *checker, Type *type, int64_t value);
Term *integer(Checker *checker, int64_t value);
Term *truth(Checker *checker, bool value);
Term *fraction_term(Checker *checker, Fraction value);
Term *text_term(Checker *checker, const char *text);
Term *known(Checker *checker, const bool *flag);
Term *for_purpose(Checker *checker, PurposeFlag purpose);
Term *nothing(Checker *checker);
Term *operation(Checker *checker, Opcode op, Type *type, Term *a, Term *b);
Term *builtin(Checker *checker, BuiltinId id, Type *type, int count, Term *const *arguments);
Term *compare(Checker *checker, Opcode jump, Term *a, Term *b);
Term *choice(Checker *checker, Term *condition, Term *then, Term *otherwise);
Term *when(Checker *checker, Term *condition, Term *then);
Term *negation(Checker *checker, Term *condition);
Term *both(Checker *checker, Term *a, Term *b);
Term *failure(Checker *checker, Term *message);
Term *joined(Checker *checker, int count, Term *const *texts);
Term *request(Checker *checker, Request kind, Type *type, int count, Term *const *operands);
Term *narration(Checker *checker, FrayEventKind kind, Term *text, const char *source);
Term *borrowed(Checker *checker, Term *term);
Term *item_at(Checker *checker, Term *list, Term *index);
Term *count_of(Checker *checker, Term *list);
Local *local_new(Checker *checker, const char *name, Type *type);
Term *read_local(Checker *checker, Local *local);
Term *local_term(Checker *checker, TermKind kind, Local *local, int count, Term *const *parts);
// The step that adds 1 to a count of turns round a loop.
Term *count_up(Checker *checker, Local *counter);
void add_step(Checker *checker, Terms *steps, Term *step);
// Works the value out now, as a step, and gives a term that reads it.
Term *keep(Checker *checker, Terms *steps, Term *value);
// The steps, then `last`, which gives the value.
Term *sequence(Checker *checker, Terms *steps, Term *last);
// A list that starts empty, and the step that adds to it.
Local *list_local(Checker *checker, Terms *steps, Type *item);
Term *append_to(Checker *checker, Local *list, Term *item);
Term *map_list(Checker *checker, Term *list, Term *(*convert)(Checker *, Term *, Type *),
               Type *item);
