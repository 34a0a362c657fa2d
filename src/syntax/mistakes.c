// Syntax errors in the author's words. The common slips are recognised first; the rest are told
// what could come next.
#include "parser.h"

typedef struct {
    Syntax *syntax;
    const Ints *expected;
    const Token *token, *before, *first; // `first` starts the statement.
    const char *word;
} Mistake;

static bool expects(const Mistake *mistake, int kind) {
    EACH (expected, *mistake->expected) {
        if (*expected == kind) return true;
    }
    return false;
}

static const char *word_of(const Syntax *syntax, const Token *token) {
    return span_excerpt(syntax->arena, token_span(syntax, token));
}
static bool ends_statement(int kind) {
    return kind == TOKEN_NEWLINE || kind == ';' || kind == '}' || kind == TOKEN_YYEOF;
}

// It is always true, so that a caller can say "I have explained it" in the same line.
static bool tell(const Mistake *mistake, const Token *token, const char *message, const char *fix) {
    problem_at(mistake->syntax->problems, token_span(mistake->syntax, token), "%s\n%s", message,
               fix);
    return true;
}

static const char *usage_of(int kind) {
    switch (kind) {
    case TOKEN_BATTLE: return "A battle is written `battle \"Name\": orcs attacks legion`.";
    case TOKEN_REPORT: return "A report is written `report \"Label\": value`.";
    case TOKEN_ARMY:
        return "Write it as `army legion \"XV Legion\" { troops: 290 }`, with a one-word name "
               "first.";
    case TOKEN_AUTOMATIC:
    case TOKEN_MODIFIER:
        return "A modifier is written `modifier high_ground \"Higher ground\": +20`, and may go on "
               "with `when ...`.";
    case TOKEN_LET: return "A variable is written `let gold = 500`.";
    case TOKEN_PARAM: return "A param is written `param garrison = 2_000`.";
    case TOKEN_RULE:
        return "A rule is written `rule name(amount: Int) = value`, or with its steps in `{ }`.";
    case TOKEN_TABLE:
        return "A table is written `table name(roll: Int) -> Text { 1..3: \"clear\" }`.";
    case TOKEN_IF:
        return "Write `if condition { ... } else { ... }`, or for a value, `if condition then a "
               "else b`.";
    case TOKEN_FOR: return "A loop is written `for week in 1..12 { ... }`.";
    case TOKEN_WHILE: return "A loop is written `while condition { ... }`.";
    case TOKEN_WAIT: return "Write `wait 3 days`, or weeks, months or years.";
    case TOKEN_USE:
        return "Write `use war_machine` for a standard module, or `use \"file.fray\"` for a file.";
    case TOKEN_TEST: return "A test is written `test \"what it shows\" { ... }`.";
    case TOKEN_SAY:
        return "`say` takes one text in quotes, with any values in braces: `say \"Left: {n}\"`.";
    case TOKEN_GIVES:
        return "A modifier's name is one word, as in `legion has high_ground`. A one-off is a "
               "label and a value, as in `legion has \"Luck\" +20`.";
    case TOKEN_FIXED:
    case TOKEN_ORDER:
    case TOKEN_NARRATION:
        return "One of `fixed`, `narration` and `order` can go straight before `rule`.";
    case TOKEN_MEANWHILE: return "Write it as `meanwhile { wait 10 days; ... }`.";
    case TOKEN_OVERRIDE:
        return "After `override` comes `modifier`, `tactic`, `action`, `rule`, `table` or `param`, "
               "then its name.";
    default: return "";
    }
}

static const char *keyword_meant(const char *word) {
    static const char *const keywords[] = {
        "action", "after",  "army",   "automatic", "battle",   "before",   "enum",
        "expect", "extend", "hero",   "let",       "modifier", "override", "param",
        "phases", "record", "report", "rule",      "say",      "table",    "tactic",
        "test",   "use",    "wait",   "while",     "if",       "for",      "return"};
    static const char *const foreign[][2] = {
        {"var", "let"},       {"set", "let"},        {"const", "param"}, {"def", "rule"},
        {"function", "rule"}, {"print", "say"},      {"import", "use"},  {"include", "use"},
        {"elif", "else if"},  {"elseif", "else if"}, {"force", "army"},  {"repeat", "for"}};
    Speller speller = {.word = word};
    for (int i = 0; i < LENGTH(keywords); i++)
        speller_offer(&speller, keywords[i]);
    for (int i = 0; i < LENGTH(foreign); i++) {
        if (text_equal(word, foreign[i][0])) return foreign[i][1];
    }
    return speller.best && !text_equal(speller.best, word) ? speller.best : NULL;
}

