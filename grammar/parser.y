// Fray's grammar. src/syntax/layout.c has already dropped the newlines that end nothing and told keywords from names,
// so what is left is plain LALR(1). Every pair of braces has an `error` item to go on from.

%require "3.8"
%define api.pure full
%define api.prefix {fray_yy}
%define api.token.prefix {TOKEN_}
%define api.value.type {Node *}
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%define parse.lac.es-capacity-initial {64}
%locations
%param {Syntax *syntax}
%expect 0

%code requires {
#include "syntax/tokens.h"
}

%code {
#include "base/limits.h"
#include "rules/dice.h"

// A stack that never grows needs no allocator. Each level of nesting takes a few entries.
#define YYINITDEPTH (8 * MAX_NESTING)
#define YYMAXDEPTH YYINITDEPTH
#define YYLLOC_DEFAULT(whole, parts, count) \
    ((whole) = (count) ? span_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) \
                       : (Span){syntax->source, YYRHSLOC(parts, 0).end, YYRHSLOC(parts, 0).end})

#define NODE(kind_, span_, ...) node_new(syntax->arena, (Node){.kind = NODE_##kind_, .span = span_, __VA_ARGS__})
#define NAMED(kind_, span_, name_, ...) take_name(name_, (Node){.kind = NODE_##kind_, .span = span_, __VA_ARGS__})
#define BINARY(op_, span_, left, right) NODE(BINARY, span_, .op = OPERATOR_##op_, .subject = (left), .value = (right))
#define UNARY(op_, span_, operand) NODE(UNARY, span_, .op = OPERATOR_##op_, .value = (operand))
#define ASSIGN(op_, span_, target, source) NODE(ASSIGN, span_, .op = OPERATOR_##op_, .subject = (target), .value = (source))
#define RECOVER(span_) (yyclearin, yyerrok, NODE(BROKEN, span_))

static int yylex(Node **value, Span *span, Syntax *syntax) {
    const Token *token = &syntax->tokens.items[MIN(syntax->next, syntax->tokens.count - 1)];
    syntax->next++;
    *value = token->node;
    *span = token_span(syntax, token);
    return token->kind;
}

// Bison calls this only when its stack is full.
static void yyerror(const Span *span, Syntax *syntax, const char *message) {
    (void)message;
    problem_at(syntax->problems, *span, "this is nested more deeply than the limit of %d levels", MAX_NESTING);
}

// Builds the node in the place of its name's.
static Node *take_name(Node *name, Node node) {
    node.name = name->name;
    node.name_start = name->name_start;
    node.name_end = name->name_end;
    node.documentation = name->documentation;
    *name = node;
    return name;
}

// A list is built as a ring, held by its last item, and opened when it is whole.
static Node *append(Node *last, Node *item) {
    if (!item) return last;
    item->next = last ? last->next : item;
    if (last) last->next = item;
    return item;
}

static Node *opened(Node *last) {
    if (!last) return NULL;
    Node *first = last->next;
    last->next = NULL;
    return first;
}

static Node *with_parameters(Node *node, Node *parameters) {
    node->bracketed = parameters != NULL;
    node->items = parameters ? parameters->items : NULL;
    return node;
}

static Node *with_sides(Node *dice, Node *sides, const Node *suffix) {
    dice->value = sides;
    dice->dice_style = suffix->dice_style;
    dice->condition = suffix->condition;
    return dice;
}
}

