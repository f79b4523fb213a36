#include "check/exec/floats.h"

#include "check/exec/value.h"

#include <math.h>
#include <string.h>

static const struct {
    int exponent, fraction;
} widths[] = {
    [FORMAT_F16] = {5, 10},
    [FORMAT_BF16] = {8, 7},
    [FORMAT_F32] = {8, 23},
    [FORMAT_F64] = {11, 52},
};

unsigned format_bits(FloatFormat format) {
    return (unsigned)(1 + widths[format].exponent + widths[format].fraction);
}

uint64_t format_sign(FloatFormat format) {
    return (uint64_t)1 << (format_bits(format) - 1);
}

uint64_t format_infinity(FloatFormat format) {
    return low_ones((unsigned)widths[format].exponent) << widths[format].fraction;
}

static double decode_f16(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction == 0 ? INFINITY : NAN;
    return bits & 0x8000 ? -magnitude : magnitude;
}

double float_decode(uint64_t bits, FloatFormat format) {
    if (format == FORMAT_F16)
        return decode_f16(bits);
    if (format == FORMAT_F64) {
        double number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    uint32_t word = (uint32_t)(format == FORMAT_BF16 ? bits << 16 : bits);
    float number;
    memcpy(&number, &word, sizeof number);
    return number;
}

/* Rounds `significand` times two to the `exponent`. */
static uint64_t encode(bool negative, uint64_t significand, int exponent, FloatFormat format,
                       FloatRounding rounding) {
    uint64_t sign = negative ? format_sign(format) : 0;
    if (significand == 0)
        return sign;
    int fraction = widths[format].fraction;
    int least = 2 - (1 << (widths[format].exponent - 1));
    int zeros = __builtin_clzll(significand);
    significand <<= zeros;
    int leading = exponent + 63 - zeros;
    int dropped = 63 - fraction + (leading < least ? least - leading : 0);

    /* `rest` is what is dropped, scaled so that its top bit is half a unit. */
    uint64_t kept = dropped < 64 ? significand >> dropped : 0;
    uint64_t rest = dropped <= 64 ? significand << (64 - dropped) : 1;
    uint64_t half = (uint64_t)1 << 63;
    bool outward = rounding == (negative ? ROUND_DOWN : ROUND_UP);
    if (rounding == ROUND_NEAREST ? rest > half || (rest == half && (kept & 1)) : outward && rest)
        kept++;

    /* The leading bit, and any carry out of the fraction, add into the exponent field. */
    uint64_t magnitude = kept + (leading < least ? 0 : (uint64_t)(leading - least) << fraction);
    uint64_t infinity = format_infinity(format);
    if (magnitude >= infinity)
        magnitude = rounding == ROUND_NEAREST || outward ? infinity : infinity - 1;
    return sign | magnitude;
}

uint64_t float_encode(double number, FloatFormat format, FloatRounding rounding) {
    if (isnan(number))
        return format_sign(format) - 1;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bool negative = bits >> 63;
    if (isinf(number))
        return format_infinity(format) | (negative ? format_sign(format) : 0);
    int exponent = (int)(bits >> 52 & 0x7ff);
    uint64_t significand = (bits & low_ones(52)) | (uint64_t)(exponent != 0) << 52;
    return encode(negative, significand, (exponent ? exponent : 1) - 1075, format, rounding);
}

uint64_t float_from_integer(uint64_t magnitude, bool negative, FloatFormat format,
                            FloatRounding rounding) {
    return encode(negative, magnitude, 0, format, rounding);
}

uint64_t float_flush(uint64_t bits, FloatFormat format) {
    return bits & format_infinity(format) ? bits : bits & format_sign(format);
}
