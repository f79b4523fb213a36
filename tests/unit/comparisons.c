/* The tables of inverse and swapped comparisons, against the host's own comparisons. */
#include <math.h>

#include "ir/comparisons.h"
#include "tests/unit/support.h"

static const double numbers[] = {-INFINITY, -1, -0.0, 0.0, 1, INFINITY, NAN};

static bool holds(Compare compare, double a, double b) {
    bool unordered = isunordered(a, b);
    const bool answers[] = {
        [CMP_EQ] = a == b,
        [CMP_NE] = islessgreater(a, b),
        [CMP_LT] = (a < b),
        [CMP_LE] = a <= b,
        [CMP_GT] = (a > b),
        [CMP_GE] = a >= b,
        [CMP_EQU] = unordered || a == b,
        [CMP_NEU] = a != b,
        [CMP_LTU] = unordered || a < b,
        [CMP_LEU] = unordered || a <= b,
        [CMP_GTU] = unordered || a > b,
        [CMP_GEU] = unordered || a >= b,
        [CMP_NUM] = !unordered,
        [CMP_NAN] = unordered,
    };
    return answers[compare];
}

static void check(const char *type_text, Compare last, size_t count) {
    Type type = type_named(type_text, strlen(type_text));
    for (Compare compare = CMP_EQ; compare <= last; compare++) {
        Compare inverse = compare_inverted(compare, type);
        cr_assert(inverse >= CMP_EQ && inverse <= last, "%s.%s", compare_name(compare), type_text);
        for (size_t i = 0; i < count * count; i++) {
            double a = numbers[i / count];
            double b = numbers[i % count];
            cr_assert(holds(inverse, a, b) != holds(compare, a, b) &&
                          holds(compare_swapped(compare), b, a) == holds(compare, a, b),
                      "%s.%s of %g and %g", compare_name(compare), type_text, a, b);
        }
    }
}

Test(comparisons, floats) {
    static const char *const types[] = {"f16", "f16x2", "bf16", "bf16x2", "f32", "f64"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        check(types[i], CMP_NAN, COUNT_OF(numbers));
}

/* Without the NaN, the numbers are ordered as integers are. */
Test(comparisons, integers) {
    check("s32", CMP_GE, COUNT_OF(numbers) - 1);
    check("u64", CMP_GE, COUNT_OF(numbers) - 1);
    check("b16", CMP_NE, COUNT_OF(numbers) - 1);
}
