// The IR verifier must object to each kind of unsound procedure, or it guards nothing.
#include "unit.h"

#include "optimize/verify.h"

typedef struct {
    const char *complaint; // NULL for a procedure that is sound.
    int count;
    Step steps[8];
} Case;

static Value zero[] = {{CONSTANT}, {CONSTANT}};
static Value first_register[] = {{.reg = 0}, {CONSTANT}};
static Value second_register[] = {{.reg = 1}};
static Value no_such_register[] = {{.reg = 2}};

#define LABEL(number) \
    { OP_LABEL, .result = NO_RESULT, .label = (number) }
#define JUMP(number) \
    { OP_JUMP, .result = NO_RESULT, .label = (number) }
#define LOOP(number) \
    { OP_LOOP, .result = NO_RESULT, .label = (number) }
#define BRANCH(number) \
    { OP_JUMP_LESS, .arg_count = 2, .result = NO_RESULT, .label = (number), .args = first_register }
#define MOVE(from) \
    { OP_MOVE, .arg_count = 1, .result = 0, .args = (from) }
#define HALT \
    { OP_HALT, .result = NO_RESULT }

static const Case CASES[] = {
    {NULL, 6, {MOVE(zero), LABEL(0), BRANCH(1), LOOP(0), LABEL(1), HALT}},
    {"runs off the end", 1, {MOVE(zero)}},
    {"goes backward", 2, {LABEL(0), JUMP(0)}},
    {"never placed", 1, {JUMP(0)}},
    {"placed twice", 3, {LABEL(0), LABEL(0), HALT}},
    {"label does not exist", 1, {JUMP(5)}},
    {"into a loop", 4, {JUMP(1), LABEL(0), LABEL(1), LOOP(0)}},
    {"innermost loop", 4, {LABEL(0), LABEL(1), LOOP(0), LOOP(1)}},
    {"nothing sets", 2, {MOVE(second_register), HALT}},
    {"register that does not exist", 2, {MOVE(no_such_register), HALT}},
    {"number of arguments", 2, {{OP_ADD, .arg_count = 1, .args = zero}, HALT}},
    {"nowhere to go", 2, {{OP_ADD, .arg_count = 2, .result = NO_RESULT, .args = zero}, HALT}},
    {"only the emitter", 2, {{OP_ADD_K, .arg_count = 2, .args = zero}, HALT}},
    {"location does not exist", 2, {{OP_GET_GLOBAL, .location = 3}, HALT}},
};

static void check_cases(void *memory) {
    Arena arena = {.memory = memory};
    static const Model empty_model;
    Compiler compiler = {.arena = &arena, .model = &empty_model};
    for (int i = 0; i < LENGTH(CASES); i++) {
        Case sample = CASES[i];
        Procedure procedure = {
            .steps = {sample.steps, sample.count}, .registers.count = 2, .label_count = 2};
        int position;
        const char *fault = find_broken_rule(&compiler, &procedure, &position);
        if (!sample.complaint) {
            assert_null(fault);
        } else {
            assert_non_null(fault);
            assert_non_null(strstr(fault, sample.complaint));
        }
    }
}

static void each_broken_rule_is_named(void **state) {
    (void)state;
    Memory memory = memory_from(&(FrayHost){0}, SIZE_MAX);
    assert_true(memory_guard(&memory, check_cases, &memory));
    memory_release(&memory);
}

static void the_opcode_columns_agree(void **state) {
    (void)state;
    for (Opcode op = 0; op < OPCODE_COUNT; op++) {
        const OpcodeInfo *info = &opcodes[op];
        assert_int_equal(strlen(info->operands), 4);
        assert_int_equal(opcode_has(op, OP_BRANCHES), info->opposite != OP_NONE);
        assert_int_equal(opcode_has(op, OP_BRANCHES), info->with_field != OP_NONE);
        if (info->opposite != OP_NONE) assert_int_equal(opcodes[info->opposite].opposite, op);
        if (info->with_constant == OP_NONE) continue;
        assert_true(opcode_has(info->with_constant, OP_IS_FINAL));
        assert_non_null(strchr(opcodes[info->with_constant].operands, 'k'));
        assert_int_equal(general_opcode(info->with_constant), op);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_broken_rule_is_named),
                                       cmocka_unit_test(the_opcode_columns_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
