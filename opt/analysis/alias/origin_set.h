/* What a value may point into, and what it depends on.
 *
 * PTX does not tell pointers from integers, so a value may point into all that went into it. Only
 * two things narrow that: an index adds nothing to where an address points, and a term that does
 * not depend on an address cannot cancel it. docs/promises.md states both for the user. */
#ifndef OPT_ANALYSIS_ALIAS_ORIGIN_SET_H
#define OPT_ANALYSIS_ALIAS_ORIGIN_SET_H

#include "ir/table.h"
#include "opt/analysis/alias/tested_words.h"

typedef uint64_t OriginSet;

typedef enum OriginKind {
    /* The first five are also their own bits. */
    ORIGIN_UNKNOWN,  /* read from memory, returned by a call, or made from numbers */
    ORIGIN_OVERFLOW, /* stands for every origin that found no bit of its own */
    ORIGIN_SHARED,
    ORIGIN_LOCAL,
    ORIGIN_CONST,
    ORIGIN_VARIABLE,  /* a .global variable */
    ORIGIN_WORD,      /* a pointer held in bytes [begin, end) of a parameter or a constant */
    ORIGIN_PARAMETER, /* the address of a kernel's parameter */
} OriginKind;

enum { FIXED_ORIGINS = ORIGIN_VARIABLE };
#define ORIGIN_BIT(index) ((OriginSet)1 << (index))
#define ELSEWHERE ORIGIN_BIT(ORIGIN_UNKNOWN)
#define OUTSIDE_GLOBAL                                                                             \
    (ORIGIN_BIT(ORIGIN_SHARED) | ORIGIN_BIT(ORIGIN_LOCAL) | ORIGIN_BIT(ORIGIN_CONST))

/* Each says what may be so, so that a choice between two values has the traits of both. */
typedef enum Trait {
    MAY_BE_OFFSET = 1 << 0, /* it has not passed a cvta, so its bases may be integers */
    MAY_LACK_BASE = 1 << 1,
    MAY_BE_NULL = 1 << 2,
    FROM_LOAD = 1 << 3,   /* something went into it that this launch may have stored */
    FROM_UNSEEN = 1 << 4, /* the same for what a caller, a callee or another thread computed */
    ADDS_BASE = 1 << 5,   /* a term that has bases of its own was taken for an offset */
    SUBTRACTS = 1 << 6,   /* one of its `terms` is negated */
    HIDDEN = FROM_LOAD | FROM_UNSEEN,
} Trait;

/* In Provenance.spaces, a number that does not depend on where any window lies counts as global. */
enum { NO_WINDOW = 1 << SPACE_GLOBAL, ANY_SPACE = 1 << SPACE_GENERIC };

/* An index has 32 bits, and an element's size 14. */
enum { INDEX_BITS = 46 };

typedef struct Provenance {
    OriginSet bases; /* what it points into, if it is an address; none for an index */
    OriginSet taint; /* all that went into it */
    uint8_t spaces;  /* as a generic address: a bit for each Space */
    uint8_t bits;    /* of its magnitude: at most INDEX_BITS, or else 64 */
    uint16_t traits;
    uint8_t hidden_bits; /* it is a number that is not HIDDEN, plus one of this many bits */
    OriginSet terms;     /* those of `taint` that are in it unscaled, whole or in part */
} Provenance;

typedef struct Origin {
    OriginKind kind;
    const Symbol *symbol;
    uint64_t begin, end;
    const TestedWord *tested;
    const Stmt *escape; /* where it is stored, or passed to a function that may keep it */
    OriginSet group;    /* those that a compiler may have exchanged it for; itself included */
    OriginSet aliases;  /* itself included */
    bool is_pool;       /* it stands for many, and `symbol` is one of theirs; see pools.h */
    OriginSet pools;    /* those with a word in its bytes; itself, if it is one */
} Origin;

