#include "check/memory.h"

static Page **slot_for(const Pages *pages, uint64_t address) {
    uint32_t slot = (uint32_t)(address / PAGE_BYTES * 0x9e3779b97f4a7c15U >> 36);
    for (;; slot++) {
        Page **entry = &pages->table[slot & (pages->capacity - 1)];
        if (!*entry || (*entry)->address / PAGE_BYTES == address / PAGE_BYTES)
            return entry;
    }
}

Page *pages_find(const Pages *pages, uint64_t address) {
    return pages->capacity ? *slot_for(pages, address) : NULL;
}

Page *pages_touch(Pages *pages, uint64_t address) {
    if (pages->all.count >= pages->capacity / 2) {
        pages->capacity = pages->capacity ? pages->capacity * 4 : 64;
        pages->table = NEW_ARRAY(pages->arena, Page *, pages->capacity);
        for (uint32_t i = 0; i < pages->all.count; i++)
            *slot_for(pages, pages->all.items[i]->address) = pages->all.items[i];
    }
    Page **entry = slot_for(pages, address);
    if (!*entry) {
        size_t history = pages->keeps_history ? PAGE_BYTES * sizeof(History) : 0;
        *entry = arena_zeroed(pages->arena, 1, sizeof(Page) + history);
        (*entry)->address = address - address % PAGE_BYTES;
        PUSH(pages->arena, pages->all, *entry);
    }
    return *entry;
}

Value cells_read(const Cell *cells, unsigned count) {
    Value value = {.known = ~low_mask(8 * count),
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

void cells_write(Cell *cells, unsigned count, Value value, uint32_t argument_size) {
    unsigned copied = value.marks & MARK_COPY ? value.copied : 0;
    for (unsigned i = 0; i < count; i++) {
        cells[i].bits = (uint8_t)(value.bits >> 8 * i);
        cells[i].known = (uint8_t)(value.known >> 8 * i);
        cells[i].marks = i < copied ? value.marks : value.marks & (uint8_t)~MARK_COPY;
        cells[i].origin = value.origin + (i < copied && value.origin + i <= argument_size ? i : 0);
    }
}
