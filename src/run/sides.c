#include "run/sides.h"

#include "roster/names.h"

static const char *label_of(const Symbol *side) {
    const Node *label = symbol_node(side)->value->label;
    return label && label->kind == NODE_TEXT ? label->name : side->name;
}

static Symbols sides_like(const FrayScript *script, Arena *arena, Symbols sides,
                          const char *wanted) {
    const FrayHost *host = &script->host;
    const char *tidied = roster_name(arena, host, wanted);
    Symbols like = {0};
    EACH (side, sides) {
        if (text_equal((*side)->name, wanted)) return (Symbols){side, 1, 1};
        bool is_like = text_equal(roster_name(arena, host, label_of(*side)), tidied) ||
                       text_equal(roster_name(arena, host, (*side)->name), tidied);
        if (is_like) PUSH(arena, like, *side);
    }
    return like;
}

static const char *advice_on_sides(Arena *arena, Symbols sides) {
    if (sides.count == 0)
        return "The script declares none. That takes `use campaign`, and a line such as "
               "`let crown = new Side \"The Crown\"`.";
    Strings names = {0};
    EACH (side, sides)
        PUSH(arena, names, text_format(arena, "%s (%s)", (*side)->name, label_of(*side)));
    return text_format(arena, "It can be %s.", text_list(arena, &names, " or "));
}

const char *side_called(const FrayScript *script, Arena *arena, const char *wanted, SideUse use) {
    Symbols declared = declared_sides(script->checker, arena);
    Symbols like = sides_like(script, arena, declared, wanted);
    if (like.count == 1) return like.items[0]->name;
    // It may be the label of one that is made as the script runs, and the campaign will say if not.
    if (like.count == 0 && use == FOR_A_VIEW && script->model->makes_other_sides && *wanted)
        return wanted;

    Problems problems = {.arena = arena};
    problem_at(&problems, (Span){0}, "there is %s side called `%s`\n%s",
               like.count ? "more than one" : "no", wanted,
               advice_on_sides(arena, like.count ? like : declared));
    problems_send(&problems, &script->host);
    return NULL;
}
