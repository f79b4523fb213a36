/* Floating-point formats, as bits. */
#ifndef CHECK_FLOATS_H
#define CHECK_FLOATS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Format { FORMAT_F16, FORMAT_BF16, FORMAT_F32, FORMAT_F64 } Format;

typedef enum Rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

unsigned format_bits(Format format);
uint64_t format_sign(Format format);
uint64_t format_infinity(Format format);

/* Exact: a double holds every value of every format. */
double float_decode(uint64_t bits, Format format);

/* Correctly rounded. Every NaN becomes the canonical one. */
uint64_t float_encode(double number, Format format, Rounding rounding);
uint64_t float_from_integer(uint64_t magnitude, bool negative, Format format, Rounding rounding);

/* A subnormal becomes a zero of its sign. */
uint64_t float_flush(uint64_t bits, Format format);

#endif
