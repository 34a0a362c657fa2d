// Fray's tokens. Every slip that can be seen in a single token is explained here, and lexing then goes on with what
// was probably meant. Each block marked `re2c` is a set of patterns, of which the longest to match at `at` is taken.
#include "base/limits.h"
#include "parser.h"
#include "rules/dice.h"

/*!include:re2c "unicode_categories.re" */
/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = at;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    name_start = L | "_";
    name_part = name_start | M | Nd;
    digits = [0-9]+ ("_" [0-9]+)*;
    space = [ \t\u00A0\u2000-\u200B\u202F\u3000\uFEFF];
    newline = "\r\n" | [\r\n];
    keep = ('kh' | 'kl' | 'dh' | 'dl') digits?;
    reroll = ('r' | 'ro') "<"? digits;
*/

typedef const unsigned char *Cursor;

// What the lexer is inside. The two kinds of quotes stand for the `{ }` of a value within such a text.
typedef enum { IN_BRACKETS, IN_DIE_SIDES, IN_STRAIGHT_QUOTES, IN_CURLY_QUOTES, IN_BRACES } Nesting;

typedef struct {
    Syntax *syntax;
    Cursor text;          // The whole source.
    Cursor start, at;     // The token in hand runs from one to the other.
    Ints nesting;
    int open_texts;       // How many texts have a `{` still open.
    Buffer documentation; // The `##` lines above this one.
} Lexer;

// ---- Words ----

static int word_kind(Cursor word, Cursor end) {
    Cursor at = word, marker;
    int kind;
    do {
        /*!re2c
            "and"       { kind = TOKEN_AND; break; }
            "as"        { kind = TOKEN_AS; break; }
            "attacks"   { kind = TOKEN_ATTACKS; break; }
            "automatic" { kind = TOKEN_AUTOMATIC; break; }
            "break"     { kind = TOKEN_BREAK; break; }
            "by"        { kind = TOKEN_BY; break; }
            "continue"  { kind = TOKEN_CONTINUE; break; }
            "does"      { kind = TOKEN_DOES; break; }
            "drops"     { kind = TOKEN_DROPS; break; }
            "else"      { kind = TOKEN_ELSE; break; }
            "expect"    { kind = TOKEN_EXPECT; break; }
            "false"     { kind = TOKEN_FALSE; break; }
            "for"       { kind = TOKEN_FOR; break; }
            "forever"   { kind = TOKEN_FOREVER; break; }
            "has"       { kind = TOKEN_HAS; break; }
            "if"        { kind = TOKEN_IF; break; }
            "in"        { kind = TOKEN_IN; break; }
            "let"       { kind = TOKEN_LET; break; }
            "like"      { kind = TOKEN_LIKE; break; }
            "mod"       { kind = TOKEN_MOD; break; }
            "new"       { kind = TOKEN_NEW; break; }
            "none"      { kind = TOKEN_NONE; break; }
            "not"       { kind = TOKEN_NOT; break; }
            "or"        { kind = TOKEN_OR; break; }
            "override"  { kind = TOKEN_OVERRIDE; break; }
            "phases"    { kind = TOKEN_PHASES; break; }
            "return"    { kind = TOKEN_RETURN; break; }
            "say"       { kind = TOKEN_SAY; break; }
            "then"      { kind = TOKEN_THEN; break; }
            "true"      { kind = TOKEN_TRUE; break; }
            "use"       { kind = TOKEN_USE; break; }
            "uses"      { kind = TOKEN_USES; break; }
            "wait"      { kind = TOKEN_WAIT; break; }
            "when"      { kind = TOKEN_WHEN; break; }
            "while"     { kind = TOKEN_WHILE; break; }
            *           { return TOKEN_NAME; }
        */
    } while (false);
    return at == end ? kind : TOKEN_NAME;
}

// Moves past letters, digits and underscores. Unicode's classes make a large automaton, so only this one has them.
static Cursor skip_name(Cursor at) {
    // Most names are plain ASCII, which is quicker to pass over by hand.
    while ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || *at == '_') at++;
    for (Cursor marker;;) {
        Cursor start = at;
        /*!re2c
            name_part { continue; }
            *         { return start; }
        */
    }
}

bool is_name_character(const char *character) { return skip_name((Cursor)character) != (Cursor)character; }

static Span span_between(const Lexer *lexer, Cursor start, Cursor end) {
    return (Span){lexer->syntax->source, (int)(start - lexer->text), (int)(end - lexer->text)};
}

