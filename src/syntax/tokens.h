// What the lexer, the layout pass and the parser share. A file is lexed whole, so the later two can
// look ahead freely.
#pragma once

#include "syntax/parse.h"

typedef struct {
    int kind; // A TOKEN_ constant from the parser, or a punctuation mark's own character.
    int start, end;
    int partner; // For a bracket, the position of the other one.
    Node *node;
} Token;

typedef struct {
    Arena *arena, *scratch;
    Source *source;
    Problems *problems;
    Map *doubtful;
    int start, end; // Of the part of the source to read.
    bool defers;
    VEC(Token) tokens;
    int next;
    bool hopeless; // Parsing would only add confusion to the errors so far.
    Node *tree;
} Syntax;

static inline Span token_span(const Syntax *syntax, const Token *token) {
    return (Span){syntax->source, token->start, token->end};
}
Node *token_name(Syntax *syntax, const Token *token);

void lex(Syntax *syntax);
// The grammar numbers them together.
#define IS_RESERVED_WORD(kind) ((kind) >= TOKEN_AND && (kind) <= TOKEN_WHILE)

// Pairs brackets, drops the newlines that end nothing, and settles which words are keywords where
// they stand.
void lay_out(Syntax *syntax);

// Explains the token that the parser has just refused, given the kinds that it would have taken,
// and skips to the end of that statement.
void explain_syntax_error(Syntax *syntax, const Ints *expected);
