/* promote-locals: a frame slot that is always accessed whole, at a constant offset, is a register.
 *
 * ptxas does the same for simple frames, but too late for the passes that follow pointers. */
#include "opt/analysis/frames/frames.h"

/* One for each byte of the frames. */
typedef struct Cell {
    uint8_t size;   /* of the element that covers it */
    uint8_t within; /* its place in that element */
    bool blocked;
} Cell;

static bool is_slot_access(const Frames *frames, const FrameAccess *access) {
    return access->kind <= FRAME_STORE && is_exact(&access->at) &&
           has_one_bit_at_most(access->at.objects) &&
           frames->objects.items[__builtin_ctzll(access->at.objects)].symbol->space == SPACE_LOCAL;
}

static void block_bytes(const Frames *frames, const FrameAccess *access, Cell *cells) {
    EACH_START (position, frames, access)
        for (uint32_t byte = 0; byte < access->size; byte++)
            cells[position + byte].blocked = true;
}

static void claim_bytes(const FrameAccess *access, Cell *cells) {
    uint32_t size = element_size(access->stmt);
    for (uint32_t byte = 0; byte < access->size; byte++) {
        Cell *cell = &cells[access->starts.low + byte];
        cell->blocked |= cell->size && (cell->size != size || cell->within != byte % size);
        cell->size = (uint8_t)size;
        cell->within = (uint8_t)(byte % size);
    }
}

static uint32_t blocked_bytes(const FrameAccess *access, const Cell *cells) {
    uint32_t count = 0;
    for (uint32_t byte = 0; byte < access->size; byte++)
        count += cells[access->starts.low + byte].blocked;
    return count;
}

/* An access that must stay in memory keeps all its bytes there, and so others that touch them. */
static bool spread_blocks(const Frames *frames, Cell *cells) {
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        bool changed = false;
        EACH_OF (access, frames->accesses) {
            if (is_slot_access(frames, access) && blocked_bytes(access, cells) % access->size) {
                block_bytes(frames, access, cells);
                changed = true;
            }
        }
        if (!changed)
            return true;
    }
    return false;
}

static Cell *find_slots(Pass *pass, const Frames *frames) {
    Cell *cells = NEW_ARRAY(pass->scratch, Cell, (size_t)frames->size);
    uint64_t work = 0;
    EACH_OF (access, frames->accesses) {
        if ((work += reach_of(access)) > FRAME_BUDGET)
            return NULL;
        if (is_slot_access(frames, access))
            claim_bytes(access, cells);
        else
            block_bytes(frames, access, cells);
    }
    return spread_blocks(frames, cells) ? cells : NULL;
}

static void promote(Pass *pass, const FrameAccess *access, Register **registers) {
    Stmt *stmt = access->stmt;
    Type type = stmt->mnemonic->type;
    Builder at = with_guard_of(builder_before(pass->function, stmt), stmt);
    Operands data = data_of(stmt);
    for (uint32_t i = 0; i < data.count; i++) {
        Register **slot = &registers[access->starts.low + i * element_size(stmt)];
        if (!*slot)
            *slot = fresh_register(pass->function, holding_bits(type)).reg;
        if (access->kind == FRAME_LOAD)
            add_loaded_copy(&at, type, data.items[i], register_operand(*slot));
        else if (data.items[i].kind != OPERAND_SINK)
            add_stored_copy(&at, type, register_operand(*slot), data.items[i]);
    }
    remove_statement(pass->function, stmt);
}

static void run(Pass *pass) {
    const Frames *frames = frames_of(pass);
    if (!frames->accesses.count)
        return;
    const Cell *cells = find_slots(pass, frames);
    if (!cells) {
        remark_missed(pass, frames->accesses.items[0].stmt,
                      "the frame has more accesses than the budget allows", NULL);
        return;
    }
    const Stmt *blocker = NULL;
    const Stmt *blocked = NULL;
    Register **registers = NULL;
    bool begun = false;
    EACH_OF (access, frames->accesses) {
        if (!is_slot_access(frames, access)) {
            blocker = blocker ? blocker : access->stmt;
        } else if (blocked_bytes(access, cells)) {
            blocked = blocked ? blocked : access->stmt;
        } else if (join_rewrite(pass, &begun, access->stmt, "frame slots are registers now")) {
            registers =
                registers ? registers : NEW_ARRAY(pass->scratch, Register *, (size_t)frames->size);
            promote(pass, access, registers);
        }
    }
    if (blocked)
        remark_missed(
            pass, blocked,
            "the slot may be reached by an index, an escaped address or an access of another size",
            blocker);
}

const PassInfo promote_locals_pass = {
    {"promote-locals", "keep frame slots with constant offsets in registers", true},
    run,
    .needs_wide_addresses = true};
