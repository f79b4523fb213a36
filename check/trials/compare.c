#include "check/trials/compare.h"

typedef struct Byte {
    MemoryCell cell;
    ByteHistory history;
} Byte;

typedef struct Comparer {
    Arena *arena;
    TrialInputs *inputs;
    const ProgramRun *before, *after;
    RunComparison result;
    uint64_t lowest; /* the address of the difference so far */
} Comparer;

static Byte byte_in(const MemoryPage *page, unsigned at) {
    return page ? (Byte){page->cells[at], page->history[at]} : (Byte){0};
}

/* An undefined byte may become anything, and a stack frame may move. */
static bool matches_anything(MemoryCell cell) {
    return cell.known != 0xff || moves_with_frame(cell.origin, cell.marks);
}

static const char *compare_values(Comparer *comparer, uint64_t address, MemoryCell before,
                                  MemoryCell after) {
    if (!(before.state & CELL_WRITTEN) || matches_anything(before) ||
        is_scratch(comparer->before->program, address))
        return NULL;
    bool is_output = zone_of(address) == ZONE_RESULTS || zone_of(address) == ZONE_PRINTED;
    if (!comparer->result.is_observable)
        comparer->result.is_observable =
            is_output ||
            inputs_byte(comparer->inputs, comparer->before->program, address).bits != before.bits;
    if (!(after.state & CELL_WRITTEN)) {
        if (!is_output &&
            inputs_byte(comparer->inputs, comparer->before->program, address).bits == before.bits)
            return NULL;
        return arena_format(comparer->arena, "is 0x%02x before, and never written after",
                            before.bits);
    }
    if (after.known != 0xff)
        return arena_format(comparer->arena, "is 0x%02x before, and undefined after", before.bits);
    if (after.bits != before.bits)
        return arena_format(comparer->arena, "is 0x%02x before, and 0x%02x after", before.bits,
                            after.bits);
    return NULL;
}

static const char *compare_cells(Comparer *comparer, uint64_t address, MemoryCell before,
                                 MemoryCell after) {
    if ((after.state & CELL_WRITTEN) && !(before.state & CELL_WRITTEN))
        return "is written after, and never before";
    /* A variable's bounds are known, but a buffer may end wherever the first module stops. */
    if (after.state && !before.state && zone_of(address) >= ZONE_OVERLAP)
        return "is read after, and never touched before";
    if ((after.state & CELL_NC) && (before.state & (CELL_NC | CELL_AWAITED)) == CELL_AWAITED &&
        zone_of(address) >= ZONE_VARIABLES)
        return "is read with .nc after, but follows a wait for another writer";
    return compare_values(comparer, address, before, after);
}

static bool has_risen(FencePlacement before, FencePlacement after) {
    return after.earliest && after.earliest < before.earliest;
}

static bool has_sunk(FencePlacement before, FencePlacement after) {
    return before.latest && after.latest > before.latest;
}

/* No weak access may sink below a release or rise above an acquire, and no store may be dropped
 * before a release: another thread could tell. */
static const char *compare_orders(ByteHistory before, ByteHistory after) {
    if (has_sunk(before.stores, after.stores) ||
        (before.first_store && after.first_store > before.first_store))
        return "is stored ahead of a fence or a release before, but behind it after";
    if (has_risen(before.stores, after.stores))
        return "is stored behind a fence or an acquire before, but ahead of it after";
    if (has_risen(before.loads, after.loads))
        return "is loaded behind a fence, an acquire or a wait before, but ahead of it after";
    if (has_sunk(before.loads, after.loads))
        return "is loaded ahead of a fence or a release before, but behind it after";
    return NULL;
}

static void compare_pages(Comparer *comparer, const MemoryPage *before, const MemoryPage *after) {
    uint64_t start = without_block(before ? before->address : after->address);
    for (unsigned at = 0; at < PAGE_BYTES && start + at < comparer->lowest; at++) {
        Byte first = byte_in(before, at);
        Byte second = byte_in(after, at);
        const char *how = compare_cells(comparer, start + at, first.cell, second.cell);
        if (!how && !comparer->after->disorder.reason)
            how = compare_orders(first.history, second.history);
        if (!how)
            continue;
        comparer->lowest = start + at;
        comparer->result.difference = how;
        comparer->result.before_statement = first.history.statement;
        comparer->result.after_statement = second.history.statement;
    }
}

RunComparison compare_runs(Arena *arena, TrialInputs *inputs, const ProgramRun *before,
                           const ProgramRun *after) {
    Comparer comparer = {
        .arena = arena, .inputs = inputs, .before = before, .after = after, .lowest = UINT64_MAX};
    for (uint32_t i = 0; i < before->memory.all.count; i++) {
        const MemoryPage *page = before->memory.all.items[i];
        compare_pages(&comparer, page, pages_find(&after->memory, page->address));
    }
    for (uint32_t i = 0; i < after->memory.all.count; i++) {
        const MemoryPage *page = after->memory.all.items[i];
        if (!pages_find(&before->memory, page->address))
            compare_pages(&comparer, NULL, page);
    }
    RunComparison result = comparer.result;
    if (result.difference)
        result.difference =
            arena_format(arena, "the byte at %s %s",
                         inputs_describe(inputs, comparer.lowest, arena), result.difference);
    else if (before->strong_trace != after->strong_trace)
        result.difference = "the volatile and atomic accesses differ in number, address or order";
    else if (after->disorder.reason)
        result = (RunComparison){after->disorder.reason, after->disorder.before->span.begin,
                                 after->disorder.after ? after->disorder.after->span.begin : 0,
                                 result.is_observable};
    return result;
}
