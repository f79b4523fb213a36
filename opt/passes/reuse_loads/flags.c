#include "opt/passes/reuse_loads/flags.h"

bool is_surely_held(const Reuse *reuse, const HeldRegion *region, const Stmt *at) {
    const Cfg *cfg = reuse->pass->cfg;
    EACH_OF (preloaded, region->preloaded)
        if (dominates(preloaded->loop->header, block_of(cfg, at)))
            return true;
    EACH_POINTER (member, region->members)
        if (!member->stmt->guarded && stmt_dominates(cfg, member->stmt, at))
            return true;
    return false;
}

static const Stmt *member_at(const HeldRegion *region, uint32_t index) {
    return index < region->members.count ? region->members.items[index]->stmt : NULL;
}

static bool run_alike(const HeldRegion *a, const HeldRegion *b) {
    if (a->end != b->end || a->members.count != b->members.count)
        return false;
    for (uint32_t i = 0; i < a->members.count; i++)
        if (member_at(a, i)->guarded || member_at(b, i)->guarded ||
            member_at(a, i)->block != member_at(b, i)->block ||
            a->members.items[i]->is_store != b->members.items[i]->is_store)
            return false;
    return true;
}

static Flags *shared_flags(const Reuse *reuse, const HeldRegion *region) {
    Flags *flags = reuse->flags;
    for (int tried = 0; flags && tried < MOST_TRIED; flags = flags->next, tried++)
        if (run_alike(&flags->region, region))
            return flags;
    return NULL;
}

static bool needs_dirty_flag(const Pass *pass, const HeldRegion *region) {
    for (uint32_t i = 0; region->end && i < region->members.count; i++) {
        const Stmt *member = member_at(region, i);
        if (is_opcode(member, OP_ST) && !member->guarded &&
            dominates(block_of(pass->cfg, member), region->end))
            return false;
    }
    return region->has_store;
}

static bool needs_flags(const Reuse *reuse, const HeldRegion *region) {
    for (uint32_t i = 0; i < region->members.count; i++)
        if (!region->members.items[i]->is_store &&
            !is_surely_held(reuse, region, member_at(region, i)))
            return true;
    return needs_dirty_flag(reuse->pass, region);
}

bool needs_new_flags(const Reuse *reuse, const HeldRegion *region) {
    return needs_flags(reuse, region) && !shared_flags(reuse, region);
}

/* If so, the register is loaded just when it has been stored to, and one predicate tells both. */
static bool stores_after_each_load(const HeldRegion *region) {
    for (uint32_t i = 0; i < region->members.count; i++) {
        const Stmt *member = member_at(region, i);
        const Stmt *next = member_at(region, i + 1);
        if (is_opcode(member, OP_LD) &&
            (member->guarded || !next || next->guarded || next->block != member->block))
            return false;
    }
    return true;
}

static void set_flag(Builder *at, Operand flag, bool value) {
    if (flag.reg && !(flag.flags & NEGATED))
        ADD(at, "mov.pred", flag, integer_operand(value));
}

static void clear_flags(Builder at, const Flags *flags) {
    set_flag(&at, flags->is_missing, true);
    set_flag(&at, flags->is_dirty, false);
}

/* dce removes those that nothing reads. */
static Flags *create_flags(Reuse *reuse, const HeldRegion *region) {
    Pass *pass = reuse->pass;
    Flags *flags = NEW(pass->scratch, Flags);
    *flags = (Flags){*region, .next = reuse->flags};
    if (needs_dirty_flag(pass, region))
        flags->is_dirty = fresh_register(pass->function, 1);
    flags->is_missing = flags->is_dirty.reg && stores_after_each_load(region)
                            ? negated(flags->is_dirty)
                            : fresh_register(pass->function, 1);
    clear_flags(builder_after(pass->function, pass->function->first), flags);
    for (uint32_t i = 0; i < region->members.count; i++) {
        Stmt *member = region->members.items[i]->stmt;
        Builder at = member->guarded ? with_guard_of(builder_after(pass->function, member), member)
                                     : builder_at_end(pass->cfg, block_of(pass->cfg, member));
        set_flag(&at, flags->is_missing, false);
        if (is_opcode(member, OP_ST))
            set_flag(&at, flags->is_dirty, true);
    }
    if (region->end)
        flags->at_end = builder_at_start(pass->cfg, region->end);
    if (region->end && region->end->loop)
        clear_flags(flags->at_end, flags);
    return reuse->flags = flags;
}

const Flags *flags_for(Reuse *reuse, const HeldRegion *region) {
    const Flags *flags = shared_flags(reuse, region);
    return flags ? flags : create_flags(reuse, region);
}
