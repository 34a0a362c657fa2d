// Adds rulings and orders to a script that has been checked already. script.h declares these.
#include "base/limits.h"
#include "run/script.h"

Ruling ruling_of_entry(const Entry *entry, int *orders) {
    if (entry->kind == ENTRY_RULING) return (Ruling){entry->text};
    return (Ruling){entry->text, {.is_order = true, entry->side}, .order = ++*orders};
}

// The same ruling always means the same. An order may not, since one before it can declare a name.
static const char *key_of(Arena *arena, Ruling ruling) {
    const char *side = ruling.authority.side ? ruling.authority.side : "";
    return text_format(arena, "%d %d %s %s", ruling.order, text_length(side), side, ruling.text);
}

int script_find_ruling(const FrayScript *script, Arena *scratch, Ruling ruling) {
    const char *key = key_of(scratch, ruling);
    int known = map_find(&script->rulings, key, text_length(key));
    return known < 0 ? 0 : script->rulings.items[known].number;
}

// The game that asked is about to start again, but odds or another game may still be using their
// old programs.
static void forget_programs(FrayScript *script) {
    EACH (compiled, script->programs) {
        Purpose purpose = (*compiled)->purpose;
        bool is_a_games = purpose & PURPOSE_TAKES_RULINGS && !(purpose & PURPOSE_ODDS);
        if (is_a_games && script->games <= 1) arena_release(&(*compiled)->arena);
    }
    script->programs.count = 0;
}

typedef struct {
    FrayScript *script;
    Ruling ruling;
    bool explain;
    int number;
} Addition;

static void add_ruling(void *context) {
    Addition *addition = context;
    FrayScript *script = addition->script;
    Ruling ruling = addition->ruling;
    const char *key = key_of(&script->arena, ruling);
    int entry = map_intern(&script->arena, &script->rulings, key, text_length(key));
    addition->number = script->rulings.items[entry].number;
    if (addition->number) return;

    Checker *checker = script->checker;
    Node *block = ruling.statements
                      ? node_new(&script->arena, (Node){NODE_BLOCK, .span = ruling.statements->span,
                                                        .items = ruling.statements})
                      : parse_statements(checker, "typed", ruling.text, text_length(ruling.text));
    if (block) addition->number = check_ruling(checker, block, ruling.authority);
    script->rulings.items[entry].number = addition->number;
    if (addition->explain) problems_send(&script->problems, &script->host);
    script->problems.list.count = 0;
    if (addition->number) forget_programs(script);
}

int script_ruling(FrayScript *script, Ruling ruling, bool explain) {
    Addition addition = {script, ruling, .explain = explain};
    return script_guard(script, add_ruling, &addition) ? addition.number : 0;
}

typedef struct {
    FrayScript *script;
    const FrayOrders *file;
    Node *block;
} Parsing;

static void parse_orders(void *context) {
    Parsing *parsing = context;
    FrayScript *script = parsing->script;
    const FrayOrders *file = parsing->file;
    if (file->length > MAX_ORDERS_BYTES)
        problem_at(&script->problems, (Span){0}, "%s is larger than the limit of %d MB for orders",
                   file->path, MAX_ORDERS_BYTES >> 20);
    else
        parsing->block =
            parse_statements(script->checker, file->path, file->text, (int)file->length);
    problems_send(&script->problems, &script->host);
}

Node *script_parse_orders(FrayScript *script, const FrayOrders *file) {
    Parsing parsing = {script, file, .block = NULL};
    return script_guard(script, parse_orders, &parsing) ? parsing.block : NULL;
}
