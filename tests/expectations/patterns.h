/* Regular expressions, by PCRE2. A pattern that cannot be compiled or run fails the test. */
#ifndef TESTS_EXPECTATIONS_PATTERNS_H
#define TESTS_EXPECTATIONS_PATTERNS_H

#include <stdbool.h>

bool pattern_found(const char *pattern, const char *text);

/* The text with every match replaced by something no longer, from malloc. `$1` is a group. */
char *pattern_replaced(const char *pattern, const char *replacement, const char *text);

#endif
