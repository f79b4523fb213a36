#include "lexer/literals.h"
#include "ir/ir.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough to decide the rounding of any double. */
enum { SIGNIFICANT_DIGITS = 800, EXPONENT_LIMIT = 100000000 };

/* Returns false on overflow, and leaves the low 64 bits. */
bool read_integer(const unsigned char *digit, const unsigned char *end, unsigned base,
                  uint64_t *value) {
    bool overflow = false;
    uint64_t sum = 0;
    for (; digit < end && *digit != 'U'; digit++) {
        unsigned next = *digit <= '9' ? (unsigned)(*digit - '0') : (*digit | 0x20U) - 'a' + 10;
        overflow |= __builtin_mul_overflow(sum, base, &sum);
        overflow |= __builtin_add_overflow(sum, next, &sum);
    }
    *value = sum;
    return !overflow;
}

static long long read_exponent(const unsigned char *text, const unsigned char *end) {
    bool negative = *text == '-';
    uint64_t size;
    if (!read_integer(text + (negative || *text == '+'), end, 10, &size) || size > EXPONENT_LIMIT)
        size = EXPONENT_LIMIT;
    return negative ? -(long long)size : (long long)size;
}

/* strtod reads the locale's decimal point, so it is given digits and an exponent alone. */
uint64_t read_decimal_float(const unsigned char *text, const unsigned char *end) {
    char plain[SIGNIFICANT_DIGITS + 32] = "0";
    size_t length = 1;
    long long exponent = 0;
    bool in_fraction = false;
    for (; text < end && *text != 'e' && *text != 'E'; text++) {
        if (*text == '.') {
            in_fraction = true;
        } else if (length < SIGNIFICANT_DIGITS) {
            if (length > 1 || *text != '0')
                plain[length++] = (char)*text;
            exponent -= in_fraction;
        } else {
            if (*text != '0')
                plain[length - 1] = '1';
            exponent += !in_fraction;
        }
    }
    if (text < end)
        exponent += read_exponent(text + 1, end);
    (void)snprintf(plain + length, sizeof plain - length, "e%lld", exponent);
    double value = strtod(plain, NULL);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t annotation_named(const unsigned char *text, size_t length) {
    static const struct {
        const char *name;
        Annotation annotation;
    } known[] = {
        {"restrict", ANNOTATION_RESTRICT},
        {"no-index-wrap", ANNOTATION_NO_INDEX_WRAP},
        {"same-or-disjoint", ANNOTATION_SAME_OR_DISJOINT},
        {"skip", ANNOTATION_SKIP},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strlen(known[i].name) == length && memcmp(known[i].name, text, length) == 0)
            return known[i].annotation;
    return 0;
}

/* All or nothing, so that prose such as "ptxopt: no restrict here" promises nothing. */
bool read_annotations(const unsigned char *text, const unsigned char *end, uint32_t *annotations) {
    uint32_t found = 0;
    while (text < end) {
        size_t length = strcspn((const char *)text, " \t,;\r\n");
        uint32_t annotation = annotation_named(text, length);
        if (length && !annotation)
            return false;
        found |= annotation;
        text += length + 1;
    }
    *annotations |= found;
    return found != 0;
}
