#include "lib/specializations.h"

#include "lexer/literals.h"

#include <string.h>

static const char digits[] = "0123456789";

static bool skip(const char **text, const char *word) {
    size_t length = strlen(word);
    bool is_there = strncmp(*text, word, length) == 0;
    *text += is_there ? length : 0;
    return is_there;
}

static bool read_digits(const char **text, unsigned base, uint64_t *number) {
    const unsigned char *first = (const unsigned char *)*text;
    size_t length = strspn(*text, base == 16 ? "0123456789abcdefABCDEF" : digits);
    *text += length;
    return length && read_integer(first, first + length, base, number);
}

static bool read_small(const char **text, uint32_t *small) {
    uint64_t number = 0;
    bool is_read = read_digits(text, 10, &number);
    *small = (uint32_t)number;
    return is_read && number <= INT32_MAX;
}

static const char *end_of_decimal(const char *text) {
    text += strspn(text, digits);
    if (*text == '.')
        text += 1 + strspn(text + 1, digits);
    if (*text != 'e' && *text != 'E')
        return text;
    const char *exponent = text + 1 + (text[1] == '-' || text[1] == '+');
    return strspn(exponent, digits) ? exponent + strspn(exponent, digits) : text;
}

static bool read_number(const char **text, GivenValue *given) {
    given->is_negative = skip(text, "-");
    const char *first = *text;
    if (!read_digits(text, skip(text, "0x") ? 16 : 10, &given->magnitude))
        return false;
    given->real = (double)given->magnitude;
    const char *end = end_of_decimal(first);
    given->is_real = end > *text;
    if (given->is_real) {
        uint64_t bits =
            read_decimal_float((const unsigned char *)first, (const unsigned char *)end);
        memcpy(&given->real, &bits, sizeof bits);
        *text = end;
    }
    if (!**text)
        return true;
    Type type = given->type = type_named(*text, strlen(*text));
    return type.kind == CLASS_FLOAT ? type.bits >= 32 : type_is_integer(type) && type.bits <= 64;
}

/* Axes that are left out are 1, as in a dim3. */
static bool read_shape(Specialization *rule, Arena *arena, GivenValue given, const char *text) {
    for (given.index = 0; given.index < 3; given.index++) {
        uint32_t size = 1;
        if ((!given.index || skip(&text, "x")) && (!read_small(&text, &size) || !size))
            return false;
        given.magnitude = size;
        PUSH(arena, rule->values, given);
    }
    return !*text;
}

static bool read_entry(Specialization *rule, Arena *arena, const char *text) {
    GivenValue given = {.text = text};
    given.subject = skip(&text, "block=")  ? OF_BLOCK
                    : skip(&text, "grid=") ? OF_GRID
                                           : OF_PARAMETER;
    if (given.subject != OF_PARAMETER)
        return read_shape(rule, arena, given, text);
    if (!read_small(&text, &given.index) ||
        (skip(&text, "+") && !read_small(&text, &given.offset)) || !skip(&text, "=") ||
        !read_number(&text, &given))
        return false;
    PUSH(arena, rule->values, given);
    return true;
}

const char *add_specialization(Settings *settings, Arena *arena, const char *value) {
    const char *colon = strrchr(value, ':');
    if (!colon || colon == value || colon[-1] == ':')
        return arena_format(arena, "--specialize takes GLOB:N[+OFFSET]=VALUE,..., not '%s'", value);
    Specialization rule = {arena_string(arena, value, (size_t)(colon - value))};
    const char *rest = colon;
    do {
        size_t length = strcspn(++rest, ",");
        const char *entry = arena_string(arena, rest, length);
        if (!read_entry(&rule, arena, entry))
            return arena_format(arena,
                                "--specialize: '%s' is none of N[+OFFSET]=VALUE, block=X[xY[xZ]] "
                                "and grid=X[xY[xZ]]",
                                entry);
        rest += length;
    } while (*rest);
    PUSH(arena, settings->specializations, rule);
    return NULL;
}
