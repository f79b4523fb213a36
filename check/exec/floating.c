#include "check/exec/floating.h"

#include "check/exec/floats.h"

#include <fenv.h>
#include <math.h>

static const int host_roundings[] = {
    [ROUND_NEAREST] = FE_TONEAREST,
    [ROUND_ZERO] = FE_TOWARDZERO,
    [ROUND_DOWN] = FE_DOWNWARD,
    [ROUND_UP] = FE_UPWARD,
};

/* A fused multiply-add of narrow floats, rounded to odd so that rounding it again is harmless. */
static double narrow_fma(double a, double b, double c) {
    double product = a * b; /* exact */
    double total = product + c;
    double part = total - product;
    double error = (product - (total - part)) + (c - part);
    bool is_even = (float_encode(total, FORMAT_F64, ROUND_NEAREST) & 1) == 0;
    if (isfinite(total) && error != 0 && is_even)
        return nextafter(total, error > 0 ? INFINITY : -INFINITY);
    return total;
}

static double extreme(const ExecOperation *operation, double a, double b) {
    if (isnan(a) || isnan(b))
        return has_word(operation, WORD_NAN) ? NAN : isnan(a) ? b : a;
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == (operation->action == DO_MIN) ? a : b;
}

static double extreme_of(const ExecOperation *operation, const double *numbers, unsigned count) {
    bool magnitudes = has_word(operation, WORD_ABS);
    double result = magnitudes ? fabs(numbers[0]) : numbers[0];
    for (unsigned i = 1; i < count; i++)
        result = extreme(operation, result, magnitudes ? fabs(numbers[i]) : numbers[i]);
    bool signs_differ = !signbit(numbers[0]) != !signbit(numbers[1]);
    return has_word(operation, WORD_XORSIGN) && signs_differ ? -result : result;
}

/* A double has over twice the precision of the narrower formats, so these round to them correctly
 * in two steps; so does anything that is rounded twice in the same direction. */
static double evaluate(const ExecOperation *operation, const double *numbers, unsigned count) {
    /* Volatile, to keep the arithmetic between the caller's changes of rounding mode. */
    volatile double a = numbers[0];
    double b = numbers[1];
    switch (operation->action) {
    case DO_ADD:
        return a + b;
    case DO_SUB:
        return a - b;
    case DO_MUL:
        return a * b;
    case DO_MAD:
        return operation->type.format == FORMAT_F64 || operation->rounding != ROUND_NEAREST
                   ? fma(a, b, numbers[2])
                   : narrow_fma(a, b, numbers[2]);
    case DO_DIV:
        return a / b;
    case DO_MIN:
    case DO_MAX:
        return extreme_of(operation, numbers, count);
    case DO_RCP:
        return 1 / a;
    case DO_SQRT:
        return sqrt(a);
    case DO_RSQRT:
        return 1 / sqrt(a);
    case DO_SIN:
        return sin(a);
    case DO_COS:
        return cos(a);
    case DO_LG2:
        return log2(a);
    case DO_EX2:
        return exp2(a);
    case DO_TANH:
        return tanh(a);
    default:
        return NAN;
    }
}

static uint64_t finish(const ExecOperation *operation, double number, bool flush) {
    FloatFormat format = operation->type.format;
    if (has_word(operation, WORD_SAT))
        number = number > 0 ? fmin(number, 1) : 0;
    if (has_word(operation, WORD_RELU) && number <= 0)
        number = 0;
    uint64_t bits = float_encode(number, format, operation->rounding);
    if (has_word(operation, WORD_SATFINITE) &&
        (bits & ~format_sign(format)) == format_infinity(format))
        bits--;
    return flush ? float_flush(bits, format) : bits;
}

static bool test_class(const ExecOperation *operation, uint64_t bits) {
    FloatFormat format = operation->type.format;
    double number = float_decode(bits, format);
    bool subnormal = float_flush(bits, format) != bits;
    if (has_word(operation, WORD_FINITE))
        return isfinite(number);
    if (has_word(operation, WORD_INFINITE))
        return isinf(number);
    if (has_word(operation, WORD_NORMAL))
        return isfinite(number) && !subnormal; /* the ISA counts zero as normal */
    if (has_word(operation, WORD_SUBNORMAL))
        return subnormal;
    return !isnan(number) == has_word(operation, WORD_NUMBER);
}

