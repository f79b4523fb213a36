/* Literals and constant expressions. */
#include "tests/unit/support.h"

typedef struct Example {
    const char *text;
    uint64_t bits;
} Example;

static void check(const Example *examples, size_t count, OperandKind kind) {
    for (size_t i = 0; i < count; i++) {
        const Function *kernel = parsed_kernel(FORMAT("mov.b64 %%rd1, %s;", examples[i].text));
        Operand value = instruction(kernel, 0)->operands[1];
        cr_expect(value.kind == kind && (uint64_t)value.number == examples[i].bits,
                  "%s is %llx, of kind %d", examples[i].text, (unsigned long long)value.number,
                  value.kind);
    }
}

Test(constants, integer_literals) {
    static const Example examples[] = {
        {"0", 0},
        {"42", 42},
        {"42U", 42},
        {"052", 42},
        {"0x2A", 42},
        {"0X2aU", 42},
        {"0b101010", 42},
        {"WARP_SZ", 32},
        {"18446744073709551615", UINT64_MAX},
        {"-9223372036854775808", (uint64_t)1 << 63},
    };
    check(examples, COUNT_OF(examples), OPERAND_INTEGER);
}

Test(constants, precedence_is_that_of_c) {
    static const Example examples[] = {
        {"1 + 2 * 3", 7},   {"(1 + 2) * 3", 9},   {"10 - 3 - 2", 5},
        {"1 << 2 + 1", 8},  {"1 | 2 ^ 3 & 5", 3}, {"1 < 2 == 1", 1},
        {"1 || 0 && 0", 1}, {"!5 + !0", 1},       {"0 ? 1 : 0 ? 2 : 3", 3},
        {"2 >= 2", 1},      {"2 <= 1", 0},        {"2 != 2", 0},
        {"- -4", 4},
    };
    check(examples, COUNT_OF(examples), OPERAND_INTEGER);
}

Test(constants, signedness) {
    static const Example examples[] = {
        {"-7 / 2", (uint64_t)-3},
        {"-8 >> 1", (uint64_t)-4},
        {"-8 >> 1U", (uint64_t)-4},
        {"(.u64)-8 >> 61", 7},
        {"-1 < 0", 1},
        {"-1 < 0U", 0},
        {"0xffffffffffffffff > 0", 1},
        {"(.s64)0xffffffffffffffff > 0", 0},
        {"~0 >> 63", 1},
        {"-1 % 10", 5},
        {"(.s64)0x8000000000000000 / -1", (uint64_t)1 << 63},
    };
    check(examples, COUNT_OF(examples), OPERAND_INTEGER);
}

Test(constants, doubles_round_to_nearest_even) {
    static const Example examples[] = {
        {"1.5", 0x3ff8000000000000},
        {".5", 0x3fe0000000000000},
        {"2.", 0x4000000000000000},
        {"1e3", 0x408f400000000000},
        {"0.1", 0x3fb999999999999a},
        {"-0.0", 0x8000000000000000},
        {"0.00125E+2", 0x3fc0000000000000},
        {"5e-324", 1},
        {"1.5 * 2.0", 0x4008000000000000},
        {"9007199254740993.0", 0x4340000000000000},
        {"0d7FF8000000000001", 0x7ff8000000000001},
    };
    check(examples, COUNT_OF(examples), OPERAND_F64);
}

Test(constants, a_far_digit_breaks_a_tie) {
    Example example = {FORMAT("9007199254740993.%02000d", 1), 0x4340000000000001};
    check(&example, 1, OPERAND_F64);
}

Test(constants, single_keeps_its_bits) {
    static const Example examples[] = {{"0f3F800000", 0x3f800000}, {"0Fffc00001", 0xffc00001}};
    check(examples, COUNT_OF(examples), OPERAND_F32);
}

Test(constants, sizes_of_variables) {
    static const Example examples[] = {
        {".u16 x", 2},
        {".v4 .f32 x[3]", 48},
        {".b8 x[2 * 8][3]", 48},
        {".u32 x[] = {1, 2, 3}", 12},
        {".u32 x[][2] = {{1, 2}, {3}, {4}}", 24},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const Module *module = parsed(FORMAT(HEADER ".global %s;", examples[i].text));
        cr_expect_eq(module->symbols.items[0]->size, examples[i].bits, "%s", examples[i].text);
    }
}