static bool explain_reserved_word(const Mistake *mistake) {
    int kind = mistake->token->kind;
    bool has_meaning = IS_RESERVED_WORD(kind) || kind == TOKEN_DICE;
    bool only_a_name_fits =
        expects(mistake, TOKEN_NAME) && !expects(mistake, TOKEN_NUMBER) && !expects(mistake, '+');
    if (!has_meaning || !only_a_name_fits) return false;
    const char *message =
        text_format(mistake->syntax->arena,
                    "`%s` already has a meaning in Fray, so it cannot be a name", mistake->word);
    return tell(mistake, mistake->token, message, "Choose another name.");
}

// A misspelt keyword parses as a name, so the error comes at the token after it.
static bool explain_misspelt_keyword(const Mistake *mistake) {
    Arena *arena = mistake->syntax->arena;
    const Token *before = mistake->before;
    if (before != mistake->first || before->kind != TOKEN_NAME || expects(mistake, ':'))
        return false;
    const char *meant = keyword_meant(before->node->name);
    if (!meant) return false;
    // Nothing that a misspelt `use` would have brought in can be checked.
    if (text_equal(meant, "use")) mistake->syntax->hopeless = true;
    return tell(mistake, before,
                text_format(arena, "no statement starts with `%s`", before->node->name),
                text_format(arena, "Did you mean `%s`?", meant));
}

static const char *operator_meant(const Mistake *mistake) {
    if (!expects(mistake, '*') && !expects(mistake, TOKEN_ELSE)) return NULL;
    if (text_equal(mistake->word, "is")) return "==";
    if (text_equal(mistake->word, "x") || text_equal(mistake->word, "times")) return "*";
    return text_equal(mistake->word, "elif") ? "else if" : NULL;
}

static const char *verb_meant(const Mistake *mistake) {
    static const struct {
        const char *word;
        int kind;
    } verbs[] = {{"attacks", TOKEN_ATTACKS}, {"has", TOKEN_GIVES},       {"uses", TOKEN_USES},
                 {"does", TOKEN_DOES},       {"drops", TOKEN_DROPS},     {"when", TOKEN_WHEN},
                 {"like", TOKEN_LIKE},       {"forever", TOKEN_FOREVER}, {"else", TOKEN_ELSE}};
    if (text_length(mistake->word) <= 2) return NULL;
    for (int i = 0; i < LENGTH(verbs); i++) {
        int slips = text_length(verbs[i].word) > 4 ? 2 : 1;
        if (text_equal(mistake->word, "have")) slips++;
        if (expects(mistake, verbs[i].kind) && edit_distance(mistake->word, verbs[i].word) <= slips)
            return verbs[i].word;
    }
    return NULL;
}

static bool explain_wrong_word(const Mistake *mistake) {
    if (explain_reserved_word(mistake) || explain_misspelt_keyword(mistake)) return true;
    Arena *arena = mistake->syntax->arena;
    const Token *token = mistake->token;
    if (token->kind != TOKEN_NAME) return false;
    const char *out_of_place = text_format(arena, "`%s` does not belong here", mistake->word);

    const char *sign = operator_meant(mistake);
    if (sign) return tell(mistake, token, out_of_place, text_format(arena, "Write `%s`.", sign));
    if (mistake->before->kind == TOKEN_NUMBER && expects(mistake, ',') && token[1].kind != ':')
        return tell(mistake, token,
                    text_format(arena, "`%s` does not belong after a number", mistake->word),
                    "Write the number alone and in full, as in `2_000`.");
    const char *verb = verb_meant(mistake);
    return verb &&
           tell(mistake, token, out_of_place, text_format(arena, "Did you mean `%s`?", verb));
}

