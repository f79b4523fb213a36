#include "opt/passes/reuse_loads/promotion.h"

#include "opt/passes/reuse_loads/flags.h"
#include "opt/passes/reuse_loads/recompute.h"

enum { MOST_ELEMENTS = 8 };

typedef struct Promotion {
    Reuse *reuse;
    const HeldRegion *region;
    const Mnemonic *shape; /* of one of the accesses */
    Operand held[MOST_ELEMENTS];
    Operand is_missing, is_dirty; /* see Flags */
    Operand address;              /* for the final store */
    bool saves_address;
} Promotion;

bool can_load_before(const Reuse *reuse, const Event *load, const Loop *loop) {
    EACH_WAY_IN (from, loop)
        if (!can_add_on_edge(from))
            return false;
    return can_compute_at(reuse->pass, address_of(load->stmt), (Earlier){loop});
}

static void add_access(Builder *at, const Promotion *promotion, bool stores, Operand address) {
    const Mnemonic *shape = promotion->shape;
    Operand operands[MOST_ELEMENTS + 1];
    operands[stores ? 0 : shape->vector] = bracketed(address, address.number);
    for (uint32_t i = 0; i < shape->vector; i++) {
        operands[stores + i] = promotion->held[i];
        operands[stores + i].flags = shape->vector == 1 ? 0 : IN_BRACES | (i ? CONTINUES : 0);
    }
    const char *vector = shape->vector == 1 ? "" : SPELL(".v%u", shape->vector);
    add_instruction(at,
                    SPELL("%s.global%s%s.%c%u", stores ? "st" : "ld",
                          shape->modifiers & MOD_NC ? ".nc" : "", vector,
                          shape->type.bits < 16 ? 'u' : 'b', shape->type.bits),
                    operands, shape->vector + 1U);
}

static Operand unnegated(Builder *at, Operand predicate) {
    if (!(predicate.flags & NEGATED))
        return predicate;
    return BUILD(at, "not.pred", negated(predicate));
}

/* Adds the access under the at's guard and, if it has a register, `condition`. */
static void add_access_if(Builder *at, const Promotion *promotion, bool stores, Operand address,
                          Operand condition) {
    Builder inner = *at;
    if (condition.reg && at->guard.kind != OPERAND_NONE) {
        inner.guard = (Operand){0};
        Operand guard = unnegated(&inner, base_of(at->guard));
        condition = unnegated(&inner, condition);
        condition = BUILD(&inner, "and.pred", guard, condition);
    }
    if (condition.reg)
        inner.guard = condition;
    add_access(&inner, promotion, stores, address);
    at->after = inner.after;
}

static bool may_follow_member(const Promotion *promotion, const Block *block, uint32_t index) {
    const Reuse *reuse = promotion->reuse;
    for (uint32_t i = 0; i < promotion->region->members.count; i++) {
        const Stmt *member = promotion->region->members.items[i]->stmt;
        if (member->block == block->id && member->index < index)
            return true;
    }
    return reuse->seen[block->id] == reuse->search;
}

static void preload(const Promotion *promotion, Preload preload) {
    EACH_WAY_IN (from, preload.loop) {
        Builder at = builder_on_edge(promotion->reuse->pass->cfg, from, preload.loop->header);
        Operand address = compute_at(promotion->reuse->pass, &at, *address_of(preload.load->stmt),
                                     (Earlier){preload.loop});
        bool may_be_held = promotion->region && may_follow_member(promotion, from, UINT32_MAX);
        add_access_if(&at, promotion, false, address,
                      may_be_held ? promotion->is_missing : (Operand){0});
    }
}

static Promotion begin_promotion(Reuse *reuse, const HeldRegion *region, const Stmt *access) {
    Promotion promotion = {reuse, region, access->mnemonic};
    for (uint32_t i = 0; i < access->mnemonic->vector; i++)
        promotion.held[i] =
            fresh_register(reuse->pass->function, holding_bits(access->mnemonic->type));
    return promotion;
}

static void copy_elements(Builder *at, const Promotion *promotion, const Event *access) {
    Stmt *stmt = access->stmt;
    for (uint32_t i = 0; i < stmt->mnemonic->vector; i++) {
        if (access->is_store)
            add_stored_copy(at, stmt->mnemonic->type, promotion->held[i], data_of(stmt).items[i]);
        else
            add_loaded_copy(at, stmt->mnemonic->type, data_of(stmt).items[i], promotion->held[i]);
    }
    remove_statement(at->function, stmt);
}

