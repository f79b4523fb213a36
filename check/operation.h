/* The executor's own reading of a mnemonic. It uses nothing of the opcode table in ir/, whose
 * mistakes it has to catch. */
#ifndef CHECK_OPERATION_H
#define CHECK_OPERATION_H

#include "check/floats.h"
#include "ir/mnemonic.h"

/* clang-format off */
typedef enum Action {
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
} Action;

/* The modifiers that change what an instruction does. */
typedef enum Word {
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
} Word;
/* clang-format on */

/* What an access, a fence or a barrier guarantees. More bits are stronger. */
typedef enum Guarantee {
    IS_STRONG = 1 << 0, /* an access that is not weak */
    ACQUIRES = 1 << 1,
    RELEASES = 1 << 2,
    IS_SEQUENTIAL = 1 << 3,
    IS_VOLATILE = 1 << 4,
    IS_MMIO = 1 << 5,
    ALLOWS_DIVERGENCE = 1 << 6, /* a barrier that is not .aligned */
} Guarantee;

typedef enum Scope { SCOPE_NONE, SCOPE_CTA, SCOPE_CLUSTER, SCOPE_GPU, SCOPE_SYSTEM } Scope;

/* A comparison is the set of outcomes for which it holds. */
typedef enum Outcome { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 } Outcome;

typedef enum Kind { KIND_NONE, KIND_PREDICATE, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT } Kind;

typedef struct Scalar {
    uint8_t kind;   /* Kind */
    uint8_t bits;   /* of one lane */
    uint8_t lanes;  /* 2 for .f16x2 */
    uint8_t format; /* Format, of a float */
} Scalar;

enum { ANY_NUMBER = UINT8_MAX };

typedef struct Operation {
    uint64_t words;
    Scalar type, second, third; /* in the order written; `second` is `type` if there is one only */
    uint8_t action;             /* Action */
    uint8_t space;              /* Space */
    uint8_t rounding;           /* Rounding */
    uint8_t outcomes;           /* Outcome */
    uint8_t vector;             /* elements, or the lanes of a video instruction */
    uint8_t guarantees;         /* Guarantee */
    uint8_t scope;              /* Scope */
    uint8_t min_sources, max_sources;
    bool has_result;
} Operation;

/* DO_UNSUPPORTED unless check/forms.c lists it. */
Operation operation_decode(const char *mnemonic);

/* KIND_NONE for an unknown name. */
Scalar scalar_named(const char *word, size_t length);

static inline bool has(const Operation *operation, Word word) {
    return operation->words >> word & 1;
}

static inline unsigned scalar_bits(Scalar type) {
    return (unsigned)type.bits * type.lanes;
}

static inline bool is_signed(Scalar type) {
    return type.kind == KIND_SIGNED;
}

/* The type of the first sources, where it is not that of the result. */
static inline Scalar source_type(const Operation *operation) {
    bool converts = operation->action == DO_CVT || operation->action == DO_SET;
    return converts ? operation->second : operation->type;
}

/* The type of each source of float arithmetic: in `add.f32.f16`, all but the last are halves. */
static inline Scalar operand_type(const Operation *operation, unsigned position) {
    return position + 1 < operation->min_sources ? operation->second : operation->type;
}

static inline bool is_video(const Operation *operation) {
    return operation->action >= DO_VADD && operation->action <= DO_VSHR;
}

#endif
