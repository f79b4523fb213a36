#include "opt/passes/widen_accesses/pieces.h"

#include "opt/analysis/alias/effects.h"

#include <stdlib.h>

/* The last of some pieces that always run together and share their terms. What is known of its
 * address holds for theirs. */
typedef struct Anchor {
    const Piece *piece;
    const Residue *residues[ACCESS_WIDTHS]; /* modulo 2, 4, ...; each once it is asked for */
} Anchor;

bool may_be_widened(const Pass *pass, const Stmt *stmt) {
    if (stmt->mnemonic->space > SPACE_GLOBAL ||
        (stmt->mnemonic->modifiers & ~(MOD_NC | MOD_WEAK)) || !is_plain_access(stmt) ||
        byte_mask_of(pass->function, stmt) || polls(pass, stmt) ||
        (pass->optimizer->settings->keep_stores && is_opcode(stmt, OP_ST)))
        return false;
    const Operand *address = address_of(stmt);
    for (uint32_t i = 0; i < stmt->count; i++)
        if (stmt->operands[i].kind == OPERAND_SINK)
            return false;
    return has_sum(address) && magnitude(address->number) < MOST_START &&
           (address->kind == OPERAND_SYMBOL
                ? address->symbol->space == SPACE_GLOBAL
                : address->kind == OPERAND_REGISTER && address->reg->type.bits == 64);
}

uint32_t widest_for(const Pass *pass, const Stmt *access) {
    enum { VERSION_OF_256_BITS = 808, TARGET_OF_256_BITS = 100 };
    bool has_256_bits = access->mnemonic->space == SPACE_GLOBAL &&
                        pass->module->version >= VERSION_OF_256_BITS &&
                        pass->module->sm >= TARGET_OF_256_BITS;
    return has_256_bits ? WIDEST_ACCESS : WIDEST_ACCESS / 2;
}

/* Equal for accesses that one instruction could stand for. */
static uint64_t kind_of(const Stmt *access) {
    const Mnemonic *mnemonic = access->mnemonic;
    const Operand *guard = guard_of(access);
    uint64_t condition = guard ? 2 * (uint64_t)guard->value + !(guard->flags & NEGATED) : 0;
    return condition << 3 | (mnemonic->opcode == OP_ST) << 2 |
           (mnemonic->space == SPACE_GLOBAL) << 1 | ((mnemonic->modifiers & MOD_NC) != 0);
}

static int by_row(const void *left, const void *right) {
    const Piece *a = *(Piece *const *)left;
    const Piece *b = *(Piece *const *)right;
    if (a->address.terms != b->address.terms)
        return a->address.terms->id < b->address.terms->id ? -1 : 1;
    if ((a->stmt->mnemonic != b->stmt->mnemonic || a->stmt->guarded || b->stmt->guarded) &&
        kind_of(a->stmt) != kind_of(b->stmt))
        return kind_of(a->stmt) < kind_of(b->stmt) ? -1 : 1;
    if (a->address.constant != b->address.constant)
        return a->address.constant < b->address.constant ? -1 : 1;
    return a < b ? -1 : a > b;
}

static void find_rows(Pieces *pieces, Piece **sorted, uint32_t count) {
    Pass *pass = pieces->alignments.pass;
    Row row = {sorted};
    bool has_neighbours = false;
    qsort(sorted, count, sizeof(Piece *), by_row);
    for (uint32_t i = 0; i < count; i++) {
        Piece *piece = sorted[i];
        const Piece *before =
            i && sorted[i - 1]->address.terms == piece->address.terms ? sorted[i - 1] : NULL;
        piece->anchor = before && before->stretch == piece->stretch ? before->anchor
                                                                    : NEW(pass->scratch, Anchor);
        if (!piece->anchor->piece || piece->anchor->piece < piece)
            piece->anchor->piece = piece;
        if (!before || kind_of(before->stmt) != kind_of(piece->stmt)) {
            row = (Row){&sorted[i]};
            has_neighbours = false;
        } else if (!has_neighbours && bytes_between(before, piece) == before->size &&
                   before->size + piece->size <= widest_for(pass, piece->stmt)) {
            PUSH(pass->scratch, pieces->rows, row);
            has_neighbours = true;
        }
        row.count++;
        if (has_neighbours)
            pieces->rows.items[pieces->rows.count - 1] = row;
    }
}

/* A call may end the thread, and its arguments are in a scope of their own. */
static bool ends_stretch(const Pass *pass, const Stmt *stmt) {
    return is_opcode(stmt, OP_CALL) || stmt->mnemonic->effects.order != ORDER_NONE ||
           is_fixed_in_place(pass, stmt);
}

/* A `.func` can take the address of its own parameters, and write them through that. */
static bool reads_fixed_parameter(const Pass *pass, const Stmt *stmt) {
    return is_opcode(stmt, OP_LD) && stmt->mnemonic->space == SPACE_PARAM &&
           pass->function->is_kernel;
}

void find_pieces(Pieces *pieces) {
    Pass *pass = pieces->alignments.pass;
    const Cfg *cfg = pass->cfg;
    uint32_t stretch = 0;
    RESERVE(pass->scratch, pieces->all, cfg->stmt_count);
    Piece **sorted = arena_take(pass->scratch, cfg->memory_count * sizeof(Piece *));
    for (uint32_t i = 0; i < cfg->reachable; i++, stretch++) {
        uint32_t count = 0;
        EACH_IN_BLOCK (stmt, cfg->order[i]) {
            Effects effects = stmt->mnemonic->effects;
            if (effects.motion == MOTION_PURE && !stmt->reads_changing)
                continue;
            bool is_boundary = ends_stretch(pass, stmt);
            if (!is_boundary &&
                (effects.memory == MEMORY_NONE || reads_fixed_parameter(pass, stmt)))
                continue;
            stretch += is_boundary;
            Piece *piece = &pieces->all.items[pieces->all.count++];
            *piece = (Piece){stmt, .stretch = stretch};
            if (is_boundary || !may_be_widened(pass, stmt))
                continue;
            piece->address = address_sum(scalars_of(pass), stmt);
            if (piece->address.terms) {
                piece->size = access_size(stmt);
                sorted[count++] = piece;
            }
        }
        if (count > 1)
            find_rows(pieces, sorted, count);
        sorted += count;
    }
}

Residue residue_of(Pieces *pieces, const Piece *piece, uint32_t modulus) {
    Anchor *anchor = piece->anchor;
    const Residue **known = &anchor->residues[bits_of(modulus) - 2];
    if (!*known) {
        Residue found = address_residue(&pieces->alignments, anchor->piece->stmt, modulus, NULL);
        *known = arena_copy(pieces->alignments.pass->scratch, &found, sizeof found);
    }
    Residue residue = **known;
    residue.rest = (residue.rest + bytes_between(anchor->piece, piece)) % modulus;
    return residue;
}