static Span here(const Lexer *lexer) { return span_between(lexer, lexer->start, lexer->at); }

static void add(Lexer *lexer, int kind, Node *node) {
    PUSH(lexer->syntax->scratch, lexer->syntax->tokens, {kind, here(lexer).start, here(lexer).end, 0, node});
}

static void slip(Lexer *lexer, const char *message, const char *fix) {
    problem_at(lexer->syntax->problems, here(lexer), "%s\n%s", message, fix);
}

static void mistaken_for(Lexer *lexer, int kind, const char *meant) {
    Arena *arena = lexer->syntax->arena;
    const char *message = text_format(arena, "Fray has no `%s`", span_text(arena, here(lexer)));
    slip(lexer, message, text_format(arena, "Write `%s`.", meant));
    add(lexer, kind, NULL);
}

static void add_word(Lexer *lexer) {
    Syntax *syntax = lexer->syntax;
    lexer->at = skip_name(lexer->start);
    add(lexer, word_kind(lexer->start, lexer->at), NULL);
    Token *token = &LAST(syntax->tokens);
    if (token->kind != TOKEN_NAME) return;
    token->node = token_name(syntax, token);
    // Every name on a line carries its documentation, and the declaration takes it from its own.
    if (lexer->documentation.count) token->node->documentation = lexer->documentation.items;
}

// ---- Numbers ----

static Node *number_between(Lexer *lexer, Cursor start, Cursor end) {
    Node number = {NODE_INT, .span = span_between(lexer, start, end)};
    bool is_percentage = end[-1] == '%';
    if (is_percentage || memchr(start, '.', (size_t)(end - start))) number.kind = NODE_NUMBER;
    bool fits = fraction_parse((const char *)start, (int)(end - start), &number.number);
    if (fits && is_percentage) fits = fraction_divide(number.number, fraction_whole(100), &number.number);
    if (!fits) {
        slip(lexer, "this number has too many digits (overflow)", "Numbers run to 9_223_372_036_854_775_807.");
        number.number = fraction_whole(1);
    }
    return node_new(lexer->syntax->arena, number);
}

static bool thousands_follow(Cursor at) {
    const char *text = (const char *)at;
    return text[0] == ',' && is_digit(text[1]) && is_digit(text[2]) && is_digit(text[3]) && !is_digit(text[4]);
}

// Takes in the groups that follow a number, as in 18,000.
static void refuse_thousands(Lexer *lexer) {
    if (!is_digit((char)lexer->at[-1]) || !thousands_follow(lexer->at)) return;
    while (thousands_follow(lexer->at)) lexer->at += 4;
    Arena *arena = lexer->syntax->arena;
    const char *written = span_text(arena, here(lexer));
    Buffer joined = {.arena = arena};
    Buffer apart = {.arena = arena};
    for (const char *c = written; *c; c++) {
        buffer_bytes(&joined, *c == ',' ? "_" : c, 1);
        buffer_bytes(&apart, c, 1);
        if (*c == ',') buffer_add(&apart, " ");
    }
    slip(lexer, text_format(arena, "`%s` could be one number or more than one", written),
         text_format(arena, "Write `%s` for one number, or put a space after the comma: `%s`.", joined.items,
                     apart.items));
}

static void add_number(Lexer *lexer) {
    Node *number = number_between(lexer, lexer->start, lexer->at);
    refuse_thousands(lexer);
    add(lexer, TOKEN_NUMBER, number);
}

// ---- Dice ----

static Cursor skip_digits(Cursor at) {
    while (is_digit((char)*at) || (*at == '_' && is_digit((char)at[1]))) at++;
    return at;
}

static char lower_case(unsigned char letter) { return (char)(letter | 0x20); }

// For `kh`, `kl`, `dh` or `dl`.
static DiceKind kind_of_keep(Cursor letters) {
    bool is_highest = lower_case(letters[1]) == 'h';
    if (lower_case(letters[0]) == 'k') return is_highest ? DICE_KEEP_HIGHEST : DICE_KEEP_LOWEST;
    return is_highest ? DICE_DROP_HIGHEST : DICE_DROP_LOWEST;
}

