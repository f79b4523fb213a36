#include "check/exec/comparison.h"

#include "check/exec/combine.h"
#include "check/exec/floats.h"

#include <math.h>

CompareOutcome compare_numbers(const ExecOperation *operation, ExecType type, uint64_t a,
                               uint64_t b) {
    if (type.kind != LANE_FLOAT) {
        /* With the sign bit flipped, signed numbers are in the order of unsigned ones. */
        uint64_t flip = (uint64_t)has_sign(type) << 63;
        a = extend_bits(a, type.bits, has_sign(type)) ^ flip;
        b = extend_bits(b, type.bits, has_sign(type)) ^ flip;
        return a < b ? IS_LESS : a > b ? IS_GREATER : IS_EQUAL;
    }
    bool flush = has_word(operation, WORD_FTZ);
    double x = float_decode(flush ? float_flush(a, type.format) : a, type.format);
    double y = float_decode(flush ? float_flush(b, type.format) : b, type.format);
    if (isnan(x) || isnan(y))
        return IS_UNORDERED;
    return x < y ? IS_LESS : x > y ? IS_GREATER : IS_EQUAL;
}

static ExecValue compare_lane(const ExecOperation *operation, const ExecValue *sources,
                              unsigned lane) {
    ExecType type = first_source_type(operation);
    unsigned shift = lane * type.bits;
    uint64_t unknown = ~(sources[0].known & sources[1].known) >> shift & low_ones(type.bits);
    uint64_t a = sources[0].bits >> shift;
    uint64_t b = sources[1].bits >> shift;
    bool ignores_order = !(operation->outcomes & IS_LESS) == !(operation->outcomes & IS_GREATER);
    /* One defined bit tells two integers apart. */
    if (type.kind != LANE_FLOAT && ignores_order && ((a ^ b) & ~unknown & low_ones(type.bits)))
        unknown = 0;
    return defined_if(!unknown,
                      (compare_numbers(operation, type, a, b) & operation->outcomes) != 0);
}

void evaluate_comparison(const ExecOperation *operation, const ExecValue *sources, unsigned count,
                         ExecValue *results) {
    unsigned lanes = first_source_type(operation).lanes;
    results[0] = compare_lane(operation, sources, 0);
    results[1] = lanes == 2 ? compare_lane(operation, sources, 1)
                            : (ExecValue){.bits = !results[0].bits, .known = results[0].known};
    for (unsigned i = 0; i < 2 && count > 2; i++) {
        ExecValue other = {.bits = sources[2].bits != 0, .known = sources[2].known};
        results[i] = extend_value(combine_values(operation, results[i], other), 1, false);
    }
    if (operation->action == DO_SETP)
        return;

    ExecType type = operation->type;
    unsigned width = exec_type_bits(type) / lanes;
    uint64_t truth =
        type.kind == LANE_FLOAT ? float_encode(1, type.format, ROUND_NEAREST) : low_ones(width);
    uint64_t bits = results[0].bits ? truth : 0;
    if (lanes == 2 && results[1].bits)
        bits |= truth << width;
    results[0] = defined_if(all_defined(results, lanes), bits);
}
