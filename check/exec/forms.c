/* A form is listed only if the executor gives each of its modifiers the meaning that the ISA does,
 * or the ISA makes that modifier a hint. Whatever a newer PTX adds is thus unsupported. */
#include "check/exec/forms.h"

#include "ir/arena.h"

#include <string.h>

#define SIGNED "s16|s32|s64"
#define UNSIGNED "u16|u32|u64"
#define INTEGERS SIGNED "|" UNSIGNED
#define CARRIED "s32|s64|u32|u64"
#define BITS "b16|b32|b64"
#define WORDS "s32|u32"
#define HALVES "f16|f16x2"
#define BRAINS "bf16|bf16x2"
#define FLOATS "f16|bf16|f32|f64"
#define SCALARS INTEGERS "|" BITS "|f32|f64"
#define CONVERTED INTEGERS "|s8|u8"
#define STORED SCALARS "|s8|u8|b8|b128"
#define ROUNDED "rn|rz|rm|rp"
#define INTEGRAL "rni|rzi|rmi|rpi"
#define ORDERED "eq|ne|lt|le|gt|ge"
#define UNORDERED ORDERED "|equ|neu|ltu|leu|gtu|geu|num|nan"
#define SCOPE "cta|cluster|gpu|sys"
#define SHARED "shared|shared::cta"
#define SPACE "global|local|const|param|param::entry|" SHARED
#define PREFETCH " ?L2::64B|L2::128B|L2::256B"
#define POLICY " ?L2::cache_hint"
#define EVICTION                                                                                   \
    " ?L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"        \
    " ?L2::evict_normal|L2::evict_first|L2::evict_last" POLICY " ?v2|v4|v8"
#define ATOMIC " ?relaxed|acquire|release|acq_rel ?" SCOPE " ?global|" SHARED POLICY
#define PRIORITIES                                                                                 \
    " L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged"                         \
    " ?L2::evict_first|L2::evict_unchanged"
#define THREE_WORDS WORDS " " WORDS " " WORDS

/* clang-format off */
#define FLOAT_FORMS(opcode, action, sources, optional)                                             \
    {opcode, optional ROUNDED " ?ftz ?sat", "f32", action, 1, sources, sources},                   \
    {opcode, optional ROUNDED, "f64", action, 1, sources, sources},                                \
    {opcode, optional ROUNDED " ?ftz", "f32x2", action, 1, sources, sources},                      \
    {opcode, optional "rn ?ftz ?sat", HALVES, action, 1, sources, sources},                        \
    {opcode, optional "rn", BRAINS, action, 1, sources, sources}

#define SUM_FORMS(opcode, action)                                                                  \
    {opcode, "", INTEGERS, action, 1, 2, 2},                                                       \
    {opcode, "sat", "s32", action, 1, 2, 2},                                                       \
    {opcode, "cc", CARRIED, action, 1, 2, 2},                                                      \
    {opcode, "?" ROUNDED " ?sat", "f32 f16|bf16", action, 1, 2, 2},                                \
    FLOAT_FORMS(opcode, action, 2, "?")

#define EXTREME_FORMS(opcode, action)                                                              \
    {opcode, "", INTEGERS "|s16x2|u16x2|f64", action, 1, 2, 2},                                    \
    {opcode, "relu", "s32|s16x2", action, 1, 2, 2},                                                \
    {opcode, "?ftz ?NaN", "f32", action, 1, 2, 3},                                                 \
    {opcode, "?ftz ?NaN abs", "f32", action, 1, 3, 3},                                             \
    {opcode, "?ftz ?NaN", HALVES "|" BRAINS, action, 1, 2, 2},                                     \
    {opcode, "?ftz ?NaN xorsign abs", "f32|" HALVES "|" BRAINS, action, 1, 2, 2}

#define COMPARISON_FORMS(opcode, action, result, logic, sources)                                   \
    {opcode, logic ORDERED, result INTEGERS, action, 1, sources, sources},                         \
    {opcode, logic "lo|ls|hi|hs", result UNSIGNED, action, 1, sources, sources},                   \
    {opcode, logic "eq|ne", result BITS, action, 1, sources, sources},                             \
    {opcode, logic UNORDERED " ?ftz", result "f32|" HALVES, action, 1, sources, sources},          \
    {opcode, logic UNORDERED, result "f64|" BRAINS, action, 1, sources, sources}
#define SET_RESULT "s16|s32|u16|u32|f32|" HALVES "|" BRAINS " "

