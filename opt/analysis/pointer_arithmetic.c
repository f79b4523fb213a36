/* Follows origins and spaces through arithmetic.
 *
 * mixed() is right for every operation. The rules beside it keep more for sums, choices, masks and
 * cvta, and each says why the other operand cannot change what it keeps. */
#include "opt/analysis/origins.h"
#include "opt/analysis/ranges.h"

enum {
    ALIGNMENT_BITS = 16,
    /* clang widens an int and scales it by up to 16 in one: `(x << 32) >> 28`. */
    CUT_INDEX_BITS = 36,
};

static unsigned bits_of(uint64_t number) {
    return number ? 64U - (unsigned)__builtin_clzll(number) : 0;
}

static uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* A JIT compiler may write a buffer's address into the code, to add it or to subtract it. */
Provenance number_provenance(int64_t number) {
    unsigned bits = bits_of(magnitude(number));
    if (bits > 32)
        return pointer_to(ELSEWHERE, NO_WINDOW, MAY_BE_OFFSET | (number < 0 ? SUBTRACTS : 0));
    return number ? index_of(0, bits, 0) : (Provenance){.traits = MAY_BE_OFFSET | MAY_BE_NULL};
}

Provenance mixed(const Pass *pass, const Origins *origins, Provenance all, unsigned bits) {
    unsigned kept = all.traits & (HIDDEN | SUBTRACTS);
    if (bits <= INDEX_BITS) {
        Provenance index = index_of(all.taint, bits, kept);
        index.terms = all.terms;
        if (has_window(all) && (all.taint & origins->windows))
            index.spaces = ANY_SPACE;
        return index;
    }
    unsigned promised = pass->assumptions & ASSUME_GLOBAL_POINTERS ? FROM_LOAD : 0;
    return (Provenance){all.taint,
                        all.taint,
                        has_window(all) || (kept & HIDDEN & ~promised) ? ANY_SPACE : NO_WINDOW,
                        64,
                        (uint16_t)(kept | MAY_BE_OFFSET | (all.taint ? 0 : MAY_LACK_BASE)),
                        all.terms};
}

static bool is_certain_pointer(Provenance a) {
    return !(a.traits & (MAY_BE_OFFSET | MAY_LACK_BASE));
}

static bool always_has_base(Provenance a) {
    return a.bases && !(a.traits & (MAY_LACK_BASE | MAY_BE_NULL));
}

/* What does not depend on a window's place cannot lead into the window, or out of it. */
static uint8_t spaces_of_sum(Provenance a, Provenance b) {
    if (!has_window(a) && !has_window(b))
        return NO_WINDOW;
    if (!has_window(a))
        return spaces_of_sum(b, a);
    if (has_window(b) || (!is_index(b) && (b.traits & HIDDEN)))
        return ANY_SPACE;
    return a.spaces | (!is_index(b) && (a.traits & MAY_BE_NULL) ? NO_WINDOW : 0);
}

/* An index that was made from the pointer may be its distance from another. */
static Provenance indexed(Provenance pointer, Provenance index) {
    Provenance result = pointer;
    result.taint |= index.taint;
    result.traits |= index.traits & HIDDEN;
    if (index.taint & pointer.bases & ~ELSEWHERE) {
        result.bases |= result.taint & ~ELSEWHERE;
        result.traits |= ADDS_BASE;
    }
    return result;
}

/* pointed_into() takes the offset's bases back, unless the pointer is `restrict`. */
static Provenance displaced(Provenance pointer, Provenance offset) {
    pointer.taint |= offset.taint;
    pointer.traits |= (offset.traits & HIDDEN) | (offset.taint ? ADDS_BASE : 0);
    return pointer;
}

