// The pass between the lexer and the parser. Whatever depends on a token's surroundings is settled
// here.
#include "parser.h"

static int closer_of(int kind) {
    switch (kind) {
    case '(': return ')';
    case '[': return ']';
    case '{': return '}';
    case TOKEN_DICE_OPEN:
    case TOKEN_COUNTED_DICE_OPEN: return TOKEN_DICE_CLOSE;
    case TOKEN_TEXT_START: return TOKEN_TEXT_END;
    default: return 0;
    }
}

static bool is_closer(int kind) {
    return kind == ')' || kind == ']' || kind == '}' || kind == TOKEN_DICE_CLOSE ||
           kind == TOKEN_TEXT_END;
}

static int indentation(const Syntax *syntax, const Token *token) {
    const char *line = span_line(syntax->scratch, token_span(syntax, token));
    return (int)strspn(line, " \t");
}

static bool starts_line(const Syntax *syntax, int at) {
    return at == 0 || syntax->tokens.items[at - 1].kind == TOKEN_NEWLINE;
}

// With one `}` missing, every later brace pairs up wrongly. The one really left open is the first
// whose block is followed by a line that is indented no further than its own, and does not close
// it.
static int likeliest_unclosed(const Syntax *syntax, int outermost) {
    typedef struct {
        int at, indent;
    } Open;
    VEC(Open) open = {0};
    int line_indent = indentation(syntax, &syntax->tokens.items[outermost]);
    for (int at = outermost; at < syntax->tokens.count; at++) {
        const Token *token = &syntax->tokens.items[at];
        if (at > outermost && starts_line(syntax, at) && token->kind != TOKEN_NEWLINE) {
            line_indent = indentation(syntax, token);
            if (open.count && line_indent + (token->kind == '}') <= LAST(open).indent)
                return LAST(open).at;
        }
        if (token->kind == '{') PUSH(syntax->scratch, open, {at, line_indent});
        if (token->kind == '}' && open.count) open.count--;
    }
    return outermost;
}

static void report_unclosed(Syntax *syntax, int at) {
    if (syntax->tokens.items[at].kind == '{') at = likeliest_unclosed(syntax, at);
    const Token *token = &syntax->tokens.items[at];
    char opener = syntax->source->text[token->end - 1];
    problem_at(syntax->problems, (Span){syntax->source, token->end - 1, token->end},
               "this `%c` is never closed\nAdd the `%c` that goes with it.", opener,
               closer_of(opener));
}

static char opener_of(char closer) {
    if (closer == '}') return '{';
    return closer == ']' ? '[' : '(';
}

static bool brackets_balance(Syntax *syntax) {
    Ints open = {0};
    for (int at = 0; at < syntax->tokens.count; at++) {
        const Token *token = &syntax->tokens.items[at];
        if (closer_of(token->kind)) PUSH(syntax->scratch, open, at);
        if (!is_closer(token->kind)) continue;
        int inner = open.count ? syntax->tokens.items[LAST(open)].kind : 0;
        if (closer_of(inner) == token->kind) {
            open.count--;
            continue;
        }
        // A `)` or `]` in a block, or any closer in a text's braces, is more likely a stray one.
        bool is_in_block = inner == '{' && token->kind != TOKEN_TEXT_END;
        bool is_stray = !inner || inner == TOKEN_TEXT_START || is_in_block;
        if (!is_stray) {
            report_unclosed(syntax, LAST(open));
        } else {
            char closer = syntax->source->text[token->start];
            problem_at(syntax->problems, token_span(syntax, token),
                       "this `%c` closes nothing\n"
                       "Take it out, or add the `%c` that it was meant to close.",
                       closer, opener_of(closer));
        }
        return false;
    }
    if (open.count == 0) return true;
    bool is_brace = syntax->tokens.items[LAST(open)].kind == '{';
    report_unclosed(syntax, is_brace ? open.items[0] : LAST(open));
    return false;
}

