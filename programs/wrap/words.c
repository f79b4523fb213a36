#include "programs/wrap/words.h"

#include "programs/shared/input.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = arena_zeroed(&wrapper_arena, size, 1);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

const char *read_text(const char *path) {
    InputFile input;
    if (input_read(path, &input) != 0)
        return NULL;
    const char *text = arena_string(&wrapper_arena, input.bytes, input.size);
    input_release(&input);
    return text;
}

bool same_text(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

const char *after_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void words_push(Words *words, const char *word) {
    /* The capacity is implicit: the next power of two, and one more for the NULL. */
    if ((words->count & (words->count - 1)) == 0) {
        const char **grown = arena_zeroed(&wrapper_arena, 2 * words->count + 2, sizeof *grown);
        for (size_t i = 0; i < words->count; i++)
            grown[i] = words->items[i];
        words->items = grown;
    }
    words->items[words->count++] = word;
}

void words_extend(Words *words, Words more) {
    for (size_t i = 0; i < more.count; i++)
        words_push(words, more.items[i]);
}

Words words_of(const char *only) {
    return words_copy((Words){&only, 1});
}

Words words_copy(Words words) {
    Words copy = {0};
    words_extend(&copy, words);
    return copy;
}

Words words_from(char *const *items) {
    Words words = {0};
    for (; *items; items++)
        words_push(&words, *items);
    return words;
}

bool words_have(Words words, const char *word) {
    for (size_t i = 0; i < words.count; i++)
        if (same_text(words.items[i], word))
            return true;
    return false;
}

bool words_have_either(Words words, const char *one, const char *other) {
    return words_have(words, one) || words_have(words, other);
}

const char *words_after(Words words, const char *word) {
    for (size_t i = words.count; i > 0; i--)
        if (same_text(words.items[i - 1], word))
            return words.items[i];
    return NULL;
}

const char *words_prefixed(Words words, const char *prefix) {
    for (size_t i = words.count; i > 0; i--)
        if (after_prefix(words.items[i - 1], prefix))
            return after_prefix(words.items[i - 1], prefix);
    return NULL;
}

const char *words_join(Words words, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < words.count; i++)
        size += strlen(separator) + strlen(words.items[i]);
    char *text = arena_zeroed(&wrapper_arena, size, 1);
    char *end = text;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words.items[i]);
    return text;
}

Words split_at(const char *text, const char *separators) {
    Words words = {0};
    while (text && *text) {
        size_t length = strcspn(text, separators);
        if (length > 0)
            words_push(&words, arena_string(&wrapper_arena, text, length));
        text += length + (text[length] != '\0');
    }
    return words;
}

static bool escapes(char quote, char next) {
    return next != '\0' && (quote == '\0' || (quote == '"' && strchr("\"\\$`", next)));
}

Words split_quoted(const char *text) {
    Words words = {0};
    char *end = arena_zeroed(&wrapper_arena, text ? strlen(text) + 1 : 0, 1);
    while (text && *text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        words_push(&words, end);
        for (char quote = '\0'; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && escapes(quote, text[1]))
                *end++ = *++text;
            else if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *end++ = *text;
        }
        end++;
    }
    return words;
}

const char *join_quoted(Words words) {
    size_t size = 1;
    for (size_t i = 0; i < words.count; i++)
        size += 2 * strlen(words.items[i]) + strlen("\"\" ");
    char *text = arena_zeroed(&wrapper_arena, size, 1);
    char *end = text;
    for (size_t i = 0; i < words.count; i++) {
        *end++ = '"';
        for (const char *at = words.items[i]; *at; at++) {
            if (*at == '"' || *at == '\\')
                *end++ = '\\';
            *end++ = *at;
        }
        *end++ = '"';
        *end++ = ' ';
    }
    return text;
}