// `r1` rerolls a 1 for as long as it comes up, and `ro1` once. As on Roll20, `r<2` is for 2 or less.
static void read_reroll(Lexer *lexer, Node *dice, Cursor end) {
    Problems *problems = lexer->syntax->problems;
    Span place = span_between(lexer, lexer->at, end);
    bool is_once = lower_case(lexer->at[1]) == 'o';
    Cursor figure = lexer->at + (is_once ? 2 : 1);
    bool takes_lower_faces = *figure == '<';
    if (takes_lower_faces) figure++;
    int64_t highest = number_between(lexer, figure, end)->number.numerator;
    if (highest < 1 || highest > MAX_REROLLED_FACE) {
        problem_at(problems, place, "only the faces from 1 to the limit of %d can be rerolled\n"
                   "For any other, roll again in a `while` or an `if`.", MAX_REROLLED_FACE);
        return;
    }
    Dice so_far = {.style = dice->dice_style};
    bool was_once = so_far.style & DICE_REROLLS_ONCE;
    if (dice_reroll(so_far) && is_once != was_once)
        problem_at(problems, place, "one roll cannot have both `r` and `ro`\nWrite every reroll in the same way.");
    if (is_once) dice->dice_style |= DICE_REROLLS_ONCE;
    for (int64_t face = takes_lower_faces ? 1 : highest; face <= highest; face++)
        dice->dice_style |= dice_reroll_style(face);
}

// Whether the word goes on as no roll could, like `d6r1_table`.
static bool is_part_of_name(Cursor at) {
    for (Cursor marker;;) {
        Cursor start = at;
        /*!re2c
            keep | reroll { continue; }
            *             { return is_name_character((const char *)start); }
        */
    }
}

// Reads `!`, `kh3` and the like onto a roll. It stops before anything that is not such an ending.
static void read_dice_suffix(Lexer *lexer, Node *dice) {
    for (Cursor at = lexer->at, marker;; lexer->at = at) {
        /*!re2c
            "!=" [^=] { return; }
            "!"       { dice->dice_style |= DICE_EXPLODING; continue; }
            reroll    {
                if (is_part_of_name(at)) return;
                read_reroll(lexer, dice, at);
                continue;
            }
            keep      {
                bool is_second_keep = dice->dice_style & DICE_KIND_MASK;
                if (is_second_keep || is_part_of_name(at)) return;
                dice->dice_style |= kind_of_keep(lexer->at);
                Cursor figure = lexer->at + 2;
                if (at > figure) dice->condition = number_between(lexer, figure, at);
                continue;
            }
            * { return; }
        */
    }
}

// They are a figure, `%` or `F`.
static void read_sides(Lexer *lexer, Node *dice, Cursor sides) {
    if (is_digit((char)*sides)) {
        dice->value = number_between(lexer, sides, lexer->at);
        return;
    }
    bool is_fudge = *sides != '%';
    if (is_fudge) dice->dice_style |= DICE_FUDGE;
    Node count = {NODE_INT, .span = here(lexer), .number = fraction_whole(is_fudge ? 3 : 100)};
    dice->value = node_new(lexer->syntax->arena, count);
}

// In `(n)d6`, the count is the bracket that the `d` touches.
static bool follows_count(const Lexer *lexer) {
    const Syntax *syntax = lexer->syntax;
    if (syntax->tokens.count == 0) return false;
    return LAST(syntax->tokens).kind == ')' && LAST(syntax->tokens).end == here(lexer).start;
}

// The cursor is past the sides, or past the `(` that opens them.
static void add_dice(Lexer *lexer) {
    Syntax *syntax = lexer->syntax;
    Cursor letter = skip_digits(lexer->start);
    Cursor sides = letter + 1;
    Node *dice = node_new(syntax->arena, (Node){.kind = NODE_DICE});
    if (letter > lexer->start) dice->subject = number_between(lexer, lexer->start, letter);
    bool is_counted = !dice->subject && follows_count(lexer);
    if (*sides == '(') {
        PUSH(syntax->scratch, lexer->nesting, IN_DIE_SIDES);
        dice->span = here(lexer);
        add(lexer, is_counted ? TOKEN_COUNTED_DICE_OPEN : TOKEN_DICE_OPEN, dice);
        return;
    }
    read_sides(lexer, dice, sides);
    read_dice_suffix(lexer, dice);
    // A name such as `d6_table` only starts like a roll.
    if (!dice->subject && is_name_character((const char *)lexer->at)) {
        add_word(lexer);
        return;
    }
    refuse_thousands(lexer);
    dice->span = here(lexer);
    add(lexer, is_counted ? TOKEN_COUNTED_DICE : TOKEN_DICE, dice);
}

