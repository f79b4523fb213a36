/* Byte offsets to lines and columns. Only messages need them, so the parser counts none. */
#ifndef IR_LINES_H
#define IR_LINES_H

#include "ir/ir.h"

typedef struct Lines {
    const char *source;
    size_t size;
    LIST(uint32_t) starts;
} Lines;

typedef struct Place {
    unsigned line, column; /* from 1 */
    Span text;             /* of the line, without its end */
} Place;

Lines lines_index(Arena *arena, const char *source, size_t size);
Place lines_place(const Lines *lines, uint32_t offset);

#endif
