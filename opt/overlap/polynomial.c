#include "opt/overlap/polynomial.h"

#include "ir/bits.h"

#define LARGEST_COEFFICIENT ((uint64_t)1 << 48)

Poly poly_of_term(Monomial term) {
    return (Poly){
        magnitude(term.coefficient) <= LARGEST_COEFFICIENT, term.coefficient != 0, {term}};
}

static void add_term(Poly *sum, Monomial term, int64_t factor) {
    uint32_t at = 0;
    while (at < sum->count && sum->terms[at].atoms < term.atoms)
        at++;
    bool is_new = at == sum->count || sum->terms[at].atoms != term.atoms;
    if (__builtin_mul_overflow(term.coefficient, factor, &term.coefficient) ||
        magnitude(term.coefficient) > LARGEST_COEFFICIENT ||
        (is_new && sum->count == MOST_MONOMIALS)) {
        sum->is_valid = false;
        return;
    }
    for (uint32_t i = sum->count; is_new && i > at; i--)
        sum->terms[i] = sum->terms[i - 1];
    sum->count += is_new;
    term.coefficient += is_new ? 0 : sum->terms[at].coefficient;
    sum->terms[at] = term;
    sum->is_valid &= magnitude(term.coefficient) <= LARGEST_COEFFICIENT;
    sum->count -= !term.coefficient;
    for (uint32_t i = at; !term.coefficient && i < sum->count; i++)
        sum->terms[i] = sum->terms[i + 1];
}

Poly poly_add(Poly a, Poly b, int64_t factor) {
    a.is_valid &= b.is_valid;
    for (uint32_t i = 0; a.is_valid && i < b.count; i++)
        add_term(&a, b.terms[i], factor);
    return a.is_valid ? a : INVALID_POLY;
}

/* The result may have more than four. */
static uint64_t merged(uint32_t a, uint32_t b) {
    uint64_t all = 0;
    for (unsigned shift = 0; a || b; shift += 8) {
        uint32_t *greater = (a & 0xff) > (b & 0xff) ? &a : &b;
        all |= (uint64_t)(*greater & 0xff) << shift;
        *greater >>= 8;
    }
    return all;
}

Poly poly_product(Poly a, Poly b) {
    Poly product = {a.is_valid && b.is_valid};
    EACH_MONOMIAL(x, &a)
    EACH_MONOMIAL(y, &b) {
        uint64_t atoms = merged(x->atoms, y->atoms);
        if (!product.is_valid || atoms > UINT32_MAX)
            return INVALID_POLY;
        add_term(&product, (Monomial){x->coefficient, (uint32_t)atoms}, y->coefficient);
    }
    return product.is_valid ? product : INVALID_POLY;
}

static bool take_out(Monomial *term, AtomId atom) {
    for (unsigned shift = 0; shift < 32; shift += 8)
        if ((term->atoms >> shift & 0xff) == atom) {
            uint64_t atoms = term->atoms;
            term->atoms = (uint32_t)((atoms & low_mask(shift)) | (atoms >> (shift + 8) << shift));
            return true;
        }
    return false;
}

Poly poly_quotient(Poly a, Poly divisor) {
    Poly quotient = {a.is_valid && divisor.is_valid && divisor.count == 1};
    for (uint32_t i = 0; quotient.is_valid && i < a.count; i++) {
        Monomial term = a.terms[i];
        EACH_ATOM(atom, divisor.terms)
        quotient.is_valid &= take_out(&term, (AtomId)atom);
        quotient.is_valid &= term.coefficient % divisor.terms->coefficient == 0;
        term.coefficient /= divisor.terms->coefficient;
        add_term(&quotient, term, 1);
    }
    return quotient.is_valid ? quotient : INVALID_POLY;
}

Poly poly_coefficient(const Poly *a, AtomId atom, Poly *rest) {
    Poly coefficient = {a->is_valid};
    *rest = coefficient;
    for (uint32_t i = 0; i < a->count; i++) {
        Monomial term = a->terms[i];
        Poly *part = take_out(&term, atom) ? &coefficient : rest;
        add_term(part, term, 1);
    }
    return coefficient;
}

bool poly_has(const Poly *a, AtomId atom) {
    EACH_MONOMIAL(term, a)
    EACH_ATOM(each, term)
    if (each == atom)
        return true;
    return false;
}

bool polys_equal(const Poly *a, const Poly *b) {
    Poly difference = poly_add(*a, *b, -1);
    return difference.is_valid && !difference.count;
}