#define UPDATE_FORMS(opcode, results)                                                              \
    {opcode, "add" ATOMIC, CARRIED "|f32|f64", DO_ATOM, results, 2, 2},                            \
    {opcode, "add noftz" ATOMIC, HALVES "|" BRAINS, DO_ATOM, results, 2, 2},                       \
    {opcode, "min|max" ATOMIC, CARRIED, DO_ATOM, results, 2, 2},                                   \
    {opcode, "inc|dec" ATOMIC, "u32", DO_ATOM, results, 2, 2},                                     \
    {opcode, "and|or|xor" ATOMIC, "b32|b64", DO_ATOM, results, 2, 2}

#define BARRIER_FORMS(opcode, aligned)                                                             \
    {opcode, "?cta sync" aligned, "", DO_BAR, 0, 1, 2},                                            \
    {opcode, "?cta arrive" aligned, "", DO_BAR, 0, 1, 2},                                          \
    {opcode, "?cta red popc" aligned, "u32", DO_BAR, 1, 2, 3},                                     \
    {opcode, "?cta red and|or" aligned, "pred", DO_BAR, 1, 2, 3}

#define SIMD_FORMS(opcode, action)                                                                 \
    {opcode "2", "?sat|add", THREE_WORDS, action, 1, 3, 3},                                        \
    {opcode "4", "?sat|add", THREE_WORDS, action, 1, 3, 3}

#define VIDEO_FORMS(opcode, action)                                                                \
    {opcode, "?sat ?add|min|max", THREE_WORDS, action, 1, 2, 3}, SIMD_FORMS(opcode, action)

