#include "roster/names.h"
#include "table/game.h"

#include <inttypes.h>
#include <stdlib.h>

// Dice are read as they are printed: 0 is the ten of a d10, and 00 the hundred of a d100.
static bool read_values(Dice dice, const char *line, Longs *values, Buffer *why) {
    bool fudge = dice.style & DICE_FUDGE;
    for (const char *at = line; *(at += strspn(at, fudge ? " \t," : " \t,+"));) {
        char *end = (char *)at + 1;
        bool mark = fudge && (*at == '+' || *at == '-') && !is_digit(at[1]);
        int64_t value = mark ? (*at == '+' ? 1 : -1) : strtoll(at, &end, 10);
        if (end == at || (!mark && !strchr(" \t,+", *end))) {
            buffer_format(why,
                          "\"%s\" is not a roll\n"
                          "Type the result or each die's face, or nothing to let Fray roll. `help` "
                          "lists the commands.",
                          line);
            return false;
        }
        PUSH(why->arena, *values, value);
        at = end;
    }
    return true;
}

// Each top face is followed by what that die showed next.
static void add_explosions(Dice dice, Longs *values) {
    int count = 0;
    for (int i = 0, goes_on = false; i < values->count; i++) {
        int64_t face = values->items[i] == 0 && dice.sides == 10 ? 10 : values->items[i];
        if (goes_on && face >= 1 && face <= dice.sides)
            values->items[count - 1] += face;
        else
            values->items[count++] = face;
        goes_on = face == dice.sides;
    }
    values->count = count;
}

bool read_roll(Dice dice, const char *line, Entry *entry, Buffer *why) {
    Longs values = {0};
    if (!read_values(dice, line, &values, why)) return false;
    if (dice_explode(dice) && values.count > dice.count) add_explosions(dice, &values);
    // One die's number is its face, unless what is wanted is a count of successes.
    bool lone_count =
        dice_kind(dice) == DICE_SUCCESSES && values.count == 1 && values.items[0] == 1;
    bool as_faces = values.count == dice.count && !lone_count &&
                    !(dice_kind(dice) == DICE_SUCCESSES && dice.count == 1 &&
                      values.items[0] == 0 && dice.sides != 10);
    if (!as_faces && (values.count != 1 || dice_kind(dice) == DICE_FACES)) {
        buffer_format(why, "that is %d %s, and there %s %" PRId64 " %s\nType each die's face%s.",
                      values.count, values.count == 1 ? "number" : "numbers",
                      dice.count == 1 ? "is" : "are", dice.count, dice.count == 1 ? "die" : "dice",
                      dice_kind(dice) == DICE_FACES ? "" : ", or just the result");
        return false;
    }
    bool one_face = dice_kept(dice) == 1 && dice_kind(dice) != DICE_SUCCESSES;
    EACH (value, values) {
        if (*value == 0 && (as_faces || one_face) && (dice.sides == 10 || dice.sides == 100))
            *value = dice.sides;
    }
    if (!dice_accept(dice, values.items, values.count, as_faces, why)) return false;
    entry->result = as_faces ? dice_result(dice, arena_copy(why->arena, values.items,
                                                            sizeof(int64_t) * (size_t)values.count))
                             : values.items[0];
    if (as_faces && (dice.count > 1 || dice_kind(dice) >= DICE_SUCCESSES)) entry->faces = values;
    return true;
}

static bool is_whole_number(const char *text, long *value) {
    char *end;
    *value = strtol(text, &end, 10);
    return end > text && !*end;
}

bool read_option(const FrayHost *host, const FrayQuestion *question, const char *line, int *option,
                 Buffer *why) {
    FrayRow options = question->options;
    long typed;
    long other;
    bool numeric = is_whole_number(line, &typed), options_are_numbers = true;
    const char *wanted = roster_name(why->arena, host, line);
    Strings near = {0};
    for (int i = 0; i < options.count; i++)
        options_are_numbers &= is_whole_number(options.cells[i], &other);
    // Where the options are themselves numbers, a number is the option and not its position.
    *option = (int)typed - 1;
    if (numeric && !options_are_numbers && typed >= 1 && typed <= options.count) return true;
    for (int i = 0; i < options.count; i++) {
        const char *name = roster_name(why->arena, host, options.cells[i]);
        bool same = options_are_numbers
                        ? numeric && is_whole_number(options.cells[i], &other) && other == typed
                        : text_equal(line, options.cells[i]) || (*name && text_equal(name, wanted));
        if (!same && (options_are_numbers || !*wanted || !text_starts(name, wanted))) continue;
        *option = i;
        if (same) return true;
        PUSH(why->arena, near, options.cells[i]);
    }
    if (near.count == 1) return true;
    if (near.count > 1)
        buffer_format(why, "\"%s\" could be %s\nType more of it, or its number.", line,
                      text_list(why->arena, &near, " or "));
    else
        buffer_format(why,
                      "\"%s\" is not one of the options\n"
                      "Type %s, or nothing for %s. `help` lists the commands.",
                      line,
                      options_are_numbers ? "one of them"
                                          : "an option's number or the start of its name",
                      options.cells[question->fallback]);
    return false;
}
