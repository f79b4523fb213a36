/* Interval arithmetic against brute force at 8 bits, and on samples where 64 bits overflow. */
#include "opt/analysis/scalar/interval.h"
#include "tests/unit/support.h"

enum { PAIRS = 20000, MOST_MEMBERS = 24 };

static int64_t random_start(unsigned bits) {
    int64_t near = (int64_t)random_below(256) - 128;
    return bits == 8 || random_below(2)
               ? near
               : (int64_t)(((uint64_t)random_below(64) << 58) + (uint64_t)near);
}

static Interval random_interval(unsigned bits) {
    for (;;) {
        int64_t low = random_start(bits);
        int64_t stride = (int64_t)(1 + random_below(11))
                         << (bits == 8 || random_below(2) ? 0 : random_below(55));
        int64_t high;
        if (!__builtin_add_overflow(
                low, stride * (random_below(3) ? random_below(MOST_MEMBERS) : 0), &high))
            return interval_between(low, high, (uint64_t)stride);
    }
}

static uint64_t member_count(Interval a) {
    return a.stride ? ((uint64_t)a.high - (uint64_t)a.low) / a.stride + 1 : 1;
}

static uint64_t member(Interval a, uint64_t index) {
    return (uint64_t)a.low + index * a.stride;
}

static bool stands_for(Interval a, uint64_t value, unsigned bits) {
    if (bits == 64)
        return interval_holds(a, (int64_t)value);
    for (int64_t number = a.low + (uint8_t)(value - (uint64_t)a.low); number <= a.high;
         number += 256)
        if (interval_holds(a, number))
            return true;
    return false;
}

/* The name of an operation whose result leaves out a value, or NULL. */
static const char *unsound_operation(Interval a, Interval b, unsigned bits) {
    static const char *const names[] = {"add",  "multiply", "and",      "or",
                                        "join", "join",     "unbounded"};
    Interval results[] = {interval_add(a, b, bits),   interval_multiply(a, b, bits),
                          interval_and(a, b, bits),   interval_or(a, b, bits),
                          interval_join(a, b, bits),  interval_join(a, b, bits),
                          interval_unbounded(a, bits)};
    bool disjoint = intervals_disjoint(a, b, bits);
    for (uint64_t i = 0; i < member_count(a); i++)
        for (uint64_t j = 0; j < member_count(b); j++) {
            uint64_t x = member(a, i);
            uint64_t y = member(b, j);
            uint64_t values[] = {x + y, x * y, x & y, x | y, x, y, x + j * a.stride};
            for (size_t k = 0; k < COUNT_OF(values); k++)
                if (!stands_for(results[k], values[k], bits))
                    return names[k];
            if (disjoint && (x & y & low_mask(bits)))
                return "disjoint";
        }
    return NULL;
}

static const char *describe(Interval a) {
    return FORMAT("[%lld, %lld] by %llu", (long long)a.low, (long long)a.high,
                  (unsigned long long)a.stride);
}

Test(interval, operations_hold_every_result) {
    for (int count = 0; count < PAIRS; count++) {
        unsigned bits = count % 2 ? 64 : 8;
        Interval a = random_interval(bits);
        Interval b = random_interval(bits);
        const char *name = unsound_operation(a, b, bits);
        cr_assert_null(name, "%s of %s and %s at %u bits", name, describe(a), describe(b), bits);
    }
}

Test(interval, reading_as_a_type_holds_each_number) {
    for (int count = 0; count < PAIRS; count++) {
        Interval a = random_interval(8);
        Interval as_signed = interval_as(a, (Type){CLASS_SIGNED, 8});
        Interval as_unsigned = interval_as(a, (Type){CLASS_UNSIGNED, 8});
        bool holds = as_signed.low >= INT8_MIN && as_signed.high <= INT8_MAX &&
                     as_unsigned.low >= 0 && as_unsigned.high <= UINT8_MAX;
        for (uint64_t i = 0; i < member_count(a); i++)
            holds &= interval_holds(as_signed, (int8_t)member(a, i)) &&
                     interval_holds(as_unsigned, (uint8_t)member(a, i));
        cr_assert(holds, "%s", describe(a));
    }
}

Test(interval, clipping_is_exact) {
    for (int count = 0; count < PAIRS; count++) {
        Interval a = random_interval(8);
        Interval clipped = a;
        int64_t low = random_start(8);
        int64_t high = random_start(8);
        bool any = interval_clip(&clipped, low, high);
        bool exact = true;
        for (int64_t n = -200; n < 500; n++)
            exact &= (any && interval_holds(clipped, n)) ==
                     (interval_holds(a, n) && n >= low && n <= high);
        cr_assert(exact, "%s", describe(a));
    }
}

Test(interval, an_index_keeps_its_stride) {
    Interval index = interval_and(interval_any(32), interval_of(7), 32);
    Interval offset =
        interval_add(interval_multiply(index, interval_of(12), 32), interval_of(4), 32);
    cr_assert(intervals_equal(offset, interval_between(4, 88, 12)), "%s", describe(offset));
    cr_assert(intervals_disjoint(offset, interval_of(3), 32));
}
