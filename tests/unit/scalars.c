/* What the scalar analysis must find. brute_force.c checks that all it finds is true. */
#include "opt/analysis/scalar/scalars.h"
#include "ir/fold.h"
#include "tests/unit/support.h"

static Pass pass;

static Scalars *analysed_source(const char *source, const Promises *promises) {
    Function *function = parsed(source)->functions.items[0];
    promises_attach(promises, function);
    const Cfg *cfg = cfg_build(&test_arena, function);
    pass = (Pass){.function = function,
                  .assumptions = promises->assumptions,
                  .arena = &test_arena,
                  .cfg = cfg,
                  .ssa = ssa_build(&test_arena, cfg)};
    return scalars_of(&pass);
}

static Scalars *analysed(const char *body) {
    return analysed_source(kernel_with(body), &(Promises){0});
}

static const Stmt *at(unsigned index) {
    return instruction(pass.function, index);
}

static Sum sum_made_by(unsigned index) {
    return sum_of(scalars_of(&pass), at(index)->operands->value);
}

static const char *range_read_by(unsigned index) {
    Interval range = range_at(scalars_of(&pass), &at(index)->operands[1], at(index), 32);
    return FORMAT("%lld..%lld by %llu", (long long)range.low, (long long)range.high,
                  (unsigned long long)range.stride);
}

Test(scalars, equal_sums_are_one_however_they_are_made) {
    analysed("mad.lo.s32 %r3, %r1, 12, %r2; add.s32 %r4, %r1, %r1; sub.s32 %r4, %r4, %r2; neg.s32 "
             "%r5, %r1;"
             "sub.s32 %r4, %r4, %r5; shl.b32 %r4, %r4, 2; or.b32 %r4, %r4, 3; mad.lo.s32 %r6, %r2, "
             "5, %r4;"
             "or.b32 %r7, %r3, 3;");
    cr_expect(sum_made_by(7).terms == sum_made_by(0).terms && sum_made_by(7).constant == 3);
    cr_expect(sum_made_by(8).terms != sum_made_by(0).terms, "this `or` may not add");
}

Test(scalars, a_conversion_into_a_wider_register_extends_twice) {
    analysed("cvt.s32.s8 %r2, %r1; cvt.s16.s8 %r3, %r1; cvt.u16.s8 %r4, %r1;");
    cr_expect(sums_equal(sum_made_by(0), sum_made_by(1)));
    cr_expect(!sums_equal(sum_made_by(0), sum_made_by(2)));
}

Test(scalars, a_pointer_that_advances_equals_its_base_plus_an_index) {
    analysed("mov.b64 %rd2, %rd1; mov.b64 %rd3, 0; L: add.s64 %rd2, %rd2, 8; mad.lo.s64 %rd4, "
             "%rd3, 8, %rd1;"
             "add.s64 %rd3, %rd3, 1; add.s64 %rd5, %rd5, %rd6; add.s64 %rd7, %rd6, %rd7;"
             "sub.s64 %rd8, %rd5, %rd7; @%p1 bra L;");
    cr_expect(sum_made_by(2).terms == sum_made_by(3).terms && sum_made_by(2).constant == 8);
    cr_expect(!is_fixed_in(pass.ssa, sum_made_by(2), pass.cfg->loops[0]));
}

Test(scalars, counters_with_one_stride_keep_their_distance) {
    analysed("mov.b32 %r1, 5; mov.b32 %r2, 2; L: add.s32 %r1, %r1, %r7; add.s32 %r2, %r7, %r2;"
             "sub.s32 %r3, %r1, %r2; @%p1 bra L;");
    cr_expect(sums_equal(sum_made_by(4), constant_sum(3)));
}

Test(scalars, a_fact_holds_below_its_branch_for_every_query) {
    Scalars *scalars = analysed(
        "ld.global.b32 %r1, [0]; or.b32 %r2, %r1, 256; setp.ge.u32 %p1, %r1, 200; @%p1 bra E;"
        "or.b32 %r3, %r1, 256; E: mov.b32 %r4, %r1;");
    ValueId x = at(0)->operands->value;
    Type type = {CLASS_UNSIGNED, 32};
    cr_expect_str_eq(range_read_by(4), "0..199 by 1");
    cr_expect_str_eq(range_read_by(5), range_read_by(1));
    cr_expect(sum_made_by(4).terms == sum_made_by(0).terms &&
              sum_made_by(1).terms != sum_made_by(0).terms);
    cr_expect(cannot_wrap(scalars, x, 9, type, block_of(pass.cfg, at(4))));
    cr_expect(!cannot_wrap(scalars, x, 9, type, block_of(pass.cfg, at(5))));
    KnownBits bits =
        interval_bits(range_in(scalars, at(4)->operands->value, block_of(pass.cfg, at(4))), 32);
    cr_expect(bits.ones == 256 && bits.zeros == 0xfffffe00);
}