%token NEWLINE NAME NUMBER TEXT TEXT_START TEXT_MIDDLE TEXT_END STRAY '%' DEFERRED
%token DICE DICE_OPEN DICE_CLOSE COUNTED_DICE COUNTED_DICE_OPEN
%token PLUS_ASSIGN MINUS_ASSIGN TIMES_ASSIGN ARROW WORKED_OUT RANGE EQUAL UNEQUAL AT_MOST AT_LEAST FLOOR_OVER
%token AND AS ATTACKS AUTOMATIC BREAK BY CONTINUE DOES DROPS ELSE EXPECT FALSE FOR FOREVER HAS IF IN LET LIKE MOD NEW
%token NONE NOT OR OVERRIDE PHASES RETURN SAY THEN TRUE USE USES WAIT WHEN WHILE
// These are keywords only at the start of a statement. GIVES is the `has` that makes a statement.
%token ACTION AFTER ARMY BATTLE BEFORE ENUM EXTEND FIXED MEANWHILE MODIFIER NARRATION ORDER PARAM RECORD REPORT RULE TABLE TACTIC TEST GIVES
// STOCK is one only before a field's name, and TO only after what a `say` says.
%token STOCK TO

%precedence SHORT
%precedence ELSE
%left OR
%left AND
%precedence NOT
%nonassoc EQUAL UNEQUAL '<' AT_MOST '>' AT_LEAST IN HAS
%nonassoc RANGE
%left '+' '-'
%left '*' '/' FLOOR_OVER MOD
%precedence SIGN
%right '^'
%precedence BY '{'

%%

script: statements { syntax->tree = NODE(BLOCK, @$, .items = opened($1)); };

end: NEWLINE | ';';

statements
    : line                { $$ = append(NULL, $1); }
    | statements end line { $$ = append($1, $3); }
    ;

line
    : %empty { $$ = NULL; }
    | statement
    | declaration
    | overridable
    | OVERRIDE overridable { $$ = $2; $$->overrides = true; $$->span = @$; }
    | error                { $$ = RECOVER(@$); }
    ;

block: '{' statements '}' { $$ = NODE(BLOCK, @$, .items = opened($2)); };

// ---- Declarations ----

declaration
    : USE module details            { $$ = $2; $$->kind = NODE_USE; $$->span = span_join(@1, @2); $$->items = $3; }
    | DEFERRED
    | FIXED rule                    { $$ = $2; $$->is_fixed = true; $$->span = @$; }
    | NARRATION rule                { $$ = $2; $$->is_narration = true; $$->span = @$; }
    | ORDER rule                    { $$ = $2; $$->is_order = true; $$->span = @$; }
    | USE TEXT details              { $$ = NODE(USE, span_join(@1, @2), .label = $2, .items = $3); }
    | TEST TEXT block               { $$ = NODE(TEST, @$, .label = $2, .value = $3); }
    | RECORD NAME '{' fields '}'    { $$ = NAMED(RECORD, @$, $2, .items = opened($4)); }
    | EXTEND NAME '{' fields '}'    { $$ = NAMED(EXTEND, @$, $2, .items = opened($4)); }
    | ENUM NAME '{' members '}'     { $$ = NAMED(ENUM, @$, $2, .items = opened($4)); }
    | BEFORE NAME block             { $$ = NAMED(HOOK, @$, $2, .value = $3); }
    | AFTER NAME block              { $$ = NAMED(HOOK, @$, $2, .is_after = true, .value = $3); }
    | AFTER NAME '.' NAME block     { $$ = NAMED(HOOK, @$, $4, .is_after = true, .type = $2, .value = $5); }
    ;

module
    : NAME
    | NAME '.' NAME { $$ = $1; $$->name = text_format(syntax->arena, "%s.%s", $1->name, $3->name); $$->name_end = $3->name_end; }
    ;

overridable
    : PARAM NAME annotation '=' expression { $$ = NAMED(PARAM, @$, $2, .type = $3, .value = $5); }
    | rule
    | TABLE NAME parameters result rows    { $$ = with_parameters(NAMED(TABLE, @$, $2, .type = $4, .other = $5), $3); }
    | ACTION NAME parameters label steps   { $$ = with_parameters(NAMED(ACTION, @$, $2, .label = $4, .value = $5), $3); }
    | TACTIC NAME label steps              { $$ = NAMED(TACTIC, @$, $2, .label = $3, .value = $4); }
    | modifier
    | AUTOMATIC modifier                   { $$ = $2; $$->automatic = true; $$->span = @$; }
    ;

