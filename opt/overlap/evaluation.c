#include "opt/overlap/evaluation.h"

#include "opt/needs/entry.h"

/* A larger product is checked to fit 32 bits, so that the sums of such terms cannot wrap. */
#define LARGEST_UNCHECKED ((int64_t)1 << 44)
#define LARGEST_TERM ((int64_t)1 << 56)

typedef struct Computed {
    const char *mnemonic;
    Operand inputs[3], result;
} Computed;

static bool are_same(Operand a, Operand b) {
    return a.kind == b.kind && a.number == b.number &&
           (a.kind == OPERAND_INTEGER || a.reg == b.reg);
}

Operand compute(Evaluator *evaluator, const char *mnemonic, unsigned bits, const Operand *inputs,
                uint32_t count) {
    Pass *pass = evaluator->survey->pass;
    Computed made = {mnemonic};
    memcpy(made.inputs, inputs, count * sizeof *inputs);
    EACH_OF (earlier, evaluator->computed)
        if (strcmp(earlier->mnemonic, mnemonic) == 0 &&
            are_same(earlier->inputs[0], made.inputs[0]) &&
            are_same(earlier->inputs[1], made.inputs[1]) &&
            are_same(earlier->inputs[2], made.inputs[2]))
            return earlier->result;
    made.result = evaluator->survey->loop ? build(&evaluator->at, mnemonic, inputs, count)
                                          : compute_in_test(pass, mnemonic, bits, inputs, count);
    PUSH(pass->scratch, evaluator->computed, made);
    return made.result;
}

void add_check(Evaluator *evaluator, Operand predicate) {
    EACH_OF (earlier, evaluator->checks)
        if (are_same(*earlier, predicate))
            return;
    PUSH(evaluator->survey->pass->scratch, evaluator->checks, predicate);
    evaluator->passes = evaluator->passes.kind
                            ? COMPUTE(evaluator, "and.pred", 1, evaluator->passes, predicate)
                            : predicate;
}

static Operand fixed_operand(Evaluator *evaluator, ValueId id) {
    Pass *pass = evaluator->survey->pass;
    return evaluator->survey->loop ? register_operand(value_of(pass->ssa, id)->reg)
                                   : value_in_test(pass, id);
}

static bool is_wide(Operand operand) {
    return operand.reg->type.bits == 64;
}

static Operand narrow(Evaluator *evaluator, Operand operand) {
    return is_wide(operand) ? COMPUTE(evaluator, "cvt.u32.u64", 32, operand) : operand;
}

static Operand widened(Evaluator *evaluator, Operand operand) {
    return is_wide(operand) ? operand : COMPUTE(evaluator, "cvt.s64.s32", 64, operand);
}

static Operand evaluate(Evaluator *evaluator, Poly poly);

/* In either width, as a signed number. */
static Operand evaluate_atom(Evaluator *evaluator, AtomId id) {
    const Atom *atom = evaluator->survey->atoms[id];
    if (atom->kind == ATOM_FIXED)
        return atom->value ? fixed_operand(evaluator, atom->value)
                           : COMPUTE(evaluator, "mov.u32", 32,
                                     (Operand){.kind = OPERAND_SPECIAL, .special = atom->special});
    if (atom->kind == ATOM_QUOTIENT) {
        Operand whole = evaluate(evaluator, atom->limit);
        int64_t count = bits_of((uint64_t)constant_part(&atom->scale)) - 1;
        whole = whole.kind == OPERAND_INTEGER ? COMPUTE(evaluator, "mov.b64", 64, whole) : whole;
        return COMPUTE(evaluator, "shr.u32", 32, narrow(evaluator, whole), integer_operand(count));
    }
    Operand stride = narrow(evaluator, evaluate_atom(evaluator, atom->of));
    if (atom->kind == ATOM_BELOW_ZERO) {
        add_check(evaluator,
                  COMPUTE(evaluator, "setp.ne.s32", 1, stride, integer_operand(INT32_MIN)));
        stride = COMPUTE(evaluator, "neg.s32", 32, stride);
    }
    return COMPUTE(evaluator, "max.s32", 32, stride, integer_operand(0));
}