bool is_plain_name(const char *text) {
    Cursor at = (Cursor)text, marker;
    if (!*text || is_digit(*text) || *skip_name(at)) return false;
    /*!re2c
        'd' (digits | 'f') reroll* keep? reroll* "\x00" { return false; }
        * { return word_kind((Cursor)text, (Cursor)text + strlen(text)) == TOKEN_NAME; }
    */
}

// ---- Brackets and texts ----

// Closes the innermost nesting, if it is of this kind.
static bool leave(Lexer *lexer, Nesting nesting) {
    bool inside = lexer->nesting.count > 0 && LAST(lexer->nesting) == (int)nesting;
    if (inside) lexer->nesting.count--;
    return inside;
}

static void close_bracket(Lexer *lexer) {
    if (!leave(lexer, IN_DIE_SIDES)) {
        leave(lexer, IN_BRACKETS);
        add(lexer, ')', NULL);
        return;
    }
    Node *suffix = node_new(lexer->syntax->arena, (Node){.kind = NODE_DICE});
    read_dice_suffix(lexer, suffix);
    add(lexer, TOKEN_DICE_CLOSE, suffix);
}

// After a text that is not closed, nothing can be parsed. Lexing goes on, for the slips that it can find.
static void abandon_nesting(Lexer *lexer) {
    lexer->syntax->hopeless = true;
    lexer->nesting.count = 0;
    lexer->open_texts = 0;
}

// A text with values in it comes as a start, any number of middles and an end, with the values' tokens between.
static int text_token(bool is_first, bool is_last) {
    if (is_first) return is_last ? TOKEN_TEXT : TOKEN_TEXT_START;
    return is_last ? TOKEN_TEXT_END : TOKEN_TEXT_MIDDLE;
}

// Reads up to the closing quote or the next `{`, from just after the opening quote or a `}`.
static void add_text(Lexer *lexer, Nesting quotes, bool first) {
    Syntax *syntax = lexer->syntax;
    Buffer text = {.arena = syntax->arena};
    Cursor at = lexer->at, marker;
    bool closed = true;
    for (;;) {
        Cursor piece = at;
        /*!re2c
            "\\" ["\\{}]   { buffer_bytes(&text, (const char *)piece + 1, 1); continue; }
            "\\n"          { buffer_add(&text, "\n"); continue; }
            "\\"           {
                problem_at(syntax->problems, span_between(lexer, piece, at),
                           "a backslash here must be followed by `\"`, `\\`, `{` or `n`\n"
                           "Write `\\\\` for a backslash itself, and `/` between folders.");
                continue;
            }
            ["]            { break; }
            "{"            { closed = false; break; }
            [\u201C\u201D] {
                // Between straight quotes a curly one is text, unless nothing else would close them.
                if (quotes == IN_CURLY_QUOTES || at[strcspn((const char *)at, "\"\r\n")] != '"') break;
                buffer_bytes(&text, (const char *)piece, (int)(at - piece));
                continue;
            }
            [\x00\r\n]     {
                lexer->at = piece;
                abandon_nesting(lexer);
                slip(lexer, "this text has no closing quote",
                     "End it with `\"` on the same line. For a line break inside it, write `\\n`.");
                return;
            }
            *              { buffer_bytes(&text, (const char *)piece, 1); continue; }
        */
    }
    lexer->at = at;
    Node *node = node_new(syntax->arena, (Node){NODE_TEXT, .span = here(lexer), .name = buffer_text(&text)});
    add(lexer, text_token(first, closed), node);
    if (first) lexer->open_texts++;
    if (closed) lexer->open_texts--;
    if (!closed) PUSH(syntax->scratch, lexer->nesting, (int)quotes);
}

static void close_brace(Lexer *lexer) {
    if (leave(lexer, IN_STRAIGHT_QUOTES)) {
        add_text(lexer, IN_STRAIGHT_QUOTES, false);
    } else if (leave(lexer, IN_CURLY_QUOTES)) {
        add_text(lexer, IN_CURLY_QUOTES, false);
    } else {
        leave(lexer, IN_BRACES);
        add(lexer, '}', NULL);
    }
}

static void open_nesting(Lexer *lexer, Nesting nesting) {
    PUSH(lexer->syntax->scratch, lexer->nesting, (int)nesting);
    add(lexer, *lexer->start, NULL);
}

