#include "check/exec/ordering.h"

void order_start(Machine *machine, Thread *thread) {
    if (machine->first) {
        uint64_t slot = (uint64_t)(thread - machine->threads);
        thread->events =
            machine->first->events.items[machine->block_position * machine->thread_count + slot];
        return;
    }
    thread->events = NEW(machine->arena, OrderEvents);
    PUSH(machine->arena, machine->run->events, thread->events);
}

static bool is_access(const OrderEvent *event) {
    return event->instr->operation.guarantees & IS_STRONG;
}

static bool same_kind(const OrderEvent *a, const OrderEvent *b) {
    static const uint64_t kinds = (uint64_t)1 << WORD_WAIT | (uint64_t)1 << WORD_COMMIT |
                                  (uint64_t)1 << WORD_ALIAS | (uint64_t)1 << WORD_ARRIVE;
    const ExecOperation *one = &a->instr->operation;
    const ExecOperation *other = &b->instr->operation;
    return one->action == other->action && a->subject == b->subject &&
           ((one->words ^ other->words) & kinds) == 0;
}

/* Why an event cannot stand for the one that is expected, or NULL if it can. */
static const char *shortfall(const OrderEvent *expected, const OrderEvent *event) {
    const ExecOperation *wanted = &expected->instr->operation;
    const ExecOperation *operation = &event->instr->operation;
    if (!same_kind(expected, event))
        return is_access(expected) ? "a volatile or atomic access has another kind or size"
                                   : "a fence, a barrier or a wait is missing";
    if (wanted->guarantees & ~operation->guarantees)
        return wanted->action == DO_BAR ? "a barrier has become .aligned"
                                        : "the memory order is weaker";
    if (operation->scope < wanted->scope)
        return "the scope is narrower";
    if (event->slack > expected->slack)
        return "a wait leaves more copies pending";
    if (expected->value && expected->value != event->value)
        return "a volatile or ordered store has another value";
    return NULL;
}

static void note_disorder(Machine *machine, Disorder disorder) {
    if (!machine->run->disorder.reason)
        machine->run->disorder = disorder;
}

static bool waits_for_grid(const ExecOperation *operation) {
    return operation->action == DO_GRIDDEPCONTROL && has_word(operation, WORD_WAIT);
}

static void count_if(bool counts, uint8_t *count) {
    *count += counts && *count < UINT8_MAX - 1;
}

static void count_event(Thread *thread, const ExecOperation *operation) {
    bool is_proxy = operation->action == DO_PROXY_FENCE;
    count_if((operation->guarantees & ACQUIRES) || is_proxy || waits_for_grid(operation),
             &thread->acquires);
    count_if((operation->guarantees & RELEASES) || is_proxy, &thread->releases);
    count_if(operation->action == DO_CP_GROUP && !has_word(operation, WORD_COMMIT),
             &thread->copy_waits);
}

static void add_event(Machine *machine, OrderEvent event) {
    Thread *thread = machine->thread;
    if (machine->is_reference) {
        spend_memory(machine, 2 * sizeof event);
        PUSH(machine->arena, *thread->events, event);
        count_event(thread, &event.instr->operation);
        return;
    }
    if (thread->matched == thread->events->count)
        return;
    const OrderEvent *expected = &thread->events->items[thread->matched];
    const char *reason = shortfall(expected, &event);
    if (!reason) {
        count_event(thread, &expected->instr->operation);
        thread->matched++;
        thread->nearest = (Disorder){0};
        return;
    }
    /* A fence that falls short may be an added one, with the right one still to come. */
    if (!thread->nearest.after)
        thread->nearest = (Disorder){reason, expected->instr->stmt,
                                     same_kind(expected, &event) ? event.instr->stmt : NULL};
    if (is_access(&event))
        note_disorder(machine, thread->nearest);
}

/* The barrier's number, and how many threads it waits for. */
static uint64_t barrier_subject(const Machine *machine) {
    const ExecInstr *instr = machine->instr;
    const ExecValue *sources = machine->thread->sources;
    uint64_t threads = instr->source_count > instr->operation.min_sources
                           ? sources[1].bits
                           : next_multiple(shape_volume(machine->inputs->trial->block), WARP_LANES);
    return threads << 32 | (uint32_t)sources[0].bits;
}

void order_fence(Machine *machine) {
    const ExecInstr *instr = machine->instr;
    const ExecOperation *operation = &instr->operation;
    Thread *thread = machine->thread;
    thread->has_waited |= waits_for_grid(operation);
    OrderEvent event = {.instr = instr, .subject = operation->space};
    if (operation->action == DO_BAR)
        event.subject = barrier_subject(machine);
    else if (operation->action == DO_WARP_SYNC)
        event.subject = (uint32_t)thread->sources[0].bits;
    else if (instr->source_count)
        event.slack = (uint32_t)thread->sources[0].bits;
    add_event(machine, event);
}

void order_access(Machine *machine, uint64_t key, unsigned size) {
    const ExecInstr *instr = machine->instr;
    Thread *thread = machine->thread;
    thread->has_waited |= (instr->operation.guarantees & ACQUIRES) != 0;
    OrderEvent event = {.instr = instr, .subject = mix(key, size)};
    uint64_t mask = low_ones(instr->operation.type.bits);
    for (uint32_t i = 1; instr->operation.action == DO_ST && i < instr->source_count; i++) {
        ExecValue value = thread->sources[i];
        if ((~value.known & mask) ||
            (machine->is_reference && moves_with_frame(value.origin, value.marks))) {
            event.value = 0;
            break;
        }
        event.value = mix(event.value, value.bits & mask);
    }
    add_event(machine, event);
}

static void lower_to(uint8_t *least, uint8_t count) {
    if (!*least || count < *least)
        *least = count;
}

/* A placement that constrains nothing where it is the first module's. */
static const FencePlacement anywhere = {1, UINT8_MAX};

static FencePlacement placement_of(const Machine *machine, const MemoryPage *page, unsigned at,
                                   bool writes) {
    const Thread *thread = machine->thread;
    FencePlacement here = {1 + thread->acquires, 1 + thread->releases};
    if (writes)
        return here;
    if (has_word(&machine->instr->operation, WORD_NC) || zone_of(page->address) == ZONE_CONST) {
        /* Nothing writes these bytes from here on, so such a load may come at any later time. */
        here.latest = 0;
        return machine->is_reference ? anywhere : here;
    }
    if (page->cells[at].state & CELL_COPIED) {
        unsigned waits = here.earliest + thread->copy_waits;
        here.earliest = waits < UINT8_MAX ? (uint8_t)waits : UINT8_MAX;
    }
    return here;
}

void order_weak_access(const Machine *machine, MemoryPage *page, unsigned at, unsigned size,
                       bool writes) {
    FencePlacement here = placement_of(machine, page, at, writes);
    for (ByteHistory *history = &page->history[at]; size > 0; size--, history++) {
        FencePlacement *all = writes ? &history->stores : &history->loads;
        lower_to(&all->earliest, here.earliest);
        all->latest = here.latest > all->latest ? here.latest : all->latest;
        if (writes)
            lower_to(&history->first_store, here.latest);
    }
}

void order_finish(Machine *machine) {
    const Thread *thread = machine->thread;
    if (machine->is_reference || thread->matched == thread->events->count)
        return;
    const Stmt *missed = thread->events->items[thread->matched].instr->stmt;
    note_disorder(machine, thread->nearest.reason
                               ? thread->nearest
                               : (Disorder){"a fence, a barrier or a wait is missing", missed});
}
