/* An opcode with its modifiers, such as `ld.global.v4.f32`, decoded once for each module. */
#ifndef IR_MNEMONIC_H
#define IR_MNEMONIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The opcodes that code refers to by name. The others in the table decode as OP_OTHER. */
typedef enum Opcode {
    OP_UNKNOWN,
    OP_OTHER,
    OP_ADD,
    OP_ALLOCA,
    OP_AND,
    OP_ATOM,
    OP_BFE,
    OP_BFI,
    OP_BRA,
    OP_BRX,
    OP_CALL,
    OP_CVT,
    OP_CVTA,
    OP_DIV,
    OP_EXIT,
    OP_FMA,
    OP_LD,
    OP_MAD,
    OP_MAPA,
    OP_MAX,
    OP_MIN,
    OP_MOV,
    OP_MUL,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PRMT,
    OP_RED,
    OP_REM,
    OP_RET,
    OP_SELP,
    OP_SETP,
    OP_SHL,
    OP_SHR,
    OP_ST,
    OP_SUB,
    OP_TRAP,
    OP_XOR,
} Opcode;

typedef enum TypeClass {
    CLASS_NONE,
    CLASS_PREDICATE,
    CLASS_BITS,
    CLASS_UNSIGNED,
    CLASS_SIGNED,
    CLASS_FLOAT,  /* .f16, .f32 and .f64 */
    CLASS_OTHER,  /* packed and alternate formats: .f16x2, .bf16, .s16x2, .e4m3, ... */
    CLASS_OPAQUE, /* .texref, .samplerref and .surfref */
} TypeClass;

typedef struct Type {
    uint8_t kind; /* TypeClass */
    uint8_t bits; /* of the whole, where lanes are packed */
} Type;

typedef enum Space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONST,
    SPACE_PARAM,
    SPACE_CLUSTER, /* .shared::cluster */
    SPACE_REG,
    SPACE_TEX,
    SPACE_CODE, /* a function's name */
} Space;

typedef enum Compare {
    CMP_NONE,
    CMP_EQ,
    CMP_NE,
    CMP_LT, /* also .lo, and likewise .ls, .hi and .hs below */
    CMP_LE,
    CMP_GT,
    CMP_GE,
    CMP_EQU,
    CMP_NEU,
    CMP_LTU,
    CMP_LEU,
    CMP_GTU,
    CMP_GEU,
    CMP_NUM,
    CMP_NAN,
} Compare;

typedef enum Modifier {
    MOD_NC = 1 << 0,
    MOD_WEAK = 1 << 1,
    MOD_VOLATILE = 1 << 2, /* also .mmio, and .cv on a load */
    MOD_RELAXED = 1 << 3,
    MOD_ACQUIRE = 1 << 4, /* .acq_rel sets both */
    MOD_RELEASE = 1 << 5,
    MOD_CACHE_OPERATOR = 1 << 6, /* .ca, .cg, .cs, .lu, .cv, .wb, .wt */
    MOD_CACHE_HINT = 1 << 7,     /* .L1::* and .L2::* */
    MOD_UNI = 1 << 8,
    MOD_TO = 1 << 9,
    MOD_LO = 1 << 10,
    MOD_HI = 1 << 11,
    MOD_WIDE = 1 << 12,
    MOD_CC = 1 << 13,
    MOD_SAT = 1 << 14,
    MOD_FTZ = 1 << 15,
    MOD_AND = 1 << 16,
    MOD_OR = 1 << 17,
    MOD_XOR = 1 << 18,
    MOD_OTHER = 1 << 19, /* any other modifier that the opcode's record lists */
} Modifier;

/* In each of the next four, zero is the most conservative. */
typedef enum Results {
    RESULTS_ANY,  /* every register outside brackets may be read and written */
    RESULTS_LATE, /* likewise, and after the instruction has issued: the registers are pinned */
    RESULTS_NONE,
    RESULTS_FIRST, /* operand 0 is written and the others are read */
} Results;

typedef enum Memory {
    MEMORY_ANY,
    MEMORY_WRITES_SHARED, /* may read anything; writes only shared or tensor memory */
    MEMORY_READS_ANY,
    MEMORY_UPDATES, /* these three go through the operand at Effects.address */
    MEMORY_WRITES,
    MEMORY_READS,
    MEMORY_NONE,
} Memory;

typedef enum Order {
    ORDER_WAITS,   /* may see the writes of another grid or of the host, or let them begin */
    ORDER_BARRIER, /* orders memory among this grid's threads, or publishes their writes */
    ORDER_NONE,
} Order;

typedef enum Motion {
    MOTION_CONVERGENT, /* depends on which other threads run it; must stay exactly where it is */
    MOTION_KEPT,       /* must run even if its results are unused; the carry's users are here */
    MOTION_REMOVABLE,  /* may go when unused, but two runs may give different results */
    MOTION_PURE,       /* a function of its operands */
} Motion;

typedef struct Effects {
    uint8_t results, memory, order, motion;
    uint8_t address; /* which operand, from 0 */
} Effects;

typedef struct Mnemonic {
    const char *text; /* NUL-terminated, with no white space */
    uint32_t length;
    uint32_t id;        /* dense in the module */
    uint32_t modifiers; /* Modifier */
    Opcode opcode;
    Space space; /* the first that it names */
    Compare compare;
    Type type;        /* the first that it names */
    Type source_type; /* the second, as in cvt */
    uint8_t vector;   /* 1 without .v2, .v4 or .v8 */
    bool understood;  /* false for an unknown opcode or modifier, which may do anything */
    Effects effects;
    uint8_t least_operands;            /* that a pass may read without counting them */
    const struct OpcodeRecord *record; /* NULL for an unknown opcode */
} Mnemonic;

/* Fills in every field but `id` from NUL-terminated `text`, which must outlive the result. */
void mnemonic_decode(Mnemonic *mnemonic, const char *text);

/* Whether `modifier`, written without its dot, is among the mnemonic's. */
bool mnemonic_has(const Mnemonic *mnemonic, const char *modifier);

/* Words are written without their dot. An unknown type has CLASS_NONE. */
Type type_named(const char *word, size_t length);
const char *type_name(Type type); /* of a predicate, integer or CLASS_FLOAT type */
const char *space_name(Space space);
const char *compare_name(Compare compare);

static inline bool type_is_integer(Type type) {
    return type.kind >= CLASS_BITS && type.kind <= CLASS_SIGNED;
}

#endif