rule: RULE NAME parameters result body { $$ = with_parameters(NAMED(RULE, @$, $2, .type = $4, .value = $5), $3); };

modifier
    : MODIFIER NAME label worth when details { $$ = NAMED(MODIFIER, @$, $2, .label = $3, .value = $4, .condition = $5, .items = $6); }
    ;

label:      %empty { $$ = NULL; } | text;
worth:      %empty { $$ = NULL; } | ':' expression { $$ = $2; };
when:       %empty { $$ = NULL; } | WHEN expression { $$ = $2; };
annotation: %empty { $$ = NULL; } | ':' type { $$ = $2; };
result:     %empty { $$ = NULL; } | ARROW type { $$ = $2; };
steps:      %empty { $$ = NULL; } | block;
body:       steps | '=' expression { $$ = $2; };
like:       %empty { $$ = NULL; } | LIKE NAME { $$ = $2; };
details:    %empty %prec SHORT { $$ = NULL; } | '{' entries '}' { $$ = opened($2); };

type
    : NAME                  { $$ = NAMED(TYPE, @$, $1); }
    | '[' type ']'          { $$ = NODE(TYPE, @$, .type = $2); }
    | '[' type ':' type ']' { $$ = NODE(TYPE, @$, .subject = $2, .type = $4); }
    ;

slot
    : NAME annotation                { $$ = NAMED(SLOT, @$, $1, .type = $2); }
    | NAME annotation '=' expression { $$ = NAMED(SLOT, @$, $1, .type = $2, .value = $4); }
    ;

slots: slot { $$ = append(NULL, $1); } | slots ',' slot { $$ = append($1, $3); };
trailing_comma: %empty { $$ = NULL; } | ',';

parameters
    : %empty                       { $$ = NULL; }
    | '(' ')'                      { $$ = NODE(LIST, @$); }
    | '(' slots trailing_comma ')' { $$ = NODE(LIST, @$, .items = opened($2)); }
    ;

separator: end | ',';

fields: field { $$ = append(NULL, $1); } | fields separator field { $$ = append($1, $3); };
field
    : %empty { $$ = NULL; }
    | slot
    | STOCK slot { $$ = $2; $$->is_stock = true; }
    | NAME annotation WORKED_OUT expression { $$ = NAMED(SLOT, @$, $1, .is_worked_out = true, .type = $2, .value = $4); }
    | error  { $$ = RECOVER(@$); }
    ;

members: member { $$ = append(NULL, $1); } | members separator member { $$ = append($1, $3); };
member
    : %empty    { $$ = NULL; }
    | NAME      { $$ = NAMED(MEMBER, @$, $1); }
    | NAME TEXT { $$ = NAMED(MEMBER, @$, $1, .label = $2); }
    | error     { $$ = RECOVER(@$); }
    ;

entries: entry { $$ = append(NULL, $1); } | entries separator entry { $$ = append($1, $3); };
entry: %empty { $$ = NULL; } | named_value | error { $$ = RECOVER(@$); };
named_value: NAME ':' expression { $$ = NAMED(ENTRY, @$, $1, .value = $3); };

// Only the checker knows how many keys a row has, so it is left to tell one row's values from the next one's keys.
rows: '{' row_lines '}' { $$ = NODE(BLOCK, @$, .items = opened($2)); };
row_lines: row_line { $$ = append(NULL, $1); } | row_lines end row_line { $$ = append($1, $3); };
row_line
    : %empty                      { $$ = NULL; }
    | stretches                   { $$ = NODE(ROW, @$, .items = opened($1)); }
    | error                       { $$ = RECOVER(@$); }
    ;
