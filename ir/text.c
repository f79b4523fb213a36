#include "ir/text.h"

#include <stdlib.h>

void text_reserve(Text *text, size_t extra) {
    if (text->capacity - text->length > extra)
        return;
    size_t capacity = text->length + text->length / 2 + extra + 256;
    char *bytes = text->length ? realloc(text->bytes, capacity) : allocate_to_fill(capacity);
    if (!bytes)
        heap_exhausted(text->heap);
    if (!text->length)
        free(text->bytes);
    else if (extra > text->capacity)
        advise_huge_pages(bytes, capacity);
    text->bytes = bytes;
    text->capacity = capacity;
}

void text_add_unsigned(Text *text, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_append(text, digits + first, sizeof digits - first);
}

void text_add_signed(Text *text, int64_t number) {
    if (number < 0)
        text_add(text, "-");
    text_add_unsigned(text, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void text_add_hex(Text *text, uint64_t number, int digits) {
    while (digits-- > 0)
        text_append(text, &"0123456789ABCDEF"[(number >> (4 * digits)) & 15], 1);
}
