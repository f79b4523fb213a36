/* PTX that is too old or too new for ptxas 13.0 to confirm. */
#include "tests/unit/support.h"

/* Returns the optimized text. */
static const char *read_back(const char *input) {
    Outcome plain = optimized("-O0", input);
    cr_assert_eq(plain.status, PTXOPT_OK, "%s%s", plain.messages, input);
    cr_assert_str_eq(plain.output, input);
    const char *reprinted = optimized("-O0 --reprint", input).output;
    Outcome again = optimized("-O0 --reprint", reprinted);
    cr_assert_eq(again.status, PTXOPT_OK, "%s%s", again.messages, reprinted);
    cr_assert_str_eq(again.output, reprinted);
    Outcome outcome = optimized("--verify-each --restrict", input);
    cr_assert_eq(outcome.status, PTXOPT_OK, "%s%s", outcome.messages, input);
    return outcome.output;
}

Test(versions, open64) {
    const char *output =
        read_back(".version 1.4\n.target sm_10, map_f64_to_f32\n"
                  ".file 1 \"<command-line>\"\n"
                  ".tex .u32 image;\n.extern .shared .align 4 .b8 tile[];\n"
                  ".const .align 4 .b8 table[4] = {0,0,128,63};\n.const[2] .u32 banked;\n"
                  ".entry scale (\n.param .u32 data,\n.param .f32 factor)\n{\n"
                  ".reg .u16 %rh<3>;\n.reg .u32 %r<9>;\n.reg .f32 %f<9>;\n.reg .pred %p<3>;\n"
                  ".loc 1 5 0\n$LDWbegin_scale:\n"
                  "mov.u16 %rh1, %ctaid.x;\ncvt.u32.u16 %r1, %tid.x;\nmul.wide.u16 %r2, %rh1, 4;\n"
                  "ld.param.u32 %r3, [data];\nld.global.f32 %f1, [%r3+0];\n"
                  "tex.1d.v4.f32.s32 {%f2,%f3,%f4,%f5},[image,{%r1,%r1,%r1,%r1}];\n"
                  "ld.const[2].u32 %r4, [banked];\n"
                  "mad.f32 %f6, %f1, %f2, 0f3f800000;\nvote.any.pred %p1, %p2;\n"
                  "st.global.f32 [%r3+0], %f6;\nexit;\n$LDWend_scale:\n} // scale\n"
                  "@@DWARF .section .debug_info, \"\",@progbits\n@@DWARF .4byte $LDWbegin_scale\n");
    cr_assert_null(strstr(output, "mul.wide"));
    cr_assert_null(strstr(output, ".nc"));
}

Test(versions, parameters_declared_in_the_body) {
    const char *output = read_back(".version 1.3\n.target sm_11\n.entry k\n{\n.reg .u32 %r<2>;\n"
                                   ".param .u32 out;\nld.param.u32 %r1, [out];\n"
                                   "st.global.u32 [%r1], %r1;\nexit;\n}\n");
    ASSERT_HOLDS(output, "st.global");
}

Test(versions, prototypes_without_semicolons_and_register_parameters) {
    read_back(
        ".version 2.3\n.target sm_20\n.address_size 64\n"
        ".extern .func (.param .s32 result) vprintf (.param .u64 a, .param .u64 b)\n"
        ".visible .func (.reg .u32 r) twice (.reg .u32 a)\n"
        ".global .texref image;\n.global .samplerref how = { filter_mode = nearest };\n"
        ".visible .func (.reg .u32 r) twice (.reg .u32 a) { add.u32 r, a, a; ret; }\n"
        ".entry k .maxntid 64, 1, 1 .maxnctapersm 2 { .reg .u32 x; call.uni (x), twice, (x); }\n");
}

Test(versions, narrow_addresses_keep_the_memory_passes_out) {
    Outcome outcome = optimized(
        "--remarks",
        ".version 3.1\n.target sm_35\n.address_size 32\n"
        ".global .u32 x;\n.entry k() { .reg .u32 r; ld.global.u32 r, [x]; nanosleep.u32 r; }");
    ASSERT_HOLDS(outcome.messages, "32-bit addresses");
}

/* Each reads %r7, so the mov before it must stay. */
Test(versions, newer_instructions_keep_their_inputs) {
    static const char *const instructions[] = {
        "st.volatile.local.u32 [%rd1], %r7",
        "multimem.cp.async.bulk.global.shared::cta.bulk_group [%rd1], [%r1], %r7",
        "multimem.st.async.release.sys.global.u32 [%rd1], %r7",
        "ld.global.u32.proxy::readonly %r1, [%r7]",
        "mbarrier.try_wait.phase_type::primary.b64 %p1|%p2, %r2, [%r7], %rd1",
        "mbarrier.check_layout.layout::v1.b64 %p1, [%r7]",
        "fabric.try_put.async.shared::cta.b128 [%r1, %rd1], [%r2], %r7, [%r3]",
        "clmad.lo.u64 %rd1, %rd2, %rd3, %r7",
        "spcompress.b8 {%r1}, {%r2}, {%r7, %r3}",
        "set.lt.s8x4 %r1, %r7, %r2",
        "unheard.of::yet.u32 %r1, %r7, %brand_new.x",
        ".reg .e5m3x4 odd; cvt.rn.e5m3x4.u32 odd, %r7",
    };
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        const char *input = FORMAT(
            ".version 9.4\n.target sm_130f\n.address_size 64\n"
            ".entry k() .newhint 2 {\n.reg .pred %%p<3>; .reg .b32 %%r<8>; .reg .b64 %%rd<4>;\n"
            "mov.b32 %%r7, 64;\n%s;\n}\n",
            instructions[i]);
        cr_expect_str_eq(read_back(input), input);
    }
}