// No statement ends with these, so after one the next line carries on.
static bool continues_line(int kind) {
    switch (kind) {
    case ',':
    case ':':
    case '=':
    case '.':
    case '+':
    case '-':
    case '*':
    case '/':
    case '^':
    case '<':
    case '>':
    case TOKEN_FLOOR_OVER:
    case TOKEN_MOD:
    case TOKEN_RANGE:
    case TOKEN_EQUAL:
    case TOKEN_UNEQUAL:
    case TOKEN_AT_MOST:
    case TOKEN_AT_LEAST:
    case TOKEN_AND:
    case TOKEN_OR:
    case TOKEN_NOT:
    case TOKEN_IN:
    case TOKEN_HAS:
    case TOKEN_GIVES:
    case TOKEN_THEN:
    case TOKEN_ELSE:
    case TOKEN_WHEN:
    case TOKEN_ARROW:
    case TOKEN_WORKED_OUT:
    case TOKEN_PLUS_ASSIGN:
    case TOKEN_MINUS_ASSIGN:
    case TOKEN_TIMES_ASSIGN:
    case TOKEN_NEWLINE: return true;
    default: return false;
    }
}

// No statement starts with these, so they must belong to the line before.
static bool resumes_line(const Token *token) {
    if (token->kind == TOKEN_ELSE) return token[1].kind != ':' && token[1].kind != ',';
    if (token->kind == TOKEN_WHEN || token->kind == TOKEN_THEN) return token[1].kind != ':';
    return token->kind == '{' || token->kind == TOKEN_AND || token->kind == TOKEN_OR;
}

// The soft keywords. Each is an ordinary name except at the start of a statement, so adding one
// breaks no script.
static int statement_keyword(const Token *token) {
    static const struct {
        const char *word;
        int kind;
    } keywords[] = {
        {"action", TOKEN_ACTION}, {"after", TOKEN_AFTER},         {"army", TOKEN_ARMY},
        {"battle", TOKEN_BATTLE}, {"before", TOKEN_BEFORE},       {"enum", TOKEN_ENUM},
        {"extend", TOKEN_EXTEND}, {"hero", TOKEN_ARMY},           {"modifier", TOKEN_MODIFIER},
        {"param", TOKEN_PARAM},   {"record", TOKEN_RECORD},       {"report", TOKEN_REPORT},
        {"rule", TOKEN_RULE},     {"table", TOKEN_TABLE},         {"tactic", TOKEN_TACTIC},
        {"test", TOKEN_TEST},     {"fixed", TOKEN_FIXED},         {"narration", TOKEN_NARRATION},
        {"order", TOKEN_ORDER},   {"meanwhile", TOKEN_MEANWHILE},
    };
    int next = token[1].kind;
    bool is_before_block = next == '{' || (next == TOKEN_NEWLINE && token[2].kind == '{');
    if (is_before_block && text_equal(token->node->name, "meanwhile")) return TOKEN_MEANWHILE;
    // Two operands never stand side by side, so here the word cannot be a name.
    if (next != TOKEN_NAME && next != TOKEN_TEXT && next != TOKEN_TEXT_START &&
        next != TOKEN_NUMBER && next != TOKEN_DICE)
        return TOKEN_NAME;
    for (int i = 0; i < LENGTH(keywords); i++) {
        if (text_equal(keywords[i].word, token->node->name)) return keywords[i].kind;
    }
    return TOKEN_NAME;
}

// An open bracket, or the file itself, which counts as a `{`.
typedef struct {
    int opener; // Its position among the tokens that are kept.
    int kind;
    bool members;      // These are an enum's braces.
    bool fields;       // They are those of a `record` or an `extend`.
    bool in_say;       // The statement began with `say`.
    bool only_subject; // The statement so far could be the army in `legion has ...`.
} Level;