static Provenance origins_of_sum(Provenance a, Provenance b) {
    Provenance both = joined(a, b);
    if (is_index(a) && is_index(b))
        return index_of(both.taint, both.bits, both.traits & HIDDEN);
    if (is_index(a) || is_index(b))
        return is_index(b) ? indexed(a, b) : indexed(b, a);
    bool may_cancel = (a.taint & b.bases) || (b.taint & a.bases);
    if (is_certain_pointer(a) != is_certain_pointer(b)) {
        Provenance pointer = is_certain_pointer(a) ? a : b;
        Provenance offset = is_certain_pointer(a) ? b : a;
        if (!(pointer.bases & offset.taint))
            return displaced(pointer, offset);
    }
    if (may_cancel || is_certain_pointer(a))
        both.bases = both.taint;
    both.traits =
        (both.traits | MAY_BE_OFFSET | (a.taint && b.taint ? ADDS_BASE : 0)) & ~MAY_BE_NULL;
    if (always_has_base(a) || always_has_base(b))
        both.traits &= ~MAY_LACK_BASE;
    return both;
}

Provenance sum_provenance(Provenance a, Provenance b) {
    Provenance result = origins_of_sum(a, b);
    result.spaces = spaces_of_sum(a, b);
    result.terms = a.terms | b.terms;
    result.traits |= (a.traits | b.traits) & SUBTRACTS;
    return result;
}

/* The window's place cancels between two addresses in it. */
static Provenance difference(const Pass *pass, const Origins *origins, Provenance a, Provenance b) {
    Provenance both = joined(a, b);
    bool share_window = has_window(a) && lowest_bit(both.spaces) == both.spaces &&
                        both.spaces != ANY_SPACE && !(both.traits & MAY_BE_NULL);
    if (share_window) {
        both.spaces = NO_WINDOW;
        return mixed(pass, origins, both, both.traits & ADDS_BASE ? 64 : 32);
    }
    Provenance result = sum_provenance(a, mixed(pass, origins, b, b.bits));
    if (is_certain_pointer(b)) {
        result.bases = result.taint;
        result.traits |= MAY_BE_OFFSET;
    }
    return result;
}

/* How many bits a factor adds to a product. */
static unsigned growth(const Pass *pass, const Stmt *def, const Provenance *in, uint32_t i) {
    int64_t factor;
    if (!constant_of(pass, &def->operands[i], def->mnemonic->type.bits, &factor))
        return in[i].bits;
    if (def->mnemonic->type.kind != CLASS_SIGNED && (def->mnemonic->modifiers & MOD_WIDE))
        return bits_of(((uint64_t)factor & low_mask(def->mnemonic->type.bits)) - (factor != 0));
    return bits_of(magnitude(factor) - (factor != 0));
}

static Provenance product(const Pass *pass, const Origins *origins, const Stmt *def,
                          const Provenance *in) {
    for (uint32_t i = 1; i < 3 && def->mnemonic->type.bits == 64; i++) {
        int64_t factor;
        if (constant_of(pass, &def->operands[i], 64, &factor) && magnitude(factor) == 1)
            return factor == 1 ? in[3 - i] : mixed(pass, origins, in[3 - i], in[3 - i].bits);
    }
    return mixed(pass, origins, joined(in[1], in[2]),
                 growth(pass, def, in, 1) + growth(pass, def, in, 2));
}

static unsigned cut_to(unsigned bits) {
    return bits <= CUT_INDEX_BITS ? bits : 64;
}

static Provenance masked(const Pass *pass, const Origins *origins, Provenance a, int64_t mask) {
    if (mask < 0 && bits_of(~(uint64_t)mask) <= ALIGNMENT_BITS)
        return a;
    unsigned bits = bits_of((uint64_t)mask);
    /* The low bits of an address say how it is aligned, and not in which window it lies. */
    if (bits <= ALIGNMENT_BITS)
        return index_of(a.taint, bits, (a.traits & HIDDEN) | (has_window(a) ? FROM_UNSEEN : 0));
    return mixed(pass, origins, a, cut_to(bits));
}

/* An `or` with a few low bits aligns, tags or adds; with more it may leave only the low bits. */
static bool fills_low_bits(Pass *pass, const Stmt *def, const Provenance *in, uint32_t i) {
    if (!is_index(in[i]) || is_index(in[3 - i]))
        return false;
    Interval range = range_at(pass, &def->operands[i], def, 64);
    return range.low >= 0 && bits_of((uint64_t)range.high) <= ALIGNMENT_BITS;
}

