#include "tests/expectations/patterns.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <criterion/criterion.h>
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, const char *pattern, int error) {
    PCRE2_UCHAR reason[256] = "";
    if (holds)
        return;
    pcre2_get_error_message(error, reason, sizeof reason);
    cr_assert_fail("the pattern '%s': %s", pattern, reason);
}

static pcre2_code *compiled(const char *pattern) {
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &error, &offset, NULL);
    require(code != NULL, pattern, error);
    return code;
}

bool pattern_found(const char *pattern, const char *text) {
    pcre2_code *code = compiled(pattern);
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    int result = pcre2_match(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    /* A search that gave up must not pass for one that found nothing. */
    require(result >= 0 || result == PCRE2_ERROR_NOMATCH, pattern, result);
    return result >= 0;
}

char *pattern_replaced(const char *pattern, const char *replacement, const char *text) {
    pcre2_code *code = compiled(pattern);
    PCRE2_SIZE size = strlen(text) + 1;
    PCRE2_UCHAR *output = malloc(size);
    int result =
        pcre2_substitute(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
                         PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY, NULL, NULL,
                         (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, output, &size);
    pcre2_code_free(code);
    require(result >= 0, pattern, result);
    return (char *)output;
}
