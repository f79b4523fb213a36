#include "opt/needs/bounds.h"

#include "ir/names.h"

#include <string.h>

/* A range up to this may stand in a product that ordinary launches keep small. */
enum { LARGEST_TIGHT = 1023 };

static int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static const Bound *made(Proof *proof, Bound bound) {
    return arena_copy(proof->pass->scratch, &bound, sizeof bound);
}

static const Bound *combined(Proof *proof, const char *mnemonic, const Bound *a, const Bound *b) {
    return made(proof, (Bound){mnemonic, a, b});
}

static const Bound *number(Proof *proof, int64_t value) {
    return made(proof, (Bound){.number = value});
}

static bool are_same(const Bound *a, const Bound *b) {
    return a == b || (a && b && a->value && a->value == b->value);
}

/* Earlier findings stay as they are, since a failed attempt takes back only its own. */
void add_finding(Proof *proof, Finding finding) {
    EACH_OF (earlier, proof->findings)
        if (are_same(earlier->bound, finding.bound) && earlier->value == finding.value &&
            earlier->low >= finding.low && earlier->high <= finding.high)
            return;
    PUSH(proof->pass->scratch, proof->findings, finding);
}

Reach reach_between(int64_t low, int64_t high) {
    return (Reach){low >= INT32_MIN && high <= LARGEST_BOUND,
                   .is_loose = low != high && high > LARGEST_TIGHT, .low = low, .added = high,
                   .most = high};
}

Reach reach_of_interval(Interval range, unsigned bits) {
    Interval natural = interval_as(range, (Type){CLASS_UNSIGNED, (uint8_t)bits});
    Interval whole = interval_as(range, (Type){CLASS_SIGNED, (uint8_t)bits});
    if (bits < 64 && natural.high - natural.low <= whole.high - whole.low)
        whole = natural;
    return reach_between(whole.low, whole.high);
}

Reach reach_of_special(Proof *proof, const Special *special) {
    bool is_thread = strncmp(special->name, "%tid.", strlen("%tid.")) == 0;
    if (is_thread)
        special = special_named(SPELL("%%n%s", special->name + 1), strlen("%ntid.x"));
    else if (!special->max || special->spread == DIFFERS_BY_THREAD)
        return UNKNOWN_REACH;
    return (Reach){true, .bound = made(proof, (Bound){.special = special}), .added = -is_thread,
                   .most = (int64_t)special->max - is_thread};
}

Reach reach_of_testable(Proof *proof, ValueId id, Interval range) {
    unsigned bits = value_of(proof->pass->ssa, id)->reg->type.bits;
    Reach known = reach_of_interval(range, bits);
    bool is_natural = known.is_known && known.low >= 0 && (bits == 64 || known.most <= INT32_MAX);
    int64_t most = is_natural ? known.most : bits == 64 ? UINT32_MAX : INT32_MAX;
    const Bound *bound = made(proof, (Bound){.value = id, .number = most});
    if (!is_natural && !proof->may_test)
        return UNKNOWN_REACH;
    if (!is_natural)
        add_finding(proof, (Finding){bound, .high = most});
    return (Reach){true, true, .low = is_natural ? known.low : 0, .bound = bound, .most = most};
}

Reach reach_limited(Proof *proof, Reach reach, int64_t low, int64_t high) {
    if (!reach.is_known || (reach.low >= low && reach.most <= high))
        return reach;
    /* Few launches would pass a condition that the constant part has used up. */
    if (!proof->may_test || !reach.bound || (reach.low < low && !reach.is_exact) ||
        reach.added > high / 2)
        return UNKNOWN_REACH;
    reach.low = greater(reach.low, low);
    reach.most = lesser(reach.most, high);
    add_finding(proof,
                (Finding){reach.bound, 0, reach.is_exact ? low : 0, reach.most - reach.added});
    return reach;
}

/* The same with nothing added to its bound. */
static Reach in_one_piece(Proof *proof, Reach a) {
    if (a.added > 0)
        a.bound = a.bound ? combined(proof, "add.s64", a.bound, number(proof, a.added))
                          : number(proof, a.added);
    else
        a.most -= a.added;
    a.added = 0;
    return a;
}

static Reach checked(Reach a) {
    bool fits = a.low >= INT32_MIN && a.added >= INT32_MIN && a.low <= LARGEST_BOUND &&
                a.most <= LARGEST_BOUND;
    return fits ? a : UNKNOWN_REACH;
}

Reach reach_sum(Proof *proof, Reach a, Reach b) {
    if (!a.is_known || !b.is_known)
        return UNKNOWN_REACH;
    const Bound *bound = a.bound && b.bound ? combined(proof, "add.s64", a.bound, b.bound)
                         : a.bound          ? a.bound
                                            : b.bound;
    return checked((Reach){true, .is_loose = a.is_loose || b.is_loose, .low = a.low + b.low, bound,
                           a.added + b.added, a.most + b.most});
}

Reach reach_product(Proof *proof, Reach a, Reach b) {
    if (a.is_known && b.is_known && a.most > 0 && b.most > LARGEST_BOUND / a.most) {
        a = a.bound ? reach_limited(proof, a, 0, INT32_MAX) : a;
        b = b.bound ? reach_limited(proof, b, 0, INT32_MAX) : b;
    }
    if (!a.is_known || !b.is_known || a.low < 0 || b.low < 0 || a.most < a.low || b.most < b.low ||
        (a.most && b.most > LARGEST_BOUND / a.most))
        return UNKNOWN_REACH;
    Reach product = reach_between(a.low * b.low, a.most * b.most);
    if (a.is_loose || b.is_loose || !product.most || (!a.bound && !b.bound))
        return product;
    a = in_one_piece(proof, a);
    b = in_one_piece(proof, b);
    if (b.most > LARGEST_BOUND / a.most)
        return product;
    return (Reach){true, .low = product.low, combined(proof, "mul.lo.s64", a.bound, b.bound),
                   .most = a.most * b.most};
}

Reach reach_shifted_right(Proof *proof, Reach a, int64_t count) {
    if (!a.is_known || !a.bound)
        return a.is_known ? reach_between(a.low >> count, a.most >> count) : a;
    a = in_one_piece(proof, a);
    return (Reach){true, .is_loose = a.is_loose, .low = a.low >> count,
                   combined(proof, "shr.u64", a.bound, number(proof, count)),
                   .most = a.most >> count};
}

Reach reach_of_either(Proof *proof, Reach a, Reach b) {
    if (!a.is_known || !b.is_known)
        return UNKNOWN_REACH;
    const Bound *bound = a.bound && b.bound && !are_same(a.bound, b.bound)
                             ? combined(proof, "max.u64", a.bound, b.bound)
                         : a.bound ? a.bound
                                   : b.bound;
    int64_t added = greater(a.added, b.added);
    return checked((Reach){true, .is_loose = a.is_loose || b.is_loose, .low = lesser(a.low, b.low),
                           bound, added, greater(a.most - a.added, b.most - b.added) + added});
}