static const RunnableForm forms[] = {
    /* Memory */
    {"ld", "?weak ?" SPACE "|param::func ?ca|cg|cs|lu|cv" EVICTION PREFETCH, STORED, DO_LD, 1, 1, 1},
    {"ld", "global nc ?ca|cg|cs" EVICTION PREFETCH, STORED, DO_LD, 1, 1, 1},
    {"ld", "volatile ?global|local|" SHARED " ?v2|v4|v8" PREFETCH, STORED, DO_LD, 1, 1, 1},
    {"ld", "relaxed|acquire ?mmio " SCOPE " ?global|" SHARED EVICTION PREFETCH, STORED, DO_LD, 1, 1, 1},
    {"ldu", "?global ?v2|v4", STORED, DO_LD, 1, 1, 1},
    {"st", "?weak ?global|local|param|param::func|" SHARED " ?wb|cg|cs|wt" EVICTION, STORED, DO_ST, 0, 2, 9},
    {"st", "volatile ?global|local|" SHARED " ?v2|v4|v8", STORED, DO_ST, 0, 2, 9},
    {"st", "relaxed|release ?mmio " SCOPE " ?global|" SHARED EVICTION, STORED, DO_ST, 0, 2, 9},
    UPDATE_FORMS("atom", 1),
    UPDATE_FORMS("red", 0),
    {"atom", "exch" ATOMIC, "b32|b64", DO_ATOM, 1, 2, 2},
    {"atom", "cas" ATOMIC, BITS, DO_ATOM, 1, 3, 3},
    {"cp", "async ca|cg " SHARED " global" POLICY PREFETCH, "", DO_CP_ASYNC, 0, 3, 4},
    {"alloca", "", "u32|u64", DO_ALLOCA, 1, 1, 2},
    {"stacksave", "", "u32|u64", DO_STACKSAVE, 1, 0, 0},
    {"stackrestore", "", "u32|u64", DO_STACKRESTORE, 0, 1, 1},

    /* Moves and conversions */
    {"mov", "?v2|v4", SCALARS "|pred|b128", DO_MOV, 1, 1, 8},
    {"selp", "", SCALARS, DO_SELP, 1, 3, 3},
    {"slct", "?ftz", SCALARS " s32|f32", DO_SLCT, 1, 3, 3},
    {"cvta", "?to " SPACE, "u64", DO_CVTA, 1, 1, 1},
    {"isspacep", SPACE, "", DO_ISSPACEP, 1, 1, 1},
    {"cvt", "?sat", CONVERTED " " CONVERTED, DO_CVT, 1, 1, 1},
    {"cvt", INTEGRAL " ?ftz ?sat", CONVERTED " " FLOATS, DO_CVT, 1, 1, 1},
    {"cvt", ROUNDED " ?ftz ?sat", FLOATS " " CONVERTED, DO_CVT, 1, 1, 1},
    {"cvt", "?" ROUNDED "|" INTEGRAL " ?ftz ?sat", FLOATS " " FLOATS, DO_CVT, 1, 1, 1},
    {"cvt", "rn|rz ?relu ?satfinite", "f16|bf16 f32", DO_CVT, 1, 1, 1},
    {"cvt", "rn|rz ?relu ?satfinite", "f16x2|bf16x2 f32", DO_CVT, 1, 2, 2},
    {"cvt", "pack sat", "s16|u16 s32", DO_CVT, 1, 2, 2},
    {"cvt", "pack sat", "s8|u8 s32 b32", DO_CVT, 1, 3, 3},

    /* Arithmetic */
    SUM_FORMS("add", DO_ADD),
    SUM_FORMS("sub", DO_SUB),
    {"add", "", "s16x2|u16x2", DO_ADD, 1, 2, 2},
    {"addc", "?cc", CARRIED, DO_ADDC, 1, 2, 2},
    {"subc", "?cc", CARRIED, DO_SUBC, 1, 2, 2},
    {"mul", "lo|hi", INTEGERS, DO_MUL, 1, 2, 2},
    {"mul", "wide", "s16|u16|" WORDS, DO_MUL, 1, 2, 2},
    FLOAT_FORMS("mul", DO_MUL, 2, "?"),
    {"mad", "lo|hi", INTEGERS, DO_MAD, 1, 3, 3},
    {"mad", "wide", "s16|u16|" WORDS, DO_MAD, 1, 3, 3},
    {"mad", "hi sat", "s32", DO_MAD, 1, 3, 3},
    {"mad", "lo|hi cc", CARRIED, DO_MAD, 1, 3, 3},
    {"mad", ROUNDED " ?ftz ?sat", "f32", DO_MAD, 1, 3, 3},
    {"mad", ROUNDED, "f64", DO_MAD, 1, 3, 3},
    {"madc", "lo|hi ?cc", CARRIED, DO_MADC, 1, 3, 3},
    FLOAT_FORMS("fma", DO_MAD, 3, ""),
    {"fma", "rn ?ftz relu", HALVES "|" BRAINS, DO_MAD, 1, 3, 3},
    {"fma", ROUNDED " ?sat", "f32 f16|bf16", DO_MAD, 1, 3, 3},
    {"mul24", "lo|hi", WORDS, DO_MUL24, 1, 2, 2},
    {"mad24", "lo|hi", WORDS, DO_MAD24, 1, 3, 3},
    {"mad24", "hi sat", "s32", DO_MAD24, 1, 3, 3},
    {"div", "", INTEGERS, DO_DIV, 1, 2, 2},
    {"div", ROUNDED "|approx|full ?ftz", "f32", DO_DIV, 1, 2, 2},
    {"div", ROUNDED, "f64", DO_DIV, 1, 2, 2},
    {"rem", "", INTEGERS, DO_REM, 1, 2, 2},
    {"abs", "", SIGNED "|f64|" BRAINS, DO_ABS, 1, 1, 1},
    {"abs", "?ftz", "f32|" HALVES, DO_ABS, 1, 1, 1},
    {"neg", "", SIGNED "|f64|" BRAINS, DO_NEG, 1, 1, 1},
    {"neg", "?ftz", "f32|" HALVES, DO_NEG, 1, 1, 1},
    EXTREME_FORMS("min", DO_MIN),
    EXTREME_FORMS("max", DO_MAX),
    {"sad", "", INTEGERS, DO_SAD, 1, 3, 3},
    {"dp4a", "", WORDS " " WORDS, DO_DP4A, 1, 3, 3},
    {"dp2a", "lo|hi", WORDS " " WORDS, DO_DP2A, 1, 3, 3},
    {"rcp", ROUNDED "|approx ?ftz", "f32|f64", DO_RCP, 1, 1, 1},
    {"sqrt", ROUNDED "|approx ?ftz", "f32", DO_SQRT, 1, 1, 1},
    {"sqrt", ROUNDED, "f64", DO_SQRT, 1, 1, 1},
    {"rsqrt", "approx ?ftz", "f32|f64", DO_RSQRT, 1, 1, 1},
    {"sin", "approx ?ftz", "f32", DO_SIN, 1, 1, 1},
    {"cos", "approx ?ftz", "f32", DO_COS, 1, 1, 1},
    {"lg2", "approx ?ftz", "f32", DO_LG2, 1, 1, 1},
    {"ex2", "approx ?ftz", "f32|" HALVES "|" BRAINS, DO_EX2, 1, 1, 1},
    {"tanh", "approx", "f32|" HALVES "|" BRAINS, DO_TANH, 1, 1, 1},
    {"copysign", "", "f32|f64", DO_COPYSIGN, 1, 2, 2},
    {"testp", "finite|infinite|number|notanumber|normal|subnormal", "f32|f64", DO_TESTP, 1, 1, 1},
    COMPARISON_FORMS("setp", DO_SETP, "", "", 2),
    COMPARISON_FORMS("setp", DO_SETP, "", "and|or|xor ", 3),
    COMPARISON_FORMS("set", DO_SET, SET_RESULT, "", 2),
    COMPARISON_FORMS("set", DO_SET, SET_RESULT, "and|or|xor ", 3),

    /* Bits */
    {"and", "", BITS "|pred", DO_AND, 1, 2, 2},
    {"or", "", BITS "|pred", DO_OR, 1, 2, 2},
    {"xor", "", BITS "|pred", DO_XOR, 1, 2, 2},
    {"not", "", BITS "|pred", DO_NOT, 1, 1, 1},
    {"cnot", "", BITS, DO_CNOT, 1, 1, 1},
    {"lop3", "", "b32", DO_LOP3, 1, 4, 4},
    {"lop3", "and|or", "b32", DO_LOP3, 1, 5, 5},
    {"shl", "", BITS, DO_SHL, 1, 2, 2},
    {"shr", "", BITS "|" INTEGERS, DO_SHR, 1, 2, 2},
    {"shf", "l|r clamp|wrap", "b32", DO_SHF, 1, 3, 3},
    {"prmt", "?f4e|b4e|rc8|ecl|ecr|rc16", "b32", DO_PRMT, 1, 3, 3},
    {"bfe", "", CARRIED, DO_BFE, 1, 3, 3},
    {"bfi", "", "b32|b64", DO_BFI, 1, 4, 4},
    {"brev", "", "b32|b64", DO_BREV, 1, 1, 1},
    {"szext", "clamp|wrap", WORDS, DO_SZEXT, 1, 2, 2},
    {"bmsk", "clamp|wrap", "b32", DO_BMSK, 1, 2, 2},
    {"popc", "", "b32|b64", DO_POPC, 1, 1, 1},
    {"clz", "", "b32|b64", DO_CLZ, 1, 1, 1},
    {"bfind", "?shiftamt", CARRIED, DO_BFIND, 1, 1, 1},
    {"fns", "", "b32", DO_FNS, 1, 3, 3},

    /* Control */
    {"bra", "?uni", "", DO_BRA, 0, 1, 1},
    {"brx", "idx ?uni", "", DO_BRX, 0, 2, ANY_NUMBER},
    {"call", "?uni", "", DO_CALL, 0, 1, ANY_NUMBER},
    {"ret", "?uni", "", DO_RET, 0, 0, 0},
    {"exit", "", "", DO_EXIT, 0, 0, 0},
    {"trap", "", "", DO_TRAP, 0, 0, 0},

    /* With other threads */
    BARRIER_FORMS("bar", ""),
    BARRIER_FORMS("barrier", " ?aligned"),
    {"bar", "warp sync", "", DO_WARP_SYNC, 0, 1, 1},
    {"shfl", "sync up|down|bfly|idx", "b32", DO_SHFL, 1, 4, 4},
    {"shfl", "up|down|bfly|idx", "b32", DO_SHFL, 1, 3, 3},
    {"vote", "sync all|any|uni", "pred", DO_VOTE, 1, 2, 2},
    {"vote", "sync ballot", "b32", DO_VOTE, 1, 2, 2},
    {"vote", "all|any|uni", "pred", DO_VOTE, 1, 1, 1},
    {"vote", "ballot", "b32", DO_VOTE, 1, 1, 1},
    {"match", "sync all|any", "b32|b64", DO_MATCH, 1, 2, 2},
    {"redux", "sync add|min|max", WORDS, DO_REDUX, 1, 2, 2},
    {"redux", "sync and|or|xor", "b32", DO_REDUX, 1, 2, 2},
    {"redux", "sync min|max ?abs ?NaN", "f32", DO_REDUX, 1, 2, 2},
    {"elect", "sync", "", DO_ELECT, 1, 1, 1},
    {"activemask", "", "b32", DO_ACTIVEMASK, 1, 0, 0},

    /* What only orders other instructions */
    {"fence", "?sc|acq_rel|acquire|release " SCOPE, "", DO_FENCE, 0, 0, 0},
    {"membar", "cta|gl|sys", "", DO_FENCE, 0, 0, 0},
    {"fence", "proxy alias|async ?global|shared::cta", "", DO_PROXY_FENCE, 0, 0, 0},
    {"membar", "proxy alias", "", DO_PROXY_FENCE, 0, 0, 0},
    {"cp", "async commit_group|wait_all", "", DO_CP_GROUP, 0, 0, 0},
    {"cp", "async wait_group", "", DO_CP_GROUP, 0, 1, 1},
    {"griddepcontrol", "launch_dependents|wait", "", DO_GRIDDEPCONTROL, 0, 0, 0},

    /* ThreadHints */
    {"createpolicy", "fractional" PRIORITIES, "b64", DO_CREATEPOLICY, 1, 0, 1},
    {"createpolicy", "range ?global" PRIORITIES, "b64", DO_CREATEPOLICY, 1, 3, 3},
    {"createpolicy", "cvt L2", "b64", DO_CREATEPOLICY, 1, 1, 1},
    {"prefetch", "?global|local L1|L2|L2::evict_last|L2::evict_normal", "", DO_NOTHING, 0, 0, 0},
    {"prefetch", "?const|param tensormap", "", DO_NOTHING, 0, 0, 0},
    {"prefetchu", "L1", "", DO_NOTHING, 0, 0, 0},
    {"applypriority", "?global L2::evict_normal", "", DO_NOTHING, 0, 0, 0},
    {"nanosleep", "", "u32", DO_NOTHING, 0, 0, 0},
    {"pmevent", "?mask", "", DO_NOTHING, 0, 0, 0},
    {"setmaxnreg", "inc|dec sync aligned", "u32", DO_NOTHING, 0, 0, 0},

    /* Video */
    VIDEO_FORMS("vadd", DO_VADD),
    VIDEO_FORMS("vsub", DO_VSUB),
    VIDEO_FORMS("vabsdiff", DO_VABSDIFF),
    VIDEO_FORMS("vmin", DO_VMIN),
    VIDEO_FORMS("vmax", DO_VMAX),
    SIMD_FORMS("vavrg", DO_VAVRG),
    {"vshl", "?sat clamp|wrap ?add|min|max", WORDS " " WORDS " u32", DO_VSHL, 1, 2, 3},
    {"vshr", "?sat clamp|wrap ?add|min|max", WORDS " " WORDS " u32", DO_VSHR, 1, 2, 3},
    {"vset", ORDERED " ?add|min|max", WORDS " " WORDS, DO_VSET, 1, 2, 3},
    {"vset2", ORDERED " ?add", WORDS " " WORDS, DO_VSET, 1, 3, 3},
    {"vset4", ORDERED " ?add", WORDS " " WORDS, DO_VSET, 1, 3, 3},
};
/* clang-format on */

