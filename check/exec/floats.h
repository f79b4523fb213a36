/* Floating-point formats, as bits. */
#ifndef CHECK_EXEC_FLOATS_H
#define CHECK_EXEC_FLOATS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum FloatFormat { FORMAT_F16, FORMAT_BF16, FORMAT_F32, FORMAT_F64 } FloatFormat;

typedef enum FloatRounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } FloatRounding;

unsigned format_bits(FloatFormat format);
uint64_t format_sign(FloatFormat format);
uint64_t format_infinity(FloatFormat format);

/* Exact: a double holds every value of every format. */
double float_decode(uint64_t bits, FloatFormat format);

/* Correctly rounded. Every NaN becomes the canonical one. */
uint64_t float_encode(double number, FloatFormat format, FloatRounding rounding);
uint64_t float_from_integer(uint64_t magnitude, bool negative, FloatFormat format,
                            FloatRounding rounding);

/* A subnormal becomes a zero of its sign. */
uint64_t float_flush(uint64_t bits, FloatFormat format);

#endif