static Provenance converted(const Pass *pass, const Origins *origins, const Mnemonic *cvta,
                            Provenance a) {
    static const OriginKind kinds[] = {
        [SPACE_SHARED] = ORIGIN_SHARED, [SPACE_LOCAL] = ORIGIN_LOCAL, [SPACE_CONST] = ORIGIN_CONST};
    if (cvta->space == SPACE_GLOBAL) {
        OriginSet bases = a.bases && !(a.traits & MAY_LACK_BASE) ? a.bases : a.taint | ELSEWHERE;
        return (Provenance){bases, a.taint | bases, NO_WINDOW, 64,
                            a.traits & ~(MAY_BE_OFFSET | MAY_LACK_BASE | MAY_BE_NULL)};
    }
    if (cvta->space == SPACE_GENERIC || cvta->space > SPACE_PARAM) {
        a.taint |= ORIGIN_BIT(ORIGIN_SHARED);
        a.spaces = ANY_SPACE;
        return mixed(pass, origins, a, 64);
    }
    OriginSet bases = cvta->space == SPACE_PARAM ? a.taint & origins->windows & ~OUTSIDE_GLOBAL
                                                 : ORIGIN_BIT(kinds[cvta->space]);
    bases = bases ? bases : ELSEWHERE;
    /* An address within a window is a small number. */
    if (cvta->modifiers & MOD_TO)
        return index_of(a.taint | bases, 32, a.traits & HIDDEN);
    return (Provenance){bases, a.taint | bases, (uint8_t)(1U << cvta->space), 64};
}

/* The rules for 64 bits, where the second operand is a constant. */
static Provenance with_constant(const Pass *pass, const Origins *origins, const Stmt *def,
                                Provenance a, int64_t constant) {
    unsigned count = (uint32_t)constant < 64 ? (uint32_t)constant : 64;
    switch (def->mnemonic->opcode) {
    case OP_SHL:
        return mixed(pass, origins, a, a.bits + count);
    case OP_SHR:
        return mixed(pass, origins, a, is_index(a) ? a.bits : cut_to(64 - count));
    case OP_REM:
        return mixed(pass, origins, a, constant > 0 ? cut_to(bits_of((uint64_t)constant)) : 64);
    default:
        return constant == -1 ? mixed(pass, origins, a, a.bits) : mixed(pass, origins, a, 64);
    }
}

static bool doubles(const Pass *pass, const Stmt *add) {
    const Operand *in = add->operands;
    return is_plain_register(&in[1]) && is_plain_register(&in[2]) &&
           strip_copies(pass, in[1].value) == strip_copies(pass, in[2].value);
}

static Provenance compute_binary(Pass *pass, const Origins *origins, const Stmt *def,
                                 const Provenance *in, Provenance all) {
    Opcode opcode = def->mnemonic->opcode;
    int64_t constant;
    switch (opcode) {
    case OP_ADD:
        return doubles(pass, def) ? mixed(pass, origins, all, all.bits + 1U)
                                  : sum_provenance(in[1], in[2]);
    case OP_SUB:
        return difference(pass, origins, in[1], in[2]);
    case OP_MUL:
        return product(pass, origins, def, in);
    case OP_MIN:
    case OP_MAX:
        return all;
    case OP_OR:
        if (fills_low_bits(pass, def, in, 2) || fills_low_bits(pass, def, in, 1))
            return sum_provenance(in[1], in[2]);
        return mixed(pass, origins, all, all.bits);
    case OP_AND:
    case OP_DIV:
        return mixed(pass, origins, all, all.bits);
    case OP_XOR:
    case OP_SHL:
    case OP_SHR:
    case OP_REM:
        if (constant_of(pass, &def->operands[2], opcode == OP_SHL || opcode == OP_SHR ? 32 : 64,
                        &constant) &&
            (opcode != OP_XOR || constant == -1))
            return with_constant(pass, origins, def, in[1], constant);
        return mixed(pass, origins, all, opcode == OP_SHL ? 64 : all.bits);
    default:
        return mixed(pass, origins, all, 64);
    }
}

