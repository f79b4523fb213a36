/* What an instruction does, as decode.c reads it from its mnemonic. */
#ifndef CHECK_EXEC_OPERATION_H
#define CHECK_EXEC_OPERATION_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
typedef enum ExecAction {
    DO_UNSUPPORTED, DO_NOTHING,
    /* Arithmetic */
    DO_ADD, DO_SUB, DO_MUL, DO_MAD, DO_DIV, DO_REM, DO_ABS, DO_NEG, DO_MIN, DO_MAX,
    DO_ADDC, DO_SUBC, DO_MADC, DO_MUL24, DO_MAD24, DO_SAD, DO_DP4A, DO_DP2A,
    DO_RCP, DO_SQRT, DO_RSQRT, DO_SIN, DO_COS, DO_LG2, DO_EX2, DO_TANH, DO_COPYSIGN, DO_TESTP,
    /* Bits */
    DO_AND, DO_OR, DO_XOR, DO_NOT, DO_CNOT, DO_LOP3, DO_SHL, DO_SHR, DO_SHF, DO_PRMT,
    DO_BFE, DO_BFI, DO_BREV, DO_SZEXT, DO_BMSK, DO_POPC, DO_CLZ, DO_BFIND, DO_FNS,
    /* Comparisons, moves and conversions */
    DO_SETP, DO_SET, DO_SELP, DO_SLCT, DO_MOV, DO_CVT, DO_CVTA, DO_ISSPACEP,
    /* Video */
    DO_VADD, DO_VSUB, DO_VABSDIFF, DO_VMIN, DO_VMAX, DO_VAVRG, DO_VSET, DO_VSHL, DO_VSHR,
    /* Memory */
    DO_LD, DO_ST, DO_ATOM, DO_CP_ASYNC, DO_ALLOCA, DO_STACKSAVE, DO_STACKRESTORE,
    DO_CREATEPOLICY,
    /* Ordering */
    DO_FENCE, DO_PROXY_FENCE, DO_CP_GROUP, DO_GRIDDEPCONTROL,
    /* Control */
    DO_BRA, DO_BRX, DO_CALL, DO_RET, DO_EXIT, DO_TRAP,
    /* With other threads */
    DO_BAR, DO_WARP_SYNC, DO_SHFL, DO_VOTE, DO_MATCH, DO_REDUX, DO_ACTIVEMASK, DO_ELECT,
} ExecAction;

/* The modifiers that change what an instruction does. */
typedef enum ModifierWord {
    WORD_IGNORED,
    WORD_LO, WORD_HI, WORD_WIDE, WORD_CC, WORD_SAT, WORD_FTZ, WORD_RELU, WORD_NAN, WORD_XORSIGN,
    WORD_ABS, WORD_SATFINITE, WORD_INTEGRAL, WORD_APPROX, WORD_FULL, WORD_TO,
    WORD_NC, WORD_HINT, WORD_WAIT, WORD_COMMIT, WORD_ALIAS, WORD_UNI, WORD_ALIGNED,
    WORD_AND, WORD_OR, WORD_XOR, WORD_ADD, WORD_INC, WORD_DEC, WORD_MIN, WORD_MAX, WORD_EXCH,
    WORD_CAS, WORD_POPC,
    WORD_UP, WORD_DOWN, WORD_BFLY, WORD_ALL, WORD_ANY, WORD_BALLOT, WORD_SYNC, WORD_ARRIVE,
    WORD_RED,
    WORD_LEFT, WORD_CLAMP, WORD_SHIFTAMT,
    WORD_F4E, WORD_B4E, WORD_RC8, WORD_ECL, WORD_ECR, WORD_RC16,
    WORD_FINITE, WORD_INFINITE, WORD_NUMBER, WORD_NOTANUMBER, WORD_NORMAL, WORD_SUBNORMAL,
} ModifierWord;
/* clang-format on */

/* What an access, a fence or a barrier guarantees. More bits are stronger. */
typedef enum OrderGuarantee {
    IS_STRONG = 1 << 0, /* an access that is not weak */
    ACQUIRES = 1 << 1,
    RELEASES = 1 << 2,
    IS_SEQUENTIAL = 1 << 3,
    IS_VOLATILE = 1 << 4,
    IS_MMIO = 1 << 5,
    ALLOWS_DIVERGENCE = 1 << 6, /* a barrier that is not .aligned */
} OrderGuarantee;

typedef enum MemoryScope {
    SCOPE_NONE,
    SCOPE_CTA,
    SCOPE_CLUSTER,
    SCOPE_GPU,
    SCOPE_SYSTEM
} MemoryScope;

/* A comparison is the set of outcomes for which it holds. */
typedef enum CompareOutcome {
    IS_LESS = 1,
    IS_EQUAL = 2,
    IS_GREATER = 4,
    IS_UNORDERED = 8
} CompareOutcome;

typedef enum LaneKind {
    LANE_NONE,
    LANE_PREDICATE,
    LANE_UNSIGNED,
    LANE_SIGNED,
    LANE_FLOAT
} LaneKind;

typedef struct ExecType {
    uint8_t kind;   /* LaneKind */
    uint8_t bits;   /* of one lane */
    uint8_t lanes;  /* 2 for .f16x2 */
    uint8_t format; /* FloatFormat, of a float */
} ExecType;

enum { ANY_NUMBER = UINT8_MAX };

typedef struct ExecOperation {
    uint64_t words;
    ExecType type, second,
        third;          /* in the order written; `second` is `type` if there is one only */
    uint8_t action;     /* ExecAction */
    uint8_t space;      /* Space */
    uint8_t rounding;   /* FloatRounding */
    uint8_t outcomes;   /* CompareOutcome */
    uint8_t vector;     /* elements, or the lanes of a video instruction */
    uint8_t guarantees; /* OrderGuarantee */
    uint8_t scope;      /* MemoryScope */
    uint8_t min_sources, max_sources;
    bool has_result;
} ExecOperation;

static inline bool has_word(const ExecOperation *operation, ModifierWord word) {
    return operation->words >> word & 1;
}

static inline unsigned exec_type_bits(ExecType type) {
    return (unsigned)type.bits * type.lanes;
}

static inline bool has_sign(ExecType type) {
    return type.kind == LANE_SIGNED;
}

/* The type of the first sources, where it is not that of the result. */
static inline ExecType first_source_type(const ExecOperation *operation) {
    bool converts = operation->action == DO_CVT || operation->action == DO_SET;
    return converts ? operation->second : operation->type;
}

/* The type of each source of float arithmetic: in `add.f32.f16`, all but the last are halves. */
static inline ExecType float_source_type(const ExecOperation *operation, unsigned position) {
    return position + 1 < operation->min_sources ? operation->second : operation->type;
}

static inline bool is_video(const ExecOperation *operation) {
    return operation->action >= DO_VADD && operation->action <= DO_VSHR;
}

#endif