static void open_text(Lexer *lexer, Nesting quotes) {
    const char *rest = (const char *)lexer->at;
    // In "lost {n", the second quote was meant to close the text, and not to start another.
    bool was_meant_to_close = lexer->open_texts > 0 && rest[strcspn(rest, "}\r\n")] != '}';
    if (was_meant_to_close)
        lexer->at += strcspn(rest, "\r\n");
    else
        add_text(lexer, quotes, true);
}

// ---- Lines ----

static void refuse_open_brace(Lexer *lexer) {
    const Token *opener = &LAST(lexer->syntax->tokens);
    while (opener->kind != TOKEN_TEXT_START && opener->kind != TOKEN_TEXT_MIDDLE) opener--;
    problem_at(lexer->syntax->problems, (Span){lexer->syntax->source, opener->end - 1, opener->end},
               "this `{` is not closed inside its text\nClose it with `}`, or write `\\{` for the brace itself.");
    abandon_nesting(lexer);
}

static void end_line(Lexer *lexer, int kind) {
    if (lexer->open_texts > 0) refuse_open_brace(lexer);
    add(lexer, kind, NULL);
    lexer->documentation = (Buffer){.arena = lexer->syntax->arena};
}

static void add_documentation(Lexer *lexer) {
    const Syntax *syntax = lexer->syntax;
    const char *line = (const char *)lexer->start + 2;
    if (*line == ' ') line++;
    int length = (int)strcspn(line, "\r\n");
    lexer->at = (Cursor)line + length;
    if (syntax->tokens.count > 0 && LAST(syntax->tokens).kind != TOKEN_NEWLINE) return;
    if (lexer->documentation.count) buffer_add(&lexer->documentation, "\n");
    buffer_bytes(&lexer->documentation, line, length);
    // The line's end is taken too, or it would clear the documentation.
    lexer->at = (Cursor)text_next_line((const char *)lexer->at);
}

static void add_single_quoted(Lexer *lexer) {
    slip(lexer, "text goes in double quotes", "Write it as \"this\".");
    add(lexer, TOKEN_TEXT, node_new(lexer->syntax->arena, (Node){NODE_TEXT, .span = here(lexer), .name = ""}));
}

static void add_stray(Lexer *lexer) {
    const char *after = (const char *)lexer->start;
    uint32_t character = text_next(&after);
    lexer->at = (Cursor)after;
    add(lexer, character == '%' ? '%' : TOKEN_STRAY, NULL);
}

// ---- Tokens ----

// In a standard module, whatever continues a declaration is indented or is its closing brace.
static const char *end_of_declaration(const char *start) {
    for (;;) {
        const char *end = start + strcspn(start, "\n");
        start = end + strspn(end, "\n");
        if (*start != ' ' && *start != '}') return end;
    }
}

// A script reaches only some of a standard module's rules, so each is put by unread until it is needed.
static bool defer_declaration(Lexer *lexer) {
    static const struct {
        const char *words;
        NodeKind kind;
        bool is_fixed, is_narration, is_order;
    } openings[] = {{"rule ", NODE_RULE},
                    {"fixed rule ", NODE_RULE, .is_fixed = true},
                    {"narration rule ", NODE_RULE, .is_narration = true},
                    {"order rule ", NODE_RULE, .is_order = true},
                    {"table ", NODE_TABLE},
                    {"action ", NODE_ACTION}};
    const char *start = (const char *)lexer->at;
    int found = 0;
    while (found < LENGTH(openings) && !text_starts(start, openings[found].words)) found++;
    if (found == LENGTH(openings)) return false;

    lexer->start = (Cursor)start + strlen(openings[found].words);
    add_word(lexer);
    lexer->at = (Cursor)end_of_declaration(start);
    Token *token = &LAST(lexer->syntax->tokens);
    token->kind = TOKEN_DEFERRED;
    token->node->kind = openings[found].kind;
    token->node->is_fixed = openings[found].is_fixed;
    token->node->is_narration = openings[found].is_narration;
    token->node->is_order = openings[found].is_order;
    token->node->span = span_between(lexer, (Cursor)start, lexer->at);
    token->node->deferred = true;
    return true;
}

