/* A growing string from malloc, since the library hands its output to the caller. */
#ifndef IR_TEXT_H
#define IR_TEXT_H

#include "ir/arena.h"

#include <string.h>

typedef struct Text {
    Heap *heap;  /* told when memory runs out */
    char *bytes; /* the owner frees it, also after exhaustion */
    size_t length, capacity;
} Text;

/* Makes room for `extra` more bytes and a NUL. */
void text_reserve(Text *text, size_t extra);
void text_add_unsigned(Text *text, uint64_t number);
void text_add_signed(Text *text, int64_t number);
void text_add_hex(Text *text, uint64_t number, int digits);

static inline void text_append(Text *text, const char *bytes, size_t length) {
    if (text->capacity - text->length <= length)
        text_reserve(text, length);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static inline void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

#endif