stretches
    : cells ':' cells     { $$ = append(append(NULL, NODE(LIST, @1, .items = opened($1))), NODE(LIST, @3, .items = opened($3))); }
    | stretches ':' cells { $$ = append($1, NODE(LIST, @3, .items = opened($3))); }
    ;
cells: cell_list | cell_list ',';
cell_list: cell { $$ = append(NULL, $1); } | cell_list ',' cell { $$ = append($1, $3); };
cell
    : expression
    | open_range
    | ELSE             { $$ = NODE(ELSE, @$); }
    | '{' entries '}'  { $$ = NODE(ENTRIES, @$, .items = opened($2)); }
    ;

// ---- Statements ----

statement
    : expression                           { $$ = NODE(EXPRESSION, @$, .value = $1); }
    | LET NAME annotation '=' expression   { $$ = NAMED(LET, @$, $2, .type = $3, .value = $5); }
    | ARMY NAME label like details {
        Node *label = $3 ? $3 : NODE(TEXT, @2, .name = $2->name);
        $$ = NAMED(LET, @$, $2, .makes_record = true, .value = NAMED(NEW, @$, $1, .label = label, .subject = $4, .items = $5));
    }
    | chain '=' expression                 { $$ = ASSIGN(NONE, @$, $1, $3); }
    | chain PLUS_ASSIGN expression         { $$ = ASSIGN(PLUS, @$, $1, $3); }
    | chain MINUS_ASSIGN expression        { $$ = ASSIGN(MINUS, @$, $1, $3); }
    | chain TIMES_ASSIGN expression        { $$ = ASSIGN(TIMES, @$, $1, $3); }
    | if
    | for block                            { $$ = $1; $$->span = @$; $$->value = $2; }
    | WHILE expression block               { $$ = NODE(WHILE, @$, .condition = $2, .value = $3); }
    | BREAK                                { $$ = NODE(BREAK, @$); }
    | CONTINUE                             { $$ = NODE(CONTINUE, @$); }
    | RETURN                               { $$ = NODE(RETURN, @$); }
    | RETURN expression                    { $$ = NODE(RETURN, @$, .value = $2); }
    | BATTLE expression ':' expression ATTACKS expression steps {
        $$ = NODE(BATTLE, @$, .label = $2, .subject = $4, .other = $6, .value = $7);
    }
    | PHASES block                         { $$ = NODE(PHASES, @$, .value = $2); }
    | PHASES expression block              { $$ = NODE(PHASES, @$, .condition = $2, .value = $3); }
    | chain GIVES holdings                    { $$ = NODE(HAS, @$, .subject = $1, .items = opened($3)); }
    | chain DROPS holdings                    { $$ = NODE(DROPS, @$, .subject = $1, .items = opened($3)); }
    | chain USES expression                { $$ = NODE(USES, @$, .subject = $1, .value = $3); }
    | chain DOES NAME                      { $$ = NAMED(DOES, @$, $3, .subject = $1); }
    | chain DOES NAME arguments            { $$ = NAMED(DOES, @$, $3, .subject = $1, .items = $4); }
    | SAY expression                       { $$ = NODE(SAY, @$, .value = $2); }
    | SAY expression TO expression         { $$ = NODE(SAY, @$, .value = $2, .other = $4); }
    | MEANWHILE label block                { $$ = NODE(MEANWHILE, @$, .label = $2, .value = $3); }
    | REPORT expression ':' expression     { $$ = NODE(REPORT, @$, .label = $2, .value = $4); }
    | EXPECT expression                    { $$ = NODE(EXPECT, @$, .value = $2); }
    | WAIT span_of_time                    { $$ = NODE(WAIT, @$, .value = $2); }
    ;

if
    : IF expression block            { $$ = NODE(IF, @$, .condition = $2, .value = $3); }
    | IF expression block ELSE block { $$ = NODE(IF, @$, .condition = $2, .value = $3, .other = $5); }
    | IF expression block ELSE if    { $$ = NODE(IF, @$, .condition = $2, .value = $3, .other = $5); }
    ;

