#include "opt/passes/forward_copies/byte_loops.h"

#include "opt/cost.h"

enum { WIDEST_UNIT = 8 };

typedef struct Transfer {
    const Loop *loop;
    Stmt *store;
    Progression to, from; /* `from` has no base in a fill */
    uint8_t fill;
    uint32_t size;
    uint32_t unit; /* the widest to which both ends can be aligned at once */
} Transfer;

static bool moves_next_byte(Pass *pass, const Stmt *access, Progression *address) {
    if (access->guarded || !is_plain_access(access) || access_size(access) != 1)
        return false;
    *address = progression_at(scalars_of(pass), address_of(access), access);
    return address->base && address->step == 1 && address->start >= 0 &&
           address->loop == block_of(pass->cfg, access)->loop;
}

static bool find_source(Pass *pass, Transfer *transfer, const Stmt **load) {
    const Operand *data = data_of(transfer->store).items;
    int64_t fill;
    if (constant_of(pass->ssa, data, 8, &fill)) {
        transfer->fill = (uint8_t)fill;
        return true;
    }
    *load = is_plain_register(data) ? definition_of(pass->ssa, strip_copies(pass->ssa, data->value))
                                    : NULL;
    if (!*load || !is_opcode(*load, OP_LD) || !moves_next_byte(pass, *load, &transfer->from))
        return false;
    const Symbol *source = transfer->from.base;
    bool overlaps = source == transfer->to.base &&
                    transfer->from.start < (int64_t)transfer->to.start + transfer->size &&
                    transfer->to.start < (int64_t)transfer->from.start + transfer->size;
    /* No other thread can write these. */
    bool is_private =
        source->space == SPACE_LOCAL || source->role == ROLE_INPUT || is_plain_constant(source);
    return is_private && !overlaps && transfer->from.loop == transfer->loop;
}

/* Nothing else in the loop could tell that the bytes were written sooner. */
static bool does_nothing_else(const Transfer *transfer, const Block *block, const Stmt *load) {
    EACH_IN_BLOCK (stmt, block)
        if (stmt != load && stmt != transfer->store && !is_opcode(stmt, OP_BRA) &&
            stmt->mnemonic->effects.motion != MOTION_PURE)
            return false;
    return true;
}

static bool reaches(const Pass *pass, const Transfer *transfer, Progression address) {
    const Block *header = transfer->loop->header;
    for (uint32_t i = 0; i < header->pred_count; i++)
        if (!can_add_on_edge(header->preds[i]) ||
            !can_name(pass->function, address.base, header->preds[i]->last))
            return false;
    return can_name(pass->function, address.base, pass->function->last) &&
           (uint64_t)address.start + transfer->size <= address.base->size;
}

static bool is_used_outside(const Pass *pass, ValueId id, const Loop *loop) {
    EACH_USE (use, pass->ssa, id)
        if (!loop_contains(loop, use_block(pass->ssa, use)) || (use->stmt && !use->operand))
            return true;
    return false;
}

/* Whether the loop may run fewer times. Only its header's values can reach the exit. */
static bool leaves_no_value(const Pass *pass, const Loop *loop) {
    EACH_PHI (phi, pass->ssa, loop->header->id)
        if (is_used_outside(pass, phi, loop))
            return false;
    EACH_IN_BLOCK (stmt, loop->header)
        EACH_OPERAND (operand, stmt)
            if ((operand->flags & IS_WRITTEN) &&
                is_used_outside(pass, value_after(stmt, operand), loop))
                return false;
    return true;
}

static uint32_t widest_unit(const Transfer *transfer) {
    uint32_t misaligned = WIDEST_UNIT | transfer->to.base->align;
    if (transfer->from.base)
        misaligned |=
            transfer->from.base->align | (uint32_t)(transfer->from.start - transfer->to.start);
    return (uint32_t)lowest_bit(misaligned);
}

/* The loop is its header, and perhaps a block with the jump back. */
static bool find_transfer(Pass *pass, Stmt *store, Transfer *transfer) {
    const Block *block = block_of(pass->cfg, store);
    const Loop *loop = block->loop;
    const Stmt *load = NULL;
    *transfer = (Transfer){loop, store};
    if (!loop || loop->header != block || loop->exiting != block || !loop->latch ||
        (loop->latch != block && (loop->latch->pred_count != 1 || loop->latch->preds[0] != block)))
        return false;
    transfer->size = trip_count(scalars_of(pass), loop);
    return transfer->size && moves_next_byte(pass, store, &transfer->to) &&
           transfer->to.base->space == SPACE_LOCAL && find_source(pass, transfer, &load) &&
           (!load || load->block == block->id) && does_nothing_else(transfer, block, load) &&
           does_nothing_else(transfer, loop->latch, load) &&
           reaches(pass, transfer, transfer->to) &&
           (!load || reaches(pass, transfer, transfer->from)) && leaves_no_value(pass, loop);
}

