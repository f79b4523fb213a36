#include "check/exec/memory.h"

MemoryPage *pages_find(const MemoryPages *pages, uint64_t address) {
    return table_find(&pages->table, address / PAGE_BYTES);
}

MemoryPage *pages_touch(MemoryPages *pages, uint64_t address) {
    MemoryPage *page = pages_find(pages, address);
    if (page)
        return page;
    size_t history = pages->keeps_history ? PAGE_BYTES * sizeof(ByteHistory) : 0;
    page = arena_zeroed(pages->arena, 1, sizeof(MemoryPage) + history);
    page->address = address - address % PAGE_BYTES;
    PUSH(pages->arena, pages->all, page);
    table_add(pages->arena, &pages->table, address / PAGE_BYTES, page);
    return page;
}

ExecValue cells_read(const MemoryCell *cells, unsigned count) {
    ExecValue value = {.known = ~low_ones(8 * count),
                       .origin = cells[0].origin,
                       .marks = cells[0].marks & (uint8_t)~MARK_NARROW};
    for (unsigned i = 0; i < count; i++) {
        value.bits |= (uint64_t)cells[i].bits << 8 * i;
        value.known |= (uint64_t)cells[i].known << 8 * i;
        value.copied += value.copied == i && (cells[i].marks & MARK_COPY);
    }
    if (value.copied ? value.copied < 8 : count < 8 || (cells[0].marks & MARK_NARROW))
        value.marks |= MARK_NARROW;
    return value;
}

void cells_write(MemoryCell *cells, unsigned count, ExecValue value, uint32_t argument_size) {
    unsigned copied = value.marks & MARK_COPY ? value.copied : 0;
    for (unsigned i = 0; i < count; i++) {
        cells[i].bits = (uint8_t)(value.bits >> 8 * i);
        cells[i].known = (uint8_t)(value.known >> 8 * i);
        cells[i].marks = i < copied ? value.marks : value.marks & (uint8_t)~MARK_COPY;
        cells[i].origin = value.origin + (i < copied && value.origin + i <= argument_size ? i : 0);
    }
}