// A field may be named like a reserved word, as after a dot nothing else could be meant.
static bool is_field_name(const Token *token, int before, const Level *level) {
    int kind = token->kind;
    if (!IS_RESERVED_WORD(kind)) return false;
    if (before == '.') return true;
    bool key =
        kind == TOKEN_ELSE || kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NONE;
    bool starts_item =
        level->kind == '{' && (before == '{' || before == ',' || before == TOKEN_NEWLINE);
    return !key && starts_item &&
           (token[1].kind == ':' || token[1].kind == '=' || token[1].kind == TOKEN_WORKED_OUT);
}

static bool is_stock_mark(const Token *token) {
    return token->kind == TOKEN_NAME && token[1].kind == TOKEN_NAME &&
           text_equal(token->node->name, "stock");
}

static bool qualifies_declaration(int kind) {
    return kind == TOKEN_OVERRIDE || kind == TOKEN_AUTOMATIC || kind == TOKEN_FIXED ||
           kind == TOKEN_NARRATION || kind == TOKEN_ORDER;
}

static bool ends_operand(int kind) {
    return kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_TEXT || kind == TOKEN_DICE ||
           kind == TOKEN_COUNTED_DICE || is_closer(kind);
}

// `to` is also a name, as in `road.to`. But a name never follows an operand.
static bool is_to_of_say(const Token *token, int before, const Level *level) {
    return level->in_say && token->kind == TOKEN_NAME && ends_operand(before) &&
           text_equal(token->node->name, "to");
}

static void classify(Syntax *syntax, Token *token, int before, Level *level) {
    bool starts = level->kind == '{' && (before == TOKEN_NEWLINE || before == ';' || before == '{');
    if (is_field_name(token, before, level)) {
        token->kind = TOKEN_NAME;
        token->node = token_name(syntax, token);
    }
    bool may_mark_field = level->fields && (starts || before == ',');
    if (may_mark_field && is_stock_mark(token)) token->kind = TOKEN_STOCK;
    bool may_declare = starts || qualifies_declaration(before);
    if (token->kind == TOKEN_NAME && may_declare && !level->members)
        token->kind = statement_keyword(token);
    if (starts) level->in_say = token->kind == TOKEN_SAY;
    if (is_to_of_say(token, before, level)) token->kind = TOKEN_TO;
    level->only_subject |= starts;
    if (token->kind == TOKEN_HAS && level->only_subject) token->kind = TOKEN_GIVES;
    level->only_subject &= token->kind == TOKEN_NAME || token->kind == '.' || token->kind == '(' ||
                           token->kind == '[' || token->kind == ')' || token->kind == ']';
}

// Drops the line ends that do not end a statement, pairs up the brackets, and settles what each
// word is.
void lay_out(Syntax *syntax) {
    if (!brackets_balance(syntax)) {
        syntax->hopeless = true;
        return;
    }
    Token *tokens = syntax->tokens.items;
    VEC(Level) levels = {0};
    PUSH(syntax->scratch, levels, {.kind = '{'});
    int kept = 0;
    for (int at = 0; at < syntax->tokens.count; at++) {
        int before = kept ? tokens[kept - 1].kind : TOKEN_NEWLINE;
        if (tokens[at].kind == TOKEN_NEWLINE) {
            int first = at;
            while (tokens[at + 1].kind == TOKEN_NEWLINE)
                at++;
            if (LAST(levels).kind == '{' && !continues_line(before) &&
                !resumes_line(&tokens[at + 1]))
                tokens[kept++] = tokens[first];
            continue;
        }
        Token *token = &tokens[at];
        if (is_closer(token->kind)) {
            token->partner = POP(levels).opener;
            tokens[token->partner].partner = kept;
        }
        classify(syntax, token, before, &LAST(levels));
        if (closer_of(token->kind)) {
            int declarer = kept >= 2 ? tokens[kept - 2].kind : 0;
            PUSH(syntax->scratch, levels,
                 {.opener = kept,
                  token->kind,
                  .members = declarer == TOKEN_ENUM,
                  .fields = declarer == TOKEN_RECORD || declarer == TOKEN_EXTEND});
        }
        tokens[kept++] = tokens[at];
    }
    syntax->tokens.count = kept;
}