for
    : FOR NAME IN expression          { $$ = NAMED(FOR, @$, $2, .subject = $4); }
    | FOR NAME ',' NAME IN expression { $$ = NAMED(FOR, @$, $4, .label = $2, .subject = $6); }
    ;

holdings: holding { $$ = append(NULL, $1); } | holdings ',' holding { $$ = append($1, $3); };
holding
    : chain duration           { $$ = NODE(HOLDING, @1, .subject = $1, .other = $2); }
    | text duration            { $$ = NODE(HOLDING, @1, .label = $1, .other = $2); }
    | text expression duration { $$ = NODE(HOLDING, span_join(@1, @2), .label = $1, .value = $2, .other = $3); }
    ;

duration
    : %empty           { $$ = NULL; }
    | FOREVER          { $$ = NODE(DURATION, @$); }
    | FOR span_of_time { $$ = $2; }
    ;

span_of_time: expression NAME { $$ = NAMED(DURATION, @$, $2, .value = $1); };

// ---- Expressions ----

expression
    : IF expression THEN expression ELSE expression { $$ = NODE(CONDITIONAL, @$, .condition = $2, .value = $4, .other = $6); }
    | expression OR expression         { $$ = BINARY(OR, @$, $1, $3); }
    | expression AND expression        { $$ = BINARY(AND, @$, $1, $3); }
    | NOT expression                   { $$ = UNARY(NOT, @$, $2); }
    | expression EQUAL expression      { $$ = BINARY(EQUAL, @$, $1, $3); }
    | expression UNEQUAL expression    { $$ = BINARY(UNEQUAL, @$, $1, $3); }
    | expression '<' expression        { $$ = BINARY(LESS, @$, $1, $3); }
    | expression AT_MOST expression    { $$ = BINARY(AT_MOST, @$, $1, $3); }
    | expression '>' expression        { $$ = BINARY(GREATER, @$, $1, $3); }
    | expression AT_LEAST expression   { $$ = BINARY(AT_LEAST, @$, $1, $3); }
    | expression IN expression         { $$ = BINARY(IN, @$, $1, $3); }
    | expression HAS expression        { $$ = BINARY(HAS, @$, $1, $3); }
    | expression RANGE expression      { $$ = BINARY(RANGE, @$, $1, $3); }
    | expression '+' expression        { $$ = BINARY(PLUS, @$, $1, $3); }
    | expression '-' expression        { $$ = BINARY(MINUS, @$, $1, $3); }
    | expression '*' expression        { $$ = BINARY(TIMES, @$, $1, $3); }
    | expression '/' expression        { $$ = BINARY(OVER, @$, $1, $3); }
    | expression FLOOR_OVER expression { $$ = BINARY(FLOOR_OVER, @$, $1, $3); }
    | expression MOD expression        { $$ = BINARY(MOD, @$, $1, $3); }
    | expression '^' expression        { $$ = BINARY(POWER, @$, $1, $3); }
    | '-' expression %prec SIGN        { $$ = UNARY(MINUS, @$, $2); }
    | '+' expression %prec SIGN        { $$ = UNARY(PLUS, @$, $2); }
    | operand
    | dice                             { $$ = $1; $$->span = @$; }
    | dice AS operand %prec SHORT      { $$ = $1; $$->span = @$; $$->label = $3; }
    | dice AS operand BY chain         { $$ = $1; $$->span = @$; $$->label = $3; $$->other = $5; }
    | NEW NAME label like details      { $$ = NAMED(NEW, @$, $2, .label = $3, .subject = $4, .items = $5); }
    ;

operand: chain | text;

dice
    : pool
    | pool '(' expression ')' {
        $$ = $1;
        if ($$->condition || !($$->dice_style & DICE_KIND_MASK)) problem_at(syntax->problems, @2, "an operator such as `*` is missing before this bracket");
        $$->condition = $3;
    }
    ;

