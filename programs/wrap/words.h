/* Strings and argument lists, all in wrapper_arena. */
#ifndef PROGRAMS_WRAP_WORDS_H
#define PROGRAMS_WRAP_WORDS_H

#include "programs/wrap/memory.h"

/* Zeroed is empty. Otherwise items[count] is NULL, as exec wants it. */
typedef struct Words {
    const char **items;
    size_t count;
} Words;

__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

/* The file's bytes and a NUL, or NULL if it cannot be read. */
const char *read_text(const char *path);

bool same_text(const char *a, const char *b);
const char *after_prefix(const char *text, const char *prefix); /* NULL if it has none */
const char *base_name(const char *path);

Words words_of(const char *only);
Words words_copy(Words words);
void words_push(Words *words, const char *word);
void words_extend(Words *words, Words more);
Words words_from(char *const *items); /* up to a NULL */
bool words_have(Words words, const char *word);
bool words_have_either(Words words, const char *one, const char *other);
const char *words_after(Words words, const char *word); /* what follows its last use, or NULL */
const char *words_prefixed(Words words, const char *prefix); /* the last one's rest, or NULL */

/* Splits at any of `separators` and drops empty fields. NULL is empty. */
Words split_at(const char *text, const char *separators);

const char *words_join(Words words, const char *separator);

/* Splits at white space, honouring quotes and backslashes as a shell does. Nothing is expanded. */
Words split_quoted(const char *text);
const char *join_quoted(Words words); /* its inverse */

#endif