Test(scalars, promised_and_tested_facts_come_in_as_proved_ones_do) {
    const char *source =
        kernel_with("ld.global.b32 %r1, [0]; add.s32 %r2, %r1, 1; L: mov.b32 %r3, %r2;");
    Scalars *scalars = analysed_source(source, &(Promises){0});
    cr_expect_eq(grounds_for(scalars, FACT_DID_NOT_WRAP, at(1)->operands->value, pass.cfg->blocks),
                 UNGROUNDED);
    scalars = analysed_source(source, &(Promises){ASSUME_NO_INDEX_WRAP});
    cr_expect_eq(grounds_for(scalars, FACT_DID_NOT_WRAP, at(1)->operands->value, pass.cfg->blocks),
                 PROMISED);
    cr_expect_str_neq(range_read_by(2), "1..10 by 1");
    Operand ten = integer_operand(10);
    add_fact(
        scalars, at(0)->operands->value,
        (Fact){
            FACT_COMPARES, TESTED, pass.cfg->blocks, .other = &ten, CMP_LT, {CLASS_UNSIGNED, 32}});
    forget_ranges(scalars);
    cr_expect_str_eq(range_read_by(2), "1..10 by 1");
}

Test(scalars, a_counted_loop_bounds_its_counters) {
    Scalars *scalars =
        analysed("mov.b32 %r1, 64; mov.b32 %r2, 1; L: add.s32 %r2, %r2, 3; add.s32 %r1, %r1, -4;"
                 "or.b32 %r3, %r1, 2; setp.gt.u32 %p1, %r3, 2; @%p1 bra L;");
    cr_expect_eq(trip_count(scalars, pass.cfg->loops[0]), 16);
    cr_expect_str_eq(range_read_by(2), "1..46 by 3");
}

Test(scalars, a_latch_of_two_loops_bounds_only_the_one_that_its_edge_goes_round) {
    analysed("mov.b32 %r1, 0; bra O; B: setp.lt.s32 %p1, %r2, 2; mov.b32 %r1, %r2; @%p1 bra I;"
             "O: add.s32 %r2, %r1, 1; @%p2 bra E; I: bra B; E: ret;");
    cr_expect_str_eq(range_read_by(5), "-2147483648..2147483647 by 1");
}

Test(scalars, a_widened_counter_does_not_cancel_a_wide_one) {
    Scalars *scalars = analysed(
        "mov.b32 %r1, 0; mov.b64 %rd1, 0; L: add.s32 %r1, %r1, 1024; add.s64 %rd1, %rd1, 1024;"
        "@%p1 bra L; cvt.s64.s32 %rd2, %r1; sub.s64 %rd2, %rd2, %rd1; mov.b64 %rd3, %rd2;");
    cr_expect(!progression_at(scalars, &at(7)->operands[1], at(7)).known);
}

Test(scalars, only_whole_addresses_compare_as_their_offsets) {
    static const char *const spaces[] = {"shared", "global"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        Scalars *scalars = analysed(FORMAT(
            ".%s .b8 a[64]; mov.u64 %%rd1, a; cvt.u32.u64 %%r1, %%rd1; add.s32 %%r2, %%r1, 64;"
            "L: add.s32 %%r1, %%r1, 4; setp.lt.s32 %%p1, %%r1, %%r2; @%%p1 bra L;",
            spaces[i]));
        cr_expect_eq(trip_count(scalars, pass.cfg->loops[0]), i ? 0 : 16);
    }
}

Test(scalars, a_trip_count_may_be_a_sum) {
    Scalars *scalars =
        analysed("mad.lo.s64 %rd2, %rd3, 4, %rd1; mov.b64 %rd4, %rd3; L: add.s64 %rd4, %rd4, -1;"
                 "setp.ne.s64 %p1, %rd4, 0; @%p1 bra L;"
                 "M: add.s64 %rd1, %rd1, 4; setp.ne.s64 %p1, %rd1, %rd2; @%p1 bra M;"
                 "N: add.s32 %r1, %r1, 4; setp.lt.s32 %p1, %r1, %r2; @%p1 bra N;");
    Repeats down = repeats_of(scalars, block_of(pass.cfg, at(2))->loop);
    cr_expect(down.bits == 64 && down.count.terms == sum_made_by(1).terms &&
              down.count.constant == -1);
    cr_expect_eq(repeats_of(scalars, block_of(pass.cfg, at(5))->loop).bits, 64);
    cr_expect_eq(repeats_of(scalars, block_of(pass.cfg, at(8))->loop).bits, 0, "it may wrap");
}

