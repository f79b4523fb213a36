/* Name resolution and scopes. */
#include "tests/unit/support.h"

static const Register *written(const Function *function, unsigned index) {
    return instruction(function, index)->operands[0].reg;
}

static const Stmt *destination(const Function *function, unsigned index) {
    return next_instr(instruction(function, index)->operands[0].label->stmt);
}

Test(names, leading_zeros_name_the_same_register) {
    const Function *kernel = parsed_kernel("mov.b32 %r1, 0; mov.b32 %r001, 0; mov.b32 %r2, 0;");
    cr_assert_eq(written(kernel, 0), written(kernel, 1));
    cr_assert_neq(written(kernel, 0), written(kernel, 2));
}

Test(names, declaration_hides_from_there_to_the_brace) {
    const Function *kernel =
        parsed_kernel("{ mov.b32 %r1, 0; .reg .b32 %r1; mov.b32 %r1, 0; } mov.b32 %r1, 0;");
    cr_assert_neq(written(kernel, 0), written(kernel, 1));
    cr_assert_eq(written(kernel, 0), written(kernel, 2));
}

Test(names, inner_range_hides_only_its_members) {
    const Function *kernel = parsed_kernel(
        "mov.b32 %r2, 0; mov.b32 %r3, 0; { .reg .b32 %r<3>; mov.b32 %r2, 0; mov.b32 %r3, 0; }");
    cr_assert_neq(written(kernel, 0), written(kernel, 2));
    cr_assert_eq(written(kernel, 1), written(kernel, 3));
}

Test(names, inner_range_hides_a_numbered_name) {
    const Function *kernel =
        parsed_kernel(".reg .b32 a1; mov.b32 a1, 0; { .reg .b32 a<2>; mov.b32 a1, 0; }");
    cr_assert_neq(written(kernel, 0), written(kernel, 1));
    cr_assert(written(kernel, 0)->symbol->shadowed);
}

Test(names, sibling_scopes_are_apart) {
    const Function *kernel =
        parsed_kernel("{ .reg .b32 t; mov.b32 t, 0; } { .reg .b32 t; mov.b32 t, 0; }");
    cr_assert_neq(written(kernel, 0), written(kernel, 1));
    cr_assert(scope_encloses(kernel, 0, 2));
    cr_assert_not(scope_encloses(kernel, 1, 2));
}

Test(names, register_hides_a_special_one) {
    const Function *kernel =
        parsed_kernel("mov.b32 %r1, %clock; { .reg .b32 %clock; mov.b32 %r1, %clock; }");
    cr_assert_eq(instruction(kernel, 0)->operands[1].kind, OPERAND_SPECIAL);
    cr_assert_eq(instruction(kernel, 1)->operands[1].kind, OPERAND_REGISTER);
}

Test(names, inner_label_hides_even_before_it_stands) {
    const Function *kernel = parsed_kernel("L: trap; { bra L; L: exit; } bra L;");
    cr_assert(is_opcode(destination(kernel, 1), OP_EXIT));
    cr_assert(is_opcode(destination(kernel, 3), OP_TRAP));
}

Test(names, branch_targets_expand_their_range) {
    const Function *kernel =
        parsed_kernel("T: .branchtargets N<2>, M; brx.idx %r1, T; N0: N1: M: ret;");
    const Stmt *table = instruction(kernel, 0)->operands[1].label->stmt;
    cr_assert_eq(table->count, 3);
    cr_assert_str_eq(table->operands[1].label->name->text, "N1");
}

Test(names, undeclared_callee_is_an_unknown_call) {
    const Function *callee = call_parts(instruction(parsed_kernel("call f, ();"), 0)).callee;
    cr_assert_str_eq(function_name(callee), "f");
    cr_assert_not(callee->is_defined);
}

Test(names, call_goes_through_prototype_and_alias) {
    const Module *module = parsed(
        HEADER ".func f(); .func g(); .func f() { ret; } .alias g, f; .entry k() { call g; }");
    cr_assert_eq(module->functions.count, 3);
    const Function *callee = call_parts(instruction(module->functions.items[2], 0)).callee;
    cr_assert_eq(callee, module->functions.items[0]);
    cr_assert(callee->is_defined && callee->address_taken);
}