void hoist_load(Reuse *reuse, const Event *load, const Loop *loop) {
    Promotion promotion = begin_promotion(reuse, NULL, load->stmt);
    preload(&promotion, (Preload){loop, load});
    Builder at = builder_before(reuse->pass->function, load->stmt);
    copy_elements(&at, &promotion, load);
}

static void replace_member(const Promotion *promotion, const Event *member) {
    Pass *pass = promotion->reuse->pass;
    Stmt *stmt = member->stmt;
    Builder at = with_guard_of(builder_before(pass->function, stmt), stmt);
    Operand address = *address_of(stmt);
    if (!member->is_store && !is_surely_held(promotion->reuse, promotion->region, stmt)) {
        bool may_be_held = may_follow_member(promotion, block_of(pass->cfg, stmt), stmt->index);
        add_access_if(&at, promotion, false, address,
                      may_be_held ? promotion->is_missing : (Operand){0});
    }
    if (member->is_store && promotion->saves_address) {
        ADD(&at, "mov.u64", promotion->address, base_of(address));
        if (address.number)
            ADD(&at, "add.s64", promotion->address, promotion->address,
                integer_operand(address.number));
    }
    copy_elements(&at, promotion, member);
}

/* An address operand that is good wherever some store has run, if there is one. */
static const Operand *lasting_address(const Pass *pass, const HeldRegion *region) {
    for (uint32_t i = 0; i < region->members.count; i++) {
        const Operand *address = address_of(region->members.items[i]->stmt);
        const Stmt *def =
            address->kind == OPERAND_REGISTER ? definition_of(pass->ssa, address->value) : NULL;
        bool lasts =
            def && pass->ssa->def_count[address->reg->id] == 1 &&
            can_name(pass->function, address->reg->symbol, pass->function->last) &&
            (!address->reg->symbol->declaration || !address->reg->symbol->declaration->block);
        for (uint32_t m = 0; lasts && m < region->members.count; m++)
            lasts = !region->members.items[m]->is_store ||
                    stmt_dominates(pass->cfg, def, region->members.items[m]->stmt);
        if (lasts)
            return address;
    }
    return NULL;
}

static void write_back(const Promotion *promotion, Builder at) {
    add_access_if(&at, promotion, true, promotion->address, promotion->is_dirty);
}

static void write_back_at_return(const Promotion *promotion, const Block *block) {
    Pass *pass = promotion->reuse->pass;
    Stmt *last = block->terminator;
    if (last && !is_opcode(last, OP_BRA) && !is_opcode(last, OP_BRX))
        write_back(promotion, with_guard_of(builder_before(pass->function, last), last));
    if (block->id + 1 == pass->cfg->count && !last)
        write_back(promotion, builder_before(pass->function, pass->function->last));
}

static void add_write_backs(const Promotion *promotion, const Flags *flags) {
    const Reuse *reuse = promotion->reuse;
    const HeldRegion *region = promotion->region;
    if (region->end) {
        write_back(promotion, flags->at_end);
        return;
    }
    EACH_POINTER (block, region->blocks)
        write_back_at_return(promotion, block);
    for (uint32_t i = 0; i < region->members.count; i++) {
        uint32_t home = region->members.items[i]->stmt->block;
        if (reuse->seen[home] != reuse->search &&
            (!i || home != region->members.items[i - 1]->stmt->block))
            write_back_at_return(promotion, &reuse->pass->cfg->blocks[home]);
    }
}

void keep_in_register(Reuse *reuse, const HeldRegion *region) {
    Pass *pass = reuse->pass;
    Promotion promotion = begin_promotion(reuse, region, region->members.items[0]->stmt);
    const Flags *flags = flags_for(reuse, region);
    promotion.is_missing = flags->is_missing;
    promotion.is_dirty = flags->is_dirty;
    if (region->has_store) {
        const Operand *address = lasting_address(pass, region);
        promotion.saves_address = !address;
        promotion.address = address ? *address : fresh_register(pass->function, 64);
    }
    EACH_OF (preloaded, region->preloaded)
        preload(&promotion, *preloaded);
    EACH_POINTER (member, region->members)
        replace_member(&promotion, member);
    if (region->has_store)
        add_write_backs(&promotion, flags);
}
