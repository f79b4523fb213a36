/* Variables are replaced one by one, the latest first, by the end of their range that makes the
 * whole greater. A bound may hold earlier variables, which then cancel: below `i < n`, a thread's
 * number is at most `n - 1` less the first of its block. */
#include "opt/overlap/extents.h"

__extension__ typedef __int128 Wide;

typedef struct Search {
    Survey *survey;
    const Context *context; /* NULL to use no constraint */
    bool keeps_quotients;
    bool is_loose; /* it has used a limit that no launch comes near */
    Ceiling *ceiling;
    int depth;
} Search;

static bool discharge_at(Search outer, const Context *context, ObligationList obligations,
                         bool is_guarded);

Interval known_range(const Survey *survey, const Poly *poly) {
    Wide sum[2] = {0};
    EACH_MONOMIAL(term, poly) {
        Interval product = interval_of(term->coefficient);
        EACH_ATOM(id, term) {
            const Atom *atom = survey->atoms[id];
            Wide most = (Wide)magnitude(product.low) + magnitude(product.high);
            if (most > INT64_MAX ||
                most * ((Wide)magnitude(atom->low) + magnitude(atom->high)) > INT64_MAX)
                product = product.low >= 0 && atom->low >= 0    ? interval_between(0, INT64_MAX, 1)
                          : product.high <= 0 && atom->low >= 0 ? interval_between(INT64_MIN, 0, 1)
                                                                : interval_any(64);
            else
                product =
                    interval_multiply(product, interval_between(atom->low, atom->high, 1), 64);
        }
        sum[0] += product.low == INT64_MIN ? (Wide)INT64_MIN * MOST_MONOMIALS * 2 : product.low;
        sum[1] += product.high == INT64_MAX ? (Wide)INT64_MAX * MOST_MONOMIALS * 2 : product.high;
    }
    if (!poly->is_valid)
        return interval_any(64);
    return (Interval){sum[0] < INT64_MIN   ? INT64_MIN
                      : sum[0] > INT64_MAX ? INT64_MAX - 1
                                           : (int64_t)sum[0],
                      sum[1] > INT64_MAX   ? INT64_MAX
                      : sum[1] < INT64_MIN ? INT64_MIN + 1
                                           : (int64_t)sum[1],
                      1};
}

static bool is_at_least(const Survey *survey, Poly a, Poly b) {
    Poly difference = poly_add(a, b, -1);
    return known_range(survey, &difference).low >= 0;
}

void prune_ceiling(const Survey *survey, Ceiling *ceiling) {
    for (uint32_t i = ceiling->count; i-- > 0;)
        for (uint32_t j = 0; j < ceiling->count; j++)
            if (j != i && is_at_least(survey, ceiling->items[j], ceiling->items[i])) {
                Poly last = POP(*ceiling);
                ceiling->items[i] = last;
                break;
            }
}

static void require(Survey *survey, Requirement requirement) {
    PUSH(survey->pass->scratch, survey->requirements, requirement);
}

/* The ranges of the atoms take this for granted. */
static void require_narrow(Survey *survey, const Poly *poly) {
    EACH_MONOMIAL(term, poly)
    EACH_ATOM(id, term)
    if (survey->atoms[id]->is_wide) {
        survey->atoms[id]->is_wide = false;
        require(survey, (Requirement){poly_atom((AtomId)id), INT32_MIN, INT32_MAX});
    }
}

static Poly part_of_stride(Survey *survey, AtomKind kind, AtomId of) {
    AtomId atom = find_atom(survey, kind, survey->atoms[of]);
    int64_t most = (int64_t)INT32_MAX + (kind == ATOM_BELOW_ZERO);
    return poly_of_atom(
        atom ? atom : add_atom(survey, &(Atom){kind, survey->atoms[of], .high = most, .of = of}));
}

/* Into two sums of terms that are never negative: coefficient = parts[0] - parts[1]. */
static bool split_by_sign(Survey *survey, const Poly *coefficient, Poly parts[2]) {
    parts[0] = parts[1] = poly_constant(0);
    require_narrow(survey, coefficient);
    EACH_MONOMIAL(term, coefficient) {
        AtomId stride = 0;
        EACH_ATOM(id, term) {
            Atom *atom = survey->atoms[id];
            if (atom->low < 0 && is_variable(atom))
                return false;
            if (atom->low < 0 && !atom->is_size && !stride) {
                stride = (AtomId)id;
            } else if (atom->low < 0) {
                require(survey, (Requirement){poly_atom((AtomId)id), 0, INT32_MAX});
                atom->low = 0;
            }
        }
        bool is_negative = term->coefficient < 0;
        Poly size = poly_of_term(
            (Monomial){is_negative ? -term->coefficient : term->coefficient, term->atoms});
        if (stride) {
            Poly others = poly_quotient(size, poly_atom(stride));
            size = poly_product(others, part_of_stride(survey, ATOM_ABOVE_ZERO, stride));
            others = poly_product(others, part_of_stride(survey, ATOM_BELOW_ZERO, stride));
            parts[!is_negative] = poly_add(parts[!is_negative], others, 1);
        }
        parts[is_negative] = poly_add(parts[is_negative], size, 1);
    }
    return parts[0].is_valid && parts[1].is_valid;
}

static bool brings_no_variable(const Survey *survey, const Poly *bound, const Poly *whole) {
    EACH_MONOMIAL(term, bound)
    EACH_ATOM(id, term)
    if (is_variable(survey->atoms[id]) && !poly_has(whole, (AtomId)id))
        return false;
    return true;
}