static bool explain_wrong_mark(const Mistake *mistake) {
    const Token *token = mistake->token;
    int kind = token->kind;
    int before = mistake->before->kind;
    if (kind == '=' && expects(mistake, TOKEN_EQUAL))
        return tell(mistake, token, "`=` sets a value, and cannot compare two",
                    "To compare, write `==`.");
    if (kind == '=' && expects(mistake, ':') && mistake->first->kind == TOKEN_NAME)
        return tell(mistake, token, "a field is given its value with `:`, not `=`",
                    "Write it as `troops: 290`.");
    if (kind == '=' && before == '/')
        return tell(mistake, mistake->before, "Fray has no `/=`",
                    "Write it out, as in `gold = gold // 2`.");
    if (kind == '%')
        return tell(mistake, token, "`%` must come straight after a number, as in `10%`",
                    "For a remainder write `mod`; for a share of a variable, `n * 1%`.");
    if (kind == TOKEN_FLOOR_OVER && token == mistake->first)
        return tell(mistake, token, "a comment starts with `#`", "Write `#` in place of `//`.");
    if (kind == TOKEN_STRAY)
        return tell(mistake, token,
                    text_format(mistake->syntax->arena, "`%s` means nothing here", mistake->word),
                    "Take it out, or put it inside quotes if it is part of a name.");
    if (kind == TOKEN_NOT && token[1].kind == TOKEN_IN)
        return tell(mistake, token, "`not` goes before the whole condition",
                    "Write `not x in list`.");
    bool comparison = kind == '<' || kind == '>' || kind == TOKEN_AT_MOST ||
                      kind == TOKEN_AT_LEAST || kind == TOKEN_EQUAL;
    if (comparison && expects(mistake, TOKEN_AND))
        return tell(mistake, token, "comparisons cannot be chained",
                    "Write `a < b and b < c`, or `b in a..c`.");
    if (before == ':' && expects(mistake, '[') && !expects(mistake, TOKEN_NUMBER))
        return tell(mistake, token, "a type such as `Int` belongs after this `:`",
                    "To give a starting value write `=`, as in `supplies = 10`.");
    if (kind == TOKEN_DICE && before == TOKEN_NAME && expects(mistake, '+') &&
        !is_digit(mistake->word[0]))
        return tell(mistake, token, "a number of dice that is not a plain number goes in brackets",
                    "Write it as `(n)d6`.");
    if (kind == TOKEN_WORKED_OUT && expects(mistake, TOKEN_AT_LEAST))
        return tell(mistake, token, "`=>` does not compare", "For \"at least\", write `>=`.");
    if (kind == TOKEN_USES && expects(mistake, TOKEN_EQUAL))
        return tell(mistake, token, "`uses` gives an order, and cannot be a condition",
                    "Write `legion.tactic == ...`.");
    if (kind == TOKEN_ATTACKS && mistake->first->kind == TOKEN_NAME)
        return tell(mistake, token, "`attacks` belongs in a `battle` line", usage_of(TOKEN_BATTLE));
    if ((kind == ':' && before == '+') ||
        ((kind == '<' || kind == '>') && token == mistake->first && token[2].kind == ':'))
        return tell(mistake, token, "a key with no end is written as a range",
                    "Write `4..` for 4 or more, and `..2` for 2 or less.");
    if (kind == '/' && token[1].kind == '*')
        return tell(mistake, token, "a comment starts with `#`",
                    "Put `#` at the start of each of its lines.");
    if (kind == TOKEN_FOR && expects(mistake, ')') && expects(mistake, '+'))
        return tell(mistake, token, "a list that is made with `for` needs its square brackets",
                    "Write it as `all([army.ready for army in armies])`.");
    if (kind == ':' && expects(mistake, ']') && !expects(mistake, ',') &&
        !expects(mistake, TOKEN_BY))
        return tell(mistake, token, "a slice is written with two dots",
                    "Write it as `units[2..4]`.");
    if (kind == ',' && expects(mistake, TOKEN_FOR) && expects(mistake, TOKEN_BY) &&
        expects(mistake, ']'))
        return tell(mistake, token, "each name that goes through a list has its own `for`",
                    "Write it as `[a + b for a in 1..6 for b in 1..6]`.");
    if (kind == TOKEN_DICE && before == TOKEN_NUMBER)
        return tell(mistake, token, "dice are written with no space in them", "Write it as `2d6`.");
    if (kind == TOKEN_NAME && before == TOKEN_DICE && token->start == mistake->before->end)
        return tell(mistake, token, "these dice have an ending that Fray does not know",
                    "The endings are `!`; `kh`, `kl`, `dh` and `dl`, as in `4d6kh3`; and `r` or "
                    "`ro` with a face in digits, as in `4d6r1`, or `4d6r<2` for 2 or less.");
    if (kind == TOKEN_NUMBER && before == TOKEN_NUMBER)
        return tell(
            mistake, token, "two numbers stand side by side",
            "Write a large number as `18_000`, and put a comma or an operator between two.");
    return false;
}