// Reads one token, and is false at the end.
static bool next_token(Lexer *lexer) {
// Takes the match as the token in hand, and does something with it.
#define THEN(...) do { lexer->at = at; __VA_ARGS__; return true; } while (0)
    lexer->start = lexer->at;
    Cursor at = lexer->at, marker;
    if (at - lexer->text >= lexer->syntax->end) {
        end_line(lexer, TOKEN_YYEOF);
        return false;
    }
    bool starts_line = at == lexer->text || at[-1] == '\n';
    if (lexer->syntax->defers && starts_line && defer_declaration(lexer)) return true;
    /*!re2c
        space+ | "#" ([^#\x00\r\n] [^\x00\r\n]*)? { THEN(); }
        "##"                         { THEN(add_documentation(lexer)); }
        newline                      { THEN(end_line(lexer, TOKEN_NEWLINE)); }

        digits? 'd' (digits | 'f' | "%" | "(") { THEN(add_dice(lexer)); }
        (digits ("." digits)? | "." digits) "%"? { THEN(add_number(lexer)); }
        [a-zA-Z_]                    { THEN(add_word(lexer); refuse_thousands(lexer)); }
        ["]                          { THEN(open_text(lexer, IN_STRAIGHT_QUOTES)); }
        [\u201C\u201D\u201E]         { THEN(open_text(lexer, IN_CURLY_QUOTES)); }

        "("                          { THEN(open_nesting(lexer, IN_BRACKETS)); }
        "{"                          { THEN(open_nesting(lexer, IN_BRACES)); }
        ")"                          { THEN(close_bracket(lexer)); }
        "}"                          { THEN(close_brace(lexer)); }
        [[\],.:;=<>+*/^]             { THEN(add(lexer, *lexer->start, NULL)); }
        [-\u2212\u2013]              { THEN(add(lexer, '-', NULL)); }
        ".."                         { THEN(add(lexer, TOKEN_RANGE, NULL)); }
        "=="                         { THEN(add(lexer, TOKEN_EQUAL, NULL)); }
        "!="                         { THEN(add(lexer, TOKEN_UNEQUAL, NULL)); }
        "<="                         { THEN(add(lexer, TOKEN_AT_MOST, NULL)); }
        ">="                         { THEN(add(lexer, TOKEN_AT_LEAST, NULL)); }
        "//"                         { THEN(add(lexer, TOKEN_FLOOR_OVER, NULL)); }
        "+="                         { THEN(add(lexer, TOKEN_PLUS_ASSIGN, NULL)); }
        [-\u2212\u2013] "="          { THEN(add(lexer, TOKEN_MINUS_ASSIGN, NULL)); }
        "*="                         { THEN(add(lexer, TOKEN_TIMES_ASSIGN, NULL)); }
        [-\u2212\u2013] ">"          { THEN(add(lexer, TOKEN_ARROW, NULL)); }
        "=>"                         { THEN(add(lexer, TOKEN_WORKED_OUT, NULL)); }

        "**"                         { THEN(mistaken_for(lexer, '^', "^")); }
        "&&"                         { THEN(mistaken_for(lexer, TOKEN_AND, "and")); }
        "||"                         { THEN(mistaken_for(lexer, TOKEN_OR, "or")); }
        "!"                          { THEN(mistaken_for(lexer, TOKEN_NOT, "not")); }
        "<>" | "~=" | "\u2260"       { THEN(mistaken_for(lexer, TOKEN_UNEQUAL, "!=")); }
        "=<" | "\u2264"              { THEN(mistaken_for(lexer, TOKEN_AT_MOST, "<=")); }
        "\u2265"                     { THEN(mistaken_for(lexer, TOKEN_AT_LEAST, ">=")); }
        "\u00D7"                     { THEN(mistaken_for(lexer, '*', "*")); }
        "\u00F7"                     { THEN(mistaken_for(lexer, '/', "/")); }
        "..." | "\u2026"             { THEN(mistaken_for(lexer, TOKEN_RANGE, "..")); }
        ['\u2018] [^'\u2019"\x00\r\n]* ['\u2019] { THEN(add_single_quoted(lexer)); }
        * { THEN(is_name_character((const char *)lexer->start) ? add_word(lexer) : add_stray(lexer)); }
    */
#undef THEN
}

void lex(Syntax *syntax) {
    Cursor text = (Cursor)syntax->source->text;
    Lexer lexer = {.syntax = syntax, .text = text, .at = text + syntax->start, .documentation.arena = syntax->arena};
    while (next_token(&lexer) && !problems_full(syntax->problems)) {}
    syntax->hopeless |= problems_full(syntax->problems);
}