/* A bound on the variable from above (side 1) or below (side -1); invalid if there is none. */
static Poly bound_by_branch(Search *search, const Poly *whole, AtomId id, int64_t side) {
    Survey *survey = search->survey;
    for (uint32_t i = 0; search->context && i < search->context->constraints.count; i++) {
        const Constraint *constraint = &search->context->constraints.items[i];
        Poly rest;
        Poly coefficient = poly_coefficient(&constraint->poly, id, &rest);
        uint32_t required = survey->requirements.count;
        if (!is_constant(&coefficient) || constant_part(&coefficient) != -side ||
            !brings_no_variable(survey, &rest, whole))
            continue;
        if (discharge_at(*search, NULL, constraint->obligations, false))
            return poly_add(poly_constant(0), rest, side);
        if (survey->requirements.count > required)
            break;
    }
    return INVALID_POLY;
}

static bool has_limit(Search *search, Atom *atom) {
    if (atom->kind != ATOM_ITERATION || atom->is_checked || !atom->limit.is_valid)
        return atom->limit.is_valid;
    /* It must not be used to check itself. */
    Poly limit = atom->limit;
    atom->limit.is_valid = false;
    atom->is_checked = true;
    if (!discharge_at(*search, atom->context, atom->obligations, true))
        return false;
    if (atom->must_divide && !poly_quotient(limit, atom->scale).is_valid) {
        int64_t step = constant_part(&atom->scale);
        if (!brings_no_variable(search->survey, &limit, &atom->scale) ||
            !has_one_bit_at_most((uint64_t)step))
            return false;
        require(search->survey, (Requirement){limit, INT64_MIN, INT64_MAX, step, atom->context});
    }
    return atom->limit.is_valid = true;
}

/* At least `factor * variable`, where the factor is not negative. */
static Poly greatest_multiple(Search *search, const Poly *whole, Poly factor, AtomId id) {
    Atom *atom = search->survey->atoms[id];
    Poly bound = bound_by_branch(search, whole, id, 1);
    if (bound.is_valid)
        return poly_product(factor, bound);
    search->is_loose |= atom->is_loose;
    return has_limit(search, atom) ? poly_product(poly_quotient(factor, atom->scale), atom->limit)
                                   : INVALID_POLY;
}

static AtomId latest_variable(const Search *search, const Poly *poly) {
    Atom *const *atoms = search->survey->atoms;
    AtomId latest = 0;
    EACH_MONOMIAL(term, poly)
    EACH_ATOM(id, term)
    if (atoms[id]->kind >= (search->keeps_quotients ? ATOM_RANGED : ATOM_QUOTIENT) &&
        (!latest || atoms[id]->rank > atoms[latest]->rank))
        latest = (AtomId)id;
    return latest;
}

static bool raise_over(Search *search, Poly poly) {
    Survey *survey = search->survey;
    for (AtomId id; poly.is_valid && (id = latest_variable(search, &poly));) {
        Poly rest;
        Poly parts[2];
        Poly coefficient = poly_coefficient(&poly, id, &rest);
        const Atom *atom = survey->atoms[id];
        if (--survey->steps_left < 0 || poly_has(&coefficient, id))
            return false;
        if (atom->kind == ATOM_CHOICE) {
            bool is_bounded = atom->ways.count && ++search->depth < MOST_TRIED;
            EACH_OF (way, atom->ways)
                is_bounded = is_bounded &&
                             raise_over(search, poly_add(rest, poly_product(coefficient, *way), 1));
            search->depth--;
            return is_bounded;
        }
        if (!split_by_sign(survey, &coefficient, parts))
            return false;
        if (parts[0].count)
            rest = poly_add(rest, greatest_multiple(search, &poly, parts[0], id), 1);
        Poly least = parts[1].count ? bound_by_branch(search, &poly, id, -1) : INVALID_POLY;
        search->is_loose |= parts[1].count && !least.is_valid && atom->is_loose;
        poly = least.is_valid ? poly_add(rest, poly_product(parts[1], least), -1) : rest;
    }
    require_narrow(survey, &poly);
    PUSH(survey->pass->scratch, *search->ceiling, poly);
    prune_ceiling(survey, search->ceiling);
    return poly.is_valid && search->ceiling->count <= MOST_IN_CEILING;
}

bool raise_ceiling(Survey *survey, const Context *context, Poly poly, Ceiling *ceiling) {
    Search search = {survey, context, .ceiling = ceiling};
    return raise_over(&search, poly) && !search.is_loose;
}

static bool keep_below(Search search, Poly poly, int64_t most, const Context *guards) {
    Survey *survey = search.survey;
    Ceiling ceiling = {0};
    search.ceiling = &ceiling;
    if (!raise_over(&search, poly))
        return false;
    EACH_OF (bound, ceiling) {
        Interval range = known_range(survey, bound);
        if (range.high <= most && range.high < INT64_MAX)
            continue;
        if (search.is_loose || range.low > most)
            return false;
        require(survey, (Requirement){*bound, INT64_MIN, most, .context = guards});
    }
    return true;
}

/* A loop's limit may be out of range where the loop is not entered. */
static bool discharge_at(Search outer, const Context *context, ObligationList obligations,
                         bool is_guarded) {
    Search search = {outer.survey, context, is_guarded, .depth = outer.depth + 1};
    const Context *guards = is_guarded ? context : NULL;
    EACH_OF (obligation, obligations)
        if (search.depth > MOST_TRIED ||
            !keep_below(search, obligation->poly, obligation->high, guards) ||
            !keep_below(search, poly_add(poly_constant(0), obligation->poly, -1),
                        obligation->low == INT64_MIN ? INT64_MAX : -obligation->low, guards))
            return false;
    return true;
}

bool discharge(Survey *survey, const Context *context, ObligationList obligations) {
    return discharge_at((Search){survey}, context, obligations, false);
}
