#include "ir/comparisons.h"

/* With a NaN, an ordered comparison is false both ways round, so its inverse is unordered. */
Compare compare_inverted(Compare compare, Type type) {
    static const Compare integers[CMP_NAN + 1] = {
        [CMP_EQ] = CMP_NE, [CMP_NE] = CMP_EQ, [CMP_LT] = CMP_GE,
        [CMP_GE] = CMP_LT, [CMP_LE] = CMP_GT, [CMP_GT] = CMP_LE,
    };
    static const Compare floats[CMP_NAN + 1] = {
        [CMP_EQ] = CMP_NEU,  [CMP_NEU] = CMP_EQ,  [CMP_NE] = CMP_EQU, [CMP_EQU] = CMP_NE,
        [CMP_LT] = CMP_GEU,  [CMP_GEU] = CMP_LT,  [CMP_LE] = CMP_GTU, [CMP_GTU] = CMP_LE,
        [CMP_GT] = CMP_LEU,  [CMP_LEU] = CMP_GT,  [CMP_GE] = CMP_LTU, [CMP_LTU] = CMP_GE,
        [CMP_NUM] = CMP_NAN, [CMP_NAN] = CMP_NUM,
    };
    return type_is_integer(type) ? integers[compare] : floats[compare];
}

Compare compare_swapped(Compare compare) {
    static const Compare swapped[CMP_NAN + 1] = {
        [CMP_LT] = CMP_GT,   [CMP_GT] = CMP_LT,   [CMP_LE] = CMP_GE,   [CMP_GE] = CMP_LE,
        [CMP_LTU] = CMP_GTU, [CMP_GTU] = CMP_LTU, [CMP_LEU] = CMP_GEU, [CMP_GEU] = CMP_LEU,
    };
    return swapped[compare] ? swapped[compare] : compare;
}

unsigned outcomes_of(Compare compare) {
    enum { LESS = 1, EQUAL = 2, GREATER = 4 };
    static const uint8_t outcomes[] = {
        [CMP_EQ] = EQUAL,        [CMP_NE] = LESS | GREATER, [CMP_LT] = LESS,
        [CMP_LE] = LESS | EQUAL, [CMP_GT] = GREATER,        [CMP_GE] = GREATER | EQUAL};
    return outcomes[compare];
}