static const char *next_group(const char *group) {
    group += strcspn(group, " ");
    return group + (*group == ' ');
}

static bool group_has(const char *group, const char *word, size_t length) {
    group += *group == '?';
    for (;;) {
        size_t size = strcspn(group, "| ");
        if (size == length && memcmp(group, word, length) == 0)
            return true;
        if (group[size] != '|')
            return false;
        group += size + 1;
    }
}

/* Adds to `taken` the first group that has the word and is still free, if any is. */
static bool take_group(const char *groups, uint32_t *taken, const char *word, size_t length) {
    for (uint32_t bit = 1; *groups; groups = next_group(groups), bit <<= 1) {
        if (!(*taken & bit) && group_has(groups, word, length)) {
            *taken |= bit;
            return true;
        }
    }
    return false;
}

static bool fits(const RunnableForm *form, const char *words) {
    const char *types = form->types;
    uint32_t taken = 0;
    for (size_t length = 0; *words; words += length) {
        length = strcspn(++words, ".");
        if (*types && group_has(types, words, length))
            types = next_group(types);
        else if (!take_group(form->modifiers, &taken, words, length))
            return false;
    }
    for (const char *group = form->modifiers; *group; group = next_group(group), taken >>= 1)
        if (*group != '?' && !(taken & 1))
            return false;
    return !*types;
}

const RunnableForm *runnable_form(const char *mnemonic) {
    size_t length = strcspn(mnemonic, ".");
    for (const RunnableForm *form = forms; form < forms + COUNT_OF(forms); form++)
        if (form->opcode[0] == mnemonic[0] && strncmp(form->opcode, mnemonic, length) == 0 &&
            !form->opcode[length] && fits(form, mnemonic + length))
            return form;
    return NULL;
}
