/* The predicates that say whether a promoted location is loaded yet, and has been stored to.
 *
 * A thread has seven, so locations that are accessed in the same blocks share theirs. That is why
 * an unguarded access sets them at the end of its block, when all of those locations agree again.
 */
#include "opt/reuse/reuse.h"

enum { MOST_FLAGS_A_LOOP = 3, MOST_COMPARED = 16 };

static const Stmt *member_at(const Region *region, uint32_t index) {
    return index < region->members.count ? region->members.items[index]->stmt : NULL;
}

static bool run_alike(const Region *a, const Region *b) {
    if (a->end != b->end || a->members.count != b->members.count)
        return false;
    for (uint32_t i = 0; i < a->members.count; i++)
        if (member_at(a, i)->guarded || member_at(b, i)->guarded ||
            member_at(a, i)->block != member_at(b, i)->block ||
            a->members.items[i]->is_store != b->members.items[i]->is_store)
            return false;
    return true;
}

Flags *shared_flags(const Reuse *reuse, const Region *region) {
    Flags *flags = reuse->flags;
    for (int tried = 0; flags && tried < MOST_COMPARED; flags = flags->next, tried++)
        if (run_alike(&flags->region, region))
            return flags;
    return NULL;
}

static bool needs_dirty_flag(const Pass *pass, const Region *region) {
    for (uint32_t i = 0; region->end && i < region->members.count; i++) {
        const Stmt *member = member_at(region, i);
        if (is_opcode(member, OP_ST) && !member->guarded &&
            dominates(block_of(pass->cfg, member), region->end))
            return false;
    }
    return region->has_store;
}

static bool needs_flags(const Reuse *reuse, const Region *region) {
    for (uint32_t i = 0; i < region->members.count; i++)
        if (!region->members.items[i]->is_store &&
            !is_surely_held(reuse, region, member_at(region, i)))
            return true;
    return needs_dirty_flag(reuse->pass, region);
}

bool has_room_for_flags(const Reuse *reuse, const Region *region, const Loop *loop) {
    const Pass *pass = reuse->pass;
    if (!needs_flags(reuse, region) || shared_flags(reuse, region))
        return true;
    uint32_t count = reuse->flag_counts[loop->id];
    EACH_PHI (phi, pass->ssa, loop->header->id)
        count += value_of(pass, phi)->reg->type.kind == CLASS_PREDICATE;
    return count < MOST_FLAGS_A_LOOP;
}

void count_flags(Reuse *reuse, const Region *region, const Loop *loop) {
    reuse->flag_counts[loop->id] += needs_flags(reuse, region) && !shared_flags(reuse, region);
}

/* If so, the register is loaded just when it has been stored to, and one predicate tells both. */
static bool stores_after_each_load(const Region *region) {
    for (uint32_t i = 0; i < region->members.count; i++) {
        const Stmt *member = member_at(region, i);
        const Stmt *next = member_at(region, i + 1);
        if (is_opcode(member, OP_LD) &&
            (member->guarded || !next || next->guarded || next->block != member->block))
            return false;
    }
    return true;
}

static void set_flag(Cursor *cursor, Operand flag, bool value) {
    if (flag.reg && !(flag.flags & NEGATED))
        ADD(cursor, mnemonic_of(cursor->pass, "mov.pred"), flag, integer_operand(value));
}

static void clear_flags(Cursor cursor, const Flags *flags) {
    set_flag(&cursor, flags->is_missing, true);
    set_flag(&cursor, flags->is_dirty, false);
}

/* dce removes those that nothing reads. */
Flags *create_flags(Reuse *reuse, const Region *region) {
    Pass *pass = reuse->pass;
    Flags *flags = NEW(pass->scratch, Flags);
    *flags = (Flags){*region, .next = reuse->flags};
    if (needs_dirty_flag(pass, region))
        flags->is_dirty = fresh_register(pass, 1);
    flags->is_missing = flags->is_dirty.reg && stores_after_each_load(region)
                            ? negated(flags->is_dirty)
                            : fresh_register(pass, 1);
    clear_flags(cursor_after(pass, pass->function->first), flags);
    for (uint32_t i = 0; i < region->members.count; i++) {
        Stmt *member = region->members.items[i]->stmt;
        Cursor cursor = member->guarded ? with_guard_of(cursor_after(pass, member), member)
                                        : cursor_at_end(pass, block_of(pass->cfg, member));
        set_flag(&cursor, flags->is_missing, false);
        if (is_opcode(member, OP_ST))
            set_flag(&cursor, flags->is_dirty, true);
    }
    if (region->end)
        flags->at_end = cursor_at_start(pass, region->end);
    if (region->end && region->end->loop)
        clear_flags(flags->at_end, flags);
    return reuse->flags = flags;
}
