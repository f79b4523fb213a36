/* The shapes that SSA takes, and that the verifier notices when they are wrong. */
#include "ir/verify.h"
#include "tests/unit/support.h"

static const char diamond[] = "mov.b32 %r1, 1; @%p1 bra J; mov.b32 %r1, 2; J: add.s32 %r2, %r1, 1;"
                              "mov.b32 %r2, 3; { .reg .b32 t; add.s32 t, %r2, 1; }";

static Function *function;
static Ssa *ssa;

static const char *fault(void) {
    const Stmt *where;
    const char *text = verify_structure(&test_arena, ssa, &where);
    return text ? text : "none";
}

static void build(Function *subject) {
    function = subject;
    ssa = ssa_build(&test_arena, cfg_build(&test_arena, function));
    cr_assert_str_eq(fault(), "none");
}

static Operand *operand(unsigned index, unsigned position) {
    return &instruction(function, index)->operands[position];
}

static Value *read_by(unsigned index, unsigned position) {
    return &ssa->values[value_read(ssa, operand(index, position))];
}

static void build_diamond(void) {
    build(parsed_kernel(diamond));
}

Test(ssa, join_has_a_phi, .init = build_diamond) {
    const Value *phi = read_by(3, 1);
    cr_assert(phi->kind == VALUE_PHI && phi->input_count == 2);
    cr_assert(phi->inputs[0] == operand(0, 0)->value && phi->inputs[1] == operand(2, 0)->value);
    cr_assert_eq(read_by(1, 1)->kind, VALUE_UNDEFINED);
}

Test(ssa, unread_register_has_no_phi) {
    build(parsed_kernel("mov.b32 %r1, 1; @%p1 bra J; add.s32 %r1, %r1, 2; J: ret;"));
    cr_assert_eq(ssa->first_phi[instruction(function, 3)->block], 0);
}

Test(ssa, loop_carries_its_counter) {
    build(parsed_kernel("mov.b32 %r1, 0; L: add.s32 %r1, %r1, 1; @%p1 bra L; mov.b32 %r2, %r1;"));
    cr_assert_eq(read_by(1, 1)->kind, VALUE_PHI);
    cr_assert_eq(read_by(3, 1)->def, instruction(function, 1));
    cr_assert_eq(read_by(3, 1)->use_count, 2);
}

Test(ssa, guarded_write_merges_with_the_old_value) {
    build(parsed_kernel("mov.b32 %r1, 1; @%p1 mov.b32 %r1, 2; mov.b32 %r2, %r1;"));
    const Value *merge = read_by(2, 1);
    cr_assert_eq(merge->kind, VALUE_GUARDED);
    cr_assert(merge->inputs[0] == operand(0, 0)->value && merge->inputs[1] == operand(1, 0)->value);
}

Test(ssa, partial_write_reads_the_old_value) {
    build(parsed_kernel(".reg .v2 .b32 v; mov.b32 v.x, 1; mov.b32 v.y, 2;"));
    cr_assert_eq(read_by(1, 0)->def, instruction(function, 0));
}

Test(ssa, register_parameters_are_defined_and_used) {
    build(
        parsed(HEADER ".func (.reg .b32 r) f(.reg .b32 a) { mov.b32 r, a; }")->functions.items[0]);
    cr_assert_eq(read_by(0, 1)->kind, VALUE_ARGUMENT);
    cr_assert_eq(ssa->values[operand(0, 0)->value].use_count, 1);
}

Test(ssa, listing_shows_phis_and_guarded_values) {
    const char *input = kernel_with(FORMAT("%s @%%p1 mov.b32 %%r2, 4;", diamond));
    Outcome outcome = optimized("-O0 --print-ssa", input);
    ASSERT_HOLDS(outcome.messages, " = phi(");
    ASSERT_HOLDS(outcome.messages, " = guarded(");
    cr_assert_str_eq(outcome.output, input);
}

TestSuite(verifier, .init = build_diamond);

Test(verifier, value_of_another_register) {
    operand(3, 1)->value = operand(4, 0)->value;
    ASSERT_HOLDS(fault(), "no value of its register");
}

Test(verifier, value_from_one_arm) {
    operand(3, 1)->value = operand(2, 0)->value;
    ASSERT_HOLDS(fault(), "does not dominate its use");
}

Test(verifier, overwritten_value) {
    operand(5, 1)->value = operand(3, 0)->value;
    ASSERT_HOLDS(fault(), "overwritten");
}

Test(verifier, phi_with_an_input_missing) {
    read_by(3, 1)->input_count--;
    ASSERT_HOLDS(fault(), "lacks an input");
}

Test(verifier, phi_with_an_input_on_the_wrong_edge) {
    read_by(3, 1)->inputs[0] = read_by(3, 1)->inputs[1];
    ASSERT_HOLDS(fault(), "does not dominate its edge");
}

Test(verifier, register_outside_its_scope) {
    operand(4, 0)->reg = operand(5, 0)->reg;
    ASSERT_HOLDS(fault(), "not visible");
}

Test(verifier, removed_declaration) {
    operand(5, 0)->reg->symbol->declaration->kind = STMT_REMOVED;
    ASSERT_HOLDS(fault(), "declaration was removed");
}

Test(verifier, removed_label) {
    operand(1, 0)->label->stmt->kind = STMT_REMOVED;
    ASSERT_HOLDS(fault(), "label was removed");
}

Test(verifier, register_of_another_function) {
    operand(0, 0)->reg = instruction(parsed_kernel(diamond), 0)->operands->reg;
    ASSERT_HOLDS(fault(), "another function");
}

Test(verifier, broken_list) {
    instruction(function, 2)->prev = NULL;
    ASSERT_HOLDS(fault(), "list is broken");
}