typedef struct Origins {
    bool settled;   /* if not, nothing is known */
    Provenance *of; /* by value */
    Origin items[MOST_ORIGINS];
    uint32_t count;
    bool has_overflowed;
    bool is_crowded; /* it overflowed once, so this is the second attempt, with pools */
    OriginSet pools;
    Table members;        /* of the pools */
    Provenance *slots;    /* by symbol id: what is stored in a call's argument slot */
    OriginSet windows;    /* those that may be outside the global space */
    OriginSet pointers;   /* those that some access is based on */
    OriginSet compared;   /* those that are compared or subtracted, with any base */
    OriginSet escaped;    /* those that may come back from memory or from a call */
    OriginSet restricted; /* the words that are promised to be `restrict` */
    OriginSet promised;   /* those, and the words that are `restrict` to each other or equal */
    bool leaks_window;    /* so a loaded number may be a distance to or from a window */
    bool uses_clusters;   /* so any number may be the distance to another block's shared memory */
    bool read_in_pieces;  /* some parameter is, that could hold a pointer */
    uint64_t inputs_exposed; /* a bit for each parameter whose address a `.func` takes */
} Origins;

static inline bool is_same_or_disjoint(const Pass *pass) {
    return (pass->assumptions & ASSUME_SAME_OR_DISJOINT) && pass->function->is_kernel;
}

static inline bool is_restricted_word(Pass *pass, const Symbol *symbol, uint64_t begin,
                                      uint64_t end) {
    return symbol->role == ROLE_INPUT &&
           promises_restrict(&pass->optimizer->settings->promises, pass->function,
                             record_of(pass->optimizer, pass->function)->demangled,
                             symbol->position, begin, end);
}

static inline bool needs_pools(const Origins *origins) {
    return origins->has_overflowed && !origins->is_crowded;
}

/* The bits that stand for more than one origin. */
static inline OriginSet shared_bits(const Origins *origins) {
    return origins->pools | ORIGIN_BIT(ORIGIN_OVERFLOW);
}

static inline bool may_be_several(const Origins *origins, OriginSet set) {
    return !has_one_bit_at_most(set) || (set & shared_bits(origins));
}

/* Those that may be the address of a kernel's parameter. */
static inline OriginSet parameter_addresses(const Origins *origins) {
    return origins->windows & ~OUTSIDE_GLOBAL;
}

static inline bool is_index(Provenance a) {
    return a.bits <= INDEX_BITS;
}

static inline bool has_window(Provenance a) {
    return a.spaces & ~NO_WINDOW;
}

static inline Provenance index_of(OriginSet taint, unsigned bits, unsigned traits) {
    return (Provenance){0,
                        taint,
                        NO_WINDOW,
                        (uint8_t)bits,
                        (uint16_t)(traits | MAY_BE_OFFSET | MAY_LACK_BASE),
                        traits & HIDDEN ? (uint8_t)bits : 0};
}

static inline Provenance pointer_to(OriginSet origin, unsigned spaces, unsigned traits) {
    return (Provenance){
        origin, origin, (uint8_t)spaces, 64, (uint16_t)traits, traits & HIDDEN ? 64 : 0, origin};
}

static inline Provenance joined(Provenance a, Provenance b) {
    return (Provenance){
        a.bases | b.bases,   a.taint | b.taint,
        a.spaces | b.spaces, a.bits > b.bits ? a.bits : b.bits,
        a.traits | b.traits, a.hidden_bits > b.hidden_bits ? a.hidden_bits : b.hidden_bits,
        a.terms | b.terms};
}

static inline bool provenances_equal(Provenance a, Provenance b) {
    return a.bases == b.bases && a.taint == b.taint && a.spaces == b.spaces && a.bits == b.bits &&
           a.traits == b.traits && a.hidden_bits == b.hidden_bits && a.terms == b.terms;
}

static inline bool words_overlap(const Origin *a, const Origin *b) {
    if (a->is_pool || b->is_pool)
        return a->pools & b->pools;
    return a->symbol == b->symbol && a->begin < b->end && b->begin < a->end;
}

static inline bool is_exposed(const Origins *origins, const Symbol *input) {
    return input->position >= 64 || (origins->inputs_exposed >> input->position & 1);
}

static inline OriginSet origins_of_kind(const Origins *origins, OriginKind kind) {
    OriginSet set = 0;
    for (uint32_t i = 0; i < origins->count; i++)
        set |= origins->items[i].kind == kind ? ORIGIN_BIT(i) : 0;
    return set;
}

#endif
