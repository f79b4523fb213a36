#include "opt/analysis/scalar/interval.h"

#include "ir/arena.h"
#include "ir/fold.h"

__extension__ typedef __int128 Wide;

static uint64_t gcd(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The power of two below which all members have the same bits. */
static uint64_t period(uint64_t stride, unsigned bits) {
    return lowest_bit(stride | (uint64_t)1 << (bits - 2));
}

/* All of the type's numbers, from `least` up, that are congruent to `member`. */
static Interval whole_type(int64_t least, uint64_t member, uint64_t stride, unsigned bits) {
    uint64_t step = period(stride, bits);
    uint64_t low = (uint64_t)least + (member & (step - 1));
    return (Interval){(int64_t)low, (int64_t)(low + (low_mask(bits) - (step - 1))), step};
}

static int64_t least_signed(unsigned bits) {
    return sign_extend((uint64_t)1 << (bits - 1), bits);
}

static Interval wrapped(Wide low, Wide high, uint64_t stride, unsigned bits) {
    int64_t first = sign_extend((uint64_t)low, bits);
    if (low == high)
        return interval_of(first);
    if (high - low > (Wide)low_mask(bits) || first + (high - low) > INT64_MAX)
        return whole_type(least_signed(bits), (uint64_t)low, stride, bits);
    return (Interval){first, (int64_t)(first + (high - low)), stride};
}

Interval interval_any(unsigned bits) {
    return (Interval){least_signed(bits), ~least_signed(bits), 1};
}

Interval interval_between(int64_t low, int64_t high, uint64_t stride) {
    return (Interval){low < high ? low : high, low < high ? high : low, low == high ? 0 : stride};
}

Interval interval_unbounded(Interval a, unsigned bits) {
    return whole_type(least_signed(bits), (uint64_t)a.low, a.stride, bits);
}

Interval interval_add(Interval a, Interval b, unsigned bits) {
    return wrapped((Wide)a.low + b.low, (Wide)a.high + b.high, gcd(a.stride, b.stride), bits);
}

Interval interval_multiply(Interval a, Interval b, unsigned bits) {
    Wide corners[] = {(Wide)a.low * b.low, (Wide)a.low * b.high, (Wide)a.high * b.low,
                      (Wide)a.high * b.high};
    Wide low = corners[0];
    Wide high = corners[0];
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        low = corners[i] < low ? corners[i] : low;
        high = corners[i] > high ? corners[i] : high;
    }
    uint64_t x = gcd(a.stride, b.stride ? magnitude(a.low) : 0);
    uint64_t y = gcd(b.stride, a.stride ? magnitude(b.low) : 0);
    uint64_t stride;
    if (__builtin_mul_overflow(x, y, &stride) || high / 2 - low / 2 > (Wide)UINT64_MAX)
        return whole_type(least_signed(bits), (uint64_t)low, x * y, bits);
    return wrapped(low, high, stride, bits);
}

Interval interval_as(Interval a, Type type) {
    unsigned bits = type.bits;
    if (bits == 64)
        return a;
    int64_t least = type.kind == CLASS_SIGNED ? least_signed(bits) : 0;
    int64_t low = fold_as(a.low, type);
    uint64_t width = (uint64_t)a.high - (uint64_t)a.low;
    if (width > low_mask(bits) - (uint64_t)(low - least))
        return whole_type(least, (uint64_t)a.low, a.stride, bits);
    return (Interval){low, low + (int64_t)width, a.stride};
}

KnownBits interval_bits(Interval a, unsigned bits) {
    a = interval_as(a, (Type){CLASS_UNSIGNED, (uint8_t)bits});
    uint64_t varying = low_mask(bits_of((uint64_t)(a.low ^ a.high))) & -period(a.stride, bits);
    uint64_t known = ~varying & low_mask(bits);
    return (KnownBits){known & ~(uint64_t)a.low, known & (uint64_t)a.low};
}

static uint64_t possible_bits(Interval a, unsigned bits) {
    return ~interval_bits(a, bits).zeros & low_mask(bits);
}

bool intervals_disjoint(Interval a, Interval b, unsigned bits) {
    return !(possible_bits(a, bits) & possible_bits(b, bits));
}

static Interval subsets_of(uint64_t possible, unsigned bits) {
    return possible ? wrapped(0, possible, lowest_bit(possible), bits) : interval_of(0);
}

Interval interval_and(Interval a, Interval b, unsigned bits) {
    if (!a.stride && !b.stride)
        return wrapped(a.low & b.low, a.low & b.low, 0, bits);
    int64_t mask = sign_extend((uint64_t)b.low, bits);
    /* Clearing low bits rounds down, whatever the sign. */
    if (!b.stride && mask < 0 && lowest_bit((uint64_t)mask) == -(uint64_t)mask)
        return wrapped(a.low & mask, a.high & mask, -(uint64_t)mask, bits);
    return subsets_of(possible_bits(a, bits) & possible_bits(b, bits), bits);
}

Interval interval_or(Interval a, Interval b, unsigned bits) {
    if (intervals_disjoint(a, b, bits))
        return interval_add(a, b, bits);
    return subsets_of(possible_bits(a, bits) | possible_bits(b, bits), bits);
}

Interval interval_join(Interval a, Interval b, unsigned bits) {
    uint64_t apart =
        a.low < b.low ? (uint64_t)b.low - (uint64_t)a.low : (uint64_t)a.low - (uint64_t)b.low;
    return wrapped(a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                   gcd(gcd(a.stride, b.stride), apart), bits);
}

bool interval_clip(Interval *a, int64_t low, int64_t high) {
    if (a->high < low || a->low > high || low > high)
        return false;
    Wide first = a->low;
    Wide last = a->high;
    if (first < low)
        first += (low - first + a->stride - 1) / a->stride * a->stride;
    if (last > high)
        last -= (last - high + a->stride - 1) / a->stride * a->stride;
    if (first > last)
        return false;
    *a = interval_between((int64_t)first, (int64_t)last, a->stride);
    return true;
}

bool interval_holds(Interval a, int64_t number) {
    return number >= a.low && number <= a.high &&
           (!a.stride || ((uint64_t)number - (uint64_t)a.low) % a.stride == 0);
}
