/* A copy that has to stay is at least made in words.
 *
 * clang copies and fills large structs a byte at a time, and ptxas keeps each byte. The loop's
 * store is replaced by wide ones on the way in, and dce then removes the loop. */
#include "opt/copies/copies.h"

enum { WIDEST_UNIT = 8, MOST_UNITS = 256 };

typedef struct Transfer {
    const Loop *loop;
    Stmt *store;
    Progression to, from; /* `from` has no base in a fill */
    uint8_t fill;
    uint32_t size;
} Transfer;

static bool moves_next_byte(Pass *pass, const Stmt *access, Progression *address) {
    if (access->guarded || !is_plain_access(access) || access_size(access) != 1)
        return false;
    *address = progression_at(pass, address_of(access), access);
    return address->base && address->step == 1 && address->start >= 0 &&
           address->loop == block_of(pass->cfg, access)->loop;
}

static bool find_source(Pass *pass, Transfer *transfer, const Stmt **load) {
    const Operand *data = data_of(transfer->store).items;
    int64_t fill;
    if (constant_of(pass, data, 8, &fill)) {
        transfer->fill = (uint8_t)fill;
        return true;
    }
    *load = is_plain_register(data) ? definition_of(pass, strip_copies(pass, data->value)) : NULL;
    if (!*load || !is_opcode(*load, OP_LD) || !moves_next_byte(pass, *load, &transfer->from))
        return false;
    const Symbol *source = transfer->from.base;
    bool overlaps = source == transfer->to.base &&
                    transfer->from.start < (int64_t)transfer->to.start + transfer->size &&
                    transfer->to.start < (int64_t)transfer->from.start + transfer->size;
    /* No other thread can write these. */
    bool is_private =
        source->space == SPACE_LOCAL || source->role == ROLE_INPUT ||
        (source->space == SPACE_CONST && source->attributes.begin == source->attributes.end);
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
            !can_name(pass, address.base, header->preds[i]->last))
            return false;
    return can_name(pass, address.base, pass->function->last) &&
           (uint64_t)address.start + transfer->size <= address.base->size;
}

/* The widest that is aligned at both ends, this far into the transfer. */
static uint32_t unit_at(const Transfer *transfer, uint32_t done) {
    uint64_t misaligned =
        WIDEST_UNIT | transfer->to.base->align | ((uint32_t)transfer->to.start + done);
    if (transfer->from.base)
        misaligned |= transfer->from.base->align | ((uint32_t)transfer->from.start + done);
    uint32_t unit = (uint32_t)lowest_bit(misaligned);
    while (unit > transfer->size - done)
        unit /= 2;
    return unit;
}

static bool is_worth_it(const Transfer *transfer) {
    uint32_t units = 0;
    for (uint32_t done = 0; done < transfer->size; done += unit_at(transfer, done))
        if (++units > MOST_UNITS)
            return false;
    return 2 * units <= transfer->size;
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
    transfer->size = trip_count(pass, loop);
    return transfer->size && moves_next_byte(pass, store, &transfer->to) &&
           transfer->to.base->space == SPACE_LOCAL && find_source(pass, transfer, &load) &&
           (!load || load->block == block->id) && does_nothing_else(transfer, block, load) &&
           does_nothing_else(transfer, loop->latch, load) &&
           reaches(pass, transfer, transfer->to) &&
           (!load || reaches(pass, transfer, transfer->from)) && is_worth_it(transfer);
}

static void add_units(Cursor cursor, const Transfer *transfer) {
    Pass *pass = cursor.pass;
    for (uint32_t done = 0, unit; done < transfer->size; done += unit) {
        unit = unit_at(transfer, done);
        Operand data = integer_operand(sign_extend(0x0101010101010101U * transfer->fill, 8 * unit));
        Symbol *source = transfer->from.base;
        if (source) {
            data = fresh_register(pass, unit == 1 ? 16 : 8 * unit);
            ADD(&cursor, mnemonic_of(pass, "ld.%s.u%u", space_name(source->space), 8 * unit), data,
                bracketed(symbol_operand(source), (int64_t)transfer->from.start + done));
        }
        ADD(&cursor, mnemonic_of(pass, "st.local.u%u", 8 * unit),
            bracketed(symbol_operand(transfer->to.base), (int64_t)transfer->to.start + done), data);
    }
}

void widen_byte_loops(const Copies *copies) {
    Pass *pass = copies->pass;
    const Loop *tried = NULL;
    for (uint32_t i = 0; i < copies->frames->accesses.count; i++) {
        const FrameAccess *access = &copies->frames->accesses.items[i];
        const Loop *loop = block_of(pass->cfg, access->stmt)->loop;
        Transfer transfer;
        if (access->kind != FRAME_STORE || loop == tried)
            continue;
        tried = loop;
        if (!find_transfer(pass, access->stmt, &transfer) ||
            !begin_rewrite(pass, access->stmt, "the loop's bytes are stored as words"))
            continue;
        for (uint32_t p = 0; p < loop->header->pred_count; p++)
            if (!loop_contains(loop, loop->header->preds[p]))
                add_units(cursor_on_edge(pass, loop->header->preds[p], loop->header), &transfer);
        remove_statement(pass, access->stmt);
    }
}
