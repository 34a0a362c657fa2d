#include "syntax/parse.h"

#include "base/limits.h"
#include "parser.h"

Node *token_name(Syntax *syntax, const Token *token) {
    Node name = {NODE_NAME, .span = token_span(syntax, token), .name_start = token->start,
                 .name_end = token->end};
    name.name = span_text(syntax->arena, name.span);
    return node_new(syntax->arena, name);
}

static bool is_text(Source *source, Problems *problems) {
    for (const char *at = source->text; at < source->text + source->length;) {
        int start = (int)(at - source->text);
        if (*at > 0 ? *at++ : *at && text_next(&at) != BAD_CHARACTER) continue;
        problem_at(problems, (Span){source, start, start + 1},
                   "this file is not UTF-8 text\n"
                   "Save it again as plain text, choosing UTF-8 as the encoding.");
        return false;
    }
    return true;
}

static Node *parse(Syntax syntax) {
    Arena scratch = {.memory = syntax.arena->memory};
    syntax.scratch = &scratch;
    lex(&syntax);
    if (!syntax.hopeless) lay_out(&syntax);
    if (!syntax.hopeless && fray_yyparse(&syntax) != 0) syntax.hopeless = true;
    arena_release(&scratch);
    return syntax.hopeless ? NULL : syntax.tree;
}

void parse_deferred(Arena *arena, Node *node, Problems *problems) {
    if (!node->deferred) return;
    Span span = node->span;
    Node *tree = parse((Syntax){arena, .source = span.source, .problems = problems,
                                .doubtful = &(Map){0}, .start = span.start, .end = span.end});
    node->deferred = false;
    if (!tree || nodes_broken(tree->items)) return;
    tree->items->documentation = node->documentation;
    tree->items->next = node->next;
    *node = *tree->items;
}

Node *parse_source(Arena *arena, Source *source, Problems *problems, Map *doubtful) {
    bool library = source->kind == SOURCE_LIBRARY;
    if (!library && !is_text(source, problems)) return NULL;
    Node *tree = parse((Syntax){arena, .source = source, .problems = problems, .doubtful = doubtful,
                                .end = source->length, .defers = library});
    const Node *deep = library || !tree ? NULL : node_below(tree, MAX_NESTING + 3);
    if (!deep) return tree;
    problem_at(problems, deep->span,
               "this is nested more deeply than the limit of %d levels\n"
               "Split it up, using `let`, a rule or a table.",
               MAX_NESTING);
    return NULL;
}