static Provenance widened(const Pass *pass, const Origins *origins, const Mnemonic *cvt,
                          Provenance a) {
    unsigned bits = cvt->source_type.bits < cvt->type.bits ? cvt->source_type.bits : cvt->type.bits;
    if (!type_is_integer(cvt->source_type))
        return mixed(pass, origins, a, cvt->type.bits);
    return bits == 64 ? a : mixed(pass, origins, a, bits);
}

static Provenance compute(Pass *pass, const Origins *origins, const Stmt *def, unsigned bits,
                          const Provenance *in, Provenance all) {
    const Mnemonic *mnemonic = def->mnemonic;
    int64_t constant;
    if (mnemonic->opcode == OP_AND && def->count == 3 && type_is_integer(mnemonic->type) &&
        constant_of(pass, &def->operands[2], bits, &constant) && (bits == 64 || constant >= 0))
        return masked(pass, origins, in[1], constant);
    if (bits != 64 || def->count < 2 ||
        !is_integer_op(def, mnemonic->opcode, def->count, MOD_LO | MOD_WIDE | MOD_TO))
        return mixed(pass, origins, all, bits);
    switch (mnemonic->opcode) {
    case OP_CVTA:
        return converted(pass, origins, mnemonic, in[1]);
    case OP_CVT:
        return widened(pass, origins, mnemonic, in[1]);
    case OP_NEG:
    case OP_NOT:
        return mixed(pass, origins, in[1], in[1].bits);
    case OP_SELP:
        return joined(in[1], in[2]);
    case OP_MAD:
        return def->count == 4 ? sum_provenance(product(pass, origins, def, in), in[3])
                               : mixed(pass, origins, all, 64);
    case OP_BFE:
        if (def->count == 4 && constant_of(pass, &def->operands[3], 32, &constant))
            return mixed(pass, origins, all, cut_to((uint8_t)constant));
        return mixed(pass, origins, all, 64);
    default:
        return def->count == 3 ? compute_binary(pass, origins, def, in, all)
                               : mixed(pass, origins, all, 64);
    }
}

/* Which operands a product has as they are: those whose other factor is 1 or -1. */
static Provenance unscaled_factors(const Pass *pass, const Stmt *def, const Provenance *in) {
    Provenance kept = {0};
    for (uint32_t i = 1; i < 3; i++) {
        int64_t factor;
        if (in[3 - i].terms &&
            constant_of(pass, &def->operands[i], def->mnemonic->type.bits, &factor) &&
            magnitude(factor) == 1) {
            kept = joined(kept, in[3 - i]);
            kept.traits |= factor < 0 ? SUBTRACTS : 0;
        }
    }
    return kept;
}

/* Sets `terms` and SUBTRACTS, at any width. */
static Provenance with_terms(const Pass *pass, const Stmt *def, const Provenance *in,
                             Provenance all, Provenance result) {
    switch (def->mnemonic->opcode) {
    case OP_MUL:
    case OP_MAD:
        all = joined(unscaled_factors(pass, def, in), in[3]);
        break;
    case OP_SHL:
    case OP_SHR:
    case OP_DIV:
    case OP_REM:
        all = (Provenance){0};
        break;
    case OP_SUB:
        all.traits |= in[2].terms ? SUBTRACTS : 0;
        break;
    case OP_NEG:
    case OP_NOT:
    case OP_XOR:
        all.traits |= SUBTRACTS;
        break;
    default:
        break;
    }
    result.terms = all.terms;
    result.traits = (result.traits & ~SUBTRACTS) | (all.terms ? all.traits & SUBTRACTS : 0);
    return result;
}

Provenance compute_provenance(Pass *pass, const Origins *origins, const Stmt *def, unsigned bits,
                              const Provenance *in, Provenance all) {
    Provenance result = compute(pass, origins, def, bits, in, all);
    return all.terms ? with_terms(pass, def, in, all, result) : result;
}

Provenance product_provenance(const Pass *pass, const Origins *origins, const Stmt *def,
                              Provenance a, Provenance b) {
    const Provenance in[4] = {[1] = a, [2] = b};
    return with_terms(pass, def, in, joined(a, b), product(pass, origins, def, in));
}