static Operand is_within(Evaluator *evaluator, Operand value, int64_t low, int64_t high) {
    bool wide = is_wide(value);
    int64_t least = wide ? INT64_MIN : INT32_MIN;
    int64_t most = wide ? INT64_MAX : INT32_MAX;
    if (!wide && (low > most || high < least))
        return is_within(evaluator, widened(evaluator, value), low, high);
    if (wide && !low && high < most)
        return COMPUTE(evaluator, "setp.le.u64", 1, value, integer_operand(high));
    Operand above = low > least ? COMPUTE(evaluator, wide ? "setp.ge.s64" : "setp.ge.s32", 1, value,
                                          integer_operand(low))
                                : (Operand){0};
    if (high >= most)
        return above;
    Operand below =
        COMPUTE(evaluator, wide ? "setp.le.s64" : "setp.le.s32", 1, value, integer_operand(high));
    return above.kind ? COMPUTE(evaluator, "and.pred", 1, above, below) : below;
}

static uint64_t largest(const Evaluator *evaluator, uint32_t atoms) {
    Poly term = poly_of_term((Monomial){1, atoms});
    Interval range = known_range(evaluator->survey, &term);
    return magnitude(range.low) > magnitude(range.high) ? magnitude(range.low)
                                                        : magnitude(range.high);
}

/* It is 32 bits wide if it fits them, as it is checked to where it might exceed `most`. */
static Operand evaluate_product(Evaluator *evaluator, uint32_t atoms, int64_t most) {
    Operand last = narrow(evaluator, evaluate_atom(evaluator, atoms & 0xff));
    if (atoms <= 0xff)
        return last;
    Operand others = evaluate_product(evaluator, atoms >> 8, INT32_MAX);
    if (largest(evaluator, atoms) <= INT32_MAX)
        return COMPUTE(evaluator, "mul.lo.s32", 32, others, last);
    Operand product = COMPUTE(evaluator, "mul.wide.s32", 64, others, last);
    if (largest(evaluator, atoms) <= (uint64_t)most)
        return product;
    Poly term = poly_of_term((Monomial){1, atoms});
    bool has_sign = known_range(evaluator->survey, &term).low < 0;
    add_check(evaluator, is_within(evaluator, product, has_sign ? INT32_MIN : 0, INT32_MAX));
    return narrow(evaluator, product);
}

Operand add_wide(Evaluator *evaluator, Operand a, Operand b) {
    if (a.kind == OPERAND_INTEGER && b.kind == OPERAND_INTEGER)
        return integer_operand(a.number + b.number);
    if (a.kind == OPERAND_INTEGER)
        return add_wide(evaluator, b, a);
    return b.kind == OPERAND_INTEGER && !b.number ? a : COMPUTE(evaluator, "add.s64", 64, a, b);
}

/* Whether the requirements keep it within 32 signed bits. */
static bool fits_word(const Survey *survey, const Poly *poly) {
    Interval range = known_range(survey, poly);
    EACH_OF (requirement, survey->requirements) {
        Poly excess = poly_add(*poly, requirement->poly, -1);
        if (!requirement->context && requirement->high <= INT32_MAX && range.high > INT32_MAX &&
            known_range(survey, &excess).high <= INT32_MAX - requirement->high)
            range.high = INT32_MAX;
    }
    return range.low >= INT32_MIN && range.high <= INT32_MAX;
}

static Operand low_word_of_product(Evaluator *evaluator, uint32_t atoms) {
    Operand last = narrow(evaluator, evaluate_atom(evaluator, atoms & 0xff));
    return atoms <= 0xff ? last
                         : COMPUTE(evaluator, "mul.lo.s32", 32,
                                   low_word_of_product(evaluator, atoms >> 8), last);
}

