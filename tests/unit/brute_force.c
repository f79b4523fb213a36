/* The scalar analysis against runs of random programs of 8 and 16 bits, on every value of an input.
 * The arithmetic here is the test's own. */
#include "opt/analysis/scalar/scalars.h"
#include "tests/unit/support.h"

enum { PROGRAMS = 700, MOST_REPEATS = 256 };

#define PICK(...)                                                                                  \
    ((const char *[]){__VA_ARGS__}[random_below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

/* b0 and b1 are inputs, and b6 counts towards b7. */
static const char *byte_source(void) {
    return random_below(3) ? FORMAT("b%u", random_below(8))
                           : PICK("0", "1", "2", "3", "4", "7", "16", "127", "128", "-1", "-4");
}

static const char *word_source(void) {
    return random_below(3) ? FORMAT("h%u", random_below(2))
                           : PICK("1", "4", "255", "256", "-2", "32767");
}

static const char *random_instruction(void) {
    const char *sign = PICK("s", "u");
    const char *byte = FORMAT("b%u", 2 + random_below(4));
    const char *word = FORMAT("h%u", random_below(2));
    const char *a = byte_source();
    const char *b = byte_source();
    switch (random_below(12)) {
    case 0:
        return FORMAT("%s.%s8 %s, %s;", PICK("mov", "neg", "not"), sign, byte, a);
    case 1:
        return FORMAT("mad.lo.%s8 %s, %s, %s, b%u;", sign, byte, a, b, random_below(8));
    case 2:
        return FORMAT("%s.%s8 %s, %s, %u;", PICK("shl", "shr"), sign, byte, a, random_below(10));
    case 3:
        return FORMAT("%s.%s8 %s, %s, %s;", PICK("div", "rem"), sign, byte, a, PICK("1", "3", "8"));
    case 4:
        return FORMAT("cvt.%s.%s8 %s, %s;", PICK("s16", "u16", "s8", "u8"), sign, word, a);
    case 5:
        return random_below(2) ? FORMAT("cvt.u8.%s16 %s, %s;", sign, byte, word)
                               : FORMAT("mad.wide.%s8 %s, %s, %s, h0;", sign, word, a, b);
    case 6:
        return FORMAT("%s.%s16 %s, h1, %s;", PICK("add", "sub", "or", "mul.lo", "min"), sign, word,
                      word_source());
    default:
        return FORMAT("%s%s.%s8 %s, %s, %s;", random_below(8) ? "" : "@p ",
                      PICK("add", "add", "sub", "mul.lo", "or", "or", "and", "xor", "min", "max"),
                      sign, byte, a, b);
    }
}

static const char *random_instructions(void) {
    const char *text = "";
    for (uint32_t count = random_below(5); count; count--)
        text = FORMAT("%s%s\n", text, random_instruction());
    return text;
}

static const char *random_test(const char *a, const char *b) {
    bool turned = random_below(2);
    const char *compare = PICK("lt", "le", "gt", "ge", "ne", "ne", "eq");
    return FORMAT("setp.%s.%s8 p, %s, %s; @%sp", compare, PICK("s", "u"), turned ? b : a,
                  turned ? a : b, PICK("", "!"));
}

static const char *random_program(void) {
    const char *parts[] = {random_instructions(),
                           random_test(FORMAT("b%u", random_below(6)), byte_source()),
                           random_instructions(),
                           byte_source(),
                           random_below(2) ? byte_source() : "b2",
                           PICK("1", "-1", "b1", "3"),
                           random_instructions(),
                           PICK("1", "1", "-1", "2", "4", "-4", "3", "-5"),
                           random_test("b6", "b7"),
                           random_instructions()};
    return FORMAT(HEADER ".entry k() { .reg .b8 b<10>; .reg .b16 h<2>; .reg .pred p;\n"
                         "ld.global.u8 b0, [0]; ld.global.u8 b1, [1]; setp.lt.u8 p, b0, b1;\n"
                         "and.b8 b2, b0, 60; mov.b8 b3, 5; shl.b8 b4, b1, 2; mov.b8 b5, b0; mov.b8 "
                         "b6, 0; mov.b8 b7, 0;\n"
                         "cvt.u16.u8 h0, b0; mov.b16 h1, 3;\n%s%s bra JOIN;\n%sJOIN:\n"
                         "mov.b8 b6, %s; mov.b8 b7, %s;\nLOOP: add.s8 b5, b5, %s;\n%s"
                         "add.s8 b6, b6, %s; %s bra LOOP;\n%smov.b8 b8, b2; mov.b8 b9, b5; }",
                  parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7],
                  parts[8], parts[9]);
}

static int64_t number_in(int64_t value, Type type) {
    int64_t size = (int64_t)1 << type.bits;
    value &= size - 1;
    return type.kind == CLASS_SIGNED && value >= size / 2 ? value - size : value;
}

static int64_t compute(const Mnemonic *mnemonic, const int64_t *in) {
    int64_t a =
        number_in(in[0], mnemonic->opcode == OP_CVT ? mnemonic->source_type : mnemonic->type);
    int64_t b = number_in(in[1], mnemonic->type);
    const bool holds[] = {[CMP_EQ] = a == b, [CMP_NE] = a != b,  [CMP_LT] = (a < b),
                          [CMP_LE] = a <= b, [CMP_GT] = (a > b), [CMP_GE] = a >= b};
    const int64_t results[] = {[OP_MOV] = a,
                               [OP_CVT] = number_in(a, mnemonic->type),
                               [OP_NEG] = -a,
                               [OP_NOT] = ~a,
                               [OP_ADD] = a + b,
                               [OP_SUB] = a - b,
                               [OP_MUL] = a * b,
                               [OP_MAD] = a * b + in[2],
                               [OP_AND] = a & b,
                               [OP_OR] = a | b,
                               [OP_XOR] = a ^ b,
                               [OP_MIN] = a < b ? a : b,
                               [OP_MAX] = a < b ? b : a,
                               [OP_SHL] = a * (1 << (b & 15)),
                               [OP_SHR] = a >> (b & 15),
                               [OP_DIV] = b ? a / b : 0,
                               [OP_REM] = b ? a % b : 0,
                               [OP_SETP] = holds[mnemonic->compare]};
    return results[mnemonic->opcode];
}

typedef struct Machine {
    Scalars *scalars;
    const char *program;
    int64_t inputs[2];
    int64_t *values; /* by id: the latest of each */
    int64_t repeats;
} Machine;

static int64_t value_of_sum(const Machine *machine, Sum sum);

static int64_t value_of_node(const Machine *machine, const Node *node) {
    int64_t in[4] = {0};
    for (uint32_t i = 0; node->kind != NODE_SUM && i < node->count; i++)
        in[i] = value_of_sum(machine, operand_of(node, i));
    switch (node->kind) {
    case NODE_SUM:
        return value_of_sum(machine, (Sum){node});
    case NODE_VALUE:
        return machine->values[node->latest];
    case NODE_ITERATION:
        return machine->repeats;
    case NODE_EXTENSION:
        return number_in(in[0], node->type);
    case NODE_PRODUCT:
        return in[0] * in[1];
    default:
        return compute(node->what, in);
    }
}

/* Modulo 2^16, which serves both widths. */
static int64_t value_of_sum(const Machine *machine, Sum sum) {
    int64_t total = sum.constant;
    EACH_TERM (term, sum)
        total += term->scale * value_of_node(machine, term->node);
    return total & UINT16_MAX;
}

static bool stands_for(Interval range, int64_t value, unsigned bits) {
    for (int64_t number = range.low + ((value - range.low) & (int64_t)low_mask(bits));
         number <= range.high; number += (int64_t)1 << bits)
        if (interval_holds(range, number))
            return true;
    return false;
}

static void check(const Machine *machine, const Stmt *stmt, const Operand *operand) {
    Scalars *scalars = machine->scalars;
    unsigned bits = operand->reg->type.bits;
    int64_t value = machine->values[operand->value];
    Interval range = range_in(scalars, operand->value, block_of(scalars->ssa->cfg, stmt));
    KnownBits known = interval_bits(range, bits);
    const char *wrong =
        !stands_for(range, value, bits)                  ? "range"
        : (value & known.zeros) || (~value & known.ones) ? "bits"
        : (value_of_sum(machine, sum_of(scalars, operand->value)) ^ value) & low_mask(bits) ? "sum"
                                                                                            : NULL;
    if (wrong)
        cr_assert_fail("the %s of operand %d of instruction %u, with %d and %d:\n%s", wrong,
                       (int)(operand - stmt->operands), stmt->index, (int)machine->inputs[0],
                       (int)machine->inputs[1], machine->program);
}

static bool is_enabled(const Machine *machine, const Stmt *stmt) {
    const Operand *guard = guard_of(stmt);
    return !guard || machine->values[guard->value] != ((guard->flags & NEGATED) != 0);
}

static void execute(Machine *machine, const Stmt *stmt) {
    int64_t in[3] = {0};
    for (uint32_t i = 1; i < stmt->count; i++) {
        const Operand *operand = &stmt->operands[i];
        in[i - 1] = operand->value ? machine->values[operand->value] : operand->number;
        if (operand->value)
            check(machine, stmt, operand);
    }
    const Operand *result = stmt->operands;
    int64_t value = is_opcode(stmt, OP_LD) ? machine->inputs[in[0]] : compute(stmt->mnemonic, in);
    machine->values[result->value] = value & (int64_t)low_mask(result->reg->type.bits);
    if (result->reg->type.bits > 1)
        check(machine, stmt, result);
    if (stmt->guarded) {
        const Value *merge = value_of(machine->scalars->ssa, value_after(stmt, result));
        machine->values[value_after(stmt, result)] =
            machine->values[merge->inputs[is_enabled(machine, stmt)]];
    }
}

/* Returns whether the loop ends. A register has one phi a block, so none reads another. */
static bool run(Machine *machine) {
    const Ssa *ssa = machine->scalars->ssa;
    machine->repeats = 0;
    for (const Block *block = ssa->cfg->blocks;;) {
        const Block *next = block + 1;
        EACH_IN_BLOCK (stmt, block)
            if (!is_opcode(stmt, OP_BRA))
                execute(machine, stmt);
            else if (is_enabled(machine, stmt))
                next = target_of(ssa->cfg, stmt);
        if (block->leaves || (next == block && ++machine->repeats == MOST_REPEATS))
            return block->leaves;
        uint32_t edge = 0;
        while (next->preds[edge] != block)
            edge++;
        EACH_PHI (phi, ssa, next->id)
            machine->values[phi] = machine->values[value_of(ssa, phi)->inputs[edge]];
        block = next;
    }
}

Test(brute_force, ranges_bits_sums_and_trip_counts_hold_in_every_run) {
    int constant = 0;
    int symbolic = 0;
    for (int count = 0; count < PROGRAMS; count++) {
        const char *program = random_program();
        const Cfg *cfg = cfg_build(&test_arena, parsed(program)->functions.items[0]);
        Pass pass = {.arena = &test_arena, .ssa = ssa_build(&test_arena, cfg)};
        Machine machine = {scalars_of(&pass), program,
                           .values = NEW_ARRAY(&test_arena, int64_t, pass.ssa->count)};
        Repeats repeats = repeats_of(machine.scalars, cfg->loops[0]);
        constant += repeats.bits && !repeats.count.terms;
        symbolic += repeats.count.terms != NULL;
        for (; machine.inputs[0] < 256; machine.inputs[0]++) {
            machine.inputs[1] = random_below(256);
            bool ends = run(&machine);
            int64_t predicted =
                value_of_sum(&machine, repeats.count) & (int64_t)low_mask(repeats.bits);
            if (repeats.bits && (!ends || predicted != machine.repeats))
                cr_assert_fail("%d repeats, not %d, with %d and %d:\n%s", (int)machine.repeats,
                               (int)predicted, (int)machine.inputs[0], (int)machine.inputs[1],
                               program);
        }
    }
    cr_expect(constant > PROGRAMS / 10 && symbolic > PROGRAMS / 20, "%d constant, %d symbolic",
              constant, symbolic);
}