static Operand filling(const Transfer *transfer, uint32_t unit) {
    return integer_operand(sign_extend(0x0101010101010101U * transfer->fill, 8 * unit));
}

/* At `offset` into the transfer, and at `index` beyond that if it has a register. */
static Operand address_at(Builder *at, Progression end, uint32_t offset, Operand index) {
    Operand base = symbol_operand(end.base);
    if (index.reg) {
        base = BUILD(at, "mov.u64", base);
        base = BUILD(at, "add.s64", base, index);
    }
    return bracketed(base, (int64_t)end.start + offset);
}

static void add_unit(Builder *at, const Transfer *transfer, uint32_t unit, uint32_t offset,
                     Operand index) {
    const Symbol *source = transfer->from.base;
    Operand data = filling(transfer, unit);
    if (source) {
        Space space =
            index.reg && is_stack_parameter(at->function, source) ? SPACE_LOCAL : source->space;
        Operand from = address_at(at, transfer->from, offset, index);
        data = BUILD(at, SPELL("ld.%s.u%u", space_name(space), 8 * unit), from);
    }
    Operand to = address_at(at, transfer->to, offset, index);
    ADD(at, SPELL("st.local.u%u", 8 * unit), to, data);
}

static void add_units(Builder *at, const Transfer *transfer, uint32_t begin, uint32_t end) {
    for (uint32_t unit; begin < end; begin += unit) {
        unit = (uint32_t)lowest_bit(transfer->unit | ((uint32_t)transfer->to.start + begin));
        while (unit > end - begin)
            unit /= 2;
        add_unit(at, transfer, unit, begin, (Operand){0});
    }
}

/* The loop moves bytes [begin, end) in whole units, and ends by a counter of its own. */
static void take_over_loop(Pass *pass, const Transfer *transfer, uint32_t begin, uint32_t end,
                           Operand index) {
    const Block *header = transfer->loop->header;
    Stmt *branch = header->terminator;
    bool stays_if = guard_value_on_edge(header, transfer->loop->latch);
    Builder at = builder_before(pass->function, branch);
    add_unit(&at, transfer, transfer->unit, begin, index);
    ADD(&at, "add.s64", index, index, integer_operand(transfer->unit));
    Operand guard = BUILD(&at, SPELL("setp.%s.u64", stays_if ? "lt" : "ge"), index,
                          integer_operand(end - begin));
    guard.flags = guard_of(branch)->flags & NEGATED;
    set_guard_of(pass->function, branch, &guard);
}

static void widen(Pass *pass, const Transfer *transfer, bool unrolls) {
    uint32_t begin = unrolls ? 0 : -(uint32_t)transfer->to.start % transfer->unit;
    uint32_t end = unrolls ? 0 : transfer->size - (transfer->size - begin) % transfer->unit;
    Operand index = unrolls ? (Operand){0} : fresh_register(pass->function, 64);
    EACH_WAY_IN (from, transfer->loop) {
        Builder at = builder_on_edge(pass->cfg, from, transfer->loop->header);
        add_units(&at, transfer, 0, begin);
        add_units(&at, transfer, end, transfer->size);
        if (!unrolls)
            ADD(&at, "mov.u64", index, integer_operand(0));
    }
    if (!unrolls)
        take_over_loop(pass, transfer, begin, end, index);
    remove_statement(pass->function, transfer->store);
}

void widen_byte_loops(const Copies *copies) {
    Pass *pass = copies->pass;
    const Loop *tried = NULL;
    uint64_t accesses = copies->frames->accesses.count;
    EACH_OF (access, copies->frames->accesses) {
        const Loop *loop = block_of(pass->cfg, access->stmt)->loop;
        Transfer transfer;
        if (access->kind != FRAME_STORE || loop == tried)
            continue;
        tried = loop;
        if (!find_transfer(pass, access->stmt, &transfer))
            continue;
        transfer.unit = widest_unit(&transfer);
        uint32_t units = transfer.size / transfer.unit;
        if (transfer.unit == 1 || units < 2 ||
            !begin_rewrite(pass, access->stmt, "the loop's bytes are stored as words"))
            continue;
        accesses += (uint64_t)units * loop->header->pred_count;
        widen(pass, &transfer, pays(pass, (Cost){.growth = units, .size = accesses}));
    }
}