pool
    : DICE
    | DICE_OPEN expression DICE_CLOSE                            { $$ = with_sides($1, $2, $3); }
    | '(' expression ')' COUNTED_DICE                            { $$ = $4; $$->subject = $2; }
    | '(' expression ')' COUNTED_DICE_OPEN expression DICE_CLOSE { $$ = with_sides($4, $5, $6); $$->subject = $2; }
    ;

chain
    : NUMBER
    | TRUE                       { $$ = NODE(BOOL, @$, .number = {1, 1}); }
    | FALSE                      { $$ = NODE(BOOL, @$, .number = {0, 1}); }
    | NONE                       { $$ = NODE(NONE, @$); }
    | NAME
    | NAME arguments             { $$ = NAMED(CALL, @$, $1, .bracketed = true, .items = $2); }
    | operand '.' NAME           { $$ = NAMED(CALL, @$, $3, .subject = $1); }
    | operand '.' NAME arguments { $$ = NAMED(CALL, @$, $3, .bracketed = true, .subject = $1, .items = $4); }
    | chain '[' index ']'        { $$ = NODE(INDEX, @$, .subject = $1, .value = $3); }
    | '(' expression ')'         { $$ = $2; $$->span = @$; }
    | '[' ']'                    { $$ = NODE(LIST, @$); }
    | '[' items trailing_comma ']' { $$ = NODE(LIST, @$, .items = opened($2)); }
    | '[' expression clauses order ']' { $$ = NODE(COMPREHENSION, @$, .value = $2, .items = opened($3), .other = $4); }
    | '[' ':' ']'                  { $$ = NODE(MAP, @$); }
    | '[' pairs trailing_comma ']' { $$ = NODE(MAP, @$, .items = opened($2)); }
    | '[' pair clauses ']'         { $$ = NODE(COMPREHENSION, @$, .value = $2, .items = opened($3)); }
    ;

pair: expression ':' expression { $$ = NODE(PAIR, @$, .subject = $1, .value = $3); };
pairs: pair { $$ = append(NULL, $1); } | pairs ',' pair { $$ = append($1, $3); };

index: expression | open_range;
open_range
    : RANGE expression { $$ = BINARY(RANGE, @$, NULL, $2); }
    | expression RANGE { $$ = BINARY(RANGE, @$, $1, NULL); }
    ;

clauses: clause { $$ = append(NULL, $1); } | clauses clause { $$ = append($1, $2); };
clause: for filter { $$ = $1; $$->condition = $2; };
filter: %empty { $$ = NULL; } | IF expression { $$ = $2; };
order:  %empty { $$ = NULL; } | BY expression { $$ = $2; };
items: expression { $$ = append(NULL, $1); } | items ',' expression { $$ = append($1, $3); };

arguments
    : '(' ')'                              { $$ = NULL; }
    | '(' argument_list trailing_comma ')' { $$ = opened($2); }
    ;
argument_list: argument { $$ = append(NULL, $1); } | argument_list ',' argument { $$ = append($1, $3); };
argument: expression | named_value;

text
    : TEXT
    | text_pieces expression TEXT_END { $$ = NODE(INTERPOLATION, @$, .items = opened(append(append($1, $2), $3))); }
    ;
text_pieces
    : TEXT_START                         { $$ = append(NULL, $1); }
    | text_pieces expression TEXT_MIDDLE { $$ = append(append($1, $2), $3); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Syntax *syntax) {
    yysymbol_kind_t symbols[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    Ints expected = {0};
    for (int kind = 0; kind <= YYMAXUTOK; kind++) {
        for (int i = 0; i < count; i++) {
            if (YYTRANSLATE(kind) == symbols[i]) PUSH(syntax->scratch, expected, kind);
        }
    }
    explain_syntax_error(syntax, &expected);
    return 0;
}
