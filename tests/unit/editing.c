/* The builder, the matcher, new blocks, moves, clones and the verifier's types, by what they print.
 * tests/passes/test_editing.py has ptxas and ptxopt-check judge the same on whole programs. */
#include "emit/module.h"
#include "ir/blocks.h"
#include "ir/clone_function.h"
#include "ir/clone_region.h"
#include "ir/verify.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static Function *function;
static const Ssa *ssa;

static void analyse(void) {
    ssa = ssa_build(&test_arena, cfg_build(&test_arena, function));
}

static void open_kernel(const char *body) {
    function = parsed_kernel(body);
    analyse();
}

static Stmt *at(unsigned index) {
    return instruction(function, index);
}

/* The module on one line, once it is verified and is seen to parse. */
static const char *printed(void) {
    const Stmt *where;
    analyse();
    const char *fault = verify_structure(&test_arena, ssa, &where);
    fault = fault ? fault : verify_types(function, &where);
    cr_assert_null(fault, "%s", fault);
    Text text = {test_arena.heap};
    Emitter emitter = emitter_create(function->module, &text, false);
    emit_module(&emitter);
    char *line = arena_string(&test_arena, text.bytes, text.length);
    free(text.bytes);
    parsed(FORMAT("%s", line));
    char *end = line;
    for (const char *c = line; *c; c++)
        if (!strchr(" \t\n", *c))
            *end++ = *c;
        else if (end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    return line;
}

#define ASSERT_PRINTS(part)                                                                        \
    do {                                                                                           \
        const char *text = printed();                                                              \
        ASSERT_HOLDS(text, part);                                                                  \
    } while (0)

Test(builder, results_are_as_wide_as_the_opcode_table_says) {
    open_kernel("@%p1 mov.b32 %r1, 7;");
    Builder builder = builder_after(function, at(0));
    Operand wide = BUILD(&builder, "mul.wide.u32", bare(*at(0)->operands), integer_operand(4));
    builder = with_guard_of(builder, at(0));
    Operand byte = BUILD(&builder, "ld.global.u8", bracketed(wide, 1));
    BUILD(&builder, "popc.b64", wide);
    BUILD(&builder, SPELL("setp.eq.b%d", 16), byte, integer_operand(0));
    ASSERT_PRINTS(
        "{ .reg .b64 %opt_d<1>; .reg .b16 %opt_h<1>; .reg .b32 %opt_w<1>; .reg .pred %opt_p<1>;");
    ASSERT_PRINTS("7; mul.wide.u32 %opt_d0, %r1, 4; @%p1 ld.global.u8 %opt_h0, [%opt_d0+1]; "
                  "@%p1 popc.b64 %opt_w0, %opt_d0; @%p1 setp.eq.b16 %opt_p0, %opt_h0, 0; }");
}

Test(builder, a_name_counts_from_its_declaration_on) {
    open_kernel("mov.b32 %r1, 1; L: .reg .b32 late; mov.b32 late, 2; { .reg .b32 in; mov.b32 in, "
                "3; } ret;");
    const Symbol *late = at(1)->operands->reg->symbol;
    Builder before = builder_after(function, function->labels.items[0]->stmt);
    Builder after = builder_before(function, at(1));
    cr_expect(can_name(function, late, at(1)) && !can_name(function, late, at(0)));
    cr_expect(!can_name(function, at(2)->operands->reg->symbol, at(3)));
    cr_expect(!can_name(function, late, add_instruction(&before, "ret", NULL, 0)));
    cr_expect(can_name(function, late, add_instruction(&after, "ret", NULL, 0)));
}

Test(builder, a_moved_instruction_prints_in_its_new_place_with_its_text_and_line) {
    open_kernel(".loc 1 5 0\nmov.b32 %r1, 1;\n.loc 1 9 2\n.pragma \"used_bytes_mask 3\";\n"
                "ld.global.b32 %r2,[%rd1+0x10];\nmov.b32 %r3, 3;");
    Builder builder = builder_before(function, at(0));
    move_instruction(&builder, at(1));
    ASSERT_PRINTS(
        ".loc 1 5 0 .loc 1 9 2 .pragma \"used_bytes_mask 3\"; ld.global.b32 %r2,[%rd1+0x10]; "
        ".loc 1 5 0 mov.b32 %r1, 1; .loc 1 9 2 mov.b32 %r3, 3; }");
}

Test(blocks, a_split_takes_a_name_that_is_free) {
    open_kernel("$opt_L1: mov.b32 %r1, 1; mov.b32 %r2, 2;");
    Label *label = split_before(function, at(1));
    cr_expect_str_neq(label->name->text, "$opt_L1");
    ASSERT_PRINTS(FORMAT("1; %s: mov.b32 %%r2, 2;", label->name->text));
    cr_expect_eq(at(1)->block, at(0)->block + 1);
}

static void add_marked_preheader(const char *body) {
    open_kernel(body);
    cr_assert(can_add_preheader(ssa->cfg, ssa->cfg->loops[0]));
    Builder builder = add_preheader(ssa->cfg, ssa->cfg->loops[0]);
    add_instruction(&builder, "membar.gl", NULL, 0);
}

Test(blocks, a_preheader_takes_every_way_in_and_no_way_round) {
    add_marked_preheader("@%p1 bra H; mov.b32 %r1, 1; H: add.s32 %r1, %r1, 1; @%p2 bra H;");
    ASSERT_PRINTS("@%p1 bra $opt_L1; mov.b32 %r1, 1; $opt_L1: membar.gl; H: add.s32 %r1, %r1, 1; "
                  "@%p2 bra H;");
    cr_expect_eq(ssa->cfg->loops[0]->header->pred_count, 2);
}

Test(blocks, a_latch_that_fell_into_the_header_jumps_over_the_preheader) {
    add_marked_preheader("bra H; B: add.s32 %r1, %r1, 1; H: @%p2 bra B;");
    ASSERT_PRINTS("bra $opt_L2; B: add.s32 %r1, %r1, 1; bra H; $opt_L2: membar.gl; H: @%p2 bra B;");
}

Test(blocks, a_table_cannot_be_sent_to_a_preheader) {
    open_kernel("T: .branchtargets H, E; brx.idx %r1, T; H: @%p1 bra H; E: ret;");
    cr_expect(!can_add_preheader(ssa->cfg, ssa->cfg->loops[0]));
}

static Label *clone_loop(const char *body, unsigned loop) {
    open_kernel(body);
    return clone_region(&test_arena, ssa,
                        loop_region(&test_arena, ssa->cfg, ssa->cfg->loops[loop]));
}

Test(cloner, only_what_stays_inside_gets_a_fresh_register) {
    cr_assert(clone_loop(
        "mov.b32 %r1, 0; H: .pragma \"nounroll\"; add.s32 %r2, %r1, 1; mov.b32 %r1, %r2;"
        "mov.b32 %r3, %r2; setp.lt.s32 %p1, %r2, 9; @%p1 bra H; st.global.b32 [0], %r3; ret;",
        0));
    ASSERT_PRINTS(
        "@%p1 bra H; $opt_L2: st.global.b32 [0], %r3; ret; $opt_L3: $opt_L1: .pragma \"nounroll\"; "
        "add.s32 %opt_w0, %r1, 1; mov.b32 %r1, %opt_w0; mov.b32 %r3, %opt_w0; "
        "setp.lt.s32 %opt_p0, %opt_w0, 9; @%opt_p0 bra $opt_L1; bra $opt_L2; }");
}

Test(cloner, a_value_that_leaves_and_comes_back_is_shared) {
    cr_assert(clone_loop("O: mov.b32 %r2, 0; H: add.s32 %r1, %r1, 1; @%p1 bra H; @%p2 bra O;", 1));
    ASSERT_PRINTS("ret; $opt_L4: $opt_L2: add.s32 %r1, %r1, 1;");
    cr_expect(!clone_loop(
        "O: mov.b32 %r2, 0; H: { .reg .b32 t; add.s32 t, t, 1; } @%p1 bra H; @%p2 bra O;", 1));
}

Test(cloner, a_scope_is_declared_again_and_storage_is_not) {
    cr_assert(clone_loop(
        ".loc 1 4 0\nH: .local .b32 x; { .reg .b32 t; I: ld.local.b32 t, [x]; } @%p1 bra H;\n"
        ".loc 1 8 0\nret;",
        0));
    ASSERT_PRINTS("ret; $opt_L5: .loc 1 4 0 $opt_L2: { .reg .b32 t; $opt_L3: ld.local.b32 t, [x]; "
                  "} @%p1 bra $opt_L2;");
}

Test(cloner, a_table_in_the_region_leads_to_the_copies) {
    cr_assert(clone_loop("H: T: .branchtargets H, E; brx.idx %r1, T; E: ret;", 0));
    ASSERT_PRINTS("$opt_L3: $opt_L4: .branchtargets $opt_L3, E; brx.idx %r1, $opt_L4; }");
}

Test(cloner, refuses_what_would_mean_something_else) {
    static const char *const bodies[] = {
        "{ .reg .b32 t; H: add.s32 t, t, 1; @%p1 bra H; }",
        "H: { .shared .b32 s; st.shared.b32 [s], 1; } @%p1 bra H;",
        "T: .branchtargets H, E; H: brx.idx %r1, T; E: ret;",
        "bra H; B: { .reg .pred t; @t bra E; } H: @%p1 bra B; E: ret;",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        cr_expect(!clone_loop(bodies[i], 0) && !function->changed, "%s", bodies[i]);
    open_kernel("@%p1 bra B; A: mov.b32 %r1, 1; B: mov.b32 %r2, 2;");
    const Block *blocks[] = {&ssa->cfg->blocks[1], &ssa->cfg->blocks[2]};
    cr_expect(!clone_region(&test_arena, ssa, (Region){blocks[0], {blocks, 2, 2}}));
}

Test(cloner, a_function_and_its_copy_change_apart) {
    Module *module = parsed(HEADER ".visible .func f(.reg .b32 a) { L: add.s32 a,a,1; bra L; }\n"
                                   ".func g() { .shared .b32 s; }");
    cr_expect(!can_clone_function(module->functions.items[1]));
    function = clone_function(module->functions.items[0], "two");
    set_mnemonic(function, at(0), "sub.s32");
    ASSERT_PRINTS(
        ".func f$two(.reg .b32 a); .visible .func f(.reg .b32 a) { L: add.s32 a,a,1; bra L; } "
        ".func f$two(.reg .b32 a) { L: sub.s32 a, a, 1; bra L; }");
}

Test(matcher, follows_definitions_and_tries_both_orders) {
    open_kernel("mov.b32 %r1, 255; shr.u32 %r2, %r5, 4; and.b32 %r3, %r1, %r2; sub.s32 %r4, 1, %r3;"
                "add.sat.s32 %r6, %r3, 1; @%p1 shr.u32 %r2, %r5, 4; and.b32 %r3, %r2, 1;");
    Stmt *shift;
    Operand *x;
    int64_t count;
    int64_t mask;
    Pattern shifted = RESULT_OF(&shift, OP_SHR, REGISTER(&x), CONSTANT(&count));
    cr_assert(MATCH(ssa, at(2), OP_AND, shifted, CONSTANT(&mask)));
    cr_expect(shift == at(1) && x == &at(1)->operands[1] && count == 4 && mask == 255);
    cr_expect(!MATCH(ssa, at(2), OP_OR, ANYTHING, ANYTHING));
    cr_expect(!MATCH(ssa, at(3), OP_SUB, REGISTER(&x), CONSTANT(&count)), "sub does not commute");
    cr_expect(!MATCH(ssa, at(4), OP_ADD, ANYTHING, ANYTHING), "a modifier changes the meaning");
    cr_expect(!MATCH(ssa, at(6), OP_AND, shifted, ANYTHING), "a guarded write may not run");
}

Test(verifier, tells_each_ill_typed_instruction_from_its_twin) {
    static const char *const rows[][3] = {
        {"add.s32 %r1, %r2, 1;", "add.s32 %r1, %rd2, 1;", "too wide"},
        {"mul.wide.u32 %rd1, %r1, 4;", "mul.wide.u32 %r1, %r1, 4;", "too narrow"},
        {"shl.b64 %rd1, %rd1, %r1;", "shl.b64 %rd1, %rd1, %rd2;", "too wide"},
        {"mov.b32 %r1, %f1;", "add.s32 %r1, %f1, 1;", "wrong type"},
        {"selp.b32 %r1, 1, 2, %p1;", "selp.b32 %r1, 1, 2, %r2;", "wrong type"},
        {"setp.eq.b32 %p1|%p2, %r1, 0;", "setp.eq.b32 %r2, %r1, 0;", "wrong type"},
        {"ld.global.u8 %r1, [%rd1];", "ld.global.u64 %r1, [%rd1];", "too narrow"},
        {"st.global.f32 [%rd1], %r1;", "st.global.f32 [%f1], %r1;", "no integer"},
        {"cvt.u32.u16 %r1, %rd1;", "cvt.u32.u64 %r1, %r2;", "too narrow"},
        {"mov.b64 %rd1, {%r1, %f1};", "mov.b64 %rd1, {%rd2, %r1};", "too wide"},
        {"add.f32 %f1, %f1, 1.0;", "add.f32 %f1, %f1, 1;", "stands for a float"},
        {"mov.b32 %r1, 0f00000000;", "mov.u32 %r1, 0f00000000;", "stands for an integer"},
        {"neg.s32 %r1, %r2;", "neg.s32 %r1;", "missing"},
        {"popc.b32 %r1, %r2;", "popc.b32 %r1, %r2, 1;", "too many"},
        {"ld.global.v2.u32 {%r1, %r2}, [0];", "ld.global.v2.u32 %r1, [0];", "too few elements"},
        {"cvt.u64.u32 %rd1, %tid.x;", "add.s32 %r1, %r1, %tid.x;", "only a mov"},
        {"mov.b64 %rd1, {%r1, %r2};", "not.b64 %rd1, {%r1, %r2};", "no single value"},
        {"and.b32 %r1, %r1, 1;", "and.u32 %r1, %r1, 1;", "does not take"},
        {"setp.ne.b32 %p1, %r1, 0;", "setp.lt.b32 %p1, %r1, 0;", "no such comparison"},
        {"mul.lo.s32 %r1, %r1, 3;", "mul.s32 %r1, %r1, 3;", "needs .lo"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const Stmt *where;
        cr_expect_null(verify_types(parsed_kernel(rows[i][0]), &where), "%s", rows[i][0]);
        const char *fault = verify_types(parsed_kernel(rows[i][1]), &where);
        cr_expect(fault && strstr(fault, rows[i][2]), "%s: %s", rows[i][1], fault);
    }
}

Test(verifier, blames_no_pass_for_input_that_is_ill_typed) {
    Outcome outcome =
        optimized("--verify-each", kernel_with("add.s32 %r1, %rd2, 1; st.global.b32 [0], %r1;"
                                               "mov.b32 %r3, 0;"));
    cr_assert_eq(outcome.status, PTXOPT_OK);
    ASSERT_HOLDS(outcome.messages,
                 "5:1: a register is too wide, so this function's types are not verified");
}
