#include "table/typing.h"

#include "roster/names.h"
#include "run/prompts.h"

#include <inttypes.h>
#include <stdlib.h>

// ---- Rolls ----

// Reads one value, and gives what follows it, or NULL. A Fudge die can be typed as just its sign.
static const char *read_value(const char *at, bool is_fudge, int64_t *value) {
    bool is_lone_sign = (*at == '+' || *at == '-') && !is_digit(at[1]);
    if (is_fudge && is_lone_sign) {
        *value = *at == '+' ? 1 : -1;
        return at + 1;
    }
    char *end;
    *value = strtoll(at, &end, 10);
    bool ends_cleanly = *end == '\0' || strchr(" \t,+", *end);
    return end > at && ends_cleanly ? end : NULL;
}

static bool read_values(Dice dice, const char *line, Longs *values, Buffer *why) {
    bool is_fudge = dice.style & DICE_FUDGE;
    const char *separators = is_fudge ? " \t," : " \t,+";
    const char *at = line + strspn(line, separators);
    while (*at) {
        int64_t value;
        at = read_value(at, is_fudge, &value);
        if (!at) {
            buffer_format(why,
                          "\"%s\" is not a roll\n"
                          "Type the result or each die's face, or nothing to let Fray roll. `help` "
                          "lists the commands.",
                          line);
            return false;
        }
        PUSH(why->arena, *values, value);
        at += strspn(at, separators);
    }
    return true;
}

// Each top face is followed by what that die showed next, and the two are added up.
static void add_explosions(Dice dice, Longs *values) {
    int count = 0;
    bool follows_top_face = false;
    for (int i = 0; i < values->count; i++) {
        int64_t face = values->items[i];
        if (face == 0 && dice.sides == 10) face = 10;
        if (follows_top_face && face >= 1 && face <= dice.sides)
            values->items[count - 1] += face;
        else
            values->items[count++] = face;
        follows_top_face = face == dice.sides;
    }
    values->count = count;
}

// Whether there is a value for each die. With one die that counts successes, 1 and 0 are the count,
// apart from the 0 on a d10.
static bool are_faces(Dice dice, const Longs *values) {
    if (values->count != dice.count) return false;
    if (dice_kind(dice) != DICE_SUCCESSES || dice.count != 1) return true;
    int64_t value = values->items[0];
    bool is_count = value == 1 || (value == 0 && dice.sides != 10);
    return !is_count;
}

// Dice are read as they are printed: 0 is the ten of a d10, and 00 the hundred of a d100.
static void read_zeroes(Dice dice, Longs *values) {
    if (dice.sides != 10 && dice.sides != 100) return;
    EACH (value, *values) {
        if (*value == 0) *value = dice.sides;
    }
}

static void explain_count(Dice dice, int typed, Buffer *why) {
    buffer_format(why, "that is %d %s, and ", typed, typed == 1 ? "number" : "numbers");
    if (dice.count == 1)
        buffer_add(why, "there is 1 die");
    else
        buffer_format(why, "there are %" PRId64 " dice", dice.count);
    buffer_format(why, "\nType each die's face%s.",
                  dice_kind(dice) == DICE_FACES ? "" : ", or just the result");
}

int64_t result_of_faces(Arena *scratch, Dice dice, const Longs *faces) {
    int64_t *copy = arena_copy(scratch, faces->items, sizeof(int64_t) * (size_t)faces->count);
    return dice_result(dice, copy);
}

bool read_roll(Dice dice, const char *line, Entry *entry, Buffer *why) {
    Longs values = {0};
    if (!read_values(dice, line, &values, why)) return false;
    if (dice_explode(dice) && values.count > dice.count) add_explosions(dice, &values);
    bool as_faces = are_faces(dice, &values);
    bool as_result = values.count == 1 && dice_kind(dice) != DICE_FACES;
    if (!as_faces && !as_result) {
        explain_count(dice, values.count, why);
        return false;
    }
    bool result_is_a_face = dice_kept(dice) == 1 && dice_kind(dice) != DICE_SUCCESSES;
    if (as_faces || result_is_a_face) read_zeroes(dice, &values);
    if (!dice_accept(dice, values.items, values.count, as_faces, why)) return false;

    entry->result = as_faces ? result_of_faces(why->arena, dice, &values) : values.items[0];
    bool keeps_faces = dice.count > 1 || !dice_give_a_total(dice) || dice_kind(dice) == DICE_CHANCE;
    if (as_faces && keeps_faces) entry->faces = values;
    return true;
}

// ---- Answers ----

bool is_whole_number(const char *text, long *value) {
    char *end;
    *value = strtol(text, &end, 10);
    return end > text && !*end;
}

bool are_all_numbers(FrayRow options) {
    for (int i = 0; i < options.count; i++) {
        long value;
        if (!is_whole_number(options.cells[i], &value)) return false;
    }
    return true;
}

static bool refuse_option(const FrayQuestion *question, const char *line, const char *advice,
                          Buffer *why) {
    buffer_format(why,
                  "\"%s\" is not one of the options\n"
                  "Type %s, or nothing for %s. `help` lists the commands.",
                  line, advice, question->options.cells[question->fallback]);
    return false;
}

// Where the options are themselves numbers, a number is the option and not its position.
static bool read_number_option(const FrayQuestion *question, const char *line, int *option,
                               Buffer *why) {
    long typed;
    bool is_number = is_whole_number(line, &typed);
    for (int i = 0; is_number && i < question->options.count; i++) {
        if (strtol(question->options.cells[i], NULL, 10) != typed) continue;
        *option = i;
        return true;
    }
    return refuse_option(question, line, "one of them", why);
}

// Of several options that differ only in case or marks, those that were typed exactly; or else all.
static Ints spelt_as(Arena *arena, FrayRow options, Ints alike, const char *line) {
    Ints exact = {0};
    EACH (option, alike) {
        if (text_equal(line, options.cells[*option])) PUSH(arena, exact, *option);
    }
    return exact.count > 0 ? exact : alike;
}

bool read_named_option(const FrayHost *host, const FrayQuestion *question, const char *line,
                       int *option, Buffer *why) {
    FrayRow options = question->options;
    const char *wanted = roster_name(why->arena, host, line);
    Ints same = {0}; // The options with that very name,
    Ints near = {0}; // and those whose names start so.
    for (int i = 0; i < options.count; i++) {
        const char *name = roster_name(why->arena, host, options.cells[i]);
        if (text_equal(line, options.cells[i]) || (*name && text_equal(name, wanted)))
            PUSH(why->arena, same, i);
        else if (*wanted && text_starts(name, wanted))
            PUSH(why->arena, near, i);
    }
    Ints found = same.count > 1 ? spelt_as(why->arena, options, same, line) : same;
    if (found.count == 0) found = near;
    if (found.count == 0)
        return refuse_option(question, line, "an option's number or the start of its name", why);
    *option = found.items[0];
    if (found.count == 1) return true;

    Strings names = {0};
    EACH (each, found)
        PUSH(why->arena, names, options.cells[*each]);
    buffer_format(why, "\"%s\" could be %s\nType %sits number.", line,
                  text_list(why->arena, &names, " or "), same.count ? "" : "more of it, or ");
    return false;
}

bool read_option(const FrayHost *host, const FrayQuestion *question, const char *line, int *option,
                 Buffer *why) {
    if (are_all_numbers(question->options)) return read_number_option(question, line, option, why);
    long position;
    if (is_whole_number(line, &position) && position >= 1 && position <= question->options.count) {
        *option = (int)position - 1;
        return true;
    }
    return read_named_option(host, question, line, option, why);
}
