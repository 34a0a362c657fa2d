// Says, in the script's own terms, why exact odds gave up and what to try.
#include "odds/exact/crowd.h"

static const char *place_of(const Explorer *explorer, Arena *arena, int pc) {
    return span_place(arena, vm_span(&explorer->vm, pc));
}

// ---- Each kind of obstacle ----

static Obstacle too_many_dice(const Explorer *explorer, Arena *arena) {
    const Vm *vm = &explorer->vm;
    Dice dice = vm_dice(vm);
    bool lists_faces = dice_kind(dice) == DICE_FACES;
    if (lists_faces) dice.style = one_of_dice(dice).style;
    Buffer what = {.arena = arena};
    buffer_format(&what, "%s: ", place_of(explorer, arena, vm->state.pc));
    dice_write(&what, dice);
    buffer_add(&what, " can fall in too many ways");

    const Mark *mark = explorer->stretch.marks ? &explorer->stretch.marks[vm->state.pc] : NULL;
    if (!mark || !mark->is_eager)
        return (Obstacle){what.items, "Roll fewer dice, or dice with fewer sides."};
    int needed_at = mark->faces_needed_at;
    const char *place = place_of(explorer, arena, needed_at);
    Opcode op = vm->program->code.items[needed_at].op;
    bool is_only_kept = explorer->stretch.marks[needed_at].ends || op == OP_LOOP || op == OP_YIELD;
    if (mark->is_overread)
        return (Obstacle){
            text_format(arena, "%s, and too much has been read from it by %s", what.items, place),
            "Read fewer different things from it, and keep those in place of the dice."};
    if (is_only_kept)
        return (Obstacle){
            text_format(arena, "%s, and its faces are still kept at %s", what.items, place),
            "Keep only what you need of them, such as a count or a total, or roll fewer dice."};
    return (Obstacle){text_format(arena, "%s, and every face is needed at %s", what.items, place),
                      "Roll fewer dice, or see if that line can be written with `count`, `sum`, "
                      "`max` or a slice."};
}

static Obstacle too_great_a_loop(Explorer *explorer, Arena *arena) {
    explorer_go_to(explorer, state_with_image(&explorer->states, explorer->loop_too_large));
    Span loop = vm_loop_span(&explorer->vm, explorer->vm.state.pc);
    const char *what =
        text_format(arena, "%s: too many situations in this loop can lead back to one another",
                    span_place(arena, loop));
    return (Obstacle){what, "Narrow the range of what can go both up and down in it."};
}

static const char *list_varieties(Arena *arena, Varieties varieties) {
    enum { MOST_NAMED = 4 };
    Strings named = {0};
    for (int i = 0; i < MIN(varieties.count, MOST_NAMED); i++) {
        Variety variety = varieties.items[i];
        const char *name =
            *variety.name ? text_format(arena, "`%s`", variety.name) : "what is being worked out";
        PUSH(arena, named,
             text_format(arena, "%s (%s values)", name, text_grouped(arena, variety.values)));
    }
    return text_list(arena, &named, " and ");
}

static Obstacle too_many_states(Explorer *explorer, Arena *arena) {
    Crowd crowd = find_crowd(explorer, arena);
    const char *place = place_of(explorer, arena, crowd.pc);
    explorer->roll_too_large = crowd.states == 1 && dice_kind(vm_dice(&explorer->vm)) == DICE_FACES;
    if (explorer->roll_too_large) return too_many_dice(explorer, arena);
    if (crowd.states == 1)
        return (Obstacle){
            text_format(arena, "%s: too much work follows from the results of this roll", place),
            "Roll fewer dice from there on, or keep fewer of their results."};

    const char *what =
        text_format(arena, "%s: this roll had been reached in %s different situations", place,
                    text_grouped(arena, crowd.states));
    if (crowd.varieties.count > 0)
        what = text_format(arena, "%s, which differ most in %s", what,
                           list_varieties(arena, crowd.varieties));
    Variety worst = crowd.varieties.count > 0 ? crowd.varieties.items[0] : (Variety){""};
    if (!*worst.name)
        return (Obstacle){what, "Keep running totals there, and not the rolls themselves."};
    if (worst.is_list)
        return (Obstacle){
            what,
            text_format(arena, "In place of `%s`, keep only the counts or totals that you need.",
                        worst.name)};
    return (Obstacle){
        what,
        text_format(
            arena,
            "Let `%s` take fewer values, by rounding or capping it, or ask about less at once.",
            worst.name)};
}

// ---- What else might help ----

static const char *advice_on_limits(Shortage shortage) {
    switch (shortage) {
    case SHORT_OF_PATIENCE: return " With --exact, Fray tries for longer.";
    case SHORT_OF_STEPS: return " A higher --max-steps lets Fray try for longer.";
    default: return " A higher --max-memory gives Fray more room.";
    }
}

// If the reports were being solved in groups, the others may be within reach.
static const char *advice_on_reports(const Explorer *explorer, Arena *arena) {
    const Program *program = explorer->vm.program;
    if (!explorer->opening->left_out) return "";
    Strings places = {0};
    ReportSet named = 0;
    for (int pc = 0; pc < program->code.count; pc++) {
        if (!is_report(&program->code.items[pc])) continue;
        ReportSet own = report_set(report_site_at(program, pc));
        Span span = program->sites.items[program->places.items[pc].site].span;
        if (!(named & own) && !span_in_library(span)) PUSH(arena, places, span_place(arena, span));
        named |= own;
    }
    if (places.count == 0) return "";
    return text_format(arena, " Without the %s at %s, the others may be exact.",
                       places.count > 1 ? "reports" : "report", text_list(arena, &places, " and "));
}

Obstacle explain_obstacle(Explorer *explorer, Arena *arena, Shortage shortage) {
    Obstacle obstacle;
    if (explorer->roll_too_large)
        obstacle = too_many_dice(explorer, arena);
    else if (explorer->loop_too_large)
        obstacle = too_great_a_loop(explorer, arena);
    else
        obstacle = too_many_states(explorer, arena);
    // The ways for dice to fall grow far too quickly for a higher limit to be of use.
    const char *limits = explorer->roll_too_large ? "" : advice_on_limits(shortage);
    obstacle.remedy =
        text_format(arena, "%s%s%s", obstacle.remedy, advice_on_reports(explorer, arena), limits);
    return obstacle;
}