static uint64_t evaluate_lane(const ExecOperation *operation, uint64_t *bits, unsigned count) {
    FloatFormat format = operation->type.format;
    uint64_t sign = format_sign(format);
    bool flush = has_word(operation, WORD_FTZ);
    double numbers[3] = {0};
    for (unsigned i = 0; i < count; i++) {
        bits[i] = flush ? float_flush(bits[i], format) : bits[i];
        numbers[i] = float_decode(bits[i], float_source_type(operation, i).format);
    }
    switch (operation->action) {
    case DO_ABS:
        return bits[0] & ~sign;
    case DO_NEG:
        return bits[0] ^ sign;
    case DO_COPYSIGN:
        return (bits[0] & sign) | (bits[1] & ~sign);
    case DO_TESTP:
        return test_class(operation, bits[0]);
    default:
        break;
    }
    if (operation->rounding != ROUND_NEAREST)
        fesetround(host_roundings[operation->rounding]);
    volatile double result = evaluate(operation, numbers, count);
    if (operation->rounding != ROUND_NEAREST)
        fesetround(FE_TONEAREST);
    return finish(operation, result, flush);
}

ExecValue float_arithmetic(const ExecOperation *operation, const ExecValue *sources,
                           unsigned count) {
    unsigned width = operation->type.bits;
    ExecValue result = defined_value(0);
    count = count > 3 ? 3 : count;
    for (unsigned lane = 0; lane < operation->type.lanes; lane++) {
        uint64_t mask = low_ones(width) << lane * width;
        uint64_t bits[3] = {0};
        for (unsigned i = 0; i < count; i++) {
            bits[i] = (sources[i].bits & mask) >> lane * width;
            if (~sources[i].known & mask)
                result.known &= ~mask;
        }
        result.bits |= evaluate_lane(operation, bits, count) << lane * width;
    }
    return result;
}

static double round_to_integer(double number, FloatRounding rounding) {
    switch (rounding) {
    case ROUND_ZERO:
        return trunc(number);
    case ROUND_DOWN:
        return floor(number);
    case ROUND_UP:
        return ceil(number);
    default:
        return nearbyint(number);
    }
}

static uint64_t to_integer(double number, ExecType to, ExecType from) {
    if (isnan(number))
        return from.bits == 64 || to.bits == 64 ? (uint64_t)1 << (to.bits - 1) : 0;
    uint64_t greatest = low_ones(to.bits - has_sign(to));
    double limit = ldexp(1, to.bits - has_sign(to));
    if (number >= limit)
        return greatest;
    if (!has_sign(to))
        return number > 0 ? (uint64_t)number : 0;
    return number <= -limit ? ~greatest : (uint64_t)(int64_t)number;
}

static ExecValue convert_integer(const ExecOperation *operation, ExecValue source) {
    ExecType to = operation->type;
    ExecType from = operation->second;
    bool negative = has_sign(from) && source.bits >> 63;
    if (to.kind == LANE_FLOAT) {
        uint64_t bits = float_from_integer(negative ? -source.bits : source.bits, negative,
                                           to.format, operation->rounding);
        return defined_if(is_defined(source),
                          finish(operation, float_decode(bits, to.format), false));
    }
    if (!has_word(operation, WORD_SAT))
        return source;
    uint64_t greatest = low_ones(to.bits - has_sign(to));
    uint64_t bits = source.bits < greatest ? source.bits : greatest;
    if (negative)
        bits = !has_sign(to) ? 0 : source.bits > ~greatest ? source.bits : ~greatest;
    return defined_if(is_defined(source), bits);
}

static ExecValue convert_one(const ExecOperation *operation, ExecValue source) {
    ExecType to = operation->type;
    ExecType from = operation->second;
    source = extend_value(source, from.bits, has_sign(from));
    if (from.kind != LANE_FLOAT)
        return convert_integer(operation, source);

    /* Here .ftz is about .f32 values alone. */
    bool flush = has_word(operation, WORD_FTZ);
    uint64_t bits = flush && from.bits == 32 ? float_flush(source.bits, FORMAT_F32) : source.bits;
    double number = float_decode(bits, from.format);
    if (has_word(operation, WORD_INTEGRAL))
        number = round_to_integer(number, operation->rounding);
    bits = to.kind == LANE_FLOAT ? finish(operation, number, flush && to.bits == 32)
                                 : to_integer(number, to, from);
    return defined_if(is_defined(source), bits);
}

ExecValue convert_value(const ExecOperation *operation, const ExecValue *sources, unsigned count) {
    unsigned width = operation->type.bits;
    if (count == 1)
        return extend_value(convert_one(operation, sources[0]), width, has_sign(operation->type));

    /* The packing forms put the first source above the second, and any third above both. */
    ExecValue result = count > 2 ? sources[2] : defined_value(0);
    for (unsigned i = 0; i < 2; i++) {
        ExecValue part = convert_one(operation, sources[i]);
        result = (ExecValue){.bits = result.bits << width % 64 | (part.bits & low_ones(width)),
                             .known = result.known << width % 64 | (part.known & low_ones(width))};
    }
    return result;
}
