#include "check/exec/races.h"

/* A stamp is the time of an access, above the index of its thread. */
static bool same_thread(uint32_t stamp, uint32_t other) {
    return ((stamp ^ other) & low_ones(THREAD_BITS)) == 0;
}

static bool is_ordered(const Machine *machine, uint32_t earlier, uint32_t now) {
    uint32_t time = earlier >> THREAD_BITS;
    uint32_t warp = (uint32_t)(earlier & low_ones(THREAD_BITS)) / WARP_LANES;
    return time < machine->barrier_time || same_thread(earlier, now) ||
           (warp == machine->thread->index / WARP_LANES && time < machine->warp_times[warp]);
}

static bool changes_nothing(const MemoryCell *cells, const MemoryCell *stored, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        if (!(cells[i].state & CELL_STORED) || cells[i].known != stored[i].known ||
            ((cells[i].bits ^ stored[i].bits) & cells[i].known))
            return false;
    return true;
}

/* Whether the thread has itself stored the value that the byte has had since `write`. */
static bool has_echoed(const Thread *thread, uint64_t key, uint32_t write) {
    for (unsigned i = 0; i < MAX_ECHOES; i++)
        if (key - thread->echoes[i].key < thread->echoes[i].size &&
            thread->echoes[i].write == write)
            return true;
    return false;
}

static bool races(const Machine *machine, const ByteHistory *history, uint64_t key, uint32_t now,
                  bool writes) {
    if (!writes)
        return !is_ordered(machine, history->write, now) &&
               !has_echoed(machine->thread, key, history->write);
    return !is_ordered(machine, history->write, now) || !is_ordered(machine, history->echo, now) ||
           !is_ordered(machine, history->reads[0], now) ||
           !is_ordered(machine, history->reads[1], now);
}

void trace_races(Machine *machine, MemoryPage *page, unsigned at, unsigned size, bool writes,
                 const MemoryCell *stored) {
    Thread *thread = machine->thread;
    uint32_t now = machine->clock << THREAD_BITS | thread->index;
    bool is_weak = !(machine->instr->operation.guarantees & IS_STRONG);
    /* Threads that store the same value leave the same in any order. */
    bool echoes = stored && changes_nothing(&page->cells[at], stored, size);
    if (echoes)
        thread->echoes[thread->echo_count++ % MAX_ECHOES] =
            (EchoedStore){page->address + at, size, page->history[at].write};
    for (unsigned i = at; i < at + size; i++) {
        ByteHistory *history = &page->history[i];
        if (!echoes && races(machine, history, page->address + i, now, writes))
            machine->race = machine->instr;
        if (writes)
            page->cells[i].state |= CELL_STORED;
        if (is_weak && writes) {
            *(echoes ? &history->echo : &history->write) = now;
        } else if (is_weak) {
            if (!same_thread(history->reads[0], now))
                history->reads[1] = history->reads[0];
            history->reads[0] = now;
        }
    }
}