Test(scalars, a_long_chain_needs_no_deep_stack) {
    enum { LENGTH = 200000 };
    static const char step[] = "add.s32 %r1, %r1, 1;";
    char *chain = arena_take(&test_arena, LENGTH * strlen(step) + 1);
    for (size_t i = 0; i < LENGTH; i++)
        memcpy(chain + i * strlen(step), step, sizeof step);
    analysed(FORMAT("mov.b32 %%r1, %%laneid; %s mov.b32 %%r2, %%r1;", chain));
    cr_expect_eq(sum_made_by(LENGTH).constant, LENGTH);
    cr_expect_str_eq(range_read_by(LENGTH + 1), "200000..200031 by 1");
}

Test(scalars, spreads) {
    static const struct {
        const char *body;
        Spread spread;
    } rows[] = {
        {"ld.param.b32 r, [n]; mov.b32 s, %nctaid.x; mul.lo.s32 r, r, s;", SAME_FOR_LAUNCH},
        {"ld.const.b32 r, [8];", SAME_FOR_LAUNCH},
        {"ld.global.b32 r, [8];", SAME_FOR_WARP},
        {"mov.b32 r, %ctaid.x;", SAME_FOR_WARP},
        {".shared .b32 tile; mov.b32 r, tile;", SAME_FOR_WARP},
        {"mov.b32 r, %tid.x;", DIFFERS_BY_THREAD},
        {"ld.param.b32 s, [n]; setp.eq.s32 p, s, 0; @p bra B; setp.gt.s32 p, s, 5; @p bra A; "
         "mov.b32 s, %tid.x;"
         "setp.gt.s32 p, s, 3; @p bra B; A: mov.b32 r, 1; bra J; B: mov.b32 r, 2; J:",
         DIFFERS_BY_THREAD},
        {"mov.b32 r, 0; L: add.s32 r, r, 1; mov.b32 s, %tid.x; setp.le.s32 p, r, s; @p bra N;"
         "setp.ne.s32 p, r, 0; @p bra E; N: setp.lt.s32 p, r, 99; @p bra L; E:",
         DIFFERS_BY_THREAD},
        {"mov.b32 r, 0; L: add.s32 r, r, 1; mov.b32 s, %tid.x; setp.le.s32 p, r, s; @p bra N;"
         "st.global.b32 [0], r; N: setp.lt.s32 p, r, 99; @p bra L;",
         SAME_FOR_WARP},
        {"mov.b32 r, %clock;", DIFFERS_BY_THREAD},
        {"mov.b32 r, 0; L: add.s32 r, r, 1; setp.lt.s32 p, r, 9; @p bra L;", SAME_FOR_WARP},
        {"mov.b32 r, 0; mov.b32 s, %tid.x; L: add.s32 r, r, 1; setp.lt.s32 p, r, s; @p bra L;",
         DIFFERS_BY_THREAD},
        {"mov.b32 r, %tid.x; setp.eq.s32 p, r, 0; mov.b32 r, 1; @p bra J; mov.b32 r, 2; J:",
         DIFFERS_BY_THREAD},
        {"mov.b32 r, %tid.x; setp.eq.s32 p, r, 0; mov.b32 r, 1; @p mov.b32 r, 2;",
         DIFFERS_BY_THREAD},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Scalars *scalars = analysed_source(
            FORMAT(HEADER
                   ".entry k(.param .b32 n) { .reg .b32 r, s; .reg .pred p; %s mov.b32 s, r; }",
                   rows[i].body),
            &(Promises){0});
        const Stmt *last = pass.function->last->prev;
        cr_expect_eq(spread_at(scalars, &last->operands[1], last), rows[i].spread, "%s",
                     rows[i].body);
    }
}

Test(scalars, folding_at_the_edges_of_64_bits) {
    static const struct {
        const char *mnemonic;
        int64_t a, b;
        bool folds;
        int64_t result;
    } rows[] = {
        {"mul.wide.u32", -1, -1, true, -0x1ffffffff},
        {"mul.wide.s32", -1, 0xffffffff, true, 1},
        {"shl.b64", 1, 64, true, 0},
        {"shr.s64", INT64_MIN, 200, true, -1},
        {"shr.u64", -1, 0x100000001, true, INT64_MAX},
        {"div.u64", -1, 2, true, INT64_MAX},
        {"min.u64", -1, 5, true, 5},
        {"div.s64", INT64_MIN, -1},
        {"div.u32", 1, 0x100000000},
        {"mul.hi.u32", 1, 1},
        {"add.sat.s32", 1, 1},
        {"add.f32", 1, 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Mnemonic mnemonic;
        mnemonic_decode(&mnemonic, rows[i].mnemonic);
        int64_t result = 0;
        cr_expect(fold(&mnemonic, (int64_t[]){rows[i].a, rows[i].b}, 2, &result) == rows[i].folds &&
                      result == rows[i].result,
                  "%s", rows[i].mnemonic);
    }
}
