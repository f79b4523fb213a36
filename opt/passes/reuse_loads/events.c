#include "opt/passes/reuse_loads/events.h"

#include "opt/analysis/alias/same_offsets.h"

#include <stdlib.h>

/* A cache operator or hint asks for this very access to be made. */
static bool is_movable(const Pass *pass, const Stmt *stmt) {
    if (stmt->mnemonic->space != SPACE_GLOBAL ||
        (stmt->mnemonic->modifiers & ~(MOD_NC | MOD_WEAK)) || !is_plain_access(stmt) ||
        byte_mask_of(pass->function, stmt) || polls(pass, stmt) ||
        (pass->optimizer->settings->keep_stores && is_opcode(stmt, OP_ST)))
        return false;
    for (uint32_t i = 0; i < stmt->count; i++)
        if (stmt->operands[i].kind == OPERAND_SINK)
            return false;
    const Operand *address = address_of(stmt);
    return address->kind == OPERAND_SYMBOL ||
           (address->kind == OPERAND_REGISTER && address->reg->type.bits == 64);
}

/* Addresses that are known sooner come first, and so have the first claim on registers. */
static uint64_t rank_of(const Event *access) {
    const Node *terms = access->address.terms;
    return terms ? (uint64_t)terms->first_holder << 32 | terms->id : 0;
}

static int by_address(const void *left, const void *right) {
    const Event *a = *(Event *const *)left;
    const Event *b = *(Event *const *)right;
    if (a->address.terms != b->address.terms)
        return rank_of(a) < rank_of(b) ? -1 : 1;
    if (a->address.constant != b->address.constant)
        return a->address.constant < b->address.constant ? -1 : 1;
    return a < b ? -1 : a > b;
}

static bool bytes_overlap(const Event *a, const Event *b) {
    uint64_t distance = (uint64_t)b->address.constant - (uint64_t)a->address.constant;
    return distance < access_size(a->stmt) || -distance < access_size(b->stmt);
}

bool runs_before(const Reuse *reuse, const Event *a, const Event *b) {
    uint32_t x = block_of(reuse->pass->cfg, a->stmt)->order;
    uint32_t y = block_of(reuse->pass->cfg, b->stmt)->order;
    return x != y ? x < y : a < b;
}

bool sort_accesses(Reuse *reuse) {
    Pass *pass = reuse->pass;
    bool promising = false;
    RESERVE(pass->scratch, reuse->sorted, reuse->events.count);
    EACH_OF (event, reuse->events) {
        if (!event->is_plain)
            continue;
        event->address = address_sum(scalars_of(pass), event->stmt);
        PUSH(pass->scratch, reuse->sorted, event);
        promising |= is_invariant(reuse, event, block_of(pass->cfg, event->stmt)->loop);
    }
    qsort(reuse->sorted.items, reuse->sorted.count, sizeof(Event *), by_address);
    Event *widest = NULL; /* of those before, the one that reaches furthest */
    Cluster *cluster = NULL;
    EACH_POINTER (event, reuse->sorted) {
        bool overlaps =
            widest && widest->address.terms == event->address.terms && bytes_overlap(widest, event);
        if (overlaps)
            promising = widest->has_twin = event->has_twin = true;
        else
            cluster = arena_copy(pass->scratch, &(Cluster){event, event}, sizeof *cluster);
        cluster->first = runs_before(reuse, event, cluster->first) ? event : cluster->first;
        cluster->last = runs_before(reuse, cluster->last, event) ? event : cluster->last;
        event->cluster = cluster;
        if (!overlaps || access_size(event->stmt) >= access_size(widest->stmt))
            widest = event;
    }
    return promising;
}

bool is_invariant(const Reuse *reuse, const Event *access, const Loop *loop) {
    return loop && is_fixed_in(reuse->pass->ssa, access->address, loop);
}

bool list_events(Reuse *reuse) {
    Pass *pass = reuse->pass;
    const Cfg *cfg = pass->cfg;
    uint32_t plain = 0;
    RESERVE(pass->scratch, reuse->events, cfg->memory_count);
    reuse->first = NEW_ARRAY(pass->scratch, uint32_t, cfg->count + 1);
    for (uint32_t id = 0; id < cfg->count; id++) {
        EACH_IN_BLOCK (stmt, &cfg->blocks[id]) {
            Effects effects = stmt->mnemonic->effects;
            Event event = {stmt, .is_barrier = order_of(pass, stmt) != ORDER_NONE ||
                                               is_fixed_in_place(pass, stmt)};
            if ((!event.is_barrier &&
                 (effects.memory == MEMORY_NONE || stmt->mnemonic->space > SPACE_GLOBAL)) ||
                !is_reachable(&cfg->blocks[id]))
                continue;
            event.is_plain = is_movable(pass, stmt);
            event.is_store = is_opcode(stmt, OP_ST);
            plain += event.is_plain;
            PUSH(pass->scratch, reuse->events, event);
        }
        reuse->first[id + 1] = reuse->events.count;
    }
    return plain >= (cfg->loop_count ? 1 : 2);
}

void find_footprints(Reuse *reuse) {
    Pass *pass = reuse->pass;
    reuse->origins = origins_of(pass);
    for (uint32_t i = 0; i < reuse->events.count; i++) {
        reuse->events.items[i].reads = reads_of(pass, reuse->events.items[i].stmt);
        reuse->events.items[i].writes = writes_of(pass, reuse->events.items[i].stmt);
    }
    reuse->seen = NEW_ARRAY(pass->scratch, uint32_t, pass->cfg->count);
}

/* A search stops where the address of `access` is made. In a loop, a part that it shares with
 * another address may have changed before that. */
static bool change_together(const Pass *pass, const Event *other, const Event *access) {
    return !block_of(pass->cfg, access->stmt)->loop ||
           home_of_sum(pass->ssa, other->address) == home_of_sum(pass->ssa, access->address);
}

static bool may_touch(const Reuse *reuse, const Event *other, Footprint touched,
                      const Event *access) {
    if (other->is_barrier || !touched.origins)
        return other->is_barrier;
    if (other->is_plain && other->address.terms == access->address.terms)
        return bytes_overlap(other, access);
    Footprint own = access->is_store ? access->writes : access->reads;
    if (other->is_plain && !bytes_overlap(other, access) &&
        change_together(reuse->pass, other, access) &&
        differ_only_in_pointer(reuse->pass, other->address, touched.origins, access->address,
                               own.origins))
        return false;
    return !are_tested_apart(reuse->pass, other->stmt, access->stmt) &&
           may_overlap(reuse->origins, touched, own);
}

bool may_write(const Reuse *reuse, const Event *other, const Event *access) {
    return may_touch(reuse, other, other->writes, access);
}

bool may_read(const Reuse *reuse, const Event *other, const Event *access) {
    return may_touch(reuse, other, other->reads, access);
}
