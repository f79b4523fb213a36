#include "ir/lines.h"

#include <string.h>

Lines lines_index(Arena *arena, const char *source, size_t size) {
    Lines lines = {.source = source, .size = size};
    const char *end = source + size;
    for (const char *at = source; at;) {
        PUSH(arena, lines.starts, (uint32_t)(at - source));
        at = memchr(at, '\n', (size_t)(end - at));
        at = at ? at + 1 : NULL;
    }
    return lines;
}

Place lines_place(const Lines *lines, uint32_t offset) {
    const uint32_t *starts = lines->starts.items;
    uint32_t low = 0;
    uint32_t high = lines->starts.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    Span text = {starts[low],
                 high < lines->starts.count ? starts[high] - 1 : (uint32_t)lines->size};
    if (text.end > text.begin && lines->source[text.end - 1] == '\r')
        text.end--;
    return (Place){.line = low + 1, .column = offset - text.begin + 1, .text = text};
}