static Operand low_word(Evaluator *evaluator, const Poly *poly) {
    Operand sum = integer_operand(sign_extend((uint64_t)constant_part(poly), 32));
    EACH_MONOMIAL(term, poly)
    if (term->atoms)
        sum = COMPUTE(evaluator, "mad.lo.s32", 32, low_word_of_product(evaluator, term->atoms),
                      integer_operand(sign_extend((uint64_t)term->coefficient, 32)), sum);
    return sum;
}

/* The constant comes last, so that polynomials which differ by one share the rest. */
static Operand add_exactly(Evaluator *evaluator, Operand sum, Poly poly) {
    evaluator->is_too_large |= !poly.is_valid;
    for (uint32_t i = poly.count; i-- > 0 && poly.terms[i].atoms;) {
        const Monomial *term = &poly.terms[i];
        Operand product = evaluate_product(evaluator, term->atoms, LARGEST_UNCHECKED);
        Operand factor = integer_operand(term->coefficient);
        uint64_t most = is_wide(product) ? largest(evaluator, term->atoms) : (uint64_t)1 << 31;
        evaluator->is_too_large |= magnitude(factor.number) > LARGEST_TERM / most;
        if (factor.number == 1 && (is_wide(product) || sum.kind == OPERAND_INTEGER))
            sum = add_wide(evaluator, sum, widened(evaluator, product));
        else
            sum = COMPUTE(evaluator, is_wide(product) ? "mad.lo.s64" : "mad.wide.s32", 64, product,
                          factor, sum);
    }
    return add_wide(evaluator, sum, integer_operand(constant_part(&poly)));
}

/* An offset is mostly an index that fits 32 bits, times an element's size. */
Operand add_poly(Evaluator *evaluator, Operand sum, Poly poly) {
    enum { LARGEST_ELEMENT = 1 << 16 };
    uint64_t bits = LARGEST_ELEMENT;
    EACH_MONOMIAL(term, &poly)
    bits |= (uint64_t)term->coefficient;
    int64_t size = (int64_t)lowest_bit(bits);
    size = poly.count && poly.terms[poly.count - 1].coefficient < 0 ? -size : size;
    Poly index = poly_quotient(poly, poly_constant(size));
    if (poly.count < 2 || !fits_word(evaluator->survey, &index))
        return add_exactly(evaluator, sum, poly);
    return add_wide(
        evaluator, sum,
        COMPUTE(evaluator, "mul.wide.s32", 64, low_word(evaluator, &index), integer_operand(size)));
}

static Operand evaluate(Evaluator *evaluator, Poly poly) {
    return add_exactly(evaluator, integer_operand(0), poly);
}

Operand evaluate_ceiling(Evaluator *evaluator, Ceiling ceiling) {
    Operand most = add_poly(evaluator, integer_operand(0), ceiling.items[0]);
    for (uint32_t i = 1; i < ceiling.count; i++)
        most = COMPUTE(evaluator, "max.s64", 64, most,
                       add_poly(evaluator, integer_operand(0), ceiling.items[i]));
    return most;
}

Operand evaluate_base(Evaluator *evaluator, Poly base) {
    Operand sum = integer_operand(0);
    EACH_MONOMIAL(term, &base)
    sum = add_wide(evaluator, sum, evaluate_atom(evaluator, (AtomId)term->atoms));
    return sum;
}

