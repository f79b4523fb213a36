/* Small polynomials over the integers. One that outgrows its room is invalid, and so is all that
 * is made from it. */
#ifndef OPT_OVERLAP_POLYNOMIAL_H
#define OPT_OVERLAP_POLYNOMIAL_H

#include "ir/limits.h"

#include <stdbool.h>

typedef uint8_t AtomId; /* from 1 */

typedef struct Monomial {
    int64_t coefficient;
    uint32_t atoms; /* up to four, a byte each, the greatest id lowest; 0 for the constant */
} Monomial;

typedef struct Poly {
    bool is_valid;
    uint32_t count;
    Monomial terms[MOST_MONOMIALS]; /* by rising `atoms` */
} Poly;

#define INVALID_POLY ((Poly){0})

#define EACH_MONOMIAL(term, poly)                                                                  \
    for (const Monomial *(term) = (poly)->terms; (term) < (poly)->terms + (poly)->count; (term)++)

#define EACH_ATOM(atom, monomial)                                                                  \
    for (uint32_t atom##_left = (monomial)->atoms, (atom) = 0; ((atom) = atom##_left & 0xff);      \
         atom##_left >>= 8)

Poly poly_of_term(Monomial term);

static inline Poly poly_constant(int64_t number) {
    return poly_of_term((Monomial){number});
}

static inline Poly poly_atom(AtomId atom) {
    return poly_of_term((Monomial){1, atom});
}

Poly poly_add(Poly a, Poly b, int64_t factor); /* a + factor * b */
Poly poly_product(Poly a, Poly b);

static inline Poly poly_plus(Poly a, int64_t number) {
    return poly_add(a, poly_constant(1), number);
}

/* Invalid unless `divisor` is one term, which divides each of `a`'s. */
Poly poly_quotient(Poly a, Poly divisor);

/* a = coefficient * atom + rest, and only the coefficient may still have the atom. */
Poly poly_coefficient(const Poly *a, AtomId atom, Poly *rest);

bool poly_has(const Poly *a, AtomId atom);
bool polys_equal(const Poly *a, const Poly *b);

static inline int64_t constant_part(const Poly *a) {
    return a->count && !a->terms->atoms ? a->terms->coefficient : 0;
}

static inline bool is_constant(const Poly *a) {
    return a->is_valid && a->count == (constant_part(a) != 0);
}

#endif
