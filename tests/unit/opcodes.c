/* The opcode table, against the ISA and against itself. tests/test_opcodes.py asks ptxas. */
#include "ir/opcodes.h"
#include "tests/unit/support.h"

static const char isa_opcodes[] =
    "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra brev "
    "brkpt brx call clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta discard "
    "div dp2a dp4a elect ex2 exit fence fma fns getctarank griddepcontrol isspacep istypep ld "
    "ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier membar min mma mov movmatrix mul "
    "mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp red redux rem "
    "ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore "
    "stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap testp tex tld4 "
    "trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 "
    "vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma wmma xor clmad fabric "
    "spcompress spdecompress";

#define EACH_WORD(word, list)                                                                      \
    for (char *(word) = strtok(FORMAT("%s", list), " "); (word); (word) = strtok(NULL, " "))

static Mnemonic decoded(const char *text) {
    Mnemonic mnemonic;
    mnemonic_decode(&mnemonic, text);
    return mnemonic;
}

static Effects effects_of(const char *text) {
    return decoded(text).effects;
}

Test(opcodes, table_has_the_opcodes_of_the_isa_and_no_other) {
    EACH_WORD (opcode, isa_opcodes)
        cr_expect_not_null(decoded(opcode).record, "%s", opcode);
    for (size_t i = 0; i < opcode_table_size; i++) {
        const char *form = opcode_table[i].form;
        cr_expect(
            strstr(FORMAT(" %s ", isa_opcodes), FORMAT(" %.*s ", (int)strcspn(form, "."), form)),
            "%s", form);
    }
}

Test(opcodes, no_record_is_hidden_or_contradicts_itself) {
    for (const OpcodeRecord *record = opcode_table; record < opcode_table + opcode_table_size;
         record++) {
        Effects effects = record->effects;
        bool has_address = effects.memory >= MEMORY_UPDATES && effects.memory <= MEMORY_READS;
        bool only_reads = effects.memory == MEMORY_READS_ANY || effects.memory >= MEMORY_READS;
        cr_expect_eq(decoded(record->form).record, record, "%s is hidden", record->form);
        cr_expect(effects.motion != MOTION_PURE || effects.memory == MEMORY_NONE, "%s",
                  record->form);
        cr_expect(effects.motion < MOTION_REMOVABLE || (only_reads && effects.order == ORDER_NONE &&
                                                        effects.results == RESULTS_FIRST),
                  "%s is removable", record->form);
        cr_expect_eq(effects.address, has_address && effects.results == RESULTS_FIRST, "%s",
                     record->form);
        cr_expect_eq(!record->since, !record->since_sm, "%s", record->form);
    }
}

Test(opcodes, every_writer_of_global_memory_is_known_as_one) {
    EACH_WORD (text, "st.u32 red.add.u32 atom.add.u32 st.async.release.gpu.global.u32 "
                     "red.async.release.gpu.global.add.u32 multimem.st.u32 multimem.red.add.u32 "
                     "cp.async.bulk.global.shared::cta cp.reduce.async.bulk.global.shared::cta "
                     "cp.async.bulk.tensor.2d.global.shared::cta multimem.cp.async.bulk "
                     "wmma.store.d.sync.aligned.row.m16n16k16.f32 sust.b.1d.b32 sured.b.add.1d.u32 "
                     "tensormap.replace.tile.rank discard.L2 fabric.try_put call") {
        Memory memory = effects_of(text).memory;
        cr_expect(memory == MEMORY_ANY || memory == MEMORY_UPDATES || memory == MEMORY_WRITES, "%s",
                  text);
    }
}

Test(opcodes, every_way_to_wait_is_known_as_one) {
    EACH_WORD (text, "griddepcontrol.wait fence.sc.gpu membar.gl ld.volatile.u32 ld.cv.u32 "
                     "ld.relaxed.sys.u32 ld.acquire.gpu.u32 ld.mmio.relaxed.sys.u32 "
                     "atom.acquire.add.u32 atom.acq_rel.add.u32 multimem.ld_reduce.add.u32")
        cr_expect_eq(effects_of(text).order, ORDER_WAITS, "%s", text);
}

Test(opcodes, some_results_do_not_make_an_instruction_removable) {
    EACH_WORD (text, "atom.add.u32 mbarrier.arrive.b64 bar.red.popc.u32 ld.volatile.shared.u32 "
                     "add.cc.u32 sub.cc.u32 mad.lo.cc.u32 addc.u32 alloca.u64 stacksave.u64")
        cr_expect_lt(effects_of(text).motion, MOTION_REMOVABLE, "%s", text);
    EACH_WORD (text, "shfl.sync.up.b32 vote.sync.all.pred match.sync.any.b32 redux.sync.add.u32 "
                     "elect.sync activemask.b32 bar.sync mma.sync ldmatrix.sync movmatrix.sync "
                     "wmma.load.a.sync wgmma.fence setmaxnreg.inc tcgen05.alloc")
        cr_expect_eq(effects_of(text).motion, MOTION_CONVERGENT, "%s", text);
}

Test(opcodes, unknown_opcode_or_modifier_may_do_anything) {
    EACH_WORD (text, "frobnicate.u32 add.newer.u32 ld.global.u32.proxy::readonly") {
        Effects effects = effects_of(text);
        cr_expect(effects.results <= RESULTS_LATE && effects.memory == MEMORY_ANY &&
                      effects.order == ORDER_WAITS && effects.motion == MOTION_CONVERGENT,
                  "%s", text);
    }
}

/* A letter for each register: r is read, w written, and b both. */
Test(opcodes, operand_roles) {
    static const char *const examples[][2] = {
        {"st.u32 [%rd1], %r1", "rr"},
        {"atom.add.u32 %r1, [%rd1], %r2", "wrr"},
        {"bar.sync %r1, %r2", "rr"},
        {"bar.red.popc.u32 %r1, %r2, %p1", "wrr"},
        {"bar.warp.sync %r1", "r"},
        {"nanosleep.u32 %r1", "r"},
        {"stackrestore.u64 %rd1", "r"},
        {"setp.eq.u32 %p1|%p2, %r1, %r2", "wwrr"},
        {"mov.b64 {%r1, %r2}, %rd1", "wwr"},
        {"shfl.sync.up.b32 %r1|%p1, %r2, 1, 0, %r3", "wwrr"},
        {"call (%r1), f, (%r2)", "wr"},
        {"P: .callprototype _ (); call %rd1, P", "r"},
        {"@%p1 add.u32 %r1, %r2, 1", "wrr"},
        {"tex.1d.v2.f16x2.s32 {%r1, %r2}|%p1, [%rd1, {%r3}]", "wwwrr"},
        {"tcgen05.ld.red.sync {%r1}, %r2, [%r3]", "bbr"},
        {"wgmma.mma_async.sync {%f1, %f2}, %rd1, %rd2", "bbbb"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *roles = "";
        const Stmt *stmt = instruction(parsed_kernel(FORMAT("%s;", examples[i][0])), 0);
        EACH_OPERAND (operand, stmt)
            if (operand->kind == OPERAND_REGISTER)
                roles = FORMAT("%s%c", roles,
                               !(operand->flags & IS_WRITTEN) ? 'r'
                               : operand->flags & IS_READ     ? 'b'
                                                              : 'w');
        cr_expect_str_eq(roles, examples[i][1], "%s: %s", examples[i][0], roles);
    }
}