/* OPERAND_NONE if it is always met. */
static Operand is_met(Evaluator *evaluator, const Requirement *requirement) {
    int64_t constant = constant_part(&requirement->poly);
    int64_t low = requirement->low == INT64_MIN ? INT64_MIN : requirement->low - constant;
    int64_t high = requirement->high >= LARGEST_TERM ? INT64_MAX : requirement->high - constant;
    Poly varying = poly_plus(requirement->poly, -constant);
    const Monomial *only =
        varying.count == 1 && varying.terms->atoms <= 0xff ? varying.terms : NULL;
    if (!varying.count) {
        evaluator->is_too_large |= low > 0 || high < 0 || requirement->multiple;
        return (Operand){0};
    }
    if (requirement->multiple) {
        Operand value = narrow(evaluator, evaluate(evaluator, requirement->poly));
        value =
            COMPUTE(evaluator, "and.b32", 32, value, integer_operand(requirement->multiple - 1));
        return COMPUTE(evaluator, "setp.eq.u32", 1, value, integer_operand(0));
    }
    if (only && only->coefficient == 1)
        return is_within(evaluator, evaluate_atom(evaluator, (AtomId)only->atoms), low, high);
    if (only && low == INT64_MIN && high < INT64_MAX) {
        int64_t size = (int64_t)magnitude(only->coefficient);
        int64_t floor = high / size - (high % size < 0);
        Operand value = narrow(evaluator, evaluate_atom(evaluator, (AtomId)only->atoms));
        return only->coefficient > 0 ? is_within(evaluator, value, low, floor)
                                     : is_within(evaluator, value, -floor, INT64_MAX);
    }
    return is_within(evaluator, evaluate(evaluator, varying), low, high);
}

/* Only upper bounds on sums are compared: the others are what the ranges of the atoms rest on. */
static bool implies(const Survey *survey, const Requirement *a, const Requirement *b) {
    if (a->low != INT64_MIN || b->low != INT64_MIN || a->multiple || b->multiple ||
        a->high >= LARGEST_TERM || (a->context && a->context != b->context))
        return false;
    Poly excess = poly_add(b->poly, a->poly, -1);
    return b->high < LARGEST_TERM && known_range(survey, &excess).high <= b->high - a->high;
}

static bool is_implied(const Survey *survey, const Requirement *requirement) {
    if (requirement->low == INT64_MIN && !requirement->multiple && requirement->high < INT64_MAX &&
        known_range(survey, &requirement->poly).high <= requirement->high)
        return true;
    EACH_OF (other, survey->requirements)
        if (other != requirement && implies(survey, other, requirement) &&
            (other < requirement || !implies(survey, requirement, other)))
            return true;
    return false;
}

/* Near the end of 32 bits a little room is worth a shorter test: the small terms of a sum are
 * taken at their most, and some is left for the offsets of its accesses. */
static void simplify_requirement(const Survey *survey, Requirement *requirement) {
    enum { SMALL = 1 << 12, ROOM = 1 << 14 };
    Poly simple = requirement->poly;
    if (requirement->high != INT32_MAX || requirement->low != INT64_MIN ||
        simple.count - (constant_part(&simple) != 0) < 2)
        return;
    EACH_MONOMIAL(term, &requirement->poly) {
        Poly part = poly_of_term(*term);
        Interval range = known_range(survey, &part);
        if (range.low > -SMALL && range.high < SMALL)
            simple = poly_plus(poly_add(simple, part, -1), range.high);
    }
    *requirement =
        (Requirement){simple, INT64_MIN, INT32_MAX - ROOM, .context = requirement->context};
}

void check_requirements(Evaluator *evaluator) {
    const Survey *survey = evaluator->survey;
    EACH_OF (requirement, survey->requirements)
        simplify_requirement(survey, requirement);
    EACH_OF (requirement, survey->requirements) {
        Operand met =
            is_implied(survey, requirement) ? (Operand){0} : is_met(evaluator, requirement);
        for (uint32_t i = 0;
             met.kind && requirement->context && i < requirement->context->guards.count; i++) {
            Guard guard = requirement->context->guards.items[i];
            Operand skips = fixed_operand(evaluator, guard.predicate);
            met = COMPUTE(evaluator, "or.pred", 1, met,
                          guard.holds ? COMPUTE(evaluator, "not.pred", 1, skips) : skips);
        }
        if (met.kind)
            add_check(evaluator, met);
    }
}
