/* What the parts of the overlap test share.
 *
 * The test stands at the kernel's entry, or before one loop. A value that it can read there is
 * fixed; all else that goes into an address is a variable, to be replaced by its bounds. */
#ifndef OPT_OVERLAP_ATOMS_H
#define OPT_OVERLAP_ATOMS_H

#include "opt/analysis/scalar/scalars.h"
#include "opt/overlap/polynomial.h"

typedef enum AtomKind {
    ATOM_FIXED,
    ATOM_ABOVE_ZERO, /* max(of, 0), for a fixed stride of either sign */
    ATOM_BELOW_ZERO, /* max(-of, 0) */
    /* These three are variables in [0, limit / scale]. */
    ATOM_QUOTIENT, /* exactly that, as in the count of an unrolled loop; the test can compute it */
    ATOM_RANGED,   /* a thread's number, a block's, or what a value has above its least */
    ATOM_ITERATION,
    ATOM_CHOICE, /* a variable that is one of `ways` */
} AtomKind;

/* A polynomial that must lie within [low, high]. It is congruent to some value, and then equal. */
typedef struct Obligation {
    Poly poly;
    int64_t low, high;
} Obligation;

typedef LIST(Obligation) ObligationList;

/* `poly >= 0` in some block, given the obligations. */
typedef struct Constraint {
    Poly poly;
    ObligationList obligations;
} Constraint;

/* A fixed predicate, and the value that it has wherever some block runs. */
typedef struct Guard {
    ValueId predicate;
    bool holds;
} Guard;

typedef struct Context {
    LIST(Constraint) constraints; /* the innermost first */
    LIST(Guard) guards;
} Context;

typedef struct Atom {
    AtomKind kind;
    const void *key;
    uint32_t rank;     /* a variable's bounds are mostly made of those with a lower one */
    int64_t low, high; /* that it is known or required to keep to */
    /* Fixed */
    ValueId value;
    int64_t constant; /* of that value's sum */
    const Special *special;
    AtomId of;
    bool is_wide; /* it has 64 bits, and has yet to be required to fit 32 */
    bool is_size; /* it bounds a variable, so ordinary launches keep it from being negative */
    /* Variables */
    Poly scale, limit;
    bool is_loose; /* the limit is only that of its type */
    LIST(Poly) ways;
    /* The limit of an iteration holds if these do, as the loop is entered. */
    ObligationList obligations;
    const Context *context;
    bool must_divide; /* the scale must also divide the limit, or the counter would miss its end */
    bool is_checked;
} Atom;

/* `low <= poly <= high`, and a multiple of `multiple` if that is not 0; or else a guard fails. */
typedef struct Requirement {
    Poly poly;
    int64_t low, high, multiple;
    const Context *context; /* NULL for no guards */
} Requirement;

typedef struct Survey {
    Pass *pass;
    const Loop *loop; /* that the test stands before; NULL for the entry */
    Atom *atoms[UINT8_MAX + 1];
    uint32_t atom_count;
    LIST(Requirement) requirements;
    int steps_left, depth;
} Survey;

static inline bool is_variable(const Atom *atom) {
    return atom->kind >= ATOM_QUOTIENT;
}

static inline AtomId find_atom(const Survey *survey, AtomKind kind, const void *key) {
    for (uint32_t id = 1; id <= survey->atom_count; id++)
        if (survey->atoms[id]->kind == kind && survey->atoms[id]->key == key)
            return (AtomId)id;
    return 0;
}

/* 0 if there is no room. */
static inline AtomId add_atom(Survey *survey, const Atom *atom) {
    if (survey->atom_count == UINT8_MAX)
        return 0;
    survey->atoms[++survey->atom_count] = arena_copy(survey->pass->scratch, atom, sizeof *atom);
    return (AtomId)survey->atom_count;
}

static inline Poly poly_of_atom(AtomId atom) {
    return atom ? poly_atom(atom) : INVALID_POLY;
}

#endif
