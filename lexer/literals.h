/* The values of numbers and annotations. Each function is given text that has already matched. */
#ifndef LEXER_LITERALS_H
#define LEXER_LITERALS_H

#include <stdbool.h>
#include <stdint.h>

bool read_integer(const unsigned char *digit, const unsigned char *end, unsigned base,
                  uint64_t *value);
uint64_t read_decimal_float(const unsigned char *text, const unsigned char *end);
bool read_annotations(const unsigned char *text, const unsigned char *end, uint32_t *annotations);

#endif