// What the parser would have taken, in a few words, or NULL. Where several things would do, the
// tests pick out the place in the grammar by what else would and would not.
static const char *wanted(const Mistake *mistake) {
    int kind = mistake->token->kind;
    if (expects(mistake, TOKEN_NUMBER) && !expects(mistake, TOKEN_NEWLINE)) return "a value";
    if (expects(mistake, TOKEN_ATTACKS)) return "`attacks`";
    if (expects(mistake, ':') && !expects(mistake, '=') && !expects(mistake, ')')) return "`:`";
    if (expects(mistake, '=') && !expects(mistake, TOKEN_NEWLINE) && !expects(mistake, ')'))
        return "`=`";
    if (expects(mistake, '{') && !expects(mistake, TOKEN_NEWLINE)) return "`{`";
    if (expects(mistake, TOKEN_THEN)) return "`then`";
    if (expects(mistake, TOKEN_ELSE) && !expects(mistake, TOKEN_NEWLINE))
        return "`else` and a second value";
    if (expects(mistake, TOKEN_NAME) && expects(mistake, '+') && !expects(mistake, TOKEN_NUMBER))
        return "a unit such as `days`";
    if (expects(mistake, TOKEN_NAME) && !expects(mistake, TOKEN_NUMBER)) return "a name";
    if (expects(mistake, ',') && !ends_statement(kind)) return "a comma";
    if (expects(mistake, TOKEN_IN) && !expects(mistake, '+')) return "`in`";
    return NULL;
}

static void explain_in_general(const Mistake *mistake) {
    Arena *arena = mistake->syntax->arena;
    const char *missing = wanted(mistake);
    const char *usage = usage_of(mistake->first->kind);
    int kind = mistake->token->kind;
    if (mistake->first->kind == TOKEN_OVERRIDE && mistake->token > mistake->first + 1)
        usage = usage_of(mistake->first[1].kind);
    for (const Token *token = mistake->first; token < mistake->token && !*usage; token++) {
        if (token->kind == TOKEN_GIVES) usage = usage_of(TOKEN_GIVES);
    }
    if (text_equal(usage, usage_of(TOKEN_GIVES)) && missing && text_equal(missing, "a comma"))
        missing = NULL;
    if (!*usage && missing && text_equal(missing, "`:`"))
        usage = "Put `:` between a name or key and its value, as in `troops: 290`.";
    if (mistake->syntax->source->kind == SOURCE_SETTING && kind == ':')
        usage = "A map goes in square brackets, as in `[tank: 2, bomber: 1]`.";
    if (kind == TOKEN_NEWLINE || kind == TOKEN_YYEOF) {
        Token end = {.start = mistake->before->end, .end = mistake->before->end};
        tell(mistake, &end,
             missing ? text_format(arena, "%s is missing at the end of this line", missing)
                     : "this line stops too soon",
             usage);
    } else if (kind == TOKEN_TEXT_END || kind == TOKEN_TEXT_MIDDLE) {
        tell(mistake, mistake->token, "the `{ }` in this text needs a whole value inside it",
             "Write `\\{` for the brace itself.");
    } else if (missing) {
        tell(mistake, mistake->token,
             text_format(arena, "%s is missing before `%s`", missing, mistake->word), usage);
    } else {
        tell(mistake, mistake->token,
             text_format(arena, "`%s` does not belong here", mistake->word),
             *usage ? usage
                    : "Each statement takes a line of its own, and a name is one word, such as "
                      "`high_ground`.");
    }
}

static int statement_start(const Token *tokens, int at) {
    while (at > 0 && tokens[at - 1].kind != TOKEN_NEWLINE && tokens[at - 1].kind != ';' &&
           tokens[at - 1].kind != '{') {
        at = tokens[at - 1].kind == '}' ? tokens[at - 1].partner : at - 1;
    }
    return at;
}

void explain_syntax_error(Syntax *syntax, const Ints *expected) {
    const Token *tokens = syntax->tokens.items;
    int at = MIN(syntax->next, syntax->tokens.count) - 1;
    int first = statement_start(tokens, at);
    int end = at;
    Mistake mistake = {syntax,         expected,
                       &tokens[at],    &tokens[MAX(at - 1, 0)],
                       &tokens[first], word_of(syntax, &tokens[at])};
    if (!explain_wrong_mark(&mistake) && !explain_wrong_word(&mistake))
        explain_in_general(&mistake);

    // The rest of the statement is skipped. It may have declared any of its names, so later uses of
    // them are not errors of their own.
    while (!ends_statement(tokens[end].kind))
        end = tokens[end].kind == '{' ? tokens[end].partner + 1 : end + 1;
    for (int i = first; i < end; i++) {
        if (tokens[i].kind == TOKEN_NAME || i == at)
            map_set(syntax->arena, syntax->doubtful, word_of(syntax, &tokens[i]), syntax->source);
    }
    syntax->hopeless |= tokens[first].kind == TOKEN_USE;
    syntax->next = end;
}
